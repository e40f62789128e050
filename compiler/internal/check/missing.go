package check

import (
	"github.com/fleetc/fleetc/compiler/internal/kube/apiserver"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/model"
)

// checkDefinition reports a custom resource that goes where its CRD does not.
func (e *endState) checkDefinition(c *inspected, found *findings) {
	crd := e.Catalog.CRD(c.Group, c.Kind)
	if crd == nil || c.binding.Placement.ReportOnly {
		return
	}
	apiVersion := c.root().Get("apiVersion").AsString()
	lacking := e.lacking(crd.ID, c.Clusters).Filter(func(cluster *model.Cluster) bool {
		// What the inventory lists may be there only until this render prunes it.
		return !apiserver.Serves(cluster, apiVersion, c.Kind) || e.Previous.Delivered()[crd.ID].Has(cluster)
	})
	if len(lacking) == 0 {
		return
	}
	// The place is the CRD's, so that all its resources make one report.
	found.on(c.objectCopy, lacking).
		Errorf(crd.Pos(), "missing-crd", "%s does not go to every cluster that gets an object of the kind %s", crd.ID, c.Kind).
		See(c.source.Pos(), "%s needs it", c.ID).
		Hintf("place it there too; if something else installs it there, list %s in those clusters' apiVersions", apiVersion)
}

// checkReferences warns of a pod that goes where something it needs does not. What
// the sources do not have at all is taken to come from elsewhere.
func (e *endState) checkReferences(c *inspected, found *findings) {
	path := kinds.PodSpecPath(c.Group, c.Kind)
	if path == nil || c.binding.Placement.ReportOnly {
		return
	}
	seen := map[model.ID]bool{}
	for _, ref := range kinds.PodReferences(c.root().Get(path...), c.Namespace) {
		needed := e.Catalog.Lookup(ref.ID)
		if ref.Optional || seen[ref.ID] || needed == nil && len(e.placed[ref.ID]) == 0 {
			continue
		}
		seen[ref.ID] = true
		lacking := e.lacking(ref.ID, c.Clusters)
		if len(lacking) == 0 {
			continue
		}
		diag := found.on(c.objectCopy, lacking).
			Warnf(ref.Pos, "missing-reference", "%s needs %s, which does not go everywhere that it does", c.ID, ref.ID).
			Hintf("unless something else creates it there, the pods cannot start; place it too")
		if c.binding.Follow != "" {
			diag.Hint += ", or set " + c.binding.Follow
		}
		if needed != nil {
			diag.See(needed.Pos(), "the %s is here", ref.Kind)
		}
	}
}
