package previous

import (
	"cmp"
	"errors"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/model"
)

var errNoLock = errors.New("it is missing")

// Open starts parsing the tree's lock, so that the sources can be read meanwhile.
// The function that it returns waits for that, and joins the lock to the
// inventory: it gives the output, and all clusters that either of them names.
//
// A lock that cannot be used is reported, and stands as an empty one, so that
// the faults of the sources are found in the same run.
func Open(tree *model.Tree) func(inventory model.ClusterSet, diags *model.Diagnostics) (*Output, model.ClusterSet) {
	o := &Output{Tree: tree}
	var text lock.Text
	var parseErr error
	var parsing sync.WaitGroup
	parsing.Go(func() { text, parseErr = o.parseLock() })

	return func(inventory model.ClusterSet, diags *model.Diagnostics) (*Output, model.ClusterSet) {
		parsing.Wait()
		resolved, all, err := text.Resolve(inventory)
		if err := cmp.Or(parseErr, err); err != nil {
			o.reportLock(err, diags)
			resolved, all, _ = lock.Text{}.Resolve(inventory)
		}
		o.Lock = resolved
		return o, all
	}
}

// parseLock returns the faults of the lock itself. A failure to read goes to Err.
func (o *Output) parseLock() (lock.Text, error) {
	if o.Tree.Lock == nil {
		folders, err := o.Tree.Clusters.Entries()
		o.Fail(err)
		if len(folders) > 0 {
			return lock.Text{}, errNoLock
		}
		return lock.Text{}, nil
	}
	data, err := o.Tree.Lock.Bytes()
	o.Fail(err)
	return lock.Parse(data)
}

// reportLock never suggests a fresh start lightly: without its history, a render
// would move placements and could not tell what it removes.
func (o *Output) reportLock(err error, diags *model.Diagnostics) {
	switch pos := o.Pos(model.LockFile); {
	case errors.Is(err, errNoLock):
		diags.Errorf(pos, "lock-missing", "the output has cluster folders but no %s", model.LockFile).
			Hintf("restore the lock from history; if fleetc did not write these folders, render somewhere else")
	case errors.Is(err, lock.ErrNewer):
		diags.Errorf(pos, "lock-newer", "the lock cannot be read: %v", err).Hintf("upgrade fleetc")
	default:
		diags.Errorf(pos, "lock-damaged", "the lock cannot be read: %v", err).
			Hintf("restore it from the last good render")
	}
}
