package repo

import "github.com/fleetc/fleetc/model"

// A Refusal is the error for a file that belongs to another entry than the one that reads.
type Refusal struct {
	Reader model.Pos // the allow of the entry that reads
	Owner  model.Pos // the path of the entry that has the file
}

func (*Refusal) Error() string { return "it belongs to another entry of fleetc.yaml" }

func (e *Refusal) report(at model.Pos, name string, diags *model.Diagnostics) *model.Diagnostic {
	return diags.Errorf(at, "not-allowed", "%s may not be read for an entry with allow: %v", name, e).
		See(e.Reader, "the bounds are set here").
		See(e.Owner, "it belongs to this entry").
		Hintf("keep what teams share in a folder of its own, which is no entry's")
}

// Except returns a view of r that will not resolve or read the real files that refuse turns down.
func (r *Repo) Except(refuse func(file string) *Refusal) *Repo {
	view := *r
	view.refuse = refuse
	return &view
}

func (r *Repo) refusal(file string) error {
	if r.refuse == nil {
		return nil
	}
	if refusal := r.refuse(file); refusal != nil {
		return refusal
	}
	return nil
}
