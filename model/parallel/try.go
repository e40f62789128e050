package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Try is [Each] for work that can fail: it ends when a call does, or ctx ends. Each
// worker passes its own Scratch, which starts as the zero value, to all its calls.
func Try[Scratch any](ctx context.Context, n int, do func(scratch *Scratch, i int) error) error {
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			scratch := new(Scratch)
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(scratch, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// Counter returns a function that adds to the work done and tells progress,
// which may be nil. Any goroutine may call it; progress is called by one at a time.
func Counter(total int, progress func(done, total int)) func(more int) {
	if progress == nil {
		return func(int) {}
	}
	var mu sync.Mutex
	done := 0
	return func(more int) {
		mu.Lock()
		defer mu.Unlock()
		done += more
		progress(done, total)
	}
}
