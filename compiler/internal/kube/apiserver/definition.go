package apiserver

import (
	"context"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/fleetc/fleetc/model"
)

// A Definition is a CustomResourceDefinition, with Kubernetes' own validators for
// its versions. Each is made at first use. It is safe for concurrent use.
type Definition struct {
	crd      *model.Object
	versions map[string]func() *customValidator
}

// NewDefinition returns the definition that crd holds. It returns nil for nil, and
// for a CustomResourceDefinition in a form that no current release takes.
func NewDefinition(crd *model.Object) *Definition {
	if crd == nil || crd.Version != "v1" {
		return nil
	}
	d := &Definition{crd: crd, versions: map[string]func() *customValidator{}}
	for _, version := range crd.Root.Get("spec", "versions").AsList() {
		if version.Get("served").AsBool() {
			d.versions[version.Get("name").AsString()] = sync.OnceValue(func() *customValidator {
				return newCustomValidator(version)
			})
		}
	}
	return d
}

// validatorOf returns the validator for root's version. It returns nil if the
// version is not served, or if its schema is itself at fault.
func (d *Definition) validatorOf(root *model.Value) *customValidator {
	_, version := groupVersion(root)
	if validator := d.versions[version]; validator != nil {
		return validator()
	}
	return nil
}

// A customValidator validates the resources of one version.
type customValidator struct {
	written    *model.Value // the schema
	structural *structural.Structural
	openAPI    []schemaValidator // oldest release first
	replicas   string            // the path of the scale subresource's count, if there is one
	ownStatus  bool              // the status is a subresource, so an apply does not write it

	// The CEL rules. Each is nil if there is none.
	onCreate func() *cel.Validator
	onUpdate func() *cel.Validator
}

func newCustomValidator(version *model.Value) *customValidator {
	written := Written(version.Get("schema", "openAPIV3Schema"))
	props, schema, err := decodeSchema(written)
	if err != nil || len(structural.ValidateStructural(nil, schema)) > 0 {
		return nil
	}
	return &customValidator{
		written:    written,
		structural: schema,
		openAPI:    schemaValidators(props),
		replicas:   version.Get("subresources", "scale", "specReplicasPath").AsString(),
		ownStatus:  !version.Get("subresources", "status").Absent(),
		// A rule that asks whether there is an old value may refuse a new object
		// and take an existing one. Which it will meet is not known.
		onCreate: rulesOf(schema, func(rule apiextensionsv1.ValidationRule) bool {
			return rule.OptionalOldSelf == nil || !*rule.OptionalOldSelf
		}),
		onUpdate: rulesOf(schema, func(rule apiextensionsv1.ValidationRule) bool {
			return strings.Contains(rule.Rule, cel.OldScopedVarName)
		}),
	}
}

func rulesOf(schema *structural.Structural, wanted func(apiextensionsv1.ValidationRule) bool) func() *cel.Validator {
	return sync.OnceValue(func() *cel.Validator {
		narrowed := schema.DeepCopy()
		visitor := structural.Visitor{Structural: func(s *structural.Structural) bool {
			s.XValidations = slices.DeleteFunc(slices.Clone(s.XValidations),
				func(rule apiextensionsv1.ValidationRule) bool { return !wanted(rule) })
			return true
		}}
		visitor.Visit(narrowed)
		return cel.NewValidator(narrowed, true, celconfig.PerCallLimit)
	})
}

// definitionConstraints are written out here, since Kubernetes' own function for a
// whole CustomResourceDefinition would link gRPC and a tracing exporter in.
func definitionConstraints() constraints {
	kindName := format{"a name for a kind", anyCase(letterLabel.problems)}
	return constraints{
		"apiextensions.CustomResourceDefinition": {definitionName, approvedGroup},
		"apiextensions.CustomResourceDefinitionSpec": {
			need("group", dnsName.value, mustText("have a dot", func(group string) bool { return strings.Contains(group, ".") })),
			need("scope", oneOf("Namespaced Cluster")),
			need("versions", distinct("name"), must("have exactly one version with storage: true", oneStorageVersion)),
			forbid("preserveUnknownFields", "to be true: set x-kubernetes-preserve-unknown-fields in the schema"),
		},
		"apiextensions.CustomResourceDefinitionNames": {
			need("plural kind"),
			on("plural singular", letterLabel.value),
			on("kind listKind", kindName.value),
			on("shortNames categories", items(letterLabel.value)),
		},
		"apiextensions.CustomResourceDefinitionVersion": {
			need("name", letterLabel.value),
			need("schema", need("openAPIV3Schema", structuralSchema)),
			provided(not(enabled("deprecated")), forbid("deprecationWarning", "unless the version is deprecated")),
		},
		"apiextensions.CustomResourceColumnDefinition": {
			need("name"),
			need("type", oneOf("integer number string boolean date")),
			on("format", oneOf("int32 int64 float double byte date date-time password")),
			need("jsonPath", pathFrom(".")),
		},
		"apiextensions.CustomResourceSubresourceScale": {
			need("specReplicasPath", pathFrom(".spec.")),
			need("statusReplicasPath", pathFrom(".status.")),
		},
		"apiextensions.CustomResourceConversion": {
			need("strategy", oneOf("None Webhook")),
			provided(is("strategy", "Webhook"), need("webhook",
				need("clientConfig", clientConfig),
				need("conversionReviewVersions", reviewVersions))),
		},
		"apiextensions.JSONSchemaProps": {
			on("type", oneOf("object array string integer number boolean")),
			forbid("uniqueItems", "to be true: use x-kubernetes-list-type"),
			provided(has("properties"), on("additionalProperties", must("be true or left out, beside properties",
				(*model.Value).AsBool))),
			on("x-kubernetes-preserve-unknown-fields", must("be true or left out", (*model.Value).AsBool)),
			on("x-kubernetes-map-type", oneOf("atomic granular")),
			on("x-kubernetes-list-type", oneOf("atomic set map")),
			provided(has("x-kubernetes-list-type"), need("type", oneOf("array"))),
			provided(is("x-kubernetes-list-type", "map"), need("x-kubernetes-list-map-keys", distinct(""), items(listMapKey))),
			provided(has("x-kubernetes-list-map-keys"), need("x-kubernetes-list-type", oneOf("map"))),
		},
		"apiextensions.ValidationRule": {
			need("rule"),
			on("rule messageExpression", celSyntax),
			on("reason", oneOf("FieldValueInvalid FieldValueForbidden FieldValueRequired FieldValueDuplicate")),
		},
		"kube.apiServiceSpec": {
			need("version", letterLabel.value),
			need("groupPriorityMinimum", between(1, 20000)),
			need("versionPriority", between(1, 1000)),
			on("service", need("name namespace"), on("port", portNumber)),
			provided(not(has("service")), forbid("caBundle insecureSkipTLSVerify", "without a service")),
			provided(has("caBundle"), forbid("insecureSkipTLSVerify", "beside caBundle")),
		},
		"kube.apiService": {apiServiceName},
	}
}

func pathFrom(prefix string) constraint {
	return mustText(`start with "`+prefix+`"`, func(path string) bool { return strings.HasPrefix(path, prefix) })
}

func oneStorageVersion(versions *model.Value) bool {
	return len(slices.DeleteFunc(slices.Clone(versions.Items), not(enabled("storage")))) == 1
}

func definitionName(c *checker, top *place) {
	spec := top.value.Get("spec")
	if plural := spec.Get("names", "plural"); plural != nil && spec.Get("group") != nil {
		c.nameIs(top, plural.Text+"."+spec.Get("group").Text)
	}
}

func apiServiceName(c *checker, top *place) {
	spec := top.value.Get("spec")
	if version := spec.Get("version"); version != nil {
		c.nameIs(top, version.Text+"."+spec.Get("group").AsString())
	}
}

func (c *checker) nameIs(top *place, name string) {
	if p := top.at("metadata", "name"); p.value.AsString() != name {
		c.Errorf(p, "invalid-name", "by its spec, the %s must be named %q", kindOf(top.value).kind, name)
	}
}

// approvedGroup asks for the annotation that Kubernetes' own API groups need.
func approvedGroup(c *checker, top *place) {
	group := "." + top.value.Get("spec", "group").AsString()
	if strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, ".kubernetes.io") {
		need(apiextensionsv1.KubeAPIApprovedAnnotation)(c, top.at("metadata", "annotations"))
	}
}

func listMapKey(c *checker, key *place) {
	item := key.parent.parent.value.Get("items")
	property := item.Get("properties", key.value.Text)
	alwaysThere := property.Get("default") != nil || contains(item.Get("required"), key.value.Text)
	if property == nil || !alwaysThere {
		c.Errorf(key, "invalid-value", "a list's key must be a property of its items that is required or has a default")
	}
}

// structuralSchema has Kubernetes' own code judge a version's schema.
func structuralSchema(c *checker, p *place) {
	_, schema, err := decodeSchema(p.value)
	if err != nil {
		c.Errorf(p, "invalid-value", "the schema cannot be used: %v", err)
		return
	}
	problems := structural.ValidateStructural(nil, schema)
	if len(problems) == 0 {
		problems, _ = defaulting.ValidateDefaults(context.Background(), nil, schema, true, true)
	}
	slices.SortStableFunc(problems, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) })
	for _, problem := range problems {
		at := p.locate(problem.Field)
		fault := c.Errorf(at, "invalid-value", "in a schema, %s %s", at.name(), detail(problem))
		if problem.Type == field.ErrorTypeRequired {
			fault.Code = "missing-field"
		}
	}
	if len(problems) == 0 {
		c.compileRules(p, schema, true)
	}
}
