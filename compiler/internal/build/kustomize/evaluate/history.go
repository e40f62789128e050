package evaluate

import (
	"cmp"
	"slices"
	"strconv"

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
	patch         *model.Value // if the step is a strategic merge
	before, after *model.Value
}

// record adds to o's history what has become of it since it was before.
func (s *set) record(o *object, by cause, before *model.Value) {
	if o.root != before {
		o.history = &change{earlier: o.history, by: by, component: s.component, before: before, after: o.root}
	}
}

// Fallback implements [model.History].
func (*change) Fallback() (model.Pos, string) { return model.Pos{}, "" }

// Edits implements [model.History]. An item of a list has the index at which it ends up.
func (c *change) Edits() (edits []model.BuildEdit) {
	for _, t := range c.trails() {
		t.edit.Path = pointer.Join(t.path...)
		edits = append(edits, t.edit)
	}
	return edits
}

// A trail is an edit, with a path that follows its field as later steps move it.
type trail struct {
	edit  model.BuildEdit
	path  []string
	alive int // how many segments lead to something that is still there
}

func (c *change) trails() []*trail {
	if c == nil {
		return nil
	}
	trails := c.earlier.trails()
	d := &differ{change: c, before: withoutEmptyAnnotations(c.before), after: withoutEmptyAnnotations(c.after)}
	for _, t := range trails {
		t.follow(d.before, d.after)
	}
	d.compare(spot{old: d.before, now: d.after, patch: c.patch, pos: cmp.Or(c.by.pos, c.after.Pos)})
	return append(trails, d.found...)
}

func withoutEmptyAnnotations(root *model.Value) *model.Value {
	if len(root.Get("metadata", "annotations").AsMap()) > 0 {
		return root
	}
	return root.Without("metadata", "annotations")
}

func (t *trail) follow(old, now *model.Value) {
	for depth, segment := range t.path[:t.alive] {
		if old == now {
			return
		}
		if !old.Is(model.List) {
			old = old.Get(segment)
			now = now.Get(segment)
			continue
		}
		from, _ := strconv.Atoi(segment)
		to := slices.Index(origins(old.Items, now.AsList()), from)
		if to < 0 {
			t.alive = depth
			return
		}
		t.path[depth] = strconv.Itoa(to)
		old = old.Items[from]
		now = now.Items[to]
	}
}

// A differ finds the edits of one change.
type differ struct {
	change        *change
	before, after *model.Value
	found         []*trail
}

// A spot is one field on both sides of a change.
type spot struct {
	old, now         *model.Value
	oldPath, nowPath []string
	patch            *model.Value // the part of a merge patch that is about it
	pos              model.Pos    // of the nearest such part, or else of the step
}

func (s spot) below(old, now, patch *model.Value, oldKey, nowKey string) spot {
	next := spot{old: old, now: now, patch: patch, pos: s.pos}
	next.oldPath = append(slices.Clip(s.oldPath), oldKey)
	next.nowPath = append(slices.Clip(s.nowPath), nowKey)
	if patch != nil {
		next.pos = patch.Pos
	}
	return next
}

func (d *differ) compare(s spot) {
	switch {
	case s.old == s.now:
	case s.old.Is(model.Map) && s.now.Is(model.Map):
		for _, f := range s.old.Fields {
			d.compare(s.below(f.Value, s.now.Get(f.Key), s.patch.Get(f.Key), f.Key, f.Key))
		}
		for _, f := range s.now.Fields {
			if s.old.Get(f.Key) == nil {
				d.compare(s.below(nil, f.Value, s.patch.Get(f.Key), f.Key, f.Key))
			}
		}
	case s.old.Is(model.List) && s.now.Is(model.List):
		d.compareItems(s)
	case !s.old.Equal(s.now):
		d.add(s)
	}
}

func (d *differ) compareItems(s spot) {
	olds := s.old.Items
	from := origins(olds, s.now.Items)
	kept := slices.DeleteFunc(slices.Clone(from), func(i int) bool { return i < 0 })
	if !slices.IsSorted(kept) {
		order := d.add(s)
		order.By = "the order in " + order.By
		order.Pos = s.pos
		order.Old = mapChildren(order.Old, nameOrAll)
		order.New = mapChildren(order.New, nameOrAll)
	}
	patches := make([]*model.Value, len(olds))
	for j, i := range origins(olds, s.patch.AsList()) {
		if i >= 0 {
			patches[i] = s.patch.Items[j]
		}
	}
	slices.Sort(kept)
	for i, old := range olds {
		if _, stays := slices.BinarySearch(kept, i); !stays {
			d.compare(s.below(old, nil, patches[i], strconv.Itoa(i), strconv.Itoa(i)))
		}
	}
	for j, now := range s.now.Items {
		if i := from[j]; i >= 0 {
			d.compare(s.below(olds[i], now, patches[i], strconv.Itoa(i), strconv.Itoa(j)))
		} else {
			d.compare(s.below(nil, now, nil, "", strconv.Itoa(j)))
		}
	}
}

func nameOrAll(item *model.Value) *model.Value {
	if name := item.Get("name"); name != nil {
		return name
	}
	return item
}

func (d *differ) add(s spot) *model.BuildEdit {
	by := d.change.by
	t := &trail{path: slices.Clone(s.nowPath), alive: len(s.nowPath) - 1}
	t.edit = model.BuildEdit{By: by.what, Pos: s.pos, Component: d.change.component}
	if s.old != nil {
		t.edit.Old = secret.Redactor{}.Value(d.before, s.oldPath...)
	}
	if s.now != nil {
		t.alive++
		t.edit.New = secret.Redactor{}.Value(d.after, s.nowPath...)
		// The value says best which line of a patch it was.
		written := s.now.Pos
		if s.now == d.after.Get("metadata", "annotations") && s.now.Is(model.Map) {
			written = s.now.Fields[0].Value.Pos // the map is the one that [object.annotate] made
		}
		if by.pos.File == nil || (written.File == by.pos.File && written.Line > by.pos.Line) {
			t.edit.Pos = written
		}
	}
	d.found = append(d.found, t)
	return &t.edit
}
