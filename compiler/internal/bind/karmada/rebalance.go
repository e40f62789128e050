package karmada

import (
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/bind/hubs"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

type rebalancerSpec struct {
	decode.Node
	Workloads []struct {
		decode.Node
		APIVersion string `field:"apiVersion,required"`
		Kind       string `field:"kind,required"`
		Name       string `field:"name,required"`
		Namespace  string `field:"namespace"`
	} `field:"workloads,required" min:"1"`
	TTL int32 `field:"ttlSecondsAfterFinished"`
}

// rebalancers are the WorkloadRebalancers of the sources. One acts on each workload
// that it names and that has not been scheduled since it appeared, so at most once.
type rebalancers struct {
	names  []string
	naming map[model.ID][]string // by workload, less its group, which a hub does not compare
}

func (h *hub) readRebalancers(objects []*model.Object, diags *model.Diagnostics) rebalancers {
	all := rebalancers{naming: map[model.ID][]string{}}
	for _, o := range objects {
		spec, d := decode.Spec[rebalancerSpec](o, diags, "v1alpha1")
		if d.Failed() {
			continue
		}
		if spec.Has("ttlSecondsAfterFinished") {
			d.Notef(spec.At("ttlSecondsAfterFinished"), "ignored-field",
				"ttlSecondsAfterFinished has no effect: a rebalancer acts once, and can then be deleted")
		}
		all.names = append(all.names, o.Name)
		for _, w := range spec.Workloads {
			q := hubs.Query{ID: model.ID{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name}}
			all.naming[q.ID] = append(all.naming[q.ID], o.Name)
			q.Group, q.Version = kinds.SplitAPIVersion(w.APIVersion)
			if h.in.Catalog.Lookup(q.ID) == nil {
				d.Warnf(w.At(), "no-match", "the sources have no %s", q).Hint = h.claimable.NearMiss(q)
			}
		}
	}
	return all
}

// pending returns a rebalancer that is yet to act on a workload, or "". spent are
// those that existed when it was last scheduled.
func (r rebalancers) pending(id model.ID, spent []string) string {
	id.Group = ""
	for _, name := range r.naming[id] {
		if !slices.Contains(spent, name) {
			return name
		}
	}
	return ""
}

// remaining returns those of the names that still exist. One that is deleted and
// written again is new.
func (r rebalancers) remaining(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(r.names, name) })
}
