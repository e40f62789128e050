package amend

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

var entries = []string{"{name: a}", `{name: "{b,c}"}`}

const (
	head  = "apiVersion: fleetc.dev/v1\nkind: Config\n"
	block = "  - {name: a}\n  - {name: \"{b,c}\"}\n"
	flow  = `{name: a}, {name: "{b,c}"}`
)

var layouts = []struct{ name, before, after string }{
	{"only comments", "# ours\n", "# ours\n" + head + "allowRemovals:\n" + block},
	{"no key", head + "# the end\n", head + "# the end\nallowRemovals:\n" + block},
	{"no final newline", head + "strict: true", head + "strict: true\nallowRemovals:\n" + block},
	{"document markers", "---\n" + head + "...\n", "---\n" + head + "allowRemovals:\n" + block + "...\n"},
	{"no value", "allowRemovals: # none\n" + head, "allowRemovals: # none\n" + block + head},
	{"null", "allowRemovals: ~\n" + head, "allowRemovals:\n" + block + head},
	{"empty list", head + "allowRemovals: [] # none\n", head + "allowRemovals: # none\n" + block},
	{
		"block list",
		"allowRemovals:\n  # old\n  - name: x # why\n    kind: Job\n\n# identity\n" + head,
		"allowRemovals:\n  # old\n  - name: x # why\n    kind: Job\n" + block + "\n# identity\n" + head,
	},
	{
		"block list that is not indented",
		head + "allowRemovals:\n-\n  name: x\n",
		head + "allowRemovals:\n-\n  name: x\n- {name: a}\n- {name: \"{b,c}\"}\n",
	},
	{"flow list", head + "allowRemovals: [{name: é}] # x\n", head + "allowRemovals: [" + flow + ", {name: é}] # x\n"},
	{
		"flow list on several lines",
		head + "allowRemovals: [ # all\n  {name: x}\n]\n",
		head + "allowRemovals: [ # all\n  {name: a},\n  {name: \"{b,c}\"},\n  {name: x}\n]\n",
	},
	{"flow map", "{kind: Config}\n", "{allowRemovals: [" + flow + "], kind: Config}\n"},
	{"flow map with null", "{out: é, allowRemovals: null}\n", "{out: é, allowRemovals: [" + flow + "]}\n"},
	{"JSON", "{\n\t\"allowRemovals\": []\n}\n", "{\n\t\"allowRemovals\": [" + flow + "]\n}\n"},
	{"indented", " kind: Config\n", " kind: Config\n allowRemovals:\n   - {name: a}\n   - {name: \"{b,c}\"}\n"},
}

func TestLayoutAndEncodingAreKept(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for name, save := range map[string]func(string) string{
		"plain":           func(text string) string { return text },
		"CRLF":            crlf,
		"byte-order mark": func(text string) string { return "\uFEFF" + crlf(text) },
		"UTF-16": func(text string) string {
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return saved
		},
	} {
		for _, tt := range layouts {
			t.Run(name+"/"+tt.name, func(t *testing.T) {
				got, err := editBytes([]byte(save(tt.before)), func(text string) (string, error) {
					return add(text, "allowRemovals", entries)
				})
				if diff := cmp.Diff(save(tt.after), string(got)); diff != "" || err != nil {
					t.Errorf("%v (-want +got):\n%s", err, diff)
				}
			})
		}
	}
}

func TestAListThatIsUsedTwiceIsLeftAlone(t *testing.T) {
	const text = "allowRemovals: &both\n  - {name: x}\nother: *both\n"
	path := filepath.Join(t.TempDir(), "fleetc.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	err := Removals(path, entries)
	if got, _ := os.ReadFile(path); err == nil || string(got) != text {
		t.Errorf("the error is %v, and the file is\n%s", err, got)
	}
}
