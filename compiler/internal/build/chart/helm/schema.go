package helm

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chart "helm.sh/helm/v4/pkg/chart/v2"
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
func (l *loaded) validate(c *chart.Chart, values map[string]any) error {
	var faults []error
	if len(c.Schema) > 0 {
		schema, err := l.schema(c.Schema)
		if err == nil {
			err = schema.Validate(values)
		}
		if err != nil {
			said := strings.TrimPrefix(err.Error(), "jsonschema validation failed with '"+schemaURL+"#'\n")
			faults = append(faults, fmt.Errorf("the values do not meet the schema of %s: %s", c.Name(), said))
		}
	}
	for _, sub := range c.Dependencies() {
		if own, ok := values[sub.Name()].(map[string]any); ok {
			faults = append(faults, l.validate(sub, own))
		}
	}
	return errors.Join(faults...)
}

func (l *loaded) schema(data []byte) (*jsonschema.Schema, error) {
	if schema := l.schemas[&data[0]]; schema != nil {
		return schema, nil
	}
	schema, err := CompileSchema(data, func(url string) ([]byte, error) { return l.sent.Schemas[url], nil })
	l.schemas[&data[0]] = schema
	return schema, err
}
