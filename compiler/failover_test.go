package compiler_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/model"
)

const (
	evenly = "placement: {replicaScheduling: {replicaSchedulingType: Divided}}"
	outage = ", taints: [{key: outage, effect: NoExecute}]"
)

func divided(t *testing.T, policy string) *fleet {
	return newFleet(t, "a", "b").set("apps", shop, deployment("web", 4), configMap("settings")).set("policy", policy).render().has(webID, replicas, "a=2 b=2")
}

func failing(t *testing.T, application string) *fleet {
	policy := propagateWeb("propagateDeps: true, " + evenly + ", failover: {application: {decisionConditions: {tolerationSeconds: 60}, " + application + "}}")
	f := divided(t, policy).sync().tamper("a", webID, sick)
	f.render().has(webID, replicas, "a=2 b=2").says("leaves it at 2026-01-02T15:01:00Z")
	return f.wait(time.Minute).render()
}

func TestATaintEvicts(t *testing.T) {
	policy := propagateWeb("propagateDeps: true, " + evenly)
	t.Run("after the grace period without dumps", func(t *testing.T) {
		f := divided(t, policy).clusters("a"+outage, "b").render().wait(9*time.Minute).render().has(webID, replicas, "a=2 b=4")
		f.wait(time.Minute).render().has(webID, replicas, "b=4").on(settingsID, "b")
	})
	t.Run("at once under rollout: false", func(t *testing.T) {
		f := divided(t, policy).clusters("a"+outage, "b").render(atOnce).has(webID, replicas, "b=4").on(settingsID, "b")
		f.clusters("a", "b").render().has(webID, replicas, "b=4") // divided replicas do not return
	})
	t.Run("gracefully with them", func(t *testing.T) {
		f := divided(t, policy).sync().clusters("a"+outage, "b").render().has(webID, replicas, "a=2 b=4").on(settingsID, "a b")
		f.render().has(webID, replicas, "a=2 b=4").waitsFor("healthy on cluster b")
		f.sync("b").render().has(webID, replicas, "b=4").on(settingsID, "b")
	})
	t.Run("but leaves a copy that has nowhere to go", func(t *testing.T) {
		divided(t, policy).clusters("a"+outage, "b"+outage).render(atOnce).on(webID, "a b").on(settingsID, "a b").says("removal-waits")
	})
}

func TestTolerationSeconds(t *testing.T) {
	policy := propagateWeb("placement: {clusterTolerations: [{key: outage, operator: Exists, tolerationSeconds: 300}]}")
	f := newFleet(t, "a", "b").set("apps", shop, deployment("web", 1)).set("policy", policy).render()
	f.options.AllowRemovals = true // no cluster takes the copy over
	f.options.Rollout = model.AtOnce
	f.clusters("a"+outage, "b").render().wait(299*time.Second).render().on(webID, "a b")
	if f.wait(time.Second).render().on(webID, "b").render().on(webID, "b"); strings.Contains(f.lock(), "2026") {
		t.Errorf("the lock holds a time although no timer runs:\n%s", f.lock())
	}
	f.clusters("a", "b").render().on(webID, "a b") // copies return
	f.clusters(`a, taints: [{key: outage, effect: NoExecute, timeAdded: "2026-01-02T14:00:00Z"}]`, "b").render().on(webID, "b")
}

func TestApplicationFailover(t *testing.T) {
	for _, mode := range []string{"Directly", "Immediately"} {
		t.Run(mode, func(t *testing.T) {
			failing(t, "purgeMode: "+mode).has(webID, replicas, "b=4").render().has(webID, replicas, "b=4")
		})
	}
	for _, mode := range []string{"Gracefully", "Graciously"} {
		t.Run(mode, func(t *testing.T) {
			f := failing(t, "purgeMode: "+mode).has(webID, replicas, "a=2 b=4").render().has(webID, replicas, "a=2 b=4")
			f.sync("b").render().has(webID, replicas, "b=4").on(settingsID, "b")
		})
	}
	t.Run("the grace period ends the wait", func(t *testing.T) {
		f := failing(t, "gracePeriodSeconds: 120").wait(119*time.Second).render().has(webID, replicas, "a=2 b=4")
		f.wait(time.Second).render().has(webID, replicas, "b=4")
	})
	t.Run("recovery calls it off", func(t *testing.T) {
		failing(t, "").sync("a").render().has(webID, replicas, "a=2 b=2").render().has(webID, replicas, "a=2 b=2")
	})
	t.Run("Never", func(t *testing.T) {
		f := failing(t, "purgeMode: Never").sync("b").wait(time.Hour).render().has(webID, replicas, "a=2 b=4").waitsFor("--reschedule")
		f.sync().render(func(o *compiler.Options) { o.Reschedule = []string{"shop/web"} }).has(webID, replicas, "a=2 b=2")
	})
}

func TestHealthThatReturnsOrIsUnknownEvictsNothing(t *testing.T) {
	f := divided(t, propagateWeb("propagateDeps: true, "+evenly+", failover: {application: {decisionConditions: {}}}")).sync().tamper("a", webID, sick).render()
	delete(f.options.Dumps, "a")
	f.wait(time.Hour).render().has(webID, replicas, "a=2 b=2")
	f.sync().render().tamper("a", webID, sick).render().has(webID, replicas, "a=2 b=2")
}

func TestAKeptObjectLosesItsMarkFirst(t *testing.T) {
	f := divided(t, ackOne(propagateWeb(evenly+", failover: {application: {decisionConditions: {tolerationSeconds: 0}, purgeMode: Immediately}}")))
	f.sync().tamper("a", webID, sick).render().has(webID, pruneMark, "a=null b=disabled").has(webID, replicas, "a=2 b=4")
	f.render().on(webID, "a b").waitsFor("lost its keep marks")
	f.sync().render().on(webID, "b").warns("unplaced")
}

func TestFailoverExcusesOnlyWhatIsTakenOver(t *testing.T) {
	const fallback = "placement: {clusterAffinities: [{affinityName: main, clusterNames: [a, b]}, " +
		"{affinityName: spare, clusterNames: [%s]}]}"
	for _, graceful := range []bool{false, true} {
		start := func(spare string) *fleet {
			f := newFleet(t, "a", "b", "c", "d").set("apps", shop, deployment("web", 1), configMap("settings"))
			f.set("policy", propagateWeb("propagateDeps: true, "+fmt.Sprintf(fallback, spare))).render()
			f.clusters("a"+outage, "b"+outage, "c", "d")
			if graceful {
				f.sync().render().sync()
			} else {
				f.options.Rollout = model.AtOnce
			}
			return f
		}
		start("c, d").render().on(webID, "c d").on(settingsID, "c d")
		start("c").render().on(webID, "b c").says("leaves ConfigMap shop/settings and Deployment shop/web on cluster b").paste().render().on(webID, "c")
	}
}

func TestTheNamespaceWaits(t *testing.T) {
	pickTwo := placeShop("policy: {placementType: PickN, numberOfClusters: 2}")
	f := newFleet(t, "a", "b", "c").set("apps", shop, deployment("web", 1)).set("policy", pickTwo)
	f.options.Strict = true
	f.options.Rollout = model.Stepwise
	f.render().sync().clusters("a", "b", "c"+outage)
	f.render().on(webID, "a b").on(shopID, "a b c").says("removal-waits").waitsFor("an approval to remove Namespace shop")
	if before := f.lock(); f.render().lock() != before {
		t.Errorf("a second render changes the lock to\n%s", f.lock())
	}
	f.sync().edit("apps", "web:v1", "web:v2").render().sync().render().has(webID, version, "a=v2 b=v2").on(shopID, "a b c")
	f.paste().render().on(shopID, "a b")

	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}}"
	f = newFleet(t, "a", "b", "c").set("apps", shop, claim).set("policy", pickTwo).render()
	f.clusters("a", "b", "c"+outage).render().on(shopID, "a b c").paste().render().on(shopID, "a b")
}

// ailing returns a fleet whose Deployment has begun to fail over from the clusters.
func ailing(t *testing.T, application string, clusters ...string) *fleet {
	policy := "propagateDeps: true, failover: {application: {decisionConditions: {tolerationSeconds: 60}, %s}}"
	f := newFleet(t, "a", "b", "c", "d").set("apps", shop, deployment("web", 1), configMap("settings"))
	f.set("policy", propagateWeb(fmt.Sprintf(policy, application))).render().sync()
	for _, c := range clusters {
		f.tamper(c, webID, sick)
	}
	return f.render().wait(time.Minute).render()
}

func TestTheFixReachesAReleaseThatFailedEverywhere(t *testing.T) {
	for _, mode := range []string{"Gracefully", "Directly", "Never"} {
		for _, clusters := range []string{"a b c d", "a b c"} {
			t.Run(mode+" "+clusters, func(t *testing.T) {
				f := ailing(t, "purgeMode: "+mode, strings.Fields(clusters)...).on(webID, "a b c d")
				for range 3 {
					f.wait(time.Hour).render().on(webID, "a b c d").on(settingsID, "a b c d")
				}
				f.edit("apps", "web:v1", "web:v2").render().has(webID, version, "a=v2 b=v2 c=v2 d=v2")
			})
		}
		t.Run(mode+" by an override", func(t *testing.T) {
			f := ailing(t, "purgeMode: "+mode, "a", "b", "c", "d")
			f.set("fix", overriding("imageOverrider: [{component: Tag, operator: replace, value: v2}]"))
			f.wait(time.Minute).render().has(webID, version, "a=v2 b=v2 c=v2 d=v2")
		})
	}
}

func TestASecondRenderMovesNothingBack(t *testing.T) {
	f := ailing(t, "purgeMode: Directly", "a").on(webID, "b c d")
	f.sync().render().on(webID, "b c d") // the dump shows it gone, but no time has passed
	f.wait(time.Minute).render().on(webID, "a b c d")
	if before := f.lock(); f.render().lock() != before {
		t.Errorf("a second render changes the lock to\n%s", f.lock())
	}
}
