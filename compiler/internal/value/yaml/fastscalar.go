package yaml

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fleetc/fleetc/model"
)

func (p *fastParser) lineEnd() int { return p.next + strings.IndexByte(p.text[p.next:], '\n') }

// key reads a key and its colon.
func (p *fastParser) key(inFlow bool) (f model.Field, ok bool) {
	start := p.next
	f.Line = p.line
	f.Col = p.column()
	if c := p.peek(); c == '"' || c == '\'' {
		f.Key, ok = p.quoted()
	} else if p.atPlain() {
		source := p.words(inFlow)
		t, text := resolve(source)
		f.Key, ok = keyOf(source, t, text)
		// What becomes of a key such as N or 007 depends on the document: see isFleetcDocument.
		ok = ok && f.Key == source && source != "<<"
	}
	if !ok || p.peek() != ':' || !isBlank(p.text[p.next+1]) || p.line != f.Line || p.next-start > maxKey {
		return f, false
	}
	p.next++
	return f, true
}

// atPlain reports whether a plain scalar starts at the cursor.
func (p *fastParser) atPlain() bool {
	return !isIndicator(p.peek()) && !isBlank(p.peek()) && !p.atDash()
}

// words reads the part of a plain scalar that is on this line.
func (p *fastParser) words(inFlow bool) string {
	text := p.text
	end := p.next
	for i := end; ; i++ {
		c := text[i]
		switch {
		case ordinary[c] && (!inFlow || strings.IndexByte(",?[]{}", c) < 0),
			c >= utf8.RuneSelf,
			c == ':' && !isBlank(text[i+1]),
			c == '#' && i == end:
			end = i + 1
		case c != ' ':
			words := text[p.next:end]
			p.next = end
			return words
		}
	}
}

func resolved(v *model.Value, plain string) *model.Value {
	v.Type, v.Text = resolve(plain)
	if v.Type == model.Number && v.Text == "" {
		return nil
	}
	v.Exponent = hasExponent(v, plain)
	v.Style = plainStyle(v, plain)
	return v
}

// plain reads a plain scalar, which goes on over the lines that are indented
// beyond parent.
func (p *fastParser) plain(parent int) *model.Value {
	if !p.atPlain() {
		return nil
	}
	v := p.newValue()
	var folded []byte
	for {
		words := p.words(false)
		line := p.line
		if !p.endLine() {
			return nil
		}
		switch {
		case p.indent > parent && !p.commented:
			folded = appendFold(append(folded, words...), int(p.line-line))
		case folded == nil:
			return resolved(v, words)
		default:
			return resolved(v, string(folded)+words)
		}
	}
}

// appendFold appends what a run of line feeds stands for within a scalar.
func appendFold(buf []byte, lineFeeds int) []byte {
	if lineFeeds == 1 {
		return append(buf, ' ')
	}
	return append(buf, strings.Repeat("\n", lineFeeds-1)...)
}

func (p *fastParser) quoted() (string, bool) {
	quote := p.peek()
	p.next++
	for end := p.next; p.text[end] != '\n' && p.text[end] != '\\'; end++ {
		if p.text[end] != quote {
			continue
		}
		if p.text[end+1] == quote {
			break
		}
		text := p.text[p.next:end]
		p.next = end + 1
		return text, true
	}
	return p.unquote(quote)
}

// unquote reads the rest of a quoted scalar that has escapes or several lines.
func (p *fastParser) unquote(quote byte) (string, bool) {
	var text []byte
	for p.remaining() > 0 {
		switch c := p.peek(); {
		case c == '\'' && quote == c && p.text[p.next+1] == c:
			text = append(text, c)
			p.next += 2
		case c == quote:
			p.next++
			return string(text), true
		case c == '\\' && quote == '"':
			// These are the escapes that YAML and Go have in common.
			char, _, rest, err := strconv.UnquoteChar(p.text[p.next:], quote)
			if err != nil || strings.IndexByte(`"\abfnrtvxuU`, p.text[p.next+1]) < 0 {
				return "", false
			}
			text = utf8.AppendRune(text, char)
			p.next = len(p.text) - len(rest)
		case isBlank(c):
			text = p.appendBlanks(text)
		default:
			text = append(text, c)
			p.next++
		}
	}
	return "", false
}

// appendBlanks reads a run of white space in quotes, and folds it if it spans lines.
func (p *fastParser) appendBlanks(text []byte) []byte {
	start := p.next
	line := p.line
	for p.remaining() > 0 && isBlank(p.peek()) {
		p.next++
		if p.text[p.next-1] == '\n' {
			p.passLineFeed(p.next - 1)
		}
	}
	if p.line == line {
		return append(text, p.text[start:p.next]...)
	}
	return appendFold(text, int(p.line-line))
}

// literal reads a literal block whose first line shows its indentation.
func (p *fastParser) literal(parent int) *model.Value {
	v := p.newValue()
	end := p.lineEnd()
	header := p.text[p.next:end]
	p.passLineFeed(end)
	first := strings.TrimLeft(p.text[p.next:], " ")
	indent := p.remaining() - len(first)
	if first == "" || isBlank(first[0]) || indent <= max(parent, 0) {
		return nil
	}
	text := p.literalLines(p.text[p.next : p.next+indent])
	switch content := strings.TrimRight(text, "\n"); header {
	case "|":
		v.Text = text[:len(content)+1]
	case "|-":
		v.Text = content
	case "|+":
		v.Text = text
	default:
		return nil
	}
	v.Type = model.String
	v.Style = model.Quoted
	p.seekContent()
	return v
}

func (p *fastParser) literalLines(margin string) string {
	var text []byte
	for p.remaining() > 0 {
		end := p.lineEnd()
		line, inside := strings.CutPrefix(p.text[p.next:end], margin)
		if inside {
			text = append(text, line...)
		} else if strings.TrimLeft(line, " ") != "" {
			break
		}
		text = append(text, '\n')
		p.passLineFeed(end)
	}
	return string(text)
}
