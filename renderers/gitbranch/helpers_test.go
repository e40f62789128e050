package gitbranch

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/internal/treetest"
)

type files = treetest.Files

var check, wantError = treetest.Check, treetest.WantError

// TestMain hides the user's git configuration and environment.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if upper := strings.ToUpper(name); strings.HasPrefix(upper, "GIT_") || strings.HasSuffix(upper, "_PROXY") || upper == "EMAIL" || upper == "SSH_ASKPASS" {
			os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0", "XDG_CONFIG_HOME": os.DevNull} {
		os.Setenv(name, value)
	}
	m.Run()
}

// A repo is a folder that tests run the real git in.
type repo struct {
	t   testing.TB
	dir string
}

func (r repo) git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-C", r.dir, "-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "gc.auto=0"}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s%s", args, err, out, stderr.String())
	}
	return strings.TrimSpace(string(out))
}

func newRepo(t testing.TB, flags ...string) repo {
	r := repo{t, t.TempDir()}
	r.git(append([]string{"init", "-b", "main"}, flags...)...)
	return r
}

// newOrigin returns a bare repository with two commits, and a clone to add more from.
func newOrigin(t *testing.T) (origin, author repo) {
	origin = newRepo(t, "--bare")
	origin.git("config", "uploadpack.allowFilter", "true")
	author = origin.clone()
	author.git("symbolic-ref", "HEAD", "refs/heads/main")
	author.commit("Begin", files{"fleet/app.yaml": "0", "docs/guide.md": "guide"})
	author.commit("Add the app", files{"fleet/app.yaml": "1"})
	author.git("push", "-u", "origin", "main")
	return origin, author
}

func (r repo) clone(flags ...string) repo {
	clone := repo{r.t, r.t.TempDir()}
	clone.git(append(append([]string{"clone", "--no-local"}, flags...), r.dir, ".")...)
	return clone
}

func (r repo) write(content files) {
	for path, data := range content {
		check(r.t, os.MkdirAll(filepath.Dir(filepath.Join(r.dir, path)), 0o777))
		check(r.t, os.WriteFile(filepath.Join(r.dir, path), []byte(data), 0o666))
	}
}

func (r repo) commit(subject string, content files) {
	r.write(content)
	r.git("add", ".")
	r.git("commit", "--allow-empty", "-m", subject)
}

func (r repo) hook(name, script string) {
	check(r.t, os.MkdirAll(filepath.Join(r.dir, "hooks"), 0o777))
	check(r.t, os.WriteFile(filepath.Join(r.dir, "hooks", name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
}

func (r repo) open() *Repository {
	r.t.Helper()
	opened, err := Open(r.t.Context(), r.dir)
	check(r.t, err)
	r.t.Cleanup(func() { opened.Close() })
	return opened
}

func (r repo) branch() *Branch {
	r.t.Helper()
	b, err := r.open().Branch(r.t.Context(), "rendered", "origin")
	check(r.t, err)
	return b
}

func (r repo) render(tree *model.Tree) (commit string) {
	r.t.Helper()
	commit, err := r.branch().Commit(r.t.Context(), tree, "Render", nil)
	check(r.t, err)
	return commit
}

// rendered returns the files of the output branch as git sees them.
func (r repo) rendered() files {
	const ref = "rendered"
	shown := files{}
	for path := range strings.SplitSeq(r.git("ls-tree", "-r", "--full-tree", "--name-only", ref), "\n") {
		shown[path] = r.git("cat-file", "blob", ref+":"+path)
	}
	return shown
}

func (r repo) fsck() { r.git("fsck", "--strict", "--full") }

func (r repo) packBytes() (size int64) {
	packs := os.DirFS(filepath.Join(r.dir, ".git/objects/pack"))
	names, _ := fs.Glob(packs, "*")
	for _, name := range names {
		info, err := fs.Stat(packs, name)
		check(r.t, err)
		size += info.Size()
	}
	return size
}

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func output(version string) files {
	return files{
		"fleetc.lock": version, ".fleetc/runs/a/x": "x",
		"clusters/prod/ns/a.yaml": version, "clusters/prod/ns/empty": "", "clusters/prod-eu/ns/a.yaml": "same",
	}
}
