package gitbranch

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/fleetc/fleetc/model/git"
	"github.com/fleetc/fleetc/model/web"
)

// git runs a command that must stay off the network, and returns its output.
func (r *Repository) git(ctx context.Context, args ...string) (string, error) {
	return r.run(ctx, git.Command{Args: args})
}

func (r *Repository) run(ctx context.Context, c git.Command) (string, error) {
	c.Dir = r.dir
	c.PlainHTTP = r.PlainHTTP
	return c.Run(ctx)
}

// checkName refuses what git would not take for the name of a branch or remote,
// or would take for an option, a pattern or a refspec.
func checkName(what, name string) error {
	if name == "HEAD" || strings.HasPrefix(name, "-") || plumbing.NewBranchReferenceName(name).Validate() != nil {
		return fmt.Errorf("%q cannot be the name of a git %s", web.WithoutCredentials(name), what)
	}
	return nil
}

func branchRef(branch string) string { return "refs/heads/" + branch }

func trackingRef(remote, branch string) string { return "refs/remotes/" + remote + "/" + branch }
