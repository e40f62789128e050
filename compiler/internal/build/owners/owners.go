// Package owners keeps a team's builds out of the files of other entries. Otherwise a
// kustomization or a link could have another team's Secret delivered into its own namespace.
//
// A file belongs to the entries that name it, or the nearest folder above it. An entry also
// has the folders above its path that hold no other's, since its bases lie there.
package owners

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// A Claim is a file or folder that an entry of sources or apps names.
type Claim struct {
	Path  string
	Pos   model.Pos
	Name  string           // of the app, or else the path
	Allow *model.Allowance // nil if the entry has no bounds

	Wildcard bool // it was found by a *, and yields to an entry that names it
	Alone    bool // it is a chart, values or the inventory, and has no bases beside it
	Source   bool // it is an entry of sources, which has nothing that is excluded
}

// owner is the same for the entries of one team, which are those with equal bounds.
func (c Claim) owner() string {
	if c.Allow == nil {
		return c.Name
	}
	return fmt.Sprintf("\x00%q %q %q", c.Allow.Namespaces, c.Allow.Clusters, c.Allow.ClusterScoped)
}

// A Map says whose each file is. It is safe for concurrent use, and a nil one refuses nothing.
type Map struct {
	claims   map[string][]Claim // by file or folder
	excluded func(path string) bool
	shared   string // the folder of vendored copies
	views    parallel.Memo[view, *repo.Repo]
}

type view struct {
	repo  *repo.Repo
	allow *model.Allowance
}

// New returns the map of the claims in r.
func New(r *repo.Repo, claims []Claim, excluded func(path string) bool) *Map {
	m := &Map{claims: map[string][]Claim{}, excluded: excluded, shared: vendored.Folder(r) + "/"}
	below := map[string][]Claim{}
	for _, c := range claims {
		m.claims[c.Path] = append(m.claims[c.Path], c)
		for dir := path.Dir(c.Path); dir != "." && !strings.HasPrefix(r.Dir+"/", dir+"/"); dir = path.Dir(dir) {
			below[dir] = append(below[dir], c)
		}
	}
	for p, all := range m.claims {
		m.claims[p] = strongest(all)
	}
	var above []Claim
	for dir, all := range below {
		all = slices.DeleteFunc(all, m.yields)
		first := slices.IndexFunc(all, func(c Claim) bool { return !c.Alone })
		if first < 0 {
			continue
		}
		c := all[first]
		owner := c.owner()
		if !slices.ContainsFunc(all, func(other Claim) bool { return other.owner() != owner }) {
			c.Path = dir
			above = append(above, c)
		}
	}
	// Within the folder of another entry, what lies beside an entry's path is still the other's.
	for _, c := range slices.DeleteFunc(above, func(c Claim) bool { return len(m.of(c.Path)) > 0 }) {
		m.claims[c.Path] = []Claim{c}
	}
	return m
}

func strongest(claims []Claim) []Claim {
	if !slices.ContainsFunc(claims, func(c Claim) bool { return !c.Wildcard }) {
		return claims
	}
	return slices.DeleteFunc(claims, func(c Claim) bool { return c.Wildcard })
}

// yields reports whether a wildcard found what another entry names.
func (m *Map) yields(c Claim) bool { return c.Wildcard && !m.claims[c.Path][0].Wildcard }

// of returns the claims that have a path.
func (m *Map) of(p string) []Claim {
	for at := p; ; at = path.Dir(at) {
		claims := m.claims[at]
		isSource := func(c Claim) bool { return c.Source }
		if at != p && slices.ContainsFunc(claims, isSource) && m.excluded(p) {
			claims = slices.DeleteFunc(slices.Clone(claims), isSource)
		}
		if len(claims) > 0 || at == path.Dir(at) {
			return claims
		}
	}
}

// View returns r as an entry with these bounds may read it.
func (m *Map) View(r *repo.Repo, allow *model.Allowance) *repo.Repo {
	if m == nil || allow == nil {
		return r
	}
	return m.views.Get(view{r, allow}, func() *repo.Repo {
		team := Claim{Allow: allow}.owner()
		isOwn := func(c Claim) bool { return c.Allow == allow || c.owner() == team }
		return r.Except(func(file string) *repo.Refusal {
			claims := m.of(file)
			forAll := strings.HasPrefix(file, m.shared) || path.Base(file) == ".gitmodules"
			if forAll || len(claims) == 0 || slices.ContainsFunc(claims, isOwn) {
				return nil
			}
			return &repo.Refusal{Reader: allow.Pos, Owner: claims[0].Pos}
		})
	})
}
