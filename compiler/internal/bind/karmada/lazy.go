package karmada

import (
	"path"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// A hub copies a policy, and an object's replica count, into that object's binding,
// and schedules by the copy. This file has the cases where the copy lags behind.

// claimingKeys are the fields of a policy that say what it claims, and when. An edit
// to them counts at once, even in a Lazy policy.
var claimingKeys = []string{"resourceSelectors", "priority", "preemption", "dependentOverrides", "activationPreference"}

// lazySpec returns the part of a Lazy policy that waits for an object to change, and
// "" for any other policy.
func (p *policy) lazySpec() string {
	if p.spec.Activation != "Lazy" {
		return ""
	}
	spec := p.spec.Value
	for _, key := range claimingKeys {
		spec = spec.Without(key)
	}
	return spec.String()
}

// unchanged reports whether the object is as it was when it was last decided.
func (o *object) unchanged() bool {
	return o.decision.Previous.Object == o.hash && !o.hub.in.Afresh(o.policy.placement.ID)
}

// lagPolicy goes back to the version of a Lazy policy that is in force for o.
func (o *object) lagPolicy(diags *model.Diagnostics) {
	p := o.policy
	inForce := o.decision.Previous.Lazy
	editWaits := p.lazy != "" && inForce != "" && inForce != p.lazy
	if !editWaits || !o.unchanged() {
		return
	}
	if earlier := p.earlier.Get(inForce, func() *policy { return o.hub.reread(p, inForce) }); earlier != nil {
		o.policy = earlier
		o.noteLazy(p, diags)
	}
}

func (o *object) noteLazy(p *policy, diags *model.Diagnostics) {
	o.decision.Steps = append(o.decision.Steps, "The policy is Lazy, so its edit waits until the object changes.")
	diags.Notef(p.spec.At("activationPreference").Pos, "lazy-policy",
		"the edit to this Lazy policy reaches each object only when that next changes").About(p.placement.ID)
}

// reread returns p with the spec that the lock has kept, or nil if that is not valid for p.
func (h *hub) reread(p *policy, lazySpec string) *policy {
	spec, err := yaml.ParseValue([]byte(lazySpec))
	if err != nil {
		return nil
	}
	for _, key := range claimingKeys {
		if v := p.spec.Value.Get(key); v != nil {
			spec = spec.With(v, key)
		}
	}
	document := *p.document
	document.Root = document.Root.With(spec, "spec")
	earlier := h.readPolicy(&document, new(model.Diagnostics)) // its warnings were given in its day
	if earlier.reader.d.Failed() {
		return nil
	}
	earlier.placement = p.placement
	return earlier
}

// edited reports whether the policy schedules o differently than when it was last decided.
func (o *object) edited() bool {
	previous := o.decision.Previous
	same := func(st stage) bool { return st.hash == previous.Policy }
	samePlacement := slices.ContainsFunc(o.policy.stages, same) || slices.ContainsFunc(o.policy.spill, same)
	return previous.Deps != o.policy.spec.PropagateDeps || !samePlacement
}

// interpret reads o's demand. A hub does not look at an object again when scripts
// for its kind are added or edited, so it keeps its count until it or its policy changes.
func (o *object) interpret(diags *model.Diagnostics) {
	previous := o.decision.Previous
	o.scripts = o.interpreter.Scripts()
	scriptsChanged := o.scripts != "" && o.scripts != previous.Scripts
	lags := scriptsChanged && len(previous.Chosen) > 0 && o.undisturbed()
	if !lags {
		o.demand = o.interpreter.Demand(o.source, diags)
		return
	}
	diags.Warnf(o.policy.placement.Pos, "held-by-history",
		"the scripts for %s are new or edited, and each object is counted by them only when it or this policy changes",
		o.source.Kind).About(o.policy.placement.ID).
		Hintf("a hub would do the same; to count now, render once with --reschedule %s",
			path.Join(o.policy.placement.Namespace, o.policy.placement.Name))
	o.scripts = previous.Scripts
	if previous.Scripts == "" {
		o.interpreter = kinds.Table(nil).Of(o.source)
	}
	o.demand = o.interpreter.Demand(o.source, diags)
	if previous.Scripts != "" {
		o.demand.Replicas = previous.Replicas()
		if o.policy.mode == duplicated {
			o.demand.Replicas = previous.Chosen[0].Replicas
		}
		o.demand.Workload = o.demand.Replicas > 0
	}
}

// overridesHash returns what the lock keeps of dependentOverrides.
func (p *policy) overridesHash() string {
	if len(p.spec.DependentOverrides) == 0 {
		return ""
	}
	return decode.Fingerprint(p.spec.DependentOverrides)
}

// lacksOverride reports whether o waits for one of dependentOverrides. A hub checks
// for them only when the object or its policy changes.
func (o *object) lacksOverride(diags *model.Diagnostics) bool {
	p := o.policy
	if p.waitsFor == nil {
		return false
	}
	previous := o.decision.Previous
	if previous.Overrides != p.overridesHash() || !o.undisturbed() {
		return true
	}
	diags.Warnf(p.waitsFor.Pos, "held-by-history",
		"the override policy %s no longer exists, so what is placed already is delivered without it", p.waitsFor.Text).
		About(p.placement.ID).Hintf("a hub would do the same, and hold back the next change; restore it, or remove its name")
	return false
}

// undisturbed reports whether the object and its policy are as they were in the last
// render. A hub then has no reason to look at either again.
func (o *object) undisturbed() bool {
	samePolicy := o.decision.Previous.Placement == o.policy.placement.ID && !o.edited()
	return samePolicy && o.unchanged()
}
