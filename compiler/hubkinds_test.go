package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/model"
)

func customization(apiVersion, kind, scripts string) string {
	return fmt.Sprintf(`{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterCustomization,
  metadata: {name: teach}, spec: {target: {apiVersion: %s, kind: %s}, customizations: {%s}}}`, apiVersion, kind, scripts)
}

func luaScript(entry, text string) string { return fmt.Sprintf("%s: {luaScript: %q}, ", entry, text) }

func rebalancer(name string, workloads ...string) string {
	var list string
	for _, w := range workloads {
		list += "{apiVersion: apps/v1, kind: Deployment, namespace: shop, name: " + w + "}, "
	}
	return fmt.Sprintf("{apiVersion: apps.karmada.io/v1alpha1, kind: WorkloadRebalancer, metadata: {name: %s}, spec: {workloads: [%s]}}", name, list)
}

var (
	gadgetID = model.ID{Group: "example.com", Kind: "Gadget", Namespace: "shop", Name: "g"}
	countOf  = field("spec", "replicas")
)

func TestScriptsAddedLaterWaitForAChange(t *testing.T) {
	const gadget = "{apiVersion: example.com/v1, kind: Gadget, metadata: {name: g, namespace: shop}, spec: {size: 4}}"
	size := field("spec", "size")
	scripts := luaScript("replicaResource", "function GetReplicas(o) return o.spec.size end") +
		luaScript("replicaRevision", "function ReviseReplica(o, n) o.spec.size = n return o end")

	f := newFleet(t, "a", "b").set("apps", shop, gadget)
	f.set("policy", propagateKind("example.com/v1", "Gadget", "placement: {replicaScheduling: {}}")).render()
	f.set("lua", customization("example.com/v1", "Gadget", scripts)).render().warns("held-by-history")
	f.has(gadgetID, size, "a=4 b=4")
	f.edit("apps", "size: 4", "size: 6").render().warns().has(gadgetID, size, "a=3 b=3")
	f.edit("lua", "return o.spec.size", "return 2 * o.spec.size").render().warns("held-by-history")
	f.has(gadgetID, size, "a=3 b=3")
	f.render(func(o *compiler.Options) { o.Reschedule = []string{"all"} }).render().warns().has(gadgetID, size, "a=6 b=6")
}

func TestARevisionSeesDefaultsAndWritesOnlyItsChanges(t *testing.T) {
	scripts := luaScript("replicaRevision", `function ReviseReplica(o, n)
	  o.metadata.labels.history = tostring(o.spec.revisionHistoryLimit)
	  o.spec.template.spec.containers[1].args = {"--of=" .. n}
	  return o
	end`)
	f := newFleet(t, "a").set("apps", shop, deployment("web", 2)).set("policy", propagateWeb("placement: {}")).render()
	want := f.object("a", webID).With(model.NewString("10"), "metadata", "labels", "history")
	containers := []string{"spec", "template", "spec", "containers"}
	want = want.With(model.NewList(want.Get(containers...).Items[0].With(model.NewList(model.NewString("--of=2")), "args")), containers...)

	f = newFleet(t, "a").set("apps", shop, deployment("web", 2))
	f.set("policy", propagateWeb("placement: {}"), customization("apps/v1", "Deployment", scripts)).render().warns()
	if got := f.object("a", webID); !got.Equal(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	f.edit("policy", "return o", "error('no')").fails("script-failed")
}

func TestAHealthScriptStartsAFailover(t *testing.T) {
	scripts := luaScript("healthInterpretation", "function InterpretHealth(o) return false end")
	policy := propagateWeb(`propagateDeps: true,
  failover: {application: {decisionConditions: {tolerationSeconds: 0}, purgeMode: Directly}},
  placement: {clusterAffinities: [{affinityName: x, clusterNames: [a]}, {affinityName: z, clusterNames: [b]}]}`)
	f := newFleet(t, "a", "b").set("apps", shop, deployment("web", 1)).set("policy", policy).render()
	f.sync("a", "b").render().on(webID, "a")
	f.set("lua", customization("apps/v1", "Deployment", scripts)).render(allowRemovals).on(webID, "b")
}

func TestQuotaFollowsItsAssignments(t *testing.T) {
	id := model.ID{Kind: "ResourceQuota", Namespace: "shop", Name: "team"}
	cpu := field("spec", "hard", "cpu")
	quota := karmada("FederatedResourceQuota", "team",
		"overall: {cpu: 9}, staticAssignments: [{clusterName: a, hard: {cpu: 1}}, {clusterName: b, hard: {cpu: 2000m}}]")
	f := newFleet(t, "a").set("policy", shop, quota).render().warns("unknown-cluster").has(id, cpu, "a=1")
	f.clusters("a", "b").render().warns().has(id, cpu, "a=1 b=2")
	f.edit("policy", "{clusterName: a, hard: {cpu: 1}}, ", "").render(allowRemovals).has(id, cpu, "b=2")
	for hard, says := range map[string]string{
		"memory: 1": "overall does not have it", "cpu: -1": "is negative", "cpu: lots": "not a quantity",
	} {
		f.set("policy", shop, strings.Replace(quota, "cpu: 1}", hard+"}", 1))
		if f.try() == nil {
			t.Errorf("%s is accepted", hard)
		}
		f.says(says)
	}
	f.set("policy", shop, karmada("FederatedResourceQuota", "team", "overall: {cpus: 9}")).fails("invalid-value").says(`"cpu"?`)
	f.set("policy", shop).render(allowRemovals).has(id, cpu, "")
}

func TestARebalancerActsOnWhatWasNotScheduledSince(t *testing.T) {
	apiID := model.ID{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "api"}
	f := newFleet(t, "a").set("apps", shop, deployment("web", 4), deployment("api", 4))
	f.set("policy", propagateKind("apps/v1", "Deployment", "placement: {replicaScheduling: {}}")).render()
	f.clusters("a", "b").set("once", rebalancer("r", "web")).render().warns()
	f.has(webID, countOf, "a=2 b=2").has(apiID, countOf, "a=4")
	f.clusters("a", "b", "c", "d").set("once", rebalancer("r", "web", "api")).render()
	f.has(webID, countOf, "a=2 b=2").has(apiID, countOf, "a=1 b=1 c=1 d=1")
	f.set("once").render().set("once", rebalancer("r", "web")).render().has(webID, countOf, "a=1 b=1 c=1 d=1")
}

func TestTaintsOutliveTheirPolicy(t *testing.T) {
	policy := func(conditions string) string {
		return clusterWide("TaintPolicy", "targetClusters: {labelSelector: {matchLabels: {env: prod}}}, "+
			"taints: [{key: k, effect: NoExecute}], "+conditions+": [{conditionType: Ready, operator: In, statusValues: ['True']}]")
	}
	f := newFleet(t, "a, labels: {env: prod}", "b").set("apps", shop, deployment("web", 1), propagateWeb("placement: {}"))
	f.set("taints", policy("addOnConditions")).render().warns().on(webID, "b")
	// A change of labels alone makes no hub look at a cluster again.
	f.clusters("a, labels: {env: prod}", "b, labels: {env: prod}").render().on(webID, "b")
	f.set("taints").render().warns("held-by-history").on(webID, "b")
	f.set("taints", policy("removeOnConditions")).render().warns().on(webID, "a b")
	if f.set("taints").render(); strings.Contains(f.lock(), "taintPolicies") {
		t.Errorf("the lock still has the policies:\n%s", f.lock())
	}
}

func TestACKOneFillsItsGroupsInOrder(t *testing.T) {
	policy := ackOne(propagateWeb(`preserveResourcesOnDeletion: false, autoScaling: {ecsProvision: true}, placement: {
  clusterAffinities: [{affinityName: first, clusterNames: [idc]}, {affinityName: then, clusterNames: [cloud]}],
  replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}}`))
	f := newFleet(t, "idc, allocatable: {cpu: 4}", "cloud, allocatable: {cpu: 100}").set("policy", policy)
	for _, step := range []struct {
		replicas int
		want     string
	}{{3, "idc=3"}, {10, "cloud=6 idc=4"}, {8, "cloud=4 idc=4"}, {3, "idc=3"}} {
		f.set("apps", shop, deployment("web", step.replicas)).render(allowRemovals).has(webID, countOf, step.want)
	}
	f.says("ecsProvision has no effect")
	f.set("policy", strings.Replace(policy, "policy.one", "one", 1)).fails("unsupported")
}

func TestNoSelectEvicts(t *testing.T) {
	clusters := func(effect string) []string {
		const cluster = "{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: %s}, spec: {%s}}"
		return []string{fmt.Sprintf(cluster, "a", "taints: [{key: k, effect: "+effect+"}]"), fmt.Sprintf(cluster, "b", "")}
	}
	f := newFleet(t, "a", "b").set("apps", shop, deployment("web", 1)).set("policy", propagateWeb("placement: {}")).render()
	f.set("clusters", clusters("NoSelectIfNew")...).render().on(webID, "a b")
	f.set("clusters", clusters("NoSelect")...).render(allowRemovals, atOnce).on(webID, "b")
	f.set("policy", propagateWeb("placement: {clusterTolerations: [{key: k, effect: NoSchedule}]}")).render().on(webID, "a b")
}

func TestSelectorsMatchAnyServedVersion(t *testing.T) {
	id := model.ID{Group: "autoscaling", Kind: "HorizontalPodAutoscaler", Namespace: "shop", Name: "h"}
	const scaler = `{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: h, namespace: shop},
  spec: {maxReplicas: 2, scaleTargetRef: {kind: Deployment, name: other}}}`
	f := newFleet(t, "a").set("apps", shop, scaler)
	f.set("policy", propagateKind("autoscaling/v3", id.Kind, "")).render().on(id, "").says("has the version v1, not v3")
	f.edit("policy", "v3", "v2").render().on(id, "a")
}

func TestKubeFleetVersions(t *testing.T) {
	budget := kubeFleet("ClusterResourcePlacementDisruptionBudget", "shop", "minAvailable: 1")
	f := newFleet(t, "a").set("apps", shop, placeShop(""))
	f.set("budget", strings.Replace(budget, "v1beta1", "v1alpha1", 1)).render().warns()
	f.edit("budget", "v1alpha1", "v1").render().warns("hub-differs")

	inV1 := strings.NewReplacer("/v1beta1", "/v1", "name: shop}]", "name: shop, selectionScope: NamespaceWithResourceSelectors}]")
	newFleet(t, "a").set("apps", shop).set("policy", inV1.Replace(placeShop(""))).render().on(shopID, "a")
}

func TestPickFixedScalesToZero(t *testing.T) {
	f := newFleet(t, "a").set("apps", shop).set("policy", placeShop("policy: {placementType: PickFixed, clusterNames: [a]}")).render()
	f.edit("policy", "[a]", "[]").fails("removal").paste().render().on(shopID, "").warns()
	f.edit("policy", ", clusterNames: []", "").render().on(shopID, "")
}
