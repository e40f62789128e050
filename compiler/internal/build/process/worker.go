package process

import (
	"bufio"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// A Worker is a process, as its parent sees it.
type Worker struct {
	cmd       *exec.Cmd
	stdout    *bufio.Reader
	requests  *gob.Encoder
	replies   *gob.Decoder // nil until the worker has greeted
	lastWords chan string  // gets one element, when its stderr ends
}

// A CrashError says that a worker ended during a job.
type CrashError struct {
	LastWords string // the line of its stderr that says why
}

func (e *CrashError) Error() string { return e.LastWords }

func startWorker(role Role) (*Worker, error) {
	program, err := Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, role.argument()) //nolint:noctx // It outlives any one job.
	cmd.Env = append(os.Environ(), "GOGC=400")    // the libraries allocate much and keep little
	leadGroup(cmd)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	w := &Worker{cmd: cmd, stdout: bufio.NewReader(stdout), requests: gob.NewEncoder(stdin), lastWords: make(chan string, 1)}
	go func() { w.lastWords <- lastWords(stderr) }()
	return w, nil
}

// Executable returns the path of this program. On Linux that holds even if an upgrade
// has replaced its file meanwhile.
func Executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

// lastWords reads stderr to its end. It returns the last line, or of a crash that Go
// reports with all its stacks, the first.
func lastWords(stderr io.Reader) string {
	last := "its process ended"
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		last = lines.Text()
		starts := func(prefix string) bool { return strings.HasPrefix(last, prefix) }
		if slices.ContainsFunc([]string{"fatal error: ", "panic: "}, starts) {
			break
		}
	}
	_, _ = io.Copy(io.Discard, stderr) // so that the worker never waits to write
	return last
}

// Ask sends a request, and fills in the reply. The end of ctx ends the worker at
// once. After any error the worker is of no more use.
func (w *Worker) Ask(ctx context.Context, request, reply any) error {
	stop := context.AfterFunc(ctx, w.kill)
	err := w.awaitGreeting()
	if err == nil {
		err = w.requests.Encode(request)
	}
	if err == nil {
		err = w.replies.Decode(reply)
	}
	switch {
	case !stop():
		return context.Cause(ctx)
	case err != nil:
		w.kill()
		return &CrashError{LastWords: <-w.lastWords}
	}
	return nil
}

// awaitGreeting passes over whatever the program's other packages print as they
// are initialised.
func (w *Worker) awaitGreeting() error {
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

// Memory returns the bytes that the worker has taken from the system, used yet or not. It
// is 0 where the system does not tell, as only Linux does.
func (w *Worker) Memory() int64 {
	var size, resident, shared, text, library, data int64 // in pages
	if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", w.cmd.Process.Pid)); err == nil {
		_, _ = fmt.Sscan(string(stat), &size, &resident, &shared, &text, &library, &data)
	}
	return data * int64(os.Getpagesize())
}

func (w *Worker) kill() {
	_ = w.cmd.Process.Kill() // it may be dead already
}

// end does not wait while the system frees the worker's memory.
func (w *Worker) end() {
	w.kill()
	go w.cmd.Wait() //nolint:errcheck // It was killed.
}
