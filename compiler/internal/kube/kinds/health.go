package kinds

import (
	"slices"

	"github.com/fleetc/fleetc/model"
)

// A State is a verdict on an object that was seen on a cluster.
type State uint8

// The verdicts, from the best to the worst.
const (
	Untracked State = iota // nothing tells whether it works
	Healthy
	Unserved // it waits for something that is not part of it, such as an address
	Settling // it works, but an update of it is not over
	Unready  // it does not work, or not yet
	Failed   // its controller, or a script, says that it has failed
)

// Health is an object's state and, unless that is Untracked or Healthy, why.
type Health struct {
	State  State
	Reason string // such as "1 of 3 replicas available"
}

// Unavailable reports whether a rollout has to wait for the object.
func (h Health) Unavailable() bool { return h.State >= Settling }

// Ailing reports whether another cluster might do better with the object.
func (h Health) Ailing() bool { return h.State == Unserved || h.State >= Unready }

// Health judges an object by the rules of both hubs, and by the conditions in which
// most controllers tell how they fare.
func (k *kind) Health(live *model.Object, _ *model.Diagnostics) Health {
	if slices.Contains(availableAtOnce[live.Group], live.Kind) {
		return Health{State: Healthy}
	}
	key := groupKind{live.Group, live.Kind}
	rules := working[key]
	if rules == nil {
		rules = thirdPartyWorking()[key]
	}
	if rules == nil && settled[key] == nil && condition(live.Root, "Ready") != nil {
		rules = []check{isTrue("Ready")}
	}
	health := Health{State: Healthy}
	if isExternalName(live) || len(rules)+len(settled[key])+len(served[key]) == 0 {
		health.State = Untracked
	}
	for _, level := range []struct {
		checks []check
		state  State
	}{{rules, Unready}, {settled[key], Settling}, {served[key], Unserved}} {
		if reason := firstFault(live.Root, level.checks); reason != "" && !isExternalName(live) {
			health = Health{level.state, reason}
			break
		}
	}
	return withConditions(live, health)
}

// Timed reports whether a rollout gives the object some time before it trusts it.
// KubeFleet does so with every kind that it has no rule for, and fleetc is never faster.
func Timed(o *model.Object) bool {
	known := slices.Contains(availableAtOnce[o.Group], o.Kind) || settled[groupKind{o.Group, o.Kind}] != nil
	return !known || isExternalName(o)
}

func isExternalName(o *model.Object) bool {
	return o.Is("", "Service") && o.Root.Get("spec", "type").AsString() == "ExternalName"
}

// A check returns what is wrong with an object, or "".
type check func(root *model.Value) string

func firstFault(root *model.Value, checks []check) string {
	for _, c := range checks {
		if reason := c(root); reason != "" {
			return reason
		}
	}
	return ""
}
