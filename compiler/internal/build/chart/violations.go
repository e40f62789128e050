package chart

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/chart/helm"
	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// reportViolation reports a value that a schema refuses where it is written, and a schema
// that is itself at fault in its own file.
func (c *Chart) reportViolation(v helm.Violation, release Release, diags *model.Diagnostics) {
	schema := c.files[v.Schema]
	if v.InSchema {
		diags.Errorf(c.schemaFaultPos(schema, v.Path), "helm", "the schema of the chart %s cannot be used: %s", v.Chart, brief(v.Message)).
			See(release.Pos, "the chart is named here")
		return
	}
	subject := "the values do"
	if at := slices.Concat(v.Scope, v.Path); len(at) > 0 {
		subject = "the value " + strings.Join(at, ".") + " does"
	}
	message := brief(secret.Redactor{Known: release.Secrets()}.Message(v.Message))
	pos := c.valuePos(v, release)
	d := diags.Errorf(cmp.Or(pos, release.Pos), "helm", "%s not meet the schema of the chart %s: %s", subject, v.Chart, message)
	if pos.Path() != release.Pos.Path() && pos != (model.Pos{}) {
		d.See(release.Pos, "the chart is named here")
	}
}

// valuePos returns where the value of a violation is set, or nowhere.
func (c *Chart) valuePos(v helm.Violation, release Release) model.Pos {
	at := slices.Concat(v.Scope, v.Path)
	if len(at) == 0 {
		return model.Pos{}
	}
	for _, layer := range slices.Backward(release.Values) {
		if value := pointer.Get(layer, at); value != nil {
			return value.Pos
		}
	}
	if value := pointer.Get(c.rootOf("values.yaml"), at); value != nil {
		return value.Pos
	}
	ownDefaults := path.Join(path.Dir(c.files[v.Schema].name), "values.yaml")
	if value := pointer.Get(c.rootOf(ownDefaults), v.Path); value != nil {
		return value.Pos
	}
	return model.Pos{}
}

// schemaFaultPos returns where a schema stops being JSON, or else where it has the keys.
func (c *Chart) schemaFaultPos(schema file, keys []string) model.Pos {
	pos := model.Pos{File: c.source(schema), Line: 1, Col: 1}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(schema.data, new(json.RawMessage))); ok {
		before := strings.TrimRight(string(schema.data[:syntax.Offset]), " \t\r\n")
		pos.Line += int32(strings.Count(before, "\n"))
		pos.Col = int32(max(1, len(before)-strings.LastIndex(before, "\n")-1))
		return pos
	}
	if value := pointer.Get(c.rootOf(schema.name), keys); value != nil {
		return value.Pos
	}
	return pos
}

// rootOf returns the first document of one of the chart's files, or nil.
func (c *Chart) rootOf(name string) *model.Value {
	i := slices.IndexFunc(c.files, func(f file) bool { return f.name == name })
	if i < 0 {
		return nil
	}
	if documents := yaml.Parse(c.source(c.files[i]), new(model.Diagnostics)); len(documents) > 0 {
		return documents[0].Root
	}
	return nil
}
