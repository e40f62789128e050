package gitbranch

import (
	"context"
	"errors"
	"fmt"

	"github.com/fleetc/fleetc/model/git"
	"github.com/fleetc/fleetc/renderers/gitbranch/internal/odb"
)

// recordRef names the ref on a remote that points at the last commit published to a
// branch. It outlives the branch, and so tells a fresh clone that the branch was
// deleted, and not that it is yet to be made. It also shows a forced push. Clones do not fetch it.
func recordRef(branch string) string { return "refs/fleetc/published/" + branch }

// recordSpec fetches the record, to a ref that only keeps its commits in the clone.
func recordSpec(remote, branch string) string {
	return "+" + recordRef(branch) + ":refs/fleetc/remotes/" + remote + "/" + branch
}

// noticeForcedPush remembers if the recorded commit is no longer on the branch. One
// that is merely behind, as after a run that was killed, means nothing.
func (r *Repository) noticeForcedPush(ctx context.Context, remote, branch, tip, recorded string) error {
	if recorded == "" || recorded == tip {
		return nil
	}
	if _, err := r.objects.Commit(recorded); errors.Is(err, odb.ErrMissing) {
		if _, err := r.fetchFixed(ctx, remote, recorded, recordSpec(remote, branch), recorded); err != nil {
			return err
		}
	}
	both := history{remote, []string{tip, recorded}, []string{trackingSpec(remote, branch), recordSpec(remote, branch)}}
	for _, err := range r.deepening(ctx, both) {
		if err != nil || r.isAncestor(ctx, recorded, tip) {
			return err
		}
		if _, apart := r.git(ctx, "merge-base", recorded, tip); apart == nil {
			break // they meet below the record, so more history would change nothing
		}
	}
	r.dropped[tip] = recorded
	return r.fetchMissing(ctx, remote, recorded)
}

// record points the remote's record at the tip of a publication, and otherwise says
// why not. It is a push of its own, since a server may refuse refs that it does not
// know, and the clusters do not depend on it.
func (r *Repository) record(ctx context.Context, remote, branch string, result Publication) (note string) {
	ref := recordRef(branch)
	if result.Outcome == Unchanged {
		recorded, err := r.remoteRefs(ctx, remote, ref)
		if err == nil && recorded[ref] == result.Commit {
			return ""
		}
	}
	pushErr := r.push(ctx, remote, "+"+result.Commit+":"+ref)
	if pushErr == nil || git.Said(pushErr, lostRace...) {
		return ""
	}
	return fmt.Sprintf("%s did not take %s, so fleetc would not notice if branch %s were deleted or forced back: %v",
		remote, ref, branch, pushErr)
}

// refuseVanished fails if a branch that the remote lacks is known to have been there.
func (r *Repository) refuseVanished(ctx context.Context, remote, branch string) error {
	here, err := r.readTips(ctx, branch, remote)
	if err != nil {
		return err
	}
	ref := recordRef(branch)
	recorded, err := r.remoteRefs(ctx, remote, ref, branchRef(branch))
	if err != nil {
		return err
	}
	if recorded[branchRef(branch)] != "" && here.tracking == "" {
		return nil // another publisher has just made it
	}
	restore := fmt.Sprintf("git push %s %s:%s", remote, trackingRef(remote, branch), branchRef(branch))
	afresh := fmt.Sprintf("git branch --delete --remotes %s/%s", remote, branch)
	switch {
	case recorded[ref] != "":
		restore = fmt.Sprintf("git fetch %s %s && git push %[1]s FETCH_HEAD:%[3]s", remote, ref, branchRef(branch))
		if here.tracking == "" {
			afresh = fmt.Sprintf("git push %s :%s", remote, ref)
		} else {
			afresh += fmt.Sprintf(" && git push %s :%s", remote, ref)
		}
	case here.tracking == "":
		return nil
	}
	return fmt.Errorf("branch %s is gone from %s, and its lock with it\n"+
		"  to restore it: %s\n"+
		"  to start afresh, with no guard on what that removes from the clusters: %s", branch, remote, restore, afresh)
}
