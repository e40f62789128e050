package apiserver

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// Stored returns root as the server would give it back, so that two spellings
// of one object are equal: zero values are dropped, quantities are canonical, a
// Secret's stringData is folded into data, and defaults are there as implied
// values. The status and what SOPS adds are left out.
func Stored(root *model.Value, crd *model.Object) *model.Value {
	root = root.Without("status")
	if secret.Encrypted(root) {
		root = root.Without("sops")
	}
	if kindOf(root) == (groupKind{"", "Secret"}) {
		root = foldStringData(root)
	}
	if s := builtinShape(root); s != nil {
		return s.complete(Default(s.normalize(root), nil))
	}
	return Default(replace(withoutNulls(root), "metadata", metadataShape().normalize), crd)
}

// Written returns v less its implied values, which is what a cluster is sent. It
// returns v itself if it has none.
func Written(v *model.Value) *model.Value {
	switch {
	case v == nil || v.Implied:
		return nil
	case v.Type == model.Map:
		return mapFields(v, func(f model.Field) *model.Value { return Written(f.Value) })
	case v.Type != model.List:
		return v
	}
	written := mapItems(v, Written)
	if written != v {
		written.Items = slices.DeleteFunc(written.Items, func(item *model.Value) bool { return item == nil })
	}
	return written
}

func foldStringData(root *model.Value) *model.Value {
	for _, f := range root.Get("stringData").AsMap() {
		value := f.Value
		if !secret.IsCiphertext(value.AsString()) {
			value = respell(value, base64.StdEncoding.EncodeToString([]byte(value.Text)))
		}
		root = root.With(value, "data", f.Key)
	}
	return root.Without("stringData")
}

func withoutNulls(v *model.Value) *model.Value {
	return mapItems(mapFields(v, func(f model.Field) *model.Value {
		if f.Value.Absent() {
			return nil
		}
		return withoutNulls(f.Value)
	}), withoutNulls)
}

// normalize does what decoding into the Go type does. Fields that the type lacks
// are kept, since the server may be newer than the type.
func (s *shape) normalize(v *model.Value) *model.Value {
	switch s.form {
	case structForm:
		return mapFields(v, s.normalizeMember)
	case listForm:
		return mapItems(v, s.elem.normalize)
	case mapForm:
		return mapFields(v, func(f model.Field) *model.Value {
			if s.roundUp {
				return canonicalQuantity(f.Value, true)
			}
			return s.elem.normalize(f.Value)
		})
	case int32Form:
		if n, whole := v.AsInt(); whole && n != int64(int32(n)) {
			return &model.Value{Type: model.Number, Pos: v.Pos, Text: strconv.Itoa(int(int32(n)))}
		}
	case quantityForm:
		return canonicalQuantity(v, false)
	case stringForm, bytesForm:
		if v.Is(model.Null) {
			return respell(v, "")
		}
		if s.form == bytesForm && strings.ContainsAny(v.AsString(), "\r\n") {
			return respell(v, strings.NewReplacer("\r", "", "\n", "").Replace(v.Text))
		}
	}
	return v
}

func (s *shape) normalizeMember(f model.Field) *model.Value {
	m := s.members[f.Key]
	switch {
	case f.Value.Absent():
		return nil
	case m == nil && s.name == "apiextensions.JSONSchemaProps":
		return nil // a keyword that Kubernetes does not have
	case m == nil:
		return f.Value
	}
	v := m.shape.normalize(f.Value)
	if !m.pointer && isZero(v) {
		return nil
	}
	return v
}

func isZero(v *model.Value) bool {
	switch v.Type {
	case model.Bool:
		return !v.AsBool()
	case model.Number:
		return v.Text == "0"
	default:
		return v.Text == "" && len(v.Items)+len(v.Fields) == 0
	}
}

// complete does what encoding the Go type does: it adds the fields that are
// printed even when they have no value.
func (s *shape) complete(v *model.Value) *model.Value {
	switch {
	case s.form == listForm:
		return mapItems(v, s.elem.complete)
	case s.form != structForm || !v.Is(model.Map):
		return v
	}
	for _, key := range s.printed {
		if v.Get(key) == nil {
			v = v.With(s.members[key].zero(), key)
		}
	}
	return mapFields(v, func(f model.Field) *model.Value {
		if m := s.members[f.Key]; m != nil {
			return m.shape.complete(f.Value)
		}
		return f.Value
	})
}

func (m *member) zero() *model.Value {
	if m.pointer {
		return impliedNull
	}
	switch m.shape.form {
	case structForm:
		return emptyMap
	case stringForm:
		return text("")
	case boolForm:
		return no
	case int32Form, int64Form, intOrStringForm:
		return number(0)
	default:
		return impliedNull
	}
}

func respell(v *model.Value, text string) *model.Value {
	if v.Is(model.String) && v.Text == text {
		return v
	}
	return &model.Value{Type: model.String, Implied: v.Implied, Pos: v.Pos, Text: text}
}

func canonicalQuantity(v *model.Value, roundUp bool) *model.Value {
	q, ok := parseQuantity(v)
	if !ok {
		return v
	}
	if roundUp {
		q.RoundUp(resource.Milli)
	}
	return respell(v, q.String())
}

// The library would work on 1e-999999999 for hours.
var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{4}`)

func parseQuantity(v *model.Value) (resource.Quantity, bool) {
	if !v.Is(model.String) && !v.Is(model.Number) {
		return resource.Quantity{}, false
	}
	if strings.ContainsAny(v.Text, "eE") && hugeExponent.MatchString(v.Text) {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(strings.TrimSpace(v.Text))
	return q, err == nil
}

// exceeds reports whether a and b are quantities, and a is the greater.
func exceeds(a, b *model.Value) bool {
	x, okX := parseQuantity(a)
	y, okY := parseQuantity(b)
	return okX && okY && x.Cmp(y) > 0
}
