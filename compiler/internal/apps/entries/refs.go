package entries

import (
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/config"
	"github.com/fleetc/fleetc/compiler/internal/fleet"
	"github.com/fleetc/fleetc/compiler/internal/repo/pattern"
	"github.com/fleetc/fleetc/model"
)

// A revision is the repository at a ref.
type revision struct {
	finder   *pattern.Finder
	isBranch bool
	err      error
}

// finderOf returns the files that an entry is read from for one cluster, and the
// ref that they are at. After an error the finder is nil.
func (m *maker) finderOf(e *config.Entry, vars *fleet.Variables, diags *model.Diagnostics) (*pattern.Finder, string) {
	if e.Ref == nil {
		return m.Finder, ""
	}
	ref, ok := e.Ref.Fill(vars.Lookup, diags)
	switch {
	case !ok:
		return nil, ""
	case ref == "" && e.Ref.HasEmptyDefault():
		return m.Finder, "" // so that ${PIN:=} pins only some clusters
	case ref == "":
		diags.Errorf(e.Ref.Pos, "invalid-variable", "an empty variable leaves the ref blank").
			Hintf("give it a value; to read the working tree where it has none, write it like ${PIN:=}")
		return nil, ""
	case strings.HasPrefix(ref, "-"):
		diags.Errorf(e.Ref.Pos, "invalid-value", "a ref may not start with a dash")
		return nil, ""
	}
	r := m.revision(ref)
	if r.err != nil {
		message, hint, _ := strings.Cut(r.err.Error(), "\n")
		diags.Errorf(e.Ref.Pos, "missing-ref", "cannot read the ref %s: %s", ref, message).Hint = hint
	}
	if r.isBranch {
		diags.Warnf(e.Ref.Pos, "moving-ref", "%s is a branch, so the app changes without a review when it moves", ref).
			Hintf("name a tag or a commit")
	}
	return r.finder, ref
}

func (m *maker) revision(ref string) revision {
	return m.revisions.Get(ref, func() revision {
		files, isBranch, err := m.OpenRef(ref)
		if err != nil {
			return revision{err: err}
		}
		return revision{finder: &pattern.Finder{Repo: m.Finder.Repo.At(files, ref), Hidden: m.Finder.Hidden}, isBranch: isBranch}
	})
}
