package yaml

import (
	"testing"

	"github.com/fleetc/fleetc/model"
)

func TestValuesKnowTheirStyle(t *testing.T) {
	for written, want := range map[string]model.Style{
		"x": 0, "80": 0, "1.5": 0, "true": 0, "null": 0, "[a]": 0, "{<<: *m, c: d}": 0,
		"": model.Blank, "'x'": model.Quoted, `"80"`: model.Quoted, "|\n  x": model.Quoted, "*q": model.Quoted,
		">\n  x": model.Quoted | model.Folded,
		"yes":    model.Irregular, "0644": model.Irregular, "1.0": model.Irregular, "~": model.Irregular,
		"!!str 1": model.Irregular, "{b: }": model.Irregular, "{c: d, <<: *m}": model.Irregular,
	} {
		if got := mustParse(t, "m: &m {b: &q 'x'}\na: "+written+"\n").Get("a").Style; got != want {
			t.Errorf("%q has style %b, want %b", written, got, want)
		}
		fast := new(fastParser).parse(section{[]byte("a: " + written + "\n"), 1})
		if fast != nil && fast.Get("a").Style != want {
			t.Errorf("to the fast parser, %q has style %b, want %b", written, fast.Get("a").Style, want)
		}
	}
}
