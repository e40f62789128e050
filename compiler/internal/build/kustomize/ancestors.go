package kustomize

import (
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/manifest"
	"github.com/fleetc/fleetc/model"
)

// The library does not say where its objects come from. So that a diagnostic has a
// place, each is matched with the written object that it is most like.

// An ancestor is what an object out of a build was made from.
type ancestor struct {
	object *model.Value // of a resource, as its file has it
	pos    model.Pos    // of a generated object, that of its generator
}

// writtenObjects returns the objects that go into the build, by kind. That of a
// generator has only its identity.
func (b *build) writtenObjects() map[string][]*model.Object {
	written := map[string][]*model.Object{}
	for _, doc := range manifest.Objects(b.resourceDocuments(), new(model.Diagnostics)) {
		o := model.NewObject(doc.Root)
		written[o.Kind] = append(written[o.Kind], o)
	}
	for _, k := range b.all {
		for _, kind := range []string{"ConfigMap", "Secret"} {
			for _, entry := range each(k.root, kind+"Generator") {
				id := model.ID{Kind: kind, Namespace: text(entry, "namespace"), Name: text(entry, "name")}
				written[kind] = append(written[kind], &model.Object{ID: id, Root: &model.Value{Pos: entry.Pos}})
			}
		}
	}
	return written
}

func (b *build) ancestorOf(built *model.Value, written map[string][]*model.Object) *ancestor {
	switch source := bestSource(built, written[built.Get("kind").AsString()]); {
	case source == nil:
		return &ancestor{pos: b.top.root.Pos}
	case source.Root.Is(model.Map):
		return &ancestor{object: source.Root}
	default:
		return &ancestor{pos: source.Pos()}
	}
}

// bestSource returns the candidate that built was most likely made from, or nil. A
// build may add to a name at both ends, and set the namespace.
func bestSource(built *model.Value, candidates []*model.Object) (best *model.Object) {
	want := model.NewObject(built).ID
	checksum := built.Get("sops", "mac")
	most := 0
	for _, o := range candidates {
		if o.Kind != want.Kind || !strings.Contains(want.Name, o.Name) {
			continue
		}
		score := 1 + 4*len(o.Name)
		if checksum != nil && checksum.Equal(o.Root.Get("sops", "mac")) {
			score += 2
		}
		if o.Namespace == want.Namespace {
			score++
		}
		if score > most {
			best = o
			most = score
		}
	}
	return best
}

// placed returns v with the positions of what is written at the same paths. near is
// for what written, which may be nil, lacks.
func placed(v, written *model.Value, near model.Pos) *model.Value {
	out := *v
	out.Pos = near
	if written != nil {
		out.Pos = written.Pos
	}
	out.Fields = slices.Clone(v.Fields)
	for i, f := range v.Fields {
		out.Fields[i] = model.Field{Key: f.Key, Value: placed(f.Value, written.Get(f.Key), out.Pos)}
		if written.Get(f.Key) != nil {
			key := written.KeyPos(f.Key)
			out.Fields[i].Line = key.Line
			out.Fields[i].Col = key.Col
		}
	}
	out.Items = slices.Clone(v.Items)
	named := map[string]*model.Value{} // a patch moves the items that it names
	for _, item := range written.AsList() {
		if name := text(item, "name"); name != "" {
			named[name] = item
		}
	}
	for i, item := range v.Items {
		counterpart := named[text(item, "name")]
		if len(written.AsList()) == len(v.Items) && written.Items[i].Get("name").Equal(item.Get("name")) {
			counterpart = written.Items[i]
		}
		out.Items[i] = placed(item, counterpart, out.Pos)
	}
	return &out
}
