package build

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/build/chart"
	"github.com/fleetc/fleetc/compiler/internal/build/kustomize"
	"github.com/fleetc/fleetc/compiler/internal/build/manifest"
	"github.com/fleetc/fleetc/compiler/internal/catalog"
	"github.com/fleetc/fleetc/compiler/internal/inventory"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// Sources is what some roots hold.
type Sources struct {
	Documents []model.Document
	walker    *walker
	found     found
}

// Read returns all that is in and below the roots: the objects of each plain file, and
// of each kustomization that no other includes.
//
// What has an allow of its own is read apart from the rest. Otherwise a team could
// hide another's files, by using them in a kustomization that then drops their objects.
func (b *Builder) Read(ctx context.Context, r *repo.Repo, roots []Root, filter Filter, diags *model.Diagnostics) Sources {
	w := &walker{repo: r, filter: filter, diags: diags}
	w.walk(roots)
	var documents []model.Document
	var all found
	yielded := map[*Root]bool{}
	for _, allow := range w.allowances() {
		within := func(finds []find) []find {
			return slices.DeleteFunc(slices.Clone(finds), func(f find) bool { return f.root.Allow != allow })
		}
		view := b.Owners.View(r, allow)
		part := reading{ctx: ctx, builder: &b.kustomize, repo: view, graph: b.kustomize.NewGraph(view, diags), yielded: yielded, found: &all}
		documents = append(documents, part.all(within(w.files), within(w.kustomizations), within(w.charts), diags)...)
	}
	if !diags.Has(model.Error) {
		w.warnOfEmptyRoots(yielded)
	}
	return Sources{documents, w, all}
}

func (w *walker) warnOfEmptyRoots(yielded map[*Root]bool) {
	for _, root := range w.named {
		// What lies within it may have been read for another entry.
		within := func(other *Root) bool { return yielded[other] && under(other.Path, map[string]bool{root.Path: true}) }
		isSource := root.Pos.File != nil && !root.Inventory
		if isSource && !yielded[root] && !slices.ContainsFunc(w.named, within) {
			w.diags.Warnf(root.Pos, "empty-source", "%s yields no object", w.repo.Show(root.Path)).
				Hintf("if its files were lost, restore them; if it is meant to be empty, remove it from fleetc.yaml")
		}
	}
}

// A reading turns files and kustomizations into documents.
type reading struct {
	ctx     context.Context
	builder *kustomize.Builder
	repo    *repo.Repo
	graph   *kustomize.Graph
	yielded map[*Root]bool // it has an object, or something that a kustomization uses
	found   *found
}

// all returns the documents of the plain files, and then those of the kustomizations.
func (r reading) all(files, kustomizations, charts []find, diags *model.Diagnostics) []model.Document {
	var dirs []string
	for _, dir := range kustomizations {
		dirs = append(dirs, dir.path)
	}
	r.graph.Add(dirs...)
	for _, chart := range charts {
		if r.graph.Uses(chart.path) {
			r.yielded[chart.root] = true
			continue
		}
		at := r.repo.Start(chart.path + "/Chart.yaml")
		diags.Notef(at, "skipped-chart", "skipped: %s is a Helm chart", r.repo.Show(chart.path)).
			Hintf("to deliver it, name it as the chart of an entry under apps in fleetc.yaml")
	}
	results := append(parallel.Map(files, diags, r.file), r.graph.BuildAll(r.ctx, dirs)...)

	var documents, included []model.Document
	for i, f := range slices.Concat(files, kustomizations) {
		isFile := i < len(files)
		used := (isFile && r.graph.Uses(f.path)) || (!isFile && r.graph.Includes(f.path))
		if used || len(results[i]) > 0 {
			r.yielded[f.root] = true
		}
		if !used && isFile && len(results[i]) > 0 {
			r.found.plain = append(r.found.plain, path.Dir(f.path))
		} else if !used && !isFile {
			r.found.built = append(r.found.built, f.path)
			r.found.empty = append(r.found.empty, r.graph.EmptyFiles(f.path)...)
		}
		switch {
		case f.named && isFile && r.graph.Delivers(f.path):
			included = append(included, f.root.claim(results[i], diags)...)
		case f.named && !isFile && used:
			included = append(included, f.root.claim(r.buildIncluded(f.path, diags), diags)...)
		default:
			documents = append(documents, f.root.claim(results[i], diags)...)
		}
	}
	return append(documents, notAmong(documents, included)...)
}

// file returns the objects of a plain file, unless they are for a kustomization to give.
func (r reading) file(f find, diags *model.Diagnostics) []model.Document {
	switch {
	case r.ctx.Err() != nil:
		return nil
	case r.graph.Uses(f.path) && !f.named:
		if r.graph.Delivers(f.path) {
			r.noteIfEmpty(f.path, diags)
		}
		return nil
	case f.owner != "":
		r.graph.ReportUnused(f.path, f.owner, diags)
		return nil
	}
	parsed := r.repo.Parse(f.path)
	objects := manifest.Objects(parsed.Documents, diags)
	for _, d := range parsed.Diagnostics {
		// Tags are at home in another tool's file, of which nothing is delivered.
		if d.Code != "ignored-tag" || len(objects) > 0 {
			*diags = append(*diags, d)
		}
	}
	r.noteIfEmpty(f.path, diags)
	kustomize.NoteFlux(f.path, parsed, diags)
	return objects
}

func (r reading) noteIfEmpty(file string, diags *model.Diagnostics) {
	if r.repo.Parse(file).Blank() {
		diags.Notef(r.repo.Start(file), "empty-source", "the file is empty").Hintf("restore its content, or delete it")
	}
}

// buildIncluded builds a kustomization that sources names, although another includes it.
func (r reading) buildIncluded(dir string, diags *model.Diagnostics) []model.Document {
	var said model.Diagnostics
	build := func(take chart.Take, diags *model.Diagnostics) chart.Rendered {
		return r.builder.Build(r.ctx, kustomize.Target{Repo: r.repo, Dir: dir}, chart.Capabilities{}, take, diags)
	}
	documents := chart.Steady(build, false, &said).Rendered.Documents
	if said.Has(model.Error) { // the rest was said of the one that includes it
		*diags = append(*diags, said...)
	}
	return documents
}

// notAmong returns the candidates whose identity no document has. So a named base
// is delivered beside its renamed copy, and gives way to an overlay that patches it.
func notAmong(documents, candidates []model.Document) []model.Document {
	if len(candidates) == 0 {
		return nil
	}
	identity := func(doc model.Document) model.ID {
		id := model.NewObject(doc.Root).ID
		id.Namespace = cmp.Or(id.Namespace, doc.Namespace, "default")
		if catalog.BuiltinScope(id.Group, id.Kind) == catalog.ClusterScoped {
			id.Namespace = ""
		}
		return id
	}
	taken := map[model.ID]bool{}
	for _, doc := range documents {
		taken[identity(doc)] = true
	}
	return slices.DeleteFunc(candidates, func(doc model.Document) bool {
		id := identity(doc)
		was := taken[id]
		taken[id] = true
		return was
	})
}

// claim returns the documents with the namespace and the bounds of their entry.
// In the inventory, Argo CD's cluster Secrets become the clusters that they describe.
func (r *Root) claim(documents []model.Document, diags *model.Diagnostics) []model.Document {
	if r.Inventory {
		documents = slices.Clone(documents)
		for i, doc := range documents {
			if clusters := inventory.FromArgoCD(doc.Root, diags); clusters != nil {
				documents[i] = model.Document{Root: clusters}
			}
		}
	}
	return placed(documents, r.Namespace, r.Allow)
}

// placed returns the documents of an entry of sources or apps: within its bounds, and
// with its namespace unless they have that of a release.
func placed(documents []model.Document, namespace string, allow *model.Allowance) []model.Document {
	if namespace == "" && allow == nil {
		return documents
	}
	documents = slices.Clone(documents)
	for i := range documents {
		documents[i].Namespace = cmp.Or(documents[i].Namespace, namespace)
		documents[i].Allow = allow
	}
	return documents
}
