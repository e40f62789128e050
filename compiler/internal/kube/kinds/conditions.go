package kinds

import (
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// withConditions completes a verdict by what the object's controller says in its own words.
func withConditions(live *model.Object, health Health) Health {
	root := live.Root
	if failure := failureOf(live, health); failure != nil {
		if isStale(root, failure) {
			return Health{Unready, unseenChange}
		}
		return Health{Failed, reasonOf(failure)}
	}
	ready := condition(root, "Ready")
	switch {
	case live.Is("batch", "Job") && holds(root, "Complete"):
		return Health{State: Healthy}
	case ready == nil || live.Group == "":
		return health
	case health.State == Healthy && isStale(root, ready):
		return Health{Settling, unseenChange}
	case health.State == Unready && !holds(root, "Ready") && ready.Get("reason").AsString() != "":
		return Health{Unready, reasonOf(ready)}
	default:
		return health
	}
}

// failureOf returns the condition that says that the object has failed, or nil.
func failureOf(live *model.Object, health Health) *model.Value {
	root := live.Root
	ready := condition(root, "Ready")
	progressing := condition(root, "Progressing")
	switch {
	case holds(root, "Stalled"):
		// Stalled says that the controller has given up, and Ready what it gave up on.
		if ready.Get("status").AsString() == "False" && ready.Get("reason").AsString() != "" {
			return ready
		}
		return condition(root, "Stalled")
	case holds(root, "Failed") && (live.Is("batch", "Job") || health.State == Unready):
		return condition(root, "Failed")
	case !health.Unavailable():
		return nil
	case progressing.Get("reason").AsString() == "ProgressDeadlineExceeded":
		return progressing
	case ready.Get("status").AsString() == "False" && live.Group != "" && !stillTries(root, ready):
		return ready
	default:
		return nil
	}
}

// stillTries tells an object that is not ready yet from one that is not ready any more.
// Flux goes on reconciling after a failure, so the reason has the last word.
func stillTries(root, ready *model.Value) bool {
	reason := ready.Get("reason").AsString()
	blames := strings.Contains(reason, "Fail") || strings.Contains(reason, "Error")
	busy := holds(root, "Reconciling") || holds(root, "Progressing") || holds(root, "Issuing")
	return !blames && (busy || reason == "Progressing" || reason == "DependencyNotReady")
}

func holds(root *model.Value, name string) bool {
	return condition(root, name).Get("status").AsString() == "True"
}

// isStale reports whether a condition is about an earlier spec than the object's.
func isStale(root, c *model.Value) bool {
	seen, told := c.Get("observedGeneration").AsInt()
	if !told {
		seen, told = root.Get("status", "observedGeneration").AsInt()
	}
	return told && seen < numberAt(root, "metadata", "generation")
}

// longestReason keeps a controller's stack trace or chart dump out of a table.
const longestReason = 200

func reasonOf(c *model.Value) string {
	var parts []string
	for _, key := range []string{"reason", "message"} {
		if text := strings.Join(strings.Fields(c.Get(key).AsString()), " "); text != "" {
			parts = append(parts, text)
		}
	}
	if len(parts) == 0 {
		return "condition " + c.Get("type").AsString() + " is " + c.Get("status").AsString()
	}
	reason := []rune(secret.Redactor{}.Message(strings.Join(parts, ": ")))
	if len(reason) > longestReason {
		return string(reason[:longestReason]) + "..."
	}
	return string(reason)
}
