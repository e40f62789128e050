package evaluate

import (
	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// A cause is the part of a kustomization that a step carries out.
type cause struct {
	what string // as explain words it
	pos  model.Pos
}

// A change is what one step did to an object. Its two roots share all else, so the
// fields are worked out only for whoever asks.
type change struct {
	earlier       *change
	by            cause
	component     model.Pos
	before, after *model.Value
}

// Fallback implements [model.History].
func (*change) Fallback() (model.Pos, string) { return model.Pos{}, "" }

// Edits implements [model.History].
func (c *change) Edits() []model.BuildEdit {
	if c == nil {
		return nil
	}
	changes := c.earlier.Edits()
	before := withoutEmptyAnnotations(c.before)
	after := withoutEmptyAnnotations(c.after)
	pointer.Diff(before, after, func(segments []string, old, now *model.Value) {
		change := model.BuildEdit{By: c.by.what, Pos: c.by.pos, Component: c.component, Path: pointer.Join(segments...)}
		if old != nil {
			change.Old = secret.Redactor{}.Value(before, segments...)
		}
		if now != nil {
			change.New = secret.Redactor{}.Value(after, segments...)
		}
		// The value says best which line of a patch it was.
		isWithin := now != nil && now.Pos.File == c.by.pos.File && now.Pos.Line > c.by.pos.Line
		if isWithin || (now != nil && c.by.pos.File == nil) {
			change.Pos = now.Pos
		}
		changes = append(changes, change)
	})
	return changes
}

func withoutEmptyAnnotations(root *model.Value) *model.Value {
	if len(root.Get("metadata", "annotations").AsMap()) > 0 {
		return root
	}
	return root.Without("metadata", "annotations")
}
