package karmada

import (
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/override"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/work"
	"github.com/fleetc/fleetc/model"
)

// finish says how the object reaches its clusters, now that those are all known.
func (o *object) finish(diags *model.Diagnostics) {
	b := o.binding
	item := &override.Item{
		Object: o.Object, Clusters: b.Targets, Stored: o.Root, CRD: o.hub.Catalog.CRD(o.Group, o.Kind),
		Claimed: o.policy != nil, Finish: strip, Rounds: o.hub.overrides.rounds(o.Object),
	}
	if counts := o.replicaCounts(diags); len(counts.Rules) > 0 {
		item.Rounds = append([]override.Round{override.Always(counts)}, item.Rounds...)
	}
	b.Items, b.Verdict, b.Strategy.TakeOver = []*override.Item{item}, o.explain, work.Abort

	// A dependency inherits these from its referrers, and the stronger setting prevails.
	for _, owner := range append([]*object{o}, o.referrers...) {
		if p := owner.policy; p != nil {
			if item.Keep = item.Keep || p.keep; p.spec.ConflictResolution == "Overwrite" {
				b.Strategy.TakeOver = work.Overwrite
			}
		}
	}
	switch resolution := o.Root.Get("metadata", "annotations", "work.karmada.io/conflict-resolution"); resolution.AsString() {
	case "":
	case "overwrite":
		b.Strategy.TakeOver = work.Overwrite
	case "abort":
		b.Strategy.TakeOver = work.Abort
	default:
		diags.Warnf(resolution.Pos, "no-effect", "the annotation is neither abort nor overwrite, so the policy decides").About(o.ID)
	}
	o.warnStripped(diags)
}

// replicaCounts returns the rules that write each cluster's count, where that is
// not the object's own.
func (o *object) replicaCounts(diags *model.Diagnostics) *override.Policy {
	b, spec := o.binding, o.Root.Get("spec")
	counts := &override.Policy{ID: b.Placement.ID, Scheduler: true}
	write := func(clusters model.ClusterSet, key string, n int64) {
		if written, _ := spec.Get(key).AsInt(); n != written && (n != 1 || !spec.Get(key).Absent()) {
			counts.Add(&override.Rule{Pos: b.Placement.Pos, Clusters: clusters, Steps: []*override.Step{
				override.SetField(b.Placement.Pos, model.NewInt(n), "spec", key),
			}})
		}
	}
	for _, share := range b.Shares {
		if key := kindOf(o.Object).replicas; key != "" {
			write(share.Clusters, key, share.Replicas)
		} else if o.Kind == "RayService" && share.Replicas != o.demand.replicas {
			counts.Add(o.rayWorkers(share, diags))
		}
	}
	if completions, set := spec.Get("completions").AsInt(); set && o.Is("batch", "Job") && len(b.Shares) > 0 && o.policy.mode != duplicated {
		var seats []schedule.Seat
		for _, share := range b.Shares {
			for _, c := range share.Clusters {
				seats = append(seats, schedule.Seat{Cluster: c, Weight: share.Replicas})
			}
		}
		schedule.Apportion(completions, seats, o.backwards())
		for _, g := range groupSeats(seats) {
			write(g.Clusters, "completions", g.Replicas)
		}
	}
	return counts
}

// rayWorkers gives a RayService's one worker group the replicas that its head leaves.
func (o *object) rayWorkers(share model.Share, diags *model.Diagnostics) *override.Rule {
	pos := o.binding.Placement.Pos
	rule := &override.Rule{Pos: pos, Clusters: share.Clusters}
	if groups := o.Root.Get("spec", "rayClusterConfig", "workerGroupSpecs"); len(groups.AsList()) != 1 {
		diags.Errorf(o.Pos(), "unsupported", "the replicas of %s cannot be divided, since it does not have exactly one worker group", o.ID).About(o.ID).
			Hintf("place it with replicaSchedulingType: Duplicated, and set each group's replicas with an override")
		return rule
	}
	patch := override.Patch{Pos: pos, Op: override.Add, Path: "/spec/rayClusterConfig/workerGroupSpecs/0/replicas", Value: model.NewInt(share.Replicas - 1)}
	rule.Steps = []*override.Step{patch.Step()}
	return rule
}

// strip removes what the hub removes last, after the overrides.
func strip(o *model.Object, root *model.Value) ([]override.Part, *override.Fault) {
	root = work.StripServerFields(o.ID, root).Without("metadata", "finalizers")
	dropAnnotation := func(key string) { root = work.Prune(root, "metadata", "annotations", key) }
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
		if entries := root.Get("metadata", key); entries.Is(model.Map) && len(entries.Fields) == 0 && entries != o.Root.Get("metadata", key) {
			root = root.Without("metadata", key)
		}
	}
	return []override.Part{{Root: root}}, nil
}

func withoutTokens(account *model.Value, name string) *model.Value {
	secrets := account.Get("secrets").AsList()
	others := slices.DeleteFunc(slices.Clone(secrets), func(s *model.Value) bool { return strings.HasPrefix(s.Get("name").AsString(), name+"-token-") })
	if len(others) == len(secrets) {
		return account
	}
	return account.With(model.NewList(others...), "secrets")
}

func (o *object) warnStripped(diags *model.Diagnostics) {
	dialect, spec := o.binding.Placement.Dialect, o.Root.Get("spec")
	work.WarnStripped(o.Object, dialect, o.Root.Get("metadata"), "finalizers", diags)
	if o.Is("", "Service") {
		work.WarnStripped(o.Object, dialect, spec, "clusterIP", diags)
	} else if o.Is("batch", "Job") {
		work.WarnStripped(o.Object, dialect, spec, "ttlSecondsAfterFinished", diags)
	}
}
