package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// A spread is an edit and the clusters on which it is made.
type spread struct {
	edit
	on model.ClusterSet
}

// gather merges the spreads whose edits are equal.
func (f *fleet) gather(spreads []spread) []spread {
	type gathered struct {
		edit
		sets []model.ClusterSet
	}
	var all groups[edit, gathered]
	for _, s := range spreads {
		group := all.at(s.edit, gathered{edit: s.edit})
		group.sets = append(group.sets, s.on)
	}
	merged := make([]spread, len(all.list))
	for i, group := range all.list {
		merged[i] = spread{group.edit, f.union(group.sets)}
	}
	return merged
}

// byClusterName merges the edits that are equal but for the name of their cluster.
func (f *fleet) byClusterName(spreads []spread) []spread {
	general := make([]edit, len(spreads))
	users := map[edit]int{}
	for i, s := range spreads {
		if len(s.on) == 1 {
			for _, text := range []*string{&s.before, &s.after, &s.lines} {
				*text = replaceWord(*text, s.on[0].Name, "<cluster>")
			}
		}
		general[i] = s.edit
		users[s.edit]++
	}
	for i, e := range general {
		if users[e] > 1 {
			spreads[i].edit = e
		}
	}
	return f.gather(spreads)
}

// A story is edits to one field that are the same but for what surrounds the change.
type story struct {
	first      edit
	field      string // first's, or with "<name>" if the edits differ in that
	head, tail string // around the changed part; "*" stands for what differs
	varies     bool   // some edit has other values or lines than first
	objects    []*object
	sets       [][]model.ClusterSet // for each object
}

// gist returns what is left of an edit to an object without its surroundings.
func gist(e edit, id model.ID) (rest edit, head, tail string) {
	e.field = strings.ReplaceAll(e.field, "["+id.Name+"]", "[<name>]")
	if e.text {
		head, e.before, e.after, tail = split(e.before, e.after)
	}
	e.lines = changedLines(e.lines)
	return e, head, tail
}

func (s *story) add(o *object, edit spread, general, head, tail string) {
	if edit.field != s.first.field {
		s.field = general
	}
	edit.field = s.first.field
	s.varies = s.varies || edit.edit != s.first
	s.head = wildcard(s.head, head)
	s.tail = wildcard(s.tail, tail)
	if n := len(s.objects); n == 0 || s.objects[n-1] != o {
		s.objects = append(s.objects, o)
		s.sets = append(s.sets, nil)
	}
	s.sets[len(s.sets)-1] = append(s.sets[len(s.sets)-1], edit.on)
}

func (s *story) fieldChange() model.FieldChange {
	const short = 20 // a value that is read at a glance is shown whole
	e := s.first
	part, _, _ := gist(e, model.ID{})
	change := e.fieldChange()
	change.Field = s.field
	if s.varies {
		change.Lines = splitLines(part.lines)
	}
	hasSurroundings := s.head+s.tail != ""
	replacesPartOfLongValue := len(e.after) > short && part.before != "" && part.after != ""
	if hasSurroundings && (s.varies || replacesPartOfLongValue) {
		change.Before = part.before
		change.After = part.after
		change.Within = s.head + part.after + s.tail
	}
	return change
}

func (c *comparison) listChanges() {
	d := c.diff
	for _, o := range c.objects {
		arrivesChanged := !o.isNew && slices.ContainsFunc(o.arrivals, func(a arrival) bool { return len(a.edits) > 0 })
		if len(o.edits)+len(o.counts) > 0 || arrivesChanged {
			d.Counts.Changed++
		}
	}
	d.Changes = c.fold(func(o *object) []spread { return o.edits })
	for _, change := range c.fold(arrivalsOf(false)) {
		change.Arrives = true
		d.Changes = append(d.Changes, change)
	}
	d.Variations = c.fold(arrivalsOf(true))
}

// arrivalsOf picks the edits of the new objects, or those of the ones that move.
func arrivalsOf(isNew bool) func(*object) []spread {
	return func(o *object) []spread {
		if o.isNew != isNew {
			return nil
		}
		return o.arrivalEdits()
	}
}

// fold tells each edit once, with all the files that it is made to. Edits that are
// made to the very same files go together.
func (c *comparison) fold(editsOf func(*object) []spread) []model.Change {
	edits := make([][]spread, len(c.objects))
	parallel.Each(len(c.objects), func(i int) { edits[i] = c.fleet.byClusterName(c.fleet.gather(editsOf(c.objects[i]))) })
	var stories groups[edit, story]
	for i, o := range c.objects {
		for _, e := range edits[i] {
			key, head, tail := gist(e.edit, o.ID)
			stories.at(key, story{first: e.edit, field: e.field, head: head, tail: tail}).add(o, e, key.field, head, tail)
		}
	}
	var changes groups[string, model.Change]
	for _, s := range stories.list {
		key, files := c.filesOf(s)
		change := changes.at(key, files)
		change.Fields = append(change.Fields, s.fieldChange())
	}
	for _, change := range changes.list {
		slices.SortStableFunc(change.Fields, func(a, b model.FieldChange) int { return cmp.Compare(a.Field, b.Field) })
	}
	slices.SortStableFunc(changes.list, func(a, b model.Change) int { return fileCount(b) - fileCount(a) })
	return changes.list
}

// filesOf returns a change with the story's objects and clusters, and a key for those.
func (c *comparison) filesOf(s story) (string, model.Change) {
	var key []byte
	var bySet groups[setKey, model.ChangeGroup]
	var sets []model.ClusterSet
	for i, o := range s.objects {
		set := c.fleet.union(s.sets[i])
		group := bySet.at(keyOf(set), model.ChangeGroup{On: c.fleet.reach(set)})
		group.Objects = append(group.Objects, o.ID)
		group.Units = o.withUnits(group.Units, set)
		sets = append(sets, set)
		key = append(fmt.Appendf(key, "%q %q %d ", o.Group, o.ID, len(set)), keyOf(set)...)
	}
	return string(key), model.Change{Groups: bySet.list, On: c.fleet.reach(c.fleet.union(sets))}
}

func fileCount(change model.Change) (n int) {
	for _, g := range change.Groups {
		n += len(g.Objects) * len(g.On.Clusters)
	}
	return n
}
