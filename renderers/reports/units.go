package reports

import (
	"maps"
	"slices"

	"github.com/fleetc/fleetc/model"
)

// A unitIndex has the units of each object.
type unitIndex map[model.ID]model.Units

func newUnitIndex(plan *model.Plan) unitIndex {
	index := unitIndex{}
	for _, u := range plan.Units {
		for id := range u.Objects {
			index[id] = append(index[id], u)
		}
	}
	return index
}

func (index unitIndex) ofPlacement(p *model.Placement) model.Units {
	var deliveries []*model.Delivery
	for _, b := range p.Bindings {
		deliveries = append(deliveries, b.Deliveries...)
	}
	return index.of(deliveries)
}

// of returns the units that have any of the deliveries, in the order of their names.
// They are copies, whose Clusters are only those on which they do.
func (index unitIndex) of(deliveries []*model.Delivery) (units model.Units) {
	copies := map[string]*model.Unit{}
	for _, d := range deliveries {
		for _, u := range index[d.ID] {
			clusters := u.Objects[d.ID].Intersect(d.Clusters)
			if len(clusters) == 0 {
				continue
			}
			if copies[u.Name] == nil {
				copies[u.Name] = &model.Unit{Name: u.Name, After: u.After}
			}
			copies[u.Name].Clusters = copies[u.Name].Clusters.Union(clusters)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		units = append(units, copies[name])
	}
	return units
}
