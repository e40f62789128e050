//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func actionScript(name string) string {
	return filepath.Join(root, ".github", "actions", "fleetc", name)
}

// newJob adds a GitHub runner's variables, and a stand-in for gh. Its files are in runner.
func newJob(w workspace) workspace {
	w.check(os.Mkdir(w.path("runner"), 0o777))
	return w.with("PATH="+filepath.Join(root, "golden", "e2e", "testdata")+string(os.PathListSeparator)+os.Getenv("PATH"),
		"RUNNER_TEMP="+w.path("runner"), "GITHUB_STEP_SUMMARY="+w.path("runner/summary"),
		"GITHUB_PATH="+w.path("runner/path"), "GITHUB_OUTPUT="+w.path("runner/output"), "GITHUB_REPOSITORY=org/fleet",
		"GH_TOKEN=may-write", "SOURCES=.", "BRANCH=rendered", "COMMENT=true", "PULL_REQUEST=7")
}

func TestActionReviewsAndPublishes(t *testing.T) {
	w, author := newRemote(t)
	w = newJob(w)
	script := actionScript("run.sh")

	// Before anything is published.
	w.checkout("first", "main").with("COMMAND=review").run("bash", script)
	w.checkout("merged", "main").with("COMMAND=publish").run("bash", script)
	w.contains(w.published(stagingDeployment), "nginx:1.28")

	author.run("git", "checkout", "-b", "upgrade")
	author.replace("apps/hello.yaml", "nginx:1.28", "nginx:1.29")
	author.merge("Upgrade")
	pull := w.checkout("pull", "upgrade").with("COMMAND=review")
	pull.run("git", "checkout", "--detach")
	w.write("runner/summary", "")
	pull.run("bash", script)
	for _, report := range []string{"runner/summary", "runner/comment"} {
		w.contains(w.read(report), "nginx:1.28")
		w.contains(w.read(report), "nginx:1.29")
	}

	// A fork's token cannot write.
	w.write("runner/summary", "")
	w.contains(pull.with("GH_TOKEN=read-only").run("bash", script), "::notice::")
	w.contains(w.read("runner/summary"), "nginx:1.29")
	w.equal("requests", w.read("runner/requests"), "POST\nPATCH\n")

	// There is a summary when the check fails, and when the sources do not compile.
	pull.replace("apps/hello.yaml", "containerPort", "containerPorts")
	w.write("runner/summary", "")
	w.contains(pull.fails("bash", script), "::error file=apps/hello.yaml,")
	w.contains(w.read("runner/summary"), "nginx:1.29")
	pull.replace("policies/hello.yaml", "PickAll", "PickAl")
	w.write("runner/summary", "")
	w.contains(pull.fails("bash", script), "::error file=policies/hello.yaml,")
	w.contains(w.read("runner/summary"), "unknown placementType")
}

func TestActionBuildsWhatIsNoRelease(t *testing.T) {
	w := newJob(newWorkspace(t)).with("ACTION_REF=main", "RUNNER_OS=Linux", "RUNNER_ARCH=X64")
	w.run("bash", actionScript("download.sh"))
	w.equal("outputs", w.read("runner/output"), "build=true\n")
}
