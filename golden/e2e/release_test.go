//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// A release is a repository whose workflow publishes to two clusters that run Flux.
type release struct {
	workspace
	author workspace
	runs   int
}

var releaseClusters = []string{"lab", "paris"}

// TestReleaseInStages runs only what the documented workflow and a person with fleetc approve would.
func TestReleaseInStages(t *testing.T) {
	r := newRelease(t)
	r.publish()
	url := r.serveGit() + "/remote.git"
	for _, cluster := range releaseClusters {
		objects := r.author.run("fleetc", "bootstrap", "flux", "--cluster="+cluster, "--url="+url)
		r.write("bootstrap.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: flux-system}\n---\n"+objects)
		r.kubectl(cluster, "apply", "--server-side", "--filename=bootstrap.yaml")
		r.awaitImage(cluster, "v1")
		r.settle(cluster, 2)
	}

	r.author.replace("fleet/shop.yaml", "web:v1", "web:v2")
	r.author.merge("Release the second version")
	r.equal("the first stage", r.publish(), "v2 v1")
	r.awaitImage("lab", "v2")
	r.settle("lab", 1)
	r.equal("while the canary is ill", r.publish(), "v2 v1")
	r.contains(r.author.run("fleetc", "approve", "--fetch"), "Nothing needs approval")

	r.settle("lab", 2)
	r.equal("without an approval", r.publish(), "v2 v1")
	r.contains(r.read("runner/summary"), "shop-after-canary")
	r.contains(r.author.run("fleetc", "approve", "--fetch"), "{run: shop, after: canary, content: ")
	r.author.merge("Approve the second version")
	r.equal("with the approval", r.publish(), "v2 v2")

	r.awaitImage("paris", "v2")
	r.settle("paris", 2)
	r.publish()
	if lock := r.published("fleetc.lock"); strings.Contains(lock, "runs:") {
		t.Errorf("the release has not ended:\n%s", lock)
	}
}

func newRelease(t *testing.T) *release {
	w := newWorkspace(t)
	w.startClusters(releaseClusters...)
	for _, cluster := range releaseClusters {
		w.runFlux(cluster)
	}
	w.run("git", "init", "--bare", "--initial-branch=main", "remote.git")
	w.run("git", "init", "--initial-branch=main", "author")
	author := w.in("author")
	author.run("git", "remote", "add", "origin", w.path("remote.git"))
	author.unpack("shop.txtar")
	author.unpack("release.txtar")
	author.merge("Start")
	return &release{workspace: newJob(w).with("COMMAND=publish"), author: author}
}

// publish runs the workflow's job, and returns the tags that the output then has.
func (r *release) publish() string {
	r.Helper()
	r.runs++
	r.write("runner/summary", "")
	r.checkout(fmt.Sprint("job", r.runs), "main").run("bash", actionScript("run.sh"))
	var tags []string
	for _, cluster := range releaseClusters {
		_, image, _ := strings.Cut(r.published("clusters/"+cluster+"/shop/shop/deployment.apps_web.yaml"), "example.com/web:")
		tags = append(tags, image[:2])
	}
	return strings.Join(tags, " ")
}

// awaitImage has the cluster's Flux look at the output now, and waits for it to apply the tag.
func (r *release) awaitImage(cluster, tag string) {
	r.Helper()
	r.kubectl(cluster, "annotate", "gitrepositories", "--all", "--overwrite", "--namespace=flux-system",
		"reconcile.fluxcd.io/requestedAt="+time.Now().Format(time.RFC3339Nano))
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(300 * time.Millisecond) {
		image := r.kubectl(cluster, "get", "deployment/web", "--namespace=shop", "--ignore-not-found", "--output=jsonpath={..image}")
		if strings.HasSuffix(image, tag) {
			return
		}
		if time.Now().After(deadline) {
			r.Fatalf("%s still runs %q:\n%s", cluster, image, r.kubectl(cluster, "get", "kustomizations", "--all-namespaces"))
		}
	}
}
