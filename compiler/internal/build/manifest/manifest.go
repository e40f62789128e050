// Package manifest picks the Kubernetes objects out of parsed documents.
package manifest

import (
	"bytes"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
	"github.com/fleetc/fleetc/model/words"
)

// Objects returns the documents that have an apiVersion or a kind, with Lists
// replaced by their items. Any other gets a note.
func Objects(parsed []yaml.Document, diags *model.Diagnostics) []model.Document {
	objects := make([]model.Document, 0, len(parsed))
	var skipped []*model.Value
	for _, doc := range parsed {
		switch {
		case doc.Root.Absent():
		case isObject(doc.Root):
			objects = appendObject(objects, doc, diags)
		case hasItemWith(doc.Root, "apiVersion", "metadata"):
			diags.Errorf(doc.Root.Pos, "bare-list", "this document is a bare list of objects, which no agent would apply").
				Hintf("separate the objects with ---, or make them the items of a v1 List")
		case miswrittenKind(doc.Root) != "":
			key := miswrittenKind(doc.Root)
			diags.Errorf(doc.Root.KeyPos(key), "missing-field", "this object has %s in place of kind", key).
				Hintf("write the keys as apiVersion and kind")
		default:
			skipped = append(skipped, doc.Root)
		}
	}
	noteSkipped(skipped, diags)
	return objects
}

func isObject(v *model.Value) bool { return v.Get("apiVersion") != nil || v.Get("kind") != nil }

// miswrittenKind returns the key of an object's kind if it is in the wrong letter case, or "".
func miswrittenKind(v *model.Value) string {
	for _, f := range v.Fields {
		if strings.EqualFold(f.Key, "kind") && v.Get("metadata", "name") != nil {
			return f.Key
		}
	}
	return ""
}

func hasItemWith(list *model.Value, key, other string) bool {
	return slices.ContainsFunc(list.Items, func(item *model.Value) bool {
		return item.Get(key) != nil && item.Get(other) != nil
	})
}

// noteSkipped makes one note for a file: that of a log or a data set has thousands of documents.
func noteSkipped(documents []*model.Value, diags *model.Diagnostics) {
	if len(documents) == 0 {
		return
	}
	diag := diags.Notef(documents[0].Pos, "not-an-object",
		"skipped: this document has neither apiVersion nor kind").
		Hintf("if the file is not meant for the clusters, list it under exclude in fleetc.yaml")
	if what, key := forKustomize(documents[0]); what != "" {
		diag.Message = "skipped: this is " + what + " that no kustomization uses"
		diag.Hintf("list it under %s in a kustomization, or under exclude in fleetc.yaml", key)
	}
	if len(documents) > 1 {
		rest := words.Count(len(documents)-1, "more document")
		diag.See(documents[1].Pos, "the same goes for %s, from here on", rest)
	}
}

// forKustomize recognises a document that kustomize would take under some key.
func forKustomize(v *model.Value) (what, key string) {
	isFieldSpecs := func(f model.Field) bool {
		return hasItemWith(f.Value, "kind", "path") || hasItemWith(f.Value, "kind", "fieldSpecs")
	}
	switch {
	case hasItemWith(v, "op", "path"):
		return "a JSON patch", "patches"
	case slices.ContainsFunc(v.Fields, isFieldSpecs):
		return "a transformer configuration", "configurations"
	}
	return "", ""
}

func appendObject(objects []model.Document, doc yaml.Document, diags *model.Diagnostics) []model.Document {
	list := doc.Root
	itemKind, named := strings.CutSuffix(list.Get("kind").AsString(), "List")
	items := list.Get("items")
	switch {
	case !named || (items == nil && itemKind != ""):
		return append(objects, model.Document{Root: doc.Root, Verbatim: verbatim(doc)})
	case secret.Encrypted(list):
		diags.Errorf(list.KeyPos("sops"), "unsupported",
			"a List that is encrypted as a whole cannot be split into its objects").
			Hintf("encrypt each object as a document of its own")
		return objects
	case items == nil:
		diags.Errorf(list.Pos, "missing-field", "items is required").Hintf("write `items: []` for an empty List")
	case !items.Absent() && !items.Is(model.List):
		diags.Errorf(items.Pos, "wrong-type", "items must be a list, not %s", items.Type).
			Hintf("start each item with a dash")
	}
	for _, item := range items.AsList() {
		switch {
		case !item.Is(model.Map):
			diags.Errorf(item.Pos, "wrong-type", "each item of a List must be a map, not %s", item.Type)
		case itemKind == "" && !isObject(item):
			diags.Errorf(item.Pos, "missing-field", "an item of a List needs an apiVersion and a kind")
		default:
			objects = appendObject(objects, yaml.Document{Root: typed(item, itemKind, list)}, diags)
		}
	}
	return objects
}

// typed gives an item the type of its list: the API server leaves it out of
// the items of a ConfigMapList, say.
func typed(item *model.Value, kind string, list *model.Value) *model.Value {
	if kind == "" {
		return item
	}
	if item.Get("kind").Absent() {
		item = item.With(&model.Value{Type: model.String, Text: kind, Pos: list.Get("kind").Pos}, "kind")
	}
	if version := list.Get("apiVersion"); version != nil && item.Get("apiVersion").Absent() {
		item = item.With(version, "apiVersion")
	}
	return item
}

func verbatim(doc yaml.Document) []byte {
	switch {
	case !secret.Encrypted(doc.Root):
		return nil
	case doc.Text == nil:
		return yaml.Append(nil, doc.Root)
	case bytes.HasSuffix(doc.Text, []byte("\n")):
		return slices.Clip(doc.Text)
	default:
		return append(slices.Clip(doc.Text), '\n')
	}
}
