package karmada

import (
	"cmp"
	"time"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/bind/failover"
	"github.com/fleetc/fleetc/compiler/internal/bind/hubs"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// A mode is how replicas are scheduled.
type mode string

const (
	duplicated    mode = "Duplicated"
	staticWeights mode = "Divided by static weights"
	dynamicWeight mode = "Divided by available replicas"
	aggregated    mode = "Divided, aggregated"
)

// A policy is a PropagationPolicy or a ClusterPropagationPolicy, checked and
// resolved against the fleet.
type policy struct {
	placement *model.Placement
	document  *model.Object
	reader    reader
	spec      *propagationSpec
	selectors selectors

	stages      []stage
	spill       []stage // under ACK One, the one stage that takes their place for divided replicas
	tolerations []schedule.Toleration
	spread      map[string]schedule.Bounds // by field; "" is by label
	mode        mode
	weights     []weight
	gang        bool

	keep      bool
	suspended model.ClusterSet
	waitsFor  *model.Value // the first of dependentOverrides that does not exist
	failover  failover.Policy

	lazy    string                         // see lazySpec
	earlier parallel.Memo[string, *policy] // by their lazy
}

// A stage is an affinity to try: the only one, or an entry of clusterAffinities.
type stage struct {
	name     string
	affinity *schedule.Affinity
	tiers    []model.ClusterSet // its own clusters, then those of each overflow group
	// hash covers all of the placement but the other terms, whose edits move nothing.
	hash string
}

type weight struct {
	clusters model.ClusterSet
	weight   int64
}

func (h *hub) readPolicy(o *model.Object, diags *model.Diagnostics) *policy {
	spec, r := read[propagationSpec](h.in, hubs.WithoutEmpty(o, optionalEnums...), diags)
	p := &policy{document: o, reader: r, spec: spec}
	p.placement = &model.Placement{ID: o.ID, APIVersion: o.APIVersion(), Pos: o.Pos(), Dialect: r.dialect()}
	p.keep = *cmp.Or(spec.Preserve, &r.ack)
	p.lazy = p.lazySpec()
	p.readSelectors(h.claimable)
	p.readReplicaScheduling()
	p.readSpread()
	p.readTolerations()
	p.readStages()
	p.readSuspension()
	p.readFailover()
	r.ackRequires(spec.Node, "placement", "every cluster gets the objects")
	p.placement.Summary = string(p.mode)
	if p.gang {
		p.placement.Summary = "Gang"
	}
	for _, name := range spec.Value.Get("dependentOverrides").AsList() {
		if p.waitsFor == nil && !h.overrides.exist(p.placement.Namespace, name.Text) {
			p.waitsFor = name
		}
	}
	p.noteIgnored()
	if stages := bind.StagesOf(o, r.d); !stages.Absent() {
		r.d.Errorf(stages, "unsupported", "a %s places each object on its own, and so cannot release them in stages", o.Kind).
			Hintf("deliver them as an app with stages, or by a KubeFleet placement")
	}
	return p
}

func (h *hub) addPolicies(policies []*policy) {
	h.claimants = newDirectory[*policy]()
	for _, p := range policies {
		if p.reader.d.Failed() {
			h.result.Rejected = append(h.result.Rejected, p.placement.ID)
			h.result.Touches[p.placement.ID] = p.selectors.mayTouch(p.placement.Namespace)
			continue
		}
		h.result.Placements = append(h.result.Placements, p.placement)
		h.claimants.add(p, p.placement.Namespace, p.selectors)
	}
}

func (p *policy) readSelectors(objects *hubs.Index) {
	r := p.reader
	spec := p.spec
	p.selectors = r.checkSelectors(spec.ResourceSelectors, objects)
	switch {
	case len(p.selectors) > 0 || spec.Value == nil || r.d.Failed():
	case r.ack:
		r.d.Warnf(spec.At("resourceSelectors"), "no-match", "a policy without resourceSelectors places nothing")
	default:
		r.d.Errorf(spec.At("resourceSelectors"), "missing-field", "resourceSelectors needs at least 1 item")
	}
	for _, s := range spec.ResourceSelectors {
		if spec.Preemption == "Always" && s.Name == "" && s.Value != nil {
			r.d.Errorf(s.At(), "invalid-policy", "with preemption Always, every selector needs a name")
		}
		spec.PropagateDeps = spec.PropagateDeps || s.Kind == "ServiceImport"
	}
}

func (p *policy) readSuspension() {
	r := p.reader
	s := p.spec.Suspension
	r.ackOnly(s.Node, "scheduling", "Karmada suspends dispatching")
	switch {
	case s.Dispatching && len(s.OnClusters.ClusterNames) > 0:
		r.d.Errorf(s.At("dispatchingOnClusters"), "conflicting-fields",
			"dispatching and dispatchingOnClusters exclude each other")
	case s.Dispatching:
		p.suspended = r.in.Fleet.All
		r.d.Notef(s.At("dispatching"), "suspended", "dispatching is suspended: every cluster keeps what it has")
	case len(s.OnClusters.ClusterNames) > 0:
		p.suspended = r.in.Fleet.Listed(r.d, s.OnClusters.At("clusterNames"))
		r.d.Notef(s.At("dispatchingOnClusters"), "suspended",
			"dispatching is suspended on these clusters, which keep what they have")
	}
	if s.Scheduling {
		r.d.Notef(s.At("scheduling"), "suspended", "scheduling is suspended: what is not placed yet waits")
	}
}

var purgeModes = map[string]failover.Purge{
	"Gracefully": failover.Gracefully, "Graciously": failover.Gracefully,
	"Directly": failover.Directly, "Immediately": failover.Directly,
	"Never": failover.Never,
}

func (p *policy) readFailover() {
	r := p.reader
	written := p.spec.Failover
	p.failover = failover.Policy{Tolerations: p.tolerations, Purge: purgeModes[written.Cluster.PurgeMode]}
	app := written.Application
	if app == nil {
		return
	}
	p.failover.Application = &failover.Application{
		Toleration: time.Duration(app.Conditions.TolerationSeconds) * time.Second,
		Purge:      purgeModes[app.PurgeMode], Grace: time.Duration(app.GraceSeconds) * time.Second,
	}
	if !p.spec.PropagateDeps && !r.ack {
		r.d.Errorf(app.At(), "invalid-policy", "failover.application needs propagateDeps: true")
	}
	if app.Has("gracePeriodSeconds") && purgeModes[app.PurgeMode] != failover.Gracefully {
		r.d.Errorf(app.At("gracePeriodSeconds"), "invalid-policy", "gracePeriodSeconds needs the purgeMode Gracefully")
	}
	if !r.in.Observed.Given() && !r.d.Failed() {
		r.d.Notef(app.At(), "needs-dumps", "failover.application acts only on what --observed shows")
	}
}

func (p *policy) noteIgnored() {
	spec := p.spec.Value
	for name, v := range map[string]*model.Value{
		"association": spec.Get("association"), "schedulePriority": spec.Get("schedulePriority"),
		"workloadAffinity":                       spec.Get("placement", "workloadAffinity"),
		"failover.application.statePreservation": spec.Get("failover", "application", "statePreservation"),
		"failover.cluster.statePreservation":     spec.Get("failover", "cluster", "statePreservation"),
	} {
		if !v.Absent() {
			p.reader.d.Notef(v, "ignored-field", "%s has no effect, as on a hub with the default feature gates", name)
		}
	}
	p.reader.ackOnly(p.spec.Node, "autoScaling", "Karmada adds no nodes")
	if p.reader.ack && p.spec.AutoScaling.ECSProvision {
		p.reader.d.Notef(p.spec.At("autoScaling", "ecsProvision"), "ignored-field",
			"ecsProvision has no effect: the only room is what the inventory gives").
			Hintf("give a cluster that can grow the capacity that it may grow to")
	}
	groups := spec.Get("placement", "workloadAffinity")
	together := groups.Get("affinity", "groupByLabelKey")
	if together != nil && together.Equal(groups.Get("antiAffinity", "groupByLabelKey")) {
		hubs.WarnRefused(p.reader.d, groups, "affinity and antiAffinity have the same groupByLabelKey")
	}
	if p.spec.Preemption == "Always" {
		p.reader.d.Notef(spec.Get("preemption"), "ignored-field",
			"preemption has no effect: the best policy always claims an object")
	}
	if p.foreign() {
		p.reader.d.Notef(spec.Get("schedulerName"), "other-scheduler",
			"what this policy claims is left to the scheduler %s, and is not placed", p.spec.SchedulerName)
	}
}

func (p *policy) foreign() bool {
	return p.spec.SchedulerName != "" && p.spec.SchedulerName != "default-scheduler"
}
