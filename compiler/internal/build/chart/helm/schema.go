package helm

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
)

// schemaURL is the name that Helm gives to a schema, by which it may refer to itself.
const schemaURL = "file:///values.schema.json"

// A Documents function returns the remote document that a schema refers to.
type Documents func(url string) ([]byte, error)

// Load implements [jsonschema.URLLoader].
func (fetch Documents) Load(url string) (any, error) {
	switch scheme, _, _ := strings.Cut(url, ":"); scheme {
	case "urn":
		return true, nil // Helm resolves none, and lets any value pass
	case "http", "https":
		data, err := fetch(url)
		if err != nil {
			return nil, err
		}
		return jsonschema.UnmarshalJSON(bytes.NewReader(data))
	}
	return nil, errors.New("a schema may refer only to itself and to a URL")
}

// CompileSchema compiles a values.schema.json as Helm does.
func CompileSchema(data []byte, remote Documents) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(remote)
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

// validate holds values to the schemas of c and its subcharts. Helm's own function
// would compile each anew for every release, and fetch what it refers to.
func (l *loaded) validate(c *chart.Chart, scope []string, values map[string]any) (violations []Violation) {
	if len(c.Schema) > 0 {
		schema, err := l.schema(c.Schema)
		inSchema := err != nil
		if !inSchema {
			err = schema.Validate(values)
		}
		for _, v := range violationsOf(err) {
			v.Schema = l.index[&c.Schema[0]]
			v.Chart = c.Name()
			v.InSchema = inSchema
			v.Scope = scope
			violations = append(violations, v)
		}
	}
	for _, sub := range c.Dependencies() {
		if own, ok := values[sub.Name()].(map[string]any); ok {
			violations = append(violations, l.validate(sub, append(slices.Clip(scope), sub.Name()), own)...)
		}
	}
	return violations
}

// violationsOf returns the path and the message of each fault that an error stands for.
func violationsOf(err error) (violations []Violation) {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = invalid.Err
	}
	e, ok := errors.AsType[*jsonschema.ValidationError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return []Violation{{Message: "its JSON is not complete"}}
	case !ok:
		return []Violation{{Message: err.Error()}}
	}
	switch fault := e.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		for _, key := range slices.Sorted(slices.Values(fault.Properties)) {
			violations = append(violations, Violation{Path: append(slices.Clip(e.InstanceLocation), key), Message: "it allows no such key"})
		}
		return violations
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf: // each of their causes is a fault of its own
		for _, cause := range e.Causes {
			violations = append(violations, violationsOf(cause)...)
		}
		slices.SortFunc(violations, func(a, b Violation) int { // the validator goes in the order of a map
			return cmp.Or(slices.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
		})
		return violations
	}
	// The text is a list of the alternatives, if there are any, and repeats the path in each line.
	var lines []string
	here := "at '" + pointer.Join(e.InstanceLocation...) + "': "
	for line := range strings.Lines(e.Error()) {
		lines = append(lines, strings.TrimPrefix(strings.Trim(line, "- \n"), here))
	}
	return []Violation{{Path: e.InstanceLocation, Message: strings.Join(lines, "; ")}}
}

func (l *loaded) schema(data []byte) (*jsonschema.Schema, error) {
	if schema := l.schemas[&data[0]]; schema != nil {
		return schema, nil
	}
	schema, err := CompileSchema(data, func(url string) ([]byte, error) { return l.sent.Schemas[url], nil })
	l.schemas[&data[0]] = schema
	return schema, err
}
