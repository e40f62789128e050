package taints

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

type policySpec struct {
	Targets  *schedule.Affinity `field:"targetClusters"`
	AddOn    tests              `field:"addOnConditions"`
	RemoveOn tests              `field:"removeOnConditions"`
	Taints   []struct {
		decode.Node
		Key    string `field:"key,required"`
		Effect string `field:"effect,required" oneof:"NoSchedule NoExecute"`
		Text   string `field:"value"`
	} `field:"taints,required" min:"1"`
}

// tests are what a cluster's conditions must all meet.
type tests []struct {
	Type     string   `field:"conditionType,required"`
	Operator string   `field:"operator,required" oneof:"In NotIn"`
	Statuses []string `field:"statusValues,required"`
}

// hold is false of an empty list, and of a cluster that lacks one of the conditions.
func (ts tests) hold(conditions map[string]string) bool {
	for _, t := range ts {
		status, reported := conditions[t.Type]
		if !reported || slices.Contains(t.Statuses, status) != (t.Operator == "In") {
			return false
		}
	}
	return len(ts) > 0
}

// A policy is a ClusterTaintPolicy, checked and resolved against the fleet.
type policy struct {
	spec     *policySpec
	id       model.ID
	hash     string
	created  time.Time // zero unless the policy was read from a hub
	clusters model.ClusterSet
	taints   []model.Taint
}

// readPolicy returns nil after an error.
func readPolicy(o *model.Object, fleet *schedule.Fleet, diags *model.Diagnostics) *policy {
	spec, d := decode.Spec[policySpec](o, diags, "v1alpha1")
	p := &policy{
		spec:     spec,
		id:       o.ID,
		hash:     decode.Fingerprint(spec),
		created:  d.Time(o.Root.Get("metadata", "creationTimestamp")),
		clusters: fleet.Select(d, spec.Targets),
	}
	for _, written := range spec.Taints {
		if written.Key == "" {
			continue
		}
		taint := model.Taint{Pos: written.At().Pos, Key: written.Key, Value: written.Text, Effect: written.Effect}
		d.Check(written.At("key"), "the taint's key", validation.IsQualifiedName(taint.Key))
		d.Check(written.At("value"), "the taint's value", validation.IsValidLabelValue(taint.Value))
		if i := slices.IndexFunc(p.taints, like(taint)); i >= 0 {
			d.Errorf(written.At(), "invalid-policy", "the key %s is listed twice with the effect %s",
				taint.Key, taint.Effect).See(p.taints[i].Pos, "it is also here")
		}
		p.taints = append(p.taints, taint)
	}
	if d.Failed() {
		return nil
	}
	if len(spec.AddOn)+len(spec.RemoveOn) == 0 {
		d.Warnf(o.Root.Get("spec"), "no-effect", "the policy has neither addOnConditions nor removeOnConditions")
	}
	return p
}

// like returns the test for the same taint. A hub does not compare values.
func like(taint model.Taint) func(model.Taint) bool {
	return func(other model.Taint) bool { return other.Key == taint.Key && other.Effect == taint.Effect }
}
