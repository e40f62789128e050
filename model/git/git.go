// Package git runs the git command, for all of fleetc.
//
// A command acts on the repository of its folder, whatever the environment says. Only
// one that names a remote can open a connection, under the rules of package web.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/fleetc/fleetc/model/web"
)

var errNotInstalled = errors.New("the git command is needed for branches, revisions and remote bases, " +
	"and is not on the PATH")

// A Command is one run of git.
type Command struct {
	Dir    string
	Args   []string
	Config []string // key=value
	Stdin  string

	// Remote is the name or address that the command talks to. Without it, the command
	// cannot use the network, even for what a partial clone lacks.
	Remote    string
	PlainHTTP bool // allow it to any host
}

// A failure is a run of git that failed. Its text holds no credentials.
type failure struct {
	verb   string
	output string
}

func (e *failure) Error() string { return "git " + e.verb + ": " + e.output }

// Said reports whether err is a failure of git that mentions any of the phrases.
func Said(err error, phrases ...string) bool {
	failed, ok := errors.AsType[*failure](err)
	return ok && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(failed.output, phrase) })
}

// Run returns what the command prints, less the last line feed.
func (c Command) Run(ctx context.Context) (string, error) {
	stdout, _, err := c.RunWithWarnings(ctx)
	return stdout, err
}

// RunWithWarnings is Run that also returns the standard error.
func (c Command) RunWithWarnings(ctx context.Context) (stdout, stderr string, err error) {
	args := []string{"-C", c.Dir}
	for _, setting := range slices.Concat(c.Config, c.networkConfig(ctx)) {
		args = append(args, "-c", setting)
	}
	if c.Remote != "" {
		var cancel context.CancelFunc
		limit := c.timeLimit()
		ctx, cancel = context.WithTimeoutCause(ctx, limit, &failure{c.Args[0], "the server did not finish in " + limit.String()})
		defer cancel()
	}
	cmd := exec.CommandContext(ctx, "git", append(args, c.Args...)...)
	cmd.Env = c.environment()
	var out, messages bytes.Buffer
	cmd.Stdout = &out
	cmd.Stderr = &messages
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	// An interrupted git removes its lock files; a killed one does not.
	cmd.Cancel = func() error {
		if cmd.Process.Signal(os.Interrupt) != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	cmd.WaitDelay = 2 * time.Second

	err = cmd.Run()
	said := web.WithoutCredentials(strings.TrimSpace(messages.String()))
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a lingering ssh master or credential cache is no failure
		err = nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		err = errNotInstalled
	case c.Remote != "" && !c.PlainHTTP && strings.Contains(said, "transport 'http' not allowed"):
		err = web.ErrPlainHTTP
	default:
		err = &failure{c.Args[0], cmp.Or(said, err.Error())}
	}
	return strings.TrimSuffix(out.String(), "\n"), said, err
}

// redirecting are the variables that point git at another repository, as in a hook, or
// change what a path means. Those that carry settings stay: CI passes credentials in them.
var redirecting = []string{
	"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_CONFIG",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

func (c Command) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(redirecting, name)
	})
	// Messages are matched in English, and a look at the index must not rewrite it.
	env = append(env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1")
	if c.Remote == "" {
		// A partial clone would fetch what it lacks. Older gits know only the second.
		env = append(env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	}
	return env
}

// timeLimit is all that bounds SSH, where git does not notice silence.
func (c Command) timeLimit() time.Duration {
	if c.Args[0] == "ls-remote" {
		return 2 * web.Silence
	}
	return web.Longest
}

// networkConfig leaves the refusal of plain HTTP to git, which also meets it in a
// redirect or a submodule.
func (c Command) networkConfig(ctx context.Context) []string {
	if c.Remote == "" {
		return nil
	}
	config := []string{"http.lowSpeedLimit=1", fmt.Sprint("http.lowSpeedTime=", web.Silence.Seconds())}
	if !c.PlainHTTP && !c.isOnLoopback(ctx) {
		config = append(config, "protocol.http.allow=never")
	}
	return config
}

// isOnLoopback reports whether all the remote's addresses are this machine's, once git
// has rewritten them.
func (c Command) isOnLoopback(ctx context.Context) bool {
	ask := Command{Dir: c.Dir, Args: []string{"ls-remote", "--get-url", "--", c.Remote}}
	if c.Args[0] == "push" {
		ask.Args = []string{"remote", "get-url", "--push", "--all", "--", c.Remote}
	}
	addresses, err := ask.Run(ctx)
	return err == nil && !slices.ContainsFunc(strings.Split(addresses, "\n"), func(address string) bool {
		u, err := url.Parse(address)
		return err != nil || !web.IsLoopback(u.Hostname())
	})
}
