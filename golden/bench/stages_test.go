package bench

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/compiler/source"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/directory"
	"github.com/fleetc/fleetc/renderers/gitbranch"
)

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func run(b *testing.B, dir, program string, args ...string) []byte {
	b.Helper()
	command := exec.CommandContext(b.Context(), program, args...)
	command.Dir = dir
	command.Env = append(command.Environ(), "GIT_AUTHOR_NAME=bench", "GIT_AUTHOR_EMAIL=bench@example.com", "GIT_COMMITTER_NAME=bench", "GIT_COMMITTER_EMAIL=bench@example.com")
	output, err := command.CombinedOutput()
	if err != nil {
		b.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return output
}

func compile(b *testing.B, sources *model.Sources, previous *model.Tree) *model.Tree {
	plan, err := compiler.Compile(b.Context(), sources, previous, compiler.Options{Strict: true})
	if err != nil {
		b.Fatal(err, plan.Diagnostics[0])
	}
	return plan.Tree
}

// repeat runs step as a benchmark, each time on what prepare returns.
func repeat(b *testing.B, name string, prepare func(*testing.B) string, step func(*testing.B, string)) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			dir := prepare(b)
			b.StartTimer()
			step(b, dir)
		}
	})
}

func emptyRepository(b *testing.B) string {
	dir := b.TempDir()
	run(b, dir, "git", "init", "-q")
	return dir
}

func BenchmarkStages(b *testing.B) {
	for _, f := range []fleet{{clusters: 100, apps: 100}, {clusters: 1000, apps: 100}, {karmada: true, clusters: 1000, apps: 100}} {
		b.Run(f.String(), func(b *testing.B) {
			dir := f.sources(b)
			same := func(*testing.B) string { return dir }
			sources := source.Load(b.Context(), dir, source.Options{})
			tree := compile(b, sources, nil)
			repeat(b, "load", same, func(b *testing.B, dir string) { source.Load(b.Context(), dir, source.Options{}) })
			repeat(b, "compile", same, func(b *testing.B, _ string) { compile(b, sources, nil) })
			repeat(b, "recompile", same, func(b *testing.B, _ string) { compile(b, sources, tree) })
			repeat(b, "commit", emptyRepository, func(b *testing.B, dir string) { commit(b, dir, tree) })
			if f.clusters == 100 {
				repeat(b, "folder", (*testing.B).TempDir, func(b *testing.B, dir string) { writeFolder(b, filepath.Join(dir, "out"), tree) })
				written := b.TempDir()
				writeFolder(b, written, tree)
				repeat(b, "cp-r", (*testing.B).TempDir, func(b *testing.B, dir string) { run(b, dir, "cp", "-r", written, "out") })
			}
		})
	}
}

func commit(b *testing.B, dir string, tree *model.Tree) {
	repository, err := gitbranch.Open(b.Context(), dir)
	check(b, err)
	defer repository.Close()
	branch, err := repository.Branch(b.Context(), "rendered", "")
	check(b, err)
	_, err = branch.Commit(b.Context(), tree, "Render", nil)
	check(b, err)
}

func writeFolder(b *testing.B, dir string, tree *model.Tree) {
	out, err := directory.Open(b.Context(), dir)
	check(b, err)
	defer out.Close()
	_, err = out.Write(b.Context(), tree, nil)
	check(b, err)
}

// BenchmarkSchedulers compiles 1,000 placements on 1,000 clusters in 30 regions.
func BenchmarkSchedulers(b *testing.B) {
	const dynamic = "replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}"
	for _, scheduler := range []struct {
		name, policy string
		karmada      bool
	}{
		{"PickAll", "placementType: PickAll", false},
		{"PickN-spread", "placementType: PickN, numberOfClusters: 10, topologySpreadConstraints: [{topologyKey: region}, {topologyKey: zone}]", false},
		{"Duplicated", "replicaScheduling: {replicaSchedulingType: Duplicated}", true},
		{"dynamic-weights", dynamic, true},
		{"dynamic-weights-15-regions", dynamic + ", spreadConstraints: [{spreadByField: region, minGroups: 15, maxGroups: 20}, {minGroups: 15, maxGroups: 40}]", true},
	} {
		b.Run(scheduler.name, func(b *testing.B) {
			sources := source.Load(b.Context(), fleet{scheduler.karmada, 1000, 1000, scheduler.policy}.sources(b), source.Options{})
			for b.Loop() {
				compile(b, sources, nil)
			}
		})
	}
}
