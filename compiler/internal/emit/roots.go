package emit

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/compiler/internal/read/previous"
	"github.com/fleetc/fleetc/compiler/internal/support/parallel"
	"github.com/fleetc/fleetc/compiler/internal/units"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// The files of a cluster's root, which is what Flux is pointed at. Package flux,
// among the renderers, writes the Kustomization that patches them for another
// source, folder, name or key, and relies on what they say here.
const (
	unitsFile = "units.yaml"
	namesFile = "names.yaml"
)

var rootKustomization = model.NewBlob([]byte(kustomizationHeader +
	"resources:\n- " + unitsFile + "\nconfigurations:\n- " + namesFile + "\n"))

var nameReferences = model.NewBlob([]byte(`# A prefix on the units' names reaches dependsOn too.
nameReference:
- kind: Kustomization
  fieldSpecs:
  - kind: Kustomization
    path: spec/dependsOn/name
`))

// Under Orphan, deleting a unit's Kustomization deletes no workload. Without a
// decryption provider, Flux would apply a SOPS document as its ciphertext. The
// annotation is the path for an output that is not at the top of its repository.
const unitKustomization = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: unit-%[2]s
  namespace: flux-system
  annotations:
    fleetc.dev/path: ./${folder}/units/%[1]s/%[2]s
%[3]sspec:
  interval: 10m
  retryInterval: 1m
  timeout: 3m
  path: ./units/%[1]s/%[2]s
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: fleet-units
  decryption:
    provider: sops
`

// Only a unit with a SOPS document names the keys, since it is blocked while
// their Secret is missing.
const (
	encryptedLabel = "  labels:\n    fleetc.dev/sops: \"true\"\n"
	encryptedKeys  = "    secretRef:\n      name: sops-keys\n"
)

// A laidUnit is a unit with its folders.
type laidUnit struct {
	*model.Unit
	folders   []*model.Dir // by Cluster.Index
	after     []string     // the keys of After, in order
	awaited   model.ClusterSet
	encrypted model.ClusterSet // where it has a SOPS document
}

// layUnits returns the units with their folders. The outputs are in the order of their paths.
func layUnits(in *read.Inputs, arranged *units.Result, outputs []*model.Output) []*laidUnit {
	place := make(map[model.ID]int, len(outputs))
	for i, o := range outputs {
		place[o.ID] = i
	}
	laid := make([]*laidUnit, len(arranged.Units))
	parallel.Each(len(laid), func(i int) {
		u := &laidUnit{Unit: arranged.Units[i]}
		u.after = slices.Sorted(maps.Keys(u.After))
		u.awaited = arranged.Awaited[u.Name]
		var places []int
		for id := range u.Objects {
			if at, written := place[id]; written {
				places = append(places, at)
			}
		}
		slices.Sort(places)
		parts := make([]*model.Output, len(places))
		for n, at := range places {
			parts[n] = within(outputs[at], u.Objects[outputs[at].ID])
			u.encrypted = u.encrypted.Union(encryptedOn(parts[n], in.Previous))
		}
		u.folders = folders(len(in.Clusters), u.Clusters, parts)
		laid[i] = u
	})
	return laid
}

// encryptedOn returns the clusters on which the output is a SOPS document. It
// parses only the files that hold a ciphertext.
func encryptedOn(o *model.Output, before *previous.Output) (clusters model.ClusterSet) {
	var text []byte
	for _, v := range o.Variants {
		var err error
		text, err = v.Blob.Append(text[:0])
		before.Fail(err)
		if secret.EncryptedFile(text) && secret.Encrypted(before.Root(v.Blob)) {
			clusters = clusters.Union(v.Clusters)
		}
	}
	return clusters
}

// within returns the output as it is on some of its clusters.
func within(o *model.Output, clusters model.ClusterSet) *model.Output {
	if len(clusters) == len(o.Clusters) {
		return o
	}
	part := &model.Output{ID: o.ID, Path: o.Path, Clusters: clusters}
	for _, v := range o.Variants {
		v.Clusters = v.Clusters.Intersect(clusters)
		part.Variants = append(part.Variants, v)
	}
	return part
}

// root returns a cluster's units and the files that list them, for a folder of
// the given name.
func root(laid []*laidUnit, c *model.Cluster, folder string) *model.Dir {
	present := slices.DeleteFunc(slices.Clone(laid), func(u *laidUnit) bool { return u.folders[c.Index] == nil })
	if len(present) == 0 {
		return model.NewDir([]model.Entry{{Name: kustomizationFile, Blob: noResources}})
	}
	list := func() []byte {
		var text []byte
		for _, u := range present {
			text = u.appendKustomization(text, c, folder)
		}
		return bytes.TrimPrefix(text, []byte("---\n"))
	}
	// No two clusters have the same list, so it is made again when it is written.
	lazyList := model.LazyBlob(model.NewBlob(list()).Hash, func() ([]byte, error) { return list(), nil })
	entries := []model.Entry{
		{Name: kustomizationFile, Blob: rootKustomization},
		{Name: namesFile, Blob: nameReferences},
		{Name: unitsFile, Blob: lazyList},
	}
	for _, u := range present {
		entries = append(entries, model.Entry{Name: u.Name, Dir: u.folders[c.Index]})
	}
	return model.NewDir(entries)
}

func (u *laidUnit) appendKustomization(text []byte, c *model.Cluster, folder string) []byte {
	if u.encrypted.Has(c) {
		text = fmt.Appendf(text, unitKustomization+encryptedKeys, folder, u.Name, encryptedLabel)
	} else {
		text = fmt.Appendf(text, unitKustomization, folder, u.Name, "")
	}
	if u.awaited.Has(c) {
		text = append(text, "  wait: true\n"...)
	}
	heading := "  dependsOn:\n"
	for _, name := range u.after {
		if u.After[name].Has(c) {
			text = fmt.Appendf(text, "%s  - name: unit-%s\n", heading, name)
			heading = ""
		}
	}
	return text
}
