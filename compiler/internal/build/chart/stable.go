package chart

import (
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/support/words"
	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/model"
)

// warnOfDifferences compares two renders of one release.
func warnOfDifferences(first, second []model.Document, diags *model.Diagnostics) {
	for i, doc := range first {
		fields := []string{"whether it exists"}
		if i < len(second) {
			fields = nil
			pointer.Diff(doc.Root, second[i].Root, func(segments []string, _, _ *model.Value) {
				fields = append(fields, strings.Join(segments, "."))
			})
		}
		if len(fields) > 0 {
			id := model.NewObject(doc.Root).ID
			diags.Warnf(doc.Root.Pos, "unstable-chart", "%s differs between two runs of helm, in %s", id, words.Some(fields)).
				Hintf("each render would change it: set what the chart makes up (a password, certificate or time) in its values")
		}
	}
}
