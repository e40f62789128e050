package evaluate

import (
	"bytes"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// Relocate returns v, which was read from the text of the string host, with its
// positions in host's file. In a literal block each value has its own line and column.
// In any other string all stand at its start.
func Relocate(v, host *model.Value) *model.Value { return placeIn(host, 0).value(v) }

// readInline parses the YAML in the string host, perhaps less the white space around it,
// and gives it to read. The positions in it are those in the string.
func readInline[T any](host *model.Value, trim bool, read func(File, placement) T) T {
	content := host.Text
	if trim {
		content = strings.TrimSpace(content)
	}
	place := placeIn(host, strings.Count(host.Text[:strings.Index(host.Text, content)], "\n"))
	var faults model.Diagnostics
	source := &model.File{Text: []byte(content)}
	file := File{Data: source.Text, Documents: yaml.Parse(source, &faults)}
	if faults.Has(model.Error) {
		refuse(host.Pos)
	}
	result := attempt(func() T {
		checkSeparators(file.Data, file.Documents)
		return read(file, place)
	})
	if d := result.declined; d != nil && d.Pos.File == source {
		decline(place.pos(d.Pos.Line, d.Pos.Col), d.Reason)
	} else if d != nil {
		panic(d)
	}
	return result.value
}

// A placement maps positions in a string to its file.
type placement struct {
	host         model.Pos
	exact        bool
	lines, shift int32
}

// placeIn returns the placement of a text that starts some lines into host's.
func placeIn(host *model.Value, skipped int) placement {
	p := placement{host: host.Pos}
	if host.Pos.File == nil {
		return p
	}
	header, rest := lineAt(host.Pos)
	written, _, _ := bytes.Cut(rest, []byte("\n"))
	first, _, _ := strings.Cut(host.Text, "\n")
	margin, matches := bytes.CutSuffix(written, []byte(first))
	if matches && first != "" && bytes.Contains(header, []byte("|")) && len(bytes.TrimLeft(margin, " ")) == 0 {
		p.exact = true
		p.lines = host.Pos.Line + int32(skipped)
		p.shift = int32(len(margin))
	}
	return p
}

// lineAt returns the line of a position, and all that follows it.
func lineAt(at model.Pos) (line, rest []byte) {
	if at.File == nil {
		return nil, nil
	}
	rest = at.File.Text
	for range at.Line {
		line, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	return line, rest
}

func (p placement) pos(line, col int32) model.Pos {
	if !p.exact {
		return p.host
	}
	return model.Pos{File: p.host.File, Line: line + p.lines, Col: col + p.shift}
}

func (p placement) value(v *model.Value) *model.Value {
	out := *v
	out.Pos = p.pos(v.Pos.Line, v.Pos.Col)
	out.Items = nil
	out.Fields = nil
	for _, item := range v.Items {
		out.Items = append(out.Items, p.value(item))
	}
	for _, f := range v.Fields {
		at := p.pos(f.Line, f.Col)
		out.Fields = append(out.Fields, model.Field{Key: f.Key, Line: at.Line, Col: at.Col, Value: p.value(f.Value)})
	}
	return &out
}
