package compiler_test

import (
	"strings"
	"testing"

	"github.com/fleetc/fleetc/model"
)

const selectDeployments = "resourceSelectors: [{group: apps, version: v1, kind: Deployment}], "

// placeDeployments is a ResourcePlacement, with a placement that gives every cluster its namespace.
func placeDeployments(spec string) []string {
	return []string{
		strings.Replace(placeShop("policy: {tolerations: [{operator: Exists}]}"), "name: shop}]", "name: shop, selectionScope: NamespaceOnly}]", 1),
		kubeFleet("ResourcePlacement", "web", selectDeployments+spec),
	}
}

func TestWebhookRulesRefuseAClusterPlacementAndWarnOfANamespacedOne(t *testing.T) {
	const (
		required = "affinity: {clusterAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {clusterSelectorTerms: [{TERM}]}}}"
		fixed    = "placementType: PickFixed, clusterNames: [a], "
	)
	requiredTerm := func(term string) string { return strings.Replace(required, "TERM", term, 1) }
	test := func(name, values string) string {
		return requiredTerm("propertySelector: {matchExpressions: [{name: " + name + ", operator: Gt, values: " + values + "}]}")
	}
	for _, tt := range []struct{ policy, says string }{
		{"clusterNames: [a]", "PickAll takes no clusterNames"},
		{"numberOfClusters: 1", "PickAll takes no numberOfClusters"},
		{"topologySpreadConstraints: [{topologyKey: env}]", "PickAll takes no topologySpreadConstraints"},
		{fixed + "topologySpreadConstraints: [{topologyKey: env}]", "PickFixed takes no topologySpreadConstraints"},
		{fixed + "tolerations: [{operator: Exists}]", "PickFixed takes no tolerations"},
		{"placementType: PickFixed, clusterNames: [a, B_]", "is not a DNS name"},
		{requiredTerm("propertySorter: {name: nodes, sortOrder: Ascending}"), "takes no propertySorter"},
		{test("nodes", `["1", "2"]`), "exactly one value"},
		{test("resources.kubernetes-fleet.io/free-cpu", `["1"]`), "total-, allocatable- or available-"},
		{test("a//b", `["1"]`), "is not a property's name"},
		{"tolerations: [{value: x}]", "needs a key"},
		{"tolerations: [{key: x}, {key: x, operator: Equal}]", "listed twice"},
	} {
		t.Run(tt.says, func(t *testing.T) {
			f := newFleet(t, "a"+prod+", properties: {nodes: 3}").set("apps", shop, deployment("web", 1))
			f.set("policy", placeShop("policy: {"+tt.policy+"}")).fails("invalid-policy").says(tt.says)
			f.set("policy", placeDeployments("policy: {"+tt.policy+"}")...).render().says("warning[unchecked-policy]").says(tt.says)
		})
	}
}

func TestEqualWithoutAKeyToleratesNothing(t *testing.T) {
	f := newFleet(t, "a", "b, taints: [{key: gpu, effect: NoSchedule}]").set("apps", shop, deployment("web", 1))
	f.set("policy", placeDeployments("policy: {tolerations: [{operator: Equal}]}")...).render().on(webID, "a")
}

func TestATopologyKeyThatNoClusterHasIsWarnedOf(t *testing.T) {
	f := newFleet(t, "a, labels: {region: eu}").set("apps", shop)
	f.set("policy", placeShop("policy: {placementType: PickN, numberOfClusters: 1, topologySpreadConstraints: [{topologyKey: regoin}]}"))
	f.render().warns("no-match").says(`did you mean "region"?`).edit("policy", "regoin", "region").render().warns()
}

func TestAnOverrideForTheWrongPlacementIsWarnedOf(t *testing.T) {
	override := strings.Replace(overrideWeb("{op: replace, path: /spec/replicas, value: 2}"), "policy:", "placement: {name: shop}, policy:", 1)
	f := newFleet(t, "a").set("apps", shop, deployment("web", 1)).set("policy", placeDeployments("")...).set("override", override)
	f.render().warns("no-match").says("ClusterResourcePlacement shop selects none of this override's objects").has(webID, replicas, "a=1")
	f.edit("override", "{name: shop}", "{name: web, scope: Namespaced}").render().warns().has(webID, replicas, "a=2")
}

func TestWhatV1Lacks(t *testing.T) {
	inV1 := func(document string) *fleet {
		return newFleet(t, "a").set("apps", shop).set("policy", strings.Replace(document, "/v1beta1", "/v1", 1))
	}
	inV1(placeShop("strategy: {deleteStrategy: {propagationPolicy: Abandon}}")).fails("unknown-field")

	f := inV1("{apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: ResourceEnvelope, metadata: {name: e, namespace: shop}, data: {a: " + configMap("settings") + "}}")
	f.set("placement", placeShop("")).fails("undeliverable").says("only version is v1beta1")
	f.edit("policy", "io/v1,", "io/v1beta1,").render().on(settingsID, "a")
}

func TestWhatKubeFleetNeverSelects(t *testing.T) {
	const owned = ", ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: x}]"
	for _, tt := range []struct{ apiVersion, kind, metadata, want string }{
		{"apps/v1", "ReplicaSet", owned, ""},
		{"apps/v1", "ControllerRevision", owned, ""},
		{"apps/v1", "ControllerRevision", "", "a"},
		{"v1", "ConfigMap", `, deletionTimestamp: "2026-01-01T00:00:00Z"`, ""},
		{"metrics.k8s.io/v1beta1", "PodMetrics", "", ""},
		{"networking.fleet.azure.com/v1beta1", "TrafficManagerProfile", "", ""},
		{"v1", "Endpoints", "", "a"},
	} {
		t.Run(tt.kind, func(t *testing.T) {
			object := "{apiVersion: " + tt.apiVersion + ", kind: " + tt.kind + ", metadata: {name: x, namespace: shop" + tt.metadata + "}}"
			f := newFleet(t, "a").set("apps", shop, object, placeShop("")).render()
			f.on(model.NewObject(f.parse([]byte(object), nil)).ID, tt.want)
		})
	}
}
