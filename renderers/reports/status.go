package reports

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fleetc/fleetc/model"
)

// StatusOptions say what a status report covers.
type StatusOptions struct {
	Placement model.ID       // the one to report on; zero for all
	Cluster   *model.Cluster // the one to report on; nil for all
	// Versions are what compiler.List returns. Only the page shows them.
	Versions []model.Listed
	Now      time.Time // the time that the plan was compiled for
	Colour   bool      // in the text format
}

// A placementView is a placement with what the plan works out about it on request.
type placementView struct {
	placement *model.Placement
	standings []model.Standing
	holds     []model.Hold
	absences  []absence
	units     model.Units // those that have any of its objects
}

func (o StatusOptions) covers(placement model.ID) bool {
	return o.Placement == model.ID{} || o.Placement == placement
}

// among returns those of the clusters that are reported on.
func (o StatusOptions) among(clusters model.ClusterSet) model.ClusterSet {
	if o.Cluster == nil {
		return clusters
	}
	return clusters.Intersect(model.ClusterSet{o.Cluster})
}

// views returns the placements to report on, with the implicit one last. It fails
// if the previous output cannot be read, before anything is printed.
func (o StatusOptions) views(plan *model.Plan) ([]placementView, error) {
	var written, implicit []placementView
	units := newUnitIndex(plan)
	for _, p := range plan.Placements {
		if !o.covers(p.ID) {
			continue
		}
		view := placementView{placement: p, units: units.ofPlacement(p), holds: o.holds(p), absences: o.absences(p)}
		if p.Standings != nil {
			view.standings = p.Standings()
		}
		if o.Cluster != nil {
			view.standings = slices.DeleteFunc(view.standings, func(s model.Standing) bool { return s.Cluster != o.Cluster })
			if len(view.standings)+len(view.absences) == 0 && o.Placement != p.ID {
				continue
			}
		}
		if p.Implicit {
			implicit = append(implicit, view)
		} else {
			written = append(written, view)
		}
	}
	return append(written, implicit...), readError(plan)
}

// unitsOn returns the names of the units that have the placement's objects on c.
func (p placementView) unitsOn(c *model.Cluster) (names []string) {
	for _, u := range p.units {
		if u.Clusters.Has(c) {
			names = append(names, u.Name)
		}
	}
	return names
}

// totalReplicas returns the sum over the workloads, or nil if there are none.
func totalReplicas(standings ...model.Standing) (total *int64) {
	for _, s := range standings {
		for _, w := range s.Workloads {
			if total == nil {
				total = new(int64)
			}
			*total += w.Replicas
		}
	}
	return total
}

// holds returns a placement's holds, those that wait alike as one.
func (o StatusOptions) holds(p *model.Placement) (holds []model.Hold) {
	for _, b := range p.Bindings {
		for _, h := range b.Holds {
			h.Clusters = o.among(h.Clusters)
			if i := slices.IndexFunc(holds, h.WaitsLike); i >= 0 {
				holds[i].Clusters = holds[i].Clusters.Union(h.Clusters)
			} else if h.Reason != model.HeldReportOnly && len(h.Clusters) > 0 {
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
		if b.Unfulfilled == "" {
			continue
		}
		reason = cmp.Or(reason, b.Unfulfilled)
		if b.PerObject {
			sentences = append(sentences, fmt.Sprintf("%s: %s", b.Objects[0].ID, b.Shortfall))
		} else {
			sentences = append(sentences, b.Shortfall)
		}
	}
	return reason, sentences
}

// stampOf spells a time as Kubernetes does, and the zero time as "".
func stampOf(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
