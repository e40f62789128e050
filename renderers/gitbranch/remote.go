package gitbranch

import (
	"context"
	"fmt"
	"net/url"
	"strings"
)

func (r *Repository) checkRemote(remote string) error {
	if err := checkName("remote", remote); err != nil {
		return err
	}
	if r.config["remote."+remote+".url"] == "" {
		return fmt.Errorf("the repository has no remote named %s; add it with git remote add, or name another", remote)
	}
	return nil
}

// RemoteURL returns the address of a remote, without any credentials in it. An
// ssh address keeps its user name, which is no secret and is needed to connect.
func (r *Repository) RemoteURL(ctx context.Context, remote string) (string, error) {
	if err := r.checkRemote(remote); err != nil {
		return "", err
	}
	address, err := r.git(ctx, "remote", "get-url", "--", remote)
	if u, malformed := url.Parse(address); malformed == nil && strings.Contains(u.Scheme, "ssh") && u.User != nil {
		u.User = url.User(u.User.Username())
		return u.String(), nil
	}
	return redact(address), err
}

// Fetch brings the remote-tracking ref of one branch up to date. A branch that
// the remote never had is no error; one that has vanished from it is. A shallow
// clone gets no more history than it needs, and a full clone stays full.
func (r *Repository) Fetch(ctx context.Context, remote, branch string) error {
	_, err := r.fetch(ctx, remote, branch)
	return err
}

// fetch returns the remote's tip, or "" if it lacks the branch.
func (r *Repository) fetch(ctx context.Context, remote, branch string) (string, error) {
	if err := r.checkRemote(remote); err != nil {
		return "", err
	}
	before, err := r.readTips(ctx, branch, remote)
	if err != nil {
		return "", err
	}
	// --no-filter has a partial clone get this branch whole. The empty --refmap
	// keeps the remote's configured refspecs from moving any other ref.
	args := []string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc", "--no-filter", "--refmap="}
	if before == (tips{}) { // later fetches stop at what is here, and so keep the history connected
		if shallow, err := r.git(ctx, "rev-parse", "--is-shallow-repository"); err != nil {
			return "", err
		} else if shallow == "true" {
			args = append(args, "--depth=1")
		}
	}
	args = append(args, "--", remote, "+"+branchRef(branch)+":"+trackingRef(remote, branch))
	_, _, err = r.run(ctx, command{args: args, config: r.fallbackIdentity(), network: true})
	switch absent := gitSaid(err, "couldn't find remote ref"); {
	case absent && before.tracking == "":
		return "", nil
	case absent:
		return "", fmt.Errorf("branch %[1]s is gone from %[2]s, and its lock with it; restore it with git push %[2]s %[3]s:%[4]s, "+
			"or start afresh after git branch --delete --remotes %[2]s/%[1]s", branch, remote, trackingRef(remote, branch), branchRef(branch))
	case err != nil:
		return "", fmt.Errorf("cannot fetch branch %s from %s: %w", branch, remote, err)
	}
	after, err := r.readTips(ctx, branch, remote)
	if err == nil && after.tracking == "" { // git only warns when it declines to deepen a shallow boundary
		err = fmt.Errorf("git fetched branch %s from %s but did not record it; is the remote itself a shallow clone?", branch, remote)
	}
	return after.tracking, err
}

// remoteTip asks a remote where a branch is, and fetches nothing.
func (r *Repository) remoteTip(ctx context.Context, remote, branch string) (string, error) {
	list, _, err := r.run(ctx, command{args: []string{"ls-remote", "--heads", "--", remote, branchRef(branch)}, network: true})
	if err != nil {
		return "", fmt.Errorf("cannot look up branch %s on %s: %w", branch, redact(remote), err)
	}
	for line := range strings.SplitSeq(list, "\n") {
		if commit, ref, _ := strings.Cut(line, "\t"); ref == branchRef(branch) {
			return commit, nil
		}
	}
	return "", fmt.Errorf("%s has no source branch %s; push it, or name the right one with --source-branch", redact(remote), branch)
}

// push offers a commit as the next of a branch. It never forces.
func (r *Repository) push(ctx context.Context, remote, branch, commit string) error {
	_, _, err := r.run(ctx, command{
		args:    []string{"push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", remote, commit + ":" + branchRef(branch)},
		config:  append(r.fallbackIdentity(), "advice.pushUpdateRejected=false"),
		network: true,
	})
	return err
}
