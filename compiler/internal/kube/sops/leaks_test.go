package sops

import (
	"strings"
	"testing"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

func TestLeaks(t *testing.T) {
	const usual = "encrypted_regex: '^(data|stringData)$'"
	for _, tt := range []struct{ name, kind, body, rule, want string }{
		{"all is encrypted", "Secret", "stringData: {a: SEALED}", usual, ""},
		{"SOPS leaves what is empty", "Secret", "stringData: {a: '', b: null}, data: {}", usual, ""},
		{"a key added by hand", "Secret", "stringData: {a: SEALED, b: x}", usual, "stringData.b"},
		{"a number added by hand", "Secret", "stringData: {a: SEALED, pin: 1234}", usual, "stringData.pin"},
		{"a rule that misses a field", "Secret", "data: {a: SEALED}, stringData: {b: x}", "encrypted_regex: ^data$", "stringData.b"},
		{"a rule that does not compile", "Secret", "data: {a: x}", "encrypted_regex: '('", "data.a"},
		{"a rule that picks the password", "Secret", "stringData: {password: SEALED, user: x}", "encrypted_regex: ^password$", ""},
		{"a credential beside it", "Secret", "stringData: {password: SEALED, apiKey: x}", "encrypted_regex: ^password$", "stringData.apiKey"},
		{"a suffix that picks", "Secret", "stringData: {a_enc: x, b_enc: SEALED}", "encrypted_suffix: _enc", "stringData.a_enc"},
		{"a rule that names what stays", "Secret", "stringData: {token: x, b: y}", "unencrypted_regex: ^(apiVersion|kind|token)$", "stringData.b"},
		{"comments decide", "Secret", "stringData: {a: SEALED, user: x, token: z}", "unencrypted_comment_regex: plain", "stringData.token"},
		{"no rule", "Secret", "stringData: {a: x, b_unencrypted: y}", "version: '3'", "stringData.a"},
		{"any kind, and within lists", "Pod", "spec: {env: [{value: SEALED}, {value: x}], name: y}", "encrypted_regex: ^env$", "spec.env.value"},
		{"a neighbour in the file of a Secret", "Service", "spec: {type: x}", usual, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			text := "{apiVersion: v1, kind: " + tt.kind + ", " + tt.body + ", sops: {mac: SEALED, " + tt.rule + "}}"
			root, err := yaml.ParseValue([]byte(strings.ReplaceAll(text, "SEALED", "'ENC[AES256_GCM,data:x]'")))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, leak := range Leaks(model.NewObject(root)) {
				got = append(got, strings.Join(leak.Keys, "."))
			}
			if strings.Join(got, " ") != tt.want {
				t.Errorf("in plain text are %q, want %q", got, tt.want)
			}
		})
	}
}
