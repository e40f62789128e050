package apiserver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// Releases is a range of minor releases of Kubernetes 1. The zero value is all.
type Releases struct {
	From  int // the first, or 0
	Until int // the first after the last, or 0
}

// assumedFrom is the oldest release that a cluster is taken to run if nothing says.
const assumedFrom = 34

// NewestRelease is the minor release whose Go types are built in.
const NewestRelease = 37

// Include reports whether a cluster with that kubernetesVersion is surely in the range.
func (r Releases) Include(kubernetesVersion string) bool {
	parsed, err := version.ParseGeneric(kubernetesVersion)
	if err != nil {
		return r.From <= assumedFrom && r.Until == 0
	}
	minor := int(parsed.Minor())
	return r.From <= minor && (r.Until == 0 || minor < r.Until)
}

// cover reports whether all releases of other are in the range.
func (r Releases) cover(other Releases) bool {
	endsLater := r.Until == 0 || (other.Until != 0 && other.Until <= r.Until)
	return r.From <= other.From && endsLater
}

// Serves reports whether the inventory says that the cluster has a custom kind.
func Serves(c *model.Cluster, apiVersion, kind string) bool {
	return c.APIs[model.API{APIVersion: apiVersion, Kind: kind}] ||
		slices.Contains(c.APIVersions, apiVersion) ||
		slices.Contains(c.APIVersions, apiVersion+"/"+kind)
}

// A lifetime is the releases that can serve some kinds in one API version.
type lifetime struct {
	apiVersion string
	kinds      string
	Releases
}

const (
	roles     = "Role RoleBinding ClusterRole ClusterRoleBinding"
	webhooks  = "MutatingWebhookConfiguration ValidatingWebhookConfiguration"
	validates = "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"
	mutates   = "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding"
	flows     = "FlowSchema PriorityLevelConfiguration"
	devices   = "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice"
)

// lifetimes leaves out the versions that every release since 1.19 serves.
var lifetimes = []lifetime{
	{"extensions/v1beta1", "DaemonSet Deployment ReplicaSet NetworkPolicy PodSecurityPolicy", Releases{0, 16}},
	{"extensions/v1beta1", "Ingress", Releases{0, 22}},
	{"apps/v1beta1", "ControllerRevision Deployment StatefulSet", Releases{0, 16}},
	{"apps/v1beta2", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", Releases{0, 16}},
	{"autoscaling/v2beta1", "HorizontalPodAutoscaler", Releases{0, 25}},
	{"autoscaling/v2beta2", "HorizontalPodAutoscaler", Releases{0, 26}},
	{"autoscaling/v2", "HorizontalPodAutoscaler", Releases{23, 0}},
	{"batch/v1beta1", "CronJob", Releases{0, 25}},
	{"batch/v1", "CronJob", Releases{21, 0}},
	{"policy/v1beta1", "PodDisruptionBudget PodSecurityPolicy", Releases{0, 25}},
	{"policy/v1", "PodDisruptionBudget", Releases{21, 0}},
	{admissionGroup + "/v1beta1", webhooks, Releases{0, 22}},
	{admissionGroup + "/v1alpha1", validates, Releases{26, 32}},
	{admissionGroup + "/v1beta1", validates, Releases{28, 34}},
	{admissionGroup + "/v1", validates, Releases{30, 0}},
	{admissionGroup + "/v1alpha1", mutates, Releases{32, 38}},
	{admissionGroup + "/v1beta1", mutates, Releases{34, 40}},
	{admissionGroup + "/v1", mutates, Releases{36, 0}},
	{crdGroup + "/v1beta1", "CustomResourceDefinition", Releases{0, 22}},
	{"apiregistration.k8s.io/v1beta1", "APIService", Releases{0, 22}},
	{"certificates.k8s.io/v1beta1", "CertificateSigningRequest", Releases{0, 22}},
	{"certificates.k8s.io/v1alpha1", "ClusterTrustBundle", Releases{26, 37}},
	{"certificates.k8s.io/v1beta1", "ClusterTrustBundle", Releases{33, 40}},
	{"certificates.k8s.io/v1", "ClusterTrustBundle", Releases{37, 0}},
	{"coordination.k8s.io/v1beta1", "Lease", Releases{0, 22}},
	{"discovery.k8s.io/v1beta1", "EndpointSlice", Releases{0, 25}},
	{"discovery.k8s.io/v1", "EndpointSlice", Releases{21, 0}},
	{"events.k8s.io/v1beta1", "Event", Releases{0, 25}},
	{flowGroup + "/v1beta1", flows, Releases{20, 26}},
	{flowGroup + "/v1beta2", flows, Releases{23, 29}},
	{flowGroup + "/v1beta3", flows, Releases{26, 32}},
	{flowGroup + "/v1", flows, Releases{29, 0}},
	{networkGroup + "/v1beta1", "Ingress IngressClass", Releases{0, 22}},
	{networkGroup + "/v1beta1", "IPAddress ServiceCIDR", Releases{31, 37}},
	{networkGroup + "/v1", "IPAddress ServiceCIDR", Releases{33, 0}},
	{"node.k8s.io/v1beta1", "RuntimeClass", Releases{0, 25}},
	{"node.k8s.io/v1", "RuntimeClass", Releases{20, 0}},
	{rbacGroup + "/v1beta1", roles, Releases{0, 22}},
	{"resource.k8s.io/v1alpha2", "ResourceClaim ResourceClaimTemplate ResourceSlice", Releases{27, 31}},
	{"resource.k8s.io/v1alpha3", devices, Releases{31, 34}},
	{"resource.k8s.io/v1beta1", devices, Releases{32, 38}},
	{"resource.k8s.io/v1beta2", devices, Releases{33, 39}},
	{"resource.k8s.io/v1", devices, Releases{34, 0}},
	{"scheduling.k8s.io/v1beta1", "PriorityClass", Releases{0, 22}},
	{storageGroup + "/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", Releases{0, 22}},
	{storageGroup + "/v1alpha1", "CSIStorageCapacity", Releases{19, 24}},
	{storageGroup + "/v1beta1", "CSIStorageCapacity", Releases{21, 27}},
	{storageGroup + "/v1", "CSIStorageCapacity", Releases{24, 0}},
	{storageGroup + "/v1alpha1", "VolumeAttributesClass", Releases{29, 35}},
	{storageGroup + "/v1beta1", "VolumeAttributesClass", Releases{31, 37}},
	{storageGroup + "/v1", "VolumeAttributesClass", Releases{34, 0}},
}

func lifetimeOf(apiVersion, kind string) (releases Releases, listed bool) {
	for _, l := range lifetimes {
		if l.apiVersion == apiVersion && slices.Contains(strings.Fields(l.kinds), kind) {
			return l.Releases, true
		}
	}
	return Releases{}, false
}

// servedVersion reports the releases that do not have a built-in kind in the
// object's API version. It returns whether any release is known to have it.
func (c *checker) servedVersion(top *place) bool {
	kind := kindOf(top.value)
	apiVersion := top.value.Get("apiVersion").AsString()
	served, listed := lifetimeOf(apiVersion, kind.kind)
	if served.From > 0 {
		fault := c.Errorf(top.field("apiVersion"), "invalid-value", "Kubernetes does not serve %s in %q before 1.%d",
			kind.kind, apiVersion, served.From)
		fault.Releases.Until = served.From
		fault.Hint = "use an older version there, or correct the cluster's kubernetesVersion"
	}
	if served.Until > 0 {
		fault := c.Errorf(top.field("apiVersion"), "invalid-value", "Kubernetes does not serve %s in %q since 1.%d",
			kind.kind, apiVersion, served.Until)
		fault.Releases.From = served.Until
		fault.Hint = replacement(kind) + "\nif the cluster is older, give its kubernetesVersion in the Inventory"
	}
	return listed
}

// replacement returns a hint that names the current API version of a kind.
func replacement(kind groupKind) string {
	if kind.kind == "PodSecurityPolicy" {
		return "use Pod Security Admission: label the Namespace with pod-security.kubernetes.io/enforce"
	}
	current, found := currentKind(kind)
	if !found {
		return ""
	}
	newest := slices.Max(slices.Collect(maps.Keys(builtinTypes()[current])))
	return "use " + current.apiVersion(newest) + ", whose fields may differ"
}

// reserved reports whether the group can only be built in: that of a custom resource has a dot.
func (k groupKind) reserved() bool { return !strings.Contains(k.group, ".") }

// currentKind returns the built-in kind that is meant, which may have moved to another group.
func currentKind(kind groupKind) (current groupKind, found bool) {
	if builtinTypes()[kind] != nil {
		return kind, true
	}
	for known := range builtinTypes() {
		if kind.reserved() && known.kind == kind.kind && known.group != "events.k8s.io" {
			return known, true
		}
	}
	return groupKind{}, false
}

// servedKind reports a built-in kind in a version or group that never had it, or misspelled.
func (c *checker) servedKind(top *place) {
	kind := kindOf(top.value)
	if hint := replacement(kind); hint != "" && (kind.reserved() || builtinTypes()[kind] != nil) {
		apiVersion := top.field("apiVersion")
		fault := c.Errorf(apiVersion, "invalid-value", "Kubernetes does not serve %s in %q", kind.kind, apiVersion.value.AsString())
		fault.Hint = hint
		return
	}
	if !kind.reserved() {
		return
	}
	var siblings []string
	for known := range builtinTypes() {
		if known.group == kind.group {
			siblings = append(siblings, known.kind)
		}
	}
	if guess := words.Nearest(kind.kind, siblings); guess != "" {
		fault := c.Errorf(top.field("kind"), "invalid-value", "Kubernetes has no kind %q", kind.kind)
		fault.Hint = fmt.Sprintf("did you mean %q?", guess)
	}
}
