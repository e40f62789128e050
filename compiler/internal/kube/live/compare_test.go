package live

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/compiler/source/dump"
	"github.com/fleetc/fleetc/model"
)

func parse(t testing.TB, fields string) *model.Value {
	t.Helper()
	if fields == "" {
		return nil
	}
	v, err := yaml.ParseValue([]byte("{" + fields + "}"))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// The beginnings of objects.
const (
	configMap  = "apiVersion: v1, kind: ConfigMap, "
	opaque     = "apiVersion: v1, kind: Secret, "
	service    = "apiVersion: v1, kind: Service, "
	deployment = "apiVersion: apps/v1, kind: Deployment, "
	gadget     = "apiVersion: example.com/v1, kind: Gadget, "
	role       = "apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, "
)

func pod(fields string) string       { return deployment + "spec: {template: {spec: {" + fields + "}}}" }
func container(fields string) string { return pod("containers: [{name: c, " + fields + "}]") }
func labelled(labels string) string  { return configMap + "metadata: {labels: {" + labels + "}}" }
func digested(value string) string   { return opaque + `data: {a: "` + dump.Digest(value) + `"}` }

const (
	sealed = opaque + `stringData: {a: "ENC[AES256_GCM,data:x]"}, sops: {mac: m}`
	hpaV1  = "apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, spec: {targetCPUUtilizationPercentage: 50}"
	hpaV2  = `apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
		spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]}`
)

func TestCompare(t *testing.T) {
	const (
		partial = false
		full    = true
		c       = "/spec/template/spec/containers/0"
	)
	for _, tt := range []struct {
		name         string
		full         bool
		source, live string
		want         []string // path|source|live
	}{
		{"live's own keys pass", partial, configMap + "data: {a: b}", configMap + "data: {a: b, c: d}", nil},
		{"but not in full", full, configMap + "data: {a/~: b}", configMap + "data: {c: d}", []string{"/data/a~1~0|b|", "/data/c||d"}},
		{"a default counts as written", partial, deployment, deployment + "spec: {replicas: 5}", []string{"/spec/replicas|1|5"}},
		{"a dropped zero says nothing", partial, pod("hostNetwork: false"), pod("hostNetwork: true"), nil},
		{"quantities are compared as canonical text", partial, container("resources: {limits: {cpu: 0.5, memory: 1073741824}}"),
			container("resources: {limits: {cpu: 500m, memory: 1Gi}}"), []string{c + "/resources/limits/memory|1073741824|1Gi"}},
		{"an atomic list repeats its path", partial, container("args: [a]"), container("args: [a, b, c]"), []string{c + "/args/-||b", c + "/args/-||c"}},
		{"an atomic map", partial, pod("nodeSelector: {a: b}"), pod("nodeSelector: {a: b, c: d}"), []string{"/spec/template/spec/nodeSelector/c||d"}},
		{"a keyed list merges", partial, container("env: [{name: A}, {name: B, value: b}]"), container("env: [{name: X}, {name: A}]"),
			[]string{c + "/env/2|map[name:B value:b]|"}},
		{"an invalid merge falls back", partial, container("env: [{name: A, value: a}]"),
			container("env: [{name: A, valueFrom: {secretKeyRef: {key: k}}}]"), []string{c + "/env/0/value|a|", c + "/env/0/valueFrom||map[secretKeyRef:map[key:k]]"}},
		{"a Service loses its node port", partial, service + "spec: {ports: [{port: 1}]}", service + "spec: {type: NodePort, ports: [{port: 1, nodePort: 2}]}",
			[]string{"/spec/externalTrafficPolicy||Cluster", "/spec/ports/0/nodePort||2", "/spec/type|ClusterIP|NodePort"}},
		{"or needs one", partial, service + "spec: {type: NodePort, ports: [{port: 1}]}", service + "spec: {ports: [{port: 1}]}",
			[]string{"/spec/externalTrafficPolicy|Cluster|", "/spec/ports/0/nodePort|(allocated)|", "/spec/type|NodePort|ClusterIP"}},
		{"no rules replace live's", partial, role, role + "rules: [{verbs: [get]}]", []string{"/rules|<nil>|[map[verbs:[get]]]"}},
		{"reserved keys are hidden", full, labelled("app.kubernetes.io/version: a"), labelled("notk8s.io/x: b"), nil},
		{"so are marks and tracking", full, configMap + "metadata: {annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}",
			labelled(fluxName + ": a, " + fluxNamespace + ": b, argocd.argoproj.io/instance: c"), nil},
		{"half of Flux's pair is not Flux's", full, configMap, labelled(fluxName + ": a"), []string{"/metadata/labels/kustomize.toolkit.fluxcd.io~1name||a"}},
		{"a Job's uid labels", full, "apiVersion: batch/v1, kind: Job, metadata: {name: j}",
			`apiVersion: batch/v1, kind: Job, metadata: {name: j, labels: {` + fluxName + ": a, " + fluxNamespace + `: b}},
			spec: {selector: {matchLabels: {batch.kubernetes.io/controller-uid: u}}, template: {metadata: {labels: {controller-uid: u}}}}`, nil},
		{"a Secret is redacted", partial, opaque + "stringData: {a: x}, metadata: {annotations: {copy: x}}", opaque + "data: {a: eQ==}",
			[]string{"/data/a|" + redacted + "|" + redacted, "/metadata/annotations/copy|" + redacted + "|"}},
		{"a digest that matches", full, opaque + "stringData: {a: x}", digested("eA=="), nil},
		{"one that does not", partial, opaque + "stringData: {a: x}", digested("eQ=="), []string{"/data/a|" + redacted + "|" + redacted}},
		{"an encrypted value", full, sealed, digested("eA=="), nil},
		{"an encrypted value's key", partial, sealed, opaque + "data: {b: eA==}", []string{"/data/a|" + redacted + "|"}},
		{"autoscaling/v1 is converted", full, hpaV1, hpaV2, nil},
		{"another version that is equal", full, gadget + "spec: {a: 1}", "apiVersion: example.com/v2, kind: Gadget, spec: {a: 1}", nil},
		{"another version that is not", full, gadget + "spec: {a: 1}", "apiVersion: example.com/v2, kind: Gadget, spec: {b: 1}",
			[]string{"/apiVersion|example.com/v1|example.com/v2"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var got []string
			for _, d := range Compare(parse(t, tt.source), parse(t, tt.live), Options{Full: tt.full}) {
				got = append(got, d.Path+"|"+d.Source+"|"+d.Live)
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("Compare (-want +got):\n%s", diff)
			}
		})
	}
}

func TestCompareKeepsAHundred(t *testing.T) {
	var data strings.Builder
	for i := range 150 {
		fmt.Fprintf(&data, "k%03d: a,", i)
	}
	got := Compare(parse(t, configMap+"data: {"+data.String()+"}"), parse(t, configMap+"data: {z: a}"), Options{})
	if len(got) != 100 || got[99].Path != "/data/k099" {
		t.Errorf("got %d differences, ending in %v", len(got), got[len(got)-1])
	}
}

func BenchmarkCompare(b *testing.B) {
	source := parse(b, container("image: web, ports: [{containerPort: 80}], env: [{name: A, value: a}], resources: {limits: {cpu: 1}}"))
	live := prepare(source, nil)
	for b.Loop() {
		Compare(source, live, Options{})
	}
}
