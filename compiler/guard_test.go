package compiler_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/model"
)

const prod = ", labels: {env: prod}"

// paste adds to the configuration the entries that the guard has printed.
func (f *fleet) paste() *fleet {
	f.t.Helper()
	for _, entry := range slices.Concat(f.plan.Approvals, f.plan.Advised) {
		f.says("\n  - " + entry).approve(entry)
	}
	return f
}

func (f *fleet) approve(entry string) *fleet {
	e := f.parse([]byte(entry), nil)
	f.config.AllowRemovals = append(f.config.AllowRemovals, model.RemovalApproval{
		Cluster:   e.Get("cluster").AsString(),
		Kind:      e.Get("kind").AsString(),
		Namespace: e.Get("namespace").AsString(),
		Name:      e.Get("name").AsString(),
	})
	return f
}

func (f *fleet) asksFor(entries ...string) {
	f.t.Helper()
	if diff := cmp.Diff(entries, f.plan.Approvals); diff != "" {
		f.t.Fatalf("the entries (-want +got):\n%s\n%s", diff, f.said())
	}
}

func TestLabelTypoIsApprovedExactlyOnce(t *testing.T) {
	f := newFleet(t, names("c", 5, prod)...).set("apps", shop, deployment("web", 1)).set("policy", placeShop("policy: {"+requiring("env: prod")+"}")).render()
	f.edit("policy", "env: prod", "env: prd").fails("removal").says("did you mean env=prod?").on(webID, "c1 c2 c3 c4 c5")
	f.paste().render().on(webID, "").on(shopID, "")

	f.edit("policy", "env: prd", "env: prod").render().on(webID, "c1 c2 c3 c4 c5")
	f.edit("policy", "env: prod", "env: prd").fails("removal").says("this entry is spent")
	f.paste().render().on(webID, "") // it has printed them in another spelling
}

func TestApprovalCoversNothingElse(t *testing.T) {
	f := newFleet(t, "a"+prod, "b"+prod, "c"+prod).set("apps", shop, deployment("web", 1)).set("policy", placeShop("policy: {placementType: PickFixed, clusterNames: [a, b, c]}")).render()
	f.edit("policy", "[a, b, c]", "[a, b]").fails("removal").paste()
	f.edit("policy", "[a, b]", "[a]").fails("removal").says("from cluster b")
	f.edit("policy", "[a]", "[a, b]").render().on(webID, "a b")
}

func TestGuardRules(t *testing.T) {
	many := func(n int) (documents []string) {
		for _, name := range names("m", n, "") {
			documents = append(documents, configMap(name))
		}
		return documents
	}
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}}"
	for _, tt := range []struct {
		name          string
		before, after []string
		protect       []string
		want          string // why the guard stops it
	}{
		{"an ordinary object goes", many(2), many(1), nil, ""},
		{"a claim", []string{claim}, nil, nil, "removing a PersistentVolumeClaim can destroy data"},
		{"a protected kind", many(2), many(1), []string{"ConfigMap"}, "fleetc.yaml protects the kind ConfigMap"},
		{"ten objects", many(12), many(2), nil, ""},
		{"eleven, which is a quarter", many(43), many(32), nil, ""},
		{"eleven, which is more", many(42), many(31), nil, "the cluster loses more than a quarter of its objects"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			f := newFleet(t, "a").set("policy", shop, placeShop("")).set("apps", tt.before...).render()
			f.config.Protect = tt.protect
			err := f.set("apps", tt.after...).try()
			if got := f.plan.Removals[0].Guard; got != tt.want || (err != nil) != (tt.want != "") {
				t.Errorf("Guard = %q with the error %v, want %q", got, err, tt.want)
			}
			f.render(allowRemovals)
		})
	}
}

func TestGuardStopsAShrinkingObjectAndAnEmptiedCluster(t *testing.T) {
	f := newFleet(t, "a", "b", "c", "d").set("apps", shop, deployment("web", 1)).set("policy", propagateWeb("placement: {clusterAffinity: {exclude: []}}")).render()
	f.edit("policy", "[]", "[d]").render().on(webID, "a b c")
	f.edit("policy", "[d]", "[c, d]").fails("removal").says("goes from 3 clusters to 2")
	f.edit("policy", "[c, d]", "[a]").render().on(webID, "b c d") // a move

	f = newFleet(t, "a").set("apps", deployment("web", 1)).set("policy", propagateWeb("")).render()
	f.set("apps").fails("removal").says("that empties the cluster")
}

func TestRetiringACluster(t *testing.T) {
	f := newFleet(t, "a", "b").set("apps", shop, deployment("web", 1)).set("policy", placeShop("")).render()
	f.clusters("a").fails("removal").says("- {cluster: b}")
	f.paste().render().on(webID, "a")
	kustomization, _ := f.tree.Clusters.Find("b/kustomization.yaml")
	if got := f.parse(kustomization.Blob.Bytes()).Get("resources").String(); got != "[]" {
		t.Errorf("the retired cluster's resources are %s, want []", got)
	}
	f.config.AllowRemovals = nil
	if f.render(); len(f.folders()) != 2 {
		t.Error("the drained folder went without --forget")
	}
	if f.render(func(o *compiler.Options) { o.Forget = []string{"b"} }).render(); len(f.folders()) != 1 {
		t.Error("the folder is still there after --forget")
	}
}

func TestForget(t *testing.T) {
	f := newFleet(t, "a", "b").set("apps", shop, deployment("web", 1)).set("policy", placeShop("")).render()
	f.options.Forget = []string{"b"}
	f.fails("invalid-option").says("still in the inventory")
	if f.clusters("a").render().on(webID, "a"); len(f.plan.Removals) > 0 {
		t.Errorf("forgetting an undrained cluster removes %v", f.plan.Removals)
	}
	f.fails("invalid-option").says("has no cluster")
}

func TestDroppingAnEmptyClusterNeedsApproval(t *testing.T) {
	newFleet(t, "a", "b").render().clusters("a").fails("removal").says("dropping cluster b").paste().render()
}

func TestKeepMarks(t *testing.T) {
	own := strings.Replace(deployment("web", 1), "namespace: shop", `namespace: shop, annotations: {argocd.argoproj.io/sync-options: "Prune=true,Replace=true"}`, 1)
	f := newFleet(t, "a", "b").set("apps", shop, own).set("policy", ackOne(propagateWeb("placement: {clusterAffinity: {clusterNames: [a]}}"))).render()
	f.has(webID, pruneMark, "a=disabled").has(shopID, pruneMark, "a=disabled b=null")
	f.has(webID, field("metadata", "annotations", "argocd.argoproj.io/sync-options"), "a=Replace=true,Prune=false,Delete=false")
	f.set("apps", shop).set("policy").render().warns("left-running").on(webID, "")

	// The Namespace keeps its marks for as long as the Deployment may run in it.
	f.render().has(shopID, pruneMark, "a=disabled b=null")
	if !slices.ContainsFunc(f.plan.Watches(), func(w model.Watch) bool { return w.ID == webID }) {
		t.Error("observe would not ask for what was left running")
	}
	f.sync().render().has(shopID, pruneMark, "a=null b=null")
}

func TestEqualCopiesAreKeptIfEitherIs(t *testing.T) {
	abandon := strings.Replace(placeShop("policy: {placementType: PickFixed, clusterNames: [a]}, strategy: {deleteStrategy: {propagationPolicy: Abandon}}"), "name: shop}, spec", "name: other}, spec", 1)
	newFleet(t, "a", "b").set("apps", shop, deployment("web", 1)).set("policy", placeShop(""), abandon).render().has(webID, pruneMark, "a=disabled b=null")
}

func TestHandEdits(t *testing.T) {
	f := newFleet(t, "a", "b").set("apps", shop).set("policy", placeShop("")).render()
	clean := f.tree
	folder, _ := f.folders()[0].Dir.Entries()
	edited := model.NewDir(append(folder[:len(folder):len(folder)], model.Entry{Name: "extra.yaml", Blob: model.NewBlob([]byte("x"))}))
	for name, tt := range map[string]struct {
		entries []model.Entry
		says    string
	}{
		"a file is added":   {[]model.Entry{{Name: "a", Dir: edited}, f.folders()[1]}, "clusters/a/extra.yaml differs"},
		"a folder is gone":  {f.folders()[1:], "the whole folder is missing"},
		"a folder is added": {append([]model.Entry{{Name: "c", Dir: edited}}, f.folders()...), "cluster c was changed"},
	} {
		t.Run(name, func(t *testing.T) {
			f.t = t
			f.tree = &model.Tree{Lock: clean.Lock, Clusters: model.NewDir(tt.entries)}
			f.fails("hand-edit").says(tt.says).render(func(o *compiler.Options) { o.Overwrite = true })
			if f.tree.Clusters.Hash != clean.Clusters.Hash {
				t.Error("--overwrite does not restore the output")
			}
		})
	}
}

func TestABadLockIsNeverAFreshStart(t *testing.T) {
	good := newFleet(t, "a").set("apps", shop).set("policy", placeShop("")).render()
	for _, tt := range []struct{ name, text, code string }{
		{"missing", "", "lock-missing"},
		{"cut short", good.lock()[:len(good.lock())/2], "lock-damaged"},
		{"edited", strings.Replace(good.lock(), "clusters: a", "clusters: b", 1), "lock-damaged"},
		{"something else", "<<<<<<< HEAD\n", "lock-damaged"},
		{"newer", strings.Replace(good.lock(), "format: 3", "format: 4", 1), "lock-newer"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			f := *good
			f.t = t
			f.tree = &model.Tree{Clusters: good.tree.Clusters}
			if tt.text != "" {
				f.tree.Lock = model.NewBlob([]byte(tt.text))
			}
			f.options.Overwrite = true
			f.options.AllowRemovals = true
			f.fails(tt.code)
		})
	}
}

func only(placement string) func(*compiler.Options) {
	return func(o *compiler.Options) { o.Only, o.Strict = []string{placement}, true }
}

func TestOnlyIsNotBlockedByOthers(t *testing.T) {
	apiID := model.ID{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "api"}
	const both = "propagateDeps: true, placement: {clusterAffinity: {clusterNames: [%s]}}"
	f := newFleet(t, "a", "b", "c").set("shop", shop, configMap("settings")).
		set("web", deployment("web", 1), propagateWeb(strings.Replace(both, "%s", "a", 1))).
		set("api", deployment("api", 1), strings.ReplaceAll(propagateWeb(strings.Replace(both, "%s", "b", 1)), "web", "api")).render()
	f.edit("web", "web:v1", "web:v2").edit("web", "[a]", "[a, c]").edit("api", "web:v1", "web:v2").edit("api", "propagateDeps", "propagateDebs")
	f.fails("unknown-field").render(only("web"))
	f.has(webID, version, "a=v2 c=v2").has(apiID, version, "b=v1").on(settingsID, "a b c").on(shopID, "a b c")

	if err := f.try(only("api")); err == nil {
		t.Error("--only lets the named placement's own error through")
	}
	f.edit("api", "propagateDebs", "propagateDeps").render().has(apiID, version, "b=v2")
}

func TestOnlyKeepsADeletedPlacementAndStopsForItsOwnOverrides(t *testing.T) {
	role := "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: viewer}}"
	placeRole := kubeFleet("ClusterResourcePlacement", "roles", "resourceSelectors: [{group: rbac.authorization.k8s.io, version: v1, kind: ClusterRole}]")
	roleID := model.ID{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole", Name: "viewer"}
	f := newFleet(t, "a").set("shop", shop, deployment("web", 1), placeShop("")).set("roles", role, placeRole).render()
	f.set("roles").edit("shop", "web:v1", "web:v2").render(only("shop")).has(webID, version, "a=v2").on(roleID, "a")

	f.set("patch", kubeFleet("ResourceOverride", "web", "resourceSelectors: [{group: apps, version: v1, kind: Deployment, name: web}], policy: {}"))
	if err := f.try(only("shop")); err == nil {
		t.Error("--only lets through a broken override of the named placement")
	}
	f.render(only("roles")).on(roleID, "")
}

func TestRemovalsSayWhy(t *testing.T) {
	f := newFleet(t, "a", "b").set("apps", shop, deployment("web", 1), configMap("settings")).set("policy", placeShop("policy: {placementType: PickFixed, clusterNames: [a, b]}")).render()
	f.edit("policy", "[a, b]", "[a]").set("apps", shop, deployment("web", 1)).render(allowRemovals)
	var got []string
	for _, r := range f.plan.Removals {
		got = append(got, strings.Join(append(r.Clusters.Names(), r.Object.Kind, r.Cause), " "))
	}
	want := []string{
		"b Namespace the placement's policy changed",
		"a ConfigMap it is no longer in the sources",
		"b ConfigMap it is no longer in the sources",
		"b Deployment the placement's policy changed",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("removals (-want +got):\n%s", diff)
	}
}
