package amend

import (
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	errLayout = errors.New("its layout is not one that can be extended in place")

	oneLine   = regexp.MustCompile(`[^\r\n]*(?:\r\n?|\n)|[^\r\n]+`)
	lineBreak = regexp.MustCompile(`\r\n?|\n`)
	marker    = regexp.MustCompile(`^(?:---|\.\.\.)(?:\s|$)`)
)

// A document is the text of fleetc.yaml. Lines count from 1, as those of its nodes do.
type document struct {
	lines   []string // with their endings
	newline string
	root    *yaml.Node
	key     string // of the list that is edited
}

// parse returns a document without a root if the text has no map.
func parse(text, key string) (*document, error) {
	var file yaml.Node
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return nil, err
	}
	if strings.ContainsAny(text, "\u0085\u2028\u2029") {
		return nil, errLayout // the parser counts these as line breaks, and editors do not
	}
	d := &document{lines: oneLine.FindAllString(text, -1), newline: "\n", key: key}
	if ending := lineBreak.FindString(text); ending != "" {
		d.newline = ending
	}
	if len(file.Content) > 0 && file.Content[0].Kind == yaml.MappingNode {
		d.root = file.Content[0]
	}
	return d, nil
}

// add returns the text with the entries in the list under the key.
func add(text, key string, entries []string) (string, error) {
	d, err := parse(text, key)
	if err != nil {
		return "", err
	}
	if d.root == nil {
		header := []string{"apiVersion: fleetc.dev/v1", "kind: Config", key + ":"}
		d.insertLines(len(d.lines), "", append(header, items("  ", entries)...))
	} else {
		d.extend(entries)
	}
	edited := strings.Join(d.lines, "")
	if !onlyAdds(text, edited, key, entries) {
		return "", errLayout
	}
	return edited, nil
}

func (d *document) extend(entries []string) {
	flow := d.root.Style&yaml.FlowStyle != 0
	indent := strings.Repeat(" ", d.root.Column-1)
	name, list, next := d.field()
	switch {
	case list == nil && flow:
		d.prepend(d.root, "{", []string{d.key + ": [" + strings.Join(entries, ", ") + "]"})
	case list == nil:
		d.insertLines(d.end(), indent, append([]string{d.key + ":"}, items("  ", entries)...))
	case list.Tag == "!!null" && flow:
		d.splice(list, list.Value, " ["+strings.Join(entries, ", ")+"]")
	case list.Tag == "!!null":
		d.splice(list, list.Value, "")
		d.insertLines(name.Line, indent, items("  ", entries))
	case !flow && len(list.Content) == 0 && strings.HasPrefix(d.from(list), "[]"):
		d.splice(list, "[]", "")
		d.insertLines(list.Line, indent, items("  ", entries))
	case list.Style&yaml.FlowStyle != 0:
		d.prepend(list, "[", entries)
	case list.Kind == yaml.SequenceNode:
		d.appendItems(list, next, entries)
	}
}

// field returns the list's key, its value and the key after it. Each may be nil.
func (d *document) field() (name, value, next *yaml.Node) {
	fields := append(slices.Clone(d.root.Content), nil)
	for i := 0; i+2 < len(fields); i += 2 {
		if fields[i].Value == d.key {
			return fields[i], fields[i+1], fields[i+2]
		}
	}
	return nil, nil, nil
}

func items(indent string, entries []string) (lines []string) {
	for _, entry := range entries {
		lines = append(lines, indent+"- "+entry)
	}
	return lines
}

// end returns the last line of the root, with the comments below it.
func (d *document) end() int {
	if i := slices.IndexFunc(d.lines[d.root.Line:], marker.MatchString); i >= 0 {
		return d.root.Line + i
	}
	return len(d.lines)
}

// appendItems adds to a block list, above any comments that lead to the next key.
func (d *document) appendItems(list, next *yaml.Node, entries []string) {
	last := d.end()
	if next != nil {
		last = next.Line - 1
	}
	for d.starts(last) == "" || d.starts(last) == "#" {
		last--
	}
	dash := list.Content[0].Line
	for dash > 1 && d.starts(dash) != "-" {
		dash--
	}
	d.insertLines(last, d.indent(dash), items("", entries))
}

// prepend adds to a flow list or map. It does so at the start, whose place the parser
// tells, and on lines of their own if the first member is on one.
func (d *document) prepend(collection *yaml.Node, bracket string, members []string) {
	if len(collection.Content) > 0 && collection.Content[0].Line > collection.Line {
		lines := slices.Clone(members)
		for i := range lines {
			lines[i] += ","
		}
		d.insertLines(collection.Line, d.indent(collection.Content[0].Line), lines)
		return
	}
	text := strings.Join(members, ", ")
	if len(collection.Content) > 0 {
		text += ", "
	}
	d.splice(collection, bracket, bracket+text)
}

// starts returns the first byte of a line that is not white space, or "".
func (d *document) starts(line int) string {
	text := strings.TrimSpace(d.lines[line-1])
	return text[:min(1, len(text))]
}

func (d *document) indent(line int) string {
	text := d.lines[line-1]
	return text[:len(text)-len(strings.TrimLeft(text, " \t"))]
}

// from returns the rest of the line on which a node starts.
func (d *document) from(n *yaml.Node) string {
	runes := []rune(d.lines[n.Line-1])
	return string(runes[min(n.Column-1, len(runes)):])
}

// splice replaces the first occurrence of old from a node's start on. Where nothing
// takes its place, the spaces before it go too.
func (d *document) splice(n *yaml.Node, old, replacement string) {
	rest := d.from(n)
	before := strings.TrimSuffix(d.lines[n.Line-1], rest)
	if replacement == "" || replacement[0] == ' ' {
		before = strings.TrimRight(before, " ")
	}
	d.lines[n.Line-1] = before + strings.Replace(rest, old, replacement, 1)
}

// insertLines adds lines below the given one, which is 0 in an empty file.
func (d *document) insertLines(below int, indent string, lines []string) {
	if below > 0 && !lineBreak.MatchString(d.lines[below-1]) {
		d.lines[below-1] += d.newline
	}
	text := indent + strings.Join(lines, d.newline+indent) + d.newline
	d.lines = slices.Insert(d.lines, below, text)
}

// onlyAdds reports whether the edited text says what the old one did, and the entries.
func onlyAdds(text, edited, key string, entries []string) bool {
	var before, after map[string]any
	var added []any
	err := errors.Join(
		yaml.Unmarshal([]byte(text), &before),
		yaml.Unmarshal([]byte(edited), &after),
		yaml.Unmarshal([]byte("["+strings.Join(entries, ", ")+"]"), &added),
	)
	earlier, _ := before[key].([]any)
	appended := reflect.DeepEqual(after[key], slices.Concat(earlier, added))
	prepended := reflect.DeepEqual(after[key], slices.Concat(added, earlier))
	delete(before, key)
	delete(after, key)
	sameRest := len(before) == 0 || reflect.DeepEqual(before, after)
	return err == nil && (appended || prepended) && sameRest
}
