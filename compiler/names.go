package compiler

import (
	"maps"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/lookup"
	"github.com/fleetc/fleetc/model/words"
)

// names are the placements and clusters that the options name.
type names struct {
	placements map[model.ID]bool // all that could be named
	only       map[model.ID]bool // nil without --only
	finishing  map[model.ID]bool
	afresh     func(model.ID) bool
	forgotten  model.ClusterSet
	dropped    []string // the units among what is to be forgotten
}

func (o Options) resolve(in *read.Inputs, diags *model.Diagnostics) names {
	n := names{placements: map[model.ID]bool{}}
	for _, id := range placements(in) {
		n.placements[id] = true
	}
	for _, b := range in.Previous.Lock.Bindings {
		n.placements[b.Placement] = true // one that was deleted can be named too
	}
	rescheduled := n.lookUp("--reschedule", o.Reschedule, diags)
	n.afresh = func(id model.ID) bool { return o.RescheduleAll || rescheduled[id] }
	n.only = n.lookUp("--only", o.Only, diags)
	n.finishing = n.lookUp("--finish", o.Finish, diags)
	if n.only != nil && len(o.Forget) > 0 {
		diags.Errorf(model.Pos{}, "invalid-option", "--forget and --only exclude each other")
	} else {
		n.forgotten, n.dropped = lookUpForgotten(in, o.Forget, diags)
	}
	return n
}

func (n names) lookUp(flag string, written []string, diags *model.Diagnostics) map[model.ID]bool {
	if len(written) == 0 {
		return nil
	}
	ids := slices.Collect(maps.Keys(n.placements))
	var known []string
	for _, id := range ids {
		known = append(known, id.Name)
	}
	named := map[model.ID]bool{}
	for _, name := range written {
		id, err := lookup.ID(ids, name)
		if err != nil {
			diag := diags.Errorf(model.Pos{}, "invalid-option", "%s takes a placement, and %v", flag, err)
			diag.Hint = words.Suggest(name, known)
			continue
		}
		named[id] = true
	}
	return named
}

// lookUpForgotten returns retired clusters and units. A cluster comes before a unit of
// the same name, which can be named as unit/NAME.
func lookUpForgotten(in *read.Inputs, written []string, diags *model.Diagnostics) (model.ClusterSet, []string) {
	known := in.Previous.Lock.Units
	var retired []*model.Cluster
	var units []string
	for _, name := range written {
		unit := strings.TrimPrefix(name, "unit/")
		switch c := in.Clusters.Named(name); {
		case c == nil && known[unit] != nil:
			units = append(units, unit)
		case c == nil:
			diag := diags.Errorf(model.Pos{}, "invalid-option", "--forget: the output has no cluster or unit %q", name)
			diag.Hint = words.Suggest(name, append(in.Clusters.Names(), slices.Sorted(maps.Keys(known))...))
		case !c.Retired:
			diags.Errorf(c.Pos, "invalid-option", "--forget: cluster %s is still in the inventory", name).
				Hintf("take it out of the inventory in the same change")
		default:
			retired = append(retired, c)
		}
	}
	return model.NewClusterSet(retired...), units
}
