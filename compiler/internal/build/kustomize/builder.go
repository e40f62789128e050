package kustomize

import (
	"context"
	"os/exec"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/build/cache"
	"github.com/fleetc/fleetc/compiler/internal/build/kustomize/worker"
	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/support/parallel"
	"github.com/fleetc/fleetc/model"
)

// A Builder builds the kustomizations of one load, in any number of
// repositories. It is safe for concurrent use, and must be closed.
type Builder struct {
	Helm   Helm
	Cache  *cache.Store // nil for none
	Copies vendored.Copies

	workers worker.Pool
	graphs  parallel.Memo[*repo.Repo, *Graph] // those that Build uses

	askHelm     sync.Once
	helmVersion string // "" if helm would not say
}

// Close ends the builder's workers, and trims its cache.
func (b *Builder) Close() {
	b.workers.Close()
	b.Cache.Close()
}

// Build returns the objects of the kustomization in the real folder dir, and
// adds to diags all that there is to say of it and of those that it includes.
// The caller must not modify the documents.
func (b *Builder) Build(ctx context.Context, r *repo.Repo, dir string, diags *model.Diagnostics) []model.Document {
	g := b.graphs.Get(r, func() *Graph { return b.NewGraph(r, new(model.Diagnostics)) })
	g.mu.Lock()
	k := g.scan(dir)
	g.mu.Unlock()
	if k.broken {
		// Where a cycle is reported depends on where scanning entered it, which
		// must not depend on what other goroutines have scanned.
		b.NewGraph(r, diags).Add(dir)
		return nil
	}
	for _, inner := range k.closure() {
		*diags = append(*diags, inner.remarks...)
	}
	return g.build(ctx, k, diags)
}

// run returns a job's result, from the cache if it is there.
func (b *Builder) run(ctx context.Context, job *worker.Job) (*worker.Result, error) {
	store := b.Cache
	key := cache.NewKey("build").Add(job.Sum())
	if len(job.Charts) > 0 && store != nil {
		b.askHelm.Do(func() {
			version, _ := exec.CommandContext(ctx, worker.HelmProgram, "version", "--short").Output()
			b.helmVersion = string(version)
		})
		key.String(b.helmVersion)
		if b.helmVersion == "" || b.Helm.Check {
			store = nil
		}
	}
	data, err := store.Do(key.Sum(), func() ([]byte, error) { return b.workers.Run(ctx, job) })
	if err != nil {
		return nil, err
	}
	return worker.Decode(data), nil
}
