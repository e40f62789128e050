package karmada

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/model"
)

// isGang reports whether the object is a job under ACK One's gang scheduling.
// Whatever else such a policy selects is scheduled by its other fields.
func (o *object) isGang() bool { return o.policy != nil && o.policy.gang && kinds.IsJob(o.source.Kind) }

// used is the room that the jobs placed so far take on each cluster.
type used map[*model.Cluster]kinds.Request

// placeGangs puts each job whole on one cluster. Jobs that are placed stay, and
// the others use up what room is left in turn: by priority, then by identity.
func (h *hub) placeGangs(objects []*object, diags *model.Diagnostics) {
	var jobs []*scheduling
	for _, o := range objects {
		if o.isGang() {
			jobs = append(jobs, o.newScheduling(diags))
		}
	}
	slices.SortStableFunc(jobs, func(a, b *scheduling) int {
		placedFirst := cmp.Compare(min(len(b.current), 1), min(len(a.current), 1))
		return cmp.Or(placedFirst, cmp.Compare(b.object.policy.spec.Priority, a.object.policy.spec.Priority))
	})
	taken := used{}
	for _, job := range jobs {
		job.placeGang(taken, diags)
	}
}

func (s *scheduling) placeGang(taken used, diags *model.Diagnostics) {
	b := s.object.decision
	st := &s.object.policy.stages[0]
	size, counted := s.object.hub.in.Kinds.Gang(s.object.source, diags)
	if !counted {
		diags.Errorf(s.object.source.Pos(), "unsupported", "the pods of a %s cannot be counted, so it cannot be gang scheduled",
			s.object.source.Kind).
			About(s.object.source.ID).Hintf("count them with a ResourceInterpreterCustomization")
	}
	lacks := map[*model.Cluster]string{}
	b.Choice = s.previous
	if len(s.current) > 1 {
		b.Choice = s.previous.Within(s.current[:1]) // it was spread out under another policy
	}
	if !s.waits(diags) && len(s.current) == 0 {
		b.Cause = cmp.Or(s.evicting.Cause(), "it is newly placed")
		st = s.findRoom(size, taken, lacks)
		switch {
		case len(b.Choice.Chosen) > 0:
		case len(lacks) == 0:
			b.Unfulfilled = noClusterFit
			b.Shortfall = "no cluster qualifies"
		default:
			b.Unfulfilled = unschedulable
			b.Shortfall = "no cluster has room for the whole job"
		}
	}
	b.Choice.Deps = s.object.policy.spec.PropagateDeps
	if i := slices.IndexFunc(s.object.policy.stages, func(st stage) bool { return st.name == b.Choice.Term }); i >= 0 {
		st = &s.object.policy.stages[i]
	}
	s.conclude(st)
	for _, c := range b.Targets {
		if taken[c] == nil {
			taken[c] = kinds.Request{}
		}
		taken[c].Add(size, 1)
	}
	general := s.object.verdict
	s.object.verdict = func(c *model.Cluster) model.Verdict {
		if lacks[c] != "" {
			return model.Verdict{Outcome: model.Filtered, Reason: lacks[c], Pos: c.Pos}
		}
		return general(c)
	}
}

// findRoom chooses the cluster on which the job would fit most often, and notes in
// lacks what the others are short of.
func (s *scheduling) findRoom(size kinds.Request, taken used, lacks map[*model.Cluster]string) *stage {
	for i := range s.object.policy.stages {
		st := &s.object.policy.stages[i]
		var best *model.Cluster
		var most float64
		for _, c := range s.feasible(st, nil) {
			times, scarcest := s.fits(c, size, taken[c])
			switch {
			case c.Available == nil:
				lacks[c] = describeRoom(c, 0)
			case times < 1:
				lacks[c] = fmt.Sprintf("it has too little %s left for the whole job", scarcest)
			case times > most:
				best = c
				most = times
			}
		}
		if best != nil {
			chosen := []lock.Group{{Clusters: model.ClusterSet{best}}}
			s.object.decision.Choice = lock.Decision{Policy: st.hash, Term: st.name, Chosen: chosen}
			return st
		}
	}
	return &s.object.policy.stages[0]
}

func (s *scheduling) fits(c *model.Cluster, size, taken kinds.Request) (times float64, scarcest string) {
	times = schedule.Unlimited
	for _, name := range slices.Sorted(maps.Keys(size)) {
		if n := float64(s.object.hub.in.Fleet.Free(name)[c.Index]-taken[name]) / float64(size[name]); n < times {
			times = n
			scarcest = name
		}
	}
	return times, scarcest
}
