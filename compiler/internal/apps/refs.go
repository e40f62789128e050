package apps

import (
	"strings"

	"github.com/fleetc/fleetc/model"
)

// A revision is the repository at a ref.
type revision struct {
	*tree
	isBranch bool
	err      error
}

// treeOf returns the files that an entry is read from for one cluster, and the
// ref that they are at. After an error the tree is nil.
func (l *loader) treeOf(s scope, diags *model.Diagnostics) (*tree, string) {
	written := s.entry.ref
	if written == nil {
		return l.now, ""
	}
	ref, ok := written.Fill(s.lookup, diags)
	switch {
	case !ok:
		return nil, ""
	case ref == "":
		return l.now, "" // so that ${PIN:=} pins only some clusters
	case strings.HasPrefix(ref, "-"):
		diags.Errorf(written.Pos, "invalid-value", "a ref may not start with a dash")
		return nil, ""
	}
	r := l.revisions.Get(ref, func() revision {
		files, isBranch, err := l.OpenRef(ref)
		if err != nil {
			return revision{err: err}
		}
		return revision{tree: &tree{Repo: l.Repo.At(files, ref), hidden: l.Hidden}, isBranch: isBranch}
	})
	if r.err != nil {
		message, hint, _ := strings.Cut(r.err.Error(), "\n")
		diags.Errorf(written.Pos, "missing-ref", "cannot read the ref %s: %s", ref, message).Hint = hint
	}
	if r.isBranch {
		diags.Warnf(written.Pos, "moving-ref", "%s is a branch, so the app changes without a review when it moves", ref).
			Hintf("name a tag or a commit")
	}
	return r.tree, ref
}
