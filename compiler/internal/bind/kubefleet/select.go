package kubefleet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/bind/hubs"
	"github.com/fleetc/fleetc/compiler/internal/catalog"
	"github.com/fleetc/fleetc/model"
)

// hubNamespaces exist on every hub, so a broad selector always meets them.
var hubNamespaces = []string{"default", "fleet-system", "kube-node-lease", "kube-public", "kube-system"}

func reserved(namespace string) bool {
	return namespace == "default" || strings.HasPrefix(namespace, "fleet-") || strings.HasPrefix(namespace, "kube-")
}

// selectObjects gathers the union of the selectors.
func (p *placement) selectObjects(objects *hubs.Index) {
	scope := p.placement.Namespace // where namespaced kinds are looked up
	for _, s := range p.spec.ResourceSelectors {
		if p.placement.Namespace == "" && s.isNamespace() && s.SelectionScope == withSelectors {
			scope = s.Name
		}
	}
	selectedBy := map[*model.Object]*resourceSelector{}
	for i := range p.spec.ResourceSelectors {
		s := &p.spec.ResourceSelectors[i]
		for _, o := range p.selected(s, scope, objects) {
			if reason := p.neverSelected(o); reason != "" {
				if p.skipped == nil {
					p.skipped = map[model.ID]string{}
				}
				p.skipped[o.ID] = "KubeFleet never selects " + reason
			} else if first := selectedBy[o]; first != nil {
				p.d.Errorf(s.At(), "invalid-selection", "two selectors reach %s", o.ID).
					See(first.Value.Pos, "this is the other")
				break
			} else {
				selectedBy[o] = s
				p.objects = append(p.objects, o)
			}
		}
	}
	slices.SortFunc(p.objects, func(a, b *model.Object) int { return a.Compare(b.ID) })
}

func (p *placement) selected(s *resourceSelector, scope string, objects *hubs.Index) []*model.Object {
	q := hubs.Query{ID: model.ID{Group: s.Group, Kind: s.Kind, Name: s.Name}, Version: s.Version}
	if s.Name == "" {
		q.Labels = p.in.Fleet.Parse(s.LabelSelector)
	}
	if neverSelectedKind(q.ID) {
		p.warnOfDisabled(s)
	}
	switch kindScope := p.scopeOf(s, scope); {
	case kindScope == catalog.ClusterScoped && p.placement.Namespace != "" && neverSelectedKind(q.ID):
		return nil
	case kindScope == catalog.ClusterScoped && p.placement.Namespace != "":
		p.d.Errorf(s.At("kind"), "invalid-selection", "a ResourcePlacement cannot select the cluster-scoped kind %s",
			s.Kind).
			Hintf("use a ClusterResourcePlacement")
		return nil
	case kindScope == catalog.Namespaced && scope == "":
		diag := p.d.Errorf(s.At("kind"), "invalid-selection",
			"a ClusterResourcePlacement cannot select the namespaced kind %s by itself", s.Kind)
		diag.Hint = "select its Namespace, or use a ResourcePlacement"
		if p.in.Catalog.Scope(s.Group, s.Kind) == catalog.UnknownScope {
			diag.Hint += "; if it has no namespace, list it under clusterScoped in fleetc.yaml"
		}
		return nil
	case kindScope != catalog.ClusterScoped:
		q.Namespace = scope
	}
	found := slices.Collect(objects.Find(q))
	if s.isNamespace() {
		return p.selectedNamespaces(s, q, found, objects)
	}
	if len(found) == 0 && !neverSelectedKind(q.ID) {
		p.d.Warnf(s.At(), "no-match", "the sources have no %s", q).Hint = objects.NearMiss(q)
	}
	return found
}

// warnOfDisabled is for a selector of a kind that a hub never delivers.
func (p *placement) warnOfDisabled(s *resourceSelector) {
	if p.placement.Namespace == "" {
		hubs.WarnRefused(p.d, s.At("kind"), "the kind "+s.Kind+" cannot be selected")
		return
	}
	p.d.Warnf(s.At("kind"), "no-effect", "KubeFleet never selects the kind %s", s.Kind)
}

// scopeOf falls back on the objects themselves, for a kind without a CRD. One object
// that lacks a namespace does not make a kind cluster-scoped where it is sought in one.
func (p *placement) scopeOf(s *resourceSelector, namespace string) catalog.Scope {
	scope := p.in.Catalog.Scope(s.Group, s.Kind)
	objects := p.in.Catalog.OfKind(s.Group, s.Kind, "")
	switch {
	case scope != catalog.UnknownScope || len(objects) == 0:
		return scope
	case p.placement.Namespace != "", namespace != "" && len(p.in.Catalog.OfKind(s.Group, s.Kind, namespace)) > 0:
		return catalog.Namespaced
	case objects[0].Namespace == "":
		return catalog.ClusterScoped
	default:
		return catalog.Namespaced
	}
}

func (p *placement) selectedNamespaces(
	s *resourceSelector, q hubs.Query, namespaces []*model.Object, objects *hubs.Index,
) []*model.Object {
	if name := reachesReserved(q, namespaces); name != "" && s.SelectionScope != "NamespaceOnly" {
		p.d.Errorf(s.At("name"), "invalid-selection", "this selects the reserved namespace %s with its contents", name).
			Hintf("a hub reserves default, fleet-* and kube-*; place objects there with a ResourcePlacement")
		return nil
	}
	if len(namespaces) == 0 {
		hint := objects.NearMiss(q)
		if q.Name != "" && len(p.in.Catalog.InNamespace(q.Name)) > 0 && p.in.Catalog.Lookup(q.ID) == nil {
			hint = fmt.Sprintf("there are objects in %s, but the Namespace itself must be in the sources too", q.Name)
		}
		if s.SelectionScope == withSelectors {
			p.d.Errorf(s.At("name"), "invalid-selection", "the sources have no %s", q).Hint = hint
		} else {
			p.d.Warnf(s.At(), "no-match", "the sources have no %s", q).Hint = hint
		}
	}
	selected := slices.Clone(namespaces)
	for _, namespace := range namespaces {
		if s.SelectionScope == withResources {
			selected = append(selected, p.in.Catalog.InNamespace(namespace.Name)...)
		}
	}
	return selected
}

func reachesReserved(q hubs.Query, found []*model.Object) string {
	if i := slices.IndexFunc(found, func(o *model.Object) bool { return reserved(o.Name) }); i >= 0 {
		return found[i].Name
	}
	if q.Name != "" {
		if reserved(q.Name) {
			return q.Name
		}
		return ""
	}
	for _, name := range hubNamespaces {
		if q.Labels.Matches(map[string]string{"kubernetes.io/metadata.name": name}) {
			return name
		}
	}
	return ""
}

func neverSelectedKind(id model.ID) bool {
	switch id.Group {
	case "metrics.k8s.io", "coordination.k8s.io":
		return true
	case "", "events.k8s.io":
		return slices.Contains([]string{"Event", "Pod", "Node"}, id.Kind)
	case "networking.fleet.azure.com":
		return slices.Contains([]string{"ServiceImport", "TrafficManagerProfile", "TrafficManagerBackend"}, id.Kind)
	default:
		return false
	}
}

// neverSelected describes the objects of o's sort, if the hub leaves those out.
func (p *placement) neverSelected(o *model.Object) string {
	metadata := o.Root.Get("metadata")
	service := model.ID{Kind: "Service", Namespace: o.Namespace, Name: o.Name}
	owned := len(metadata.Get("ownerReferences").AsList()) > 0
	switch {
	case !metadata.Get("deletionTimestamp").Absent():
		return "an object that is being deleted"
	case neverSelectedKind(o.ID):
		return "the kind " + o.Kind
	case o.Is("", "ConfigMap") && o.Name == "kube-root-ca.crt", o.Is("", "ServiceAccount") && o.Name == "default":
		return fmt.Sprintf("the %s %s, which each cluster makes itself", o.Kind, o.Name)
	case o.Is("", "Secret") && o.Root.Get("type").AsString() == "kubernetes.io/service-account-token":
		return "a service account's token"
	case o.Is("", "Endpoints") && p.in.Catalog.Lookup(service) != nil:
		return "the Endpoints of a Service"
	case o.Is("discovery.k8s.io", "EndpointSlice") &&
		metadata.Get("labels", "endpointslice.kubernetes.io/managed-by") != nil:
		return "a managed EndpointSlice"
	case (o.Is("apps", "ReplicaSet") || o.Is("apps", "ControllerRevision")) && owned:
		return "a " + o.Kind + " that has an owner"
	default:
		return ""
	}
}
