package entries

import (
	"cmp"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/build/owners"
	"github.com/fleetc/fleetc/compiler/internal/config"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/repo/pattern"
)

// Claims returns the files and folders that the entries name, for any values of their variables.
func Claims(entries []*config.Entry, f *pattern.Finder) (claims []owners.Claim) {
	for _, e := range entries {
		for _, p := range e.Local() {
			matches := f.FindAny(p)
			if len(p.Variables) == 0 && p.Wildcards == 0 {
				matches = []pattern.Match{{Path: p.Fixed(f.Repo)}} // it may exist only at the entry's ref
			}
			for _, match := range matches {
				claims = append(claims, owners.Claim{
					Path:     match.Path,
					Pos:      p.Pos,
					Name:     cmp.Or(e.Name, match.Name),
					Allow:    e.Allow,
					Wildcard: p.Wildcards > 0,
					Alone:    e.Chart != nil,
				})
			}
		}
	}
	return claims
}

// Globs returns patterns for all the paths in the working tree that the entries may be read from.
func Globs(entries []*config.Entry, r *repo.Repo) (globs []string) {
	for _, e := range slices.DeleteFunc(slices.Clone(entries), func(e *config.Entry) bool { return e.Ref != nil }) {
		for _, p := range e.Local() {
			globs = append(globs, p.Glob(r))
		}
	}
	return globs
}
