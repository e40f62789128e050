package kinds

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestHealth(t *testing.T) {
	const (
		three   = "metadata: {generation: 2}, spec: {replicas: 3}, status: {observedGeneration: 2, "
		set     = "apiVersion: apps/v1, kind: StatefulSet, "
		budget  = "apiVersion: policy/v1, kind: PodDisruptionBudget, "
		job     = "apiVersion: batch/v1, kind: Job, "
		custom  = "apiVersion: example.org/v1, kind: Warehouse, metadata: {generation: 2}, "
		release = "apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {generation: 2}, "
		failing = `{type: Ready, status: "False", reason: UpgradeFailed, message: "timed\n out", observedGeneration: 2}`
		busy    = `{type: Reconciling, status: "True"}`
	)
	healthy := Health{State: Healthy}
	untracked := Health{State: Untracked}
	conditions := func(list string) string { return "status: {conditions: [" + list + "]}" }
	for _, tt := range []struct {
		name, live string
		want       Health
	}{
		{"all replicas are up", deployment + three + "availableReplicas: 3, updatedReplicas: 3}", healthy},
		{"some are not", deployment + three + "availableReplicas: 1, updatedReplicas: 3}", Health{Unready, "1 of 3 replicas available"}},
		{"old ones are up", deployment + three + "availableReplicas: 3, updatedReplicas: 1}", Health{Unready, "1 of 3 replicas updated"}},
		{"a surplus one is down", deployment + three + "availableReplicas: 3, updatedReplicas: 3, unavailableReplicas: 1, replicas: 4}",
			Health{Settling, "1 of 4 replicas unavailable"}},
		{"the deadline has passed", deployment + three + `conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}`,
			Health{Failed, "ProgressDeadlineExceeded"}},
		{"the status is stale", deployment + "metadata: {generation: 2}, status: {observedGeneration: 1}", Health{Unready, unseenChange}},
		{"no replicas are wanted", deployment + "spec: {replicas: 0}", healthy},
		{"a partition holds some back", set + `spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}},
			status: {availableReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b}`, Health{Settling, "1 of 3 replicas updated"}},
		{"a DaemonSet", "apiVersion: apps/v1, kind: DaemonSet, status: {desiredNumberScheduled: 2, numberAvailable: 1, updatedNumberScheduled: 2}",
			Health{Unready, "1 of 2 pods available"}},
		{"a headless Service", service + "spec: {clusterIPs: [None]}", healthy},
		{"a pending load balancer", service + "spec: {type: LoadBalancer, clusterIPs: [a]}", Health{Unready, noLoadBalancer}},
		{"a load balancer", service + "spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{hostname: a}]}}", healthy},
		{"an external name", service + "spec: {type: ExternalName}", untracked},
		{"a budget that blocks", budget + `status: {desiredHealthy: 1, conditions: [{type: DisruptionAllowed, status: "False", reason: InsufficientPods}]}`,
			Health{Unserved, "0 of 1 pods healthy"}},
		{"a definition", "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, " + conditions(`{type: Established, status: "True"}`),
			Health{Settling, "condition NamesAccepted is not true"}},
		{"a pending claim", "apiVersion: v1, kind: PersistentVolumeClaim", Health{Unserved, "the claim is not bound"}},
		{"a finished pod", `apiVersion: v1, kind: Pod, status: {phase: Succeeded, conditions: [{type: Ready, status: "False"}]}`, healthy},
		{"a running Job", job + "status: {active: 1}", untracked},
		{"a finished Job", job + conditions(`{type: Complete, status: "True"}`), healthy},
		{"a failed Job", job + conditions(`{type: Failed, status: "True", reason: BackoffLimitExceeded}`), Health{Failed, "BackoffLimitExceeded"}},
		{"data", "apiVersion: v1, kind: ConfigMap", healthy},
		{"a custom resource", gadget, untracked},
		{"one that is ready", custom + conditions(`{type: Ready, status: "True"}`), healthy},
		{"one that was ready", custom + conditions(`{type: Ready, status: "True", observedGeneration: 1}`), Health{Settling, unseenChange}},
		{"one that is not ready", custom + conditions(`{type: Ready, status: "False"}`), Health{Failed, "condition Ready is False"}},
		{"one that is at work", custom + conditions(`{type: Ready, status: "False", reason: Starting}, `+busy), Health{Unready, "Starting"}},
		{"one that has stalled", custom + conditions(`{type: Stalled, status: "True", reason: Invalid}`), Health{Failed, "Invalid"}},
		{"a new release", release + "status: {observedGeneration: -1}", Health{Unready, "condition Ready is not true"}},
		{"a release that is retried", release + conditions(failing+", "+busy), Health{Failed, "UpgradeFailed: timed out"}},
		{"a release that has been mended", release + conditions(strings.Replace(failing, ": 2", ": 1", 1)), Health{Unready, unseenChange}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			live := object(t, tt.live)
			if diff := cmp.Diff(tt.want, Table(nil).Of(live).Health(live, nil)); diff != "" {
				t.Errorf("Health (-want +got):\n%s", diff)
			}
		})
	}
}

func TestThirdPartyHealth(t *testing.T) {
	const (
		ready     = `conditions: [{type: Ready, status: "True"}]`
		unready   = `conditions: [{type: Ready, status: "False"}]`
		running   = `conditions: [{type: Running, status: "True"}]`
		failed    = `conditions: [{type: Running, status: "False"}, {type: Failed, status: "True"}]`
		up        = "updatedReplicas: 1, availableReplicas: 1"
		down      = "updatedReplicas: 1, availableReplicas: 0"
		headReady = `conditions: [{type: HeadPodReady, status: "True"}`
	)
	statuses := map[groupKind]struct{ good, bad string }{
		{kruise, "CloneSet"}:         {"expectedUpdatedReplicas: 0, availableReplicas: 1", down},
		{kruise, "StatefulSet"}:      {up, down},
		{kruise, "UnitedDeployment"}: {"updatedReplicas: 1, readyReplicas: 1", down},
		{kruise, "DaemonSet"}:        {"updatedNumberScheduled: 2, numberAvailable: 2", "updatedNumberScheduled: 2"},
		{kruise, "BroadcastJob"}:     {"desired: 2, active: 1", "desired: 2, active: 1, failed: 1"},
		{kruise, "SidecarSet"}:       {"matchedPods: 0", "matchedPods: 2, updatedPods: 1"},

		{"argoproj.io", "Workflow"}:                  {"phase: Running", "phase: Error"},
		{"batch.volcano.sh", "Job"}:                  {"state: {phase: Pending}", "state: {phase: Failed}"},
		{"sparkoperator.k8s.io", "SparkApplication"}: {"applicationState: {state: RUNNING}", ""},
		{"flink.apache.org", "FlinkDeployment"}: {
			"jobStatus: {state: RECONCILING}, error: no such image", "jobStatus: {state: RECONCILING}",
		},
		{"kubeflow.org", "Notebook"}:   {"containerState: {waiting: {}}", "containerState: {terminated: {exitCode: 1}}"},
		{"kubeflow.org", "PyTorchJob"}: {running, failed},
		{"kubeflow.org", "TFJob"}:      {running, failed},
		{"kubeflow.org", "MPIJob"}:     {running, ""},

		{"ray.io", "RayJob"}:     {"jobDeploymentStatus: Running", "jobDeploymentStatus: Complete, jobStatus: FAILED"},
		{"ray.io", "RayService"}: {ready, unready},
		{"ray.io", "RayCluster"}: {headReady + `, {type: RayClusterProvisioned, status: "True"}]`, headReady + "]"},

		{"kyverno.io", "Policy"}:        {"ready: true", "ready: false, " + ready},
		{"kyverno.io", "ClusterPolicy"}: {ready, unready},

		{"kustomize.toolkit.fluxcd.io", "Kustomization"}: {ready, unready},
		{"helm.toolkit.fluxcd.io", "HelmRelease"}:        {ready, unready},
		{fluxSource, "GitRepository"}:                    {ready, unready},
		{fluxSource, "OCIRepository"}:                    {ready, unready},
		{fluxSource, "Bucket"}:                           {ready, unready},
		{fluxSource, "HelmChart"}:                        {ready, unready},
		{fluxSource, "HelmRepository"}:                   {ready, ""},
	}
	for k := range thirdPartyWorking() {
		for status, ailing := range map[string]bool{statuses[k].good: false, statuses[k].bad: true} {
			live := object(t, "apiVersion: "+k.group+"/v9, kind: "+k.kind+", status: {"+status+"}")
			if got := Table(nil).Of(live).Health(live, nil); got.Ailing() != ailing || statuses[k].good == "" {
				t.Errorf("%s with {%s} is %v, want ailing to be %t", k.kind, status, got, ailing)
			}
		}
	}
}
