package karmada

import (
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/bind/hubs"
	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/override"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/model"
)

// finish says how the object reaches its clusters, now that those are all known.
func (o *object) finish(diags *model.Diagnostics) {
	b := o.decision
	item := &override.Item{
		Object:   o.source,
		Clusters: b.Targets,
		Stored:   withAllocated(o.source),
		CRD:      o.hub.in.Catalog.CRD(o.source.Group, o.source.Kind),
		Claimed:  o.policy != nil,
		Rounds:   o.hub.overrides.rounds(o.source),
		Finish:   strip,
	}
	if counts := o.replicaCounts(diags); len(counts.Rules) > 0 {
		item.Rounds = append([]override.Round{override.Always(counts)}, item.Rounds...)
	}
	b.Items = []*override.Item{item}
	b.Verdict = o.explain
	b.Follow = "propagateDeps"
	b.Strategy.TakeOver = bind.Abort

	// A dependency inherits these from its referrers, and the stronger setting prevails.
	for _, owner := range append([]*object{o}, o.referrers...) {
		if p := owner.policy; p != nil {
			item.Keep = item.Keep || p.keep
			if p.spec.ConflictResolution == "Overwrite" {
				b.Strategy.TakeOver = bind.Overwrite
			}
		}
	}
	resolution := o.source.Root.Get("metadata", "annotations", "work.karmada.io/conflict-resolution")
	switch resolution.AsString() {
	case "":
	case "overwrite":
		b.Strategy.TakeOver = bind.Overwrite
	case "abort":
		b.Strategy.TakeOver = bind.Abort
	default:
		diags.Warnf(resolution.Pos, "no-effect",
			"the annotation is neither abort nor overwrite, so the policy decides").About(o.source.ID)
	}
	o.warnStripped(diags)
}

// withAllocated returns the object with what the hub's API server allocates to a
// Service. Patches can replace and remove that, but it is not written, so each
// cluster allocates its own.
func withAllocated(o *model.Object) *model.Value {
	spec := o.Root.Get("spec")
	serviceType := spec.Get("type").AsString()
	if !o.Is("", "Service") || !spec.Is(model.Map) || serviceType == "ExternalName" {
		return o.Root
	}
	allocate := func(holder *model.Value, key string, value *model.Value) *model.Value {
		if !holder.Is(model.Map) || holder.Get(key) != nil {
			return holder
		}
		return holder.With(value, key)
	}
	address := &model.Value{Type: model.String, Implied: true}
	port := &model.Value{Type: model.Number, Implied: true, Text: "0"}
	if spec.Get("clusterIP").AsString() != "None" {
		spec = allocate(spec, "clusterIP", address)
		spec = allocate(spec, "clusterIPs",
			&model.Value{Type: model.List, Implied: true, Items: []*model.Value{address}})
	}
	balanced := serviceType == "LoadBalancer"
	if balanced && spec.Get("externalTrafficPolicy").AsString() == "Local" {
		spec = allocate(spec, "healthCheckNodePort", port)
	}
	optedOut := spec.Get("allocateLoadBalancerNodePorts").Equal(model.NewBool(false))
	getsNodePorts := serviceType == "NodePort" || (balanced && !optedOut)
	if ports := spec.Get("ports"); ports.Is(model.List) && getsNodePorts {
		allocated := &model.Value{Type: model.List, Pos: ports.Pos}
		for _, item := range ports.Items {
			allocated.Items = append(allocated.Items, allocate(item, "nodePort", port))
		}
		spec = spec.With(allocated, "ports")
	}
	return o.Root.With(spec, "spec")
}

// replicaCounts returns the rules that write each cluster's count, where that is
// not the object's own.
func (o *object) replicaCounts(diags *model.Diagnostics) *override.Policy {
	b := o.decision
	counts := &override.Policy{ID: b.Placement.ID, Scheduler: true}
	write := func(clusters model.ClusterSet, revised *model.Value) {
		if revised != o.source.Root {
			step := override.Revision(b.Placement.Pos, o.source.Root, revised)
			counts.Add(&override.Rule{Pos: b.Placement.Pos, Clusters: clusters, Steps: []*override.Step{step}})
		}
	}
	for _, share := range b.Shares {
		write(share.Clusters, o.interpreter.Revise(o.source, share.Replicas, diags))
	}
	shared := b.Divided && len(b.Choice.Targets()) > 1
	countUnwritten := o.scripts != "" && len(counts.Rules) == 0
	if shared && countUnwritten && !o.revisable() {
		diags.Warnf(o.source.Pos(), "no-effect", "no script writes a share into %s, so each cluster gets all its replicas",
			o.source.ID).
			About(o.source.ID).Hintf("add a replicaRevision to its ResourceInterpreterCustomization")
	}
	completions, set := o.source.Root.Get("spec", "completions").AsInt()
	if set && o.source.Is("batch", "Job") && b.Divided {
		for _, g := range o.divideCompletions(completions) {
			if g.Replicas != completions {
				write(g.Clusters, o.source.Root.With(model.NewInt(g.Replicas), "spec", "completions"))
			}
		}
	}
	return counts
}

// revisable reports whether another replica count would change the object.
func (o *object) revisable() bool {
	return o.interpreter.Revise(o.source, o.demand.Replicas+1, new(model.Diagnostics)) != o.source.Root
}

// divideCompletions shares a Job's completions out by each cluster's parallelism.
func (o *object) divideCompletions(completions int64) []lock.Group {
	var seats []schedule.Seat
	for _, share := range o.decision.Shares {
		for _, c := range share.Clusters {
			seats = append(seats, schedule.Seat{Cluster: c, Weight: share.Replicas})
		}
	}
	schedule.Apportion(completions, seats, o.backwards())
	groups := groupSeats(seats)
	// Counts that are kept from an earlier render can exceed the completions.
	if idle := o.decision.Choice.Targets().Minus(lock.Decision{Chosen: groups}.Targets()); len(idle) > 0 {
		groups = append(groups, lock.Group{Clusters: idle})
	}
	return groups
}

// strip removes what the hub removes last, after the overrides.
func strip(o *model.Object, root *model.Value) ([]override.Part, *override.Fault) {
	root = hubs.StripServerFields(o.ID, root).Without("metadata", "finalizers")
	dropAnnotation := func(key string) { root = hubs.Prune(root, "metadata", "annotations", key) }
	switch {
	case o.Is("apps", "Deployment"):
		dropAnnotation("deployment.kubernetes.io/revision")
		dropAnnotation("deployment.kubernetes.io/revision-history")
	case o.Is("batch", "Job"):
		root = root.Without("spec", "ttlSecondsAfterFinished")
	case o.Is("", "PersistentVolumeClaim"):
		dropAnnotation("volume.kubernetes.io/selected-node")
	case o.Is("", "Secret") && root.Get("type").AsString() == "kubernetes.io/service-account-token":
		root = root.Without("data").Without("stringData")
	case o.Is("", "ServiceAccount"):
		root = withoutTokens(root, o.Name)
	}
	// On the hub these maps still hold its own entries, which are not delivered here.
	for _, key := range []string{"labels", "annotations"} {
		entries := root.Get("metadata", key)
		if entries.Is(model.Map) && len(entries.Fields) == 0 && entries != o.Root.Get("metadata", key) {
			root = root.Without("metadata", key)
		}
	}
	return []override.Part{{Root: root}}, nil
}

func withoutTokens(account *model.Value, name string) *model.Value {
	secrets := account.Get("secrets").AsList()
	others := slices.DeleteFunc(slices.Clone(secrets), func(s *model.Value) bool {
		return strings.HasPrefix(s.Get("name").AsString(), name+"-token-")
	})
	if len(others) == len(secrets) {
		return account
	}
	return account.With(model.NewList(others...), "secrets")
}

func (o *object) warnStripped(diags *model.Diagnostics) {
	dialect := o.decision.Placement.Dialect
	spec := o.source.Root.Get("spec")
	hubs.WarnStripped(o.source, dialect, o.source.Root.Get("metadata"), "finalizers", diags)
	if o.source.Is("", "Service") {
		hubs.WarnStripped(o.source, dialect, spec, "clusterIP", diags)
	} else if o.source.Is("batch", "Job") {
		hubs.WarnStripped(o.source, dialect, spec, "ttlSecondsAfterFinished", diags)
	}
}
