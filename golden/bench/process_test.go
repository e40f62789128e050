package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

// BenchmarkProcess times `fleetc render --branch` from nothing, beside kustomize on
// all cores. kustomize builds a sample of the clusters, which must hold the same
// objects as fleetc's, and its time is scaled to the fleet.
func BenchmarkProcess(b *testing.B) {
	fleetc := install(b, "kustomize")
	for _, f := range []fleet{
		{clusters: 100, apps: 100}, {clusters: 1000, apps: 100}, {clusters: 10000, apps: 100},
		{karmada: true, clusters: 100, apps: 100}, {karmada: true, clusters: 1000, apps: 100},
	} {
		b.Run(f.String(), func(b *testing.B) {
			sources := f.sources(b)
			var commands [][]string
			for _, folder := range f.overlays(b, 3*runtime.NumCPU()) {
				commands = append(commands, []string{"kustomize", "build", folder})
			}
			elapsed, built := runAll(b, ".", commands)
			for c, want := range built {
				_, got := runAll(b, sources, [][]string{{fleetc, "render", "--cluster", clusterName(c)}})
				if !slices.Equal(objects(b, got[0]), objects(b, want)) {
					b.Fatalf("fleetc and kustomize disagree on %s", clusterName(c))
				}
			}
			for b.Loop() {
				b.StopTimer()
				dir := repositoryOf(b, sources)
				b.StartTimer()
				run(b, dir, fleetc, "render", "--branch", "rendered")
			}
			if peak := peakMiB(b, sources, fleetc); peak > 0 {
				b.ReportMetric(peak, "peak-MiB")
			}
			kustomize := elapsed.Seconds() * float64(f.clusters) / float64(len(commands))
			b.ReportMetric(kustomize, "kustomize-s")
			b.ReportMetric(kustomize/(b.Elapsed().Seconds()/float64(b.N)), "times-faster")
		})
	}
}

// install builds fleetc, and gives it an empty cache. It skips b without the peers.
func install(b *testing.B, peers ...string) string {
	for _, peer := range peers {
		if _, err := exec.LookPath(peer); err != nil {
			b.Skipf("%s is not on the PATH", peer)
		}
	}
	b.Setenv("FLEETC_CACHE", b.TempDir())
	fleetc := filepath.Join(b.TempDir(), "fleetc")
	run(b, ".", "go", "build", "-o", fleetc, "../../cmd/fleetc")
	return fleetc
}

func repositoryOf(b *testing.B, sources string) string {
	dir := emptyRepository(b)
	check(b, os.CopyFS(dir, os.DirFS(sources)))
	run(b, dir, "git", "add", ".")
	run(b, dir, "git", "commit", "-qm", "Add the sources")
	return dir
}

// peakMiB returns the resident memory of one more render, or 0 without GNU time.
// Asked from here, the kernel would count this process's memory too.
func peakMiB(b *testing.B, sources, fleetc string) float64 {
	const gnuTime = "/usr/bin/time"
	if _, err := os.Stat(gnuTime); err != nil || runtime.GOOS != "linux" {
		return 0
	}
	printed := run(b, repositoryOf(b, sources), gnuTime, "-f", "%M", fleetc, "render", "--branch", "rendered", "--no-cache")
	words := strings.Fields(string(printed))
	kiB, err := strconv.ParseFloat(words[len(words)-1], 64)
	check(b, err)
	return kiB / 1024
}

// runAll runs the commands in dir, one on each core, and returns what they print.
func runAll(b *testing.B, dir string, commands [][]string) (elapsed time.Duration, printed [][]byte) {
	printed = make([][]byte, len(commands))
	failures := make([]error, len(commands))
	cores := make(chan struct{}, runtime.NumCPU())
	start := time.Now()
	var running sync.WaitGroup
	for i, command := range commands {
		cores <- struct{}{}
		running.Go(func() {
			cmd := exec.CommandContext(b.Context(), command[0], command[1:]...)
			cmd.Dir = dir
			printed[i], failures[i] = cmd.Output()
			<-cores
		})
	}
	running.Wait()
	for _, err := range failures {
		check(b, err)
	}
	return time.Since(start), printed
}

// objects returns the documents of a stream as JSON, sorted.
func objects(b *testing.B, stream []byte) (documents []string) {
	for document := range strings.SplitSeq(string(stream), "\n---\n") {
		text, err := yaml.YAMLToJSON([]byte(document + "\n"))
		check(b, err)
		documents = append(documents, string(text))
	}
	slices.Sort(documents)
	return documents
}
