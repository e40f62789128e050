//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// followSteps runs the deletions for Flux that a text gives, in the scenario's namespace.
func (f fluxFleet) followSteps(text string) {
	f.Helper()
	for _, step := range regexp.MustCompile(`kubectl --context \S+ -n flux-system (delete .*)`).FindAllStringSubmatch(text, -1) {
		f.kube(append(strings.Fields(step[1]), "--namespace="+f.namespace)...)
	}
	f.equal("Kustomizations after the steps", len(f.list(f.namespace, "kustomizations")), 0)
}

// changelog returns the entry of the changelog that starts with some words.
func (f fluxFleet) changelog(start string) string {
	f.Helper()
	text, err := os.ReadFile(filepath.Join(root, "CHANGELOG.md"))
	f.check(err)
	_, entry, found := strings.Cut(string(text), "\n- "+start)
	f.equal("the changelog has "+start, found, true)
	entry, _, _ = strings.Cut(entry, "\n- ")
	return entry
}

// runRelease has Flux sync the recorded output, by the recorded bootstrap objects.
func (f fluxFleet) runRelease(kustomizations ...string) {
	f.Helper()
	f.commit()
	f.applyBootstrap(strings.Replace(f.read("bootstrap.yaml"), "https://git.example.com/fleet", f.url, 1))
	f.converge("main", kustomizations...)
}

// finishUpgrade bootstraps the cluster, and shows that its units own what it ran before.
func (f fluxFleet) finishUpgrade(namespace string, want map[string]string) {
	f.Helper()
	units := []string{"fleet.paris", "unit-data.paris", "unit-web.paris"}
	f.bootstrap()
	f.converge("main", units...)
	f.equal("after the upgrade", f.identities(namespace), want)

	f.check(os.Remove(f.path("apps/web/old.yaml")))
	f.publish()
	f.commit()
	f.converge("main", units...)
	delete(want, "ConfigMap/old")
	f.equal("after a removal", f.identities(namespace), want)
}

func upgradeFromOneFolder(f fluxFleet) {
	const namespace = "in-clusters"
	f.runRelease("fleet")
	want := f.identities(namespace)
	f.equal("objects", len(want), 5)

	// With no step at all, the cluster goes on syncing its whole folder.
	f.replace("apps/web/web.yaml", "release: one", "release: two")
	f.publish()
	f.commit()
	f.converge("main", "fleet")
	f.equal("the release", f.field(namespace, "configmap/settings", ".data.release"), "two")
	f.equal("under the old objects", f.identities(namespace), want)

	f.followSteps(f.changelog("**An output without units"))
	f.finishUpgrade(namespace, want)
}

func upgradeFromUnits(f fluxFleet) {
	const namespace = "in-units"
	f.runRelease("fleet-units", "unit-data", "unit-web")
	want := f.identities(namespace)
	f.equal("objects", len(want), 5)

	f.contains(f.fails("fleetc", "render"), "error[layout-migration]")
	f.publish("--migrate")
	f.commit()
	f.poke(fluxSources)
	f.awaitStates("gitrepositories", map[string]string{"fleet-units": "False"})
	f.equal("a cluster that is late", f.identities(namespace), want)

	f.followSteps(f.changelog("**An output with `units/`"))
	f.finishUpgrade(namespace, want)
}

// Whichever unit syncs first, the object is not deleted.
func objectChangesItsUnit(f fluxFleet) {
	suspend := func(unit, suspended string) {
		// The root would undo a field that kubectl's own manager has set.
		f.kube("patch", "kustomization/"+unit, "--namespace="+f.namespace, "--type=merge", "--field-manager=test",
			`--patch={"spec": {"suspend": `+suspended+`}}`)
	}
	const owner = `.metadata.labels.kustomize\.toolkit\.fluxcd\.io/name`
	units := []string{"unit-base.paris", "unit-db.paris", "unit-web.paris"}
	f.publish()
	f.bootstrap()
	f.converge("rendered", units...)
	want := f.identities("move")

	// Its new app has other settings, so the claim cannot stay. db syncs late, both as
	// the unit that gets it and as the one that gives it up.
	for _, step := range []struct{ from, to string }{{"web", "db"}, {"db", "web"}} {
		f.check(os.Rename(f.path("apps/"+step.from+"/claim.yaml"), f.path("apps/"+step.to+"/claim.yaml")))
		f.contains(f.publish(), "note[unit-move]")
		f.converge("rendered", units...)

		suspend("unit-db.paris", "true")
		f.run("fleetc", "observe", "--observed=.git/observed")
		f.publish("--observed=.git/observed")
		f.converge("rendered", "unit-web.paris")
		f.equal("while one unit is late", f.identities("move"), want)
		f.equal("the owner meanwhile", f.field("move", "pvc/orders", owner), "unit-web.paris")
		suspend("unit-db.paris", "false")
		f.converge("rendered", units...)

		f.equal("after the move", f.identities("move"), want)
		f.equal("the owner", f.field("move", "pvc/orders", owner), "unit-"+step.to+".paris")
		f.equal("the marks", f.field("move", "pvc/orders", ".metadata.annotations"), "")
	}

	// An emptied unit goes once a dump shows it pruned.
	f.replace("fleetc.yaml", "  - {name: db, path: apps/db, flux: {timeout: 5m}}\n", "")
	f.publish("--allow-removals")
	f.converge("rendered", units...)
	f.run("fleetc", "observe", "--observed=.git/observed")
	f.publish("--observed=.git/observed")
	f.converge("rendered", "fleet.paris")
	f.eventually("the unit to go", func() bool { return len(f.list(f.namespace, "kustomizations")) == 3 })
	delete(want, "ConfigMap/db")
	f.equal("what is left", f.identities("move"), want)
}

func anotherClustersBootstrap(f fluxFleet) {
	units := []string{"fleet.paris", "unit-shared.paris", "unit-prod.paris"}
	f.publish()
	f.bootstrap()
	f.converge("rendered", units...)
	want := f.identities("mistake")
	f.equal("objects", len(want), 3)

	f.bootstrap("--cluster=lab")
	f.awaitStates("kustomizations", map[string]string{"fleet.lab": "immutable"})
	f.equal("Kustomizations", len(f.list(f.namespace, "kustomizations")), len(units)+1)
	f.equal("the site", f.field("mistake", "configmap/site", ".data.cluster"), "paris")
	f.equal("after the mistake", f.identities("mistake"), want)

	f.kube("delete", "kustomization,gitrepository", "fleet.lab", "--namespace="+f.namespace)
	f.converge("rendered", units...)
	f.equal("after it is undone", f.identities("mistake"), want)
}

func renamesDeleteNothing(f fluxFleet) {
	f.namespace = "flux-system" // so that the units are applied as they are written
	units := func(cluster string) []string {
		return []string{"fleet." + cluster, "unit-namespaces." + cluster, "unit-data." + cluster, "unit-web." + cluster}
	}
	f.publish()
	f.bootstrap()
	f.converge("rendered", units("paris")...)
	want := f.identities("shop")
	f.equal("objects", len(want), 4)

	f.replace("policies.yaml", "metadata: {name: web,", "metadata: {name: storefront,")
	f.replace("clusters.yaml", "{name: paris}", "{name: france, formerly: paris}")
	f.replace("shop.yaml", "release: one", "release: two")
	steps := f.publish()
	f.converge("rendered", units("paris")...)
	f.equal("the release under the former name", f.field("shop", "configmap/settings", ".data.release"), "two")

	f.followSteps(steps)
	f.bootstrap("--cluster=france")
	f.replace("clusters.yaml", ", formerly: paris", "")
	f.publish()
	f.converge("rendered", units("france")...)
	f.equal("after a placement and the cluster are renamed", f.identities("shop"), want)
}
