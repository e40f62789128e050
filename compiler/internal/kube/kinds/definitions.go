package kinds

import "github.com/fleetc/fleetc/model"

// Defined returns the APIs that the CRDs among the documents make a cluster serve, as
// charts ask for them: "group/version" and "group/version/Kind".
func Defined(documents []model.Document) (apis []string) {
	for _, doc := range documents {
		if doc.Root.Get("kind").AsString() != "CustomResourceDefinition" {
			continue
		}
		spec := doc.Root.Get("spec")
		for _, version := range spec.Get("versions").AsList() {
			if version.Get("served").AsBool() {
				api := spec.Get("group").AsString() + "/" + version.Get("name").AsString()
				apis = append(apis, api, api+"/"+spec.Get("names", "kind").AsString())
			}
		}
	}
	return apis
}
