package apiserver

import (
	"errors"
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "25")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func parse(t testing.TB, text string) *model.Value {
	t.Helper()
	var diags model.Diagnostics
	documents := yaml.Parse(yaml.NewFile("f.yaml", []byte(text), &diags), &diags)
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return documents[0].Root
}

func resourceOf(t testing.TB, apiVersion, kind, fields string) *model.Value {
	t.Helper()
	return parse(t, "{apiVersion: "+apiVersion+", kind: "+kind+", metadata: {name: x},\n"+fields+"}")
}

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - {name: web, image: "web:1", ports: [{containerPort: 80}], readinessProbe: {httpGet: {port: 80}}}
`

func widgets(t testing.TB) *model.Object {
	return model.NewObject(parse(t, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  versions:
  - {name: v0, served: false}
  - name: v1
    served: true
    subresources: {scale: {specReplicasPath: .spec.size}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [color, size]
            properties:
              color: {type: string, enum: [red, green]}
              size: {type: integer, default: 1}
              owner: {type: string, pattern: "^[a-z]+$", x-kubernetes-validations: [{rule: self == oldSelf, message: it is fixed}]}
              since: {type: string, format: date-time}
              limit: {type: integer, maximum: 9}
              password: {type: string, x-kubernetes-validations: [{rule: size(self) > 9, messageExpression: "self + ' is short'"}]}
              fresh: {type: boolean, x-kubernetes-validations: [{rule: oldSelf.hasValue(), optionalOldSelf: true}]}
              cpu: {x-kubernetes-int-or-string: true}
              optional: {type: string, nullable: true, default: a}
              tuning: {type: object, default: {}, properties: {level: {type: number, default: 3}}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
              claim: {type: object, properties: {metadata: {type: object}}}
              loose: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {strict: {type: object, properties: {a: {type: string}}}}}
              asn: {type: integer, format: int32, maximum: 4294967295}
              host: {type: string, format: k8s-short-name}
              byName: {type: object, additionalProperties: {type: boolean}}
              inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
              parts:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, properties: {name: {type: string}, weight: {type: integer, default: 5}}}
`))
}

func TestDefault(t *testing.T) {
	for _, tt := range []struct {
		name, apiVersion, kind, fields string
		at                             []string
		want                           string
	}{
		{"a namespace is labelled", "v1", "Namespace", "", []string{"metadata", "labels"}, `{kubernetes.io/metadata.name: x}`},
		{"a finalizer joins others", "v1", "Namespace", "spec: {finalizers: [a]}", []string{"spec"}, `{finalizers: [a, kubernetes]}`},
		{"null is absent", "apps/v1", "Deployment", "spec: {replicas: null}", []string{"spec", "replicas"}, `1`},
		{"zero is kept", "apps/v1", "Deployment", "spec: {replicas: 0}", []string{"spec", "replicas"}, `0`},
		{"a wrong type is left alone", "apps/v1", "Deployment", "spec: {strategy: []}", []string{"spec", "strategy"}, `[]`},
		{"rolling is the default", "apps/v1", "Deployment", "", []string{"spec", "strategy"},
			`{type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}`},
		{"Recreate does not roll", "apps/v1", "Deployment", "spec: {strategy: {type: Recreate}}", []string{"spec", "strategy"}, `{type: Recreate}`},
		{"a StatefulSet has a partition", "apps/v1", "StatefulSet", "", []string{"spec", "updateStrategy"},
			`{type: RollingUpdate, rollingUpdate: {partition: 0}}`},
		{"but not with a lone type", "apps/v1", "StatefulSet", "spec: {updateStrategy: {type: RollingUpdate}}",
			[]string{"spec", "updateStrategy"}, `{type: RollingUpdate}`},
		{"a Job takes its template's labels", "batch/v1", "Job", "spec: {template: {metadata: {labels: {a: b}}}}",
			[]string{"metadata", "labels"}, `{a: b, job-name: x, batch.kubernetes.io/job-name: x}`},
		{"a Job's selector is empty", "batch/v1", "Job", "", []string{"spec", "selector"}, `{matchLabels: {}}`},
		{"a pod template", "batch/v1", "CronJob",
			`spec: {jobTemplate: {spec: {template: {spec: {serviceAccountName: a, volumes: [{name: v}], containers: [{name: c, image: i}]}}}}}`,
			[]string{"spec", "jobTemplate"}, `{metadata: {}, spec: {template: {metadata: {}, spec: {
				dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, securityContext: {},
				terminationGracePeriodSeconds: 30, serviceAccount: a, serviceAccountName: a, volumes: [{name: v, emptyDir: {}}],
				containers: [{name: c, image: i, imagePullPolicy: Always, resources: {},
					terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}]}}}}`},
		{"a Service gets no address", "v1", "Service", "spec: {type: LoadBalancer, ports: [{port: 80}]}", []string{"spec"},
			`{type: LoadBalancer, sessionAffinity: None, ports: [{port: 80, protocol: TCP, targetPort: 80}], ipFamilies: [IPv4],
			ipFamilyPolicy: SingleStack, internalTrafficPolicy: Cluster, externalTrafficPolicy: Cluster, allocateLoadBalancerNodePorts: true}`},
		{"headless without a selector", "v1", "Service", "spec: {clusterIP: None}", []string{"spec", "ipFamilies"}, `[IPv4, IPv6]`},
		{"an external name", "v1", "Service", "spec: {type: ExternalName}", []string{"spec"}, `{type: ExternalName, sessionAffinity: None}`},
		{"stringData stays", "v1", "Secret", "stringData: {a: b}", nil,
			`{apiVersion: v1, kind: Secret, metadata: {name: x}, stringData: {a: b}, type: Opaque}`},
		{"egress rules set a policy type", "networking.k8s.io/v1", "NetworkPolicy", "spec: {egress: [{}]}",
			[]string{"spec", "policyTypes"}, `[Ingress, Egress]`},
		{"a custom resource", "example.com/v1", "Widget", "spec: {optional: null, size: null, parts: [{name: a}]}", []string{"spec"},
			`{optional: null, size: 1, tuning: {level: 3}, parts: [{name: a, weight: 5}]}`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var crd *model.Object
			if tt.kind == "Widget" {
				crd = widgets(t)
			}
			got := Default(resourceOf(t, tt.apiVersion, tt.kind, tt.fields), crd).Get(tt.at...)
			if diff := cmp.Diff(parse(t, tt.want).String(), got.String()); diff != "" {
				t.Errorf("Default (-want +got):\n%s", diff)
			}
		})
	}
}

func TestPullPolicy(t *testing.T) {
	for image, want := range map[string]string{
		"web": "Always", "web:latest": "Always", "web:latest@sha256:0": "Always", "registry:5000/web": "Always",
		"web:1": "IfNotPresent", "web@sha256:0": "IfNotPresent", "registry:5000/web:1": "IfNotPresent", "": "IfNotPresent",
	} {
		if got := PullPolicy(image).Text; got != want {
			t.Errorf("PullPolicy(%q) = %s, want %s", image, got, want)
		}
	}
}

func TestPodSpecPathLeadsToAPodSpec(t *testing.T) {
	found := 0
	for kind, versions := range builtinTypes() {
		path := kinds.PodSpecPath(kind.group, kind.kind)
		if path == nil {
			continue
		}
		schema := Schema{builtin: shapeOf(versions["v1"])}
		for _, key := range append(path, "containers") {
			schema = schema.Field(key)
		}
		if found++; !schema.Builtin() {
			t.Errorf("%v has no containers at %v", kind, path)
		}
	}
	if found != 9 {
		t.Errorf("%d kinds have a pod spec, want 9", found)
	}
}

// anyObject draws an object of a built-in kind that mostly follows its shape, with
// values of wrong types here and there. It has nulls only if asked to.
func anyObject(t *rapid.T, kind groupKind, version string, nulls bool) *model.Value {
	strays := []*model.Value{model.NewString(""), model.NewString("RollingUpdate"), model.NewString("None"),
		model.NewString("1e-99999999"), model.NewInt(0), model.NewInt(2), model.NewBool(true), model.NewList(), model.NewMap()}
	if nulls {
		strays = append(strays, &model.Value{})
	}
	var draw func(s *shape, depth int) *model.Value
	draw = func(s *shape, depth int) *model.Value {
		if depth > 9 || s.elem == nil && s.members == nil || depth > 0 && rapid.IntRange(0, 9).Draw(t, "stray") == 5 {
			return rapid.SampledFrom(strays).Draw(t, "value")
		}
		switch s.form {
		case listForm:
			return model.NewList(draw(s.elem, depth+1))
		case mapForm:
			return model.NewMap().With(draw(s.elem, depth+1), "key")
		}
		v := model.NewMap()
		for _, key := range s.choices() {
			if onTheWay := key == "spec" || key == "template" || key == "containers"; onTheWay || rapid.IntRange(0, depth).Draw(t, "field") == 1%(depth+1) {
				v = v.With(draw(s.members[key].shape, depth+1), key)
			}
		}
		return v
	}
	return draw(shapeOf(builtinTypes()[kind][version]), 0).
		With(model.NewString(kind.apiVersion(version)), "apiVersion").With(model.NewString(kind.kind), "kind")
}

func forEachKind(t *testing.T, property func(t *rapid.T, kind groupKind, version string)) {
	for kind, versions := range builtinTypes() {
		for version := range versions {
			t.Run(kind.kind+"."+version, func(t *testing.T) {
				rapid.Check(t, func(t *rapid.T) { property(t, kind, version) })
			})
		}
	}
}

func TestDefaultWritesNothing(t *testing.T) {
	forEachKind(t, func(t *rapid.T, kind groupKind, version string) {
		root := anyObject(t, kind, version, false)
		want := string(yaml.Append(nil, root))
		defaulted := Default(root, nil)
		if diff := cmp.Diff(want, string(yaml.Append(nil, defaulted))); diff != "" {
			t.Errorf("emitted (-before +after):\n%s", diff)
		}
		if again := Default(defaulted, nil); !again.Equal(defaulted) {
			t.Errorf("a second Default changed\n%s to\n%s", defaulted, again)
		}
	})
}

func BenchmarkDefault(b *testing.B) {
	root := parse(b, deployment)
	for b.Loop() {
		Default(root, nil)
	}
}
