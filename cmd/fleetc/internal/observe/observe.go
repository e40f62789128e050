// Package observe captures live objects: it asks kubectl for them, cluster by
// cluster, and writes each cluster's dump and marker.
//
// A cluster's folder tells the whole truth of one moment or nothing at all. After
// any failure the cluster is unknown, and no Secret's value reaches the disk.
package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetc/fleetc/compiler/source/dump"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// Options say how to observe.
type Options struct {
	Dir      string        // gets a folder for each cluster
	Timeout  time.Duration // for each cluster; 0 means a minute
	Parallel int           // clusters at a time; 0 means 8
	Now      time.Time     // for the markers; zero means the moment each cluster is asked
	// Progress, if not nil, is called as each cluster ends, one call at a time.
	Progress func(done, total int)

	kubectl string // a test's stand-in for the program
}

// A Target is a cluster and what to look for there.
type Target struct {
	Cluster string
	Context string // kubectl's; "" means the cluster's name, never the current one
	Objects []Ref
}

// Targets returns what to ask of the plan's clusters that are given. One with nothing to
// look for is a target too, so that its old dump goes. contexts win over the inventory's.
func Targets(plan *model.Plan, clusters model.ClusterSet, contexts map[string]string) (targets []Target) {
	refs := map[*model.Cluster][]Ref{}
	for _, watch := range plan.Watches() {
		for _, cluster := range watch.Clusters {
			refs[cluster] = append(refs[cluster], Ref{ID: watch.ID, Version: watch.Version})
		}
	}
	for _, cluster := range clusters {
		if !cluster.Retired && !cluster.Unobserved {
			targets = append(targets, Target{
				Cluster: cluster.Name,
				Context: cmp.Or(contexts[cluster.Name], cluster.Context),
				Objects: refs[cluster],
			})
		}
	}
	return targets
}

// A Ref names an object and the API version to read it in.
type Ref struct {
	model.ID
	Version string
}

func (r Ref) apiVersion() string { return strings.TrimPrefix(r.Group+"/"+r.Version, "/") }

// A Result tells how it went on one cluster.
type Result struct {
	Cluster string
	Objects int   // how many were found
	Err     error // if not nil, the cluster is now unknown, but for ErrUnwritable
}

// ErrUnwritable is the one failure after which an old dump may pass for current.
var ErrUnwritable = errors.New("its folder cannot be written, and any old dump is still in place")

// Run observes the targets, and returns their results in the same order.
func Run(ctx context.Context, opts Options, targets []Target) []Result {
	results := make([]Result, len(targets))
	opts.each(ctx, len(targets), func(ctx context.Context, i int) {
		found, err := observe(ctx, opts, targets[i])
		results[i] = Result{targets[i].Cluster, found, err}
	})
	return results
}

// each asks so many clusters, some at a time, and each within the timeout.
func (opts Options) each(ctx context.Context, clusters int, ask func(ctx context.Context, i int)) {
	timeout := cmp.Or(max(opts.Timeout, 0), time.Minute)
	count := parallel.Counter(clusters, opts.Progress)
	var group errgroup.Group
	group.SetLimit(cmp.Or(max(opts.Parallel, 0), 8))
	for i := range clusters {
		group.Go(func() error {
			ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %s", timeout))
			defer cancel()
			ask(ctx, i)
			count(1)
			return nil
		})
	}
	_ = group.Wait() // ask keeps its own errors
}

func observe(ctx context.Context, opts Options, target Target) (found int, err error) {
	if name := target.Cluster; !filepath.IsLocal(name) || name[0] == '.' || strings.ContainsAny(name, `/\`) {
		return 0, fmt.Errorf("%q cannot be the name of a folder", name)
	}
	now := opts.Now
	if now.IsZero() {
		now = time.Now()
	}
	refs := slices.SortedStableFunc(slices.Values(target.Objects), func(a, b Ref) int { return a.Compare(b.ID) })
	refs = slices.CompactFunc(refs, func(a, b Ref) bool { return a.ID == b.ID })
	objects, err := fetch(ctx, cmp.Or(opts.kubectl, "kubectl"), cmp.Or(target.Context, target.Cluster), refs)

	f := folder(filepath.Join(opts.Dir, target.Cluster))
	if err := errors.Join(err, f.forget(now)); err != nil {
		return 0, err
	}
	if err := f.write(dump.Marker{Time: now, Asked: answered(refs, objects)}, objects); err != nil {
		return 0, err
	}
	return len(objects), nil
}

// answered returns the identities that the objects tell about. If the cluster has
// another idea of a kind's scope than the sources, an object comes back under
// another identity, and its own must not seem to be absent.
func answered(refs []Ref, objects []object) []model.ID {
	namespaced := map[model.ID]bool{}
	for _, o := range objects {
		id := o.id()
		namespaced[model.ID{Group: id.Group, Kind: id.Kind}] = id.Namespace != ""
	}
	var asked []model.ID
	for _, ref := range refs {
		scoped, known := namespaced[model.ID{Group: ref.Group, Kind: ref.Kind}]
		if !known || scoped == (ref.Namespace != "") {
			asked = append(asked, ref.ID)
		}
	}
	return asked
}
