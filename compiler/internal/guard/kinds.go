package guard

import (
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/catalog"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/model"
)

// A stake is what is lost with an object of some kind.
type stake int

const (
	// settings only configure something else, or have done their work once they ran.
	settings stake = iota
	// service is a workload, or the address of one.
	service
	// traffic is a route to a workload, or a policy on who may reach it.
	traffic
	// possibleData is a custom resource that may stand for a database, a cluster or a
	// whole release. Any operator can define one, so this holds for all unknown kinds.
	possibleData
	// data takes stored data, or other objects, along.
	data
)

func stakeOf(id model.ID) stake {
	switch {
	case isOf(id, holdingData):
		return data
	case carriesTraffic(id):
		return traffic
	case id.Is("batch", "Job"):
		return settings
	case kinds.RunsPods(id.Group, id.Kind), id.Is("", "Service"), id.Is("apps.openshift.io", "DeploymentConfig"):
		return service
	case catalog.Builtin(id.Group, id.Kind), onlyConfigures(id):
		return settings
	default:
		return possibleData
	}
}

// isOf reports whether a list of "Kind" or "Kind.group" has the object's kind.
func isOf(id model.ID, list []string) bool {
	return slices.Contains(list, id.Kind) || slices.Contains(list, id.Kind+"."+id.Group)
}

// holdingData is spelled as under protect, where a final dot stands for the core group.
var holdingData = []string{
	"Namespace.",
	"CustomResourceDefinition.apiextensions.k8s.io",
	"PersistentVolume.",
	"PersistentVolumeClaim.",
	"StatefulSet",
}

func carriesTraffic(id model.ID) bool {
	return endsInAny(id.Kind, trafficEndings) || isOf(id, trafficKinds)
}

var (
	trafficEndings = []string{"Ingress", "Route", "RouteTCP", "RouteUDP", "NetworkPolicy"}
	trafficKinds   = []string{
		"AuthorizationPolicy", "PeerAuthentication", "ServiceEntry", "VirtualService",
		"Gateway.gateway.networking.k8s.io", "Gateway.networking.istio.io", "ReferenceGrant",
		"HTTPProxy.projectcontour.io", "Mapping.getambassador.io",
		"TransportServer.k8s.nginx.org", "VirtualServer.k8s.nginx.org",
		"MultiClusterService", "ServiceExport",
	}
)

func onlyConfigures(id model.ID) bool {
	inGroup := func(group string) bool { return id.Group == group || strings.HasSuffix(id.Group, "."+group) }
	return endsInAny(id.Kind, configuringEndings) || slices.ContainsFunc(configuringGroups, inGroup)
}

var configuringEndings = []string{
	"Policy", "Rule", "Monitor", "Probe", "Scrape", "Config", "Configuration", "Class", "Template", "Binding",
	"Autoscaler", "Dashboard", "Datasource",
}

// configuringGroups have only kinds that can be made again from their sources, with nothing lost.
var configuringGroups = []string{
	"cert-manager.io", "cilium.io", "external-secrets.io", "gatekeeper.sh", "istio.io", "keda.sh", "kyverno.io",
	"linkerd.io", "networking.k8s.io", "traefik.io",
	"image.toolkit.fluxcd.io", "notification.toolkit.fluxcd.io", "source.toolkit.fluxcd.io",
}

func endsInAny(kind string, endings []string) bool {
	return slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(kind, end) })
}
