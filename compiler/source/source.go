// Package source reads a repository: its fleetc.yaml, its YAML and JSON files,
// and what its kustomizations and Helm charts build. Out come documents in which
// every value knows where it was written.
//
// It opens no connection, runs no plugin, and reads nothing outside the
// repository but an inventory that the caller names. What it cannot read is an
// error, never a skip: a skipped object would be pruned from the clusters.
package source

import (
	"context"
	"io/fs"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/build/cache"
	"github.com/fleetc/fleetc/compiler/internal/build/kustomize"
	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
)

// Options say how to read a folder. Their paths are as the user typed them.
type Options struct {
	// Inventory is a further file or folder to read, in place of the one that
	// fleetc.yaml names. It may lie outside the repository.
	Inventory string
	// Skip lists the folders of output and of dumps. Those that fleetc.yaml
	// names, and those that bear fleetc's marks, are skipped in any case.
	Skip []string

	// EnableHelm lets kustomizations run the helm program, as enableHelm in
	// fleetc.yaml does.
	EnableHelm bool
	// CheckHelm builds each chart twice, and warns of what differs.
	CheckHelm bool

	// Revision, if not nil, is the repository's root at some git revision. It is
	// read in place of the disk, and must implement [fs.ReadLinkFS].
	Revision fs.FS
	// RevisionName goes before the paths read from Revision: "main:apps/web.yaml".
	RevisionName string

	// OpenRef gives the git revision that an app names as its ref. It is called once
	// for each, and may be called concurrently. Any lines of its error after the
	// first are shown as a hint. If it is nil, a ref is an error.
	OpenRef func(ctx context.Context, ref string) (Ref, error)

	// Cache is the folder of the build cache, or "" for none: see [DefaultCache].
	Cache string

	fetcher vendored.Fetcher // set by Vendor
}

// A Ref is a git revision that an app is read at.
type Ref struct {
	// Files is the repository's root. It must implement [fs.ReadLinkFS], and be safe
	// for concurrent use.
	Files fs.FS
	// Branch is set if the revision was named by something that moves, as a branch does.
	Branch bool
}

// LoadConfig reads only the fleetc.yaml of dir. Without one, it returns the
// zero Config. [Load] reports the same diagnostics again.
func LoadConfig(dir string, opts Options) (model.Config, model.Diagnostics) {
	var diags model.Diagnostics
	_, c := open(dir, opts, &diags)
	return c.Config, diags.Sorted()
}

// Load reads the sources of the folder dir. The same files give the same
// documents and diagnostics, in the same order.
//
// Helm's library, which renders the charts of apps, writes its own warnings to the
// standard logger. They may quote values.
func Load(ctx context.Context, dir string, opts Options) *model.Sources {
	var diags model.Diagnostics
	r, c := open(dir, opts, &diags)
	sources := &model.Sources{Dir: dir, Config: c.Config}
	// With a faulty configuration, there is no telling which files were meant.
	if !diags.Has(model.Error) {
		l := newLoader(ctx, opts, c)
		defer l.builder.Close()
		walkers := walkAll(r, c, opts, &diags)
		for _, w := range walkers {
			sources.Documents = append(sources.Documents, l.read(w, &diags)...)
		}
		if c.hasApps {
			sources.Apps = l.apps(walkers[0], sources.Documents, &diags)
		}
		sources.Paths, sources.Reads = walkers[0].inputs(c.apps.Globs(r.Dir))
	}
	reportStop(ctx, &diags)
	sources.Diagnostics = diags.Sorted()
	return sources
}

func reportStop(ctx context.Context, diags *model.Diagnostics) {
	if err := ctx.Err(); err != nil {
		diags.Errorf(model.Pos{}, "unreadable", "reading was stopped: %v", err)
	}
}

// A loader holds what the parts of one call of Load share.
type loader struct {
	ctx     context.Context
	opts    Options
	config  config
	builder *kustomize.Builder
}

func newLoader(ctx context.Context, opts Options, c config) *loader {
	helm := kustomize.Helm{Enabled: opts.EnableHelm || c.EnableHelm, Check: opts.CheckHelm}
	builder := &kustomize.Builder{Helm: helm, Cache: cache.Open(opts.Cache)}
	builder.Copies.Fetcher = opts.fetcher
	return &loader{ctx: ctx, opts: opts, config: c, builder: builder}
}

func open(dir string, opts Options, diags *model.Diagnostics) (*repo.Repo, config) {
	r, err := repo.Open(dir, opts.Revision, opts.RevisionName)
	if err != nil {
		if opts.Revision != nil {
			dir = opts.RevisionName + ":" + dir
		}
		repo.Unreadable(model.Pos{}, dir, err, diags)
		return nil, config{}
	}
	return r, readConfig(r, dir, diags)
}

// walkAll walks the repository, and then an inventory that lies outside it.
func walkAll(r *repo.Repo, c config, opts Options, diags *model.Diagnostics) []*walker {
	roots := c.sources
	if roots == nil && !c.hasApps {
		roots = []root{{path: r.Dir}}
	}
	var outside []*walker
	if opts.Inventory == "" {
		if c.inventory != nil {
			roots = append(roots, *c.inventory)
		}
	} else if p, ok := r.Locate(opts.Inventory); ok {
		roots = append(roots, root{path: p, inventory: true})
	} else {
		outside = walkOutside(opts.Inventory, r, diags)
	}
	w := &walker{repo: r, exclude: c.exclude, skip: skipped(r, c, opts, diags), diags: diags}
	w.walk(roots)
	return append([]*walker{w}, outside...)
}

func walkOutside(inventory string, sources *repo.Repo, diags *model.Diagnostics) []*walker {
	r, p, err := repo.OpenAround(inventory)
	if err != nil {
		repo.Unreadable(model.Pos{}, inventory, err, diags)
		return nil
	}
	w := &walker{repo: r, diags: diags}
	if inner, ok := r.Locate(sources.Root); ok {
		w.exclude = []string{quoteGlob(r.Rel(inner))}
	}
	w.walk([]root{{path: p, inventory: true}})
	return []*walker{w}
}

// skipped returns the real paths that hold no sources.
func skipped(r *repo.Repo, c config, opts Options, diags *model.Diagnostics) map[string]bool {
	paths := slices.Clone(c.skip)
	for _, typed := range opts.Skip {
		if p, ok := r.Locate(typed); ok && typed != "" {
			paths = append(paths, p)
		}
	}
	// The flag's inventory replaces the configuration's, even among the sources.
	if opts.Inventory != "" && c.inventory != nil {
		if p, _ := r.Locate(opts.Inventory); p != c.inventory.path {
			paths = append(paths, c.inventory.path)
			diags.Notef(c.inventory.pos, "unused-file", "not read: --inventory takes the place of %s", r.Show(c.inventory.path))
		}
	}
	skip := map[string]bool{c.file: true}
	for _, p := range paths {
		if target, _, err := r.Resolve(p); err == nil {
			skip[target] = true
		}
	}
	return skip
}
