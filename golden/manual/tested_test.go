package manual

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// testFiles are those that say what is expected. Recorded cases and released outputs
// are only input, and golden/e2e is not run by `go test ./...`.
var testFiles = []string{
	"{cmd,compiler,model,renderers}/**/*_test.go",
	"{cmd,compiler,model,renderers}/**/testdata/*.txtar",
	"golden/commands/*.txtar",
	"golden/released/*_test.go",
	"golden/recorded/*.txt",
}

var (
	// A code with a hyphen is told by that. A plain word must stand as a diagnostic
	// prints it, or alone in quotes.
	mention = regexp.MustCompile(`[a-z]+(?:-[a-z]+)+|\[[a-z]+\\?\]|"[a-z]+"`)
	// A comment expects nothing, and a script's "!" or a waiver expects silence.
	expectsNothing = regexp.MustCompile(`^\s*(#|//|! )|\{code: `)
)

func TestEveryDiagnosticIsTested(t *testing.T) {
	expected := map[string]bool{}
	root := os.DirFS(repository)
	note := func(path string, _ fs.DirEntry) error {
		text, err := fs.ReadFile(root, path)
		for line := range strings.Lines(string(text)) {
			if expectsNothing.MatchString(line) {
				continue
			}
			for _, code := range mention.FindAllString(line, -1) {
				expected[strings.Trim(code, `[]\"`)] = true
			}
		}
		return err
	}
	for _, pattern := range testFiles {
		if err := doublestar.GlobWalk(root, pattern, note); err != nil {
			t.Fatal(err)
		}
	}
	reported := reportedCodes(t)
	for _, code := range slices.Sorted(maps.Keys(reported)) {
		if !expected[code] {
			t.Errorf("no test expects %s, which %s reports", code, slices.Sorted(maps.Values(reported[code])))
		}
	}
}
