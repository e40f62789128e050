package compiler

import (
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/work"
	"github.com/fleetc/fleetc/model"
)

// narrow carries out Options.Only: it freezes the bindings of all other placements,
// those of the lock that have no policy today included.
func (c *compilation) narrow() {
	if c.only == nil {
		return
	}
	c.frozen = map[*work.Binding]model.ClusterSet{}
	present, namespaces := map[model.ID]bool{}, map[string]model.ClusterSet{}
	for _, b := range c.result.Bindings {
		if present[b.Key] = true; c.named(b) {
			for _, o := range b.Objects {
				namespaces[o.Namespace] = namespaces[o.Namespace].Union(b.Targets)
			}
		}
	}
	for _, b := range c.result.Bindings {
		// What another placement may share is updated just where the named ones need it.
		var needed model.ClusterSet
		shared := len(b.NeededBy) > 0 && len(c.result.Rejected) > 0
		for _, leader := range b.NeededBy {
			if c.named(leader) {
				needed = needed.Union(leader.Targets)
			} else {
				shared = true
			}
		}
		switch {
		case c.named(b) && !shared:
			continue
		case c.named(b) && len(b.Next.Chosen) > 0:
			needed = needed.Union(b.Next.Targets())
		case b.Placement.Implicit:
			needed = namespaces[b.Key.Name].Minus(b.Previous.Clusters())
		}
		if c.frozen[b] = needed; len(needed) == 0 {
			b.Items = nil
		}
		for _, item := range b.Items {
			item.Clusters = item.Clusters.Intersect(needed)
		}
	}
	records := c.input.History.Lock.Bindings
	for _, key := range slices.SortedFunc(maps.Keys(records), model.ID.Compare) {
		// A dependency has no decision of its own, and a rejected policy may need it too.
		mayBeShared := records[key].Policy == "" && len(c.result.Rejected) > 0
		if placement := records[key].Placement; !present[key] && (!c.only[placement] || mayBeShared) {
			b := c.input.NewBinding(key, &model.Placement{ID: placement})
			c.result.Bindings, c.frozen[b] = append(c.result.Bindings, b), nil
		}
	}
}

// named reports whether Options.Only asks for the binding. One that a named policy
// claims only because its own has an error stays with that.
func (c *compilation) named(b *work.Binding) bool {
	return c.only[b.Placement.ID] && !slices.Contains(c.result.Rejected, b.Previous.Placement)
}

func (c *compilation) isFrozen(b *work.Binding) bool {
	_, frozen := c.frozen[b]
	return frozen
}

// excuse returns the diagnostics. Under Options.Only, those that are confined to
// other placements are notes: one team's mistake must not block another's urgent fix.
func (c *compilation) excuse() model.Diagnostics {
	diags := slices.Clone(c.diags)
	if c.only == nil {
		return diags
	}
	var objects []*model.Object
	ours := map[model.ID]bool{}
	for _, b := range c.result.Bindings {
		if !c.isFrozen(b) || len(b.Items) > 0 {
			objects = append(objects, b.Objects...)
			for id := range b.Previous.Delivered {
				ours[id] = true
			}
		}
	}
	for _, o := range objects {
		ours[o.ID] = true
	}
	for i, d := range diags {
		if d.Severity != model.Note && c.concernsOthers(d.Subject, ours, objects) {
			diags[i] = new(*d)
			diags[i].Severity, diags[i].Message = model.Note, "outside --only: "+d.Message
		}
	}
	return diags
}

func (c *compilation) concernsOthers(subject model.ID, ours map[model.ID]bool, objects []*model.Object) bool {
	switch touches := c.result.Touches[subject]; {
	case isPlacement(subject):
		return !c.only[subject]
	case touches != nil:
		return !slices.ContainsFunc(objects, touches)
	default:
		return c.input.Catalog.Lookup(subject) != nil && !ours[subject]
	}
}
