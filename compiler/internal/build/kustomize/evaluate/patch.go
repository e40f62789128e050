package evaluate

import (
	"bytes"
	"encoding/json"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/fleetc/fleetc/model"
)

// A patch is the content of a patch's file or string: strategic merge patches, or
// JSON operations, or nothing.
type patch struct {
	merges     []*object
	operations []operation
}

// patch carries out an entry of patches.
func (e *Evaluator) patch(f Folder, entry *model.Value, s *set) {
	p := e.readEntry(f, entry, "patch", true)
	target := entry.Get("target")
	allowed := permissions{
		name: entry.Get("options", "allowNameChange").AsBool(),
		kind: entry.Get("options", "allowKindChange").AsBool(),
	}
	switch {
	case target == nil && len(p.operations) > 0, target != nil && len(p.merges) > 1:
		refuse(entry.Pos)
	case len(p.operations) > 0:
		s.applyOperations(p.operations, readSelector(target), true)
	case target == nil:
		for _, m := range p.merges {
			s.mergeInto(s.namedBy(m), m, allowed)
			s.sweepAfter(m)
		}
	case len(p.merges) == 1:
		m := normalized(p.merges[0])
		selector := readSelector(target)
		for i, o := range s.objects {
			if selector.selectsForPatch(o) {
				s.mergeInto(i, retargeted(m, o), allowed)
			}
		}
		s.sweepAfter(m)
	}
}

func (e *Evaluator) patchStrategicMerge(f Folder, list *model.Value, s *set) {
	var merges []*object
	for _, entry := range list.Items {
		var p *patch
		if file, ok := f.File(entry.Text); ok {
			p = e.readPatchFile(file)
		} else {
			p = e.readInlinePatch(entry, false)
		}
		if len(p.operations) > 0 {
			refuse(entry.Pos)
		}
		merges = append(merges, p.merges...)
	}
	if len(merges) == 0 {
		refuse(list.Pos)
	}
	for _, m := range merges {
		i := s.namedBy(m)
		s.mergeInto(i, retargeted(normalized(m), s.objects[i]), permissions{})
		s.sweepAfter(m)
	}
}

func (e *Evaluator) patchJSON6902(f Folder, entry *model.Value, inlineKey string, s *set) {
	p := e.readEntry(f, entry, inlineKey, false)
	if len(p.operations) == 0 || text(entry, "target", "name") == "" {
		refuse(entry.Pos)
	}
	s.applyOperations(p.operations, readSelector(entry.Get("target")), false)
}

// readEntry reads the patch of an entry with a path, or with its text under inlineKey.
func (e *Evaluator) readEntry(f Folder, entry *model.Value, inlineKey string, trim bool) *patch {
	path := text(entry, "path")
	inline := text(entry, inlineKey)
	if (path == "") == (inline == "") || (path == "" && strings.TrimSpace(inline) == "") {
		refuse(entry.Pos)
	}
	if path != "" {
		return e.readPatchFile(fileAt(f, path, entry.Pos))
	}
	return e.readInlinePatch(entry.Get(inlineKey), trim)
}

func (e *Evaluator) readPatchFile(file File) *patch {
	if len(file.Documents) == 0 {
		return &patch{}
	}
	return once(&e.patches, file.Documents[0].Root, func() *patch {
		if len(file.Documents) == 1 {
			checkSeparators(file.Data, file.Documents)
		}
		return readPatch(file, func(v *model.Value) *model.Value { return v })
	})
}

// readInlinePatch reads the patch in a string, which the library may trim first.
func (e *Evaluator) readInlinePatch(host *model.Value, trim bool) *patch {
	read := func() *patch {
		return readInline(host, trim, func(file File, place placement) *patch {
			p := readPatch(file, place.value)
			// A replacement's path can match a comment, which it looks for at the value's line.
			if !place.exact && len(p.merges) > 0 && bytes.Contains(file.Data, []byte(" #")) {
				decline(host.Pos, "a patch in quotes has a comment")
			}
			return p
		})
	}
	if !trim { // an alias may put the same string under both kinds of entry
		return read()
	}
	return once(&e.patches, host, read)
}

func readPatch(file File, place func(*model.Value) *model.Value) *patch {
	p := &patch{}
	if len(file.Documents) == 1 && file.Documents[0].Root.Is(model.List) {
		doc := file.Documents[0]
		if bytes.HasPrefix(file.Data, []byte("[")) && !json.Valid(file.Data) {
			refuse(doc.Root.Pos)
		}
		for _, item := range place(new(reader).unterminated(doc)).Items {
			p.operations = append(p.operations, readOperation(item))
		}
		return p
	}
	for _, doc := range file.Documents {
		if strings.HasSuffix(text(doc.Root, "kind"), "List") {
			decline(doc.Root.Pos, "a patch is a List")
		}
	}
	for _, m := range readObjects(file) {
		identifyPatch(m)
		m.root = place(m.root)
		p.merges = append(p.merges, m)
	}
	return p
}

func identifyPatch(m *object) {
	group, version := resid.ParseGroupVersion(identifier(m.root, "apiVersion"))
	m.id.Gvk = resid.NewGvk(group, version, identifier(m.root, "kind"))
	m.id.Name = identifier(m.root.Get("metadata"), "name")
	m.id.Namespace = identifier(m.root.Get("metadata"), "namespace")
	if m.id.Kind == "" || m.id.Name == "" {
		refuse(m.root.Pos)
	}
	if version := m.root.Get("apiVersion"); version != nil && version.Absent() {
		refuse(version.Pos)
	}
	// These mean something else in the style of the field that they replace.
	changesWithStyle := func(v *model.Value) bool { return v.Type == model.String && v.Style&model.Irregular != 0 }
	if v := findScalar(m.root, changesWithStyle); v != nil {
		decline(v.Pos, "the result depends on how this value is spelled")
	}
}

// namedBy returns the index of the object that a patch without a target names.
func (s *set) namedBy(m *object) int {
	i := s.find(m.id.Name, m.id.Equals, m.root.Pos)
	if i < 0 {
		refuse(m.root.Pos)
	}
	return i
}

// normalized returns a patch as the library copies it for its targets. That makes strings
// of its labels and annotations, so that null no longer deletes one.
func normalized(m *object) *object {
	out := *m
	for _, key := range []string{"labels", "annotations"} {
		out.rewriteStrings(key)
		if pairs := out.root.Get("metadata", key); pairs != nil {
			fresh := mapChildren(pairs, func(v *model.Value) *model.Value { return restyled(v, unsure) })
			out.root = out.root.With(fresh, "metadata", key)
		}
	}
	return &out
}

func retargeted(m, target *object) *object {
	out := *m
	out.root = m.root.With(target.root.Get("apiVersion"), "apiVersion")
	return &out
}

// permissions say what a patch may change of its target's identity.
type permissions struct{ name, kind bool }

func (s *set) mergeInto(i int, m *object, allowed permissions) {
	earlier := s.objects[i].history
	s.edit(i, cause{"the patch", m.root.Pos}, func(o *object) {
		if (o.doubts|m.doubts)&schemaComment != 0 {
			decline(m.root.Pos, "this patch or its target has a comment that may be a schema")
		}
		if allowed.name || allowed.kind {
			o.remember()
		}
		for _, part := range []*model.Value{m.root, m.root.Get("metadata"), m.root.Get("metadata", "annotations")} {
			if directive := text(part, "$patch"); directive == "replace" && o.annotated {
				decline(part.Pos, "a patch removes the annotations in which kustomize keeps track of an object")
			}
		}
		before := o.root
		o.doubts |= m.doubts
		o.root = merger{o}.value(before, m.root, schema{})
		if o.root == nil {
			return
		}
		if !o.root.Get("metadata").Is(model.Map) {
			decline(m.root.Pos, "a patch removes the metadata")
		}
		if o.root.Get("apiVersion").Equal(before.Get("apiVersion")) {
			o.restore(before, "apiVersion")
		}
		if !allowed.kind {
			o.restore(before, "kind")
		}
		if !allowed.name {
			o.restore(before, "metadata", "name")
		}
		if o.id.Namespace == "" {
			o.root = o.root.Without("metadata", "namespace")
		} else {
			o.restore(before, "metadata", "namespace")
		}
	})
	if o := s.objects[i]; o != nil && o.history != earlier {
		o.history.patch = m.root
	}
}

// restore gives a field the value that it had in an earlier root.
func (o *object) restore(earlier *model.Value, keys ...string) {
	if was := earlier.Get(keys...); was != o.root.Get(keys...) {
		o.root = o.root.With(was, keys...)
	}
}

func (s *set) sweepAfter(m *object) {
	s.sweep()
	s.checkDistinct(m.root.Pos)
}
