package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fleetc/fleetc/cmd/fleetc/internal/approve"
	"github.com/fleetc/fleetc/renderers/reports"
)

func approveCommand() *cli.Command {
	return &cli.Command{
		Name:      "approve",
		ArgsUsage: "[DIR]",
		Usage:     "add the approvals that a change's removals need to fleetc.yaml",
		Description: "Lists what the change removes, and adds entries to allowRemovals that cover\n" +
			"just that. Commit them with the change. The rest of the file stays as it is.\n\n" +
			"Examples:\n" +
			"  fleetc approve fleet\n" +
			"  fleetc approve --branch rendered --fetch",
		Flags:  compileFlags(),
		Action: withSession(approveRemovals),
	}
}

func approveRemovals(_ *cli.Context, s *session) error {
	sources, previous, err := s.read()
	if err != nil {
		return err
	}
	s.options.Preview = true
	s.options.Strict = false
	s.options.AllowRemovals = false
	plan, err := s.compile(sources, previous)
	if err == nil {
		for _, d := range plan.Diagnostics {
			// The entries are printed once, below. Advice that precedes them stays.
			if d.Code == "removal" || d.Code == "removal-waits" {
				d.Hint = d.Caveat
			}
		}
	}
	plan, err = s.report(plan, err)
	if err != nil {
		return err
	}
	s.progress.stop()

	entries := slices.Concat(plan.Approvals, plan.Advised)
	switch {
	case len(plan.Doubted) > 0:
		return errors.New("nothing was approved, since a cluster seems to be renamed: settle that first")
	case len(entries) == 0:
		_, err = fmt.Fprintln(s.stdout, "Nothing needs approval")
		return err
	}
	path := filepath.Join(s.dir, "fleetc.yaml")
	if err := approve.Removals(path, entries); err != nil {
		return err
	}
	// An entry has every character that is not printable as an escape.
	_, err = fmt.Fprintf(s.stdout, "Added to allowRemovals in %s:\n  - %s\n",
		reports.Inert(path), strings.Join(entries, "\n  - "))
	return err
}
