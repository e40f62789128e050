package pace

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/kube/mark"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// settling names the timer after which a cluster with untrackable objects is ready.
const settling = "settling"

// A census is the health of the clusters that have any revision of the placement.
type census struct {
	ready  model.ClusterSet
	failed model.ClusterSet // known not to be available, if only not yet
	// For each that is not ready: why, and when that ends by itself.
	reasons map[*model.Cluster]string
	timers  map[*model.Cluster]time.Time
}

// roll makes one step of a rolling update, within its budget.
func (s *step) roll(asked, finish bool) {
	budget := s.Strategy.Rolling
	s.paced = !finish && (asked || s.Previous.Paced)
	if !s.paced {
		if budget.Pos.File != nil && !finish {
			s.diags.Notef(budget.Pos, "not-paced", "without --rollout, all clusters get a change at once").
				About(s.Placement.ID).
				Hintf("set rollout: true in fleetc.yaml to make one step in each render")
		}
		return
	}
	holding := s.Previous.Clusters().Intersect(s.in.Fleet.All).Minus(s.Evicted)
	changing := s.changing()
	if len(changing) == 0 && len(s.Previous.Timers) == 0 {
		return
	}
	now := s.count(holding)
	leaving := changing.Minus(s.Targets)
	stale := changing.Intersect(s.Targets).Intersect(holding)
	fresh := changing.Minus(holding)

	takeDown := len(now.ready) - (budget.Target - budget.MaxUnavailable.Ceil(budget.Target))
	bringUp := budget.Target + budget.MaxSurge.Ceil(budget.Target) - len(holding.Minus(now.failed))
	queue := slices.Concat(leaving, stale.Minus(now.failed))
	failed := stale.Intersect(now.failed) // these have nothing to lose
	moving := model.NewClusterSet(slices.Concat(failed, first(queue, takeDown), first(fresh, bringUp))...)

	for _, c := range moving.Intersect(s.Targets) {
		now.reasons[c] = "it gets the change in this render"
		now.timers[c] = time.Time{}
	}
	if s.untrackable() {
		for _, c := range s.Targets.Union(holding).Minus(moving.Minus(s.Targets)) {
			if since, running := now.timers[c]; running {
				s.timers.Set(settling, c, since)
			}
		}
	}
	waiting := changing.Minus(moving)
	s.rolling = len(waiting) > 0
	if s.rolling {
		s.holdRolling(waiting, now, len(moving))
	}
}

func first(clusters []*model.Cluster, n int) []*model.Cluster {
	return clusters[:min(len(clusters), max(0, n))]
}

// untrackable reports whether any object is of a kind whose health nothing tells. Hooks do not count.
func (s *step) untrackable() bool {
	return slices.ContainsFunc(s.Deliveries, func(d *model.Delivery) bool {
		return slices.ContainsFunc(d.Variants, func(v model.Variant) bool {
			root := s.root(v)
			return !mark.Hook(root) && kinds.Timed(model.NewObject(root))
		})
	})
}

func (s *step) count(clusters model.ClusterSet) census {
	n := census{reasons: map[*model.Cluster]string{}, timers: map[*model.Cluster]time.Time{}}
	for _, c := range clusters {
		health := s.in.Observed.Health(s.Previous, c)
		since, running := s.Previous.Timers.Since(settling, c)
		if running && since.IsZero() && health.State == model.Available {
			since = s.in.Now
		}
		switch {
		case health.State == model.Unavailable:
			n.failed = append(n.failed, c)
			n.reasons[c] = health.Reason
			n.timers[c] = time.Time{}
		case s.refused.Has(c):
			n.failed = append(n.failed, c)
			n.reasons[c] = "an object there is not taken over"
		case health.State == model.Unknown:
			n.reasons[c] = health.Reason
			if running {
				n.timers[c] = since
			}
		case health.Timed && running && s.in.Now.Before(since.Add(s.Strategy.Rolling.Period)):
			n.reasons[c] = "unavailablePeriodSeconds has not passed"
			n.timers[c] = since
		default:
			n.ready = append(n.ready, c)
		}
	}
	return n
}

func (s *step) holdRolling(waiting model.ClusterSet, now census, moved int) {
	hold := model.Hold{Clusters: waiting, Reason: model.HeldRolling}
	var notReady []string
	for _, c := range s.in.Fleet.All {
		if reason := now.reasons[c]; reason != "" {
			notReady = append(notReady, fmt.Sprintf("%s (%s)", c.Name, reason))
		}
		if since := now.timers[c]; !since.IsZero() {
			end := since.Add(s.Strategy.Rolling.Period)
			if end.After(s.in.Now) && (hold.Until.IsZero() || end.Before(hold.Until)) {
				hold.Until = end
			}
		}
	}
	switch {
	case len(notReady) > 0:
		hold.WaitsFor = words.Some(notReady) + " to be ready"
	case moved > 0:
		hold.WaitsFor = "the next render"
	default:
		hold.WaitsFor = "a larger maxUnavailable, or --finish: " +
			"the budget allows no step even though every cluster is ready"
	}
	s.holdBack(hold)
}
