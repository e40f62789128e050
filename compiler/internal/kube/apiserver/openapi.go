package apiserver

import (
	"encoding/json"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"github.com/fleetc/fleetc/model"
)

func decodeSchema(written *model.Value) (*apiextensions.JSONSchemaProps, *structural.Structural, error) {
	props, err := decodeProps(written)
	if err != nil {
		return nil, nil, err
	}
	schema, err := structural.NewStructural(props)
	return props, schema, err
}

// decodeProps takes over the keywords that make up the bulk of a schema, and leaves the
// rest to Kubernetes. Its decoder reads a text again for each list or map around it.
func decodeProps(written *model.Value) (*apiextensions.JSONSchemaProps, error) {
	if !written.Is(model.Map) {
		return decodePropsAsJSON(written)
	}
	bulk := func(f model.Field) bool {
		switch f.Key {
		case "type", "description":
			return f.Value.Is(model.String)
		case "properties", "items", "additionalProperties":
			return len(f.Value.AsMap()) > 0
		default:
			return false
		}
	}
	props := &apiextensions.JSONSchemaProps{}
	var err error
	if rest := slices.DeleteFunc(slices.Clone(written.Fields), bulk); len(rest) > 0 {
		props, err = decodePropsAsJSON(model.NewMap(rest...))
	}
	for _, f := range written.Fields {
		if err == nil && bulk(f) {
			err = setKeyword(props, f)
		}
	}
	return props, err
}

func setKeyword(props *apiextensions.JSONSchemaProps, f model.Field) (err error) {
	switch f.Key {
	case "type":
		props.Type = f.Value.Text
	case "description":
		props.Description = f.Value.Text
	case "items":
		props.Items = &apiextensions.JSONSchemaPropsOrArray{}
		props.Items.Schema, err = decodeProps(f.Value)
	case "additionalProperties":
		props.AdditionalProperties = &apiextensions.JSONSchemaPropsOrBool{Allows: true}
		props.AdditionalProperties.Schema, err = decodeProps(f.Value)
	case "properties":
		props.Properties = make(map[string]apiextensions.JSONSchemaProps, len(f.Value.Fields))
		for _, property := range f.Value.Fields {
			decoded, err := decodeProps(property.Value)
			if err != nil {
				return err
			}
			props.Properties[property.Key] = *decoded
		}
	}
	return err
}

func decodePropsAsJSON(written *model.Value) (*apiextensions.JSONSchemaProps, error) {
	var external apiextensionsv1.JSONSchemaProps
	if err := json.Unmarshal(written.AppendJSON(nil), &external); err != nil {
		return nil, err
	}
	props := &apiextensions.JSONSchemaProps{}
	return props, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, props, nil)
}

// A schemaValidator holds a custom resource to the types, bounds and formats of its
// schema, as the releases from one on do.
type schemaValidator struct {
	from      int
	validator func() validation.SchemaValidator // nil if the schema cannot be used
}

// lateFormats are the formats that a server ignores before some minor release.
var lateFormats = []struct {
	from    int
	formats []string
}{
	{35, []string{"k8s-short-name", "k8s-long-name"}},
	{36, []string{"int32", "int64", "float", "double"}},
}

// schemaValidators returns one validator for the oldest releases, and one for each that adds formats.
func schemaValidators(props *apiextensions.JSONSchemaProps) []schemaValidator {
	validators := []schemaValidator{newSchemaValidator(props, 0)}
	for _, late := range lateFormats {
		validators = append(validators, newSchemaValidator(props, late.from))
	}
	return validators
}

func newSchemaValidator(props *apiextensions.JSONSchemaProps, minor int) schemaValidator {
	stripUnknown := validation.StripUnsupportedFormatsPostProcessorForVersion(version.MajorMinor(1, assumedFrom))
	strip := func(s *spec.Schema) error {
		for _, late := range lateFormats {
			if minor < late.from && slices.Contains(late.formats, s.Format) {
				s.Format = ""
			}
		}
		return stripUnknown(s)
	}
	return schemaValidator{minor, sync.OnceValue(func() validation.SchemaValidator {
		var schema spec.Schema
		if err := validation.ConvertJSONSchemaPropsWithPostProcess(props, &schema, strip); err != nil {
			return nil
		}
		return validation.NewRatchetingSchemaValidator(&schema, nil, "", strfmt.Default)
	})}
}

func (s schemaValidator) problems(object map[string]any) field.ErrorList {
	return validation.ValidateCustomResource(nil, object, s.validator())
}
