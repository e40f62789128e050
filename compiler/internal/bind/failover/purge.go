package failover

import (
	"slices"
	"time"

	"github.com/fleetc/fleetc/compiler/internal/kube/mark"
	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// End takes each eviction a step further, now that the binding has its targets.
func (e *Evictions) End() {
	b := e.decision
	for _, eviction := range e.open {
		c := eviction.Cluster
		if b.Targets.Has(c) {
			continue
		}
		phase := eviction.Phase
		hold := model.Hold{Clusters: model.ClusterSet{c}, Reason: model.HeldEvicting}
		if b.Previous.Delivered[b.Key].Has(c) {
			hold.WaitsFor, hold.Until = e.advance(&eviction)
		} else {
			eviction.Phase = purged
		}
		if eviction.Phase != replacing {
			eviction.Before = lock.Decision{}
		}
		if eviction.Cause != unhealthy && eviction.Phase != replacing {
			eviction.Since = time.Time{}
		} else if eviction.Phase != phase {
			eviction.Since = e.in.Now
		}
		if eviction.Phase == unmarking {
			b.Unmark = b.Unmark.Union(hold.Clusters)
		}
		if eviction.Phase != purged {
			b.Lingering = append(b.Lingering, hold)
		} else {
			b.Evicted = b.Evicted.Union(hold.Clusters)
		}
		if eviction.Phase != purged || eviction.Cause == unhealthy {
			b.Evictions = append(b.Evictions, eviction)
		}
	}
	if b.Cause == "" && len(b.Evicted.Intersect(b.Previous.Delivered[b.Key])) > 0 {
		b.Cause = "its failover from " + words.Clusters(b.Evicted) + " is complete"
	}
}

// advance moves an eviction whose old copy is in the output to its next phase, and
// says what it waits for there.
func (e *Evictions) advance(eviction *lock.Eviction) (waitsFor string, until time.Time) {
	c := eviction.Cluster
	id := e.decision.Key
	switch eviction.Phase {
	case abandoned:
		return "someone to remove it with --reschedule, since the purgeMode is Never", until
	case replacing:
		until = eviction.Since.Add(taintGrace)
		if app := e.policy.Application; app != nil && eviction.Cause == unhealthy {
			until = eviction.Since.Add(app.Grace)
		}
		waitsFor = e.replacements()
		inGrace := e.begun.Has(c) || (waitsFor != "" && e.in.Now.Before(until))
		if inGrace && e.in.Rollout != model.AtOnce {
			return waitsFor, until
		}
	case unmarking:
		observed, known := e.in.Observed.Live(id, c)
		delivered := e.in.Previous.Root(e.in.Previous.File(id, c))
		synced := known && (observed == nil || mark.Kept(observed.Root) == mark.Kept(delivered))
		if synced || !e.in.Observed.Given() {
			eviction.Phase = purged
			return "", until
		}
	}
	// A sync agent reads the mark from the live object, and would leave that running.
	canUnmark := e.in.Observed.Given() && e.in.Previous.Lock.Object(id).Kept.Has(c)
	if eviction.Phase == unmarking || canUnmark {
		eviction.Phase = unmarking
		return "a dump to show that the old copy has lost its keep marks", time.Time{}
	}
	eviction.Phase = purged
	return "", time.Time{}
}

// replacements says what the new copies lack, or returns "" if they are healthy.
func (e *Evictions) replacements() string {
	b := e.decision
	ailing := func(c *model.Cluster) bool { return !e.healthy(c) }
	switch {
	case b.Unfulfilled != "" || len(b.Targets) == 0:
		return "a cluster that can take it"
	case len(e.begun) > 0 || !b.Previous.SameChoice(b.Choice) || slices.ContainsFunc(b.Targets, ailing):
		return "it to be healthy on " + words.Clusters(b.Targets)
	default:
		return ""
	}
}
