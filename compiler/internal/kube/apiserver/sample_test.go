package apiserver

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fleetc/fleetc/model"
)

// withEachLeaf calls visit with every tree that has one scalar of v replaced by the text.
func withEachLeaf(v *model.Value, text string, visit func(*model.Value)) {
	for i, item := range v.Items {
		withEachLeaf(item, text, func(changed *model.Value) {
			items := slices.Clone(v.Items)
			items[i] = changed
			visit(model.NewList(items...))
		})
	}
	for _, f := range v.Fields {
		withEachLeaf(f.Value, text, func(changed *model.Value) { visit(v.With(changed, f.Key)) })
	}
	numeric := text != "" && strings.Trim(text, "-.0123456789") == "" && strings.Count(text, ".") < 2
	if v.Is(model.String) || (v.Is(model.Number) && numeric) {
		visit(&model.Value{Type: v.Type, Text: text})
	}
}

func TestASampleCoversOnlyWhatValidatePasses(t *testing.T) {
	corpus, err := os.ReadFile("../../../../golden/e2e/testdata/verdicts/objects.yaml")
	if err != nil {
		t.Fatal(err)
	}
	texts := []string{"", "other", "Two words ", "10.0.0.1", "*.a.b", "-1", "7", "1.5", "5000000000", strings.Repeat("x", 1<<20)}
	covered := 0
	for document := range strings.SplitSeq(string(corpus), "\n---\n") {
		original := parse(t, document)
		sample := NewSample(original)
		known := len(Validate(original, nil))
		for _, text := range texts {
			withEachLeaf(original, text, func(changed *model.Value) {
				if changed.Equal(original) || !sample.Covers(changed) {
					return
				}
				covered++
				if faults := Validate(changed, nil); len(faults) > known {
					t.Errorf("the sample covers %.40q, of which Validate says %+v", text, faults)
				}
			})
		}
	}
	if covered < 100 {
		t.Errorf("only %d changes are covered", covered)
	}
}
