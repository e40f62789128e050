package apiserver

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

func configConstraints() constraints {
	return constraints{
		"core.ConfigMap": {on("data binaryData", dataKey.keys), on("binaryData", notInData), dataSize("binaryData", "data")},
		"core.Secret":    {on("data stringData", dataKey.keys), dataSize("data", "stringData"), secretOfType},
		"core.Namespace": {
			on("spec", on("finalizers", items(builtinFinalizer))),
			on("metadata", on("labels", podSecurityLabels)),
		},
		"core.ResourceQuotaSpec": {
			on("hard", quotaResource.keys, values(naturalAmount), wholeCounts),
			on("scopes", items(oneOf(quotaScopes)), must("not contradict each other", consistentScopes)),
			on("scopeSelector", on("matchExpressions", items(
				need("scopeName", oneOf(quotaScopes)),
				need("operator", oneOf("In NotIn Exists DoesNotExist")),
				provided(not(is("scopeName", "PriorityClass", "VolumeAttributesClass")), on("operator", oneOf("Exists"))),
				provided(is("operator", "In", "NotIn"), need("values")),
				provided(is("operator", "Exists", "DoesNotExist"), forbid("values", "with this operator"))))),
		},
		"core.LimitRangeSpec": {on("limits", distinct("type"))},
		"core.LimitRangeItem": {
			need("type", qualifiedName.value,
				provided(func(v *model.Value) bool { return !strings.Contains(v.Text, "/") },
					oneOf("Container Pod PersistentVolumeClaim"))),
			provided(is("type", "Pod"), forbid("default defaultRequest", "when the type is Pod")),
			provided(is("type", "Pod", "Container"),
				on("min max default defaultRequest maxLimitRequestRatio", containerResource.keys)),
			provided(is("type", "PersistentVolumeClaim"), must("have a min or max for storage", func(v *model.Value) bool {
				return v.Get("min", "storage") != nil || v.Get("max", "storage") != nil
			})),
			on("maxLimitRequestRatio", values(must("be at least 1", func(v *model.Value) bool {
				return !exceeds(model.NewInt(1), v)
			}))),
			orderedLimits,
		},
		"scheduling.PriorityClass": {
			provided(not(isSystemClass), on("value", between(-1<<31, 1_000_000_000)), named(mustText(
				`not start with "system-"`, func(name string) bool { return !strings.HasPrefix(name, "system-") }))),
			on("preemptionPolicy", oneOf("PreemptLowerPriority Never")),
		},
		"node.RuntimeClass": {
			need("handler", dnsLabel.value),
			on("overhead", on("podFixed", resourceAmounts)),
			on("scheduling", on("nodeSelector", labelMap), on("tolerations", distinctTerms)),
		},
		"coordination.LeaseSpec": {on("leaseDurationSeconds", positive), on("leaseTransitions", natural)},
	}
}

func isSystemClass(class *model.Value) bool {
	return is("name", "system-node-critical", "system-cluster-critical")(class.Get("metadata"))
}

func notInData(c *checker, binary *place) {
	for _, f := range binary.value.Fields {
		if binary.parent.value.Get("data", f.Key) != nil {
			c.Errorf(binary.field(f.Key), "duplicate-entry", "the key %q is in both data and binaryData", f.Key)
		}
	}
}

// dataSize bounds the values of a ConfigMap or Secret, which has a map of base64
// and one of plain text. How much an encrypted value holds is not counted.
func dataSize(encoded, plain string) constraint {
	return func(c *checker, p *place) {
		size := 0
		for _, f := range p.value.Get(plain).AsMap() {
			if !secret.IsCiphertext(f.Value.AsString()) {
				size += len(f.Value.Text)
			}
		}
		for _, f := range p.value.Get(encoded).AsMap() {
			if !secret.IsCiphertext(f.Value.AsString()) && p.value.Get(plain, f.Key) == nil {
				size += base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(f.Value.Text, "=")))
			}
		}
		if size > corev1.MaxSecretSize {
			fault := c.Errorf(p, "too-large", "the %s holds %d bytes, and at most %d (1 MiB) are allowed",
				kindOf(p.value).kind, size, corev1.MaxSecretSize)
			fault.Hint = "split it, or keep the data in an image or a volume"
		}
	}
}

// secretOfType asks for the keys that Kubernetes' own types of Secret have.
func secretOfType(c *checker, p *place) {
	data := foldStringData(p.value).Get("data")
	require := func(keys ...string) {
		for _, key := range keys {
			if data.Get(key) == nil {
				c.Errorf(p.at("data", key), "missing-field", "a Secret of this type needs the key %s", key)
			}
		}
	}
	requireJSON := func(key string) {
		require(key)
		text, err := base64.StdEncoding.DecodeString(data.Get(key).AsString())
		if data.Get(key) != nil && err == nil && json.Unmarshal(text, new(map[string]json.RawMessage)) != nil {
			c.Errorf(p.at("data", key), "invalid-value", "%s is not a JSON object", key)
		}
	}
	switch corev1.SecretType(p.value.Get("type").AsString()) {
	case corev1.SecretTypeTLS:
		require(corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
	case corev1.SecretTypeSSHAuth:
		require(corev1.SSHAuthPrivateKey)
	case corev1.SecretTypeBasicAuth:
		if data.Get(corev1.BasicAuthUsernameKey) == nil {
			require(corev1.BasicAuthPasswordKey)
		}
	case corev1.SecretTypeDockercfg:
		requireJSON(corev1.DockerConfigKey)
	case corev1.SecretTypeDockerConfigJson:
		requireJSON(corev1.DockerConfigJsonKey)
	case corev1.SecretTypeServiceAccountToken:
		need(corev1.ServiceAccountNameKey)(c, p.at("metadata", "annotations"))
	}
}

// podSecurityLabels is what Pod Security Admission, which is on by default, asks of a Namespace.
func podSecurityLabels(c *checker, labels *place) {
	const prefix = "pod-security.kubernetes.io/"
	on(prefix+"enforce "+prefix+"audit "+prefix+"warn", oneOf("privileged baseline restricted"))(c, labels)
	on(prefix+"enforce-version "+prefix+"audit-version "+prefix+"warn-version",
		mustText(`be "latest" or a release such as v1.34`, func(text string) bool {
			minorRelease := strings.HasPrefix(text, "v1.") && strings.Count(text, ".") == 1
			return text == "latest" || minorRelease
		}))(c, labels)
}

const quotaScopes = "Terminating NotTerminating BestEffort NotBestEffort PriorityClass CrossNamespacePodAffinity " +
	"VolumeAttributesClass"

var quotaCounts = []string{"pods", "services", "configmaps", "secrets", "persistentvolumeclaims", "resourcequotas",
	"replicationcontrollers", "services.nodeports", "services.loadbalancers"}

// resourceFormat takes the names that are known, and any that has a domain.
func resourceFormat(noun string, known func(string) bool) format {
	return format{noun, func(name string) []string {
		if !known(name) && !strings.Contains(name, "/") {
			return []string{"a resource that is not Kubernetes' own needs a domain, as in example.com/gpu"}
		}
		return qualifiedName.problems(name)
	}}
}

var (
	containerResource = resourceFormat("a resource of containers", isComputeResource)
	quotaResource     = resourceFormat("a resource with a quota", func(name string) bool {
		return isComputeResource(name) || isContainerResource(name) || name == "requests.storage" ||
			slices.Contains(quotaCounts, name)
	})
)

func wholeCounts(c *checker, hard *place) {
	for _, f := range hard.value.Fields {
		if slices.Contains(quotaCounts, f.Key) || strings.HasPrefix(f.Key, "count/") {
			wholeAmount(c, hard.field(f.Key))
		}
	}
}

func consistentScopes(scopes *model.Value) bool {
	both := func(scope string) bool { return contains(scopes, scope) && contains(scopes, "Not"+scope) }
	return !both("Terminating") && !both("BestEffort")
}

func orderedLimits(c *checker, item *place) {
	order := []string{"min", "defaultRequest", "default", "max"}
	for i, lower := range order {
		for _, f := range item.value.Get(lower).AsMap() {
			for _, upper := range order[i+1:] {
				if exceeds(f.Value, item.value.Get(upper, f.Key)) {
					c.Errorf(item.at(lower, f.Key), "invalid-value", "the %s for %s is over its %s", lower, f.Key, upper)
				}
			}
		}
	}
}
