package build

import (
	"github.com/fleetc/fleetc/compiler/internal/build/chart"
	"github.com/fleetc/fleetc/compiler/internal/build/substitute"
	"github.com/fleetc/fleetc/model"
)

// A Result is what a request gives. Much of it is shared, so nothing in it may be modified.
type Result struct {
	Diagnostics         model.Diagnostics
	Chart, ChartVersion string // as Chart.yaml says; "" if there is none

	built     *built
	namespace string
	allow     *model.Allowance
}

// Empty reports whether the build gave no object.
func (r Result) Empty() bool { return len(r.built.documents) == 0 }

// Files returns what the build found at its path.
func (r Result) Files() model.AppFiles { return r.built.files }

// Wishes returns the APIs that would change the result, if the request's Cluster had them.
func (r Result) Wishes() chart.Wishes { return r.built.wishes }

// MakesUp reports whether its charts make up values. The result then holds samples of
// those, and each cluster must get a [Result.Fresh] one.
func (r Result) MakesUp() bool { return r.built.fresh != nil }

// Fresh returns the result with new values for all that is made up.
func (r Result) Fresh(diags *model.Diagnostics) Result {
	if r.MakesUp() {
		documents := r.built.fresh(diags)
		r.built = newBuilt()
		r.built.documents = documents
	}
	return r
}

// Documents returns the objects as they were built.
func (r Result) Documents() []model.Document { return placed(r.built.documents, r.namespace, r.allow) }

// Filled returns the objects with their variables filled in, as by Flux's postBuild.
func (r Result) Filled(lookup substitute.Lookup, diags *model.Diagnostics) []model.Document {
	return placed(r.built.template().Fill(lookup, diags), r.namespace, r.allow)
}

// Variables returns the sorted names of those that Filled asks for.
func (r Result) Variables() []string { return r.built.template().Names }

// Placeholders returns what looks like a variable in the objects as they were built.
func (r Result) Placeholders() []substitute.Placeholder { return r.built.placeholders() }
