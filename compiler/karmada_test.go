package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/model"
)

func propagateKind(apiVersion, kind, spec string) string {
	return karmada("PropagationPolicy", "all", fmt.Sprintf("resourceSelectors: [{apiVersion: %s, kind: %s}], %s", apiVersion, kind, spec))
}

func clusterWide(kind, spec string) string {
	return strings.Replace(karmada("Cluster"+kind, "wide", spec), ", namespace: shop", "", 1)
}

func TestKarmadaRefuses(t *testing.T) {
	const dynamic = "replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}"
	placing := func(placement string) string { return propagateWeb("placement: {" + placement + "}") }
	failover := func(application string) string {
		return propagateWeb("propagateDeps: true, failover: {application: {" + application + "}}")
	}
	for _, tt := range []struct{ document, code, says string }{
		{placing("clusterAffinities: [{affinityName: " + strings.Repeat("x", 33) + "}]"), "invalid-value", "at most 32 characters"},
		{placing("clusterAffinities: [{affinityName: x, overflowAffinities: [{affinityName: z}]}], " + dynamic), "invalid-policy", "must select some clusters itself"},
		{placing("clusterAffinities: [{affinityName: x, clusterNames: [a], overflowAffinities: [{affinityName: x}]}], " + dynamic), "invalid-policy", "used twice"},
		{placing("clusterTolerations: [{key: x, operator: Lt}]"), "invalid-value", `unknown operator "Lt"`},
		{placing("spreadConstraints: [{spreadByField: cluster, spreadByLabel: x}]"), "conflicting-fields", "spreadByField and spreadByLabel"},
		{placing("spreadConstraints: [{maxGroups: 1}, {spreadByField: cluster}]"), "invalid-policy", "two constraints on cluster"},
		{placing("spreadConstraints: [{minGroups: -1}]"), "invalid-value", "at least 0"},
		{failover(""), "missing-field", "decisionConditions is required"},
		{failover("decisionConditions: {}, purgeMode: Directly, gracePeriodSeconds: 5"), "invalid-policy", "needs the purgeMode Gracefully"},
		{overriding("labelsOverrider: [{operator: add, value: {a b: c}}]"), "invalid-value", "the label key"},
		{overriding("fieldOverrider: [{fieldPath: /data/x, json: [{subPath: /a, operator: add}]}]"), "missing-field", "add needs a value"},
		{overriding("fieldOverrider: [{fieldPath: /data/x, json: [{subPath: a, operator: remove}]}]"), "invalid-value", "must start with a slash"},
	} {
		t.Run(tt.says, func(t *testing.T) {
			newFleet(t, "a").set("apps", shop, deployment("web", 1)).set("policy", tt.document).fails(tt.code).says(tt.says)
		})
	}
}

func TestKarmadaNoOpsAreWarnedOf(t *testing.T) {
	targeting := func(target string) []string {
		return []string{propagateWeb(""), strings.Replace(overriding("labelsOverrider: [{operator: add, value: {a: b}}]"), "[{overriders", "[{targetCluster: {"+target+"}, overriders", 1)}
	}
	for _, tt := range []struct {
		documents  []string
		code, says string
	}{
		{targeting("clusterNames: [b], labelSelector: {matchLabels: {env: prod}}"), "no-match", "all the conditions of this target"},
		{targeting("exclude: [a, b]"), "no-match", "all the conditions of this target"},
		{targeting("labelSelector: {matchLabels: {env: prdo}}"), "no-match", "did you mean env=prod?"},
		{targeting("clusterNames: [c]"), "unknown-cluster", `"c" is not in the inventory`},
		{[]string{propagateWeb("placement: {spreadConstraints: [{spreadByLabel: env}, {maxGroups: 1}]}")}, "no-effect", "does not spread by a label"},
		{[]string{ackOne(propagateWeb("placement: {replicaScheduling: {customSchedulingType: Gang}}"))}, "no-effect", "Gang is for jobs"},
	} {
		t.Run(tt.says, func(t *testing.T) {
			newFleet(t, "a"+prod, "b").set("apps", shop, deployment("web", 2)).set("policy", tt.documents...).render().warns(tt.code).says(tt.says)
		})
	}
}

func TestReplicasLeaveAClusterThatIsBeingDeleted(t *testing.T) {
	cluster := func(metadata string) string {
		return "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: " + metadata + "}, spec: {syncMode: Push}}"
	}
	f := newFleet(t).set("clusters", cluster("a"), cluster("b")).set("apps", shop, deployment("web", 4)).set("policy", propagateWeb(evenly))
	f.render().has(webID, replicas, "a=2 b=2")
	f.set("clusters", cluster("a"), cluster(`b, deletionTimestamp: "2026-01-01T00:00:00Z"`)).render(allowRemovals).warns().has(webID, replicas, "a=4")
}

func TestSuspensionDoesNotHoldBackAutomaticNamespaces(t *testing.T) {
	policy := clusterWide("PropagationPolicy", "resourceSelectors: [{apiVersion: v1, kind: Namespace}], suspension: {dispatching: true}")
	newFleet(t, "a", "b").set("apps", shop, policy).render().on(shopID, "a b")
}

func TestAServiceImportBringsItsServiceAndEndpointSlices(t *testing.T) {
	slice := func(name string) string {
		return "{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: " + name + ", namespace: shop, labels: {kubernetes.io/service-name: " + name + "}}}"
	}
	sliceID := func(name string) model.ID {
		return model.ID{Group: "discovery.k8s.io", Kind: "EndpointSlice", Namespace: "shop", Name: name}
	}
	f := newFleet(t, "a").set("apps", shop, slice("derived-web"), slice("other"),
		"{apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ServiceImport, metadata: {name: web, namespace: shop}}",
		"{apiVersion: v1, kind: Service, metadata: {name: derived-web, namespace: shop}}")
	f.set("policy", propagateKind("multicluster.x-k8s.io/v1alpha1", "ServiceImport", "")).render()
	f.on(model.ID{Kind: "Service", Namespace: "shop", Name: "derived-web"}, "a").on(sliceID("derived-web"), "a").on(sliceID("other"), "")
}

func TestACountThatNoServerDefaultsIsWrittenBack(t *testing.T) {
	id := model.ID{Group: "argoproj.io", Kind: "Workflow", Namespace: "shop", Name: "x"}
	f := newFleet(t, "a").set("apps", shop, "{apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {name: x, namespace: shop}, spec: {entrypoint: main}}")
	f.set("policy", propagateKind("argoproj.io/v1alpha1", "Workflow", "")).render().warns("default-shifts").has(id, field("spec", "parallelism"), "a=1")
}

func TestCompletionsAddUpWhileOldCountsAreKept(t *testing.T) {
	id := model.ID{Group: "batch", Kind: "Job", Namespace: "shop", Name: "x"}
	f := newFleet(t, "a, allocatable: {cpu: 2}", "b, allocatable: {cpu: 1}").set("apps", shop, `{apiVersion: batch/v1, kind: Job, metadata: {name: x, namespace: shop},
  spec: {parallelism: 3, completions: 6, template: {spec: {containers: [{name: c, image: c, resources: {requests: {cpu: 1}}}]}}}}`)
	f.set("policy", propagateKind("batch/v1", "Job", "placement: {replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}}"))
	f.render().has(id, field("spec", "completions"), "a=4 b=2")
	f.edit("policy", "placement: {", "placement: {spreadConstraints: [{minGroups: 3, maxGroups: 3}], ").edit("apps", "completions: 6", "completions: 1")
	f.render().warns("unfulfilled").has(id, field("spec", "completions"), "a=1 b=0")
}

func TestPatchesSeeWhatTheHubAllocatesToAService(t *testing.T) {
	id := model.ID{Kind: "Service", Namespace: "shop", Name: "web"}
	patched := func(t *testing.T, spec, patch string) *fleet {
		f := newFleet(t, "a").set("apps", shop, "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {ports: [{port: 80}], "+spec+"}}")
		f.options.Check = true
		return f.set("policy", propagateKind("v1", "Service", ""), karmada("OverridePolicy", "web", "resourceSelectors: [{apiVersion: v1, kind: Service}], overrideRules: [{overriders: {plaintext: ["+patch+"]}}]"))
	}
	const pin = "{operator: replace, path: /spec/ports/0/nodePort, value: 30080}"
	for _, tt := range []struct{ spec, patch, want string }{
		{"type: NodePort", "", `{"ports":[{"port":80}],"type":"NodePort"}`},
		{"type: NodePort", pin, `{"ports":[{"nodePort":30080,"port":80}],"type":"NodePort"}`},
		{"type: LoadBalancer", "{operator: remove, path: /spec/ports/0/nodePort}", `{"ports":[{"port":80}],"type":"LoadBalancer"}`},
		{"", "{operator: remove, path: /spec/clusterIP}, {operator: remove, path: /spec/clusterIPs}", `{"ports":[{"port":80}]}`},
		{"", "{operator: replace, path: /spec/clusterIP, value: None}", `{"clusterIP":"None","ports":[{"port":80}]}`},
		{"type: LoadBalancer, externalTrafficPolicy: Local", "{operator: replace, path: /spec/healthCheckNodePort, value: 30081}",
			`{"externalTrafficPolicy":"Local","healthCheckNodePort":30081,"ports":[{"port":80}],"type":"LoadBalancer"}`},
	} {
		t.Run(tt.want, func(t *testing.T) {
			patched(t, tt.spec, tt.patch).render().warns().has(id, field("spec"), "a="+tt.want)
		})
	}
	patched(t, "", pin).fails("override-failed")
	patched(t, "type: LoadBalancer, allocateLoadBalancerNodePorts: false", pin).fails("override-failed")
}

func TestAShiftedPullPolicyIsWarnedOf(t *testing.T) {
	const (
		latest  = "imageOverrider: [{component: Tag, operator: replace, value: latest}]"
		path    = "/spec/template/spec/containers/0/"
		untag   = "plaintext: [{operator: replace, path: " + path + "image, value: web}]"
		setting = ", plaintext: [{operator: replace, path: " + path + "imagePullPolicy, value: Never}]"
	)
	for overriders, codes := range map[string]string{
		latest:           "default-shifts",
		untag:            "default-shifts",
		latest + setting: "",
		latest + ", " + strings.Replace(untag, "value: web", `value: "web:v2"`, 1):       "",
		"imageOverrider: [{component: Registry, operator: replace, value: 'host:5000'}]": "",
	} {
		t.Run(overriders, func(t *testing.T) {
			newFleet(t, "a").set("apps", shop, deployment("web", 1)).set("policy", propagateWeb(""), overriding(overriders)).render().warns(strings.Fields(codes)...)
		})
	}
}

func TestNamespacedOverridesSeeTheNameThatClusterOverridesGave(t *testing.T) {
	rename := clusterWide("OverridePolicy", selectWeb+"overrideRules: [{overriders: {plaintext: [{operator: replace, path: /metadata/name, value: www}]}}]")
	renamed := webID
	renamed.Name = "www"
	f := newFleet(t, "a").set("apps", shop, deployment("web", 1))
	f.set("policy", propagateWeb(""), rename, overriding("plaintext: [{operator: replace, path: /spec/replicas, value: 2}]")).render().has(renamed, replicas, "a=1")
	f.set("policy", propagateWeb(""), rename).set("more", strings.Replace(overriding("plaintext: [{operator: replace, path: /spec/replicas, value: 2}]"), "name: web}]", "name: www}]", 1))
	f.render().has(renamed, replicas, "a=2")
}

func TestTheOlderOverrideFormSkipsValueChecks(t *testing.T) {
	const both = "fieldOverrider: [{fieldPath: /data/mode, json: [{subPath: /a, operator: remove}], yaml: [{subPath: /a, operator: replace, value: 2}]}]"
	f := newFleet(t, "a").set("apps", shop, configMap("settings")).edit("apps", "mode: old", `mode: "a: 1"`)
	f.set("policy", propagateKind("v1", "ConfigMap", ""), karmada("OverridePolicy", "x", "overriders: {"+both+"}"))
	f.render().warns("unchecked-policy").has(settingsID, field("data", "mode"), `a=a: 2\n`)
}

func TestAGangWithNowhereToGoDoesNotBlameRoom(t *testing.T) {
	f := newFleet(t, "a, ready: false, allocatable: {cpu: 9}").set("apps", shop, "{apiVersion: batch/v1, kind: Job, metadata: {name: x, namespace: shop}}")
	f.set("policy", ackOne(propagateKind("batch/v1", "Job", "placement: {replicaScheduling: {customSchedulingType: Gang}}")))
	f.render().warns("unfulfilled").says("no cluster qualifies")
}

func TestTermsStickUntilRescheduled(t *testing.T) {
	f := newFleet(t, "a, ready: false", "b").set("apps", shop, deployment("web", 1))
	f.set("policy", propagateWeb("placement: {clusterAffinities: [{affinityName: main, clusterNames: [a]}, {affinityName: spare, clusterNames: [b]}]}"))
	f.render().on(webID, "b").clusters("a", "b").render().on(webID, "b")
	f.render(allowRemovals, func(o *compiler.Options) { o.Reschedule = []string{"shop/web"} }).on(webID, "a")
}
