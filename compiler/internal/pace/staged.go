package pace

import (
	"fmt"
	"time"

	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// stage takes the active run as far as it can go, and holds every cluster that it
// has not reached. Without a run, nothing moves.
func (s *step) stage(active *run) {
	s.paced = true
	changing := s.changing().Minus(s.Previous.HandedOver)
	hold := model.Hold{Clusters: changing, Reason: model.HeldStaged, WaitsFor: "a staged update run in the state Run"}
	if active != nil {
		hold.WaitsFor, hold.Until = s.advance(active, changing)
		for _, stage := range active.record.Stages {
			hold.Clusters = hold.Clusters.Minus(stage.Started)
		}
		active.status.Message = hold.WaitsFor
		if hold.WaitsFor == "" {
			hold.Clusters = nil // the last stage removes the clusters that are leaving
			active.end(succeeded)
		}
		active.describe()
		if active.status.State == model.RunStopped {
			hold.WaitsFor = "the run " + active.spec.Name + " to be set to Run again"
		}
	}
	s.holdBack(hold)
}

// advance returns what the run waits for, or "" when all its stages are through.
func (s *step) advance(r *run, changing model.ClusterSet) (waitsFor string, until time.Time) {
	running := r.spec.State == "Run"
	for i := range r.record.Stages {
		stage := &r.record.Stages[i]
		r.status.State = model.RunWaiting
		waitsFor = r.approval(&stage.ApproveBefore, "before", stage.Name)
		if waitsFor != "" {
			return waitsFor, until
		}
		waitsFor = s.update(stage, running, changing)
		if waitsFor != "" {
			r.status.State = model.RunProgressing
			return waitsFor, until
		}
		waitsFor = r.approval(&stage.ApproveAfter, "after", stage.Name)
		until = s.timedWait(stage)
		if !until.IsZero() && waitsFor == "" {
			waitsFor = "the timed wait after the stage " + stage.Name
		}
		if waitsFor != "" {
			return waitsFor, until
		}
	}
	if !running {
		return "its state to be set to Run", until
	}
	return "", until
}

// approval clears a task that has been approved, which cannot be taken back.
func (r *run) approval(pending *bool, when, stage string) (waitsFor string) {
	if !*pending {
		return ""
	}
	approved, name, document := r.spec.Approval(when, stage)
	if approved {
		*pending = false
		return ""
	}
	r.status.Approval = document
	return "the approval " + name
}

// timedWait returns when the stage's timer ends, or zero if it has.
func (s *step) timedWait(stage *lock.Stage) time.Time {
	if stage.WaitSeconds == 0 {
		return time.Time{}
	}
	if stage.WaitingSince.IsZero() {
		stage.WaitingSince = s.in.Now
	}
	end := stage.WaitingSince.Add(time.Duration(stage.WaitSeconds) * time.Second)
	if s.in.Now.Before(end) {
		return end
	}
	stage.WaitSeconds = 0
	stage.WaitingSince = time.Time{}
	return time.Time{}
}

// update keeps up to MaxConcurrency clusters of the stage in progress, in order. A
// cluster that does not become available keeps its slot.
func (s *step) update(stage *lock.Stage, mayStart bool, changing model.ClusterSet) (waitsFor string) {
	var busy []string
	for _, c := range stage.Order {
		if stage.Finished.Has(c) || !stage.Started.Has(c) && (!mayStart || len(busy) >= stage.MaxConcurrency) {
			continue
		}
		stage.Started = stage.Started.Union(model.ClusterSet{c})
		if reason := s.unfinished(c, changing); reason != "" {
			busy = append(busy, fmt.Sprintf("%s (%s)", c.Name, reason))
		} else {
			stage.Finished = stage.Finished.Union(model.ClusterSet{c})
		}
	}
	switch {
	case len(busy) > 0:
		return fmt.Sprintf("%s to be available in the stage %s", words.Some(busy), stage.Name)
	case len(stage.Finished) < len(stage.Order):
		return "its state to be set to Run"
	default:
		return ""
	}
}

// unfinished says why a cluster that has had its turn is not done, or returns "".
func (s *step) unfinished(c *model.Cluster, changing model.ClusterSet) string {
	switch {
	case changing.Has(c):
		return "it gets the change in this render"
	case s.Placement.ReportOnly && s.in.Observed.Dump(c) != nil:
		return ""
	case s.held.Has(c):
		return "no current dump covers it"
	case s.refused.Has(c):
		return "an object there is not taken over"
	default:
		return s.in.Observed.Health(s.Previous, c).Reason
	}
}
