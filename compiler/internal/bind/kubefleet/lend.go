package kubefleet

import (
	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// Borrowed is a policy and a strategy that are written for an app, and that mean
// what they would in a ClusterResourcePlacement.
type Borrowed struct{ p *placement }

type borrowedSpec struct {
	Policy   policy   `field:"policy"`
	Strategy strategy `field:"strategy"`
}

// Borrow reads a map that may have a policy and a strategy. Faults go to d.
func Borrow(in *bind.Input, id model.ID, written *model.Value, d *decode.Decoder) Borrowed {
	var spec borrowedSpec
	decode.Into(d, written, &spec)
	p := &placement{in: in, d: d, spec: &placementSpec{Policy: spec.Policy, Strategy: spec.Strategy}}
	p.placement = &model.Placement{ID: id, Summary: spec.Policy.summary()}
	p.validatePolicy()
	p.readStrategy("v1beta1")
	return Borrowed{p}
}

// Summary says how the policy schedules.
func (b Borrowed) Summary() string { return b.p.placement.Summary }

// ReportsOnly reports whether the strategy is to compare and deliver nothing.
func (b Borrowed) ReportsOnly() bool { return b.p.spec.Strategy.reportsOnly() }

// Keeps reports whether the objects get the keep marks.
func (b Borrowed) Keeps() bool { return b.p.spec.Strategy.keeps() }

// Schedule returns the policy's decision among some clusters, and how many it asks
// for. The decision has no objects and no strategy.
func (b Borrowed) Schedule(
	among model.ClusterSet, history *lock.Binding, diags *model.Diagnostics,
) (d *bind.Decision, wanted int) {
	p := b.p
	p.among = among
	p.decision = p.in.NewDecision(p.placement.ID, p.placement)
	p.decision.Previous = history
	p.schedule(nil, diags)
	return p.decision, p.wanted(len(p.decision.Targets))
}

// Strategy returns the strategy for a placement that asks for so many clusters.
func (b Borrowed) Strategy(wanted int, runs []*bind.Run) bind.Strategy {
	return b.p.strategyFor(wanted, runs)
}
