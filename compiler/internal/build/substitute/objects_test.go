package substitute

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/envsubst"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// asWholeText fills in an object the way Flux does, or returns nil if that fails.
func asWholeText(root *model.Value, lookup Lookup) *model.Value {
	printed, err := sigsyaml.JSONToYAML(root.AppendJSON(nil))
	if err != nil {
		return nil
	}
	text, err := envsubst.Eval(string(printed), func(name string) (string, bool) {
		value, set := lookup(name)
		return strings.ReplaceAll(value, "\n", ""), set
	})
	if err != nil {
		return nil
	}
	data, err := sigsyaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil
	}
	filled, _ := yaml.ParseValue(data)
	return filled
}

func countKeys(v *model.Value) int {
	count := len(v.Fields)
	for _, f := range v.Fields {
		count += countKeys(f.Value)
	}
	for _, item := range v.Items {
		count += countKeys(item)
	}
	return count
}

func TestFillingEachStringIsFillingTheWholeText(t *testing.T) {
	pieces := []string{
		"${A}", "${A}", "${B}", "${U:=x y}", "${A^^}", "${A/a/b}", "${U:-${B}}", "$${A}", "$A", "$$", "${U}",
		"text", " ", ": ", "\n", "'", `"`, `\`, " #", "1", "é", strings.Repeat("long ", 14),
	}
	values := []string{
		"", "a", "3", "1.10", "true", "no", "null", "'3'", `"x"`, "it's", "a b", "[1, b]", "{}", "a # b", "a\nb", `\t`, "${B}",
		"a: b", "{a: b}", "x\rkey: y", "x\r---\rkind: y", "x\u2028key: y",
	}
	random := rand.New(rand.NewPCG(1, 2))
	filledIn := 0
	for range 3000 {
		text := ""
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		v := model.NewString(text)
		places := []*model.Value{v, model.NewList(v), model.NewList(model.NewMap().With(v, "deep", "er")), model.NewMap().With(model.NewInt(1), text)}
		root := model.NewMap().With(places[random.IntN(len(places))], "spec", "value")
		variables := map[string]string{"A": values[random.IntN(len(values))], "B": values[random.IntN(len(values))]}
		lookup := func(name string) (string, bool) {
			value, set := variables[name]
			return value, set
		}

		var diags model.Diagnostics
		got := NewObjects([]model.Document{{Root: root}}).Fill(lookup, &diags)[0].Root
		want := asWholeText(root, lookup)
		switch {
		case countKeys(got) != countKeys(root):
			t.Errorf("%s with %q gained or lost keys: %s", root, variables, got)
		case len(diags) == 0 && !got.Equal(want):
			t.Errorf("%s with %q gives %s, want %s", root, variables, got, want)
		case len(diags) == 0:
			filledIn++
		case want != nil && countKeys(want) == countKeys(root) && !strings.ContainsAny(variables["A"]+variables["B"], "\r\u2028:#"):
			t.Errorf("%s with %q is refused, want %s: %v", root, variables, want, diags)
		}
	}
	if filledIn < 1500 {
		t.Errorf("only %d objects were filled in", filledIn)
	}
}
