package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// The statuses of a condition.
const (
	conditionTrue    = "True"
	conditionFalse   = "False"
	conditionUnknown = "Unknown"
)

// overrideRevision ends the name of an override's snapshot. There is only ever one.
const overrideRevision = "-0"

// An itemBuilder words one placement as KubeFleet would.
type itemBuilder struct {
	placementView
	now       string
	envelopes map[model.ID]*statusEnvelope // by the object inside
}

func newStatusItem(plan *model.Plan, p placementView, opts StatusOptions) statusItem {
	b := itemBuilder{placementView: p, now: stampOf(opts.Now), envelopes: map[model.ID]*statusEnvelope{}}
	status := placementStatus{SelectedResources: b.selected(plan), Runs: b.runs()}
	for _, cell := range p.standings {
		if cell.Target {
			status.PlacementStatuses = append(status.PlacementStatuses, b.cluster(cell))
		}
	}
	status.Conditions = b.conditions(status.PlacementStatuses)
	_, sentences := shortfalls(p.placement)
	for _, sentence := range sentences {
		failed := b.condition("Scheduled", conditionFalse, "ScheduleFailed", sentence)
		status.PlacementStatuses = append(status.PlacementStatuses, clusterStatus{Conditions: []statusCondition{failed}})
	}
	for _, h := range p.holds {
		status.Holds = append(status.Holds, statusHold{h.Reason, h.WaitsFor, stampOf(h.Until), h.Clusters.Names()})
	}
	for _, a := range p.absences {
		status.NotBack = append(status.NotBack, statusAbsence{jsonID(a.object), a.clusters.Names()})
	}
	return statusItem{cmp.Or(p.placement.APIVersion, apiVersion), p.placement.Kind, namespacedName{p.placement.Name, p.placement.Namespace}, status}
}

func (b itemBuilder) condition(kind, status, reason, message string) statusCondition {
	return statusCondition{kind, status, reason, message, b.now}
}

func (b itemBuilder) resource(id model.ID, version string) statusResource {
	return statusResource{id.Group, version, id.Kind, namespacedName{id.Name, id.Namespace}, b.envelopes[id]}
}

// selected also notes what is inside the envelopes.
func (b itemBuilder) selected(plan *model.Plan) (resources []statusResource) {
	for _, binding := range b.placement.Bindings {
		for _, o := range distinctObjects(binding) {
			resources = append(resources, b.resource(o.ID, o.Version))
			for _, inner := range plan.Enveloped[o.ID] {
				b.envelopes[inner.ID] = &statusEnvelope{namespacedName{o.Name, o.Namespace}, o.Kind}
			}
		}
	}
	return resources
}

func (b itemBuilder) runs() (runs []statusRun) {
	for _, r := range b.placement.Runs {
		run := statusRun{
			Kind:           r.Kind,
			namespacedName: namespacedName{r.Name, r.Namespace},
			State:          r.State,
			Message:        r.Message,
			Approval:       r.Approval,
		}
		for _, s := range r.Stages {
			inTurn := model.ClusterSet(s.Clusters).Names()
			run.Stages = append(run.Stages, statusStage{s.Name, inTurn, s.Started.Names(), s.Finished.Names()})
		}
		runs = append(runs, run)
	}
	return runs
}

func (b itemBuilder) cluster(cell model.Standing) clusterStatus {
	status := clusterStatus{
		ClusterName: cell.Cluster.Name,
		Conditions:  b.clusterConditions(cell),
		State:       cell.State,
		Live:        cell.Live,
		Replicas:    totalReplicas(cell),
		Units:       b.unitsOn(cell.Cluster),
	}
	for _, id := range slices.SortedFunc(slices.Values(cell.Overrides), model.ID.Compare) {
		if id.Namespace == "" {
			status.ClusterOverrides = append(status.ClusterOverrides, id.Name+overrideRevision)
		} else {
			status.Overrides = append(status.Overrides, namespacedName{id.Name + overrideRevision, id.Namespace})
		}
	}
	for _, f := range cell.Findings {
		b.addFinding(&status, f)
	}
	for _, l := range cell.Leftovers {
		fields := mapped(l.Fields, func(f model.LeftoverField) statusField { return statusField(f) })
		status.Leftovers = append(status.Leftovers, statusLeftover{b.resource(l.Object, l.Version), l.Manager, fields})
	}
	return status
}

func (b itemBuilder) addFinding(status *clusterStatus, f model.Finding) {
	resource := b.resource(f.Object, f.Version)
	if f.Blocks() {
		condition := b.condition("Applied", conditionFalse, string(f.Reason), f.Message)
		status.Failed = append(status.Failed, failedResource{resource, condition})
	} else if f.Reason == model.NotAvailableYet {
		condition := b.condition("Available", conditionFalse, string(f.Reason), f.Message)
		status.Failed = append(status.Failed, failedResource{resource, condition})
	}
	var details []patchDetail
	for _, d := range f.Differences {
		details = append(details, patchDetail(d))
	}
	switch observed := cmp.Or(stampOf(f.Observed), b.now); {
	case details == nil:
	case f.Reason == model.FoundDrifts || f.Reason == model.AppliedWithDrift:
		status.Drifted = append(status.Drifted, driftedResource{resource, observed, details})
	default:
		status.Diffed = append(status.Diffed, diffedResource{resource, observed, details})
	}
}

// clusterConditions end, as the hub's do, with the first that is false.
func (b itemBuilder) clusterConditions(cell model.Standing) (conditions []statusCondition) {
	add := func(kind, status, reason, message string) {
		conditions = append(conditions, b.condition(kind, status, reason, message))
	}
	add("Scheduled", conditionTrue, "Scheduled", "")
	if len(cell.Holds) > 0 {
		add("RolloutStarted", conditionFalse, "RolloutNotStartedYet", "it "+describeWait(cell.Holds[0]))
		return conditions
	}
	add("RolloutStarted", conditionTrue, "RolloutStarted", "")
	if len(cell.Overrides) > 0 {
		add("Overridden", conditionTrue, "OverriddenSucceeded", "")
	} else {
		add("Overridden", conditionTrue, "NoOverrideSpecified", "")
	}
	add("WorkSynchronized", conditionTrue, "AllWorkSynced", "")
	switch state := cell.State; {
	case b.placement.ReportOnly && state == model.StandingUnknown:
		add("DiffReported", conditionUnknown, "DiffReportingPending", cell.Reason)
	case b.placement.ReportOnly:
		add("DiffReported", conditionTrue, "AllWorkHaveDiffReported", "")
	case slices.ContainsFunc(cell.Findings, model.Finding.Blocks):
		add("Applied", conditionFalse, "NotAllWorkHaveBeenApplied", "see failedPlacements")
	case state == model.StandingUnknown && cell.Applied:
		add("Applied", conditionTrue, "AllWorkHaveBeenApplied", "")
		add("Available", conditionUnknown, "ResourceAvailableUnknown", cell.Reason)
	case state == model.StandingUnknown:
		add("Applied", conditionUnknown, "ApplyPending", cell.Reason)
		add("Available", conditionUnknown, "ResourceAvailableUnknown", cell.Reason)
	case state != model.StandingAvailable:
		add("Applied", conditionTrue, "AllWorkHaveBeenApplied", "")
		add("Available", conditionFalse, "NotAllWorkAreAvailable", "see failedPlacements")
	default:
		add("Applied", conditionTrue, "AllWorkHaveBeenApplied", "")
		add("Available", conditionTrue, "AllWorkAreAvailable", "")
	}
	return conditions
}

// describeWait returns "waits for X", with the time if a timer runs.
func describeWait(h model.Hold) string {
	if h.Until.IsZero() {
		return "waits for " + h.WaitsFor
	}
	return fmt.Sprintf("waits for %s; the timer ends at %s", h.WaitsFor, stampOf(h.Until))
}

// placementReasons are the hub's reasons for the conditions that sum up the clusters'.
var placementReasons = []struct{ kind, ifTrue, ifFalse, ifUnknown string }{
	{"RolloutStarted", "RolloutStarted", "RolloutNotStartedYet", ""},
	{"Overridden", "OverriddenSucceeded", "", ""},
	{"WorkSynchronized", "WorkSynchronized", "", ""},
	{"DiffReported", "DiffReportingCompleted", "", "DiffReportingPending"},
	{"Applied", "ApplySucceeded", "ApplyFailed", "ApplyPending"},
	{"Available", "ResourceAvailable", "ResourceNotAvailableYet", "ResourceAvailableUnknown"},
}

// conditions have the names of the KubeFleet kind with the same scope, whatever the
// dialect, so that one filter reads them all.
func (b itemBuilder) conditions(clusters []clusterStatus) []statusCondition {
	prefix := "ResourcePlacement"
	if b.placement.Namespace == "" {
		prefix = "ClusterResourcePlacement"
	}
	conditions := []statusCondition{b.scheduled(prefix, len(clusters))}
	overridden := slices.ContainsFunc(clusters, func(c clusterStatus) bool {
		return len(c.Overrides)+len(c.ClusterOverrides) > 0
	})
	for _, reasons := range placementReasons {
		tally := map[string]int{}
		for _, c := range clusters {
			for _, condition := range c.Conditions {
				if condition.Type == reasons.kind {
					tally[condition.Status]++
				}
			}
		}
		summary := func(status, reason string) statusCondition {
			message := fmt.Sprintf("on %d of %s", tally[status], words.Count(len(clusters), "cluster"))
			return b.condition(prefix+reasons.kind, status, reason, message)
		}
		switch {
		case tally[conditionFalse] > 0:
			return append(conditions, summary(conditionFalse, reasons.ifFalse))
		case tally[conditionUnknown] > 0:
			conditions = append(conditions, summary(conditionUnknown, reasons.ifUnknown))
		case tally[conditionTrue] == 0:
		case reasons.kind == "Overridden" && !overridden:
			conditions = append(conditions, b.condition(prefix+reasons.kind, conditionTrue, "NoOverrideSpecified", ""))
		default:
			conditions = append(conditions, b.condition(prefix+reasons.kind, conditionTrue, reasons.ifTrue, ""))
		}
	}
	return conditions
}

func (b itemBuilder) scheduled(prefix string, clusters int) statusCondition {
	status := conditionFalse
	reason, sentences := shortfalls(b.placement)
	switch reason {
	case "":
		message := b.placement.Summary + ": " + words.Count(clusters, "cluster")
		return b.condition(prefix+"Scheduled", conditionTrue, "SchedulingPolicyFulfilled", message)
	case "SchedulePending":
		status = conditionUnknown
	}
	return b.condition(prefix+"Scheduled", status, reason, strings.Join(sentences, "; "))
}
