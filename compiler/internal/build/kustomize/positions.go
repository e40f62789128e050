package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/manifest"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// place returns an output's value with positions.
func (b *build) place(o output) *model.Value {
	source := o.from.object
	if source == nil {
		return placed(o.root, nil, cmp.Or(o.from.pos, b.top.root.Pos))
	}
	return placed(o.root, append([]*model.Value{source}, b.patchesOf(source, o.root)...), source.Pos)
}

// bestSource returns the object among docs that built was most likely made
// from, or nil. A build may add to a name at both ends, and set the namespace.
func bestSource(built *model.Value, docs []yaml.Document) (best *model.Value) {
	want := model.NewObject(built).ID
	most := 0
	for _, doc := range manifest.Objects(docs, new(model.Diagnostics)) {
		id := model.NewObject(doc.Root).ID
		score := 1
		if id.Kind != want.Kind {
			continue
		}
		if strings.Contains(want.Name, id.Name) {
			score += 2 * len(id.Name)
		}
		if id.Namespace == want.Namespace {
			score++
		}
		if score > most {
			best = doc.Root
			most = score
		}
	}
	return best
}

// patchesOf returns the strategic merge patches that name an object, by its
// first name or its last, in the order in which they act.
func (b *build) patchesOf(source, built *model.Value) (patches []*model.Value) {
	for _, k := range b.all {
		for _, patch := range k.patches {
			name := patch.Get("metadata", "name")
			if patch.Get("kind").Equal(source.Get("kind")) &&
				(name.Equal(source.Get("metadata", "name")) || name.Equal(built.Get("metadata", "name"))) {
				patches = append(patches, patch)
			}
		}
	}
	return patches
}

// placed returns v with positions. written holds what its source and then its
// patches have at the same path. A scalar takes the place of one that equals
// it, and anything else that of the first; near is for what none of them has.
func placed(v *model.Value, written []*model.Value, near model.Pos) *model.Value {
	if len(written) == 1 && unchanged(v, written[0]) {
		return written[0]
	}
	out := *v
	out.Pos = near
	var first *model.Value
	if len(written) > 0 {
		first = written[0]
		out.Pos = first.Pos
	}
	switch v.Type {
	case model.Map:
		out.Fields = make([]model.Field, len(v.Fields))
		for i, f := range v.Fields {
			children := below(written, func(w *model.Value) *model.Value { return w.Get(f.Key) })
			out.Fields[i] = model.Field{Key: f.Key, Value: placed(f.Value, children, out.Pos)}
			if first.Get(f.Key) != nil {
				key := first.KeyPos(f.Key)
				out.Fields[i].Line = key.Line
				out.Fields[i].Col = key.Col
			}
		}
	case model.List:
		out.Items = make([]*model.Value, len(v.Items))
		for i, item := range v.Items {
			counterparts := below(written, func(w *model.Value) *model.Value { return counterpart(v, i, w) })
			out.Items[i] = placed(item, counterparts, out.Pos)
		}
	default:
		for _, w := range written {
			if w.Equal(v) {
				out.Pos = w.Pos
			}
		}
	}
	return &out
}

// unchanged reports whether the written value can stand for the built one, so that
// all the overlays of a base share what they leave alone.
func unchanged(built, written *model.Value) bool {
	sameField := func(a, b model.Field) bool { return a.Key == b.Key && unchanged(a.Value, b.Value) }
	return built.Type == written.Type && built.Text == written.Text && built.Exponent == written.Exponent &&
		slices.EqualFunc(built.Items, written.Items, unchanged) &&
		slices.EqualFunc(built.Fields, written.Fields, sameField)
}

func below(parents []*model.Value, child func(*model.Value) *model.Value) (children []*model.Value) {
	for _, parent := range parents {
		if c := child(parent); c != nil {
			children = append(children, c)
		}
	}
	return children
}

// counterpart returns the item of the list written that became item i of built,
// or nil. A merge reorders lists, so the index counts last.
func counterpart(built *model.Value, i int, written *model.Value) *model.Value {
	item := built.Items[i]
	items := written.AsList()
	if i < len(items) && items[i].Equal(item) {
		return items[i]
	}
	name := item.Get("name")
	isSame := func(w *model.Value) bool { return w.Equal(item) || name != nil && name.Equal(w.Get("name")) }
	if j := slices.IndexFunc(items, isSame); j >= 0 {
		return items[j]
	}
	if len(items) != len(built.Items) {
		return nil
	}
	if name == nil || strings.Contains(name.Text, items[i].Get("name").AsString()) {
		return items[i]
	}
	return nil
}
