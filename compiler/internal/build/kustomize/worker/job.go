// Package worker runs kustomize's library in other processes.
//
// The library keeps its OpenAPI schema in the process, prints to stderr, and calls
// log.Fatal. So each build goes to a worker of package process.
//
// A [Job] carries every file that its build may read. That makes its hash the
// key of the result in the cache: no input can be left out of the key.
package worker

import (
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/build/cache"
	"github.com/fleetc/fleetc/model"
)

// A Job is one run of kustomize. Its paths start at the repository's root.
type Job struct {
	Top            string            // the folder to build
	Kustomizations map[string][]byte // by folder
	Files          map[string][]byte
	Links          map[string]string // where each path leads that is not itself in Kustomizations or Files

	CustomSchema bool // a kustomization has an openapi field
}

// Sum returns the hash of all that the job holds.
func (j *Job) Sum() cache.Sum {
	key := cache.NewKey("kustomize").String(j.Top)
	for _, files := range []map[string][]byte{j.Kustomizations, j.Files} {
		key.Value(model.NewInt(int64(len(files))))
		for _, name := range slices.Sorted(maps.Keys(files)) {
			key.String(name).Bytes(files[name])
		}
	}
	for _, link := range slices.Sorted(maps.Keys(j.Links)) {
		key.String(link, j.Links[link])
	}
	return key.Sum()
}

// A Result is what a job built.
type Result struct {
	Remarks []string       // what kustomize logged
	Objects []*model.Value // without positions
}

func (r *Result) encode() []byte {
	var remarks []*model.Value
	for _, remark := range r.Remarks {
		remarks = append(remarks, model.NewString(remark))
	}
	data := cache.AppendValue(nil, model.NewList(remarks...))
	for _, o := range r.Objects {
		data = cache.AppendValue(data, o)
	}
	return data
}

// Decode reads what [Pool.Run] returned.
func Decode(data []byte) *Result {
	d := cache.NewDecoder(data)
	r := &Result{}
	for _, remark := range d.Value().Items {
		r.Remarks = append(r.Remarks, remark.Text)
	}
	for d.More() {
		r.Objects = append(r.Objects, d.Value())
	}
	return r
}
