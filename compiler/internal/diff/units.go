package diff

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/layout"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// differingUnits returns the units of a cluster that differ, and what changes in how
// an agent syncs those that stay.
func differingUnits(cluster pair) (pairs []pair, err error) {
	olds, err := model.UnitFolders(cluster.before.Dir)
	if err != nil {
		return nil, err
	}
	if len(olds) == 1 && olds[0].Name == "" {
		pairs = append(pairs, pair{before: olds[0]})
		cluster.before = model.Entry{}
	}
	entries, err := differingEntries(cluster)
	if err != nil {
		return nil, err
	}
	var lists []pair
	for _, p := range entries {
		if !p.isFile() && p.path != model.FluxDir {
			pairs = append(pairs, pair{unit: p.path, before: p.before, after: p.after})
			continue
		}
		files, err := differingFiles(p)
		if err != nil {
			return nil, err
		}
		lists = append(lists, files...)
	}
	for _, list := range lists {
		changed, err := differingSyncs(list)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, changed...)
	}
	// The other files only list the units, so alone they are a hand edit, unless they are new.
	root, err := cluster.before.Dir.Find(model.FluxDir)
	if len(pairs) == 0 && root.Dir != nil && cluster.after.Dir != nil {
		return lists, err
	}
	return pairs, err
}

// differingSyncs returns the Kustomizations or Applications of the units that stay, where
// those change: that is how a new order or a new setting shows.
func differingSyncs(p pair) (pairs []pair, err error) {
	if p.before.Blob == nil || p.after.Blob == nil {
		return nil, nil
	}
	olds, err := syncsOf(p.path, p.before.Blob)
	if err != nil {
		return nil, err
	}
	news, err := syncsOf(p.path, p.after.Blob)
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

// syncsOf returns the text of each object that a file has for the units.
func syncsOf(name string, blob *model.Blob) (map[string]bool, error) {
	documents := map[string]bool{}
	if name != model.ArgoCDFile {
		data, err := blob.Bytes()
		for document := range bytes.SplitSeq(data, []byte("---\n")) {
			documents[string(document)] = true
		}
		return documents, err
	}
	data, err := blob.Bytes()
	list, _ := yaml.ParseValue(data) // only a hand edit is at fault, and then the whole file is shown
	for _, item := range list.AsList() {
		const application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s}\nspec: %s\n"
		documents[fmt.Sprintf(application, item.Get("unit"), item.Get("spec"))] = true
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
		if root, _ := parse(blob); root.Get("metadata", "name") != nil { // it is in memory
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
