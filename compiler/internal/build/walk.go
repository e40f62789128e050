package build

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/kustomize"
	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
)

// A Root is a file or folder that was named to be read.
type Root struct {
	Path      string
	Namespace string
	Allow     *model.Allowance
	Inventory bool      // it was named as the inventory
	Pos       model.Pos // where it was named, if in a file
}

func (r *Root) sameAs(other *Root) bool {
	return r.Path == other.Path && r.Namespace == other.Namespace && r.Allow == other.Allow
}

// A find is a file or folder that the walk came to.
type find struct {
	path  string // real
	root  *Root  // the one that it was found under
	named bool   // it is a root itself
	// owner is the folder of the nearest kustomization above it within its root,
	// or "". Such a file counts only through a kustomization.
	owner string
}

// A walker finds what there is to read, in a fixed order.
type walker struct {
	repo   *repo.Repo
	filter Filter
	diags  *model.Diagnostics

	named []*Root
	roots map[string]bool // their real paths
	seen  map[visit]bool

	files, kustomizations, charts []find
}

// A visit is a real path, and all that its root changes about what is read from it.
type visit struct {
	path, namespace string
	allow           *model.Allowance
}

// allowances returns those of the roots, each once. nil stands for having none.
func (w *walker) allowances() (all []*model.Allowance) {
	for _, r := range w.named {
		if !slices.Contains(all, r.Allow) {
			all = append(all, r.Allow)
		}
	}
	return all
}

// walk visits the roots. One that lies within another keeps its own namespace and bounds.
func (w *walker) walk(roots []Root) {
	w.roots = map[string]bool{}
	w.seen = map[visit]bool{}
	var visits []func()
	for _, r := range roots {
		target, mode, err := w.repo.Resolve(r.Path)
		if err != nil {
			w.repo.Report(r.Pos, r.Path, err, w.diags)
			continue
		}
		if mode.IsRegular() && kustomize.Is(w.repo, target) {
			r.Path = path.Dir(r.Path)
			target = path.Dir(target)
			mode = fs.ModeDir
		}
		if i := slices.IndexFunc(w.named, r.sameAs); i >= 0 {
			w.named[i].Inventory = w.named[i].Inventory || r.Inventory
			continue
		}
		w.roots[target] = true
		w.named = append(w.named, &r)
		visits = append(visits, func() { w.visit(r.Path, find{path: target, root: &r, named: true}, mode) })
	}
	for _, do := range visits {
		do()
	}
}

// visit takes a file or folder, which the walk reached as route.
func (w *walker) visit(route string, f find, mode fs.FileMode) {
	key := visit{f.path, f.root.Namespace, f.root.Allow}
	isAnotherRoot := w.roots[f.path] && !f.named
	if w.seen[key] || isAnotherRoot {
		return
	}
	w.seen[key] = true
	switch {
	case mode.IsDir():
		w.folder(route, f)
	case !mode.IsRegular():
		w.repo.Report(model.Pos{}, f.path, repo.ErrNotFile, w.diags)
	case !w.filter.Skip[f.path]:
		w.files = append(w.files, f)
	}
}

func (w *walker) folder(route string, dir find) {
	entries, err := w.repo.ReadDir(dir.path)
	if err != nil {
		w.repo.Report(model.Pos{}, dir.path, err, w.diags)
		return
	}
	has := func(name string) bool { return lists(entries, name) }
	// An interrupted first render leaves its journal, and no lock yet.
	interrupted := has(".fleetc") && has("clusters")
	generated := w.filter.Skip[dir.path] || has("fleetc.lock") || interrupted
	switch {
	case vendored.IsFolder(dir.path, entries):
		return
	case has("fleetc.observed"):
		if dir.named {
			w.diags.Errorf(w.repo.Start(dir.path), "skipped-folder", "this folder holds a dump of a cluster, not sources").
				Hintf("name dumps under observed, and keep sources in another folder")
		}
		return
	case generated && !dir.named:
		w.noteStrays(dir.path, entries)
		return
	case kustomize.In(w.repo, dir.path, entries):
		w.kustomizations = append(w.kustomizations, dir)
		dir.owner = dir.path
		if has("Chart.yaml") {
			return
		}
	case has("Chart.yaml"):
		w.charts = append(w.charts, dir)
		return
	}
	for _, entry := range entries {
		if !generated || entry.Name() != "clusters" {
			w.entry(path.Join(route, entry.Name()), dir, entry)
		} else if clusters := path.Join(dir.path, entry.Name()); entry.IsDir() {
			within, _ := w.repo.ReadDir(clusters) // opening the output reports a failure
			w.noteStrays(clusters, within)
		}
	}
}

func lists(entries []fs.DirEntry, name string) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
}

// noteStrays speaks up when a skipped folder may be one of the sources, as
// after `--out apps`.
func (w *walker) noteStrays(dir string, entries []fs.DirEntry) {
	for _, entry := range entries {
		if p := path.Join(dir, entry.Name()); IsManifest(entry.Name()) && !w.roots[p] && !w.filter.excludes(w.repo, p) {
			w.diags.Notef(w.repo.Start(p), "skipped-folder",
				"not read: %s is a folder of output or dumps", w.repo.Show(dir)).
				Hintf("keep sources in another folder")
			return
		}
	}
}

func (w *walker) entry(route string, dir find, entry fs.DirEntry) {
	name := entry.Name()
	mode := entry.Type()
	hidden := name[0] == '.'
	manifest := IsManifest(name)
	link := mode&fs.ModeSymlink != 0
	mayBeFolder := !hidden && (link || mode.IsDir())
	if (!manifest && !mayBeFolder) || w.filter.excludes(w.repo, route) {
		return
	}
	f := find{path: path.Join(dir.path, name), root: dir.root, owner: dir.owner}
	if link {
		target, targetMode, err := w.repo.Resolve(f.path)
		if err != nil {
			if manifest || !w.repo.LinksToFile(f.path) {
				w.repo.Report(model.Pos{}, f.path, err, w.diags).
					Hintf("it is a symbolic link: mend or remove it, or list it under exclude in fleetc.yaml")
			}
			return
		}
		f.path = target
		mode = targetMode
	}
	if (mode.IsDir() && !hidden) || (!mode.IsDir() && manifest) {
		w.visit(route, f, mode)
	}
}

// IsManifest reports whether a file's name says YAML or JSON. What macOS and
// Emacs leave beside such a file has the same ending, and other content.
func IsManifest(name string) bool {
	if strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#") {
		return false
	}
	ext := strings.ToLower(path.Ext(name))
	return ext == ".yaml" || ext == ".yml" || ext == ".json"
}
