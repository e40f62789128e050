// Package pointer spells and follows JSON pointers (RFC 6901), and finds the
// places where two values differ.
package pointer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fleetc/fleetc/model"
)

var (
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
	unescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Split returns the segments of a pointer that is empty or starts with a slash.
func Split(pointer string) []string {
	segments := strings.Split(pointer, "/")[1:]
	for i, s := range segments {
		if strings.Contains(s, "~") {
			segments[i] = unescaper.Replace(s)
		}
	}
	return segments
}

// Join returns the pointer with the segments.
func Join(segments ...string) string {
	var b strings.Builder
	for _, s := range segments {
		b.WriteString("/" + escaper.Replace(s))
	}
	return b.String()
}

// Get returns the value at the segments, or nil.
func Get(v *model.Value, segments []string) *model.Value {
	for _, s := range segments {
		if !v.Is(model.List) {
			v = v.Get(s)
		} else if i, err := strconv.Atoi(s); err == nil && i >= 0 && i < len(v.Items) {
			v = v.Items[i]
		} else {
			return nil
		}
	}
	return v
}

// With returns v with another value at the segments, where it must have one.
func With(v *model.Value, segments []string, child *model.Value) *model.Value {
	if len(segments) == 0 {
		return child
	}
	child = With(Get(v, segments[:1]), segments[1:], child)
	if !v.Is(model.List) {
		return v.With(child, segments[0])
	}
	i, _ := strconv.Atoi(segments[0])
	list := *v
	list.Items = slices.Clone(v.Items)
	list.Items[i] = child
	return &list
}

// Diff calls visit for each smallest part that differs between before and after,
// with nil for the side that lacks it. A value that stops being implied differs.
// List items that are equal at either end are passed over, so that an insertion
// is one difference. visit must not keep segments.
func Diff(before, after *model.Value, visit func(segments []string, before, after *model.Value)) {
	diff(nil, before, after, visit)
}

func diff(path []string, a, b *model.Value, visit func([]string, *model.Value, *model.Value)) {
	switch {
	case a == b:
	case a.Is(model.Map) && b.Is(model.Map):
		diffFields(path, a.Fields, b.Fields, visit)
	case a.Is(model.List) && b.Is(model.List):
		olds := a.Items
		news := b.Items
		first := 0
		for len(olds) != len(news) && min(len(olds), len(news)) > 0 && olds[0].Equal(news[0]) {
			olds = olds[1:]
			news = news[1:]
			first = first + 1
		}
		for len(olds) != len(news) && min(len(olds), len(news)) > 0 && olds[len(olds)-1].Equal(news[len(news)-1]) {
			olds = olds[:len(olds)-1]
			news = news[:len(news)-1]
		}
		for i := range max(len(olds), len(news)) {
			diff(append(path, strconv.Itoa(first+i)), item(olds, i), item(news, i), visit)
		}
	case !a.Equal(b) || a.Implied != b.Implied:
		visit(path, a, b)
	}
}

// diffFields walks both maps in step, and visits the new keys last. One patch leaves
// most fields as they were, and those cost no search.
func diffFields(path []string, olds, news []model.Field, visit func([]string, *model.Value, *model.Value)) {
	var added []model.Field
	for _, old := range olds {
		for len(news) > 0 && news[0].Key != old.Key && news[0].Key < old.Key {
			added = append(added, news[0])
			news = news[1:]
		}
		var now *model.Value
		if len(news) > 0 && news[0].Key == old.Key {
			now = news[0].Value
			news = news[1:]
		}
		if now != old.Value {
			diff(append(path, old.Key), old.Value, now, visit)
		}
	}
	for _, f := range append(added, news...) {
		visit(append(path, f.Key), nil, f.Value)
	}
}

func item(items []*model.Value, i int) *model.Value {
	if i < len(items) {
		return items[i]
	}
	return nil
}
