package reports

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fleetc/fleetc/model"
)

func TestMarkdownKeepsTextAsText(t *testing.T) {
	for _, tt := range []struct{ got, want string }{
		{codeSpan("a`b"), "``a`b``"},
		{codeSpan("`a"), "`` `a ``"},
		{codeSpan("a\n# b"), "`a\\n# b`"},
		{markdownProse("it follows Role a/@team, for <img src=x> and www.example.com (twice)."), "it follows Role `a/@team,` for `<img` `src=x>` and `www.example.com` (twice)."},
		{codeBlock("  ", "diff", []string{"+```", "+a\rb"}), "  ````diff\n  +```\n  +a\\u000db\n  ````\n"},
	} {
		if tt.got != tt.want {
			t.Errorf("got %q, want %q", tt.got, tt.want)
		}
	}
}

func TestLongMarkdownIsCutBetweenEntries(t *testing.T) {
	on := model.Reach{Clusters: model.ClusterSet{{Name: "paris"}}}
	d := &model.Diff{Counts: model.DiffCounts{Removed: 1, Changed: 500, Files: 501, Clusters: 1, Fleet: 1}}
	d.Removals = []model.DiffRemoval{{Objects: []model.ID{{Kind: "Namespace", Name: "shop"}}, From: on, State: model.RemovalBlocked, Cause: "a typo"}}
	for i := range 500 {
		field := model.FieldChange{Field: "data.text", Op: model.FieldAdded, Lines: []string{"+" + strings.Repeat("é", 5000), "+end"}}
		d.Changes = append(d.Changes, model.Change{
			Fields: []model.FieldChange{field}, Groups: []model.ChangeGroup{{Objects: []model.ID{{Kind: "ConfigMap", Name: fmt.Sprint("c", i)}}, On: on}},
		})
	}
	var b strings.Builder
	if err := DiffMarkdown(&b, d); err != nil {
		t.Fatal(err)
	}
	text := b.String()
	shown := strings.Count(text, "- `ConfigMap")
	if len(text) >= 65_536 || shown < 100 || strings.Count(text, "+end\n    ```\n") != shown {
		t.Errorf("%d bytes, with %d entries, of which %d are whole", len(text), shown, strings.Count(text, "+end\n"))
	}
	for _, want := range []string{"**BLOCKED:** `Namespace shop`", fmt.Sprintf(`Entries left out: %d under "Changed".`, 500-shown), "501 files on 1 of 1 cluster.**\n"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing", want)
		}
	}
}

func TestDiffInColour(t *testing.T) {
	on := model.Reach{Clusters: model.ClusterSet{{Name: "paris"}}}
	d := &model.Diff{Removals: []model.DiffRemoval{{Objects: []model.ID{{Kind: "Role", Name: "\x1b[2J"}}, From: on, State: model.RemovalBlocked}}}
	var b strings.Builder
	if err := Diff(&b, d, true); err != nil {
		t.Fatal(err)
	}
	if want := "\x1b[31m  [BLOCKED] Role \\u001b[2J from paris\x1b[0m\n"; !strings.Contains(b.String(), want) {
		t.Errorf("%q is not in %q", want, b.String())
	}
}
