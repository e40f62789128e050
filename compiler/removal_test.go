package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/model"
)

func inShop(apiVersion, kind, name string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: shop}}", apiVersion, kind, name)
}

func TestWhatLeavesTheFleet(t *testing.T) {
	const rbac = "rbac.authorization.k8s.io/v1"
	const binding = "{apiVersion: " + rbac + ", kind: RoleBinding, metadata: {name: read, namespace: shop}, " +
		"roleRef: {kind: Role, name: reader}, subjects: [{kind: ServiceAccount, name: robot, namespace: shop}]}"
	const certificate = "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: site, namespace: shop}, " +
		"spec: {secretName: tls}}"
	const pod = "{apiVersion: batch/v1, kind: Job, metadata: {name: worker, namespace: shop}, " +
		"spec: {template: {spec: {serviceAccountName: robot, volumes: [{name: tls, secret: {secretName: tls}}]}}}}"
	for _, tt := range []struct{ name, goes, stays, why string }{
		{"an unused ConfigMap", configMap("unused"), "", ""},
		{"a Job", inShop("batch/v1", "Job", "migrate"), "", ""},
		{"a monitor", inShop("monitoring.coreos.com/v1", "ServiceMonitor", "api"), "", ""},
		{"an unused Role", inShop(rbac, "Role", "reader"), "", ""},
		{"the binding of an unused account", binding, "", ""},
		{"a Deployment", deployment("api", 1), "", "it leaves the fleet"},
		{"a Service", inShop("v1", "Service", "api"), "", "it leaves the fleet"},
		{"an Ingress", inShop("networking.k8s.io/v1", "Ingress", "api"), "", "it routes or restricts traffic"},
		{"a route", inShop("gateway.networking.k8s.io/v1", "HTTPRoute", "api"), "", "it routes or restricts traffic"},
		{"a network policy", inShop("cilium.io/v2", "CiliumNetworkPolicy", "api"), "", "it routes or restricts traffic"},
		{"a release", inShop("helm.toolkit.fluxcd.io/v2", "HelmRelease", "db"), "", "it may own data or a whole release"},
		{"an unknown kind", inShop("example.org/v1", "Warehouse", "db"), "", "it may own data or a whole release"},
		{"a ConfigMap in use", configMap("settings"), "", "Deployment shop/web still refers to it"},
		{"a Role in use", inShop(rbac, "Role", "reader"), binding, "RoleBinding shop/read still refers to it"},
		{"a binding in use", binding, pod, "it serves ServiceAccount shop/robot, which Job shop/worker still uses"},
		{"a Certificate in use", certificate, pod, "it serves Secret shop/tls, which Job shop/worker still uses"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			f := newFleet(t, "a", "b").set("apps", shop, deployment("web", 1), placeShop(""), tt.stays)
			f.set("lost", tt.goes).render().set("lost")
			relaxed := *f
			relaxed.config.Guard = "relaxed"
			relaxed.render().warns()

			err := f.try()
			if got := f.plan.Removals[0].Guard; got != tt.why || (err != nil) != (tt.why != "") {
				t.Errorf("Guard = %q with the error %v, want %q", got, err, tt.why)
			}
			f.paste().render().warns()
		})
	}
}

func TestWhatLeavesOneCluster(t *testing.T) {
	for kind, stops := range map[string]bool{
		"apiVersion: apps/v1, kind: Deployment":                 false,
		"apiVersion: v1, kind: ConfigMap":                       false,
		"apiVersion: postgresql.cnpg.io/v1, kind: Cluster":      true,
		"apiVersion: networking.k8s.io/v1, kind: NetworkPolicy": true,
	} {
		f := newFleet(t, names("c", 5, "")...).set("apps", shop, "{"+kind+", metadata: {name: db, namespace: shop}}")
		f.set("policy", karmada("PropagationPolicy", "db",
			"resourceSelectors: [{"+kind+"}], placement: {clusterAffinity: {exclude: []}}")).render()
		if err := f.edit("policy", "[]", "[c5]").try(); (err != nil) != stops {
			t.Errorf("with %s, the error is %v\n%s", kind, err, f.said())
		}
	}
}

func TestSwappingClusters(t *testing.T) {
	start := func(guard string) *fleet {
		f := newFleet(t, "a", "b", "c", "d").set("apps", shop, deployment("web", 1))
		f.config.Guard = guard
		return f.set("policy", propagateWeb("placement: {clusterAffinity: {clusterNames: [a, b]}}")).render()
	}
	start("").edit("policy", "[a, b]", "[a, c]").render().warns()
	start("").edit("policy", "[a, b]", "[c, d]").fails("removal").says("it leaves every cluster that it was on")
	start("relaxed").edit("policy", "[a, b]", "[c, d]").render().warns()
}

func TestRenamingSettingsNeedsNoApproval(t *testing.T) {
	monitors := func(prefix string) (documents []string) {
		for _, name := range names(prefix, 12, "") {
			documents = append(documents, inShop("monitoring.coreos.com/v1", "PodMonitor", name))
		}
		return documents
	}
	f := newFleet(t, "a").set("policy", shop, placeShop("")).set("apps", monitors("old")...).render()
	f.set("apps", monitors("new")...).render().warns()
	f.set("apps").fails("removal").says("more than a quarter")
}

func TestARolloutCannotHideASwap(t *testing.T) {
	policy := kubeFleet("ResourcePlacement", "web", "resourceSelectors: [{group: apps, version: v1, kind: Deployment}], "+
		"policy: {placementType: PickFixed, clusterNames: [a, b]}, strategy: {rollingUpdate: {maxSurge: 2}}")
	f := newFleet(t, "a", "b", "c", "d").set("apps", shop, placeShop(""), deployment("web", 1)).set("policy", policy)
	f.edit("apps", "kind: Namespace, name: shop}]", "kind: Namespace, name: shop, selectionScope: NamespaceOnly}]")
	f.options.Rollout = model.Stepwise
	f.render().edit("policy", "[a, b]", "[c, d]").fails("removal").says("in a later render")
	f.paste().render().on(webID, "a b c d").sync().render().sync().render().on(webID, "c d").warns()
}

func TestAnApprovalLastsForItsRolloutAndNoFurther(t *testing.T) {
	f := newFleet(t, "a", "b", "c", "d").set("apps", shop, configMap("settings"))
	f.options.Rollout = model.Stepwise
	f.set("policy", placeShop("policy: {placementType: PickFixed, clusterNames: [a, b]}")).render()
	f.edit("policy", "[a, b]", "[c, d]").render().on(shopID, "a b c").says("a later render will remove").paste()

	lost := *f
	lost.files = map[string]string{"clusters": f.files["clusters"], "apps": f.files["apps"]}
	lost.fails("removal").says("Namespace shop from cluster c")
}

func TestSuccessorsNeedNoApproval(t *testing.T) {
	generation := func(hash string) (documents []string) {
		for _, name := range names("m", 11, "-"+hash) {
			documents = append(documents, configMap(name))
		}
		return documents
	}
	f := newFleet(t, "a").set("policy", shop, placeShop("")).set("apps", generation("2t5h8km9bc")...).render()
	f.config.Protect = []string{"ConfigMap"}
	f.set("apps", generation("7fd6g4m2kk")...).render().warns()
	f.set("apps", generation("production")...).fails("removal")
}

func TestFewerReplicasNeedNoApproval(t *testing.T) {
	f := newFleet(t, "a", "b", "c", "d").set("apps", shop, deployment("web", 4), configMap("settings"))
	f.set("policy", propagateWeb("propagateDeps: true, "+evenly)).render()
	f.edit("apps", "replicas: 4", "replicas: 1").render().warns()
	if web := f.describe(webID, nil); len(web) != 1 || f.describe(settingsID, nil) != web {
		t.Errorf("the Deployment is on %q, and its ConfigMap on %q", web, f.describe(settingsID, nil))
	}
	f.edit("apps", "replicas: 1", "replicas: 0").fails("removal")
}

func TestANewCountMayFallToNewClusters(t *testing.T) {
	f := newFleet(t, "k", "m").set("apps", shop, deployment("web", 2)).set("policy", propagateWeb(evenly))
	f.render().clusters("a", "k", "m", "z").edit("apps", "replicas: 2", "replicas: 1").render()
	if web := f.describe(webID, nil); web != "a" && web != "z" {
		t.Errorf("the Deployment is on %q", web)
	}
}

func TestAHeldWorkloadKeepsWhatItRefersTo(t *testing.T) {
	const suspension = "suspension: {dispatchingOnClusters: {clusterNames: [a]}}"
	old := model.ID{Kind: "ConfigMap", Namespace: "shop", Name: "settings-2t5h8km9bc"}
	f := newFleet(t, "a", "b").set("apps", shop, deployment("web", 1), configMap("settings"))
	f.options.Strict = true
	f.edit("apps", "settings", old.Name).set("policy", propagateWeb("propagateDeps: true")).render()
	f.set("policy", propagateWeb("propagateDeps: true, "+suspension)).edit("apps", "2t5h8km9bc", "7fd6g4m2kk")
	f.render().on(old, "a").says("for as long as Deployment shop/web is held").render().on(old, "a")
	f.edit("policy", suspension, "").render().on(old, "")
}

func TestLateKeepMarksCountOnceADumpShowsThem(t *testing.T) {
	start := func() *fleet {
		f := newFleet(t, "a", "b").set("apps", shop, placeShop("")).render()
		return f.set("apps", shop, placeShop("strategy: {deleteStrategy: {propagationPolicy: Abandon}}")).render()
	}
	start().render().set("apps").fails("removal").says("no dump has shown its keep marks")
	start().sync("a").set("apps").fails("removal").asksFor("{cluster: b, kind: Namespace, name: shop}")

	f := start().sync().render()
	f.options.Dumps = nil
	f.set("apps").render().warns("left-running")
}

func TestANamespaceRemembersWhatWasLeftRunning(t *testing.T) {
	f := newFleet(t, "a").set("shop", shop, configMap("settings")).set("policy", propagateWeb("")).render()
	f.set("web", deployment("web", 1)).set("policy", ackOne(propagateWeb(""))).render()
	f.set("web").render().render().has(shopID, pruneMark, "a=disabled")
	f.set("shop").fails("removal").says("Deployment shop/web was left running, and would go with it")
}

func TestTheAuthorsMarksAreContent(t *testing.T) {
	for _, annotation := range []string{
		"kustomize.toolkit.fluxcd.io/reconcile: disabled",
		"kustomize.toolkit.fluxcd.io/prune: disabled",
		"argocd.argoproj.io/sync-options: Prune=false",
	} {
		own := strings.Replace(configMap("settings"), "shop}", "shop, annotations: {"+annotation+"}}", 1)
		f := newFleet(t, "a").set("apps", shop, own).set("policy", placeShop("")).render()
		before := f.tree.Clusters.Hash
		f.set("apps", shop, configMap("settings")).set("policy", placeShop("strategy: {type: External}")).render()
		if f.tree.Clusters.Hash != before {
			t.Errorf("dropping %s needs no run", annotation)
		}
	}
}

func TestAnUnplacedTwinShowsALostSource(t *testing.T) {
	f := newFleet(t, "a").set("policy", shop, placeShop("")).set("apps", deployment("web", 1)).render()
	f.edit("apps", "namespace: shop", "namespace: shpo").fails("removal").says("no policy places Deployment shpo/web")
}

func TestEntriesAreFewAndExact(t *testing.T) {
	service := func(name string) string { return inShop("v1", "Service", name) }
	start := func(documents ...string) *fleet {
		f := newFleet(t, "a", "b", "c").set("apps", documents...)
		return f.set("policy", shop, placeShop("policy: {placementType: PickFixed, clusterNames: [a, b]}")).render()
	}
	all := []string{deployment("web", 1), service("web"), deployment("api", 1), service("api"), service("cache")}
	start(all...).edit("policy", "[a, b]", "[c]").fails("removal").
		asksFor(`{cluster: "{a,b}", kind: Namespace, name: shop}`, `{cluster: "{a,b}", namespace: shop}`)
	start(all...).set("apps", service("cache")).fails("removal").
		asksFor(`{kind: "{Deployment,Service}", namespace: shop, name: "{api,web}"}`)
	start(all...).set("apps", service("web"), service("cache")).fails("removal").
		asksFor(`{kind: Service, namespace: shop, name: api}`, `{kind: Deployment, namespace: shop, name: "{api,web}"}`)

	theirs := inShop("b.example/v1", "Cluster", "db")
	start(inShop("a.example/v1", "Cluster", "db"), theirs).set("apps", theirs).fails("removal").
		asksFor("{kind: Cluster.a.example, namespace: shop, name: db}")
}

func TestAnUnusedApprovalLapses(t *testing.T) {
	f := newFleet(t, "a", "b").set("apps", shop, placeShop("")).render().approve(`{cluster: "b*"}`)
	f.render(only("shop")).warns() // it may be meant for another placement
	f.render().warns("unused-approval").render().warns("unused-approval")
	f.clusters("a").fails("removal").says("this entry has lapsed")
}

func TestARenameIsSuggestedFirst(t *testing.T) {
	f := newFleet(t, "paris", "ohio").set("apps", shop, placeShop("")).render()
	f.clusters("paris-1", "ohio", "tokyo").fails("removal")
	if hint := f.plan.Diagnostics[0].Hint; !strings.HasPrefix(hint, "if that is a rename, write `formerly: paris` on paris-1") {
		t.Errorf("the hint is %q", hint)
	}
	if want := []string{"{cluster: paris}"}; !slices.Equal(f.plan.Doubted, want) {
		t.Errorf("Doubted = %q, want %q", f.plan.Doubted, want)
	}
	if f.clusters("ohio").fails("removal"); strings.Contains(f.said(), "formerly") {
		t.Errorf("no cluster has arrived, but it says:\n%s", f.said())
	}
}

func TestUpdatesThatDeleteClaims(t *testing.T) {
	const set = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: shop%s}, spec: {replicas: 3, " +
		"serviceName: db, volumeClaimTemplates: [{metadata: {name: data}}], persistentVolumeClaimRetentionPolicy: {%s}}}"
	const forced = ", annotations: {kustomize.toolkit.fluxcd.io/force: enabled}"
	for _, tt := range []struct{ name, metadata, policy, old, replacement, says string }{
		{"claims are retained", "", "", "replicas: 3", "replicas: 2", ""},
		{"more replicas", "", "whenScaled: Delete", "replicas: 3", "replicas: 4", ""},
		{"fewer replicas", "", "whenScaled: Delete", "replicas: 3", "replicas: 2", "shrinks"},
		{"the count is dropped", "", "whenScaled: Delete", "replicas: 3, ", "", "shrinks"},
		{"other ordinals", "", "whenScaled: Delete", "replicas: 3", "replicas: 3, ordinals: {start: 1}", "shrinks"},
		{"forced, and retained", forced, "", "serviceName: db", "serviceName: data", ""},
		{"forced, and mutable", forced, "whenDeleted: Delete", "replicas: 3", "replicas: 4", ""},
		{"forced", forced, "whenDeleted: Delete", "serviceName: db", "serviceName: data", "is deleted and made again"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			f := newFleet(t, "a").set("policy", shop, placeShop("")).set("apps", fmt.Sprintf(set, tt.metadata, tt.policy))
			f.render().edit("apps", tt.old, tt.replacement)
			if tt.says != "" {
				f.fails("removal").says(tt.says).asksFor("{cluster: a, kind: PersistentVolumeClaim, namespace: shop, name: db}")
				f.paste()
			}
			f.render().warns()
		})
	}
}

func TestNamesThatMatchNothing(t *testing.T) {
	start := func(settings string) *fleet {
		f := newFleet(t, "paris")
		f.dir = t.TempDir()
		f.set("all.yaml", f.files["clusters"], shop, placeShop(""), deployment("web", 1))
		return f.set("fleetc.yaml", "{apiVersion: fleetc.dev/v1, kind: Config, "+settings+"}")
	}
	for _, sound := range []string{
		"protect: [Deployment, Deployment.apps, Warehouse, DaemonSet]",
		"contexts: {paris: a, parys: b, tokyo: c}",
		"ignore: [{code: unplaced, path: '*.yaml'}]",
	} {
		start(sound).render(func(o *compiler.Options) { o.Strict = true })
	}
	start("protect: [Deployments]").fails("no-match").says(`did you mean "Deployment"?`)
	start("protect: [Deployment.app]").fails("no-match").says("its group is another")
	start("contexts: {parys: x}").fails("no-match").says(`did you mean "paris"?`)

	// A waiver that matches nothing hides nothing.
	start("ignore: [{code: unplacd}]").render().warns("no-match").says(`did you mean "unplaced"?`)
	start("ignore: [{code: unplaced, path: old/*}]").render().warns("no-match").says(`no file that was read matches "old/*"`)
}
