package gitbranch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/internal/treetest"
)

func TestCommitInEveryKindOfClone(t *testing.T) {
	origin, author := newOrigin(t)
	author.render(output("1").Tree())
	author.git("push", "origin", "rendered")
	for name, arrange := range map[string]func(t *testing.T, from repo) repo{
		"full":    func(_ *testing.T, from repo) repo { return from.clone() },
		"bare":    func(_ *testing.T, from repo) repo { return from.clone("--bare") },
		"shallow": func(_ *testing.T, from repo) repo { return from.clone("--depth=1", "--no-single-branch") },
		"sparse":  func(_ *testing.T, from repo) repo { return from.clone("--sparse") },
		"shared":  func(_ *testing.T, from repo) repo { return from.clone("--reference", from.dir) },
		"subfolder": func(t *testing.T, from repo) repo {
			return repo{t, filepath.Join(from.clone().dir, "fleet")}
		},
		"linked": func(t *testing.T, from repo) repo {
			linked := repo{t, filepath.Join(t.TempDir(), "linked")}
			from.clone().git("worktree", "add", "--detach", linked.dir)
			return linked
		},
		"maintained": func(t *testing.T, from repo) repo {
			r := from.clone()
			packs, _ := filepath.Glob(filepath.Join(r.dir, ".git/objects/pack/pack-*"))
			for _, path := range packs {
				check(t, os.Rename(path, filepath.Join(filepath.Dir(path), "loose"+strings.TrimPrefix(filepath.Base(path), "pack"))))
			}
			return r
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := arrange(t, repo{t, origin.dir})
			same(t, output("1"), treetest.Flatten(t, r.branch().Tree()))
			same(t, "", r.render(output("1").Tree()))
			same(t, r.render(output("2").Tree()), r.git("rev-parse", "rendered"))
			same(t, output("2"), r.rendered())
			same(t, origin.git("rev-parse", "rendered"), r.git("rev-parse", "rendered^"))
			r.fsck()
		})
	}
}

func TestPackIsReadByGitAndGoGit(t *testing.T) {
	r := newRepo(t)
	for _, setting := range []string{"a", "b"} {
		fleet := treetest.Fleet(12, setting)
		commit := r.render(fleet)
		r.fsck()
		want := treetest.Flatten(t, fleet)
		same(t, true, maps.Equal(want, treetest.Flatten(t, r.branch().Tree())))

		storage := filesystem.NewStorage(osfs.New(filepath.Join(r.dir, ".git")), cache.NewObjectLRUDefault())
		c, err := object.GetCommit(storage, plumbing.NewHash(commit))
		check(t, err)
		all, err := c.Files()
		check(t, err)
		got := files{}
		check(t, all.ForEach(func(f *object.File) (err error) {
			got[f.Name], err = f.Contents()
			return err
		}))
		same(t, true, maps.Equal(want, got))
	}
	// Git's own deltas have long chains, and here name their bases by hash.
	r.git("-c", "repack.useDeltaBaseOffset=false", "repack", "-adf")
	same(t, true, maps.Equal(treetest.Flatten(t, treetest.Fleet(12, "b")), treetest.Flatten(t, r.branch().Tree())))
}

func TestOnlyNewObjectsAreStored(t *testing.T) {
	r := newRepo(t)
	b := r.branch()
	var stored []int
	for _, setting := range []string{"a", "b", "a"} {
		objects := 0
		_, err := b.Commit(t.Context(), treetest.Fleet(300, setting), "Render", func(done, _ int) { objects = done })
		check(t, err)
		stored = append(stored, objects)
	}
	// Two trees for each cluster; the file, the lock, clusters/ and the root.
	same(t, []int{2*300 + 4, 0}, stored[1:])
	same(t, "3", r.git("rev-list", "--count", "rendered"))
	if size := r.packBytes(); size > 300*10<<10 {
		t.Errorf("300 clusters take %d bytes", size)
	}
	r.fsck()
}

func TestOtherPeoplesFilesStay(t *testing.T) {
	r := newRepo(t)
	want := files{"README.md": "r", "tools/run": "t", "clusters/README.md": "c", "clusters/.github/x": "x"}
	r.write(want)
	r.write(output("1"))
	r.git("add", ".")
	r.git("update-index", "--chmod=+x", "tools/run", "clusters/prod/ns/a.yaml")
	r.git("commit", "-m", "By hand")
	r.git("branch", "rendered")
	index, err := os.ReadFile(filepath.Join(r.dir, ".git/index"))
	check(t, err)

	tree := r.branch().Tree()
	same(t, "rendered:", tree.Location)
	same(t, output("1"), treetest.Flatten(t, tree))
	edited, err := tree.Clusters.Find("prod")
	check(t, err)
	same(t, r.git("rev-parse", "rendered:clusters/prod"), edited.Hash().String())

	_, err = r.branch().Commit(t.Context(), &model.Tree{Clusters: model.NewDir([]model.Entry{{Name: "moved", Dir: edited.Dir}})}, "", nil)
	wantError(t, err, "executable file")
	_, err = r.branch().Commit(t.Context(), files{"clusters/README.md/x": ""}.Tree(), "", nil)
	wantError(t, err, "move it away")

	r.render(&model.Tree{})
	same(t, want, r.rendered())
	same(t, r.git("ls-tree", "main", "tools/run"), r.git("ls-tree", "rendered", "tools/run"))
	now, _ := os.ReadFile(filepath.Join(r.dir, ".git/index"))
	same(t, index, now)
	r.fsck()
}

func TestOnlyTheUnitsOfAnEarlierReleaseAreRemoved(t *testing.T) {
	split := files{"fleetc.lock": "2\nunits:\n  enabled: true", "units/prod/web/ns/a.yaml": "1"}
	r := newRepo(t)
	r.commit("Render", split)
	r.git("branch", "rendered")
	same(t, split, treetest.Flatten(t, r.branch().Tree()))
	r.render(output("1").Tree())
	same(t, "", r.rendered()["units/prod/web/ns/a.yaml"])
	r.fsck()

	r = newRepo(t)
	r.commit("By hand", files{"units/prod/mine": "m"})
	r.git("branch", "rendered")
	r.render(output("1").Tree())
	same(t, output("1"), treetest.Flatten(t, r.branch().Tree()))
	same(t, "m", r.rendered()["units/prod/mine"])
}

func TestLocalAndTrackingBranch(t *testing.T) {
	origin, author := newOrigin(t)
	same(t, false, author.branch().Exists())
	publish := func(version string) {
		author.render(output(version).Tree())
		author.git("push", "origin", "rendered")
	}
	publish("1")
	r := origin.clone()
	expect := func(version, location string, diverged bool) {
		t.Helper()
		r.git("fetch")
		b := r.branch()
		same(t, fmt.Sprint(version, location, diverged), fmt.Sprint(treetest.Flatten(t, b.Tree())["fleetc.lock"], b.Tree().Location, b.diverged))
	}
	expect("1", "origin/rendered:", false)
	r.git("branch", "rendered", "origin/rendered")
	publish("2")
	expect("2", "origin/rendered:", false)
	r.render(output("mine").Tree())
	expect("mine", "rendered:", false)
	publish("3")
	expect("3", "origin/rendered:", true)
	_, err := r.branch().Commit(t.Context(), output("4").Tree(), "", nil)
	wantError(t, err, "git branch --delete --force rendered")
}

func TestRefusals(t *testing.T) {
	_, r := newOrigin(t)
	ctx := t.Context()
	tree := output("new").Tree()
	for _, name := range []string{"", "-f", "--upload-pack=x", "a b", "a:b", "*", "HEAD", "a..b", "@{-1}"} {
		_, err := r.open().Branch(ctx, name, "origin")
		wantError(t, err, "cannot be the name")
		wantError(t, r.open().Fetch(ctx, name, "rendered"), "cannot be the name")
	}

	absent := r.branch()
	r.render(output("1").Tree())
	stale := r.branch()
	tip := r.render(output("2").Tree())
	for _, b := range []*Branch{absent, stale} {
		_, err := b.Commit(ctx, tree, "", nil)
		wantError(t, err, "moved during the render")
	}
	_, err := r.branch().Commit(ctx, files{"clusters/a/.git/config": ""}.Tree(), "", nil)
	wantError(t, err, `clusters/a: ".git" cannot be`)

	cancelled, cancel := context.WithCancel(ctx)
	_, err = r.branch().Commit(cancelled, output("3").Tree(), "", func(int, int) { cancel() })
	cancel()
	same(t, true, errors.Is(err, context.Canceled))
	leftovers, _ := filepath.Glob(filepath.Join(r.dir, ".git/objects/pack/tmp*"))
	same(t, nil, leftovers)

	r.git("worktree", "add", filepath.Join(t.TempDir(), "linked"), "rendered")
	_, err = r.branch().Commit(ctx, tree, "", nil)
	wantError(t, err, "is checked out in")
	same(t, tip, r.git("rev-parse", "rendered"))

	r.write(files{".git/refs/heads/broken": ""})
	_, err = r.open().Branch(ctx, "broken", "")
	wantError(t, err, "damaged")
	_, err = Open(ctx, newRepo(t, "--object-format=sha256").dir)
	wantError(t, err, "only sha1")
	outside := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(outside))
	_, err = Open(ctx, outside)
	wantError(t, err, "not in a git repository")
}

func TestMissingObjectIsNotAnAbsentFile(t *testing.T) {
	origin, author := newOrigin(t)
	author.render(output("lock").Tree())
	author.git("push", "origin", "rendered")
	r := origin.clone("--filter=blob:none")
	_, err := r.branch().Tree().Lock.Bytes()
	wantError(t, err, "partial")

	r = origin.clone("--filter=tree:0")
	_, err = r.open().Branch(t.Context(), "rendered", "origin")
	wantError(t, err, "partial")
	old, err := r.open().Revision(t.Context(), "HEAD^")
	check(t, err)
	_, err = fs.Stat(old, "fleet/app.yaml")
	wantError(t, err, "partial")
	same(t, false, errors.Is(err, fs.ErrNotExist))
}

func TestIdentityAndSigning(t *testing.T) {
	r := newRepo(t)
	same(t, "fleetc <fleetc@localhost> N", r.git("log", "-1", "--format=%an <%ae> %G?", r.render(output("1").Tree())))

	key := filepath.Join(t.TempDir(), "key")
	if err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run(); err != nil {
		t.Skip("ssh-keygen:", err)
	}
	public, err := os.ReadFile(key + ".pub")
	check(t, err)
	check(t, os.WriteFile(key+".allowed", append([]byte("bot@example.com "), public...), 0o600))
	for name, value := range map[string]string{
		"user.name": "Bot", "user.email": "bot@example.com", "commit.gpgSign": "yes",
		"gpg.format": "ssh", "user.signingKey": key, "gpg.ssh.allowedSignersFile": key + ".allowed",
	} {
		r.git("config", name, value)
	}
	same(t, "Bot <bot@example.com> G", r.git("log", "-1", "--format=%an <%ae> %G?", r.render(output("2").Tree())))
}

// BenchmarkCommit times Open, Branch and Commit, git's processes included.
func BenchmarkCommit(b *testing.B) {
	for _, clusters := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(clusters), func(b *testing.B) {
			fleet := treetest.Fleet(clusters, "a")
			b.Run("cold", func(b *testing.B) { benchmarkCommit(b, &model.Tree{}, fleet) })
			b.Run("unchanged", func(b *testing.B) { benchmarkCommit(b, fleet, fleet) })
			b.Run("one-edit", func(b *testing.B) { benchmarkCommit(b, treetest.Fleet(clusters, "b"), fleet) })
		})
	}
}

func benchmarkCommit(b *testing.B, previous, next *model.Tree) {
	b.ReportAllocs()
	var r repo
	for b.Loop() {
		b.StopTimer()
		r = newRepo(b)
		r.render(previous)
		b.StartTimer()
		r.render(next)
	}
	b.ReportMetric(float64(r.packBytes())/(1<<20), "MiB-packed")
}
