package override

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/compiler/internal/kube/apiserver"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

func parse(t testing.TB, text string) *model.Value {
	t.Helper()
	v, err := yaml.ParseValue([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func apply(step *Step, root *model.Value) (*model.Value, error) {
	cluster := &model.Cluster{Name: "paris", Labels: map[string]string{"a/b": "eu"}}
	return step.apply(root, &env{object: model.NewObject(root), cluster: cluster, diags: new(model.Diagnostics), images: map[string]image{}})
}

// agreesWithLibrary holds the fast path to json-patch, and to leaving its input alone.
func agreesWithLibrary(t *testing.T, root *model.Value, p Patch) {
	t.Helper()
	before := root.String()
	got, err := apply(p.Step(), root)
	text, libraryErr := patchJSON([]byte(before), p)
	if root.String() != before {
		t.Fatalf("%s %s changes its input", p.Op, p.Path)
	}
	if (err == nil) != (libraryErr == nil) {
		t.Fatalf("%s %q on %s: the error is %v, and the library's %v", p.Op, p.Path, before, err, libraryErr)
	}
	if err == nil && !got.Equal(parse(t, string(text))) {
		t.Fatalf("%s %q on %s gives %s, and the library %s", p.Op, p.Path, before, got, text)
	}
}

const sample = `{a: {b: [1, {c: null}, [x, z]], "d/e": {"~": true}, "0": 1, "-": []}, b: null, c: text}`

func TestPatchAgreesWithJSONPatch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	root := parse(t, sample)
	segments := strings.Split("a,a,a,a,b,b,b,c,d~1e,~0,~,0,1,2,3,-1,-3,-4,-5,-,+1,01,x,", ",")
	values := parse(t, `[null, 1, text, [], {a: [1]}]`).Items
	for range 20000 {
		p := Patch{Op: []string{Add, Remove, Replace}[r.IntN(3)], Value: values[r.IntN(len(values))], Path: "/a"}
		for range r.IntN(4) {
			p.Path += "/" + segments[r.IntN(len(segments))]
		}
		agreesWithLibrary(t, root, p)
	}
}

func FuzzPatch(f *testing.F) {
	f.Add(sample, uint8(0), "/a/b/-", "{x: 1}")
	f.Add(sample, uint8(1), "/a/d~1e/~0", "null")
	f.Add(sample, uint8(2), "a/c", "[]")
	f.Add(sample, uint8(0), "", "{}")
	f.Fuzz(func(t *testing.T, document string, op uint8, path, value string) {
		root, err := yaml.ParseValue([]byte(document))
		v, valueErr := yaml.ParseValue([]byte(value))
		if err != nil || valueErr != nil || !root.Is(model.Map) || strings.ToValidUTF8(path, "") != path {
			t.Skip()
		}
		agreesWithLibrary(t, root, Patch{Op: []string{Add, Remove, Replace}[op%3], Path: path, Value: v})
	})
}

func TestOnlyTouchedDefaultsAreWritten(t *testing.T) {
	const namespace, deployment = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}", "{apiVersion: apps/v1, kind: Deployment, spec: {}}"
	for _, tt := range []struct{ name, object, op, path, value, want string }{
		{"a leaf", deployment, Replace, "/spec/strategy/rollingUpdate/maxSurge", "1", "{strategy: {rollingUpdate: {maxSurge: 1}}}"},
		{"a default that is set to itself", deployment, Replace, "/spec/replicas", "1", "{replicas: 1}"},
		{"a removed default", deployment, Remove, "/spec/strategy/rollingUpdate/maxSurge", "null", "{}"},
		{"a list is written whole", namespace, Add, "/spec/finalizers/-", "mine", "{finalizers: [kubernetes, mine]}"},
		{"by way of the library", deployment, Add, "x/spec/paused", "true", "{paused: true}"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			patched, err := apply(Patch{Op: tt.op, Path: tt.path, Value: parse(t, tt.value)}.Step(), apiserver.Default(parse(t, tt.object), nil))
			if err != nil {
				t.Fatal(err)
			}
			if got := parse(t, string(yaml.Append(nil, patched))).Get("spec"); !got.Equal(parse(t, tt.want)) {
				t.Errorf("spec is %s, want %s", got, tt.want)
			}
		})
	}
}

func TestVariables(t *testing.T) {
	value := parse(t, `{"${MEMBER-CLUSTER-NAME}": ["${MEMBER-CLUSTER-LABEL-KEY-a/b}-${MEMBER-CLUSTER-NAME}", "${HOME}", 1], z: {}}`)
	got, err := apply(Patch{Op: Add, Path: "/x", Value: value}.StepWithVariables(), model.NewMap())
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(`{"x":{"paris":["eu-paris","${HOME}",1],"z":{}}}`, got.String()); diff != "" {
		t.Errorf("result (-want +got):\n%s", diff)
	}
}

func BenchmarkPatch(b *testing.B) {
	root := apiserver.Default(parse(b, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [
  {name: web, image: "web:1", env: [{name: A, value: a}], ports: [{containerPort: 80}], readinessProbe: {httpGet: {port: 80}}}]}}}}`), nil)
	p := Patch{Op: Replace, Path: "/spec/template/spec/containers/0/env/0/value", Value: model.NewString("b")}
	step := p.Step()
	e := &env{object: model.NewObject(root)}
	text := root.AppendJSON(nil)
	b.Run("fleetc", func(b *testing.B) {
		for b.Loop() {
			_, _ = step.apply(root, e)
		}
	})
	b.Run("json-patch", func(b *testing.B) {
		for b.Loop() {
			_, _ = patchJSON(text, p)
		}
	})
}
