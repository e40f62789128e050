package compiler_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/compiler/internal/kube/mark"
	"github.com/fleetc/fleetc/model"
)

// A placedFile is an object's file on a cluster.
type placedFile struct{ Cluster, Path string }

// unitsOf returns the unit of each object's file, and all units as "cluster/unit".
func unitsOf(t *testing.T, tree *model.Tree) (map[placedFile]string, map[string]bool) {
	unitOf := map[placedFile]string{}
	units := map[string]bool{}
	var none *model.Dir
	err := none.Changes(tree.Clusters, func(path string, _, _ *model.Blob) error {
		parts := strings.SplitN(path, "/", 3)
		if len(parts) < 3 || parts[1] == model.FluxDir {
			return nil
		}
		units[parts[0]+"/"+parts[1]] = true
		if !strings.Contains(parts[2], "/") {
			return nil
		}
		file := placedFile{parts[0], parts[2]}
		if other, twice := unitOf[file]; twice {
			return fmt.Errorf("%s is also in the unit %s", path, other)
		}
		unitOf[file] = parts[1]
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return unitOf, units
}

// randomPolicies returns some of four policies, which compete for three Deployments
// that all bring one ConfigMap along.
func randomPolicies(r *rand.Rand) (policies []string) {
	for _, name := range []string{"a", "b", "c", "d"} {
		if r.IntN(4) == 0 {
			continue
		}
		policies = append(policies, karmada("PropagationPolicy", name, fmt.Sprintf(
			"resourceSelectors: [{apiVersion: apps/v1, kind: Deployment%s}], propagateDeps: true, "+
				"placement: {clusterAffinity: {clusterNames: [%s]}}",
			pick(r, "", ", name: web", ", name: api", ", name: jobs"), pick(r, "x", "x, w", "w, z", "x, w, z"))))
	}
	return policies
}

// An object changes its unit only from a render in which it had the keep marks, and a
// unit does not vanish while it has objects to prune.
func TestUnitsNeverDeleteInSilence(t *testing.T) {
	moves := 0
	seeded(t, 40, func(t *testing.T, r *rand.Rand) {
		f := newFleet(t, "w", "x", "z")
		f.set("objects", shop, configMap("settings"), deployment("web", 1), deployment("api", 1), deployment("jobs", 1))
		for range 8 {
			before := *f
			unitBefore, _ := unitsOf(t, before.tree)
			f.config.OneUnit = f.config.OneUnit != (r.IntN(4) == 0)
			f.options.FinishMoves = r.IntN(2) == 0
			f.set("policies", randomPolicies(r)...).render(allowRemovals)
			unitOf, units := unitsOf(t, f.tree)

			copies := 0
			for _, o := range f.plan.Outputs {
				copies += len(o.Clusters)
				for _, c := range o.Clusters {
					file := placedFile{c.Name, o.Path}
					if unitBefore[file] == "" || unitBefore[file] == unitOf[file] {
						continue
					}
					moves++
					if !f.options.FinishMoves || !mark.KeptByAll(before.object(c.Name, o.ID)) {
						t.Fatalf("%s on %s went from the unit %q to %q unprepared", o.ID, c.Name, unitBefore[file], unitOf[file])
					}
				}
			}
			if copies != len(unitOf) {
				t.Fatalf("the plan has %d objects, and the units %d", copies, len(unitOf))
			}
			for file, unit := range unitBefore {
				if unitOf[file] == "" && !units[file.Cluster+"/"+unit] {
					t.Fatalf("the unit %s vanished with %v", unit, file)
				}
			}

			first := f.tree
			f.options.FinishMoves = false
			if f.render(); f.tree.Lock.Hash != first.Lock.Hash {
				text, _ := first.Lock.Bytes()
				t.Fatalf("a second render changed the lock:\n%s", cmp.Diff(string(text), f.lock()))
			}
		}
	})
	if moves == 0 {
		t.Error("no case moved an object")
	}
}

func TestUnitsCureACrowdedFolder(t *testing.T) {
	var settings []string
	for i := range 2002 {
		settings = append(settings, configMap(fmt.Sprintf("c%d", i)))
	}
	everything := karmada("PropagationPolicy", "all", "resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], placement: {}")
	f := newFleet(t, "a").set("apps", shop).set("settings", settings...).set("policy", everything)
	f.options.Check = true
	f.config.OneUnit = true
	f.render().warns("too-many-objects")

	var policies []string
	for _, name := range []string{"c0", "c1"} {
		selector := "resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: " + name + "}], placement: {}"
		policies = append(policies, karmada("PropagationPolicy", name, selector))
	}
	f.set("others", policies...).render().warns("too-many-objects")
	f.config.OneUnit = false
	f.render().warns()
}

func TestAMigrationStopsUntilItIsAcknowledged(t *testing.T) {
	f := newFleet(t, "a").set("apps", shop).set("policy", placeShop("")).render()
	f.tree = &model.Tree{Lock: f.tree.Lock, Units: f.tree.Clusters}
	f.fails("layout-migration").says("fleetc bootstrap flux --cluster NAME | kubectl --context CONTEXT apply")
	f.options.Migrate = true
	if f.render(); f.tree.Units != nil {
		t.Error("the output still has units/")
	}
}
