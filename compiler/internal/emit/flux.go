package emit

import (
	"bytes"
	"fmt"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/agent"
)

// The files of a cluster's root, which is what Flux is pointed at. Package flux,
// among the renderers, writes the Kustomization that patches them for its source,
// folder and keys, and relies on what they say here.
const (
	pinFile   = "cluster.yaml"
	unitsFile = "units.yaml"
	namesFile = "names.yaml"
)

var rootKustomization = model.NewBlob([]byte(kustomizationHeader +
	"resources:\n- " + pinFile + "\n- " + unitsFile + "\nconfigurations:\n- " + namesFile + "\n"))

var emptyRoot = model.NewBlob([]byte(kustomizationHeader + "resources:\n- " + pinFile + "\n"))

const clusterPin = `# The root of another cluster cannot change this, so Flux applies nothing of it here.
apiVersion: v1
kind: ConfigMap
metadata:
  name: fleet-cluster
  namespace: flux-system
immutable: true
data:
  cluster: %q
`

var nameReferences = model.NewBlob([]byte(`# A prefix on the units' names reaches dependsOn too.
nameReference:
- kind: Kustomization
  fieldSpecs:
  - kind: Kustomization
    path: spec/dependsOn/name
`))

// The annotation is the path for an output that is not at the top of its repository.
const unitMetadata = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: %[3]s
  namespace: flux-system
  annotations:
    fleetc.dev/path: ./${folder}/clusters/%[1]s/%[2]s
`

const unitPlace = `  path: ./clusters/%s/%s
  sourceRef:
    kind: GitRepository
    name: %s
`

// The label marks the units whose keys bootstrap may name otherwise.
const defaultKeysLabel = "  labels:\n    fleetc.dev/sops: \"true\"\n"

// Under Orphan, deleting a unit's Kustomization deletes no workload. Without a
// decryption provider, Flux would apply a SOPS document as its ciphertext.
var defaultFluxSpec, _ = yaml.ParseValue([]byte(`
interval: 10m
retryInterval: 1m
timeout: 3m
prune: true
deletionPolicy: Orphan
decryption: {provider: sops}
`))

// A fluxSpec is what a Kustomization's spec is made from, but for its place and its order.
type fluxSpec struct {
	settings *model.Value
	// Only a unit with a SOPS document names the keys, since it is blocked while
	// their Secret is missing.
	defaultKeys bool
	awaited     bool
}

func (s fluxSpec) text() []byte {
	spec := defaultFluxSpec
	for _, f := range s.settings.AsMap() {
		spec = spec.With(f.Value, f.Key)
	}
	if s.defaultKeys {
		spec = spec.With(model.NewString(agent.SOPSKeys), "decryption", "secretRef", "name")
	}
	// Under wait, Flux would ignore the health checks.
	saysWhenHealthy := spec.Get("wait") != nil || len(spec.Get("healthChecks").AsList()) > 0
	if s.awaited && !saysWhenHealthy {
		spec = spec.With(model.NewBool(true), "wait")
	}
	return yaml.Append(nil, model.NewMap(model.Field{Key: "spec", Value: spec}))
}

// fluxRoot returns the root for a cluster's units, which are in a folder of the given name.
func (l *laidUnits) fluxRoot(present []*laidUnit, c *model.Cluster, folder string) *model.Dir {
	pin := model.Entry{Name: pinFile, Blob: model.NewBlob(fmt.Appendf(nil, clusterPin, folder))}
	if len(present) == 0 {
		return model.NewDir([]model.Entry{pin, {Name: model.KustomizationFile, Blob: emptyRoot}})
	}
	list := remade(func() []byte {
		const usualSize = 512
		text := make([]byte, 0, len(present)*usualSize)
		for _, u := range present {
			text = l.appendKustomization(text, u, c, folder)
		}
		return bytes.TrimPrefix(text, []byte("---\n"))
	})
	return model.NewDir([]model.Entry{
		pin,
		{Name: model.KustomizationFile, Blob: rootKustomization},
		{Name: namesFile, Blob: nameReferences},
		{Name: unitsFile, Blob: list},
	})
}

func (l *laidUnits) appendKustomization(text []byte, u *laidUnit, c *model.Cluster, folder string) []byte {
	spec := fluxSpec{settings: u.syncOn(c).Flux, awaited: u.awaited.Has(c)}
	spec.defaultKeys = u.encrypted.Has(c) && spec.settings.Get("decryption") == nil
	text = fmt.Appendf(text, unitMetadata, folder, u.name, agent.FluxUnit(u.name, folder))
	if spec.defaultKeys {
		text = append(text, defaultKeysLabel...)
	}
	text = append(text, l.fluxSpecs.Get(spec, spec.text)...)
	text = fmt.Appendf(text, unitPlace, folder, u.name, agent.FluxRoot(agent.Fleet, folder))
	heading := "  dependsOn:\n"
	for _, name := range u.after {
		if u.waits[name].Has(c) {
			text = fmt.Appendf(text, "%s  - name: %s\n", heading, agent.FluxUnit(name, folder))
			heading = ""
		}
	}
	return text
}
