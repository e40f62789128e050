package worker

import (
	"context"
	"errors"

	"github.com/fleetc/fleetc/compiler/internal/build/process"
)

// A Pool runs jobs. The zero Pool is ready for concurrent use, and must be closed.
type Pool struct{ workers process.Pool }

// Run returns the job's result, for [Decode], or kustomize's error.
func (p *Pool) Run(ctx context.Context, job *Job) ([]byte, error) {
	var answer reply
	err := p.workers.Use(ctx, role, func(w *process.Worker) error { return w.Ask(ctx, job, &answer) })
	if crash, ok := errors.AsType[*process.CrashError](err); ok {
		answer.Failure = crashed + crash.LastWords
	}
	if answer.Failure != "" {
		return nil, errors.New(answer.Failure)
	}
	return answer.Result, err
}

// Close ends the workers. No job may be running.
func (p *Pool) Close() { p.workers.Close() }
