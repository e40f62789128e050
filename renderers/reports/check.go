package reports

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
)

// CheckResult returns one line that says whether the plan passed its checks.
func CheckResult(plan *model.Plan) string {
	var found []string
	for _, severity := range checkSeverities {
		if n := len(withSeverity(plan.Diagnostics, severity)); n > 0 {
			found = append(found, count(n, string(severity)))
		}
	}
	if plan.Diagnostics.Has(model.Error) {
		return "Check failed: " + strings.Join(found, ", ")
	}
	clusters := plan.Clusters.Filter(func(c *model.Cluster) bool { return !c.Retired })
	return fmt.Sprintf("Check passed: %s on %s, %s", count(len(plan.Outputs), "object"), count(len(clusters), "cluster"), cmp.Or(strings.Join(found, ", "), "no warnings"))
}

var checkSeverities = []model.Severity{model.Error, model.Warning, model.Note}

func withSeverity(diags model.Diagnostics, severity model.Severity) model.Diagnostics {
	return slices.DeleteFunc(slices.Clone(diags), func(d *model.Diagnostic) bool { return d.Severity != severity })
}

type checkReport struct {
	APIVersion  string            `json:"apiVersion"`
	Kind        string            `json:"kind"`
	Passed      bool              `json:"passed"`
	Diagnostics []checkDiagnostic `json:"diagnostics"`
}

type checkDiagnostic struct {
	Severity model.Severity `json:"severity"`
	Code     string         `json:"code"`
	checkRemark
	Object  checkObject   `json:"object,omitzero"`
	Field   string        `json:"field,omitempty"`
	Related []checkRemark `json:"related,omitempty"`
	Hint    string        `json:"hint,omitempty"`
}

type checkRemark struct {
	Message string `json:"message"`
	Path    string `json:"path,omitempty"`
	Line    int32  `json:"line,omitempty"`
	Column  int32  `json:"column,omitempty"`
}

type checkObject struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// CheckJSON writes the diagnostics as a CheckReport, which docs/check.md describes.
func CheckJSON(w io.Writer, diags model.Diagnostics) error {
	remark := func(pos model.Pos, message string) checkRemark {
		return checkRemark{message, filepath.ToSlash(pos.Path()), pos.Line, pos.Col}
	}
	report := checkReport{"fleetc.dev/v1", "CheckReport", !diags.Has(model.Error), make([]checkDiagnostic, len(diags))}
	for i, d := range diags {
		entry := checkDiagnostic{Severity: d.Severity, Code: d.Code, checkRemark: remark(d.Pos, d.Message), Object: checkObject(d.Subject), Field: d.Field, Hint: d.Hint}
		for _, related := range d.Related {
			entry.Related = append(entry.Related, remark(related.Pos, related.Message))
		}
		report.Diagnostics[i] = entry
	}
	return writeCheckJSON(w, report)
}

func writeCheckJSON[T any](w io.Writer, report T) error {
	text, err := logSafeJSON(report, "")
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}
