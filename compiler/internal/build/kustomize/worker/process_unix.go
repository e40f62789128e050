//go:build unix

package worker

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// leadGroup gives the worker a process group of its own, which its helm joins.
func leadGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// killGroup ends this worker and its helm, which would finish rendering in spite
// of any gentler signal.
func killGroup() { _ = syscall.Kill(-os.Getpid(), syscall.SIGKILL) }

// keepToOneCore leaves the other cores to their own workers, and returns the stdin
// to read from then on. A read that waited in the kernel would hold the one core
// for up to 10 ms at the start of each job, which is as long as most jobs take.
func keepToOneCore() (stdin *os.File) {
	if syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin
	}
	runtime.GOMAXPROCS(1)
	return os.NewFile(uintptr(syscall.Stdin), os.Stdin.Name())
}
