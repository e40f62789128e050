package evaluate

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/fleetc/fleetc/model"
)

// A set is what a kustomization has gathered so far. That of a finished base is
// shared, and never changed.
type set struct {
	objects []*object
	tables  *tables
	vars    []*model.Value
	dirs    []string // of all that it includes

	component model.Pos // the one that is acting, if any
	renamed   bool      // an identity has changed since they were last found distinct
	draft     object
}

func (s *set) clone() *set {
	return &set{objects: slices.Clone(s.objects), tables: s.tables, vars: s.vars}
}

// base returns what a kustomization gives to one that includes it.
func (e *Evaluator) base(f Folder) *set {
	return once(&e.bases, f, func() *set {
		s := &set{tables: noTables}
		e.apply(f, types.KustomizationKind, s)
		return s
	})
}

// apply adds the objects of a kustomization or component to s, and transforms them all.
func (e *Evaluator) apply(f Folder, kind string, s *set) {
	spec := readSpec(f)
	if (text(spec, "kind") == types.ComponentKind) != (kind == types.ComponentKind) {
		refuse(spec.Pos)
	}
	firstDir := len(s.dirs)
	for _, entry := range items(spec, "resources", "bases") {
		if file, ok := f.File(entry.Text); ok {
			s.objects = append(s.objects, e.objectsIn(file)...)
			continue
		}
		included := e.base(folderAt(f, entry))
		s.objects = append(s.objects, included.objects...)
		s.tables = s.tables.merge(included.tables, entry.Pos)
		s.addVars(included.vars)
		s.dirs = append(s.dirs, included.dirs...)
	}
	s.renamed = true
	s.checkDistinct(spec.Pos)
	s.tables = s.tables.merge(configuredTables(f, spec), spec.Pos)
	s.generateAll(f, spec)
	outer := s.component
	for _, entry := range items(spec, "components") {
		component := folderAt(f, entry)
		s.component = component.Kustomization().Pos
		e.apply(component, types.ComponentKind, s)
		s.tables = noTables.merge(s.tables, entry.Pos)
	}
	s.component = outer
	e.transform(f, spec, s)
	s.declareVars(items(spec, "vars"))

	// The library takes the inclusion of a folder above for a cycle.
	for _, dir := range s.dirs[firstDir:] {
		rest, below := strings.CutPrefix(f.Dir(), dir)
		if dir == "." || (below && (rest == "" || rest[0] == '/')) {
			refuse(spec.Pos)
		}
	}
	s.dirs = append(s.dirs, f.Dir())
}

func folderAt(f Folder, entry *model.Value) Folder {
	isAmbiguous := func(name string) bool { return name != ".." && strings.Contains(name, "..") }
	found := f.Folder(entry.Text)
	if found == nil || slices.ContainsFunc(strings.Split(entry.Text, "/"), isAmbiguous) {
		refuse(entry.Pos)
	}
	return found
}

func fileAt(f Folder, path string, at model.Pos) File {
	file, ok := f.File(path)
	if !ok {
		refuse(at)
	}
	return file
}

// transform carries out a kustomization's own fields, in the library's order.
func (e *Evaluator) transform(f Folder, spec *model.Value, s *set) {
	if list := spec.Get("patchesStrategicMerge"); len(list.AsList()) > 0 {
		e.patchStrategicMerge(f, list, s)
	}
	for _, entry := range items(spec, "patches") {
		e.patch(f, entry, s)
	}
	s.setNamespace(spec.Get("namespace"), namespacing{specs: s.tables.Namespace})
	s.addAffix(prefix, spec.Get("namePrefix"), s.tables.NamePrefix)
	s.addAffix(suffix, spec.Get("nameSuffix"), s.tables.NameSuffix)
	for _, entry := range items(spec, "labels") {
		s.addPairs("labels", entry.Get("pairs"), s.tables.forLabels(entry))
	}
	s.addPairs("commonLabels", spec.Get("commonLabels"), s.tables.CommonLabels)
	s.addPairs("commonAnnotations", spec.Get("commonAnnotations"), s.tables.CommonAnnotations)
	for _, entry := range items(spec, "patchesJson6902") {
		e.patchJSON6902(f, entry, "patch", s)
	}
	for _, entry := range items(spec, "replicas") {
		s.setReplicas(entry, s.tables.Replicas)
	}
	for _, entry := range items(spec, "images", "imageTags") {
		s.setImage(entry, s.tables.Images)
	}
	s.replaceAll(f, items(spec, "replacements"))
	s.checkDistinct(spec.Pos)
	if entries := items(spec, "transformers"); len(entries) > 0 {
		e.runTransformers(f, entries, s)
	}
}

// edit has a step change a copy of object i, and keeps that if it differs. A step
// deletes the object by setting its root to nil, and then has to call [set.sweep].
func (s *set) edit(i int, by cause, step func(*object)) {
	old := s.objects[i]
	s.draft = *old
	o := &s.draft
	step(o)
	if o.root == nil {
		s.objects[i] = nil
		return
	}
	o.spread()
	if o.root == old.root && o.traits == old.traits && len(o.former) == len(old.former) {
		return
	}
	if o.root != old.root {
		o.identify()
		before := old.root
		if o.history != old.history { // the step has recorded a part itself
			before = o.history.after
		}
		s.record(o, by, before)
		s.renamed = s.renamed || o.id != old.id
	}
	s.objects[i] = new(*o)
}

// editAll is edit for every object.
func (s *set) editAll(by cause, step func(*object)) {
	for i := range s.objects {
		s.edit(i, by, step)
	}
	s.checkDistinct(by.pos)
}

func (s *set) sweep() {
	s.objects = slices.DeleteFunc(s.objects, func(o *object) bool { return o == nil })
}

// checkDistinct refuses two objects with one identity.
func (s *set) checkDistinct(at model.Pos) {
	if !s.renamed {
		return
	}
	compare := func(a, b *object) int {
		if a.id.Name != b.id.Name {
			return strings.Compare(a.id.Name, b.id.Name)
		}
		return cmp.Or(strings.Compare(a.id.Kind, b.id.Kind), strings.Compare(a.id.EffectiveNamespace(), b.id.EffectiveNamespace()),
			strings.Compare(a.id.Group, b.id.Group), strings.Compare(a.id.Version, b.id.Version))
	}
	sorted := slices.Clone(s.objects)
	slices.SortFunc(sorted, compare)
	for i := 1; i < len(sorted); i++ {
		if compare(sorted[i-1], sorted[i]) == 0 {
			refuse(at)
		}
	}
	s.renamed = false
}

// find returns the index of the one object that has or had a wanted identity with
// that name, or -1. It refuses several.
func (s *set) find(name string, wanted func(resid.ResId) bool, at model.Pos) int {
	found := -1
	for i, o := range s.objects {
		if o.hasName(name) && (wanted(o.id) || o.hadID(wanted)) {
			if found >= 0 {
				refuse(at)
			}
			found = i
		}
	}
	return found
}
