package kubefleet

import (
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// The placement API of KubeFleet v0.3. The tags hold what its schema enforces.

type placementSpec struct {
	decode.Node
	ResourceSelectors    []resourceSelector `field:"resourceSelectors,required" min:"1" max:"100"`
	Policy               policy             `field:"policy"`
	Strategy             strategy           `field:"strategy"`
	RevisionHistoryLimit int32              `field:"revisionHistoryLimit" min:"1" max:"1000"`
	StatusReportingScope string             `field:"statusReportingScope" oneof:"ClusterScopeOnly NamespaceAccessible"`
}

// optionalEnums are the fields of a placement in which "" counts as absent.
var optionalEnums = []string{
	"selectionScope", "placementType", "whenUnsatisfiable", "operator", "effect", "type", "statusReportingScope",
	"whenToTakeOver", "whenToApply", "comparisonOption", "propagationPolicy", "destination",
}

type resourceSelector struct {
	decode.Node
	Group          string                  `field:"group,required,empty"`
	Version        string                  `field:"version,required"`
	Kind           string                  `field:"kind,required"`
	Name           string                  `field:"name"`
	LabelSelector  *schedule.LabelSelector `field:"labelSelector"`
	SelectionScope string                  `field:"selectionScope" oneof:"NamespaceWithResources NamespaceOnly NamespaceWithResourceSelectors" default:"NamespaceWithResources"`
}

const (
	withResources = "NamespaceWithResources"
	withSelectors = "NamespaceWithResourceSelectors"
)

func (s resourceSelector) isNamespace() bool { return s.Group == "" && s.Kind == "Namespace" }

type policy struct {
	decode.Node
	Type             string   `field:"placementType" oneof:"PickAll PickN PickFixed" default:"PickAll"`
	ClusterNames     []string `field:"clusterNames" max:"100"`
	NumberOfClusters *int32   `field:"numberOfClusters" min:"0"`
	Affinity         struct {
		Cluster clusterAffinity `field:"clusterAffinity"`
	} `field:"affinity"`
	Spread      []spreadConstraint `field:"topologySpreadConstraints"`
	Tolerations []toleration       `field:"tolerations" max:"100"`
}

const (
	pickAll   = "PickAll"
	pickN     = "PickN"
	pickFixed = "PickFixed"
)

type clusterAffinity struct {
	decode.Node
	Required  clusterSelector `field:"requiredDuringSchedulingIgnoredDuringExecution"`
	Preferred []preference    `field:"preferredDuringSchedulingIgnoredDuringExecution"`
}

type clusterSelector struct {
	decode.Node
	Terms []term `field:"clusterSelectorTerms" max:"10"`
}

type preference struct {
	decode.Node
	Weight int32 `field:"weight,required" min:"-100" max:"100"`
	Term   term  `field:"preference,required"`
}

type term struct {
	decode.Node
	LabelSelector    *schedule.LabelSelector `field:"labelSelector"`
	PropertySelector struct {
		Expressions []propertyTest `field:"matchExpressions"`
	} `field:"propertySelector"`
	PropertySorter *propertySorter `field:"propertySorter"`

	labels *schedule.Selector // LabelSelector, parsed
}

type propertyTest struct {
	decode.Node
	Name     string   `field:"name,required"`
	Operator string   `field:"operator,required"`
	Values   []string `field:"values,required"`
}

type propertySorter struct {
	decode.Node
	Name  string `field:"name,required"`
	Order string `field:"sortOrder,required" oneof:"Ascending Descending"`
}

type spreadConstraint struct {
	decode.Node
	MaxSkew           int32  `field:"maxSkew" min:"1" default:"1"`
	TopologyKey       string `field:"topologyKey,required,empty"`
	WhenUnsatisfiable string `field:"whenUnsatisfiable" oneof:"DoNotSchedule ScheduleAnyway" default:"DoNotSchedule"`
}

type toleration struct {
	decode.Node
	Key      string `field:"key"`
	Operator string `field:"operator" oneof:"Equal Exists" default:"Equal"`
	Value    string `field:"value"`
	Effect   string `field:"effect" oneof:"NoSchedule"`
}

type strategy struct {
	decode.Node
	Type          string `field:"type" oneof:"RollingUpdate External" default:"RollingUpdate"`
	RollingUpdate struct {
		decode.Node
		MaxUnavailable *model.Value `field:"maxUnavailable"`
		MaxSurge       *model.Value `field:"maxSurge"`
		PeriodSeconds  int32        `field:"unavailablePeriodSeconds" min:"0" default:"60"`
	} `field:"rollingUpdate"`
	Apply  applyStrategy `field:"applyStrategy"`
	Delete struct {
		PropagationPolicy string `field:"propagationPolicy" oneof:"Delete Abandon"`
	} `field:"deleteStrategy"`
	ReportBack struct {
		Type        string `field:"type" oneof:"Disabled Mirror"`
		Destination string `field:"destination" oneof:"OriginalResource WorkAPI"`
	} `field:"reportBackStrategy"`
}

type applyStrategy struct {
	decode.Node
	Type             string `field:"type" oneof:"ClientSideApply ServerSideApply ReportDiff" default:"ClientSideApply"`
	WhenToTakeOver   string `field:"whenToTakeOver" oneof:"Always IfNoDiff Never" default:"Always"`
	WhenToApply      string `field:"whenToApply" oneof:"Always IfNotDrifted" default:"Always"`
	AllowCoOwnership bool   `field:"allowCoOwnership"`
	ServerSideApply  struct {
		Force bool `field:"force"`
	} `field:"serverSideApplyConfig"`
	// Azure's article writes the values in lower case, and the key once in the plural.
	Comparison       string `field:"comparisonOption" oneof:"PartialComparison FullComparison partialComparison fullComparison"`
	ComparisonPlural string `field:"comparisonOptions" oneof:"PartialComparison FullComparison partialComparison fullComparison"`
}

// overrideSpec is what the two kinds of override share.
type overrideSpec struct {
	decode.Node
	Placement *struct {
		decode.Node
		Name  string `field:"name,required"`
		Scope string `field:"scope" oneof:"Cluster Namespaced" default:"Cluster"`
	} `field:"placement"`
	Policy struct {
		Rules []overrideRule `field:"overrideRules,required" min:"1" max:"20"`
	} `field:"policy,required"`
}

type clusterOverrideSpec struct {
	overrideSpec
	Selectors []resourceSelector `field:"clusterResourceSelectors,required" min:"1" max:"20"`
}

type resourceOverrideSpec struct {
	overrideSpec
	Selectors []struct {
		decode.Node
		Group   string `field:"group,required,empty"`
		Version string `field:"version,required"`
		Kind    string `field:"kind,required"`
		Name    string `field:"name,required"`
	} `field:"resourceSelectors,required" min:"1" max:"20"`
}

type overrideRule struct {
	decode.Node
	ClusterSelector *clusterSelector `field:"clusterSelector"`
	Type            string           `field:"overrideType" oneof:"JSONPatch Delete" default:"JSONPatch"`
	Patches         []jsonPatch      `field:"jsonPatchOverrides" max:"20"`
}

type jsonPatch struct {
	decode.Node
	Op    string       `field:"op,required" oneof:"add remove replace"`
	Path  string       `field:"path,required"`
	Value *model.Value `field:"value"`
}
