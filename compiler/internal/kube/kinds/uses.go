package kinds

import (
	"cmp"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/kube/refs"
	"github.com/fleetc/fleetc/model"
)

const rbac = "rbac.authorization.k8s.io"

// Uses returns what o stops working without, beyond its [References]: the classes,
// roles, sources and issuers that it names. No hub sends these along with it.
func Uses(o *model.Object) (ids []model.ID) {
	clusterScoped := func(group, kind string, names []*model.Value) {
		for _, name := range names {
			ids = append(ids, model.ID{Group: group, Kind: kind, Name: name.AsString()})
		}
	}
	for _, pod := range Pods(o) {
		clusterScoped("scheduling.k8s.io", "PriorityClass", refs.Walk(pod, "priorityClassName"))
		clusterScoped("node.k8s.io", "RuntimeClass", refs.Walk(pod, "runtimeClassName"))
		if len(refs.Walk(pod, "serviceAccountName|serviceAccount")) == 0 {
			ids = append(ids, model.ID{Kind: "ServiceAccount", Namespace: o.Namespace, Name: "default"})
		}
	}
	at := func(path string) []*model.Value { return refs.Walk(o.Root, path) }
	switch (groupKind{o.Group, o.Kind}) {
	case groupKind{rbac, "RoleBinding"}, groupKind{rbac, "ClusterRoleBinding"}:
		ids = append(ids, named(o, at("roleRef"), rbac, "Role")...)
	case groupKind{"", "PersistentVolumeClaim"}:
		clusterScoped("storage.k8s.io", "StorageClass", at("spec.storageClassName"))
	case groupKind{"apps", "StatefulSet"}:
		clusterScoped("storage.k8s.io", "StorageClass", at("spec.volumeClaimTemplates.*.spec.storageClassName"))
	case groupKind{"networking.k8s.io", "Ingress"}:
		clusterScoped(o.Group, "IngressClass", at("spec.ingressClassName"))
	case groupKind{"gateway.networking.k8s.io", "Gateway"}:
		clusterScoped(o.Group, "GatewayClass", at("spec.gatewayClassName"))
	case groupKind{"helm.toolkit.fluxcd.io", "HelmRelease"}:
		ids = append(ids, named(o, append(at("spec.chart.spec.sourceRef"), at("spec.chartRef")...), fluxSource, "")...)
	case groupKind{"kustomize.toolkit.fluxcd.io", "Kustomization"}:
		ids = append(ids, named(o, at("spec.sourceRef"), fluxSource, "")...)
	case groupKind{"cert-manager.io", "Certificate"}:
		return append(ids, named(o, at("spec.issuerRef"), o.Group, "Issuer")...)
	case groupKind{"external-secrets.io", "ExternalSecret"}:
		return append(ids, named(o, at("spec.secretStoreRef"), o.Group, "SecretStore")...)
	}
	if !lookup(o.Group, o.Kind).native {
		ids = append(ids, byConvention(o.Root.Get("spec"), "", o.Namespace)...)
	}
	return ids
}

// named returns the objects that o names by kind, name and perhaps namespace. In all
// these groups, a kind that starts with "Cluster" has no namespace.
func named(o *model.Object, references []*model.Value, group, defaultKind string) (ids []model.ID) {
	for _, r := range references {
		id := model.ID{Group: group, Kind: cmp.Or(r.Get("kind").AsString(), defaultKind), Name: r.Get("name").AsString()}
		if !strings.HasPrefix(id.Kind, "Cluster") {
			id.Namespace = cmp.Or(r.Get("namespace").AsString(), o.Namespace)
		}
		ids = append(ids, id)
	}
	return ids
}

// byConvention finds the Secrets and ConfigMaps that a custom resource seems to name,
// as in "existingSecret: db" or "configMapRef: {name: db}". key is the one above v.
func byConvention(v *model.Value, key, namespace string) (ids []model.ID) {
	name := cmp.Or(v.AsString(), v.Get("name").AsString())
	for _, kind := range []string{"Secret", "ConfigMap"} {
		if name != "" && strings.Contains(strings.ToLower(key), strings.ToLower(kind)) {
			ids = append(ids, model.ID{Kind: kind, Namespace: namespace, Name: name})
		}
	}
	for _, item := range v.AsList() {
		ids = append(ids, byConvention(item, key, namespace)...)
	}
	for _, f := range v.AsMap() {
		ids = append(ids, byConvention(f.Value, f.Key, namespace)...)
	}
	return ids
}

// Supplies returns the objects through which o is used without being named: the Secret
// that it makes, or the service accounts to which it gives rights.
func Supplies(o *model.Object) (ids []model.ID) {
	spec := o.Root.Get("spec")
	secret := func(name string) []model.ID { return []model.ID{{Kind: "Secret", Namespace: o.Namespace, Name: name}} }
	switch {
	case o.Is("cert-manager.io", "Certificate"):
		return secret(spec.Get("secretName").AsString())
	case o.Is("external-secrets.io", "ExternalSecret"):
		return secret(cmp.Or(spec.Get("target", "name").AsString(), o.Name))
	case o.Is(rbac, "RoleBinding"), o.Is(rbac, "ClusterRoleBinding"):
		for _, subject := range named(o, refs.Walk(o.Root, "subjects.*"), "", "") {
			if subject.Kind == "ServiceAccount" {
				ids = append(ids, subject)
			}
		}
	}
	return ids
}

// MaySupply reports whether [Supplies] can return anything for the kind.
func MaySupply(id model.ID) bool {
	binds := id.Group == rbac && strings.HasSuffix(id.Kind, "RoleBinding")
	return binds || id.Is("cert-manager.io", "Certificate") || id.Is("external-secrets.io", "ExternalSecret")
}
