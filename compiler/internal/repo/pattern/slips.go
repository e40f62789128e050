package pattern

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/substitute"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// Slips finds the paths that a pattern misses by one key, such as values/prdo.yaml for
// values/${env}.yaml. A path that may be absent would else be passed over in silence.
type Slips struct {
	finder *Finder
	// asked has, for each part of each pattern, the names that it has on some cluster.
	asked    map[*Pattern][]map[string]bool
	patterns []*Pattern
	meant    map[string]bool // the names in all parts of all patterns
}

// NewSlips returns a search in the repository of f.
func NewSlips(f *Finder) *Slips {
	return &Slips{finder: f, asked: map[*Pattern][]map[string]bool{}, meant: map[string]bool{}}
}

// Add takes note of what a pattern names on one cluster. With asks, that cluster looks for it.
func (s *Slips) Add(p *Pattern, lookup substitute.Lookup, asks bool) {
	filled, ok := p.Fill(s.finder.Repo, lookup, new(model.Diagnostics))
	if !ok {
		return
	}
	names := strings.Split(filled, "/")
	if s.asked[p] == nil {
		s.patterns = append(s.patterns, p)
		for range strings.SplitSeq(p.loose(s.finder.Repo), "/") {
			s.asked[p] = append(s.asked[p], map[string]bool{})
		}
	}
	for i, name := range names {
		s.meant[name] = true
		if asks && len(names) == len(s.asked[p]) { // they differ if a variable has a slash
			s.asked[p][i][name] = true
		}
	}
}

// Report adds an error for each slip.
func (s *Slips) Report(diags *model.Diagnostics) {
	for _, p := range s.patterns {
		parts := strings.Split(p.loose(s.finder.Repo), "/")
		for i, part := range parts {
			above := path.Join(append([]string{"."}, parts[:i]...)...)
			// The folders that a wildcard finds are laid out as their owners like.
			isFree := strings.Contains(above, wildcard) && !strings.Contains(part, anyName)
			if !isFree && !strings.Contains(part, wildcard) {
				s.reportWithin(above, slices.Sorted(maps.Keys(s.asked[p][i])), p.Pos, diags)
			}
		}
	}
}

// reportWithin looks in each folder that a pattern names, for a slip of a name that the folder lacks.
func (s *Slips) reportWithin(pattern string, asked []string, at model.Pos, diags *model.Diagnostics) {
	f := s.finder
	folders, _ := f.Find(pattern, at, new(model.Diagnostics))
	intended := map[string]string{} // the same few names are in many folders
	for _, folder := range folders {
		entries := f.list(folder.Path).entries
		for _, e := range entries {
			if s.meant[e.Name()] {
				continue
			}
			name, known := intended[e.Name()]
			if !known {
				name = words.Slip(e.Name(), asked)
				intended[e.Name()] = name
			}
			stray := path.Join(folder.Path, e.Name())
			if name == "" || lists(entries, name) || f.passesOver(stray) {
				continue
			}
			diags.Errorf(at, "no-match", "there is no %s, but there is %s",
				f.Repo.Show(path.Join(folder.Path, name)), f.Repo.Show(stray)).
				Hintf("correct one of the two; if both are as they are meant, list the second under exclude")
		}
	}
}

// Suggest returns a hint for a path that does not exist, or "".
func (f *Finder) Suggest(missing string) string {
	dir := "."
	for name := range strings.SplitSeq(missing, "/") {
		entries := f.list(dir).entries
		if !lists(entries, name) {
			var names []string
			for _, e := range entries {
				names = append(names, e.Name())
			}
			return words.Suggest(name, names)
		}
		dir = path.Join(dir, name)
	}
	return ""
}
