package kustomize

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

// stopHelmWith ends, once ctx is done, the helm that works in the folder scratch.
// It keeps watch until release is called.
//
// kustomize starts helm without a context and keeps the process to itself, so
// that has to be looked up. Where there is no /proc, it runs to its end.
func stopHelmWith(ctx context.Context, scratch string) (release func()) {
	ended, end := context.WithCancel(ctx)
	released := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		<-ended.Done()
		// More than once, because kustomize may be just about to start it.
		for ctx.Err() != nil {
			killChildren(scratch)
			select {
			case <-released:
				return
			case <-time.After(50 * time.Millisecond):
			}
		}
	})
	return func() {
		end()
		close(released)
		watching.Wait()
	}
}

// killChildren ends the children of this process that have mark in their arguments.
func killChildren(mark string) {
	parent := []byte("\nPPid:\t" + strconv.Itoa(os.Getpid()) + "\n")
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		has := func(file string, text []byte) bool {
			data, _ := os.ReadFile(filepath.Join(folder, file)) // the process may be gone
			return bytes.Contains(data, text)
		}
		if !has("status", parent) || !has("cmdline", []byte(mark)) {
			continue
		}
		pid, _ := strconv.Atoi(filepath.Base(folder))
		if child, err := os.FindProcess(pid); err == nil {
			_ = child.Kill() // helm finishes rendering in spite of any gentler signal
			_ = child.Release()
		}
	}
}
