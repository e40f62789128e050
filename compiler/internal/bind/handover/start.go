package handover

import (
	"cmp"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/compiler/internal/read/previous"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

type document struct {
	decode.Header
	Decisions
}

// Start returns the inputs of a first render with the sources' Decisions for a lock, as if
// an earlier render had made them. Those of any other render it returns as they are.
func Start(in *read.Inputs, diags *model.Diagnostics) *read.Inputs {
	if in.Previous.Tree.Lock != nil || len(in.Catalog.Decisions) == 0 {
		return in
	}
	history := lock.New()
	for _, o := range in.Catalog.Decisions {
		d := decode.New(o.Root, o.ID, diags)
		var written document
		if d.Version(o, "v1") {
			decode.Into(d, o.Root, &written)
		}
		if d.Failed() {
			continue
		}
		for _, b := range written.Bindings {
			if history.Bindings[b.ID()] != nil {
				d.Errorf(b.Value, "duplicate-object", "there are two decisions for %s", b.ID()).Hintf("remove one")
			}
			history.Bindings[b.ID()] = b.record(in, d)
		}
		for _, run := range written.Runs {
			run.remember(in, history)
		}
	}
	started := *in
	started.Previous = &previous.Output{Lock: history, Tree: in.Previous.Tree}
	return &started
}

func (b Binding) record(in *read.Inputs, d *decode.Decoder) *lock.Binding {
	record := &lock.Binding{Decision: lock.Decision{Policy: b.Policy, Term: b.Term, Deps: b.Deps}, Ties: b.Ties}
	if o := in.Catalog.Lookup(b.ID()); o != nil {
		record.Object = decode.Hash(o.Root)
	}
	type figures struct {
		replicas         int64
		spread, affinity int
	}
	groups := map[figures][]*model.Cluster{}
	var upToDate []*model.Cluster
	for _, choice := range b.Clusters {
		c := in.Fleet.All.Named(choice.Name)
		if c == nil {
			d.Warnf(choice.At("name"), "unknown-cluster", "the inventory has no cluster %q", choice.Name).
				Hint = words.Suggest(choice.Name, in.Fleet.All.Names())
			continue
		}
		key := figures{choice.Replicas, choice.Spread, choice.Affinity}
		groups[key] = append(groups[key], c)
		if choice.UpToDate {
			upToDate = append(upToDate, c)
		}
	}
	for key, clusters := range groups {
		record.Chosen = append(record.Chosen, lock.Group{
			Clusters: model.NewClusterSet(clusters...),
			Replicas: key.replicas,
			Spread:   key.spread,
			Affinity: key.affinity,
		})
	}
	// The schedulers put the highest first.
	slices.SortFunc(record.Chosen, func(x, y lock.Group) int {
		return cmp.Or(cmp.Compare(y.Replicas, x.Replicas), cmp.Compare(y.Spread, x.Spread), cmp.Compare(y.Affinity, x.Affinity))
	})
	record.HandedOver = model.NewClusterSet(upToDate...)
	return record
}

// remember records the outcome of a run, if the sources still have it.
func (r Run) remember(in *read.Inputs, history *lock.Lock) {
	id := kubeFleetID("StagedUpdateRun", r.Namespace, r.Name)
	i, found := slices.BinarySearchFunc(in.Catalog.KubeFleet, id, (*model.Object).Compare)
	if !found {
		return
	}
	spec := in.Catalog.KubeFleet[i].Root.Get("spec")
	record := &lock.Run{
		Placement: kubeFleetID("ResourcePlacement", r.Namespace, spec.Get("placementName").AsString()),
		Strategy:  spec.Get("stagedRolloutStrategyName").AsString(),
		Outcome:   r.Outcome,
		Content:   lock.EarlierContent,
	}
	if r.Outcome == "failed" {
		record.Outcome = "it failed on the hub"
	}
	history.Runs[id] = record
}

// WarnOfDisagreement warns, once, if the sources are a dump of a hub whose
// bindings say otherwise than decisions that have no history.
func WarnOfDisagreement(in *read.Inputs, decided *bind.Result, diags *model.Diagnostics) {
	recorded := map[model.ID]Binding{}
	for _, b := range FromRecords(slices.Concat(in.Catalog.KubeFleet, in.Catalog.Karmada)).Bindings {
		recorded[b.ID()] = b
	}
	var differing []Binding
	var names []string
	for _, d := range decided.Decisions {
		if b, found := recorded[d.Key]; found && d.Previous.Policy == "" && !b.agreesWith(d.Choice) {
			differing = append(differing, b)
			names = append(names, d.Key.String())
		}
	}
	if len(differing) > 0 {
		diags.Warnf(differing[0].Value.Pos, "hub-disagrees",
			"the hub's bindings have other clusters or replicas than this render for %s", words.Some(names)).
			Hintf("a render starts without the hub's history; fleetc import hub --from DUMP carries it over")
	}
}

func (b Binding) agreesWith(decision lock.Decision) bool {
	replicas := map[string]int64{}
	for _, g := range decision.Chosen {
		for _, c := range g.Clusters {
			replicas[c.Name] = g.Replicas
		}
	}
	return len(replicas) == len(b.Clusters) && !slices.ContainsFunc(b.Clusters, func(c Choice) bool {
		n, chosen := replicas[c.Name]
		return !chosen || n != c.Replicas
	})
}
