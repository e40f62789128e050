package source

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/apps"
	"github.com/fleetc/fleetc/compiler/internal/build/kustomize"
	"github.com/fleetc/fleetc/compiler/internal/catalog"
	"github.com/fleetc/fleetc/compiler/internal/inventory"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
)

// apps builds the configuration's apps for the clusters that the documents list.
// main is the walker of the sources: what it leaves out, apps leave out too.
func (l *loader) apps(main *walker, documents []model.Document, diags *model.Diagnostics) []model.App {
	env := apps.Env{
		Repo:        main.repo,
		Clusters:    clustersIn(documents),
		Cache:       l.builder.Cache,
		Copies:      &l.builder.Copies,
		CheckCharts: l.opts.CheckHelm,
		Hidden:      main.hides,
		OpenRef:     l.openRef,
		Read: func(r *repo.Repo, p string, diags *model.Diagnostics) []model.Document {
			return l.readApp(&walker{repo: r, exclude: main.exclude, skip: main.skip, diags: diags}, p)
		},
	}
	return l.config.apps.Load(l.ctx, env, diags)
}

// clustersIn returns the inventory. Its faults are for the compiler to report.
func clustersIn(documents []model.Document) []*model.Cluster {
	var ignored model.Diagnostics
	listing := slices.DeleteFunc(slices.Clone(documents), func(doc model.Document) bool {
		switch doc.Root.Get("kind").AsString() {
		case "Inventory", "MemberCluster", "Cluster", "ManagedCluster", "ClusterProfile":
			return false
		}
		return true
	})
	return inventory.Read(catalog.Build(&model.Sources{Documents: listing}, &ignored).Clusters, &ignored)
}

// readApp returns the objects at a real path. A kustomization is built alone, since
// the folders below it are often the overlays of other clusters.
func (l *loader) readApp(w *walker, p string) []model.Document {
	if kustomize.Is(w.repo, p) {
		p = path.Dir(p)
	}
	entries, _ := w.repo.ReadDir(p) // the walk reports a failure, and takes a file
	if kustomize.In(w.repo, p, entries) {
		return l.builder.Build(l.ctx, w.repo, p, w.diags)
	}
	if path.Ext(p) == ".tgz" || lists(entries, "Chart.yaml") {
		w.diags.Errorf(w.repo.Start(p), "invalid-value", "%s is a Helm chart, and an app has it as its path", w.repo.Show(p)).
			Hintf("name it under chart in place of path")
		return nil
	}
	w.walk([]root{{path: p}})
	return l.read(w, w.diags)
}

func (l *loader) openRef(ref string) (fs.FS, bool, error) {
	if l.opts.OpenRef == nil {
		return nil, false, errors.New("no git revisions can be read here")
	}
	opened, err := l.opts.OpenRef(l.ctx, ref)
	return opened.Files, opened.Branch, err
}
