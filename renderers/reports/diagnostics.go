package reports

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/fleetc/fleetc/model"
)

var severityColours = map[model.Severity]string{model.Error: red, model.Warning: yellow, model.Note: cyan}

// Diagnostics writes each diagnostic for a person: its first line, the source line
// that it points at, other places, and the hint.
func Diagnostics(w io.Writer, diags model.Diagnostics, colour bool) error {
	var b strings.Builder
	p, lines := palette(colour), sourceLines(diags)
	for _, d := range diags {
		label := p.paint(bold+";"+severityColours[d.Severity], fmt.Sprintf("%s[%s]", d.Severity, d.Code))
		fmt.Fprintf(&b, "%s: %s: %s\n", p.paint(bold, inertLine(cmp.Or(d.Pos.String(), "fleetc"))), label, inertLine(d.Message))
		excerpt(&b, p, d.Pos, lines[d.Pos], severityColours[d.Severity])
		if d.Field != "" && d.Subject.Kind != "" {
			fmt.Fprintf(&b, "  in %s, at %s\n", inertLine(strings.TrimSpace(d.Subject.String())), inertLine(d.Field))
		}
		for _, related := range d.Related {
			if related.Pos.File == nil {
				fmt.Fprintf(&b, "  %s\n", inertLine(related.Message))
				continue
			}
			fmt.Fprintf(&b, "  %s: %s\n", inertLine(related.Pos.String()), inertLine(related.Message))
			excerpt(&b, p, related.Pos, lines[related.Pos], cyan)
		}
		if d.Hint != "" {
			fmt.Fprintf(&b, "  %s %s\n", p.paint(bold, "hint:"), strings.ReplaceAll(Inert(d.Hint), "\n", "\n    "))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// sourceLines looks up the first few lines of each file. Finding one takes a pass
// over the file, and past a hundred nobody is reading them one by one.
func sourceLines(diags model.Diagnostics) map[model.Pos]string {
	const perFile = 100
	lines, counts := map[model.Pos]string{}, map[*model.File]int{}
	lookUp := func(pos model.Pos) {
		if counts[pos.File]++; counts[pos.File] <= perFile {
			lines[pos] = pos.SourceLine()
		}
	}
	for _, d := range diags {
		lookUp(d.Pos)
		for _, related := range d.Related {
			lookUp(related.Pos)
		}
	}
	return lines
}

// excerpt shows a line, cut to what is near the column, and underlines the word there.
func excerpt(b *strings.Builder, p palette, pos model.Pos, line, colour string) {
	const reach = 80
	runes := []rune(strings.ReplaceAll(line, "\t", " "))
	if strings.TrimSpace(line) == "" {
		return
	}
	col := min(max(int(pos.Col)-1, 0), len(runes))
	before, after := string(runes[max(0, col-reach):col]), string(runes[col:min(len(runes), col+reach)])
	if col > reach {
		before = "..." + before
	}
	word := strings.IndexFunc(after, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",]}", r) })
	if word < 0 {
		word = len(after)
	}
	width := max(1, len([]rune(strings.TrimSuffix(after[:word], ":"))))
	if col+reach < len(runes) {
		after += "..."
	}
	number := fmt.Sprint(pos.Line)
	fmt.Fprintf(b, "  %s %s\n", p.paint(faint, number+" |"), Inert(before+after))
	fmt.Fprintf(b, "  %s %s%s\n", p.paint(faint, strings.Repeat(" ", len(number))+" |"),
		strings.Repeat(" ", len([]rune(Inert(before)))), p.paint(colour, strings.Repeat("^", width)))
}
