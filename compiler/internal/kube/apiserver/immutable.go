package apiserver

import (
	"math"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// A fixed names fields of a kind that may not change.
type fixed struct {
	paths string // dotted, with spaces between them
	// unless tells of a change that is allowed after all. It may be nil.
	unless func(change) bool
}

// A change is a field's two different values, and the two objects.
type change struct {
	before, after *model.Value
	old, updated  *model.Value
}

var fixedFields = map[groupKind][]fixed{
	{"apps", "Deployment"}: {{paths: "spec.selector"}},
	{"apps", "DaemonSet"}:  {{paths: "spec.selector"}},
	{"apps", "ReplicaSet"}: {{paths: "spec.selector"}},
	{"apps", "StatefulSet"}: {
		{paths: "spec.selector spec.serviceName spec.podManagementPolicy spec.volumeClaimTemplates"},
	},
	{"apps", "ControllerRevision"}: {{paths: "data"}},
	{"batch", "Job"}: {
		{paths: "spec.completionMode spec.podFailurePolicy spec.successPolicy spec.backoffLimitPerIndex spec.managedBy"},
		{"spec.selector", generatedAnyway},
		{"spec.template", reschedulesSuspendedJob},
		{"spec.completions", resizesIndexedJob},
	},
	{"", "Pod"}: {{"spec", updatesRunningPod}},
	{"", "Service"}: {
		{"spec.clusterIP", keepsAddress},
		{"spec.loadBalancerClass", changesBalancerType},
		{"spec.healthCheckNodePort", setOrUnset},
	},
	{"", "PersistentVolumeClaim"}: {
		{paths: "spec.accessModes spec.selector spec.volumeMode spec.resources.limits"},
		{"spec.dataSource spec.dataSourceRef", copiedBack},
		{"spec.storageClassName spec.volumeName", firstSet},
		{"spec.resources.requests.storage", func(c change) bool { return !exceeds(c.before, c.after) }},
	},
	{"", "PersistentVolume"}: {
		{"spec.volumeMode spec.local spec." + strings.ReplaceAll(storageSources, " ", " spec."), addsExpandSecret},
		{"spec.nodeAffinity", firstSet},
	},
	{"", "ConfigMap"}:     {{"data binaryData immutable", mutable}},
	{"", "Secret"}:        {{"data immutable", mutable}, {paths: "type"}},
	{"", "ResourceQuota"}: {{"spec.scopes", sameSet}},

	{rbacGroup, "RoleBinding"}:              {{paths: "roleRef"}},
	{rbacGroup, "ClusterRoleBinding"}:       {{paths: "roleRef"}},
	{storageGroup, "StorageClass"}:          {{paths: "provisioner parameters reclaimPolicy volumeBindingMode"}},
	{storageGroup, "CSIDriver"}:             {{paths: "spec.attachRequired spec.volumeLifecycleModes"}},
	{storageGroup, "CSIStorageCapacity"}:    {{paths: "nodeTopology storageClassName"}},
	{storageGroup, "VolumeAttributesClass"}: {{paths: "driverName parameters"}},
	{networkGroup, "IngressClass"}:          {{paths: "spec.controller"}},
	{"scheduling.k8s.io", "PriorityClass"}:  {{paths: "value preemptionPolicy"}},
	{"node.k8s.io", "RuntimeClass"}:         {{paths: "handler"}},
	{"discovery.k8s.io", "EndpointSlice"}:   {{paths: "addressType"}},
	{crdGroup, "CustomResourceDefinition"}: {
		{paths: "spec.scope spec.group spec.names.kind spec.names.plural"},
		{"spec.versions", keepsStoredVersion},
	},
}

func mutable(c change) bool { return !c.old.Get("immutable").AsBool() }

// setOrUnset is for a field that the cluster fills in and keeps: what it holds
// while the manifest is silent is not known.
func setOrUnset(c change) bool { return c.before == nil || c.after == nil }

// firstSet allows a value to be given where there was none. The cluster may have
// filled in the same one.
func firstSet(c change) bool { return c.before == nil }

// copiedBack allows one of a claim's two sources to be left out, since the server copies the other.
func copiedBack(c change) bool {
	spec := c.updated.Get("spec")
	return c.after == nil && (spec.Get("dataSource") != nil || spec.Get("dataSourceRef") != nil)
}

func sameSet(c change) bool {
	within := func(a, b *model.Value) bool {
		return !slices.ContainsFunc(a.AsList(), func(item *model.Value) bool { return !contains(b, item.Text) })
	}
	return within(c.before, c.after) && within(c.after, c.before)
}

// keepsAddress allows an address to be left out, since the server keeps it, and
// one to be pinned, since it may be the one that was allocated.
func keepsAddress(c change) bool {
	pinned := c.before == nil && c.after.AsString() != "None"
	return c.after == nil || pinned || is("type", "ExternalName")(c.old.Get("spec"))
}

func changesBalancerType(c change) bool {
	balancer := is("type", "LoadBalancer")
	return !balancer(c.old.Get("spec")) || !balancer(c.updated.Get("spec"))
}

func addsExpandSecret(c change) bool {
	const key = "controllerExpandSecretRef"
	return c.before != nil && c.before.Get(key) == nil && !differ(c.before, c.after.Without(key))
}

func generatedAnyway(c change) bool {
	return !c.old.Get("spec", "manualSelector").AsBool() && !c.updated.Get("spec", "manualSelector").AsBool()
}

// resizesIndexedJob allows the completions of an indexed Job to change with its parallelism.
func resizesIndexedJob(c change) bool {
	spec := c.updated.Get("spec")
	return is("completionMode", "Indexed")(spec) && c.after.Equal(spec.Get("parallelism"))
}

// withoutScheduling returns a pod spec less what may change until the pod is scheduled.
func withoutScheduling(pod *model.Value) *model.Value {
	for _, key := range []string{"nodeSelector", "tolerations", "schedulingGates"} {
		pod = pod.Without(key)
	}
	pod = pod.Without("affinity", "nodeAffinity")
	if len(pod.Get("affinity").AsMap()) == 0 {
		pod = pod.Without("affinity")
	}
	return pod
}

func withoutInContainers(pod *model.Value, key string) *model.Value {
	without := func(container *model.Value) *model.Value { return container.Without(key) }
	return all(each("containers", without), each("initContainers", without))(pod)
}

// reschedulesSuspendedJob allows a Job that has not started to be sent elsewhere,
// and, as newer releases do, to ask for other resources.
func reschedulesSuspendedJob(c change) bool {
	rest := func(template *model.Value) *model.Value {
		return withoutInContainers(withoutScheduling(template.Get("spec")), "resources")
	}
	return c.old.Get("spec", "suspend").AsBool() && !differ(rest(c.before), rest(c.after))
}

// updatesRunningPod allows new images, a deadline and more tolerations.
func updatesRunningPod(c change) bool {
	gated := c.before.Get("schedulingGates") != nil
	rest := func(pod *model.Value) *model.Value {
		if gated {
			pod = withoutScheduling(pod)
		}
		return withoutInContainers(pod.Without("activeDeadlineSeconds").Without("tolerations"), "image")
	}
	for _, old := range c.before.Get("tolerations").AsList() {
		same := func(now *model.Value) bool {
			return now.Without("tolerationSeconds").Equal(old.Without("tolerationSeconds"))
		}
		if !slices.ContainsFunc(c.after.Get("tolerations").AsList(), same) {
			return false
		}
	}
	deadline := func(pod *model.Value) int64 { return intOr(pod.Get("activeDeadlineSeconds"), math.MaxInt64) }
	return deadline(c.after) <= deadline(c.before) && !differ(rest(c.before), rest(c.after))
}

// keepsStoredVersion asks that the version in which objects were last stored is still listed.
func keepsStoredVersion(c change) bool {
	for _, old := range c.before.AsList() {
		if old.Get("storage").AsBool() && !slices.ContainsFunc(c.after.AsList(), is("name", old.Get("name").AsString())) {
			return false
		}
	}
	return true
}

// immutable returns the changes between two stored objects that a server would refuse to make.
func immutable(old, updated *model.Value) []Fault {
	var found faults
	kind := kindOf(updated)
	for _, rule := range fixedFields[kind] {
		for path := range strings.FieldsSeq(rule.paths) {
			keys := strings.Split(path, ".")
			p := (&place{value: updated}).at(keys...)
			c := change{old.Get(keys...), p.value, old, updated}
			if !differ(c.before, c.after) || (rule.unless != nil && rule.unless(c)) {
				continue
			}
			fault := found.Errorf(p, "immutable-field", "%s of an existing %s cannot change in this way", path, kind.kind)
			fault.Hint = undoOrRename(kind)
			if path == "spec.versions" {
				fault.Hint = "keep the storage version listed until its objects are migrated and it has left status.storedVersions"
			}
		}
	}
	return found
}

func undoOrRename(kind groupKind) string {
	return "undo the change, or give the " + kind.kind + " a new name so that it is made afresh"
}

// differ is the server's idea of a change: 1Gi and 1073741824 are one amount.
// Encrypted values may be the same, for all that can be seen.
func differ(a, b *model.Value) bool {
	if a == nil || b == nil || a.Type != b.Type {
		return a != b
	}
	sameField := func(f, g model.Field) bool {
		amounts := f.Key == "requests" || f.Key == "limits"
		return f.Key == g.Key && (!differ(f.Value, g.Value) || (amounts && sameAmounts(f.Value, g.Value)))
	}
	readable := !secret.IsCiphertext(a.AsString()) && !secret.IsCiphertext(b.AsString())
	return (readable && a.Text != b.Text) ||
		!slices.EqualFunc(a.Items, b.Items, func(x, y *model.Value) bool { return !differ(x, y) }) ||
		!slices.EqualFunc(a.Fields, b.Fields, sameField)
}

func sameAmounts(a, b *model.Value) bool {
	return slices.EqualFunc(a.AsMap(), b.AsMap(), func(f, g model.Field) bool {
		x, okX := parseQuantity(f.Value)
		y, okY := parseQuantity(g.Value)
		return f.Key == g.Key && okX && okY && x.Equal(y)
	})
}
