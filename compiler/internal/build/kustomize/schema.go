package kustomize

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/fleetc/fleetc/compiler/internal/build/kustomize/evaluate"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// checkFields has kustomize decode each field by itself, so that all faults are
// found in one run, and each has a place.
func (s *scanner) checkFields() {
	for _, f := range s.k.root.Fields {
		if evaluate.CheckField(f) {
			continue
		}
		var spec types.Kustomization
		if err := spec.Unmarshal(yaml.Append(nil, model.NewMap(f))); err != nil {
			s.reportField(f, err)
		}
	}
}

func (s *scanner) reportField(top model.Field, err error) {
	root := s.k.root
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		s.reportType(top, wrong)
		return
	}
	_, quoted, unknown := strings.Cut(err.Error(), "unknown field ")
	key := strings.Trim(quoted, `"`)
	if !unknown {
		s.diags.Errorf(top.Value.Pos, "kustomize", "kustomize cannot read %s", top.Key)
		return
	}
	at := root.KeyPos(top.Key)
	if key == top.Key {
		known := evaluate.FieldNames()
		s.diags.Errorf(at, "unknown-field", "unknown field %q", top.Key).Hint = words.Suggest(top.Key, known)
		return
	}
	visitFields(top.Value, func(parent *model.Value, f model.Field) {
		if f.Key == key {
			at = parent.KeyPos(f.Key)
		}
	})
	s.diags.Errorf(at, "unknown-field", "unknown field %q in %s", key, top.Key)
}

func (s *scanner) reportType(top model.Field, wrong *json.UnmarshalTypeError) {
	is := jsonType(wrong.Value)
	want := typeOf(wrong.Type)
	at := top.Value.Pos
	values := each(s.k.root, wrong.Field)
	if i := slices.IndexFunc(values, func(v *model.Value) bool { return v.Type == is }); i >= 0 {
		at = values[i].Pos
	}
	diag := s.diags.Errorf(at, "wrong-type", "%s has %s where kustomize needs %s", wrong.Field, is, want)
	if want == model.List {
		diag.Hintf("start each item with a dash")
	} else if want == model.String && (is == model.Number || is == model.Bool) {
		diag.Hintf("put the value in quotes")
	}
}

func typeOf(t reflect.Type) model.Type {
	switch t.Kind() {
	case reflect.String:
		return model.String
	case reflect.Bool:
		return model.Bool
	case reflect.Slice:
		return model.List
	case reflect.Map, reflect.Struct, reflect.Pointer:
		return model.Map
	default:
		return model.Number
	}
}

// jsonType turns encoding/json's word for a value into ours.
func jsonType(word string) model.Type {
	word, _, _ = strings.Cut(word, " ")
	return map[string]model.Type{
		"string": model.String, "bool": model.Bool, "number": model.Number, "array": model.List, "object": model.Map,
	}[word]
}
