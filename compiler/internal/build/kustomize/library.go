package kustomize

import (
	"context"
	"maps"

	"github.com/fleetc/fleetc/compiler/internal/build/kustomize/evaluate"
	"github.com/fleetc/fleetc/compiler/internal/build/kustomize/worker"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// A fallback is the history of an object that the library built.
type fallback evaluate.Declined

func (*fallback) Edits() []model.BuildEdit { return nil }

func (f *fallback) Fallback() (model.Pos, string) { return f.Pos, f.Reason }

// byLibrary gives the whole build to kustomize's library, in a worker.
func (b *build) byLibrary(ctx context.Context, why *evaluate.Declined) *product {
	result, err := b.builder.run(ctx, b.job())
	if err != nil {
		return &product{err: err}
	}
	p := &product{remarks: result.Remarks, outputs: make([]output, len(result.Objects))}
	written := b.writtenObjects()
	for i, o := range result.Objects {
		from := b.ancestorOf(o, written)
		p.outputs[i] = output{root: placed(o, from.object, from.pos), from: from, history: (*fallback)(why)}
	}
	return p
}

func (b *build) job() *worker.Job {
	job := &worker.Job{
		Top: b.top.dir, CustomSchema: b.has("openapi"),
		Kustomizations: map[string][]byte{}, Files: map[string][]byte{},
		Links: map[string]string{},
	}
	raw := map[string]bool{}
	for _, k := range b.all {
		// Written anew, it can hold nothing but what was checked.
		job.Kustomizations[k.dir] = yaml.Append(nil, k.local())
		maps.Copy(job.Links, k.links)
		for file, in := range k.files {
			if !raw[file] {
				job.Files[file] = in.forLibrary()
				raw[file] = in.raw
			}
		}
	}
	return job
}
