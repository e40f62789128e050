package evaluate

import (
	"bytes"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/fleetc/fleetc/model"
)

// objectsIn returns the objects of a file under resources.
func (e *Evaluator) objectsIn(file File) []*object {
	if len(file.Documents) == 0 {
		return nil
	}
	return once(&e.resources, file.Documents[0].Root, func() []*object {
		if len(file.Documents) == 1 && !file.Rewritten { // several are joined anew for the library
			checkSeparators(file.Data, file.Documents)
		}
		objects := readObjects(file)
		for _, o := range objects {
			o.adoptRecords()
			o.identify()
		}
		return objects
	})
}

// readObjects returns the documents of a file, with Lists replaced by their items.
// Those come after the other documents. It does not identify them.
func readObjects(file File) (objects []*object) {
	r := reader{rewritten: file.Rewritten}
	var queue []*object
	for _, doc := range file.Documents {
		root := r.document(doc)
		known := traits{doubts: r.doubts, throughJSON: file.Rewritten}
		queue = append(queue, &object{root: root, source: doc.Root, spellings: r.spellings, traits: known})
	}
	for i := 0; i < len(queue); i++ {
		o := queue[i]
		kind := text(o.root, "kind")
		list := o.root.Get("items")
		switch {
		case isEmptyMap(o.root):
		case !strings.HasSuffix(kind, "List") || (list == nil && kind != "ResourceList"):
			objects = append(objects, o)
		case list == nil || (isScalar(list) && !list.Absent()) || list.Is(model.Map):
			refuse(o.root.Pos)
		default:
			// The items of a List that is alone in its file are taken as they are written.
			alone := i == 0 && len(file.Documents) == 1 && !bytes.Contains(file.Data, []byte("\n---"))
			direct := alone && (kind == "List" || kind == "ResourceList")
			for j, item := range list.Items {
				if !direct {
					item = mapScalars(item, readAsJSON)
				}
				queue = append(queue, &object{root: item, source: o.source.Get("items").Items[j], spellings: o.spellings, traits: o.traits})
			}
		}
	}
	return objects
}

// readAsJSON returns a scalar of a List's item, which the library decodes and reads
// again from JSON.
func readAsJSON(v *model.Value) *model.Value {
	switch {
	case v.Style&model.Irregular != 0 && (v.Type == model.String || v.Exponent):
		decline(v.Pos, "the result depends on how this value is spelled")
	case v.Type == model.String:
		return restyled(v, model.Quoted)
	case v.Style != 0:
		return restyled(v, 0)
	}
	return v
}

// adoptRecords takes over the annotations in which the library records that an object
// came out of a chart, and what it was called.
func (o *object) adoptRecords() {
	annotations := o.root.Get("metadata", "annotations")
	take := func(key string) string {
		value := text(annotations, key)
		annotations = annotations.Without(key)
		return value
	}
	if take(konfig.HelmGeneratedAnnotation) != "true" {
		return
	}
	o.fromChart = true
	o.annotated = true
	was := formerID{
		kind:      take(konfig.ConfigAnnoDomain + "/previousKinds"),
		namespace: take(konfig.ConfigAnnoDomain + "/previousNamespaces"),
		name:      take(konfig.ConfigAnnoDomain + "/previousNames"),
	}
	if was != (formerID{}) {
		if was.kind == "" || was.namespace == "" || was.name == "" || strings.Contains(was.kind+was.namespace+was.name, ",") {
			decline(o.root.Pos, "an object has kustomize's own annotations")
		}
		o.former = []formerID{was}
	}
	o.root = o.root.With(annotations, "metadata", "annotations")
}
