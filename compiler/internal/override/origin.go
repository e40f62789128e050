package override

import (
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// An origin is the chain of rules behind a variant, last one first. Values are kept
// only where chains part: whoever asks has the later rules run again.
type origin struct {
	item    *Item
	parent  *origin
	rule    *Rule // nil at the start of the chain
	cluster *model.Cluster
	view    *model.Value // at the start of a chain that has rules: what the first one sees

	children int
	shared   *model.Value // what its rule gave, if several chains go on from here
}

func (o *origin) part(index int) model.Origin {
	if index == 0 {
		return o
	}
	return laterPart{o, index}
}

// laterPart is the origin of any object of an envelope but the first.
type laterPart struct {
	*origin
	index int
}

func (p laterPart) Root() *model.Value  { return p.finished(p.index).Root }
func (p laterPart) Edits() []model.Edit { return p.edits(p.index) }

func (o *origin) Root() *model.Value  { return o.finished(0).Root }
func (o *origin) Edits() []model.Edit { return o.edits(0) }

func (o *origin) Overrides() (ids []model.ID) {
	for link := o; link.rule != nil; link = link.parent {
		if policy := link.rule.Policy; !policy.Scheduler && !slices.Contains(ids, policy.ID) {
			ids = append(ids, policy.ID)
		}
	}
	slices.Reverse(ids)
	return ids
}

type stepVisitor func(rule *Rule, step *Step, before, after *model.Value)

// replay returns the patched root, or nil if there is no rule. No step can fail,
// or there would be no variant.
func (o *origin) replay(visit stepVisitor) *model.Value {
	if o.rule == nil {
		return nil
	}
	root := o.parent.shared
	if root == nil || visit != nil {
		root = o.parent.replay(visit)
	}
	if root == nil {
		root = o.parent.view
	}
	env := &env{object: o.item.Object, cluster: o.cluster, diags: new(model.Diagnostics), images: map[string]image{}}
	for _, step := range o.rule.Steps {
		patched, _ := step.apply(root, env)
		if visit != nil {
			visit(o.rule, step, root, patched)
		}
		root = patched
	}
	return root
}

func (o *origin) finished(index int) Part {
	parts, _ := o.item.finish(o.replay(nil))
	return parts[index]
}

func (o *origin) edits(index int) []model.Edit {
	return o.editsBy(index, func(*Step) bool { return true })
}

// NumberedEdits returns those of an origin's edits whose steps find their place by
// a path, and so count the items of lists.
func NumberedEdits(of model.Origin) []model.Edit {
	numbered := func(step *Step) bool { return step.numbered }
	switch o := of.(type) {
	case *origin:
		return o.editsBy(0, numbered)
	case laterPart:
		return o.editsBy(o.index, numbered)
	default:
		return nil
	}
}

func (o *origin) editsBy(index int, wanted func(*Step) bool) (edits []model.Edit) {
	part := o.finished(index)
	o.replay(func(rule *Rule, step *Step, before, after *model.Value) {
		if !wanted(step) {
			return
		}
		before = pointer.Get(before, part.At)
		after = pointer.Get(after, part.At)
		pointer.Diff(before, after, func(segments []string, old, now *model.Value) {
			edit := model.Edit{Policy: rule.Policy.ID, Pos: step.Pos, Path: pointer.Join(segments...)}
			if old != nil {
				edit.Old = secret.Redactor{}.Value(before, segments...)
			}
			if now != nil {
				edit.New = secret.Redactor{}.Value(after, segments...)
			}
			edits = append(edits, edit)
		})
	})
	return edits
}
