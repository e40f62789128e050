package apps

import (
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/build"
	"github.com/fleetc/fleetc/compiler/internal/build/substitute"
	"github.com/fleetc/fleetc/compiler/internal/fleet"
	"github.com/fleetc/fleetc/model"
)

// checkPlaceholders reports the variables that are set, and that would reach a cluster as ${NAME}.
func (a App) checkPlaceholders(result build.Result, diags *model.Diagnostics) {
	if a.Substitute != nil && !*a.Substitute {
		return
	}
	for _, p := range result.Placeholders() {
		if a.substitutes() && !p.Encoded {
			continue
		}
		variable, known := a.known(p)
		if !known {
			if p.InImage {
				diags.Warnf(p.Pos, "unfilled-variable", "this image has the variable %s, which nothing sets or fills in", p.Name).
					Hintf("set it under vars, and add `substitute: true` to the app in fleetc.yaml")
			}
			continue
		}
		diag := reportUnfilled(p, variable.Pos, diags)
		// The value in a chart's object is better mended where it is written.
		sameName := func(other substitute.Placeholder) bool { return other.Name == p.Name }
		switch i := slices.IndexFunc(a.Placeholders, sameName); {
		case i >= 0:
			diag.Pos = a.Placeholders[i].Pos
			diag.Hintf("a file of values is read as it is: write this value in a map under the app's values in fleetc.yaml.\n" +
				"If the text is meant for a shell or another tool, add `substitute: false` to the app.")
		case p.Encoded:
			diag.Hintf("no variable is filled into base64: write the value under stringData, and give the app `substitute: true`.\n"+
				"If the text is meant for another tool, give the Secret the annotation %s: disabled.", substitute.OptOut)
		default:
			diag.Hintf("add `substitute: true` to the app in fleetc.yaml, " +
				"or `substitute: false` if the text is meant for a shell or another tool")
		}
	}
}

// known returns the variable that a placeholder is surely meant for, on any of the app's clusters.
func (a App) known(p substitute.Placeholder) (fleet.Variable, bool) {
	for _, m := range a.Clusters {
		v := a.Variables(m).Find(p.Name)
		// Dashboards and scripts have a ${cluster} and an ${env} of their own.
		isDeclared := v.Pos.File != nil
		if isDeclared || (v.Layers > 0 && p.InWord) {
			return v, true
		}
	}
	return fleet.Variable{}, false
}

func reportUnfilled(p substitute.Placeholder, set model.Pos, diags *model.Diagnostics) *model.Diagnostic {
	diag := diags.Errorf(p.Pos, "unfilled-variable", "the variable %s is set, but nothing fills it in here", p.Name)
	if set.File != nil {
		diag.See(set, "it is set here")
	}
	return diag
}
