// Package schedule is the toolkit that decides which clusters receive an object
// and with how many replicas. Filters drop clusters, scores rank the rest, and
// replicas are divided among those taken.
//
// It knows no dialect's types, does no I/O and never modifies its arguments.
// The same fleet gives the same decision, whatever order its files were in.
package schedule

import (
	"fmt"
	"slices"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
	"github.com/fleetc/fleetc/model/words"
)

// A Fleet is the inventory, indexed so that a question that a thousand policies
// ask is answered once. It is safe for concurrent use.
type Fleet struct {
	All model.ClusterSet
	// Restricted holds the clusters that may turn a placement away whatever it
	// asks for: they have taints, are not ready, or list their APIs or namespaces.
	// Filters need to look at no others.
	Restricted model.ClusterSet

	size     int // one more than the greatest Index
	byName   map[string]*model.Cluster
	names    func() *words.Speller
	labels   func() *LabelIndex
	parsed   parallel.Memo[string, *Selector]
	matching parallel.Memo[string, model.ClusterSet]
	domains  parallel.Memo[string, domains]
	free     parallel.Memo[string, []int64]
}

// NewFleet indexes the clusters of an inventory.
func NewFleet(all model.ClusterSet) *Fleet {
	f := &Fleet{All: all, byName: make(map[string]*model.Cluster, len(all))}
	for _, c := range all {
		f.byName[c.Name] = c
		f.size = c.Index + 1
	}
	f.Restricted = all.Filter(func(c *model.Cluster) bool {
		unfit := c.Readiness != model.Ready || c.Deleting
		listsWhatItHas := c.APIs != nil || c.Namespaces != nil
		return len(c.Taints) > 0 || unfit || listsWhatItHas
	})
	f.names = sync.OnceValue(func() *words.Speller { return words.NewSpeller(all.Names()) })
	f.labels = sync.OnceValue(func() *LabelIndex {
		sets := make([]map[string]string, len(all))
		for i, c := range all {
			sets[i] = c.Labels
		}
		return NewLabelIndex(sets)
	})
	return f
}

// Named returns the clusters of the names, and warns of each that the inventory
// lacks. list is where the names are written.
func (f *Fleet) Named(d *decode.Decoder, list *model.Value) model.ClusterSet {
	var found []*model.Cluster
	for i, name := range list.AsList() {
		if c := f.byName[name.Text]; c != nil {
			found = append(found, c)
			continue
		}
		// The decoder would search the whole list for each name.
		diag := d.Warnf(list, "unknown-cluster", unknownCluster, name.Text)
		diag.Field += fmt.Sprintf("[%d]", i)
		if name.Pos.File != nil {
			diag.Pos = name.Pos
		}
		diag.Hint = f.names().Suggest(name.Text)
	}
	return model.NewClusterSet(found...)
}

// Cluster returns the cluster of that name, or else warns and returns nil.
func (f *Fleet) Cluster(d *decode.Decoder, name *model.Value) *model.Cluster {
	c := f.byName[name.Text]
	if c == nil {
		d.Warnf(name, "unknown-cluster", unknownCluster, name.Text).Hint = f.names().Suggest(name.Text)
	}
	return c
}

const unknownCluster = "cluster %q is not in the inventory"

// Matching returns the clusters whose labels satisfy s, which is all for nil.
func (f *Fleet) Matching(s *Selector) model.ClusterSet {
	if s == nil {
		return f.All
	}
	return f.matching.Get(s.text, func() (matching model.ClusterSet) {
		for i := range f.labels().Matching(s) {
			matching = append(matching, f.All[i])
		}
		if len(matching) == len(f.All) {
			return f.All
		}
		return slices.Clip(matching)
	})
}

// WarnUnmatched warns if no cluster at all satisfies s, which is written at at.
func (f *Fleet) WarnUnmatched(d *decode.Decoder, at *model.Value, s *Selector) {
	if len(f.Matching(s)) == 0 {
		d.Warnf(at, "no-match", "no cluster has the labels %s", s).Hint = f.labels().NearMiss(s)
	}
}

// WarnUnlabelled warns if no cluster has the label that the string key names.
func (f *Fleet) WarnUnlabelled(d *decode.Decoder, key *model.Value) {
	if labels := f.labels(); labels.byKey[key.Text] == nil {
		d.Warnf(key, "no-match", "no cluster has the label %s", key.Text).Hint = labels.keys().Suggest(key.Text)
	}
}
