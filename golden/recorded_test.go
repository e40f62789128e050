package golden

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/compiler/source"
	"github.com/fleetc/fleetc/model"
)

// A recording is a step's want.yaml.
type recording struct {
	Outcome  string
	Reason   string
	Clusters map[string][]object
	Objects  []takeoverRow
}

// An object is of any kind, so its shape is not known.
type object map[string]any

type takeoverRow struct {
	Cluster, Kind, Namespace, Name string
	Result                         string
	Diffs, Drifts                  []string
	Degraded                       bool
}

func TestRecorded(t *testing.T) {
	refusals := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile("recorded/refusals.txt"))(t))) {
		if step, errs, _ := strings.Cut(strings.TrimSpace(line), " "); step != "#" {
			refusals[step] = strings.TrimSpace(errs)
		}
	}
	cases := must(filepath.Glob("recorded/*/*.txtar"))(t)
	if len(cases) == 0 {
		t.Fatal("there are no recorded cases")
	}
	for _, path := range cases {
		name := strings.TrimSuffix(filepath.ToSlash(path)[len("recorded/"):], ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			if err := txtar.Write(must(txtar.ParseFile(path))(t), root); err != nil {
				t.Fatal(err)
			}
			var previous *model.Tree
			for step := range len(must(os.ReadDir(root))(t)) {
				number := strconv.Itoa(step + 1)
				t.Log("step", number)
				previous = cmp.Or(runStep(t, filepath.Join(root, number), previous, refusals[name+"/"+number]), previous)
			}
		})
	}
}

func runStep(t *testing.T, dir string, previous *model.Tree, refusal string) *model.Tree {
	var want recording
	if err := yaml.Unmarshal(must(os.ReadFile(filepath.Join(dir, "want.yaml")))(t), &want); err != nil {
		t.Fatal(err)
	}
	sources := source.Load(t.Context(), filepath.Join(dir, "in"), source.Options{})
	options := compiler.Options{Now: now, AllowRemovals: true}
	if observed := filepath.Join(dir, "observed"); want.Objects != nil {
		var diags model.Diagnostics
		options.Dumps, diags = source.LoadDumps(t.Context(), observed)
		sources.Diagnostics = append(sources.Diagnostics, diags...)
	}
	plan, err := compiler.Compile(t.Context(), sources, previous, options)
	if want.Outcome == "rejected" || want.Outcome == "override-failed" {
		checkRefusal(t, plan, err, refusal)
		return nil
	}
	if err != nil {
		t.Fatal(err, plan.Diagnostics)
	}
	if want.Objects != nil {
		checkTakeover(t, plan, want.Objects)
	} else {
		checkPlacement(t, plan, want)
	}
	again := must(compiler.Compile(t.Context(), sources, plan.Tree, options))(t)
	if diff := gocmp.Diff(files(t, plan.Tree), files(t, again.Tree)); diff != "" {
		t.Errorf("a second render changes the output (-first +second):\n%s", diff)
	}
	return plan.Tree
}

func checkRefusal(t *testing.T, plan *model.Plan, err error, want string) {
	if !errors.Is(err, compiler.ErrFailed) || plan.Tree != nil {
		t.Fatalf("Compile returned %v, want ErrFailed and no tree", err)
	}
	var got []string
	for _, d := range plan.Diagnostics {
		if d.Severity == model.Error {
			got = append(got, fmt.Sprintf("%s@%s:%d", d.Code, filepath.Base(d.Pos.Path()), d.Pos.Line))
		}
	}
	if got := strings.Join(slices.Compact(got), " "); got != want {
		t.Errorf("errors are %q, and refusals.txt says %q\n%v", got, want, plan.Diagnostics)
	}
}

func checkPlacement(t *testing.T, plan *model.Plan, want recording) {
	var reasons []string
	for _, p := range plan.Placements {
		for _, b := range p.Bindings {
			reasons = append(reasons, strings.Replace(b.Unfulfilled, "DependentOverrideMissing", "spec.dependentOverrides", 1))
		}
	}
	// Of several reasons, a recording has the first in the alphabet.
	if got := cmp.Or(slices.Sorted(slices.Values(reasons))...); got != want.Reason {
		t.Errorf("the reason is %q, want %q", got, want.Reason)
	}
	warned := slices.ContainsFunc(plan.Diagnostics, func(d *model.Diagnostic) bool { return d.Code == "unfulfilled" })
	if warned != (want.Outcome == "unfulfilled") {
		t.Errorf("the outcome is %s, and the diagnostics are %v", want.Outcome, plan.Diagnostics)
	}
	wanted := map[string]object{}
	for cluster, objects := range want.Clusters {
		for _, o := range objects {
			wanted[cluster+" "+o.identity()] = o
		}
	}
	if diff := gocmp.Diff(wanted, delivered(t, plan.Tree)); diff != "" {
		t.Errorf("objects (-hub +fleetc):\n%s", diff)
	}
}

func (o object) metadata() map[string]any { return o["metadata"].(map[string]any) }

func (o object) identity() string {
	namespace, _ := o.metadata()["namespace"].(string)
	return fmt.Sprint(o["kind"], " ", namespace, " ", o.metadata()["name"])
}

// delivered reads the files that each kustomization lists, and takes off the keep marks.
func delivered(t *testing.T, tree *model.Tree) map[string]object {
	objects := map[string]object{}
	read := func(path string) []byte {
		return must(yaml.YAMLToJSON(must(must(tree.Clusters.Find(path))(t).Blob.Bytes())(t)))(t)
	}
	for _, cluster := range must(tree.Clusters.Entries())(t) {
		var index struct{ Resources []string }
		if err := json.Unmarshal(read(cluster.Name+"/kustomization.yaml"), &index); err != nil {
			t.Fatal(err)
		}
		for _, file := range index.Resources {
			var o object
			if err := json.Unmarshal(read(cluster.Name+"/"+file), &o); err != nil {
				t.Fatal(err)
			}
			if annotations, _ := o.metadata()["annotations"].(map[string]any); annotations["kustomize.toolkit.fluxcd.io/prune"] != nil {
				delete(annotations, "kustomize.toolkit.fluxcd.io/prune")
				if delete(annotations, "argocd.argoproj.io/sync-options"); len(annotations) == 0 {
					delete(o.metadata(), "annotations")
				}
			}
			objects[cluster.Name+" "+o.identity()] = o
		}
	}
	return objects
}

func checkTakeover(t *testing.T, plan *model.Plan, rows []takeoverRow) {
	findings := map[string]model.Finding{}
	for _, p := range plan.Placements {
		for _, f := range p.Bindings[0].Findings {
			findings[fmt.Sprint(f.Cluster.Name, " ", f.Object.Kind, " ", f.Object.Namespace, " ", f.Object.Name)] = f
		}
	}
	written := delivered(t, plan.Tree)
	reasons := map[string]model.FindingReason{
		"NotTakenOver": model.NotTakenOver, "FailedToTakeOver": model.FailedToTakeOver, "Drifted": model.FoundDrifts, "DiffFound": model.FoundDiff,
	}
	for _, row := range rows {
		key := fmt.Sprint(row.Cluster, " ", row.Kind, " ", row.Namespace, " ", row.Name)
		if got, want := written[key] != nil, row.Result == "Applied" || row.Result == "Drifted"; got != want {
			t.Errorf("%s is %s, and written is %v", key, row.Result, got)
		}
		finding, paths := findings[key], map[string]bool{}
		for _, d := range finding.Differences {
			paths[d.Path] = true
		}
		got, want := slices.Sorted(maps.Keys(paths)), slices.Compact(slices.Sorted(slices.Values(append(row.Diffs, row.Drifts...))))
		// The hub saw an applied object's drifts only after applying, which a render need not foresee.
		if row.Degraded && len(got) > 0 || row.Result == "Applied" {
			want = slices.DeleteFunc(want, func(path string) bool { return !paths[path] })
		}
		if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: paths (-hub +fleetc):\n%s", key, diff)
		}
		if finding.Reason != reasons[row.Result] && (row.Result != "Applied" || finding.Reason != model.AppliedWithDrift) {
			t.Errorf("%s is %s, and the finding is %q", key, row.Result, finding.Reason)
		}
	}
}
