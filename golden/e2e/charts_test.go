//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"testing"
	"time"
)

// TestChartIsHelmsInstall holds a chart to what Helm installs on a real API server, where
// another app has put a CRD.
func TestChartIsHelmsInstall(t *testing.T) {
	w := newWorkspace(t)
	w.unpack("chart.txtar")
	w.startClusters("paris")
	w.run("kubectl", "config", "use-context", "paris")
	var server struct{ GitVersion string }
	w.check(json.Unmarshal([]byte(w.kubectl("paris", "get", "--raw=/version")), &server))
	w.replace("clusters.yaml", "VERSION", server.GitVersion)
	// Helm would install the chart's own CRDs, but may ask what is served before all of them are.
	w.apply("paris", "--filename=monitors", "--filename=shop/crds", "--filename=metrics/crds")
	w.awaitCRDs("paris")

	w.run("helm", "package", "metrics", "--destination", "shop/charts")
	w.run("helm", "package", "shop")
	// No Job would ever end here. The release lists its hooks all the same.
	w.run("helm", "install", "web", "shop", "--namespace=store", "--create-namespace", "--values=values.yaml", "--no-hooks", "--skip-crds")
	want := w.byName(w.run("helm", "get", "manifest", "web", "--namespace=store"))
	for _, name := range []string{"PodDisruptionBudget web", "Monitor web", "Widget web", "Gauge web", "ConfigMap queue"} {
		w.equal("whether Helm installs "+name, want[name].Object != nil, true)
	}
	for _, o := range want {
		o.SetNamespace("store")
	}
	maps.Copy(want, w.byName(w.run("helm", "show", "crds", "shop")))
	maps.Copy(want, w.byName(w.read("monitors/crd.yaml")))

	for _, chart := range []string{"shop", "shop-2.0.0.tgz"} {
		w.replace("fleetc.yaml", "chart: shop\n", "chart: "+chart+"\n")
		got := w.byName(w.run("fleetc", "render", "--cluster", "paris"))
		for _, name := range []string{"Namespace store", "Job web-migrate"} {
			w.equal("whether fleetc gives "+name, got[name].Object != nil, true)
			delete(got, name)
		}
		w.equal("the objects of "+chart, got, want)
	}
}

// The test plays the Jobs' controller. Between the releases, only a label of the hooks changes.
func hooksRunOnceForEachRelease(f fluxFleet) {
	job := func(name string) string { return f.field("hooks", "job/"+name, ".metadata.uid") }
	finish := func(name string) {
		now := time.Now().UTC().Format(time.RFC3339)
		f.kube("patch", "job/"+name, "--namespace=hooks", "--subresource=status", "--type=merge", "--patch",
			`{"status": {"startTime": "`+now+`", "completionTime": "`+now+`", "succeeded": 1, "conditions": [
			{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}`)
	}
	// reconcile has Flux apply everything again, as it does at each interval.
	reconcile := func() {
		unit := "kustomization/" + hooksUnit
		asked := time.Now().Format(time.RFC3339Nano)
		f.eventually("a reconciliation", func() bool {
			// Each time, since the root takes the annotation off when it applies the unit.
			f.kube("annotate", unit, "--overwrite", "--namespace="+f.namespace, "reconcile.fluxcd.io/requestedAt="+asked)
			return f.field(f.namespace, unit, ".status.lastHandledReconcileAt") == asked
		})
		f.converge("rendered", hooksUnit)
	}

	f.publish()
	f.bootstrap()
	f.eventually("the hooks", func() bool { return job("migrate") != "" && job("seed") != "" })
	first := job("migrate")
	seeded := job("seed")
	finish("migrate")
	finish("seed")
	reconcile()
	f.equal("the hooks of one release", []string{job("migrate"), job("seed")}, []string{first, seeded})
	f.equal("a time to live", f.field("hooks", "job/migrate", ".spec.ttlSecondsAfterFinished"), "")

	f.replace("fleetc.yaml", "release: one", "release: two")
	f.publish()
	f.poke(fluxSources)
	f.eventually("the second migration", func() bool { return f.field("hooks", "job/migrate", ".metadata.labels.release") == "two" })
	second := job("migrate")
	f.equal("whether the upgrade hook was made again", second != first, true)
	finish("migrate")
	reconcile()
	f.equal("the hooks of the second release", []string{job("migrate"), job("seed")}, []string{second, seeded})
	f.equal("the release", f.field("hooks", "configmap/settings", ".data.release"), "two")
	f.equal("what the chart keeps", f.field("hooks", "configmap/identity", ".metadata.name"), "identity")
}

const hooksUnit = "unit-shop." + fluxCluster
