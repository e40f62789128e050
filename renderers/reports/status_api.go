package reports

import "github.com/fleetc/fleetc/model"

// The types of this file are what `fleetc status -o json` prints. They follow
// KubeFleet's PlacementStatus, and fleetc's additions come last in each.

type statusItem struct {
	APIVersion string          `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Metadata   namespacedName  `json:"metadata"`
	Status     placementStatus `json:"status"`
}

type namespacedName struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
}

type placementStatus struct {
	Conditions        []statusCondition `json:"conditions"`
	SelectedResources []statusResource  `json:"selectedResources,omitempty"`
	PlacementStatuses []clusterStatus   `json:"placementStatuses,omitempty"`

	Holds   []statusHold    `json:"holds,omitempty"`
	Runs    []statusRun     `json:"runs,omitempty"`
	NotBack []statusAbsence `json:"notBack,omitempty"`
}

type statusAbsence struct {
	Object   jsonID   `json:"object"`
	Clusters []string `json:"clusters"`
}

type statusCondition struct {
	Type               string `json:"type"`
	Status             string `json:"status"`
	Reason             string `json:"reason"`
	Message            string `json:"message,omitempty"`
	LastTransitionTime string `json:"lastTransitionTime,omitempty"`
}

type statusResource struct {
	Group   string `json:"group,omitempty"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
	namespacedName
	Envelope *statusEnvelope `json:"envelope,omitempty"`
}

type statusEnvelope struct {
	namespacedName
	Type string `json:"type"`
}

type clusterStatus struct {
	ClusterName      string            `json:"clusterName,omitempty"`
	Conditions       []statusCondition `json:"conditions"`
	ClusterOverrides []string          `json:"applicableClusterResourceOverrides,omitempty"`
	Overrides        []namespacedName  `json:"applicableResourceOverrides,omitempty"`
	Failed           []failedResource  `json:"failedPlacements,omitempty"`
	Diffed           []diffedResource  `json:"diffedPlacements,omitempty"`
	Drifted          []driftedResource `json:"driftedPlacements,omitempty"`

	State     model.StandingState `json:"state,omitempty"`
	Live      bool                `json:"live,omitempty"`
	Replicas  *int64              `json:"replicas,omitempty"`
	Units     []string            `json:"units,omitempty"`
	Leftovers []statusLeftover    `json:"leftovers,omitempty"`
}

type statusLeftover struct {
	statusResource
	Manager string        `json:"manager"`
	Fields  []statusField `json:"fields"`
}

type statusField struct {
	Field string `json:"field"`
	Path  string `json:"path"`
}

type failedResource struct {
	statusResource
	Condition statusCondition `json:"condition"`
}

type diffedResource struct {
	statusResource
	ObservationTime string        `json:"observationTime,omitempty"`
	Diffs           []patchDetail `json:"observedDiffs"`
}

type driftedResource struct {
	statusResource
	ObservationTime string        `json:"observationTime,omitempty"`
	Drifts          []patchDetail `json:"observedDrifts"`
}

type patchDetail struct {
	Path   string `json:"path"`
	Source string `json:"valueInHub,omitempty"`
	Live   string `json:"valueInMember,omitempty"`
}

type statusHold struct {
	Reason   model.HoldReason `json:"reason"`
	WaitsFor string           `json:"waitsFor"`
	Until    string           `json:"until,omitempty"`
	Clusters []string         `json:"clusters"`
}

type statusRun struct {
	Kind string `json:"kind"`
	namespacedName
	State    model.RunState `json:"state"`
	Message  string         `json:"message,omitempty"`
	Stages   []statusStage  `json:"stages,omitempty"`
	Approval string         `json:"approval,omitempty"`
}

type statusStage struct {
	Name     string   `json:"name"`
	Clusters []string `json:"clusters,omitempty"`
	Started  []string `json:"started,omitempty"`
	Finished []string `json:"finished,omitempty"`
}
