// Package worker runs kustomize's library in other processes.
//
// The library keeps its OpenAPI schema in the process, prints to stderr, calls
// log.Fatal, and starts helm with no way to stop it. So each build goes to a
// worker: this same executable, which the package takes over before main runs.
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
	Charts         map[string][]byte // the files that helm reads from the disk

	CustomSchema bool // a kustomization has an openapi field
	// Traced says that Top asks for origin annotations only on fleetc's behalf,
	// so that they are to be taken off again.
	Traced bool
}

// Sum returns the hash of all that the job holds.
func (j *Job) Sum() cache.Sum {
	key := cache.NewKey("kustomize").String(j.Top).Value(model.NewBool(j.Traced))
	for _, files := range []map[string][]byte{j.Kustomizations, j.Files, j.Charts} {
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
	Remarks []string // what kustomize logged
	Objects []Object
}

// An Object is one object out of a build. Its values have no positions.
type Object struct {
	Root   *model.Value
	Origin Origin
}

// An Origin is what an origin annotation says. Without one it is zero.
type Origin struct {
	Path string // of the resource's file, from the top folder
	// A generated object has the file that configures its generator, and the
	// generator's kind. One from a generators entry has that entry's name too.
	ConfiguredIn, Kind, Name string
}

func (r *Result) encode() []byte {
	var remarks []*model.Value
	for _, remark := range r.Remarks {
		remarks = append(remarks, model.NewString(remark))
	}
	data := cache.AppendValue(nil, model.NewList(remarks...))
	for _, o := range r.Objects {
		data = cache.AppendValue(data, o.Root)
		for _, text := range []string{o.Origin.Path, o.Origin.ConfiguredIn, o.Origin.Kind, o.Origin.Name} {
			data = cache.AppendString(data, text)
		}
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
		root := d.Value()
		origin := Origin{Path: d.Text(), ConfiguredIn: d.Text(), Kind: d.Text(), Name: d.Text()}
		r.Objects = append(r.Objects, Object{root, origin})
	}
	return r
}
