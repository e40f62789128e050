package kubefleet

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// hash is what the lock keeps of a policy. A new count is no new policy.
func (p policy) hash() string {
	p.NumberOfClusters = nil
	return decode.Fingerprint(p)
}

// schedule chooses the clusters. Under an unchanged policy a chosen cluster stays
// for as long as it is in the inventory; under a changed one it only wins ties.
func (p *placement) schedule(evictions []*eviction, diags *model.Diagnostics) {
	b := p.decision
	hash := p.spec.Policy.hash()

	b.Evicted = p.evict(evictions, diags)
	previous := b.Previous.Within(p.among.Minus(b.Evicted))
	kept := previous
	var incumbents model.ClusterSet
	if p.in.Afresh(p.placement.ID) {
		kept = lock.Decision{}
	} else if previous.Policy != hash {
		kept = lock.Decision{}
		incumbents = previous.Targets()
	}

	chosen, err := p.choose(kept, incumbents)
	b.Choice = lock.Decision{Policy: hash, Chosen: chosen}
	if err != nil {
		b.Choice = previous
		b.Unfulfilled = "SchedulePending"
		b.Shortfall = "the scheduler stalls: " + err.Error()
		b.Stalled = true
	}
	b.TakesAll = p.spec.Policy.Type == pickAll
	b.Targets = b.Choice.Targets()
	if wanted := p.wanted(len(b.Targets)); err == nil && len(b.Targets) < wanted {
		b.Unfulfilled = "SchedulingPolicyUnfulfilled"
		b.Shortfall = fmt.Sprintf("it asks for %s and finds %d", words.Count(wanted, "cluster"), len(b.Targets))
	}
	b.Evicted = b.Evicted.Minus(b.Targets)
	b.Remembered = p.failing(kept.Targets().Intersect(b.Targets))
	b.Cause = p.cause(hash)
	b.Steps = p.steps(kept.Targets())
	b.Verdict = p.verdicts(kept.Targets())
	p.warnOfFutileEvictions(evictions, diags)
}

func (p *placement) choose(kept lock.Decision, incumbents model.ClusterSet) ([]lock.Group, error) {
	var passing model.ClusterSet
	var err error
	switch policy := p.spec.Policy; policy.Type {
	case pickN:
		return p.chooseN(int(*policy.NumberOfClusters), kept, incumbents)
	case pickFixed:
		named := p.in.Fleet.Named(p.d, policy.At("clusterNames")).Intersect(p.among)
		passing = named.Filter(func(c *model.Cluster) bool { return p.admit(c) == nil })
	default:
		passing, err = p.passing()
	}
	if all := passing.Union(kept.Targets()); len(all) > 0 {
		return []lock.Group{{Clusters: all}}, err
	}
	return nil, err
}

// chooseN fills up with fresh scores, and shrinks by the stored ones.
func (p *placement) chooseN(n int, kept lock.Decision, incumbents model.ClusterSet) ([]lock.Group, error) {
	var picks []schedule.Pick
	for _, g := range kept.Chosen {
		for _, c := range g.Clusters {
			picks = append(picks, schedule.Pick{Cluster: c, Spread: g.Spread, Affinity: g.Affinity})
		}
	}
	if len(picks) >= n {
		return groupPicks(p.shrink(picks, n)), nil
	}
	passing, err := p.passing()
	if err != nil {
		return nil, err
	}
	score, err := p.scorer()
	if err != nil {
		return nil, err
	}
	candidates := make([]schedule.Pick, 0, len(passing))
	for _, c := range passing.Minus(kept.Targets()) {
		candidates = append(candidates, schedule.Pick{Cluster: c, Affinity: score(c), Incumbent: incumbents.Has(c)})
	}
	return groupPicks(append(picks, schedule.PickN(candidates, n-len(picks), p.spread(kept.Targets()))...)), nil
}

// shrink returns the n picks that stay. Those that a rollout has yet to reach go
// first, whatever their scores.
func (p *placement) shrink(picks []schedule.Pick, n int) []schedule.Pick {
	previous := p.decision.Previous
	if !p.strategy.External && !previous.Paced {
		return schedule.Best(picks, n)
	}
	delivered := previous.Clusters()
	var serving, waiting []schedule.Pick
	for _, pick := range picks {
		if delivered.Has(pick.Cluster) {
			serving = append(serving, pick)
		} else {
			waiting = append(waiting, pick)
		}
	}
	staying := schedule.Best(serving, n)
	return append(staying, schedule.Best(waiting, n-len(staying))...)
}

func (p *placement) spread(chosen model.ClusterSet) *schedule.Spread {
	var constraints []schedule.SpreadConstraint
	for _, s := range p.spec.Policy.Spread {
		constraints = append(constraints, schedule.SpreadConstraint{
			Pos: s.Value.Pos, Label: s.TopologyKey, MaxSkew: int(s.MaxSkew),
			Soft: s.WhenUnsatisfiable == "ScheduleAnyway",
		})
	}
	spread := p.in.Fleet.NewSpread(constraints)
	for _, c := range chosen {
		spread.Add(c)
	}
	return spread
}

func groupPicks(picks []schedule.Pick) (groups []lock.Group) {
	slices.SortFunc(picks, func(a, b schedule.Pick) int {
		byScore := cmp.Or(cmp.Compare(b.Spread, a.Spread), cmp.Compare(b.Affinity, a.Affinity))
		return cmp.Or(byScore, cmp.Compare(a.Cluster.Index, b.Cluster.Index))
	})
	for _, pick := range picks {
		n := len(groups)
		sameScores := n > 0 && groups[n-1].Spread == pick.Spread && groups[n-1].Affinity == pick.Affinity
		if !sameScores {
			groups = append(groups, lock.Group{Spread: pick.Spread, Affinity: pick.Affinity})
		}
		last := &groups[len(groups)-1]
		last.Clusters = append(last.Clusters, pick.Cluster)
	}
	return groups
}

// failing returns those of the clusters that do not qualify today.
func (p *placement) failing(clusters model.ClusterSet) model.ClusterSet {
	if p.spec.Policy.Type == pickAll && len(clusters) > 0 {
		passing, _ := p.passing()
		clusters = clusters.Minus(passing)
	}
	return clusters.Filter(func(c *model.Cluster) bool { return p.filter(c) != nil })
}

func (p *placement) cause(hash string) string {
	b := p.decision
	before := b.Previous.Targets()
	switch {
	case before.Equal(b.Targets):
		return ""
	case b.Previous.Policy == "":
		return "the placement is new"
	case p.in.Afresh(p.placement.ID):
		return "it was rescheduled"
	case b.Previous.Policy != hash:
		return "the placement's policy changed"
	case len(b.Evicted) > 0:
		return "it was evicted from " + words.Clusters(b.Evicted)
	case len(before.Minus(p.in.Fleet.All)) > 0:
		return words.Clusters(before.Minus(p.in.Fleet.All)) + " left the inventory"
	case p.spec.Policy.Type == pickN && b.Unfulfilled == "":
		return fmt.Sprintf("it asks for %s and had %d", words.Count(len(b.Targets), "cluster"), len(before))
	default:
		return "more clusters qualify"
	}
}

func (p *placement) steps(kept model.ClusterSet) []string {
	b := p.decision
	rule := map[string]string{
		pickAll:   "PickAll takes every cluster that qualifies",
		pickFixed: "PickFixed takes each named cluster that is healthy",
		pickN:     p.placement.Summary + " takes the best by spread score, then affinity score, then the last name",
	}[p.spec.Policy.Type]
	steps := []string{fmt.Sprintf("%s: %d of %s.", rule, len(b.Targets), words.Count(len(p.in.Fleet.All), "cluster"))}
	if n := len(kept.Intersect(b.Targets)); n > 0 && p.spec.Policy.Type == pickN {
		steps = append(steps, fmt.Sprintf("%d of them were chosen before, and stay while the policy is unchanged.", n))
	}
	return steps
}

func (p *placement) verdicts(kept model.ClusterSet) func(*model.Cluster) model.Verdict {
	b := p.decision
	scorer := sync.OnceValues(p.scorer)
	spread := sync.OnceValue(func() *schedule.Spread { return p.spread(b.Targets) })
	return func(c *model.Cluster) model.Verdict {
		if c.Retired {
			return model.Verdict{Outcome: model.Filtered, Reason: "it left the inventory"}
		}
		rejection := p.filter(c)
		switch chosen := b.Targets.Has(c); {
		case chosen && rejection != nil:
			return model.Verdict{Outcome: model.Remembered, Reason: rejection.Reason, Pos: rejection.Pos}
		case rejection != nil:
			return model.Verdict{Outcome: model.Filtered, Reason: rejection.Reason, Pos: rejection.Pos}
		case chosen:
			return model.Verdict{Outcome: model.Chosen, Reason: p.whyChosen(c, kept.Has(c))}
		case b.Stalled:
			return model.Verdict{Outcome: model.PassedOver, Reason: "the scheduler stalls"}
		}
		spreadScore, violated := spread().Score(c)
		if violated != nil {
			reason := fmt.Sprintf("one more in %s=%s would exceed maxSkew %d", violated.Label, c.Labels[violated.Label],
				violated.MaxSkew)
			return model.Verdict{Outcome: model.Filtered, Reason: reason, Pos: violated.Pos}
		}
		reason := "enough clusters were chosen"
		if score, err := scorer(); err == nil {
			reason += "; " + p.scores(spreadScore, score(c))
		}
		return model.Verdict{Outcome: model.PassedOver, Reason: reason}
	}
}

func (p *placement) whyChosen(c *model.Cluster, earlier bool) string {
	switch p.spec.Policy.Type {
	case pickAll:
		return "it qualifies"
	case pickFixed:
		return "it is named"
	}
	chosen := p.decision.Choice.Chosen
	g := chosen[slices.IndexFunc(chosen, func(g lock.Group) bool { return g.Clusters.Has(c) })]
	if earlier {
		return "chosen before, with " + p.scores(g.Spread, g.Affinity)
	}
	return p.scores(g.Spread, g.Affinity)
}

func (p *placement) scores(spread, affinity int) string {
	if len(p.spec.Policy.Spread) == 0 {
		return fmt.Sprintf("affinity score %d", affinity)
	}
	return fmt.Sprintf("spread score %d, affinity score %d", spread, affinity)
}
