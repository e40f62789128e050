package override

import "github.com/fleetc/fleetc/model"

// Revision returns a step that makes the changes that lead from before to after.
// What a hub adds to the object, and neither of them has, stays.
func Revision(pos model.Pos, before, after *model.Value) *Step {
	apply := func(root *model.Value, _ *env) (*model.Value, error) { return graft(root, before, after), nil }
	return &Step{Pos: pos, apply: apply}
}

func graft(root, before, after *model.Value) *model.Value {
	switch {
	case before == after:
		return root
	case root.Is(model.Map) && before.Is(model.Map) && after.Is(model.Map):
		for _, f := range before.Fields {
			if after.Get(f.Key) == nil {
				root = root.Without(f.Key)
			}
		}
		for _, f := range after.Fields {
			if old := before.Get(f.Key); old != f.Value {
				root = root.With(graft(root.Get(f.Key), old, f.Value), f.Key)
			}
		}
		return root
	case len(after.Items) > 0 && len(before.AsList()) == len(after.Items) && len(root.AsList()) == len(after.Items):
		list := &model.Value{Type: model.List, Pos: root.Pos}
		for i, item := range after.Items {
			list.Items = append(list.Items, graft(root.Items[i], before.Items[i], item))
		}
		return list
	default:
		return after
	}
}
