package compiler_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fleetc/fleetc/model"
)

// A history is a random run of edits to paced apps, and of what befalls their clusters.
type history struct {
	*fleet
	r      *rand.Rand
	staged bool // by stages, and not by a rolling update
	budget int

	rings    []string          // of each cluster
	down     map[int]bool      // the clusters in an outage
	appOf    map[string]string // the app that has each workload
	images   map[string]string // the tag of each workload
	serial   int
	happened []string
}

var workloads = []string{"api", "web", "worker"}

func workloadID(name string) model.ID {
	return model.ID{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: name}
}

func isBroken(root *model.Value) bool {
	return root != nil && strings.HasPrefix(version(root), "broken")
}

func newHistory(t *testing.T, r *rand.Rand) *history {
	h := &history{
		fleet:  newFleet(t),
		r:      r,
		staged: r.IntN(2) == 0,
		budget: 1 + r.IntN(2),
		rings:  []string{"canary", "prod", "prod", "prod", "prod"},
		down:   map[int]bool{},
		appOf:  map[string]string{"api": "one", "web": "one", "worker": "two"},
		images: map[string]string{"api": "v0", "web": "v0", "worker": "v0"},
	}
	h.dir = t.TempDir()
	h.options.Rollout = model.Stepwise
	return h
}

func (h *history) apps() []string { return slices.Compact(slices.Sorted(maps.Values(h.appOf))) }

func (h *history) write() {
	var clusters []string
	for i, ring := range h.rings {
		clusters = append(clusters, fmt.Sprintf("c%d, labels: {ring: %s}, ready: %t", i, ring, !h.down[i]))
	}
	inventory := newFleet(h.t, clusters...).files["clusters"]
	h.files = map[string]string{}
	h.set("clusters.yaml", inventory).set("hub/rings.yaml", rings).set("shop/all.yaml", shop)
	pace := fmt.Sprintf("strategy: {rollingUpdate: {maxUnavailable: %d}}", h.budget)
	if h.staged {
		pace = "stages: rings"
	}
	config := "apiVersion: fleetc.dev/v1\nkind: Config\ninventory: clusters.yaml\nsources: [{path: hub}]\napps:\n- " + shopApp
	for _, app := range h.apps() {
		config += fmt.Sprintf("\n- {name: %s, path: %[1]s, substitute: true, %s}", app, pace)
	}
	h.set("fleetc.yaml", config)
	for name, app := range h.appOf {
		text := strings.NewReplacer("web:v1", "web:"+h.images[name], "{labels: {app: web}}", `{labels: {app: web, site: "${cluster}"}}`)
		h.set(app+"/"+name+".yaml", text.Replace(deployment(name, 1)))
	}
}

func (h *history) edit() string {
	h.serial++
	name := pick(h.r, workloads...)
	fresh := fmt.Sprint("app", h.serial)
	regroup := func(from, to string) {
		for name, app := range h.appOf {
			if app == from {
				h.appOf[name] = to
			}
		}
	}
	edits := map[string]func(){
		"release":        func() { h.images[name] = fmt.Sprint("v", h.serial) },
		"broken release": func() { h.images[name] = fmt.Sprint("broken", h.serial) },
		"rename":         func() { regroup(h.appOf[name], fresh) },
		"merge":          func() { regroup(h.appOf[name], pick(h.r, h.apps()...)) },
		"split":          func() { h.appOf[name] = fresh },
		"join":           func() { h.rings = append(h.rings, pick(h.r, "canary", "prod", "prod")) },
		"outage":         func() { h.down = map[int]bool{h.r.IntN(len(h.rings)): true} },
		"recovery":       func() { h.down = nil },
	}
	kind := pick(h.r, slices.Sorted(maps.Keys(edits))...)
	edits[kind]()
	h.write()
	h.happened = append(h.happened, kind+" "+name)
	return kind
}

func (h *history) failf(format string, args ...any) {
	h.t.Helper()
	h.t.Fatalf("after %s:\n%s\n%s", strings.Join(h.happened, ", "), fmt.Sprintf(format, args...), h.said())
}

// observe lets time pass, approves what waits, and dumps the clusters. A slow one has not synced.
func (h *history) observe(slow bool) {
	h.approveStages().wait(40 * time.Minute)
	for i := range h.rings {
		cluster := fmt.Sprint("c", i)
		if h.down[i] {
			delete(h.options.Dumps, cluster)
			continue
		}
		if slow && h.r.IntN(4) == 0 {
			continue
		}
		h.sync(cluster)
		for _, name := range workloads {
			if isBroken(h.object(cluster, workloadID(name))) {
				h.tamper(cluster, workloadID(name), sick)
			}
		}
	}
}

// running returns each cluster's workloads.
func (h *history) running() (all []map[string]*model.Value) {
	for i := range h.rings {
		objects := map[string]*model.Value{}
		for _, name := range workloads {
			objects[name] = h.object(fmt.Sprint("c", i), workloadID(name))
		}
		all = append(all, objects)
	}
	return all
}

// step renders, and holds the output to the promises.
func (h *history) step() {
	before := h.running()
	if h.try() != nil {
		h.failf("the render is stopped")
	}
	after := h.running()
	for i, objects := range after {
		for name, root := range objects {
			site := root.Get("spec", "template", "metadata", "labels", "site").AsString()
			switch {
			case root == nil && before[i][name] != nil:
				h.failf("%s has left c%d", name, i)
			case root != nil && site != fmt.Sprint("c", i):
				h.failf("c%d has the %s of %s", i, name, site)
			case h.staged && isBroken(root) && h.rings[i] != "canary":
				h.failf("the broken %s has reached c%d", name, i)
			}
		}
	}
	for _, app := range h.apps() {
		h.checkBudget(app, before, after)
	}
}

// checkBudget lets a broken image take a working cluster down only within the budget.
func (h *history) checkBudget(app string, before, after []map[string]*model.Value) {
	var broken, takenDown int
	for i := range after {
		var had, wasBroken, nowBroken bool
		for _, name := range workloads {
			if h.appOf[name] == app {
				had = had || before[i][name] != nil
				wasBroken = wasBroken || isBroken(before[i][name])
				nowBroken = nowBroken || isBroken(after[i][name])
			}
		}
		if nowBroken && had {
			broken++
		}
		if nowBroken && had && !wasBroken && h.works(i, app) {
			takenDown++
		}
	}
	if takenDown > 0 && broken > h.budget && !h.staged {
		h.failf("%s is broken on %d clusters, and its budget is %d", app, broken, h.budget)
	}
}

// works reports whether the last dump shows all of an app's workloads running.
func (h *history) works(cluster int, app string) bool {
	return !slices.ContainsFunc(workloads, func(name string) bool {
		live, _ := h.options.Dumps[fmt.Sprint("c", cluster)].Lookup(workloadID(name))
		return h.appOf[name] == app && (live == nil || isBroken(live.Root))
	})
}

// rest mends what is broken, and expects the fleet to end where a review says it will.
func (h *history) rest() {
	h.down = nil
	for name, image := range h.images {
		h.images[name] = strings.Replace(image, "broken", "mended", 1)
	}
	h.write()
	h.happened = append(h.happened, "the fixes")
	review := *h.fleet
	review.render(ahead)
	for range 4 * len(h.rings) {
		h.observe(false)
		h.step()
		if !strings.Contains(h.lock(), "paced: true") && !strings.Contains(h.lock(), "runs:") {
			break
		}
	}
	if h.tree.Folders().Hash != review.tree.Folders().Hash {
		h.failf("the fleet does not come to rest where the review said")
	}
}

func TestPacedHistories(t *testing.T) {
	seen := map[string]int{}
	seeded(t, 16, func(t *testing.T, r *rand.Rand) {
		h := newHistory(t, r)
		h.write()
		h.step()
		for range 3 {
			for range 6 {
				h.observe(true)
				seen[h.edit()]++
				h.step()
				for range r.IntN(3) {
					h.observe(true)
					h.step()
				}
			}
			h.rest()
		}
	})
	for kind, n := range seen {
		if n < 16 && !t.Failed() {
			t.Errorf("a %s happened only %d times", kind, n)
		}
	}
}
