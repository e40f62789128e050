package kinds

import (
	"slices"
	"strings"
	"sync"

	"github.com/fleetc/fleetc/model"
)

// thirdPartyWorking has the other projects' kinds whose health a Karmada hub
// judges. A rule holds for every version of its kind.
var thirdPartyWorking = sync.OnceValue(func() map[groupKind][]check {
	ready := []check{isTrue("Ready")}
	training := []check{hasConditions, isNotTrue("Failed")}
	return map[groupKind][]check{
		{kruise, "CloneSet"}: {current, atLeast("updatedReplicas", toBeUpdated, "replicas updated"),
			atLeast("availableReplicas", replicas, "replicas available")},
		// Its status counts the pods that are ready, and not those that are available.
		{kruise, "UnitedDeployment"}: {current, atLeast("updatedReplicas", replicas, "replicas updated"),
			atLeast("readyReplicas", count("updatedReplicas"), "replicas ready")},
		{kruise, "StatefulSet"}:  working[groupKind{"apps", "StatefulSet"}],
		{kruise, "DaemonSet"}:    working[groupKind{"apps", "DaemonSet"}],
		{kruise, "BroadcastJob"}: {broadcasting},
		{kruise, "SidecarSet"}:   {hasStatus, atLeast("updatedPods", count("matchedPods"), "pods updated")},

		{"argoproj.io", "Workflow"}:                  {stateIsNot("phase", "Failed", "Error")},
		{"batch.volcano.sh", "Job"}:                  {stateIsNot("state.phase", "Failed")},
		{"sparkoperator.k8s.io", "SparkApplication"}: {stateIsNot("applicationState.state", "FAILED")},
		{"flink.apache.org", "FlinkDeployment"}:      {flinkStarted},

		{"kubeflow.org", "Notebook"}:   {notebookAlive},
		{"kubeflow.org", "PyTorchJob"}: training,
		{"kubeflow.org", "TFJob"}:      training,
		{"kubeflow.org", "MPIJob"}:     training,

		{"ray.io", "RayJob"}:     {rayJobRuns},
		{"ray.io", "RayService"}: ready,
		{"ray.io", "RayCluster"}: {isTrue("HeadPodReady"), isTrue("RayClusterProvisioned"),
			isNotTrue("ReplicaFailure"), isNotTrue("RayClusterReplicaFailure")},

		{"kyverno.io", "Policy"}:        {policyReady},
		{"kyverno.io", "ClusterPolicy"}: {policyReady},

		{"kustomize.toolkit.fluxcd.io", "Kustomization"}: ready,
		{"helm.toolkit.fluxcd.io", "HelmRelease"}:        ready,
		{fluxSource, "GitRepository"}:                    ready,
		{fluxSource, "OCIRepository"}:                    ready,
		{fluxSource, "Bucket"}:                           ready,
		{fluxSource, "HelmChart"}:                        ready,
		{fluxSource, "HelmRepository"}:                   {helmRepositoryReady},
	}
})

// toBeUpdated leaves out the replicas that a CloneSet's partition holds back.
func toBeUpdated(root *model.Value) int64 {
	if expected, told := root.Get("status", "expectedUpdatedReplicas").AsInt(); told {
		return expected
	}
	return replicas(root)
}

func hasStatus(root *model.Value) string {
	return unless(!root.Get("status").Absent(), "it has no status")
}

func hasConditions(root *model.Value) string {
	return unless(len(root.Get("status", "conditions").AsList()) > 0, "it reports no condition")
}

func isNotTrue(name string) check {
	return func(root *model.Value) string {
		return unless(isTrue(name)(root) != "", "condition %s is true", name)
	}
}

// stateIsNot asks for a state at a dotted path under status, and for none of the bad ones.
func stateIsNot(path string, bad ...string) check {
	keys := strings.Split("status."+path, ".")
	return func(root *model.Value) string {
		state := root.Get(keys...).AsString()
		if state == "" {
			return "it reports no state"
		}
		return unless(!slices.Contains(bad, state), "its state is %s", state)
	}
}

func broadcasting(root *model.Value) string {
	status := root.Get("status")
	if failed := numberAt(status, "failed"); failed > 0 {
		return unless(false, "%d of %d pods failed", failed, numberAt(status, "desired"))
	}
	started := numberAt(status, "active") + numberAt(status, "succeeded")
	return unless(numberAt(status, "desired") > 0 && started > 0, "no pod has started")
}

// flinkStarted lets a job pass that reports an error of its own, such as a wrong
// image, since another cluster would do no better.
func flinkStarted(root *model.Value) string {
	status := root.Get("status")
	if status.Get("error").AsString() != "" || status.Get("jobManagerDeploymentStatus").AsString() == "ERROR" {
		return ""
	}
	// A session cluster has no job, and so no state of one.
	if root.Get("spec", "job").Absent() && status.Get("jobManagerDeploymentStatus").AsString() == "READY" {
		return ""
	}
	return stateIsNot("jobStatus.state", "CREATED", "INITIALIZING", "RECONCILING")(root)
}

func notebookAlive(root *model.Value) string {
	state := root.Get("status", "containerState")
	ended := state.Get("terminated")
	if ended.Absent() {
		return unless(!state.Get("running").Absent() || !state.Get("waiting").Absent(), "it has no container")
	}
	crashed := slices.Contains([]string{"Error", "OOMKilled", "ContainerCannotRun"}, ended.Get("reason").AsString())
	return unless(!crashed && numberAt(ended, "exitCode") == 0, "its container failed")
}

func rayJobRuns(root *model.Value) string {
	deployment := root.Get("status", "jobDeploymentStatus").AsString()
	succeeded := deployment == "Complete" && root.Get("status", "jobStatus").AsString() == "SUCCEEDED"
	return unless(deployment == "Running" || succeeded, "the job is not running, and has not succeeded")
}

// policyReady reads the flag of older Kyverno releases, or else the condition.
func policyReady(root *model.Value) string {
	if flag := root.Get("status", "ready"); !flag.Absent() {
		return unless(flag.AsBool(), "the policy is not ready")
	}
	return isTrue("Ready")(root)
}

// helmRepositoryReady passes one of the type oci, which Flux gives no status.
func helmRepositoryReady(root *model.Value) string {
	if root.Get("spec", "type").AsString() == "oci" && condition(root, "Ready") == nil {
		return ""
	}
	return isTrue("Ready")(root)
}
