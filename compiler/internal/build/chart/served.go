package chart

import "strings"

// A servedKinds is some kinds that Kubernetes serves with no feature gate or flag, and the
// minor releases that do.
type servedKinds struct {
	apiVersion  string
	kinds       string
	from, until int // the first release, and the first after the last; 0 for no bound
}

const (
	roles    = "ClusterRole ClusterRoleBinding Role RoleBinding"
	webhooks = "MutatingWebhookConfiguration ValidatingWebhookConfiguration"
	reviews  = "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"
	flows    = "FlowSchema PriorityLevelConfiguration"
	storage  = "CSIDriver CSINode StorageClass VolumeAttachment"
	scaler   = "HorizontalPodAutoscaler"
)

// builtinAPIs is what discovery lists, from 1.19 on. That has the kinds of subresources
// too, such as Scale. It lacks the beta APIs that came after 1.23, which are off by default.
var builtinAPIs = []servedKinds{
	{"v1", `Binding ComponentStatus ConfigMap Endpoints Event Eviction LimitRange Namespace Node NodeProxyOptions
		PersistentVolume PersistentVolumeClaim Pod PodAttachOptions PodExecOptions PodPortForwardOptions PodProxyOptions
		PodTemplate ReplicationController ResourceQuota Scale Secret Service ServiceAccount ServiceProxyOptions TokenRequest`, 0, 0},
	{"admissionregistration.k8s.io/v1", webhooks, 0, 0},
	{"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", 30, 0},
	{"admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding", 36, 0},
	{"admissionregistration.k8s.io/v1beta1", webhooks, 0, 22},
	{"apiextensions.k8s.io/v1", "CustomResourceDefinition", 0, 0},
	{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", 0, 22},
	{"apiregistration.k8s.io/v1", "APIService", 0, 0},
	{"apiregistration.k8s.io/v1beta1", "APIService", 0, 22},
	{"apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet Scale StatefulSet", 0, 0},
	{"authentication.k8s.io/v1", "TokenReview", 0, 0},
	{"authentication.k8s.io/v1", "SelfSubjectReview", 28, 0},
	{"authentication.k8s.io/v1beta1", "TokenReview", 0, 22},
	{"authorization.k8s.io/v1", reviews, 0, 0},
	{"authorization.k8s.io/v1beta1", reviews, 0, 22},
	{"autoscaling/v1", scaler, 0, 0},
	{"autoscaling/v2", scaler, 23, 0},
	{"autoscaling/v2beta1", scaler, 0, 25},
	{"autoscaling/v2beta2", scaler, 0, 26},
	{"batch/v1", "Job", 0, 0},
	{"batch/v1", "CronJob", 21, 0},
	{"batch/v1beta1", "CronJob", 0, 25},
	{"certificates.k8s.io/v1", "CertificateSigningRequest", 0, 0},
	{"certificates.k8s.io/v1", "ClusterTrustBundle", 37, 0},
	{"certificates.k8s.io/v1beta1", "CertificateSigningRequest", 0, 22},
	{"coordination.k8s.io/v1", "Lease", 0, 0},
	{"coordination.k8s.io/v1beta1", "Lease", 0, 22},
	{"discovery.k8s.io/v1", "EndpointSlice", 21, 0},
	{"discovery.k8s.io/v1beta1", "EndpointSlice", 0, 25},
	{"events.k8s.io/v1", "Event", 0, 0},
	{"events.k8s.io/v1beta1", "Event", 0, 25},
	{"extensions/v1beta1", "Ingress", 0, 22},
	{"flowcontrol.apiserver.k8s.io/v1", flows, 29, 0},
	{"flowcontrol.apiserver.k8s.io/v1beta1", flows, 20, 26},
	{"flowcontrol.apiserver.k8s.io/v1beta2", flows, 23, 29},
	{"flowcontrol.apiserver.k8s.io/v1beta3", flows, 26, 32},
	{"networking.k8s.io/v1", "Ingress IngressClass NetworkPolicy", 0, 0},
	{"networking.k8s.io/v1", "IPAddress ServiceCIDR", 33, 0},
	{"networking.k8s.io/v1beta1", "Ingress IngressClass", 0, 22},
	{"node.k8s.io/v1", "RuntimeClass", 20, 0},
	{"node.k8s.io/v1beta1", "RuntimeClass", 0, 25},
	{"policy/v1", "PodDisruptionBudget", 21, 0},
	{"policy/v1beta1", "PodDisruptionBudget PodSecurityPolicy", 0, 25},
	{"rbac.authorization.k8s.io/v1", roles, 0, 0},
	{"rbac.authorization.k8s.io/v1beta1", roles, 0, 22},
	{"resource.k8s.io/v1", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice", 34, 0},
	{"scheduling.k8s.io/v1", "PriorityClass", 0, 0},
	{"scheduling.k8s.io/v1beta1", "PriorityClass", 0, 22},
	{"storage.k8s.io/v1", storage, 0, 0},
	{"storage.k8s.io/v1", "CSIStorageCapacity", 24, 0},
	{"storage.k8s.io/v1", "VolumeAttributesClass", 34, 0},
	{"storage.k8s.io/v1beta1", storage, 0, 22},
	{"storage.k8s.io/v1beta1", "CSIStorageCapacity", 21, 27},
}

// servedBy returns the APIs of a minor release of Kubernetes, as Helm lists them.
func servedBy(minor int) (apis []string) {
	for _, s := range builtinAPIs {
		if minor < s.from || (s.until > 0 && minor >= s.until) {
			continue
		}
		apis = append(apis, s.apiVersion)
		for kind := range strings.FieldsSeq(s.kinds) {
			apis = append(apis, s.apiVersion+"/"+kind)
		}
	}
	return apis
}
