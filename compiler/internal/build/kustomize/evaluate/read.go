package evaluate

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// doubts are traits of a document that only some steps are upset by.
type doubts uint8

const (
	schemaComment doubts = 1 << iota // a comment that the library may take for a field's schema
	longNumber                       // one that JSON would round
)

// A reader turns what a file means to kubectl into what it means to the library,
// which reads YAML 1.2 with dates.
type reader struct {
	rewritten bool // see [File]

	doubts    doubts                  // of the current document
	spellings map[*model.Value]string // likewise: see [object]

	file  *model.File
	lines [][]byte // of file, once they are needed
}

// document returns the root of one of the file's documents.
func (r *reader) document(doc yaml.Document) *model.Value {
	r.doubts = 0
	r.spellings = nil
	if r.rewritten {
		return r.asRewritten(doc.Root)
	}
	if hasSchemaComment(doc.Text) {
		r.doubts = schemaComment
	}
	isJSON := bytes.HasPrefix(doc.Text, []byte("{"))
	if isJSON && (bytes.Contains(doc.Text, []byte(`\u`)) || bytes.Contains(doc.Text, []byte(`\/`))) {
		if _, err := kyaml.Parse(string(doc.Text)); err != nil { // YAML lacks some of JSON's escapes
			refuse(doc.Root.Pos)
		}
	}
	return r.value(r.unterminated(doc))
}

func (r *reader) value(v *model.Value) *model.Value {
	switch {
	case v.Type == model.String:
		return r.string(v)
	case isScalar(v):
		return r.word(v)
	case v.Style&model.Irregular != 0:
		decline(v.Pos, "a map or list uses rare YAML")
	}
	return r.keys(mapChildren(v, r.value))
}

// asRewritten reads a value that is written out so as to mean the same to every reader.
func (r *reader) asRewritten(v *model.Value) *model.Value {
	for _, f := range v.Fields {
		checkKey(f.Key, v.Pos)
	}
	if v.Style&model.Irregular != 0 {
		v = restyled(v, 0)
	}
	switch {
	case v.Type == model.String:
		checkPrintable(v.Text, v.Pos)
		return v
	case isScalar(v):
		return r.word(v)
	}
	return mapChildren(v, r.asRewritten)
}

func (r *reader) string(v *model.Value) *model.Value {
	if v.Style&model.Irregular != 0 {
		decline(v.Pos, "a value has a tag")
	}
	checkPrintable(v.Text, v.Pos)
	if text := folded(v); text != v.Text {
		return r.spelled(v.Text, &model.Value{Type: model.String, Style: v.Style, Text: text, Pos: v.Pos})
	}
	mayBeDate := v.Style == 0 && len(v.Text) >= len("2006-1-2") && v.Text[4] == '-'
	if !mayBeDate || plainTag(v.Text) == kyaml.NodeTagString {
		return v
	}
	date := printedPlain(v.Text).AsString()
	if date == v.Text {
		return restyled(v, mistagged)
	}
	if date == "" || strings.Contains(v.Text, ":") { // between brackets it would get quotes
		decline(v.Pos, "a time is not in its usual form")
	}
	return r.spelled(v.Text, &model.Value{Type: model.String, Style: mistagged, Text: date, Pos: v.Pos})
}

// spelled marks a new scalar as one for which the library has another text.
func (r *reader) spelled(text string, v *model.Value) *model.Value {
	if r.spellings == nil {
		r.spellings = map[*model.Value]string{}
	}
	r.spellings[v] = text
	v.Style |= model.Irregular
	return v
}

// word reads a null, a boolean or a number.
func (r *reader) word(v *model.Value) *model.Value {
	if v.Type == model.Number && len(v.Text) > exactDigits {
		r.doubts |= longNumber
	}
	word := v.Text
	if v.Style&model.Irregular != 0 {
		word = r.wordAt(v.Pos)
		if same, err := yaml.ParseValue([]byte(word)); err != nil || word == "" || !same.Equal(v) {
			decline(v.Pos, "a value has a tag, or is an unusual alias")
		}
	} else if v.Type != model.Number || (len(word) <= exactDigits && !strings.ContainsAny(word, ".e")) {
		return v
	}
	meaning := printedPlain(word)
	if meaning == nil {
		refuse(v.Pos)
	}
	out := &model.Value{Type: meaning.Type, Text: meaning.Text, Exponent: meaning.Exponent, Pos: v.Pos}
	if meaning.Text != word || meaning.Exponent {
		return r.spelled(word, out)
	}
	return out
}

// keys gives back their spelling to the keys that kubectl takes for booleans.
func (r *reader) keys(m *model.Value) *model.Value {
	out := m
	for _, f := range m.Fields {
		checkKey(f.Key, m.Pos)
		if !needsQuotes(f.Key) {
			continue
		}
		at := m.KeyPos(f.Key)
		word := strings.TrimSuffix(r.wordAt(at), ":")
		switch {
		case strings.HasPrefix(word, `"`) || strings.HasPrefix(word, "'"):
		case isOldBoolean(word) && m.Get(word) == nil:
			fields := append(out.Without(f.Key).Fields, model.Field{Key: word, Line: f.Line, Col: f.Col, Value: f.Value})
			out = withFields(m, model.NewMap(fields...).Fields)
		default:
			decline(at, "a key is not a plain string")
		}
	}
	return out
}

// rest returns a line of the source from a position on.
func (r *reader) rest(at model.Pos) string {
	if at.File == nil {
		return ""
	}
	if at.File != r.file {
		r.file = at.File
		r.lines = bytes.Split(at.File.Text, []byte("\n"))
	}
	if at.Line < 1 || int(at.Line) > len(r.lines) {
		return ""
	}
	column := int32(0)
	line := string(r.lines[at.Line-1])
	for offset := range line {
		column++
		if column == at.Col {
			return line[offset:]
		}
	}
	return ""
}

// wordAt returns the plain scalar of one word that starts at a position.
func (r *reader) wordAt(at model.Pos) string {
	rest := r.rest(at)
	if end := strings.IndexAny(rest, " \t,]}"); end >= 0 {
		return rest[:end]
	}
	return rest
}

// unterminated returns a document's root, with a block of text at its very end as the
// library reads it. kubectl, and so our reader, ends the last line, and the library does not.
func (r *reader) unterminated(doc yaml.Document) *model.Value {
	if len(doc.Text) == 0 || bytes.HasSuffix(doc.Text, []byte("\n")) {
		return doc.Root
	}
	last := lastValue(doc.Root)
	if last.Style&model.Quoted == 0 || !strings.HasSuffix(last.Text, "\n") {
		return doc.Root
	}
	start := r.rest(last.Pos)
	if strings.HasPrefix(start, `"`) || strings.HasPrefix(start, "'") {
		return doc.Root
	}
	lastLine := string(bytes.TrimLeft(doc.Text[bytes.LastIndexByte(doc.Text, '\n')+1:], " "))
	isBlock := strings.HasPrefix(start, "|") || strings.HasPrefix(start, ">")
	if !isBlock || strings.TrimSpace(lastLine) == "" || lastLine[0] == '#' {
		decline(last.Pos, "the text ends within a block, with no line feed")
	}
	shorter := *last
	shorter.Text = strings.TrimSuffix(last.Text, "\n")
	return mapScalars(doc.Root, func(v *model.Value) *model.Value {
		if v == last {
			return &shorter
		}
		return v
	})
}

// lastValue returns the value that is written last in v.
func lastValue(v *model.Value) *model.Value {
	switch {
	case len(v.Items) > 0:
		return lastValue(v.Items[len(v.Items)-1])
	case len(v.Fields) > 0:
		byPlace := func(a, b model.Field) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col)) }
		return lastValue(slices.MaxFunc(v.Fields, byPlace).Value)
	}
	return v
}

// hasSchemaComment reports whether a comment that is a JSON object may belong to a map
// or a list. After a scalar, as Flux's markers are, it does no harm.
func hasSchemaComment(text []byte) bool {
	for offset := 0; ; {
		i := bytes.IndexByte(text[offset:], '#')
		if i < 0 {
			return false
		}
		before := text[:offset+i]
		offset += i + 1
		inside, isObject := bytes.CutPrefix(bytes.TrimLeft(text[offset:], " \t"), []byte("{"))
		if !isObject || !bytes.HasPrefix(bytes.TrimLeft(inside, " \t"), []byte(`"`)) {
			continue
		}
		line := bytes.TrimRight(before[bytes.LastIndexByte(before, '\n')+1:], " \t#")
		_, value, isField := bytes.Cut(line, []byte(": "))
		if !isField || bytes.ContainsAny(value, "&*") || bytes.ContainsAny(line[len(line)-1:], "[]{},") {
			return true
		}
	}
}

// checkSeparators declines a text whose documents the library may tell apart otherwise.
func checkSeparators(text []byte, documents []yaml.Document) {
	if len(documents) == 0 || len(documents[0].Text) == len(text) {
		return
	}
	at := documents[0].Root.Pos
	separators := 0
	number := int32(0)
	for line := range bytes.Lines(text) {
		number++
		if bytes.HasPrefix(line, []byte("---")) {
			separators++
		}
		isRare := bytes.HasPrefix(line, []byte("...")) || line[0] == '%' || bytes.HasPrefix(line, []byte("\ufeff"))
		startsEmpty := separators > 1 && number < at.Line
		if isRare || startsEmpty {
			decline(at, "its documents are separated in an unusual way")
		}
	}
	if separators < len(documents)-1 {
		decline(at, "its documents are separated in an unusual way")
	}
}
