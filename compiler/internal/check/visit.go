package check

import (
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/kube/apiserver"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/model"
)

// A visit is one goroutine's look at the copies of one object. There may be a copy for
// each cluster, so what holds for all of them is worked out once.
type visit struct {
	end         *endState
	several     bool             // it has more than one copy
	hook        bool             // it is a Helm hook
	delivered   model.ClusterSet // where the previous output has it
	podSpec     []string         // the path, or nil
	mayLack     bool             // its pods may need what their cluster does not get
	crd         *model.Object    // some form of its CRD, or nil
	definitions []definition

	// The copy that was validated last, and its faults.
	sample  *apiserver.Sample
	sampled verdict
}

func (e *endState) visit(first objectCopy) *visit {
	id := first.ID
	v := &visit{end: e, hook: e.hooks[id]}
	if !e.opts.Clusters {
		return v
	}
	v.several = len(first.Clusters) < len(e.placed[id])
	v.delivered = e.in.Previous.Delivered()[id]
	v.podSpec = kinds.PodSpecPath(id.Group, id.Kind)
	if supplied, hasSome := e.supplied[id.Namespace]; hasSome && v.podSpec != nil {
		v.mayLack = len(e.placed[id].Minus(supplied)) > 0
	}
	v.crd = e.in.Catalog.CRD(id.Group, id.Kind)
	v.definitions = e.definitions[groupKind{id.Group, id.Kind}]
	return v
}

func (v *visit) check(c *inspected, found *findings) {
	e := v.end
	if v.hook {
		checkHook(c, e.in.Sources.Config.Agent, found)
	}
	if !e.opts.Clusters {
		return
	}
	checkExcluded(c, e.in.Sources.Config.Agent, found)
	if !e.standings[c.binding].passed {
		earlier := len(*found)
		v.checkRefusals(c, found)
		if !v.hook {
			checkHook(c, e.in.Sources.Config.Agent, found) // a patch may have made it one
		}
		for _, f := range (*found)[earlier:] {
			f.ofValidation = true
		}
		v.checkPatchedContainers(c, found)
	}
	if !e.opts.Sound || c.binding.Placement.ReportOnly {
		return
	}
	if v.crd != nil {
		e.checkDefinition(c, v.crd, found)
	}
	if v.mayLack {
		e.checkReferences(c, v.podSpec, found)
	}
	if v.podSpec != nil && len(e.measured) > 0 {
		e.demands[c.index] = kinds.Footprint(c.object())
	}
}

// replaced returns the files of the previous output that differ from the copy, on some of its clusters.
func (v *visit) replaced(c *inspected, clusters model.ClusterSet) []model.Variant {
	before := v.end.in.Previous.Variants(c.ID, clusters.Intersect(v.delivered))
	return slices.DeleteFunc(before, func(file model.Variant) bool { return file.Blob.Hash == c.Blob.Hash })
}
