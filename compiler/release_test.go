package compiler_test

import (
	"strings"
	"testing"
	"time"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/model"
)

const (
	inCanary = ", labels: {ring: canary}"
	inProd   = ", labels: {ring: prod}"
)

var rings = kubeFleet("ClusterStagedUpdateStrategy", "rings", `stages: [
  {name: canary, labelSelector: {matchLabels: {ring: canary}}, afterStageTasks: [{type: TimedWait, waitTime: 1h}, {type: Approval}]},
  {name: prod, labelSelector: {matchLabels: {ring: prod}}, maxConcurrency: 2}]`)

// releasing returns a fleet that runs v1 everywhere, and has just begun to release v2.
// Each cluster's Deployment has the cluster's name in a label.
func releasing(t testing.TB) *fleet {
	f := newFleet(t, "a"+inCanary, "p1"+inProd, "p2"+inProd).set("strategy", rings).set("apps", shop, deployment("web", 1))
	f.set("policy", strings.Replace(placeShop(""), "{name: shop}", "{name: shop, annotations: {fleetc.dev/stages: rings}}", 1))
	f.set("site", overrideWeb(`{op: add, path: /spec/template/metadata/labels/site, value: "${MEMBER-CLUSTER-NAME}"}`))
	f.render().has(webID, version, "a=v1 p1=v1 p2=v1").sync()
	return f.edit("apps", "web:v1", "web:v2").render().has(webID, version, "a=v2 p1=v1 p2=v1")
}

// approveStages approves each stage that waits, as fleetc approve does.
func (f *fleet) approveStages() *fleet {
	for _, p := range f.plan.Placements {
		for _, run := range p.Runs {
			if run.Gate != nil {
				f.config.ApprovedStages = append(f.config.ApprovedStages, *run.Gate)
			}
		}
	}
	return f
}

func (f *fleet) passCanary() *fleet {
	return f.sync().render().approveStages().wait(time.Hour).render()
}

func TestAChangeStartsItsOwnRun(t *testing.T) {
	f := releasing(t).sync().render().waitsFor("the approval shop-after-canary")
	f.approveStages().render().waitsFor("the timed wait").wait(time.Hour).render().has(webID, version, "a=v2 p1=v2 p2=v2")
	if f.sync().render().runIs(model.RunSucceeded).render(); f.tree.State != nil || strings.Contains(f.lock(), "runs:") {
		t.Errorf("a finished release leaves something behind:\n%s", f.lock())
	}

	// The approval was for v2.
	f.edit("apps", "web:v2", "web:v3").render().sync().render().wait(time.Hour).render()
	f.has(webID, version, "a=v3 p1=v2 p2=v2").waitsFor("the approval")
	f.set("approval", f.lastRun().Approval).render().has(webID, version, "a=v3 p1=v3 p2=v3")
}

func TestAReleaseKeepsToTheSortingLabel(t *testing.T) {
	f := releasing(t).edit("strategy", "maxConcurrency: 2", "sortingLabelKey: order")
	f.clusters("a"+inCanary, `p1, labels: {ring: prod, order: "2"}`, `p2, labels: {ring: prod, order: "1"}`)
	f.passCanary().has(webID, version, "a=v2 p1=v1 p2=v2")
}

func TestAFurtherChangeStartsAgain(t *testing.T) {
	f := releasing(t).sync().render().approveStages().edit("apps", "web:v2", "web:v3")
	f.render().sync().render().wait(time.Hour).render().has(webID, version, "a=v3 p1=v1 p2=v1").waitsFor("the approval")
}

func TestAStepIsToldFromANewChange(t *testing.T) {
	f := releasing(t)
	continues := func() bool { return f.plan.Placements[0].Bindings[0].Continues }
	began := continues()
	f.passCanary()
	stepped := continues()
	f.edit("apps", "web:v2", "web:v3").render()
	if began || !stepped || continues() {
		t.Errorf("Continues is %t, %t and %t; want it only of the second", began, stepped, continues())
	}
}

func TestGoingBackNeedsNoTurn(t *testing.T) {
	f := releasing(t).passCanary().has(webID, version, "a=v2 p1=v2 p2=v2").sync().tamper("p1", webID, sick).render()
	f.edit("apps", "web:v2", "web:v1").render().has(webID, version, "a=v1 p1=v1 p2=v1").runIs(model.RunSucceeded)
}

func TestATimedWaitNeedsHealthThroughout(t *testing.T) {
	f := releasing(t).sync().render().approveStages().wait(30 * time.Minute)
	f.tamper("a", webID, sick).render().waitsFor("a (Deployment shop/web: 0 of 1 replicas available) to be available again")
	f.wait(40*time.Minute).sync().render().has(webID, version, "a=v2 p1=v1 p2=v1")
	f.wait(time.Hour).render(withoutDumps).waitsFor("a dump of cluster a")
	f.render().has(webID, version, "a=v2 p1=v2 p2=v2")
}

func TestAClusterThatJoinsGetsTheLastFinishedRelease(t *testing.T) {
	site := field("spec", "template", "metadata", "labels", "site")
	f := releasing(t).sync().render().approveStages().clusters("a"+inCanary, "p1"+inProd, "p2"+inProd, "p3"+inProd)
	f.render().warns().has(webID, version, "a=v2 p1=v1 p2=v1 p3=v1").has(webID, site, "a=a p1=p1 p2=p2 p3=p3")
	f.sync().wait(time.Hour).render().sync().render().has(webID, version, "a=v2 p1=v2 p2=v2 p3=v2").sync().render()

	f.clusters("a"+inCanary, "p1"+inProd, "p2"+inProd, "p3"+inProd, "p4"+inProd)
	f.render().has(webID, version, "a=v2 p1=v2 p2=v2 p3=v2 p4=v2")
	f.edit("clusters", "p4"+inProd, "p4").fails("invalid-run").says("no stage matches cluster p4")
}

func TestAClusterThatJoinsGoesByThoseLikeIt(t *testing.T) {
	member := func(name, ring, site string) string {
		return name + ", labels: {ring: " + ring + ", site: " + site + "}"
	}
	members := []string{member("a", "canary", "eu"), member("p1", "prod", "eu"), member("p2", "prod", "us")}
	f := newApps(t, shopApp, "{name: web, path: web, substitute: true, stages: rings}").set("web/all.yaml", release("v1-${site}"))
	inventory := func(members ...string) { f.set("clusters.yaml", newFleet(t, members...).files["clusters"], rings) }
	inventory(members...)
	f.render().sync().set("web/all.yaml", release("v2-${site}")).render()

	inventory(append(members, member("p3", "prod", "us"), member("p4", "prod", "asia"))...)
	f.render().has(webID, version, "a=v2-eu p1=v1-eu p2=v1-us p3=v1-us")
}

func TestAReleaseCanBeFinished(t *testing.T) {
	f := releasing(t).render(atOnce).has(webID, version, "a=v2 p1=v1 p2=v1")
	f.render(func(o *compiler.Options) { o.Finish = []string{"shop"} }).render().has(webID, version, "a=v2 p1=v2 p2=v2")
}

func TestDroppingStagesDoesNotEndARelease(t *testing.T) {
	f := releasing(t).sync().tamper("a", webID, sick).set("policy", placeShop(""))
	f.render().has(webID, version, "a=v2 p1=v1 p2=v1")
}

func TestStagesThatCannotBeUsed(t *testing.T) {
	releasing(t).edit("policy", "stages: rings", "stages: ring").fails("invalid-run").says(`did you mean "rings"?`)
	releasing(t).set("run", run("first", "")).fails("invalid-run").says("start their own runs")

	policy := strings.Replace(propagateWeb(""), "namespace: shop}", "namespace: shop, annotations: {fleetc.dev/stages: rings}}", 1)
	newFleet(t, "a").set("apps", shop, deployment("web", 1), policy).fails("unsupported")
}

func TestARequestIsSpentWithItsContent(t *testing.T) {
	const approval = "{apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: ClusterApprovalRequest, " +
		"metadata: {name: weekly-after-canary}, spec: {parentStageRollout: weekly, targetStage: canary}, " +
		`status: {conditions: [{type: Approved, status: "True"}]}}`
	f := staged(t).set("run", run("weekly", "")).set("approval", approval).render().sync().render().wait(time.Hour).render()
	f.sync().render().sync().render().runIs(model.RunSucceeded).set("run").render()

	f.edit("apps", "web:v2", "web:v3").set("run", run("weekly", "")).render().sync().render().wait(time.Hour).render()
	f.has(webID, version, "canary=v3 p1=v2 p2=v2 p3=v2").waitsFor("was for other content")
	f.set("approval", f.lastRun().Approval).render().has(webID, version, "canary=v3 p1=v2 p2=v3 p3=v3")
}

// releasingWidely is releasing with two canaries, and four clusters that take their turns two by two.
func releasingWidely(t testing.TB) *fleet {
	f := releasing(t).edit("apps", "web:v2", "web:v1").render()
	f.clusters(append(names("a", 2, inCanary), append(names("p", 4, inProd), "a"+inCanary)...)...)
	f.render().sync().render().edit("apps", "web:v1", "web:v2")
	return f
}

// settled renders until the clusters that answer have nothing more to show.
func (f *fleet) settled(down ...string) *fleet {
	f.t.Helper()
	for range 8 {
		f.sync()
		for _, name := range down {
			delete(f.options.Dumps, name)
		}
		f.wait(time.Hour).render().approveStages()
	}
	return f
}

func (f *fleet) outageOf(clusters ...string) *fleet {
	for _, name := range clusters {
		f.edit("clusters", "{name: "+name+",", "{name: "+name+", ready: false,")
		delete(f.options.Dumps, name)
	}
	return f
}

func stalled(root *model.Value) *model.Value {
	condition := model.NewMap().With(model.NewString("Stalled"), "type").With(model.NewString("True"), "status")
	return sick(root).With(model.NewList(condition), "status", "conditions")
}

func withoutDumps(o *compiler.Options) { o.Dumps = nil }

func TestIllnessOutlastsARenderWithoutDumps(t *testing.T) {
	f := releasing(t).sync().render().wait(time.Hour).render().approveStages()
	f.tamper("a", webID, sick).render().render(withoutDumps).render(withoutDumps)
	f.has(webID, version, "a=v2 p1=v1 p2=v1").waitsFor("a (it was ill when a dump last showed it)")
	f.sync().render().has(webID, version, "a=v2 p1=v2 p2=v2")
}

func TestAFailureStopsTheRestOfItsStage(t *testing.T) {
	f := releasingWidely(t).render().sync().render().sync().render().passCanary()
	const halfway = "a=v2 a1=v2 a2=v2 p1=v2 p2=v2 p3=v1 p4=v1"
	f.has(webID, version, halfway).sync().tamper("p1", webID, stalled).render().has(webID, version, halfway)

	// One that is only slow just keeps its slot.
	f.sync().tamper("p1", webID, sick).render().has(webID, version, "a=v2 a1=v2 a2=v2 p1=v2 p2=v2 p3=v2 p4=v1")
}

func TestAFailedCanaryStopsAReleaseFromAnyStage(t *testing.T) {
	f := releasingWidely(t).render().sync().tamper("a", webID, stalled)
	f.edit("clusters", "{name: a"+inCanary, "{name: a"+inProd).render()
	f.has(webID, version, "a=v2 a1=v1 a2=v1 p1=v1 p2=v1 p3=v1 p4=v1")
}

func TestAClusterThatJoinsTakesNoSlotThatIsInUse(t *testing.T) {
	f := releasing(t).passCanary().clusters("a"+inCanary, "p0"+inProd, "p1"+inProd, "p2"+inProd)
	f.render().render().has(webID, version, "a=v2 p0=v1 p1=v2 p2=v2")
}

func TestAReleasePassesOverClustersThatAreDown(t *testing.T) {
	f := releasingWidely(t).outageOf("a1", "p1").settled("a1", "p1")
	f.has(webID, version, "a=v2 a1=v1 a2=v2 p1=v1 p2=v2 p3=v2 p4=v2").waitsFor("the end of the outage of clusters a1 and p1")
	f.edit("clusters", " ready: false,", "").settled().has(webID, version, "a=v2 a1=v2 a2=v2 p1=v2 p2=v2 p3=v2 p4=v2")
	if strings.Contains(f.lock(), "runs:") {
		t.Errorf("the release has not ended:\n%s", f.lock())
	}
}

func TestAReleaseWaitsForAStageThatIsAllDown(t *testing.T) {
	f := releasingWidely(t).outageOf("a", "a1", "a2").settled("a", "a1", "a2")
	f.has(webID, version, "a=v1 a1=v1 a2=v1 p1=v1 p2=v1 p3=v1 p4=v1").waitsFor("the stage canary has no other")
}

func TestAReleaseWaitsForAClusterThatWentDownWithIt(t *testing.T) {
	f := releasingWidely(t).render().outageOf("a").settled("a")
	f.has(webID, version, "a=v2 a1=v1 a2=v1 p1=v1 p2=v1 p3=v1 p4=v1")
}

func TestARollingUpdateGoesOnInAnOutage(t *testing.T) {
	f := rolling(t, 5, "").sync().outageOf("c1", "c2").edit("apps", "web:v1", "web:v2")
	f.render().render().has(webID, version, "c1=v1 c2=v1 c3=v2 c4=v1 c5=v1")
	pace, waitsFor := f.plan.Placements[0].Bindings[0].Pace, f.hold().WaitsFor
	if !strings.Contains(pace, "1 cluster at a time") || strings.Contains(waitsFor, "c1") {
		t.Errorf("it goes %s, and waits for %s", pace, waitsFor)
	}
	f.sync("c3").tamper("c3", webID, sick).render().has(webID, version, "c1=v1 c2=v1 c3=v2 c4=v1 c5=v1")
	f.sync("c3").render().has(webID, version, "c1=v1 c2=v1 c3=v2 c4=v2 c5=v1")

	// The update may be what took this one down.
	f.outageOf("c4").render().render().has(webID, version, "c1=v1 c2=v1 c3=v2 c4=v2 c5=v1").waitsFor("c4 (it is down)")
	f.edit("clusters", " ready: false,", "").settled().has(webID, version, "c1=v2 c2=v2 c3=v2 c4=v2 c5=v2")
}

func TestAnOutageIsNoWayRoundAWrittenBudget(t *testing.T) {
	f := rolling(t, 3, "maxUnavailable: 1").sync().outageOf("c1").edit("apps", "web:v1", "web:v2")
	f.render().has(webID, version, "c1=v1 c2=v1 c3=v1")
}

func TestANearMissOfTheStagesAnnotation(t *testing.T) {
	const right = "annotations: {fleetc.dev/stages"
	for _, slip := range []string{
		"annotations: {fleetc.dev/stage", "annotations: {fleetc.io/stages", "annotations: {fleet.dev/Stages", "labels: {fleetc.dev/stages",
	} {
		releasing(t).edit("policy", right, slip).fails("unknown-field").says("did you mean the annotation fleetc.dev/stages?")
	}
	releasing(t).edit("policy", right, "annotations: {example.com/stages: x, fleetc.dev/stages").render()
}

func TestAStrategyWithAnErrorIsNotCalledMissing(t *testing.T) {
	releasing(t).edit("strategy", "1h", "1d").fails("invalid-run", "invalid-value").says("until its errors are mended")
}
