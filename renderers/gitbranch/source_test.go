package gitbranch

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func sameSource(t *testing.T, want, got *Source) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(Source{})); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func TestSource(t *testing.T) {
	origin, _ := newOrigin(t)
	for _, tt := range []struct {
		name                string
		arrange             func(r repo)
		uncommitted, absent []string
	}{
		{"changes elsewhere do not count", func(r repo) { r.write(files{"docs/guide.md": "x", "new.yaml": ""}) }, nil, nil},
		{"files that are not read do not count", func(r repo) { r.write(files{"fleet/notes.txt": ""}) }, nil, nil},
		{"modified and untracked", func(r repo) { r.write(files{"fleet/app.yaml": "x", "fleet/a b/c.yaml": ""}) }, []string{"fleet/a b/c.yaml", "fleet/app.yaml"}, nil},
		{"deleted", func(r repo) { check(r.t, os.Remove(filepath.Join(r.dir, "fleet/app.yaml"))) }, []string{"fleet/app.yaml"}, nil},
		{"ignored", func(r repo) { r.write(files{".gitignore": "local", "fleet/local/x.yaml": ""}) }, []string{"fleet/local/x.yaml"}, nil},
		{"hidden from status", func(r repo) {
			r.git("update-index", "--assume-unchanged", "fleet/app.yaml")
			r.write(files{"fleet/app.yaml": "x"})
		}, []string{"fleet/app.yaml"}, nil},
		{"sparse with the source", func(r repo) { r.git("sparse-checkout", "set", "fleet") }, nil, nil},
		{"sparse without it", func(r repo) { r.git("sparse-checkout", "set", "--sparse-index", "docs") }, nil, []string{"fleet/app.yaml"}},
		{"submodule not checked out", func(r repo) {
			r.git("update-index", "--add", "--cacheinfo", "160000,"+r.git("rev-parse", "HEAD")+",fleet/base")
		}, []string{"fleet/base"}, []string{"fleet/base"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := repo{t, origin.dir}.clone()
			tt.arrange(r)
			got, err := r.open().Source(t.Context(), Inputs{
				Paths: []string{filepath.Join(r.dir, "fleet"), origin.dir},
				Reads: func(path string, isDir bool) bool { return isDir || filepath.Ext(path) == ".yaml" },
			})
			check(t, err)
			sameSource(t, &Source{
				commit: r.git("rev-parse", "HEAD"), Branch: "main", subject: "Add the app", author: "Ada <ada@example.com>",
				uncommitted: tt.uncommitted, absent: tt.absent,
			}, got)
		})
	}
}

func TestSourceBeforeTheFirstCommit(t *testing.T) {
	r := newRepo(t)
	r.write(files{"a.yaml": ""})
	got, err := r.open().Source(t.Context(), Inputs{Paths: []string{r.dir}})
	check(t, err)
	sameSource(t, &Source{Branch: "main", uncommitted: []string{"a.yaml"}}, got)
	same(t, "Render uncommitted source\n", got.Message("", ""))
}

func TestMessageOfDirtySource(t *testing.T) {
	source := Source{commit: "0123456789", subject: "Scale up", author: "Ada <ada@example.com>", uncommitted: []string{"a"}}
	same(t, `Render 0123456 with uncommitted changes: Scale up

2 changed

Source-Commit: 0123456789
Source-Dirty: true
Co-authored-by: Ada <ada@example.com>
`, source.Message("2 changed\n", ""))
}

func TestTheMessageOfAStepCreditsNoCommit(t *testing.T) {
	source := &Source{commit: "1234567890", subject: "Fix a typo", author: "A <a@example.com>"}
	same(t, `Render 1234567: Next step of the rollout of shop

1 changed

An earlier render began it. The sources are now at: Fix a typo

Source-Commit: 1234567890
`, source.Message(AsStep("shop", "1 changed"), ""))
}
