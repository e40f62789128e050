package guard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/pace"
	"github.com/fleetc/fleetc/model"
)

// uses are the relations among the objects that this render delivers.
type uses struct {
	users map[model.ID][]user // of each object that is named
	// renewed has the clusters on which a new object supplies another, as a renamed
	// RoleBinding does a service account.
	renewed map[model.ID]model.ClusterSet
}

// A user is an object that names another, on some clusters.
type user struct {
	id       model.ID
	clusters model.ClusterSet
}

// inUse says what stays on c and needs the object that leaves it, or returns "".
func (g *judge) inUse(l *loss, c *model.Cluster) string {
	if l.stake != settings {
		return "" // the other stakes are weighed whoever uses them
	}
	known := g.usesAround(l.id)
	if by, found := known.userOf(l.id, c); found {
		return by.String() + " still refers to it"
	}
	if !kinds.MaySupply(l.id) {
		return ""
	}
	previous := g.in.Previous
	for _, supplied := range kinds.Supplies(model.NewObject(previous.Root(previous.File(l.id, c)))) {
		arrives := g.now[supplied].Has(c) && !g.before[supplied].Has(c)
		if by, found := known.userOf(supplied, c); found && !arrives && !known.renewed[supplied].Has(c) {
			return fmt.Sprintf("it serves %s, which %s still uses", supplied, by)
		}
	}
	return ""
}

func (u *uses) userOf(id model.ID, c *model.Cluster) (model.ID, bool) {
	for _, by := range u.users[id] {
		if by.clusters.Has(c) {
			return by.id, true
		}
	}
	return model.ID{}, false
}

// usesAround returns the relations among all that could name the object. One of the core
// group is named only within its namespace, so the rest of the fleet need not be parsed.
func (g *judge) usesAround(id model.ID) *uses {
	namespace := ""
	if id.Group == "" {
		namespace = id.Namespace
	}
	if g.uses[namespace] == nil {
		g.uses[namespace] = g.findUses(namespace)
	}
	return g.uses[namespace]
}

// findUses parses only the files of clusters that lose something in this render.
func (g *judge) findUses(namespace string) *uses {
	losses := g.losses
	outputs := g.paced.Outputs
	if namespace != "" {
		losses = inNamespace(losses, namespace, func(l *loss) string { return l.id.Namespace })
		outputs = inNamespace(outputs, namespace, func(o *model.Output) string { return o.Namespace })
	}
	var losing model.ClusterSet
	for _, l := range losses {
		losing = losing.Union(l.removed)
	}
	found := &uses{users: map[model.ID][]user{}, renewed: map[model.ID]model.ClusterSet{}}
	for _, o := range outputs {
		for _, v := range o.Variants {
			clusters := v.Clusters.Intersect(losing)
			if len(clusters) == 0 {
				continue
			}
			for _, id := range pace.References(g.in, o.ID, v.Blob) {
				found.users[id] = append(found.users[id], user{o.ID, clusters})
			}
			if kinds.MaySupply(o.ID) {
				for _, id := range kinds.Supplies(model.NewObject(g.in.Previous.Root(v.Blob))) {
					found.renewed[id] = found.renewed[id].Union(g.changedOn(o.ID, v.Blob, clusters))
				}
			}
		}
	}
	return found
}

// changedOn returns those of the clusters that did not have this file of the object.
func (g *judge) changedOn(id model.ID, file *model.Blob, clusters model.ClusterSet) model.ClusterSet {
	return clusters.Filter(func(c *model.Cluster) bool {
		old := g.in.Previous.File(id, c)
		return old == nil || old.Hash != file.Hash
	})
}

// inNamespace returns a namespace's part of a list that is in the order of IDs.
func inNamespace[T any](sorted []T, namespace string, of func(T) string) []T {
	start, _ := slices.BinarySearchFunc(sorted, namespace, func(item T, namespace string) int {
		return cmp.Compare(of(item), namespace)
	})
	end := start
	for end < len(sorted) && of(sorted[end]) == namespace {
		end++
	}
	return sorted[start:end]
}
