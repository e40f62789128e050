package gitbranch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
)

// History yields the outputs that a branch has held, the newest first, and those that
// a forced push took off it. It deepens a shallow clone as far as the caller reads.
//
// folder is as for Published. Without a remote it is the local branch's history.
func (r *Repository) History(ctx context.Context, name, remote, folder string) iter.Seq2[*model.Tree, error] {
	return func(yield func(*model.Tree, error) bool) {
		if err := r.walkHistory(ctx, name, remote, folder, func(t *model.Tree) bool { return yield(t, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func (r *Repository) walkHistory(ctx context.Context, name, remote, folder string, visit func(*model.Tree) bool) error {
	h := history{remote: remote, tips: []string{branchRef(name)}}
	if remote != "" {
		h.tips = []string{trackingRef(remote, name)}
		h.refspecs = []string{trackingSpec(remote, name)}
	}
	if remote != "" && folder == "" {
		tip, err := r.fetchOutput(ctx, remote, name)
		if err != nil {
			return err
		}
		if dropped := r.dropped[tip]; dropped != "" {
			h.tips = append(h.tips, dropped)
			h.refspecs = append(h.refspecs, recordSpec(remote, name))
		}
	}
	seen := map[string]bool{}
	for commits, err := range r.deepening(ctx, h) {
		if err != nil {
			return err
		}
		for _, commit := range commits {
			if seen[commit] {
				continue
			}
			seen[commit] = true
			tree, err := r.fetchFolder(ctx, remote, commit, short(commit), folder)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err != nil || !visit(tree) {
				return err
			}
		}
	}
	return nil
}

// A history is the commits below some tips, and how to fetch more of them.
type history struct {
	remote   string
	tips     []string
	refspecs []string
}

// deepening yields the commits that the clone has of a history. For as long as the
// caller goes on, it deepens a shallow clone and yields them again.
func (r *Repository) deepening(ctx context.Context, h history) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		known := ""
		for more := 1; ; more *= 8 {
			// A fetch may bring no commit, and yet join two that the clone had.
			graph, err := r.git(ctx, slices.Concat([]string{"rev-list", "--parents"}, h.tips, []string{"--"})...)
			if err == nil && graph == known {
				return
			}
			known = graph
			var commits []string
			for line := range strings.Lines(graph) {
				commits = append(commits, strings.Fields(line)[0])
			}
			if !yield(commits, err) || err != nil {
				return
			}
			shallow, err := r.isShallow(ctx)
			if err == nil && shallow && h.remote != "" {
				err = r.fetch(ctx, h.remote, strings.Join(h.refspecs, "\n"), fmt.Sprint("--deepen=", more))
			}
			if err != nil {
				yield(nil, fmt.Errorf("cannot fetch more history from %s: %w", h.remote, err))
				return
			}
		}
	}
}
