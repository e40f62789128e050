// Package diff works out what a plan changes in an earlier tree, and folds that so
// that each story is told once.
//
// What changes comes from the two trees alone, so nothing that a render writes is
// missed; the plan only adds the reasons. The work follows the number of different
// files that change, not the size of the fleet. No Secret's value gets out.
package diff

import (
	"context"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/model"
)

// A comparison is the state that the steps pass on.
type comparison struct {
	plan  *model.Plan
	from  *model.Tree
	fleet *fleet
	diff  *model.Diff

	objects  []*object // those that differ anywhere, in the order of their IDs
	bindings map[model.ID][]*model.Binding
}

// Compare returns the difference between from and the tree of a plan that has one.
func Compare(ctx context.Context, plan *model.Plan, from *model.Tree) (*model.Diff, error) {
	c := &comparison{plan: plan, from: from, diff: &model.Diff{Approvals: plan.Approvals}}
	files, err := c.findFiles(ctx)
	if err == nil {
		err = c.findRetired()
	}
	if err == nil {
		err = c.readObjects(ctx, files)
	}
	if err != nil {
		return nil, err
	}
	c.listRemovals()
	c.listMoves()
	c.listAdditions()
	c.listChanges()
	c.listHolds()
	c.listDiagnostics()
	return c.diff, nil
}

// findRetired adds the clusters that leave the inventory, or come back to it, while
// their folders stay. Only the locks tell those from the ones that left long ago.
func (c *comparison) findRetired() error {
	before, err := c.retired(c.from)
	if err != nil {
		return err
	}
	after, err := c.retired(c.plan.Tree)
	d := c.diff
	d.Added = c.fleet.reach(d.Added.Clusters.Union(before.Intersect(c.fleet.inventory)))
	d.Dropped = c.fleet.reach(d.Dropped.Clusters.Union(after.Minus(before)))
	d.Forgotten = c.fleet.reach(d.Forgotten.Clusters)
	return err
}

func (c *comparison) retired(tree *model.Tree) (model.ClusterSet, error) {
	// A retired cluster's folder is empty, so with none now and no arrival, no lock need be read.
	if tree.Lock == nil || len(c.fleet.inventory) == len(c.fleet.all) && !c.fleet.fillsEmptyFolder {
		return nil, nil
	}
	data, err := tree.Lock.Bytes()
	if err != nil {
		return nil, err
	}
	text, err := lock.Parse(data)
	if err != nil {
		return nil, err
	}
	record, _, err := text.Resolve(nil)
	return c.fleet.all.Filter(func(cluster *model.Cluster) bool { return record.Retired.Named(cluster.Name) != nil }), err
}

func (c *comparison) listHolds() {
	type wait struct {
		reason   model.HoldReason
		waitsFor string
	}
	type story struct {
		wait
		on setKey
	}
	var stories groups[story, model.DiffHold]
	for _, p := range c.plan.Placements {
		var waits groups[wait, model.Hold]
		for _, b := range p.Bindings {
			for _, h := range b.Holds {
				merged := waits.at(wait{h.Reason, h.WaitsFor}, h)
				merged.Clusters = merged.Clusters.Union(h.Clusters)
			}
		}
		for _, h := range waits.list {
			on := c.fleet.own(h.Clusters)
			hold := stories.at(story{wait{h.Reason, h.WaitsFor}, keyOf(on)}, model.DiffHold{On: c.fleet.reach(on), Reason: h.Reason, WaitsFor: h.WaitsFor})
			hold.Placements = append(hold.Placements, p.ID)
		}
	}
	c.diff.Holds = stories.list
}

// listDiagnostics leaves out the guard's note if the removals and the approvals say
// all that it does.
func (c *comparison) listDiagnostics() {
	d := c.diff
	for _, diag := range c.plan.Diagnostics {
		if diag.Code == "removal" {
			namesSpentEntry := slices.ContainsFunc(diag.Related, func(r model.Related) bool { return r.Pos.File != nil })
			if !namesSpentEntry && len(d.Removals) > 0 && d.Removals[0].State == model.RemovalBlocked {
				continue
			}
		}
		d.Diagnostics = append(d.Diagnostics, diag)
	}
}

// groups are values by key, in the order in which their keys were first seen.
type groups[K comparable, V any] struct {
	list   []V
	places map[K]int
}

// at returns the value for key, which starts as first. The pointer is good until
// the next call.
func (g *groups[K, V]) at(key K, first V) *V {
	i, known := g.places[key]
	if !known {
		if g.places == nil {
			g.places = map[K]int{}
		}
		i, g.places[key], g.list = len(g.list), len(g.list), append(g.list, first)
	}
	return &g.list[i]
}
