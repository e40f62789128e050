package guard

import (
	"regexp"

	"github.com/fleetc/fleetc/compiler/internal/pace"
	"github.com/fleetc/fleetc/model"
)

// relief returns the clusters that a step leaves because its work goes on without
// them. A dependency is relieved with the workloads that bring it along.
func (g *judge) relief(s *pace.Step) model.ClusterSet {
	if s == nil {
		return nil
	}
	failedOver := s.FailingOver.Minus(s.Stranded)
	spare := rescaled(s).Union(replaced(s.Decision))
	for _, d := range s.NeededBy {
		if leader := g.steps[d.Key]; leader != nil {
			failedOver = failedOver.Minus(leader.Stranded)
			spare = spare.Union(rescaled(leader)).Union(replaced(d))
		}
	}
	return failedOver.Union(spare)
}

// rescaled returns the clusters that lose their share of divided replicas for no other
// reason than a new count. They still qualify, and each is made up for by a replica
// fewer or by a cluster gained.
func rescaled(s *pace.Step) model.ClusterSet {
	if !s.Divided || s.Frozen || s.Choice.Policy != s.Previous.Policy {
		return nil
	}
	fewer := s.Previous.Replicas() - s.Choice.Replicas()
	if fewer == 0 || s.Unfulfilled != "" || len(s.Targets) == 0 {
		return nil
	}
	before := s.Previous.Targets()
	lost := before.Minus(s.Targets).Filter(func(c *model.Cluster) bool {
		return !c.Retired && s.Verdict(c).Outcome == model.PassedOver
	})
	gained := s.Choice.Targets().Minus(before)
	if int64(len(lost)-len(gained)) > max(0, fewer) {
		return nil
	}
	return lost
}

// contentHash matches what kustomize appends to a generated name, or a chart's
// hexadecimal digest.
var contentHash = regexp.MustCompile(`-(?:[2456789bcdfghkmt]{10}|[0-9a-f]{8,64})$`)

// lineage returns the identity that all generations of a ConfigMap or Secret share,
// and false for any other kind.
func lineage(id model.ID) (model.ID, bool) {
	if !id.Is("", "ConfigMap") && !id.Is("", "Secret") {
		return id, false
	}
	id.Name = contentHash.ReplaceAllString(id.Name, "")
	return id, true
}

// findLineages returns the clusters that are to have any generation of each lineage.
func (g *judge) findLineages() map[model.ID]model.ClusterSet {
	lineages := map[model.ID]model.ClusterSet{}
	for id, clusters := range g.wanted {
		if key, ok := lineage(id); ok {
			lineages[key] = lineages[key].Union(clusters)
		}
	}
	return lineages
}

// successors returns the clusters that are to have another generation of the object.
func (g *judge) successors(id model.ID) model.ClusterSet {
	key, ok := lineage(id)
	if !ok {
		return nil
	}
	return g.lineages()[key].Minus(g.wanted[id])
}
