package pace

import (
	"fmt"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// Tell says, in one note, what the rollouts hold back and what stays along with that.
func (r *Result) Tell(diags *model.Diagnostics) {
	var lines []string
	var held model.ClusterSet
	for _, s := range r.Steps {
		for _, h := range s.Holds {
			if h.Reason == model.HeldRolling || h.Reason == model.HeldStaged {
				held = held.Union(h.Clusters)
				lines = append(lines,
					fmt.Sprintf("%s waits on %s for %s", s.Placement.ID, words.Clusters(h.Clusters), h.WaitsFor))
			}
		}
	}
	for _, s := range r.Steps {
		for _, stay := range s.stays {
			held = held.Union(stay.clusters)
			lines = append(lines, fmt.Sprintf("%s stays on %s for as long as %s is held there",
				stay.id, words.Clusters(stay.clusters), stay.user))
		}
	}
	if len(lines) == 0 {
		return
	}
	note := diags.Notef(model.Pos{}, "held", "later renders have more for %s", words.Clusters(held))
	const shown = 10
	for _, line := range lines[:min(shown, len(lines))] {
		note.See(model.Pos{}, "%s", line)
	}
	if len(lines) > shown {
		note.See(model.Pos{}, "and %d more, which fleetc status lists", len(lines)-shown)
	}
}
