//go:build e2e

package e2e

import (
	"encoding/base64"
	"os"
)

// The test plays the operator, which installs its CRD once it runs. The output is
// a committed folder, and has a name and a namespace of its own, so the root has
// to adapt every unit.
func operatorThenItsResource(f fluxFleet) {
	f.publish()
	f.commit()
	f.bootstrap("--name=shop")
	f.awaitStates("kustomizations", map[string]string{
		"shop.paris":              "True",
		"shop-unit-widgets.paris": "DependencyNotReady dependency 'flux-operator/shop-unit-operator.paris' is not ready",
	})
	f.eventually("the operator", func() bool { return f.field("operator", "deployment/operator", ".metadata.name") != "" })

	f.apply(fluxCluster, "--filename=installed-by-the-operator/crd.yaml")
	f.awaitCRDs(fluxCluster)
	f.equal("widgets before the operator is available", len(f.list("operator", "widgets")), 0)
	f.kube("patch", "deployment/operator", "--namespace=operator", "--subresource=status", "--type=merge", "--patch",
		`{"status": {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1,
		"conditions": [{"type": "Available", "status": "True"},
		{"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}]}}`)
	f.converge("main", "shop.paris", "shop-unit-operator.paris", "shop-unit-widgets.paris")
	f.equal("the widget", f.field("operator", "widget/first", ".spec.size"), "3")
}

func refusedAndRemovedObjects(f fluxFleet) {
	f.publish()
	f.bootstrap()
	f.converge("rendered", "fleet.paris", "unit-ads.paris", "unit-pay.paris", "unit-reports.paris")

	// One commit breaks ads, updates pay, and removes an object of pay.
	f.write("apps/ads/lost.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: lost, namespace: nowhere}\n")
	f.replace("apps/pay/pay.yaml", "release: one", "release: two")
	f.replace("apps/reports/reports.yaml", "release: one", "release: two")
	f.check(os.Remove(f.path("apps/pay/old.yaml")))
	f.equal("the old object", f.field("pay", "configmap/old", ".metadata.name"), "old")
	f.publish()
	f.converge("rendered", "fleet.paris", "unit-pay.paris")
	f.awaitStates("kustomizations", map[string]string{"unit-ads.paris": `"nowhere" not found`, "unit-reports.paris": "DependencyNotReady"})
	f.equal("pay", f.field("pay", "configmap/pay", ".data.release"), "two")
	f.equal("the removed object", f.field("pay", "configmap/old", ".metadata.name"), "")
	f.equal("the unit after the failing one", f.field("ads", "configmap/reports", ".data.release"), "one")

	// A removed app is pruned, Namespace and all, though Flux skips the commit that removes it.
	f.kube("patch", "gitrepository/fleet.paris", "--namespace="+f.namespace, "--type=merge", `--patch={"spec": {"suspend": true}}`)
	f.check(os.RemoveAll(f.path("apps/pay")))
	f.replace("fleetc.yaml", "  - {name: pay, path: apps/pay}\n", "")
	f.publish("--allow-removals")
	f.check(os.Remove(f.path("apps/ads/lost.yaml")))
	f.publish()
	f.kube("patch", "gitrepository/fleet.paris", "--namespace="+f.namespace, "--type=merge", `--patch={"spec": {"suspend": false}}`)
	f.converge("rendered", "fleet.paris", "unit-ads.paris", "unit-pay.paris", "unit-reports.paris")
	f.equal("the unit after the mended one", f.field("ads", "configmap/reports", ".data.release"), "two")
	f.eventually("pay to go", func() bool { return f.field("", "namespace/pay", ".metadata.name") == "" })
}

func keepMarksHold(f fluxFleet) {
	f.publish()
	f.bootstrap()
	f.converge("rendered", "fleet.paris", "unit-namespaces.paris", "unit-kept.paris", "unit-passing.paris")
	want := f.identities("keep")
	f.equal("objects", len(want), 3)

	f.check(os.Remove(f.path("objects.yaml")))
	f.contains(f.publish("--allow-removals"), "left-running")
	f.converge("rendered", "fleet.paris", "unit-namespaces.paris", "unit-kept.paris", "unit-passing.paris")
	delete(want, "ConfigMap/passing")
	f.equal("what is left", f.identities("keep"), want)
}

// The cluster is bootstrapped before its first SOPS document.
func secretWithoutItsKey(f fluxFleet) {
	password := func() string {
		text, err := base64.StdEncoding.DecodeString(f.field("login", "secret/login", ".data.password"))
		f.check(err)
		return string(text)
	}
	f.publish()
	f.bootstrap("--sops-secret=age")
	f.converge("rendered", "unit-login.paris", "unit-other.paris")

	f.run("age-keygen", "--output=.git/age.agekey")
	f.replace("apps/login/secret.yaml", "live", "rotated")
	f.run("sops", "encrypt", "--in-place", "--age="+f.run("age-keygen", "-y", ".git/age.agekey"),
		"--encrypted-regex=^stringData$", "apps/login/secret.yaml")
	f.publish()
	f.converge("rendered", "fleet.paris", "unit-other.paris")
	f.awaitStates("kustomizations", map[string]string{"unit-login.paris": `"age" not found`})
	f.equal("the password without the key", password(), "live")

	f.kube("create", "secret", "generic", "age", "--namespace="+f.namespace, "--from-file=.git/age.agekey")
	f.poke("kustomizations")
	f.converge("rendered", "unit-login.paris")
	f.equal("the password once the key is there", password(), "rotated")
}

func clusterSyncsItsArtifact(f fluxFleet) {
	address := f.startRegistry() + "/org/fleet"
	release := func(want string) {
		f.Helper()
		f.poke(fluxSources)
		f.eventually("release "+want, func() bool { return f.field("mirror", "configmap/web", ".data.release") == want })
	}
	f.publish()
	f.run("fleetc", "push", "--oci", address)
	f.bootstrap("--oci", address)
	release("one")
	want := f.identities("mirror")

	f.replace("apps/web/web.yaml", "release: one", "release: two")
	f.publish()
	f.run("fleetc", "push", "--oci", address)
	release("two")
	f.equal("identities", f.identities("mirror"), want)
}
