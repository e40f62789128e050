package yaml

import (
	"maps"
	"slices"

	"github.com/fleetc/fleetc/model"
)

// A merge is an entry "<<: value" of a map.
type merge struct {
	pos   model.Pos
	value *model.Value
}

// merged adds to a map's own fields, which are sorted, those of its merges.
//
// As in kubectl, whatever is written later wins, even a merge over the map's
// own key; within one merge's list the earlier map wins.
func (c *converter) merged(own []model.Field, merges []merge) []model.Field {
	type inherited struct {
		model.Field
		by model.Pos
	}
	all := map[string]inherited{}
	for _, m := range merges {
		for _, source := range slices.Backward(c.sources(m)) {
			for _, f := range source.Fields {
				all[f.Key] = inherited{f, m.pos}
			}
		}
	}
	for _, f := range own {
		pos := c.reader.pos(f.Line, f.Col)
		if other, ok := all[f.Key]; !ok || other.by.Compare(pos) < 0 {
			all[f.Key] = inherited{Field: f}
		} else if !other.Value.Equal(f.Value) {
			c.reader.diags.Warnf(pos, "merge-order", "the key %q is overwritten by the merge below it, as in kubectl; kustomize would keep it", f.Key).
				See(other.by, "the merge").Hintf(`make "<<" the first key of the map`)
		}
	}
	var fields []model.Field
	for _, key := range slices.Sorted(maps.Keys(all)) {
		fields = append(fields, all[key].Field)
	}
	return fields
}

func (c *converter) sources(m merge) []*model.Value {
	sources := m.value.Items
	if !m.value.Is(model.List) {
		sources = []*model.Value{m.value}
	}
	if !c.reader.stopped && slices.ContainsFunc(sources, func(v *model.Value) bool { return !v.Is(model.Map) }) {
		c.fail().Errorf(m.pos, "syntax", `"<<" merges a map or a list of maps, and nothing else`)
	}
	return sources
}
