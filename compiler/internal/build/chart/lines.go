package chart

import (
	"bytes"
	"slices"

	"github.com/fleetc/fleetc/model"
)

// A lineMap leads from the lines of a template's output back to the template, which
// Helm does not do. A key is looked for under the same keys, going by indentation.
// One that comes from a helper or from values gets the place of the key above it.
type lineMap struct {
	template *model.File
	places   []origin // by the output's line, from 0
}

type origin struct {
	line, col int32
	exact     bool // the template has the key itself, so columns are the same
}

// A keyLine is a line that starts with a key.
type keyLine struct {
	number, indent int32
	text           []byte
	path           string // the keys above it, and its own
	parent         int32  // the line of the key above it, or 0
}

// outline returns the lines of text that start with a key, and the number of all lines.
func outline(text []byte) (keys []keyLine, count int32) {
	var above []keyLine
	for line := range bytes.Lines(text) {
		count++
		content := bytes.TrimLeft(line, " -")
		key, _, isKey := bytes.Cut(content, []byte(":"))
		if !isKey || content[0] == '#' || content[0] == '{' {
			continue
		}
		k := keyLine{number: count, indent: int32(len(line) - len(content)), text: bytes.TrimSpace(content)}
		for len(above) > 0 && above[len(above)-1].indent >= k.indent {
			above = above[:len(above)-1]
		}
		if len(above) > 0 {
			k.path = above[len(above)-1].path
			k.parent = above[len(above)-1].number
		}
		k.path += ":" + string(key)
		above = append(above, k)
		keys = append(keys, k)
	}
	return keys, count
}

func newLineMap(rendered []byte, template *model.File) lineMap {
	m := lineMap{template: template}
	if bytes.Equal(rendered, template.Text) {
		return m
	}
	written, _ := outline(template.Text)
	byPath := map[string][]keyLine{}
	for _, k := range written {
		byPath[k.path] = append(byPath[k.path], k)
	}
	keys, count := outline(rendered)
	m.places = make([]origin, count+1)
	m.places[0] = origin{line: 1, col: 1}
	last := map[int32]int32{} // for a key, the template's line of the latest key below it
	for _, k := range keys {
		place := m.places[k.parent]
		place.exact = false
		if match, found := nearest(byPath[k.path], k, place.line, last[k.parent]); found {
			place = origin{match.number, match.indent + 1, match.indent == k.indent}
			last[k.parent] = match.number
		}
		m.places[k.number] = place
	}
	for i, place := range m.places {
		if place.line == 0 {
			m.places[i] = origin{line: m.places[i-1].line, col: m.places[i-1].col}
		}
	}
	return m
}

// nearest picks among the template's lines for k: the next after its sibling, or in
// a loop the first after its parent. Of the next few, one with the same text is better.
func nearest(candidates []keyLine, k keyLine, parent, sibling int32) (keyLine, bool) {
	const few = 8
	for _, from := range []int32{max(sibling+1, parent), parent} {
		i, _ := slices.BinarySearchFunc(candidates, from, func(c keyLine, line int32) int { return int(c.number - line) })
		next := candidates[i:min(i+few, len(candidates))]
		if len(next) == 0 {
			continue
		}
		same := slices.IndexFunc(next, func(c keyLine) bool { return bytes.Equal(c.text, k.text) })
		return next[max(same, 0)], true
	}
	return keyLine{}, false
}

// pos returns the place in the template for one in the output.
func (m lineMap) pos(line, col int32) model.Pos {
	if m.places == nil {
		return model.Pos{File: m.template, Line: max(line, 1), Col: max(col, 1)}
	}
	place := m.places[min(int(line), len(m.places)-1)]
	if !place.exact {
		col = place.col
	}
	return model.Pos{File: m.template, Line: place.line, Col: col}
}

// placed returns a value of the output with positions in the template.
func (m lineMap) placed(v *model.Value) *model.Value {
	moved := *v
	if v.Pos.File == nil {
		moved.Pos = m.pos(0, 0)
	} else {
		moved.Pos = m.pos(v.Pos.Line, v.Pos.Col)
	}
	moved.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		moved.Items[i] = m.placed(item)
	}
	moved.Fields = slices.Clone(v.Fields)
	for i, f := range v.Fields {
		key := moved.Pos
		if v.Pos.File != nil {
			key = m.pos(f.Line, f.Col)
		}
		moved.Fields[i] = model.Field{Key: f.Key, Line: key.Line, Col: key.Col, Value: m.placed(f.Value)}
	}
	return &moved
}
