package compiler

import (
	"context"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// No edit causes an outage, so nobody is at hand to mend or approve what follows from
// it, and it must not stop the render. Which faults are the outage's is found out by
// drafting the plan again, with the clusters taken to be up.

// A supposition is how a draft differs from the facts. The zero one does not.
type supposition struct {
	up     map[model.ID]model.ClusterSet // by the key of a binding: the clusters that count as up
	afresh map[model.ID]bool             // the placements that forget their earlier decisions
}

// outlast returns the draft to go by. Its log no longer holds what an outage caused against the render.
func (c *compilation) outlast(ctx context.Context, d *draft) (*draft, error) {
	if d.log.reading.Has(model.Error) {
		return d, nil
	}
	d, err := c.callOffFailovers(ctx, d)
	if err != nil {
		return nil, err
	}
	c.excuseSilence(d)
	return d, c.excuseConsequences(ctx, d)
}

// callOffFailovers leaves a placement on the clusters that it would fail over from, if
// going would be an error. It tries those that the errors point at, and then all.
func (c *compilation) callOffFailovers(ctx context.Context, d *draft) (*draft, error) {
	errs := d.firmErrors()
	if len(errs) == 0 {
		return d, nil
	}
	var leaving []*bind.Decision
	blamed := map[*model.Placement]bool{}
	for _, decision := range d.decided.Decisions {
		if len(fledFrom(decision)) > 0 {
			leaving = append(leaving, decision)
			if slices.ContainsFunc(errs, func(e *model.Diagnostic) bool { return pointsAt(e, decision) }) {
				blamed[decision.Placement] = true
			}
		}
	}
	suspects := slices.DeleteFunc(slices.Clone(leaving), func(d *bind.Decision) bool { return !blamed[d.Placement] })

	best := d
	var staying []*bind.Decision
	for _, candidates := range [][]*bind.Decision{suspects, leaving} {
		if len(candidates) == len(staying) || len(best.firmErrors()) == 0 {
			continue
		}
		up := map[model.ID]model.ClusterSet{}
		for _, decision := range candidates {
			up[decision.Key] = fledFrom(decision)
		}
		other, err := c.draft(ctx, supposition{up: up})
		if err != nil {
			return nil, err
		}
		if len(other.firmErrors()) < len(best.firmErrors()) {
			best = other
			staying = candidates
		}
	}
	if best != d {
		best.warnOfStaying(errs, staying)
	}
	return best, nil
}

// fledFrom returns the clusters that the decision begins to fail over from.
func fledFrom(d *bind.Decision) model.ClusterSet {
	if d.Frozen || len(d.Displaced) == 0 {
		return nil
	}
	return d.Displaced.Intersect(d.Previous.Targets())
}

func pointsAt(e *model.Diagnostic, d *bind.Decision) bool {
	atPlacement := func(related model.Related) bool { return related.Pos == d.Placement.Pos }
	isSubject := func(o *model.Object) bool { return o.ID == e.Subject }
	if e.Subject == d.Placement.ID || e.Pos == d.Placement.Pos {
		return true
	}
	return slices.ContainsFunc(e.Related, atPlacement) || slices.ContainsFunc(d.Objects, isSubject)
}

// warnOfStaying reports the errors that this draft avoids by not failing over.
func (d *draft) warnOfStaying(errs model.Diagnostics, staying []*bind.Decision) {
	var placements []string
	var clusters model.ClusterSet
	for _, decision := range staying {
		placements = append(placements, decision.Placement.String())
		clusters = clusters.Union(fledFrom(decision))
	}
	slices.Sort(placements)
	who := words.Some(slices.Compact(placements))
	remaining := topicsOf(d.log.later)
	for _, e := range errs {
		if remaining[topicOf(e)] {
			continue
		}
		e.Severity = model.Warning
		e.Message = "a failover is called off, since with it " + e.Message
		e.InDiff = false
		e.See(model.Pos{}, "until that is mended, there is no failover from %s for %s", words.Clusters(clusters), who)
		d.log.later = append(d.log.later, e)
		d.log.excuse(e)
	}
}

// excuseSilence excuses the warnings about clusters that give no dump while others do.
// A cluster falls silent before any inventory says that it is down.
func (c *compilation) excuseSilence(d *draft) {
	answers := func(cluster *model.Cluster) bool { return c.in.Observed.Dump(cluster) != nil }
	if !slices.ContainsFunc(c.in.Fleet.All, answers) {
		return
	}
	for _, diag := range slices.Concat(d.log.reading, d.log.later) {
		if slices.Contains([]string{"stale-dump", "cluster-unknown", "eviction-waits"}, diag.Code) {
			d.log.excuse(diag)
		}
	}
}

// excuseConsequences excuses the warnings and the broken rules that there would not be
// if no cluster were down, and none had been.
func (c *compilation) excuseConsequences(ctx context.Context, d *draft) error {
	stopping := slices.DeleteFunc(slices.Concat(d.log.reading, d.log.later), func(diag *model.Diagnostic) bool {
		counts := c.opts.Strict && d.log.counts(diag) && !waived(diag, c.in.Sources.Config.Ignore)
		return !counts && !diag.Yields
	})
	if len(stopping) == 0 {
		return nil
	}
	whole := supposition{up: map[model.ID]model.ClusterSet{}, afresh: map[model.ID]bool{}}
	for _, decision := range d.decided.Decisions {
		whole.up[decision.Key] = d.decided.Down.Union(decision.Failing())
		if len(decision.Displaced) > 0 {
			whole.afresh[decision.Placement.ID] = true
		}
	}
	if len(d.decided.Down)+len(whole.afresh) == 0 {
		return nil
	}
	other, err := c.draft(ctx, whole)
	if err != nil || !other.sound {
		return err // one that broke off has not looked for everything
	}
	anyway := topicsOf(slices.Concat(other.log.reading, other.log.later))
	for _, diag := range stopping {
		if anyway[topicOf(diag)] {
			continue
		}
		diag.Severity = model.Warning
		d.log.excuse(diag)
		if len(d.decided.Down) > 0 {
			diag.See(model.Pos{}, "this follows from the outage of %s, so it stops nothing", words.Clusters(d.decided.Down))
		} else {
			diag.See(model.Pos{}, "this follows from an earlier failover, so it stops nothing; --reschedule undoes that")
		}
	}
	return nil
}

// firmErrors returns the errors that not even an outage excuses.
func (d *draft) firmErrors() model.Diagnostics {
	return slices.DeleteFunc(slices.Clone(d.log.later), func(diag *model.Diagnostic) bool {
		return diag.Severity != model.Error || diag.Yields
	})
}

// A topic is what a diagnostic is about, less the clusters and counts that its words have.
type topic struct {
	code         string
	subject      model.ID
	pos, related string
}

func topicOf(d *model.Diagnostic) topic {
	t := topic{code: d.Code, subject: d.Subject, pos: d.Pos.String()}
	if i := slices.IndexFunc(d.Related, func(r model.Related) bool { return r.Pos.File != nil }); i >= 0 {
		t.related = d.Related[i].Pos.String() // tells one rule from another
	}
	return t
}

func topicsOf(diags model.Diagnostics) map[topic]bool {
	topics := make(map[topic]bool, len(diags))
	for _, d := range diags {
		topics[topicOf(d)] = true
	}
	return topics
}
