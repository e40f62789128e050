package secret

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/internal/credential"
)

// ShownLines returns the file's lines without their endings, and "" for each line
// of a document that may hold something that a [Redactor] hides. That is judged by
// the text alone, so that it also covers a file that does not parse.
func ShownLines(f *model.File) []string {
	if f == nil {
		return nil
	}
	documents := splitDocuments(string(f.Text))
	secret := make([]bool, len(documents))
	for i, document := range documents {
		secret[i] = mayHoldSecret(document)
	}
	// What is no object is a chart's values, a generator's input, or a piece of
	// the document before it.
	loosePartsAreSecret := slices.Contains(secret, true) || namesSecretFile(f.Path)
	var lines []string
	for i, document := range documents {
		isSecretPart := loosePartsAreSecret && !statesKind().MatchString(document)
		hidden := secret[i] || isSecretPart
		for line := range strings.Lines(document) {
			if hidden {
				line = ""
			}
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	return lines
}

// splitDocuments cuts before each "---". The first line of a PEM block is no such marker.
func splitDocuments(text string) []string {
	var documents []string
	start := 0
	end := 0
	for line := range strings.Lines(text) {
		rest, dashes := strings.CutPrefix(line, "---")
		if dashes && (rest == "" || strings.ContainsAny(rest[:1], " \t\r\n")) {
			documents = append(documents, text[start:end])
			start = end
		}
		end += len(line)
	}
	return append(documents, text[start:])
}

var (
	statesKind     = credential.Pattern(`kind["']?\s*:`)
	namesSecret    = credential.Pattern(`kind["']?\s*:\s*["']?[sS]ecret(s|List)?\b|[sS]ecretGenerator|stringData`)
	namesConfigMap = credential.Pattern(`kind["']?\s*:\s*["']?(ConfigMap|\w*Envelope)\b`)
	hasData        = credential.Pattern(`\ndata:|ath["']?\s*:\s*["']?/?data\b`)
	onlySelects    = credential.Pattern(`(?m)^kind:\s*["']?(Cluster)?(PropagationPolicy|ResourcePlacement)\b`)
)

// mayHoldSecret is true of a Secret, of what holds or makes one, of a patch that
// may reach into one, and of a document with a credential in it.
func mayHoldSecret(document string) bool {
	if onlySelects().MatchString(document) {
		return len(credential.FindInMessage(document)) > 0 // a placement only names objects
	}
	mentionsSecret := strings.Contains(document, "ecret") || strings.Contains(document, "stringData")
	if mentionsSecret && namesSecret().MatchString(document) {
		return true
	}
	if namesConfigMap().MatchString(document) {
		// Here data is known to be harmless, so a patch's path says nothing.
		document = hasData().ReplaceAllString(document, "\n")
	} else if hasData().MatchString("\n" + document) {
		return true
	}
	return len(credential.Find(document)) > 0
}

func namesSecretFile(path string) bool {
	name := filepath.Base(path)
	return slices.Contains([]string{".env", ".key", ".pem"}, filepath.Ext(name)) || credential.RoleOf(name) >= credential.IsCredential
}
