package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
)

// Summary sums up what writing the plan changes: a line of counts, and below it
// the removals, the moves and some of the changed files. It opens only a few
// folders, so it is quick on any fleet.
func Summary(plan *model.Plan) (string, error) {
	before, err := plan.Previous.Clusters.Entries()
	if err != nil {
		return "", err
	}
	after, _ := plan.Tree.Clusters.Entries() // it is in memory
	old := map[string]*model.Dir{}
	for _, e := range before {
		old[e.Name] = e.Dir
	}
	var added int
	var changed []model.Entry
	for _, e := range after {
		if old[e.Name] == nil {
			added++
		} else if old[e.Name].Hash != e.Dir.Hash {
			changed = append(changed, e)
		}
	}
	var parts []string
	for i, n := range []int{added, len(changed), len(before) + added - len(after)} {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s %s", count(n, "cluster"), []string{"new", "changed", "forgotten"}[i]))
		}
	}
	if parts == nil {
		parts = []string{"no cluster changed"}
	}
	lines := []string{fmt.Sprintf("%s on %s; %s", countCopies(plan), count(len(after), "cluster"), strings.Join(parts, ", "))}
	files, err := changedFiles(changed, old)
	if details := slices.Concat(removalLines(plan), moveLines(plan, len(before) > 0), files); len(details) > 0 {
		lines = append(append(lines, ""), details...)
	}
	return Inert(strings.Join(lines, "\n")), err
}

// countCopies counts an object once for each cluster that gets it.
func countCopies(plan *model.Plan) string {
	copies := 0
	for _, o := range plan.Outputs {
		copies += len(o.Clusters)
	}
	return count(copies, "object")
}

const summaryLines = 10

func clip(lines []string) []string {
	if len(lines) > summaryLines {
		return append(lines[:summaryLines], fmt.Sprintf("and %d more", len(lines)-summaryLines))
	}
	return lines
}

func removalLines(plan *model.Plan) (lines []string) {
	for _, r := range plan.Removals {
		lines = append(lines, inertLine(fmt.Sprintf("Remove %s from %s: %s", r.Object, some(r.Clusters.Names(), 3), r.Cause)))
	}
	return clip(lines)
}

func moveLines(plan *model.Plan, hadOutput bool) (lines []string) {
	for _, p := range plan.Placements {
		if i := slices.IndexFunc(p.Bindings, func(b *model.Binding) bool { return b.Cause != "" }); i >= 0 && hadOutput {
			lines = append(lines, inertLine(fmt.Sprintf("Schedule %s: %s", p.ID, p.Bindings[i].Cause)))
		}
	}
	return clip(lines)
}

// changedFiles looks into some of the changed folders.
func changedFiles(changed []model.Entry, old map[string]*model.Dir) (lines []string, err error) {
	const samples = 5
	paths := map[string]bool{}
	for i := 0; i < len(changed) && err == nil; i += (len(changed) + samples - 1) / samples {
		err = old[changed[i].Name].Changes(changed[i].Dir, func(path string, before, after *model.Blob) error {
			if before != nil && after != nil && strings.Contains(path, "/") {
				paths[path] = true
			}
			return nil
		})
	}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		lines = append(lines, "Change "+path)
	}
	if len(changed) > samples && lines != nil {
		return append(clip(lines), "(files as seen on a sample of the changed clusters)"), err
	}
	return clip(lines), err
}
