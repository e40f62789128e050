package evaluate

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// uncovered are the fields of a kustomization that only the library knows.
var uncovered = []string{
	"crds", "openapi", "generators", "validators", "helmCharts", "helmChartInflationGenerator",
}

// readSpec returns a folder's kustomization, in the form that [conform] gives.
func readSpec(f Folder) *model.Value {
	spec := conform(f.Kustomization(), reflect.TypeFor[types.Kustomization]())
	for _, key := range uncovered {
		if v := spec.Get(key); v != nil && !isEmptyList(v) {
			decline(spec.KeyPos(key), "it has "+key)
		}
	}
	kind := cmp.Or(text(spec, "kind"), types.KustomizationKind)
	version := map[string]string{
		types.KustomizationKind: types.KustomizationVersion, types.ComponentKind: types.ComponentVersion,
	}[kind]
	knownType := version != "" && cmp.Or(text(spec, "apiVersion"), version) == version
	if !knownType || !slices.ContainsFunc(spec.Fields, hasContent) {
		refuse(spec.Pos)
	}
	return spec
}

func checkSortOptions(options *model.Value) {
	order := types.SortOrder(text(options, "order"))
	isFIFO := order == types.FIFOSortOrder && options.Get("legacySortOptions") == nil
	if options != nil && !isFIFO && order != types.LegacySortOrder {
		refuse(options.Pos)
	}
}

// hasContent reports whether a field keeps a kustomization from counting as empty.
func hasContent(f model.Field) bool {
	switch f.Key {
	case "apiVersion", "kind":
		return false
	case "bases", "imageTags", "helmCharts", "helmChartInflationGenerator":
		return len(f.Value.Items) > 0
	}
	return f.Value.Type != model.String || f.Value.Text != ""
}

// CheckField reports whether a field of a kustomization plainly decodes. That spares
// most fields the library's decoder, which takes longer than evaluating them.
func CheckField(f model.Field) bool {
	check := func() *model.Value { return conform(model.NewMap(f), reflect.TypeFor[types.Kustomization]()) }
	return attempt(check).declined == nil
}

// FieldNames returns the fields that a kustomization may have, sorted.
func FieldNames() []string {
	return slices.Sorted(maps.Keys(fieldsOf(reflect.TypeFor[types.Kustomization]())))
}

// conform returns v as encoding/json would decode it into a t: with each key spelled
// as t has it, and without nulls. It declines whatever else does not fit.
func conform(v *model.Value, t reflect.Type) *model.Value {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	_, whole := v.AsInt()
	switch kind := t.Kind(); {
	case kind == reflect.Struct && v.Type == model.Map:
		return conformFields(v, t)
	case kind == reflect.Map && v.Type == model.Map, kind == reflect.Slice && v.Type == model.List:
		return mapChildren(v, func(child *model.Value) *model.Value { return conform(child, t.Elem()) })
	case kind == reflect.String && v.Type == model.String:
		if hasOddCharacter(v.Text) {
			decline(v.Pos, "a string has a control character")
		}
	case kind == reflect.Bool && v.Type == model.Bool, kind == reflect.Interface:
	case (kind == reflect.Int || kind == reflect.Int64) && whole:
	default:
		decline(v.Pos, "a value has an unusual type")
	}
	return v
}

func conformFields(v *model.Value, t reflect.Type) *model.Value {
	known := fieldsOf(t)
	out := v
	for _, f := range v.Fields {
		key := spelling(f.Key, known)
		if key == "" || (key != f.Key && out.Get(key) != nil) {
			decline(v.KeyPos(f.Key), "a field is unknown, or is given twice")
		}
		if key != f.Key || f.Value.Absent() {
			out = out.Without(f.Key)
		}
		if f.Value.Absent() {
			continue
		}
		if child := conform(f.Value, known[key]); child != f.Value || key != f.Key {
			out = out.With(child, key)
		}
	}
	return out
}

// spelling returns the known key that a written one stands for, in any letter case, or "".
func spelling(written string, known map[string]reflect.Type) string {
	if known[written] != nil {
		return written
	}
	for key := range known {
		if strings.EqualFold(key, written) {
			return key
		}
	}
	return ""
}

var knownFields parallel.Memo[reflect.Type, map[string]reflect.Type]

// fieldsOf returns the types of a struct's fields, by their keys in JSON.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	return knownFields.Get(t, func() map[string]reflect.Type {
		fields := map[string]reflect.Type{}
		for f := range t.Fields() {
			key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if key == "" && f.Anonymous {
				maps.Copy(fields, fieldsOf(f.Type))
			} else if key != "" && key != "-" {
				fields[key] = f.Type
			}
		}
		return fields
	})
}
