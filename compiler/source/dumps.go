package source

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build"
	"github.com/fleetc/fleetc/compiler/internal/build/manifest"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/compiler/source/dump"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// LoadDumps reads what was seen on the clusters: the YAML and JSON files in the
// folder dir/CLUSTER, as `kubectl get` or `fleetc observe` wrote them. The result
// is keyed by cluster name, and leaves out a cluster of which nothing is known.
// How old a dump may be is for the caller to judge.
func LoadDumps(ctx context.Context, dir string) (map[string]*model.Dump, model.Diagnostics) {
	var diags model.Diagnostics
	entries, err := os.ReadDir(dir)
	if err != nil {
		repo.Unreadable(model.Pos{}, dir, err, &diags).Hintf("`fleetc observe` makes the folder of dumps")
		return nil, diags
	}
	var clusters []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."):
		case isFolder(dir, entry):
			clusters = append(clusters, name)
		case build.IsManifest(name):
			diags.Warnf(startOf(filepath.Join(dir, name)), "unused-dump", "skipped: this file is in no cluster's folder").
				Hintf("move it to %s", filepath.Join(dir, "CLUSTER", name))
		}
	}
	loaded := parallel.Map(clusters, &diags, func(cluster string, diags *model.Diagnostics) *model.Dump {
		if ctx.Err() != nil {
			return nil
		}
		return loadDump(filepath.Join(dir, cluster), diags)
	})
	if err := ctx.Err(); err != nil {
		diags.Errorf(model.Pos{}, "unreadable", "reading was stopped: %v", err)
	}
	dumps := make(map[string]*model.Dump, len(clusters))
	for i, d := range loaded {
		if d != nil {
			dumps[clusters[i]] = d
		}
	}
	return dumps, diags.Sorted()
}

func isFolder(dir string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(filepath.Join(dir, entry.Name()))
	return err == nil && info.IsDir()
}

func startOf(path string) model.Pos { return model.Pos{File: &model.File{Path: path}, Line: 1, Col: 1} }

// loadDump returns nil unless the folder tells, beyond doubt, what is on a cluster.
func loadDump(folder string, diags *model.Diagnostics) *model.Dump {
	d := &model.Dump{Objects: map[model.ID]*model.Object{}}
	markerPath := filepath.Join(folder, dump.MarkerFile)
	marker := readMarker(markerPath, d, diags)
	nothingAsked := marker != nil && len(d.Asked) == 0
	if diags.Has(model.Error) || nothingAsked {
		return nil
	}
	files, whole := readDumpFiles(folder, d, diags)
	// Objects that were read under another run's marker could seem to be absent.
	if again, _ := os.ReadFile(markerPath); !bytes.Equal(marker, again) {
		diags.Warnf(startOf(markerPath), "unused-dump", "the dump was replaced while it was read, so the cluster is unknown").
			Hintf("let `fleetc observe` finish first")
		return nil
	}
	switch {
	case diags.Has(model.Error) || !whole:
		return nil
	case files > 0:
		return d
	case marker != nil:
		diags.Errorf(startOf(markerPath), "invalid-dump", "there is no dump beside this marker").Hintf("run `fleetc observe` again")
	default:
		diags.Warnf(model.Pos{}, "unused-dump", "%s holds no dump, so the cluster is unknown", folder).Hintf(emptyClusterHint)
	}
	return nil
}

const emptyClusterHint = "the dump of an empty cluster is a List with `items: []`"

// readMarker fills in d from the marker, and returns its text or nil.
func readMarker(path string, d *model.Dump, diags *model.Diagnostics) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			repo.Unreadable(model.Pos{}, path, err, diags)
		}
		return nil
	}
	file := yaml.NewFile(path, data, diags) // a script may have written it, in its shell's encoding
	if file == nil {
		return data
	}
	marker, err := dump.ParseMarker(file.Text)
	if err != nil {
		fault := diags.Errorf(startOf(path), "invalid-dump", "cannot use this marker: %v", err).Hintf("run `fleetc observe` again")
		if errors.Is(err, dump.ErrNewer) {
			fault.Hintf("upgrade fleetc, or run `fleetc observe` again with this one")
		}
	}
	d.Time = marker.Time
	d.Asked = make(map[model.ID]bool, len(marker.Asked))
	for _, id := range marker.Asked {
		d.Asked[id] = true
	}
	return data
}

// readDumpFiles adds the folder's objects to d. It returns the number of files,
// and whether each of them was a dump.
func readDumpFiles(folder string, d *model.Dump, diags *model.Diagnostics) (files int, whole bool) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		repo.Unreadable(model.Pos{}, folder, err, diags)
	}
	whole = true
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); {
		case build.IsManifest(entry.Name()):
			files++
			whole = readDumpFile(path, d, diags) && whole
		case entry.IsDir() && !strings.HasPrefix(entry.Name(), "."):
			diags.Errorf(model.Pos{}, "invalid-dump", "%s is a folder inside a cluster's dump", path).
				Hintf("move its files up into %s: unread, their objects would seem to be absent", folder)
		}
	}
	return files, whole
}

func readDumpFile(path string, d *model.Dump, diags *model.Diagnostics) (ok bool) {
	data, err := os.ReadFile(path)
	if err != nil {
		repo.Unreadable(model.Pos{}, path, err, diags)
		return false
	}
	file := yaml.NewFile(path, data, diags)
	if file == nil {
		return false
	}
	before := len(*diags)
	parsed := yaml.Parse(file, diags)
	file.Text = nil // it may hold Secrets, so no diagnostic shall show a line of it
	if len(parsed) == 0 && len(*diags) == before {
		// This is what `kubectl get > file` leaves when it cannot connect.
		diags.Warnf(startOf(path), "unused-dump", "the file is empty, so the cluster is unknown").Hintf(emptyClusterHint)
	}
	for _, doc := range parsed {
		if doc.Root.Get("kind").AsString() == "" {
			diags.Errorf(doc.Root.Pos, "invalid-dump", "this is not a Kubernetes object").Hintf(dumpHint)
			continue
		}
		for _, item := range manifest.Objects([]yaml.Document{doc}, diags) {
			addLive(d, model.NewObject(item.Root), diags)
		}
	}
	return len(parsed) > 0
}

const dumpHint = "write dumps with `fleetc observe` or `kubectl get -o yaml`"

func addLive(d *model.Dump, live *model.Object, diags *model.Diagnostics) {
	switch first := d.Objects[live.ID]; {
	case live.Version == "" || live.Kind == "" || live.Name == "":
		diags.Errorf(live.Pos(), "invalid-dump", "a live object needs an apiVersion, a kind and a metadata.name").Hintf(dumpHint)
	case first == nil:
		d.Objects[live.ID] = live
	case !first.Root.Equal(live.Root): // dumps may overlap, as long as they agree
		diags.Errorf(live.Pos(), "invalid-dump", "%s is in the dump twice, and the two differ", live.ID).About(live.ID).
			See(first.Pos(), "the other is here").Hintf("remove the older one")
	}
}
