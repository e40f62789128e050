package kustomize

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"testing"
)

func TestGitPattern(t *testing.T) {
	for entry, want := range map[string]bool{
		"git@example.com:org/repo": true, "me@example.com/org/repo": true, "github.com/org/repo//base": true, "github.com:org/repo": true,
		"../base": false, "getty@tty1.yaml": false, "./github.com/org/repo": false, "github.company/base": false,
	} {
		if got := gitPattern().MatchString(entry); got != want {
			t.Errorf("%s is a git repository: got %t, want %t", entry, got, want)
		}
	}
}

func TestOutsideSchema(t *testing.T) {
	for schema, want := range map[string]string{
		`{"$schema": "http://json-schema.org/draft-07/schema#", "items": {"$ref": "#/definitions/a"}}`: "",
		`{"properties": {"$ref": {"type": "string"}}}`:                                                 "",
		`{"anyOf": [{"$ref": "../other.json"}]}`:                                                       "../other.json",
	} {
		var packed bytes.Buffer
		zipped := gzip.NewWriter(&packed)
		archive := tar.NewWriter(zipped)
		headerErr := archive.WriteHeader(&tar.Header{Name: "sub/values.schema.json", Size: int64(len(schema))})
		_, writeErr := archive.Write([]byte(schema))
		if err := errors.Join(headerErr, writeErr, archive.Close(), zipped.Close()); err != nil {
			t.Fatal(err)
		}
		for name, data := range map[string][]byte{"values.schema.json": []byte(schema), "charts/sub.tgz": packed.Bytes()} {
			if got := OutsideSchema(name, data); got != want {
				t.Errorf("%s in %s: got %q, want %q", schema, name, got, want)
			}
		}
	}
}
