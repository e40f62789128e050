// Package units is the stage that divides each cluster's objects into units, which
// a sync agent applies on their own, and that puts the units in order.
//
// Two facts about Flux and Argo CD shape it. An object that changes its unit is
// deleted and made again, so each stays where the lock has it. And a unit that
// vanishes prunes nothing, so one that loses its objects stays, empty.
package units

import (
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/pace"
	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/model"
)

// Options are those of compiler.Options that bear on units.
type Options struct {
	Forgotten model.ClusterSet // clusters whose folders go
	Partial   bool             // --only has left some placements out
}

// A Result is how this render divides the objects. It is empty without units.
type Result struct {
	Units model.Units
	// Awaited has, by name, the clusters on which a unit must be healthy, and not
	// merely applied, before those after it start.
	Awaited map[string]model.ClusterSet
	// Moves are the objects that change their unit, in the order of their IDs.
	Moves  []model.Removal
	Record lock.Units
}

// Arrange puts each of the render's objects into one unit.
func Arrange(in *read.Inputs, decided *bind.Result, paced *pace.Result, opts Options, diags *model.Diagnostics) Result {
	explainSwitch(in, diags)
	if !in.Sources.Config.Units {
		noteUnusedAfter(in, diags)
		return Result{}
	}
	a := newArranger(in, decided, paced, diags)
	a.requests = readAfter(in, decided, opts.Partial, diags)
	a.recall(opts.Forgotten)
	a.followRenames()
	a.rankClaims()
	for _, o := range paced.Outputs {
		a.assign(o)
	}
	a.order()
	a.reportCycles()
	a.warnOfDeadlocks()
	return a.result()
}

// A unit is a model.Unit while it is being worked out.
type unit struct {
	name      string
	placement model.ID         // the one whose new objects go here; it may be gone
	clusters  model.ClusterSet // those that had its folder
	filled    model.ClusterSet // those on which it has an object now
	awaited   model.ClusterSet
	objects   map[model.ID]model.ClusterSet
	after     []*edge
}

// A holding is where one unit has an object.
type holding struct {
	unit     *unit
	clusters model.ClusterSet
}

// A claim is where one placement delivers an object.
type claim struct {
	placement model.ID
	clusters  model.ClusterSet
	unasked   model.ClusterSet // those of them on which the user did not give it the object
}

// unasked returns the clusters on which an object only follows a workload, is
// only held, or is a Namespace that Karmada sends everywhere.
func unasked(s *pace.Step, d *model.Delivery) (clusters model.ClusterSet) {
	if s.Placement.Implicit || len(s.NeededBy) > 0 {
		return d.Clusters
	}
	for _, v := range d.Variants {
		if v.Held {
			clusters = clusters.Union(v.Clusters)
		}
	}
	return clusters
}

type arranger struct {
	in      *read.Inputs
	outputs []*model.Output
	diags   *model.Diagnostics

	placements map[model.ID]*model.Placement // those that exist
	namesakes  map[string]int                // how many of them have each name
	requests   []request
	crds       map[groupKind][]model.ID

	claims, claimsBefore map[model.ID][]claim   // by object
	held, heldBefore     map[model.ID][]holding // by object

	units map[string]*unit
	homes map[model.ID]*unit // by placement
	moves []model.Removal
}

func newArranger(in *read.Inputs, decided *bind.Result, paced *pace.Result, diags *model.Diagnostics) *arranger {
	a := &arranger{
		in:           in,
		outputs:      paced.Outputs,
		diags:        diags,
		placements:   map[model.ID]*model.Placement{},
		namesakes:    map[string]int{},
		crds:         definitions(paced.Outputs),
		claims:       make(map[model.ID][]claim, len(paced.Outputs)),
		claimsBefore: make(map[model.ID][]claim, len(paced.Outputs)),
		held:         make(map[model.ID][]holding, len(paced.Outputs)),
		heldBefore:   make(map[model.ID][]holding, len(paced.Outputs)),
		units:        map[string]*unit{},
		homes:        map[model.ID]*unit{},
	}
	for _, p := range decided.Placements {
		a.placements[p.ID] = p
	}
	for _, s := range paced.Steps {
		a.placements[s.Placement.ID] = s.Placement
		for _, d := range s.Deliveries {
			a.claims[d.ID] = append(a.claims[d.ID], claim{s.Placement.ID, d.Clusters, unasked(s, d)})
		}
	}
	for id := range a.placements {
		a.namesakes[id.Name]++
	}
	return a
}

// recall takes over the units of the previous output.
func (a *arranger) recall(forgotten model.ClusterSet) {
	before := a.in.Previous.Lock
	for _, name := range slices.Sorted(maps.Keys(before.Units.Named)) {
		record := before.Units.Named[name]
		u := a.newUnit(name, record.Placement)
		u.clusters = record.Clusters.Minus(forgotten)
		for id, clusters := range record.Objects {
			a.heldBefore[id] = append(a.heldBefore[id], holding{u, clusters})
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(before.Bindings), model.ID.Compare) {
		b := before.Bindings[key]
		for id, clusters := range b.Delivered {
			a.claimsBefore[id] = append(a.claimsBefore[id], claim{placement: b.Placement, clusters: clusters})
		}
	}
}

func (a *arranger) newUnit(name string, placement model.ID) *unit {
	u := &unit{name: name, placement: placement, objects: map[model.ID]model.ClusterSet{}}
	a.units[name] = u
	a.homes[placement] = u
	return u
}

// orphaned reports whether the unit's placement is gone.
func (a *arranger) orphaned(u *unit) bool { return a.placements[u.placement] == nil }

func (a *arranger) sortedUnits() []*unit {
	sorted := make([]*unit, 0, len(a.units))
	for _, name := range slices.Sorted(maps.Keys(a.units)) {
		sorted = append(sorted, a.units[name])
	}
	return sorted
}

func (a *arranger) result() Result {
	r := Result{
		Awaited: map[string]model.ClusterSet{},
		Moves:   a.moves,
		Record:  lock.Units{Enabled: true, Named: map[string]*lock.Unit{}},
	}
	for _, u := range a.sortedUnits() {
		clusters := u.clusters.Union(u.filled)
		if len(clusters) == 0 {
			continue
		}
		public := &model.Unit{Name: u.name, Clusters: clusters, Objects: u.objects}
		public.After = map[string]model.ClusterSet{}
		if !a.orphaned(u) {
			public.Placement = u.placement
		}
		for _, e := range u.after {
			public.After[e.to.name] = public.After[e.to.name].Union(e.clusters)
		}
		r.Units = append(r.Units, public)
		r.Awaited[u.name] = u.awaited
		r.Record.Named[u.name] = &lock.Unit{Placement: u.placement, Clusters: clusters, Objects: u.objects}
	}
	return r
}
