// Package recorded holds fleetc to what real hubs did: see ../README.md.
package recorded

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"
	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/compiler/source"
	"github.com/fleetc/fleetc/golden/internal/expect"
	"github.com/fleetc/fleetc/model"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// A recording is a step's want.yaml.
type recording struct {
	Outcome  string
	Reason   string
	Clusters map[string][]object
	Objects  []takeoverRow
}

func (r recording) refused() bool { return r.Outcome == "rejected" || r.Outcome == "override-failed" }

// objects returns the recorded objects by cluster and identity.
func (r recording) objects() map[string]object {
	all := map[string]object{}
	for cluster, objects := range r.Clusters {
		for _, o := range objects {
			all[cluster+" "+o.identity()] = o
		}
	}
	return all
}

// An object is of any kind, so its shape is not known.
type object map[string]any

type takeoverRow struct {
	Cluster, Kind, Namespace, Name string
	Result                         string
	Diffs, Drifts                  []string
}

// readList reads a file whose lines are a key, a space and a value.
func readList(t *testing.T, name string) map[string]string {
	list := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile(name))(t))) {
		if key, value, _ := strings.Cut(strings.TrimSpace(line), " "); key != "#" {
			list[key] = strings.TrimSpace(value)
		}
	}
	return list
}

// A step is one render of a recorded case.
type step struct {
	name    string // as in "karmada/case/2"
	want    recording
	sources *model.Sources
	options compiler.Options
}

func TestRecorded(t *testing.T) {
	refusals := readList(t, "refusals.txt")
	differences := readList(t, "differences.txt")
	cases := must(filepath.Glob("*/*.txtar"))(t)
	if len(cases) == 0 {
		t.Fatal("there are no recorded cases")
	}
	for _, path := range cases {
		name := strings.TrimSuffix(filepath.ToSlash(path), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			steps := readSteps(t, path, name)
			if difference, differs := differences[name]; differs {
				checkDifference(t, name, steps, difference)
				return
			}
			var previous *model.Tree
			for _, s := range steps {
				t.Log(s.name)
				previous = cmp.Or(s.run(t, previous, refusals[s.name]), previous)
			}
		})
	}
}

func readSteps(t *testing.T, path, name string) (steps []step) {
	root := t.TempDir()
	if err := txtar.Write(must(txtar.ParseFile(path))(t), root); err != nil {
		t.Fatal(err)
	}
	for i := range len(must(os.ReadDir(root))(t)) {
		number := strconv.Itoa(i + 1)
		dir := filepath.Join(root, number)
		s := step{name: name + "/" + number, want: readRecording(t, filepath.Join(dir, "want.yaml"))}
		s.sources = source.Load(t.Context(), filepath.Join(dir, "in"), source.Options{})
		s.options = compiler.NewOptions(s.sources.Config)
		s.options.Check = false // a hub places what a member's API server refuses
		s.options.Now = expect.Now
		if s.options.Rollout == model.WithinBudgets {
			s.options.Rollout = model.AtOnce // the recording shows the hub at rest
		}
		s.options.AllowRemovals = true
		if _, err := os.Stat(filepath.Join(dir, "observed")); err == nil {
			dumps, diags := source.LoadDumps(t.Context(), filepath.Join(dir, "observed"))
			s.options.Dumps = dumps
			s.sources.Diagnostics = append(s.sources.Diagnostics, diags...)
		}
		steps = append(steps, s)
	}
	return steps
}

// readRecording reads YAML 1.2, in which y and n are strings.
func readRecording(t *testing.T, path string) (want recording) {
	var data any
	if err := yamlv3.Unmarshal(must(os.ReadFile(path))(t), &data); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(must(json.Marshal(data))(t), &want); err != nil {
		t.Fatal(err)
	}
	return want
}

func (s step) run(t *testing.T, previous *model.Tree, refusal string) *model.Tree {
	plan, err := compiler.Compile(t.Context(), s.sources, previous, s.options)
	if s.want.refused() {
		checkRefusal(t, plan, err, refusal)
		return nil
	}
	if err != nil {
		t.Fatal(err, plan.Diagnostics)
	}
	if s.want.Objects != nil {
		checkTakeover(t, plan, s.want.Objects)
	} else if mismatch := comparePlacement(t, plan, s.want); mismatch != "" {
		t.Error(mismatch)
	}
	again := must(compiler.Compile(t.Context(), s.sources, plan.Tree, s.options))(t)
	expect.Settled(t, plan.Tree, again.Tree)
	return plan.Tree
}

func warns(plan *model.Plan, code string) bool {
	return slices.ContainsFunc(plan.Diagnostics, func(d *model.Diagnostic) bool {
		return d.Severity == model.Warning && d.Code == code
	})
}

func checkRefusal(t *testing.T, plan *model.Plan, err error, want string) {
	if !errors.Is(err, compiler.ErrFailed) || plan.Tree != nil {
		t.Fatalf("Compile returned %v, want ErrFailed and no tree", err)
	}
	if got := errorsOf(plan); got != want {
		t.Errorf("errors are %q, and refusals.txt says %q\n%v", got, want, plan.Diagnostics)
	}
}

// errorsOf returns the errors as refusals.txt spells them.
func errorsOf(plan *model.Plan) string {
	var found []string
	for _, d := range plan.Diagnostics {
		if d.Severity == model.Error {
			found = append(found, fmt.Sprintf("%s@%s:%d", d.Code, filepath.Base(d.Pos.Path()), d.Pos.Line))
		}
	}
	return strings.Join(slices.Compact(found), " ")
}

// reasonOf returns why a plan is unfulfilled. Of several reasons, a recording has the
// first in the alphabet.
func reasonOf(plan *model.Plan) string {
	var reasons []string
	for _, p := range plan.Placements {
		for _, b := range p.Bindings {
			reasons = append(reasons, strings.Replace(b.Unfulfilled, "DependentOverrideMissing", "spec.dependentOverrides", 1))
		}
	}
	return cmp.Or(slices.Sorted(slices.Values(reasons))...)
}

// comparePlacement says how the plan differs from the recording, or returns "".
func comparePlacement(t *testing.T, plan *model.Plan, want recording) string {
	if got := reasonOf(plan); got != want.Reason {
		return fmt.Sprintf("the reason is %q, want %q", got, want.Reason)
	}
	if warns(plan, "unfulfilled") != (want.Outcome == "unfulfilled") {
		return fmt.Sprintf("the outcome is %s, and the diagnostics are %v", want.Outcome, plan.Diagnostics)
	}
	if diff := gocmp.Diff(want.objects(), delivered(t, plan.Tree)); diff != "" {
		return "objects (-hub +fleetc):\n" + diff
	}
	return ""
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
	listed := func(folder string) (paths []string) {
		var index struct{ Resources []string }
		if err := json.Unmarshal(read(folder+"/kustomization.yaml"), &index); err != nil {
			t.Fatal(err)
		}
		for _, name := range index.Resources {
			paths = append(paths, folder+"/"+name)
		}
		return paths
	}
	for _, cluster := range must(tree.Clusters.Entries())(t) {
		var files []string
		for _, unit := range listed(cluster.Name) {
			files = append(files, listed(unit)...)
		}
		for _, file := range files {
			var o object
			if err := json.Unmarshal(read(file), &o); err != nil {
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
		finding := findings[key]
		var got []string
		for _, d := range finding.Differences {
			got = append(got, d.Path)
		}
		got = slices.Compact(slices.Sorted(slices.Values(got)))
		want := slices.Compact(slices.Sorted(slices.Values(append(row.Diffs, row.Drifts...))))
		if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: paths (-hub +fleetc):\n%s", key, diff)
		}
		if finding.Reason != reasons[row.Result] && (row.Result != "Applied" || finding.Reason != model.AppliedWithDrift) {
			t.Errorf("%s is %s, and the finding is %q", key, row.Result, finding.Reason)
		}
	}
}
