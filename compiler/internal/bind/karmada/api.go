package karmada

import (
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// The policy API of Karmada v1.18. The tags hold what its schema enforces. Fields
// marked "ACK One" are refused under Karmada's own group.

type propagationSpec struct {
	decode.Node
	ResourceSelectors  []resourceSelector `field:"resourceSelectors"`
	Placement          placementSpec      `field:"placement"`
	Priority           int32              `field:"priority"`
	Preemption         string             `field:"preemption" oneof:"Always Never"`
	PropagateDeps      bool               `field:"propagateDeps"`
	DependentOverrides []string           `field:"dependentOverrides"`
	SchedulerName      string             `field:"schedulerName"`
	Activation         string             `field:"activationPreference" oneof:"Lazy"`
	ConflictResolution string             `field:"conflictResolution" oneof:"Abort Overwrite"`
	Preserve           *bool              `field:"preserveResourcesOnDeletion"`
	Suspension         suspension         `field:"suspension"`
	Failover           failoverSpec       `field:"failover"`
	Association        bool               `field:"association"`
	SchedulePriority   *model.Value       `field:"schedulePriority"`
	AutoScaling        struct {           // ACK One
		ECSProvision bool `field:"ecsProvision"`
	} `field:"autoScaling"`
}

// optionalEnums are the fields of a propagation policy in which "" counts as absent.
var optionalEnums = []string{
	"preemption", "activationPreference", "conflictResolution", "purgeMode", "operator", "spreadByField",
	"replicaSchedulingType", "replicaDivisionPreference", "dynamicWeight", "customSchedulingType",
}

type resourceSelector struct {
	decode.Node
	APIVersion    string                  `field:"apiVersion,required"`
	Kind          string                  `field:"kind,required"`
	Namespace     string                  `field:"namespace"`
	Name          string                  `field:"name"`
	LabelSelector *schedule.LabelSelector `field:"labelSelector"`
}

type suspension struct {
	decode.Node
	Dispatching bool `field:"dispatching"`
	OnClusters  struct {
		decode.Node
		ClusterNames []string `field:"clusterNames"`
	} `field:"dispatchingOnClusters"`
	Scheduling bool `field:"scheduling"` // ACK One
}

type failoverSpec struct {
	Application *struct {
		decode.Node
		Conditions struct {
			TolerationSeconds int32 `field:"tolerationSeconds" min:"0" default:"300"`
		} `field:"decisionConditions,required"`
		PurgeMode         string       `field:"purgeMode" oneof:"Gracefully Directly Never Graciously Immediately" default:"Gracefully"`
		GraceSeconds      int32        `field:"gracePeriodSeconds" min:"1" default:"600"`
		StatePreservation *model.Value `field:"statePreservation"`
	} `field:"application"`
	Cluster struct {
		PurgeMode         string       `field:"purgeMode" oneof:"Gracefully Directly" default:"Gracefully"`
		StatePreservation *model.Value `field:"statePreservation"`
	} `field:"cluster"`
}

type placementSpec struct {
	decode.Node
	Affinity          *schedule.Affinity `field:"clusterAffinity"`
	Terms             []term             `field:"clusterAffinities"`
	Tolerations       []toleration       `field:"clusterTolerations"`
	Spread            []spreadConstraint `field:"spreadConstraints"`
	ReplicaScheduling *replicaScheduling `field:"replicaScheduling"`
	WorkloadAffinity  *model.Value       `field:"workloadAffinity"`
}

type namedAffinity struct {
	schedule.Affinity
	Name string `field:"affinityName,required"`
}

type term struct {
	namedAffinity
	Overflow []namedAffinity `field:"overflowAffinities"`
}

// A target is the affinity of a weight or a rule. ACK One's tables wrap it in
// clusterAffinity.
type target struct {
	schedule.Affinity
	Wrapped *schedule.Affinity `field:"clusterAffinity"`
}

type toleration struct {
	decode.Node
	Key      string `field:"key"`
	Operator string `field:"operator" oneof:"Equal Exists" default:"Equal"`
	Value    string `field:"value"`
	Effect   string `field:"effect"`
	Seconds  *int64 `field:"tolerationSeconds"`
}

type spreadConstraint struct {
	decode.Node
	Field     string `field:"spreadByField" oneof:"cluster region zone provider"`
	Label     string `field:"spreadByLabel"`
	MinGroups int32  `field:"minGroups" min:"0"`
	MaxGroups int32  `field:"maxGroups" min:"0"`
}

type replicaScheduling struct {
	decode.Node
	Type       string `field:"replicaSchedulingType" oneof:"Duplicated Divided" default:"Divided"`
	Preference string `field:"replicaDivisionPreference"`
	Weights    *struct {
		Static  []staticWeight `field:"staticWeightList"`
		Dynamic string         `field:"dynamicWeight" oneof:"AvailableReplicas"`
	} `field:"weightPreference"`
	Custom string `field:"customSchedulingType" oneof:"Gang"` // ACK One
}

type staticWeight struct {
	decode.Node
	Target   *target            `field:"targetCluster"`
	Affinity *schedule.Affinity `field:"clusterAffinity"` // ACK One
	Weight   int64              `field:"weight,required" min:"1"`
}

type overrideSpec struct {
	overrideRule                         // the older form: one rule at the top
	ResourceSelectors []resourceSelector `field:"resourceSelectors"`
	Rules             []overrideRule     `field:"overrideRules"`
}

type overrideRule struct {
	decode.Node
	Target     *target            `field:"targetCluster"`
	Affinity   *schedule.Affinity `field:"clusterAffinity"` // ACK One
	Overriders overriders         `field:"overriders"`
}

// overriders run in this order, however they are written.
type overriders struct {
	Image       []imageOverrider    `field:"imageOverrider"`
	Command     []listOverrider     `field:"commandOverrider"`
	Args        []listOverrider     `field:"argsOverrider"`
	Labels      []metadataOverrider `field:"labelsOverrider"`
	Annotations []metadataOverrider `field:"annotationsOverrider"`
	Field       []fieldOverrider    `field:"fieldOverrider"`
	Plaintext   []plaintext         `field:"plaintext"`
}

type imageOverrider struct {
	decode.Node
	Component string `field:"component,required" oneof:"Registry Repository Tag"`
	Operator  string `field:"operator,required" oneof:"add remove replace"`
	Value     string `field:"value"`
	Predicate *struct {
		Path string `field:"path,required"`
	} `field:"predicate"`
}

type listOverrider struct {
	decode.Node
	ContainerName string   `field:"containerName,required"`
	Operator      string   `field:"operator,required" oneof:"add remove"`
	Items         []string `field:"value"`
}

type metadataOverrider struct {
	decode.Node
	Operator string            `field:"operator,required" oneof:"add remove replace"`
	Entries  map[string]string `field:"value,required"`
}

type fieldOverrider struct {
	decode.Node
	Path string     `field:"fieldPath,required"`
	JSON []subPatch `field:"json"`
	YAML []subPatch `field:"yaml"`
}

type subPatch struct {
	decode.Node
	Path     string       `field:"subPath,required,empty"`
	Operator string       `field:"operator,required" oneof:"add remove replace"`
	Value    *model.Value `field:"value"`
}

type plaintext struct {
	decode.Node
	Path     string       `field:"path,required,empty"`
	Operator string       `field:"operator,required" oneof:"add remove replace"`
	Value    *model.Value `field:"value"`
}
