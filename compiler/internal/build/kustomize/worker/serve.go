package worker

import (
	"embed"
	"encoding/gob"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
)

const (
	workerArgument = "--fleetc-kustomize-worker"
	greeting       = "fleetc's kustomize worker is ready\n"
	crashed        = "kustomize crashed: "
)

type request struct {
	Job     *Job
	Scratch string // an empty folder, if the job has charts
}

// A reply has one of its fields. Any number with Logged come before the last.
type reply struct {
	Logged  string
	Failure string
	Result  []byte
}

// A program that imports package source has no call of ours in its main, so a
// worker has to begin here.
func init() {
	if len(os.Args) == 2 && os.Args[1] == workerArgument {
		serve()
	}
}

// serve answers requests until stdin ends. It does not return.
func serve() {
	stdin := keepToOneCore()

	// Scanning has replaced every URL. Should one slip through, it is not fetched.
	http.DefaultTransport = http.NewFileTransportFS(embed.FS{})

	fmt.Print(greeting)
	replies := gob.NewEncoder(os.Stdout)
	requests := make(chan request)
	go func() {
		for req := range requests {
			_ = replies.Encode(answer(req, replies)) // if the parent is gone, stdin ends too
		}
	}()
	// Stdin ends when the parent is done, is interrupted or dies, even during a job.
	decoder := gob.NewDecoder(stdin)
	for {
		var req request
		if decoder.Decode(&req) != nil {
			killGroup()
			os.Exit(0)
		}
		requests <- req
	}
}

func answer(req request, replies *gob.Encoder) (last reply) {
	defer func() {
		if cause := recover(); cause != nil {
			last = reply{Failure: fmt.Sprint(crashed, cause)}
		}
	}()
	logged := &logger{replies: replies}
	log.SetFlags(0)
	log.SetPrefix("")
	log.SetOutput(logged)
	objects, err := build(req.Job, req.Scratch)
	if err != nil {
		return reply{Failure: err.Error()}
	}
	result := Result{Remarks: logged.lines, Objects: objects}
	return reply{Result: result.encode()}
}

// A logger keeps what kustomize logs. It sends each line at once too, since the
// line may be the process's last.
type logger struct {
	replies *gob.Encoder
	lines   []string
}

func (l *logger) Write(p []byte) (int, error) {
	line := strings.TrimSpace(string(p))
	if line == "" {
		return len(p), nil
	}
	l.lines = append(l.lines, line)
	return len(p), l.replies.Encode(reply{Logged: line})
}
