package apiserver

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/model"
)

func TestValidate(t *testing.T) {
	for _, tt := range []struct {
		name, apiVersion, kind, fields string
		want                           []string
	}{
		{"nulls and the status pass", "v1", "ResourceQuota", "spec: {hard: null}, status: 1", nil},
		{"all faults at once", "apps/v1", "Deployment", `spec: {paused: "no", replica: 1, minReadySeconds: 3000000000}`, []string{
			`2:51 invalid-value spec.minReadySeconds: minReadySeconds must be a whole number of at most 2147483647 ()`,
			`2:16 wrong-type spec.paused: paused must be a boolean, not a string (write a boolean, without quotes)`,
			`2:22 unknown-field spec.replica: unknown field "replica" (did you mean "replicas"?)`}},
		{"quantities", "v1", "ResourceQuota", `spec: {hard: {a: 0.5, b: 1Gi, c: 1GB, d: "1e-99999999"}}`, []string{
			`2:34 invalid-value spec.hard.c: c is not a quantity (write a number with an optional suffix, such as 500m, 2 or 512Mi)`,
			`2:42 invalid-value spec.hard.d: d is not a quantity (write a number with an optional suffix, such as 500m, 2 or 512Mi)`}},
		{"int or string", "v1", "Service", `spec: {ports: [{targetPort: a}, {targetPort: 1}, {targetPort: []}, 1]}`, []string{
			`2:63 wrong-type spec.ports[2].targetPort: targetPort must be a number or a string, not a list ()`,
			`2:68 wrong-type spec.ports[3]: an item of ports must be a map, not a number ()`}},
		{"a Secret's values are not quoted", "v1", "Secret", `data: {a: hunter2!}, stringData: {b: 1234}`, []string{
			`2:11 invalid-value data.a: a is not base64 (encode it; a Secret also takes plain text under stringData)`,
			`2:38 wrong-type stringData.b: b must be a string, not a number (put the value in quotes)`}},
		{"SOPS", "v1", "Secret", `data: {a: "ENC[AES256_GCM,data:x]"}, immutable: "ENC[AES256_GCM,data:y]", sops: {mac: z}`, nil},
		{"a version that never was", "apps/v2", "Deployment", "", []string{
			`1:14 invalid-value apiVersion: Kubernetes does not serve Deployment in "apps/v2" (use apps/v1, whose fields may differ)`}},
		{"a key with its default is the same key", "v1", "Service", `spec: {ports: [{port: 80}, {port: 80, protocol: TCP}, {port: 80, protocol: UDP}]}`, []string{
			`2:28 duplicate-entry spec.ports[1]: ports has two entries for port 80 and protocol TCP (server-side apply takes only one; remove or replace the other)`}},
		{"a large ConfigMap", "v1", "ConfigMap", "data: {a: " + strings.Repeat("a", 1<<20) + "}, binaryData: {b: eA==}", []string{
			`1:1 too-large : the ConfigMap holds 1048577 bytes, and at most 1048576 (1 MiB) are allowed (split it, or keep the data in an image or a volume)`}},
		{"one that just fits", "v1", "ConfigMap", "data: {a: " + strings.Repeat("a", 1<<20-1) + "}, binaryData: {b: eA==}", nil},
		{"a large custom resource", "example.com/v1", "Gadget", "spec: " + strings.Repeat("a", 2<<20), []string{
			`1:1 too-large : the object holds 2097203 bytes, and a cluster stores at most 1572864 (1.5 MiB) ()`}},
		{"an encrypted Secret has its keys", "v1", "Secret", `type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: "ENC[x]"}, sops: {mac: z}`, nil},
		{"an encrypted type is no fault", "v1", "Service", `spec: {type: "ENC[x]"}, sops: {mac: z}`, nil},
		{"a misspelled kind", "v1", "Configmap", "", []string{
			`1:24 invalid-value kind: Kubernetes has no kind "Configmap" (did you mean "ConfigMap"?)`}},
		{"a namesake in another group", "serving.knative.dev/v1", "Service", "spec: {anything: 1}", nil},
		{"a definition", "apiextensions.k8s.io/v1", "CustomResourceDefinition",
			`spec: {scop: x, versions: [{schema: {openAPIV3Schema: {minimum: 1, additionalProperties: true}}}]}`, []string{
				`2:8 unknown-field spec.scop: unknown field "scop" (did you mean "scope"?)`}},
		{"anything in a struct without fields", "apiextensions.k8s.io/v1", "CustomResourceDefinition",
			`spec: {scop: x, versions: [{subresources: {status: {enabled: true}}}]}`, []string{
				`2:8 unknown-field spec.scop: unknown field "scop" (did you mean "scope"?)`}},
		{"a good custom resource", "example.com/v1", "Widget",
			`spec: {color: red, cpu: 1, free: {a: [1]}, byName: {a: true}, inner: {apiVersion: v1, kind: K, metadata: {name: a}}}`, nil},
		{"a bad one", "example.com/v1", "Widget", `spec: {byName: {a: 1}, color: gren, inner: {metadata: {nam: a}, apiVersion: v1, kind: K}, size: 1.5}`, []string{
			`2:56 unknown-field spec.inner.metadata.nam: unknown field "nam" (did you mean "name"?)`,
			`2:20 wrong-type spec.byName.a: a must be a boolean, not a number ()`,
			`2:31 invalid-value spec.color: color is not one of the allowed values (did you mean "green"? The choices are red and green.)`,
			`2:97 invalid-value spec.size: size must be a whole number of at most 9223372036854775807 ()`}},
		{"patterns, bounds and formats", "example.com/v1", "Widget", `spec: {color: red, owner: A, limit: 10, since: now, tags: [a, a]}`, []string{
			`2:37 invalid-value spec.limit: limit should be less than or equal to 9 ()`,
			`2:27 invalid-value spec.owner: owner should match '^[a-z]+$' ()`,
			`2:48 invalid-value spec.since: since does not have the format date-time ()`,
			`2:63 duplicate-entry spec.tags[1]: an item of tags is the same as an earlier one, or has the same key ()`}},
		{"a rule's message quotes no secret", "example.com/v1", "Widget", `spec: {color: red, password: hunter2}`, []string{
			`2:30 invalid-value spec.password: password is refused: *** is short ()`}},
		{"a rule for new objects alone may not apply", "example.com/v1", "Widget", `spec: {color: red, fresh: true}`, nil},
		{"a null without a default", "example.com/v1", "Widget", `spec: {color: red, size: null, optional: null, limit: null}`, []string{
			`2:55 wrong-type spec.limit: limit must be a number, not null (leave the field out: server-side apply does not drop a null)`}},
		{"a count that cannot be scaled", "example.com/v1", "Widget", `spec: {color: red, size: -1}`, []string{
			`2:26 invalid-value spec.size: size must be from 0 to 2147483647 ()`}},
		{"a null in a list that is merged", "v1", "ServiceAccount", `secrets: [null]`, []string{
			`2:11 wrong-type secrets[0]: an item of secrets is null (remove the dash, or give it a value)`}},
		{"a required field", "example.com/v1", "Widget", `spec: {}`, []string{`2:7 missing-field spec.color: color is required ()`}},
		{"a misspelled one is one fault", "example.com/v1", "Widget", `spec: {colr: red}`, []string{
			`2:8 unknown-field spec.colr: unknown field "colr" (did you mean "color"?)`}},
		{"a version that is not served", "example.com/v0", "Widget", "", []string{
			`1:14 invalid-value apiVersion: CustomResourceDefinition widgets.example.com does not serve version "v0" (the only choice is v1)`}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var crd *model.Object
			if tt.kind == "Widget" {
				crd = widgets(t)
			}
			var got []string
			for _, f := range Validate(resourceOf(t, tt.apiVersion, tt.kind, tt.fields), NewDefinition(crd)) {
				got = append(got, fmt.Sprintf("%d:%d %s %s: %s (%s)", f.Pos.Line, f.Pos.Col, f.Code, f.Field, f.Message, f.Hint))
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("Validate (-want +got):\n%s", diff)
			}
		})
	}
}

func TestWhichReleasesRefuse(t *testing.T) {
	const repeated = `{type: integer, x-kubernetes-validations: [{rule: self > 0}, {rule: self > 0}]}`
	definition := func(spec string) *model.Value {
		return parse(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.b.c},
spec: {group: b.c, scope: Cluster, names: {kind: A, plural: as}, versions: [{name: v1, served: true, storage: true,
schema: {openAPIV3Schema: {type: object, properties: {spec: `+spec+`}}}}]}}`)
	}
	widget := func(spec string) *model.Value {
		return resourceOf(t, "example.com/v1", "Widget", "spec: {color: red, "+spec+"}")
	}
	for _, tt := range []struct {
		name string
		root *model.Value
		want []string
	}{
		{"a rule twice", definition(repeated), []string{"duplicate-entry from 0"}},
		{"a rule twice below items, where no list is merged", definition("{type: array, items: " + repeated + "}"), nil},
		{"a bound beyond its format", widget("asn: 7"), []string{"invalid-value from 36"}},
		{"a name's format", widget("host: A"), []string{"invalid-value from 35"}},
		{"rules run where the format passes", widget("asn: 7, password: a"), []string{"invalid-value from 0", "invalid-value from 36"}},
		{"a field of a map that names none", widget("claim: {metadata: {name: a, labels: {}}}"), []string{"unknown-field taken"}},
		{"a field below preserve-unknown-fields", widget("loose: {strict: {b: c}}"), []string{"unknown-field taken"}},
		{"a field beside others", widget("claim: {spec: {}}"), []string{"unknown-field from 0"}},
		{"a creation time, which the server replaces", widget("").With(model.NewString("null"), "metadata", "creationTimestamp"), nil},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var got []string
			for _, f := range Validate(tt.root, NewDefinition(widgets(t))) {
				if f.Taken {
					got = append(got, f.Code+" taken")
				} else {
					got = append(got, fmt.Sprintf("%s from %d", f.Code, f.Releases.From))
				}
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("Validate (-want +got):\n%s", diff)
			}
		})
	}
}

func TestSchemasDecodeAsKubernetesDecodesThem(t *testing.T) {
	for _, written := range []*model.Value{
		customSchema(resourceOf(t, "example.com/v1", "Widget", ""), widgets(t)),
		parse(t, `{description: a, properties: {}, items: [{type: string}], additionalProperties: false}`),
		parse(t, `{properties: {a: null, b: {}}, items: {}, additionalProperties: {}, anyOf: [{type: string}]}`),
		parse(t, `{properties: {a: {items: {type: 1}}}}`),
	} {
		got, err := decodeProps(written)
		want, wantErr := decodePropsAsJSON(written)
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("%s: got the error %v, want %v", written, err, wantErr)
		}
		if diff := cmp.Diff(want, got); err == nil && diff != "" {
			t.Errorf("decodeProps (-want +got):\n%s", diff)
		}
	}
}

func TestValidateWorkload(t *testing.T) {
	const selected = "selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: "
	for _, tt := range []struct {
		name, apiVersion, kind, spec string
		want                         []string
	}{
		{"a whole one", "apps/v1", "Deployment", selected + "{containers: [{name: a, image: a}]}}", nil},
		{"a patch is one fault", "apps/v1", "Deployment", "replicas: 3", []string{"missing-field spec.selector"}},
		{"no image", "apps/v1", "DaemonSet", selected + "{containers: [{name: a}]}}", []string{"missing-field spec.template.spec.containers[0].image"}},
		{"a StatefulSet mounts its claims", "apps/v1", "StatefulSet", selected + "{containers: [{name: a, image: a, volumeMounts: " +
			"[{name: d, mountPath: /d}, {name: e, mountPath: /e}]}]}}, " +
			"volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]",
			[]string{"invalid-value spec.template.spec.containers[0].volumeMounts[1].name"}},
		{"a selector for other pods", "apps/v1", "Deployment", "selector: {matchLabels: {a: b}}, template: {spec: {containers: [{name: a, image: a}]}}",
			[]string{"invalid-value spec.selector.matchLabels.a"}},
		{"an empty seccomp profile", "apps/v1", "Deployment", selected + "{containers: [{name: a, image: a}], " +
			`securityContext: {seccompProfile: {type: Localhost, localhostProfile: ""}}}}`, nil},
		{"no seccomp profile", "apps/v1", "Deployment", selected + "{containers: [{name: a, image: a}], " +
			"securityContext: {seccompProfile: {type: Localhost}}}}",
			[]string{"missing-field spec.template.spec.securityContext.seccompProfile.localhostProfile"}},
		{"a Job that restarts", "batch/v1", "Job", "template: {spec: {containers: [{name: a, image: a}]}}",
			[]string{"invalid-value spec.template.spec.restartPolicy"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var got []string
			for _, f := range Validate(resourceOf(t, tt.apiVersion, tt.kind, "spec: {"+tt.spec+"}"), nil) {
				got = append(got, f.Code+" "+f.Field)
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("Validate (-want +got):\n%s", diff)
			}
		})
	}
}

func BenchmarkValidate(b *testing.B) {
	root := parse(b, deployment)
	for b.Loop() {
		Validate(root, nil)
	}
}
