package helm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"
	_ "time/tzdata" // for a template that names a zone, on a machine that has none

	"github.com/fleetc/fleetc/compiler/internal/build/cache"
	"github.com/fleetc/fleetc/compiler/internal/build/process"
)

// The limits of one job.
const (
	maxTime   = 30 * time.Second
	maxMemory = 1 << 30
	maxOutput = 64 << 20
)

// A LimitError says which limit a job has passed.
type LimitError string

func (e LimitError) Error() string { return string(e) }

var (
	errTime   = LimitError(fmt.Sprintf("it runs for longer than the limit of %d seconds", maxTime/time.Second))
	errMemory = LimitError(fmt.Sprintf("it needs more memory than the limit of %d GiB", maxMemory>>30))
	errOutput = LimitError(fmt.Sprintf("it gives more text than the limit of %d MiB", maxOutput>>20))
)

const watchEvery = 20 * time.Millisecond

const role process.Role = "helm"

type request struct {
	Sum   cache.Sum // of the chart
	Chart *Chart    // nil until the worker has said that it lacks it
	Job   *Job
}

type reply struct {
	LacksChart bool
	TooLarge   bool
	Result     *Result
}

// A Pool runs jobs. The zero Pool is ready for concurrent use, and must be closed.
type Pool struct{ workers process.Pool }

// Close ends the workers. No job may be running.
func (p *Pool) Close() { p.workers.Close() }

// Run renders a release of the chart that has the sum. It calls chart only for a
// worker that does not hold it yet.
func (p *Pool) Run(ctx context.Context, sum cache.Sum, chart func() *Chart, job *Job) (*Result, error) {
	var answer reply
	err := p.workers.Use(ctx, role, func(w *process.Worker) error {
		if err := ask(ctx, w, request{Sum: sum, Job: job}, &answer); err != nil || !answer.LacksChart {
			return err
		}
		answer = reply{}
		return ask(ctx, w, request{Sum: sum, Chart: chart(), Job: job}, &answer)
	})
	if crash, ok := errors.AsType[*process.CrashError](err); ok {
		// The system may have less to give than our limit.
		if strings.Contains(crash.LastWords, "memory") || strings.Contains(crash.LastWords, "stack overflow") {
			return nil, errMemory
		}
		return nil, fmt.Errorf("its process crashed: %w", err)
	}
	if answer.TooLarge {
		return nil, errOutput
	}
	return answer.Result, err
}

// ask holds a worker to the limits of time and memory while it answers.
func ask(ctx context.Context, w *process.Worker, req request, answer *reply) error {
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, errTime)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for ticks := time.Tick(watchEvery); w.Memory() <= maxMemory; {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
		stop(errMemory)
	}()
	return w.Ask(ctx, req, answer)
}

func init() {
	if !role.Is() {
		return
	}
	time.Local = time.UTC
	log.SetOutput(io.Discard) // Helm logs values, which may be secret
	debug.SetGCPercent(100)   // a parsed chart is much to keep
	debug.SetMemoryLimit(maxMemory / 2)
	go watchMemory()
	process.Serve(new(shelf).answer)
}

// watchMemory ends the worker once it has passed the limit, for systems on which its parent
// cannot tell. It may come late, since Go does not interrupt one long copy.
func watchMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(watchEvery) {
		metrics.Read(samples)
		if samples[0].Value.Uint64()-samples[1].Value.Uint64() > maxMemory {
			fmt.Fprintln(os.Stderr, errMemory)
			os.Exit(1)
		}
	}
}

// A shelf holds the chart that a worker was sent last. Jobs come chart by chart.
type shelf struct {
	sum   cache.Sum
	chart *loaded
}

func (s *shelf) answer(req *request) *reply {
	if req.Chart != nil {
		if s.chart != nil {
			s.chart.close()
		}
		*s = shelf{req.Sum, load(req.Chart)}
	}
	if s.sum != req.Sum {
		return &reply{LacksChart: true}
	}
	result, err := s.chart.run(req.Job)
	if errors.Is(err, errOutput) {
		return &reply{TooLarge: true}
	}
	if err != nil {
		result.Outputs = nil
		result.Failure = err.Error()
	}
	return &reply{Result: result}
}
