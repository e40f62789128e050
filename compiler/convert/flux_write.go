package convert

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// importedDir holds the kustomizations that add what Flux's Kustomizations added.
const importedDir = "imported"

// An instance is an app on one cluster.
type instance struct {
	*kustomization
	cluster *fluxCluster
	entry   appEntry
}

// writeFlux adds fleetc.yaml, the inventory and the kustomizations.
func writeFlux(im *Import, clusters []*fluxCluster) {
	names := appNames(clusters)
	byName := map[string][]*instance{}
	var order []string
	for _, c := range clusters {
		for _, k := range c.apps() {
			name := names[k.ID]
			if byName[name] == nil {
				order = append(order, name)
			}
			entry := appEntry{Name: name, Substitute: k.substitutes}
			for _, earlier := range c.after(k) {
				entry.After = append(entry.After, names[earlier.ID])
			}
			byName[name] = append(byName[name], &instance{k, c, entry})
		}
	}

	shared := shareVariables(clusters, byName)
	settings := newConfig()
	if len(shared.fleet) > 0 {
		settings.Vars = []fleetVars{{shared.fleet}}
	}
	for _, name := range inOrder(order, byName) {
		instances := byName[name]
		setPaths(im, instances)
		for _, i := range instances {
			i.entry.Vars = shared.rest(i)
		}
		settings.Apps = append(settings.Apps, entries(instances, len(clusters))...)
	}

	selects := slices.ContainsFunc(settings.Apps, func(e appEntry) bool { return e.Clusters != "" })
	listing := inventory{header: newHeader("Inventory")}
	for _, c := range clusters {
		listed := listedCluster{Name: c.name, Vars: shared.byCluster[c]}
		if selects {
			listed.Labels = map[string]string{"cluster": c.name}
		}
		listing.Clusters = append(listing.Clusters, listed)
	}
	im.Files = append([]File{{Path: configFile, Data: encode("", settings)}, {Path: inventoryFile, Data: encode("", listing)}}, im.Files...)
}

// appNames names each app after its Kustomization, with the namespace where that tells two apart.
func appNames(clusters []*fluxCluster) map[model.ID]string {
	first := map[string]model.ID{}
	ambiguous := map[string]bool{}
	for _, c := range clusters {
		for _, k := range c.apps() {
			first[k.Name] = cmp.Or(first[k.Name], k.ID)
			ambiguous[k.Name] = ambiguous[k.Name] || first[k.Name] != k.ID
		}
	}
	names := map[model.ID]string{}
	for _, c := range clusters {
		for _, k := range c.apps() {
			names[k.ID] = k.Name
			if ambiguous[k.Name] {
				names[k.ID] = k.Namespace + "-" + k.Name
			}
		}
	}
	return names
}

// after returns the apps that Flux applies before k: its parent, which makes it, and
// what it depends on. One that is no app hands on its own.
func (c *fluxCluster) after(k *kustomization) (apps []*kustomization) {
	seen := map[*kustomization]bool{k: true}
	var add, addBefore, addBelow func(*kustomization)
	add = func(earlier *kustomization) {
		if earlier == nil || seen[earlier] || !c.carried(earlier.ID) {
			return
		}
		seen[earlier] = true
		if c.isApp(earlier) {
			apps = append(apps, earlier)
		} else {
			addBefore(earlier)
		}
	}
	addBefore = func(later *kustomization) {
		for _, id := range dependencies(later) {
			add(c.byID[id])
			addBelow(c.byID[id])
		}
		add(later.parent)
	}
	// A Kustomization that waits is ready only when those that it makes are.
	addBelow = func(parent *kustomization) {
		for _, child := range c.all {
			if parent != nil && child.parent == parent && parent.spec.Get("wait").AsBool() {
				add(child)
				addBelow(child)
			}
		}
	}
	addBefore(k)
	return apps
}

// inOrder puts each app below those that it comes after.
func inOrder(names []string, byName map[string][]*instance) (sorted []string) {
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if seen[name] {
			return
		}
		seen[name] = true
		for _, i := range byName[name] {
			for _, earlier := range i.entry.After {
				visit(earlier)
			}
		}
		sorted = append(sorted, name)
	}
	for _, name := range names {
		visit(name)
	}
	return sorted
}

// setPaths gives each instance of one app its path, and adds the kustomizations
// of those that need one.
func setPaths(im *Import, instances []*instance) {
	base := path.Join(importedDir, instances[0].entry.Name)
	first := map[string]*instance{} // by the text of its kustomization
	texts := map[*instance]string{}
	for _, i := range instances {
		i.entry.Path = paths{i.dir}
		if i.needsWrapper() {
			texts[i] = string(yaml.Append(nil, i.wrapper(base)))
			first[texts[i]] = cmp.Or(first[texts[i]], i)
		}
	}
	for _, i := range instances {
		owner := first[texts[i]]
		if owner == nil {
			continue
		}
		dir := base
		if len(first) > 1 {
			dir = path.Join(base, owner.cluster.name)
		}
		i.entry.Path = paths{dir}
		if i == owner {
			im.add(path.Join(dir, "kustomization.yaml"), yaml.Append(nil, i.wrapper(dir)))
		}
	}

	// A cluster's name in a path becomes a variable, unless other clusters have that very path.
	users := map[string]int{}
	for _, i := range instances {
		users[i.entry.Path[0]]++
	}
	for _, i := range instances {
		if dir := i.entry.Path[0]; users[dir] == 1 && len(instances) > 1 {
			i.entry.Path = paths{replacePart(dir, i.cluster.name, "${cluster}")}
		}
	}
}

// replacePart replaces the last part of a path that is old.
func replacePart(dir, old, replacement string) string {
	parts := strings.Split(dir, "/")
	for i, part := range slices.Backward(parts) {
		if part == old {
			parts[i] = replacement
			break
		}
	}
	return strings.Join(parts, "/")
}

// on returns an app's one path as it is for a cluster.
func (p paths) on(cluster string) paths {
	return paths{strings.ReplaceAll(p[0], "${cluster}", cluster)}
}

// entries returns one for each set of clusters that agree. If all clusters have the
// app, the largest set comes last and needs no selector.
func entries(instances []*instance, fleet int) (entries []appEntry) {
	var groups [][]*instance
	for _, i := range instances {
		at := slices.IndexFunc(groups, func(g []*instance) bool { return reflect.DeepEqual(g[0].entry, i.entry) })
		if at < 0 {
			at = len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], i)
	}
	slices.SortStableFunc(groups, func(a, b []*instance) int { return cmp.Compare(len(a), len(b)) })
	for at, group := range groups {
		var names []string
		for _, i := range group {
			names = append(names, i.cluster.name)
		}
		entry := group[0].entry
		switch {
		case at == len(groups)-1 && len(instances) == fleet && (len(group) > 1 || len(groups) == 1):
		case len(names) == 1:
			entry.Clusters = "cluster=" + names[0]
			entry.Path = entry.Path.on(names[0])
		default:
			entry.Clusters = "cluster in (" + strings.Join(names, ", ") + ")"
		}
		entries = append(entries, entry)
	}
	return entries
}

// sharedVariables are those that stand once for the fleet, or once for a cluster.
type sharedVariables struct {
	fleet     map[string]string
	byCluster map[*fluxCluster]map[string]string
}

// shareVariables lifts a variable out of the apps if a cluster has one value for it.
// It stays with an app that has it alone, and the same everywhere.
func shareVariables(clusters []*fluxCluster, apps map[string][]*instance) sharedVariables {
	type uses struct {
		apps      map[string]bool
		values    map[string]bool
		byCluster map[*fluxCluster]string
		conflict  bool
	}
	all := map[string]*uses{}
	for name, instances := range apps {
		for _, i := range instances {
			for variable, value := range i.values {
				u := all[variable]
				if u == nil {
					u = &uses{apps: map[string]bool{}, values: map[string]bool{}, byCluster: map[*fluxCluster]string{}}
					all[variable] = u
				}
				earlier, set := u.byCluster[i.cluster]
				u.conflict = u.conflict || set && earlier != value
				u.apps[name] = true
				u.values[value] = true
				u.byCluster[i.cluster] = value
			}
		}
	}
	shared := sharedVariables{map[string]string{}, map[*fluxCluster]map[string]string{}}
	for _, c := range clusters {
		shared.byCluster[c] = map[string]string{}
	}
	for variable, u := range all {
		app := slices.Collect(maps.Keys(u.apps))[0]
		switch {
		case u.conflict:
		case variable == "cluster": // the paths need it to be the cluster's name
		case len(u.apps) == 1 && len(u.values) == 1 && len(u.byCluster) == len(apps[app]):
		case len(u.values) == 1 && len(u.byCluster) == len(clusters):
			shared.fleet[variable] = u.byCluster[clusters[0]]
		default:
			for c, value := range u.byCluster {
				shared.byCluster[c][variable] = value
			}
		}
	}
	return shared
}

// rest returns the variables that an instance has to set for itself: what the shared
// ones do not give it, and an empty value for what it must not see or leaves unset.
func (s sharedVariables) rest(i *instance) map[string]string {
	seen := map[string]string{"cluster": i.cluster.name}
	maps.Copy(seen, s.fleet)
	maps.Copy(seen, s.byCluster[i.cluster])
	own := map[string]string{}
	for variable, value := range i.values {
		if shared, set := seen[variable]; !set || shared != value {
			own[variable] = value
		}
	}
	for variable := range i.used {
		if _, set := i.values[variable]; !set && (i.bare[variable] || seen[variable] != "") {
			own[variable] = ""
		}
	}
	if _, set := own["cluster"]; set {
		i.entry.Path = i.entry.Path.on(i.cluster.name)
	}
	return own
}
