package gitbranch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/git"
	"github.com/fleetc/fleetc/model/web"
)

// PublishOptions say what Publish pushes, and where.
type PublishOptions struct {
	Branch string
	Remote string // empty means origin
	// SourceBranch is the branch of Remote whose tip HEAD must be. Empty means
	// HEAD's upstream, which must then be the branch that the output is published
	// from. For a detached HEAD it means that branch.
	SourceBranch string
	// Inputs are the files that must be committed and checked out.
	Inputs Inputs
	// Progress may be nil. It counts the new objects of each attempt.
	Progress func(done, total int)
}

// An Outcome is how a Publish ended.
type Outcome string

// The outcomes. None of them is a failure.
const (
	Published  Outcome = "published"  // the remote branch has a new commit
	Unchanged  Outcome = "unchanged"  // it already held this output
	Superseded Outcome = "superseded" // HEAD is not the tip of the source branch, so nothing was pushed
)

// A Publication is the result of Publish.
type Publication struct {
	Outcome Outcome
	Commit  string // the tip of the remote branch as last seen; empty if it has none
	// Note is for the user, or empty: why the run stepped aside, or a line on each
	// ref that could not be made to follow the branch.
	Note string
}

const maxAttempts = 20

// lostRace is what a server says while another push holds the ref.
var lostRace = []string{"cannot lock ref", "failed to update ref"}

// Publish fetches a branch, calls compile with the output at its tip, and pushes
// what that returns as one commit, with the summary as the body of its message.
// It never forces: when another publisher was quicker it starts again, so compile
// may be called several times, or not at all. An error from compile is returned
// as it is.
//
// It refuses inputs that differ from HEAD, and steps aside unless HEAD is the tip
// of the remote's source branch, so that an old run cannot undo a newer one. The
// commit records that branch, and another is refused unless the options name it.
//
// It also points refs/fleetc/published/BRANCH on the remote at the commit, by which
// any clone can tell that the branch was deleted or forced back.
func (r *Repository) Publish(
	ctx context.Context,
	options PublishOptions,
	compile func(previous *model.Tree) (next *model.Tree, summary string, err error),
) (Publication, error) {
	options.Remote = cmp.Or(options.Remote, "origin")
	p := &publisher{repo: r, PublishOptions: options, compile: compile}
	if err := p.prepare(ctx); err != nil {
		return Publication{}, err
	}
	tip, err := r.fetchOutput(ctx, p.Remote, p.Branch)
	if err != nil {
		return Publication{}, err
	}
	for attempt := 1; ; attempt++ {
		result, err := p.attempt(ctx, tip)
		if rejected, ok := errors.AsType[*rejection](err); ok {
			tip, err = p.afterRejection(ctx, rejected, tip, attempt)
			if err == nil && tip != rejected.commit {
				continue
			}
			result = Publication{Outcome: Published, Commit: tip} // unless err is set, only the reply was lost
		}
		if err != nil {
			return Publication{}, err
		}
		if result.Outcome != Superseded && result.Commit != "" {
			local := p.follow(context.WithoutCancel(ctx), result.Commit)
			result.Note = strings.TrimSpace(local + "\n" + r.record(ctx, p.Remote, p.Branch, result))
		}
		return result, nil
	}
}

type publisher struct {
	repo *Repository
	PublishOptions
	compile func(*model.Tree) (*model.Tree, string, error)
	source  *Source
	from    sourceBranch
	dropped string // the render that a forced push took back, if this run goes on after one
}

// A rejection is a push that failed, for a reason yet to be found out.
type rejection struct {
	error
	commit string
}

// prepare makes the checks that need no network.
func (p *publisher) prepare(ctx context.Context) (err error) {
	if err := cmp.Or(checkName("branch", p.Branch), p.repo.checkRemote(p.Remote)); err != nil {
		return err
	}
	if err := p.repo.refuseCheckedOut(ctx, p.Branch); err != nil {
		return err
	}
	p.source, err = p.repo.Source(ctx, p.Inputs)
	if err != nil {
		return err
	}
	switch {
	case p.source.commit == "":
		return errors.New("the source has no commit yet; commit and push it before publishing")
	case len(p.source.uncommitted) > 0:
		return fmt.Errorf("only committed source is published, and these files are not: %s; commit or remove them", quoted(p.source.uncommitted))
	}
	if err := p.source.Incomplete(); err != nil {
		return err
	}
	p.from = sourceBranch{remote: p.Remote, name: p.SourceBranch, named: true}
	if p.SourceBranch == "" {
		p.from, err = p.repo.upstream(ctx, p.Remote)
	}
	return err
}

// settleSource holds HEAD's branch to the one that the output is published from. It
// reports whether the user has named another, which the output must then record.
func (p *publisher) settleSource(ctx context.Context, parent *snapshot) (switched bool, err error) {
	p.from.name = cmp.Or(p.from.name, parent.source)
	switch {
	case p.from.name == "":
		return false, errDetached
	case p.from.name == p.Branch && p.from.remote == p.Remote:
		return false, fmt.Errorf("branch %s holds the source; publish to another", p.Branch)
	}
	if err := checkName("branch", p.from.name); err != nil || parent.tree.Lock == nil {
		return false, err
	}
	err = p.repo.checkSourceBranch(ctx, p.from, parent.source)
	if _, isOther := errors.AsType[*otherSourceError](err); isOther && p.from.named {
		return true, nil
	}
	return parent.source != "" && parent.source != p.from.name, err
}

// attempt compiles against tip and pushes the result.
func (p *publisher) attempt(ctx context.Context, tip string) (Publication, error) {
	parent, err := p.repo.readSnapshot(tip, p.Remote+"/"+p.Branch)
	if err != nil {
		return Publication{}, err
	}
	p.dropped = p.repo.dropped[tip]
	switched, err := p.settleSource(ctx, parent)
	if err != nil {
		return Publication{}, err
	}
	// This look comes after the fetch, so tip cannot stem from a newer source. An
	// old source compiled against such an output would raise false alarms.
	if note, err := p.superseded(ctx); err != nil || note != "" {
		return Publication{Outcome: Superseded, Commit: tip, Note: note}, err
	}
	// Even an empty commit can say something: that renders go on, or from which branch.
	commit, err := p.build(ctx, parent, switched || parent.tree.Reverted != "")
	if err != nil || commit == "" {
		return Publication{Outcome: Unchanged, Commit: tip}, err
	}
	if note, err := p.superseded(ctx); err != nil || note != "" {
		return Publication{Outcome: Superseded, Commit: tip, Note: note}, err
	}
	if err := p.repo.push(ctx, p.Remote, commit+":"+branchRef(p.Branch)); err != nil {
		return Publication{}, &rejection{err, commit}
	}
	return Publication{Outcome: Published, Commit: commit}, nil
}

// build returns a commit of the new output, or "" if none is needed.
func (p *publisher) build(ctx context.Context, parent *snapshot, evenIfEmpty bool) (commit string, err error) {
	tree, summary, err := p.compile(parent.tree)
	if err != nil {
		return "", err
	}
	next, err := p.repo.planUpdate(ctx, parent, tree)
	if err != nil || (next.root == parent.root && !evenIfEmpty) {
		return "", err
	}
	return p.repo.store(ctx, parent, next, p.source.Message(summary, p.from.name), p.Progress)
}

// superseded says why this run must step aside, or returns "".
func (p *publisher) superseded(ctx context.Context) (note string, err error) {
	ids, err := p.repo.remoteRefs(ctx, p.from.remote, branchRef(p.from.name))
	tip := ids[branchRef(p.from.name)]
	if err != nil || tip == p.source.commit {
		return "", err
	}
	if tip == "" {
		return "", fmt.Errorf("%s has no source branch %s; push it, or name the right one with --source-branch",
			web.WithoutCredentials(p.from.remote), p.from.name)
	}
	if p.repo.isAncestor(ctx, tip, p.source.commit) {
		return "", fmt.Errorf("HEAD has commits that %s/%s lacks, and only its tip is published; push or merge them first",
			web.WithoutCredentials(p.from.remote), p.from.name)
	}
	return fmt.Sprintf("nothing was published: HEAD is %s, but %s/%s is at %s, and only its tip is published",
		short(p.source.commit), web.WithoutCredentials(p.from.remote), p.from.name, short(tip)), nil
}

// afterRejection returns the tip to try again from. Servers word a lost race in
// many ways, so it is told from a refusal by whether the branch has moved.
func (p *publisher) afterRejection(ctx context.Context, rejected *rejection, tried string, attempt int) (string, error) {
	select {
	case <-ctx.Done():
		return "", fmt.Errorf("%w while pushing; branch %s of %s has either the whole commit or none of it", ctx.Err(), p.Branch, p.Remote)
	case <-time.After(rand.N(time.Duration(attempt) * 50 * time.Millisecond)): // so that rivals fall out of step
	}
	tip, err := p.repo.fetchOutput(ctx, p.Remote, p.Branch)
	// A rival that holds the ref's lock may not have moved it yet.
	contended := attempt < 4 && git.Said(rejected.error, lostRace...)
	switch {
	case err != nil:
		return "", errors.Join(fmt.Errorf("cannot push branch %s to %s: %w", p.Branch, p.Remote, rejected.error), err)
	case tip == tried && !contended:
		return "", fmt.Errorf("the push of branch %s to %s was refused; "+
			"check the permission to write, and the branch's protection and hooks: %w", p.Branch, p.Remote, rejected.error)
	case attempt == maxAttempts && tip != rejected.commit:
		return "", fmt.Errorf("gave up after %d pushes, because others kept moving branch %s of %s; "+
			"run one publisher at a time", attempt, p.Branch, p.Remote)
	}
	return tip, nil
}

// follow moves this clone's refs to what is published, where that loses nothing,
// and otherwise says why not. The clusters do not depend on it, so it cannot fail.
func (p *publisher) follow(ctx context.Context, commit string) (note string) {
	t, err := p.repo.readTips(ctx, p.Branch, p.Remote)
	if err == nil { // git push skips this in a clone of a single branch
		err = p.repo.moveRef(ctx, trackingRef(p.Remote, p.Branch), t.tracking, commit)
	}
	if err == nil && t.local != "" && !p.wasPublished(ctx, t.local, commit) {
		return fmt.Sprintf("the local branch %[1]s has commits that were never published, and was left alone; "+
			"to drop them, run git branch --force %[1]s %[2]s/%[1]s", p.Branch, p.Remote)
	}
	if err == nil {
		err = p.repo.moveRef(ctx, branchRef(p.Branch), t.local, commit)
	}
	if err != nil {
		return fmt.Sprintf("the local branch %s was not updated: %v", p.Branch, err)
	}
	return ""
}

func (p *publisher) wasPublished(ctx context.Context, local, tip string) bool {
	takenBack := p.dropped != "" && p.repo.isAncestor(ctx, local, p.dropped)
	return takenBack || p.repo.isAncestor(ctx, local, tip) || p.repo.sameTree(local, tip)
}

func (r *Repository) sameTree(a, b string) bool {
	first, firstErr := r.objects.Commit(a)
	second, secondErr := r.objects.Commit(b)
	return firstErr == nil && secondErr == nil && first.Tree == second.Tree
}
