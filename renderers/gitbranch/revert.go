package gitbranch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/gitbranch/internal/odb"
)

// maxHandMade is how many commits in a row are passed in search of the last render.
// A branch with more is taken for one that is written by other means.
const maxHandMade = 64

// isRender reports whether a commit's subject is one that Source.Message writes.
func isRender(subject string) bool {
	return strings.HasPrefix(subject, "Render ") &&
		regexp.MustCompile(`^Render ([0-9a-f]{7}\b|uncommitted source)`).MatchString(subject)
}

func isRevert(subject string) bool { return strings.HasPrefix(subject, `Revert "Render `) }

// sinceRender is the end of a branch's history, along first parents.
type sinceRender struct {
	render   string       // the last commit that fleetc made, or ""
	source   string       // the source branch that it records, or ""
	handMade []odb.Commit // those after it, newest first
	cut      bool         // a shallow clone ended the search
}

func (r *Repository) sinceRender(tip string) (since sinceRender, err error) {
	for id := tip; id != "" && len(since.handMade) < maxHandMade; {
		commit, err := r.objects.Commit(id)
		if errors.Is(err, odb.ErrMissing) {
			since.cut = true
			break
		}
		if err != nil {
			return since, err
		}
		if isRender(commit.Subject) {
			since.render = id
			since.source = commit.Trailer(sourceBranchTrailer)
			break
		}
		since.handMade = append(since.handMade, commit)
		id = commit.Parent
	}
	return since, nil
}

// brake says how the last render was taken back, or returns "". The output is then
// consistent with its lock, so only the history shows it.
func (r *Repository) brake(tip, label string, since sinceRender) (string, error) {
	if dropped := r.dropped[tip]; dropped != "" {
		before, beforeErr := r.lockAt(dropped)
		after, afterErr := r.lockAt(tip)
		if err := cmp.Or(beforeErr, afterErr); err != nil || before != after {
			return fmt.Sprintf("a forced push took the render %s off branch %s", short(dropped), label), err
		}
	}
	if reverted, err := r.reverted(tip, since); !reverted {
		return "", err
	}
	return fmt.Sprintf("the last render on branch %s was reverted, or its lock edited, as of %s", label, short(tip)), nil
}

// reverted reports whether the lock at tip is not the one that the last render left.
// Commits that only touch other files, and a revert that was reverted, do not count.
func (r *Repository) reverted(tip string, since sinceRender) (bool, error) {
	if len(since.handMade) == 0 {
		return false, nil
	}
	rendered, err := r.lockAt(since.render)
	if since.cut || errors.Is(err, odb.ErrMissing) {
		// Until a fetch brings what is needed, there are only the subjects to go by.
		return slices.ContainsFunc(since.handMade, func(c odb.Commit) bool { return isRevert(c.Subject) }), nil
	}
	if err != nil || since.render == "" {
		return false, err
	}
	current, err := r.lockAt(tip)
	return err == nil && current != rendered, err
}

// lockAt returns the hash of the lock in a commit, or zero if there is none.
func (r *Repository) lockAt(id string) (model.Hash, error) {
	if id == "" {
		return model.Hash{}, nil
	}
	commit, err := r.objects.Commit(id)
	if err != nil {
		return model.Hash{}, err
	}
	entries, err := r.objects.Tree(commit.Tree)
	for _, e := range entries {
		if e.Name == model.LockFile {
			return e.Hash, nil
		}
	}
	return model.Hash{}, err
}

// fetchLastRender deepens a shallow branch until reverted can tell. As a rule the tip
// is a render, and there is nothing to do.
func (r *Repository) fetchLastRender(ctx context.Context, remote, branch, tip string) error {
	for more := 1; more <= maxHandMade; more *= 4 {
		since, err := r.sinceRender(tip)
		if err != nil {
			return err
		}
		if !since.cut {
			if since.render == "" || since.render == tip {
				return nil
			}
			return r.fetchMissing(ctx, remote, since.render)
		}
		if err := r.fetch(ctx, remote, trackingSpec(remote, branch), fmt.Sprint("--deepen=", more)); err != nil {
			return fmt.Errorf("cannot fetch the history of branch %s from %s: %w", branch, remote, err)
		}
	}
	return nil
}
