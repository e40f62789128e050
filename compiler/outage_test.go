package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/reports"
)

const (
	webService = "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {ports: [{port: 80}]}}"
	webRoute   = "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop}, " +
		"spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}"
	selectAll = "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}, {apiVersion: v1, kind: Service}, " +
		"{apiVersion: networking.k8s.io/v1, kind: Ingress}, {apiVersion: v1, kind: ConfigMap}], "
)

var (
	webServiceID = model.ID{Kind: "Service", Namespace: "shop", Name: "web"}
	webRouteID   = model.ID{Group: "networking.k8s.io", Kind: "Ingress", Namespace: "shop", Name: "web"}
)

// regions returns a strict fleet whose e1 and e2 are in the east, and w1 and w2 in the west.
func regions(t *testing.T, rules, placement string) *fleet {
	f := newFleet(t, "e1").west("")
	f.dir = t.TempDir()
	f.options.Strict = true
	f.options.Check = true
	f.set("fleetc.yaml", "apiVersion: fleetc.dev/v1\nkind: Config\nrules: ["+rules+"]\n")
	f.set("apps.yaml", shop, deployment("web", 8), configMap("settings"), webService, webRoute)
	return f.set("policy.yaml", karmada("PropagationPolicy", "web", selectAll+placement))
}

// west sets the inventory, with more said of the clusters in the west.
func (f *fleet) west(state string) *fleet {
	const east = ", labels: {region: east}"
	const west = ", labels: {region: west}"
	f.clusters("e1"+east, "e2"+east, "w1"+west+state, "w2"+west+state)
	f.files["clusters.yaml"] = f.files["clusters"]
	return f
}

func direct(placement string) string {
	return placement + ", failover: {cluster: {purgeMode: Directly}}"
}

func TestWhatServesAWorkloadFailsOverWithIt(t *testing.T) {
	f := regions(t, "", direct(evenly)).render().west(outage).render()
	f.has(webID, replicas, "e1=4 e2=4").on(webServiceID, "e1 e2").on(webRouteID, "e1 e2").on(settingsID, "e1 e2")
}

func TestWhatMayHoldDataWaitsOnTheLostCluster(t *testing.T) {
	setID := model.ID{Group: "apps", Kind: "StatefulSet", Namespace: "shop", Name: "web"}
	f := regions(t, "", direct(evenly)).edit("apps.yaml", "Deployment", "StatefulSet").edit("policy.yaml", "Deployment", "StatefulSet")
	f.render().west(outage).render().has(setID, replicas, "e1=4 e2=4 w1=2 w2=2").on(webRouteID, "e1 e2 w1 w2")
	if before := f.lock(); f.render().lock() != before {
		t.Errorf("a second render changes the lock to\n%s", f.lock())
	}
	f.paste().render().on(setID, "e1 e2").on(webServiceID, "e1 e2").on(webRouteID, "e1 e2")
}

func TestACopyThatNoClusterTakesOverWaits(t *testing.T) {
	f := regions(t, "", direct("placement: {}")).render().west(outage).render().says("removal-waits")
	f.on(webID, "e1 e2 w1 w2").on(webRouteID, "e1 e2 w1 w2")
	f.edit("apps.yaml", "web:v1", "web:v2").render().has(webID, version, "e1=v2 e2=v2 w1=v1 w2=v1")
	f.west("").render().has(webID, version, "e1=v2 e2=v2 w1=v2 w2=v2").reports(model.Note)
}

func TestFallingBackLeavesSoundClustersToo(t *testing.T) {
	const groups = "placement: {spreadConstraints: [{minGroups: 2, maxGroups: 2}], clusterAffinities: [" +
		"{affinityName: main, clusterNames: [e1, w1]}, {affinityName: spare, clusterNames: [e2, e3]}]}"
	f := regions(t, "", direct(groups))
	f.set("clusters.yaml", f.clusters("e1", "e2", "e3", "w1").files["clusters"]).render().on(webID, "e1 w1")
	f.edit("clusters.yaml", "w1", "w1"+outage).render().on(webID, "e2 e3").on(webRouteID, "e2 e3")
}

func TestARuleThatTheOutageBreaksWarns(t *testing.T) {
	const spread = "{name: survives, objects: {kind: Deployment}, spread: {label: region, atLeast: 2}}"
	t.Run("until the replicas are back", func(t *testing.T) {
		f := regions(t, spread, direct(evenly)).render()
		f.west(outage).render().warns("rule").says("outage of clusters w1 and w2").render().warns("rule")
		f.west("").render().warns("rule").says("--reschedule").has(webID, replicas, "e1=4 e2=4")
		f.render(func(o *compiler.Options) { o.RescheduleAll = true }).warns()
		if strings.Contains(f.lock(), "displaced") {
			t.Errorf("the lock still tells of the outage:\n%s", f.lock())
		}
	})
	t.Run("also for what is new", func(t *testing.T) {
		regions(t, spread, evenly).west(", ready: false").render().warns("rule").west("").render().warns("rule")
	})
	t.Run("also with a condition", func(t *testing.T) {
		const small = `{name: small, objects: {kind: Deployment}, require: "object.spec.replicas <= 3"}`
		regions(t, small, direct(evenly)).render().west(outage).render().warns("rule").has(webID, replicas, "e1=4 e2=4")
	})
	t.Run("but not one that an edit breaks", func(t *testing.T) {
		f := regions(t, spread, direct(evenly)).render().west(outage).render()
		f.edit("apps.yaml", "replicas: 8", "replicas: 1").fails("rule")
	})
	t.Run("nor where a taint has always reserved the clusters", func(t *testing.T) {
		regions(t, spread, evenly).west(outage).fails("rule")
	})
}

func TestAFailoverThatWouldBeAnErrorIsCalledOff(t *testing.T) {
	const groups = "placement: {clusterAffinities: [{affinityName: main, clusterNames: [w1]}, {affinityName: spare, clusterNames: [e1]}]}"
	f := regions(t, "{name: stays, objects: {kind: Deployment}, onlyOn: region=west}", direct(groups)).render()
	f.west(outage).render().warns("rule").says("a failover is called off").on(webID, "w1").on(webServiceID, "w1")
	f.edit("fleetc.yaml", "region=west", "region").render().on(webID, "e1")
}

func TestStrictCountsOnlyWhatTheOutageDoesNotCause(t *testing.T) {
	f := regions(t, "", "").set("policy.yaml", placeShop("policy: {placementType: PickN, numberOfClusters: 3}")).render()
	f.west(", ready: false").render().warns("held-by-history")
	f.west(outage).render().warns("unfulfilled")
	f.edit("policy.yaml", "numberOfClusters: 3", "numberOfClusters: 5").fails("strict")
}

func TestTheVerdictOnAnOutage(t *testing.T) {
	const small = ", allocatable: {cpu: 3}"
	for _, tt := range []struct{ name, policy, west, without, want string }{
		{"divided replicas move", propagateWeb(evenly), "", "region=east", "moved 8 of 8"},
		{"copies thin out", propagateWeb("placement: {}"), "", "e1,e2", "thinned 16 of 32"},
		{"nowhere to go", propagateWeb("placement: {clusterAffinity: {clusterNames: [e1]}}"), "", "e1", "lost 0 of 8"},
		{"too few clusters", placeShop("policy: {placementType: PickN, numberOfClusters: 4}"), "", "e1", "short 24 of 32"},
		{"too little room", propagateWeb(evenly), small, "region in (east)", "moved 8 of 8, over capacity"},
		{
			"a toleration runs out", propagateWeb("placement: {replicaScheduling: {replicaSchedulingType: Divided}, " +
				"clusterTolerations: [{key: outage, operator: Exists, tolerationSeconds: 300}]}"), "", "e1", "moved 8 of 8",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			f := regions(t, "", "").west(tt.west).set("policy.yaml", tt.policy)
			f.options.Strict = false
			verdict := f.render().render(func(o *compiler.Options) { o.Without = []string{tt.without} }).plan.Outage
			var got []string
			for fate, impacts := range map[string][]model.Impact{
				"lost": verdict.Lost, "short": verdict.Short, "thinned": verdict.Thinned, "moved": verdict.Moved,
			} {
				for _, i := range impacts {
					got = append(got, fmt.Sprintf("%s %d of %d", fate, i.After.Replicas, i.Before.Replicas))
				}
			}
			if len(verdict.OverCapacity) > 0 {
				got = append(got, "over capacity")
			}
			if diff := cmp.Diff(tt.want, strings.Join(got, ", ")); diff != "" {
				t.Errorf("the verdict (-want +got):\n%s", diff)
			}
		})
	}
}

func TestStatusSaysWhatHasNotComeBack(t *testing.T) {
	f := regions(t, "", direct(evenly)).render().west(outage).render().west("").render()
	var text strings.Builder
	if err := reports.Status(&text, f.plan, reports.StatusOptions{}); err != nil {
		t.Fatal(err)
	}
	const want = "Not back: Deployment shop/web has not returned to w1, w2 since an outage"
	if !strings.Contains(text.String(), want) {
		t.Errorf("the status lacks %q:\n%s", want, &text)
	}
}
