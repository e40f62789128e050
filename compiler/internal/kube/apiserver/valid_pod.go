package apiserver

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/model"
)

var containerLists = []string{"initContainers", "containers"}

func podConstraints() constraints {
	weight := need("weight", between(1, 100))
	return constraints{
		"core.Pod":             {on("spec", on("initContainers containers", items(on("image", trimmed))))},
		"core.PodTemplateSpec": {on("metadata", templateMetadata)},
		"core.PodSpec": {
			need("containers", items(
				until(35, forbid("restartPolicy", "in a container that is not an init container")),
				provided(has("restartPolicyRules"), need("restartPolicy")))),
			on("initContainers", items(
				on("restartPolicy", until(35, oneOf("Always"))),
				provided(not(is("restartPolicy", "Always")),
					forbid("lifecycle livenessProbe readinessProbe startupProbe", "in an init container that is no sidecar")))),
			forbid("ephemeralContainers", "in a manifest"),
			distinctContainers, mountedVolumes, claimedResources, hostPorts,
			on("restartPolicy", oneOf("Always OnFailure Never")),
			on("dnsPolicy", oneOf("ClusterFirst ClusterFirstWithHostNet Default None")),
			provided(is("dnsPolicy", "None"), need("dnsConfig", need("nameservers"))),
			on("preemptionPolicy", oneOf("PreemptLowerPriority Never")),
			on("nodeSelector", labelMap),
			on("serviceAccountName nodeName priorityClassName runtimeClassName", dnsName.value),
			provided(not(has("serviceAccountName")), on("serviceAccount", dnsName.value)),
			on("hostname subdomain", dnsLabel.value),
			on("activeDeadlineSeconds", between(1, 1<<31-1)),
			on("overhead", resourceAmounts),
			provided(enabled("shareProcessNamespace"), forbid("hostPID", "with shareProcessNamespace")),
			provided(disabled("hostUsers"), forbid("hostPID hostIPC", "with hostUsers: false"),
				until(35, forbid("hostNetwork", "with hostUsers: false"))),
			on("os", need("name", oneOf("linux windows"))),
			provided(runsOn("linux"), securityContexts(forbid("windowsOptions", "on Linux"))),
			provided(runsOn("windows"), forbid("hostPID hostIPC hostUsers shareProcessNamespace", "on Windows"),
				securityContexts(forbid(linuxOnly, "on Windows"))),
			on("readinessGates", items(need("conditionType", qualifiedName.value))),
			on("schedulingGates", items(need("name", qualifiedName.value))),
		},
		"core.PodResourceClaim": {
			need("name", dnsLabel.value),
			exactlyOne("resourceClaimName resourceClaimTemplateName"),
			on("resourceClaimName resourceClaimTemplateName", dnsName.value),
		},
		"core.PodSecurityContext": {
			on("runAsUser runAsGroup fsGroup", unixID),
			on("supplementalGroups", items(unixID)),
			on("fsGroupChangePolicy", oneOf("OnRootMismatch Always")),
			on("supplementalGroupsPolicy", oneOf("Merge Strict")),
			on("seLinuxChangePolicy", oneOf("Recursive MountOption")),
			on("sysctls", distinct("name"), items(need("name", atMost(253), mustText("name a kernel parameter", isSysctl)))),
		},
		"core.SeccompProfile": {
			need("type", oneOf("RuntimeDefault Unconfined Localhost")),
			// Unlike AppArmor's, the profile may be an empty string.
			provided(not(has("localhostProfile")), chosenBy("type", "Localhost:localhostProfile")),
			provided(not(is("type", "Localhost")), forbid("localhostProfile", "unless type is Localhost")),
			on("localhostProfile", relativePath),
		},
		"core.AppArmorProfile": {
			need("type", oneOf("RuntimeDefault Unconfined Localhost")),
			chosenBy("type", "Localhost:localhostProfile"),
		},
		"core.PodDNSConfig": {
			on("nameservers", atMost(3), items(address)),
			on("searches", atMost(32), items(mustText("be a domain to search", isSearchDomain))),
			on("options", items(need("name"))),
		},
		"core.HostAlias": {need("ip", address), on("hostnames", items(dnsName.value))},
		"core.Toleration": {
			on("key", qualifiedName.value),
			on("operator", oneOf("Equal Exists Lt Gt"), until(35, oneOf("Equal Exists"))),
			on("effect", oneOf("NoSchedule PreferNoSchedule NoExecute")),
			provided(is("operator", "", "Equal"), need("key"), on("value", labelValue.value)),
			provided(is("operator", "Exists"), forbid("value", "with the operator Exists")),
			provided(not(is("effect", "NoExecute")), forbid("tolerationSeconds", "unless effect is NoExecute")),
		},
		"core.PreferredSchedulingTerm": {weight},
		"core.WeightedPodAffinityTerm": {weight},
		"core.PodAffinityTerm": {
			need("topologyKey", qualifiedName.value),
			on("namespaces", items(dnsLabel.value)),
			on("matchLabelKeys mismatchLabelKeys", items(qualifiedName.value)),
			provided(not(has("labelSelector")), forbid("matchLabelKeys mismatchLabelKeys", "without a labelSelector")),
		},
		"core.TopologySpreadConstraint": {
			need("maxSkew", positive),
			need("topologyKey"),
			need("whenUnsatisfiable", oneOf("DoNotSchedule ScheduleAnyway")),
			on("minDomains", positive),
			provided(is("whenUnsatisfiable", "ScheduleAnyway"), forbid("minDomains", "with ScheduleAnyway")),
			on("nodeAffinityPolicy nodeTaintsPolicy", oneOf("Honor Ignore")),
			on("matchLabelKeys", items(qualifiedName.value)),
			provided(not(has("labelSelector")), forbid("matchLabelKeys", "without a labelSelector")),
		},
	}
}

const linuxOnly = "appArmorProfile seLinuxOptions seccompProfile fsGroup fsGroupChangePolicy sysctls runAsUser " +
	"runAsGroup supplementalGroups capabilities readOnlyRootFilesystem privileged allowPrivilegeEscalation procMount"

func runsOn(system string) func(*model.Value) bool {
	return func(pod *model.Value) bool { return pod.Get("os", "name").AsString() == system }
}

// securityContexts holds the security contexts of a pod and of its containers to a constraint.
func securityContexts(holds constraint) constraint {
	own := on("securityContext", holds)
	ofContainers := on("initContainers containers", items(own))
	return func(c *checker, pod *place) { c.hold(pod, own, ofContainers) }
}

var sysctlName = sync.OnceValue(func() *regexp.Regexp {
	const segment = `[a-z0-9]([-_a-z0-9]*[a-z0-9])?`
	return regexp.MustCompile(`^(` + segment + `[./])*` + segment + `$`)
})

func isSysctl(name string) bool { return sysctlName().MatchString(name) }

func isSearchDomain(name string) bool {
	return name == "." || len(validation.IsDNS1123SubdomainWithUnderscore(strings.TrimSuffix(name, "."))) == 0
}

func distinctContainers(c *checker, pod *place) {
	if pod.value.Get("initContainers") == nil {
		return // the list's own key keeps the others apart
	}
	seen := map[string]bool{}
	for _, list := range containerLists {
		c.distinct(pod.field(list), []string{"name"}, seen)
	}
}

// eachOfContainers visits the items of a list that each container may have.
func eachOfContainers(pod *place, visit func(*place), keys ...string) {
	for _, list := range containerLists {
		for i, container := range pod.value.Get(list).AsList() {
			for j := range container.Get(keys...).AsList() {
				visit(pod.field(list).item(i).at(keys...).item(j))
			}
		}
	}
}

func byName(list *model.Value, keys ...string) map[string]*model.Value {
	found := make(map[string]*model.Value, len(list.AsList()))
	for _, item := range list.AsList() {
		found[item.Get(keys...).Get("name").AsString()] = item
	}
	return found
}

func mountedVolumes(c *checker, pod *place) {
	volumes := byName(pod.value.Get("volumes"))
	// A StatefulSet makes a volume of each claim template.
	claims := byName(pod.root().Get("spec", "volumeClaimTemplates"), "metadata")
	known := func(use *place) {
		name := use.value.Get("name").AsString()
		if name != "" && volumes[name] == nil && claims[name] == nil {
			c.Errorf(use.field("name"), "invalid-value", "the pod has no volume named %q", name).Hint =
				"add it under volumes, or correct the name"
		}
	}
	eachOfContainers(pod, known, "volumeMounts")
	eachOfContainers(pod, func(device *place) {
		known(device)
		volume := volumes[device.value.Get("name").AsString()]
		if volume != nil && volume.Get("persistentVolumeClaim") == nil && volume.Get("ephemeral") == nil {
			c.Errorf(device.field("name"), "invalid-value", "only a claim can be attached as a device")
		}
	}, "volumeDevices")
}

func claimedResources(c *checker, pod *place) {
	eachOfContainers(pod, func(claim *place) {
		name := claim.value.Get("name").AsString()
		if byName(pod.value.Get("resourceClaims"))[name] == nil {
			c.Errorf(claim.field("name"), "invalid-value", "the pod has no entry of resourceClaims named %q", name)
		}
	}, "resources", "claims")
}

func hostPorts(c *checker, pod *place) {
	type binding struct{ port, protocol, address string }
	var taken map[binding]bool
	for i, container := range pod.value.Get("containers").AsList() {
		for j, port := range container.Get("ports").AsList() {
			number := port.Get("hostPort")
			if number == nil {
				continue
			}
			at := pod.field("containers").item(i).field("ports").item(j).field("hostPort")
			if pod.value.Get("hostNetwork").AsBool() && !number.Equal(port.Get("containerPort")) {
				c.Errorf(at, "invalid-value", "with hostNetwork, hostPort must equal containerPort")
			}
			b := binding{number.Text, cmp.Or(port.Get("protocol").AsString(), "TCP"), port.Get("hostIP").AsString()}
			if taken[b] {
				c.Errorf(at, "duplicate-entry", "the pod uses this hostPort twice")
			}
			if taken == nil {
				taken = map[binding]bool{}
			}
			taken[b] = true
		}
	}
}
