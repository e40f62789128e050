package model

import (
	"bytes"
	"cmp"
	"slices"
)

// Releases up to 3ceea1a wrote two other trees, which this file presents as today's:
//
//	clusters/<cluster>/<namespace>/         without units
//	units/<cluster>/<unit>/<namespace>/     with them
//
// Nothing writes either. The next render replaces them.

// UnitsDir is the top folder of the second.
const UnitsDir = "units"

// OwnsUnits reports whether the units/ beside a lock, which may be nil, is fleetc's.
// Beside any other lock, a folder of that name is someone else's.
func OwnsUnits(lock *Blob) (bool, error) {
	if lock == nil {
		return false, nil
	}
	text, err := lock.Bytes()
	owns := bytes.Contains(text, []byte("\nunits:\n  enabled: true")) ||
		bytes.Contains(text, []byte("\nunits:\r\n  enabled: true"))
	return owns, err
}

// ClusterFolders returns the folder that has one for each cluster.
func (t *Tree) ClusterFolders() *Dir { return cmp.Or(t.Units, t.Clusters) }

// UnitFolders returns the units in a cluster's folder. One that was written without
// units is its own only unit, and that has no name.
func UnitFolders(cluster *Dir) ([]Entry, error) {
	entries, err := cluster.Entries()
	if err != nil || cluster == nil {
		return nil, err
	}
	listsUnits := func(e Entry) bool { return e.Name == FluxDir || e.Name == "units.yaml" }
	if !slices.ContainsFunc(entries, listsUnits) {
		return []Entry{{Dir: cluster}}, nil
	}
	isNoUnit := func(e Entry) bool { return e.Dir == nil || e.Name == FluxDir }
	return slices.DeleteFunc(slices.Clone(entries), isNoUnit), nil
}

// NeedsMigration reports whether the output has one of the earlier trees.
func (t *Tree) NeedsMigration() (bool, error) {
	clusters, err := t.ClusterFolders().Entries()
	if err != nil || len(clusters) == 0 {
		return false, err
	}
	root, err := clusters[0].Dir.Find(FluxDir)
	return root.Dir == nil, err
}
