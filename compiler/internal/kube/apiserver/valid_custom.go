package apiserver

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
	"github.com/fleetc/fleetc/model/words"
)

// customResource has Kubernetes' own code judge an object, and puts what it finds
// at the object's lines.
func (c *checker) customResource(top *place, d *Definition, whole bool) {
	if _, version := groupVersion(top.value); d.versions[version] == nil {
		fault := c.Errorf(top.field("apiVersion"), "invalid-value", "%s does not serve version %q", d.crd.ID, version)
		if len(d.versions) > 0 {
			fault.Hint = words.Choices(version, slices.Sorted(maps.Keys(d.versions)))
		}
		return
	}
	v := d.validatorOf(top.value)
	if v == nil {
		return
	}
	object, unknown, inMetadata := v.decode(top.value)
	earlier := len(c.faults)
	misspelled := map[string]bool{}
	for _, path := range inMetadata {
		c.unknown(top.locate(path), metadataShape().choices())
	}
	for _, path := range unknown {
		p := top.locate(path)
		if v.takesAnyField(p.parent) {
			c.dropped(p, v.schemaAt(p.parent))
			continue
		}
		guess := c.unknown(p, keysOf(v.schemaAt(p.parent).Get("properties")))
		misspelled[p.parent.field(guess).path()] = true
	}
	if !whole {
		return
	}
	wellFormed := !c.faults[earlier:].refuse()
	report := func(problems field.ErrorList) {
		c.translate(top, v, slices.DeleteFunc(problems, func(problem *field.Error) bool { return misspelled[problem.Field] }))
	}
	problems := slices.Concat(
		listtype.ValidateListSetsAndMaps(nil, v.structural, object),
		objectmeta.Validate(context.Background(), nil, object, v.structural, false))
	// Later releases only add formats, so what the newest takes, all take.
	var later []schemaValidator
	if newest := v.openAPI[len(v.openAPI)-1]; len(newest.problems(object)) > 0 {
		problems = append(problems, v.openAPI[0].problems(object)...)
		later = v.openAPI[1:]
	}
	// The rules may rely on all else being right.
	if wellFormed && len(problems) == 0 {
		problems = v.run(v.onCreate(), object, nil)
	}
	report(problems)
	if count := top.locate(v.replicas); v.replicas != "" && count.value != nil {
		between(0, math.MaxInt32)(c, count)
	}
	for _, release := range later {
		since(release.from, func(*checker, *place) { report(release.problems(object)) })(c, top)
	}
}

// takesAnyField reports whether server-side apply lets an unknown field of a map
// through, for the server to drop. It does so where the schema names no field at
// all, and anywhere below x-kubernetes-preserve-unknown-fields.
func (v *customValidator) takesAnyField(p *place) bool {
	schema := v.schemaAt(p)
	hasOwnFields := p.parent == nil || schema.Get("x-kubernetes-embedded-resource").AsBool()
	if !hasOwnFields && len(schema.Get("properties").AsMap()) == 0 {
		return true
	}
	for ; p != nil; p = p.parent {
		if v.schemaAt(p).Get("x-kubernetes-preserve-unknown-fields").AsBool() {
			return true
		}
	}
	return false
}

// dropped reports a field that the server takes and does not store.
func (c *checker) dropped(p *place, parent *model.Value) {
	if p.value.Absent() || isZero(p.value) {
		return
	}
	fault := c.Warnf(p, "unknown-field", "the cluster will drop the field %q, which the CRD does not have", p.key)
	fault.pointAtKey(p, keysOf(parent.Get("properties")))
	if parent.Get("properties") == nil {
		fault.Hint = "the CRD keeps nothing in " + p.parent.name() + "; remove the field"
	}
}

// decode returns root as the server hands it to validation, and the paths of the
// fields that the schema, or the metadata of an inner object, does not have. Nulls
// stay: an apply, unlike an update, does not prune them.
func (v *customValidator) decode(root *model.Value) (object map[string]any, unknown, inMetadata []string) {
	if v.ownStatus {
		root = root.Without("status")
	}
	object = unstructured(root).(map[string]any)
	unknown = pruning.PruneWithOptions(object, v.structural, true,
		structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	// Malformed metadata of an inner object is left in place, for validation to report.
	_, inMetadata = objectmeta.CoerceWithOptions(nil, object, v.structural, false,
		objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	defaulting.Default(object, v.structural)
	if v.ownStatus {
		delete(object, "status")
	}
	return object, unknown, inMetadata
}

// run evaluates CEL rules. old is nil for a new object.
func (v *customValidator) run(rules *cel.Validator, object, old any) field.ErrorList {
	problems, _ := rules.Validate(context.Background(), nil, v.structural, object, old, celconfig.RuntimeCELCostBudget)
	return problems
}

// unstructured returns v as Kubernetes' libraries hold JSON.
func unstructured(v *model.Value) any {
	switch v.Type {
	case model.Map:
		fields := make(map[string]any, len(v.Fields))
		for _, f := range v.Fields {
			fields[f.Key] = unstructured(f.Value)
		}
		return fields
	case model.List:
		elements := make([]any, len(v.Items))
		for i, item := range v.Items {
			elements[i] = unstructured(item)
		}
		return elements
	case model.Number:
		if n, whole := v.AsInt(); whole {
			return n
		}
		x, _ := strconv.ParseFloat(v.Text, 64) // it is a JSON number
		return x
	case model.Bool:
		return v.AsBool()
	case model.String:
		return v.Text
	default:
		return nil
	}
}

// schemaAt returns the part of the schema that is for a place, or nil.
func (v *customValidator) schemaAt(p *place) *model.Value {
	switch {
	case p.parent == nil:
		return v.written
	case p.index >= 0:
		return v.schemaAt(p.parent).Get("items")
	default:
		return propertySchema(v.schemaAt(p.parent), p.key)
	}
}

func keysOf(v *model.Value) (keys []string) {
	for _, f := range v.AsMap() {
		keys = append(keys, f.Key)
	}
	return keys
}

// translate words the library's errors as those of built-in kinds are worded.
func (c *checker) translate(top *place, v *customValidator, problems field.ErrorList) {
	if len(problems) == 0 {
		return
	}
	for _, problem := range problems {
		recoverField(problem)
	}
	// The library finds them in map order. A wrong type explains the rest, so it comes first.
	rank := func(problem *field.Error) int {
		return slices.Index([]field.ErrorType{field.ErrorTypeRequired, field.ErrorTypeTypeInvalid}, problem.Type)
	}
	slices.SortFunc(problems, func(a, b *field.Error) int {
		return cmp.Or(strings.Compare(a.Field, b.Field), cmp.Compare(rank(b), rank(a)), strings.Compare(a.Detail, b.Detail))
	})
	// A rule's message may quote any value of the object.
	redactor := secret.Redactor{Known: secret.In(top.value)}
	for _, problem := range problems {
		p := top.locate(problem.Field)
		schema := v.schemaAt(p)
		switch {
		case problem.Type == field.ErrorTypeRequired && problem.Detail == "":
			c.Errorf(p, "missing-field", "%s is required", p.name())
		case problem.Type == field.ErrorTypeNotSupported && schema.Get("enum") != nil:
			c.notAmong(p, spellings(schema.Get("enum")))
		case problem.Type == field.ErrorTypeTypeInvalid && p.value != nil && c.customType(p, schema):
		case problem.Type == field.ErrorTypeDuplicate && problem.Detail == "":
			c.Errorf(p, "duplicate-entry", "%s is the same as an earlier one, or has the same key", p.name())
		case strings.Contains(problem.Detail, inBody) || problem.Type == field.ErrorTypeTooLong ||
			problem.Type == field.ErrorTypeTooMany:
			c.Errorf(p, "invalid-value", "%s %s", p.name(), redactor.Message(detail(problem)))
		default:
			c.Errorf(p, "invalid-value", "%s is refused: %s", p.name(), redactor.Message(detail(problem)))
		}
	}
}

// recoverField gives an error its field, where the OpenAPI validator names that only in the message.
func recoverField(problem *field.Error) {
	if problem.Field != noPath {
		return
	}
	if quoted, rest, found := strings.Cut(problem.Detail, `" must `); found && strings.HasPrefix(quoted, `"`) {
		problem.Field = quoted[1:]
		problem.Detail = "it must " + rest
	}
	i := strings.LastIndex(problem.Detail, " in ")
	if i >= 0 && strings.Contains(problem.Detail, " value must be of type ") {
		problem.Field = problem.Detail[i+len(" in "):]
		problem.Detail = problem.Detail[:i]
	}
}

// inBody follows the path in the messages of the OpenAPI validator.
const inBody = " in body "

// detail returns what an error says of its field, on one line.
func detail(problem *field.Error) string {
	text := cmp.Or(problem.Detail, problem.Type.String())
	if _, rest, found := strings.Cut(text, inBody); found {
		text = rest
	}
	return strings.Join(strings.Fields(text), " ")
}

func spellings(choices *model.Value) (texts []string) {
	for _, choice := range choices.Items {
		texts = append(texts, cmp.Or(choice.AsString(), choice.String()))
	}
	return texts
}

var schemaTypes = map[string]model.Type{
	"object": model.Map, "array": model.List, "string": model.String, "boolean": model.Bool, "number": model.Number,
}

// customType words the fault of a value whose type or format the library has
// refused, and reports whether it could.
func (c *checker) customType(p *place, schema *model.Value) bool {
	earlier := len(c.faults)
	name := schema.Get("type").AsString()
	switch want, typed := schemaTypes[name]; {
	case schema.Get("x-kubernetes-int-or-string").AsBool():
		c.intOrString(p, math.MaxInt64)
	case name == "integer":
		c.integer(p, math.MaxInt64, false)
	case typed:
		c.expect(p, want)
	}
	if format := schema.Get("format"); len(c.faults) == earlier && format != nil {
		c.Errorf(p, "invalid-value", "%s does not have the format %s", p.name(), format.Text)
	}
	return len(c.faults) > earlier
}
