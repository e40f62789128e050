package evaluate

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/model"
)

// An operation is one of a JSON patch.
type operation struct {
	pos        model.Pos
	op         string
	path, from []string
	value      *model.Value
}

func readOperation(v *model.Value) operation {
	op := operation{pos: v.Pos, op: text(v, "op"), path: readPointer(v, "path")}
	switch op.op {
	case "remove":
	case "move", "copy":
		op.from = readPointer(v, "from")
	case "add", "replace", "test":
		if v.Get("value") == nil {
			decline(v.Pos, "an operation has no value")
		}
		op.value = readJSON(v.Get("value"))
	default:
		refuse(v.Pos)
	}
	return op
}

// readPointer passes over what stands before the first slash, as the library does.
func readPointer(v *model.Value, key string) []string {
	segments := pointer.Split(text(v, key))
	if len(segments) == 0 || slices.Contains(segments, "") {
		decline(v.Pos, "an operation has an unusual path")
	}
	return segments
}

// readJSON returns a value as it is once it has been through JSON, and printed.
func readJSON(v *model.Value) *model.Value {
	for _, f := range v.Fields {
		checkKey(f.Key, v.Pos)
	}
	switch {
	case !isScalar(v):
		return mapChildren(v, readJSON)
	case v.Type == model.String && needsQuotes(v.Text):
		checkPrintable(v.Text, v.Pos)
		return restyled(v, model.Quoted)
	case v.Type == model.String:
		return newString(v.Text, v.Pos)
	case v.Type == model.Number && len(v.Text) > exactDigits:
		decline(v.Pos, "JSON may round this number")
	}
	return new(reader).word(&model.Value{Type: v.Type, Text: v.Text, Pos: v.Pos})
}

// applyOperations applies a JSON patch. Under patches it may rename its targets, and
// under patchesJson6902 that goes unrecorded.
func (s *set) applyOperations(operations []operation, target *selector, mayRename bool) {
	at := operations[0].pos
	for i, o := range s.objects {
		if !target.selectsForPatch(o) {
			continue
		}
		s.edit(i, cause{"the patch", at}, func(o *object) {
			if o.doubts&longNumber != 0 {
				decline(at, "JSON may round a number in this patch's target")
			}
			if mayRename {
				o.remember()
			}
			o.throughJSON = true
			o.linked = nil
			recorded := o.root
			for _, op := range operations {
				if op.value != nil {
					o.root = op.apply(o)
					continue
				}
				// With no value to tell its line, it is a step of its own.
				s.record(o, cause{"the patch", at}, recorded)
				recorded = o.root
				o.root = op.apply(o)
				s.record(o, cause{"the patch", op.pos}, recorded)
				recorded = o.root
			}
			if !o.root.Get("metadata").Is(model.Map) {
				refuse(at)
			}
			if !o.annotated || !isEmptyMap(o.root.Get("metadata", "annotations")) {
				o.rewriteStrings("annotations")
			}
			if o.annotated {
				o.annotate()
			}
		})
	}
	s.checkDistinct(at)
}

func (op operation) apply(o *object) *model.Value {
	// read returns a value that the operation takes from the object.
	read := func(path []string) *model.Value {
		v := pointer.Get(o.root, path)
		seesRecords := o.annotated && (v == o.root.Get("metadata") || v == o.root.Get("metadata", "annotations"))
		if v.Absent() || seesRecords {
			decline(op.pos, "an operation reads a null, or kustomize's own annotations")
		}
		return v
	}
	switch op.op {
	case "test":
		// The library compares the texts of JSON, which has several ways to write these.
		v := read(op.path)
		isDoubtful := func(v *model.Value) bool {
			return v.Style&model.Irregular != 0 || strings.ContainsFunc(v.Text, mayBeEscaped)
		}
		if !v.Equal(op.value) || findScalar(v, isDoubtful) != nil || !isSpelledOneWay(op.value) {
			decline(op.pos, "a test may fail")
		}
		return o.root
	case "copy":
		checkCopyable(read(op.from), op.pos)
		return op.edit(o.root, op.path, "add", read(op.from))
	case "move":
		moved := read(op.from)
		return op.edit(op.edit(o.root, op.from, "remove", nil), op.path, "add", moved)
	}
	return op.edit(o.root, op.path, op.op, op.value)
}

func mayBeEscaped(c rune) bool { return c < ' ' || c > '~' || strings.ContainsRune(`<>&`, c) }

// isSpelledOneWay reports whether a patch can only have written v as JSON would.
func isSpelledOneWay(v *model.Value) bool {
	isOdd := func(v *model.Value) bool {
		line, _ := lineAt(v.Pos)
		isAsJSON := v.Type != model.Number || (bytes.Contains(line, []byte(v.Text)) && !bytes.ContainsAny(line, ".+"))
		return v.Type == model.Null || !isAsJSON || bytes.Contains(line, []byte(`\`))
	}
	return findScalar(v, isOdd) == nil
}

// edit adds, removes or replaces what is at a path below v.
func (op operation) edit(v *model.Value, path []string, verb string, value *model.Value) *model.Value {
	key := path[0]
	if v.Is(model.List) {
		return op.editList(v, path, verb, value)
	}
	child := v.Get(key)
	switch {
	case !v.Is(model.Map), child == nil && (len(path) > 1 || verb == "remove"):
		refuse(op.pos)
	case len(path) > 1:
		return v.With(op.edit(child, path[1:], verb, value), key)
	case verb == "remove":
		return v.Without(key)
	}
	checkKey(key, op.pos)
	return v.With(value, key) // the library lets replace add a key too
}

func (op operation) editList(list *model.Value, path []string, verb string, value *model.Value) *model.Value {
	inserts := len(path) == 1 && verb == "add"
	places := len(list.Items)
	if inserts {
		places++
	}
	i, err := strconv.Atoi(path[0])
	if inserts && path[0] == "-" {
		i = -1
	} else if err != nil || i < -places || i >= places {
		refuse(op.pos)
	}
	if i < 0 {
		i += places
	}
	switch {
	case len(path) > 1:
		return withItem(list, i, op.edit(list.Items[i], path[1:], verb, value))
	case inserts:
		return withItems(list, slices.Concat(list.Items[:i], []*model.Value{value}, list.Items[i:]))
	case verb == "remove":
		return withItems(list, slices.Concat(list.Items[:i], list.Items[i+1:]))
	}
	return withItem(list, i, value)
}
