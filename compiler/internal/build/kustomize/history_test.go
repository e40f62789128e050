package kustomize

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fleetc/fleetc/model"
)

const twoContainers = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  hostname: web
  containers:
  - name: web
    image: web:1
    args: [a, b]
  - name: side
    image: side:1
`

const mergeIntoPod = `resources: [pod.yaml]
patches:
- patch: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
`

func TestEditsNameTheirFieldAndLine(t *testing.T) {
	for _, tt := range []struct{ name, kustomization, want string }{
		{"a patch of the second item", mergeIntoPod + `      containers:
      - name: side
        image: side:2`, `
/spec/containers, the order in the patch, 9: ["web","side"] -> ["side","web"]
/spec/containers/0/image, the patch, 10: "side:1" -> "side:2"`},
		{"what a patch removes", mergeIntoPod + `      hostname: null
      containers:
      - {name: web, image: web:2}
      - {name: side, $patch: delete}`, `
/spec/containers/1, the patch, 11: {"image":"side:1","name":"side"} -> none
/spec/containers/0/image, the patch, 10: "web:1" -> "web:2"
/spec/hostname, the patch, 8: "web" -> none`},
		{"an item that moves afterwards", `resources: [pod.yaml]
patches:
- target: {kind: Pod}
  patch: |
    - {op: replace, path: /spec/containers/0/args/1, value: c}
    - {op: remove, path: /spec/containers/0/args/0}
    - {op: move, from: /spec/hostname, path: /spec/subdomain}
    - {op: add, path: /spec/containers/0, value: {name: new}}`, `
/spec/containers/1/args/0, the patch, 5: "b" -> "c"
/spec/containers/1/args/0, the patch, 6: "a" -> none
/spec/hostname, the patch, 7: "web" -> none
/spec/subdomain, the patch, 7: none -> "web"
/spec/containers/0, the patch, 8: none -> {"name":"new"}`},
		{"annotations of a generated object", `commonAnnotations: {a: b}
configMapGenerator: [{name: web, options: {disableNameSuffixHash: true}}]`, `
/metadata/annotations, commonAnnotations, 1: none -> {"a":"b"}`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			files := tree{"top/kustomization.yaml": tt.kustomization + "\n", "top/pod.yaml": twoContainers}
			g := new(Builder).NewGraph(files.open(t), new(model.Diagnostics))
			result, declined := g.evaluator.Build(folder{g.scan("top", nil)})
			if declined != nil {
				t.Fatal(declined)
			}
			var got strings.Builder
			for _, e := range result.Objects[0].History.Edits() {
				fmt.Fprintf(&got, "\n%s, %s, %d: %s -> %s", e.Path, e.By, e.Pos.Line, spelled(e.Old), spelled(e.New))
			}
			if got.String() != tt.want {
				t.Errorf("got%s\nwant%s", &got, tt.want)
			}
		})
	}
}

func spelled(v *model.Value) string {
	if v == nil {
		return "none"
	}
	return v.String()
}

func TestFallbackFindsAnItemThatMoved(t *testing.T) {
	files := tree{
		"top/kustomization.yaml": mergeIntoPod + "      containers: [{name: new}, {name: side}]\nbuildMetadata: [originAnnotations]\n",
		"top/pod.yaml":           twoContainers,
	}
	var builder Builder
	defer builder.Close()
	documents := builder.documents(t, Target{Repo: files.open(t), Dir: "top"}, new(model.Diagnostics))
	side := documents[0].Root.Get("spec", "containers").Items[1]
	if got := side.Get("image").Pos.String(); got != "/top/pod.yaml:11:12" {
		t.Errorf("the image of %s is at %s", side.Get("name"), got)
	}
}
