package kinds

import (
	"fmt"
	"slices"

	"github.com/fleetc/fleetc/model"
)

// availableAtOnce has the kinds that are only data, by group.
var availableAtOnce = map[string][]string{
	"":                          {"Namespace", "ConfigMap", "Secret", "ServiceAccount", "LimitRange", "ResourceQuota"},
	"apps":                      {"ControllerRevision"},
	"networking.k8s.io":         {"NetworkPolicy", "IngressClass"},
	"rbac.authorization.k8s.io": {"Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"},
	"scheduling.k8s.io":         {"PriorityClass"},
	"storage.k8s.io":            {"StorageClass", "CSIDriver", "CSINode", "CSIStorageCapacity"},
}

// settled has what KubeFleet asks of an object before a rollout goes on.
var settled = map[groupKind][]check{
	{"apps", "Deployment"}: {current, exactly("availableReplicas", replicas, "replicas available"),
		exactly("updatedReplicas", replicas, "replicas updated"), noneUnavailable},
	{"apps", "StatefulSet"}: {current, exactly("availableReplicas", replicas, "replicas available"), oneRevision,
		exactly("updatedReplicas", count("currentReplicas"), "replicas updated")},
	{"apps", "DaemonSet"}: {current, exactly("numberAvailable", count("desiredNumberScheduled"), "pods available"),
		exactly("updatedNumberScheduled", count("currentNumberScheduled"), "pods updated")},
	{"", "Service"}:                   {addressed},
	{"policy", "PodDisruptionBudget"}: {current, budgetJudged},

	{"apiextensions.k8s.io", "CustomResourceDefinition"}: {isTrue("Established"), isTrue("NamesAccepted")},
}

// working has what Karmada asks of an object that is not to fail over.
var working = map[groupKind][]check{
	{"apps", "Deployment"}: {current, atLeast("updatedReplicas", replicas, "replicas updated"),
		atLeast("availableReplicas", count("updatedReplicas"), "replicas available")},
	{"apps", "StatefulSet"}: {current, atLeast("updatedReplicas", abovePartition, "replicas updated"),
		atLeast("availableReplicas", replicas, "replicas available"),
		atLeast("availableReplicas", count("updatedReplicas"), "replicas available")},
	{"apps", "ReplicaSet"}: {current, atLeast("availableReplicas", replicas, "replicas available")},
	{"apps", "DaemonSet"}: {current, atLeast("updatedNumberScheduled", count("desiredNumberScheduled"), "pods updated"),
		atLeast("numberAvailable", count("updatedNumberScheduled"), "pods available")},
	{"", "Service"}: {balanced},
	{"", "Pod"}:     {readyOrDone},
}

// served has the rest of what Karmada asks. A sound object can lack these for good: not
// every ingress controller reports an address, and a claim may wait for its first pod.
var served = map[groupKind][]check{
	{"", "PersistentVolumeClaim"}:     {bound},
	{"networking.k8s.io", "Ingress"}:  {hasIngress},
	{"policy", "PodDisruptionBudget"}: {atLeast("currentHealthy", count("desiredHealthy"), "pods healthy")},
}

// A number is read from an object. One that is missing is 0.
type number func(root *model.Value) int64

func numberAt(root *model.Value, keys ...string) int64 {
	n, _ := root.Get(keys...).AsInt()
	return n
}

func count(field string) number {
	return func(root *model.Value) int64 { return numberAt(root, "status", field) }
}

func replicas(root *model.Value) int64 {
	if root.Get("spec", "replicas").Absent() {
		return 1
	}
	return numberAt(root, "spec", "replicas")
}

func abovePartition(root *model.Value) int64 {
	return replicas(root) - numberAt(root, "spec", "updateStrategy", "rollingUpdate", "partition")
}

func unless(ok bool, format string, args ...any) string {
	if ok {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func exactly(field string, want number, what string) check {
	return func(root *model.Value) string {
		got := numberAt(root, "status", field)
		return unless(got == want(root), "%d of %d %s", got, want(root), what)
	}
}

func atLeast(field string, want number, what string) check {
	return func(root *model.Value) string {
		got := numberAt(root, "status", field)
		return unless(got >= want(root), "%d of %d %s", got, want(root), what)
	}
}

const unseenChange = "its controller has not seen the latest change"

func current(root *model.Value) string {
	return unless(numberAt(root, "status", "observedGeneration") == numberAt(root, "metadata", "generation"),
		unseenChange)
}

func noneUnavailable(root *model.Value) string {
	n := numberAt(root, "status", "unavailableReplicas")
	return unless(n == 0, "%d of %d replicas unavailable", n, max(n, numberAt(root, "status", "replicas")))
}

func oneRevision(root *model.Value) string {
	status := root.Get("status")
	return unless(status.Get("currentRevision").AsString() == status.Get("updateRevision").AsString(),
		"%d of %d replicas updated", numberAt(status, "updatedReplicas"), replicas(root))
}

func isLoadBalancer(root *model.Value) bool {
	return root.Get("spec", "type").AsString() == "LoadBalancer"
}

func hasAddress(ingress *model.Value) bool {
	return ingress.Get("ip").AsString() != "" || ingress.Get("hostname").AsString() != ""
}

const noLoadBalancer = "the load balancer has no address"

// addressed looks only at the first address, as KubeFleet does.
func addressed(root *model.Value) string {
	if isLoadBalancer(root) {
		ingress := root.Get("status", "loadBalancer", "ingress").AsList()
		return unless(len(ingress) > 0 && hasAddress(ingress[0]), noLoadBalancer)
	}
	addresses := root.Get("spec", "clusterIPs").AsList()
	return unless(len(addresses) > 0 && addresses[0].AsString() != "", "it has no cluster IP")
}

func balanced(root *model.Value) string {
	return unless(!isLoadBalancer(root) || hasIngress(root) == "", noLoadBalancer)
}

func hasIngress(root *model.Value) string {
	return unless(slices.ContainsFunc(root.Get("status", "loadBalancer", "ingress").AsList(), hasAddress),
		noLoadBalancer)
}

func bound(root *model.Value) string {
	return unless(root.Get("status", "phase").AsString() == "Bound", "the claim is not bound")
}

func readyOrDone(root *model.Value) string {
	phase := root.Get("status", "phase").AsString()
	ready := phase == "Running" && isTrue("Ready")(root) == ""
	return unless(ready || phase == "Succeeded", "the pod is not ready")
}

func condition(root *model.Value, name string) *model.Value {
	for _, c := range root.Get("status", "conditions").AsList() {
		if c.Get("type").AsString() == name {
			return c
		}
	}
	return nil
}

func isTrue(name string) check {
	return func(root *model.Value) string {
		return unless(condition(root, name).Get("status").AsString() == "True", "condition %s is not true", name)
	}
}

// budgetJudged does not ask that a disruption be allowed, only that the
// controller has worked out whether one is.
func budgetJudged(root *model.Value) string {
	status := "False"
	reason := "InsufficientPods"
	if numberAt(root, "status", "disruptionsAllowed") > 0 {
		status = "True"
		reason = "SufficientPods"
	}
	c := condition(root, "DisruptionAllowed")
	return unless(c.Get("status").AsString() == status && c.Get("reason").AsString() == reason,
		"its controller has not judged whether disruptions are allowed")
}
