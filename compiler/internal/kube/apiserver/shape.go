package apiserver

import (
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// A form is the way that a Go type is spelled in JSON.
type form uint8

const (
	anyForm form = iota
	structForm
	mapForm
	listForm
	stringForm
	boolForm
	int32Form
	int64Form
	floatForm
	bytesForm
	quantityForm
	intOrStringForm
	timeForm
)

// A shape is what reflection tells of a Go type of the Kubernetes API.
type shape struct {
	name    string // of a struct, with its API group's folder, as "core.Container"
	form    form
	elem    *shape             // of a list or map
	members map[string]*member // of a struct
	printed []string           // the members that are printed even when they have no value
	inner   []string           // the members that are structs, and not pointers

	atomic  bool     // an apply replaces it whole
	keys    []string // the fields that tell a list's items apart
	set     bool     // a list whose items are their own keys
	roundUp bool     // a resource list: its quantities are rounded up to 1m
	open    bool     // here and below, the server drops unknown fields without a word
	orBool  bool     // a boolean may stand in its place
}

// A member is a field of a struct.
type member struct {
	shape   *shape
	pointer bool         // so a zero value is not the same as none
	gated   bool         // a server may take it and then drop it
	free    []constraint // nil unless it is one of [freeFields]
}

var (
	specialForms = map[reflect.Type]form{
		reflect.TypeFor[[]byte]():               bytesForm,
		reflect.TypeFor[resource.Quantity]():    quantityForm,
		reflect.TypeFor[intstr.IntOrString]():   intOrStringForm,
		reflect.TypeFor[metav1.Time]():          timeForm,
		reflect.TypeFor[metav1.MicroTime]():     timeForm,
		reflect.TypeFor[metav1.Duration]():      stringForm,
		reflect.TypeFor[metav1.FieldsV1]():      anyForm,
		reflect.TypeFor[runtime.RawExtension](): anyForm,
		reflect.TypeFor[apiextensionsv1.JSON](): anyForm,

		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrStringArray](): anyForm,
	}
	plainForms = map[reflect.Kind]form{
		reflect.Struct: structForm, reflect.Map: mapForm, reflect.Slice: listForm,
		reflect.String: stringForm, reflect.Bool: boolForm,
		reflect.Int32: int32Form, reflect.Int64: int64Form, reflect.Float64: floatForm,
	}
)

// gatedFields are dropped by a server whose feature gate for them is off, as it
// is by default in some release since 1.33. The last has no gate, and is dropped
// where it has no use.
var gatedFields = []string{
	"RollingUpdateStatefulSetStrategy.maxUnavailable", "HPAScalingRules.tolerance", "JobSpec.scheduling",
	"PodSpec.resources", "PodSpec.resourceClaims", "PodSpec.hostnameOverride", "PodSpec.schedulingGroup",
	"PodSpec.evictionResponders", "ResourceRequirements.claims", "Container.restartPolicyRules", "Lifecycle.stopSignal",
	"EnvVarSource.fileKeyRef", "HTTPGetAction.protocol", "GRPCAction.mode", "VolumeMount.bindMountOptions",
	"VolumeSource.image", "EmptyDirVolumeSource.mode", "VolumeProjection.clusterTrustBundle",
	"VolumeProjection.podCertificate", "SecretVolumeSource.defaultUser", "ConfigMapVolumeSource.defaultUser",
	"ProjectedVolumeSource.defaultUser", "DownwardAPIVolumeSource.defaultUser", "DownwardAPIVolumeFile.user",
	"KeyToPath.user", "ServiceAccountTokenProjection.user",
	"PersistentVolumeSpec.volumeAttributesClassName", "PersistentVolumeClaimSpec.volumeAttributesClassName",
	"CSIDriverSpec.nodeAllocatableUpdatePeriodSeconds", "CSIDriverSpec.serviceAccountTokenInSecrets",
	"CSIDriverSpec.preventPodSchedulingIfMissing",
	"ServiceSpec.sessionAffinityConfig",
}

// How values merge is written in comments on the types, where reflection cannot
// see it. The patchMergeKey tag says the same for most lists; these are the rest.
var (
	listKeys = map[string][]string{
		"Container.ports":                   {"containerPort", "protocol"},
		"ServiceSpec.ports":                 {"port", "protocol"},
		"PodSpec.topologySpreadConstraints": {"topologyKey", "whenUnsatisfiable"},
		"ResourceRequirements.claims":       {"name"},
	}
	sets = []string{"ObjectMeta.finalizers", "ValidatingAdmissionPolicyBindingSpec.validationActions",
		"CSIDriverSpec.volumeLifecycleModes", "Endpoint.addresses", "ResourcePolicyRule.verbs",
		"ResourcePolicyRule.apiGroups", "ResourcePolicyRule.resources", "ResourcePolicyRule.namespaces",
		"NonResourcePolicyRule.verbs", "NonResourcePolicyRule.nonResourceURLs"}
	atomicMaps = []string{"PodSpec.nodeSelector", "ServiceSpec.selector", "ReplicationControllerSpec.selector",
		"Scheduling.nodeSelector"}
	atomicStructs = []string{"LabelSelector", "NodeSelector", "ScopeSelector", "ObjectFieldSelector",
		"ResourceFieldSelector", "ConfigMapKeySelector", "SecretKeySelector", "FileKeySelector", "ObjectReference",
		"LocalObjectReference", "TypedLocalObjectReference", "SecretReference", "RoleRef", "ServiceBackendPort",
		"MatchResources", "ParamKind", "ParamRef"}
)

// Shapes are made when a kind is first met.
var (
	shapesMutex sync.Mutex
	shapes      = map[reflect.Type]*shape{}
)

func shapeOf(t reflect.Type) *shape {
	shapesMutex.Lock()
	defer shapesMutex.Unlock()
	return buildShape(t)
}

func metadataShape() *shape { return shapeOf(reflect.TypeFor[metav1.ObjectMeta]()) }

func buildShape(t reflect.Type) *shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if s := shapes[t]; s != nil {
		return s
	}
	s := &shape{form: plainForms[t.Kind()]}
	shapes[t] = s // before its parts, which may lead back to it
	if special, ok := specialForms[t]; ok {
		s.form = special
	}
	// These two types stand for a schema, and are opaque to server-side apply.
	s.orBool = t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]()
	s.open = s.orBool || t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray]()
	if s.open {
		t = reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()
	}
	switch s.form {
	case listForm, mapForm:
		s.elem = buildShape(t.Elem())
		s.atomic = s.form == listForm
		s.roundUp = t == reflect.TypeFor[corev1.ResourceList]()
	case structForm:
		s.name = path.Base(path.Dir(t.PkgPath())) + "." + t.Name()
		s.atomic = slices.Contains(atomicStructs, t.Name())
		s.members = map[string]*member{}
		s.addMembers(t)
	}
	return s
}

func (s *shape) addMembers(t reflect.Type) {
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "" && field.Anonymous {
			s.addMembers(field.Type)
		}
		if key == "" || key == "-" {
			continue
		}
		name := t.Name() + "." + key
		m := &member{
			shape:   memberShape(field, name),
			pointer: field.Type.Kind() == reflect.Pointer,
			gated:   slices.Contains(gatedFields, name),
			free:    freeFields[name],
		}
		s.members[key] = m
		if key == "status" {
			continue
		}
		inner := m.shape.form == structForm && !m.pointer
		if inner {
			s.inner = append(s.inner, key)
		}
		// omitempty has no effect on a struct.
		printedStruct := inner && !strings.Contains(options, "omitzero")
		if options == "" || printedStruct {
			s.printed = append(s.printed, key)
		}
	}
}

// memberShape returns the shape of the field's type, or a copy if this field
// merges in its own way.
func memberShape(field reflect.StructField, name string) *shape {
	s := buildShape(field.Type)
	keys := listKeys[name]
	if key := field.Tag.Get("patchMergeKey"); keys == nil && key != "" {
		keys = []string{key}
	}
	atomic := slices.Contains(atomicMaps, name)
	set := slices.Contains(sets, name)
	if !atomic && !set && keys == nil {
		return s
	}
	own := *s
	own.atomic = atomic
	own.keys = keys
	own.set = set
	return &own
}
