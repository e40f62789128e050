package evaluate

import (
	"slices"

	"github.com/fleetc/fleetc/model"
)

// A merger applies a strategic merge patch to an object.
//
// Like the library, it goes through the whole object, and not only where the patch
// leads. On the way it drops the nulls that are written as nothing, and merges the
// items of a list that have one key.
type merger struct{ target *object }

const directiveKey = "$patch"

// value returns dest with the patch applied, or nil if it is removed. Either may be nil.
func (m merger) value(dest, patch *model.Value, s schema) *model.Value {
	switch {
	case patch == nil && dest.Type == model.Null && m.target.isBlank(dest):
		return nil
	case patch == nil && isScalar(dest):
		if dest.Style&untagged != 0 && dest.Type != model.String {
			decline(dest.Pos, "a patch may put quotes on what a replacement has created")
		}
		return dest
	case patch.Is(model.Null):
		return nil
	}
	shape := dest
	if dest.Absent() {
		shape = patch
	}
	switch {
	case patch != nil && patch.Type != shape.Type && !(isScalar(patch) && isScalar(shape)):
		refuse(patch.Pos)
	case shape.Type == model.Map:
		return m.fields(dest, patch, s)
	case isScalar(shape):
		return m.target.overwrite(dest, patch)
	case s.merges:
		return m.list(dest, patch, s)
	case patch == nil:
		return dest
	}
	// Between brackets, which the target may have, the library prints it as "".
	if blank := findScalar(patch, func(v *model.Value) bool { return v.Style&model.Blank != 0 }); blank != nil {
		decline(blank.Pos, "a list in a patch has a value that is left out")
	}
	return patch
}

func directive(v *model.Value) string {
	word := v.Get(directiveKey)
	if word == nil {
		return ""
	}
	if !slices.Contains([]string{"delete", "replace", "merge"}, word.AsString()) {
		refuse(word.Pos)
	}
	return word.Text
}

func (m merger) fields(dest, patch *model.Value, s schema) *model.Value {
	s = s.orOfKind(dest, patch)
	switch directive(patch) {
	case "delete":
		return nil
	case "replace":
		dest = nil
	}
	patch = patch.Without(directiveKey)
	if dest.Absent() {
		return filterFields(patch, func(f model.Field) *model.Value { return m.value(nil, f.Value, s.field(f.Key)) })
	}
	if patch == nil {
		return filterFields(dest, func(f model.Field) *model.Value { return m.value(f.Value, nil, s.field(f.Key)) })
	}
	fields := make([]model.Field, 0, len(dest.Fields)+len(patch.Fields))
	olds := dest.Fields
	news := patch.Fields
	for len(olds)+len(news) > 0 {
		var f model.Field
		if len(news) == 0 || (len(olds) > 0 && olds[0].Key <= news[0].Key) {
			f = olds[0]
			olds = olds[1:]
		} else {
			f.Key = news[0].Key
		}
		var change *model.Value
		if len(news) > 0 && news[0].Key == f.Key {
			change = news[0].Value
			news = news[1:]
		}
		if f.Value = m.value(f.Value, change, s.field(f.Key)); f.Value != nil {
			fields = append(fields, f)
		}
	}
	return withFields(dest, fields)
}

// filterFields is mapChildren for a map whose fields may also be removed, by nil.
func filterFields(v *model.Value, replace func(model.Field) *model.Value) *model.Value {
	out := v
	for i, f := range v.Fields {
		next := replace(f)
		if next != f.Value && out == v {
			out = withFields(v, append(make([]model.Field, 0, len(v.Fields)), v.Fields[:i]...))
		}
		if next != nil && out != v {
			f.Value = next
			out.Fields = append(out.Fields, f)
		}
	}
	return out
}

// list merges two lists whose items are matched with one another.
func (m merger) list(dest, patch *model.Value, s schema) *model.Value {
	changes := patch.AsList()
	hasDirective := func(item *model.Value) bool { return item.Get(directiveKey) != nil }
	if i := slices.IndexFunc(changes, hasDirective); i >= 0 && len(changes[i].Fields) == 1 {
		word := directive(changes[i])
		changes = slices.Concat(changes[:i], changes[i+1:])
		if dest.Absent() || slices.ContainsFunc(changes, hasDirective) {
			decline(patch.Pos, "a list in a patch has an unusual $patch")
		}
		if word == "delete" {
			return nil
		} else if word == "replace" {
			dest = nil
		}
	}
	var merged []*model.Value
	if len(s.keys) == 0 {
		merged = union(changes, dest.AsList())
	} else {
		merged = m.keyedItems(dest.AsList(), changes, s)
	}
	switch {
	case dest.Absent():
		return withItems(patch, merged)
	case slices.Equal(merged, dest.Items):
		return dest
	}
	return withItems(dest, merged)
}

// union merges lists of strings, such as finalizers. The patch's come first.
func union(changes, olds []*model.Value) (merged []*model.Value) {
	inPatch := map[string]bool{} // of each text that was met
	for i, item := range slices.Concat(changes, olds) {
		isChange := i < len(changes)
		wasChange, met := inPatch[item.Text]
		isPlain := item.Type == model.String && !needsQuotes(item.Text) && item.Style&(model.Irregular|model.Folded) == 0
		if !isPlain || (met && wasChange == isChange) {
			decline(item.Pos, "a list that is merged has an unusual or repeated item")
		}
		inPatch[item.Text] = isChange
		if !met {
			merged = append(merged, restyled(item, unsure|untagged))
		}
	}
	return merged
}

// An itemKey is the values of a list's merge keys, of which the second may be missing.
type itemKey struct{ first, second string }

func (m merger) keyOf(item *model.Value, keys []*model.Value, inPatch bool) itemKey {
	owner := m.target
	if inPatch {
		owner = &object{}
	}
	var texts [2]string
	for i, key := range keys {
		v := item.Get(key.Text)
		if v == nil && i > 0 {
			continue
		}
		if v.Absent() || owner.written(v) == "" {
			decline(item.Pos, "an item of a list that is merged lacks its key")
		}
		texts[i] = v.Text
	}
	return itemKey{texts[0], texts[1]}
}

// A match is the items of a list and of its patch that have one key.
type match struct {
	key         itemKey
	old, change *model.Value
	repeated    *model.Value // the last old item, if there are several
	merged      *model.Value
}

func (m merger) keyedItems(olds, changes []*model.Value, s schema) []*model.Value {
	matches, oldOrder := m.matchItems(olds, changes, s.keys)
	twoKeys := slices.ContainsFunc(matches, func(c match) bool { return c.key.second != "" })
	if twoKeys {
		checkUnambiguous(matches)
	}
	merged := make([]*model.Value, 0, len(matches))
	for i := range matches {
		c := &matches[i]
		c.merged = m.item(c, s, twoKeys)
		if c.merged != nil && (!twoKeys || c.old == nil) {
			merged = append(merged, c.merged)
		}
	}
	// With one key the patch's items come first. With two, only its new ones do.
	for _, i := range oldOrder {
		if twoKeys && matches[i].merged != nil {
			merged = append(merged, matches[i].merged)
		}
	}
	return merged
}

// matchItems returns the matches, those of the patch first, and the index of each old item's.
func (m merger) matchItems(olds, changes, keys []*model.Value) (matches []match, oldOrder []int) {
	index := map[itemKey]int{}
	matches = make([]match, 0, len(olds)+len(changes))
	for _, change := range changes {
		key := m.keyOf(change, keys, true)
		if _, known := index[key]; known {
			decline(change.Pos, "a list in a patch has a key twice")
		}
		index[key] = len(matches)
		matches = append(matches, match{key: key, change: change})
	}
	for _, old := range olds {
		key := m.keyOf(old, keys, false)
		i, known := index[key]
		if !known {
			i = len(matches)
			index[key] = i
			matches = append(matches, match{key: key})
		}
		if matches[i].old == nil {
			matches[i].old = old
			oldOrder = append(oldOrder, i)
		} else {
			matches[i].repeated = old
		}
	}
	return matches, oldOrder
}

// checkUnambiguous declines a list with two keys, such as one of ports, that the library
// would confuse: a port is there twice, or both with and without its protocol.
func checkUnambiguous(matches []match) {
	bare := map[string]bool{}
	for _, c := range matches {
		bare[c.key.first] = bare[c.key.first] || c.key.second == ""
	}
	for _, c := range matches {
		item := c.old
		if item == nil {
			item = c.change
		}
		if c.repeated != nil || (c.key.second != "" && bare[c.key.first]) {
			decline(item.Pos, "two items of a list that is merged may have the same key")
		}
	}
}

// item merges a match. In the end the library puts each old item that it has not removed
// in place of the result, which undoes all but the changes that it made within that item.
func (m merger) item(c *match, s schema, twoKeys bool) *model.Value {
	merged := m.value(c.old, c.change, s.item())
	switch {
	case merged == nil && twoKeys && c.key.second == "": // it fails to remove it
		if c.old == nil {
			decline(c.change.Pos, "a list in a patch has an unusual $patch")
		}
		return c.old
	case merged == nil:
		return nil
	case c.repeated != nil:
		return c.repeated
	case c.old != nil && directive(c.change) == "replace":
		return c.old
	}
	return merged
}
