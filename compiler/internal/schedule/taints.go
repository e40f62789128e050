package schedule

import (
	"fmt"
	"slices"

	"github.com/fleetc/fleetc/model"
)

// NoSelect is Open Cluster Management's effect for a taint that bars a cluster and
// evicts from it. A toleration of NoSchedule or of NoExecute covers it.
const NoSelect = "NoSelect"

// A Toleration lets a placement onto clusters with a taint.
type Toleration struct {
	Key, Value, Effect string // an empty key or effect matches any
	AnyValue           bool   // the operator Exists
	Seconds            *int64 // how long a NoExecute taint is borne; nil is for ever
}

// Tolerates reports whether t covers the taint.
func (t Toleration) Tolerates(taint model.Taint) bool {
	bothEffects := taint.Effect == NoSelect && (t.Effect == model.NoSchedule || t.Effect == model.NoExecute)
	ofEffect := t.Effect == "" || t.Effect == taint.Effect || bothEffects
	ofKey := t.Key == "" || t.Key == taint.Key
	ofValue := t.AnyValue || t.Value == taint.Value
	return ofEffect && ofKey && ofValue
}

// A Rejection is why a cluster does not qualify. A cluster that does not fit is
// an answer, not an error.
type Rejection struct {
	Pos    model.Pos
	Reason string
}

// Reject returns a rejection.
func Reject(pos model.Pos, format string, args ...any) *Rejection {
	return &Rejection{pos, fmt.Sprintf(format, args...)}
}

// FilterTaints rejects the first taint that no toleration covers; nil means
// that all are tolerated.
func FilterTaints(taints []model.Taint, tolerations []Toleration) *Rejection {
	for _, taint := range taints {
		if !slices.ContainsFunc(tolerations, func(t Toleration) bool { return t.Tolerates(taint) }) {
			return Reject(taint.Pos, "its taint %s is not tolerated", taint)
		}
	}
	return nil
}

// Executing returns those of c's taints that evict.
func Executing(c *model.Cluster) []model.Taint {
	return slices.DeleteFunc(slices.Clone(c.Taints), func(t model.Taint) bool { return t.Effect == model.NoSchedule })
}
