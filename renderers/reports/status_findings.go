package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// A findingGroup is the same finding on some clusters.
type findingGroup struct {
	model.Finding
	clusters []string
}

func groupFindings(cells []model.Standing) (groups []*findingGroup) {
	index := map[string]*findingGroup{}
	for _, cell := range cells {
		for _, f := range cell.Findings {
			key := fmt.Sprintf("%q %q %q %q %q", f.Object.Group, f.Object, f.Reason, f.Message, f.Differences)
			if index[key] == nil {
				index[key] = &findingGroup{Finding: f}
				groups = append(groups, index[key])
			}
			index[key].clusters = append(index[key].clusters, cell.Cluster.Name)
		}
	}
	slices.SortStableFunc(groups, func(a, b *findingGroup) int { return a.Object.Compare(b.Object) })
	return groups
}

var findingTitles = map[model.FindingReason]string{
	model.NotTakenOver:     "Not taken over",
	model.FailedToTakeOver: "Not taken over",
	model.FoundDrifts:      "Drifted",
	model.AppliedWithDrift: "Applied with drift",
	model.FoundDiff:        "Different",
	model.NotAvailableYet:  "Not available",
}

func findingTitle(f model.Finding) string {
	switch {
	case f.Failed:
		return "Failed"
	case f.Unsynced:
		return "Syncing"
	default:
		return findingTitles[f.Reason]
	}
}

// limit returns how many of n things to show.
func (t *statusText) limit(n, most int) int {
	if t.whole || n <= most+1 {
		return n
	}
	return most
}

func (t *statusText) findings(p *model.Placement, groups []*findingGroup) {
	shown := t.limit(len(groups), shownFindings)
	for _, g := range groups[:shown] {
		style := yellow
		if g.Blocks() || g.Failed {
			style = red
		}
		t.line(style, "  %s: %s on %s", findingTitle(g.Finding), g.Object, t.clusterNames(g.clusters))
		first := min(1, len(g.Message))
		t.line("", "    %s.", strings.ToUpper(g.Message[:first])+strings.TrimSuffix(g.Message[first:], "."))
		t.someLines(describeDifferences(g.Differences), "differences")
	}
	if shown < len(groups) {
		t.line(faint, "  and %d more findings: see --placement %s", len(groups)-shown, scopedName(p.ID))
	}
}

func describeDifferences(differences []model.Difference) (lines []string) {
	side := func(value string) string {
		if value == "" {
			return "nothing"
		}
		return abridged(value)
	}
	for _, d := range differences {
		if d.Path != "/" { // the whole object is missing, as the message says
			line := fmt.Sprintf("%s: %s in the source, %s on the cluster", d.Path, side(d.Source), side(d.Live))
			lines = append(lines, line)
		}
	}
	return lines
}

// A leftoverGroup is the same leftover on some clusters.
type leftoverGroup struct {
	model.Leftover
	clusters []string
}

func groupLeftovers(standings []model.Standing) (groups []*leftoverGroup) {
	index := map[string]*leftoverGroup{}
	for _, s := range standings {
		for _, l := range s.Leftovers {
			key := fmt.Sprintf("%q %q %q %q", l.Object.Group, l.Object, l.Manager, l.Fields)
			if index[key] == nil {
				index[key] = &leftoverGroup{Leftover: l}
				groups = append(groups, index[key])
			}
			index[key].clusters = append(index[key].clusters, s.Cluster.Name)
		}
	}
	slices.SortStableFunc(groups, func(a, b *leftoverGroup) int { return a.Object.Compare(b.Object) })
	return groups
}

func (t *statusText) leftovers(p *model.Placement, groups []*leftoverGroup) {
	shown := t.limit(len(groups), shownFindings)
	for _, g := range groups[:shown] {
		t.line(yellow, "  Kept alive: %s on %s", g.Object, t.clusterNames(g.clusters))
		t.line("", "    The source lacks these fields, but the earlier manager %s still owns them:", g.Manager)
		t.someLines(mapped(g.Fields, describeLeftover), "fields")
	}
	if shown < len(groups) {
		t.line(faint, "  and %d more objects with such fields: see --placement %s", len(groups)-shown, scopedName(p.ID))
	}
}

func describeLeftover(f model.LeftoverField) string { return f.Field + ", at " + f.Path }

func (t *statusText) clusterNames(names []string) string {
	return words.First(names, t.limit(len(names), shownClusters))
}

// someLines writes the first few lines of a finding, and counts the rest.
func (t *statusText) someLines(lines []string, plural string) {
	n := t.limit(len(lines), shownDifferences)
	for _, line := range lines[:n] {
		t.line("", "    %s", line)
	}
	if n < len(lines) {
		t.line(faint, "    and %d more %s", len(lines)-n, plural)
	}
}
