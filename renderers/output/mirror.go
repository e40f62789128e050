package output

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/directory"
	"github.com/fleetc/fleetc/renderers/oci"
)

// receiptIn returns the file in which a folder remembers what was pushed from it.
func receiptIn(folder string) string { return filepath.Join(folder, "fleetc.pushed") }

// An original is the copy of an output that a registry mirrors.
type original struct {
	read    func() (*model.Tree, error) // as it is at the time of the call
	history iter.Seq2[*model.Tree, error]
	receipt string // for a folder, which has no history
}

// Mirror pushes the output to a registry, and returns where it read it. Where there is a
// remote, that is the remote's copy, which an old checkout cannot set back.
func (o *Output) Mirror(ctx context.Context, opts oci.Options) (result oci.Result, location string, err error) {
	from, err := o.original(ctx)
	if err != nil {
		return result, "", err
	}
	opts.PlainHTTP = o.opts.PlainHTTP
	opts.History = from.history
	opts.Receipt = from.receipt
	result, err = oci.Push(ctx, opts, func() (*model.Tree, error) {
		tree, err := from.read()
		if err != nil {
			return nil, err
		}
		location = strings.TrimSuffix(tree.Location, ":")
		if tree.Lock == nil {
			return nil, fmt.Errorf("nothing is published at %s; render first, with --push for a branch, "+
				"or name the output with --branch or --out", location)
		}
		return tree, nil
	})
	return result, location, err
}

func (o *Output) original(ctx context.Context) (original, error) {
	found, err := o.place()
	if err != nil {
		return original{}, err
	}
	if found.folder != "" && (!o.hasRemote() || !o.isCommitted(ctx, found.folder)) {
		return original{read: folderReader(ctx, found.folder), receipt: receiptIn(found.folder)}, nil
	}
	repository, err := o.repository()
	if err != nil {
		return original{}, err
	}
	remote := o.settings.Remote
	if remote == DefaultRemote && !o.hasRemote() {
		read := func() (*model.Tree, error) {
			branch, err := repository.Branch(ctx, found.branch, "")
			if err != nil {
				return nil, err
			}
			return branch.Tree(), nil
		}
		return original{read: read, history: repository.History(ctx, found.branch, "", "")}, nil
	}

	branch := found.branch
	folder := ""
	if found.folder != "" {
		folder = o.fromTop(found.folder)
		branch = o.settings.SourceBranch
	}
	if branch == "" {
		branch, err = repository.SourceBranch(ctx, remote)
	}
	return original{
		read:    func() (*model.Tree, error) { return repository.Published(ctx, branch, remote, folder) },
		history: repository.History(ctx, branch, remote, folder),
	}, err
}

// folderReader reads a folder again only when its lock has changed, as it does with
// every render that changes a file.
func folderReader(ctx context.Context, folder string) func() (*model.Tree, error) {
	var tree *model.Tree
	var seen []byte
	return func() (_ *model.Tree, err error) {
		lock, _ := os.ReadFile(filepath.Join(folder, model.LockFile)) // Read reports what is wrong with it
		if tree == nil || !bytes.Equal(lock, seen) {
			seen = lock
			tree, err = directory.Read(ctx, folder)
		}
		return tree, err
	}
}
