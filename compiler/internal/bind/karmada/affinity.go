package karmada

import (
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// clusters checks an affinity and returns the clusters that match it, which is
// all of them for nil.
func (r reader) clusters(a *schedule.Affinity) model.ClusterSet {
	if a != nil {
		r.ackOnly(a.Node, "excludeClusters", "Karmada spells it exclude")
	}
	return r.in.Fleet.Select(r.d, a)
}

// targeted returns the clusters of a weight or a rule, in whichever spelling.
func (r reader) targeted(n decode.Node, t *target, beside *schedule.Affinity) model.ClusterSet {
	r.ackOnly(n, "clusterAffinity", "Karmada spells it targetCluster")
	parts := []*schedule.Affinity{beside}
	if t != nil {
		r.ackOnly(t.Node, "clusterAffinity", "in Karmada its fields stand directly under targetCluster")
		parts = append(parts, &t.Affinity, t.Wrapped)
	}
	matching := r.in.Fleet.All
	for _, part := range parts {
		matching = matching.Intersect(r.clusters(part))
	}
	// A part that matches nothing by itself has had its warning, with the near miss.
	if len(matching) == 0 && !r.d.Failed() && !slices.ContainsFunc(parts, r.in.Fleet.HasIdlePart) {
		r.d.Warnf(n.At("targetCluster"), "no-match", "no cluster meets all the conditions of this target at once")
	}
	return matching
}
