package check

import (
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/kube/apiserver"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/agent"
)

type groupKind struct{ group, kind string }

// A definition is a form of a CustomResourceDefinition, and the clusters that get it.
type definition struct {
	*apiserver.Definition
	clusters model.ClusterSet
}

// findDefinitions returns, for each custom kind that is delivered, the forms of its
// definition. The last is the one in the sources, for the clusters that get none.
func (e *endState) findDefinitions() map[groupKind][]definition {
	found := map[groupKind][]definition{}
	for _, c := range e.copies {
		kind := groupKind{c.Group, c.Kind}
		crd := e.Catalog.CRD(c.Group, c.Kind)
		if crd == nil || found[kind] != nil {
			continue
		}
		for _, form := range e.copiesOf(crd.ID) {
			delivered := apiserver.NewDefinition(model.NewObject(form.Origin.Root()))
			found[kind] = append(found[kind], definition{delivered, form.Clusters})
		}
		found[kind] = append(found[kind], definition{apiserver.NewDefinition(crd), e.Clusters})
	}
	return found
}

// checkRefusals reports what an API server would refuse.
func (e *endState) checkRefusals(c *inspected, found *findings) {
	left := c.objectCopy
	for _, d := range e.definitions[groupKind{c.Group, c.Kind}] {
		part := left
		part.Clusters = left.Clusters.Intersect(d.clusters)
		left.Clusters = left.Clusters.Minus(d.clusters)
		if len(part.Clusters) > 0 {
			e.checkRefusalsBy(d.Definition, part, c.root(), found)
		}
	}
	if len(left.Clusters) > 0 {
		e.checkRefusalsBy(nil, left, c.root(), found)
	}
}

func (e *endState) checkRefusalsBy(d *apiserver.Definition, c objectCopy, root *model.Value, found *findings) {
	validate := apiserver.Validate
	if isPart(root) {
		validate = apiserver.ValidatePart
	}
	for _, fault := range validate(root, d) {
		found.refuse(c, c.Clusters, fault)
	}
	if !apiserver.MayRefuseUpdate(root, d) || c.binding.Placement.ReportOnly || neverUpdated(root) {
		return
	}
	for _, before := range e.replaced(c) {
		update := apiserver.Update{Before: before.Origin.Root(), After: root}
		for _, fault := range apiserver.ValidateUpdate(update, d) {
			// A dump knows better: the object may be gone, or may never have taken
			// the previous change, which this one undoes.
			stalled := before.Clusters.Minus(e.opts.Forced[c.ID]).Filter(func(cluster *model.Cluster) bool {
				live, known := e.Observed.Live(c.ID, cluster)
				if live == nil {
					return !known
				}
				seen := apiserver.Update{Before: update.Before, After: root, Live: live.Root}
				same := func(f apiserver.Fault) bool { return f.Field == fault.Field }
				return slices.ContainsFunc(apiserver.ValidateUpdate(seen, d), same)
			})
			fault.Hint += "\n" + replacementHint(c.ID, e.Sources.Config.Agent)
			found.refuse(c, stalled, fault)
		}
	}
}

// losses says what is destroyed with an object of some kinds.
var losses = map[groupKind]string{
	{"", "PersistentVolumeClaim"}: "a new claim is empty, and deleting the old one destroys its volume and all data on it,\n" +
		"unless the volume's reclaim policy is Retain",
	{"", "PersistentVolume"}: "deleting a volume cuts off its claim, and destroys all data on it\n" +
		"unless its reclaim policy is Retain",
	{"apps", "StatefulSet"}: "deleting a StatefulSet stops all its pods, and with whenDeleted: Delete destroys their volumes and data;\n" +
		"under a new name its volumes start empty, and under the old one they keep their old size and class",
	{"apiextensions.k8s.io", "CustomResourceDefinition"}: "deleting a definition destroys every object of its kind",
}

// replacementHint says how to have an object made again, and first what that would destroy.
func replacementHint(id model.ID, syncedBy string) string {
	const forFlux, forArgoCD = fluxSwitches + "force: enabled", argoOptions + ": Force=true,Replace=true"
	how := "to have it deleted and made again, annotate it with "
	switch syncedBy {
	case agent.Flux:
		how += forFlux
	case agent.ArgoCD:
		how += forArgoCD
	default:
		how += forFlux + "\nor, for Argo CD, with " + forArgoCD
	}
	if loss := losses[groupKind{id.Group, id.Kind}]; loss != "" {
		return "beware: " + loss + "\n" + how
	}
	return how
}
