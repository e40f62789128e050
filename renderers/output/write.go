package output

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/directory"
	"github.com/fleetc/fleetc/renderers/gitbranch"
)

// ErrNoBranch is returned by Publish for an output that is a folder.
var ErrNoBranch = errors.New("the output is not on a branch")

// A Render makes the next output.
type Render struct {
	// Sources waits for the sources, which can so be read while the output is.
	Sources func() *model.Sources
	// Compile returns the next output, and a summary for a commit's message. It is
	// called again after a lost race to publish. Its error is returned as it is.
	Compile func(previous *model.Tree) (next *model.Tree, summary string, err error)
	// Progress may be nil.
	Progress func(done, total int)
}

// A Result says what became of a render.
type Result struct {
	Target  string // the folder, the branch, or REMOTE/BRANCH
	Changed bool
	Commit  string // the one that was made, if any
	// DraftOf names the published branch, if the folder only shows what that would become.
	DraftOf string
	// Superseded is set if nothing was published because the sources have moved on.
	Superseded bool
	Notes      model.Diagnostics
}

// Write renders to the folder, or as a commit to the local branch that the settings name.
// A published branch that they do not name is judged against, and the folder gets a draft.
func (o *Output) Write(ctx context.Context, render Render) (Result, error) {
	found, err := o.place()
	switch {
	case err != nil:
		return Result{}, err
	case found.published != nil:
		return o.writeFolder(ctx, DefaultName, found.published, render)
	case found.branch != "":
		return o.commit(ctx, render)
	default:
		return o.writeFolder(ctx, found.folder, nil, render)
	}
}

func (o *Output) writeFolder(ctx context.Context, folder string, published *model.Tree, render Render) (result Result, err error) {
	out, err := directory.Open(ctx, folder)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, out.Close()) }()

	previous := out.Tree()
	// Folders without a lock are someone else's, which the compiler must see to refuse.
	isOurs := previous.Lock != nil || isEmpty(previous)
	if published != nil && isOurs {
		previous = published
		result.DraftOf = o.Describe()
	} else if previous, err = o.orCommitted(ctx, folder, previous); err != nil {
		return result, err
	}
	next, _, err := render.Compile(previous)
	if err != nil {
		return result, err
	}
	if previous.Lock == nil { // a new output has pushed nothing
		if err := os.Remove(receiptIn(folder)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return result, err
		}
	}
	result.Target = folder
	result.Changed, err = out.Write(ctx, next, render.Progress)
	return result, err
}

func (o *Output) commit(ctx context.Context, render Render) (Result, error) {
	branch, err := o.branch(ctx)
	if err != nil {
		return Result{}, err
	}
	repository, _ := o.repository()
	var source *gitbranch.Source
	var sourceErr error
	var describing sync.WaitGroup
	describing.Go(func() { source, sourceErr = repository.Source(ctx, inputsOf(render.Sources())) })
	next, summary, err := render.Compile(branch.Tree())
	describing.Wait()

	// What is not checked out would explain the compiler's errors, so it comes first.
	if sourceErr == nil {
		sourceErr = source.Incomplete()
	}
	if sourceErr != nil {
		return Result{}, sourceErr
	}
	if err != nil {
		return Result{}, err
	}
	commit, err := branch.Commit(ctx, next, source.Message(summary, branch.SourceBranch()), render.Progress)
	return Result{Target: o.settings.Branch, Changed: commit != "", Commit: commit}, err
}

// Publish renders onto the tip of the remote's branch, and pushes one commit.
func (o *Output) Publish(ctx context.Context, render Render) (Result, error) {
	found, err := o.place()
	if err != nil {
		return Result{}, err
	}
	if found.branch == "" {
		return Result{}, ErrNoBranch
	}
	repository, err := o.repository()
	if err != nil {
		return Result{}, err
	}
	publication, err := repository.Publish(ctx, gitbranch.PublishOptions{
		Branch:       found.branch,
		Remote:       o.settings.Remote,
		SourceBranch: o.settings.SourceBranch,
		Inputs:       inputsOf(render.Sources()),
		Progress:     render.Progress,
	}, render.Compile)
	result := Result{
		Target:     o.settings.Remote + "/" + found.branch,
		Changed:    publication.Outcome == gitbranch.Published,
		Superseded: publication.Outcome == gitbranch.Superseded,
	}
	if result.Changed {
		result.Commit = publication.Commit
	}
	if publication.Note != "" {
		result.Notes.Notef(model.Pos{}, "publish", "%s", publication.Note)
	}
	return result, err
}

func inputsOf(sources *model.Sources) gitbranch.Inputs {
	return gitbranch.Inputs{Paths: sources.Paths, Reads: sources.Reads}
}
