package evaluate

import (
	"slices"

	"github.com/fleetc/fleetc/model"
)

func text(v *model.Value, keys ...string) string { return v.Get(keys...).AsString() }

// items returns the items of the lists under the keys, one list after another.
func items(v *model.Value, keys ...string) []*model.Value {
	var all []*model.Value
	for _, key := range keys {
		all = append(all, v.Get(key).AsList()...)
	}
	return all
}

func isScalar(v *model.Value) bool { return v.Type != model.Map && v.Type != model.List }

func isEmptyList(v *model.Value) bool { return v.Is(model.List) && len(v.Items) == 0 }

func isEmptyMap(v *model.Value) bool { return v.Is(model.Map) && len(v.Fields) == 0 }

func emptyMap(at model.Pos) *model.Value { return &model.Value{Type: model.Map, Pos: at} }

func emptyList(at model.Pos) *model.Value { return &model.Value{Type: model.List, Pos: at} }

// mapChildren returns v with each item or field replaced, and v itself if none differs.
func mapChildren(v *model.Value, replace func(*model.Value) *model.Value) *model.Value {
	out := v
	for i, item := range v.Items {
		if next := replace(item); next != item {
			if out == v {
				out = withItems(v, slices.Clone(v.Items))
			}
			out.Items[i] = next
		}
	}
	for i, f := range v.Fields {
		if next := replace(f.Value); next != f.Value {
			if out == v {
				out = withFields(v, slices.Clone(v.Fields))
			}
			out.Fields[i].Value = next
		}
	}
	return out
}

func withItems(list *model.Value, items []*model.Value) *model.Value {
	return &model.Value{Type: model.List, Pos: list.Pos, Items: items}
}

// withFields takes fields that are sorted.
func withFields(m *model.Value, fields []model.Field) *model.Value {
	return &model.Value{Type: model.Map, Pos: m.Pos, Fields: fields}
}

// withField is With, but returns the map itself if it has that very child.
func withField(m *model.Value, key string, child *model.Value) *model.Value {
	if m.Get(key) == child {
		return m
	}
	return m.With(child, key)
}

func withItem(list *model.Value, i int, item *model.Value) *model.Value {
	if list.Items[i] == item {
		return list
	}
	out := withItems(list, slices.Clone(list.Items))
	out.Items[i] = item
	return out
}

// findScalar returns the first scalar in v that is wanted, or nil.
func findScalar(v *model.Value, wanted func(*model.Value) bool) *model.Value {
	if isScalar(v) && wanted(v) {
		return v
	}
	for _, item := range v.Items {
		if found := findScalar(item, wanted); found != nil {
			return found
		}
	}
	for _, f := range v.Fields {
		if found := findScalar(f.Value, wanted); found != nil {
			return found
		}
	}
	return nil
}

// mapScalars returns v with each scalar replaced.
func mapScalars(v *model.Value, replace func(*model.Value) *model.Value) *model.Value {
	if isScalar(v) {
		return replace(v)
	}
	return mapChildren(v, func(child *model.Value) *model.Value { return mapScalars(child, replace) })
}

// maxCopied bounds what one step may copy, in values and bytes. A few steps that each
// double an object would else take all the memory of this process, and not of a worker.
const maxCopied = 1 << 20

func checkCopyable(v *model.Value, at model.Pos) {
	if sizeOf(v) > maxCopied {
		decline(at, "a step copies a very large value")
	}
}

func sizeOf(v *model.Value) int {
	const perValue = 16
	size := perValue + len(v.Text)
	for _, item := range v.Items {
		size += sizeOf(item)
	}
	for _, f := range v.Fields {
		size += sizeOf(f.Value)
	}
	return size
}

func restyled(v *model.Value, style model.Style) *model.Value {
	out := *v
	out.Style = style
	return &out
}
