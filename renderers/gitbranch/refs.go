package gitbranch

import (
	"context"
	"fmt"
	"strings"

	"github.com/fleetc/fleetc/model/git"
)

// tips are the commits that a branch's two refs point at, or "" where absent.
type tips struct{ local, tracking string }

// readTips looks a branch up. remote may be empty.
func (r *Repository) readTips(ctx context.Context, branch, remote string) (t tips, err error) {
	if err := checkName("branch", branch); err != nil {
		return t, err
	}
	args := []string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)", branchRef(branch)}
	if remote != "" {
		if err := checkName("remote", remote); err != nil {
			return t, err
		}
		args = append(args, trackingRef(remote, branch))
	}
	list, warnings, err := git.Command{Dir: r.dir, Args: args}.RunWithWarnings(ctx)
	if err != nil {
		return t, err
	}
	if strings.Contains(warnings, "ignoring broken ref") {
		return t, fmt.Errorf("branch %s is damaged (%s); repair or delete it", branch, strings.TrimSpace(warnings))
	}
	for line := range strings.Lines(list) {
		switch fields := strings.Fields(line); {
		case fields[0] == branchRef(branch) && len(fields) > 2:
			return t, fmt.Errorf("branch %s is another name for %s; give that name instead", branch, fields[2])
		case fields[0] == branchRef(branch):
			t.local = fields[1]
		case fields[0] == trackingRef(remote, branch):
			t.tracking = fields[1]
		}
	}
	return t, nil
}

// isAncestor is also false where a shallow clone has too little history to tell.
func (r *Repository) isAncestor(ctx context.Context, older, newer string) bool {
	_, err := r.git(ctx, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

// moveRef moves a ref from one commit, or from "" for absent, to another. It
// fails if someone else has moved it. Once begun it is not cancelled, so that its
// error always tells what happened.
func (r *Repository) moveRef(ctx context.Context, ref, from, to string) error {
	if err := ctx.Err(); err != nil || from == to {
		return err
	}
	_, err := r.run(context.WithoutCancel(ctx), git.Command{
		Args:   []string{"update-ref", "-m", "fleetc render", ref, to, from},
		Config: r.fallbackIdentity(),
	})
	return err
}

// refuseCheckedOut fails if a work tree is on the branch: moving the branch
// would make every file there look modified.
func (r *Repository) refuseCheckedOut(ctx context.Context, branch string) error {
	list, err := r.git(ctx, "worktree", "list", "--porcelain")
	if err != nil {
		return err
	}
	var folder string
	for line := range strings.SplitSeq(list, "\n") {
		if path, ok := strings.CutPrefix(line, "worktree "); ok {
			folder = path
		} else if line == "branch "+branchRef(branch) {
			return fmt.Errorf("branch %s is checked out in %s; choose another branch, or switch that work tree to another", branch, folder)
		}
	}
	return nil
}
