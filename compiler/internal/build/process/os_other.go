//go:build !unix

package process

import (
	"os"
	"os/exec"
)

func leadGroup(*exec.Cmd) {}

// keepToOneCore does not, since stdin cannot be polled here.
func keepToOneCore() (stdin *os.File) { return os.Stdin }
