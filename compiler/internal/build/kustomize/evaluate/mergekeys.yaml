# Written by `go test -run TestMergeKeys -update`, from kustomize's schema.
kinds:
  admissionregistration.k8s.io/v1:
    MutatingWebhookConfiguration: api.admissionregistration.v1.MutatingWebhookConfiguration
    MutatingWebhookConfigurationList: api.admissionregistration.v1.MutatingWebhookConfigurationList
    ValidatingWebhookConfiguration: api.admissionregistration.v1.ValidatingWebhookConfiguration
    ValidatingWebhookConfigurationList: api.admissionregistration.v1.ValidatingWebhookConfigurationList
  admissionregistration.k8s.io/v1beta1:
    MutatingWebhookConfiguration: api.admissionregistration.v1beta1.MutatingWebhookConfiguration
    MutatingWebhookConfigurationList: api.admissionregistration.v1beta1.MutatingWebhookConfigurationList
    ValidatingWebhookConfiguration: api.admissionregistration.v1beta1.ValidatingWebhookConfiguration
    ValidatingWebhookConfigurationList: api.admissionregistration.v1beta1.ValidatingWebhookConfigurationList
  apiextensions.k8s.io/v1:
    CustomResourceDefinition: apiextensions-apiserver.pkg.apis.apiextensions.v1.CustomResourceDefinition
    CustomResourceDefinitionList: apiextensions-apiserver.pkg.apis.apiextensions.v1.CustomResourceDefinitionList
  apiextensions.k8s.io/v1beta1:
    CustomResourceDefinition: apiextensions-apiserver.pkg.apis.apiextensions.v1beta1.CustomResourceDefinition
    CustomResourceDefinitionList: apiextensions-apiserver.pkg.apis.apiextensions.v1beta1.CustomResourceDefinitionList
  apiregistration.k8s.io/v1:
    APIService: kube-aggregator.pkg.apis.apiregistration.v1.APIService
    APIServiceList: kube-aggregator.pkg.apis.apiregistration.v1.APIServiceList
  apiregistration.k8s.io/v1beta1:
    APIService: kube-aggregator.pkg.apis.apiregistration.v1beta1.APIService
    APIServiceList: kube-aggregator.pkg.apis.apiregistration.v1beta1.APIServiceList
  apps/v1:
    ControllerRevision: api.apps.v1.ControllerRevision
    ControllerRevisionList: api.apps.v1.ControllerRevisionList
    DaemonSet: api.apps.v1.DaemonSet
    DaemonSetList: api.apps.v1.DaemonSetList
    Deployment: api.apps.v1.Deployment
    DeploymentList: api.apps.v1.DeploymentList
    ReplicaSet: api.apps.v1.ReplicaSet
    ReplicaSetList: api.apps.v1.ReplicaSetList
    StatefulSet: api.apps.v1.StatefulSet
    StatefulSetList: api.apps.v1.StatefulSetList
  authentication.k8s.io/v1:
    TokenRequest: api.authentication.v1.TokenRequest
    TokenReview: api.authentication.v1.TokenReview
  authentication.k8s.io/v1beta1:
    TokenReview: api.authentication.v1beta1.TokenReview
  authorization.k8s.io/v1:
    LocalSubjectAccessReview: api.authorization.v1.LocalSubjectAccessReview
    SelfSubjectAccessReview: api.authorization.v1.SelfSubjectAccessReview
    SelfSubjectRulesReview: api.authorization.v1.SelfSubjectRulesReview
    SubjectAccessReview: api.authorization.v1.SubjectAccessReview
  authorization.k8s.io/v1beta1:
    LocalSubjectAccessReview: api.authorization.v1beta1.LocalSubjectAccessReview
    SelfSubjectAccessReview: api.authorization.v1beta1.SelfSubjectAccessReview
    SelfSubjectRulesReview: api.authorization.v1beta1.SelfSubjectRulesReview
    SubjectAccessReview: api.authorization.v1beta1.SubjectAccessReview
  autoscaling/v1:
    HorizontalPodAutoscaler: api.autoscaling.v1.HorizontalPodAutoscaler
    HorizontalPodAutoscalerList: api.autoscaling.v1.HorizontalPodAutoscalerList
    Scale: api.autoscaling.v1.Scale
  autoscaling/v2beta1:
    HorizontalPodAutoscaler: api.autoscaling.v2beta1.HorizontalPodAutoscaler
    HorizontalPodAutoscalerList: api.autoscaling.v2beta1.HorizontalPodAutoscalerList
  autoscaling/v2beta2:
    HorizontalPodAutoscaler: api.autoscaling.v2beta2.HorizontalPodAutoscaler
    HorizontalPodAutoscalerList: api.autoscaling.v2beta2.HorizontalPodAutoscalerList
  batch/v1:
    CronJob: api.batch.v1.CronJob
    CronJobList: api.batch.v1.CronJobList
    Job: api.batch.v1.Job
    JobList: api.batch.v1.JobList
  batch/v1beta1:
    CronJob: api.batch.v1beta1.CronJob
    CronJobList: api.batch.v1beta1.CronJobList
  certificates.k8s.io/v1:
    CertificateSigningRequest: api.certificates.v1.CertificateSigningRequest
    CertificateSigningRequestList: api.certificates.v1.CertificateSigningRequestList
  certificates.k8s.io/v1beta1:
    CertificateSigningRequest: api.certificates.v1beta1.CertificateSigningRequest
    CertificateSigningRequestList: api.certificates.v1beta1.CertificateSigningRequestList
  coordination.k8s.io/v1:
    Lease: api.coordination.v1.Lease
    LeaseList: api.coordination.v1.LeaseList
  coordination.k8s.io/v1beta1:
    Lease: api.coordination.v1beta1.Lease
    LeaseList: api.coordination.v1beta1.LeaseList
  discovery.k8s.io/v1:
    EndpointSlice: api.discovery.v1.EndpointSlice
    EndpointSliceList: api.discovery.v1.EndpointSliceList
  discovery.k8s.io/v1beta1:
    EndpointSlice: api.discovery.v1beta1.EndpointSlice
    EndpointSliceList: api.discovery.v1beta1.EndpointSliceList
  events.k8s.io/v1:
    Event: api.events.v1.Event
    EventList: api.events.v1.EventList
  events.k8s.io/v1beta1:
    Event: api.events.v1beta1.Event
    EventList: api.events.v1beta1.EventList
  extensions/v1beta1:
    Ingress: api.extensions.v1beta1.Ingress
    IngressList: api.extensions.v1beta1.IngressList
  flowcontrol.apiserver.k8s.io/v1beta1:
    FlowSchema: api.flowcontrol.v1beta1.FlowSchema
    FlowSchemaList: api.flowcontrol.v1beta1.FlowSchemaList
    PriorityLevelConfiguration: api.flowcontrol.v1beta1.PriorityLevelConfiguration
    PriorityLevelConfigurationList: api.flowcontrol.v1beta1.PriorityLevelConfigurationList
  networking.k8s.io/v1:
    Ingress: api.networking.v1.Ingress
    IngressClass: api.networking.v1.IngressClass
    IngressClassList: api.networking.v1.IngressClassList
    IngressList: api.networking.v1.IngressList
    NetworkPolicy: api.networking.v1.NetworkPolicy
    NetworkPolicyList: api.networking.v1.NetworkPolicyList
  networking.k8s.io/v1beta1:
    Ingress: api.networking.v1beta1.Ingress
    IngressClass: api.networking.v1beta1.IngressClass
    IngressClassList: api.networking.v1beta1.IngressClassList
    IngressList: api.networking.v1beta1.IngressList
  node.k8s.io/v1:
    RuntimeClass: api.node.v1.RuntimeClass
    RuntimeClassList: api.node.v1.RuntimeClassList
  node.k8s.io/v1beta1:
    RuntimeClass: api.node.v1beta1.RuntimeClass
    RuntimeClassList: api.node.v1beta1.RuntimeClassList
  policy/v1:
    PodDisruptionBudget: api.policy.v1.PodDisruptionBudget
    PodDisruptionBudgetList: api.policy.v1.PodDisruptionBudgetList
  policy/v1beta1:
    Eviction: api.policy.v1beta1.Eviction
    PodDisruptionBudget: api.policy.v1beta1.PodDisruptionBudget
    PodDisruptionBudgetList: api.policy.v1beta1.PodDisruptionBudgetList
    PodSecurityPolicy: api.policy.v1beta1.PodSecurityPolicy
    PodSecurityPolicyList: api.policy.v1beta1.PodSecurityPolicyList
  rbac.authorization.k8s.io/v1:
    ClusterRole: api.rbac.v1.ClusterRole
    ClusterRoleBinding: api.rbac.v1.ClusterRoleBinding
    ClusterRoleBindingList: api.rbac.v1.ClusterRoleBindingList
    ClusterRoleList: api.rbac.v1.ClusterRoleList
    Role: api.rbac.v1.Role
    RoleBinding: api.rbac.v1.RoleBinding
    RoleBindingList: api.rbac.v1.RoleBindingList
    RoleList: api.rbac.v1.RoleList
  rbac.authorization.k8s.io/v1beta1:
    ClusterRole: api.rbac.v1beta1.ClusterRole
    ClusterRoleBinding: api.rbac.v1beta1.ClusterRoleBinding
    ClusterRoleBindingList: api.rbac.v1beta1.ClusterRoleBindingList
    ClusterRoleList: api.rbac.v1beta1.ClusterRoleList
    Role: api.rbac.v1beta1.Role
    RoleBinding: api.rbac.v1beta1.RoleBinding
    RoleBindingList: api.rbac.v1beta1.RoleBindingList
    RoleList: api.rbac.v1beta1.RoleList
  scheduling.k8s.io/v1:
    PriorityClass: api.scheduling.v1.PriorityClass
    PriorityClassList: api.scheduling.v1.PriorityClassList
  scheduling.k8s.io/v1beta1:
    PriorityClass: api.scheduling.v1beta1.PriorityClass
    PriorityClassList: api.scheduling.v1beta1.PriorityClassList
  storage.k8s.io/v1:
    CSIDriver: api.storage.v1.CSIDriver
    CSIDriverList: api.storage.v1.CSIDriverList
    CSINode: api.storage.v1.CSINode
    CSINodeList: api.storage.v1.CSINodeList
    StorageClass: api.storage.v1.StorageClass
    StorageClassList: api.storage.v1.StorageClassList
    VolumeAttachment: api.storage.v1.VolumeAttachment
    VolumeAttachmentList: api.storage.v1.VolumeAttachmentList
  storage.k8s.io/v1beta1:
    CSIDriver: api.storage.v1beta1.CSIDriver
    CSIDriverList: api.storage.v1beta1.CSIDriverList
    CSINode: api.storage.v1beta1.CSINode
    CSINodeList: api.storage.v1beta1.CSINodeList
    CSIStorageCapacity: api.storage.v1beta1.CSIStorageCapacity
    CSIStorageCapacityList: api.storage.v1beta1.CSIStorageCapacityList
    StorageClass: api.storage.v1beta1.StorageClass
    StorageClassList: api.storage.v1beta1.StorageClassList
    VolumeAttachment: api.storage.v1beta1.VolumeAttachment
    VolumeAttachmentList: api.storage.v1beta1.VolumeAttachmentList
  v1:
    Binding: api.core.v1.Binding
    ComponentStatus: api.core.v1.ComponentStatus
    ComponentStatusList: api.core.v1.ComponentStatusList
    ConfigMap: api.core.v1.ConfigMap
    ConfigMapList: api.core.v1.ConfigMapList
    Endpoints: api.core.v1.Endpoints
    EndpointsList: api.core.v1.EndpointsList
    Event: api.core.v1.Event
    EventList: api.core.v1.EventList
    LimitRange: api.core.v1.LimitRange
    LimitRangeList: api.core.v1.LimitRangeList
    Namespace: api.core.v1.Namespace
    NamespaceList: api.core.v1.NamespaceList
    Node: api.core.v1.Node
    NodeList: api.core.v1.NodeList
    PersistentVolume: api.core.v1.PersistentVolume
    PersistentVolumeClaim: api.core.v1.PersistentVolumeClaim
    PersistentVolumeClaimList: api.core.v1.PersistentVolumeClaimList
    PersistentVolumeList: api.core.v1.PersistentVolumeList
    Pod: api.core.v1.Pod
    PodList: api.core.v1.PodList
    PodTemplate: api.core.v1.PodTemplate
    PodTemplateList: api.core.v1.PodTemplateList
    ReplicationController: api.core.v1.ReplicationController
    ReplicationControllerList: api.core.v1.ReplicationControllerList
    ResourceQuota: api.core.v1.ResourceQuota
    ResourceQuotaList: api.core.v1.ResourceQuotaList
    Secret: api.core.v1.Secret
    SecretList: api.core.v1.SecretList
    Service: api.core.v1.Service
    ServiceAccount: api.core.v1.ServiceAccount
    ServiceAccountList: api.core.v1.ServiceAccountList
    ServiceList: api.core.v1.ServiceList
    Status: apimachinery.pkg.apis.meta.v1.Status
types:
  api.admissionregistration.v1.MutatingWebhookConfiguration:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    webhooks: {keys: [name]}
  api.admissionregistration.v1.ValidatingWebhookConfiguration:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    webhooks: {keys: [name]}
  api.admissionregistration.v1beta1.MutatingWebhookConfiguration:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    webhooks: {keys: [name]}
  api.admissionregistration.v1beta1.ValidatingWebhookConfiguration:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    webhooks: {keys: [name]}
  api.apps.v1.ControllerRevision:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.apps.v1.DaemonSet:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.apps.v1.DaemonSetSpec}
    status: {type: api.apps.v1.DaemonSetStatus}
  api.apps.v1.DaemonSetSpec:
    template: {type: api.core.v1.PodTemplateSpec}
  api.apps.v1.DaemonSetStatus:
    conditions: {keys: [type]}
  api.apps.v1.Deployment:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.apps.v1.DeploymentSpec}
    status: {type: api.apps.v1.DeploymentStatus}
  api.apps.v1.DeploymentSpec:
    template: {type: api.core.v1.PodTemplateSpec}
  api.apps.v1.DeploymentStatus:
    conditions: {keys: [type]}
  api.apps.v1.Kustomization:
    configMapGenerator: {keys: [name]}
    secretGenerator: {keys: [name]}
  api.apps.v1.ReplicaSet:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.apps.v1.ReplicaSetSpec}
    status: {type: api.apps.v1.ReplicaSetStatus}
  api.apps.v1.ReplicaSetSpec:
    template: {type: api.core.v1.PodTemplateSpec}
  api.apps.v1.ReplicaSetStatus:
    conditions: {keys: [type]}
  api.apps.v1.StatefulSet:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.apps.v1.StatefulSetSpec}
    status: {type: api.apps.v1.StatefulSetStatus}
  api.apps.v1.StatefulSetSpec:
    template: {type: api.core.v1.PodTemplateSpec}
  api.apps.v1.StatefulSetStatus:
    conditions: {keys: [type]}
  api.authentication.v1.TokenRequest:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.authentication.v1.TokenReview:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.authentication.v1beta1.TokenReview:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.authorization.v1.LocalSubjectAccessReview:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.authorization.v1.SelfSubjectAccessReview:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.authorization.v1.SelfSubjectRulesReview:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.authorization.v1.SubjectAccessReview:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.authorization.v1beta1.LocalSubjectAccessReview:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.authorization.v1beta1.SelfSubjectAccessReview:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.authorization.v1beta1.SelfSubjectRulesReview:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.authorization.v1beta1.SubjectAccessReview:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.autoscaling.v1.HorizontalPodAutoscaler:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.autoscaling.v1.Scale:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.autoscaling.v2beta1.HorizontalPodAutoscaler:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.autoscaling.v2beta2.HorizontalPodAutoscaler:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.batch.v1.CronJob:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.batch.v1.CronJobSpec}
  api.batch.v1.CronJobSpec:
    jobTemplate: {type: api.batch.v1.JobTemplateSpec}
  api.batch.v1.Job:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.batch.v1.JobSpec}
    status: {type: api.batch.v1.JobStatus}
  api.batch.v1.JobSpec:
    template: {type: api.core.v1.PodTemplateSpec}
  api.batch.v1.JobStatus:
    conditions: {keys: [type]}
  api.batch.v1.JobTemplateSpec:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.batch.v1.JobSpec}
  api.batch.v1beta1.CronJob:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.batch.v1beta1.CronJobSpec}
  api.batch.v1beta1.CronJobSpec:
    jobTemplate: {type: api.batch.v1beta1.JobTemplateSpec}
  api.batch.v1beta1.JobTemplateSpec:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.batch.v1.JobSpec}
  api.certificates.v1.CertificateSigningRequest:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.certificates.v1beta1.CertificateSigningRequest:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.coordination.v1.Lease:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.coordination.v1beta1.Lease:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.core.v1.Binding:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.core.v1.ComponentStatus:
    conditions: {keys: [type]}
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.core.v1.ConfigMap:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.core.v1.Container:
    env: {keys: [name]}
    ports: {keys: [containerPort, protocol]}
    volumeDevices: {keys: [devicePath]}
    volumeMounts: {keys: [mountPath]}
  api.core.v1.Endpoints:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.core.v1.EphemeralContainer:
    env: {keys: [name]}
    volumeDevices: {keys: [devicePath]}
    volumeMounts: {keys: [mountPath]}
  api.core.v1.EphemeralVolumeSource:
    volumeClaimTemplate: {type: api.core.v1.PersistentVolumeClaimTemplate}
  api.core.v1.Event:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.core.v1.LimitRange:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.core.v1.Namespace:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    status: {type: api.core.v1.NamespaceStatus}
  api.core.v1.NamespaceStatus:
    conditions: {keys: [type]}
  api.core.v1.Node:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.core.v1.NodeSpec}
    status: {type: api.core.v1.NodeStatus}
  api.core.v1.NodeSpec:
    podCIDRs: {keys: []}
  api.core.v1.NodeStatus:
    addresses: {keys: [type]}
    conditions: {keys: [type]}
  api.core.v1.PersistentVolume:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.core.v1.PersistentVolumeClaim:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    status: {type: api.core.v1.PersistentVolumeClaimStatus}
  api.core.v1.PersistentVolumeClaimStatus:
    conditions: {keys: [type]}
  api.core.v1.PersistentVolumeClaimTemplate:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.core.v1.Pod:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.core.v1.PodSpec}
    status: {type: api.core.v1.PodStatus}
  api.core.v1.PodSpec:
    containers: {keys: [name], type: api.core.v1.Container}
    ephemeralContainers: {keys: [name], type: api.core.v1.EphemeralContainer}
    hostAliases: {keys: [ip]}
    imagePullSecrets: {keys: [name]}
    initContainers: {keys: [name], type: api.core.v1.Container}
    topologySpreadConstraints: {keys: [topologyKey, whenUnsatisfiable]}
    volumes: {keys: [name], type: api.core.v1.Volume}
  api.core.v1.PodStatus:
    conditions: {keys: [type]}
    podIPs: {keys: [ip]}
  api.core.v1.PodTemplate:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    template: {type: api.core.v1.PodTemplateSpec}
  api.core.v1.PodTemplateSpec:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.core.v1.PodSpec}
  api.core.v1.ReplicationController:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.core.v1.ReplicationControllerSpec}
    status: {type: api.core.v1.ReplicationControllerStatus}
  api.core.v1.ReplicationControllerSpec:
    template: {type: api.core.v1.PodTemplateSpec}
  api.core.v1.ReplicationControllerStatus:
    conditions: {keys: [type]}
  api.core.v1.ResourceQuota:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.core.v1.Secret:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.core.v1.Service:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.core.v1.ServiceSpec}
    status: {type: api.core.v1.ServiceStatus}
  api.core.v1.ServiceAccount:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    secrets: {keys: [name]}
  api.core.v1.ServiceSpec:
    ports: {keys: [port, protocol]}
  api.core.v1.ServiceStatus:
    conditions: {keys: [type]}
  api.core.v1.Volume:
    ephemeral: {type: api.core.v1.EphemeralVolumeSource}
  api.discovery.v1.EndpointSlice:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.discovery.v1beta1.EndpointSlice:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.events.v1.Event:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.events.v1beta1.Event:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.extensions.v1beta1.Ingress:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.flowcontrol.v1beta1.FlowSchema:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.flowcontrol.v1beta1.PriorityLevelConfiguration:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.networking.v1.Ingress:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.networking.v1.IngressClass:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.networking.v1.NetworkPolicy:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.networking.v1beta1.Ingress:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.networking.v1beta1.IngressClass:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.node.v1.RuntimeClass:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.node.v1beta1.RuntimeClass:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.policy.v1.PodDisruptionBudget:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    status: {type: api.policy.v1.PodDisruptionBudgetStatus}
  api.policy.v1.PodDisruptionBudgetStatus:
    conditions: {keys: [type]}
  api.policy.v1beta1.Eviction:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.policy.v1beta1.PodDisruptionBudget:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    status: {type: api.policy.v1beta1.PodDisruptionBudgetStatus}
  api.policy.v1beta1.PodDisruptionBudgetStatus:
    conditions: {keys: [type]}
  api.policy.v1beta1.PodSecurityPolicy:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.rbac.v1.ClusterRole:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.rbac.v1.ClusterRoleBinding:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.rbac.v1.Role:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.rbac.v1.RoleBinding:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.rbac.v1beta1.ClusterRole:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.rbac.v1beta1.ClusterRoleBinding:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.rbac.v1beta1.Role:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.rbac.v1beta1.RoleBinding:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.scheduling.v1.PriorityClass:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.scheduling.v1beta1.PriorityClass:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.storage.v1.CSIDriver:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.storage.v1.CSINode:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.storage.v1.CSINodeSpec}
  api.storage.v1.CSINodeSpec:
    drivers: {keys: [name]}
  api.storage.v1.StorageClass:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.storage.v1.VolumeAttachment:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.storage.v1beta1.CSIDriver:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.storage.v1beta1.CSINode:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    spec: {type: api.storage.v1beta1.CSINodeSpec}
  api.storage.v1beta1.CSINodeSpec:
    drivers: {keys: [name]}
  api.storage.v1beta1.CSIStorageCapacity:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.storage.v1beta1.StorageClass:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  api.storage.v1beta1.VolumeAttachment:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  apiextensions-apiserver.pkg.apis.apiextensions.v1.CustomResourceDefinition:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  apiextensions-apiserver.pkg.apis.apiextensions.v1beta1.CustomResourceDefinition:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
  apimachinery.pkg.apis.meta.v1.ObjectMeta:
    finalizers: {keys: []}
    ownerReferences: {keys: [uid]}
  kube-aggregator.pkg.apis.apiregistration.v1.APIService:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    status: {type: kube-aggregator.pkg.apis.apiregistration.v1.APIServiceStatus}
  kube-aggregator.pkg.apis.apiregistration.v1.APIServiceStatus:
    conditions: {keys: [type]}
  kube-aggregator.pkg.apis.apiregistration.v1beta1.APIService:
    metadata: {type: apimachinery.pkg.apis.meta.v1.ObjectMeta}
    status: {type: kube-aggregator.pkg.apis.apiregistration.v1beta1.APIServiceStatus}
  kube-aggregator.pkg.apis.apiregistration.v1beta1.APIServiceStatus:
    conditions: {keys: [type]}
