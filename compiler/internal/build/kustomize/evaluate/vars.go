package evaluate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/filters/refvar"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/fleetc/fleetc/model"
)

func (s *set) addVars(vars []*model.Value) {
	for _, v := range vars {
		if slices.ContainsFunc(s.vars, func(w *model.Value) bool { return text(w, "name") == text(v, "name") }) {
			refuse(v.Pos)
		}
		s.vars = append(s.vars, v)
	}
}

// declareVars binds each var to its object. Its value is read only at the top.
func (s *set) declareVars(vars []*model.Value) {
	for _, v := range vars {
		ref := v.Get("objref")
		target := types.Target{APIVersion: text(ref, "apiVersion"), Gvk: readGvk(ref)}
		id := resid.ResId{Gvk: target.GVK(), Name: text(ref, "name"), Namespace: text(ref, "namespace")}
		matches := id.Equals
		if id.Namespace == "" {
			matches = id.GvknEquals
		}
		if i := s.find(id.Name, matches, v.Pos); i >= 0 {
			bound := *s.objects[i]
			bound.vars = append(slices.Clip(bound.vars), text(v, "name"))
			s.objects[i] = &bound
		}
	}
	s.addVars(vars)
}

// expandVars replaces each $(NAME), and returns the library's remark on those that it never met.
func (s *set) expandVars() (remarks []string) {
	if len(s.vars) == 0 {
		return nil
	}
	values := map[string]any{}
	for _, v := range s.vars {
		values[text(v, "name")] = s.valueOf(v)
	}
	uses := map[string]int{}
	mapping := refvar.MakePrimitiveReplacer(uses, values)
	at := s.vars[0].Pos
	mayHideUse := false
	s.editAll(cause{what: "vars"}, func(o *object) {
		// The library also expands its own annotations, which hold names.
		isVar := func(f formerID) bool { return strings.Contains(f.name+f.namespace, "$(") }
		mayHideUse = mayHideUse || isVar(formerID{name: o.id.Name, namespace: o.id.Namespace}) || slices.ContainsFunc(o.former, isVar)
		expand := func(v *model.Value) *model.Value { return o.expand(v, mapping) }
		o.visit(s.tables.VarReference, visitor{at: at, set: func(v *model.Value) *model.Value {
			checkExpandable(v)
			if isScalar(v) {
				return expand(v)
			}
			return mapChildren(v, expand)
		}})
	})
	maps.DeleteFunc(values, func(name string, _ any) bool { return uses[name] > 0 })
	if len(values) == 0 {
		return nil
	}
	if mayHideUse {
		decline(at, "a name has a var in it")
	}
	return []string{"well-defined vars that were never replaced: " + strings.Join(slices.Sorted(maps.Keys(values)), ",")}
}

func checkExpandable(v *model.Value) {
	for _, item := range v.Items {
		if item.Type != model.String || item.Style&mistagged != 0 {
			refuse(item.Pos)
		}
	}
}

func (o *object) expand(v *model.Value, mapping refvar.MappingFunc) *model.Value {
	// The library drops the quotes of every string that it looks at.
	if v.Style&untagged != 0 && (v.Type != model.String || needsQuotes(v.Text)) {
		decline(v.Pos, "vars may change the type of what a replacement has created")
	}
	if v.Type != model.String || (v.Style&mistagged != 0 && !strings.Contains(v.Text, "$")) {
		return v
	}
	if !strings.Contains(o.written(v), "$") {
		return v
	}
	var now *model.Value
	switch expanded := refvar.DoReplacements(v.Text, mapping).(type) {
	case string:
		if expanded == v.Text {
			return v
		}
		now = newString(expanded, v.Pos)
	case int:
		now = parsePlain(strconv.Itoa(expanded), v.Pos)
	case bool:
		now = parsePlain(strconv.FormatBool(expanded), v.Pos)
	}
	if slices.Contains(o.linked, v) && strings.Contains(now.Text, "$") {
		decline(v.Pos, "a label or annotation may be expanded twice")
	}
	o.noteOverwritten(v, now)
	return now
}

// valueOf returns a var's value, as a string, an int or a bool.
func (s *set) valueOf(v *model.Value) any {
	i := slices.IndexFunc(s.objects, func(o *object) bool { return slices.Contains(o.vars, text(v, "name")) })
	if i < 0 {
		refuse(v.Pos)
	}
	o := s.objects[i]
	var path []string
	for _, part := range splitPath(text(v, "fieldref", "fieldPath")) {
		// Here an index may also be written as ports[0].
		open := strings.LastIndex(part, "[")
		if open < 0 || !strings.HasSuffix(part, "]") || !isIndex(part[open+1:len(part)-1]) {
			path = append(path, part)
			continue
		}
		if open > 0 {
			path = append(path, part[:open])
		}
		path = append(path, part[open+1:len(part)-1])
	}
	value := o.lookup(path, v.Pos)
	switch {
	case value.Is(model.String) && value.Style&mistagged == 0:
		return o.written(value)
	case value.Absent() || value.Style != 0 || !isScalar(value) || parsePlain(o.written(value), v.Pos) == nil:
		decline(v.Pos, "a var is not a string, a whole number or a boolean")
	case value.Type == model.Bool:
		return value.AsBool()
	}
	n, _ := value.AsInt()
	return int(n)
}

// splitPath splits the dotted path of a var or a replacement.
func splitPath(written string) []string {
	if written == "" {
		written = types.DefaultReplacementFieldPath
	}
	return utils.SmarterPathSplitter(written, ".")
}

func isIndex(part string) bool { return part != "" && strings.Trim(part, "0123456789") == "" }
