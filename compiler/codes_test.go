package compiler_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fleetc/fleetc/model"
)

// tells expects a diagnostic that starts, after its place, with the text.
func (f *fleet) tells(text string) *fleet {
	f.t.Helper()
	matches := func(d *model.Diagnostic) bool {
		_, said, _ := strings.Cut(d.String(), ": ")
		return strings.HasPrefix(said, text)
	}
	if !slices.ContainsFunc(f.plan.Diagnostics, matches) {
		f.t.Fatalf("no diagnostic says %q:\n%s", text, f.said())
	}
	return f
}

func webOnTwo(t *testing.T, policies ...string) *fleet {
	return newFleet(t, "a", "b").set("apps", shop, deployment("web", 2), configMap("settings")).set("policy", policies...)
}

func TestKarmadaSaysWhyNothingMoves(t *testing.T) {
	t.Run("dispatching is suspended", func(t *testing.T) {
		f := webOnTwo(t, propagateWeb("")).render()
		f.set("policy", propagateWeb("suspension: {dispatching: true}")).edit("apps", "web:v1", "web:v2").render()
		f.tells("note[suspended]: dispatching is suspended").has(webID, version, "a=v1 b=v1")
	})
	t.Run("another scheduler is named", func(t *testing.T) {
		f := webOnTwo(t, propagateWeb("schedulerName: mine")).render()
		f.tells("note[other-scheduler]: what this policy claims is left to the scheduler mine").on(webID, "")
	})
	t.Run("a Lazy policy waits for its object", func(t *testing.T) {
		f := webOnTwo(t, propagateWeb("activationPreference: Lazy, placement: {clusterAffinity: {clusterNames: [a]}}")).render()
		f.edit("policy", "[a]", "[a, b]").render().tells("note[lazy-policy]").on(webID, "a")
		f.edit("apps", "web:v1", "web:v2").render().on(webID, "a b")
	})
	t.Run("there are no replicas", func(t *testing.T) {
		f := webOnTwo(t, propagateWeb(evenly)).edit("apps", "replicas: 2", "replicas: 0").render()
		f.tells("warning[zero-replicas]: Deployment shop/web has no replicas").on(webID, "")
	})
	t.Run("failover waits for dumps, and then for its time", func(t *testing.T) {
		const failover = "failover: {application: {decisionConditions: {tolerationSeconds: 60}}}"
		f := webOnTwo(t, propagateWeb("propagateDeps: true, "+evenly+", "+failover)).render().tells("note[needs-dumps]")
		f.sync().tamper("a", webID, sick).render().tells("note[failover-pending]: cluster a shows it unhealthy").on(webID, "a b")
	})
}

func TestKubeFleetSaysWhyNothingMoves(t *testing.T) {
	t.Run("it only reports", func(t *testing.T) {
		webOnTwo(t, placeShop("strategy: {applyStrategy: {type: ReportDiff}}")).render().tells("note[report-only]").on(webID, "")
	})
	t.Run("an approval has no status", func(t *testing.T) {
		approval := kubeFleet("ClusterApprovalRequest", "one-after-canary", "parentStageRollout: one, targetStage: canary")
		staged(t).set("run", run("one", ""), approval).render().tells("note[ignored-object]: ClusterApprovalRequest one-after-canary approves nothing")
	})
}

func TestTwoStagesOfOneName(t *testing.T) {
	staged(t).edit("strategy", "name: prod", "name: canary").render().tells("warning[duplicate-stage]: two stages are named canary")
}

func TestImageEditsThatMaySurprise(t *testing.T) {
	image := func(root *model.Value) string {
		return root.Get("spec", "template", "spec", "containers").Items[0].Get("image").Text
	}
	edited := func(from, edit string) *fleet {
		return webOnTwo(t, propagateWeb(""), overriding("imageOverrider: [{"+edit+"}]")).clusters("a").edit("apps", "web:v1", from).render()
	}
	edited("web:v1@sha256:"+strings.Repeat("a", 64), "component: Tag, operator: replace, value: v2").
		tells("warning[digest-dropped]").has(webID, image, "a=web:v2")
	edited("example.com/web:v1", "component: Registry, operator: add, value: .au").
		tells("warning[image-appended]").has(webID, image, "a=example.com.au/web:v1")
}

func TestNamesThatCannotBeDelivered(t *testing.T) {
	t.Run("a placeholder", func(t *testing.T) {
		webOnTwo(t, placeShop("")).set("more", configMap("__NAME__")).fails("placeholder").says(`the name "__NAME__"`)
	})
	t.Run("two kinds that differ in case", func(t *testing.T) {
		f := webOnTwo(t, placeShop("")).set("more", inShop("example.com/v1", "Widget", "a"), inShop("example.com/v1", "WidGet", "a"))
		f.fails("file-name-clash").says("shop/widget.example.com_a.yaml")
	})
	t.Run("a former name that is in use", func(t *testing.T) {
		webOnTwo(t, placeShop("")).clusters("a", "b, formerly: a").fails("duplicate-cluster").says("was formerly a, which is still listed")
		webOnTwo(t, placeShop("")).clusters("a, formerly: c", "b, formerly: c").fails("duplicate-cluster").says("were both formerly c")
	})
}

func TestRemarksOnApps(t *testing.T) {
	t.Run("an object names no namespace", func(t *testing.T) {
		f := newApps(t, shopApp).set("shop/more.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: loose}}").render()
		f.tells("note[default-namespace]").on(model.ID{Kind: "ConfigMap", Namespace: "default", Name: "loose"}, "a b x z")
	})
	t.Run("an entry gives no app", func(t *testing.T) {
		f := newApps(t, shopApp, `{path: "teams/*"}`).set("teams/README.md", "None yet.").render()
		f.tells("warning[unused-entry]: this entry gives no app")
	})
	t.Run("a Namespace outlives its app", func(t *testing.T) {
		f := newApps(t, shopApp, "{name: web, path: web}").set("web/all.yaml", configMap("settings")).render()
		f.edit("fleetc.yaml", "- "+shopApp+"\n", "").render(allowRemovals)
		f.tells("note[still-needed]: nothing places Namespace shop").on(shopID, "a b x z")
	})
}
