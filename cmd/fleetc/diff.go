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
		Name:      "diff",
		ArgsUsage: "[DIR]",
		Usage:     "show what render would change",
		Description: "Shows removals first, then moves and replica counts, then content. A change that\n" +
			"many clusters get is shown once. Secrets are never shown. Writes nothing.\n\n" +
			"Examples:\n" +
			"  fleetc diff fleet --out rendered\n" +
			"  fleetc diff --branch rendered --fetch -o markdown\n" +
			"  fleetc diff --base main\n" +
			"  fleetc diff --against 'old/${cluster}' --exit-code\n" +
			"  fleetc diff --without-cluster paris",
		Flags: compileFlags(
			formatFlag("text", "markdown", "json"),
			&cli.StringFlag{Name: "base", Usage: "compare with the sources at the git revision `REF`, and not with the output"},
			folderFlag(cli.StringFlag{
				Name:  "against",
				Usage: "compare each cluster with the manifests or kustomization in `DIR`, where ${cluster} is its name",
			}),
			&cli.StringSliceFlag{Name: "without-cluster", Usage: "show what losing the cluster `NAME` would do"},
			switchFlag("", "exit-code", "exit with status 3 if any cluster changes"),
		),
		Action: withSession(diff),
	}
}

func diff(c *cli.Context, s *session) error {
	switch {
	case !c.IsSet("against"):
	case c.IsSet("base") || c.IsSet("without-cluster"):
		return usagef("--against excludes --base and --without-cluster")
	case c.String("against") == "":
		return usagef("--against cannot be empty")
	}
	s.options.Preview = true
	sources, previous, err := s.read()
	if err != nil {
		return err
	}
	var d *model.Diff
	if c.IsSet("against") {
		d, err = s.againstManifests(sources, previous, c.String("against"))
	} else {
		d, err = s.againstOutput(c, sources, previous)
	}
	if err != nil {
		return err
	}
	d.Against = cmp.Or(d.Against, c.String("against"))
	if err := s.printDiff(d, c.String("output")); err != nil {
		return err
	}
	switch {
	case d.Diagnostics.Has(model.Error):
		return compiler.ErrFailed
	case d.Changed() && c.Bool("exit-code"):
		return exitStatus(exitChanges)
	default:
		return nil
	}
}

// againstOutput compares the plan with an output of fleetc: the previous one, or one
// that is rendered in memory. Errors in the sources are among the diff's diagnostics.
func (s *session) againstOutput(c *cli.Context, sources *model.Sources, previous *model.Tree) (*model.Diff, error) {
	var sides comparison
	var err error
	switch lost := list(c, "without-cluster"); {
	case c.IsSet("base"):
		s.options.Without = lost
		sides, err = s.againstBase(sources, previous, c.String("base"))
	case lost != nil:
		sides, err = s.againstWholeFleet(sources, previous, lost)
	default:
		sides.against = s.output.Describe()
		sides.plan, err = s.compile(sources, previous)
	}
	if sides.plan == nil {
		return nil, err
	}
	s.progress.stage("comparing")
	d, err := compiler.Diff(s.ctx, sides.plan, sides.from)
	if err != nil {
		return nil, err
	}
	d.Against = sides.against
	return d, nil
}

// A comparison is the two sides of a diff. If either has errors, plan is that one.
type comparison struct {
	plan    *model.Plan
	from    *model.Tree // nil for the plan's previous output
	against string
}

// againstWholeFleet renders the sources in memory first, so that the diff shows the
// loss alone, and not what else has yet to be rendered.
func (s *session) againstWholeFleet(sources *model.Sources, previous *model.Tree, lost []string) (comparison, error) {
	against := "the fleet with " + strings.Join(lost, ", ")
	plan, err := s.compile(sources, previous)
	if err == nil {
		checks := s.options.Check
		s.options = s.plainOptions()
		s.options.Check = checks
		s.options.Rollout = false // the whole of the loss, and not its first step
		s.options.Without = lost
		plan, err = s.compile(sources, plan.Tree)
	}
	return comparison{plan: plan, against: against}, err
}

// plainOptions are the session's, less what the flags ask of this one render.
func (s *session) plainOptions() compiler.Options {
	opts := compiler.NewOptions(s.settings)
	opts.Dumps = s.options.Dumps
	opts.Now = s.options.Now
	opts.MaxAge = s.options.MaxAge
	opts.Strict = false // the warnings of a side that is only compared with stop nothing
	opts.Check = false
	opts.Preview = true
	return opts
}

// againstBase compiles both versions of the sources on the same output.
func (s *session) againstBase(sources *model.Sources, previous *model.Tree, ref string) (comparison, error) {
	base, err := s.loadBase(ref)
	if err != nil {
		return comparison{}, err
	}
	sides := comparison{from: &model.Tree{}, against: "the sources at " + ref}
	sides.plan, err = s.compile(sources, previous)
	if err != nil || base == nil {
		return sides, err
	}
	opts := s.plainOptions()
	opts.Only = s.options.Only
	basePlan, err := compiler.Compile(s.ctx, base, previous, opts)
	if errors.Is(err, compiler.ErrFailed) {
		isNoError := func(d *model.Diagnostic) bool { return d.Severity != model.Error }
		basePlan.Diagnostics = slices.DeleteFunc(basePlan.Diagnostics, isNoError)
		basePlan.Diagnostics.Errorf(model.Pos{}, "invalid-option", "--base: the sources at %s have errors", ref).
			Hintf("leave out --base to compare with the output")
	}
	if err != nil {
		return comparison{plan: basePlan, against: sides.against}, err
	}
	sides.from = basePlan.Tree
	if previous.Lock == nil {
		// With no output, the guard has nothing to judge and no decision has a cause.
		// Taking the base for rendered gives both, and is right if it changes no file.
		onBase, err := s.compile(sources, basePlan.Tree)
		if err == nil && onBase.Tree.Folders().Hash == sides.plan.Tree.Folders().Hash {
			sides.plan = onBase
		}
	}
	return sides, nil
}

// loadBase returns nil if the revision does not have the folder of the sources.
func (s *session) loadBase(ref string) (*model.Sources, error) {
	var err error
	reading := s.reading
	reading.Revision, err = s.output.Revision(s.ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	if _, err := fs.Stat(reading.Revision, cmp.Or(s.output.RepositoryPath(s.dir), ".")); errors.Is(err, fs.ErrNotExist) {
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
