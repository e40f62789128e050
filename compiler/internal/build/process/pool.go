// Package process runs a library in workers: further processes of this same
// executable, which [Serve] takes over before main runs.
//
// That is for a library that keeps state in its process, or that nothing but the
// end of its process can stop.
package process

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"
)

// A Role names a kind of worker, as in "kustomize".
type Role string

func (r Role) argument() string { return "--fleetc-" + string(r) + "-worker" }

// A Pool has as many workers as cores and memory allow, all of one role, and starts each
// when it is first needed. The zero Pool is ready for concurrent use, and must be closed.
type Pool struct {
	start sync.Once
	cores chan struct{} // holds an element for each worker that is in use

	mu   sync.Mutex
	idle []*Worker
}

// Use lends a worker to do. If do fails, that worker is ended.
func (p *Pool) Use(ctx context.Context, role Role, do func(*Worker) error) error {
	p.start.Do(func() { p.cores = make(chan struct{}, poolSize(runtime.GOMAXPROCS(0), os.DirFS("/"))) })
	p.cores <- struct{}{}
	defer func() { <-p.cores }()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	w, err := p.take(role)
	if err != nil {
		return fmt.Errorf("cannot start a process for %s: %w", role, err)
	}
	if err := do(w); err != nil {
		w.end()
		return err
	}
	p.release(w)
	return nil
}

// take prefers the worker that ran last, which has the most loaded already.
func (p *Pool) take(role Role) (*Worker, error) {
	p.mu.Lock()
	if len(p.idle) == 0 {
		p.mu.Unlock()
		return startWorker(role)
	}
	defer p.mu.Unlock()
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return w, nil
}

func (p *Pool) release(w *Worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// Close ends the workers. None may be in use.
func (p *Pool) Close() {
	for _, w := range p.idle {
		w.end()
	}
	p.idle = nil
}
