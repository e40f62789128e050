// Package expect has what the golden tests share.
package expect

import (
	"flag"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fleetc/fleetc/model"
)

var update = flag.Bool("update", false, "rewrite the expected files")

// Now is the time of each render.
var Now = time.Date(2026, 1, 2, 15, 0, 0, 0, time.UTC)

// File fails the test unless the file holds got. With -update it writes the file.
func File(t *testing.T, path string, got []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, got, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

// Settled fails the test if a second render has changed the output of the first.
func Settled(t *testing.T, first, second *model.Tree) {
	t.Helper()
	if diff := cmp.Diff(Files(t, first), Files(t, second)); diff != "" {
		t.Errorf("a second render changes the output (-first +second):\n%s", diff)
	}
}

// Files returns all of a tree's files by path.
func Files(t *testing.T, tree *model.Tree) (all []txtar.File) {
	t.Helper()
	add := func(prefix string) func(string, *model.Blob, *model.Blob) error {
		return func(path string, _, blob *model.Blob) error {
			data, err := blob.Bytes()
			all = append(all, txtar.File{Name: prefix + path, Data: data})
			return err
		}
	}
	var none *model.Dir
	for _, err := range []error{
		add(model.LockFile)("", nil, tree.Lock),
		none.Changes(tree.State, add(model.StateDir+"/")),
		none.Changes(tree.Clusters, add(model.ClustersDir+"/")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return all
}
