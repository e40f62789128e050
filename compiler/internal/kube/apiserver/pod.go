package apiserver

import (
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/model"
)

// PodSpecPath is [kinds.PodSpecPath].
func PodSpecPath(group, kind string) []string { return kinds.PodSpecPath(group, kind) }

func podSpecDefaults() rule {
	container := containerDefaults()
	return all(
		setAll(set("dnsPolicy", text("ClusterFirst")), set("restartPolicy", text("Always")), ensure("securityContext"),
			set("schedulerName", text("default-scheduler")), set("terminationGracePeriodSeconds", number(30))),
		copied("serviceAccount", "serviceAccountName"), copied("serviceAccountName", "serviceAccount"),
		each("containers", container), each("initContainers", container), each("volumes", volumeDefaults()),
	)
}

// barePodDefaults are those that a Pod gets and a template does not. What
// admission adds depends on the cluster, and is left out.
func barePodDefaults() rule {
	containers := func(r rule) rule { return all(each("containers", r), each("initContainers", r)) }
	hostNetwork := func(spec *model.Value) bool { return spec.Get("hostNetwork").AsBool() }
	return all(
		set("enableServiceLinks", yes),
		containers(in("resources", inherit("requests", "limits"))),
		when(hostNetwork, containers(each("ports", copied("hostPort", "containerPort")))),
	)
}

func containerDefaults() rule {
	httpGet := in("httpGet", setAll(set("path", text("/")), set("scheme", text("HTTP"))))
	probe := all(httpGet, in("grpc", set("service", text(""))),
		setAll(set("timeoutSeconds", number(1)), set("periodSeconds", number(10)),
			set("successThreshold", number(1)), set("failureThreshold", number(3))))
	return all(
		derive("imagePullPolicy", func(c *model.Value) *model.Value { return PullPolicy(c.Get("image").AsString()) }),
		setAll(set("terminationMessagePath", text("/dev/termination-log")), set("terminationMessagePolicy", text("File")),
			ensure("resources")),
		each("ports", tcp),
		each("env", in("valueFrom", downwardDefaults(), in("fileKeyRef", set("optional", no)))),
		in("livenessProbe", probe), in("readinessProbe", probe), in("startupProbe", probe),
		in("lifecycle", in("postStart", httpGet), in("preStop", httpGet)),
	)
}

var (
	pullAlways       = text("Always")
	pullIfNotPresent = text("IfNotPresent")
)

// PullPolicy returns the imagePullPolicy that a container with the image gets by default.
func PullPolicy(image string) *model.Value {
	name, _, pinned := strings.Cut(image, "@")
	// A colon before the last slash belongs to the registry's port.
	_, tag, tagged := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	bare := image != "" && !tagged && !pinned
	if tag == "latest" || bare {
		return pullAlways
	}
	return pullIfNotPresent
}

func downwardDefaults() rule {
	return all(in("fieldRef", set("apiVersion", text("v1"))), in("resourceFieldRef", set("divisor", text("0"))))
}

func volumeDefaults() rule {
	mode := set("defaultMode", number(0o644))
	files := each("items", downwardDefaults())
	sourceless := func(volume *model.Value) bool {
		isSource := func(f model.Field) bool { return f.Key != "name" && !f.Value.Absent() }
		return !slices.ContainsFunc(volume.Fields, isSource)
	}
	return all(
		when(sourceless, ensure("emptyDir")),
		in("configMap", mode), in("secret", mode), in("downwardAPI", mode, files),
		in("projected", mode, each("sources",
			in("downwardAPI", files), in("serviceAccountToken", set("expirationSeconds", number(3600))))),
		in("ephemeral", in("volumeClaimTemplate", ensure("metadata"), ensure("spec", filesystem))),
		storageSourceDefaults(),
	)
}

// storageSourceDefaults serve a pod's volumes and PersistentVolumes alike.
func storageSourceDefaults() rule {
	return all(
		in("hostPath", set("type", text(""))),
		in("iscsi", set("iscsiInterface", text("default"))),
		in("rbd", set("pool", text("rbd")), set("user", text("admin")), set("keyring", text("/etc/ceph/keyring"))),
		in("azureDisk", set("cachingMode", text("ReadWrite")), set("fsType", text("ext4")),
			set("kind", text("Shared")), set("readOnly", no)),
	)
}
