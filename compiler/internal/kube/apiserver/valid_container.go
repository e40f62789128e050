package apiserver

import (
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
)

func containerConstraints() constraints {
	once := must("be 1 in a liveness or startup probe", func(v *model.Value) bool { return v.Text == "1" })
	keyRef := []constraint{need("name", dnsName.value), need("key", dataKey.value)}
	return constraints{
		"core.Container": {
			need("name", dnsLabel.value),
			need("image"),
			on("imagePullPolicy", oneOf("Always IfNotPresent Never")),
			on("terminationMessagePolicy", oneOf("File FallbackToLogsOnError")),
			on("restartPolicy", oneOf("Always Never OnFailure")),
			on("ports", distinct("name")),
			on("livenessProbe startupProbe", on("successThreshold", once)),
			on("readinessProbe", forbid("terminationGracePeriodSeconds", "in a readiness probe")),
			on("volumeDevices", distinct("name")),
			on("resizePolicy", distinct("resourceName"), items(
				need("resourceName", oneOf("cpu memory")),
				need("restartPolicy", oneOf("NotRequired RestartContainer")))),
			provided(not(privileged), on("volumeMounts", items(
				provided(is("mountPropagation", "Bidirectional"),
					forbid("mountPropagation", "to be Bidirectional unless the container is privileged"))))),
		},
		"core.ContainerPort": {
			need("containerPort"),
			on("containerPort hostPort", portNumber),
			on("name", portName.value),
			on("protocol", protocol),
		},
		"core.EnvVar": {need("name", envName.value), exclusive("value valueFrom")},
		"core.EnvVarSource": {
			exactlyOne("configMapKeyRef secretKeyRef fieldRef resourceFieldRef fileKeyRef"),
			on("fieldRef", podField("spec.nodeName spec.serviceAccountName status.hostIP status.hostIPs "+
				"status.podIP status.podIPs spec.host")),
		},
		"core.EnvFromSource":        {on("prefix", envName.value), exactlyOne("configMapRef secretRef")},
		"core.ConfigMapEnvSource":   {need("name", namePrefix.value)},
		"core.SecretEnvSource":      {need("name", namePrefix.value)},
		"core.ConfigMapKeySelector": keyRef,
		"core.SecretKeySelector":    keyRef,
		"core.ObjectFieldSelector":  {on("apiVersion", oneOf("v1"))},
		"core.ResourceFieldSelector": {
			need("resource", mustText("be a limit or request, such as limits.cpu", isContainerResource)),
			provided(is("resource", "limits.cpu", "requests.cpu"), on("divisor", oneOf("0 1m 1"))),
			provided(not(is("resource", "limits.cpu", "requests.cpu")),
				on("divisor", oneOf("0 1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei"))),
		},
		"core.VolumeMount": {
			need("name mountPath"),
			exclusive("subPath subPathExpr"),
			on("subPath subPathExpr", relativePath),
			on("mountPropagation", oneOf("None HostToContainer Bidirectional")),
			on("recursiveReadOnly", oneOf("Disabled IfPossible Enabled")),
			provided(is("recursiveReadOnly", "IfPossible", "Enabled"),
				need("readOnly"), on("mountPropagation", oneOf("None"))),
		},
		"core.VolumeDevice": {need("name devicePath"), on("devicePath", noParent)},
		"core.Probe": {
			exactlyOne("exec httpGet tcpSocket grpc"),
			on("initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold", natural),
			on("terminationGracePeriodSeconds", positive),
		},
		"core.LifecycleHandler": {exactlyOne("exec httpGet tcpSocket sleep"), on("sleep", sleepsWithinGrace)},
		"core.ExecAction":       {need("command")},
		"core.HTTPGetAction": {
			need("port", portOrName),
			on("scheme", oneOf("HTTP HTTPS")),
			on("httpHeaders", items(need("name", headerName.value))),
		},
		"core.TCPSocketAction": {need("port", portOrName)},
		"core.GRPCAction":      {need("port", portNumber)},
		"core.SecurityContext": {
			on("runAsUser runAsGroup", unixID),
			on("procMount", oneOf("Default Unmasked")),
			provided(disabled("allowPrivilegeEscalation"),
				provided(enabled("privileged"), forbid("privileged", "with allowPrivilegeEscalation: false")),
				on("capabilities", on("add", must("not have CAP_SYS_ADMIN with allowPrivilegeEscalation: false",
					func(v *model.Value) bool { return !contains(v, "CAP_SYS_ADMIN") })))),
		},
		"core.ResourceRequirements": {on("limits requests", resourceAmounts), requestsWithinLimits},
	}
}

// namePrefix is a name that may end in a dash, as Kubernetes lets envFrom have it.
var namePrefix = format{dnsName.noun, func(name string) []string {
	if len(name) > 1 && strings.HasSuffix(name, "-") {
		name = name[:len(name)-2] + "a"
	}
	return dnsName.problems(name)
}}

func privileged(container *model.Value) bool {
	return container.Get("securityContext", "privileged").AsBool()
}

// podField is for a fieldRef. It takes the pod's identity, one of its labels or
// annotations, and the further paths.
func podField(further string) constraint {
	plain := oneOf("metadata.name metadata.namespace metadata.uid " + further)
	return need("fieldPath", func(c *checker, p *place) {
		field, key, subscripted := strings.Cut(strings.TrimSuffix(p.value.Text, "']"), "['")
		switch {
		case !subscripted, field != "metadata.labels" && field != "metadata.annotations":
			plain(c, p)
		case len(annotationKey.problems(key)) > 0:
			c.Errorf(p, "invalid-value", "the key in fieldPath is not a qualified name")
		}
	})
}

func isContainerResource(text string) bool {
	list, name, _ := strings.Cut(text, ".")
	return (list == "limits" || list == "requests") && isComputeResource(name)
}

func isComputeResource(name string) bool {
	return name == "cpu" || name == "memory" || name == "ephemeral-storage" || strings.HasPrefix(name, "hugepages-")
}

// isExtendedResource is true of a resource that comes in whole units, such as a GPU.
func isExtendedResource(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/")
}

func sleepsWithinGrace(c *checker, sleep *place) {
	pod := sleep
	for pod.parent != nil && pod.value.Get("containers") == nil {
		pod = pod.parent
	}
	grace := intOr(pod.value.Get("terminationGracePeriodSeconds"), 30)
	if seconds := intOr(sleep.value.Get("seconds"), 0); seconds < 0 || seconds > max(grace, 1) {
		c.Errorf(sleep.field("seconds"), "invalid-value", "seconds must be from 0 to terminationGracePeriodSeconds")
	}
}

// resourceAmounts is for what a container or a pod asks for.
func resourceAmounts(c *checker, p *place) {
	for _, f := range p.value.AsMap() {
		amount := p.field(f.Key)
		switch {
		case isComputeResource(f.Key):
		case !strings.Contains(f.Key, "/") || len(qualifiedName.problems(f.Key)) > 0:
			c.Errorf(amount, "invalid-value", "%q is not a resource", f.Key).Hint =
				"use cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain"
		case isExtendedResource(f.Key):
			wholeAmount(c, amount)
		}
		if strings.HasPrefix(f.Value.Text, "-") {
			naturalAmount(c, amount)
		}
	}
}

func wholeAmount(c *checker, p *place) {
	if q, _ := parseQuantity(p.value); q.MilliValue()%1000 != 0 {
		c.Errorf(p, "invalid-value", "%s must be a whole number", p.name())
	}
}

func requestsWithinLimits(c *checker, p *place) {
	requests := p.value.Get("requests").AsMap()
	for _, f := range requests {
		limit := p.value.Get("limits", f.Key)
		exact := isExtendedResource(f.Key) || strings.HasPrefix(f.Key, "hugepages-")
		switch {
		case exceeds(f.Value, limit):
			c.Errorf(p.at("requests", f.Key), "invalid-value", "the request for %s is over its limit", f.Key)
		case exact && (limit == nil || exceeds(limit, f.Value)):
			c.Errorf(p.at("requests", f.Key), "invalid-value", "the request for %s needs an equal limit", f.Key)
		}
	}
	asked := slices.Concat(requests, p.value.Get("limits").AsMap())
	hugePages := func(f model.Field) bool { return strings.HasPrefix(f.Key, "hugepages-") }
	ordinary := func(f model.Field) bool { return f.Key == "cpu" || f.Key == "memory" }
	if slices.ContainsFunc(asked, hugePages) && !slices.ContainsFunc(asked, ordinary) {
		c.Errorf(p, "missing-field", "huge pages need cpu or memory beside them")
	}
}
