package yaml

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/fleetc/fleetc/model"
)

// The no-break space comes with text that is copied from a web page, and the
// ideographic one from an input method. To YAML, both are letters.
const oddSpaces = "\u00a0\u3000"

// oddSpaceAt matches a line up to such a space, if it is in the indentation or
// follows a dash or a key's colon.
var oddSpaceAt = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ -]*(?:[\w./-]+:)?[` + oddSpaces + `]`) })

// reportOddSpace says whether the line has one where YAML needs a space.
func (r *reader) reportOddSpace(number int32, line string) bool {
	head := oddSpaceAt().FindString(line)
	if head != "" {
		space, _ := utf8.DecodeLastRuneInString(head)
		r.diags.Errorf(r.pos(number, int32(utf8.RuneCountInString(head))), "syntax", "this looks like a space, but is the character %U", space).
			Hintf("replace each with a plain space; if it is meant as text, put the key or value in quotes")
	}
	return head != ""
}

func (f fault) oddSpace() bool {
	for index := max(f.index-1, 0); index <= f.index; index++ { // one line can break the next
		if f.reader.reportOddSpace(f.in.line+int32(index), f.lines[index]) {
			return true
		}
	}
	return false
}

// findOddSpaces is for a file that parses in spite of them, to something else than
// it seems. Only lines on which a key or a string starts count: within a text of
// several lines, any character may be meant.
func (r *reader) findOddSpaces() {
	if !bytes.Contains(r.file.Text, []byte("\u00a0")) && !bytes.Contains(r.file.Text, []byte("\u3000")) {
		return
	}
	lines := strings.Split(string(r.file.Text), "\n")
	var found func(*model.Value) bool
	at := func(line int32, text string) bool {
		return strings.ContainsAny(text, oddSpaces) && line >= 1 && int(line) <= len(lines) && r.reportOddSpace(line, lines[line-1])
	}
	found = func(v *model.Value) bool {
		for _, f := range v.Fields {
			if at(f.Line, f.Key) || found(f.Value) {
				return true
			}
		}
		return at(v.Pos.Line, v.Text) || slices.ContainsFunc(v.Items, found)
	}
	r.documents = slices.DeleteFunc(r.documents, func(d Document) bool { return found(d.Root) })
}
