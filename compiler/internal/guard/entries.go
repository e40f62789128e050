package guard

import (
	"maps"
	"slices"

	"github.com/fleetc/fleetc/model"
)

// A scope is an object, and the clusters on which its removal is to be approved.
type scope struct {
	id       model.ID
	clusters model.ClusterSet
}

// A batch is the objects of a namespace that leave the same clusters.
type batch struct {
	cluster   string // as a glob; "" if they leave the fleet
	clusters  model.ClusterSet
	namespace string
	objects   map[model.ID]bool
}

// drain returns the entry, if any is needed, that lets clusters leave the inventory.
func (g *judge) drain(dropped model.ClusterSet) []string {
	if len(dropped) == 0 {
		return nil
	}
	return []string{g.approvals.unspent(model.RemovalApproval{Cluster: anyOf(dropped.Names())})}
}

// entries returns few entries of allowRemovals that, of all that the inventory's
// clusters have, cover the scopes and nothing else.
func (g *judge) entries(scopes []scope) (spelled []string) {
	var ids []model.ID
	leaves := map[model.ID]model.ClusterSet{}
	for _, s := range scopes {
		if _, seen := leaves[s.id]; !seen {
			ids = append(ids, s.id)
		}
		leaves[s.id] = leaves[s.id].Union(s.clusters.Intersect(g.in.Fleet.All))
	}

	// Entries that differ only in their namespace become one.
	var entries []model.RemovalApproval
	namespaces := map[model.RemovalApproval][]string{}
	for _, b := range g.batches(ids, leaves) {
		for _, entry := range g.cover(b) {
			if namespaces[entry] == nil {
				entries = append(entries, entry)
			}
			namespaces[entry] = append(namespaces[entry], b.namespace)
		}
	}
	for _, entry := range entries {
		names := namespaces[entry]
		if names[0] == "" && len(names) > 1 {
			spelled = append(spelled, g.approvals.unspent(entry)) // a kind of both scopes
			names = names[1:]
		}
		entry.Namespace = anyOf(names)
		spelled = append(spelled, g.approvals.unspent(entry))
	}
	return spelled
}

func (g *judge) batches(ids []model.ID, leaves map[model.ID]model.ClusterSet) (batches []*batch) {
	type key struct{ names, cluster, namespace string }
	seen := map[key]*batch{}
	var last model.ClusterSet // objects mostly leave the same clusters as the one before
	var names string
	for _, id := range ids {
		clusters := leaves[id]
		if len(clusters) == 0 {
			continue
		}
		if !clusters.Equal(last) {
			last = clusters
			names = anyOf(clusters.Names())
		}
		k := key{names, names, id.Namespace}
		leavesFleet := len(g.wanted[id]) == 0 && g.everywhere(id).Intersect(g.in.Fleet.All).Equal(clusters)
		if leavesFleet && len(clusters) > 1 {
			k.cluster = ""
		}
		if seen[k] == nil {
			seen[k] = &batch{k.cluster, clusters, id.Namespace, map[model.ID]bool{}}
			batches = append(batches, seen[k])
		}
		seen[k].objects[id] = true
	}
	return batches
}

// cover returns the entries for a batch, less their namespace. It takes the first of
// these that covers no bystander: the whole namespace, all its kinds with all its names,
// and each kind with its own names.
func (g *judge) cover(b *batch) (entries []model.RemovalApproval) {
	standsBy := func(id model.ID) bool {
		return !b.objects[id] && (b.cluster == "" || len(g.everywhere(id).Intersect(b.clusters)) > 0)
	}
	neighbours := g.residents()[address{b.namespace, ""}]
	if b.namespace != "" && len(b.objects) > 1 && !slices.ContainsFunc(neighbours, standsBy) {
		return []model.RemovalApproval{{Cluster: b.cluster}}
	}
	byKind := map[string][]string{}
	var names []string
	var bystanders []model.ID
	for id := range b.objects {
		kind := id.Kind
		for _, other := range g.residents()[address{id.Namespace, id.Name}] {
			if !standsBy(other) {
				continue
			}
			bystanders = append(bystanders, other)
			if other.Kind == id.Kind && id.Group != "" {
				kind = id.Kind + "." + id.Group
			}
		}
		byKind[kind] = append(byKind[kind], id.Name)
		names = append(names, id.Name)
	}
	kinds := slices.Sorted(maps.Keys(byKind))
	if !slices.ContainsFunc(bystanders, func(id model.ID) bool { return isOf(id, kinds) }) {
		return []model.RemovalApproval{{Cluster: b.cluster, Kind: anyOf(kinds), Name: anyOf(sortedOnce(names))}}
	}
	byNames := map[string][]string{}
	for _, kind := range kinds {
		name := anyOf(sortedOnce(byKind[kind]))
		byNames[name] = append(byNames[name], kind)
	}
	for _, name := range slices.Sorted(maps.Keys(byNames)) {
		entries = append(entries, model.RemovalApproval{Cluster: b.cluster, Kind: anyOf(byNames[name]), Name: name})
	}
	return entries
}

// everywhere returns the clusters that had the object or are to have it.
func (g *judge) everywhere(id model.ID) model.ClusterSet {
	return g.before[id].Union(g.wanted[id])
}

// An address is a name in a namespace. Without the name it is the whole namespace.
type address struct{ namespace, name string }

// findResidents returns the objects that were delivered or are wanted, by both their addresses.
func (g *judge) findResidents() map[address][]model.ID {
	all := maps.Clone(g.wanted)
	maps.Copy(all, g.before)
	residents := map[address][]model.ID{}
	for id := range all {
		for _, at := range []address{{id.Namespace, ""}, {id.Namespace, id.Name}} {
			residents[at] = append(residents[at], id)
		}
	}
	return residents
}
