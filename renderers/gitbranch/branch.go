package gitbranch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/git"
	"github.com/fleetc/fleetc/renderers/gitbranch/internal/pack"
)

// A Branch is an output branch as it was when it was read, or after its last
// Commit. It is not safe for concurrent use, but its Tree is.
type Branch struct {
	repo     *Repository
	name     string
	local    string // the commit of the local ref, if there is one
	diverged bool   // it and the remote-tracking ref each have commits that the other lacks
	tip      *snapshot
}

// Branch reads the local branch of that name. It reads the remote-tracking ref
// instead if there is no local branch or if that lacks some of its commits, since what was
// published is what the clusters run. remote may be empty. Nothing is fetched.
func (r *Repository) Branch(ctx context.Context, name, remote string) (*Branch, error) {
	t, err := r.readTips(ctx, name, remote)
	if err != nil {
		return nil, err
	}
	b := &Branch{repo: r, name: name, local: t.local}
	tip := t.local
	label := name
	if t.tracking != "" && t.tracking != t.local {
		if t.local == "" || !r.isAncestor(ctx, t.tracking, t.local) {
			tip = t.tracking
			label = remote + "/" + name
			b.diverged = t.local != "" && !r.isAncestor(ctx, t.local, t.tracking)
		}
	}
	b.tip, err = r.readSnapshot(tip, label)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if dropped := r.dropped[t.tracking]; dropped != "" && tip == dropped {
		// The local branch is ahead only by what a forced push took back.
		b.diverged = true
		b.tip, err = r.readSnapshot(t.tracking, remote+"/"+name)
	}
	return b, err
}

// Exists reports whether the branch exists, locally or as a remote-tracking ref.
func (b *Branch) Exists() bool { return b.tip.commit != "" }

// Tree returns the output on the branch, which is empty if the branch does not
// exist. Its folders and files are read when they are asked for.
func (b *Branch) Tree() *model.Tree { return b.tip.tree }

// SourceBranch returns the branch that the output was last published from, or "".
func (b *Branch) SourceBranch() string { return b.tip.source }

// Commit puts tree on the local branch as one commit, and returns its id. If the
// branch already holds tree it makes none and returns "". The branch moves in one
// step or not at all, and not if it is checked out or has moved since it was read.
// progress may be nil; it counts new objects.
func (b *Branch) Commit(ctx context.Context, tree *model.Tree, message string, progress func(done, total int)) (commit string, err error) {
	if b.diverged {
		return "", fmt.Errorf("the local branch %[1]s has commits that %[2]s lacks, and the clusters follow that; "+
			"to drop them, run git branch --delete --force %[1]s", b.name, strings.TrimSuffix(b.tip.tree.Location, ":"))
	}
	var next *update
	var both errgroup.Group
	both.Go(func() error { return b.repo.refuseCheckedOut(ctx, b.name) })
	both.Go(func() (err error) {
		next, err = b.repo.planUpdate(ctx, b.tip, tree)
		return err
	})
	if err := both.Wait(); err != nil {
		return "", err
	}
	// After a revert even an empty commit says something: that renders go on.
	endsRevert := b.tip.tree.Reverted != "" && isRender(message)
	if next.root != b.tip.root || endsRevert {
		commit, err = b.repo.store(ctx, b.tip, next, message, progress)
		if err != nil {
			return "", err
		}
	}
	tip := cmp.Or(commit, b.tip.commit)
	err = b.repo.moveRef(ctx, branchRef(b.name), b.local, tip)
	if git.Said(err, "but expected", "reference already exists") {
		return "", fmt.Errorf("branch %s moved during the render and was left alone; render again", b.name)
	}
	if err != nil {
		return "", err
	}
	b.local = tip
	if commit != "" {
		b.tip = next.snapshot(commit, b.name+":", b.tip.source)
	}
	return commit, nil
}

// store writes an update's objects and a commit of them, which no ref points at yet.
func (r *Repository) store(
	ctx context.Context, parent *snapshot, next *update, message string, progress func(done, total int),
) (string, error) {
	if err := pack.Write(ctx, r.objects.PackDir(), next.families, progress); err != nil {
		return "", fmt.Errorf("cannot store the output in the repository: %w", err)
	}
	args := []string{"commit-tree", next.root.String()}
	if parent.commit != "" {
		args = append(args, "-p", parent.commit)
	}
	if r.enabled("commit.gpgsign") { // commit-tree does not look at this setting
		args = append(args, "-S")
	}
	commit, err := r.run(ctx, git.Command{
		Args:   args,
		Config: append(r.fallbackIdentity(), "i18n.commitEncoding=UTF-8"),
		Stdin:  cmp.Or(strings.TrimSpace(message), "Render") + "\n",
	})
	return commit, err
}

// fallbackIdentity fills in what git's configuration lacks, as on a CI runner.
// The GIT_AUTHOR and GIT_COMMITTER variables still win over it.
func (r *Repository) fallbackIdentity() (config []string) {
	if r.config["user.name"] == "" {
		config = append(config, "user.name=fleetc")
	}
	if r.config["user.email"] == "" && os.Getenv("EMAIL") == "" {
		config = append(config, "user.email=fleetc@localhost")
	}
	return config
}
