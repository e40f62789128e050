package credential

import "strings"

// entryName matches the line of an env entry or a patch that says what its value is.
var entryName = Pattern(`\b(name|path)["']?\s*:\s*["']?([^\s"',}]+)`)

// findAssignments finds what follows the name of a credential in YAML, JSON, TOML,
// or an ini, properties or .env file. It goes by the text alone, so that it also
// covers what does not parse.
func findAssignments(text string) (spans []Span) {
	if !strings.ContainsAny(text, ":=") {
		return nil
	}
	s := assignmentScanner{blockIndent: -1, ownerIndent: -1}
	start := 0
	for line := range strings.Lines(text) {
		end := start + len(line)
		content := strings.TrimRight(line, "\r\n")
		if strings.HasPrefix(strings.TrimSpace(content), "- value:") {
			next, _, _ := strings.Cut(text[end:], "\n")
			s.noteEntries(next) // the entry's name follows its value
		}
		spans = append(spans, shifted(s.line(content), start)...)
		start = end
	}
	return spans
}

// An assignmentScanner remembers what earlier lines say about the next ones.
type assignmentScanner struct {
	// blockIndent is the indentation of a credential's key while the lines below
	// it are read, and otherwise -1. They are a map or a list if nested is set,
	// and else the rest of its text.
	blockIndent int
	nested      bool
	// secretEntry is set after the name of an env entry whose value is secret.
	secretEntry bool
	// ownerIndent is the indentation of a key such as license, below which "key"
	// is a credential, and otherwise -1.
	ownerIndent int
}

func (s *assignmentScanner) line(line string) []Span {
	content := strings.TrimLeft(line, " \t-")
	indent := len(line) - len(content)
	if content == "" {
		return nil
	}
	if s.blockIndent >= 0 && indent > s.blockIndent {
		key, _, isField := strings.Cut(content, ":")
		holdsNoValue := RoleOf(key) == IsReference || key == "key" || strings.HasSuffix(content, ":")
		if s.nested && isField && holdsNoValue {
			return nil
		}
		return []Span{{indent, len(line)}}
	}
	s.blockIndent = -1
	if indent <= s.ownerIndent {
		s.ownerIndent = -1
	}
	if key, opens := strings.CutSuffix(content, ":"); opens && OwnsKey(key) {
		s.ownerIndent = indent
	}
	if strings.Contains(line, "name") || strings.Contains(line, "path") {
		s.noteEntries(line)
	}
	return s.values(line, indent)
}

func (s *assignmentScanner) noteEntries(line string) {
	for i, match := range entryName().FindAllStringSubmatch(line, -1) {
		isSecretPath := match[1] == "path" && LeadsToSecret(match[2])
		earlierOnLine := i > 0 && s.secretEntry
		s.secretEntry = RoleOf(match[2]) >= IsCredential || isSecretPath || earlierOnLine
	}
}

// values finds a quoted value up to its closing quote, a flag's up to the next flag,
// and any other up to the end of the line.
func (s *assignmentScanner) values(line string, indent int) (spans []Span) {
	for i := 0; i < len(line); i++ {
		key := keyAt(line, i)
		role := s.roleOf(key)
		if role < IsCredential {
			continue
		}
		value := strings.TrimLeft(line[i+1:], " \t")
		start := len(line) - len(value)
		if value == "" || value[0] == '|' || value[0] == '>' {
			if value != "" || role == HoldsCredentials {
				s.blockIndent = indent
				s.nested = value == ""
			}
			if len(value) <= len("|2-") {
				break
			}
		}
		length, closed := quotedLength(value)
		if !closed && key[0] == '-' {
			length = strings.Index(value, " -")
			closed = length > 0
		}
		if !closed {
			length = len(value)
			s.blockIndent = indent // it may go on in the next line
			s.nested = false
		}
		if bare := unquoted(value[:length]); Plausible(bare) && !isFlowReference(bare) {
			spans = append(spans, Span{start, start + length})
		}
		i = start + length - 1
	}
	return spans
}

// keyAt returns the key that ends at line[i], or "" if no assignment is there.
func keyAt(line string, i int) string {
	if line[i] != ':' && line[i] != '=' {
		return ""
	}
	key := strings.TrimRight(line[:i], " \t\"'\\]")
	// A colon in the midst of a word is part of an image, a URL or the like.
	wordGoesOn := i+1 < len(line) && line[i+1] != ' ' && line[i+1] != '\t'
	if line[i] == ':' && len(key) == i && wordGoesOn {
		if strings.ContainsAny(line[:i], ":/") || !strings.Contains(strings.ToLower(key), "pass") {
			return ""
		}
	}
	start := strings.LastIndexAny(key, " \t\"'{[(,;&?:=") + 1
	if start > 0 && line[start-1] == '?' {
		return "" // a URL's parameter, which ends at the next one
	}
	return key[start:]
}

func (s *assignmentScanner) roleOf(key string) Role {
	switch {
	case key == "":
		return SaysNothing
	case key == "value" && s.secretEntry, key == "stringData":
		return HoldsCredentials
	case key == "key" && s.ownerIndent >= 0:
		return IsCredential
	default:
		return RoleOf(key)
	}
}

// quotedLength returns the length of the quoted text that value starts with, if it
// plainly ends there.
func quotedLength(value string) (length int, closed bool) {
	if !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, "'") {
		return 0, false
	}
	for i := 1; i < len(value); i++ {
		switch value[i] {
		case '\\':
			i++
		case value[0]:
			return i + 1, i+1 == len(value) || strings.IndexByte(",}]; />)", value[i+1]) >= 0
		}
	}
	return 0, false
}

var flowReference = Pattern(`^(\[\]|\{\}|\[?\{(secretName|name): *[\w.-]+(, *key: *[\w.-]+)?\}\]?)[}\]]*$`)

// isFlowReference is true of the value in `secret: {secretName: tls}`.
func isFlowReference(value string) bool {
	return (value[0] == '{' || value[0] == '[') && flowReference().MatchString(value)
}
