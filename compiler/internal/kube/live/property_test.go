package live

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleetc/fleetc/model"
)

// mangled returns v with some of its parts dropped or replaced by nonsense.
func mangled(t *rapid.T, v *model.Value) *model.Value {
	if rapid.IntRange(0, 15).Draw(t, "replace") == 7 {
		return rapid.SampledFrom([]*model.Value{{}, model.NewList(), model.NewMap(), model.NewInt(0), model.NewString("x"),
			model.NewList(&model.Value{}, model.NewMap())}).Draw(t, "nonsense")
	}
	edited := &model.Value{Type: v.Type, Text: v.Text}
	for _, item := range v.Items {
		edited.Items = append(edited.Items, mangled(t, item))
	}
	for _, f := range v.Fields {
		if rapid.IntRange(0, 15).Draw(t, "drop") != 7 {
			edited.Fields = append(edited.Fields, model.Field{Key: f.Key, Value: mangled(t, f.Value)})
		}
	}
	return edited
}

func TestAnyObjectEqualsAndShowsItself(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	for _, fields := range []string{
		container("args: [a], env: [{name: A, value: a}, {name: A}], resources: {limits: {cpu: 1}}, ports: [{containerPort: 1}]"),
		service + "spec: {type: NodePort, selector: {a: b}, ports: [{port: 1, nodePort: 2}]}",
		opaque + "metadata: {annotations: {a: b}}, data: {a: eA==}, stringData: {b: c}",
		gadget + "metadata: {labels: {a: b}}, spec: {l: [{a: 1}, [2]], m: {}}", sealed, hpaV1, hpaV2,
	} {
		whole := parse(t, fields)
		rapid.Check(t, func(t *rapid.T) {
			draw := func() *model.Value {
				return mangled(t, whole).With(whole.Get("apiVersion"), "apiVersion").With(whole.Get("kind"), "kind")
			}
			a := draw()
			b := draw()
			if differences := Compare(a, a, Options{Full: true}); differences != nil || !Shows(a, a, a, nil) {
				t.Errorf("%s is not itself: %v", a, differences)
			}
			equal := Compare(a, b, Options{Full: true}) == nil
			Compare(a, b, Options{}) // must not panic
			if shows := Shows(a, b, draw(), nil); equal && !shows {
				t.Errorf("%s equals %s, but does not show it", b, a)
			}
		})
	}
}
