// Package bind is where the dialects meet the stages after them. Each dialect, in
// a package below this one, turns its policies into decisions: these objects go to
// those clusters. From there on nothing depends on which dialect it was, and
// nothing changes a decision.
package bind

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/catalog"
	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/override"
	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// Input is what a dialect decides from.
type Input struct {
	*read.Inputs
	// Catalog is what a hub's placements select from. It lacks the objects of apps,
	// which Inputs.Catalog has, and which overrides reach.
	Catalog *catalog.Catalog
	// Afresh reports whether a placement is to forget its earlier decisions.
	Afresh func(placement model.ID) bool
	// Up has, by the key of a binding, the clusters whose taints and readiness it is to overlook.
	Up map[model.ID]model.ClusterSet
}

// Result is what one dialect, or all of them, have decided.
type Result struct {
	// Placements have no bindings or runs yet: the plan gets copies that do.
	Placements []*model.Placement
	Decisions  []*Decision
	Overrides  []*override.Policy
	Skipped    map[model.ID]string // why a hub never places some objects
	// Enveloped has the objects inside each envelope of the sources.
	Enveloped map[model.ID][]*model.Object
	// Rejected holds the placements that have an error.
	Rejected []model.ID
	// Touches has, for each override and each rejected policy, the test for the
	// objects that it might apply to.
	Touches  map[model.ID]func(*model.Object) bool
	Requests []Request
	Down     model.ClusterSet // the clusters that have an outage

	// The rest is what a hub lends to the placements of no hub.
	Rounds []func(o *model.Object, placement model.ID) []override.Round // its overrides
	Runs   map[model.ID][]*Run                                          // its staged runs, by placement
	// Release returns the run that each change of a placement starts. The value names its
	// strategy, and a fault in it goes to the decoder.
	Release func(placement model.ID, strategy *model.Value, d *decode.Decoder) *Run
}

// AppID returns the identity of an app as a placement.
func AppID(name string) model.ID { return model.ID{Group: "fleetc.dev", Kind: "App", Name: name} }

// A Request is an object that asks a hub for something once, such as an eviction.
// The lock remembers its verdict.
type Request struct {
	model.ID
	Placement model.ID // the one that it acts on
	Verdict   string
}

// NewResult returns an empty result.
func NewResult() *Result {
	return &Result{
		Skipped:   map[model.ID]string{},
		Enveloped: map[model.ID][]*model.Object{},
		Runs:      map[model.ID][]*Run{},
		Touches:   map[model.ID]func(*model.Object) bool{},
	}
}

// Verdicts returns the lock's record of the requests.
func (r *Result) Verdicts() lock.Requests {
	verdicts := make(map[model.ID]string, len(r.Requests))
	for _, request := range r.Requests {
		verdicts[request.ID] = request.Verdict
	}
	return lock.Requests{Evictions: verdicts}
}

// Join returns the results of several dialects as one. Where two give a reason
// for skipping an object, the first counts.
func Join(results ...*Result) *Result {
	all := NewResult()
	for _, r := range results {
		all.Placements = append(all.Placements, r.Placements...)
		all.Decisions = append(all.Decisions, r.Decisions...)
		all.Overrides = append(all.Overrides, r.Overrides...)
		all.Rejected = append(all.Rejected, r.Rejected...)
		all.Requests = append(all.Requests, r.Requests...)
		maps.Copy(all.Enveloped, r.Enveloped)
		all.Rounds = append(all.Rounds, r.Rounds...)
		maps.Copy(all.Runs, r.Runs)
		if r.Release != nil {
			all.Release = r.Release
		}
		maps.Copy(all.Touches, r.Touches)
		for id, reason := range r.Skipped {
			all.Skipped[id] = cmp.Or(all.Skipped[id], reason)
		}
	}
	slices.SortFunc(all.Placements, func(a, b *model.Placement) int { return a.Compare(b.ID) })
	return all
}
