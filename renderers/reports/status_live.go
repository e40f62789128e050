package reports

import (
	"fmt"
	"slices"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// Liveness reports whether all that the options cover is delivered and healthy, and says so in a line.
func Liveness(plan *model.Plan, opts StatusOptions) (line string, live bool, err error) {
	placements, err := opts.views(plan)
	if err != nil {
		return "", false, err
	}
	var pending []string
	for _, p := range placements {
		var clusters []string
		for _, s := range p.standings {
			if !s.Live {
				clusters = append(clusters, s.Cluster.Name)
			}
		}
		reason, _ := shortfalls(p.placement)
		if clusters != nil {
			pending = append(pending, scopedName(p.placement.ID)+" on "+words.First(clusters, 3))
		} else if reason != "" {
			pending = append(pending, scopedName(p.placement.ID)+" is unfulfilled")
		}
	}
	covered := func(r model.Removal) bool { return opts.covers(r.Placement) && len(opts.among(r.Clusters)) > 0 }
	if slices.ContainsFunc(plan.Removals, covered) {
		pending = append(pending, "removals have yet to be rendered")
	}
	if pending == nil {
		return "Live: all is delivered and healthy", true, nil
	}
	const shown = 5
	line = "Not live: " + pending[0]
	for _, more := range pending[1:min(shown, len(pending))] {
		line += "; " + more
	}
	if len(pending) > shown {
		line += fmt.Sprintf("; and %d more", len(pending)-shown)
	}
	return inertLine(line), false, nil
}

// An absence is a workload, or a whole placement, that has not returned to clusters which are up again.
type absence struct {
	object   model.ID
	clusters model.ClusterSet
}

func (o StatusOptions) absences(p *model.Placement) (absences []absence) {
	for _, b := range p.Bindings {
		if b.PerObject && b.Shares == nil {
			continue // it has no replicas
		}
		isUp := func(c *model.Cluster) bool { return b.Verdict(c).Outcome == model.PassedOver }
		a := absence{p.ID, o.among(b.Displaced).Filter(isUp)}
		if b.PerObject {
			a.object = b.Objects[0].ID
		}
		if len(a.clusters) > 0 {
			absences = append(absences, a)
		}
	}
	return absences
}

func (a absence) describe(p *model.Placement) string {
	return fmt.Sprintf("%s has not returned to %s since an outage; render --reschedule %s decides anew",
		a.object, words.First(a.clusters.Names(), shownClusters), scopedName(p.ID))
}
