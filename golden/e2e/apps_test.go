//go:build e2e

package e2e

import (
	"errors"
	"io"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// byName returns the objects of a YAML stream by kind and name.
func (w workspace) byName(stream string) map[string]unstructured.Unstructured {
	w.Helper()
	objects := map[string]unstructured.Unstructured{}
	decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(stream + "\n"))
	for {
		var o unstructured.Unstructured
		err := decoder.Decode(&o.Object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		w.check(err)
		if o.Object != nil {
			objects[o.GetKind()+" "+o.GetName()] = o
		}
	}
}

func TestSubstitutionIsFluxs(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.unpack("substitute.txtar")
	want := w.byName(w.run("flux", "build", "kustomization", "web", "--dry-run",
		"--path", "web", "--kustomization-file", "flux.yaml"))
	for _, o := range want {
		// Flux marks what it applies.
		labels := o.GetLabels()
		delete(labels, "kustomize.toolkit.fluxcd.io/name")
		delete(labels, "kustomize.toolkit.fluxcd.io/namespace")
		if len(labels) == 0 {
			labels = nil
		}
		o.SetLabels(labels)
	}
	w.equal("the number of objects", len(want), 4)
	w.equal("the objects", w.byName(w.run("fleetc", "render", "--cluster", "paris")), want)
}
