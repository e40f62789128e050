package observe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/fleetc/fleetc/model/secret"
)

// A kubectl runs the program against one cluster.
type kubectl struct{ program, context, cache string }

func (k kubectl) run(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	// Joined to its flag, a context's name cannot be taken for an option.
	cmd := exec.CommandContext(ctx, k.program, append(args, "--context="+k.context, "--cache-dir="+k.cache)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second // a credential plugin may outlive kubectl, and hold its pipes
	err := cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return stdout.Bytes(), nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case exited:
		return nil, &kubectlError{exit, stderr.String()}
	default:
		return nil, fmt.Errorf("cannot run kubectl: %w", err)
	}
}

// A kubectlError is a run that failed.
type kubectlError struct {
	exit   *exec.ExitError
	stderr string
}

// Error returns the gist of what kubectl said, on one line, without credentials.
func (e *kubectlError) Error() string {
	const shown = 2
	const width = 300
	logLine := regexp.MustCompile(`^[IWEF]\d{4} [\d:.]+ +\d+ \S+\] `)
	var said, logged []string
	for line := range strings.Lines(secret.Redactor{}.Message(e.stderr)) {
		lines := &said
		if logLine.MatchString(line) {
			lines = &logged
			line = logLine.ReplaceAllString(line, "")
		}
		line = strings.TrimSpace(strings.Join(strings.FieldsFunc(line, unprintable), " "))
		if line != "" && !slices.Contains(*lines, line) {
			*lines = append(*lines, line)
		}
	}
	if len(said) == 0 {
		said = logged
	}
	switch {
	case len(said) == 0:
		return "kubectl: " + e.exit.Error()
	case len(said) > shown:
		said = append(said[:shown], "and more")
	}
	for i, line := range said {
		said[i] = fmt.Sprintf("%.*s", width, redact(line))
	}
	return "kubectl: " + strings.Join(said, "; ")
}

func unprintable(r rune) bool { return !unicode.IsPrint(r) }

// redact hides what looks like a token, and an object that is quoted whole. Credential
// plugins write to kubectl's standard error, and their secrets are in no source that
// the redactor could know.
func redact(line string) string {
	for _, pattern := range []string{
		`(?i)(\b(?:bearer|basic) )\S{8,}`,
		`(?i)((?:token|password|secret|key|signature|credential)"?(?:=|: ?"|: ))[^\s"&]{6,}`,
		`()\beyJ[\w.-]+`,
		`()[A-Za-z0-9+_]{32,}={0,2}`,
		`()(?:\{\\?"|map\[).*`,
	} {
		line = regexp.MustCompile(pattern).ReplaceAllString(line, "${1}***")
	}
	return line
}
