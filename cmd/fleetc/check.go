package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/reports"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name: "check", ArgsUsage: "[DIR]", Usage: "compile, and look for what would stall a cluster",
		Description: "Fails wherever render would, which includes what an API server would refuse in\n" +
			"the patched objects. Warns of missing references, clusters that are asked for\n" +
			"too much, and the like. Writes nothing.\n\n" +
			"Examples:\n" +
			"  fleetc check fleet\n" +
			"  fleetc check --branch rendered --fetch --strict -o github\n" +
			"  fleetc check -o gitlab > gl-code-quality-report.json",
		Flags:  compileFlags(formatFlag("text", "github", "gitlab", "json")),
		Action: withSession(check),
	}
}

func check(c *cli.Context, s *session) error {
	s.reading.CheckHelm = s.options.Check
	sources, previous, err := s.read()
	if err != nil {
		return err
	}
	plan, err := s.report(s.compile(sources, previous))
	if plan == nil {
		return err
	}
	s.progress.stop()
	if printErr := s.printCheck(plan, c.String("output")); printErr != nil {
		return printErr // and not the failed check, which would end the run without a word
	}
	return err
}

func (s *session) printCheck(plan *model.Plan, format string) error {
	switch format {
	case "json":
		return reports.CheckJSON(s.stdout, plan.Diagnostics)
	case "gitlab":
		return reports.CodeQuality(s.stdout, plan.Diagnostics, s.output.RepositoryPath)
	case "github":
		if err := reports.Annotations(s.stdout, plan.Diagnostics, s.output.RepositoryPath); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintln(s.stdout, reports.CheckResult(plan))
	return err
}
