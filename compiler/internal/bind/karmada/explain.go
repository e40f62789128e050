package karmada

import (
	"fmt"
	"slices"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// rule says how the replicas were shared out.
func (s *scheduling) rule() string {
	replicas := words.Count(int(s.object.decision.Choice.Replicas()), "replica")
	clusters := words.Count(len(s.object.decision.Targets), "cluster")
	const method = "each in turn goes to the highest weight/(2*held+1)"
	const stay = "Those that ran before stay."
	switch {
	case s.object.isGang():
		return "Gang: the whole job goes to one cluster that has room for it, and stays there."
	case !s.object.demand.Workload:
		return fmt.Sprintf("It has no replicas to schedule, so it goes whole to %s.", clusters)
	case s.object.policy.mode == duplicated:
		each := words.Count(int(s.object.decision.Choice.Chosen[0].Replicas), "replica")
		return fmt.Sprintf("Duplicated: %s with %s each.", clusters, each)
	case s.object.policy.mode == staticWeights:
		return fmt.Sprintf("%s over %s by static weights: %s.", replicas, clusters, method)
	case s.rebalancer != "":
		return fmt.Sprintf("%s over %s, divided anew by room plus what each held: %s.", replicas, clusters, method)
	case s.object.spills():
		return fmt.Sprintf("%s over %s: each term fills up before the next, and the last shrinks first.", replicas,
			clusters)
	case s.object.policy.mode == aggregated:
		return fmt.Sprintf("%s on as few clusters as have room, which is %d, with room as the weight: %s. %s",
			replicas, len(s.object.decision.Targets), method, stay)
	default:
		return fmt.Sprintf("%s over %s with room as the weight: %s. %s", replicas, clusters, method, stay)
	}
}

func replicasOn(d lock.Decision, c *model.Cluster) (int64, bool) {
	if i := slices.IndexFunc(d.Chosen, func(g lock.Group) bool { return g.Clusters.Has(c) }); i >= 0 {
		return d.Chosen[i].Replicas, true
	}
	return 0, false
}

func (s *scheduling) verdicts(st *stage) func(*model.Cluster) model.Verdict {
	b := s.object.decision
	room := sync.OnceValue(s.object.room)
	totalWeight := sync.OnceValue(func() (total int64) {
		for _, c := range s.feasible(st, s.current) {
			total += s.object.policy.weightOf(c)
		}
		return total
	})
	figures := func(c *model.Cluster) string {
		copiedEverywhere := !s.object.divides() && !s.object.policy.spreads()
		switch {
		case s.object.divides() && s.object.policy.mode == staticWeights && totalWeight() == 0:
			return "equal weights"
		case s.object.divides() && s.object.policy.mode == staticWeights:
			return fmt.Sprintf("weight %d of %d", s.object.policy.weightOf(c), totalWeight())
		case s.object.demand.Replicas == 0 || copiedEverywhere:
			return "it qualifies"
		}
		text := describeRoom(c, room()(c))
		if held, _ := replicasOn(s.previous, c); held > 0 {
			text += fmt.Sprintf(", and it had %d", held)
		}
		return text
	}
	return func(c *model.Cluster) model.Verdict {
		rejection := s.filter(st, c)
		replicas, chosen := replicasOn(b.Choice, c)
		switch {
		case chosen && rejection != nil:
			return model.Verdict{Outcome: model.Remembered, Reason: rejection.Reason, Pos: rejection.Pos}
		case rejection != nil:
			return model.Verdict{Outcome: model.Filtered, Reason: rejection.Reason, Pos: rejection.Pos}
		case chosen && s.object.divides():
			reason := fmt.Sprintf("%s: %d of %d replicas", figures(c), replicas, b.Choice.Replicas())
			return model.Verdict{Outcome: model.Chosen, Reason: reason}
		case chosen:
			return model.Verdict{Outcome: model.Chosen, Reason: figures(c)}
		case len(b.Targets) == 0 || b.Unfulfilled != "":
			return model.Verdict{Outcome: model.PassedOver, Reason: figures(c)}
		case s.object.divides():
			return model.Verdict{Outcome: model.PassedOver, Reason: figures(c) + ": no replica falls to it"}
		default:
			return model.Verdict{Outcome: model.PassedOver, Reason: figures(c) + ", but others were taken"}
		}
	}
}

func describeRoom(c *model.Cluster, room int64) string {
	_, counted := c.Allocatable["pods"]
	_, limited := c.Available["pods"]
	switch {
	case c.Available == nil:
		return "no room, since the inventory gives it no capacity"
	case room == schedule.Unlimited:
		return "unlimited room"
	case limited && !counted && room == 0:
		return "no room, since its allocatable resources do not include pods"
	default:
		return fmt.Sprintf("room for %d", room)
	}
}

// explain adds what brings the object to clusters besides its own policy.
func (o *object) explain(c *model.Cluster) model.Verdict {
	if c.Retired {
		return model.Verdict{Outcome: model.Filtered, Reason: "it left the inventory"}
	}
	verdict := model.Verdict{Outcome: model.Filtered, Reason: "nothing that needs it goes there"}
	if o.verdict != nil {
		verdict = o.verdict(c)
	}
	if verdict.Outcome == model.Chosen {
		return verdict
	}
	if o.everywhere {
		return model.Verdict{Outcome: model.Chosen, Reason: "a Namespace goes to every cluster"}
	}
	for _, referrer := range o.referrers {
		if _, there := replicasOn(referrer.decision.Choice, c); there {
			return model.Verdict{Outcome: model.Chosen, Reason: referrer.source.String() + " needs it", Pos: referrer.source.Pos()}
		}
	}
	return verdict
}
