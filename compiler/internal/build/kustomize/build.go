package kustomize

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/fleetc/fleetc/compiler/internal/build/kustomize/worker"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// A build is one run of kustomize, on top and all that it includes.
type build struct {
	builder *Builder
	repo    *repo.Repo
	top     *kustomization
	all     []*kustomization // each before those that include it
}

// A product is what came of a build.
type product struct {
	build   *build
	err     error
	remarks []string // kustomize's
	outputs []output
	// dropped are the objects that went in and did not come out. They are known
	// only if followed is true: see [follow].
	dropped  []*ancestor
	followed bool
}

// An output is one object out of a build.
type output struct {
	root *model.Value
	from *ancestor // zero if unknown
}

// build returns the objects of k, which is not broken. A build that ctx stops
// reports nothing.
func (g *Graph) build(ctx context.Context, k *kustomization, diags *model.Diagnostics) []model.Document {
	if k.isComponent() {
		diags.Notef(k.root.Pos, "unused-file", "not built: no kustomization uses this Component").
			Hintf("list its folder under components in a kustomization")
		return nil
	}
	whole := g.newBuild(k)
	var outputs []output
	for _, p := range g.buildInParts(ctx, whole) {
		if ctx.Err() != nil {
			return nil
		}
		if p.err != nil {
			p.build.reportFailure(p.err, diags)
			return nil
		}
		for _, line := range p.remarks {
			diags.Notef(k.root.Pos, "kustomize", "%s", k.describe(line))
		}
		outputs = append(outputs, p.outputs...)
	}
	whole.noteLocalConfig(diags)
	documents := whole.documents(outputs, diags)
	if whole.hasCharts() {
		if g.builder.Helm.Check {
			whole.checkStable(ctx, outputs, diags)
		}
		whole.checkCRDs(documents, diags)
		checkGeneratedNames(outputs, documents, diags)
	}
	return documents
}

func (g *Graph) newBuild(top *kustomization) *build {
	return &build{builder: g.builder, repo: g.repo, top: top, all: top.closure()}
}

// buildOnce builds k by itself, once however often it is asked.
func (g *Graph) buildOnce(ctx context.Context, k *kustomization) *product {
	k.build.Do(func() { k.product = g.newBuild(k).produce(ctx) })
	return k.product
}

// has reports whether any of the build's kustomizations has one of the fields.
func (b *build) has(keys ...string) bool {
	return slices.ContainsFunc(b.all, func(k *kustomization) bool { return k.has(keys...) })
}

func (k *kustomization) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return len(each(k.root, key)) > 0 })
}

func (b *build) hasCharts() bool {
	return slices.ContainsFunc(b.all, func(k *kustomization) bool { return len(k.charts) > 0 })
}

// produce builds, and gives the values their positions.
func (b *build) produce(ctx context.Context) *product {
	p := b.untraced(ctx)
	if !p.followed {
		p = b.traced(ctx, p)
	}
	for i, o := range p.outputs {
		p.outputs[i].root = b.place(o)
	}
	return p
}

// untraced builds the kustomization as it is written. It does not if there is no
// hope of following its objects: then the product is empty, and has no build.
func (b *build) untraced(ctx context.Context) *product {
	ancestors, ok := b.ancestors()
	if !ok {
		return &product{}
	}
	p := b.run(ctx, b.job())
	if p.err == nil {
		p.dropped, p.followed = follow(ancestors, p.outputs)
	}
	return p
}

// traced asks kustomize where the objects came from, which takes it up to ten times as long.
func (b *build) traced(ctx context.Context, untraced *product) *product {
	plain := func() *product {
		if untraced.build == nil {
			return b.run(ctx, b.job())
		}
		return untraced
	}
	asked := each(b.top.root, "buildMetadata")
	isOrigins := func(v *model.Value) bool { return v.Text == types.OriginAnnotations }
	// kustomize refuses an empty kustomization, unless something is added to it.
	if slices.ContainsFunc(asked, isOrigins) || b.top.isEmpty() {
		return plain()
	}
	job := b.job()
	job.Traced = true
	asked = append(asked, model.NewString(types.OriginAnnotations))
	job.Kustomizations[b.top.dir] = yaml.Append(nil, b.top.local().With(model.NewList(asked...), "buildMetadata"))
	traced := b.run(ctx, job)
	if traced.err == nil && !slices.ContainsFunc(traced.outputs, mentionsTracing) {
		return traced
	}
	// Tracing may be the cause: a replacement can copy the annotations
	// elsewhere, and a patch can test them.
	p := plain()
	if len(p.outputs) == len(traced.outputs) {
		for i := range p.outputs {
			p.outputs[i].from = traced.outputs[i].from
		}
	}
	return p
}

func (k *kustomization) isEmpty() bool {
	fields := k.root.Without("apiVersion").Without("kind").Fields
	return !slices.ContainsFunc(fields, func(f model.Field) bool { return !f.Value.Absent() })
}

// local returns the kustomization as kustomize is given it.
func (k *kustomization) local() *model.Value {
	if len(k.rewrites) == 0 {
		return k.root
	}
	return rewritten(k.root, k.rewrites)
}

func mentionsTracing(o output) bool {
	data := o.root.AppendJSON(nil)
	return bytes.Contains(data, []byte("config.kubernetes.io/origin")) ||
		bytes.Contains(data, []byte("config.kubernetes.io/transformations"))
}

func (b *build) job() *worker.Job {
	job := &worker.Job{
		Top: b.top.dir, CustomSchema: b.has("openapi"),
		Kustomizations: map[string][]byte{}, Files: map[string][]byte{},
		Links: map[string]string{}, Charts: map[string][]byte{},
	}
	raw := map[string]bool{}
	for _, k := range b.all {
		// Written anew, it can hold nothing but what was checked.
		k.render.Do(func() { k.text = yaml.Append(nil, k.local()) })
		job.Kustomizations[k.dir] = k.text
		maps.Copy(job.Links, k.links)
		for _, c := range k.charts {
			maps.Copy(job.Charts, c.files)
		}
		for file, in := range k.files {
			if !raw[file] {
				job.Files[file] = in.data
				raw[file] = in.raw
			}
		}
	}
	return job
}

func (b *build) run(ctx context.Context, job *worker.Job) *product {
	result, err := b.builder.run(ctx, job)
	if err != nil {
		return &product{build: b, err: err}
	}
	p := &product{build: b, remarks: result.Remarks, outputs: make([]output, len(result.Objects))}
	for i, o := range result.Objects {
		p.outputs[i] = output{root: o.Root, from: b.ancestorAt(o)}
	}
	return p
}

// resourceDocuments returns the documents of all the files of resources.
func (b *build) resourceDocuments() (documents []yaml.Document) {
	for _, k := range b.all {
		for _, r := range k.resources {
			documents = append(documents, r.documents...)
		}
	}
	return documents
}

// noteLocalConfig names the objects that kustomize drops without a word.
func (b *build) noteLocalConfig(diags *model.Diagnostics) {
	for _, doc := range b.resourceDocuments() {
		mark := doc.Root.Get("metadata", "annotations", konfig.IgnoredByKustomizeAnnotation)
		if mark != nil && mark.Text != "false" && !strings.HasSuffix(text(doc.Root, "apiVersion"), "builtin") {
			diags.Notef(mark.Pos, "local-config",
				"kustomize leaves %s out of the build: it is marked as local configuration", model.NewObject(doc.Root).ID)
		}
	}
}
