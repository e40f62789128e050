package compiler_test

import (
	"strings"
	"testing"
	"time"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/model"
)

func rolling(t testing.TB, clusters int, budget string) *fleet {
	f := newFleet(t, names("c", clusters, prod)...).set("apps", shop, deployment("web", 1))
	f.options.Rollout = model.Stepwise
	return f.set("policy", placeShop("policy: {"+requiring("env: prod")+"}, strategy: {rollingUpdate: {"+budget+"}}")).render()
}

func (f *fleet) hold() model.Hold {
	f.t.Helper()
	for _, p := range f.plan.Placements {
		for _, b := range p.Bindings {
			if len(b.Holds) > 0 {
				return b.Holds[0]
			}
		}
	}
	f.t.Fatal("nothing is held")
	return model.Hold{}
}

func (f *fleet) waitsFor(text string) *fleet {
	f.t.Helper()
	if got := f.hold().WaitsFor; !strings.Contains(got, text) {
		f.t.Fatalf("it waits for %q, want %q", got, text)
	}
	return f
}

func TestRollingUpdate(t *testing.T) {
	f := rolling(t, 5, "").on(webID, "c1 c2 c3 c4 c5").sync()
	f.edit("apps", "web:v1", "web:v2").render().has(webID, version, "c1=v2 c2=v2 c3=v1 c4=v1 c5=v1")
	f.render().has(webID, version, "c1=v2 c2=v2 c3=v1 c4=v1 c5=v1").waitsFor("c1, c2 (Deployment shop/web: it does not show the delivered content)")
	f.sync("c1").render().has(webID, version, "c1=v2 c2=v2 c3=v2 c4=v1 c5=v1")

	// Two that stay unavailable stall the rest, and the next revision goes to those only.
	f.sync().tamper("c2", webID, sick).tamper("c3", webID, sick).render().has(webID, version, "c1=v2 c2=v2 c3=v2 c4=v1 c5=v1")
	f.options.Rollout = model.WithinBudgets // it stays paced all the same
	f.edit("apps", "web:v2", "web:v3").render().has(webID, version, "c1=v2 c2=v3 c3=v3 c4=v1 c5=v1")
	f.sync().render().sync().render().has(webID, version, "c1=v3 c2=v3 c3=v3 c4=v3 c5=v3")
	f.edit("apps", "web:v3", "web:v4").render().has(webID, version, "c1=v4 c2=v4 c3=v4 c4=v4 c5=v4").reports(model.Note)
}

func atOnce(o *compiler.Options) { o.Rollout = model.AtOnce }

func TestAWrittenBudgetIsNeverIgnored(t *testing.T) {
	start := func(budget string) *fleet {
		f := rolling(t, 3, budget)
		f.options.Rollout = model.WithinBudgets
		return f
	}
	f := start("maxUnavailable: 1").edit("apps", "web:v1", "web:v2").fails("over-budget").says("rollout: true")
	f.render(atOnce).has(webID, version, "c1=v2 c2=v2 c3=v2")
	start("maxUnavailable: 100%").edit("apps", "web:v1", "web:v2").render()
	start("unavailablePeriodSeconds: 5").edit("apps", "web:v1", "web:v2").render()
	start("maxUnavailable: 0").clusters(names("c", 5, prod)...).render().on(webID, "c1 c2 c3 c4 c5")

	begun := rolling(t, 3, "maxUnavailable: 1").sync().edit("apps", "web:v1", "web:v2").render()
	begun.render(atOnce).has(webID, version, "c1=v2 c2=v2 c3=v2")
}

func TestASlowAgentIsNoLicenceToUpdateAll(t *testing.T) {
	f := rolling(t, 4, "maxUnavailable: 1").sync().edit("apps", "web:v1", "web:v2").render(atOnce)
	f.edit("apps", "web:v2", "web:v3").render().render().has(webID, version, "c1=v3 c2=v2 c3=v2 c4=v2")
}

func TestClustersThatAreNotObservedGoLastAndByTime(t *testing.T) {
	start := func() *fleet {
		f := rolling(t, 4, "maxUnavailable: 1")
		f.clusters("c1, observe: false"+prod, "c2, observe: false"+prod, "c3"+prod, "c4"+prod).sync("c3", "c4")
		return f.edit("apps", "web:v1", "web:v2").render().has(webID, version, "c1=v1 c2=v1 c3=v2 c4=v1").sync("c3").render()
	}
	f := start().sync("c4").render().render().has(webID, version, "c1=v2 c2=v1 c3=v2 c4=v2")
	f.wait(time.Minute).render().has(webID, version, "c1=v2 c2=v2 c3=v2 c4=v2")

	f = start().edit("policy", "maxUnavailable: 1", "maxUnavailable: 3").sync("c4").tamper("c4", webID, sick)
	f.render().has(webID, version, "c1=v1 c2=v1 c3=v2 c4=v2")
}

func TestARolloutStopsAtAnyKindThatFails(t *testing.T) {
	id := model.ID{Group: "example.org", Kind: "Warehouse", Namespace: "shop", Name: "db"}
	f := rolling(t, 2, "maxUnavailable: 1").set("db", inShop("example.org/v1", "Warehouse", "db")).render(atOnce)
	status := f.parse([]byte(`{conditions: [{type: Ready, status: "False", reason: DiskFull}]}`), nil)
	f.sync().edit("apps", "web:v1", "web:v2").render().sync()
	f.tamper("c1", id, func(root *model.Value) *model.Value { return root.With(status, "status") })
	f.render().wait(time.Hour).render().has(webID, version, "c1=v2 c2=v1").waitsFor("Warehouse shop/db: DiskFull")
}

func TestAReviewLooksToTheEndOfARollout(t *testing.T) {
	f := rolling(t, 3, "maxUnavailable: 1").edit("apps", "web:v1", "web:v2")
	f.render(ahead).has(webID, version, "c1=v2 c2=v2 c3=v2").waitsFor("no current dump").reports(model.Note)
	if got, want := f.plan.Placements[0].Bindings[0].Pace, "by a rolling update, to 1 cluster at a time"; got != want {
		t.Errorf("Pace = %q, want %q", got, want)
	}
}

func ahead(o *compiler.Options) {
	o.Preview = true
	o.Ahead = true
}

func TestUnknownClustersAreNotReady(t *testing.T) {
	f := rolling(t, 3, "maxUnavailable: 1").edit("apps", "web:v1", "web:v2").render()
	f.has(webID, version, "c1=v1 c2=v1 c3=v1").waitsFor("no current dump")
	f.sync().options.Dumps["c3"].Time = f.options.Now.Add(-2 * time.Hour)
	f.render().warns("stale-dump").has(webID, version, "c1=v1 c2=v1 c3=v1")
	f.render(func(o *compiler.Options) { o.Finish = []string{"shop"} }).has(webID, version, "c1=v2 c2=v2 c3=v2")
}

func TestAnOldDumpDoesNotShowARemoval(t *testing.T) {
	for name, remove := range map[string]func(*fleet){
		"of a field":   func(f *fleet) { f.edit("apps", "envFrom: [{configMapRef: {name: settings}}], ", "") },
		"of an object": func(f *fleet) { f.set("more") },
	} {
		t.Run(name, func(t *testing.T) {
			f := rolling(t, 2, "maxUnavailable: 1").set("more", configMap("extra")).render(atOnce).sync()
			f.options.AllowRemovals = true
			remove(f)
			if first := f.render().tree; f.render().tree.Clusters.Hash != first.Clusters.Hash {
				t.Fatal("the rollout went on with a dump of the old revision")
			}
			if f.sync().render().sync().render(); f.unit("c1", "shop") != f.unit("c2", "shop") || f.tree.State != nil {
				t.Errorf("the rollout did not end cleanly:\n%s", f.lock())
			}
		})
	}
}

func TestUntrackableObjectsWaitTheirPeriod(t *testing.T) {
	f := rolling(t, 2, "maxUnavailable: 1, unavailablePeriodSeconds: 90")
	f.set("more", "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop}}").render(atOnce)
	f.sync().edit("apps", "web:v1", "web:v2").render().sync().render().has(webID, version, "c1=v2 c2=v1")
	if got, want := f.hold().Until, f.options.Now.Add(90*time.Second); !got.Equal(want) {
		t.Errorf("it waits until %v, want %v", got, want)
	}
	f.wait(89*time.Second).render().has(webID, version, "c1=v2 c2=v1")
	f.wait(time.Second).render().has(webID, version, "c1=v2 c2=v2")
	if f.sync().render().wait(time.Hour).render(); strings.Contains(f.lock(), "2026") {
		t.Errorf("the lock holds a time although no timer runs:\n%s", f.lock())
	}
}

func TestAMoveBringsUpBeforeItTakesDown(t *testing.T) {
	f := newFleet(t, "a", "b", "c", "d").set("apps", shop, deployment("web", 1))
	f.options.Rollout = model.Stepwise
	f.options.AllowRemovals = true
	f.set("policy", placeShop("policy: {placementType: PickFixed, clusterNames: [a, b]}, strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}")).render().sync()
	f.edit("policy", "[a, b]", "[c, d]").render().on(webID, "a b c").render().on(webID, "a b c d")
	f.sync("c").render().on(webID, "b c d").sync().render().on(webID, "c d")
}

func TestATypoCannotEmptyTheFleetStepByStep(t *testing.T) {
	f := newFleet(t, names("c", 8, prod)...).set("shop", shop, strings.Replace(placeShop(""), "name: shop}]", "name: shop, selectionScope: NamespaceOnly}]", 1))
	f.set("apps", deployment("web", 1), kubeFleet("ResourcePlacement", "web", "resourceSelectors: [{group: apps, version: v1, kind: Deployment}], "+
		"policy: {placementType: PickN, numberOfClusters: 8, "+requiring("env: prod")+"}"))
	f.options.Rollout = model.Stepwise
	f.render().sync().edit("apps", "env: prod", "env: prd").fails("removal").says("goes from 8 clusters to 0")
}

func TestAnApprovalLastsUntilTheRolloutEnds(t *testing.T) {
	f := rolling(t, 4, "maxUnavailable: 1").sync().tamper("c1", webID, sick).tamper("c2", webID, sick)
	f.clusters("c1"+prod, "c2"+prod, "c3", "c4").options.RescheduleAll = true
	f.fails("removal").paste().render().on(webID, "c1 c2 c4")
	f.sync().render().on(webID, "c1 c2")
	if !strings.Contains(f.lock(), "spentApprovals") {
		t.Error("the approvals are not spent at the end")
	}
}

func TestTakeover(t *testing.T) {
	existing := func(f *fleet) *fleet {
		f.options.Dumps = map[string]*model.Dump{"a": {Objects: map[model.ID]*model.Object{}}}
		f.runs("a", f.parse([]byte(deployment("web", 7)), nil))
		return f
	}
	t.Run("an unknown cluster gets none of a careful placement", func(t *testing.T) {
		f := existing(newFleet(t, "a", "b")).set("apps", shop, deployment("web", 1)).set("policy", placeShop("strategy: {applyStrategy: {whenToTakeOver: Never}}"))
		f.render().warns("not-taken-over", "cluster-unknown").on(shopID, "a").on(webID, "")
	})
	t.Run("what was taken over needs approval to go", func(t *testing.T) {
		f := existing(newFleet(t, "a", "b")).set("apps", shop, deployment("web", 1)).set("policy", placeShop("")).render()
		f.options.Dumps = nil
		f.render().set("apps", shop).fails("removal").says("from cluster a: it is no longer in the sources; it was taken over")
	})
	t.Run("Abort acts only on what is observed", func(t *testing.T) {
		f := existing(newFleet(t, "a", "b")).set("apps", shop, deployment("web", 1)).set("policy", propagateWeb("")).render().warns("not-taken-over").on(webID, "b")
		f.options.Dumps = nil
		f.render().render().warns("not-taken-over").says("when the cluster was last observed").on(webID, "b")
		gone := *f
		gone.sync().render().on(webID, "a b")
		f.set("policy", propagateWeb("conflictResolution: Overwrite")).render().on(webID, "a b")
	})
	t.Run("ReportDiff leaves what was delivered", func(t *testing.T) {
		f := newFleet(t, "a").set("apps", shop, deployment("web", 1)).set("policy", placeShop("")).render().sync()
		f.set("apps", shop, deployment("web", 2), configMap("settings")).set("policy", placeShop("strategy: {applyStrategy: {type: ReportDiff}}")).render()
		if f.has(webID, replicas, "a=1").on(settingsID, ""); len(f.plan.Placements[0].Bindings[0].Findings) != 2 {
			t.Errorf("the findings are %v, want one for each object that differs", f.plan.Placements[0].Bindings[0].Findings)
		}
	})
}

func TestDrift(t *testing.T) {
	scale := func(root *model.Value) *model.Value { return root.With(model.NewInt(9), "spec", "replicas") }
	f := newFleet(t, "a", "b").set("apps", shop, deployment("web", 1)).set("policy", placeShop("strategy: {applyStrategy: {whenToApply: IfNotDrifted}}")).render().sync()
	f.tamper("a", webID, scale).render().warns("drifted").has(webID, driftMark, "a=disabled b=null")
	f.render(func(o *compiler.Options) { o.Dumps = nil }).has(webID, driftMark, "a=disabled b=null")

	// A new revision overwrites the edit, and a dump of the old one is no drift.
	f.edit("apps", "web:v1", "web:v2").render().has(webID, driftMark, "a=null b=null")
	f.render().warns().has(webID, driftMark, "a=null b=null")
	f.sync().render().tamper("b", webID, scale).render().has(webID, driftMark, "a=null b=disabled")
	f.sync().render().has(webID, driftMark, "a=null b=null")
}

func TestEvictionObjects(t *testing.T) {
	const tainted = ", taints: [{key: drain, effect: NoSchedule}]"
	start := func(budget string) *fleet {
		f := newFleet(t, "a", "b", "c").set("apps", shop, deployment("web", 1)).set("policy", placeShop("policy: {placementType: PickN, numberOfClusters: 2}")).render().on(webID, "b c")
		f.options.AllowRemovals = true
		if budget != "" {
			f.set("budget", kubeFleet("ClusterResourcePlacementDisruptionBudget", "shop", budget))
		}
		return f.set("eviction", kubeFleet("ClusterResourcePlacementEviction", "drain-c", "placementName: shop, clusterName: c"))
	}
	start("").render().warns("no-effect").on(webID, "b c")
	start("").clusters("a", "b", "c"+tainted).render().on(webID, "a b").render().warns()

	f := start("minAvailable: 1").clusters("a", "b", "c"+tainted).render().warns("eviction-waits", "held-by-history").on(webID, "b c")
	f.sync().render().on(webID, "a b")

	f = start("maxUnavailable: 1").clusters("a", "b", "c"+tainted).sync().tamper("b", webID, sick).render().warns("eviction-refused", "held-by-history")
	f.sync().render().on(webID, "b c") // it is judged once
}

func TestHooksAreNotWaitedFor(t *testing.T) {
	const hook = `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, namespace: shop,
  annotations: {helm.sh/hook: pre-upgrade}}, spec: {template: {spec: {containers: [{name: c, image: m}]}}}}`
	f := rolling(t, 2, "maxUnavailable: 1").set("hook", hook)
	f.render(atOnce).edit("apps", "web:v1", "web:v2")
	for _, want := range []string{"c1=v2 c2=v1", "c1=v2 c2=v2"} {
		for _, dump := range f.sync().options.Dumps {
			delete(dump.Objects, model.ID{Group: "batch", Kind: "Job", Namespace: "shop", Name: "migrate"})
		}
		f.render().has(webID, version, want)
	}
}
