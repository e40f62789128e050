package diff

import (
	"bytes"
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/layout"
	"github.com/fleetc/fleetc/model"
)

// differingUnits returns the folders of a cluster that have namespaces in them. A
// side without units has one, which is the cluster's own.
func (c *comparison) differingUnits(cluster pair) ([]pair, error) {
	var whole, root pair
	if c.from.Units == nil {
		whole.before = cluster.before
	} else {
		root.before = cluster.before
	}
	if c.plan.Tree.Units == nil {
		whole.after = cluster.after
	} else {
		root.after = cluster.after
	}
	entries, err := differingEntries(root)
	if err != nil {
		return nil, err
	}
	var pairs, rootFiles []pair
	if !whole.isFile() {
		pairs = append(pairs, whole)
	}
	for _, p := range entries {
		if !p.isFile() {
			pairs = append(pairs, pair{unit: p.path, before: p.before, after: p.after})
			continue
		}
		rootFiles = append(rootFiles, p)
		changed, err := differingDocuments(p)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, changed...)
	}
	// The files of the root only list the units, so alone they are a hand edit.
	if len(pairs) == 0 && root.before.Dir != nil && root.after.Dir != nil {
		return rootFiles, nil
	}
	return pairs, nil
}

// differingDocuments returns the Flux Kustomizations of the units that stay, where
// those change: that is how a new order of units shows.
func differingDocuments(p pair) (pairs []pair, err error) {
	if p.before.Blob == nil || p.after.Blob == nil {
		return nil, nil
	}
	olds, err := documentsOf(p.before.Blob)
	if err != nil {
		return nil, err
	}
	news, err := documentsOf(p.after.Blob)
	before := byPath(olds, news)
	after := byPath(news, olds)
	for _, path := range slices.Sorted(maps.Keys(after)) {
		if before[path] != nil {
			pairs = append(pairs, pair{
				path:   path,
				before: model.Entry{Blob: before[path]},
				after:  model.Entry{Blob: after[path]},
			})
		}
	}
	return pairs, err
}

func documentsOf(blob *model.Blob) (map[string]bool, error) {
	data, err := blob.Bytes()
	documents := map[string]bool{}
	for document := range bytes.SplitSeq(data, []byte("---\n")) {
		documents[string(document)] = true
	}
	return documents, err
}

// byPath returns the objects among the documents that the other side lacks.
func byPath(documents, other map[string]bool) map[string]*model.Blob {
	blobs := map[string]*model.Blob{}
	for document := range documents {
		if other[document] {
			continue
		}
		blob := model.NewBlob([]byte(document))
		if root, _ := parse(blob); root != nil { // it is in memory
			blobs[layout.Path(model.NewObject(root).ID)] = blob
		}
	}
	return blobs
}

// joinAcrossUnits makes one file of two where an object leaves one unit of a
// cluster and arrives in another.
func joinAcrossUnits(files []file) (joined []file) {
	var paths groups[string, []file]
	for _, f := range files {
		if f.before != nil && f.after != nil {
			joined = append(joined, f)
			continue
		}
		same := paths.at(f.path, nil)
		*same = append(*same, f)
	}
	for _, same := range paths.list {
		joined = append(joined, joinPath(same)...)
	}
	return joined
}

// joinPath takes the files of one path, each of which either leaves or arrives.
func joinPath(files []file) []file {
	type sides struct{ leaving, arriving *file }
	byCluster := map[*model.Cluster]sides{}
	var clusters []*model.Cluster
	for i, f := range files {
		clusters = append(clusters, f.on...)
		for _, c := range f.on {
			s := byCluster[c]
			if f.after == nil {
				s.leaving = &files[i]
			} else {
				s.arriving = &files[i]
			}
			byCluster[c] = s
		}
	}
	var joined groups[sides, file]
	for _, c := range model.NewClusterSet(clusters...) {
		s := byCluster[c]
		f := joined.at(s, file{path: files[0].path})
		f.on = append(f.on, c)
		if s.leaving != nil {
			f.before = s.leaving.before
			f.oldUnit = s.leaving.oldUnit
		}
		if s.arriving != nil {
			f.after = s.arriving.after
			f.newUnit = s.arriving.newUnit
		}
	}
	return joined.list
}

// regroups reports whether the object stays on the clusters, in another unit.
func (f file) regroups() bool { return f.before != nil && f.after != nil && f.oldUnit != f.newUnit }

func (c *comparison) listRegroupings() {
	type change struct{ from, to string }
	type story struct {
		change
		on setKey
	}
	var stories groups[story, model.Regrouping]
	for _, o := range c.objects {
		var changes groups[change, []file]
		for _, f := range o.files {
			if f.regroups() {
				same := changes.at(change{f.oldUnit, f.newUnit}, nil)
				*same = append(*same, f)
			}
		}
		for _, same := range changes.list {
			on := c.fleet.where(same, file.regroups)
			first := model.Regrouping{On: c.fleet.reach(on), From: same[0].oldUnit, To: same[0].newUnit}
			r := stories.at(story{change{first.From, first.To}, keyOf(on)}, first)
			r.Objects = append(r.Objects, o.ID)
		}
	}
	c.diff.Regroupings = stories.list
}

// withUnits returns the sorted names, with those of the units that have the object
// on any of the clusters, or had it where it leaves.
func (o *object) withUnits(names []string, clusters model.ClusterSet) []string {
	for _, f := range o.files {
		name := f.newUnit
		if f.after == nil {
			name = f.oldUnit
		}
		i, known := slices.BinarySearch(names, name)
		if name != "" && !known && len(f.on.Intersect(clusters)) > 0 {
			names = slices.Insert(names, i, name)
		}
	}
	return names
}
