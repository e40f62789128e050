package kustomize

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/fleetc/fleetc/compiler/internal/support/parallel"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// kustomize's time grows with the square of the number of objects in a build. But
// a listing, a kustomization that only lists resources, adds nothing to them
// except that they can now refer to one another. So what it lists is built in
// parts, each by the library, and only parts that may affect one another are
// built again together.

// batchSize is how many documents of listed files make a part.
const batchSize = 48

// A leaf is what a listing finally lists: a kustomization that is no listing, or
// a document of a file.
type leaf struct {
	trail    []resource // the entries that lead to it, from the top
	document yaml.Document
}

func (l leaf) resource() resource { return l.trail[len(l.trail)-1] }

// A part is some leaves that are built together.
type part []leaf

// buildInParts returns products that together hold the build's objects.
func (g *Graph) buildInParts(ctx context.Context, whole *build) []*product {
	parts, ok := whole.split()
	if !ok {
		return []*product{g.buildOnce(ctx, whole.top)}
	}
	products := make([]*product, len(parts))
	parallel.Each(len(parts), func(i int) {
		if child := parts[i][0].resource().child; child != nil {
			products[i] = g.buildOnce(ctx, child)
		} else {
			products[i] = g.buildPart(ctx, whole.top, parts[i])
		}
	})
	// An error is to read as that of the whole build.
	if i := slices.IndexFunc(products, func(p *product) bool { return p.err != nil }); i >= 0 {
		if failed := g.buildPart(ctx, whole.top, parts[i]); failed.err != nil {
			return []*product{failed}
		}
		return []*product{g.buildOnce(ctx, whole.top)}
	}
	groups := entangled(products)
	grouped := make([]*product, len(groups))
	parallel.Each(len(groups), func(i int) {
		if len(groups[i]) == 1 {
			grouped[i] = products[groups[i][0]]
			return
		}
		var joined part
		for _, member := range groups[i] {
			joined = append(joined, parts[member]...)
		}
		grouped[i] = g.buildPart(ctx, whole.top, joined)
	})
	return grouped
}

// split returns the parts of a listing. It reports false if the build is no
// listing, or has something that acts on the whole of it.
func (b *build) split() (parts []part, ok bool) {
	if !b.top.isListing() || b.hasCharts() ||
		b.has("vars", "configurations", "crds", "openapi", "buildMetadata", "sortOptions", "generators") {
		return nil, false
	}
	leaves, ok := b.top.leaves(nil, map[string]bool{})
	for _, l := range leaves {
		last := len(parts) - 1
		isFile := l.resource().child == nil
		if isFile && last >= 0 && parts[last][0].resource().child == nil && len(parts[last]) < batchSize {
			parts[last] = append(parts[last], l)
		} else {
			parts = append(parts, part{l})
		}
	}
	return parts, ok
}

// leaves returns what the listing k lists. It reports false on anything that
// kustomize refuses, which is then left to kustomize to report.
func (k *kustomization) leaves(trail []resource, seen map[string]bool) (leaves []leaf, ok bool) {
	for _, inner := range k.closure() {
		if inner != k && (inner.dir == "." || strings.HasPrefix(k.dir, inner.dir+"/")) {
			return nil, false // kustomize takes this for a cycle
		}
	}
	for _, r := range k.resources {
		here := append(slices.Clip(trail), r)
		target := r.file
		if r.child != nil {
			target = r.child.dir
		}
		if seen[target] {
			return nil, false
		}
		seen[target] = true
		switch {
		case r.child == nil:
			for _, doc := range r.documents {
				leaves = append(leaves, leaf{here, doc})
			}
		case r.child.isComponent() || hasAmbiguousDots(cmp.Or(k.rewrites[r.entry], r.entry.Text)):
			return nil, false
		case r.child.isListing():
			below, ok := r.child.leaves(here, seen)
			if !ok {
				return nil, false
			}
			leaves = append(leaves, below...)
		default:
			leaves = append(leaves, leaf{trail: here})
		}
	}
	return leaves, true
}

// hasAmbiguousDots reports whether a path has ".." as a part of a name.
func hasAmbiguousDots(p string) bool {
	isAmbiguous := func(name string) bool { return name != ".." && strings.Contains(name, "..") }
	return slices.ContainsFunc(strings.Split(p, "/"), isAmbiguous)
}

func (k *kustomization) isListing() bool {
	for _, f := range k.root.Fields {
		switch {
		case f.Key == "apiVersion" && f.Value.Text == types.KustomizationVersion:
		case f.Key == "kind" && f.Value.Text == types.KustomizationKind:
		case f.Key == "resources" && len(f.Value.Items) == len(k.resources):
		case f.Key == "metadata":
		default:
			return false
		}
	}
	return len(k.resources) > 0
}

// buildPart builds the listing top as if it led to the part's leaves alone.
func (g *Graph) buildPart(ctx context.Context, top *kustomization, leaves part) *product {
	return g.newBuild(top.pruned(leaves, 0)).produce(ctx)
}

// pruned returns a copy of the listing k with only the entries that lead to the
// leaves. depth is the place of its entries in their trails.
func (k *kustomization) pruned(leaves part, depth int) *kustomization {
	pruned := &kustomization{
		dir: k.dir, mentions: k.mentions, rewrites: k.rewrites,
		files: map[string]input{}, links: map[string]string{},
	}
	var entries []*model.Value
	for len(leaves) > 0 {
		r := leaves[0].trail[depth]
		n := 1
		for n < len(leaves) && leaves[n].trail[depth].entry == r.entry {
			n++
		}
		target := r.file
		if r.child == nil {
			r.documents = nil
			for _, l := range leaves[:n] {
				r.documents = append(r.documents, l.document)
				pruned.read = append(pruned.read, l.document.Root)
			}
			pruned.files[r.file] = input{data: joinDocuments(r.documents)}
		} else {
			if len(leaves[0].trail) > depth+1 {
				r.child = r.child.pruned(leaves[:n], depth+1)
			}
			target = r.child.dir
			pruned.children = append(pruned.children, r.child)
		}
		pruned.link(k.localPath(r.entry), target)
		pruned.resources = append(pruned.resources, r)
		entries = append(entries, r.entry)
		leaves = leaves[n:]
	}
	pruned.root = k.root.With(model.NewList(entries...), "resources")
	return pruned
}
