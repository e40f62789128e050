package units

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/support/words"
	"github.com/fleetc/fleetc/model"
)

// An edge makes one unit wait for another, for one reason.
type edge struct {
	from, to *unit
	clusters model.ClusterSet

	// The reason is a request, or else an object that needs its Namespace or CRD.
	request           *request
	object, container model.ID
}

type groupKind struct{ group, kind string }

func isNamespace(id model.ID) bool { return id.Is("", "Namespace") }

func isCRD(id model.ID) bool { return id.Is("apiextensions.k8s.io", "CustomResourceDefinition") }

// definitions returns the CRDs among the outputs, by the kind that they define.
// Unlike the catalog, the outputs have those of envelopes and of holds.
func definitions(outputs []*model.Output) map[groupKind][]model.ID {
	crds := map[groupKind][]model.ID{}
	for _, o := range outputs {
		if isCRD(o.ID) && len(o.Variants) > 0 {
			spec := o.Variants[0].Origin.Root().Get("spec")
			defined := groupKind{spec.Get("group").AsString(), spec.Get("names", "kind").AsString()}
			crds[defined] = append(crds[defined], o.ID)
		}
	}
	return crds
}

// containers returns what must be on a cluster before the object can be.
func (a *arranger) containers(id model.ID) []model.ID {
	crds := a.crds[groupKind{id.Group, id.Kind}]
	if id.Namespace == "" {
		return crds
	}
	return append([]model.ID{{Kind: "Namespace", Name: id.Namespace}}, crds...)
}

// order finds the edges. Each holds only where both of its units have objects,
// since Flux would wait for ever for one that the cluster does not have.
func (a *arranger) order() {
	a.orderAsRequested()
	type reason struct {
		from, to  *unit
		container model.ID
	}
	edges := map[reason]*edge{}
	for _, o := range a.outputs {
		for _, container := range a.containers(o.ID) {
			for _, user := range a.held[o.ID] {
				for _, provider := range a.held[container] {
					if user.unit == provider.unit {
						continue
					}
					clusters := user.clusters.Intersect(provider.clusters)
					if len(clusters) == 0 {
						continue
					}
					key := reason{user.unit, provider.unit, container}
					if edges[key] == nil {
						edges[key] = &edge{from: user.unit, to: provider.unit, object: o.ID, container: container}
						user.unit.after = append(user.unit.after, edges[key])
					}
					edges[key].clusters = edges[key].clusters.Union(clusters)
				}
			}
		}
	}
	// A Namespace can be used once it is applied. A CRD may need its operator's webhook.
	for _, e := range edges {
		if isCRD(e.container) {
			e.to.awaited = e.to.awaited.Union(e.clusters)
		}
	}
}

func (a *arranger) orderAsRequested() {
	if len(a.requests) == 0 {
		return
	}
	unitsOf := a.unitsOfPlacements()
	for i := range a.requests {
		r := &a.requests[i]
		for _, from := range unitsOf[r.placement] {
			for _, to := range unitsOf[r.after] {
				clusters := r.clusters.Intersect(from.filled).Intersect(to.filled)
				if len(clusters) == 0 || from == to && r.placement != r.after {
					continue
				}
				from.after = append(from.after, &edge{from: from, to: to, clusters: clusters, request: r})
				to.awaited = to.awaited.Union(clusters)
			}
		}
	}
}

// unitsOfPlacements returns each placement's own unit, and the others in which
// objects have stayed that are now its own. A Namespace orders units by itself.
func (a *arranger) unitsOfPlacements() map[model.ID][]*unit {
	unitsOf := map[model.ID][]*unit{}
	for placement, u := range a.homes {
		unitsOf[placement] = []*unit{u}
	}
	for _, o := range a.outputs {
		claims := a.claims[o.ID]
		if len(claims) > 1 || isNamespace(o.ID) || len(claims[0].unasked) == len(claims[0].clusters) {
			continue
		}
		owner := claims[0].placement
		for _, h := range a.held[o.ID] {
			if !slices.Contains(unitsOf[owner], h.unit) {
				unitsOf[owner] = append(unitsOf[owner], h.unit)
			}
		}
	}
	return unitsOf
}

// reportCycles looks at each cluster, since edges that never meet on one do no harm.
func (a *arranger) reportCycles() {
	units := a.sortedUnits()
	if findCycle(units, func(*edge) bool { return true }) == nil {
		return
	}
	reported := map[*edge]bool{}
	for _, c := range a.in.Clusters {
		for {
			cycle := findCycle(units, func(e *edge) bool { return !reported[e] && e.clusters.Has(c) })
			if cycle == nil {
				break
			}
			for _, e := range cycle {
				reported[e] = true
			}
			a.reportCycle(cycle)
		}
	}
}

// findCycle returns the first cycle among the edges that count, or nil.
func findCycle(units []*unit, counts func(*edge) bool) []*edge {
	var path []*edge
	onPath := map[*unit]int{} // the place in path of the edge that leaves it
	done := map[*unit]bool{}
	var visit func(*unit) []*edge
	visit = func(u *unit) []*edge {
		if done[u] {
			return nil
		}
		if start, found := onPath[u]; found {
			return path[start:]
		}
		onPath[u] = len(path)
		for _, e := range u.after {
			if !counts(e) {
				continue
			}
			path = append(path, e)
			if cycle := visit(e.to); cycle != nil {
				return cycle
			}
			path = path[:len(path)-1]
		}
		done[u] = true
		return nil
	}
	for _, u := range units {
		if cycle := visit(u); cycle != nil {
			return cycle
		}
	}
	return nil
}

func (a *arranger) reportCycle(cycle []*edge) {
	clusters := cycle[0].clusters
	names := []string{cycle[0].from.name}
	var reasons []model.Related
	for _, e := range cycle {
		clusters = clusters.Intersect(e.clusters)
		names = append(names, e.to.name)
		reasons = append(reasons, a.explain(e))
	}
	diag := a.diags.Errorf(reasons[0].Pos, "unit-cycle", "on %s, units wait for each other in a cycle: %s",
		words.Clusters(clusters), strings.Join(names, " after "))
	diag.Related = reasons
	diag.Hint = "take out an after, or put the Namespace or CRD into the unit that must come first"
}

func (a *arranger) explain(e *edge) model.Related {
	if e.request != nil {
		message := fmt.Sprintf("%s asks to be after %s", e.request.placement, e.request.after)
		return model.Related{Pos: e.request.pos, Message: message}
	}
	message := fmt.Sprintf("%s, in the unit %s, needs %s, in %s", e.object, e.from.name, e.container, e.to.name)
	return model.Related{Pos: a.pos(e.object), Message: message}
}

// pos returns the place of an object, or of its placement if the sources lack it.
func (a *arranger) pos(id model.ID) model.Pos {
	if o := a.in.Catalog.Lookup(id); o != nil {
		return o.Pos()
	}
	return a.placements[a.claims[id][0].placement].Pos
}
