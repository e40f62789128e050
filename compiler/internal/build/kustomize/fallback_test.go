package kustomize

import (
	"strings"
	"testing"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - name: web
        ports: [{containerPort: 80, protocol: TCP}]
`

func TestWhatFallsBack(t *testing.T) {
	const doubling = "{op: copy, from: /spec, path: /spec/a}, {op: copy, from: /spec, path: /spec/b}, "
	patch := func(text string) string {
		return "patches:\n- target: {name: web}\n  patch: |\n" + indented(text, "    ")
	}
	for _, tt := range []struct{ name, fields, want string }{
		{"common fields", "namespace: a\nnamePrefix: a-\ncommonLabels: {a: b}\nsortOptions: {order: fifo}", ""},
		{"a custom schema", "openapi: {version: v1.21.2}", "top/kustomization.yaml:2:1: it has openapi"},
		{"metadata of the build", "buildMetadata: [managedByLabel]", "top/kustomization.yaml:2:1: it has buildMetadata"},
		{"a key that loses its quotes", "commonLabels: {'80': a}", "top/kustomization.yaml:2:22: a key is not a plain string"},
		{
			"a number in place of a merge key",
			patch("- {op: add, path: /note, value: <<}") +
				"\n- {target: {name: web}, patch: 'apiVersion: apps/v1\n\n  kind: Deployment\n\n  metadata: {name: web}\n\n  note: 1'}",
			"the result depends on whether the value that this replaces has quotes",
		},
		{
			"a port without its protocol", patch(strings.Replace(deployment, ", protocol: TCP", "", 1)),
			"top/web.yaml:9:17: two items of a list that is merged may have the same key",
		},
		{
			"a schema in a comment", patch(strings.Replace(deployment, "containers:", `containers: # {"type": "array"}`, 1)),
			"top/kustomization.yaml:5:5: this patch or its target has a comment that may be a schema",
		},
		{"an object that doubles", patch("# Forty times.\n[" + strings.Repeat(doubling, 20) + "]"), "a step copies a very large value"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			files := tree{"top/kustomization.yaml": "resources: [web.yaml]\n" + tt.fields, "top/web.yaml": deployment}
			g := new(Builder).NewGraph(files.open(t), new(model.Diagnostics))
			got := ""
			if _, declined := g.evaluator.Build(folder{g.scan("top", nil)}); declined != nil {
				got = declined.Pos.String() + ": " + declined.Reason
			}
			if (got == "") != (tt.want == "") || !strings.HasSuffix(got, tt.want) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestOverlaysShareWhatTheyLeaveAlone(t *testing.T) {
	files := tree{
		"base/kustomization.yaml": "{resources: [web.yaml], namespace: shop, configMapGenerator: [{name: web}]}",
		"base/web.yaml":           deployment,
		"a/kustomization.yaml":    "resources: [../base]",
		"b/kustomization.yaml":    "{resources: [../base], replicas: [{name: web, count: 2}]}",
	}
	g := new(Builder).NewGraph(files.open(t), new(model.Diagnostics))
	a, _ := g.evaluator.Build(folder{g.scan("a", nil)})
	b, _ := g.evaluator.Build(folder{g.scan("b", nil)})
	if a.Objects[1].Root != b.Objects[1].Root {
		t.Error("each has its own ConfigMap")
	}
	if a.Objects[0].Root.Get("spec", "template") != b.Objects[0].Root.Get("spec", "template") {
		t.Error("each has its own pod template")
	}
}

func TestKustomizationInMemory(t *testing.T) {
	files := tree{
		"base/kustomization.yaml": "resources: [web.yaml]",
		"base/web.yaml":           deployment,
		"prod/kustomization.yaml": "{resources: [../base], namespace: prod}",
	}
	r := files.open(t)
	var builder Builder
	defer builder.Close()
	for _, tt := range []struct{ name, root, want string }{
		{"it takes the place of the folder's own", "{resources: [web.yaml], namespace: mine}", "Deployment mine/web"},
		{"the library gets it too", "{resources: [web.yaml], namePrefix: a-, buildMetadata: [managedByLabel]}", "Deployment a-web"},
		{"it may be in a cycle", "resources: [../prod]", "../base includes this kustomization in turn"},
	} {
		root, err := yaml.ParseValue([]byte(tt.root))
		if err != nil {
			t.Fatal(err)
		}
		if got := builder.describe(t, Target{Repo: r, Dir: "base", Root: root}); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
	if got := builder.describe(t, Target{Repo: r, Dir: "prod"}); got != "Deployment prod/web" {
		t.Errorf("afterwards the files give %q", got)
	}
}

// describe returns the identities and messages that come of a build.
func (b *Builder) describe(t *testing.T, target Target) string {
	var diags model.Diagnostics
	var lines []string
	for _, doc := range b.documents(t, target, &diags) {
		lines = append(lines, model.NewObject(doc.Root).String())
	}
	for _, d := range diags {
		lines = append(lines, d.Message)
	}
	return strings.Join(lines, "\n")
}
