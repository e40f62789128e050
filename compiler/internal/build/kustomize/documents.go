package kustomize

import (
	"github.com/fleetc/fleetc/compiler/internal/build/manifest"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// documents turns outputs into documents, and reports those that cannot be delivered.
func (b *build) documents(outputs []output, diags *model.Diagnostics) []model.Document {
	documents := make([]model.Document, 0, len(outputs))
	encrypted := b.encryptedDocuments()
	for _, o := range outputs {
		doc := yaml.Document{Root: o.root}
		if len(encrypted) > 0 {
			doc.Text = b.checkEncryption(o, encrypted, diags)
		}
		for _, object := range manifest.Objects([]yaml.Document{doc}, diags) {
			object.Build = b.top.root.Pos
			object.History = o.history
			documents = append(documents, object)
		}
	}
	return documents
}
