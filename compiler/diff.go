package compiler

import (
	"context"
	"fmt"

	"github.com/fleetc/fleetc/compiler/internal/diff"
	"github.com/fleetc/fleetc/model"
)

// Diff returns what differs between the plan's tree and from, which is nil for the
// plan's previous output. Compile with [Options.Preview] to see removals that the
// guard would stop. Of a plan that failed, the diff has only the diagnostics.
//
// To compare two versions of the sources, compile both on the same previous output
// and pass the older one's tree. Causes and the guard's verdicts are still the plan's
// own: they say what a render of it would do.
func Diff(ctx context.Context, plan *model.Plan, from *model.Tree) (*model.Diff, error) {
	if plan.Tree == nil {
		return &model.Diff{Diagnostics: plan.Diagnostics}, nil
	}
	if from == nil {
		from = plan.Previous
	}
	d, err := diff.Compare(ctx, plan, from)
	if err != nil {
		return nil, fmt.Errorf("reading the previous output: %w", err)
	}
	return d, nil
}
