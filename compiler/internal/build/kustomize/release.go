package kustomize

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/catalog"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/support/words"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// chartAncestor returns the ancestor of an object out of the generator of that
// name, or if there is no name, out of one of k's helmCharts.
func (b *build) chartAncestor(k *kustomization, generator string) *ancestor {
	var charts []*chart
	for _, inner := range b.all {
		for _, c := range inner.charts {
			if c.generator == generator && (generator != "" || inner == k) {
				charts = append(charts, c)
			}
		}
	}
	isOwn := func(c *chart) bool { return c.owner == k }
	if slices.ContainsFunc(charts, isOwn) {
		charts = slices.DeleteFunc(charts, func(c *chart) bool { return !isOwn(c) })
	}
	if len(charts) == 1 {
		return &ancestor{pos: charts[0].pos, charts: charts}
	}
	return &ancestor{pos: k.root.KeyPos("helmCharts"), charts: charts}
}

// inheritedNamespaces returns, for each kustomization, its own namespace or else
// those of the nearest ones that include it. "" stands for none.
func (b *build) inheritedNamespaces() map[*kustomization][]string {
	inherited := map[*kustomization][]string{b.top: {""}}
	for _, k := range slices.Backward(b.all) { // each before those that it includes
		inherited[k] = slices.Compact(slices.Sorted(slices.Values(inherited[k])))
		if own := text(k.root, "namespace"); own != "" {
			inherited[k] = []string{own}
		}
		for _, child := range k.children {
			inherited[child] = append(inherited[child], inherited[k]...)
		}
	}
	return inherited
}

// releaseNamespaces returns the namespaces of the charts' releases.
func releaseNamespaces(charts []*chart, inherited map[*kustomization][]string) []string {
	var namespaces []string
	for _, c := range charts {
		for _, namespace := range inherited[c.owner] {
			namespaces = append(namespaces, cmp.Or(text(c.entry, "namespace"), namespace))
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// settle gives an object out of a chart the namespace of its release, as helm
// install would. Neither helm template nor kustomize does.
func settle(doc *model.Document, releases []string, diags *model.Diagnostics) {
	id := model.NewObject(doc.Root).ID
	switch {
	case len(releases) == 1:
		doc.Namespace = releases[0]
	case id.Namespace == "" && catalog.BuiltinScope(id.Group, id.Kind) == catalog.Namespaced:
		diags.Errorf(doc.Root.Pos, "helm", "%s names no namespace, and there is no telling which release it is of", id).
			Hintf("give each namespace's charts a kustomization of their own, or set metadata.namespace with a patch")
	}
}

// checkCRDs warns of a chart whose crds folder is left out, which helm install
// would have applied.
func (b *build) checkCRDs(documents []model.Document, diags *model.Diagnostics) {
	delivered := map[string]bool{}
	for _, doc := range documents {
		if id := model.NewObject(doc.Root).ID; id.Kind == "CustomResourceDefinition" {
			delivered[id.Name] = true
		}
	}
	for _, k := range b.all {
		for _, c := range k.charts {
			if len(each(c.entry, "includeCRDs")) > 0 {
				continue
			}
			missing := slices.DeleteFunc(c.crds(), func(name string) bool { return delivered[name] })
			if len(missing) > 0 {
				diags.Warnf(c.pos, "helm-crds", "the chart's crds folder is not delivered: it has %s", words.Some(missing)).
					Hintf("write `includeCRDs: true`, or `includeCRDs: false` if the clusters get them another way")
			}
		}
	}
}

// crds returns the names of the objects in the crds folders of c and its subcharts.
func (c *chart) crds() (names []string) {
	files := map[string][]byte{}
	for name, data := range c.files {
		visitChartFile(name, data, 0, func(name string, data []byte) { files[name] = data })
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		folder := strings.LastIndex(name, "/crds/")
		if folder < 0 || files[path.Join(name[:folder], "Chart.yaml")] == nil {
			continue
		}
		for _, doc := range yaml.Parse(&model.File{Text: files[name]}, new(model.Diagnostics)) {
			if id := model.NewObject(doc.Root).ID; id.Kind == "CustomResourceDefinition" {
				names = append(names, id.Name)
			}
		}
	}
	return names
}

// checkGeneratedNames warns where an object out of a chart still refers to another
// by the name that it had before the build. kustomize mends a reference only
// within a namespace, and gives a chart's objects none.
func checkGeneratedNames(outputs []output, documents []model.Document, diags *model.Diagnostics) {
	present := map[model.ID]bool{}
	for _, doc := range documents {
		id := model.NewObject(doc.Root).ID
		id.Namespace = cmp.Or(id.Namespace, doc.Namespace)
		present[id] = true
	}
	renamed := map[model.ID]string{}
	for _, o := range outputs {
		if id := model.NewObject(o.root).ID; o.from.names != nil {
			name := id.Name
			id.Name = o.from.names[0]
			renamed[id] = name
		}
	}
	for _, doc := range documents {
		object := model.NewObject(doc.Root)
		if object.Namespace != "" {
			continue
		}
		for _, ref := range kinds.References(object) {
			id := model.ID{Kind: ref.Kind, Namespace: doc.Namespace, Name: ref.Name}
			if name := renamed[id]; name != "" && !present[id] {
				diags.Warnf(doc.Root.Pos, "helm-reference", "%s refers to %s, which the build renames to %s", object.ID, id, name).
					Hintf("kustomize updates the reference only if both name their namespace: " +
						"set the chart's object's metadata.namespace with a patch")
			}
		}
	}
}
