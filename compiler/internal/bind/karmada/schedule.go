package karmada

import (
	"fmt"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/bind/failover"
	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// The hub's reasons for not placing an object.
const (
	noClusterFit   = "NoClusterFit"
	schedulerError = "SchedulerError"
	unschedulable  = "Unschedulable"
	// The hub has no reason for waiting on dependentOverrides.
	overrideMissing = "DependentOverrideMissing"
)

// A scheduling is one run of the scheduler on one object.
type scheduling struct {
	object     *object
	previous   lock.Decision // less the clusters that are gone or evicted
	current    model.ClusterSet
	evicting   *failover.Evictions
	rebalancer string // one that is yet to act on the object, or ""
}

func (o *object) newScheduling(diags *model.Diagnostics) *scheduling {
	s := &scheduling{object: o}
	afresh := o.hub.in.Afresh(o.policy.placement.ID)
	s.evicting, s.previous = failover.Begin(o.hub.in.Inputs, o.decision, o.policy.failover, afresh, diags)
	if afresh {
		s.previous = lock.Decision{}
	}
	s.current = s.previous.Targets()
	return s
}

// schedule decides where a claimed object goes. It runs the scheduler only when
// the hub would: a decision is otherwise left as it is.
func (o *object) schedule(diags *model.Diagnostics) {
	s := o.newScheduling(diags)
	b := o.decision
	stages := s.object.stages()
	first := max(0, slices.IndexFunc(stages, func(st stage) bool { return st.name == s.previous.Term }))
	st := &stages[first]
	fleet := s.fleetHash()
	// Any other object is scheduled in every render, so a rebalancer adds nothing.
	settles := s.object.divides() || fleet != ""
	if settles {
		s.rebalancer = o.hub.rebalancers.pending(o.source.ID, s.previous.Rebalancers)
	}

	b.Choice = s.previous
	if !s.waits(diags) {
		spent := o.hub.rebalancers.remaining(s.previous.Rebalancers)
		b.Cause = s.due(st, fleet)
		if b.Cause == "" {
			b.Choice.Divided = s.object.divides()
			b.Steps = append(b.Steps,
				"The earlier decision stands, since nothing changed that makes the scheduler run again.")
		} else {
			st = s.run(first)
		}
		if b.Unfulfilled != "" {
			fleet = ""
		} else if b.Cause != "" && settles {
			spent = o.hub.rebalancers.names
		}
		b.Choice.Object = o.hash
		b.Choice.Deps = o.policy.spec.PropagateDeps
		b.Choice.Fleet = fleet
		b.Choice.Basis = lock.Basis{
			Lazy: o.policy.lazy, Scripts: o.scripts, Overrides: o.policy.overridesHash(), Rebalancers: spent,
		}
	}
	s.conclude(st)
	if o.demand.Workload && o.demand.Replicas == 0 && b.Unfulfilled == "" {
		diags.Warnf(o.source.Pos(), "zero-replicas",
			"%s has no replicas and its pod asks for something, so Karmada places it nowhere", o.source.ID).About(o.source.ID)
	}
}

// stages returns the affinities to try, in order.
func (o *object) stages() []stage {
	if o.spills() {
		return o.policy.spill
	}
	return o.policy.stages
}

// spills reports whether replicas fill ACK One's clusterAffinities one after another.
func (o *object) spills() bool { return o.policy.spill != nil && o.divides() }

// waits reports whether the policy keeps the scheduler from the object for now.
func (s *scheduling) waits(diags *model.Diagnostics) bool {
	p := s.object.policy
	b := s.object.decision
	switch {
	case s.object.lacksOverride(diags):
		b.Unfulfilled = overrideMissing
		b.Shortfall = fmt.Sprintf("it waits for the override policy %s, which does not exist", p.waitsFor.Text)
		b.Stalled = true
		b.Suspended = s.current
		b.SuspendedFor = "its dependentOverrides to exist"
	case p.foreign():
		b.Steps = append(b.Steps, fmt.Sprintf("It is left to the scheduler %s.", p.spec.SchedulerName))
	case p.spec.Suspension.Scheduling:
		b.Steps = append(b.Steps, "Scheduling is suspended.")
	case s.turnedLazy():
		s.object.noteLazy(p, diags)
	default:
		return false
	}
	return true
}

// turnedLazy reports whether an edit that makes the policy Lazy has to wait for the object
// to change. The lock has no earlier spec to schedule by, so the decision must stand whole.
func (s *scheduling) turnedLazy() bool {
	if s.object.policy.lazy == "" || s.previous.Lazy != "" {
		return false
	}
	onlyPolicyEdited := s.object.edited() && s.object.unchanged()
	stillPlaced := len(s.current) > 0 && !s.lostClusters()
	return onlyPolicyEdited && stillPlaced
}

func (s *scheduling) lostClusters() bool {
	return len(s.object.decision.Previous.Targets().Minus(s.current)) > 0
}

// due returns why the scheduler has to run, or "" if it does not.
func (s *scheduling) due(st *stage, fleet string) string {
	b := s.object.decision
	before := b.Previous.Targets()
	sameFleet := fleet != "" && fleet == s.previous.Fleet
	switch gone := before.Minus(s.object.hub.in.Fleet.All); {
	case s.object.hub.in.Afresh(s.object.policy.placement.ID):
		return "it was rescheduled"
	case b.Previous.Policy == "":
		return "it is newly placed"
	case s.previous.Policy != st.hash && b.Previous.Placement != s.object.policy.placement.ID:
		return s.object.policy.placement.String() + " claims it now"
	case s.previous.Policy != st.hash:
		return "the policy's placement changed"
	case len(gone) > 0:
		return words.Clusters(gone) + " left the inventory"
	case len(s.current.Intersect(s.object.hub.leaving)) > 0:
		return "it has to leave " + words.Clusters(s.current.Intersect(s.object.hub.leaving)) + ", whose deletion has begun"
	case s.rebalancer != "":
		return "the WorkloadRebalancer " + s.rebalancer + " asks for it"
	case s.object.divides() && s.previous.Replicas() == s.object.demand.Replicas:
		return ""
	case sameFleet && s.object.hash == s.previous.Object && !s.lostClusters():
		return ""
	case s.evicting.Cause() != "":
		return s.evicting.Cause()
	case s.object.divides():
		return fmt.Sprintf("its replicas changed from %d to %d", s.previous.Replicas(), s.object.demand.Replicas)
	case s.object.hash != s.previous.Object:
		return "the object changed"
	default:
		return "the inventory changed"
	}
}

// divides reports whether replicas are split, rather than copied.
func (o *object) divides() bool { return o.policy.mode != duplicated && o.demand.Replicas > 0 }

// fleetHash covers what the hub watches of the clusters, for copies that are
// spread over regions. Nothing else that it runs again depends on capacity, and
// fresh figures alone must not move those.
func (s *scheduling) fleetHash() string {
	if _, byRegion := s.object.policy.spread["region"]; !byRegion || !s.object.policy.spreads() || s.object.divides() {
		return ""
	}
	facts := make([]byte, 0, 32*len(s.object.hub.in.Fleet.All))
	for i := range s.object.policy.stages {
		eligible := s.eligible(&s.object.policy.stages[i])
		for _, set := range []model.ClusterSet{eligible, s.refused(eligible)} {
			for _, c := range set {
				facts = append(append(append(append(facts, c.Name...), ' '), c.Region...), ',')
			}
			facts = append(facts, ';')
		}
	}
	return decode.HashBytes(facts)
}

// run tries the stages from first on, and returns the one that it settles on. If
// all fail, the first failure counts.
func (s *scheduling) run(first int) *stage {
	b := s.object.decision
	stages := s.object.stages()
	var failed *failure
	for i := first; i < len(stages); i++ {
		st := &stages[i]
		chosen, f := s.try(st)
		if f == nil {
			b.Choice = lock.Decision{Policy: st.hash, Term: st.name, Divided: s.object.divides(), Chosen: chosen}
			return st
		}
		if failed == nil {
			failed = f
		}
		if st.name != "" {
			b.Steps = append(b.Steps, fmt.Sprintf("The term %s fails: %s.", st.name, f.message))
		}
	}
	// With no cluster to go to the object is withdrawn. With too little room it
	// stays as it was, and the old hash makes the next render try again.
	b.Unfulfilled = failed.reason
	b.Shortfall = failed.message
	if failed.reason == noClusterFit {
		b.Choice = lock.Decision{Policy: stages[first].hash, Term: s.previous.Term}
	}
	return &stages[first]
}

// conclude fills in the binding from its decision, made in the given stage.
func (s *scheduling) conclude(st *stage) {
	b := s.object.decision
	b.Targets = b.Choice.Targets()
	if b.Previous.SameChoice(b.Choice) {
		b.Cause = ""
	} else if b.Cause == "" {
		b.Cause = s.evicting.Cause()
	}
	s.evicting.End()
	b.Remembered = b.Targets.Intersect(s.current).Minus(s.feasible(st, nil))
	b.Suspended = b.Suspended.Union(s.object.policy.suspended)
	if s.object.demand.Workload {
		b.Divided = s.object.policy.mode != duplicated
		for _, g := range b.Choice.Chosen {
			b.Shares = append(b.Shares, model.Share{Clusters: g.Clusters, Replicas: g.Replicas})
		}
	}
	if st.name != "" && len(b.Targets) > 0 {
		b.Steps = append(b.Steps, fmt.Sprintf("The term %s is in use.", st.name))
	}
	if len(b.Targets) > 0 {
		b.Steps = append(b.Steps, s.rule())
	}
	s.object.verdict = s.verdicts(st)
}
