package gitbranch

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model/git"
	"github.com/fleetc/fleetc/model/web"
)

// HasRemote reports whether the repository has a remote of that name.
func (r *Repository) HasRemote(remote string) bool { return r.config["remote."+remote+".url"] != "" }

func (r *Repository) checkRemote(remote string) error {
	if err := checkName("remote", remote); err != nil {
		return err
	}
	if !r.HasRemote(remote) {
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
	return web.WithoutCredentials(address), err
}

// remoteRefs asks a remote which of the refs it has, and fetches nothing. It returns
// their ids by their full names.
func (r *Repository) remoteRefs(ctx context.Context, remote string, refs ...string) (map[string]string, error) {
	args := []string{"ls-remote"}
	if len(refs) == 1 && strings.HasPrefix(refs[0], branchRef("")) {
		args = append(args, "--heads") // spares listing a forge's ref for each pull request
	}
	list, err := r.run(ctx, git.Command{Args: slices.Concat(args, []string{"--", remote}, refs), Remote: remote})
	if err != nil {
		return nil, fmt.Errorf("cannot look up %s on %s: %w", refs[0], web.WithoutCredentials(remote), err)
	}
	ids := map[string]string{}
	for line := range strings.SplitSeq(list, "\n") {
		id, ref, _ := strings.Cut(line, "\t")
		ids[ref] = id
	}
	return ids, nil
}

// push updates one ref of a remote.
func (r *Repository) push(ctx context.Context, remote, refspec string) error {
	_, err := r.run(ctx, git.Command{
		Args:   []string{"push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", remote, refspec},
		Config: append(r.fallbackIdentity(), "advice.pushUpdateRejected=false"),
		Remote: remote,
	})
	return err
}
