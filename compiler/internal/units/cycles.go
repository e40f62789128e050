package units

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/agent"
	"github.com/fleetc/fleetc/model/words"
)

// A cycle is units that wait for each other.
type cycle []*edge

// clusters returns those that have all its edges.
func (c cycle) clusters() model.ClusterSet {
	clusters := c[0].clusters
	for _, e := range c {
		clusters = clusters.Intersect(e.clusters)
	}
	return clusters
}

// deadlocks reports whether the cycle cannot be applied. One that only Namespaces and
// CRDs make can: the agents apply those first, and try the rest again.
func (a *arranger) deadlocks(c cycle) bool {
	if a.in.Sources.Config.Agent == agent.ArgoCD {
		// It ignores after, which can then only contradict itself.
		return !slices.ContainsFunc(c, func(e *edge) bool { return e.request == nil })
	}
	return slices.ContainsFunc(c, func(e *edge) bool { return e.request != nil })
}

// cycles yields those of each cluster, since edges that never meet on one do no harm.
// It takes an edge out of each cycle that it has yielded, so none is left in the end.
func (a *arranger) cycles() iter.Seq[cycle] {
	return func(yield func(cycle) bool) {
		units := a.sortedUnits()
		if findCycle(units, func(*edge) bool { return true }) == nil {
			return
		}
		for _, c := range a.in.Clusters {
			for {
				found := findCycle(units, func(e *edge) bool { return e.clusters.Has(c) })
				if found == nil {
					break
				}
				if !yield(found) {
					return
				}
				cut := found[len(found)-1]
				cut.clusters = cut.clusters.Minus(found.clusters())
			}
		}
	}
}

// findCycle returns the first cycle among the edges that count, or nil.
func findCycle(units []*unit, counts func(*edge) bool) cycle {
	var path []*edge
	onPath := map[*unit]int{} // the place in path of the edge that leaves it
	done := map[*unit]bool{}
	var visit func(*unit) cycle
	visit = func(u *unit) cycle {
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
			if found := visit(e.to); found != nil {
				return found
			}
			path = path[:len(path)-1]
		}
		done[u] = true
		return nil
	}
	for _, u := range units {
		if found := visit(u); found != nil {
			return found
		}
	}
	return nil
}

func (a *arranger) reportCycle(found cycle) {
	names := []string{found[0].from.name}
	var reasons []model.Related
	for _, e := range found {
		names = append(names, e.to.name)
		reasons = append(reasons, a.explain(e))
	}
	diag := a.diags.Errorf(reasons[0].Pos, "unit-cycle", "on %s, units wait for each other in a cycle: %s",
		words.Clusters(found.clusters()), strings.Join(names, " after "))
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
