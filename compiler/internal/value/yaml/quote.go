package yaml

import (
	"strings"
	"unicode/utf8"
)

// appendInline writes s on one line, in quotes if it needs them.
func appendInline(buf []byte, s string) []byte {
	if fitsPlain(s) {
		return append(buf, s...)
	}
	return appendQuoted(buf, s)
}

// ordinary marks the bytes that mean nothing inside a plain scalar of a block.
var ordinary = func() (table [256]bool) {
	for c := '!'; c <= '~'; c++ {
		table[c] = c != ':' && c != '#'
	}
	return table
}()

// printable reports whether c may stand for itself within a line. It uses no
// Unicode table, since those change with the version of Go.
func printable(c rune) bool {
	if c < 0xA0 {
		return ' ' <= c && c <= '~'
	}
	// U+FFFD is also what invalid UTF-8 decodes to.
	return c != 0x2028 && c != 0x2029 && c != 0xFEFF && (c < 0xFFFD || c > 0xFFFF)
}

// fitsPlain reports whether every reader takes s, without quotes, as that string.
func fitsPlain(s string) bool {
	if s == "" || ambiguous(s) {
		return false
	}
	for i := range len(s) {
		if !ordinary[s[i]] {
			return punctuationFitsPlain(s, i)
		}
	}
	return true
}

func punctuationFitsPlain(s string, from int) bool {
	for i, c := range s[from:] {
		i += from
		last := i == len(s)-1
		if !printable(c) || (c == ':' && (last || s[i+1] == ' ')) || (c == ' ' && (last || s[i+1] == '#')) {
			return false
		}
	}
	return true
}

// ambiguous reports whether s starts like YAML syntax, or may be taken for a
// value of another type.
func ambiguous(s string) bool {
	switch s[0] {
	case ' ':
		return true
	case '~', '=', '<':
		return s == "~" || s == "=" || s == "<<"
	case 'y', 'Y', 'n', 'N', 'o', 'O', 't', 'T', 'f', 'F':
		return len(s) <= len("false") && isKeyword(s)
	case '-', '+':
		return len(s) == 1 || s[1] == ' ' || strings.HasPrefix(s, "---") || looksNumeric(s[1:])
	case '.', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return strings.HasPrefix(s, "...") || looksNumeric(s) || looksLikeDate(s)
	}
	return isIndicator(s[0])
}

// isIndicator reports whether c is syntax at the start of a scalar. A dash is
// only when a blank follows it.
func isIndicator(c byte) bool {
	switch c {
	case '!', '"', '#', '%', '&', '\'', '*', ',', ':', '>', '?', '@', '[', ']', '`', '{', '|', '}':
		return true
	}
	return false
}

func isKeyword(s string) bool {
	var lower [len("false")]byte
	for i := range len(s) {
		lower[i] = s[i] | 0x20
	}
	switch string(lower[:len(s)]) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return true
	}
	return false
}

// looksNumeric covers, with room to spare, the unsigned numbers of YAML 1.1
// and 1.2 and of their parsers: 1e3, 0o7, 1_000, 1,000, 12:30, 1.2.3, .inf.
func looksNumeric(s string) bool {
	if !isDigit(s[0]) && s[0] != '.' && s[0] != '_' {
		return false
	}
	if strings.EqualFold(s, ".inf") || strings.EqualFold(s, ".nan") {
		return true
	}
	if rest := strings.TrimLeft(s, "0_"); rest != "" && rest != s && strings.IndexByte("xXoObB", rest[0]) >= 0 {
		return only(rest, numberChars)
	}
	return only(s, floatChars+":,")
}

func looksLikeDate(s string) bool {
	return len(s) > 5 && s[4] == '-' && isDigit(s[5]) && only(s[:4], digits)
}

// fitsLiteral reports whether s has several lines and can be a literal block.
// One that starts with white space would need an indentation indicator, which
// not every writer gets right when it copies the block.
func fitsLiteral(s string) bool {
	if !strings.Contains(s, "\n") || isBlank(s[0]) {
		return false
	}
	for _, c := range s {
		if !printable(c) && c != '\n' && c != '\t' {
			return false
		}
	}
	return true
}

func appendQuoted(buf []byte, s string) []byte {
	const hex = "0123456789ABCDEF"
	buf = append(buf, '"')
	for _, c := range s {
		switch {
		case c == '"' || c == '\\':
			buf = append(buf, '\\', byte(c))
		case printable(c):
			buf = utf8.AppendRune(buf, c)
		case c == '\n':
			buf = append(buf, '\\', 'n')
		case c == '\r':
			buf = append(buf, '\\', 'r')
		case c == '\t':
			buf = append(buf, '\\', 't')
		default:
			buf = append(buf, '\\', 'u', hex[c>>12], hex[c>>8&15], hex[c>>4&15], hex[c&15])
		}
	}
	return append(buf, '"')
}
