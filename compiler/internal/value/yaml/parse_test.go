package yaml

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/model"
)

func mustParse(t testing.TB, text string) *model.Value {
	t.Helper()
	v, err := ParseValue([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return v
}

// placed lists every key and value below v with its position.
func placed(v *model.Value) []string {
	if v == nil {
		return nil
	}
	lines := []string{strings.TrimSpace(fmt.Sprintf("%d:%d %s %s", v.Pos.Line, v.Pos.Col, v.Type, v.Text))}
	for _, item := range v.Items {
		lines = append(lines, placed(item)...)
	}
	for _, f := range v.Fields {
		lines = append(append(lines, fmt.Sprintf("%d:%d key %s", f.Line, f.Col, f.Key)), placed(f.Value)...)
	}
	return lines
}

// read returns a file's documents, and its diagnostics with their related places.
func read(text string) (documents []Document, reported []string) {
	var diags model.Diagnostics
	if file := NewFile("f", []byte(text), &diags); file != nil {
		documents = Parse(file, &diags)
	}
	for _, d := range diags.Sorted() {
		reported = append(reported, d.String())
		for _, related := range d.Related {
			reported = append(reported, related.Pos.String())
		}
	}
	return documents, reported
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "a: |\n  é😀/\nb: [1]\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, text := range map[string]string{
		"clean":              clean,
		"CRLF":               crlf,
		"byte-order mark":    "\uFEFF" + clean,
		"UTF-16 LE":          inUTF16("\uFEFF"+crlf, binary.LittleEndian),
		"UTF-16 BE":          inUTF16("\uFEFF"+clean, binary.BigEndian),
		"no final newline":   "b: [1]\na: |\n  é😀/",
		"empty documents":    "---\n# nothing\n--- # here\n" + clean + "...\n---\nnull\n---",
		"concatenated marks": "\uFEFF# one\n---\n\uFEFF" + clean,
		"version directive":  "%YAML 1.2\n---\n" + clean,
		"anchors":            "<<: [&x {b: [1]}, {b: 2}, *x]\na: >\n  é😀/\n",
		"JSON":               "{\n\t\"b\": [1.0],\n\t\"a\": \"\\u00e9\\ud83d\\ude00\\/\\n\"\n}",
	} {
		t.Run(name, func(t *testing.T) {
			documents, reported := read(text)
			if len(reported) > 0 || len(documents) != 1 || documents[0].Root.String() != `{"a":"é😀/\n","b":[1]}` {
				t.Errorf("got %v and %q", documents, reported)
			}
		})
	}
}

func TestDocumentsKnowTheirTextAndPositions(t *testing.T) {
	documents, _ := read("--- # one\n# c\né: [x]\n---\nb: &n 1\na: *n\n...\n{\"é\": null}\n\t[true]")
	var got [][]string
	for _, d := range documents {
		got = append(got, append([]string{string(d.Text)}, placed(d.Root)...))
	}
	want := [][]string{
		{"# c\né: [x]\n", "3:1 a map", "3:1 key é", "3:4 a list", "3:5 a string x"},
		{"b: &n 1\na: *n\n", "5:1 a map", "6:1 key a", "6:4 a number 1", "5:1 key b", "5:4 a number 1"},
		{`{"é": null}`, "8:1 a map", "8:2 key é", "8:7 null"},
		{"[true]", "9:2 a list", "9:3 a boolean true"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestScalarsMeanWhatTheyMeanToKubectl(t *testing.T) {
	scalars := strings.Fields(`yes No ON off y N tRue 0755 0o17 0x1F 0b101 0b-1 -0b11 08 1e3 1E+3 1_000 1_ _1 +1 -1 1.10 .5 5. ._5 .5_0 1e-7 1e21
		706798e8 1e999 0x1p4 12:30 2024-01-02 2024-01-02T03:04:05Z 1.2.3 9223372036854775807 99999999999999999999 = inf +nan`)
	scalars = append(scalars, "!!str 1", `!!int "7"`, "!!float 1", "!!bool yes", "!!binary aGk=", "!!binary /w==", "!!timestamp 2024-01-02")
	texts := []string{"a: 18446744073709551615", "a: ~", "a: !\nb:\n! c: d\n", "a: ! # none\n", "a:\n- !\n-\n", "a: Null", "a: <<", `"<<": 1`, "a: &k b\n*k : c", "<<: {a: 1}\n<<: {a: 2}", "a: 1\n<<: {a: 2}"}
	for _, scalar := range scalars {
		texts = append(texts, "a: "+scalar, scalar+": a")
	}
	for _, text := range texts {
		want, err := sigsyaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		spelled := strings.NewReplacer(`\u003c`, "<", `\ufffd`, "\uFFFD").Replace(string(want))
		if got := mustParse(t, text).String(); got != spelled {
			t.Errorf("%q is %s, want %s", text, got, spelled)
		}
	}
}

func TestMistakesAreNamedAtTheirLine(t *testing.T) {
	const (
		template = `error[template]: "{{ }}" is a Helm or Go template, not YAML`
		misfit   = "error[syntax]: the line does not fit into the map or list above it"
		tab      = "error[syntax]: the line is indented with a tab"
		fence    = "error[syntax]: this is a Markdown code fence, not YAML"
		conflict = "error[syntax]: this is a marker of an unresolved git conflict"
		oddSpace = "error[syntax]: this looks like a space, but is the character "
	)
	for text, want := range map[string][]string{
		"a:\n\tb: 1\n":                             {"f:2:1: " + tab},
		"a:\n  b: x\n  \tc: 1\n":                   {"f:3:3: " + tab},
		"x: 1\na:\n  b: 1\n  c: 2\n d: 3\n":        {"f:5:2: " + misfit},
		"a:\n  - b\n  - c\n  d: 1\ne: 2\n":         {"f:4:3: " + misfit},
		"  a: 1\nb: 2\n":                           {"f:2:1: " + misfit},
		"a: 1\n  b: run `x`\n":                     {"f:2:3: error[syntax]: a key cannot start here"},
		"{\n // c\n \"a\": 1\n}\n":                 {"f:2:2: error[syntax]: neither YAML nor JSON has comments that start with //"},
		"a: 1\n/* c */\nb: 2\n":                    {"f:2:1: error[syntax]: neither YAML nor JSON has comments that start with /*"},
		"a: `x`\n":                                 {"f:1:4: error[syntax]: there is a stray backtick"},
		"a: 1\n  b: 2\n":                           {"f:2:3: error[syntax]: a key cannot start here"},
		"a: 1\nb:2\nc: 3\n":                        {`f:2:1: error[syntax]: the line is neither "key: value" nor a list item`},
		"a: 1\nb: 'x\nc: 3\nd: 4\n":                {"f:2:1: error[syntax]: a quote is opened and never closed"},
		"a: 1\nb: [x, y\nc: 3\nd: 4\n":             {"f:2:1: error[syntax]: a bracket is not closed, or a comma or value is missing"},
		"a: 1\nb: \x1b\nc: 2\n":                    {"f:2:1: error[syntax]: the line has a control character"},
		"```yaml\na: 1\n---\nb: 1\n```\n":          {"f:1:1: " + fence, "f:5:1: " + fence},
		"a: 1\nb: \"x\"`\n":                        {"f:2:7: error[syntax]: there is a stray backtick"},
		"a:\n  name: {{ .Values.x }}\n":            {"f:2:9: " + template},
		"a: 1\nb: {{ .x }}-web\nc: 1\n":            {"f:2:4: " + template},
		"{{- if .x }}\na: 1\n{{- end }}\n":         {"f:1:1: " + template},
		"{{ if .x }}\n\na: 1\n{{ end }}\n":         {"f:1:1: " + template},
		"a:\n  b: 1\n  {{- toYaml . }}\n":          {"f:3:3: " + template},
		"a: 1\n<<<<<<< HEAD\nb: 1\n=======\n":      {"f:2:1: " + conflict},
		"a: 1\nb: 2\na: 3\n":                       {`f:3:1: error[duplicate-key]: the key "a" is repeated`, "f:1:1"},
		"1: a\n\"1\": b\n":                         {`f:2:1: error[duplicate-key]: the key "1" is repeated`, "f:1:1"},
		`{"a": 1, "a": 2}`:                         {`f:1:10: error[duplicate-key]: the key "a" is repeated`, "f:1:2"},
		"{}\n{\"a\": 1e999}":                       {"f:2:7: error[invalid-value]: the number is out of range"},
		"{\"a\": 1}\n{\n\t\"a\": 1\n\t\"b\": 2\n}": {"f:4:2: error[syntax]: the JSON cannot go on with this character"},
		"{\n\t\"a\": [1\n":                         {"f:2:2: error[syntax]: the JSON ends before all its brackets and quotes are closed"},
		"a: 1\npassword: *hunter2\n":               {`f:2:1: error[syntax]: "*" starts an alias, but the document has no such anchor before it`},
		"password: !hunter2\n":                     {`f:1:11: error[ignored-tag]: the word that starts with "!" is a YAML tag, and would be lost from the value`},
		"a: !!int hunter2\n":                       {"f:1:4: error[invalid-value]: the value does not fit its tag !!int"},
		"a: .inf\n":                                {"f:1:4: error[invalid-value]: infinity and NaN cannot be sent to Kubernetes"},
		"a: &x [*x]\n":                             {"f:1:8: error[syntax]: an alias stands inside the value that it refers to"},
		"null: a\n":                                {"f:1:1: error[syntax]: the key is read as null, which Kubernetes cannot take"},
		"[a]: b\n":                                 {"f:1:1: error[syntax]: a list cannot be a key"},
		"<<: a\n":                                  {`f:1:1: error[syntax]: "<<" merges a map or a list of maps, and nothing else`},
		"--- a: 1\n":                               {`f:1:4: error[syntax]: only a comment may follow the document separator "---"`},
		"a: 1\nb: caf\xe9\n":                       {"f:2:7: error[encoding]: the file is neither valid UTF-8 nor valid UTF-16"},
		"\xff\xfea\x00\x00\xd8":                    {"f:1:2: error[encoding]: the file is neither valid UTF-8 nor valid UTF-16"},
		"PK\x03\x04\x00":                           {"f:1:5: error[encoding]: the file is binary, or UTF-16 without a byte-order mark"},
		"a:\n\u00a0\u00a0b: 1\n":                   {"f:2:1: " + oddSpace + "U+00A0"},
		"a: 1\nb:\u3000x\nc: 1\n":                  {"f:2:3: " + oddSpace + "U+3000"},
		"a: x\u00a0y\nb: |\n  \u00a0text\n":        nil,
		"a: 1\n<<: {a: 2}\n": {
			`f:1:1: warning[merge-order]: the key "a" is overwritten by the merge below it, as in kubectl; kustomize would keep it`, "f:2:1",
		},
	} {
		_, got := read(text)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(n int, inner string) string { return strings.Repeat("[", n) + inner + strings.Repeat("]", n) }
	laughs := "k0: &k0 [a, a]\n"
	for i := range 60 {
		laughs += fmt.Sprintf("k%d: &k%[1]d [*k%d, *k%[2]d]\n", i+1, i)
	}
	const deep = "nested more than 500 deep"
	for _, tt := range []struct{ name, text, want string }{
		{"size", strings.Repeat("#", MaxFileSize+1), "larger than 64 MiB"},
		{"values", nested(1, strings.Repeat("a,", maxValues)), "more than 4000000 values"},
		{"documents", strings.Repeat("{}\n", maxDocuments+1), "more than 100000 documents"},
		{"aliases", laughs, "expand to more than 16 MiB"},
		{"flow", nested(maxDepth+1, "a"), deep},
		{"JSON", nested(maxDepth+1, "1"), deep},
		{"block", strings.Repeat("- ", maxDepth+1) + "a", deep},
		{"beyond the library's own", nested(20_000, ""), deep},
		{"through aliases", "a: &a " + nested(300, "") + "\nb: " + nested(300, "*a"), deep},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if _, got := read(tt.text); len(got) != 1 || !strings.Contains(got[0], "error[limit]") || !strings.HasSuffix(got[0], tt.want) {
				t.Errorf("got %q, want one limit error that ends %q", got, tt.want)
			}
		})
	}
	for _, inner := range []string{"1", "a", "&x a"} {
		mustParse(t, nested(maxDepth, inner))
	}
}

func TestParseValueTakesOneDocument(t *testing.T) {
	for text, want := range map[string]string{
		"":                  "null",
		`"\/"`:              `"/"`,
		"a: 1\n---\nb: 2\n": "there is more than one document",
		"a: 1\na: 2\n":      `line 2: the key "a" is repeated`,
	} {
		v, err := ParseValue([]byte(text))
		got := v.String()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestKeysOfFleetcsOwnDocumentsAreAsSpelled(t *testing.T) {
	const keys = "vars: {N: 1, NO: 2, ON: 3, 007: 4, null: 5}\n"
	got := mustParse(t, keys+"apiVersion: fleetc.dev/v1\n").Get("vars").String()
	if want := `{"007":4,"N":1,"NO":2,"ON":3,"null":5}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := mustParse(t, "apiVersion: v1\nON: 3\n").Get("true"); got == nil {
		t.Error("in any other document, ON is to be read as kubectl reads it")
	}
}
