package convert

import (
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/bind/hubs"
	"github.com/fleetc/fleetc/compiler/internal/kube/apiserver"
	"github.com/fleetc/fleetc/compiler/internal/kube/mark"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// normal returns an object as a cluster would store it, less the hub's marks. The keep
// marks say to an agent what a Work's spec says, so both sides get them.
func (d *dump) normal(root *model.Value) *model.Value {
	o := model.NewObject(root)
	root = hubs.Prune(bare(o), "metadata", "annotations", "work.karmada.io/conflict-resolution")
	return mark.Keep(apiserver.Stored(root, d.crdOf(o.ID)))
}

// cause says why a cluster gets something else than its Work holds.
func (d *dump) cause(plan *model.Plan, m mismatch) string {
	b := bindingOf(plan, m.id)
	source := d.find(m.id)
	switch {
	case b == nil && source == nil:
		return "the dump lacks it; dump its kind too"
	case b == nil:
		return "it has outlived its policy: the hub leaves it where it is, and fleetc places only what a policy selects"
	case source != nil && claimant(source.Root) != "" && claimant(source.Root) != b.Placement.Name:
		return "on the hub the policy " + claimant(source.Root) + " keeps its claim, and fleetc gives it to " + b.Placement.String()
	}
	for _, h := range b.Holds {
		if h.Clusters.Has(m.cluster) {
			return b.Placement.String() + " waits for " + h.WaitsFor + "; until then nothing changes or prunes it there"
		}
	}
	switch {
	case m.gets == nil && !b.Targets.Has(m.cluster):
		return b.Placement.String() + " no longer chooses the cluster; nothing will prune the copy, so delete it there"
	case b.Cause != "":
		return b.Placement.String() + " is decided again: " + b.Cause
	case m.had == nil:
		return "the hub has yet to deliver it there"
	case m.gets == nil:
		return "an override keeps it from the cluster today, and the hub has not looked again"
	}
	var overrides []string
	for _, id := range m.variant.Origin.Overrides() {
		overrides = append(overrides, id.String())
	}
	cause := "the Work is behind the hub's own objects, overrides or cluster labels, and fleetc follows those at once"
	if len(overrides) > 0 {
		cause += "; " + words.And(overrides) + " applies today"
	}
	return cause
}

// bindingOf returns a binding that selects or delivers an object, or nil.
func bindingOf(plan *model.Plan, id model.ID) *model.Binding {
	for _, p := range plan.Placements {
		for _, b := range p.Bindings {
			_, selects := slices.BinarySearchFunc(b.Objects, id, (*model.Object).Compare)
			_, delivers := slices.BinarySearchFunc(b.Deliveries, id, (*model.Delivery).Compare)
			if selects || delivers {
				return b
			}
		}
	}
	return nil
}
