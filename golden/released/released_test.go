// Package released carries on from outputs that earlier releases wrote: see ../README.md.
package released

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/compiler/source"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/directory"
)

// renders is how many hourly renders took the release to the recorded end.
const renders = 8

// A recording is an archive, unpacked into a folder.
type recording struct {
	*testing.T
	dir string
	now time.Time
}

func (r *recording) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *recording) path(name string) string { return filepath.Join(r.dir, name) }

func unpack(t *testing.T, path string) *recording {
	r := &recording{T: t, dir: t.TempDir()}
	archive, err := txtar.ParseFile(path)
	r.check(err)
	r.check(txtar.Write(archive, r.dir))
	now, err := os.ReadFile(r.path("now"))
	r.check(err)
	r.now, err = time.Parse(time.RFC3339, strings.TrimSpace(string(now)))
	r.check(err)
	return r
}

// files returns the text of each file below a folder.
func (r *recording) files(folder string) map[string]string {
	found := map[string]string{}
	root := os.DirFS(r.path(folder))
	r.check(fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(root, path)
		found[path] = string(text)
		return err
	}))
	return found
}

// objects returns the text of each object's file in an output of any layout, by
// cluster, namespace and name.
func (r *recording) objects(output string) map[string]string {
	found := map[string]string{}
	for path, text := range r.files(output) {
		parts := strings.Split(path, "/")
		last := len(parts) - 1
		if last >= 3 && strings.Contains(parts[last], "_") {
			found[parts[1]+"/"+parts[last-1]+"/"+parts[last]] = text
		}
	}
	return found
}

// migrate is the first render. That of an output with units/ must be acknowledged, and
// leaves each object in its unit.
func (r *recording) migrate() {
	if _, err := os.Stat(r.path("rendered/units")); err != nil {
		r.render()
		return
	}
	before := r.files("rendered/units")
	if err := r.try(false); err == nil || !strings.Contains(err.Error(), "layout-migration") {
		r.Fatalf("without --migrate, the render gives %v", err)
	}
	r.check(r.try(true))
	after := r.files("rendered/clusters")
	for path, text := range before {
		if strings.Count(path, "/") == 3 && after[path] != text {
			r.Errorf("%s is not where it was", path)
		}
	}
	if _, err := os.Stat(r.path("rendered/units")); err == nil {
		r.Error("units/ is still there")
	}
}

func (r *recording) render() { r.check(r.try(false)) }

func (r *recording) try(migrate bool) error {
	dumps, diagnostics := source.LoadDumps(r.Context(), r.path("observed"))
	if len(diagnostics) > 0 {
		r.Fatal(diagnostics)
	}
	out, err := directory.Open(r.Context(), r.path("rendered"))
	r.check(err)
	defer func() { r.check(out.Close()) }()
	sources := source.Load(r.Context(), r.path("fleet"), source.Options{})
	options := compiler.Options{Dumps: dumps, Now: r.now, Rollout: model.Stepwise, Migrate: migrate}
	plan, err := compiler.Compile(r.Context(), sources, out.Tree(), options)
	if err != nil && plan != nil {
		return fmt.Errorf("%w: %v", err, plan.Diagnostics)
	}
	r.check(err)
	_, err = out.Write(r.Context(), plan.Tree, nil)
	return err
}

// sync replaces the dumps by ones in which every cluster runs its folder.
func (r *recording) sync() {
	r.check(os.RemoveAll(r.path("observed")))
	dumps := map[string]string{}
	clusters, err := os.ReadDir(r.path("rendered/clusters"))
	r.check(err)
	for _, cluster := range clusters {
		dumps[cluster.Name()] = "{apiVersion: v1, kind: List, items: []}\n"
	}
	for path, text := range r.objects("rendered") {
		cluster, name, _ := strings.Cut(path, "/")
		if strings.Contains(name, "/deployment.apps_") {
			text = r.withStatus(text, cluster != "ailing")
		}
		dumps[cluster] += "---\n" + text
	}
	archive := &txtar.Archive{}
	for cluster, text := range dumps {
		archive.Files = append(archive.Files, txtar.File{Name: cluster + "/objects.yaml", Data: []byte(text)})
	}
	r.check(txtar.Write(archive, r.path("observed")))
}

func (r *recording) withStatus(deployment string, healthy bool) string {
	var fields struct{ Spec struct{ Replicas int } }
	r.check(yaml.Unmarshal([]byte(deployment), &fields))
	status := map[string]int{"observedGeneration": 1, "updatedReplicas": fields.Spec.Replicas}
	if healthy {
		status["availableReplicas"] = fields.Spec.Replicas
	}
	text, err := yaml.Marshal(map[string]map[string]int{"status": status})
	r.check(err)
	return strings.Replace(deployment, "\nmetadata:\n", "\nmetadata:\n  generation: 1\n", 1) + string(text)
}

func TestReleasedOutputsAreCarriedOn(t *testing.T) {
	archives, err := filepath.Glob("*/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatal("no output is recorded", err)
	}
	for _, path := range archives {
		t.Run(path, func(t *testing.T) {
			r := unpack(t, path)
			released := r.objects("rendered")
			r.migrate()
			if diff := cmp.Diff(released, r.objects("rendered")); diff != "" || len(released) == 0 {
				t.Fatalf("the same inputs change the objects (-released +now):\n%s", diff)
			}

			for range renders {
				r.now = r.now.Add(time.Hour)
				r.sync()
				r.render()
			}
			if diff := cmp.Diff(r.objects("end"), r.objects("rendered")); diff != "" {
				t.Errorf("it ends elsewhere (-released +now):\n%s", diff)
			}

			end := r.files("rendered")
			r.now = r.now.Add(time.Hour)
			r.render()
			if !maps.Equal(end, r.files("rendered")) {
				t.Error("the output has not come to rest")
			}
		})
	}
}
