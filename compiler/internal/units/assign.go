package units

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/layout"
	"github.com/fleetc/fleetc/model"
)

// followRenames gives the unit of a placement that is gone to the new placement
// that has most of its objects. A shared Namespace alone is no sign of a rename.
func (a *arranger) followRenames() {
	for _, u := range a.sortedUnits() {
		if !a.orphaned(u) {
			continue
		}
		objects := a.in.Previous.Lock.Units.Named[u.name].Objects
		inherited := map[model.ID]int{}
		for id := range objects {
			if isNamespace(id) && len(objects) > 1 {
				continue
			}
			for _, c := range a.claims[id] {
				if a.homes[c.placement] == nil {
					inherited[c.placement]++
				}
			}
		}
		if len(inherited) == 0 {
			continue
		}
		heirs := slices.SortedFunc(maps.Keys(inherited), model.ID.Compare)
		a.bequeath(u, slices.MaxFunc(heirs, func(p, q model.ID) int { return inherited[p] - inherited[q] }))
	}
}

func (a *arranger) bequeath(u *unit, placement model.ID) {
	delete(a.homes, u.placement)
	u.placement = placement
	a.homes[placement] = u
}

// rankClaims sorts the claims on each object so that a placement comes after
// those that it needs. A shared object then goes to the unit that is applied
// first, and sharing never makes a cycle.
func (a *arranger) rankClaims() {
	needs := a.needs()
	rank := map[model.ID]int{}
	ranked := 0
	var visit func(model.ID)
	visit = func(p model.ID) {
		if _, seen := rank[p]; seen {
			return
		}
		rank[p] = 0
		for _, q := range slices.SortedFunc(maps.Keys(needs[p]), model.ID.Compare) {
			visit(q)
		}
		ranked++
		rank[p] = ranked
	}
	for _, p := range slices.SortedFunc(maps.Keys(a.placements), model.ID.Compare) {
		visit(p)
	}
	for _, claims := range a.claims {
		slices.SortStableFunc(claims, func(c, d claim) int { return rank[c.placement] - rank[d.placement] })
	}
}

// needs returns the placements that each one is after, or whose Namespace or CRD
// it uses without delivering that itself.
func (a *arranger) needs() map[model.ID]map[model.ID]bool {
	needs := map[model.ID]map[model.ID]bool{}
	add := func(p, q model.ID) {
		if needs[p] == nil {
			needs[p] = map[model.ID]bool{}
		}
		needs[p][q] = true
	}
	for _, r := range a.requests {
		add(r.placement, r.after)
	}
	for _, o := range a.outputs {
		for _, container := range a.containers(o.ID) {
			providers := a.claims[container]
			for _, user := range a.claims[o.ID] {
				if slices.ContainsFunc(providers, func(c claim) bool { return c.placement == user.placement }) {
					continue
				}
				for _, provider := range providers {
					add(user.placement, provider.placement)
				}
			}
		}
	}
	return needs
}

// assign leaves the object in the units that have it, and puts it into its
// placement's unit wherever it is new or was handed over.
func (a *arranger) assign(o *model.Output) {
	left := o.Clusters
	for _, h := range a.heldBefore[o.ID] {
		staying := h.clusters.Intersect(o.Clusters)
		staying = staying.Minus(a.handOver(o.ID, h.unit, staying))
		a.put(o.ID, h.unit, staying)
		left = left.Minus(staying)
	}
	for _, c := range a.claims[o.ID] {
		if clusters := c.clusters.Intersect(left); len(clusters) > 0 {
			a.put(o.ID, a.home(c.placement), clusters)
			left = left.Minus(clusters)
		}
	}
}

// handOver records the moves of an object out of a unit, and returns their
// clusters. The user asks for one by taking the object from a placement that
// stays, and giving it to one that did not have it, in the same render.
func (a *arranger) handOver(id model.ID, from *unit, clusters model.ClusterSet) (moved model.ClusterSet) {
	for _, giver := range a.claimsBefore[id] {
		if p := a.placements[giver.placement]; p == nil || p.Implicit {
			continue
		}
		given := giver.clusters.Intersect(clusters).Minus(moved)
		for _, c := range a.claims[id] {
			given = given.Minus(a.continued(id, c))
		}
		for _, taker := range a.claims[id] {
			taken := taker.clusters.Intersect(given)
			if len(taken) == 0 {
				continue
			}
			given = given.Minus(taken)
			if to := a.home(taker.placement); to != from {
				a.moves = append(a.moves, move(id, giver.placement, from, to, taken))
				moved = moved.Union(taken)
			}
		}
	}
	return moved
}

// continued returns the clusters on which a claim asks for no move.
func (a *arranger) continued(id model.ID, c claim) model.ClusterSet {
	clusters := c.unasked
	for _, before := range a.claimsBefore[id] {
		if before.placement == c.placement {
			clusters = clusters.Union(before.clusters.Intersect(c.clusters))
		}
	}
	return clusters
}

func move(id, giver model.ID, from, to *unit, clusters model.ClusterSet) model.Removal {
	guard := "the sync agent deletes it and makes it again"
	if isNamespace(id) || isCRD(id) {
		guard = "the sync agent deletes it, with all that it holds, and makes it again"
	}
	return model.Removal{
		Object:    id,
		Placement: giver,
		Clusters:  clusters,
		Cause:     fmt.Sprintf("it moves from the unit %s to %s", from.name, to.name),
		Guard:     guard,
	}
}

func (a *arranger) put(id model.ID, u *unit, clusters model.ClusterSet) {
	if len(clusters) == 0 {
		return
	}
	u.objects[id] = u.objects[id].Union(clusters)
	u.filled = u.filled.Union(clusters)
	a.held[id] = append(a.held[id], holding{u, clusters})
}

// home returns the unit for a placement's new objects, and makes it if need be.
func (a *arranger) home(placement model.ID) *unit {
	if u := a.homes[placement]; u != nil {
		return u
	}
	wanted := placement.Name
	switch {
	case a.placements[placement].Implicit:
		wanted = "namespaces"
	case placement.Namespace != "" && a.namesakes[placement.Name] > 1:
		wanted = placement.Namespace + "-" + placement.Name
	}
	name := layout.UnitName(wanted)
	for n := 2; a.units[name] != nil && !a.orphaned(a.units[name]); n++ {
		name = layout.UnitName(fmt.Sprintf("%s-%d", wanted, n))
	}
	if u := a.units[name]; u != nil {
		a.bequeath(u, placement)
		return u
	}
	return a.newUnit(name, placement)
}
