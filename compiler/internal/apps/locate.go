package apps

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/substitute"
	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/compiler/internal/support/words"
	"github.com/fleetc/fleetc/model"
)

// A place is where an app is read from for a cluster.
type place struct {
	tree    *tree // nil after an error
	ref     string
	path    string
	remote  string                 // repo/chart, if path is a vendored copy
	written *substitute.Expression // the path that led here
	diags   model.Diagnostics
}

func (l *loader) selectedBy(e *entry) []*member {
	return slices.DeleteFunc(slices.Clone(l.members), func(m *member) bool { return !m.in(e.clusters) })
}

// shares returns the part that e has in each app that it names.
func (l *loader) shares(e *entry, diags *model.Diagnostics) []*share {
	selected := l.selectedBy(e)
	if e.name == "" {
		return l.wildcardShares(e, selected, diags)
	}
	s := &share{app: e.name, entry: e, selected: selected, places: map[string]*place{}}
	for _, m := range selected {
		s.places[m.Name] = l.locate(scope{e, m})
	}
	return []*share{s}
}

// locate returns the place of an app that has a name, or nil if no path exists.
func (l *loader) locate(s scope) *place {
	p := &place{}
	t, ref := l.treeOf(s, &p.diags)
	if t == nil {
		return p
	}
	if s.entry.repo != "" {
		return l.locateCopy(s, t, ref, p.diags)
	}
	for _, written := range s.entry.paths {
		pattern, ok := t.fill(written, s, &p.diags)
		if !ok {
			return p
		}
		matches, ok := t.find(pattern, written.Pos, &p.diags)
		switch {
		case !ok:
			return p
		case len(matches) > 0:
			return &place{tree: t, ref: ref, path: pattern, written: written, diags: p.diags}
		case s.entry.isChart:
			t.Report(written.Pos, pattern, fs.ErrNotExist, &p.diags)
			return p
		}
	}
	return nil
}

// locateCopy returns the place of a chart that is named by its repository.
func (l *loader) locateCopy(s scope, t *tree, ref string, diags model.Diagnostics) *place {
	written := s.entry.paths[0]
	name, ok := written.Fill(s.lookup, &diags)
	if !ok {
		return &place{diags: diags}
	}
	remote := vendored.Remote{URL: s.entry.repo, Chart: name, Version: s.entry.version}
	folder, ok := l.Copies.Find(t.Repo, remote, written.Pos, &diags)
	if !ok {
		return &place{diags: diags}
	}
	return &place{tree: t, ref: ref, path: folder, remote: strings.TrimSuffix(remote.URL, "/") + "/" + name, written: written, diags: diags}
}

// wildcardShares returns a share for each name that the wildcards stand for on any cluster.
func (l *loader) wildcardShares(e *entry, selected []*member, diags *model.Diagnostics) []*share {
	byName := map[string]*share{}
	var faults faults
	for _, m := range selected {
		var own model.Diagnostics
		for name, p := range l.matches(scope{e, m}, &own) {
			if byName[name] == nil {
				byName[name] = &share{app: name, entry: e, selected: selected, places: map[string]*place{}}
			}
			byName[name].places[m.Name] = p
		}
		faults.add(m, own)
	}
	reported := faults.list()
	*diags = append(*diags, reported...)
	if len(byName) == 0 && len(l.members) > 0 && !reported.Has(model.Error) {
		why := "nothing matches its paths"
		if len(selected) == 0 {
			why = "it selects no cluster"
		}
		diags.Warnf(e.paths[0].Pos, "unused-entry", "this entry gives no app: %s", why).
			Hintf("paths start at the folder of fleetc.yaml, and clusters is a selector of their labels")
	}
	var shares []*share
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		shares = append(shares, byName[name])
	}
	return shares
}

// unreached returns a share without builds for each name that an entry's wildcards
// would stand for with other variables: apps/web/envs/qa, where no cluster is qa.
func (l *loader) unreached(e *entry) (shares []*share) {
	if e.name != "" || e.ref != nil {
		return nil
	}
	for _, written := range e.paths {
		for _, m := range l.now.glob(forAnyCluster(l.now.Dir, written)).matches {
			if isAppName(m.name) {
				shares = append(shares, &share{app: m.name, entry: e})
			}
		}
	}
	return shares
}

// matches returns, for each name that the wildcards stand for, the first path that exists.
func (l *loader) matches(s scope, diags *model.Diagnostics) map[string]*place {
	t, ref := l.treeOf(s, diags)
	if t == nil {
		return nil
	}
	places := map[string]*place{}
	for _, written := range s.entry.paths {
		pattern, ok := t.fill(written, s, diags)
		if !ok {
			return nil
		}
		matches, _ := t.find(pattern, written.Pos, diags)
		for _, m := range matches {
			switch first := places[m.name]; {
			case !isAppName(m.name):
				diags.Errorf(written.Pos, "invalid-name", "%s matches, and %q cannot name an app", t.Show(m.path), m.name).
					Hintf("list it under exclude, or give it an entry with a name of %s", appNameRule)
			case first == nil:
				places[m.name] = &place{tree: t, ref: ref, path: m.path, written: written}
			case first.written == written:
				diags.Errorf(written.Pos, "invalid-name", "%s and %s would both be the app %s",
					t.Show(first.path), t.Show(m.path), m.name).Hintf("rename one")
			}
		}
	}
	return places
}

// faults gathers the diagnostics of many clusters, so that each is told once.
type faults struct {
	order    model.Diagnostics
	clusters map[string][]*member // by a diagnostic's first line
}

func (f *faults) add(m *member, diags model.Diagnostics) {
	for _, d := range diags {
		if f.clusters == nil {
			f.clusters = map[string][]*member{}
		}
		key := d.String()
		seen := f.clusters[key]
		if seen == nil {
			f.order = append(f.order, d)
		}
		if seen == nil || seen[len(seen)-1] != m {
			f.clusters[key] = append(seen, m)
		}
	}
}

// list returns the diagnostics. Those about a variable name the clusters that have the fault.
func (f *faults) list() model.Diagnostics {
	list := slices.Clone(f.order)
	for i, d := range list {
		if strings.HasSuffix(d.Code, "-variable") {
			members := f.clusters[d.String()]
			named := *d
			named.Message = fmt.Sprintf("%s (on %s)", d.Message, words.Some(names(members)))
			list[i] = &named
		}
	}
	return list
}
