package kubefleet

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/bind/hubs"
	"github.com/fleetc/fleetc/compiler/internal/catalog"
	"github.com/fleetc/fleetc/compiler/internal/override"
	"github.com/fleetc/fleetc/model"
)

const maxEnveloped = 50

// strip returns the object as the hub hands it to overrides.
func strip(o *model.Object, diags *model.Diagnostics) *model.Value {
	root := hubs.StripServerFields(o.ID, o.Root)
	root = hubs.Prune(root, "metadata", "annotations", "deployment.kubernetes.io/revision")
	if !o.Is("", "Service") {
		return root
	}
	spec := o.Root.Get("spec")
	hubs.WarnStripped(o, model.KubeFleet, spec, "clusterIP", diags)
	hubs.WarnStripped(o, model.KubeFleet, spec, "healthCheckNodePort", diags)
	root = root.Without("spec", "healthCheckNodePort")
	if ports := spec.Get("ports"); ports.Is(model.List) {
		stripped := &model.Value{Type: model.List, Pos: ports.Pos}
		for _, port := range ports.Items {
			hubs.WarnStripped(o, model.KubeFleet, port, "nodePort", diags)
			stripped.Items = append(stripped.Items, port.Without("nodePort"))
		}
		root = root.With(stripped, "spec", "ports")
	}
	return root
}

// finish opens an envelope, and delivers any other object with FinishPlain.
func finish(o *model.Object, root *model.Value) ([]override.Part, *override.Fault) {
	if o.Group == group {
		return openEnvelope(root, o.Root)
	}
	return FinishPlain(o, root)
}

// FinishPlain delivers a patched object as an API server would store its metadata,
// or says why that would refuse it.
func FinishPlain(o *model.Object, root *model.Value) ([]override.Part, *override.Fault) {
	if fault := checkMetadata(root, o.Root); fault != nil {
		return nil, fault
	}
	for _, which := range []string{"labels", "annotations"} {
		entries := root.Get("metadata", which)
		if entries == o.Root.Get("metadata", which) {
			continue
		}
		if len(entries.AsMap()) == 0 {
			root = root.Without("metadata", which)
		}
		for _, f := range entries.AsMap() {
			if f.Value.Absent() {
				root = root.With(model.NewString(""), "metadata", which, f.Key)
			}
		}
	}
	return []override.Part{{Root: root}}, nil
}

func checkMetadata(root, source *model.Value) *override.Fault {
	for _, which := range []string{"labels", "annotations"} {
		entries := root.Get("metadata", which)
		written := source.Get("metadata", which)
		if !entries.Absent() && !entries.Is(model.Map) {
			return &override.Fault{At: entries, Message: fmt.Sprintf("its %s are %s, not a map", which, entries.Type)}
		}
		for _, f := range entries.AsMap() {
			var problem string
			switch {
			case f.Value == written.Get(f.Key):
				continue // the catalog has checked it
			case len(validation.IsQualifiedName(strings.ToLower(f.Key))) > 0,
				which == "labels" && len(validation.IsQualifiedName(f.Key)) > 0:
				problem = "is not a valid key"
			case !f.Value.Is(model.String) && !f.Value.Absent():
				problem = fmt.Sprintf("is %s, not a string", f.Value.Type)
			case which == "labels" && len(validation.IsValidLabelValue(f.Value.Text)) > 0:
				problem = fmt.Sprintf("is %q, which a label cannot be", f.Value.Text)
			default:
				continue
			}
			return &override.Fault{At: f.Value, Message: fmt.Sprintf("in its %s, %q %s", which, f.Key, problem)}
		}
	}
	return nil
}

// enveloped returns the objects inside each envelope of the sources.
func enveloped(objects *catalog.Catalog) map[model.ID][]*model.Object {
	inside := map[model.ID][]*model.Object{}
	for _, kind := range []string{"ClusterResourceEnvelope", "ResourceEnvelope"} {
		for _, envelope := range objects.OfKind(group, kind, "") {
			for _, f := range envelope.Root.Get("data").AsMap() {
				inside[envelope.ID] = append(inside[envelope.ID], model.NewObject(f.Value))
			}
		}
	}
	return inside
}

// openEnvelope returns the objects in root, which overrides have made of source.
func openEnvelope(root, source *model.Value) (parts []override.Part, fault *override.Fault) {
	envelope := model.NewObject(root)
	data := root.Get("data")
	if envelope.Version != "v1beta1" {
		return nil, &override.Fault{At: root.Get("apiVersion"), Message: "an envelope's only version is v1beta1"}
	}
	// An override may take every object out.
	writtenEmpty := len(source.Get("data").AsMap()) == 0
	wrongType := !data.Absent() && !data.Is(model.Map)
	if writtenEmpty || wrongType || len(data.AsMap()) > maxEnveloped {
		message := fmt.Sprintf("an envelope's data must be a map of 1 to %d objects", maxEnveloped)
		return nil, &override.Fault{At: data, Message: message}
	}
	for _, f := range data.AsMap() {
		if inner := model.NewObject(f.Value); inner.Namespace != envelope.Namespace {
			message := fmt.Sprintf("%s must be in the envelope's namespace, %s", inner.ID, envelope.Namespace)
			if envelope.Namespace == "" {
				message = fmt.Sprintf("a ClusterResourceEnvelope cannot hold the namespaced %s", inner.ID)
			}
			return nil, &override.Fault{At: f.Value, Message: message}
		}
		if fault := checkMetadata(f.Value, nil); fault != nil {
			return nil, fault
		}
		object := f.Value
		if object.Get("metadata", "creationTimestamp").Absent() { // kubectl create prints a null
			object = object.Without("metadata", "creationTimestamp")
		}
		if !slices.ContainsFunc(parts, func(earlier override.Part) bool { return earlier.Root.Equal(object) }) {
			parts = append(parts, override.Part{Root: object, At: []string{"data", f.Key}})
		}
	}
	return parts, nil
}
