package entries

import (
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/fleet"
	"github.com/fleetc/fleetc/model"
)

// yieldTo gives up the clusters that earlier entries of the app select, and reports
// what is then delivered nowhere.
func (s *share) yieldTo(earlier []*share, diags *model.Diagnostics) {
	if len(earlier) == 0 || len(s.selected) == 0 {
		return
	}
	takenBy := map[*fleet.Member]*share{}
	for _, other := range earlier {
		if other.entry.Settings.Policy != nil {
			continue // the scheduler has yet to choose
		}
		for _, m := range other.selected {
			takenBy[m] = other
		}
	}
	s.selected = slices.DeleteFunc(slices.Clone(s.selected), func(m *fleet.Member) bool { return takenBy[m] != nil })
	type rivalry struct {
		other *share
		home  string
	}
	compared := map[rivalry]bool{}
	for _, m := range s.matched {
		own := s.places[m]
		other := takenBy[m]
		if own == nil || other == nil || compared[rivalry{other, own.home}] {
			continue
		}
		compared[rivalry{other, own.home}] = true
		if s.reportClash(own, other, diags) {
			return
		}
	}
	if len(s.selected) == 0 {
		s.reportShadow(takenBy[s.matched[0]], diags)
	}
}

// reportClash reports whether a wildcard found a folder that only has the name of the app
// that another entry gives the cluster, as infra/monitoring and apps/monitoring do.
func (s *share) reportClash(own *place, other *share, diags *model.Diagnostics) bool {
	// An entry that has a name and some clusters is an exception that was meant.
	isException := other.entry.Name != "" && other.entry.Settings.Selector != nil
	if s.entry.Name != "" || isException {
		return false
	}
	var theirs *place
	for _, member := range other.matched {
		p := other.places[member]
		if p == nil || p.finder == nil {
			continue
		}
		if p.home == own.home || strings.HasPrefix(p.path+"/", own.home+"/") {
			return false
		}
		if theirs == nil {
			theirs = p
		}
	}
	if theirs == nil {
		return false
	}
	show := own.finder.Repo.Show
	diags.Errorf(own.written.Pos, "invalid-name", "%s and %s would both be the app %s", show(theirs.path), show(own.path), s.app).
		See(theirs.written.Pos, "the first comes from this entry").
		Hintf("rename or exclude one; if the first is to replace the second, list both paths in one entry")
	return true
}

// reportShadow speaks of an entry that counts for no cluster, since earlier ones have taken them all.
func (s *share) reportShadow(first *share, diags *model.Diagnostics) {
	settings := s.entry.Settings
	isFallback := settings.Selector == nil && first.entry.Settings.Selector != nil
	var diag *model.Diagnostic
	switch {
	case s.entry.Name == "" && (first.entry.Name != "" || isFallback):
		return // the entry is there for other apps, or other clusters
	case isFallback:
		diag = diags.Warnf(settings.Pos, "unused-entry", "this entry of %s is for the other clusters, and there are none", s.app).
			Hintf("check the selectors of the earlier ones, or remove it")
	default:
		diag = diags.Errorf(settings.Pos, "unused-entry", "this entry of %s counts for no cluster: earlier ones select them all", s.app).
			Hintf("put the entry for the fewest clusters first")
	}
	diag.See(first.entry.Settings.Pos, "the first is here")
}

// warnIfIdle speaks of an entry that selects no cluster, where other entries deliver the app.
func (s *share) warnIfIdle(all []*share, diags *model.Diagnostics) {
	delivers := func(other *share) bool { return len(other.selected) > 0 }
	if selector := s.entry.Settings.Selector; len(s.matched) == 0 && !s.entry.Faulty && slices.ContainsFunc(all, delivers) {
		diags.Warnf(selector.Pos, "unused-entry", "this entry of %s counts for no cluster: none has %s", s.app, selector.Text).
			Hintf("correct the selector, or remove the entry")
	}
}
