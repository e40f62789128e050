package yaml

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fleetc/fleetc/model"
)

// json reads a section if it is JSON, and reports whether it was. JSON is not
// quite a subset of YAML 1.1: it has "\/", surrogate pairs and leading tabs.
func (r *reader) json(s section) bool {
	if c := bytes.TrimLeft(s.text, " \t\n")[0]; c != '{' && c != '[' && c != '"' {
		return false
	}
	if !json.Valid(s.text) {
		if _, err := jsonValues(s.text); err != nil {
			return false
		}
	}
	p := jsonParser{reader: r, text: string(s.text), line: s.line, col: 1}
	for p.skip(); p.next < len(p.text) && r.admit(p.line); p.skip() {
		start := p.next
		p.failed = false
		if root := p.value(0); !p.failed && !r.stopped {
			r.documents = append(r.documents, Document{root, slices.Clip(s.text[start:p.next])})
		}
	}
	return true
}

// jsonValues returns where each of the JSON values in text ends, up to the
// first error.
func jsonValues(text []byte) (ends []int, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for raw := json.RawMessage(nil); ; ends = append(ends, int(decoder.InputOffset())) {
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return ends, nil
		} else if err != nil {
			return ends, err
		}
	}
}

// A jsonParser walks text that encoding/json has found valid. It exists for
// the positions.
type jsonParser struct {
	reader    *reader
	text      string
	next      int
	line, col int32 // of next
	failed    bool
}

// skip passes over what stands between values.
func (p *jsonParser) skip() {
	for ; p.next < len(p.text); p.next++ {
		switch p.text[p.next] {
		case '\n':
			p.line = p.line + 1
			p.col = 1
		case ' ', '\t', ',', ':':
			p.col++
		default:
			return
		}
	}
}

func (p *jsonParser) take(n int) string {
	token := p.text[p.next : p.next+n]
	p.next += n
	p.col += int32(utf8.RuneCountInString(token))
	return token
}

// more reports whether a collection has another entry, and else passes its end.
func (p *jsonParser) more() bool {
	p.skip()
	if c := p.text[p.next]; c == '}' || c == ']' {
		p.take(1)
		return false
	}
	return true
}

func (p *jsonParser) value(depth int) *model.Value {
	v := &model.Value{Pos: p.reader.pos(p.line, p.col)}
	switch c := p.text[p.next]; {
	case c == '"':
		v.Type = model.String
		v.Style = model.Quoted
		v.Text = p.quoted()
	case c != '{' && c != '[':
		p.literal(v)
	case depth >= maxDepth:
		p.reader.tooDeep(v.Pos)
	case c == '[':
		v.Type = model.List
		for p.take(1); !p.reader.stopped && p.more(); {
			v.Items = append(v.Items, p.value(depth+1))
		}
	default:
		v.Type = model.Map
		for p.take(1); !p.reader.stopped && p.more(); {
			f := model.Field{Line: p.line, Col: p.col}
			f.Key = p.quoted()
			p.skip()
			f.Value = p.value(depth + 1)
			v.Fields = append(v.Fields, f)
		}
		p.failed = !p.reader.distinct(v.Fields) || p.failed
	}
	return v
}

func (p *jsonParser) quoted() string {
	end := p.next + 1
	escaped := false
	for ; p.text[end] != '"'; end++ {
		if p.text[end] == '\\' {
			end = end + 1
			escaped = true
		}
	}
	token := p.take(end + 1 - p.next)
	if !escaped && utf8.ValidString(token) {
		return token[1 : len(token)-1]
	}
	var s string
	_ = json.Unmarshal([]byte(token), &s) // it is known to be valid
	return s
}

func (p *jsonParser) literal(v *model.Value) {
	rest := p.text[p.next:]
	length := len("true")
	switch rest[0] {
	case 't', 'n':
	case 'f':
		length = len("false")
	default:
		length = len(rest) - len(strings.TrimLeft(rest, floatChars))
	}
	plain := p.take(length)
	v.Type, v.Text = resolve(plain)
	v.Style = plainStyle(v, plain)
	if v.Type == model.String {
		p.reader.diags.Errorf(v.Pos, "invalid-value", "the number is out of range")
		p.failed = true
	}
}
