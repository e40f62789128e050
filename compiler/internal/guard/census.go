package guard

import "github.com/fleetc/fleetc/model"

// A census says, of each cluster that loses anything, how many objects it had, how many it
// keeps or gains, and how many it loses with nothing in their place.
type census struct {
	had, gets, loses map[*model.Cluster]int
}

func (g *judge) takeCensus() census {
	type kindOn struct {
		kind    model.ID
		cluster *model.Cluster
	}
	counts := census{loses: map[*model.Cluster]int{}}
	renamable := map[kindOn]int{}
	var losing model.ClusterSet
	for _, l := range g.losses {
		for _, c := range l.counted {
			counts.loses[c]++
			if l.stake == settings && !c.Retired {
				renamable[kindOn{kindOf(l.id), c}]++
			}
		}
		losing = losing.Union(l.counted)
	}
	if len(losing) == 0 {
		return counts
	}
	// A setting that gives way to a new one of its kind was renamed, and is not lost.
	for id, clusters := range g.wanted {
		for _, c := range clusters.Intersect(losing).Minus(g.before[id]) {
			if key := (kindOn{kindOf(id), c}); renamable[key] > 0 {
				renamable[key]--
				counts.loses[c]--
			}
		}
	}
	counts.had = objectsOn(losing, g.before)
	counts.gets = objectsOn(losing, g.now)
	// An object that only waits for approval does not count as kept. Otherwise approving
	// it could empty the cluster, which would need another approval.
	for _, s := range g.paced.Steps {
		for c, n := range objectsOn(losing, s.Waiting) {
			counts.gets[c] -= n
		}
	}
	return counts
}

func kindOf(id model.ID) model.ID { return model.ID{Group: id.Group, Kind: id.Kind} }

func objectsOn(clusters model.ClusterSet, objects map[model.ID]model.ClusterSet) map[*model.Cluster]int {
	counts := map[*model.Cluster]int{}
	for _, placed := range objects {
		for _, c := range placed.Intersect(clusters) {
			counts[c]++
		}
	}
	return counts
}

// alarm says why c loses too much at once, or returns "".
func (n census) alarm(c *model.Cluster) string {
	switch {
	case c.Retired:
		return "the cluster left the inventory"
	case n.gets[c] <= 0:
		return "that empties the cluster"
	case n.loses[c] > 10 && 4*n.loses[c] > n.had[c]:
		return "the cluster loses more than a quarter of its objects"
	default:
		return ""
	}
}
