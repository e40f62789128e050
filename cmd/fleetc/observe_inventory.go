package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetc/fleetc/cmd/fleetc/internal/amend"
	"github.com/fleetc/fleetc/cmd/fleetc/internal/observe"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
	"github.com/fleetc/fleetc/renderers/reports"
)

// updateInventory writes what the surveys found into the files that list the clusters.
func (s *session) updateInventory(plan *model.Plan, targets []observe.Target, surveys []observe.Survey) error {
	var diags model.Diagnostics
	byFile := map[string]map[string][]amend.Setting{}
	for i, survey := range surveys {
		c := plan.Clusters.Named(targets[i].Cluster)
		if survey.Err != nil {
			diags.Warnf(c.Pos, "unobserved", "cluster %s: %v", c.Name, survey.Err)
		}
		if settings := outdated(c, survey); settings != nil {
			if byFile[c.Pos.Path()] == nil {
				byFile[c.Pos.Path()] = map[string][]amend.Setting{}
			}
			byFile[c.Pos.Path()][c.Name] = settings
		}
	}
	if !slices.ContainsFunc(surveys, func(survey observe.Survey) bool { return survey.Reached }) {
		silence := errors.New("no cluster answered, which is more likely this machine's fault, so the inventory stays as it is")
		return errors.Join(printDiagnostics(s.stderr, diags), silence)
	}

	report := ""
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		updated, err := amend.Inventory(path, byFile[path])
		if err != nil {
			return errors.Join(printDiagnostics(s.stderr, diags), err)
		}
		if len(updated) > 0 {
			report += fmt.Sprintf("Updated %s: %s\n", path, words.Some(updated))
		}
		for name := range byFile[path] {
			if !slices.Contains(updated, name) {
				diags.Warnf(plan.Clusters.Named(name).Pos, "unobserved", "cluster %s is out of date, and not in an Inventory", name).
					Hintf("only an Inventory is updated; dump this document again")
			}
		}
	}
	if len(byFile) == 0 {
		report = "The inventory is up to date\n"
	}
	_, err := fmt.Fprint(s.stdout, reports.Inert(report))
	return errors.Join(err, printDiagnostics(s.stderr, diags.Sorted()))
}

// outdated returns the settings in which the inventory differs from a survey.
func outdated(c *model.Cluster, survey observe.Survey) (settings []amend.Setting) {
	if survey.Version != "" && survey.Version != c.KubernetesVersion {
		settings = append(settings, amend.Setting{Key: "kubernetesVersion", Value: survey.Version})
	}
	known := survey.Down || survey.Reached
	if listedDown := c.Readiness != model.Ready; known && survey.Down != listedDown {
		settings = append(settings, amend.Setting{Key: "ready", Value: strconv.FormatBool(!survey.Down)})
	}
	if survey.Allocatable == nil {
		return settings
	}
	amounts := maps.Clone(survey.Allocatable)
	for name := range c.Allocatable {
		amounts[name] = survey.Allocatable[name] // zero, if no node has it any more
	}
	if maps.EqualFunc(amounts, c.Allocatable, resource.Quantity.Equal) {
		return settings
	}
	allocatable := amend.Setting{Key: "allocatable"}
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		allocatable.Within = append(allocatable.Within, amend.Setting{Key: name, Value: new(amounts[name]).String()})
	}
	return append(settings, allocatable)
}
