package compiler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/fleetc/fleetc/model"
)

// A Base is an earlier version of the sources.
type Base struct {
	Name    string         // of the revision, for messages
	Sources *model.Sources // nil if that has none
}

// DiffSources compiles two versions of the sources on the same previous output, and
// returns what differs. If either has errors, the diff has only those.
func DiffSources(ctx context.Context, sources *model.Sources, base Base, previous *model.Tree, opts Options) (*model.Diff, error) {
	against := "the sources at " + base.Name
	baseOpts := opts.plain()
	baseOpts.Only = opts.Only
	// Parts of a compilation use one core, so the two run side by side.
	var basePlan *model.Plan
	var baseErr error
	var beside sync.WaitGroup
	if base.Sources != nil {
		beside.Go(func() { basePlan, baseErr = Compile(ctx, base.Sources, previous, baseOpts) })
	}
	if makesUpValues(sources) {
		// What no output has yet would otherwise be made up twice, and count as a change.
		beside.Wait()
		if basePlan != nil && basePlan.Tree != nil {
			opts.drafted = basePlan.Tree.Folders()
		}
	}
	plan, err := Rehearse(ctx, sources, previous, opts)
	beside.Wait()
	if err != nil || base.Sources == nil {
		return namedDiff(ctx, against, plan, &model.Tree{}, err)
	}
	err = baseErr
	if errors.Is(err, ErrFailed) {
		isNoError := func(d *model.Diagnostic) bool { return d.Severity != model.Error }
		basePlan.Diagnostics = slices.DeleteFunc(basePlan.Diagnostics, isNoError)
		basePlan.Diagnostics.Errorf(model.Pos{}, "invalid-option", "--base: the sources at %s have errors", base.Name).
			Hintf("leave out --base to compare with the output")
	}
	if err != nil {
		return namedDiff(ctx, against, basePlan, nil, err)
	}
	if cmp.Or(previous, &model.Tree{}).Lock == nil && len(opts.Without) == 0 {
		// With no output, the guard has nothing to judge and no decision has a cause.
		// Taking the base for rendered gives both, and is right if it changes no object.
		onBase, err := Compile(ctx, sources, basePlan.Tree, opts)
		if err == nil && sameObjects(onBase.Tree, plan.Tree) {
			plan = onBase
		}
	}
	return namedDiff(ctx, against, plan, basePlan.Tree, nil)
}

// makesUpValues reports whether an app has values that its chart makes up.
func makesUpValues(sources *model.Sources) bool {
	for _, app := range sources.Apps {
		for _, entry := range app.Entries {
			for _, build := range entry.Builds {
				if slices.ContainsFunc(build.Documents, func(d model.Document) bool { return len(d.MadeUp) > 0 }) {
					return true
				}
			}
		}
	}
	return false
}

// sameObjects reports whether two trees in memory give each cluster the same, in whichever units.
func sameObjects(a, b *model.Tree) bool {
	differ := errors.New("an object differs")
	return a.Folders().Changes(b.Folders(), func(string, *model.Blob, *model.Blob) error { return differ }) == nil
}

// Rehearse is [Compile] for an outage of the clusters of [Options.Without], if there are
// any. It renders the whole fleet in memory first, and takes that for the previous
// output. So the plan has the outage alone, and not what else has yet to be rendered.
func Rehearse(ctx context.Context, sources *model.Sources, previous *model.Tree, opts Options) (*model.Plan, error) {
	if len(opts.Without) == 0 {
		return Compile(ctx, sources, previous, opts)
	}
	opts.Rollout = model.AtOnce // the whole of the outage, and not its first step
	outage := opts.plain()
	outage.Check = opts.Check
	outage.Preview = opts.Preview
	outage.Without = opts.Without
	opts.Without = nil
	plan, err := Compile(ctx, sources, previous, opts)
	if err != nil {
		return plan, err
	}
	return Compile(ctx, sources, plan.Tree, outage)
}

// DiffLoss returns what [Rehearse] finds an outage to change.
func DiffLoss(ctx context.Context, sources *model.Sources, previous *model.Tree, opts Options) (*model.Diff, error) {
	plan, err := Rehearse(ctx, sources, previous, opts)
	return namedDiff(ctx, "the fleet with "+strings.Join(opts.Without, ", "), plan, nil, err)
}

// plain returns the options less what they ask of this one render. The warnings of a
// side that is only compared with stop nothing.
func (o Options) plain() Options {
	return Options{
		Dumps:   o.Dumps,
		Now:     o.Now,
		MaxAge:  o.MaxAge,
		Rollout: o.Rollout,
		Migrate: o.Migrate,
		Ahead:   o.Ahead,
		Preview: true,
	}
}

// namedDiff is Diff for what Compile returned.
func namedDiff(ctx context.Context, against string, plan *model.Plan, from *model.Tree, compileErr error) (*model.Diff, error) {
	if plan == nil {
		return nil, compileErr
	}
	d, err := Diff(ctx, plan, from)
	if err == nil {
		d.Against = against
	}
	return d, err
}
