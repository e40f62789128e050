package directory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/internal/treetest"
)

type files = treetest.Files

var check, wantError = treetest.Check, treetest.WantError

var (
	before = files{
		"fleetc.lock": "1", ".fleetc/runs/a/x": "x",
		"clusters/prod/ns/same": "s", "clusters/prod/ns/edited": "1", "clusters/prod/ns/dropped": "d", "clusters/prod/emptied/f": "f",
		"clusters/prod/to-folder": "f", "clusters/prod/to-file/f": "f", "clusters/gone/ns/f": "f",
	}
	after = files{
		"fleetc.lock":           "2",
		"clusters/prod/ns/same": "s", "clusters/prod/ns/edited": "2", "clusters/prod/ns/added": "",
		"clusters/prod/to-folder/f": "f", "clusters/prod/to-file": "f", "clusters/prod-eu/ns/f": "f",
	}
	split = files{
		"fleetc.lock":            "3\nunits:\n  enabled: true\n",
		"units/prod/web/ns/same": "s", "units/prod/kustomization.yaml": "k", "units/prod-eu/web/ns/f": "f",
	}
	foreign = files{"README.md": "r", "docs/a": "a", "clusters/README.md": "c", "clusters/.git/HEAD": "h"}
)

func join(all ...files) files {
	joined := files{}
	for _, some := range all {
		maps.Copy(joined, some)
	}
	return joined
}

func populate(t *testing.T, content files) string {
	dir := t.TempDir()
	for path, data := range content {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o777))
		check(t, os.WriteFile(filepath.Join(dir, path), []byte(data), 0o666))
	}
	return dir
}

// onDisk lists files, and also links and empty folders, so that any leftover shows.
func onDisk(t *testing.T, dir string) files {
	t.Helper()
	found := files{}
	disk := os.DirFS(dir)
	check(t, fs.WalkDir(disk, ".", func(path string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case e.Type().IsRegular():
			data, err := fs.ReadFile(disk, path)
			found[path] = string(data)
			return err
		case !e.IsDir():
			found[path] = "(link)"
		default:
			if entries, _ := fs.ReadDir(disk, path); len(entries) == 0 && path != "." {
				found[path] = "(empty)"
			}
		}
		return err
	}))
	return found
}

func same(t *testing.T, want, got files) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("files (-want +got):\n%s", diff)
	}
}

func open(t testing.TB, dir string) *Output {
	t.Helper()
	o, err := Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { o.Close() })
	return o
}

func write(t testing.TB, dir string, tree *model.Tree) (changed bool) {
	t.Helper()
	o := open(t, dir)
	changed, err := o.Write(t.Context(), tree, nil)
	check(t, errors.Join(err, o.Close()))
	return changed
}

func read(t *testing.T, dir string) files {
	t.Helper()
	tree, err := Read(t.Context(), dir)
	check(t, err)
	return treetest.Flatten(t, tree)
}

func link(t *testing.T, target, name string) {
	check(t, os.MkdirAll(filepath.Dir(name), 0o777))
	if err := os.Symlink(target, name); err != nil {
		t.Skip(err)
	}
}

func TestWriteTouchesOnlyWhatChanged(t *testing.T) {
	dir := populate(t, join(before, foreign))
	check(t, os.MkdirAll(filepath.Join(dir, "clusters/prod-eu/empty"), 0o777))
	kept := filepath.Join(dir, "clusters/prod/ns/same")
	was, err := os.Stat(kept)
	check(t, err)
	if first, second := write(t, dir, after.Tree()), write(t, dir, after.Tree()); !first || second {
		t.Errorf("changed = %v, then %v; want true, then false", first, second)
	}
	same(t, join(after, foreign), onDisk(t, dir))
	if is, err := os.Stat(kept); err != nil || !os.SameFile(was, is) || !is.ModTime().Equal(was.ModTime()) {
		t.Errorf("an unchanged file was rewritten (%v)", err)
	}
	tree, err := Read(t.Context(), dir)
	check(t, err)
	if tree.Clusters.Hash != after.Tree().Clusters.Hash || tree.Location != dir+string(filepath.Separator) {
		t.Errorf("read hash %s at %q", tree.Clusters.Hash, tree.Location)
	}
}

func TestHeldContentCanMove(t *testing.T) {
	dir := populate(t, before)
	o := open(t, dir)
	held, err := o.Tree().Clusters.Find("gone")
	check(t, err)
	var progress [2]int
	next := &model.Tree{Clusters: model.NewDir([]model.Entry{{Name: "moved", Dir: held.Dir}})}
	_, err = o.Write(t.Context(), next, func(done, total int) { progress = [2]int{done, total} })
	check(t, err)
	same(t, files{"clusters/moved/ns/f": "f"}, onDisk(t, dir))
	if progress != [2]int{5, 5} {
		t.Errorf("progress ended at %v", progress)
	}
	_, err = o.Write(t.Context(), &model.Tree{}, nil)
	check(t, err)
	same(t, files{}, onDisk(t, dir))
}

func TestNothingIsLeftWithoutAWrite(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "a", "b")
	same(t, files{}, read(t, dir))
	check(t, open(t, dir).Close())
	same(t, files{}, onDisk(t, parent))

	o := open(t, dir)
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := o.Write(ctx, after.Tree(), func(int, int) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled Write returned %v", err)
	}
	cancel()
	check(t, o.Close())
	same(t, files{}, onDisk(t, parent))
}

// From the nth change on every change fails, as if the process had died there.
func TestFailureAtEveryStep(t *testing.T) {
	for name, change := range map[string]struct{ old, next files }{
		"first render": {files{}, after},
		"update":       {before, after},
		"migration":    {split, after},
	} {
		t.Run(name, func(t *testing.T) {
			for n := int64(1); ; n++ {
				dir := populate(t, change.old)
				o := open(t, dir)
				var changes atomic.Int64
				o.beforeChange = func() error {
					if changes.Add(1) >= n {
						return errors.New("no space left")
					}
					return nil
				}
				if _, err := o.Write(t.Context(), change.next.Tree(), nil); err == nil {
					same(t, change.next, onDisk(t, dir))
					break
				}
				check(t, o.Close())
				checkRecovery(t, dir, change.old, change.next)
			}
		})
	}
}

func checkRecovery(t *testing.T, dir string, old, next files) {
	wreck := onDisk(t, dir)
	for path, data := range wreck {
		was, isOld := old[path]
		is, isNew := next[path]
		if whole := isOld && data == was || isNew && data == is || data == "(empty)"; !whole && !strings.HasPrefix(path, ".fleetc") {
			t.Fatalf("%s holds %q", path, data)
		}
	}
	seen := read(t, dir)
	if !maps.Equal(seen, old) {
		same(t, next, seen)
	}
	o := open(t, dir)
	same(t, seen, treetest.Flatten(t, o.Tree()))
	check(t, o.Close())
	same(t, wreck, onDisk(t, dir))

	third := files{"fleetc.lock": "3", "clusters/prod/ns/edited": "3", "clusters/gone/ns/f": "f"}
	write(t, dir, third.Tree())
	same(t, third, onDisk(t, dir))
}

func TestForeignUnitsAreNoOutput(t *testing.T) {
	for _, theirs := range []files{{"units/prod/web/a": "a"}, {"units/backup.service": "b"}, {"units": "a file"}} {
		dir := populate(t, join(before, theirs))
		same(t, before, read(t, dir))
		write(t, dir, after.Tree())
		same(t, join(after, theirs), onDisk(t, dir))
	}
}

func TestCarriageReturnsOfACheckoutAreNoChange(t *testing.T) {
	written := files{"fleetc.lock": "a\nb\n", "clusters/prod/ns/f": "c\nd\n", ".fleetc/objects/x": "e\n"}
	checkedOut := files{}
	for path, text := range written {
		checkedOut[path] = strings.ReplaceAll(text, "\n", "\r\n")
	}
	dir := populate(t, checkedOut)
	same(t, written, read(t, dir))
	write(t, dir, written.Tree())
	same(t, checkedOut, onDisk(t, dir))
}

func TestRendersTakeTurns(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	var renders sync.WaitGroup
	for i := range 8 {
		renders.Go(func() {
			o, err := Open(t.Context(), dir)
			if err != nil {
				t.Error(err)
				return
			}
			defer o.Close()
			if i%2 == 1 {
				return // as when compiling fails
			}
			tally := treetest.Flatten(t, o.Tree())["fleetc.lock"] + "x"
			if _, err := o.Write(t.Context(), files{"fleetc.lock": tally}.Tree(), nil); err != nil {
				t.Error(err)
			}
		})
	}
	renders.Wait()
	same(t, files{"fleetc.lock": "xxxx"}, onDisk(t, dir))
}

func TestLinksAreNeverFollowed(t *testing.T) {
	for place, refusal := range map[string]string{
		"clusters": "symbolic link", ".fleetc": "symbolic link", ".fleetc/staging": "symbolic link", "fleetc.lock": "symbolic link",
		"clusters/prod": "move it away", "clusters/prod/ns": "", "clusters/prod/ns/edited": "", "clusters/prod/other": "",
	} {
		t.Run(place, func(t *testing.T) {
			dir := populate(t, files{"docs/edited": "mine"})
			link(t, strings.Repeat("../", strings.Count(place, "/"))+"docs", filepath.Join(dir, place))
			want := onDisk(t, dir)
			o, err := Open(t.Context(), dir)
			if err == nil {
				defer o.Close()
				_, err = o.Write(t.Context(), after.Tree(), nil)
			}
			if refusal != "" {
				wantError(t, err, refusal)
			} else {
				check(t, err)
				want = join(after, files{"docs/edited": "mine"})
			}
			same(t, want, onDisk(t, dir))
		})
	}
}

func TestBadJournalIsRefused(t *testing.T) {
	texts := []string{"", "fleetc journal 2\nend\n", journalHeader + "remove \"clusters/a\"\n"}
	for _, path := range []string{"docs", "docs/a", "clusters", "clusters/../docs", "../x", "clusters/.git", ".fleetc/staging/0", "clusters/link/a", "units/mine"} {
		texts = append(texts, string(journal{{remove: true, path: path}}.encode()))
	}
	for _, text := range texts {
		dir := populate(t, files{journalPath: text, "docs/a": "a", "units/mine/a": "a"})
		link(t, "../docs", filepath.Join(dir, "clusters/link"))
		if _, err := Open(t.Context(), dir); err == nil {
			t.Errorf("the journal %q was accepted", text)
		}
	}
}

func TestBadTreeWritesNothing(t *testing.T) {
	for path, want := range map[string]string{
		"clusters/a/../x": `".." cannot be`, "clusters/prod/.git/x": `".git" cannot be`,
		"clusters/file": "not a cluster folder", ".fleetc/journal": "reserved",
	} {
		dir := populate(t, before)
		_, err := open(t, dir).Write(t.Context(), join(after, files{path: ""}).Tree(), nil)
		wantError(t, err, want)
		same(t, before, onDisk(t, dir))
	}
}

func BenchmarkFolder(b *testing.B) {
	fleet := treetest.Fleet(100, "")
	parent := b.TempDir()
	n := 0
	fresh := func() string {
		n++
		return filepath.Join(parent, fmt.Sprint(n))
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			write(b, fresh(), fleet)
		}
	})
	dir := fresh()
	write(b, dir, fleet)
	b.Run("unchanged", func(b *testing.B) {
		for b.Loop() {
			write(b, dir, fleet)
		}
	})
}
