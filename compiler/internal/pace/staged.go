package pace

import (
	"fmt"
	"strings"
	"time"

	"github.com/fleetc/fleetc/compiler/internal/bind"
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
	s.Pace = "by a staged update run"
	if active != nil {
		s.Pace = inStages(active.record.Stages)
		hold.WaitsFor, hold.Until = s.advance(active, changing)
		hold.Clusters = changing.Minus(started(active.record)).Minus(s.returning)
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
	// If the run or the stages are dropped, the rest goes on as a rolling update.
	s.rolling = active != nil && len(hold.Clusters) > 0
	s.hold(hold)
	if active != nil && active.isRelease() {
		s.settleRelease(active)
	}
}

// inStages names the stages, with the tasks that each has yet to pass.
func inStages(stages []lock.Stage) string {
	var names []string
	for _, stage := range stages {
		var tasks []string
		if stage.ApproveBefore {
			tasks = append(tasks, "first an approval")
		}
		if stage.WaitSeconds > 0 {
			wait := (time.Duration(stage.WaitSeconds) * time.Second).String()
			tasks = append(tasks, "then a wait of "+strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(wait))
		}
		if stage.ApproveAfter {
			tasks = append(tasks, "then an approval")
		}
		name := stage.Name
		if len(tasks) > 0 {
			name += " (" + strings.Join(tasks, ", ") + ")"
		}
		names = append(names, name)
	}
	return "stage by stage, to " + words.Some(names)
}

func started(record *lock.Run) (clusters model.ClusterSet) {
	for _, stage := range record.Stages {
		clusters = clusters.Union(stage.Started)
	}
	return clusters
}

// advance returns what the run waits for, or "" when all its stages are through.
func (s *step) advance(r *run, changing model.ClusterSet) (waitsFor string, until time.Time) {
	running := r.spec.State == "Run"
	if ill := s.findIll(r.record, changing); len(ill) > 0 {
		r.status.State = model.RunProgressing
		s.pause(r.record, changing)
		return ill.String() + " to be available again", until
	}
	for i := range r.record.Stages {
		stage := &r.record.Stages[i]
		if len(stage.Started) == 0 && s.isThrough(r, changing) {
			continue
		}
		r.status.State = model.RunWaiting
		before := r.spec.Gate(r.record.Content)
		before.Before = stage.Name
		waitsFor = s.passGate(r, &stage.ApproveBefore, before)
		if waitsFor != "" {
			return waitsFor, until
		}
		waitsFor, until = s.update(stage, running, changing)
		if waitsFor != "" {
			r.status.State = model.RunProgressing
			return waitsFor, until
		}
		if !s.isThrough(r, changing) {
			waitsFor, until = s.afterStage(r, stage)
		}
		if waitsFor != "" {
			return waitsFor, until
		}
	}
	if !running {
		return "its state to be set to Run", until
	}
	if behind := s.passedOver.Intersect(changing).Minus(s.returning); len(behind) > 0 {
		r.status.State = model.RunWaiting
		return "the end of the outage of " + words.Clusters(behind), until
	}
	return "", until
}

// isThrough reports whether a release has reached every cluster that it changes. It then
// asks for no more approvals or waits.
func (s *step) isThrough(r *run, changing model.ClusterSet) bool {
	ahead := changing.Intersect(s.Targets).Minus(started(r.record)).Minus(s.returning)
	return r.isRelease() && len(ahead) == 0
}

// findIll notes which clusters have failed in their turn, or are no longer available after it.
// It says why each of them is ill. Only a dump shows that one has recovered. A hub would go on
// with the other clusters.
func (s *step) findIll(record *lock.Run, changing model.ClusterSet) reasons {
	if s.Placement.ReportOnly {
		return nil
	}
	ill := reasons{}
	for _, stage := range record.Stages {
		for _, c := range stage.Started.Minus(s.held).Minus(changing.Minus(stage.Finished)).Filter(isObserved) {
			health := s.in.Observed.Health(s.Previous, c)
			relapsed := stage.Finished.Has(c) && health.State == model.Unavailable && !health.Lagging
			switch {
			case health.Failed, relapsed:
				ill[c] = health.Reason
			case health.State == model.Unknown && record.Ill.Has(c):
				ill[c] = "it was ill when a dump last showed it"
			}
		}
	}
	record.Ill = ill.clusters().Union(record.Ill.Intersect(s.held))
	return ill
}

// pause starts no further cluster, and has a timed wait begin again once all are well.
func (s *step) pause(record *lock.Run, changing model.ClusterSet) {
	for i := range record.Stages {
		s.update(&record.Stages[i], false, changing)
		record.Stages[i].WaitingSince = time.Time{}
	}
}

// afterStage runs the tasks that follow a stage, side by side.
func (s *step) afterStage(r *run, stage *lock.Stage) (waitsFor string, until time.Time) {
	after := r.spec.Gate(r.record.Content)
	after.After = stage.Name
	waitsFor = s.passGate(r, &stage.ApproveAfter, after)
	soaking, until := s.timedWait(stage)
	if waitsFor == "" {
		waitsFor = soaking
	}
	return waitsFor, until
}

// timedWait returns what the stage's timed wait still lacks, and when its timer ends. It is
// there to catch a release that fails after a while, so it ends only on a dump.
func (s *step) timedWait(stage *lock.Stage) (waitsFor string, until time.Time) {
	if stage.WaitSeconds == 0 {
		return "", until
	}
	if stage.WaitingSince.IsZero() {
		stage.WaitingSince = s.in.Now
	}
	end := stage.WaitingSince.Add(time.Duration(stage.WaitSeconds) * time.Second)
	if s.in.Now.Before(end) {
		return "the timed wait after the stage " + stage.Name, end
	}
	unknown := stage.Finished.Filter(func(c *model.Cluster) bool {
		return !c.Unobserved && s.in.Observed.Health(s.Previous, c).State == model.Unknown
	})
	if len(unknown) > 0 {
		return fmt.Sprintf("a dump of %s, to end the timed wait after the stage %s", words.Clusters(unknown), stage.Name), until
	}
	stage.WaitSeconds = 0
	stage.WaitingSince = time.Time{}
	return "", until
}

// update keeps up to MaxConcurrency clusters of the stage in progress, in order. A
// cluster that does not become available keeps its slot.
func (s *step) update(stage *lock.Stage, mayStart bool, changing model.ClusterSet) (waitsFor string, until time.Time) {
	busy := reasons{}
	follow := func(c *model.Cluster) {
		reason := s.unfinished(c, changing)
		if c.Unobserved {
			reason, until = s.settle(c, changing, until)
		}
		if reason != "" {
			busy[c] = reason
		} else {
			stage.Finished = stage.Finished.Union(model.ClusterSet{c})
		}
	}
	// A cluster that has joined may come before those that have the slots.
	for _, c := range stage.Started.Minus(stage.Finished) {
		follow(c)
	}
	for _, c := range stage.Order {
		isNext := !stage.Started.Has(c) && !s.joining.Has(c) && !s.passedOver.Has(c)
		if mayStart && isNext && len(busy) < stage.MaxConcurrency {
			stage.Started = stage.Started.Union(model.ClusterSet{c})
			follow(c)
		}
	}
	left := stage.Clusters().Minus(stage.Finished)
	onlyDownAreLeft := len(left.Minus(s.passedOver)) == 0
	switch {
	case len(busy) > 0:
		return fmt.Sprintf("%s to be available in the stage %s", busy, stage.Name), until
	case len(left) == 0, onlyDownAreLeft && len(stage.Finished) > 0:
		return "", until
	case onlyDownAreLeft:
		return fmt.Sprintf("the end of the outage of %s, since the stage %s has no other", words.Clusters(left), stage.Name), until
	case mayStart:
		return "the next render, in which the clusters that have joined take their turn", until
	default:
		return "its state to be set to Run", until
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

// settle gives a cluster that is not observed its time. It says why that is not done, and
// returns the earlier of when it will be and until.
func (s *step) settle(c *model.Cluster, changing model.ClusterSet, until time.Time) (string, time.Time) {
	since, running := s.Previous.Timers.Since(settling, c)
	if changing.Has(c) {
		since = s.in.Now
	} else if !running {
		return "", until
	}
	period := bind.DefaultRolling(0).Period
	if s.Strategy.Rolling != nil {
		period = s.Strategy.Rolling.Period
	}
	end := since.Add(period)
	if !changing.Has(c) && !s.in.Now.Before(end) {
		return "", until
	}
	s.timers.Set(settling, c, since)
	if until.IsZero() || end.Before(until) {
		until = end
	}
	return "unavailablePeriodSeconds has not passed", until
}
