package compiler

import (
	"slices"

	"github.com/fleetc/fleetc/model"
)

// watches returns all that a render could look up in a dump: what is wanted, what
// is delivered, and what is on its way out.
func (c *compilation) watches() (watches []model.Watch) {
	h := c.input.History
	places := map[model.ID]int{}
	watch := func(id model.ID, clusters model.ClusterSet, version func() string) {
		i, seen := places[id]
		if !seen {
			i, places[id], watches = len(watches), len(watches), append(watches, model.Watch{ID: id})
		}
		w := &watches[i]
		if w.Clusters = w.Clusters.Union(clusters.Intersect(c.input.Fleet.All)); w.Version == "" {
			w.Version = version()
		}
	}
	versionOf := func(root *model.Value) string { return model.NewObject(root).Version }
	for _, b := range c.result.Bindings {
		for _, d := range slices.Concat(b.Wanted, b.Deliveries) {
			watch(d.ID, d.Clusters, func() string { return versionOf(d.Variants[0].Origin.Root()) })
		}
		for _, eviction := range slices.Concat(b.Previous.Evictions, b.Next.Evictions) {
			if len(b.Objects) > 0 {
				watch(b.Key, model.ClusterSet{eviction.Cluster}, func() string { return b.Objects[0].Version })
			}
		}
		for _, w := range b.Previous.Withdrawn {
			watch(w.Object, w.Clusters, func() string { return w.Version })
		}
		for _, run := range b.Runs {
			for id, files := range run.Pending {
				for _, f := range files {
					watch(id, f.Clusters, func() string { return versionOf(h.Root(h.Stored(f.Blob))) })
				}
			}
		}
	}
	for id, clusters := range h.Delivered() {
		watch(id, clusters, func() string { return versionOf(h.Root(h.File(id, clusters[0]))) })
	}
	watches = slices.DeleteFunc(watches, func(w model.Watch) bool { return len(w.Clusters) == 0 || w.Version == "" })
	slices.SortFunc(watches, func(a, b model.Watch) int { return a.Compare(b.ID) })
	return watches
}
