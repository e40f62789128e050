package gitbranch

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/fleetc/fleetc/model"
)

// Published fetches a branch, and returns the output at the remote's tip. That is
// empty if the remote never had the branch. The local branch plays no part.
//
// folder is "" for an output branch. For an output that is committed beside the
// sources, it is the slash-separated path of that folder from the top, or ".".
func (r *Repository) Published(ctx context.Context, name, remote, folder string) (*model.Tree, error) {
	fetch := r.fetchTip
	if folder != "" {
		fetch = r.fetchBranch
	}
	tip, err := fetch(ctx, remote, name)
	if err != nil || tip == "" {
		return &model.Tree{Location: remote + "/" + name + ":" + folder}, err
	}
	return r.fetchFolder(ctx, remote, tip, remote+"/"+name, folder)
}

// Tracked returns the output on a remote's branch as it was last fetched.
func (r *Repository) Tracked(ctx context.Context, name, remote string) (*model.Tree, error) {
	t, err := r.readTips(ctx, name, remote)
	if err != nil {
		return nil, err
	}
	tracked, err := r.readSnapshot(t.tracking, remote+"/"+name)
	if err != nil {
		return nil, err
	}
	return tracked.tree, nil
}

// Committed returns the output that HEAD has in a folder, which is given as for Published.
func (r *Repository) Committed(ctx context.Context, folder string) (*model.Tree, error) {
	head, err := r.commitOf(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	return r.fetchFolder(ctx, "", head, "HEAD", folder)
}

// TrackedOutputs returns the branches of a remote that ended in a render, or in the
// revert of one, when they were last fetched.
func (r *Repository) TrackedOutputs(ctx context.Context, remote string) (names []string, err error) {
	prefix := trackingRef(remote, "")
	list, err := r.git(ctx, "for-each-ref", "--format=%(refname) %(symref) %(subject)", prefix)
	for line := range strings.Lines(list) {
		ref, subject, _ := strings.Cut(line, "  ") // a symbolic ref is passed over
		if !strings.Contains(ref, " ") && (isRender(subject) || isRevert(subject)) {
			names = append(names, strings.TrimPrefix(ref, prefix))
		}
	}
	return names, err
}

// fetchFolder returns the output in a folder of a commit, or at its top. It fetches
// what a partial clone lacks of that commit.
func (r *Repository) fetchFolder(ctx context.Context, remote, commit, label, folder string) (*model.Tree, error) {
	if err := r.fetchMissing(ctx, remote, commit); err != nil {
		return nil, err
	}
	files, err := r.filesAt(commit)
	if err != nil {
		return nil, err
	}
	s := &snapshot{tree: &model.Tree{Location: label + ":" + folder}}
	entry, err := files.lookup(cmp.Or(folder, "."), true)
	if err == nil {
		err = r.readRoot(s, entry.Hash)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.tree.Location, err)
	}
	return s.tree, nil
}
