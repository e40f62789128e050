package evaluate

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// mergeKeysText is what a merge needs of the library's OpenAPI schema, which takes longer
// to load than most renders do. TestMergeKeys writes it, and holds it to the library.
//
// Under kinds is the type of each kind, by API version. Under types are the fields that
// lead to a list that is merged, each with its type, or that of its items and their keys.
//
//go:embed mergekeys.yaml
var mergeKeysText []byte

var mergeKeys = sync.OnceValue(func() *model.Value {
	root, err := yaml.ParseValue(mergeKeysText)
	if err != nil {
		panic(err)
	}
	return root
})

// A schema says how a value is merged. The zero schema is that of an unknown field.
type schema struct {
	fields *model.Value // nil if none of them leads to a list that is merged
	merges bool         // it is such a list, and fields are those of its items
	keys   []*model.Value
	inKind bool // it lies within a kind that the library knows
}

func (s schema) field(key string) schema {
	field := s.fields.Get(key)
	if field == nil {
		return schema{inKind: s.inKind}
	}
	keys := field.Get("keys")
	return schema{mergeKeys().Get("types", text(field, "type")), keys != nil, keys.AsList(), true}
}

func (s schema) item() schema { return schema{fields: s.fields, inKind: true} }

// orOfKind returns the schema of a map. The library looks at any that has an apiVersion
// and a kind, even within a custom resource, unless it has a schema for it already.
func (s schema) orOfKind(dest, patch *model.Value) schema {
	if s.fields != nil {
		return s
	}
	for _, v := range []*model.Value{dest, patch} {
		kind := text(v, "kind")
		if kind == "" {
			continue
		}
		name := mergeKeys().Get("kinds", text(v, "apiVersion"), kind)
		if name == nil {
			continue
		}
		fields := mergeKeys().Get("types", name.Text)
		if !s.inKind {
			return schema{fields: fields, inKind: true}
		}
		// The table does not say whether the library has a schema here.
		matters := func(f model.Field) bool { return dest.Get(f.Key) != nil || patch.Get(f.Key) != nil }
		if slices.ContainsFunc(fields.AsMap(), matters) {
			decline(v.Pos, "a patched object has another within it")
		}
	}
	return s
}
