package kustomize

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
)

type tree map[string]string

func (files tree) open(t rapid.TB) *repo.Repo {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	r, err := repo.Open("/", fsys, "")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// byLibrary returns what kustomize alone makes of the folder top, as sorted JSON.
func (files tree) byLibrary(t rapid.TB) (objects []string, ok bool) {
	memory := filesys.MakeFsInMemory()
	for name, text := range files {
		if err := memory.WriteFile("/"+name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(memory, "/top")
	if err != nil {
		return nil, false
	}
	for _, r := range built.Resources() {
		data, err := yaml.YAMLToJSON([]byte(r.MustYaml()))
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, string(data))
	}
	slices.Sort(objects)
	return objects, true
}

// Names and namespaces are few, so that parts often refer to one another.
func someName(t *rapid.T) string {
	return rapid.SampledFrom([]string{"a", "b", "c", "x-a"}).Draw(t, "name")
}

func someNamespace(t *rapid.T) string {
	return rapid.SampledFrom([]string{"", ", namespace: one", ", namespace: two"}).Draw(t, "namespace")
}

// someObject returns an object that says in which file it is written.
func someObject(t *rapid.T, file string) string {
	const rbac = "rbac.authorization.k8s.io/v1"
	object := func(apiVersion, kind, namespace, rest string) string {
		local := ""
		if rapid.IntRange(0, 15).Draw(t, "local") == 15 {
			local = ", annotations: {config.kubernetes.io/local-config: 'true'}"
		}
		return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s%s%s}\nfile: %s\n%s\n",
			apiVersion, kind, someName(t), namespace, local, file, rest)
	}
	binding := func() string {
		return fmt.Sprintf("roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}\n"+
			"subjects: [{kind: ServiceAccount, name: %s%s}]", someName(t), someName(t), someNamespace(t))
	}
	switch rapid.IntRange(0, 5).Draw(t, "kind") {
	case 0:
		return object("v1", "Pod", someNamespace(t), fmt.Sprintf(
			"spec: {serviceAccountName: %s, volumes: [{configMap: {name: %s}}]}", someName(t), someName(t)))
	case 1:
		return object("v1", "ServiceAccount", someNamespace(t), "")
	case 2:
		return object(rbac, "RoleBinding", someNamespace(t), binding())
	case 3:
		return object(rbac, "ClusterRoleBinding", "", binding())
	case 4:
		return object(rbac, "ClusterRole", "", "")
	default:
		return object("v1", "ConfigMap", someNamespace(t), "data: {a: yes}")
	}
}

// grow adds a kustomization in dir, and what it lists.
func (files tree) grow(t *rapid.T, dir string, depth int) {
	var entries []string
	for i := range rapid.IntRange(1, 3-min(depth, 1)).Draw(t, "entries") {
		name := fmt.Sprint("r", i)
		entries = append(entries, name)
		if depth < 2 && rapid.IntRange(0, 3).Draw(t, "folder") > 2*depth {
			files.grow(t, dir+"/"+name, depth+1)
		} else {
			files[dir+"/"+name] = someObject(t, dir+"/"+name)
		}
	}
	text := "resources: [" + strings.Join(entries, ", ") + "]\n"
	for _, line := range []string{
		"namespace: " + rapid.SampledFrom([]string{"one", "two", "three"}).Draw(t, "moved"),
		"namePrefix: x-",
		"configMapGenerator: [{name: " + someName(t) + ", literals: [dir=" + dir + "]}]",
		rapid.SampledFrom([]string{
			`patches: [{target: {name: b}, patch: '{$patch: delete, kind: Any, metadata: {name: any}}'}]`,
			`patches: [{target: {name: c}, patch: '[{"op": "replace", "path": "/metadata/name", "value": "d"}]'}]`,
			"commonAnnotations: {a: b}",
		}).Draw(t, "other"),
	} {
		if depth > 0 && rapid.IntRange(0, 2).Draw(t, "transforms") == 2 {
			text += line + "\n"
		}
	}
	files[dir+"/kustomization.yaml"] = text
}

func TestPartsEqualTheLibrary(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	var builder Builder
	defer builder.Close()
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		files := tree{}
		files.grow(t, "top", 0)
		want, ok := files.byLibrary(t)
		var diags model.Diagnostics
		var got []string
		for _, doc := range builder.Build(ctx, files.open(t), "top", &diags) {
			got = append(got, doc.Root.String())
			if file := doc.Root.Get("file"); file != nil && !strings.HasSuffix(doc.Root.Pos.Path(), file.Text) {
				t.Errorf("an object from %s is placed at %s", file.Text, doc.Root.Pos)
			}
		}
		slices.Sort(got)
		if diff := cmp.Diff(want, got); diff != "" || ok == diags.Has(model.Error) {
			t.Fatalf("(-kustomize +parts):\n%s\n%v\n%v", diff, diags, files)
		}
	})
}

func TestUnrelatedPartsStayApart(t *testing.T) {
	const app = `{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {volumes: [{configMap: {name: settings}}]}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
subjects: [{kind: ServiceAccount, name: web}]
`
	const overlay = "{resources: [../base], configMapGenerator: [{name: settings}], namespace: %s}"
	files := tree{
		"base/kustomization.yaml": "resources: [app.yaml]", "base/app.yaml": app,
		"a/kustomization.yaml": fmt.Sprintf(overlay, "a"), "b/kustomization.yaml": fmt.Sprintf(overlay, "b"),
		"top/kustomization.yaml": "resources: [../a, ../b, many.yaml]",
	}
	for i := range batchSize + 1 {
		files["top/many.yaml"] += fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d}}\n", i)
	}
	var builder Builder
	defer builder.Close()
	g := builder.NewGraph(files.open(t), new(model.Diagnostics))
	var sizes []int
	for _, p := range g.buildInParts(t.Context(), g.newBuild(g.scan("top"))) {
		sizes = append(sizes, len(p.outputs))
	}
	if diff := cmp.Diff([]int{4, 4, batchSize, 1}, sizes); diff != "" {
		t.Errorf("objects in each part (-want +got):\n%s", diff)
	}
}
