package source

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/model"
)

func TestBuiltValuesPointAtTheirSource(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/overlay.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := readCase(archive)
	t.Chdir(files.write(t, t.TempDir()))
	got := map[string]string{}
	for _, doc := range Load(t.Context(), ".", Options{}).Documents {
		if root := doc.Root; root.Get("kind").Text == "Deployment" {
			containers := root.Get("spec", "template", "spec", "containers").Items
			for name, pos := range map[string]model.Pos{
				"unchanged": containers[0].Get("image").Pos, "retagged": containers[1].Get("image").Pos,
				"patched": root.Get("spec", "replicas").Pos, "added": root.Get("metadata", "labels", "env").Pos,
				"key": root.Get("spec").KeyPos("template"),
			} {
				got[name] = filepath.ToSlash(pos.String())
			}
		}
	}
	want := map[string]string{
		"unchanged": "base/web.yaml:12:18", "retagged": "parts/on/kustomization.yaml:3:10", "patched": "prod/patch.yaml:4:18",
		"added": "prod/Kustomization.YML:4:21", "key": "base/web.yaml:7:3",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("positions (-want +got):\n%s", diff)
	}
}

// Rewriting kustomizations and tracing origins must change nothing in the result.
func TestBuildEqualsKustomize(t *testing.T) {
	dir := tree{
		"base/kustomization.yaml": "resources: [a.yaml]\nsecretGenerator: [{name: s, literals: [a=b], files: [crlf.txt]}]\n",
		"base/crlf.txt":           "\uFEFFone\r\ntwo\r\n",
		"base/a.yaml": configMap("a") + "data: &d {b: yes, c: 0755, d: 1e3, e: 2024-01-02, f: 1.10, g: ~, h: '='}\nmore: {<<: *d}\ntext: |+\n  kept\n\n---\n" +
			"apiVersion: v1\nkind: Pod\nmetadata: {name: p, annotations: {}}\nspec: {volumes: [{name: v, secret: {secretName: s}}]}\n",
		"top/kustomization.yaml": `resources: [../base]
nameSuffix: -x
buildMetadata: [transformerAnnotations]
commonAnnotations: {n1: "1", text: "a: b\n"}
secretGenerator: [{name: s, behavior: merge, literals: ["c=no"]}]
patches: [{target: {kind: Pod}, patch: "- {op: add, path: /spec/hostPID, value: true}"}]
`,
	}.write(t, t.TempDir())
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Join(dir, "top"))
	if err != nil {
		t.Fatal(err)
	}
	var want, got []string
	for _, r := range built.Resources() {
		data, err := yaml.YAMLToJSON([]byte(r.MustYaml()))
		if err != nil {
			t.Fatal(err)
		}
		want = append(want, string(data))
	}
	for _, doc := range Load(t.Context(), dir, Options{}).Documents {
		got = append(got, doc.Root.String())
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-kustomize +Load):\n%s", diff)
	}
}

func TestCustomSchemaEndsWithItsBuild(t *testing.T) {
	const thing = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: t}\nparts: [{name: %s}]\n"
	const patched = "resources: [../thing.yaml]\npatches: [{path: ../patch.yaml}]\n"
	files := tree{
		"thing.yaml": fmt.Sprintf(thing, "a"), "patch.yaml": fmt.Sprintf(thing, "b"),
		"1/kustomization.yaml": patched + "openapi: {path: schema.json}\n", "2/kustomization.yaml": patched,
		"1/schema.json": `{"definitions": {"Thing": {
			"x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Thing"}],
			"properties": {"parts": {"type": "array", "items": {"type": "object"},
				"x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}`,
	}
	var got []string
	for _, doc := range Load(t.Context(), files.write(t, t.TempDir()), Options{}).Documents {
		got = append(got, doc.Root.Get("parts").String())
	}
	if diff := cmp.Diff([]string{`[{"name":"b"},{"name":"a"}]`, `[{"name":"b"}]`}, got); diff != "" {
		t.Errorf("merged, then replaced (-want +got):\n%s", diff)
	}
}

func TestExponentialBuildIsRefused(t *testing.T) {
	files := tree{"k0/kustomization.yaml": "resources: []\n"}
	for i := range 70 {
		files[fmt.Sprintf("k%d/kustomization.yaml", i+1)] = fmt.Sprintf("resources: [../k%d, ../k%[1]d]\n", i)
	}
	t.Chdir(files.write(t, t.TempDir()))
	if diff := cmp.Diff([]string{"k13/kustomization.yaml limit"}, outline(Load(t.Context(), ".", Options{}))); diff != "" {
		t.Errorf("Load (-want +got):\n%s", diff)
	}
}

func TestKustomizationMayNotMakeUpValues(t *testing.T) {
	files := tree{
		"kustomization.yaml":        "helmCharts: [{name: c, releaseName: c}]\n",
		"charts/c/Chart.yaml":       "{apiVersion: v2, name: c, version: 1.0.0}\n",
		"charts/c/templates/a.yaml": configMap("a") + "data:\n  fixed: a\n  token: x{{ randAlphaNum 30 }}\n",
	}
	t.Chdir(files.write(t, t.TempDir()))
	if diff := cmp.Diff([]string{"charts/c/templates/a.yaml unstable-chart"}, outline(Load(t.Context(), ".", Options{}))); diff != "" {
		t.Errorf("Load (-want +got):\n%s", diff)
	}
	files["kustomization.yaml"] += `patches: [{target: {name: a}, patch: '[{"op": "remove", "path": "/data/token"}]'}]`
	files.write(t, ".")
	if said := Load(t.Context(), ".", Options{}).Diagnostics; len(said) > 0 {
		t.Errorf("with the value patched away, Load says %s", said[0])
	}
}

func TestStoppedLoadEndsItsCharts(t *testing.T) {
	t.Chdir(tree{
		"kustomization.yaml":        "helmCharts: [{name: c}]\n",
		"charts/c/Chart.yaml":       "{apiVersion: v2, name: c, version: 1.0.0}\n",
		"charts/c/templates/a.yaml": "{{ range 1000000 }}{{ range 1000000 }}{{ end }}{{ end }}",
	}.write(t, t.TempDir()))
	ctx, stop := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer stop()
	// Had the chart run on, it would have come to its limit of time.
	if diff := cmp.Diff([]string{" unreadable"}, outline(Load(ctx, ".", Options{}))); diff != "" {
		t.Errorf("Load (-want +got):\n%s", diff)
	}
}
