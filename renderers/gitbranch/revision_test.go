package gitbranch

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"
)

// stage adds an entry of any mode, which not every file system could hold.
func (r repo) stage(mode, path, content string) {
	r.write(files{".git/scratch": content})
	r.git("update-index", "--add", "--cacheinfo", mode+","+r.git("hash-object", "-w", ".git/scratch")+","+path)
}

func TestRevision(t *testing.T) {
	r := newRepo(t)
	r.commit("Files", files{"prod/a.yaml": "a", "prod-eu/b.yaml": "b", "prod.yaml": "", "prod/deep/c.yaml": "c"})
	r.stage("120000", "prod-eu/link", "../prod/a.yaml")
	r.git("commit", "-m", "Link")
	r.git("tag", "-am", "Tag", "v1")
	for path, target := range map[string]string{"deep": "prod/deep", "through": "deep/../a.yaml", "out": "../x", "absolute": "/x", "loop": "loop"} {
		r.stage("120000", path, target)
	}
	r.git("update-index", "--add", "--cacheinfo", "160000,"+r.git("rev-parse", "HEAD")+",module")
	r.git("commit", "-m", "Oddities")

	plain, err := r.open().Revision(t.Context(), "v1")
	check(t, err)
	check(t, fstest.TestFS(plain, "prod/a.yaml", "prod-eu/link", "prod/deep/c.yaml"))

	odd, err := r.open().Revision(t.Context(), "main")
	check(t, err)
	for path, want := range map[string]string{"prod-eu/link": "a", "deep/c.yaml": "c", "through": "a"} {
		data, err := fs.ReadFile(odd, path)
		check(t, err)
		same(t, want, string(data))
	}
	for path, want := range map[string]error{
		"none": fs.ErrNotExist, "prod.yaml/x": fs.ErrNotExist, "../x": fs.ErrInvalid,
		"out": errLinkOut, "absolute": errLinkOut, "loop": errLinkLoop, "module": errSubmodule, "module/x": errSubmodule,
	} {
		if _, err := odd.Open(path); !errors.Is(err, want) {
			t.Errorf("Open(%q) = %v, want %v", path, err, want)
		}
	}
	for ref, want := range map[string]string{"nope": "has no commit", "main~9": "has no commit", "v1..main": "has no commit", "--all": "cannot name", "^main": "cannot name"} {
		_, err := r.open().Revision(t.Context(), ref)
		wantError(t, err, want)
	}
}
