// Package status works out how a placement stands on each cluster after a render,
// from its steps and the dumps. The reports print that, and infer nothing.
package status

import (
	"slices"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/kube/live"
	"github.com/fleetc/fleetc/compiler/internal/pace"
	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// Standings returns one for each cluster that the placement targets or is still
// leaving, in the order of their names. The steps are those of its bindings.
func Standings(in *read.Inputs, p *model.Placement, steps []*pace.Step) (standings []model.Standing) {
	t := &table{in: in, cells: make([]*cell, len(in.Clusters))}
	for _, s := range steps {
		t.add(s)
	}
	for _, c := range t.cells {
		if c != nil {
			c.State = c.state(p)
			c.Live = c.isLive()
			c.Overrides = distinct(c.Overrides)
			c.hideSecrets(p)
			standings = append(standings, c.Standing)
		}
	}
	return standings
}

// A table collects the standings of one placement.
type table struct {
	in    *read.Inputs
	cells []*cell // by the index of the cluster
}

// A cell is a standing while its bindings are being merged.
type cell struct {
	model.Standing
	health    model.HealthState // the worst so far
	unsettled bool              // some binding is not known to be live
}

func (t *table) at(c *model.Cluster) *cell {
	if t.cells[c.Index] == nil {
		t.cells[c.Index] = &cell{Standing: model.Standing{Cluster: c}}
	}
	return t.cells[c.Index]
}

func (t *table) add(s *pace.Step) {
	present := s.Targets
	for _, c := range s.Targets {
		t.at(c).Target = true
	}
	for _, h := range s.Holds {
		present = present.Union(h.Clusters)
		for _, c := range h.Clusters {
			t.at(c).hold(h)
		}
	}
	for _, f := range s.Findings {
		cell := t.at(f.Cluster)
		cell.Findings = append(cell.Findings, f)
	}
	for _, w := range s.Withheld {
		for _, c := range w.Clusters {
			cell := t.at(c)
			cell.Overrides = append(cell.Overrides, w.Policy)
		}
	}
	for _, d := range s.Deliveries {
		for _, v := range d.Variants {
			t.addVariant(s, d, v)
		}
	}
	updated := sync.OnceValue(s.Updated) // it reads the previous output, so only if a dump makes it matter
	for _, c := range present {
		t.at(c).merge(t.health(s, c, updated))
	}
}

func (t *table) addVariant(s *pace.Step, d *model.Delivery, v model.Variant) {
	overrides := v.Origin.Overrides()
	root := sync.OnceValue(v.Origin.Root)
	replicas, counted := t.replicas(s, d, root)
	for _, c := range v.Clusters {
		cell := t.at(c)
		cell.Overrides = append(cell.Overrides, overrides...)
		if counted {
			cell.Workloads = append(cell.Workloads, model.Workload{Object: d.ID, Replicas: replicas})
		} else if i := slices.IndexFunc(s.Shares, func(s model.Share) bool { return s.Clusters.Has(c) }); i >= 0 {
			cell.Workloads = append(cell.Workloads, model.Workload{Object: d.ID, Replicas: s.Shares[i].Replicas})
		}
		observed, _ := t.in.Observed.Live(d.ID, c)
		if observed != nil && len(live.EarlierManagers(observed)) > 0 {
			leftovers := live.Leftovers(t.in.Previous.Root(v.Blob), observed, t.in.Observed.CRD(d.ID, c))
			cell.Leftovers = append(cell.Leftovers, leftovers...)
		}
	}
}

// replicas returns the count in a variant. Asking for its root runs its patches
// again, so that is left out for an object that has no count to begin with.
func (t *table) replicas(s *pace.Step, d *model.Delivery, root func() *model.Value) (int64, bool) {
	hasSource := d.Source != nil && d.Source.ID == d.ID // one in an envelope has none of its own
	if s.Shares == nil && hasSource && !kinds.RunsPods(d.Group, d.Kind) {
		if _, counted := kinds.Replicas(d.Source); !counted {
			return 0, false
		}
	}
	o := model.NewObject(root())
	if n, counted := kinds.Replicas(o); counted || s.Shares == nil {
		return n, counted
	}
	demand := t.in.Kinds.Of(o).Demand(o, new(model.Diagnostics))
	return demand.Replicas, demand.Workload
}

// hold passes over ReportDiff, which is how such a placement always is.
func (c *cell) hold(h model.Hold) {
	if h.Reason != model.HeldReportOnly && !slices.ContainsFunc(c.Holds, h.WaitsLike) {
		c.Holds = append(c.Holds, h)
	}
}

// A verdict is one binding's health on one cluster.
type verdict struct {
	model.Health
	applied bool // the health is unknown, but the dump shows the delivered content
	trusted bool // the health is unknown, and nothing will ever tell more
}

func (t *table) health(s *pace.Step, c *model.Cluster, updated func() model.ClusterSet) verdict {
	health := t.in.Observed.Health(s.Previous, c)
	switch {
	case c.Unobserved:
		return verdict{Health: health, trusted: !updated().Has(c)}
	case health.State == model.Unknown:
	case s.Placement.ReportOnly:
		health = model.Health{State: model.Available} // it has been compared, which is all that is asked
	case updated().Has(c):
		health = model.Health{State: model.Unknown, Reason: "it gets new content in this render"}
	case health.State == model.Available && health.Doubt != "":
		return verdict{Health: model.Health{State: model.Unknown, Reason: health.Doubt}, applied: true, trusted: true}
	}
	return verdict{Health: health}
}

// merge lets the worst health prevail.
func (c *cell) merge(v verdict) {
	for _, f := range v.Findings {
		explains := func(known model.Finding) bool { return known.Object == f.Object && known.Blocks() }
		if !slices.ContainsFunc(c.Findings, explains) {
			c.Findings = append(c.Findings, f)
		}
	}
	if v.State != model.Available && !v.trusted {
		c.unsettled = true
	}
	worse := c.health != model.Unavailable && v.State != model.Available
	if c.health == "" || worse {
		c.health = v.State
	}
	if v.State != model.Unknown {
		return
	}
	graver := c.Applied && !v.applied
	if c.Reason == "" || graver {
		c.Reason = v.Reason
		c.Applied = v.applied
	}
}

func (c *cell) state(p *model.Placement) model.StandingState {
	switch {
	case slices.ContainsFunc(c.Findings, func(f model.Finding) bool { return f.Failed || f.Blocks() }):
		return model.StandingFailed
	case slices.ContainsFunc(c.Findings, func(f model.Finding) bool { return f.Unsynced }):
		return model.StandingSyncing
	case c.health == model.Unavailable:
		return model.StandingUnavailable
	case p.ReportOnly && len(c.Findings) > 0:
		return model.StandingDiffers
	case len(c.Holds) > 0:
		return model.StandingHeld
	case c.health != model.Available:
		return model.StandingUnknown
	case p.ReportOnly:
		return model.StandingMatches
	default:
		return model.StandingAvailable
	}
}

// isLive does not wait for what a failover has left behind, as that cluster may never answer again.
func (c *cell) isLive() bool {
	if !c.Target {
		return !slices.ContainsFunc(c.Holds, func(h model.Hold) bool { return h.Reason != model.HeldEvicting })
	}
	quiet := []model.StandingState{model.StandingAvailable, model.StandingMatches, model.StandingUnknown}
	return !c.unsettled && slices.Contains(quiet, c.State)
}

// hideSecrets hides an app's credentials in what the objects report, and both sides of
// a difference in which one turns up.
func (c *cell) hideSecrets(p *model.Placement) {
	for _, b := range p.Bindings {
		if len(b.Secrets) == 0 {
			continue
		}
		redactor := secret.Redactor{Known: b.Secrets}
		for i := range c.Findings {
			c.Findings[i].Message = redactor.Message(c.Findings[i].Message)
			differences := slices.Clone(c.Findings[i].Differences)
			for j, d := range differences {
				both := model.NewString(d.Source + " " + d.Live)
				if shown := redactor.Value(both); shown.Text != (secret.Redactor{}).Value(both).Text {
					differences[j] = model.Difference{Path: d.Path, Source: shown.Text, Live: shown.Text}
				}
			}
			c.Findings[i].Differences = differences
		}
	}
}

// distinct keeps the first of each, in order.
func distinct(ids []model.ID) []model.ID {
	if len(ids) < 2 {
		return ids
	}
	seen := map[model.ID]bool{}
	return slices.DeleteFunc(ids, func(id model.ID) bool {
		known := seen[id]
		seen[id] = true
		return known
	})
}
