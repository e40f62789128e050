package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
)

// A versionIndex has what each object, or app, runs on which clusters.
type versionIndex map[model.ID][]model.Listed

func newVersionIndex(listed []model.Listed) versionIndex {
	index := versionIndex{}
	for _, l := range listed {
		index[l.Object] = append(index[l.Object], l)
	}
	return index
}

// ofPlacement returns the app's own versions first, and then those of its objects.
func (index versionIndex) ofPlacement(p *model.Placement) map[*model.Cluster][]model.Listed {
	on := map[*model.Cluster][]model.Listed{}
	add := func(id model.ID, among func(*model.Cluster) bool) {
		for _, l := range index[id] {
			for _, c := range l.On.Clusters.Filter(among) {
				on[c] = append(on[c], l)
			}
		}
	}
	add(p.ID, func(*model.Cluster) bool { return true })
	for _, b := range p.Bindings {
		for _, d := range b.Deliveries {
			add(d.ID, d.Clusters.Has)
		}
	}
	return on
}

// versionFacts returns the version that a cell shows, and a title and a text for all of them.
func versionFacts(listed []model.Listed) (brief string, facts []string) {
	var lines []string
	for _, l := range listed {
		parts := slices.Concat(l.Images, []string{l.Chart, l.ChartVersion, l.Ref})
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		lines = append(lines, fmt.Sprintf("%s: %s", l.Object, strings.Join(parts, " ")))
		brief = cmp.Or(brief, l.Ref, l.ChartVersion, firstTag(l.Images))
	}
	if lines == nil {
		return "", nil
	}
	return brief, []string{"versions", strings.Join(lines, "\n")}
}

func firstTag(images []string) string {
	if len(images) == 0 {
		return ""
	}
	name, _, _ := strings.Cut(images[0], "@")
	_, tag, _ := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	return tag
}

// stageFacts returns a title and a text for each stage that has the cluster.
func stageFacts(p *model.Placement, c *model.Cluster) (facts []string) {
	for _, r := range p.Runs {
		for _, s := range r.Stages {
			switch {
			case s.Finished.Has(c):
				facts = append(facts, "stage "+s.Name, "finished, in the run "+r.Name)
			case s.Started.Has(c):
				facts = append(facts, "stage "+s.Name, "started, in the run "+r.Name)
			case slices.Contains(s.Clusters, c):
				facts = append(facts, "stage "+s.Name, "not started, in the run "+r.Name)
			}
		}
	}
	return facts
}

// A pageRun is a run under way, as the top of the page shows it.
type pageRun struct {
	Placement, State string
	Stages           []pageStage
	AwaitsApproval   bool
}

type pageStage struct {
	Name            string
	Finished, Total int
}

func pageRuns(placements []placementView) (runs []pageRun) {
	stage := func(s model.Stage) pageStage { return pageStage{inertLine(s.Name), len(s.Finished), len(s.Clusters)} }
	for _, p := range placements {
		for _, r := range p.placement.Runs {
			if r.State != model.RunSucceeded {
				runs = append(runs, pageRun{
					Placement:      inertLine(scopedName(p.placement.ID)),
					State:          inertLine(describeRun(r)),
					Stages:         mapped(r.Stages, stage),
					AwaitsApproval: r.Gate != nil || r.Approval != "",
				})
			}
		}
	}
	return runs
}
