package kustomize

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/fleetc/fleetc/compiler/internal/build/kustomize/worker"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// An ancestor is what an object out of a build was made from.
type ancestor struct {
	object *model.Value // of a resource, as its file has it
	// A generated object has the place of its generator, and an object out of a
	// chart has the charts that it may be from.
	pos    model.Pos
	charts []*chart

	// These are known only of an object that was followed.
	kind       string
	names      []string // each that it should have had on its way, less a hash
	namespaces []string // likewise
	generated  bool
}

// ancestors returns the objects that go into the build, in the order in which
// kustomize puts them out. It reports false if only kustomize can tell.
func (b *build) ancestors() ([]*ancestor, bool) {
	if b.has("generators", "helmCharts") || b.top.sorts() {
		return nil, false
	}
	return b.top.accumulate(nil)
}

func (k *kustomization) sorts() bool {
	return k.has("sortOptions") && text(k.root, "sortOptions.order") != string(types.FIFOSortOrder)
}

// accumulate adds k's objects to those that it is given, which a component is.
func (k *kustomization) accumulate(all []*ancestor) ([]*ancestor, bool) {
	for _, r := range k.resources {
		if r.child == nil {
			all = append(all, written(r.documents)...)
			continue
		}
		included, ok := r.child.accumulate(nil)
		if !ok {
			return nil, false
		}
		all = append(all, included...)
	}
	all, ok := k.generate(all)
	for _, component := range k.components {
		if ok {
			all, ok = component.accumulate(all)
		}
	}
	k.rename(all)
	return all, ok
}

// written returns the objects of a file. The items of a List come after the
// file's other objects.
func written(documents []yaml.Document) (objects []*ancestor) {
	var queue []*model.Value
	for _, doc := range documents {
		queue = append(queue, doc.Root)
	}
	for i := 0; i < len(queue); i++ {
		object := queue[i]
		kind := object.Get("kind").AsString()
		if items := object.Get("items"); items != nil && strings.HasSuffix(kind, "List") {
			queue = append(queue, items.Items...)
		} else if kind != "" {
			objects = append(objects, &ancestor{
				object: object, kind: kind,
				names:      []string{object.Get("metadata", "name").AsString()},
				namespaces: []string{object.Get("metadata", "namespace").AsString()},
			})
		}
	}
	return objects
}

// generate adds the objects of k's generators.
func (k *kustomization) generate(all []*ancestor) ([]*ancestor, bool) {
	for _, kind := range []string{"ConfigMap", "Secret"} {
		for _, entry := range each(k.root, kind+"Generator") {
			name := text(entry, "name")
			behavior := text(entry, "behavior")
			if behavior != "merge" && behavior != "replace" {
				all = append(all, &ancestor{
					pos: entry.Pos, kind: kind, generated: true,
					names: []string{name}, namespaces: []string{text(entry, "namespace")},
				})
				continue
			}
			matches := slices.DeleteFunc(slices.Clone(all), func(a *ancestor) bool {
				return a.kind != kind || !slices.Contains(a.names, name)
			})
			if len(matches) != 1 {
				return nil, false
			}
			matches[0].generated = true
			if behavior == "replace" {
				matches[0].object = nil
				matches[0].pos = entry.Pos
			}
		}
	}
	return all, true
}

// rename records what k's namespace, namePrefix and nameSuffix do.
func (k *kustomization) rename(all []*ancestor) {
	namespace := text(k.root, "namespace")
	prefix := text(k.root, "namePrefix")
	suffix := text(k.root, "nameSuffix")
	for _, a := range all {
		if namespace != "" {
			a.namespaces = append(a.namespaces, namespace)
		}
		switch {
		case a.kind == "Namespace" && namespace != "":
			a.names = append(a.names, namespace)
		case a.kind == "Namespace" || a.kind == "CustomResourceDefinition" || a.kind == "APIService":
		case prefix != "" || suffix != "":
			a.names = append(a.names, prefix+a.name(), prefix+a.name()+suffix)
		}
	}
}

func (a *ancestor) name() string { return a.names[len(a.names)-1] }

// A likeness is how well an object fits what an ancestor should have become.
type likeness int

const (
	unlike likeness = iota
	sameKind
	sameName
	sameNamespace
)

func (a *ancestor) likeness(id model.ID) likeness {
	const hashLength = 10
	if id.Kind != a.kind {
		return unlike
	}
	rest, ok := strings.CutPrefix(id.Name, a.name())
	hashed := a.generated && len(rest) == 1+hashLength && rest[0] == '-'
	switch {
	case !ok || rest != "" && !hashed:
		return sameKind
	case id.Namespace != a.namespaces[len(a.namespaces)-1]:
		return sameName
	default:
		return sameNamespace
	}
}

// follow gives each output its ancestor, and returns those that a patch deleted
// or that are local configuration. It reports false if the outputs' order and
// names leave any doubt.
func follow(ancestors []*ancestor, outputs []output) (dropped []*ancestor, ok bool) {
	pairs := ancestors
	if len(ancestors) != len(outputs) {
		pairs, dropped = pair(ancestors, outputs)
	}
	if len(pairs) != len(outputs) {
		return nil, false
	}
	for i := range outputs {
		outputs[i].from = pairs[i]
	}
	return dropped, true
}

// pair returns the ancestors of the outputs, if there is just one way to choose
// them in order so that each is as like its output as any.
func pair(ancestors []*ancestor, outputs []output) (pairs, dropped []*ancestor) {
	ids := make([]model.ID, len(outputs))
	best := make([]likeness, len(outputs))
	for i, o := range outputs {
		ids[i] = model.NewObject(o.root).ID
		best[i] = sameKind
		for _, a := range ancestors {
			best[i] = max(best[i], a.likeness(ids[i]))
		}
	}
	for _, a := range ancestors {
		if i := len(pairs); i < len(outputs) && a.likeness(ids[i]) == best[i] {
			pairs = append(pairs, a)
		} else {
			dropped = append(dropped, a)
		}
	}
	// That is the earliest way. It is the only one if it is the latest too.
	i := len(pairs) - 1
	for _, a := range slices.Backward(ancestors) {
		if i >= 0 && a.likeness(ids[i]) == best[i] {
			if a != pairs[i] {
				return nil, nil
			}
			i--
		}
	}
	return pairs, dropped
}

// ancestorAt returns what an object's origin annotation points to.
func (b *build) ancestorAt(o worker.Object) *ancestor {
	if o.Origin.Path != "" {
		file, _, _ := b.repo.Resolve(b.top.dir + "/" + o.Origin.Path)
		for _, k := range b.all {
			if i := slices.IndexFunc(k.resources, func(r resource) bool { return r.file == file }); i >= 0 {
				return &ancestor{object: bestSource(o.Root, k.resources[i].documents)}
			}
		}
	}
	if o.Origin.ConfiguredIn == "" {
		return &ancestor{}
	}
	k := b.top
	dir, _, _ := b.repo.Resolve(b.top.dir + "/" + path.Dir(o.Origin.ConfiguredIn))
	if i := slices.IndexFunc(b.all, func(k *kustomization) bool { return k.dir == dir }); i >= 0 {
		k = b.all[i]
	}
	if o.Origin.Kind == helmGenerator {
		return b.chartAncestor(k, o.Origin.Name)
	}
	a := &ancestor{pos: k.root.Pos}
	for _, entry := range k.generated {
		name := text(entry, "name") + text(entry, "metadata.name")
		if (a.names == nil || len(name) > len(a.name())) && strings.Contains(text(o.Root, "metadata.name"), name) {
			a.pos = entry.Pos
			a.names = []string{name}
		}
	}
	return a
}
