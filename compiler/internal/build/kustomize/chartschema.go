package kustomize

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"path"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// maxChartDepth bounds the search of archives within archives.
const maxChartDepth = 8

// visitChartFile calls do with a file of a chart, or with each file in it if it is
// a packed subchart.
func visitChartFile(name string, data []byte, depth int, do func(name string, data []byte)) {
	if path.Ext(name) != ".tgz" || depth == maxChartDepth {
		do(name, data)
		return
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return // helm cannot read it either
	}
	archive := tar.NewReader(unpacked)
	for {
		header, err := archive.Next()
		if err != nil {
			return
		}
		content, _ := io.ReadAll(io.LimitReader(archive, yaml.MaxFileSize))
		visitChartFile(strings.ReplaceAll(header.Name, `\`, "/"), content, depth+1, do)
	}
}

// OutsideSchema returns a reference to another document in a chart's file, if
// that is a schema of values or a packed subchart with one. helm loads such
// references, from the network or the disk, while it renders.
func OutsideSchema(name string, data []byte) (ref string) {
	visitChartFile(name, data, 0, func(name string, data []byte) {
		if ref == "" && path.Base(name) == "values.schema.json" {
			ref = outsideReference(data)
		}
	})
	return ref
}

func outsideReference(data []byte) (ref string) {
	schema, err := yaml.ParseValue(data)
	if err != nil {
		return "something that cannot be checked (" + err.Error() + ")"
	}
	visitFields(schema, func(_ *model.Value, f model.Field) {
		target := f.Value.AsString()
		switch f.Key {
		case "$ref", "$dynamicRef", "$recursiveRef", "$schema":
			inside := target == "" || target[0] == '#' || strings.HasPrefix(target, "urn:")
			if !inside && !metaSchema().MatchString(target) {
				ref = target
			}
		}
	})
	return ref
}

// metaSchema matches the drafts of JSON Schema, which helm has built in.
var metaSchema = pattern(`^https?://json-schema\.org/(draft-0[467]/|draft/2019-09/|draft/2020-12/)?schema#?$`)
