package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetc/fleetc/model"
)

var removalOrder = []model.RemovalState{model.RemovalBlocked, model.RemovalApproved, model.RemovalUnguarded, model.RemovalLeftRunning}

// listRemovals gives each file that goes the guard's verdict on it.
func (c *comparison) listRemovals() {
	type story struct {
		from         setKey
		state        model.RemovalState
		cause, guard string
	}
	var stories groups[story, model.DiffRemoval]
	add := func(id model.ID, from model.ClusterSet, state model.RemovalState, cause, guard string) {
		if len(from) > 0 {
			r := stories.at(story{keyOf(from), state, cause, guard}, model.DiffRemoval{From: c.fleet.reach(from), State: state, Cause: cause, Guard: guard})
			r.Objects = append(r.Objects, id)
		}
	}
	judged := map[model.ID][]model.Removal{}
	for _, r := range c.plan.Removals {
		judged[r.Object] = append(judged[r.Object], r)
	}
	unjudged := "no render delivered it there"
	if c.from != c.plan.Previous {
		unjudged = "only the base has it there, and that is not rendered yet"
	}
	for _, o := range c.objects {
		rest := o.leaves
		if len(rest) > 0 {
			c.diff.Counts.Removed++
		}
		for _, r := range judged[o.ID] {
			from := c.fleet.own(r.Clusters).Intersect(o.leaves)
			rest = rest.Minus(from)
			add(o.ID, from, stateOf(r), r.Cause, r.Guard)
		}
		add(o.ID, rest, model.RemovalUnguarded, unjudged, "")
	}
	slices.SortStableFunc(stories.list, func(a, b model.DiffRemoval) int {
		return slices.Index(removalOrder, a.State) - slices.Index(removalOrder, b.State)
	})
	c.diff.Removals = stories.list
}

func stateOf(r model.Removal) model.RemovalState {
	switch {
	case r.LeftRunning:
		return model.RemovalLeftRunning
	case r.Guard == "":
		return model.RemovalUnguarded
	case r.Approved:
		return model.RemovalApproved
	default:
		return model.RemovalBlocked
	}
}

func (c *comparison) listMoves() {
	var stories groups[string, model.Move]
	for _, o := range c.objects {
		arrives := len(o.arrives) > 0 && !o.isNew()
		if arrives {
			c.diff.Counts.Moved++
		} else if len(o.counts) == 0 {
			continue
		}
		move := model.Move{From: c.fleet.reach(o.leaves), To: c.fleet.reach(o.arrives), Replicas: c.replicaChanges(o), Cause: c.cause(o)}
		key := fmt.Sprintf("%q %q %q", keyOf(o.leaves), keyOf(o.arrives), move.Cause)
		for _, r := range move.Replicas {
			key += fmt.Sprintf(" %q %q %q", keyOf(r.On.Clusters), r.Before, r.After)
		}
		story := stories.at(key, move)
		story.Objects = append(story.Objects, o.ID)
	}
	c.diff.Moves = stories.list
}

// replicaChanges has the copies that come and go too, where their counts are the
// scheduler's: a reviewer wants to see that the sum holds.
func (c *comparison) replicaChanges(o *object) (changes []model.ReplicaChange) {
	counts := o.counts
	if b := c.binding(o); b != nil && b.Shares != nil && len(o.counts)+len(o.leaves) > 0 {
		counts = slices.Concat(o.lost, counts)
		for _, v := range o.output.Variants {
			if on := c.fleet.own(v.Clusters).Intersect(o.arrives); len(on) > 0 {
				if count := replicas(v.Origin.Root()); count != "" {
					counts = append(counts, spread{edit{before: "0", after: count}, on})
				}
			}
		}
	}
	for _, s := range c.fleet.gather(counts) {
		changes = append(changes, model.ReplicaChange{On: c.fleet.reach(s.on), Before: s.before, After: s.after})
	}
	slices.SortStableFunc(changes, func(a, b model.ReplicaChange) int {
		return cmp.Or(len(b.On.Clusters)-len(a.On.Clusters), a.On.Clusters[0].Index-b.On.Clusters[0].Index)
	})
	return changes
}

// witness returns one of the plan's clusters where the object arrives or is scaled.
func (c *comparison) witness(o *object) *model.Cluster {
	on := o.arrives
	if len(on) == 0 {
		on = o.counts[0].on
	}
	return c.plan.Clusters.Named(on[0].Name)
}

// binding returns the one that moves or scales the object.
func (c *comparison) binding(o *object) *model.Binding {
	if c.bindings == nil {
		c.bindings = map[model.ID][]*model.Binding{}
		for _, p := range c.plan.Placements {
			for _, b := range p.Bindings {
				for _, d := range b.Deliveries {
					c.bindings[d.ID] = append(c.bindings[d.ID], b)
				}
			}
		}
	}
	witness, candidates := c.witness(o), c.bindings[o.ID]
	if i := slices.IndexFunc(candidates, func(b *model.Binding) bool { return b.Targets.Has(witness) }); i >= 0 {
		return candidates[i]
	}
	return nil
}

// cause says why an object moves or is scaled.
func (c *comparison) cause(o *object) string {
	b := c.binding(o)
	switch {
	case len(o.leaves)+len(o.counts) == 0 && len(o.arrives.Minus(c.diff.Added.Clusters)) == 0:
		return "the fleet has grown"
	case len(o.arrives) == 0 && overridesReplicas(o, c.witness(o)):
		return "an override sets the count"
	case b != nil && b.Cause != "" && (len(o.arrives) > 0 || b.Shares != nil):
		return b.Cause
	case len(o.arrives) == 0 && (b == nil || b.Shares == nil):
		return "the count is the source's"
	case c.from.Clusters != nil && c.plan.Previous.Clusters != nil && c.from.Clusters.Hash != c.plan.Previous.Clusters.Hash:
		return "the base, which is not rendered yet, decides otherwise"
	default:
		return "an earlier decision is now delivered"
	}
}

func overridesReplicas(o *object, c *model.Cluster) bool {
	origin := o.output.On(c).Origin
	path := "/spec/" + replicaKey(origin.Root())
	return slices.ContainsFunc(origin.Edits(), func(e model.Edit) bool { return e.Path == path && slices.Contains(origin.Overrides(), e.Policy) })
}

// sampled is how many new objects a reviewer will read.
const sampled = 12

func (c *comparison) listAdditions() {
	added := slices.DeleteFunc(slices.Clone(c.objects), func(o *object) bool { return !o.isNew() })
	var stories groups[setKey, model.Addition]
	for _, o := range added {
		a := stories.at(keyOf(o.arrives), model.Addition{To: c.fleet.reach(o.arrives)})
		if a.Objects = append(a.Objects, o.ID); len(added) <= sampled && c.from.Lock != nil {
			a.Samples = append(a.Samples, sample(o.output))
		}
	}
	slices.SortStableFunc(stories.list, func(a, b model.Addition) int { return len(b.To.Clusters) - len(a.To.Clusters) })
	c.diff.Additions, c.diff.Counts.Added = stories.list, len(added)
}

func sample(o *model.Output) model.Sample {
	commonest := slices.MaxFunc(o.Variants, func(a, b model.Variant) int { return len(a.Clusters) - len(b.Clusters) })
	s := model.Sample{Variants: len(o.Variants)}
	if root, _ := parse(commonest.Blob); root != nil { // a new object is in memory
		s.Lines = splitLines(spell(hide(root, false)))
	}
	return s
}
