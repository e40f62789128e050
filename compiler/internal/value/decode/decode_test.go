package decode

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/model"
)

type sample struct {
	Node
	Name  string   `field:"name,required"`
	Mode  string   `field:"mode" oneof:"Fast Slow" default:"Slow"`
	Count *int32   `field:"count" min:"0"`
	Tags  []string `field:"tags" max:"2"`
	Inner struct {
		Period int `field:"period" default:"60"`
	} `field:"inner"`
}

func fields(pairs ...*model.Value) *model.Value {
	m := model.NewMap()
	for i := 0; i < len(pairs); i += 2 {
		m = m.With(pairs[i+1], pairs[i].Text)
	}
	return m
}

var text, number = model.NewString, model.NewInt

func decodeSample(v *model.Value) (s sample, messages []string) {
	var diags model.Diagnostics
	Into(New(v, model.ID{}, &diags), v, &s)
	for _, d := range diags {
		messages = append(messages, d.Message+" | "+d.Hint)
	}
	return s, messages
}

func TestFaults(t *testing.T) {
	named := fields(text("name"), text("a"))
	for _, tt := range []struct {
		value *model.Value
		want  []string
	}{
		{named, nil},
		{model.NewMap(), []string{"name is required | "}},
		{fields(text("namme"), text("a")), []string{`unknown field "namme" | did you mean "name"?`}},
		{named.With(text("fast"), "mode"), []string{`unknown mode "fast" | did you mean "Fast"? The choices are Fast and Slow.`}},
		{named.With(number(-1), "count"), []string{"count is -1, and must be at least 0 | "}},
		{named.With(number(1<<31), "count"), []string{"count must be a whole number of at most 32 bits | "}},
		{named.With(text("3"), "count"), []string{"count must be a number, not a string | write it without quotes"}},
		{named.With(text("many"), "count"), []string{"count must be a number, not a string | "}},
		{named.With(text("us au"), "tags"), []string{"tags must be a list, not a string | start each item with a dash: without dashes, lines are joined into one string"}},
		{named.With(model.NewList(text("a"), text("b"), number(1)), "tags"), []string{
			"tags has 3 items, and at most 2 are allowed | ",
			"each item of tags must be a string, not a number | put the value in quotes: without them YAML reads it as a number",
		}},
	} {
		if _, got := decodeSample(tt.value); !cmp.Equal(tt.want, got) {
			t.Errorf("%s (-want +got):\n%s", tt.value, cmp.Diff(tt.want, got))
		}
	}
}

func TestFingerprintIgnoresSpelling(t *testing.T) {
	short := fields(text("name"), text("a"))
	plain, _ := decodeSample(short)
	spelled, _ := decodeSample(short.With(text("Slow"), "mode").With(model.NewList(), "tags").With(number(60), "inner", "period"))
	zero, _ := decodeSample(short.With(number(0), "count"))
	if want := Hash(fields(text("name"), text("a"), text("mode"), text("Slow"), text("inner"), fields(text("period"), number(60)))); Fingerprint(plain) != want || Fingerprint(spelled) != want {
		t.Errorf("the fingerprints are %s and %s, want %s", Fingerprint(plain), Fingerprint(spelled), want)
	}
	if Fingerprint(zero) == Fingerprint(plain) {
		t.Error("a count of 0 has the fingerprint of none")
	}
}
