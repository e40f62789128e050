package evaluate

import (
	"sigs.k8s.io/kustomize/api/filters/namespace"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/fleetc/fleetc/model"
)

// namespacing says where a namespace is set, besides in each object's metadata.
type namespacing struct {
	specs     types.FsSlice
	unsetOnly bool
	subjects  namespace.RoleBindingSubjectMode
}

func isRoleBinding(kind string) bool { return kind == "RoleBinding" || kind == "ClusterRoleBinding" }

func (s *set) setNamespace(written *model.Value, how namespacing) {
	key, wanted := how.subjectTest()
	if written.AsString() == "" {
		return
	}
	value := newString(written.Text, written.Pos)
	s.editAll(cause{"namespace", written.Pos}, func(o *object) {
		if o.fromChart {
			return
		}
		o.remember()
		set := func(old *model.Value) *model.Value {
			if how.unsetOnly && !old.Absent() && o.written(old) != "" {
				return old
			}
			return o.setString(old, value)
		}
		setIn := func(m *model.Value) *model.Value { return withField(m, "namespace", set(m.Get("namespace"))) }
		if !o.id.IsClusterScoped() {
			o.root = withField(o.root, "metadata", setIn(o.root.Get("metadata")))
		}
		if subjects := o.root.Get("subjects"); isRoleBinding(o.id.Kind) && key != "" && !subjects.Absent() {
			o.root = withField(o.root, "subjects", o.mapSubjects(subjects, key, wanted, setIn))
		}
		for i, spec := range how.specs {
			isSubject := isRoleBinding(o.id.Kind) && isRoleBinding(spec.Kind) && spec.Path == "subjects/namespace"
			isOtherName := spec.Path == types.MetadataNamePath && (o.id.Group != "" || o.id.Version != "v1")
			if spec.Path != types.MetadataNamespacePath && !isSubject && !isOtherName {
				o.visit(how.specs[i:i+1], visitor{at: value.Pos, creates: true, set: set})
			}
		}
	})
}

// subjectTest returns the field by which a binding's subjects are chosen, or "" for none.
func (how namespacing) subjectTest() (key, wanted string) {
	switch how.subjects {
	case namespace.SubjectModeUnspecified, namespace.DefaultSubjectsOnly:
		return "name", "default"
	case namespace.AllServiceAccountSubjects:
		return "kind", "ServiceAccount"
	case namespace.NoSubjects:
	default:
		refuse(model.Pos{})
	}
	return "", ""
}

func (o *object) mapSubjects(subjects *model.Value, key, wanted string, replace func(*model.Value) *model.Value) *model.Value {
	if !subjects.Is(model.List) {
		refuse(subjects.Pos)
	}
	return mapChildren(subjects, func(subject *model.Value) *model.Value {
		if !subject.Is(model.Map) {
			refuse(subject.Pos)
		}
		if v := subject.Get(key); v != nil && o.written(v) == wanted {
			return replace(subject)
		}
		return subject
	})
}
