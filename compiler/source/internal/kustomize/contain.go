package kustomize

import (
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"strings"
	"sync"
)

// oneAtATime guards what kustomize keeps in the process: its OpenAPI schema,
// and our hold on the logger.
var oneAtATime sync.Mutex

// contain runs kustomize's code so that it can neither end the process nor
// write to it. It returns what was logged, and a panic or log.Fatal as an error.
//
// kustomize prints its warnings of deprecated fields straight to os.Stderr.
// Replacing that is not safe beside other goroutines, so it is done only if
// silence asks for it.
func contain(silence bool, run func() error) (logged []string, err error) {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	if silence {
		defer silenceStderr()()
	}
	trap := &logTrap{others: log.Writer()}
	log.SetOutput(trap)
	defer func() {
		log.SetOutput(trap.others)
		logged = trap.lines
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize crashed: %v", cause)
		}
	}()
	return nil, run()
}

func silenceStderr() (restore func()) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return func() {}
	}
	stderr := os.Stderr
	os.Stderr = null
	return func() {
		os.Stderr = stderr
		null.Close()
	}
}

// A logTrap takes what is logged from within contain, and passes on the rest.
type logTrap struct {
	others io.Writer
	lines  []string
}

var timestamp = pattern(`^[\d/]+ [\d:.]+ `)

func (t *logTrap) Write(p []byte) (int, error) {
	contained, fatal := false, false
	callers := make([]uintptr, 4096)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fatal = fatal || strings.HasPrefix(frame.Function, "log.Fatal")
		contained = contained || strings.HasSuffix(frame.Function, "/kustomize.contain")
	}
	if !contained {
		return t.others.Write(p)
	}
	line := timestamp().ReplaceAllString(strings.TrimSpace(string(p)), "")
	if fatal {
		panic(line) // before log.Fatal gets to os.Exit
	}
	t.lines = append(t.lines, line)
	return len(p), nil
}
