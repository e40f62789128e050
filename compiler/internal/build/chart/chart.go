// Package chart renders Helm charts in process, with Helm's own library. The
// objects are those of `helm template --include-crds`, less the hooks that no
// install or upgrade would run.
//
// Nothing of the machine has a part in the result, and no connection is opened.
package chart

import (
	"context"
	"path"
	"slices"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/fleetc/fleetc/compiler/internal/build/cache"
	"github.com/fleetc/fleetc/compiler/internal/build/kustomize"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/support/parallel"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// A Chart is the files of one chart. It is safe for concurrent use.
type Chart struct {
	Name, Version string

	repo   *repo.Repo
	root   string // the real path of its folder or archive
	files  []archive.BufferedFile
	sum    cache.Sum
	parsed parallel.Memo[output, parsed] // so that releases share the objects that they agree on
}

// A Release is all that a chart is rendered with.
type Release struct {
	Pos             model.Pos // where a fault is reported that is in none of the chart's files
	Name, Namespace string
	Values          []*model.Value // maps; later ones win
	Capabilities    Capabilities
}

// Secrets returns the credentials among the release's values.
func (r Release) Secrets() (secrets []string) {
	for _, values := range r.Values {
		secrets = append(secrets, secret.In(values)...)
	}
	return secrets
}

// Open reads the chart in the folder or archive at a real path. After an error it returns nil.
func Open(r *repo.Repo, root string, diags *model.Diagnostics) *Chart {
	reader := fileReader{repo: r, diags: diags}
	if !reader.read(root) {
		return nil
	}
	c := &Chart{repo: r, root: root, files: reader.files}
	if !slices.ContainsFunc(c.files, func(f archive.BufferedFile) bool { return f.Name == "Chart.yaml" }) {
		diags.Errorf(r.Start(root), "helm", "%s is not a chart: it has no Chart.yaml", r.Show(root)).
			Hintf("name a kustomization or plain files under path in place of chart")
		return nil
	}
	key := cache.NewKey("chart files")
	for _, f := range c.files {
		key.String(f.Name).Bytes(f.Data)
		if ref := kustomize.OutsideSchema(f.Name, f.Data); ref != "" {
			diags.Errorf(c.start(f.Name), "helm", "the chart's schema refers to %s, which Helm would fetch", ref).
				Hintf("copy that schema into values.schema.json, or remove the file")
			return nil
		}
		if f.Name == "Chart.yaml" {
			c.describe(f.Data)
		}
	}
	c.sum = key.Sum()
	return c
}

// describe takes the name and version from Chart.yaml. Its faults are for Helm to report.
func (c *Chart) describe(data []byte) {
	metadata, _ := yaml.ParseValue(data)
	c.Name = metadata.Get("name").AsString()
	if version := metadata.Get("version"); version != nil {
		c.Version = version.Text
	}
}

// start returns the position that stands for one of the chart's files.
func (c *Chart) start(name string) model.Pos { return c.repo.Start(path.Join(c.root, name)) }

// Render returns the objects of a release. The caller must not modify them. With
// check, it renders twice and warns of what differs.
func (c *Chart) Render(
	ctx context.Context, release Release, store *cache.Store, check bool, diags *model.Diagnostics,
) []model.Document {
	documents, ok := c.documents(ctx, release, store, "first", diags)
	if ok && check {
		if again, ok := c.documents(ctx, release, store, "second", new(model.Diagnostics)); ok {
			warnOfDifferences(documents, again, diags)
		}
	}
	if ok && release.Capabilities.KubernetesVersion == "" {
		c.noteAssumedVersion(release, diags)
	}
	return documents
}

// documents renders once. Each attempt has its own entry in the cache, so that a hit
// shows the same differences between two of them as a miss did.
func (c *Chart) documents(
	ctx context.Context, release Release, store *cache.Store, attempt string, diags *model.Diagnostics,
) (documents []model.Document, ok bool) {
	key := cache.NewKey("chart").Add(c.sum).String(attempt, release.Name, release.Namespace)
	key.Value(model.NewList(release.Values...)).String(release.Capabilities.Key())
	entry, err := store.Do(key.Sum(), func() ([]byte, error) {
		outputs, err := c.execute(ctx, release)
		return encode(outputs), err
	})
	if err != nil {
		c.reportFailure(err, release, diags)
		return nil, false
	}
	for _, o := range decode(entry) {
		p := c.parsed.Get(o, func() parsed { return c.parse(o) })
		documents = append(documents, p.documents...)
		*diags = append(*diags, p.diags...)
	}
	return documents, true
}

// An output is what one template, or one file of CRDs, gave.
type output struct {
	source   string // its path within the chart
	template string
	text     string
}

func encode(outputs []output) (entry []byte) {
	for _, o := range outputs {
		for _, text := range []string{o.source, o.template, o.text} {
			entry = cache.AppendString(entry, text)
		}
	}
	return entry
}

func decode(entry []byte) (outputs []output) {
	for d := cache.NewDecoder(entry); d.More(); {
		outputs = append(outputs, output{source: d.Text(), template: d.Text(), text: d.Text()})
	}
	return outputs
}
