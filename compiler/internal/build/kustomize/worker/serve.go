package worker

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/process"
)

const role process.Role = "kustomize"

const crashed = "kustomize crashed: "

// A reply has one of its fields.
type reply struct {
	Failure string
	Result  []byte
}

func init() {
	if role.Is() {
		process.Serve(answer)
	}
}

func answer(job *Job) (last *reply) {
	defer func() {
		if cause := recover(); cause != nil {
			last = &reply{Failure: fmt.Sprint(crashed, cause)}
		}
	}()
	logged := &logger{}
	log.SetFlags(0)
	log.SetPrefix("")
	log.SetOutput(logged)
	objects, err := build(job)
	if err != nil {
		return &reply{Failure: err.Error()}
	}
	result := Result{Remarks: logged.lines, Objects: objects}
	return &reply{Result: result.encode()}
}

// A logger keeps what kustomize logs. It prints each line at once too, since log.Fatal
// makes it the process's last.
type logger struct{ lines []string }

func (l *logger) Write(p []byte) (int, error) {
	if line := strings.TrimSpace(string(p)); line != "" {
		l.lines = append(l.lines, line)
		fmt.Fprintln(os.Stderr, strings.ReplaceAll(line, "\n", " "))
	}
	return len(p), nil
}
