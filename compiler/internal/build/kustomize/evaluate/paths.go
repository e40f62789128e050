package evaluate

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fleetc/fleetc/model"
)

// A dotted path has keys, indexes and conditions such as [name=web]. The library has two
// ways to follow one: to the value of a source, and to all the fields of a target.

// lookup returns the value at a source's path, or nil.
func (o *object) lookup(path []string, at model.Pos) *model.Value {
	v := o.root
	for _, part := range path {
		i, err := strconv.Atoi(part)
		switch {
		case v.Absent():
			return nil
		case v.Is(model.Map) && isPlainKey(part):
			v = v.Get(part)
		case !v.Is(model.List):
			refuse(at)
		case err == nil && 0 <= i && i < len(v.Items):
			v = v.Items[i]
		case part == "-" && len(v.Items) > 0:
			v = v.Items[len(v.Items)-1]
		default:
			v = o.firstWith(v, part, at)
		}
	}
	return v
}

func (o *object) firstWith(list *model.Value, condition string, at model.Pos) *model.Value {
	key, wanted := splitCondition(condition, at)
	for _, item := range list.Items {
		if v := tested(item, key); v != nil && o.written(v) == wanted {
			return item
		}
	}
	return nil
}

func splitCondition(part string, at model.Pos) (key, value string) {
	key, value, err := kyaml.SplitIndexNameValue(part)
	if err != nil || !kyaml.IsListIndex(part) {
		refuse(at)
	}
	return key, value
}

// tested returns what a condition on a key looks at in an item, or nil.
func tested(item *model.Value, key string) *model.Value {
	if key == "" {
		return item
	}
	return item.Get(key)
}

// A search changes the fields at a target's path.
type search struct {
	owner  *object
	at     model.Pos
	create bool
	set    func(*model.Value) *model.Value // is given nil for a new field
	found  int
}

// walk returns v, which is nil if it is to be created, with the fields at the path changed.
func (s *search) walk(v *model.Value, path []string) *model.Value {
	if len(path) == 0 {
		return s.set(v)
	}
	part := path[0]
	if v == nil {
		v = emptyMap(s.at)
		if isIndex(part) || kyaml.IsListIndex(part) {
			v = emptyList(s.at)
		}
	}
	switch {
	case isScalar(v):
		decline(s.at, "a replacement's path leads into a string or a null")
	case v.Is(model.Map) && isPlainKey(part):
		child := v.Get(part)
		if child == nil && !s.create {
			return v
		}
		if child == nil {
			checkNewKey(part, s.at)
		}
		return withField(v, part, s.walk(child, path[1:]))
	case v.Is(model.Map):
		refuse(s.at)
	case part == "*":
		return mapChildren(v, func(item *model.Value) *model.Value { return s.walk(item, path[1:]) })
	case isIndex(part):
		i, err := strconv.Atoi(part)
		if err == nil && i < len(v.Items) {
			return withItem(v, i, s.walk(v.Items[i], path[1:]))
		}
		if i != len(v.Items) || !s.create {
			refuse(s.at)
		}
		return withItems(v, append(slices.Clip(v.Items), s.walk(nil, path[1:])))
	}
	return s.walkMatching(v, path)
}

// walkMatching follows a condition, whose value is a regular expression that may match anywhere.
func (s *search) walkMatching(list *model.Value, path []string) *model.Value {
	key, expr := splitCondition(path[0], s.at)
	if key == "" && len(path) > 1 {
		refuse(s.at)
	}
	wanted := compile(expr, s.at)
	before := s.found
	matched := false
	list = mapChildren(list, func(item *model.Value) *model.Value {
		v := tested(item, key)
		if v == nil || !s.matches(v, wanted) {
			return item
		}
		matched = true
		return s.walk(item, path[1:])
	})
	if !s.create || s.found > before {
		return list
	}
	if matched || needsQuotes(expr) || key == "" {
		decline(s.at, "a replacement creates an unusual item")
	}
	checkNewKey(key, s.at)
	item := emptyMap(s.at).With(newUntagged(expr, s.at), key)
	if !s.matches(item.Get(key), wanted) {
		refuse(s.at)
	}
	return withItems(list, append(slices.Clip(list.Items), s.walk(item, path[1:])))
}

// matches tests a scalar as the library does: as it would be printed, with its quotes and
// its comment. It declines if those make a difference.
func (s *search) matches(v *model.Value, wanted *regexp.Regexp) bool {
	text := s.owner.written(v)
	if strings.ContainsAny(text, "\n\t\\'\"") || hasOddCharacter(text) {
		decline(s.at, "a replacement's path tests an unusual value")
	}
	forms := []string{text}
	isWord := text != "" && !strings.ContainsAny(text, " :#") && !strings.ContainsAny(text[:1], "-?,[]{}&*!|>%@`")
	if s.owner.quoting(v) != 0 || !isWord {
		forms = append(forms, `"`+text+`"`, "'"+text+"'")
	}
	line, _ := lineAt(v.Pos)
	if i := bytes.Index(line, []byte(" #")); i >= 0 {
		for _, form := range forms {
			forms = append(forms, form+string(line[i:]))
		}
	}
	matches := wanted.MatchString(text)
	if slices.ContainsFunc(forms[1:], func(form string) bool { return wanted.MatchString(form) != matches }) {
		decline(s.at, "a replacement's path may match quotes or a comment")
	}
	return matches
}
