package yaml

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/fleetc/fleetc/model"
)

// trailingText is how the library words text that follows a complete document.
const trailingText = "did not find expected <document start>"

// syntaxError reports the library's error at the line that has the fault, and
// by its cause if that is one of the usual.
func (r *reader) syntaxError(s section, err error) {
	_, problem := splitError(err)
	if strings.HasPrefix(problem, "exceeded max depth") {
		r.tooDeep(r.pos(s.line, 1))
		return
	}
	lines := slices.Collect(strings.Lines(string(s.text)))
	f := fault{r, s, lines, faultyLine(s.text, lines, err)}
	if f.conflict() || f.template() || f.backtick() || f.foreignComment() || f.json() || f.tab() || f.oddSpace() {
		return
	}
	message, hint := explain(problem)
	r.diags.Errorf(f.start(f.index), "syntax", "%s", message).Hint = hint
}

var errorFormat = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`) })

func splitError(err error) (line int, problem string) {
	parts := errorFormat().FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1]) // 0 if there is none
	return line, parts[2]
}

// faultyLine returns the index of the line that has the fault. The library
// often names the start of the enclosing map instead, so this looks for the
// shortest beginning of the text that fails just as the whole does.
func faultyLine(text []byte, lines []string, err error) int {
	const searchable = 1 << 20 // beyond this the parses would take too long
	last := len(lines) - 1
	if len(text) > searchable {
		line, _ := splitError(err)
		return min(max(line-1, 0), last)
	}
	failure := func(index int) string {
		// The library words errors about line 1 differently, so leave it blank.
		if _, err := parseNode([]byte("\n" + strings.Join(lines[:index+1], ""))); err != nil {
			return err.Error()
		}
		return ""
	}
	whole := failure(last)
	return sort.Search(last, func(i int) bool { return failure(i) == whole })
}

// A fault is a syntax error whose cause is being looked for. Each method named
// for a cause reports it if it is the one, and says whether it was.
type fault struct {
	reader *reader
	in     section
	lines  []string
	index  int // of the faulty line
}

func (f fault) at(index, offset int) model.Pos {
	return endOf(f.reader.file, f.in.line+int32(index), []byte(f.lines[index][:offset]))
}

func (f fault) start(index int) model.Pos {
	line := f.lines[index]
	return f.at(index, len(line)-len(strings.TrimLeft(line, " \t")))
}

func (f fault) conflict() bool {
	index := slices.IndexFunc(f.lines, func(line string) bool {
		return strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, ">>>>>>>") || line == "=======\n"
	})
	if index >= 0 {
		f.reader.diags.Errorf(f.at(index, 0), "syntax", "this is a marker of an unresolved git conflict").
			Hintf("keep one side of the conflict and remove the markers")
	}
	return index >= 0
}

func (f fault) template() bool {
	// A line such as "{{ if .x }}" is well-formed, and breaks the next one.
	before := max(f.index-1, 0)
	for before > 0 && isEmpty([]byte(f.lines[before])) {
		before--
	}
	for _, index := range []int{before, f.index} {
		head, _, found := strings.Cut(f.lines[index], "{{")
		startsLine := strings.TrimSpace(head) == ""
		isBare := index == f.index && !strings.ContainsAny(head, `"'#`) // in neither quotes nor a comment
		if found && (startsLine || isBare) {
			reportTemplate(f.reader.diags, f.at(index, len(head)))
			return true
		}
	}
	return false
}

func reportTemplate(diags *model.Diagnostics, pos model.Pos) {
	diags.Errorf(pos, "template", `"{{ }}" is a Helm or Go template, not YAML`).
		Hintf("render it first, or list the file under exclude in fleetc.yaml; if the braces are meant as text, put the value in quotes")
}

func (f fault) backtick() bool {
	line := f.lines[f.index]
	offset := strings.IndexByte(line, '`')
	switch {
	case strings.HasPrefix(strings.TrimSpace(line), "```"):
		f.reader.diags.Errorf(f.at(f.index, offset), "syntax", "this is a Markdown code fence, not YAML").Hintf("remove the line")
	case offset >= 0 && !strings.Contains(line[:offset], "#") && (strings.Count(line, "`")%2 == 1 || startsNode(line[:offset])):
		f.reader.diags.Errorf(f.at(f.index, offset), "syntax", "there is a stray backtick").
			Hintf("remove it; if it belongs to the value, put the value in quotes")
	default:
		return false
	}
	return true
}

// startsNode reports whether a key or a value starts after the given part of a line.
func startsNode(before string) bool {
	return only(before, " -") || strings.HasSuffix(strings.TrimRight(before, " "), ":")
}

// foreignComment looks upwards, since such a line may only break the next one.
func (f fault) foreignComment() bool {
	for index := f.index; index >= max(f.index-1, 0); index-- {
		if line := strings.TrimSpace(f.lines[index]); strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") {
			f.reader.diags.Errorf(f.start(index), "syntax", "neither YAML nor JSON has comments that start with %s", line[:2]).
				Hintf("remove it; if the file is not meant for the clusters, list it under exclude in fleetc.yaml")
			return true
		}
	}
	return false
}

func (f fault) json() bool {
	inner, braced := bytes.CutPrefix(bytes.TrimSpace(f.in.text), []byte("{"))
	if !braced || !bytes.HasPrefix(bytes.TrimSpace(inner), []byte(`"`)) {
		return false
	}
	ends, err := jsonValues(f.in.text)
	var syntax *json.SyntaxError
	if !errors.As(err, &syntax) {
		f.reader.diags.Errorf(f.start(len(f.lines)-1), "syntax", "the JSON ends before all its brackets and quotes are closed")
		return true
	}
	// A decoder's offsets are only exact within its first value.
	start := slices.Max(append(ends, 0))
	if _, err := jsonValues(f.in.text[start:]); errors.As(err, &syntax) {
		start += max(int(syntax.Offset)-1, 0)
	}
	f.reader.diags.Errorf(endOf(f.reader.file, f.in.line, f.in.text[:start]), "syntax", "the JSON cannot go on with this character").
		Hintf("look for a missing or extra comma, quote or bracket")
	return true
}

func (f fault) tab() bool {
	line := f.lines[f.index]
	offset := strings.IndexByte(line, '\t')
	found := offset >= 0 && only(line[:offset], " -")
	if found {
		f.reader.diags.Errorf(f.at(f.index, offset), "syntax", "the line is indented with a tab").Hintf("YAML is indented with spaces only")
	}
	return found
}

// explain puts the library's problem in the user's terms.
func explain(problem string) (message, hint string) {
	const quote = "if it belongs to a value, put the value in quotes"
	if strings.HasPrefix(problem, "unknown anchor") { // it quotes what may be a password
		return `"*" starts an alias, but the document has no such anchor before it`, quote
	}
	switch problem {
	case "did not find expected key", "did not find expected '-' indicator", trailingText:
		return "the line does not fit into the map or list above it", "check its indentation, its dash and its quotes"
	case "mapping values are not allowed in this context":
		return "a key cannot start here", `check the indentation, and the colon of the line above; a value with ": " in it needs quotes`
	case "block sequence entries are not allowed in this context":
		return "a list cannot start here", "start it on the next line; " + quote
	case "could not find expected ':'":
		return `the line is neither "key: value" nor a list item`, "check its indentation, and that a space follows the colon"
	case "found unexpected end of stream":
		return "a quote is opened and never closed", ""
	case "did not find expected ',' or ']'", "did not find expected ',' or '}'", "did not find expected node content":
		return "a bracket is not closed, or a comma or value is missing", quote
	case "found character that cannot start any token":
		return `a value cannot start with "@", "%" or a tab`, quote
	case "found unknown escape character":
		return "a backslash in double quotes starts no known escape", "double the backslash, or use single quotes"
	case "control characters are not allowed":
		return "the line has a control character", `remove it, or write it in double quotes as an escape such as \x1B`
	}
	return "this is not valid YAML: " + problem, ""
}
