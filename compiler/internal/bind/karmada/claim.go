package karmada

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// An object is a workload being decided.
type object struct {
	source   *model.Object
	hub      *hub
	policy   *policy        // that claims it; nil if none does
	decision *bind.Decision // nil while nothing places it
	hash     string         // of its content, if a policy claims it

	interpreter kinds.Interpreter
	scripts     string // the hash of those that it counts as interpreted with
	demand      kinds.Demand

	verdict    func(*model.Cluster) model.Verdict // of its own scheduling
	referrers  []*object                          // that bring it along
	everywhere bool                               // it is a Namespace that goes to every cluster
}

func systemNamespace(name string) bool {
	ofKarmada := name == "karmada-system" || name == "karmada-cluster" || strings.HasPrefix(name, "karmada-es-")
	return ofKarmada || strings.HasPrefix(name, "kube-")
}

// neverClaimed describes the objects of o's sort, if the hub leaves those alone.
func neverClaimed(o *model.Object) string {
	switch {
	case systemNamespace(o.Namespace):
		return "what is in the namespace " + o.Namespace
	case o.Is("", "Event"), o.Is("events.k8s.io", "Event"), o.Is("coordination.k8s.io", "Lease"):
		return "the kind " + o.Kind
	case !o.Root.Get("metadata", "deletionTimestamp").Absent():
		return "an object that is being deleted"
	default:
		return ""
	}
}

type claim struct {
	policy *policy
	rank   int
}

// beats returns why a wins over b, or "" if it does not.
func (a claim) beats(b claim) string {
	switch {
	case a.policy.placement.Namespace != b.policy.placement.Namespace:
		return onlyIf(a.policy.placement.Namespace != "", "a PropagationPolicy beats every ClusterPropagationPolicy")
	case a.policy.spec.Priority != b.policy.spec.Priority:
		reason := fmt.Sprintf("its priority, %d, is below %d", b.policy.spec.Priority, a.policy.spec.Priority)
		return onlyIf(a.policy.spec.Priority > b.policy.spec.Priority, reason)
	case a.rank != b.rank:
		how := map[int]string{byKind: "kind", byLabels: "labels", byName: "name"}
		return onlyIf(a.rank > b.rank, fmt.Sprintf("it selects by %s, and the winner by %s", how[b.rank], how[a.rank]))
	default:
		byName := cmp.Compare(a.policy.placement.Name, b.policy.placement.Name)
		order := cmp.Or(byName, cmp.Compare(a.policy.placement.Group, b.policy.placement.Group))
		return onlyIf(order < 0, "all else being equal, the first name wins")
	}
}

func onlyIf(holds bool, reason string) string {
	if !holds {
		return ""
	}
	return reason
}

// claim finds the one policy that places a workload, and schedules it.
func (h *hub) claim(workload *model.Object, diags *model.Diagnostics) *object {
	o := &object{source: workload, hub: h}
	if neverClaimed(workload) != "" {
		return o
	}
	var claims []claim
	for _, namespace := range slices.Compact([]string{o.source.Namespace, ""}) {
		if !h.claimants.covers(namespace, workload) {
			continue
		}
		matches := h.claimants.matches(namespace, newSubject(workload, nil))
		slices.SortFunc(matches, func(a, b match[*policy]) int { return a.policy.placement.Compare(b.policy.placement.ID) })
		for _, m := range matches {
			claims = append(claims, claim(m))
		}
	}
	if len(claims) == 0 {
		return o
	}
	winner := claims[0]
	for _, c := range claims[1:] {
		if c.beats(winner) != "" {
			winner = c
		}
	}
	o.policy = winner.policy
	o.decision = h.in.NewDecision(o.source.ID, winner.policy.placement, workload)
	for _, c := range claims {
		if c != winner {
			rival := model.Rival{ID: c.policy.placement.ID, Pos: c.policy.placement.Pos, Reason: winner.beats(c)}
			o.decision.Rivals = append(o.decision.Rivals, rival)
		}
	}
	o.hash = decode.Hash(o.source.Root)
	o.interpreter = h.in.Kinds.Of(workload)
	if !o.isGang() {
		o.lagPolicy(diags)
		o.interpret(diags)
		o.schedule(diags)
	}
	return o
}
