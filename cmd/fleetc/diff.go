package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/compiler/source"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/reports"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name: "diff", ArgsUsage: "[DIR]", Usage: "show what render would change",
		Description: "Shows removals first, then moves and replica counts, then content. A change that\n" +
			"many clusters get is shown once. Secrets' values are never shown. Writes nothing.\n\n" +
			"Examples:\n" +
			"  fleetc diff fleet --out rendered\n" +
			"  fleetc diff --branch rendered --fetch -o markdown\n" +
			"  fleetc diff --base main\n" +
			"  fleetc diff --without-cluster paris",
		Flags: compileFlags(
			formatFlag("text", "markdown", "json"),
			&cli.StringFlag{Name: "base", Usage: "compare with the sources at the git revision `REF`, and not with the output"},
			&cli.StringSliceFlag{Name: "without-cluster", Usage: "show what losing the cluster `NAME` would do"},
			switchFlag("", "exit-code", "exit with status 3 if any cluster changes"),
		),
		Action: withSession(diff),
	}
}

func diff(c *cli.Context, s *session) error {
	s.options.Preview = true
	sources, previous, err := s.read()
	if err != nil {
		return err
	}
	var sides comparison
	switch lost := list(c, "without-cluster"); {
	case c.IsSet("base"):
		s.options.Without = lost
		sides, err = s.againstBase(sources, previous, c.String("base"))
	case lost != nil:
		sides, err = s.againstWholeFleet(sources, previous, lost)
	default:
		sides.against = s.outputName()
		sides.plan, err = s.compile(sources, previous)
	}
	if sides.plan == nil {
		return err
	}
	s.progress.stage("comparing")
	d, diffErr := compiler.Diff(s.ctx, sides.plan, sides.from)
	if diffErr != nil {
		return diffErr
	}
	d.Against = sides.against
	if printErr := s.printDiff(d, c.String("output")); printErr != nil {
		return printErr
	}
	if err == nil && d.Changed() && c.Bool("exit-code") {
		return exitStatus(exitChanges)
	}
	return err
}

// A comparison is the two sides of a diff. If either has errors, plan is that one.
type comparison struct {
	plan    *model.Plan
	from    *model.Tree // nil for the plan's previous output
	against string
}

func (s *session) outputName() string {
	if s.settings.Branch != "" {
		return "branch " + s.settings.Branch
	}
	return "folder " + s.settings.Out
}

// againstWholeFleet renders the sources in memory first, so that the diff shows the
// loss alone, and not what else has yet to be rendered.
func (s *session) againstWholeFleet(sources *model.Sources, previous *model.Tree, lost []string) (sides comparison, err error) {
	sides.against = "the fleet with " + strings.Join(lost, ", ")
	if sides.plan, err = s.compile(sources, previous); err == nil {
		s.options = compiler.Options{Dumps: s.options.Dumps, Now: s.options.Now, MaxAge: s.options.MaxAge, Preview: true, Without: lost}
		sides.plan, err = s.compile(sources, sides.plan.Tree)
	}
	return sides, err
}

// againstBase compiles both versions of the sources on the same output.
func (s *session) againstBase(sources *model.Sources, previous *model.Tree, ref string) (sides comparison, err error) {
	base, err := s.loadBase(ref)
	if err != nil {
		return sides, err
	}
	sides.against, sides.from = "the sources at "+ref, &model.Tree{}
	if sides.plan, err = s.compile(sources, previous); err != nil || base == nil {
		return sides, err
	}
	// What the flags ask of this render is part of the change.
	o := s.options
	basePlan, err := compiler.Compile(s.ctx, base, previous, compiler.Options{Dumps: o.Dumps, Now: o.Now, MaxAge: o.MaxAge, Preview: true, Rollout: o.Rollout, Only: o.Only})
	if errors.Is(err, compiler.ErrFailed) {
		basePlan.Diagnostics = slices.DeleteFunc(basePlan.Diagnostics, func(d *model.Diagnostic) bool { return d.Severity != model.Error })
		basePlan.Diagnostics.Errorf(model.Pos{}, "invalid-option", "--base: the sources at %s have errors", ref).Hintf("leave out --base to compare with the output")
	}
	if err != nil {
		return comparison{plan: basePlan, against: sides.against}, err
	}
	if sides.from = basePlan.Tree; previous.Lock == nil {
		// With no output, the guard has nothing to judge and no decision has a cause.
		// Taking the base for rendered gives both, and is right if it changes no file.
		if onBase, err := s.compile(sources, basePlan.Tree); err == nil && onBase.Tree.Clusters.Hash == sides.plan.Tree.Clusters.Hash {
			sides.plan = onBase
		}
	}
	return sides, nil
}

// loadBase returns nil if the revision does not have the folder of the sources.
func (s *session) loadBase(ref string) (*model.Sources, error) {
	repository, err := s.repository()
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	reading := s.reading
	if reading.Revision, err = repository.Revision(s.ctx, ref); err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	if _, err := fs.Stat(reading.Revision, cmp.Or(s.repositoryPaths()(s.dir), ".")); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	reading.RevisionName = ref
	return source.Load(s.ctx, s.dir, reading), nil
}

func (s *session) printDiff(d *model.Diff, format string) error {
	s.progress.stop()
	if err := printDiagnostics(s.stderr, d.Diagnostics); err != nil {
		return err
	}
	switch format {
	case "markdown":
		return reports.DiffMarkdown(s.stdout, d)
	case "json":
		return reports.DiffJSON(s.stdout, d)
	default:
		return reports.Diff(s.stdout, d, wantsColour(s.stdout))
	}
}
