package evaluate

import (
	"slices"

	"github.com/fleetc/fleetc/model"
)

// A merger applies a strategic merge patch to an object.
//
// Like the library, it goes through the whole object, and not only where the patch
// leads. On the way it drops the nulls that are written as nothing, and merges the
// items of a list that have one key.
type merger struct{ target *object }

const directiveKey = "$patch"

// value returns dest with the patch applied, or nil if it is removed. Either may be nil.
func (m merger) value(dest, patch *model.Value, s schema) *model.Value {
	switch {
	case patch == nil && dest.Type == model.Null && m.target.isBlank(dest):
		return nil
	case patch == nil && isScalar(dest):
		if dest.Style&untagged != 0 && dest.Type != model.String {
			decline(dest.Pos, "a patch may put quotes on what a replacement has created")
		}
		return dest
	case patch.Is(model.Null):
		return nil
	}
	shape := dest
	if dest.Absent() {
		shape = patch
	}
	alike := patch == nil || patch.Type == shape.Type || (isScalar(patch) && isScalar(shape))
	switch {
	case !alike:
		refuse(patch.Pos)
	case shape.Type == model.Map:
		return m.fields(dest, patch, s)
	case isScalar(shape):
		return m.target.overwrite(dest, patch)
	case s.merges:
		return m.list(dest, patch, s)
	case patch == nil:
		return dest
	}
	// Between brackets, which the target may have, the library prints it as "".
	if blank := findScalar(patch, func(v *model.Value) bool { return v.Style&model.Blank != 0 }); blank != nil {
		decline(blank.Pos, "a list in a patch has a value that is left out")
	}
	return patch
}

func directive(v *model.Value) string {
	word := v.Get(directiveKey)
	if word == nil {
		return ""
	}
	if !slices.Contains([]string{"delete", "replace", "merge"}, word.AsString()) {
		refuse(word.Pos)
	}
	return word.Text
}

func (m merger) fields(dest, patch *model.Value, s schema) *model.Value {
	s = s.orOfKind(dest, patch)
	switch directive(patch) {
	case "delete":
		return nil
	case "replace":
		dest = nil
	}
	patch = patch.Without(directiveKey)
	if dest.Absent() {
		return filterFields(patch, func(f model.Field) *model.Value { return m.value(nil, f.Value, s.field(f.Key)) })
	}
	if patch == nil {
		return filterFields(dest, func(f model.Field) *model.Value { return m.value(f.Value, nil, s.field(f.Key)) })
	}
	fields := make([]model.Field, 0, len(dest.Fields)+len(patch.Fields))
	olds := dest.Fields
	news := patch.Fields
	for len(olds)+len(news) > 0 {
		var f model.Field
		if len(news) == 0 || (len(olds) > 0 && olds[0].Key <= news[0].Key) {
			f = olds[0]
			olds = olds[1:]
		} else {
			f.Key = news[0].Key
		}
		var change *model.Value
		if len(news) > 0 && news[0].Key == f.Key {
			change = news[0].Value
			news = news[1:]
		}
		if f.Value = m.value(f.Value, change, s.field(f.Key)); f.Value != nil {
			fields = append(fields, f)
		}
	}
	return withFields(dest, fields)
}

// filterFields is mapChildren for a map whose fields may also be removed, by nil.
func filterFields(v *model.Value, replace func(model.Field) *model.Value) *model.Value {
	out := v
	for i, f := range v.Fields {
		next := replace(f)
		if next != f.Value && out == v {
			out = withFields(v, append(make([]model.Field, 0, len(v.Fields)), v.Fields[:i]...))
		}
		if next != nil && out != v {
			f.Value = next
			out.Fields = append(out.Fields, f)
		}
	}
	return out
}
