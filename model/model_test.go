package model

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/google/go-cmp/cmp"
)

func TestClusterSetOperations(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var all ClusterSet
	for i := range 80 {
		all = append(all, &Cluster{Name: fmt.Sprintf("c%02d", i), Index: i})
	}
	where := func(keep func(*Cluster) bool) ClusterSet {
		return slices.DeleteFunc(slices.Clone(all), func(c *Cluster) bool { return !keep(c) })
	}
	random := func() ClusterSet {
		odds := []int{0, 2, 50, 98, 100}[r.IntN(5)]
		return where(func(*Cluster) bool { return r.IntN(100) < odds })
	}
	for range 1000 {
		a := random()
		b := random()
		before := slices.Concat(a, b)
		for name, pair := range map[string][2]ClusterSet{
			"Union":     {a.Union(b), where(func(c *Cluster) bool { return slices.Contains(a, c) || slices.Contains(b, c) })},
			"Intersect": {a.Intersect(b), where(func(c *Cluster) bool { return slices.Contains(a, c) && slices.Contains(b, c) })},
			"Minus":     {a.Minus(b), where(func(c *Cluster) bool { return slices.Contains(a, c) && !slices.Contains(b, c) })},
		} {
			if !slices.Equal(pair[0], pair[1]) || !slices.Equal(before, slices.Concat(a, b)) {
				t.Fatalf("%s of %v and %v is %v", name, a.Names(), b.Names(), pair[0].Names())
			}
		}
	}
}

func TestABlobLikeAnotherHoldsItsOwnContent(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 1000 {
		like := NewBlob(bytes.Repeat([]byte("ab"), r.IntN(60)))
		from := r.IntN(len(like.data) + 1)
		data := slices.Replace(bytes.Clone(like.data), from, from+r.IntN(len(like.data)-from+1), bytes.Repeat([]byte{"abc"[r.IntN(3)]}, r.IntN(20))...)
		blob := NewBlobLike(like, data)
		if got, _ := blob.Bytes(); !bytes.Equal(got, data) || blob.Hash != Hash(plumbing.ComputeHash(plumbing.BlobObject, data)) {
			t.Fatalf("%q like %q reads as %q", data, like.data, got)
		}
	}
}

func TestFoldersHashAsInGit(t *testing.T) {
	file := NewBlob([]byte("x"))
	folder := NewDir([]Entry{{Name: "x", Blob: file}})
	dir := NewDir([]Entry{{Name: "prod", Dir: folder}, {Name: "prod.yaml", Blob: file}, {Name: "prod-eu", Dir: folder}})
	tree, encoded := object.Tree{Entries: []object.TreeEntry{
		{Name: "prod-eu", Mode: filemode.Dir, Hash: plumbing.Hash(folder.Hash)},
		{Name: "prod.yaml", Mode: filemode.Regular, Hash: plumbing.Hash(file.Hash)},
		{Name: "prod", Mode: filemode.Dir, Hash: plumbing.Hash(folder.Hash)},
	}}, &plumbing.MemoryObject{}
	if err := tree.Encode(encoded); err != nil || Hash(encoded.Hash()) != dir.Hash {
		t.Errorf("the hash is %s, and git's %s (%v)", dir.Hash, encoded.Hash(), err)
	}
	for path, want := range map[string]Hash{"prod/x": file.Hash, "prod-eu": folder.Hash, "prod.yaml": file.Hash, "prod.yaml/x": {}, "dev/x": {}} {
		if got, _ := dir.Find(path); got.Hash() != want {
			t.Errorf("Find(%q) has the hash %s, want %s", path, got.Hash(), want)
		}
	}

	var changes []string
	next := NewDir([]Entry{{Name: "prod", Blob: file}, {Name: "prod.yaml", Blob: NewBlob(nil)}, {Name: "prod-eu", Dir: folder}})
	_ = dir.Changes(next, func(path string, before, after *Blob) error {
		changes = append(changes, fmt.Sprint(path, " ", before != nil, " ", after != nil))
		return nil
	})
	if diff := cmp.Diff([]string{"prod false true", "prod.yaml true true", "prod/x true false"}, changes); diff != "" {
		t.Errorf("Changes (-want +got):\n%s", diff)
	}
}
