package dump

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
)

// No base64 text has a colon, so a digest cannot be taken for a Secret's value.
const digestPrefix = "fleetc-hmac-sha256:"

// Digest returns a text that stands for value. Each has a salt of its own, so
// digests do not tell which values are equal.
func Digest(value string) string { return digest(rand.Text(), value) }

func digest(salt, value string) string {
	mac := hmac.New(sha256.New, []byte(salt))
	mac.Write([]byte(value))
	return fmt.Sprintf("%s%s:%x", digestPrefix, salt, mac.Sum(nil))
}

// IsDigestOf reports whether text is a digest of value.
func IsDigestOf(text, value string) bool {
	rest, ok := strings.CutPrefix(text, digestPrefix)
	salt, _, _ := strings.Cut(rest, ":")
	return ok && text == digest(salt, value)
}
