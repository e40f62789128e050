package gitbranch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model/git"
)

// Fetch brings the remote-tracking ref of one branch up to date. A branch that
// the remote never had is no error; one that has vanished from it is. A shallow
// clone gets no more history than it needs, and a full clone stays full.
//
// Only after a fetch does the branch's tree show a forced push as a revert.
func (r *Repository) Fetch(ctx context.Context, remote, branch string) error {
	_, err := r.fetchOutput(ctx, remote, branch)
	return err
}

// fetchOutput is Fetch. It returns the remote's tip, or "" if it never had the branch.
func (r *Repository) fetchOutput(ctx context.Context, remote, branch string) (string, error) {
	if err := cmp.Or(r.checkRemote(remote), checkName("branch", branch)); err != nil {
		return "", err
	}
	// A publisher moves the branch first, so a record that is read before it is never ahead.
	recorded, err := r.remoteRefs(ctx, remote, recordRef(branch))
	if err != nil {
		return "", err
	}
	tip, err := r.fetchTip(ctx, remote, branch)
	if err != nil || tip == "" {
		return "", err
	}
	if err := r.fetchLastRender(ctx, remote, branch, tip); err != nil {
		return "", err
	}
	return tip, r.noticeForcedPush(ctx, remote, branch, tip, recorded[recordRef(branch)])
}

// fetchTip gets the tip of an output branch, and all its files.
func (r *Repository) fetchTip(ctx context.Context, remote, branch string) (string, error) {
	tip, err := r.fetchBranch(ctx, remote, branch)
	if err != nil {
		return "", err
	}
	if tip == "" {
		return "", r.refuseVanished(ctx, remote, branch)
	}
	return tip, r.fetchMissing(ctx, remote, tip)
}

// fetchBranch returns the remote's tip, or "" if it lacks the branch.
func (r *Repository) fetchBranch(ctx context.Context, remote, branch string) (string, error) {
	if err := r.checkRemote(remote); err != nil {
		return "", err
	}
	before, err := r.readTips(ctx, branch, remote)
	if err != nil {
		return "", err
	}
	var flags []string
	if before == (tips{}) { // later fetches stop at what is here, and so keep the history connected
		flags, err = r.firstDepth(ctx)
		if err != nil {
			return "", err
		}
	}
	err = r.fetch(ctx, remote, trackingSpec(remote, branch), flags...)
	if git.Said(err, "couldn't find remote ref") {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("cannot fetch branch %s from %s: %w", branch, remote, err)
	}
	after, err := r.readTips(ctx, branch, remote)
	if err == nil && after.tracking == "" { // git only warns when it declines to deepen a shallow boundary
		err = fmt.Errorf("git fetched branch %s from %s but did not record it; is the remote itself a shallow clone?", branch, remote)
	}
	return after.tracking, err
}

func trackingSpec(remote, branch string) string {
	return "+" + branchRef(branch) + ":" + trackingRef(remote, branch)
}

// firstDepth returns the flags with which a shallow clone stays shallow when it
// fetches a history that is new to it.
func (r *Repository) firstDepth(ctx context.Context) ([]string, error) {
	if shallow, err := r.isShallow(ctx); !shallow {
		return nil, err
	}
	return []string{"--depth=1"}, nil
}

func (r *Repository) isShallow(ctx context.Context) (bool, error) {
	answer, err := r.git(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true", err
}

// fetch gets a refspec, or several on a line each, and moves no other ref.
func (r *Repository) fetch(ctx context.Context, remote, refspecs string, flags ...string) error {
	// --no-filter has a partial clone get new commits whole. The empty --refmap
	// turns off the remote's configured refspecs.
	args := []string{
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head",
		"--no-auto-gc", "--no-filter", "--refmap=", "--stdin",
	}
	config := r.fallbackIdentity()
	if !strings.Contains(refspecs, ":") {
		// Told which commits are here, the remote would assume that their files are too.
		config = append(config, "fetch.negotiationAlgorithm=noop")
	}
	r.fetching.Lock()
	defer r.fetching.Unlock()
	_, err := r.run(ctx, git.Command{
		Args:   slices.Concat(args, flags, []string{"--", remote}),
		Config: config,
		Stdin:  refspecs + "\n",
		Remote: remote,
	})
	return err
}

// fetchMissing gets the files and folders of a commit that a partial clone lacks.
// Fetching the commit does not: git takes what is here, or is unchanged since, for complete.
func (r *Repository) fetchMissing(ctx context.Context, remote, commit string) error {
	partial := r.enabled("remote."+remote+".promisor") || r.config["extensions.partialclone"] == remote
	if remote == "" || !partial {
		return nil
	}
	list, err := r.git(ctx, "rev-list", "--objects", "--quiet", "--missing=print", "--no-walk", commit)
	if err != nil || list == "" {
		return err
	}
	// Each line is a question mark and an id. A folder comes with all that is in it.
	if err := r.fetch(ctx, remote, strings.ReplaceAll(list, "?", "")); err != nil {
		return fmt.Errorf("cannot fetch the files of commit %s, which this partial clone lacks: %w", short(commit), err)
	}
	return nil
}
