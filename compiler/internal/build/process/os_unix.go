//go:build unix

package process

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// leadGroup gives the worker a process group of its own, so that Ctrl-C reaches only
// its parent, and does not look like a crash.
func leadGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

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
