//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime"
	"testing"
)

// startsAFleet runs an installed binary in an empty folder, with nothing on PATH.
func startsAFleet(t *testing.T, fleetc string) workspace {
	w := newWorkspace(t).with("PATH=")
	w.run(fleetc, "init")
	w.run(fleetc, "render", "--strict")
	w.contains(w.read("rendered/"+stagingDeployment), "nginx")
	return w
}

func TestArchive(t *testing.T) {
	w := newWorkspace(t)
	w.env = os.Environ() // Go needs its caches
	w.run("make", "-C", root, "dist", "VERSION=v1.2.3", "DIST="+w.dir, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	archive := fmt.Sprintf("fleetc_v1.2.3_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)
	w.equal("checksums", w.read("checksums.txt"), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(w.read(archive))), archive))

	// The action installs it, and its workflows name the action of the same release.
	job := newJob(newWorkspace(t)).with("RELEASE="+w.dir, "ACTION_REF=v1.2.3", "ACTION_REPOSITORY=fleetc/fleetc",
		"RUNNER_OS="+map[string]string{"linux": "Linux", "darwin": "macOS"}[runtime.GOOS],
		"RUNNER_ARCH="+map[string]string{"amd64": "X64", "arm64": "ARM64"}[runtime.GOARCH])
	whole := w.read(archive)
	w.write(archive, whole+"\x00")
	job.contains(job.fails("bash", actionScript("download.sh")), "FAILED")
	w.write(archive, whole)
	job.run("bash", actionScript("download.sh"))
	fleetc := job.path("runner/fleetc-bin/fleetc")
	w.contains(w.run(fleetc, "version"), "fleetc v1.2.3 ")
	w.contains(startsAFleet(t, fleetc).read(".github/workflows/fleet-publish.yml"), "actions/fleetc@v1.2.3\n")
}

// This builds what is committed, and so shows a file that git ignores or lacks.
func TestGoInstall(t *testing.T) {
	w := newWorkspace(t)
	w.env = append(os.Environ(), "GOBIN="+w.path("bin"))
	w.run("git", "clone", "--depth=1", "file://"+root, "clone")
	w.in("clone").run("go", "install", "./cmd/fleetc")
	w.check(os.RemoveAll(w.path("clone")))
	startsAFleet(t, w.path("bin/fleetc"))
}
