package guard

import (
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/catalog"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/model"
)

// precious are the kinds whose removal takes data, or other objects, along. They are
// spelled as under protect, where a final dot stands for the core group.
var precious = []string{
	"Namespace.",
	"CustomResourceDefinition.apiextensions.k8s.io",
	"PersistentVolume.",
	"PersistentVolumeClaim.",
	"StatefulSet",
}

// isOf reports whether a list of "Kind" or "Kind.group" has the object's kind.
func isOf(id model.ID, list []string) bool {
	return slices.Contains(list, id.Kind) || slices.Contains(list, id.Kind+"."+id.Group)
}

// serves reports whether the object is a workload, a Service or a custom resource,
// which are what the strict guard watches over.
func serves(id model.ID) bool {
	return kinds.RunsPods(id.Group, id.Kind) || id.Is("", "Service") || !catalog.Builtin(id.Group, id.Kind)
}

// mayOwnData reports whether an object is likely to stand for a database, a cluster or
// a whole release. Any operator can define such a kind, so every custom resource is,
// unless it is known to run stateless pods or to configure something else.
func mayOwnData(id model.ID) bool {
	configures := slices.ContainsFunc(configuring, func(end string) bool { return strings.HasSuffix(id.Kind, end) })
	stateless := slices.ContainsFunc(statelessGroups, func(group string) bool {
		return id.Group == group || strings.HasSuffix(id.Group, "."+group)
	})
	return !catalog.Builtin(id.Group, id.Kind) && !kinds.RunsPods(id.Group, id.Kind) && !configures && !stateless
}

// configuring has the endings of the names of kinds that only configure.
var configuring = []string{
	"Policy", "Rule", "Monitor", "Probe", "Route", "Config", "Configuration", "Class", "Template", "Binding",
	"Autoscaler", "Dashboard",
}

// statelessGroups have only kinds that can be made again from their sources, with nothing lost.
var statelessGroups = []string{
	"cert-manager.io", "cilium.io", "external-secrets.io", "gatekeeper.sh", "istio.io", "keda.sh", "kyverno.io",
	"linkerd.io", "networking.k8s.io", "traefik.io",
	"image.toolkit.fluxcd.io", "notification.toolkit.fluxcd.io", "source.toolkit.fluxcd.io",
}
