package evaluate

import (
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/fleetc/fleetc/model"
)

// An affix is a side of a name.
type affix string

const (
	prefix affix = "namePrefix"
	suffix affix = "nameSuffix"
)

func keepsItsName(id resid.ResId) bool {
	isAPIService := id.Kind == "APIService" && id.Group == "apiregistration.k8s.io"
	return isAPIService || id.Kind == "CustomResourceDefinition" || id.Kind == "Namespace"
}

func (s *set) addAffix(side affix, added *model.Value, specs types.FsSlice) {
	if added.AsString() == "" {
		return
	}
	s.editAll(cause{string(side), added.Pos}, func(o *object) {
		first := o.firstID()
		if keepsItsName(first) {
			return
		}
		extend := func(old *model.Value) *model.Value {
			if !old.Is(model.String) || slices.Contains(o.linked, old) {
				decline(added.Pos, "a prefix or suffix is added to something other than a name")
			}
			if side == prefix {
				return o.overwrite(old, newUntagged(added.Text+o.written(old), added.Pos))
			}
			return o.overwrite(old, newUntagged(o.written(old)+added.Text, added.Pos))
		}
		for i, spec := range specs {
			if !first.IsSelected(&spec.Gvk) {
				continue
			}
			if spec.Path == types.MetadataNamePath {
				o.noteAffix(side, added.Text)
			}
			o.visit(specs[i:i+1], visitor{at: added.Pos, creates: true, set: extend})
		}
	})
}

func (o *object) noteAffix(side affix, added string) {
	o.id.Name = text(o.root, "metadata", "name") // the tables may have the name twice
	o.remember()
	if side == prefix {
		o.prefixes = append(slices.Clip(o.prefixes), added)
	} else {
		o.suffixes = append(slices.Clip(o.suffixes), added)
	}
}

// addPairs adds labels or annotations.
func (s *set) addPairs(what string, pairs *model.Value, specs types.FsSlice) {
	if len(pairs.AsMap()) == 0 {
		return
	}
	values := make([]*model.Value, len(pairs.Fields))
	for i, f := range pairs.Fields {
		checkNewKey(f.Key, f.Value.Pos)
		values[i] = newString(f.Value.Text, f.Value.Pos)
	}
	added := make([]int, len(values)) // to how many maps of the current object
	s.editAll(cause{what, pairs.Pos}, func(o *object) {
		clear(added)
		o.visit(specs, visitor{at: pairs.Pos, creates: true, set: func(m *model.Value) *model.Value {
			if m == nil {
				m = emptyMap(pairs.Pos)
			} else if !m.Is(model.Map) {
				decline(m.Pos, "labels or annotations are not a map")
			}
			for i, f := range pairs.Fields {
				old := m.Get(f.Key)
				if old == nil {
					added[i]++
				} else if old.Style&model.Folded != 0 {
					decline(old.Pos, "kustomize may change this text as it prints it")
				}
				m = withField(m, f.Key, o.setString(old, values[i]))
			}
			return m
		}})
		for i, count := range added {
			if count > 1 {
				o.linked = append(slices.Clip(o.linked), values[i])
			}
		}
	})
}

func (s *set) setReplicas(entry *model.Value, specs types.FsSlice) {
	name := text(entry, "name")
	count := &model.Value{Type: model.Number, Text: "0", Pos: entry.Pos}
	if written := entry.Get("count"); written != nil {
		count = parsePlain(written.Text, written.Pos)
	}
	if count == nil {
		refuse(entry.Pos)
	}
	found := false
	for j, spec := range specs {
		wanted := func(id resid.ResId) bool { return id.Name == name && id.IsSelected(&spec.Gvk) }
		for i, o := range s.objects {
			if !o.hasName(name) || (!wanted(o.id) && !o.hadID(wanted)) {
				continue
			}
			found = true
			s.edit(i, cause{"the replicas entry", entry.Pos}, func(o *object) {
				set := func(old *model.Value) *model.Value { return o.overwrite(old, count) }
				o.visit(specs[j:j+1], visitor{at: entry.Pos, creates: true, set: set})
			})
		}
	}
	if !found {
		refuse(entry.Pos)
	}
}
