//go:build !unix

package worker

import (
	"os"
	"os/exec"
)

// Without process groups, a helm that is running runs to its end.

func leadGroup(*exec.Cmd) {}

func killGroup() {}

// keepToOneCore does not, since stdin cannot be polled here.
func keepToOneCore() (stdin *os.File) { return os.Stdin }
