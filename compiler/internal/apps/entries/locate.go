package entries

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/apps"
	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/compiler/internal/config"
	"github.com/fleetc/fleetc/compiler/internal/fleet"
	"github.com/fleetc/fleetc/compiler/internal/repo/pattern"
	"github.com/fleetc/fleetc/model"
)

// A place is where an app is read from for a cluster.
type place struct {
	finder  *pattern.Finder // nil after an error
	ref     string
	path    string
	home    string           // the app's own folder above path, if a wildcard found it
	remote  string           // repo/chart, if path is a vendored copy
	written *pattern.Pattern // the path that led here
	diags   model.Diagnostics
}

func newShare(app string, e *config.Entry, selected fleet.Fleet) *share {
	return &share{app: app, entry: e, matched: selected, selected: selected, places: map[*fleet.Member]*place{}}
}

func (m *maker) selectedBy(e *config.Entry) fleet.Fleet {
	if e.Faulty {
		return nil
	}
	return m.Fleet.Select(e.Settings.Selector)
}

// shares returns the part that e has in each app that it names.
func (m *maker) shares(e *config.Entry, diags *model.Diagnostics) []*share {
	selected := m.selectedBy(e)
	if e.Name == "" {
		return m.wildcardShares(e, selected, diags)
	}
	s := newShare(e.Name, e, selected)
	for _, member := range selected {
		s.places[member] = m.locate(e, variables(e, e.Name, member))
	}
	return []*share{s}
}

// locate returns the place of an app that has a name, or nil if it has no path for the cluster.
func (m *maker) locate(e *config.Entry, vars *fleet.Variables) *place {
	var diags model.Diagnostics
	f, ref := m.finderOf(e, vars, &diags)
	if f == nil {
		return &place{diags: diags}
	}
	if e.Chart != nil && e.Chart.Repo != "" {
		return m.locateCopy(e, vars, &place{finder: f, ref: ref, written: e.Paths[0], diags: diags})
	}
	for _, written := range e.Paths {
		filled, ok := written.Fill(f.Repo, vars.Lookup, &diags)
		if !ok {
			return &place{diags: diags}
		}
		matches, ok := f.Find(filled, written.Pos, &diags)
		switch {
		case !ok:
			return &place{diags: diags}
		case len(matches) > 0:
			return &place{finder: f, ref: ref, path: filled, written: written, diags: diags}
		case e.Chart != nil:
			f.Repo.Report(written.Pos, filled, fs.ErrNotExist, &diags).Hint = f.Suggest(filled)
			return &place{diags: diags}
		}
	}
	// A cluster may lack a folder of its own, but not all that the last path builds on.
	requireFixed(e.Paths[len(e.Paths)-1], f, &diags)
	if diags.Has(model.Error) && !slices.ContainsFunc(e.Paths, func(p *pattern.Pattern) bool { return len(f.FindAny(p)) > 0 }) {
		return &place{diags: diags}
	}
	return nil
}

// locateCopy completes the place of a chart that is named by its repository.
func (m *maker) locateCopy(e *config.Entry, vars *fleet.Variables, p *place) *place {
	name, ok := p.written.Text(vars.Lookup, &p.diags)
	version, hasVersion := e.Chart.Version.Fill(vars.Lookup, &p.diags)
	if hasVersion && version == "" {
		p.diags.Errorf(e.Chart.Version.Pos, "invalid-variable", "an empty variable leaves the chart without a version")
	}
	ok = ok && version != ""
	if ok {
		remote := vendored.Remote{URL: e.Chart.Repo, Chart: name, Version: version}
		p.remote = strings.TrimSuffix(remote.URL, "/") + "/" + name
		p.path, ok = m.Builder.Vendored(p.finder.Repo, remote, p.written.Pos, &p.diags)
	}
	if !ok {
		return &place{diags: p.diags}
	}
	return p
}

// wildcardShares returns a share for each name that the wildcards stand for on any cluster.
func (m *maker) wildcardShares(e *config.Entry, selected fleet.Fleet, diags *model.Diagnostics) (shares []*share) {
	byName := map[string]*share{}
	var faults apps.Faults
	for _, member := range selected {
		var own model.Diagnostics
		for name, p := range m.matches(e, variables(e, "", member), &own) {
			if byName[name] == nil {
				byName[name] = newShare(name, e, selected)
			}
			byName[name].places[member] = p
		}
		faults.Add(member, own)
	}
	reported := faults.List()
	*diags = append(*diags, reported...)
	isExplained := e.Faulty || len(m.Fleet) == 0 || reported.Has(model.Error)
	if len(byName) == 0 && !isExplained {
		why := "nothing matches its paths"
		if len(selected) == 0 {
			why = "it selects no cluster"
		}
		diags.Warnf(e.Paths[0].Pos, "unused-entry", "this entry gives no app: %s", why).
			Hintf("paths start at the folder of fleetc.yaml, and clusters is a selector of their labels")
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		shares = append(shares, byName[name])
	}
	return shares
}

// unreached returns a share without places for each name that an entry's wildcards
// would stand for with other variables: apps/web/envs/qa, where no cluster is qa.
func (m *maker) unreached(e *config.Entry) (shares []*share) {
	if e.Name != "" || (e.Ref != nil && !e.Faulty) {
		return nil
	}
	selected := m.selectedBy(e)
	for _, written := range e.Paths {
		for _, match := range m.Finder.FindAny(written) {
			if config.IsAppName(match.Name) {
				shares = append(shares, newShare(match.Name, e, selected))
			}
		}
	}
	return shares
}

// matches returns, for each name that the wildcards stand for, the first path that exists.
func (m *maker) matches(e *config.Entry, vars *fleet.Variables, diags *model.Diagnostics) map[string]*place {
	f, ref := m.finderOf(e, vars, diags)
	if f == nil {
		return nil
	}
	places := map[string]*place{}
	for _, written := range e.Paths {
		filled, ok := written.Fill(f.Repo, vars.Lookup, diags)
		if !ok {
			return nil
		}
		matches, _ := f.Find(filled, written.Pos, diags)
		for _, match := range matches {
			switch first := places[match.Name]; {
			case !config.IsAppName(match.Name):
				diags.Errorf(written.Pos, "invalid-name", "%s matches, and %q cannot name an app", f.Repo.Show(match.Path), match.Name).
					Hintf("list it under exclude, or give it an entry with a name of %s", config.AppNameRule)
			case first == nil:
				places[match.Name] = &place{finder: f, ref: ref, path: match.Path, home: match.Home, written: written}
			case first.written == written:
				diags.Errorf(written.Pos, "invalid-name", "%s and %s would both be the app %s",
					f.Repo.Show(first.path), f.Repo.Show(match.Path), match.Name).Hintf("rename one")
			}
		}
	}
	return places
}
