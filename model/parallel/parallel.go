// Package parallel spreads independent work over all cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/fleetc/fleetc/model"
)

// Each calls do for every index below n, and returns when all calls have.
func Each(n int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}

// Map returns the results of do for all items, in their order. What the calls
// report is added to diags in that order too.
func Map[In, Out any](items []In, diags *model.Diagnostics, do func(In, *model.Diagnostics) Out) []Out {
	results := make([]Out, len(items))
	reported := make([]model.Diagnostics, len(items))
	Each(len(items), func(i int) { results[i] = do(items[i], &reported[i]) })
	for _, some := range reported {
		*diags = append(*diags, some...)
	}
	return results
}
