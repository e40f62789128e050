package evaluate

import (
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fleetc/fleetc/model"
)

func (s *set) replaceAll(f Folder, entries []*model.Value) {
	for _, entry := range entries {
		for _, replacement := range readReplacements(f, entry) {
			s.replace(replacement)
		}
	}
}

// readReplacements returns an entry of replacements, or those in the file that it names.
func readReplacements(f Folder, entry *model.Value) []*model.Value {
	path := text(entry, "path")
	if path == "" {
		return []*model.Value{entry}
	}
	root := soleDocument(fileAt(f, path, entry.Pos), entry.Pos)
	if root == nil || entry.Get("source") != nil || entry.Get("targets") != nil {
		refuse(entry.Pos)
	}
	if root.Is(model.List) {
		return conform(root, reflect.TypeFor[[]types.Replacement]()).Items
	}
	return []*model.Value{conform(root, reflect.TypeFor[types.Replacement]())}
}

// A copying is a replacement whose source has been found.
type copying struct {
	pos    model.Pos
	value  *model.Value
	owner  *object  // the object that has the value
	source int      // its index, or -1 if the value is no part of it
	path   []string // of the value in it
}

func (s *set) replace(replacement *model.Value) {
	if len(items(replacement, "targets")) == 0 {
		refuse(replacement.Pos)
	}
	c := s.findSource(replacement)
	for _, target := range items(replacement, "targets") {
		selects := targetSelector(target)
		paths := items(target, "fieldPaths")
		if len(paths) == 0 {
			paths = []*model.Value{{Text: types.DefaultReplacementFieldPath, Pos: target.Pos}}
		}
		for i, o := range s.objects {
			if !selects(o) {
				continue
			}
			for _, path := range paths {
				c.checkSource(s)
				fields := 0
				s.edit(i, cause{"the replacement", path.Pos}, func(o *object) { fields = c.copyTo(o, path, target.Get("options")) })
				if fields > 1 || !isScalar(c.value) { // it may have changed between two of them, or as one was made
					c.checkSource(s)
				}
			}
		}
	}
}

func (s *set) findSource(replacement *model.Value) *copying {
	c := &copying{pos: replacement.Pos, owner: &object{}, source: -1}
	source := replacement.Get("source")
	literal := replacement.Get("sourceValue")
	if (source == nil) == (literal == nil) {
		refuse(c.pos)
	}
	if literal != nil {
		c.value = newString(literal.Text, literal.Pos)
		return c
	}
	wanted := resid.ResId{Gvk: readGvk(source), Name: text(source, "name"), Namespace: text(source, "namespace")}
	matches := func(id resid.ResId) bool { return id.IsSelectedBy(wanted) }
	for i, o := range s.objects {
		// Here the library does not know which kinds are cluster-scoped.
		if matches(o.formerID(formerID{o.id.Kind, o.id.Namespace, o.id.Name})) || o.hadID(matches) {
			if c.source >= 0 {
				refuse(c.pos)
			}
			c.source = i
		}
	}
	if c.source < 0 {
		refuse(c.pos)
	}
	c.owner = s.objects[c.source]
	c.path = splitPath(text(source, "fieldPath"))
	c.value = c.owner.lookup(c.path, c.pos)
	if c.value.Absent() || isEmptyList(c.value) || isEmptyMap(c.value) {
		refuse(c.pos)
	}
	c.owner.checkOwnAnnotations(c.value, c.pos)
	checkCopyable(c.value, c.pos)
	if delimiter := text(source, "options", "delimiter"); delimiter != "" {
		parts := strings.Split(c.owner.written(c.value), delimiter)
		i, _ := source.Get("options", "index").AsInt()
		if i < 0 || int(i) >= len(parts) {
			refuse(c.pos)
		}
		c.value = newString(parts[i], c.value.Pos)
		c.source = -1
	}
	return c
}

// checkSource declines to go on once a target has overwritten the source, which the
// library has not copied.
func (c *copying) checkSource(s *set) {
	if c.source >= 0 && s.objects[c.source] != c.owner && !s.objects[c.source].lookup(c.path, c.pos).Equal(c.value) {
		decline(c.pos, "a replacement changes its own source")
	}
}

// checkOwnAnnotations declines a part of o that has the library's own annotations in it.
func (o *object) checkOwnAnnotations(part *model.Value, at model.Pos) {
	metadata := o.root.Get("metadata")
	if part == o.root || (o.annotated && (part == metadata || part == metadata.Get("annotations"))) {
		decline(at, "a replacement copies or overwrites kustomize's own annotations")
	}
}

func targetSelector(target *model.Value) func(*object) bool {
	if target.Get("select") == nil {
		refuse(target.Pos)
	}
	selected := readSelector(target.Get("select"))
	var rejects []func(*object) bool
	for _, v := range items(target, "reject") {
		// An entry rejects by its identity and by its labels, each alone.
		r := readSelector(v)
		if r.group.text+r.version.text+r.kind.text+r.namespace.text+r.name.text != "" {
			rejects = append(rejects, r.matchesAnyID)
		}
		if r.labels != nil || r.annotations != nil {
			rejects = append(rejects, r.matchesMetadata)
		}
	}
	return func(o *object) bool {
		isRejected := func(rejects func(*object) bool) bool { return rejects(o) }
		return selected.matchesAnyID(o) && selected.matchesMetadata(o) && !slices.ContainsFunc(rejects, isRejected)
	}
}

// copyTo returns how many fields it has set.
func (c *copying) copyTo(o *object, path, options *model.Value) int {
	search := search{owner: o, at: path.Pos, create: options.Get("create").AsBool()}
	search.set = func(old *model.Value) *model.Value {
		search.found++
		if isScalar(c.value) {
			return c.setScalar(o, old, options, path.Pos)
		}
		if (old != nil && isScalar(old)) || text(options, "delimiter") != "" {
			decline(path.Pos, "a replacement puts a map or list in place of a scalar")
		}
		if old != nil {
			o.checkOwnAnnotations(old, path.Pos)
		}
		return c.copyTree(o)
	}
	if path.Text == "" {
		refuse(path.Pos)
	}
	o.root = search.walk(o.root, splitPath(path.Text))
	if search.found == 0 {
		refuse(path.Pos)
	}
	return search.found
}

// copyTree returns a map or list for another place, in the object o.
func (c *copying) copyTree(o *object) *model.Value {
	o.doubts |= c.owner.doubts
	return mapScalars(c.value, func(v *model.Value) *model.Value {
		// Each of these would be printed otherwise between brackets, or after JSON.
		if v.Style&(model.Folded|model.Blank) != 0 || (v.Type != model.String && v.Style&untagged != 0) {
			decline(v.Pos, "the result depends on how this value is spelled")
		}
		c.owner.written(v)
		if v.Type != model.String {
			return v
		}
		return restyled(v, v.Style&(untagged|mistagged)|c.owner.quoting(v))
	})
}

// newField is a scalar as the library creates it for a target.
var newField = &model.Value{Type: model.String, Style: untagged}

// setScalar gives a field, which is nil if it is new, the source's text. The field keeps
// its own tag and quotes, so that the source's type does not count.
func (c *copying) setScalar(o *object, old, options *model.Value, at model.Pos) *model.Value {
	now := c.owner.written(c.value)
	if old == nil {
		old = newField
	}
	if delimiter := text(options, "delimiter"); delimiter != "" {
		parts := strings.Split(o.written(old), delimiter)
		switch i, _ := options.Get("index").AsInt(); {
		case i < 0:
			parts = slices.Insert(parts, 0, now)
		case int(i) >= len(parts):
			parts = append(parts, now)
		default:
			parts[i] = now
		}
		now = strings.Join(parts, delimiter)
		if slices.ContainsFunc(o.overwritten, func(w overwriting) bool { return w.old == old }) {
			decline(at, "a replacement reaches one label twice")
		}
	}
	v := o.retext(old, now, at)
	if v == nil {
		decline(at, "a replacement's value may not fit the type of its target")
	}
	o.noteOverwritten(old, v)
	return v
}

// retext returns old with another text, or nil if there is no telling what that means.
func (o *object) retext(old *model.Value, text string, at model.Pos) *model.Value {
	if !isScalar(old) || old.Style&(mistagged|model.Irregular) != 0 {
		return nil
	}
	word := parsePlain(text, at)
	hasTag := old.Style&untagged == 0
	if hasTag && old.Type != model.String {
		if word == nil || word.Type != old.Type || parsePlain(o.written(old), at) == nil {
			return nil
		}
		return word
	}
	// A JSON patch gives a tag to all that the object had by then.
	mayHaveTag := o.throughJSON && old != newField
	switch {
	case hasTag:
	case word != nil && !mayHaveTag && old.Style&(model.Quoted|unsure) == 0:
		word.Style = untagged
		return word
	case mayHaveTag && old.Type != model.String:
		return nil
	case plainTag(text) != kyaml.NodeTagString && o.quoting(old) != model.Quoted:
		return nil
	}
	v := newString(text, at)
	v.Style = old.Style&(untagged|model.Folded) | o.quoting(old)
	checkFolding(v)
	return v
}
