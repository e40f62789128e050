package chart

import (
	"bytes"
	"slices"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/compiler/internal/build/manifest"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// parsed is the objects in an output, with positions in its template.
type parsed struct {
	documents []model.Document
	diags     model.Diagnostics
}

// file returns the template of an output.
func (c *Chart) file(o output) *model.File {
	file := c.start(o.source).File
	file.Text = []byte(o.template)
	return file
}

func (c *Chart) parse(o output) parsed {
	var p parsed
	template := c.file(o)
	rendered := yaml.NewFile(template.Path, []byte(o.text), &p.diags)
	if rendered == nil {
		return p
	}
	documents := yaml.Parse(rendered, &p.diags)
	lines := newLineMap(rendered.Text, template)
	for _, d := range p.diags {
		d.Pos = lines.pos(d.Pos.Line, d.Pos.Col)
		for i, related := range d.Related {
			d.Related[i].Pos = lines.pos(related.Pos.Line, related.Pos.Col)
		}
		d.Message = "in what this template gives, " + d.Message
	}
	if p.diags.Has(model.Error) {
		documents = withoutRepeatedKeys(rendered.Text, p.diags)
	}
	for i, doc := range documents {
		documents[i].Root = lines.placed(doc.Root)
	}
	p.documents = slices.DeleteFunc(manifest.Objects(documents, &p.diags), func(doc model.Document) bool {
		return manifest.LeftOutHook(doc.Root, &p.diags)
	})
	return p
}

// withoutRepeatedKeys reads text as Helm does, if repeated keys are its only errors,
// and turns those into notes. Many published charts give a label twice.
func withoutRepeatedKeys(text []byte, diags model.Diagnostics) (documents []yaml.Document) {
	isOther := func(d *model.Diagnostic) bool { return d.Severity == model.Error && d.Code != "duplicate-key" }
	if slices.ContainsFunc(diags, isOther) {
		return nil
	}
	for part := range bytes.SplitSeq(text, []byte("\n---")) {
		data, err := sigsyaml.YAMLToJSON(append(slices.Clip(part), '\n'))
		if err != nil {
			return nil
		}
		root, err := yaml.ParseValue(data)
		if err != nil {
			return nil
		}
		documents = append(documents, yaml.Document{Root: root})
	}
	for _, d := range diags {
		if d.Severity == model.Error {
			d.Severity = model.Note
			d.Hint = "the last one counts, as with Helm"
		}
	}
	return documents
}
