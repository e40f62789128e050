package kustomize

import (
	"context"

	"github.com/fleetc/fleetc/compiler/internal/build/cache"
	"github.com/fleetc/fleetc/compiler/internal/build/chart"
	"github.com/fleetc/fleetc/compiler/internal/build/kustomize/worker"
	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// A Builder builds the kustomizations of one load, in any number of
// repositories. It is safe for concurrent use, and must be closed.
type Builder struct {
	Charts chart.Library
	Cache  *cache.Store // nil for none
	Copies vendored.Copies

	workers worker.Pool
	graphs  parallel.Memo[*repo.Repo, *Graph] // those that Build uses
}

// Close ends the builder's workers, and trims its cache.
func (b *Builder) Close() {
	b.workers.Close()
	b.Charts.Close()
	b.Cache.Close()
}

// scanned returns the kustomization in the real folder dir, and its graph.
func (b *Builder) scanned(r *repo.Repo, dir string) (*Graph, *kustomization) {
	g := b.graphs.Get(r, func() *Graph { return b.NewGraph(r, new(model.Diagnostics)) })
	g.mu.Lock()
	defer g.mu.Unlock()
	return g, g.scan(dir)
}

// HasCharts reports whether the kustomization in the real folder dir has any, in or below it.
func (b *Builder) HasCharts(r *repo.Repo, dir string) bool {
	_, k := b.scanned(r, dir)
	return k.hasCharts
}

// Build returns the objects of the kustomization in the real folder dir, and
// adds to diags all that there is to say of it and of those that it includes.
// cluster and take are for its charts. The caller must not modify the documents.
func (b *Builder) Build(ctx context.Context, r *repo.Repo, dir string, cluster chart.Capabilities, take chart.Take, diags *model.Diagnostics) chart.Rendered {
	g, k := b.scanned(r, dir)
	if k.broken {
		// Where a cycle is reported depends on where scanning entered it, which
		// must not depend on what other goroutines have scanned.
		b.NewGraph(r, diags).Add(dir)
		return chart.Rendered{}
	}
	for _, inner := range k.closure() {
		*diags = append(*diags, inner.remarks...)
	}
	return g.buildFor(ctx, k, cluster, take, diags)
}

// run returns a job's result, from the cache if it is there.
func (b *Builder) run(ctx context.Context, job *worker.Job) (*worker.Result, error) {
	key := cache.NewKey("build").Add(job.Sum())
	data, err := b.Cache.Do(key.Sum(), func() ([]byte, error) { return b.workers.Run(ctx, job) })
	if err != nil {
		return nil, err
	}
	return worker.Decode(data), nil
}
