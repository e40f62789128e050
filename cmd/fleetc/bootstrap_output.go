package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/compiler/source"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/directory"
	"github.com/fleetc/fleetc/renderers/gitbranch"
)

// locate fills in the URL, the branch and the folder.
func (b *bootstrap) locate(c *cli.Context) (err error) {
	repository, notInGit := b.repository()
	if b.url == "" {
		if err = notInGit; err == nil {
			b.url, err = repository.RemoteURL(b.ctx, b.settings.Remote)
		}
		if err != nil {
			return fmt.Errorf("without --url, the address is that of the git remote %s, but there is none in %s", b.settings.Remote, b.dir)
		}
	}
	if b.branch = b.settings.Branch; b.branch != "" {
		if c.IsSet("source-branch") {
			return usagef("--source-branch needs --out")
		}
		return nil
	}
	top, inGit := b.dir, notInGit == nil
	if inGit {
		top = repository.Root()
	}
	b.folder = folderWithin(top, b.settings.Out)
	// With nothing configured, the output is where the starter's workflows put it,
	// unless the default folder is committed.
	config, _ := source.LoadConfig(b.dir, source.Options{})
	if config.Out == "" && !c.IsSet("out") && !c.IsSet("source-branch") && (!inGit || !b.folderIsCommitted(repository)) {
		b.branch, b.folder, b.settings.Branch = defaultOut, "", defaultOut
		return nil
	}
	if b.branch = b.settings.SourceBranch; b.branch == "" && inGit {
		head, err := repository.Source(b.ctx, gitbranch.Inputs{})
		if err != nil {
			return err
		}
		b.branch = head.Branch
	}
	if b.branch == "" {
		return usagef("no branch is checked out: name the one that has %s with --source-branch", b.settings.Out)
	}
	return nil
}

func (b *bootstrap) folderIsCommitted(repository *gitbranch.Repository) bool {
	head, err := repository.Revision(b.ctx, "HEAD")
	if err == nil {
		_, err = fs.Stat(head, path.Join(b.folder, model.LockFile))
	}
	return err == nil
}

// folderWithin returns the slash-separated path from top to a folder that need not exist.
func folderWithin(top, folder string) string {
	var resolve func(string) string
	resolve = func(p string) string {
		if resolved, err := filepath.EvalSymlinks(p); err == nil || p == filepath.Dir(p) {
			return resolved
		}
		return filepath.Join(resolve(filepath.Dir(p)), filepath.Base(p))
	}
	top, _ = filepath.Abs(top)
	folder, _ = filepath.Abs(folder)
	within, _ := filepath.Rel(resolve(top), resolve(folder))
	return filepath.ToSlash(cmp.Or(within, folder))
}

// survey compiles the sources, if there are any. Only their errors are shown.
func (b *bootstrap) survey(named bool) error {
	previous, err := b.published()
	if err != nil {
		return err
	}
	b.settings.Observed = ""
	sources := b.load()()
	plan, err := b.compileUnobserved(sources, previous)
	// The working directory may be any folder, with any YAML in it.
	meant := sources.Config.Pos.File != nil || named && (len(sources.Documents) > 0 || sources.Diagnostics.Has(model.Error))
	switch {
	case err == nil:
		b.plan = plan
	case errors.Is(err, compiler.ErrFailed) && len(plan.Clusters) == 0 && !meant:
		return nil
	default:
		_, err = b.report(plan, err)
	}
	return err
}

// published returns the output so far, as far as this machine has it.
func (b *bootstrap) published() (*model.Tree, error) {
	if b.settings.Branch == "" {
		return directory.Read(b.ctx, b.settings.Out)
	}
	if _, notInGit := b.repository(); notInGit != nil {
		return &model.Tree{}, nil //nolint:nilerr // With --url, git is not needed.
	}
	branch, err := b.session.branch()
	if err != nil {
		return nil, err
	}
	if branch.Tree().Lock == nil {
		b.diags.Warnf(model.Pos{}, "no-history", "there is no output on a branch %s here, and clusters sync nothing until it is published", b.branch).
			Hintf("if the output is elsewhere, say so with --branch or --out")
	}
	return branch.Tree(), nil
}
