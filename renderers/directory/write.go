package directory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
	"github.com/fleetc/fleetc/renderers/internal/layout"
)

// Write makes the folder hold tree, rewriting only the files that differ, and
// reports whether any did. It first finishes a write that was interrupted, which
// counts as a change. progress may be nil; it counts new files and folders.
//
// If ctx ends while files are being staged, the folder keeps the old tree. After
// that only renames are left, and Write completes them. After an error the
// Output can only be closed.
func (o *Output) Write(ctx context.Context, tree *model.Tree, progress func(done, total int)) (changed bool, err error) {
	if o.root == nil || o.failed {
		return false, fmt.Errorf("the output %s is closed, or a write to it failed; open it again", o.path)
	}
	plan, err := newPlan(o.contents, tree)
	if err == nil {
		err = o.carryOut(ctx, plan, progress)
	}
	if err != nil {
		o.failed = true
		return false, fmt.Errorf("cannot write %s: %w", o.path, err)
	}
	changed = len(o.unfinished)+len(plan.steps) > 0
	o.unfinished = nil
	written := *tree
	written.Location = o.tree.Location
	o.tree = &written
	return changed, nil
}

func (o *Output) carryOut(ctx context.Context, p *plan, progress func(done, total int)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := o.finish(o.unfinished); err != nil || len(p.steps) == 0 {
		return err
	}
	if err := o.stage(ctx, p, progress); err != nil {
		_ = o.tidy() // the next write tidies too, and err says more
		return fmt.Errorf("%w; the output is as it was", err)
	}
	return o.finish(p.steps)
}

// stage writes all new content under .fleetc/, and then commits to it by putting
// the journal in place.
func (o *Output) stage(ctx context.Context, p *plan, progress func(done, total int)) error {
	if err := o.change(func() error { return o.root.MkdirAll(stagingPath, 0o777) }); err != nil {
		return err
	}
	staging, err := o.root.OpenRoot(stagingPath)
	if err != nil {
		return err
	}
	defer staging.Close()
	count := parallel.Counter(len(p.steps), progress)
	err = parallel.Try(ctx, len(p.steps), func(buf *[]byte, i int) error {
		if !p.steps[i].remove {
			if err := o.create(staging, path.Base(stagedPath(i)), p.content[i], buf); err != nil {
				return fmt.Errorf("%s: %w", p.steps[i].path, err)
			}
		}
		count(1)
		return nil
	})
	if err != nil {
		return err
	}
	if err := o.change(func() error { return staging.WriteFile(journalName, p.steps.encode(), 0o666) }); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return o.rename(stagingPath+"/"+journalName, journalPath)
}

// create writes a new file or folder. Each is opened by its bare name from its
// open parent, which spares the system the walk down from the root.
func (o *Output) create(parent *os.Root, name string, e model.Entry, buf *[]byte) (err error) {
	if e.Blob != nil {
		*buf, err = e.Blob.Append((*buf)[:0])
		if err != nil {
			return err
		}
		return o.createFile(parent, name, *buf)
	}
	entries, err := layout.Entries(e.Dir)
	if err != nil {
		return err
	}
	if err := o.change(func() error { return parent.Mkdir(name, 0o777) }); err != nil {
		return err
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	for _, e := range entries {
		if err := o.create(dir, e.Name, e, buf); err != nil {
			return err
		}
	}
	return nil
}

func (o *Output) createFile(parent *os.Root, name string, data []byte) error {
	file, err := parent.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|noPolling, 0o666)
	if err != nil {
		return err
	}
	err = o.change(func() error {
		_, err := file.Write(data)
		return err
	})
	return errors.Join(err, file.Close())
}

// finish takes those steps of a committed journal that are still pending, and
// clears away the journal and staging.
func (o *Output) finish(steps journal) error {
	if len(steps) > 0 {
		if err := o.rollForward(steps); err != nil {
			return fmt.Errorf("%w; the output is partly updated, and the next render will complete it", err)
		}
	}
	return o.tidy()
}

func (o *Output) rollForward(steps journal) error {
	if err := o.root.MkdirAll(stagingPath, 0o777); err != nil {
		return err
	}
	for i, step := range steps {
		pending, err := steps.pending(i, o.root.Lstat)
		switch {
		case err != nil:
		case pending && step.remove:
			err = o.rename(step.path, stagedPath(i))
			if errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
		case pending:
			err = o.put(stagedPath(i), step.path)
		}
		if err != nil {
			return err
		}
	}
	// These fail, as they should, unless the folder is empty.
	_ = o.root.Remove(model.ClustersDir)
	if steps.touches(model.UnitsDir) {
		_ = o.root.Remove(model.UnitsDir)
	}
	return o.change(func() error { return o.root.Remove(journalPath) })
}

// put moves a staged file or folder into place.
func (o *Output) put(staged, place string) error {
	err := o.rename(staged, place)
	if errors.Is(err, fs.ErrNotExist) {
		err = o.change(func() error { return o.root.MkdirAll(path.Dir(place), 0o777) })
	} else if err != nil && o.inTheWay(staged, place) {
		err = o.change(func() error { return o.root.RemoveAll(place) })
	} else {
		return err
	}
	if err != nil {
		return err
	}
	return o.rename(staged, place)
}

// inTheWay reports whether place must be cleared first: a rename only replaces a
// file with a file.
func (o *Output) inTheWay(staged, place string) bool {
	from, fromErr := o.root.Lstat(staged)
	to, toErr := o.root.Lstat(place)
	return fromErr == nil && toErr == nil && (from.IsDir() || to.IsDir())
}

func (o *Output) tidy() error {
	if _, err := o.root.Lstat(model.StateDir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := o.change(func() error { return o.root.RemoveAll(stagingPath) }); err != nil {
		return err
	}
	_ = o.root.Remove(model.StateDir) // fails, as it should, unless it is empty
	return nil
}

func (o *Output) rename(from, to string) error {
	return o.change(func() error { return o.root.Rename(from, to) })
}

func (o *Output) change(do func() error) error {
	if err := o.beforeChange(); err != nil {
		return err
	}
	return do()
}
