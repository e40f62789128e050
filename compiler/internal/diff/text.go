package diff

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c >= utf8.RuneSelf || isDigit(c) || unicode.IsLetter(rune(c))
}

// inWord reports whether a cut before text[i] would part a word. A version such as
// 1.4.2 is one word, or 1.4.2 -> 1.4.3 would be the same story as 2.0.2 -> 2.0.3.
func inWord(text string, i int) bool {
	at := func(i int) bool {
		betweenDigits := 0 < i && i+1 < len(text) && isDigit(text[i-1]) && isDigit(text[i+1])
		inVersion := text[i] == '.' && betweenDigits
		return isWordByte(text[i]) || inVersion
	}
	return 0 < i && i < len(text) && at(i-1) && at(i)
}

// split cuts two strings into the whole words that they begin and end with, and
// what each has in between.
func split(a, b string) (head, midA, midB, tail string) {
	limit := min(len(a), len(b))
	var start, end int
	for start < limit && a[start] == b[start] {
		start++
	}
	for inWord(a, start) || inWord(b, start) {
		start--
	}
	for start+end < limit && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	for inWord(a, len(a)-end) || inWord(b, len(b)-end) {
		end--
	}
	return a[:start], a[start : len(a)-end], b[start : len(b)-end], a[len(a)-end:]
}

// wildcard returns a pattern for both strings, with "*" where they differ. If
// pattern has one already, that one grows.
func wildcard(pattern, text string) string {
	if pattern == text {
		return pattern
	}
	head, _, _, tail := split(pattern, text)
	return strings.TrimSuffix(head, "*") + "*" + strings.TrimPrefix(tail, "*")
}

// replaceWord replaces old wherever it is not part of a longer word.
func replaceWord(text, old, replacement string) string {
	var b strings.Builder
	for from := 0; ; {
		i := strings.Index(text[from:], old)
		if i < 0 {
			return b.String() + text[from:]
		}
		start := from + i
		end := start + len(old)
		followsWord := start > 0 && isWordByte(text[start-1])
		precedesWord := end < len(text) && isWordByte(text[end])
		if followsWord || precedesWord {
			b.WriteString(text[from:end])
		} else {
			b.WriteString(text[from:start] + replacement)
		}
		from = end
	}
}
