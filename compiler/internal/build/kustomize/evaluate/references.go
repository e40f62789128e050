package evaluate

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/fleetc/fleetc/model"
)

// A reference is a field that may hold the name of an object of some type.
type reference struct {
	path      fieldPath
	to        *resid.Gvk
	isRoleRef bool
}

// referencesOf returns the references that objects of a type may have, in the order of the tables.
func (t *tables) referencesOf(gvk resid.Gvk) []reference {
	return t.references.Get(gvk, func() (found []reference) {
		for i := range t.NameReference {
			to := &t.NameReference[i]
			for _, spec := range to.Fields {
				if gvk.IsSelected(&spec.Gvk) {
					found = append(found, reference{parseFieldPath(spec.Path), &to.Gvk, strings.HasSuffix(spec.Path, "roleRef/name")})
				}
			}
		}
		return found
	})
}

// A directory finds the objects that a reference may mean.
type directory struct {
	byFormerName     map[string][]*object
	byFirstNamespace map[string][]*object
}

// mendReferences has each reference to an object's former name follow the object.
func (s *set) mendReferences() {
	d := directory{map[string][]*object{}, map[string][]*object{}}
	for _, o := range s.objects {
		for i, f := range o.former {
			if !slices.ContainsFunc(o.former[:i], func(g formerID) bool { return g.name == f.name }) {
				d.byFormerName[f.name] = append(d.byFormerName[f.name], o)
			}
		}
		namespace := o.firstID().EffectiveNamespace()
		d.byFirstNamespace[namespace] = append(d.byFirstNamespace[namespace], o)
	}
	for i, old := range s.objects {
		references := s.tables.referencesOf(old.firstID().Gvk)
		if len(references) == 0 {
			continue
		}
		s.edit(i, cause{what: "following a renamed object"}, func(o *object) {
			m := &mender{directory: d, referrer: o, subjectNamespaces: subjectNamespaces(o)}
			v := visitor{at: o.root.Pos, set: m.field}
			for _, r := range references {
				m.reference = r
				o.root = v.walk(o.root, r.path, false)
			}
		})
		if s.objects[i].id != old.id { // the library goes through the objects in any order
			decline(old.root.Pos, "an object's own name is a reference")
		}
	}
}

// subjectNamespaces returns the other namespaces into which a RoleBinding may refer.
func subjectNamespaces(o *object) (namespaces []string) {
	if o.id.Kind != "RoleBinding" {
		return nil
	}
	for _, subject := range items(o.root, "subjects") {
		namespace := subject.Get("namespace")
		kind := subject.Get("kind")
		switch {
		case !subject.Is(model.Map):
			refuse(subject.Pos)
		case namespace == nil || kind == nil:
		case kind.Type != model.String || kind.Style&mistagged != 0:
			refuse(kind.Pos)
		case kind.Text != "ServiceAccount":
		case namespace.Type != model.String || namespace.Style&mistagged != 0:
			refuse(namespace.Pos)
		default:
			namespaces = append(namespaces, o.written(namespace))
		}
	}
	return namespaces
}

// A mender mends the references of one object.
type mender struct {
	directory         directory
	referrer          *object
	subjectNamespaces []string
	reference         reference // the current one
}

func (m *mender) field(v *model.Value) *model.Value {
	if v.Type == model.List {
		return mapChildren(v, m.item)
	}
	return m.item(v)
}

// item mends a name, or a map with a name and perhaps a namespace.
func (m *mender) item(v *model.Value) *model.Value {
	if v.Type == model.Null {
		return v
	}
	if isScalar(v) {
		if target := m.choose(m.candidates(v), false, v.Pos); target != nil {
			return m.follow(v, target, "name")
		}
		return v
	}
	name := v.Get("name")
	if name == nil {
		refuse(v.Pos)
	}
	candidates := m.candidates(name)
	if namespace := v.Get("namespace"); namespace != nil && len(candidates) > 0 {
		candidates = m.inNamespace(candidates, m.referrer.written(namespace))
	}
	target := m.choose(candidates, true, v.Pos)
	if target == nil {
		return v
	}
	v = withField(v, "name", m.follow(name, target, "name"))
	if target.id.Namespace != "" {
		v = withField(v, "namespace", m.follow(v.Get("namespace"), target, "namespace"))
	}
	return v
}

// follow returns the target's name or namespace, in place of old.
func (m *mender) follow(old *model.Value, target *object, key string) *model.Value {
	now := target.root.Get("metadata", key)
	if old.AsString() == now.Text {
		return old
	}
	if slices.Contains(m.referrer.linked, old) {
		decline(old.Pos, "a label or annotation is a reference")
	}
	return m.referrer.overwrite(old, newString(now.Text, now.Pos))
}

// candidates returns the objects within the referrer's reach that have had a name.
func (m *mender) candidates(name *model.Value) (found []*object) {
	for _, o := range m.directory.byFormerName[m.referrer.written(name)] {
		if m.reaches(o) {
			found = append(found, o)
		}
	}
	return found
}

func (m *mender) sharesScope(o *object) bool {
	return m.referrer.id.IsClusterScoped() || o.id.IsClusterScoped() || o.id.IsNsEquals(m.referrer.id)
}

func (m *mender) reaches(o *object) bool {
	return m.sharesScope(o) || slices.Contains(m.subjectNamespaces, o.id.Namespace)
}

// inNamespace keeps the candidates that began in a namespace or, if no object of any name
// did, those that are in it now.
func (m *mender) inNamespace(candidates []*object, namespace string) []*object {
	if namespace == resid.TotallyNotANamespace {
		return nil
	}
	if slices.ContainsFunc(m.directory.byFirstNamespace[namespace], m.reaches) {
		return keep(candidates, func(o *object) bool { return o.firstID().EffectiveNamespace() == namespace })
	}
	return keep(candidates, func(o *object) bool { return o.id.EffectiveNamespace() == namespace })
}

func keep(objects []*object, wanted func(*object) bool) []*object {
	return slices.DeleteFunc(objects, func(o *object) bool { return !wanted(o) })
}

// choose returns the candidate that the reference means, or nil.
func (m *mender) choose(candidates []*object, withNamespace bool, at model.Pos) *object {
	candidates = keep(candidates, m.fits)
	// Among several, it is the one that went through the same prefixes and suffixes.
	for _, lenient := range []bool{true, false} {
		if len(candidates) > 1 {
			candidates = keep(candidates, func(o *object) bool {
				return endAlike(o.prefixes, m.referrer.prefixes, lenient) && endAlike(o.suffixes, m.referrer.suffixes, lenient)
			})
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	first := candidates[0]
	for _, o := range candidates {
		if o.id.Name != first.id.Name || (withNamespace && o.id.Namespace != first.id.Namespace) {
			refuse(at)
		}
	}
	return first
}

func (m *mender) fits(o *object) bool {
	wasOfType := func(gvk *resid.Gvk) bool { return o.hadID(func(id resid.ResId) bool { return id.IsSelected(gvk) }) }
	inScope := m.sharesScope(o) || o.id.Kind == "ServiceAccount"
	if !inScope || !wasOfType(m.reference.to) {
		return false
	}
	group := m.referrer.root.Get("roleRef", "apiGroup")
	kind := m.referrer.root.Get("roleRef", "kind")
	if !m.reference.isRoleRef || group == nil || kind == nil {
		return true
	}
	return wasOfType(&resid.Gvk{Group: m.referrer.written(group), Kind: m.referrer.written(kind)})
}

// endAlike reports whether one list is the end of the other. An empty one is like
// another that is not only if the test is lenient.
func endAlike(a, b []string, lenient bool) bool {
	n := min(len(a), len(b))
	if n == 0 {
		return lenient || len(a) == len(b)
	}
	return slices.Equal(a[len(a)-n:], b[len(b)-n:])
}
