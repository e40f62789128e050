package evaluate

import (
	"slices"

	"github.com/fleetc/fleetc/model"
)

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
		switch word {
		case "delete":
			return nil
		case "replace":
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
