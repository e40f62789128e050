package kubefleet

import (
	"cmp"
	"fmt"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/bind/hubs"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

type evictionSpec struct {
	PlacementName string `field:"placementName,required"`
	ClusterName   string `field:"clusterName,required"`
}

type budgetSpec struct {
	decode.Node
	MinAvailable   *model.Value `field:"minAvailable"`
	MaxUnavailable *model.Value `field:"maxUnavailable"`
}

// A budget is a disruption budget. One with neither amount blocks every eviction.
type budget struct {
	minAvailable, maxUnavailable *bind.Amount
	invalid                      bool
}

// An eviction takes a placement off one cluster. It is judged once.
type eviction struct {
	model.ID
	pos     model.Pos
	cluster string
	budget  *budget
	verdict string // once judged
}

const executed = "executed"

// readUnreleased decodes an eviction or a budget, which have not reached v1 on a hub.
func readUnreleased[S any](o *model.Object, diags *model.Diagnostics) (*S, *decode.Decoder) {
	spec, d := decode.Spec[S](o, diags, "v1alpha1", "v1beta1", "v1")
	if o.Version == "v1" {
		hubs.WarnRefused(d, o.Root.Get("apiVersion"), o.Kind+" has no version v1").Hintf("write %s/v1beta1", group)
	}
	return spec, d
}

// readEvictions returns those that are yet to be judged, by placement.
func readEvictions(
	docs documents, result *bind.Result, in *bind.Input, diags *model.Diagnostics,
) map[model.ID][]*eviction {
	budgets := map[string]*budget{}
	for _, o := range docs.budgets {
		budgets[o.Name] = readBudget(docs, o, diags)
	}
	pending := map[model.ID][]*eviction{}
	for _, o := range docs.evictions {
		spec, d := readUnreleased[evictionSpec](o, diags)
		placement := placementID("", spec.PlacementName)
		switch verdict := in.Previous.Lock.Evictions[o.ID]; {
		case verdict != "":
			result.Requests = append(result.Requests, bind.Request{ID: o.ID, Placement: placement, Verdict: verdict})
			if verdict != executed {
				warnRefused(o.ID, o.Pos(), verdict, diags)
			}
		case d.Failed():
		case docs.placement(placement) == nil:
			verdict = "there is no " + placement.String()
			result.Requests = append(result.Requests, bind.Request{ID: o.ID, Placement: placement, Verdict: verdict})
			warnRefused(o.ID, o.Pos(), verdict, diags)
		default:
			pending[placement] = append(pending[placement], &eviction{
				ID: o.ID, pos: o.Pos(), cluster: spec.ClusterName, budget: budgets[spec.PlacementName],
			})
		}
	}
	return pending
}

func warnRefused(id model.ID, pos model.Pos, verdict string, diags *model.Diagnostics) {
	diags.Warnf(pos, "eviction-refused", "%s was not carried out: %s", id, verdict).About(id).
		Hintf("an eviction is judged once; to try again, give it another name")
}

func readBudget(docs documents, o *model.Object, diags *model.Diagnostics) *budget {
	spec, d := readUnreleased[budgetSpec](o, diags)
	read := func(v *model.Value) *bind.Amount {
		if v.Absent() {
			return nil
		}
		return new(readAmount(d, v, 0, bind.Amount{}))
	}
	b := &budget{minAvailable: read(spec.MinAvailable), maxUnavailable: read(spec.MaxUnavailable)}
	placement := docs.placement(placementID("", o.Name))
	// PickAll asks for no number of clusters that these could be counted from.
	needsTotal := b.maxUnavailable != nil || (b.minAvailable != nil && b.minAvailable.Percent)
	switch {
	case b.minAvailable != nil && b.maxUnavailable != nil:
		d.Errorf(spec.MaxUnavailable, "conflicting-fields", "minAvailable and maxUnavailable exclude each other")
	case placement == nil:
		d.Warnf(o.Root.Get("metadata", "name"), "no-match",
			"a budget belongs to the placement of its name, and there is none").
			Hint = docs.names.Suggest(o.Name)
	case cmp.Or(placement.Root.Get("spec", "policy", "placementType").AsString(), pickAll) == pickAll && needsTotal:
		d.Errorf(spec.At(), "invalid-policy",
			"the budget of a PickAll placement must be a whole number in minAvailable")
	}
	b.invalid = d.Failed()
	return b
}

// evict returns the chosen clusters that the placement has to leave.
func (p *placement) evict(evictions []*eviction, diags *model.Diagnostics) (evicted model.ClusterSet) {
	chosen := p.decision.Previous.Targets()
	if p.spec.Policy.Type != pickFixed {
		// A MemberCluster cannot have such a taint, but other inventories can.
		evicted = chosen.Intersect(p.in.Fleet.Restricted).Minus(p.decision.Up).Filter(func(c *model.Cluster) bool {
			return schedule.FilterTaints(schedule.Executing(c), p.tolerations()) != nil
		})
	}
	for _, e := range evictions {
		e.verdict = p.judge(e, evicted)
		switch e.verdict {
		case executed:
			evicted = evicted.Union(model.ClusterSet{p.decision.Previous.Clusters().Union(chosen).Named(e.cluster)})
		case "":
			diags.Warnf(e.pos, "eviction-waits",
				"%s waits: its disruption budget cannot be judged without dumps of the placement's clusters", e.ID).
				About(e.ID).Hintf("run fleetc observe, and pass --observed")
		default:
			warnRefused(e.ID, e.pos, e.verdict, diags)
		}
	}
	return evicted
}

// judge returns executed, why not, or "" if too little is known to say.
func (p *placement) judge(e *eviction, evicted model.ClusterSet) string {
	previous := p.decision.Previous
	delivered := previous.Clusters()
	chosen := previous.Targets()
	all := delivered.Union(chosen).Minus(evicted)
	c := all.Named(e.cluster)
	switch {
	case p.spec.Policy.Type == pickFixed:
		return "a PickFixed placement cannot be evicted"
	case c == nil:
		return fmt.Sprintf("%s is not on cluster %s", p.placement.ID, e.cluster)
	case !chosen.Has(c) || p.placement.ReportOnly:
		return executed
	case !delivered.Has(c):
		return "nothing has been delivered to that cluster"
	case e.budget == nil:
		return executed
	case e.budget.invalid:
		return ""
	}
	states := map[model.HealthState]int{}
	for _, other := range all.Intersect(delivered) {
		health := p.in.Observed.Health(previous, other)
		states[health.State]++
		if other == c && health.State == model.Unavailable {
			return executed
		}
	}
	switch available := states[model.Available]; {
	case e.budget.allows(available, len(all), p.wanted(len(chosen))):
		return executed
	case states[model.Unknown] > 0:
		return ""
	default:
		return fmt.Sprintf("the disruption budget forbids it, with %d of %d clusters available", available, len(all))
	}
}

func (b *budget) allows(available, all, wanted int) bool {
	if b.minAvailable != nil {
		return available > b.minAvailable.Ceil(wanted)
	}
	return b.maxUnavailable != nil && all-available < b.maxUnavailable.Ceil(wanted)
}

func (p *placement) warnOfFutileEvictions(evictions []*eviction, diags *model.Diagnostics) {
	for _, e := range evictions {
		if e.verdict == executed && p.decision.Targets.Named(e.cluster) != nil {
			diags.Warnf(e.pos, "no-effect", "the scheduler chose cluster %s again at once", e.cluster).About(e.ID).
				Hintf("an eviction does not bar a cluster: taint it too")
		}
	}
}
