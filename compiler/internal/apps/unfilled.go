package apps

import (
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/substitute"
	"github.com/fleetc/fleetc/model"
)

// unfilledImages warns of each image that has a variable, in an app without
// substitute. Elsewhere ${NAME} may be meant for a shell, but no image has such a name.
func unfilledImages(documents []model.Document) (diags model.Diagnostics) {
	var visit func(v *model.Value, inImage bool)
	visit = func(v *model.Value, inImage bool) {
		if inImage && v.Is(model.String) && strings.Contains(v.Text, "${") {
			diags.Warnf(v.Pos, "unfilled-variable", "the image %s has a variable that nothing fills in", v.Text).
				Hintf("add `substitute: true` to the app in fleetc.yaml")
		}
		for _, item := range v.Items {
			visit(item, false)
		}
		for _, f := range v.Fields {
			// A HelmRelease's values give an image in parts.
			visit(f.Value, f.Key == "image" || inImage && (f.Key == "registry" || f.Key == "repository" || f.Key == "tag"))
		}
	}
	for _, doc := range documents {
		if !substitute.Exempt(doc.Root) {
			visit(doc.Root, false)
		}
	}
	return diags
}
