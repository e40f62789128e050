package helm

import (
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/fleetc/fleetc/compiler/internal/build/cache"
)

// loaded is a chart in a worker.
type loaded struct {
	sent *Chart
	top  *chart.Chart
	err  error // of loading it

	// Helm names a subchart by its alias, not its folder, but it keeps the bytes that it
	// was given. So these two go by the address of a file's first byte.
	index   map[*byte]int // in sent.Files
	schemas map[*byte]*jsonschema.Schema

	parsed   map[string]*parsed
	lastText map[string]text // by template: most give each release the same
}

// A text is what a template gave.
type text struct {
	rendered, separated string
	sum                 cache.Sum // of separated
}

func load(sent *Chart) *loaded {
	l := &loaded{
		sent: sent, index: map[*byte]int{}, schemas: map[*byte]*jsonschema.Schema{},
		parsed: map[string]*parsed{}, lastText: map[string]text{},
	}
	files := make([]*archive.BufferedFile, len(sent.Files))
	for i, f := range sent.Files {
		files[i] = &archive.BufferedFile{Name: f.Name, Data: f.Data}
		if len(f.Data) > 0 {
			l.index[&f.Data[0]] = i
		}
	}
	l.top, l.err = loader.LoadFiles(files)
	return l
}

// copyOf returns a chart for one release, since Helm drops and renames its subcharts.
// The files and values stay shared: Helm copies values before it changes them.
func copyOf(c *chart.Chart) *chart.Chart {
	copied := *c
	copied.Metadata = new(*c.Metadata)
	copied.Metadata.Dependencies = slices.Clone(c.Metadata.Dependencies)
	for i, d := range c.Metadata.Dependencies {
		copied.Metadata.Dependencies[i] = new(*d)
	}
	var subcharts []*chart.Chart
	for _, sub := range c.Dependencies() {
		subcharts = append(subcharts, copyOf(sub))
	}
	// Helm loads them in the order of a map.
	slices.SortFunc(subcharts, func(a, b *chart.Chart) int {
		return strings.Compare(a.Name()+" "+a.Metadata.Version, b.Name()+" "+b.Metadata.Version)
	})
	copied.SetDependencies(subcharts...)
	return &copied
}

// withSubcharts returns c and all the charts below it.
func withSubcharts(c *chart.Chart) []*chart.Chart {
	all := []*chart.Chart{c}
	for _, sub := range c.Dependencies() {
		all = append(all, withSubcharts(sub)...)
	}
	return all
}

// scopeOf returns the keys under which a subchart's values stand.
func scopeOf(c *chart.Chart) string {
	if c.IsRoot() {
		return ""
	}
	return scopeOf(c.Parent()) + c.Name() + "."
}
