package main

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/directory"
	"github.com/fleetc/fleetc/renderers/gitbranch"
	"github.com/fleetc/fleetc/renderers/reports"
)

func renderCommand() *cli.Command {
	return &cli.Command{
		Name: "render", ArgsUsage: "[DIR]", Usage: "compile, and write a folder for each cluster",
		Description: "Writes to a folder, or as one commit to a git branch. After any error nothing\n" +
			"is written. What a cluster would refuse is an error, and a change that could\n" +
			"destroy something needs approval.\n\n" +
			"Examples:\n" +
			"  fleetc render fleet --out rendered\n" +
			"  fleetc render --branch rendered --push\n" +
			"  fleetc render --cluster paris | kubectl diff -f -",
		Flags: compileFlags(
			&cli.StringFlag{Name: "cluster", Usage: "print the objects of cluster `NAME`, and write nothing"},
			switchFlag("", "push", "fetch the branch, check the change against its tip, and push one commit"),
			&cli.StringFlag{
				Name: "source-branch", DefaultText: "HEAD's upstream",
				Usage: "with --push, step aside unless HEAD is the tip of the remote's branch `NAME`",
			},
		),
		Action: withSession(render),
	}
}

func render(c *cli.Context, s *session) error {
	switch push := c.Bool("push"); {
	case push && (s.settings.Branch == "" || c.IsSet("cluster")):
		return usagef("--push needs --branch, and excludes --cluster")
	case push:
		s.reading.CheckHelm = s.options.Check
		return s.publish()
	case c.IsSet("source-branch"):
		return usagef("--source-branch needs --push")
	case c.IsSet("cluster"):
		return s.printCluster(c.String("cluster"))
	case s.settings.Branch != "":
		return s.commit()
	default:
		return s.writeFolder()
	}
}

func (s *session) printCluster(name string) error {
	plan, err := s.preview()
	if err != nil {
		return err
	}
	cluster, err := findCluster(plan, name)
	if err != nil {
		return err
	}
	return reports.Manifests(s.stdout, plan, cluster)
}

// summarise compiles for writing, and sums up the change.
func (s *session) summarise(sources *model.Sources, previous *model.Tree) (*model.Plan, string, error) {
	plan, err := s.compile(sources, previous)
	if err != nil {
		return plan, "", err
	}
	summary, err := reports.Summary(plan)
	s.progress.stage("writing")
	return plan, summary, err
}

// done prints the outcome, and the summary's first line.
func (s *session) done(outcome, summary string) error {
	s.progress.stop()
	counts, _, _ := strings.Cut(summary, "\n")
	_, err := fmt.Fprintf(s.stdout, "%s: %s\n", reports.Inert(outcome), counts)
	return err
}

func (s *session) writeFolder() (err error) {
	loaded := s.load()
	out, err := directory.Open(s.ctx, s.settings.Out)
	sources := loaded()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	plan, summary, err := s.summarise(sources, out.Tree())
	_, err = s.report(plan, err)
	if err != nil {
		return err
	}
	changed, err := out.Write(s.ctx, plan.Tree, s.progress.count)
	switch {
	case err != nil:
		return err
	case changed:
		return s.done("Wrote "+s.settings.Out, summary)
	default:
		return s.done(s.settings.Out+" is up to date", summary)
	}
}

func (s *session) commit() error {
	loaded := s.load()
	branch, err := s.branch()
	sources := loaded()
	if err != nil {
		return err
	}
	s.warnIfDiverged(branch, sources)
	repository, _ := s.repository()
	describe := sync.OnceValues(func() (*gitbranch.Source, error) { return repository.Source(s.ctx, inputsOf(sources)) })
	go describe() //nolint:errcheck // It is started here to run beside the compiler, and read below.

	plan, summary, err := s.summarise(sources, branch.Tree())
	from, describeErr := describe()
	if describeErr == nil {
		describeErr = from.Incomplete()
	}
	if describeErr != nil {
		return describeErr
	}
	_, err = s.report(plan, err)
	if err != nil {
		return err
	}
	commit, err := branch.Commit(s.ctx, plan.Tree, from.Message(summary), s.progress.count)
	switch {
	case err != nil:
		return err
	case commit == "":
		return s.done(s.settings.Branch+" is up to date", summary)
	default:
		return s.done(fmt.Sprintf("Committed %.12s to %s", commit, s.settings.Branch), summary)
	}
}

func inputsOf(sources *model.Sources) gitbranch.Inputs {
	return gitbranch.Inputs{Paths: sources.Paths, Reads: sources.Reads}
}

// publish prints the diagnostics of the last attempt only: after a lost race, those
// before were about another tip.
func (s *session) publish() error {
	s.fetch = true // for the refs that apps name
	loaded := s.load()
	repository, err := s.repository()
	sources := loaded()
	if err != nil {
		return err
	}
	options := gitbranch.PublishOptions{
		Branch:       s.settings.Branch,
		Remote:       s.settings.Remote,
		SourceBranch: s.settings.SourceBranch,
		Inputs:       inputsOf(sources),
		Overwrite:    s.options.Overwrite,
		Progress:     s.progress.count,
	}
	var plan *model.Plan
	var summary string
	s.progress.stage("fetching")
	result, err := repository.Publish(s.ctx, options, func(previous *model.Tree) (_ *model.Tree, _ string, err error) {
		plan, summary, err = s.summarise(sources, previous)
		if err != nil {
			return nil, "", err
		}
		return plan.Tree, summary, nil
	})
	if revert, ok := errors.AsType[*gitbranch.RevertError](err); ok {
		plan = &model.Plan{Diagnostics: s.describeRevert(revert)}
		err = compiler.ErrFailed
	}
	_, err = s.report(plan, err)
	if err != nil {
		return err
	}
	s.progress.stop()
	var notes model.Diagnostics
	if result.Note != "" {
		notes.Notef(model.Pos{}, "publish", "%s", result.Note)
	}
	if err := printDiagnostics(s.stderr, notes); err != nil {
		return err
	}
	switch target := s.settings.Remote + "/" + s.settings.Branch; result.Outcome {
	case gitbranch.Published:
		return s.done(fmt.Sprintf("Pushed %.12s to %s", result.Commit, target), summary)
	case gitbranch.Unchanged:
		return s.done(target+" is up to date", summary)
	default:
		return s.done("Pushed nothing", "the source branch has moved on")
	}
}
