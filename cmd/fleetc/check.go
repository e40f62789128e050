package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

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
		return reports.CodeQuality(s.stdout, plan.Diagnostics, s.repositoryPaths())
	case "github":
		if err := reports.Annotations(s.stdout, plan.Diagnostics, s.repositoryPaths()); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintln(s.stdout, reports.CheckResult(plan))
	return err
}

// repositoryPaths returns a function that names a file as a forge does: from the top
// of the work tree, or without one from the current folder. It gives "" for any
// other path, such as one on the output branch.
func (s *session) repositoryPaths() func(string) string {
	root, _ := realPath(".")
	if repository, err := s.repository(); err == nil {
		root = cmp.Or(repository.Root(), root)
	}
	return func(path string) string {
		resolved, err := realPath(path)
		relative, relErr := filepath.Rel(root, resolved)
		if path == "" || errors.Join(err, relErr) != nil || !filepath.IsLocal(relative) {
			return ""
		}
		return filepath.ToSlash(relative)
	}
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
