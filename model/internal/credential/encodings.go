package credential

import (
	"encoding/base64"
	"iter"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxEncodings is enough for a registry's login, in its JSON, in a Secret, in a URL.
const maxEncodings = 3

var login = Pattern(`^[\w.@$+-]+:[^\s/]\S*\n?$`)

// findEncoded finds the encoded words that hide a credential.
func findEncoded(text string, layers int) (spans []Span) {
	if layers == 0 {
		return nil
	}
	for span, plain := range Decoded(text) {
		// Nothing but HTTP's basic authentication puts just "a:b" in base64.
		isLogin := !strings.Contains(text[span.Start:span.End], "%") && login().MatchString(plain)
		if isLogin || len(find(plain, layers-1)) > 0 {
			spans = append(spans, span)
		}
	}
	return spans
}

// Decoded yields each part of a text that is another text in base64 or in the
// encoding of URLs, with what it stands for.
func Decoded(text string) iter.Seq2[Span, string] {
	return func(yield func(Span, string) bool) {
		// The base64 command breaks its output into lines, which the decoder passes over.
		if strings.Contains(text, "\n") {
			if plain, ok := fromBase64(strings.TrimSpace(text)); ok && !yield(Span{0, len(text)}, plain) {
				return
			}
		}
		for span := range runs(text, "+/_-") {
			plain, ok := fromBase64(text[span.Start:span.End])
			for span.End < len(text) && text[span.End] == '=' {
				span.End++
			}
			if ok && !yield(span, plain) {
				return
			}
		}
		if !strings.Contains(text, "%") {
			return
		}
		for span := range runs(text, "%+._~-") {
			word := text[span.Start:span.End]
			if plain, err := url.QueryUnescape(word); err == nil && strings.Contains(word, "%") && !yield(span, plain) {
				return
			}
		}
	}
}

// runs yields the longest stretches of letters, digits and the punctuation, unless
// they are too short to encode a credential.
func runs(text, punctuation string) iter.Seq[Span] {
	const shortest = 8
	return func(yield func(Span) bool) {
		start := 0
		for i := range len(text) + 1 {
			if i < len(text) && (isLetterOrDigit(text[i]) || strings.IndexByte(punctuation, text[i]) >= 0) {
				continue
			}
			if i-start >= shortest && !yield(Span{start, i}) {
				return
			}
			start = i + 1
		}
	}
}

func isLetterOrDigit(c byte) bool {
	return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') || ('0' <= c && c <= '9')
}

// fromBase64 decodes either alphabet, and reports whether that gives a text.
func fromBase64(word string) (string, bool) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(word, "-_") {
		encoding = base64.RawURLEncoding
	}
	data, err := encoding.DecodeString(strings.TrimRight(word, "="))
	if err != nil || !utf8.Valid(data) {
		return "", false
	}
	plain := string(data)
	return plain, !strings.ContainsFunc(plain, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}
