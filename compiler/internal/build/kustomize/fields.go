package kustomize

import (
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
)

// each returns the values at a dotted path of keys, going into every item of
// the lists on the way and at the end.
//
// Keys match in any letter case, because kustomize decodes with encoding/json:
// to it, "Resources" is resources.
func each(v *model.Value, keys string) []*model.Value {
	var found []*model.Value
	switch {
	case v.Absent():
	case v.Is(model.List):
		for _, item := range v.Items {
			found = append(found, each(item, keys)...)
		}
	case keys == "":
		found = append(found, v)
	default:
		key, rest, _ := strings.Cut(keys, ".")
		for _, f := range v.Fields {
			if strings.EqualFold(f.Key, key) {
				found = append(found, each(f.Value, rest)...)
			}
		}
	}
	return found
}

// texts returns the strings, but for empty ones, at any of the dotted paths.
func texts(v *model.Value, paths ...string) []*model.Value {
	var found []*model.Value
	for _, keys := range paths {
		found = append(found, each(v, keys)...)
	}
	return slices.DeleteFunc(found, func(v *model.Value) bool { return v.AsString() == "" })
}

// text returns the string at a dotted path, or "".
func text(v *model.Value, keys string) string {
	if found := texts(v, keys); len(found) > 0 {
		return found[len(found)-1].Text
	}
	return ""
}

// visitFields calls do for every field of every map in v, outer ones first.
func visitFields(v *model.Value, do func(parent *model.Value, f model.Field)) {
	for _, item := range v.AsList() {
		visitFields(item, do)
	}
	for _, f := range v.AsMap() {
		do(v, f)
		visitFields(f.Value, do)
	}
}

// visitScalars calls do with the text of every scalar in v.
func visitScalars(v *model.Value, do func(text string)) {
	if v.Text != "" {
		do(v.Text)
	}
	for _, item := range v.Items {
		visitScalars(item, do)
	}
	for _, f := range v.Fields {
		visitScalars(f.Value, do)
	}
}

// rewritten returns a copy of v in which some strings have other texts.
func rewritten(v *model.Value, texts map[*model.Value]string) *model.Value {
	if text, ok := texts[v]; ok {
		return stringAt(text, v.Pos)
	}
	out := *v
	out.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		out.Items[i] = rewritten(item, texts)
	}
	out.Fields = slices.Clone(v.Fields)
	for i, f := range v.Fields {
		out.Fields[i].Value = rewritten(f.Value, texts)
	}
	return &out
}

func stringAt(s string, at model.Pos) *model.Value {
	return &model.Value{Type: model.String, Text: s, Pos: at}
}

// withPlaces returns a copy of v in which each value that has no position has that of the one around it.
func withPlaces(v *model.Value, around model.Pos) *model.Value {
	out := *v
	if v.Pos.File == nil {
		out.Pos = around
	}
	out.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		out.Items[i] = withPlaces(item, out.Pos)
	}
	out.Fields = slices.Clone(v.Fields)
	for i, f := range v.Fields {
		out.Fields[i].Value = withPlaces(f.Value, out.Pos)
	}
	return &out
}
