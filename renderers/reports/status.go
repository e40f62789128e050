package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fleetc/fleetc/model"
)

// StatusOptions say what a status report covers.
type StatusOptions struct {
	Placement model.ID  // the one to report on; zero for all
	Now       time.Time // the time that the plan was compiled for
	Colour    bool      // in the text format
}

// placements returns those to report on, with the implicit one last.
func (o StatusOptions) placements(plan *model.Plan) []*model.Placement {
	var written, implicit []*model.Placement
	for _, p := range plan.Placements {
		switch {
		case o.Placement != model.ID{} && o.Placement != p.ID:
		case p.Implicit:
			implicit = append(implicit, p)
		default:
			written = append(written, p)
		}
	}
	return append(written, implicit...)
}

// A statusCell is one placement on one cluster, with all its bindings merged.
type statusCell struct {
	cluster   *model.Cluster
	target    bool
	workloads []statusWorkload
	overrides []model.ID
	holds     []*model.Hold
	findings  []model.Finding // those of Health included
	health    model.HealthState
	unknown   string // why the health is not known
}

// A statusWorkload is an object that has a replica count.
type statusWorkload struct {
	id       model.ID
	replicas int64
}

// A cellState is the one word for a cell.
type cellState string

// The states, the most pressing first.
const (
	cellFailed      cellState = "failed"
	cellUnavailable cellState = "unavailable"
	cellDiffers     cellState = "differs"
	cellHeld        cellState = "held"
	cellAvailable   cellState = "available"
	cellMatches     cellState = "matches"
	cellUnknown     cellState = "unknown"
)

// statusCells returns a cell for each cluster that the placement targets or is
// still leaving, in the order of their names.
func statusCells(plan *model.Plan, p *model.Placement) []*statusCell {
	cells := make([]*statusCell, len(plan.Clusters))
	at := func(c *model.Cluster) *statusCell {
		if cells[c.Index] == nil {
			cells[c.Index] = &statusCell{cluster: c}
		}
		return cells[c.Index]
	}
	for _, b := range p.Bindings {
		present := b.Targets
		for _, c := range b.Targets {
			at(c).target = true
		}
		for i, h := range b.Holds {
			present = present.Union(h.Clusters)
			for _, c := range h.Clusters {
				at(c).hold(&b.Holds[i])
			}
		}
		for _, f := range b.Findings {
			at(f.Cluster).findings = append(at(f.Cluster).findings, f)
		}
		for _, w := range b.Withheld {
			for _, c := range w.Clusters {
				at(c).overridden(w.Policy)
			}
		}
		for _, d := range b.Deliveries {
			addDelivery(b, d, at)
		}
		updated := sync.OnceValue(b.Updated) // it reads the previous output, so only if a dump makes it matter
		for _, c := range present {
			at(c).judge(b, updated)
		}
	}
	return slices.DeleteFunc(cells, func(cell *statusCell) bool { return cell == nil })
}

func addDelivery(b *model.Binding, d *model.Delivery, at func(*model.Cluster) *statusCell) {
	for _, v := range d.Variants {
		overrides := v.Origin.Overrides()
		written, isWritten := writtenReplicas(d, v)
		for _, c := range v.Clusters {
			cell := at(c)
			if cell.overridden(overrides...); isWritten {
				cell.workloads = append(cell.workloads, statusWorkload{d.ID, written})
			} else if share, scheduled := shareOf(b, c); scheduled {
				cell.workloads = append(cell.workloads, statusWorkload{d.ID, share})
			}
		}
	}
}

// writtenReplicas returns a variant's spec.replicas. That is not always the
// scheduler's count: an override may change it, and a hold keeps the old one.
func writtenReplicas(d *model.Delivery, v model.Variant) (int64, bool) {
	defaultsToOne := d.Group == "apps" && (d.Kind == "Deployment" || d.Kind == "StatefulSet" || d.Kind == "ReplicaSet")
	if !defaultsToOne && d.Source != nil && d.Source.ID == d.ID && d.Source.Root.Get("spec", "replicas") == nil {
		return 0, false // without running its patches again
	}
	if n, set := v.Origin.Root().Get("spec", "replicas").AsInt(); set {
		return n, true
	}
	return 1, defaultsToOne
}

func shareOf(b *model.Binding, c *model.Cluster) (int64, bool) {
	if i := slices.IndexFunc(b.Shares, func(s model.Share) bool { return s.Clusters.Has(c) }); i >= 0 {
		return b.Shares[i].Replicas, true
	}
	return 0, false
}

func (cell *statusCell) overridden(policies ...model.ID) {
	for _, id := range policies {
		if !slices.Contains(cell.overrides, id) {
			cell.overrides = append(cell.overrides, id)
		}
	}
}

// hold passes over ReportDiff, which is how such a placement always is.
func (cell *statusCell) hold(h *model.Hold) {
	if h.Reason != model.HeldReportOnly && !slices.ContainsFunc(cell.holds, func(known *model.Hold) bool { return sameWait(*known, *h) }) {
		cell.holds = append(cell.holds, h)
	}
}

func sameWait(a, b model.Hold) bool {
	return a.Reason == b.Reason && a.WaitsFor == b.WaitsFor && a.Until.Equal(b.Until)
}

// judge merges a binding's health into the cell's, where the worst prevails.
func (cell *statusCell) judge(b *model.Binding, updated func() model.ClusterSet) {
	health := b.Health(cell.cluster)
	switch {
	case health.State == model.Unknown:
	case b.Placement.ReportOnly:
		health = model.Health{State: model.Available} // it has been compared, which is all that is asked
	case updated().Has(cell.cluster):
		health = model.Health{State: model.Unknown, Reason: "it gets new content in this render"}
	}
	for _, f := range health.Findings {
		if !slices.ContainsFunc(cell.findings, func(known model.Finding) bool { return known.Object == f.Object && blocksApply(known) }) {
			cell.findings = append(cell.findings, f)
		}
	}
	if cell.health != model.Unavailable && (cell.health == "" || health.State != model.Available) {
		cell.health = health.State
	}
	if health.State == model.Unknown {
		cell.unknown = cmp.Or(cell.unknown, health.Reason)
	}
}

// blocksApply reports whether the object of a finding is left out or left alone.
func blocksApply(f model.Finding) bool {
	return f.Reason == model.NotTakenOver || f.Reason == model.FailedToTakeOver || f.Reason == model.FoundDrifts
}

func (cell *statusCell) state(p *model.Placement) cellState {
	switch {
	case slices.ContainsFunc(cell.findings, blocksApply):
		return cellFailed
	case cell.health == model.Unavailable:
		return cellUnavailable
	case p.ReportOnly && len(cell.findings) > 0:
		return cellDiffers
	case len(cell.holds) > 0:
		return cellHeld
	case cell.health != model.Available:
		return cellUnknown
	case p.ReportOnly:
		return cellMatches
	default:
		return cellAvailable
	}
}

// replicas returns the sum over the workloads, or nil if there are none.
func (cell *statusCell) replicas() *int64 {
	if len(cell.workloads) == 0 {
		return nil
	}
	var total int64
	for _, w := range cell.workloads {
		total += w.replicas
	}
	return &total
}

// mergedHolds returns a placement's holds, those that wait alike as one.
func mergedHolds(p *model.Placement) (holds []model.Hold) {
	for _, b := range p.Bindings {
		for _, h := range b.Holds {
			if i := slices.IndexFunc(holds, func(known model.Hold) bool { return sameWait(known, h) }); i >= 0 {
				holds[i].Clusters = holds[i].Clusters.Union(h.Clusters)
			} else if h.Reason != model.HeldReportOnly {
				holds = append(holds, h)
			}
		}
	}
	return holds
}

// shortfalls returns the hub's reason code for a placement that is not wholly
// scheduled, and a sentence for each binding that is not.
func shortfalls(p *model.Placement) (reason string, sentences []string) {
	for _, b := range p.Bindings {
		if reason = cmp.Or(reason, b.Unfulfilled); b.Unfulfilled == "" {
			continue
		}
		if p.Dialect == model.KubeFleet {
			sentences = append(sentences, b.Shortfall)
		} else {
			sentences = append(sentences, fmt.Sprintf("%s: %s", b.Objects[0].ID, b.Shortfall))
		}
	}
	return reason, sentences
}

// enveloped returns the objects inside a KubeFleet envelope, and nil for any other object.
func enveloped(o *model.Object) (inner []*model.Object) {
	if o.Group == "placement.kubernetes-fleet.io" && strings.HasSuffix(o.Kind, "Envelope") {
		for _, f := range o.Root.Get("data").AsMap() {
			inner = append(inner, model.NewObject(f.Value))
		}
	}
	return inner
}

// stampOf spells a time as Kubernetes does, and the zero time as "".
func stampOf(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
