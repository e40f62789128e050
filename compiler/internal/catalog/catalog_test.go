package catalog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// object returns a document of one line. rest follows the name inside metadata,
// and each of more is a further top-level entry.
func object(apiVersion, kind, rest string, more ...string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, rest, strings.Join(more, ", "))
}

func documents(t testing.TB, path string, texts ...string) []model.Document {
	t.Helper()
	var diags model.Diagnostics
	var documents []model.Document
	for _, doc := range yaml.Parse(&model.File{Path: path, Text: []byte(strings.Join(texts, "\n---\n"))}, &diags) {
		documents = append(documents, model.Document{Root: doc.Root})
	}
	if len(diags) > 0 {
		t.Fatal(diags[0])
	}
	return documents
}

func mustBuild(t testing.TB, sources *model.Sources) *Catalog {
	t.Helper()
	var diags model.Diagnostics
	c := Build(sources, &diags)
	if len(diags) > 0 {
		t.Fatal(diags[0])
	}
	return c
}

func ids(objects ...*model.Object) []string {
	var ids []string
	for _, o := range objects {
		if o != nil {
			ids = append(ids, o.String())
		}
	}
	return ids
}

func crd(kind, scope string) string {
	return object("apiextensions.k8s.io/v1", crdKind, strings.ToLower(kind)+"s.example.com",
		"spec: {group: example.com, names: {kind: "+kind+"}, scope: "+scope+"}")
}

func TestBuildSortsObjectsByRole(t *testing.T) {
	docs := documents(t, "f",
		object("v1", "Service", "b, namespace: shop"),
		object("v1", "Service", "a, namespace: shop"),
		object("v1", "Service", "a, namespace: web"),
		object("v1", "Secret", "a, namespace: shop"),
		crd("Widget", "Cluster"),
		object("cluster.karmada.io/v1alpha1", "Cluster", "paris"),
		object("cluster.x-k8s.io/v1beta1", "Cluster", "capi"),
		object("multicluster.x-k8s.io/v1alpha1", "ClusterProfile", "rome"),
		object("multicluster.x-k8s.io/v1alpha1", "ServiceExport", "a"),
		object("networking.fleet.azure.com/v1alpha1", "MultiClusterService", "a"),
		object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux"),
		"{apiVersion: fleetc.dev/v1, kind: Inventory}",
		"{apiVersion: fleetc.dev/v1, kind: Inventory}",
		object(kubeFleetGroup+"/v1", "ClusterResourcePlacment", "typo"),
		object(kubeFleetGroup+"/v1", "ResourceEnvelope", "e"),
		object(ackOneGroup+"/v1alpha1", "PropagationPolicy", "p"),
		object("apps.karmada.io/v1alpha1", "WorkloadRebalancer", "r"),
	)
	want := map[string][]string{
		"clusters":  {"Cluster paris", "Inventory ", "Inventory ", "ClusterProfile default/rome"},
		"KubeFleet": {"ClusterResourcePlacment typo"},
		"Karmada":   {"WorkloadRebalancer r", "PropagationPolicy default/p"},
		"no scope":  {"Cluster capi", "CustomResourceDefinition widgets.example.com"},
		"default":   {"Kustomization default/flux", "MultiClusterService default/a", "ResourceEnvelope default/e", "ServiceExport default/a"},
		"shop":      {"Secret shop/a", "Service shop/a", "Service shop/b"},
		"services":  {"Service shop/a", "Service shop/b", "Service web/a"},
		"of web":    {"Service web/a"},
		"looked up": {"Secret shop/a"},
		"CRDs":      {"CustomResourceDefinition widgets.example.com"},
	}
	for range 2 {
		c := mustBuild(t, &model.Sources{Documents: docs})
		got := map[string][]string{
			"clusters":  ids(Clusters(docs, new(model.Diagnostics))...),
			"KubeFleet": ids(c.KubeFleet...),
			"Karmada":   ids(c.Karmada...),
			"no scope":  ids(c.InNamespace("")...),
			"default":   ids(c.InNamespace("default")...),
			"shop":      ids(c.InNamespace("shop")...),
			"services":  ids(c.OfKind("", "Service", "")...),
			"of web":    ids(c.OfKind("", "Service", "web")...),
			"looked up": ids(c.Lookup(model.ID{Kind: "Secret", Namespace: "shop", Name: "a"}), c.Lookup(model.ID{Kind: "Secret", Name: "a"})),
			"CRDs":      ids(c.CRD("example.com", "Widget"), c.CRD("example.com", "Gadget")),
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		slices.Reverse(docs)
	}
}

func TestNamespaces(t *testing.T) {
	for _, tt := range []struct{ apiVersion, kind, written, source, want string }{
		{"v1", "Service", "", "", "default"},
		{"v1", "Service", "", "shop", "shop"},
		{"v1", "Service", "web", "shop", "web"},
		{"v1", "PersistentVolume", "web", "shop", ""},
		{kubeFleetGroup + "/v1", "ClusterResourcePlacement", "web", "", ""},
		{"example.com/v1", "Local", "", "", "default"},
		{"example.com/v1", "Global", "web", "", ""},
		{"example.com/v1", "Unknown", "", "", ""},
		{"example.com/v1", "Unknown", "", "shop", "shop"},
		{"example.com/v1", "Listed", "web", "", ""},
		{"example.com/v1", "Qualified", "web", "", ""},
		{"example.org/v1", "Qualified", "web", "", "web"},
	} {
		docs := documents(t, "f", object(tt.apiVersion, tt.kind, "a, namespace: '"+tt.written+"'"), crd("Local", "Namespaced"), crd("Global", "Cluster"))
		docs[0].Namespace = tt.source
		c := mustBuild(t, &model.Sources{Documents: docs, Config: model.Config{ClusterScoped: []string{"Listed", "Qualified.example.com"}}})
		all := slices.Concat(c.KubeFleet, c.Workloads)
		o := all[slices.IndexFunc(all, func(o *model.Object) bool { return o.Kind == tt.kind })]
		written := o.Root.Get("metadata", "namespace")
		if o.Namespace != tt.want || written.AsString() != tt.want || (written == nil) != (tt.want == "") {
			t.Errorf("%+v: got %q, written as %s", tt, o.Namespace, written)
		}
	}
}

func TestToolMarksAreStripped(t *testing.T) {
	docs := documents(t, "f", object("v1", "Namespace", `a,
		labels: {kustomize.toolkit.fluxcd.io/name: x, kustomize.toolkit.fluxcd.io/namespace: x, kustomize.toolkit.fluxcd.io/prune: disabled},
		annotations: {argocd.argoproj.io/tracking-id: x, config.kubernetes.io/origin: x, internal.config.kubernetes.io/needsHashSuffix: x}`))
	got := mustBuild(t, &model.Sources{Documents: docs}).Workloads[0].Root.Get("metadata").String()
	if want := `{"labels":{"kustomize.toolkit.fluxcd.io/prune":"disabled"},"name":"a"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestVerbatimLastsWhileNothingChanges(t *testing.T) {
	docs := documents(t, "f", object("v1", "Secret", "a, namespace: shop"), object("v1", "Secret", "b"))
	docs[0].Verbatim = []byte("a")
	docs[1].Verbatim = []byte("b")
	var diags model.Diagnostics
	c := Build(&model.Sources{Documents: docs}, &diags)
	if kept := c.InNamespace("shop")[0]; string(kept.Verbatim) != "a" || kept.Root != docs[0].Root {
		t.Errorf("the unchanged object became %+v", kept)
	}
	if changed := c.InNamespace("default")[0]; changed.Verbatim != nil || len(diags) != 0 {
		t.Errorf("the changed object became %+v, with %v", changed, diags)
	}
}

func TestFaults(t *testing.T) {
	const rbac = "rbac.authorization.k8s.io/v1"
	for _, tt := range []struct {
		text string
		want string // severity, code and field of each diagnostic
		kept bool
	}{
		{"{kind: Service}", "error missing-field", false},
		{"{apiVersion: v1, kind: 7}", "error wrong-type kind", false},
		{"{apiVersion: v1, kind: Service}", "error missing-field", false},
		{"{apiVersion: v1, kind: Service, metadata: []}", "error wrong-type metadata", false},
		{"{apiVersion: batch/v1, kind: Job, metadata: {generateName: a-}}", "error generate-name metadata.generateName", false},
		{object("policy.karmada.io", "PropagationPolicy", "a"), "error invalid-value apiVersion", false},
		{object("../v1", "a/b", "a"), "error invalid-value apiVersion; error invalid-value kind", false},
		{object("v1", "Service", "1234"), "error wrong-type metadata.name", false},
		{object("v1", "Service", "a, namespace: no"), "error wrong-type metadata.namespace", false},
		{object("v1", "Service", "a.b, namespace: ../x"), "error invalid-name metadata.name; error invalid-name metadata.namespace", false},
		{object("batch/v1", "CronJob", strings.Repeat("a", 53)), "error invalid-name metadata.name", false},
		{object(rbac, "ClusterRole", "'system:Odd name'"), "", true},
		{object(rbac, "ClusterRole", "a/b"), "error invalid-name metadata.name", false},
		{object("example.com/v1", "Widget", "A"), "warning invalid-name metadata.name", true},
		{object(rbac, "ClusterRole", "<name>"), "error placeholder metadata.name", false},
		{object("v1", "Service", "__APP__, namespace: '${NS}'"), "error placeholder metadata.name; error placeholder metadata.namespace", false},
		{object("v1", "Service", "'{{ .x }}'"), "error placeholder metadata.name", false},

		{object("v1", "Service", "a, labels: {v: 1.10}", "spec: {selector: {v: yes}}"), "error wrong-type metadata.labels.v; error wrong-type spec.selector.v", true},
		{object("v1", "Service", "a, labels: {a b: x, v: x y}"), "error invalid-key metadata.labels; error invalid-value metadata.labels.v", true},
		{object("v1", "Service", "a, labels: [x]"), "error wrong-type metadata.labels", true},
		{object("v1", "Service", "a, annotations: {Example.com/A: x y, b: null}"), "warning null-annotation metadata.annotations.b", true},
		{object("v1", "ConfigMap", "a", "data: {a/b: x, sha: 706798e8}"), "error invalid-key data; error wrong-type data.sha", true},
		{object("v1", "Secret", "a", "stringData: {pin: 271828}"), "error wrong-type stringData.pin", true},
		{object("v1", "Secret", "a", "stringData: {pin:271828}"), "error invalid-key stringData", true},
		{
			object("batch/v1", "CronJob", "a", "spec: {jobTemplate: {spec: {template: {metadata: {annotations: {a: true}}}}}}"),
			"error wrong-type spec.jobTemplate.spec.template.metadata.annotations.a", true,
		},
		{object("apps/v1", "Deployment", "a", "spec: {selector: {matchLabels: {v: 1}}}"), "error wrong-type spec.selector.matchLabels.v", true},
		{object("v1", "ConfigMap", "a", `data: {a: "\x85"}`), "error unwritable data.a", true},

		{object("fleet.azure.com/v1alpha1", "ClusterResourcePlacement", "a"), "error unsupported apiVersion", false},
		{object("placement.kubefleet.dev/v1alpha1", "PlacementPolicy", "a"), "error unsupported apiVersion", false},
		{object("cluster.kubernetes-fleet.io/v1", "MemberClustr", "a"), "error unknown-kind kind", false},
		{object("cluster.kubernetes-fleet.io/v1", "InternalMemberCluster", "a"), "error unsupported kind", false},
		{"{apiVersion: fleetc.dev/v1, kind: Config}", "error unsupported kind", false},
		{object("policy.karmda.io/v1alpha1", "PropagationPolicy", "a"), "error unknown-kind apiVersion", false},
		{object("cluster.karmada.oi/v1alpha1", "Cluster", "a"), "error unknown-kind apiVersion", false},
		{object("karmada.io/v1alpha1", "OverridePolicy", "a"), "error unknown-kind apiVersion", false},
		{object("v1", "ClusterResourcePlacment", "a"), "error unknown-kind apiVersion", false},
		{object("core.kubeadmiral.io/v1alpha1", "PropagationPolicy", "a"), "warning unknown-kind apiVersion", true},
		{object("policy.kyverno.io/v1", "ClusterPolicy", "a"), "", true},
		{object("v1", "Deployment", "a"), "error unknown-kind apiVersion", true},
		{object("apps/v1", "Deploymnet", "a"), "error unknown-kind apiVersion", true},
		{object("networking.k8s.io/v1", "Ingres", "a"), "error unknown-kind apiVersion", true},
		{object("networking.k8s.io/v1", "Service", "a"), "error unknown-kind apiVersion", true},
		{object("netwroking.k8s.io/v1", "Ingress", "a"), "error unknown-kind apiVersion", true},
		{object("networking.k8s.io/v1", "OfALaterRelease", "a"), "", true},
		{object("scheduling.x-k8s.io/v1alpha1", "PodGroup", "a"), "", true},

		{"{kind: Kustomization, resources: [a]}", "error not-an-object kind", false},
		{"{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component}", "error not-an-object kind", false},
		{object("kustomize.config.k8s.io/v1", "Kustomization", "a", "spec: {sourceRef: {}}"), "error not-an-object apiVersion", false},
		{object("builtin", "LabelTransformer", "a"), "error not-an-object kind", false},
		{object("v1", "Service", "a", "spec: {ports: [{$patch: delete}]}"), "error not-an-object spec.ports[0].$patch", true},
		{object("example.com/v1", "Widget", "a", "spec: {patch: {$patch: delete}}"), "", true},
		{object("v1", "'ENC[AES256_GCM,data:x]'", "a"), "error sops-identity kind", false},
		{object("builtin", "X", "a, annotations: {config.kubernetes.io/local-config: true}"), "note local-config metadata.annotations.config.kubernetes.io/local-config", false},
		{object("v1", "Service", "a, annotations: {config.kubernetes.io/local-config: 'false'}"), "", true},
	} {
		var diags model.Diagnostics
		c := Build(&model.Sources{Documents: documents(t, "f", tt.text)}, &diags)
		var got []string
		for _, d := range diags {
			got = append(got, strings.TrimSpace(fmt.Sprint(d.Severity, " ", d.Code, " ", d.Field)))
			if d.Pos.File == nil || tt.kept && d.Subject != c.Workloads[0].ID || strings.Contains(d.Message+d.Hint+d.Field, "271828") {
				t.Errorf("%s: no position, the wrong subject or a secret in %+v", tt.text, *d)
			}
		}
		if kept := len(c.Workloads) == 1; strings.Join(got, "; ") != tt.want || kept != tt.kept {
			t.Errorf("%s:\n got %q, kept %v\nwant %q, kept %v", tt.text, got, kept, tt.want, tt.kept)
		}
	}
}

func TestDuplicatesNameTheirCause(t *testing.T) {
	whole := object("apps/v1", "Deployment", "a", "spec: {selector: {}, replicas: 1}")
	policy := func(spec string) string { return object(karmadaGroup+"/v1alpha1", "PropagationPolicy", "a", spec) }
	for _, tt := range []struct {
		a, b   string
		builds []string // the kustomizations of a and b
		places string
		hint   string
	}{
		{whole, whole, nil, "b a", "the two are equal"},
		{policy("spec: 1"), policy("spec: 2"), nil, "b a", "two different policies"},
		{object("apps/v1", "Deployment", "a, namespace: default", "spec: {replicas: 2}"), whole, nil, "a b", "looks like a patch"},
		{whole, strings.Replace(whole, "v1", "v2", 1), nil, "b a", "API version"},
		{whole, whole, []string{"app/k"}, "b a app/k", "if b was generated"},
		{whole, whole, []string{"dev/k", "prod/k"}, "b prod/k a dev/k", "      path: ${env} "},
	} {
		docs := append(documents(t, "a", tt.a), documents(t, "b", tt.b)...)
		for i, path := range tt.builds {
			docs[i].Build.File = &model.File{Path: path}
		}
		var diags model.Diagnostics
		Build(&model.Sources{Documents: docs}, &diags)
		if len(diags) != 1 || diags[0].Code != "duplicate-object" {
			t.Fatalf("%s: got %v", tt.hint, diags)
		}
		places := diags[0].Pos.Path()
		for _, related := range diags[0].Related {
			places += " " + related.Pos.Path()
		}
		if places != tt.places || !strings.Contains(diags[0].Hint, tt.hint) {
			t.Errorf("got %q at %s, want %q at %s", diags[0].Hint, places, tt.hint, tt.places)
		}
	}
}

func TestDuplicatesOfOneCauseAreOneError(t *testing.T) {
	var docs []model.Document
	for _, overlay := range []string{"dev/k", "prod/k"} {
		for _, doc := range documents(t, "base", object("v1", "Service", "a"), object("v1", "Service", "b"), object("v1", "Secret", "c")) {
			doc.Build.File = &model.File{Path: overlay}
			docs = append(docs, doc)
		}
	}
	var diags model.Diagnostics
	Build(&model.Sources{Documents: docs}, &diags)
	const want = "the same goes for Service default/a and Service default/b"
	if len(diags) != 1 || diags[0].Related[len(diags[0].Related)-1].Message != want {
		t.Errorf("got %v, want one error that ends %q", diags, want)
	}
}

func TestAnOverridesValuesMustBeWritable(t *testing.T) {
	var diags model.Diagnostics
	Build(&model.Sources{Documents: documents(t, "f", object(karmadaGroup+"/v1alpha1", "OverridePolicy", "a", `spec: {value: "\x85"}`))}, &diags)
	if len(diags) != 1 || diags[0].Code != "unwritable" {
		t.Errorf("got %v", diags)
	}
}

func BenchmarkBuild(b *testing.B) {
	var texts []string
	for i := range 5000 {
		metadata := fmt.Sprintf("app-%d, namespace: team-%d, labels: {app.kubernetes.io/name: app}", i, i%100)
		texts = append(texts, object("example.com/v1", "Widget", metadata), object("apps/v1", "Deployment", metadata,
			"spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}"))
	}
	sources := &model.Sources{Documents: documents(b, "f", texts...)}
	b.ReportAllocs()
	for b.Loop() {
		mustBuild(b, sources)
	}
}
