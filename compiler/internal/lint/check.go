package lint

import (
	"github.com/fleetc/fleetc/compiler/internal/apiserver"
	"github.com/fleetc/fleetc/compiler/internal/work"
	"github.com/fleetc/fleetc/model"
)

// Check looks for what would pass CI and then stall a cluster. Unless the plan is
// whole, it leaves out the checks that would report what an error has left out.
func Check(in *work.Input, plan *model.Plan, _ bool, diags *model.Diagnostics) {
	for _, o := range plan.Outputs {
		for _, v := range o.Variants {
			for _, fault := range apiserver.Validate(v.Origin.Root(), in.Catalog.CRD(o.Group, o.Kind)) {
				*diags = append(*diags, &model.Diagnostic{
					Severity: model.Error, Code: fault.Code, Pos: fault.Pos, Message: fault.Message, Subject: o.ID, Field: fault.Field, Hint: fault.Hint,
				})
			}
		}
	}
}
