package compiler_test

import (
	"strings"
	"testing"

	"github.com/fleetc/fleetc/model"
)

// newApps returns a repository with these entries of apps, and two clusters in each of two environments.
func newApps(t *testing.T, entries ...string) *fleet {
	f := newFleet(t, "a"+prod, "b"+prod, "x, labels: {env: dev}", "z, labels: {env: dev}")
	f.dir = t.TempDir()
	f.files = map[string]string{
		"clusters.yaml": f.files["clusters"],
		"fleetc.yaml": "apiVersion: fleetc.dev/v1\nkind: Config\ninventory: clusters.yaml\napps:\n- " +
			strings.Join(entries, "\n- ") + "\n",
	}
	return f.set("shop/all.yaml", shop)
}

const shopApp = "{name: shop, path: shop}"

func release(tag string) string {
	return strings.Replace(deployment("web", 1), "web:v1", "web:"+tag, 1)
}

func TestAnAppLeavingOneClusterNeedsApproval(t *testing.T) {
	start := func() *fleet {
		return newApps(t, shopApp, "{name: web, path: web, clusters: env}").set("web/all.yaml", configMap("settings")).render()
	}
	start().edit("clusters.yaml", "z, labels: {env:", "z, labels: {evn:").fails("removal").says("the whole app web leaves")
	start().edit("fleetc.yaml", "- {name: web, path: web, clusters: env}\n", "").fails("removal").says("its app is gone")
	start().edit("fleetc.yaml", "name: web", "name: site").render().on(settingsID, "a b x z")
}

func TestPromotionNeedsNoApproval(t *testing.T) {
	f := newApps(t, shopApp, `{name: web, path: "web/${env}"}`)
	old := []string{release("v1"), configMap("settings"), configMap("old"), inShop("batch/v1", "Job", "migrate-1")}
	next := []string{release("v2"), configMap("settings"), inShop("batch/v1", "Job", "migrate-2")}
	f.set("web/dev/all.yaml", old...).set("web/prod/all.yaml", old...).render()
	f.set("web/dev/all.yaml", next...).render().warns()
	f.set("web/prod/all.yaml", next...).render().warns().has(webID, version, "a=v2 b=v2 x=v2 z=v2")
}

func TestANamespaceStaysWhileItIsNeeded(t *testing.T) {
	f := newApps(t, shopApp, "{name: web, path: web, clusters: env=prod}").set("web/all.yaml", release("v1")).render()
	f.edit("fleetc.yaml", "- "+shopApp+"\n", "").fails("removal").paste().render()
	f.on(shopID, "a b").says("Deployment shop/web needs it").render().on(shopID, "a b")

	f.edit("fleetc.yaml", "{name: web, path: web, clusters: env=prod}", "{name: other, path: other}")
	f.set("other/all.yaml", strings.ReplaceAll(shop, "shop", "other"))
	f.fails("removal").says("Namespace shop from clusters a and b").paste().render().on(shopID, "")
}

func TestLosingAPath(t *testing.T) {
	start := func() *fleet {
		f := newApps(t, shopApp, `{name: web, path: ["web/${cluster}", "web/${env}", web/base]}`)
		return f.set("web/prod/all.yaml", release("v1")).set("web/base/all.yaml", release("v2")).render()
	}
	f := start().edit("clusters.yaml", "b, labels: {env: prod}", "b, labels: {env: production}")
	f.fails("removal").says("App web loses its path web/prod on cluster b").asksFor("{cluster: b, kind: Path, name: web}")
	f.paste().render().has(webID, version, "a=v1 b=v2 x=v2 z=v2").render().warns()

	start().set("web/a/all.yaml", release("v3")).render().has(webID, version, "a=v3 b=v1 x=v2 z=v2")

	// A folder that moves gives the same objects.
	f = start().edit("fleetc.yaml", "web/${env}", "web/envs/${env}").set("web/envs/prod/all.yaml", release("v1"))
	delete(f.files, "web/prod/all.yaml")
	f.render().warns()
}

func TestLosingAVariable(t *testing.T) {
	start := func() *fleet {
		f := newApps(t, shopApp, "{name: web, path: web, substitute: true}").set("web/all.yaml", release("${TAG:=latest}"))
		return f.edit("clusters.yaml", "a, labels:", "a, vars: {TAG: v1}, labels:").render()
	}
	start().edit("clusters.yaml", "TAG: v1", "").fails("removal").says("the variable would fall to its default").
		asksFor("{cluster: a, kind: Variable, name: web}")
	start().edit("clusters.yaml", "TAG: v1", "TAG: v2").render()
	start().edit("clusters.yaml", "b, labels:", "b, vars: {TAG: v1}, labels:").render()
	start().edit("clusters.yaml", "TAG: v1", "").set("web/all.yaml", release("v2")).render()
}

func TestLosingAValuesFile(t *testing.T) {
	id := model.ID{Kind: "ConfigMap", Namespace: "shop", Name: "cache"}
	f := newApps(t, shopApp, `{name: cache, chart: cache, namespace: shop, values: ["values/${env}.yaml"]}`)
	f.set("cache/Chart.yaml", "{apiVersion: v2, name: cache, version: 1.0.0}").set("cache/values.yaml", "size: small")
	f.set("cache/templates/all.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: cache}, data: {size: {{ .Values.size }} }}")
	f.set("values/prod.yaml", "size: large").render()
	f.set("values/dev.yaml", "size: tiny").render().has(id, field("data", "size"), "a=large b=large x=tiny z=tiny")
	delete(f.files, "values/prod.yaml")
	f.fails("removal").says("loses its values file values/prod.yaml").asksFor(`{cluster: "{a,b}", kind: Values, name: cache}`)
}
