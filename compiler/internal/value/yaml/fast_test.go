package yaml

import (
	"bytes"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	goyaml "go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/model"
)

// common are documents that the fast parser must read by itself.
var common = []string{
	"a: 1\nb:\n  c: yes\n  d:\n  - x\n  -\n  - - y\n    - z\ne:\n",
	"# head\n\nb: x # note\n  # more\na:   # none\n\n    -   k: v\n        l: ~\n",
	"a: [1, 'b', {c: d, \"e\": [], 9: {}}, http://x/y#z, -1,]\n",
	"{a: b}\n",
	"é: {ü: ß, 日本: [語, x]}\nz: é #é\n",
	"a: 'it''s'\nb: \"\\t\\\"\\u00e9\\xe9\\\\\"\nc: 'a\\b'\n'd e': \"\"\n",
	"a: one\n  two\n\n  - three\nb:\n  'four  \n\n  five\n  six'\n",
	"a: |\n  x\n\n   \ty\n  # z\n \n# c\nb: |-\n x\nc:\n- |+\n  x\n\n",
	"80: a\ntrue: b\n1.5: c\n",
}

// checkFast holds the fast parser to the library, and reports whether it read the text.
func checkFast(t *testing.T, text string) bool {
	t.Helper()
	s := section{[]byte(text + "\n"), 7}
	for line := range bytes.Lines(s.text) {
		if isSeparator(line) {
			return false
		}
	}
	got := new(fastParser).parse(s)
	if got == nil {
		return false
	}
	var diags model.Diagnostics
	want := (&reader{diags: &diags}).readWithLibrary(s)
	if len(diags) > 0 {
		t.Fatalf("the fast parser reads %q, but the library says: %s", text, diags[0].Message)
	}
	if diff := cmp.Diff(placed(want), placed(got)); diff != "" {
		t.Fatalf("%q (-library +fast):\n%s", text, diff)
	}
	return true
}

// checkKubectl holds values to those of kubectl's library, wherever both have one.
func checkKubectl(t *testing.T, text string) {
	t.Helper()
	// Unlike kubectl, its library neither cuts streams nor reads JSON as JSON.
	// The syntax tree has no trace of the tag "!".
	if strings.Contains(text, "---") || strings.Contains(text, "...") || strings.ContainsAny(text, "!\r\u0085\u2028\u2029\uFEFF") {
		return
	}
	got, err := ParseValue([]byte(text))
	if err != nil {
		return
	}
	data, err := sigsyaml.YAMLToJSON([]byte(strings.TrimSuffix(text, "\n") + "\n"))
	if err != nil {
		return
	}
	if want := mustParse(t, string(data)); !want.Equal(got) {
		t.Fatalf("%q is %s, but to kubectl %s", text, got, want)
	}
}

func TestFastParserReadsCommonYAML(t *testing.T) {
	for _, text := range append(common, string(deployment(t))) {
		if !checkFast(t, text) {
			t.Errorf("%q is left to the library", text)
		}
	}
}

func TestParsersAgreeOnMutations(t *testing.T) {
	pieces := strings.Split("\n|\n |\n  | |  |\t|- |-|:|: |#| #|'|\"|\\|[|]|{|}|,|?|&a |*a|<<|>|%|é|a|0|.|~|k: ", "|")
	pieces = append(pieces, "|", "|-\n")
	random := rand.New(rand.NewPCG(1, 2))
	read := 0
	for range mutations {
		text := common[random.IntN(len(common))]
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text) + 1)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		if checkFast(t, text) {
			read++
		}
		checkKubectl(t, text)
	}
	if read < mutations/10 {
		t.Errorf("the fast parser read only %d of %d mutations", read, mutations)
	}
}

const mutations = 5000

func FuzzParse(f *testing.F) {
	for _, text := range append(common, "a: &x {b: 1}\nc: {<<: *x}\n---\nd: >\n e\n", `{"a": [1e3, "\ud83d\ude00"]} {}`) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkFast(t, text)
		checkKubectl(t, text)
		var diags model.Diagnostics
		if file := NewFile("f", []byte(text), &diags); file != nil {
			for _, doc := range Parse(file, &diags) {
				if written := Append(nil, doc.Root); !mustParse(t, string(written)).Equal(doc.Root) {
					t.Fatalf("%s is written as %q", doc.Root, written)
				}
			}
		}
	})
}

func deployment(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/deployment.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return withLineFeeds(data)
}

func BenchmarkParse(b *testing.B) {
	data := deployment(b)
	file := &model.File{Text: data}
	for _, parser := range []struct {
		name  string
		parse func() error
	}{
		{"fleetc", func() error { Parse(file, new(model.Diagnostics)); return nil }},
		{"yaml.v3", func() error { return goyaml.Unmarshal(data, new(goyaml.Node)) }},
		{"sigs.k8s.io", func() error { _, err := sigsyaml.YAMLToJSON(data); return err }},
	} {
		b.Run(parser.name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				if err := parser.parse(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
