package layout

import (
	"strings"
	"testing"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/internal/treetest"
)

func TestValidName(t *testing.T) {
	for want, names := range map[bool][]string{
		true:  {"a.yaml", "_cluster", ".gitkeep", "git", "gateway_a.yaml", "é"},
		false: {"", ".", "..", "a/b", `a\b`, "a\x00", ".git", ".GIT", ".git. ", "GIT~1", ".git::$INDEX_ALLOCATION", "\u200c.g\ufeffit", strings.Repeat("a", 256)},
	} {
		for _, name := range names {
			if got := validName(name); got != want {
				t.Errorf("validName(%q) = %v, want %v", name, got, want)
			}
		}
	}
}

func TestEntriesRefusesWhatGitWould(t *testing.T) {
	for want, dir := range map[string]*model.Dir{
		`two entries are named "a"`: treetest.Files{"a": "", "a.yaml": "", "a/b": ""}.Dir(),
		"empty folder":              model.NewDir(nil),
		"either a file or a folder": model.NewDir([]model.Entry{{Name: "a"}}),
	} {
		_, err := Entries(dir)
		treetest.WantError(t, err, want)
	}
}
