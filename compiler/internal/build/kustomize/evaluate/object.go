package evaluate

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/fleetc/fleetc/model"
)

// An object is a resource on its way through a build. Builds share it, so only the
// copy that [set.edit] hands out is ever changed, and its slices are never written to.
type object struct {
	root    *model.Value
	id      resid.ResId // as root has it
	source  *model.Value
	history *change

	// The library keeps these in annotations.
	former             []formerID
	prefixes, suffixes []string
	traits

	spellings   map[*model.Value]string // the library's texts of the irregular scalars in source
	vars        []string                // the names of those that take their value from it
	linked      []*model.Value          // the scalars that stand in several places: see [object.spread]
	overwritten []overwriting           // of those, within the current step
}

type traits struct {
	annotated bool      // the library has annotations of its own on it, so root has a map for them
	hashedBy  model.Pos // the generator, if the name is to get a hash
	needsHash bool
	fromChart bool
	// throughJSON says that the whole object was printed and read again, as it is for
	// a JSON patch, so that its scalars may no longer be written as their styles say.
	throughJSON bool
	doubts      doubts
}

// A formerID is what an object was called before a step that could rename it.
type formerID struct{ kind, namespace, name string }

// remember records the object's identity, by which later steps can still find it.
func (o *object) remember() {
	o.former = append(slices.Clip(o.former), formerID{o.id.Kind, o.id.EffectiveNamespace(), o.id.Name})
	o.annotate()
}

// annotate leaves the trace of the library's own annotations that a patch can see: their map.
func (o *object) annotate() {
	o.annotated = true
	if o.root.Get("metadata", "annotations").Absent() {
		o.root = o.root.With(emptyMap(o.root.Get("metadata").Pos), "metadata", "annotations")
	}
}

// formerID returns an earlier identity as the library rebuilds it: with today's API
// version, and without knowing whether the kind is cluster-scoped.
func (o *object) formerID(f formerID) resid.ResId {
	gvk := resid.Gvk{Group: o.id.Group, Version: o.id.Version, Kind: f.kind}
	return resid.ResId{Gvk: gvk, Name: f.name, Namespace: f.namespace}
}

func (o *object) firstID() resid.ResId {
	if len(o.former) == 0 {
		return o.id
	}
	return o.formerID(o.former[0])
}

func (o *object) hadID(wanted func(resid.ResId) bool) bool {
	return slices.ContainsFunc(o.former, func(f formerID) bool { return wanted(o.formerID(f)) })
}

// hasName reports whether the object has the name, or had it.
func (o *object) hasName(name string) bool {
	return o.id.Name == name || slices.ContainsFunc(o.former, func(f formerID) bool { return f.name == name })
}

// identify reads the object's identity anew, and checks its metadata.
func (o *object) identify() {
	metadata := o.root.Get("metadata")
	apiVersion := identifier(o.root, "apiVersion")
	kind := identifier(o.root, "kind")
	group, version := resid.ParseGroupVersion(apiVersion)
	if !o.id.Gvk.Equals(resid.Gvk{Group: group, Version: version, Kind: kind}) {
		o.id.Gvk = resid.NewGvk(group, version, kind)
	}
	o.id.Name = identifier(metadata, "name")
	o.id.Namespace = identifier(metadata, "namespace")
	if kind == "" || version == "" || o.id.Name == "" || apiVersion[0] == '/' {
		decline(o.root.Pos, "an object lacks a part of its identity")
	}
	for _, key := range []string{"labels", "annotations"} {
		if v := metadata.Get(key); !v.Absent() && !v.Is(model.Map) {
			decline(v.Pos, "labels or annotations are not a map")
		}
	}
	annotations := metadata.Get("annotations")
	if o.annotated && annotations.Absent() {
		decline(o.root.Pos, "a patch removes the annotations in which kustomize keeps track of an object")
	}
	for _, f := range annotations.AsMap() {
		if isReserved(f.Key) {
			decline(annotations.KeyPos(f.Key), "an object has kustomize's own annotations")
		}
	}
}

// identifier returns a part of an identity, or "" if the map lacks it.
func identifier(m *model.Value, key string) string {
	v := m.Get(key)
	if v.Absent() || (v.Type == model.String && v.Text == "") {
		return ""
	}
	// The library drops their tags, and joins them with commas.
	if v.Type != model.String || needsQuotes(v.Text) || strings.ContainsAny(v.Text, ",\n") {
		decline(v.Pos, "a name, namespace or kind is not a plain word")
	}
	return v.Text
}

func isReserved(annotation string) bool {
	if !strings.Contains(annotation, "config.k") {
		return false
	}
	return strings.HasPrefix(annotation, konfig.ConfigAnnoDomain) || slices.Contains(resource.BuildAnnotations, annotation) ||
		annotation == "config.kubernetes.io/origin" || annotation == "alpha.config.kubernetes.io/transformations"
}

// rewriteStrings has the library read the labels or annotations and write them back,
// which also removes them if there are none.
func (o *object) rewriteStrings(key string) {
	metadata := o.root.Get("metadata")
	switch m := metadata.Get(key); {
	case m == nil:
	case m.Absent() || isEmptyMap(m):
		o.root = o.root.Without("metadata", key)
	default:
		o.root = withField(o.root, "metadata", withField(metadata, key, o.asStrings(m)))
	}
}

// finished returns the object as the build puts it out.
func (o *object) finished() *model.Value {
	last := *o
	last.rewriteStrings("annotations")
	return last.root
}

func isLocalConfig(root *model.Value) bool {
	mark := root.Get("metadata", "annotations", konfig.IgnoredByKustomizeAnnotation)
	return mark != nil && mark.Text != "false"
}
