package apiserver

import (
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
)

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
