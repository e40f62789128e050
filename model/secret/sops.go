package secret

import (
	"bytes"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/internal/credential"
)

// ciphertextMark starts each value that SOPS has encrypted.
const ciphertextMark = "ENC["

// Encrypted reports whether root is a SOPS document. The test is Flux's.
func Encrypted(root *model.Value) bool { return !root.Get("sops", "mac").Absent() }

// IsCiphertext reports whether SOPS has put text in the place of a value.
func IsCiphertext(text string) bool {
	return strings.HasPrefix(text, ciphertextMark) && strings.HasSuffix(text, "]")
}

// MentionsCiphertext reports whether an encrypted value is anywhere within a text.
func MentionsCiphertext(text string) bool {
	return strings.Contains(text, ciphertextMark+"AES256_GCM,")
}

// HoldsCiphertext reports whether SOPS has encrypted v, or any value within it.
func HoldsCiphertext(v *model.Value) bool {
	for _, item := range v.AsList() {
		if HoldsCiphertext(item) {
			return true
		}
	}
	for _, f := range v.AsMap() {
		if HoldsCiphertext(f.Value) {
			return true
		}
	}
	return IsCiphertext(v.AsString())
}

var checksum = credential.Pattern(`mac"?\s*[:=]\s*["']?ENC\[`)

// EncryptedFile reports whether a file of any format has the checksum that SOPS
// leaves. It is a quick way to pass over those that need no parsing.
func EncryptedFile(data []byte) bool {
	return bytes.Contains(data, []byte(ciphertextMark)) && checksum().Match(data)
}
