package lock

import (
	"slices"

	"github.com/fleetc/fleetc/model"
)

// A Decision is the scheduler's result, with hashes of what it was made from.
type Decision struct {
	Policy  string  `lock:"policy"`
	Object  string  `lock:"object"`
	Fleet   string  `lock:"fleet"` // the clusters that a spread was chosen from
	Term    string  `lock:"term"`  // the entry of clusterAffinities in use
	Deps    bool    `lock:"propagateDeps"`
	Divided bool    `lock:"divided"` // the chosen clusters share the replicas
	Chosen  []Group `lock:"chosen"`
	Basis
}

// Basis is the rest of what a Karmada decision was made from. A hub takes in a
// change to any of it only at certain moments.
type Basis struct {
	// Lazy is a Lazy policy's spec, as JSON. It is in force until the object changes.
	Lazy string `lock:"lazySpec"`
	// Scripts is a hash of the Lua that the object was interpreted with.
	Scripts string `lock:"scripts"`
	// Overrides is a hash of the dependentOverrides, which all existed.
	Overrides string `lock:"dependentOverrides"`
	// Rebalancers are those that existed when it was last scheduled, and so can no longer act on it.
	Rebalancers []string `lock:"rebalancers"`
}

// Targets returns all chosen clusters.
func (d Decision) Targets() model.ClusterSet {
	if len(d.Chosen) == 1 {
		return d.Chosen[0].Clusters
	}
	var all []*model.Cluster
	for _, g := range d.Chosen {
		all = append(all, g.Clusters...)
	}
	return model.NewClusterSet(all...)
}

// Replicas returns the sum over all chosen clusters.
func (d Decision) Replicas() (sum int64) {
	for _, g := range d.Chosen {
		sum += g.Replicas * int64(len(g.Clusters))
	}
	return sum
}

// Within returns the decision less the clusters that are not in keep.
func (d Decision) Within(keep model.ClusterSet) Decision {
	groups := d.Chosen
	d.Chosen = nil
	for _, g := range groups {
		g.Clusters = g.Clusters.Intersect(keep)
		if len(g.Clusters) > 0 {
			d.Chosen = append(d.Chosen, g)
		}
	}
	return d
}

// SameChoice reports whether both chose the same clusters and replica counts.
func (d Decision) SameChoice(other Decision) bool {
	return slices.EqualFunc(d.Chosen, other.Chosen, func(a, b Group) bool {
		return a.Replicas == b.Replicas && a.Clusters.Equal(b.Clusters)
	})
}

// A Group is chosen clusters that have the same replica count and scores.
type Group struct {
	Clusters model.ClusterSet `lock:"clusters"`
	Replicas int64            `lock:"replicas"`
	Spread   int              `lock:"spreadScore"`
	Affinity int              `lock:"affinityScore"`
}

// Requests holds what became of the objects that ask a hub for something once.
type Requests struct {
	// Evictions has the verdict on each eviction object, which is judged once.
	Evictions map[model.ID]string `lock:"evictions"`
}
