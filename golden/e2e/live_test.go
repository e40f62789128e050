//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
)

// live runs a command on the fleet and what was observed of it.
func (w workspace) live(command string, flags ...string) string {
	w.Helper()
	return w.run("fleetc", append([]string{command, "fleet", "--out=rendered", "--observed=observed"}, flags...)...)
}

// failures returns what status says could not be placed, as "cluster Kind reason".
func (w workspace) failures() (lines []string) {
	w.Helper()
	var report struct {
		Items []struct {
			Status struct {
				PlacementStatuses []struct {
					ClusterName      string
					FailedPlacements []struct {
						Kind      string
						Condition struct{ Type, Reason string }
					}
				}
			}
		}
	}
	w.check(json.Unmarshal([]byte(w.live("status", "-o", "json")), &report))
	for _, cluster := range report.Items[0].Status.PlacementStatuses {
		for _, failed := range cluster.FailedPlacements {
			if failed.Condition.Type == "Applied" {
				lines = append(lines, cluster.ClusterName+" "+failed.Kind+" "+failed.Condition.Reason)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// delivered returns the kinds in each cluster's folder.
func (w workspace) delivered() map[string]string {
	kinds := map[string]string{}
	for _, file := range w.glob("rendered/clusters/*/*/*/*.yaml") {
		kind, _, _ := strings.Cut(path.Base(file), "_")
		cluster := strings.Split(file, "/")[2]
		kinds[cluster] = strings.TrimSpace(kinds[cluster] + " " + kind)
	}
	return kinds
}

func TestTakeover(t *testing.T) {
	w := newWorkspace(t)
	w.unpack("shop.txtar")
	w.unpack("takeover.txtar")
	w.startClusters("differs", "empty", "same")
	w.kubectl("same", "apply", "--filename=fleet/shop.yaml")
	w.kubectl("same", "label", "--namespace=shop", "deployment/web", "team=retail")
	w.kubectl("differs", "apply", "--filename=fleet/shop.yaml")
	w.kubectl("differs", "scale", "--namespace=shop", "deployment/web", "--replicas=5")
	const all = "namespace deployment.apps secret service"
	step := func(failures []string, delivered map[string]string, replicas string) {
		t.Helper()
		w.live("observe", "--strict")
		w.equal("failed placements", w.failures(), failures)
		w.live("render")
		w.equal("delivered", w.delivered(), delivered)
		for _, cluster := range []string{"differs", "empty", "same"} {
			w.sync(cluster)
		}
		w.equal("replicas on differs", w.kubectl("differs", "get", "--namespace=shop", "deployment/web", "-o=jsonpath={.spec.replicas}"), replicas)
	}

	// Never names what is in the way. What it delivered is its own the next time.
	for range 2 {
		step([]string{
			"differs Deployment NotTakenOver", "differs Namespace NotTakenOver", "differs Secret NotTakenOver", "differs Service NotTakenOver",
			"same Deployment NotTakenOver", "same Namespace NotTakenOver", "same Secret NotTakenOver", "same Service NotTakenOver",
		}, map[string]string{"empty": all}, "5")
	}

	w.replace("fleet/placement.yaml", "Never", "IfNoDiff")
	step([]string{"differs Deployment FailedToTakeOver"}, map[string]string{"differs": "namespace secret service", "empty": all, "same": all}, "5")
	w.contains(w.live("status"), "/spec/replicas")

	w.replace("fleet/placement.yaml", "IfNoDiff", "Always")
	step(nil, map[string]string{"differs": all, "empty": all, "same": all}, "2")

	if dump := w.read("observed/same/objects.yaml"); strings.Contains(dump, "hunter2") || strings.Contains(dump, "aHVudGVyMg") {
		t.Errorf("the dump holds the Secret's value:\n%s", dump)
	}
}

// settle plays the Deployment controller, with so many of the two pods available.
func (w workspace) settle(cluster string, available int) {
	w.Helper()
	generation := w.kubectl(cluster, "get", "--namespace=shop", "deployment/web", "-o=jsonpath={.metadata.generation}")
	w.kubectl(cluster, "patch", "--namespace=shop", "deployment/web", "--subresource=status", "--type=merge", fmt.Sprintf(
		`--patch={"status": {"observedGeneration": %s, "replicas": 2, "updatedReplicas": 2, "readyReplicas": %d, "availableReplicas": %[2]d, "unavailableReplicas": %d}}`,
		generation, available, 2-available))
}

func TestRolloutStallsAndFinishes(t *testing.T) {
	w := newWorkspace(t)
	w.unpack("shop.txtar")
	w.unpack("rollout.txtar")
	clusters := []string{"a", "b", "c"}
	servers := w.startClusters(clusters...)
	step := func(why, want string) {
		t.Helper()
		w.live("observe")
		w.live("render")
		var versions []string
		for _, cluster := range clusters {
			_, image, _ := strings.Cut(w.read("rendered/clusters/"+cluster+"/shop/shop/deployment.apps_web.yaml"), "example.com/web:")
			versions = append(versions, image[:2])
		}
		w.equal(why, strings.Join(versions, " "), want)
	}
	step("the first render reaches all", "v1 v1 v1")
	for _, cluster := range clusters {
		w.sync(cluster)
		w.settle(cluster, 2)
	}

	w.replace("fleet/shop.yaml", "web:v1", "web:v2")
	step("one cluster goes first", "v2 v1 v1")
	step("a healthy old revision does not count", "v2 v1 v1")
	w.sync("a")
	step("nor does the status of an earlier generation", "v2 v1 v1")
	w.settle("a", 2)
	step("a healthy cluster lets the next go", "v2 v2 v1")

	w.sync("b")
	w.settle("b", 1)
	step("an unhealthy cluster stalls the rollout", "v2 v2 v1")
	w.contains(w.live("status"), "b (")
	w.settle("b", 2)
	step("it goes on once that recovers", "v2 v2 v2")
	w.sync("c")
	w.settle("c", 2)
	step("it has ended", "v2 v2 v2")
	w.run("fleetc", "render", "fleet", "--out=plain", "--rollout=false")
	w.run("diff", "-r", "plain/clusters", "rendered/clusters")

	// A cluster that is down stops no command, and uses up the budget.
	servers["b"].stop()
	w.replace("fleet/shop.yaml", "web:v2", "web:v3")
	step("an unknown cluster is not a healthy one", "v2 v2 v2")
	w.contains(w.fails("fleetc", "observe", "fleet", "--observed=observed", "--strict"), "cluster b is unknown")
}
