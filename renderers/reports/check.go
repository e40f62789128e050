package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// CheckResult returns one line that says whether the plan passed its checks.
func CheckResult(plan *model.Plan) string {
	var found []string
	for _, severity := range checkSeverities {
		if n := len(withSeverity(plan.Diagnostics, severity)); n > 0 {
			found = append(found, words.Count(n, string(severity)))
		}
	}
	if plan.Diagnostics.Has(model.Error) {
		return "Check failed: " + strings.Join(found, ", ")
	}
	clusters := plan.Clusters.Filter(func(c *model.Cluster) bool { return !c.Retired })
	remarks := cmp.Or(strings.Join(found, ", "), "no warnings")
	return fmt.Sprintf("Check passed: %s on %s, %s", countCopies(plan), words.Count(len(clusters), "cluster"), remarks)
}

var checkSeverities = []model.Severity{model.Error, model.Warning, model.Note}

func withSeverity(diags model.Diagnostics, severity model.Severity) model.Diagnostics {
	return slices.DeleteFunc(slices.Clone(diags), func(d *model.Diagnostic) bool { return d.Severity != severity })
}

// CheckJSON writes the diagnostics as a CheckReport, which docs/json.md describes.
func CheckJSON(w io.Writer, diags model.Diagnostics) error {
	return checkJSON(w, diags, nil)
}

// OutageJSON is [CheckJSON] with the plan's verdict on an outage.
func OutageJSON(w io.Writer, plan *model.Plan) error {
	return checkJSON(w, plan.Diagnostics, plan.Outage)
}

func checkJSON(w io.Writer, diags model.Diagnostics, outage *model.Outage) error {
	survived := outage == nil || outage.Survived()
	return writeJSON(w, struct {
		APIVersion  string           `json:"apiVersion"`
		Kind        string           `json:"kind"`
		Passed      bool             `json:"passed"`
		Outage      *jsonOutage      `json:"outage,omitempty"`
		Diagnostics []jsonDiagnostic `json:"diagnostics"`
	}{apiVersion, "CheckReport", survived && !diags.Has(model.Error), newJSONOutage(outage), jsonDiagnostics(diags)})
}
