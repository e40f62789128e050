package karmada

import (
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

func (p *policy) readReplicaScheduling() {
	r := p.reader
	written := p.spec.Placement.ReplicaScheduling
	p.mode = duplicated
	if written == nil {
		return
	}
	r.ackOnly(written.Node, "customSchedulingType", "the nearest is a spread constraint of exactly one cluster")
	p.gang = written.Custom != ""
	selectsJob := func(s selector) bool { return kinds.IsJob(s.Kind) }
	if p.gang && !r.d.Failed() && !slices.ContainsFunc(p.selectors, selectsJob) {
		r.d.Warnf(written.At("customSchedulingType"), "no-effect", "Gang is for jobs, and this policy selects none")
	}
	spelledAsInACK := r.ack && written.Preference == "weighted"
	if spelledAsInACK || written.Preference == "" {
		written.Preference = "Weighted"
	} else {
		r.d.OneOf(written.At("replicaDivisionPreference"), "replicaDivisionPreference",
			[]string{"Weighted", "Aggregated"})
	}
	switch {
	case written.Type == "Duplicated":
	case written.Preference == "Aggregated":
		p.mode = aggregated
	case written.Weights != nil && written.Weights.Dynamic != "":
		p.mode = dynamicWeight
	default:
		p.mode = staticWeights
	}
	if written.Weights == nil {
		return
	}
	for _, w := range written.Weights.Static {
		if w.Value != nil && w.Target == nil && w.Affinity == nil {
			r.d.Errorf(w.At(), "missing-field", "targetCluster is required")
		}
		p.weights = append(p.weights, weight{r.targeted(w.Node, w.Target, w.Affinity), w.Weight})
	}
	staticUnused := len(p.weights) > 0 && p.mode != staticWeights
	dynamicUnused := written.Weights.Dynamic != "" && p.mode != dynamicWeight
	if staticUnused || dynamicUnused {
		r.d.Warnf(written.At("weightPreference"), "no-effect",
			"part of weightPreference is not used, since replicas are %s", p.mode)
	}
}

func (p *policy) readSpread() {
	r := p.reader
	placement := &p.spec.Placement
	p.spread = map[string]schedule.Bounds{}
	byField := false
	for i := range placement.Spread {
		s := &placement.Spread[i]
		s.MinGroups = max(1, s.MinGroups)
		if s.Field == "" && s.Label == "" {
			s.Field = "cluster"
		}
		switch _, repeated := p.spread[s.Field]; {
		case s.Field != "" && s.Label != "":
			r.d.Errorf(s.At("spreadByLabel"), "conflicting-fields", "spreadByField and spreadByLabel exclude each other")
		case s.MaxGroups > 0 && s.MaxGroups < s.MinGroups:
			r.d.Errorf(s.At("maxGroups"), "invalid-policy", "maxGroups is below minGroups")
		case repeated && s.Field != "":
			r.d.Errorf(s.At("spreadByField"), "invalid-policy", "there are two constraints on %s", s.Field)
		case s.Label != "":
			r.d.Warnf(s.At("spreadByLabel"), "no-effect",
				"Karmada does not spread by a label; without a cluster constraint beside this one, it fails")
		case s.Field == "zone" || s.Field == "provider":
			r.d.Warnf(s.At("spreadByField"), "no-effect",
				"a constraint on %s only drops the clusters that have none; its groups are not counted", s.Field)
		}
		p.spread[s.Field] = schedule.Bounds{Min: int(s.MinGroups), Max: int(s.MaxGroups)}
		byField = byField || s.Field != ""
	}
	if _, byCluster := p.spread["cluster"]; byField && !byCluster {
		r.d.Errorf(placement.At("spreadConstraints"), "invalid-policy",
			"a constraint on a field needs one with spreadByField: cluster beside it")
	}
	if len(p.spread) > 0 && !p.spreads() {
		r.d.Warnf(placement.At("spreadConstraints"), "no-effect",
			"static weights switch spreading off; the constraints only drop clusters that lack their field")
	}
}

// spreads reports whether the constraints choose among the clusters. Static
// weights switch that off, but an empty weightPreference does not.
func (p *policy) spreads() bool {
	if len(p.spread) == 0 || p.mode != staticWeights {
		return len(p.spread) > 0
	}
	return p.spec.Placement.ReplicaScheduling.Weights != nil && len(p.weights) == 0
}

func (p *policy) readTolerations() {
	for _, t := range p.spec.Placement.Tolerations {
		if !slices.Contains([]string{"", model.NoSchedule, model.NoExecute, schedule.NoSelect}, t.Effect) {
			p.reader.d.Warnf(t.At("effect"), "no-effect", "no cluster's taint has the effect %q", t.Effect).
				Hintf("the effects are NoSchedule and NoExecute")
		}
		if t.Seconds != nil {
			t.Seconds = new(min(*t.Seconds, math.MaxInt32))
		}
		p.tolerations = append(p.tolerations, schedule.Toleration{
			Key: t.Key, Value: t.Value, Effect: t.Effect, AnyValue: t.Operator == "Exists", Seconds: t.Seconds,
		})
	}
}

func (p *policy) readStages() {
	r := p.reader
	placement := p.spec.Placement
	if placement.Affinity != nil && len(placement.Terms) > 0 {
		r.d.Errorf(placement.At("clusterAffinities"), "conflicting-fields",
			"clusterAffinity and clusterAffinities exclude each other")
	}
	if len(placement.Terms) == 0 {
		tiers := []model.ClusterSet{r.clusters(placement.Affinity)}
		p.stages = []stage{{affinity: placement.Affinity, tiers: tiers, hash: decode.Fingerprint(placement)}}
	}
	var names []string
	for i, t := range placement.Terms {
		alone := placement
		alone.Terms = placement.Terms[i : i+1]
		s := stage{name: t.Name, affinity: &t.Affinity, hash: decode.Fingerprint(alone)}
		s.tiers = []model.ClusterSet{r.clusters(s.affinity)}
		p.checkName(t.namedAffinity, &names)
		groupNames := []string{t.Name}
		for _, group := range t.Overflow {
			p.checkName(group, &groupNames)
			s.tiers = append(s.tiers, r.clusters(&group.Affinity))
		}
		switch {
		case len(t.Overflow) == 0:
		case p.mode != dynamicWeight && p.mode != aggregated:
			r.d.Errorf(t.At("overflowAffinities"), "invalid-policy",
				"overflowAffinities need dynamic weights or Aggregated")
		case decode.Fingerprint(t.Affinity) == decode.Fingerprint(schedule.Affinity{}):
			r.d.Errorf(t.At(), "invalid-policy", "a term with overflowAffinities must select some clusters itself")
		}
		p.stages = append(p.stages, s)
	}
	if r.ack && p.mode == dynamicWeight && len(p.stages) > 1 {
		all := stage{affinity: p.stages[0].affinity, hash: decode.Fingerprint(placement)}
		for _, s := range p.stages {
			all.tiers = append(all.tiers, s.tiers...)
		}
		p.spill = []stage{all}
	}
}

func (p *policy) checkName(a namedAffinity, taken *[]string) {
	const longest = 32
	switch {
	case a.Name == "":
	case slices.Contains(*taken, a.Name):
		p.reader.d.Errorf(a.At("affinityName"), "invalid-policy", "the affinityName %s is used twice", a.Name)
	case len(a.Name) > longest:
		p.reader.d.Errorf(a.At("affinityName"), "invalid-value", "an affinityName has at most %d characters", longest)
	default:
		p.reader.d.Check(a.At("affinityName"), "the affinityName", validation.IsQualifiedName(a.Name))
	}
	*taken = append(*taken, a.Name)
}
