package build

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fleetc/fleetc/compiler/internal/repo"
)

// A Filter says what a walk leaves out.
type Filter struct {
	Exclude []string        // globs, seen from the folder of fleetc.yaml
	Skip    map[string]bool // real paths: output, dumps and fleetc.yaml
}

func (f Filter) excludes(r *repo.Repo, p string) bool {
	if len(f.Exclude) == 0 {
		return false
	}
	rel := r.Rel(p)
	return slices.ContainsFunc(f.Exclude, func(glob string) bool { return doublestar.MatchUnvalidated(glob, rel) })
}

// Hides reports whether p, or a folder above it, is excluded or holds no sources.
func (f Filter) Hides(r *repo.Repo, p string) bool {
	for ; p != "." && p != r.Dir; p = path.Dir(p) {
		if f.Skip[p] || f.excludes(r, p) {
			return true
		}
	}
	return false
}
