package bind

import (
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/model"
)

// TraceOutage finds the clusters that are down, and notes on each decision where an
// outage keeps it from. It is the last thing that is done to the decisions.
func (r *Result) TraceOutage(in *Input) {
	r.Down = r.findDown(in.Fleet)
	for _, d := range r.Decisions {
		d.Displaced = d.findDisplaced(in, r.Down)
	}
}

// findDown returns the clusters that are not ready, and those with a taint that has
// driven something off. A taint that never did so only reserves its cluster.
func (r *Result) findDown(fleet *schedule.Fleet) model.ClusterSet {
	down := fleet.Restricted.Filter(func(c *model.Cluster) bool { return c.Readiness != model.Ready })
	tainted := fleet.Restricted.Filter(func(c *model.Cluster) bool { return len(schedule.Executing(c)) > 0 })
	if len(tainted) == 0 {
		return down
	}
	for _, d := range r.Decisions {
		left := d.Previous.Targets().Minus(d.Targets).Union(d.Previous.Displaced)
		down = down.Union(tainted.Intersect(left))
	}
	return down
}

// Failing returns the clusters that the decision keeps off for its own ill health there.
func (d *Decision) Failing() model.ClusterSet {
	var failing []*model.Cluster
	for _, e := range d.Evictions {
		if e.Cause == lock.Unhealthy {
			failing = append(failing, e.Cluster)
		}
	}
	return model.NewClusterSet(failing...)
}

// findDisplaced keeps a cluster after its recovery, since most placements do not
// return by themselves, and what the outage broke stays broken until they do.
func (d *Decision) findDisplaced(in *Input, down model.ClusterSet) model.ClusterSet {
	if len(down)+len(d.Previous.Displaced)+len(d.Evictions) == 0 {
		return nil
	}
	rebalanced := len(d.Choice.Rebalancers) > 0 && !slices.Equal(d.Choice.Rebalancers, d.Previous.Rebalancers)
	anew := in.Afresh(d.Placement.ID) || rebalanced
	recovered := d.Previous.Displaced.Intersect(in.Fleet.All).Minus(down).Minus(d.Targets)
	displaced := down.Intersect(d.Previous.Targets().Union(d.Previous.Displaced)).Union(d.Failing())
	if anew || d.Choice.Policy != d.Previous.Policy {
		displaced = displaced.Union(down) // it might have chosen any of them
	}
	if !anew && d.Verdict != nil {
		qualifies := func(c *model.Cluster) bool { return d.Verdict(c).Outcome == model.PassedOver }
		displaced = displaced.Union(recovered.Filter(qualifies))
	}
	return displaced.Minus(d.Targets)
}
