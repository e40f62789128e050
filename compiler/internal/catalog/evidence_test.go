package catalog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

func TestScopeFollowsTheEvidence(t *testing.T) {
	widget := func(name, namespace string) string {
		return fmt.Sprintf("{apiVersion: example.com/v1, kind: Widget, metadata: {name: %s, namespace: %q}}", name, namespace)
	}
	const (
		issuer = "{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: i, namespace: shop}}"
		secret = "{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: s}}"
		within = `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p},
  spec: {resourceSelectors: [{apiVersion: example.com/v1, kind: Widget}]}}`
		alone = `{apiVersion: placement.kubernetes-fleet.io/v1, kind: ClusterResourcePlacement, metadata: {name: p},
  spec: {resourceSelectors: [{group: example.com, kind: Widget}]}}`
	)
	for _, tt := range []struct {
		name, inherited string
		documents       []string
		want            []string
	}{
		{"well-known kinds", "", []string{issuer, secret}, []string{"ClusterIssuer i", "ExternalSecret default/s"}},
		{"no evidence", "", []string{widget("a", "")}, []string{"Widget a"}},
		{"no evidence, and an entry's namespace", "web", []string{widget("a", "")}, []string{"Widget web/a"}},
		{"a policy in a namespace", "", []string{widget("a", ""), within}, []string{"Widget default/a"}},
		{"a policy for cluster-scoped kinds", "web", []string{widget("a", ""), alone}, []string{"Widget a"}},
		{"a written namespace stays", "", []string{widget("a", "shop"), alone}, []string{"Widget shop/a"}},
		{"policies that disagree", "", []string{widget("a", ""), within, alone}, []string{"Widget a"}},
		{"one other object", "", []string{widget("a", ""), widget("b", "shop")}, []string{"Widget a", "Widget shop/b"}},
		{"most other objects", "", []string{widget("a", ""), widget("b", "shop"), widget("c", "shop")},
			[]string{"Widget default/a", "Widget shop/b", "Widget shop/c"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var diags model.Diagnostics
			var sources model.Sources
			for _, doc := range yaml.Parse(&model.File{Text: []byte(strings.Join(tt.documents, "\n---\n"))}, &diags) {
				sources.Documents = append(sources.Documents, model.Document{Root: doc.Root, Namespace: tt.inherited})
			}
			var got []string
			for _, o := range Build(&sources, &diags).Workloads {
				got = append(got, o.String())
			}
			if diff := cmp.Diff(tt.want, got); diff != "" || len(diags) > 0 {
				t.Errorf("Build reported %v (-want +got):\n%s", diags, diff)
			}
		})
	}
}
