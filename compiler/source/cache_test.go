package source

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/model"
)

// everyInput has a mark in each kind of input that a build can have.
func everyInput() tree {
	const mark = "MARK"
	object := func(name string) string { return configMap(name) + "data:\n  a: " + mark + "\n" }
	files := tree{
		"fleetc.yaml": `apiVersion: fleetc.dev/v1
kind: Config
inventory: clusters.yaml
vars: [{set: {WORD: MARK}}]
apps:
  - {name: listing, path: all, substitute: true}
  - {name: chart, chart: charts/c, values: [values.yaml, {inline: "${WORD}"}]}
`,
		"clusters.yaml":           "{apiVersion: fleetc.dev/v1, kind: Inventory, clusters: [{name: a}]}\n",
		"all/kustomization.yaml":  "resources: [listed.yaml, ../overlay]\n",
		"all/listed.yaml":         object("listed") + "  b: ${WORD}\n",
		"base/kustomization.yaml": "resources: [a.yaml]\ncommonAnnotations: {base: MARK}\n",
		"base/a.yaml":             object("a"),
		"overlay/kustomization.yaml": `resources: [../base]
components: [../component]
patches: [{path: patch.yaml}]
transformers: [labels.yaml]
configMapGenerator: [{name: g, files: [file.txt], envs: [g.env], literals: [c=MARK]}]
vars: [{name: UNUSED, objref: {apiVersion: v1, kind: ConfigMap, name: a}}]
`,
		"overlay/patch.yaml": configMap("a") + "data: {patched: MARK}\n",
		"overlay/labels.yaml": "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: l}, labels: {l: MARK},\n" +
			" fieldSpecs: [{path: metadata/labels, create: true}]}\n",
		"overlay/file.txt":             mark,
		"overlay/g.env":                "B=MARK\n",
		"component/kustomization.yaml": "kind: Component\ncommonAnnotations: {component: MARK}\n",
		"values.yaml":                  "file: MARK\n",
		"charts/c/Chart.yaml":          "{apiVersion: v2, name: c, version: 1.0.0, appVersion: MARK}\n",
		"charts/c/values.yaml":         "own: MARK\n",
		"charts/c/templates/a.yaml":    object("chart") + "  b: {{ toJson .Values | quote }}\n  c: {{ .Chart.AppVersion }}\n",
	}
	files["fleetc.yaml"] += "  - {name: inflated, path: inflated}\n"
	files["inflated/values.yaml"] = "more: MARK\n"
	files["inflated/kustomization.yaml"] = "helmGlobals: {chartHome: ../charts}\n" +
		"helmCharts: [{name: c, releaseName: r, additionalValuesFiles: [values.yaml]}]\n"
	return files
}

// loadApps prints the apps of the files, which it writes to a new folder.
func loadApps(t *testing.T, files tree, cache string) string {
	t.Helper()
	t.Chdir(files.write(t, t.TempDir()))
	return describe(withApps(Load(t.Context(), ".", Options{Cache: cache})))
}

// withApps adds the documents and diagnostics of the apps to the others.
func withApps(s *model.Sources) *model.Sources {
	for _, app := range s.Apps {
		for _, entry := range app.Entries {
			for _, build := range entry.Builds {
				s.Documents = append(s.Documents, build.Documents...)
				s.Diagnostics = append(s.Diagnostics, build.Diagnostics...)
			}
		}
	}
	return s
}

func cacheEntries(cache string) []string {
	entries, _ := filepath.Glob(filepath.Join(cache, "builds", "*", "*"))
	return entries
}

func TestCacheIsNeverStale(t *testing.T) {
	files := everyInput()
	cache := t.TempDir()
	loadApps(t, files, cache)
	random := rand.New(rand.NewPCG(1, 2))
	names := slices.Sorted(maps.Keys(files))
	for _, i := range random.Perm(len(names)) {
		name := names[i]
		if !strings.Contains(files[name], "MARK") {
			continue
		}
		// The file keeps its size, and its other lines their numbers.
		word := fmt.Sprintf("w%03d", i)
		files[name] = strings.ReplaceAll(files[name], "MARK", word)
		if got := loadApps(t, files, cache); !strings.Contains(got, word) {
			t.Fatalf("the edit to %s does not show in:\n%s", name, got)
		}
	}
	got := loadApps(t, files, cache)
	if diff := cmp.Diff(loadApps(t, files, ""), got); diff != "" || strings.Contains(got, "MARK") {
		t.Errorf("(-without the cache +with it):\n%s\n%s", diff, got)
	}
}

func TestCacheOnlyCostsTime(t *testing.T) {
	files := everyInput()
	cache := t.TempDir()
	want := loadApps(t, files, cache)
	if !strings.Contains(want, "never replaced") || strings.Contains(want, "error[") {
		t.Fatalf("a build should have a remark, and none an error:\n%s", want)
	}
	entries := cacheEntries(cache)
	check := func(what, cache string) {
		if diff := cmp.Diff(want, loadApps(t, files, cache)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", what, diff)
		}
	}

	// A comment moves the positions, and changes no build.
	moved := maps.Clone(files)
	moved["base/kustomization.yaml"] = "# comment\n" + files["base/kustomization.yaml"]
	loadApps(t, moved, cache)
	check("a hit", cache)
	if diff := cmp.Diff(entries, cacheEntries(cache)); diff != "" || len(entries) == 0 {
		t.Errorf("copies at other paths should hit %d entries (-before +after):\n%s", len(entries), diff)
	}

	for _, entry := range entries {
		if err := os.Truncate(entry, 50); err != nil {
			t.Fatal(err)
		}
	}
	check("damaged entries", cache)
	check("a cache that is no folder", entries[0])
}
