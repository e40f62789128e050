package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fleetc/fleetc/compiler/internal/catalog"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// Names are all that the globs of a rule could match.
type Names struct{ kinds, namespaces, objects, placements map[string]bool }

// NamesOf returns the names of some objects and placements.
func NamesOf(objects []*model.Object, placements []*model.Placement) Names {
	n := Names{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, o := range objects {
		n.kinds[o.Kind] = true
		if o.Group != "" {
			n.kinds[o.Kind+"."+o.Group] = true
		}
		n.namespaces[o.Namespace] = true
		n.objects[o.Name] = true
	}
	for _, p := range placements {
		n.placements[p.Name] = true
		if p.Namespace != "" {
			n.placements[p.Namespace+"/"+p.Name] = true
		}
	}
	return n
}

// ReportSlips reports each glob of the rule that matches no name and nearly matches one,
// and whether there is any. Such a rule would let through what it was written to stop.
func (r *Rule) ReportSlips(known Names, diags *model.Diagnostics) (found bool) {
	check := func(key string, glob *model.Value, names map[string]bool) {
		if glob == nil {
			return
		}
		for _, choice := range alternatives(glob.Text) {
			isRealKind := key == "kind" && len(catalog.GroupsOf(choice)) > 0
			if meant := slipOf(choice, names); meant != "" && !isRealKind {
				diags.Errorf(glob.Pos, "no-match", "the rule %s is about the %s %s, and there is none", r.Name, key, choice).
					Hintf("did you mean %q?", meant)
				found = true
			}
		}
	}
	check("kind", r.objects.Kind, known.kinds)
	check("namespace", r.objects.Namespace, known.namespaces)
	check("name", r.objects.Name, known.objects)
	check("placement", r.objects.Placement, known.placements)
	return found
}

// alternatives returns a and b for {a,b}, and any other glob as it is.
func alternatives(glob string) []string {
	before, rest, _ := strings.Cut(glob, "{")
	choices, after, closed := strings.Cut(rest, "}")
	if !closed || strings.Contains(rest, "{") {
		return []string{glob}
	}
	all := strings.Split(choices, ",")
	for i, choice := range all {
		all[i] = before + choice + after
	}
	return all
}

// slipOf returns the glob that was meant, or "" if this one matches a name or is near none.
func slipOf(glob string, names map[string]bool) string {
	if names[glob] {
		return ""
	}
	stem := glob
	if prefix, ok := strings.CutSuffix(glob, "*"); ok {
		stem = strings.TrimRight(prefix, "-.")
	}
	candidates := map[string]bool{}
	for name := range names {
		if doublestar.MatchUnvalidated(glob, name) {
			return ""
		}
		candidates[name] = true
		// paymnets-* is held to the first words of each name.
		for i, c := range name {
			if stem != glob && (c == '-' || c == '.') {
				candidates[name[:i]] = true
			}
		}
	}
	meant := words.Slip(stem, slices.Collect(maps.Keys(candidates)))
	if meant == "" || candidates[stem] {
		return ""
	}
	return meant + glob[len(stem):]
}
