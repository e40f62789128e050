package guard

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// renames returns the dropped clusters that a new one is like, and advice on them.
// Approving a rename as a removal would empty the folder that the live cluster syncs.
func (g *judge) renames(dropped model.ClusterSet) (renamed model.ClusterSet, advice string) {
	arrived := g.in.Fleet.All.Filter(func(c *model.Cluster) bool {
		_, known := g.in.Previous.Lock.Folders[c]
		return !known
	})
	if len(arrived) == 0 {
		return nil, ""
	}
	var steps []string
	for _, old := range dropped[:min(shown, len(dropped))] {
		if like := g.mostLike(old, arrived); like != nil {
			renamed = append(renamed, old)
			steps = append(steps, fmt.Sprintf("`formerly: %s` on %s", old.Name, like.Name))
			arrived = arrived.Minus(model.ClusterSet{like})
		}
	}
	// Comparing each with each grows too fast, so a wave of renames casts doubt on all.
	if len(renamed) > 0 && len(dropped) > shown {
		renamed = dropped
	}
	return renamed, "if that is a rename, write " + strings.Join(steps, ", ") +
		" in the Inventory: an approval would empty the folder that the cluster still syncs"
}

// mostLike returns the new cluster that takes the old one's place, or nil. The lock has
// no labels, so that is one which gets most of the same objects, or has nearly its name.
func (g *judge) mostLike(old *model.Cluster, arrived model.ClusterSet) (like *model.Cluster) {
	had := 0
	shared := map[*model.Cluster]int{}
	for id, clusters := range g.before {
		if clusters.Has(old) {
			had++
			for _, c := range g.wanted[id].Intersect(arrived) {
				shared[c]++
			}
		}
	}
	best := -1.0
	for _, c := range arrived {
		if 2*shared[c] < had && words.Nearest(old.Name, []string{c.Name}) == "" {
			continue
		}
		// The names only break ties, as their likeness is below one.
		if score := float64(shared[c]) + levenshtein.Similarity(old.Name, c.Name, nil); score > best {
			like = c
			best = score
		}
	}
	return like
}
