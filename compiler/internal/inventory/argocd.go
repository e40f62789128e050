package inventory

import (
	"encoding/base64"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// FromArgoCD returns an Inventory for one of Argo CD's cluster Secrets, or nil for
// any other document. It takes the name, the labels and the annotations that can be
// variables, so no later stage has the credentials or the text that they stand in.
func FromArgoCD(root *model.Value, diags *model.Diagnostics) *model.Value {
	metadata := root.Get("metadata")
	isCluster := metadata.Get("labels", "argocd.argoproj.io/secret-type").AsString() == "cluster"
	if !isCluster || !model.NewObject(root).Is("", "Secret") {
		return nil
	}
	file := &model.File{Path: root.Pos.Path()}
	at := func(v *model.Value) model.Pos { return model.Pos{File: file, Line: v.Pos.Line, Col: v.Pos.Col} }
	copied := func(m *model.Value, keep func(key string) bool) *model.Value {
		kept := &model.Value{Type: model.Map, Pos: at(metadata)}
		for _, f := range m.AsMap() {
			if keep(f.Key) && f.Value.Type < model.List {
				text := &model.Value{Type: model.String, Text: f.Value.Text, Pos: at(f.Value)}
				kept.Fields = append(kept.Fields, model.Field{Key: f.Key, Value: text})
			}
		}
		return kept
	}

	name, written := argoName(root, diags)
	cluster := model.NewMap(
		model.Field{Key: "name", Value: &model.Value{Type: model.String, Text: name, Pos: at(written)}},
		model.Field{Key: "labels", Value: copied(metadata.Get("labels"), func(string) bool { return true })},
		model.Field{Key: "vars", Value: copied(metadata.Get("annotations"), decode.IsVariableName)},
	)
	cluster.Pos = at(root)
	inventory := model.NewMap(
		model.Field{Key: "apiVersion", Value: model.NewString("fleetc.dev/v1")},
		model.Field{Key: "kind", Value: model.NewString("Inventory")},
		model.Field{Key: "clusters", Value: model.NewList(cluster)},
	)
	inventory.Pos = cluster.Pos
	return inventory
}

// argoName returns the cluster's name, and the value that gives it. Where the
// Secret's data has none that can be read, the Secret's own name serves.
func argoName(root *model.Value, diags *model.Diagnostics) (string, *model.Value) {
	written := root.Get("stringData", "name") // which wins over data, as in the API server
	name := written.AsString()
	if name == "" {
		written = root.Get("data", "name")
		name = written.AsString()
		decoded, err := base64.StdEncoding.DecodeString(name)
		if err == nil {
			name = strings.TrimSpace(string(decoded))
		} else if !secret.IsCiphertext(name) {
			diags.Errorf(written.Pos, "invalid-value", "the cluster's name under data is not base64").
				Hintf("encode it, or move it to stringData")
		}
	}
	if name != "" && !secret.IsCiphertext(name) {
		return name, written
	}
	own := root.Get("metadata", "name")
	if own == nil {
		return "", root
	}
	return own.Text, own
}
