package compiler

import "github.com/fleetc/fleetc/model"

// stopAtRevert keeps a render from undoing the emergency brake.
func stopAtRevert(previous *model.Tree, opts Options, diags *model.Diagnostics) {
	if previous == nil || previous.Reverted == "" || opts.Overwrite {
		return
	}
	diag := diags.Errorf(model.Pos{}, "hand-edit", "%s; renders stop, so as not to undo that", previous.Reverted).
		Hintf("mend the sources, look at fleetc diff, then render with --overwrite")
	if opts.Preview {
		diag.Severity = model.Note
		diag.Caveat = "render will stop, since the last render was taken back"
	}
}
