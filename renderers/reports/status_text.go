package reports

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/fleetc/fleetc/model"
)

// Status writes a table of the placements, and below it what each waits for, what
// the dumps show to be in its way, and the approvals to commit. For one placement
// it adds a table of its clusters, and cuts nothing short.
func Status(w io.Writer, plan *model.Plan, opts StatusOptions) error {
	t := &statusText{textSheet: textSheet{palette: palette(opts.Colour)}, now: opts.Now, whole: opts.Placement != model.ID{}}
	placements := opts.placements(plan)
	cells := make([][]*statusCell, len(placements))
	for i, p := range placements {
		cells[i] = statusCells(plan, p)
	}
	t.caveats(historyCaveats(plan.Diagnostics))
	t.overview(placements, cells)
	for i, p := range placements {
		t.details(p, cells[i])
	}
	for _, p := range placements {
		t.approvals(p)
	}
	_, err := io.WriteString(w, t.String())
	return err
}

type statusText struct {
	textSheet
	now   time.Time
	whole bool
}

// How much the overview shows of one placement.
const (
	shownFindings    = 10
	shownDifferences = 5
	shownClusters    = 5
)

// stateStyles has every state, the most pressing first.
var stateStyles = []struct {
	state cellState
	style string
}{{cellFailed, red}, {cellUnavailable, red}, {cellDiffers, yellow}, {cellHeld, yellow}, {cellAvailable, ""}, {cellMatches, ""}, {cellUnknown, faint}}

func (t *statusText) overview(placements []*model.Placement, cells [][]*statusCell) {
	if len(placements) == 0 {
		t.line("", "The sources have no placement.")
		return
	}
	rows := []sheetRow{{bold, []string{"KIND", "NAME", "POLICY", "OBJECTS", "CLUSTERS", "REPLICAS", "STATE"}}}
	unknown := map[string]bool{}
	for i, p := range placements {
		var all statusCell
		objects, targets := 0, 0
		for _, b := range p.Bindings {
			objects += len(b.Objects)
		}
		for _, cell := range cells[i] {
			if all.workloads = append(all.workloads, cell.workloads...); cell.target {
				targets++
			}
			if cell.state(p) == cellUnknown {
				unknown[cell.unknown] = true
			}
		}
		state, style := sumUpStates(p, cells[i])
		rows = append(rows, sheetRow{style, []string{p.Kind, scopedName(p.ID), p.Summary, strconv.Itoa(objects), strconv.Itoa(targets), replicasText(all.replicas()), state}})
	}
	if t.table("", rows); len(unknown) > 0 && !t.whole {
		t.line("", "")
		t.line(faint, "A cluster's state is unknown where %s.", strings.Join(slices.Sorted(maps.Keys(unknown)), ", or "))
	}
}

// sumUpStates counts the clusters in each state, and returns the style of the worst.
func sumUpStates(p *model.Placement, cells []*statusCell) (text, style string) {
	var parts, styles []string
	if reason, _ := shortfalls(p); reason != "" {
		parts, styles = append(parts, "unfulfilled"), append(styles, red)
	}
	tally := map[cellState]int{}
	for _, cell := range cells {
		tally[cell.state(p)]++
	}
	for _, s := range stateStyles {
		if tally[s.state] > 0 {
			parts, styles = append(parts, fmt.Sprintf("%d %s", tally[s.state], s.state)), append(styles, s.style)
		}
	}
	if parts == nil {
		return "placed nowhere", yellow
	}
	return strings.Join(parts, ", "), styles[0]
}

func replicasText(n *int64) string {
	if n == nil {
		return "-"
	}
	return strconv.FormatInt(*n, 10)
}

func (t *statusText) details(p *model.Placement, cells []*statusCell) {
	_, lacking := shortfalls(p)
	holds, findings := mergedHolds(p), groupFindings(cells)
	if !t.whole && len(lacking)+len(holds)+len(findings)+len(p.Runs) == 0 {
		return
	}
	if t.heading(p.String(), fileLine(p.Pos)); t.whole && len(cells) > 0 {
		t.clusters(p, cells)
	}
	for _, sentence := range lacking {
		t.line(red, "  Unfulfilled: %s", sentence)
	}
	for _, h := range holds {
		t.wrapped(yellow, fmt.Sprintf("  Held (%s): ", h.Reason), h.Clusters.Names())
		if t.line("", "    Waits for %s.", h.WaitsFor); !h.Until.IsZero() {
			t.line("", "    The timer runs until %s, which is in %s.", stampOf(h.Until), duration.HumanDuration(h.Until.Sub(t.now)))
		}
	}
	t.findings(p, findings)
	for _, r := range p.Runs {
		t.run(r)
	}
}

func (t *statusText) clusters(p *model.Placement, cells []*statusCell) {
	rows := []sheetRow{{bold, []string{"CLUSTER", "REPLICAS", "OVERRIDES", "STATE"}}}
	for _, cell := range cells {
		overrides := []string{"-"}
		for i, id := range cell.overrides {
			overrides = append(overrides[:i], id.Name)
		}
		state := string(cell.state(p))
		if !cell.target {
			state += ", and leaving"
		} else if cell.state(p) == cellUnknown {
			state += ": " + cell.unknown
		}
		rows = append(rows, sheetRow{"", []string{cell.cluster.Name, replicasText(cell.replicas()), some(overrides, 3), state}})
	}
	t.table("  ", rows)
}

// A findingGroup is the same finding on some clusters.
type findingGroup struct {
	model.Finding
	clusters []string
}

func groupFindings(cells []*statusCell) (groups []*findingGroup) {
	index := map[string]*findingGroup{}
	for _, cell := range cells {
		for _, f := range cell.findings {
			key := fmt.Sprintf("%q %q %q %q %q", f.Object.Group, f.Object, f.Reason, f.Message, f.Differences)
			if index[key] == nil {
				index[key] = &findingGroup{Finding: f}
				groups = append(groups, index[key])
			}
			index[key].clusters = append(index[key].clusters, cell.cluster.Name)
		}
	}
	slices.SortStableFunc(groups, func(a, b *findingGroup) int { return a.Object.Compare(b.Object) })
	return groups
}

var findingTitles = map[model.FindingReason]string{
	model.NotTakenOver: "Not taken over", model.FailedToTakeOver: "Not taken over", model.FoundDrifts: "Drifted",
	model.AppliedWithDrift: "Applied with drift", model.FoundDiff: "Different", model.NotAvailableYet: "Not available",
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
		if blocksApply(g.Finding) {
			style = red
		}
		t.line(style, "  %s: %s on %s", findingTitles[g.Reason], g.Object, some(g.clusters, t.limit(len(g.clusters), shownClusters)))
		t.line("", "    %s.", strings.ToUpper(g.Message[:min(1, len(g.Message))])+g.Message[min(1, len(g.Message)):])
		differences := describeDifferences(g.Differences)
		n := t.limit(len(differences), shownDifferences)
		for _, d := range differences[:n] {
			t.line("", "    %s", d)
		}
		if n < len(differences) {
			t.line(faint, "    and %d more differences", len(differences)-n)
		}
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
			lines = append(lines, fmt.Sprintf("%s: %s in the source, %s on the cluster", d.Path, side(d.Source), side(d.Live)))
		}
	}
	return lines
}

func (t *statusText) run(r *model.Run) {
	t.line(cyan, "  %s", describeRun(r))
	if len(r.Stages) == 0 {
		return
	}
	rows := []sheetRow{{bold, []string{"STAGE", "STARTED", "FINISHED", "CLUSTERS"}}}
	for _, s := range r.Stages {
		of := func(part model.ClusterSet) string { return fmt.Sprintf("%d of %d", len(part), len(s.Clusters)) }
		names := some(model.ClusterSet(s.Clusters).Names(), t.limit(len(s.Clusters), shownClusters))
		rows = append(rows, sheetRow{"", []string{s.Name, of(s.Started), of(s.Finished), names}})
	}
	t.table("    ", rows)
}

func describeRun(r *model.Run) string {
	switch text := fmt.Sprintf("Run %s: %s", r.Name, r.State); {
	case r.Message == "":
		return text
	case r.State == model.RunFailed:
		return text + ", since " + r.Message
	case r.State == model.RunWaiting:
		return text + " for " + r.Message
	default:
		return text + ", and waits for " + r.Message
	}
}

// approvals are not indented, and have only comments between them, so that all
// from the first one on can be pasted into a file.
func (t *statusText) approvals(p *model.Placement) {
	for _, r := range p.Runs {
		if r.Approval != "" {
			t.line("", "")
			t.line(bold, "# To let %s go on, commit this to the sources:", r.ID)
			t.WriteString("---\n" + Inert(r.Approval))
		}
	}
}
