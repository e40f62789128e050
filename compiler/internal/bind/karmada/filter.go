package karmada

import (
	"cmp"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/inventory"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/model"
)

var spreadFields = []string{"provider", "region", "zone"}

// eligible returns the clusters that pass the filters which are never waived.
// Only a workload reaches the overflow groups.
func (s *scheduling) eligible(st *stage) model.ClusterSet {
	set := st.tiers[0]
	for _, tier := range st.tiers[1:] {
		if s.object.demand.Workload {
			set = set.Union(tier)
		}
	}
	for _, field := range spreadFields {
		if _, constrained := s.object.policy.spread[field]; constrained {
			set = set.Filter(func(c *model.Cluster) bool { return len(schedule.Field(c, field)) > 0 })
		}
	}
	return set.Minus(s.object.hub.leaving).Minus(s.evicting.Barred())
}

// feasible returns the clusters that pass all filters. Those in waived, which
// have the object already, need not pass admit.
func (s *scheduling) feasible(st *stage, waived model.ClusterSet) model.ClusterSet {
	set := s.eligible(st)
	return set.Minus(s.refused(set).Minus(waived))
}

// refused returns the clusters of set that do not pass admit.
func (s *scheduling) refused(set model.ClusterSet) model.ClusterSet {
	return s.object.hub.in.Fleet.Restricted.Intersect(set).Filter(func(c *model.Cluster) bool { return s.admit(c) != nil })
}

// admit checks c's taints, readiness and APIs; nil means that it passes.
func (s *scheduling) admit(c *model.Cluster) *schedule.Rejection {
	api := model.API{APIVersion: s.object.source.APIVersion(), Kind: s.object.source.Kind}
	if c.APIs != nil && !c.APIs[api] {
		unlisted := schedule.Reject(c.Pos, "it does not list %s of %s among its APIs", api.Kind, api.APIVersion)
		return cmp.Or(s.tolerate(c), unlisted)
	}
	return s.tolerate(c)
}

// tolerate checks c's taints and readiness; nil means that it passes.
func (s *scheduling) tolerate(c *model.Cluster) *schedule.Rejection {
	if s.object.decision.Up.Has(c) {
		return nil
	}
	if rejection := schedule.FilterTaints(c.Taints, s.object.policy.tolerations); rejection != nil {
		return rejection
	}
	if c.Readiness != model.Ready {
		taint := model.Taint{Key: inventory.NotReadyTaint, Effect: model.NoSchedule}
		state := "not ready"
		if c.Readiness == model.Unreachable {
			taint.Key = inventory.UnreachableTaint
			state = "unreachable"
		}
		if !slices.ContainsFunc(s.object.policy.tolerations, func(t schedule.Toleration) bool { return t.Tolerates(taint) }) {
			return schedule.Reject(c.Pos, "it is %s", state)
		}
	}
	return nil
}

// filter returns the first reason why c would not do if it were new; nil means that it would.
func (s *scheduling) filter(st *stage, c *model.Cluster) *schedule.Rejection {
	hasIt := func(tier model.ClusterSet) bool { return tier.Has(c) }
	overflows := s.object.demand.Workload && slices.ContainsFunc(st.tiers[1:], hasIt)
	if mismatch := s.object.hub.in.Fleet.Mismatch(st.affinity, c); mismatch != nil && !overflows {
		return mismatch
	}
	for _, field := range spreadFields {
		if _, constrained := s.object.policy.spread[field]; constrained && len(schedule.Field(c, field)) == 0 {
			return schedule.Reject(c.Pos, "it has no %s, which a spread constraint needs", field)
		}
	}
	if rejection := s.admit(c); rejection != nil {
		return rejection
	}
	switch {
	case c.Deleting:
		return schedule.Reject(c.Pos, "it is leaving the fleet")
	case s.evicting.Barred().Has(c):
		return schedule.Reject(c.Pos, "the object was evicted from it")
	default:
		return nil
	}
}
