// Package credential finds credentials in text of any format, by the names that
// they are given and by their shapes. It knows nothing of objects, so that model
// can pass each diagnostic through it. All others go by package secret.
//
// The patterns are not a scanner's, such as gitleaks'. A scanner must not cry wolf, so
// it looks for vendors' tokens and for randomness, and passes over a weak password
// in a URL or a configuration file. A report had better hide too much.
package credential

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Span is the place of a credential in a text, in bytes.
type Span struct{ Start, End int }

// Pattern compiles an expression when it is first used, which most runs never do.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// sealedMarks are in a text that is secret as a whole: SOPS ciphertext, a dump's
// digest, from which a weak password can be guessed, and a PEM block in base64.
var sealedMarks = []string{"ENC[", "fleetc-hmac-sha256:", "LS0tLS1CRUdJTi"}

var (
	secretManifest = Pattern(`kind\\?["']?\s*:\s*\\?["']?Secret(List)?\b`)
	quotation      = Pattern(`"(?:[^"\\\n]|\\.)*"`)
)

// Find returns the credentials in a text, which may be a whole file. They come in
// no order, and may overlap.
func Find(text string) []Span { return find(text, maxEncodings) }

// find looks through so many layers of encoding.
func find(text string, layers int) []Span {
	sealed := slices.ContainsFunc(sealedMarks, func(mark string) bool { return strings.Contains(text, mark) })
	holdsSecret := strings.Contains(text, "Secret") && secretManifest().MatchString(text)
	if sealed || holdsSecret {
		return []Span{{0, len(text)}}
	}
	return slices.Concat(
		findShapes(text, unmistakable),
		findShapes(text, inFiles),
		findAssignments(text),
		findArguments(text),
		findEncoded(text, layers),
	)
}

// FindInMessage is Find for a sentence. Only what it quotes is read as a file would
// be, since "cannot read the token: no such file" assigns nothing.
func FindInMessage(message string) []Span {
	spans := findShapes(message, unmistakable)
	if !strings.Contains(message, `"`) {
		return spans
	}
	for _, at := range quotation().FindAllStringIndex(message, -1) {
		start := at[0] + 1
		spans = append(spans, shifted(Find(message[start:at[1]-1]), start)...)
	}
	return spans
}

// Stars stands for a credential in a message.
const Stars = "***"

// MaskMessage returns a sentence with [Stars] for each credential.
func MaskMessage(message string) string {
	return Mask(message, FindInMessage(message), func(string) string { return Stars })
}

// Mask replaces each span of the text, and those that overlap as one.
func Mask(text string, spans []Span, mask func(credential string) string) string {
	if len(spans) == 0 {
		return text
	}
	spans = slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var b strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		joined := spans[i]
		for i++; i < len(spans) && spans[i].Start < joined.End; i++ {
			joined.End = max(joined.End, spans[i].End)
		}
		b.WriteString(text[done:joined.Start])
		b.WriteString(mask(text[joined.Start:joined.End]))
		done = joined.End
	}
	return b.String() + text[done:]
}

// shifted moves spans that were found in a part of a text to where that part starts.
func shifted(spans []Span, start int) []Span {
	for i, s := range spans {
		spans[i] = Span{s.Start + start, s.End + start}
	}
	return spans
}

var (
	switches = []string{"", "true", "false", "yes", "no", "on", "off"}
	// A variable is told from a password such as $ecret by its brackets or its capitals.
	variable    = Pattern(`^\$(\([A-Za-z_]\w*\)|\{[A-Za-z_]\w*\}|[A-Z]+(_[A-Z]+)+)$`)
	mountedFile = Pattern(`^/(etc|run|var|mnt|opt|home|tmp|vault|secrets?|certs?)/[\w./-]+$`)
)

// Plausible reports whether a value that is named as a credential can be one. A
// switch cannot, nor a variable or the path of a file, which only say where it is.
func Plausible(value string) bool {
	switch {
	case slices.Contains(switches, value):
		return false
	case value[0] == '$':
		return !variable().MatchString(value)
	case value[0] == '/':
		return !mountedFile().MatchString(value)
	default:
		return true
	}
}
