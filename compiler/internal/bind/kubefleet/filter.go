package kubefleet

import (
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/model"
)

// passing returns the clusters that pass every filter.
func (p *placement) passing() (model.ClusterSet, error) {
	fleet := p.in.Fleet
	matching, err := p.matching()
	refused := fleet.Restricted.Intersect(matching).Filter(func(c *model.Cluster) bool { return p.admit(c) != nil })
	return matching.Minus(refused).Intersect(p.among), err
}

// matching returns the clusters that meet the required affinity. Only what the
// hub would evaluate can fail: terms stop at the first match, and a term at its
// first failed test, labels first.
func (p *placement) matching() (matching model.ClusterSet, err error) {
	fleet := p.in.Fleet
	terms := p.spec.Policy.Affinity.Cluster.Required.Terms
	if len(terms) == 0 {
		return fleet.All, nil
	}
	for _, t := range terms {
		passing := fleet.Matching(t.labels)
		for _, test := range t.PropertySelector.Expressions {
			passing = passing.Minus(matching).Filter(func(c *model.Cluster) (passes bool) {
				if err == nil {
					passes, err = test.passes(c)
				}
				return passes
			})
		}
		matching = matching.Union(passing)
	}
	return matching, err
}

// admit applies the filters that do not depend on affinity; nil means that c passes.
func (p *placement) admit(c *model.Cluster) *schedule.Rejection {
	up := p.decision.Up.Has(c)
	switch {
	case c.Deleting:
		return schedule.Reject(c.Pos, "it is leaving the fleet")
	case c.Readiness != model.Ready && !up:
		return schedule.Reject(c.Pos, "it is not joined and healthy")
	case p.spec.Policy.Type == pickFixed:
		return nil
	case p.placement.Namespace != "" && c.Namespaces != nil && !c.Namespaces[p.placement.Namespace]:
		return schedule.Reject(c.Pos, "it does not report the namespace %s", p.placement.Namespace)
	case up:
		return nil
	default:
		return schedule.FilterTaints(c.Taints, p.tolerations())
	}
}

func (p *placement) tolerations() (tolerations []schedule.Toleration) {
	for _, t := range p.spec.Policy.Tolerations {
		// Only a ResourcePlacement can have Equal without a key. In Kubernetes that
		// would match any key, and here it matches none.
		if t.Key != "" || t.Operator == "Exists" {
			tolerations = append(tolerations, t.read())
		}
	}
	return tolerations
}

// filter returns the first reason why c does not qualify; nil means that it does.
func (p *placement) filter(c *model.Cluster) *schedule.Rejection {
	policy := p.spec.Policy
	if policy.Type == pickFixed {
		if !slices.Contains(policy.ClusterNames, c.Name) {
			return schedule.Reject(policy.At("clusterNames").Pos, "it is not among the clusterNames")
		}
		return p.admit(c)
	}
	var first *schedule.Rejection
	for _, t := range policy.Affinity.Cluster.Required.Terms {
		mismatch := t.mismatch(c)
		if mismatch == nil {
			return p.admit(c)
		}
		if first == nil {
			first = mismatch
		}
	}
	if first == nil {
		return p.admit(c)
	}
	if len(policy.Affinity.Cluster.Required.Terms) > 1 {
		first.Reason += ", and no other term matches"
	}
	return first
}

func (t term) mismatch(c *model.Cluster) *schedule.Rejection {
	if reason := t.labels.Mismatch(c.Labels); reason != "" {
		return &schedule.Rejection{Pos: t.LabelSelector.Value.Pos, Reason: reason}
	}
	for _, test := range t.PropertySelector.Expressions {
		if passes, err := test.passes(c); err != nil {
			return &schedule.Rejection{Pos: test.Value.Pos, Reason: err.Error()}
		} else if !passes {
			return &schedule.Rejection{Pos: test.Value.Pos, Reason: test.mismatch(c)}
		}
	}
	return nil
}
