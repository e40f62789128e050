package kustomize

import (
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/fleetc/fleetc/compiler/internal/build/chart"
	"github.com/fleetc/fleetc/compiler/internal/build/chart/helm"
	"github.com/fleetc/fleetc/compiler/internal/build/kustomize/evaluate"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestEvaluatorEqualsTheLibrary")
	duration  = flag.Duration("for", 0, "how long TestEvaluatorEqualsTheLibrary goes on drawing")
)

const (
	quickDraws = 300
	maxFaults  = 5
)

// A tree is the files of a repository, whose folder top is built.
type tree map[string]string

func (files tree) open(t testing.TB) *repo.Repo {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	r, err := repo.Open("/", fsys, "")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (b *Builder) documents(t testing.TB, target Target, diags *model.Diagnostics) []model.Document {
	return b.Build(t.Context(), target, chart.Capabilities{}, helm.FirstSample, diags).Documents
}

func (files tree) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&text, "-- %s --\n%s\n", name, files[name])
	}
	return text.String()
}

// runLibrary returns what `kustomize build` prints.
func runLibrary(files filesys.FileSystem, dir string) (printed []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(files, dir)
	if err != nil {
		return nil, err
	}
	return built.AsYaml()
}

// byLibrary returns what the library alone makes of the files as they are written.
func (files tree) byLibrary(t testing.TB) (documents []yaml.Document, remarks string, err error) {
	memory := filesys.MakeFsInMemory()
	for name, text := range files {
		if err := memory.WriteFile("/"+name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	var logged strings.Builder
	log.SetOutput(&logged)
	defer log.SetOutput(io.Discard)
	printed, err := runLibrary(memory, "/top")
	var faults model.Diagnostics
	documents = yaml.Parse(&model.File{Text: printed}, &faults)
	if faults.Has(model.Error) {
		err = fmt.Errorf("its output cannot be read: %s", faults[0].Message)
	}
	return documents, logged.String(), err
}

// difference names the first place where the evaluator's objects are not the library's.
func difference(want []yaml.Document, got *evaluate.Result) (found string) {
	if len(want) != len(got.Objects) {
		return fmt.Sprintf("the library has %d objects, and the evaluator %d", len(want), len(got.Objects))
	}
	for i, doc := range want {
		pointer.Diff(doc.Root, got.Objects[i].Root, func(path []string, library, evaluator *model.Value) {
			found += fmt.Sprintf("%s %s: the library has %v, and the evaluator %v\n",
				model.NewObject(doc.Root).ID, pointer.Join(path...), library, evaluator)
		})
	}
	return found
}

// An outcome is what came of comparing the two on one tree.
type outcome struct {
	evaluated bool
	fault     string
}

func (files tree) compare(t testing.TB) outcome {
	var builder Builder
	g := builder.NewGraph(files.open(t), new(model.Diagnostics))
	k := g.scan("top", nil)
	if k.broken {
		return outcome{}
	}
	if files[asCharts] != "" {
		files = files.rewritten(k)
	}
	got, declined := g.evaluator.Build(folder{k})
	if declined != nil {
		return outcome{}
	}
	want, remarks, err := files.byLibrary(t)
	switch {
	case err != nil:
		return outcome{true, "only the library fails: " + err.Error()}
	case (remarks == "") != (len(got.Remarks) == 0):
		return outcome{true, fmt.Sprintf("the library remarks %q, and the evaluator %q", remarks, got.Remarks)}
	}
	return outcome{true, difference(want, got) + editsWithoutLines(got)}
}

func editsWithoutLines(got *evaluate.Result) (found string) {
	for _, o := range got.Objects {
		for _, edit := range o.History.Edits() {
			if edit.Pos.Line == 0 {
				found += fmt.Sprintf("%s, by %s, has no line\n", edit.Path, edit.By)
			}
		}
	}
	return found
}

// asCharts names a file that has a tree's resources taken as if they came out of charts.
const asCharts = "as-charts"

// rewritten marks the resources below top so, and returns the files that the library then gets.
func (files tree) rewritten(top *kustomization) tree {
	files = maps.Clone(files)
	for _, k := range top.closure() {
		for _, r := range k.resources {
			if r.child != nil {
				continue
			}
			in := input{rewritten: true}
			for _, doc := range r.documents {
				in.documents = append(in.documents, yaml.Document{Root: doc.Root, Text: yaml.Append(nil, doc.Root)})
			}
			in.data = joinDocuments(in.documents)
			k.files[r.file] = in
			files[r.file] = string(in.data)
		}
	}
	return files
}

// shrunk leaves out all the lines that a fault can do without.
func (files tree) shrunk(t testing.TB) tree {
	for progress := true; progress; {
		progress = false
		for _, name := range slices.Sorted(maps.Keys(files)) {
			for _, size := range []int{1000, 12, 6, 3, 2, 1} {
				lines := strings.SplitAfter(files[name], "\n")
				for i := len(lines) - 1; i >= 0; i-- {
					whole := files[name]
					fewer := slices.Concat(lines[:i], lines[min(i+size, len(lines)):])
					files[name] = strings.Join(fewer, "")
					if files[name] != whole && files.compare(t).fault != "" {
						lines = fewer
						progress = true
					} else {
						files[name] = whole
					}
				}
			}
		}
	}
	return files
}

// silence hides the warnings that the library prints of legacy fields.
func silence(t *testing.T) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	stderr := os.Stderr
	os.Stderr = null
	t.Cleanup(func() {
		os.Stderr = stderr
		log.SetOutput(stderr)
		null.Close()
	})
}

// Whatever the evaluator builds, the library builds too, to the same objects.
// For a long run: go test -run TestEvaluatorEqualsTheLibrary -timeout 0 -for 30m -seed 1000000
func TestEvaluatorEqualsTheLibrary(t *testing.T) {
	silence(t)
	start := time.Now()
	draws := 0
	evaluated := 0
	faults := 0
	for ; faults < maxFaults && (draws < quickDraws || time.Since(start) < *duration); draws++ {
		seed := *firstSeed + uint64(draws)
		files := drawTree(seed)
		if seed%8 == 0 {
			files[asCharts] = "yes"
		}
		result := files.compare(t)
		if result.fault != "" {
			files = files.shrunk(t)
			t.Errorf("seed %d: %s\n%s", seed, files.compare(t).fault, files)
			faults++
		}
		if result.evaluated {
			evaluated++
		}
	}
	t.Logf("%d trees, of which %d were evaluated", draws, evaluated)
	if evaluated < draws/3 {
		t.Errorf("only %d of %d trees were evaluated", evaluated, draws)
	}
}

// With its fallback, a build gives the library's objects, or fails where that does.
func TestBuildEqualsTheLibrary(t *testing.T) {
	silence(t)
	var builder Builder
	defer builder.Close()
	for seed := range uint64(40) {
		files := drawTree(seed)
		want, _, err := files.byLibrary(t)
		var diags model.Diagnostics
		got := &evaluate.Result{}
		for _, doc := range builder.documents(t, Target{Repo: files.open(t), Dir: "top"}, &diags) {
			got.Objects = append(got.Objects, evaluate.Object{Root: doc.Root})
			if doc.Root.Pos.File == nil {
				t.Errorf("seed %d: %s has no place", seed, model.NewObject(doc.Root).ID)
			}
		}
		if (err != nil) != diags.Has(model.Error) {
			t.Errorf("seed %d: the library says %v, and the build %v", seed, err, diags)
		} else if diff := difference(want, got); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}
