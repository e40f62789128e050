package credential

import (
	"slices"
	"strings"
	"unicode"
)

// A Role is what the name of a key says about its value.
type Role uint8

// The roles.
const (
	SaysNothing      Role = iota
	IsReference           // it names or describes something, as secretName and tokenTTL do
	IsCredential          // a scalar is secret; the keys of a map speak for themselves
	HoldsCredentials      // all that is below it is secret too
)

// The words that decide a key's role, in lower case and in the singular.
var (
	// A word that ends in one of these counts too, as in PGPASSWORD.
	credentialEndings = []string{
		"password", "passwd", "passphrase", "secret", "token", "credential",
		"apikey", "accesskey", "secretkey", "privatekey", "connectionstring", "dockerconfigjson",
		"requirepass", "masterauth", "storepass", "keypass", "sshpass", "pgpass", "bindpw", "rootpw", "accountkey",
		"rocommunity", "rwcommunity",
	}
	credentialWords = []string{"pass", "pwd", "pw", "cred"}
	// These name a credential only at the end of a key, and only a scalar one.
	weakCredentialWords = []string{"auth", "authorization", "dsn", "salt", "cookie", "psk", "pat", "bearer"}
	// Files that hold keys, which may be in binaryData.
	keyFileEndings = []string{".p12", ".pfx", ".jks", ".keytab", "id_rsa", "id_ecdsa", "id_ed25519"}

	// At the end of a key, these make it a reference.
	referenceWords = []string{
		"name", "namespace", "ref", "from", "selector", "kind", "group", "type", "class", "provider", "store", "source",
		"file", "filename", "env", "path", "dir", "mount", "url", "uri", "endpoint", "host", "port", "audience",
		"enabled", "mode", "policy", "method", "format", "length", "size", "count", "limit", "replica",
		"ttl", "second", "interval", "timeout", "duration", "expiration", "lifetime",
		"image", "repository", "tag", "version",
	}
	// Just before "secret" or "token", these make it a reference, as in imagePullSecrets.
	referencePrefixes = []string{"existing", "external", "sealed", "pull", "max", "min"}
	// Just before "secret", these make it the name of a Secret, as in tlsSecret.
	secretContents = []string{"tls", "ssl", "ca", "cert", "certificate", "credential", "from"}

	// Before "key", these make it the key of a map and no credential, as in topologyKey.
	mapKeyWords = []string{
		"topology", "label", "annotation", "selector", "taint", "match", "partition", "sort", "hash", "cache", "routing",
		"primary", "foreign", "public", "config", "value", "data", "ca", "cert", "user", "username", "password", "token",
	}
	// Below these, a key that is just "key" is a credential.
	keyOwners = []string{"api", "access", "auth", "private", "license", "encryption", "signing", "tls", "ssl", "ssh"}
)

// RoleOf judges a key, a variable's name or a flag by its words.
func RoleOf(key string) Role {
	var buffer [8]string
	words := appendWords(buffer[:0], key[strings.LastIndexByte(key, '/')+1:])
	if len(words) == 0 {
		return SaysNothing
	}
	last := len(words) - 1
	isWebhook := last > 0 && isAnyOf(words[last-1], []string{"webhook", "hook"}) && isAnyOf(words[last], []string{"url"})
	isKeyFile := slices.ContainsFunc(keyFileEndings, func(ending string) bool { return strings.HasSuffix(key, ending) })
	if isWebhook || isKeyFile {
		return IsCredential
	}
	if isAnyOf(words[last], referenceWords) || namesSecret(key, words) {
		return IsReference
	}
	if last > 0 && isKeyWord(words[last]) {
		if isAnyOf(words[last-1], mapKeyWords) || isAnyOf(words[0], []string{"existing"}) {
			return IsReference
		}
		return IsCredential
	}
	for i, word := range slices.Backward(words) {
		switch {
		case !isCredentialWord(word):
		case isAnyOf(word, []string{"secret", "token"}) && i > 0 && isAnyOf(words[i-1], referencePrefixes):
			return IsReference
		case isAnyOf(word, []string{"secret"}) && isAnyOf(words[0], []string{"existing"}):
			return IsReference
		case i == last:
			return HoldsCredentials
		default:
			return IsCredential
		}
	}
	lastTwo := words[max(last-1, 0):]
	isPhrase := isPair(lastTwo, "connection", "string") || isPair(lastTwo, "snmp", "community")
	if isPhrase || isAnyOf(words[last], weakCredentialWords) {
		return IsCredential
	}
	if slices.ContainsFunc(words[min(1, last):], isKeyWord) && slices.ContainsFunc(words, OwnsKey) {
		return IsCredential // as in API_KEY_PROD
	}
	return SaysNothing
}

// namesSecret is true of a key that ends in "secret" and gives the name of one.
func namesSecret(key string, words []string) bool {
	last := len(words) - 1
	if last == 0 || !isAnyOf(words[last], []string{"secret"}) {
		return false
	}
	return isAnyOf(words[last-1], secretContents) || strings.Contains(key, "ingress.kubernetes.io/")
}

func isPair(words []string, first, second string) bool {
	return len(words) == 2 && strings.EqualFold(words[0], first) && strings.EqualFold(words[1], second)
}

func isKeyWord(word string) bool { return isAnyOf(word, []string{"key"}) }

// OwnsKey reports whether a key that is just "key" is a credential below this one.
func OwnsKey(word string) bool { return isAnyOf(word, keyOwners) }

func isCredentialWord(word string) bool {
	return isAnyOf(word, credentialWords) || slices.ContainsFunc(credentialEndings, func(ending string) bool {
		return endsIn(word, ending) || endsIn(trimPlural(word), ending)
	})
}

func endsIn(word, ending string) bool {
	return len(word) >= len(ending) && strings.EqualFold(word[len(word)-len(ending):], ending)
}

// isAnyOf ignores case and a plural's s.
func isAnyOf(word string, list []string) bool {
	singular := trimPlural(word)
	for _, known := range list {
		if len(known) == len(word) && strings.EqualFold(word, known) {
			return true
		}
		if len(known) == len(singular) && strings.EqualFold(singular, known) {
			return true
		}
	}
	return false
}

func trimPlural(word string) string { return strings.TrimSuffix(strings.TrimSuffix(word, "s"), "S") }

// appendWords cuts a name at all that is no letter, and at the humps of camel case.
func appendWords(words []string, name string) []string {
	start := -1
	for i := range len(name) + 1 {
		letter := i < len(name) && name[i] < unicode.MaxASCII && unicode.IsLetter(rune(name[i]))
		if start >= 0 && (!letter || startsHump(name, i)) {
			words = append(words, name[start:i])
			start = -1
		}
		if start < 0 && letter {
			start = i
		}
	}
	return words
}

// startsHump is true at the K of both apiKey and APIKey.
func startsHump(name string, i int) bool {
	isUpper := func(i int) bool { return 'A' <= name[i] && name[i] <= 'Z' }
	lowerFollows := i+2 < len(name) && 'a' <= name[i+1] && name[i+1] <= 'z' // but not the s of URLs
	return isUpper(i) && (!isUpper(i-1) || lowerFollows)
}

// LeadsToSecret reports whether a JSON pointer ends at a credential, or may lead
// into a Secret's values.
func LeadsToSecret(pointer string) bool {
	segments := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	return segments[0] == "data" || slices.Contains(segments, "stringData") ||
		RoleOf(strings.TrimSuffix(pointer, "/value")) >= IsCredential
}
