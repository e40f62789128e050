package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// What Azure's fleet networking reads.
const (
	networkingGroup = "networking.fleet.azure.com"
	exportWeight    = networkingGroup + "/weight"
	maxWeight       = 1000
	internalFleet   = networkingGroup + "/azure-load-balancer-internal"
	internalService = "service.beta.kubernetes.io/azure-load-balancer-internal"
)

var agentKinds = []string{
	"ServiceImport", "InternalServiceExport", "InternalServiceImport", "EndpointSliceExport", "EndpointSliceImport",
}

// A balancing is the fleet's exports and imports, by the identity of the Service.
type balancing struct {
	end       *endState
	found     *findings
	exported  map[model.ID]exportedPorts // the first of each
	importers map[model.ID][]objectCopy
}

type exportedPorts struct {
	ports   []servicePort
	pos     model.Pos
	cluster *model.Cluster
}

// A servicePort is what all exports of a Service must agree on.
type servicePort struct{ name, protocol, appProtocol, port, targetPort string }

// checkLoadBalancing applies the rules of multi-cluster services.
func (e *endState) checkLoadBalancing(found *findings) {
	b := &balancing{e, found, map[model.ID]exportedPorts{}, map[model.ID][]objectCopy{}}
	for _, c := range e.copies {
		switch {
		case c.Group != networkingGroup:
		case c.Kind == "ServiceExport":
			b.checkExport(c, c.Origin.Root())
		case c.Kind == "MultiClusterService":
			b.checkImport(c, c.Origin.Root())
		case slices.Contains(agentKinds, c.Kind):
			found.in(c).Errorf(c.source.Pos(), "agent-owned",
				"%s is made by the fleet's networking agents, never by hand", c.ID).
				Hintf("remove it: a ServiceExport and a MultiClusterService are all that they need")
		}
	}
	for service, importers := range b.importers {
		b.checkImporters(service, importers)
	}
}

func (b *balancing) checkExport(export objectCopy, root *model.Value) {
	if len(export.Name) > validation.DNS1035LabelMaxLength {
		b.found.in(export).Errorf(posOf(root.Get("metadata", "name")), "invalid-name",
			"the name of a ServiceExport has at most %d characters", validation.DNS1035LabelMaxLength)
	}
	if weight := annotation(root, exportWeight); weight.Is(model.String) {
		if n, err := strconv.Atoi(weight.Text); err != nil || n < 0 || n > maxWeight {
			b.found.in(export).Errorf(weight.Pos, "invalid-value",
				"an export's weight must be a whole number from 0 to %d", maxWeight)
		}
	}
	id := model.ID{Kind: "Service", Namespace: export.Namespace, Name: export.Name}
	if lacking := b.end.lacking(id, export.Clusters); len(lacking) > 0 {
		b.found.on(export, lacking).Warnf(export.source.Pos(), "export-without-service",
			"%s has no %s beside it", export.ID, id).
			Hintf("an export takes the Service of its own name; place the two together")
	}
	for _, service := range b.end.copiesOf(id) {
		service.Clusters = service.Clusters.Intersect(export.Clusters)
		if len(service.Clusters) > 0 {
			b.checkExported(service, service.Origin.Root().Get("spec"))
		}
	}
}

func (b *balancing) checkExported(service objectCopy, spec *model.Value) {
	for _, unfit := range [][2]string{{"type", "ExternalName"}, {"clusterIP", "None"}} {
		if v := spec.Get(unfit[0]); v.AsString() == unfit[1] {
			b.found.in(service).Errorf(v.Pos, "export-ineligible",
				"%s is exported, which it cannot be with %s: %s", service.ID, unfit[0], unfit[1]).
				Hintf("export a Service that has a cluster IP")
			return
		}
	}
	ours := exportedPorts{pos: cmp.Or(spec.KeyPos("ports"), service.source.Pos()), cluster: service.Clusters[0]}
	for _, p := range spec.Get("ports").AsList() {
		text := func(key string) string { return cmp.Or(p.Get(key), &model.Value{}).Text }
		port := servicePort{
			text("name"), cmp.Or(text("protocol"), "TCP"), text("appProtocol"), text("port"), text("targetPort"),
		}
		if port.targetPort == "" || port.targetPort == "0" {
			port.targetPort = port.port
		}
		ours.ports = append(ours.ports, port)
	}
	if first, seen := b.exported[service.ID]; !seen {
		b.exported[service.ID] = ours
	} else if !slices.Equal(first.ports, ours.ports) {
		diag := b.found.in(service).Errorf(ours.pos, "export-conflict",
			"%s is exported with other ports than on cluster %s", service.ID, first.cluster.Name).
			Hintf("only the clusters that agree with the first to export get traffic; give all the same ports, in the same order")
		for _, edit := range service.Origin.Edits() {
			if strings.HasPrefix(edit.Path, "/spec/ports") {
				diag.See(edit.Pos, "%s changes %s", edit.Policy, edit.Path)
			}
		}
	}
}

func (b *balancing) checkImport(c objectCopy, root *model.Value) {
	if derived := c.Namespace + "-" + c.Name; len(derived) > validation.DNS1035LabelMaxLength {
		b.found.in(c).Errorf(posOf(root.Get("metadata", "name")), "invalid-name",
			"its load balancer would be named %s, which is over %d characters", derived, validation.DNS1035LabelMaxLength).
			Hintf("shorten the name or the namespace")
	}
	meantToBeInternal := annotation(root, internalService).AsString() == "true"
	if meantToBeInternal && annotation(root, internalFleet).AsString() != "true" {
		b.found.in(c).Errorf(root.Get("metadata", "annotations").KeyPos(internalService), "public-load-balancer",
			"this annotation is not read on a MultiClusterService, so its load balancer is public").
			Hintf("write %s: \"true\"", internalFleet)
	}
	switch name := root.Get("spec", "serviceImport", "name"); {
	case name.Absent():
		b.found.in(c).Errorf(root.KeyPos("spec"), "missing-field", "spec.serviceImport.name is required").
			Hintf("name the exported Service")
	case len(validation.IsDNS1035Label(name.AsString())) > 0:
		b.found.in(c).Errorf(name.Pos, "invalid-name", "serviceImport.name is not the name of a Service").
			Hintf("it starts with a letter, and has at most %d lower-case letters, digits and dashes",
				validation.DNS1035LabelMaxLength)
	default:
		export := model.ID{Group: networkingGroup, Kind: "ServiceExport", Namespace: c.Namespace, Name: name.Text}
		if len(b.end.lacking(export, b.end.in.Fleet.All)) == len(b.end.in.Fleet.All) {
			b.found.in(c).Warnf(name.Pos, "import-without-export",
				"%s imports %s, which no cluster exports", c.ID, name.Text).
				Hintf("place a %s with the Service", export)
		}
		service := model.ID{Kind: "Service", Namespace: c.Namespace, Name: name.Text}
		b.importers[service] = append(b.importers[service], c)
	}
}

func (b *balancing) checkImporters(service model.ID, importers []objectCopy) {
	count := 0
	for _, c := range importers {
		count += len(c.Clusters)
	}
	if count == 1 {
		return
	}
	for _, c := range importers {
		b.found.in(c).Errorf(c.source.Pos(), "several-importers",
			"%s is imported by %s, and only one in the fleet can work",
			service, words.Count(count, "MultiClusterService")).
			Hintf("send one to the cluster that is to host the load balancer; an override can delete it from the others")
	}
}
