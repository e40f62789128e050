package pace

import (
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// References returns the objects that a delivered file names. One may be listed twice.
func References(in *read.Inputs, id model.ID, file *model.Blob) (ids []model.ID) {
	if id.Is("", "ConfigMap") || id.Is("", "Secret") || isCRD(id) {
		return nil // they name nothing, and can be long to parse
	}
	o := model.NewObject(in.Previous.Root(file))
	// A script's faults are reported where the scheduler asks it.
	scripted := in.Kinds.Of(o).Dependencies(o, new(model.Diagnostics))
	for _, ref := range slices.Concat(kinds.References(o), scripted) {
		ids = append(ids, ref.ID)
	}
	return append(ids, kinds.Uses(o)...)
}

// keepNeeded returns the steps, each with what its held files need and this render
// would take from their clusters: what they refer to, their Namespace and their CRD.
// Those go when the hold ends.
func keepNeeded(in *read.Inputs, steps []*Step, diags *model.Diagnostics) []*Step {
	if !slices.ContainsFunc(steps, func(s *Step) bool { return len(s.Holds) > 0 }) {
		return steps
	}
	gone := newDepartures(in, steps)
	steps = slices.Clone(steps)
	for i, from := range steps {
		if needed := gone.neededBy(from, diags); len(needed) > 0 {
			s := newStep(in, *from, diags)
			s.keep(needed)
			steps[i] = s.Step
		}
	}
	return steps
}

// keep delivers the previous files of some objects.
func (s *step) keep(objects map[model.ID]model.ClusterSet) {
	s.Deliveries = slices.Clone(s.Deliveries)
	for _, id := range slices.SortedFunc(maps.Keys(objects), model.ID.Compare) {
		s.deliver(id, s.in.Previous.Variants(id, objects[id]))
	}
}

// departures are what the previous output has and no step delivers.
type departures struct {
	in       *read.Inputs
	objects  map[model.ID]model.ClusterSet
	clusters model.ClusterSet      // all that lose anything
	crds     map[model.ID]model.ID // those among the objects, by the group and kind that they define
}

func newDepartures(in *read.Inputs, steps []*Step) *departures {
	objects := maps.Clone(in.Previous.Delivered())
	for _, s := range steps {
		for _, d := range s.Deliveries {
			objects[d.ID] = objects[d.ID].Minus(d.Clusters)
		}
	}
	return departuresOf(in, objects)
}

func departuresOf(in *read.Inputs, objects map[model.ID]model.ClusterSet) *departures {
	gone := &departures{in: in, objects: objects, crds: map[model.ID]model.ID{}}
	for id, clusters := range objects {
		gone.clusters = gone.clusters.Union(clusters)
		if len(clusters) > 0 && isCRD(id) {
			spec := in.Previous.Root(in.Previous.File(id, clusters[0])).Get("spec")
			gone.crds[model.ID{Group: spec.Get("group").AsString(), Kind: spec.Get("names", "kind").AsString()}] = id
		}
	}
	return gone
}

// around returns the object's Namespace, and its CRD if that departs.
func (gone *departures) around(id model.ID) []model.ID {
	return []model.ID{namespaceOf(id), gone.crds[model.ID{Group: id.Group, Kind: id.Kind}]}
}

func (gone *departures) neededBy(s *Step, diags *model.Diagnostics) (needed map[model.ID]model.ClusterSet) {
	for _, d := range s.Deliveries {
		var ofObject map[model.ID]model.ClusterSet
		for _, v := range d.Variants {
			if !v.Held || len(v.Clusters.Intersect(gone.clusters)) == 0 {
				continue
			}
			for _, id := range append(References(gone.in, d.ID, v.Blob), gone.around(d.ID)...) {
				note(&ofObject, id, gone.objects[id].Intersect(v.Clusters).Minus(needed[id]))
			}
		}
		for id, clusters := range ofObject {
			note(&needed, id, clusters)
			diags.Notef(s.Placement.Pos, "held", "%s stays on %s for as long as %s is held there",
				id, words.Clusters(clusters), d.ID).
				About(s.Placement.ID)
		}
	}
	return needed
}

func namespaceOf(id model.ID) model.ID { return model.ID{Kind: "Namespace", Name: id.Namespace} }
