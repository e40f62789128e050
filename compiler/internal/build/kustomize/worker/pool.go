package worker

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
)

// A Pool has up to one worker for each core, and starts each when it is prepared
// or first needed. The zero Pool is ready for concurrent use, and must be closed.
type Pool struct {
	prepare sync.Once
	start   sync.Once
	cores   chan struct{} // holds an element for each job that is running

	mu   sync.Mutex
	idle []*process
}

// Prepare starts the first worker, which takes about as long as reading the
// files of its job. Later calls do nothing.
func (p *Pool) Prepare() {
	p.prepare.Do(func() {
		if worker, err := startProcess(); err == nil { // or else Run reports it
			p.release(worker)
		}
	})
}

// Run returns the job's result, for [Decode], or kustomize's error.
func (p *Pool) Run(ctx context.Context, job *Job) ([]byte, error) {
	p.start.Do(func() { p.cores = make(chan struct{}, runtime.GOMAXPROCS(0)) })
	p.cores <- struct{}{}
	defer func() { <-p.cores }()
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	req := request{Job: job}
	if len(job.Charts) > 0 {
		scratch, err := os.MkdirTemp("", "fleetc-helm-")
		if err != nil {
			return nil, fmt.Errorf("cannot copy the chart for helm: %w", err)
		}
		defer os.RemoveAll(scratch)
		req.Scratch = scratch
	}
	worker, err := p.take()
	if err != nil {
		return nil, fmt.Errorf("cannot start a process for kustomize: %w", err)
	}
	answer, err := worker.ask(ctx, req)
	if err != nil {
		worker.end()
		return nil, err
	}
	p.release(worker)
	if answer.Failure != "" {
		return nil, errors.New(answer.Failure)
	}
	return answer.Result, nil
}

// take prefers the worker that ran last, which has loaded its schema already.
func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	if len(p.idle) == 0 {
		p.mu.Unlock()
		return startProcess()
	}
	defer p.mu.Unlock()
	worker := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return worker, nil
}

func (p *Pool) release(worker *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, worker)
}

// Close kills the workers, and does not wait while the system frees their memory.
// No job may be running.
func (p *Pool) Close() {
	for _, worker := range p.idle {
		_ = worker.cmd.Process.Kill() // it may be dead already
		go worker.end()
	}
	p.idle = nil
}

// A process is a worker, as its parent sees it.
type process struct {
	cmd      *exec.Cmd
	stdin    io.Closer
	stdout   *bufio.Reader
	requests *gob.Encoder
	replies  *gob.Decoder // nil until the worker has greeted
}

func startProcess() (*process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, workerArgument) //nolint:noctx // Closing its stdin ends it, and its helm too.
	cmd.Env = append(os.Environ(),
		"GOGC=400",               // kustomize allocates much and keeps little
		"HELM_NAMESPACE=default", // or else helm would take that of the user's kubectl context
	)
	leadGroup(cmd)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &process{cmd: cmd, stdin: stdin, stdout: bufio.NewReader(stdout), requests: gob.NewEncoder(stdin)}, nil
}

// ask returns the worker's last reply to req. After an error the worker is of no
// more use.
func (w *process) ask(ctx context.Context, req request) (reply, error) {
	stop := context.AfterFunc(ctx, func() { w.stdin.Close() })
	answer, err := w.exchange(req)
	if !stop() {
		return reply{}, ctx.Err()
	}
	return answer, err
}

func (w *process) exchange(req request) (reply, error) {
	err := w.awaitGreeting()
	if err == nil {
		err = w.requests.Encode(req)
	}
	cause := "its process ended"
	for err == nil {
		var answer reply
		err = w.replies.Decode(&answer)
		if answer.Logged != "" {
			cause = answer.Logged // log.Fatal logs, and then exits
		} else if err == nil {
			return answer, nil
		}
	}
	return reply{}, errors.New(crashed + cause)
}

// awaitGreeting passes over whatever the program's other packages print as they
// are initialised.
func (w *process) awaitGreeting() error {
	for w.replies == nil {
		line, err := w.stdout.ReadString('\n')
		if err != nil {
			return err
		}
		if strings.HasSuffix(line, greeting) {
			w.replies = gob.NewDecoder(w.stdout)
		}
	}
	return nil
}

func (w *process) end() {
	w.stdin.Close()
	_ = w.cmd.Wait() // a worker ends by killing itself
}
