package diff

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/fleetc/fleetc/model"
)

// A motion is the arrivals and the replica counts of one object that have one cause.
type motion struct {
	cause           string
	leaves, arrives model.ClusterSet
	counts          []spread
	scheduled       bool // the cause is a scheduler's decision
}

func (c *comparison) listMoves() {
	var stories groups[string, model.Move]
	for _, o := range c.objects {
		if o.output == nil || o.isNew || len(o.arrives)+len(o.counts) == 0 {
			continue
		}
		if len(o.arrives) > 0 {
			c.diff.Counts.Moved++
		}
		for _, m := range c.motions(o) {
			move := model.Move{
				From:     c.fleet.reach(m.leaves),
				To:       c.fleet.reach(m.arrives),
				Replicas: c.replicaChanges(m.counts),
				Cause:    m.cause,
			}
			key := fmt.Sprintf("%q %q %q", keyOf(m.leaves), keyOf(m.arrives), m.cause)
			touched := m.arrives
			for _, r := range move.Replicas {
				key += fmt.Sprintf(" %q %q %q", keyOf(r.On.Clusters), r.Before, r.After)
				touched = touched.Union(r.On.Clusters)
			}
			story := stories.at(key, move)
			story.Objects = append(story.Objects, o.ID)
			story.Units = o.withUnits(story.Units, touched)
		}
	}
	c.diff.Moves = stories.list
}

// motions finds the cause on each cluster, since one change may have several.
func (c *comparison) motions(o *object) []motion {
	var byCause groups[string, motion]
	c.addCounts(&byCause, o)
	rescheduled := len(o.leaves) > 0 || slices.ContainsFunc(byCause.list, func(m motion) bool { return m.scheduled })
	counts := c.arrivalCounts(o)
	for _, cluster := range o.arrives {
		cause := "the fleet has grown"
		if rescheduled || !c.diff.Added.Clusters.Has(cluster) {
			cause = c.schedulingCause(c.binding(o, cluster))
		}
		m := byCause.at(cause, motion{cause: cause})
		m.scheduled = true
		m.arrives = append(m.arrives, cluster)
		if count, told := counts[cluster]; told {
			m.counts = append(m.counts, spread{edit{before: "0", after: count}, model.ClusterSet{cluster}})
		}
	}
	if i := slices.IndexFunc(byCause.list, func(m motion) bool { return m.scheduled }); i >= 0 {
		m := &byCause.list[i]
		m.leaves = o.leaves
		if c.countsAreScheduled(o) {
			m.counts = slices.Concat(o.lost, m.counts)
		}
	}
	return byCause.list
}

// addCounts adds the counts that change where the object stays.
func (c *comparison) addCounts(byCause *groups[string, motion], o *object) {
	counts := map[*model.Cluster]edit{}
	for _, s := range o.counts {
		for _, cluster := range s.on {
			counts[cluster] = s.edit
		}
	}
	for _, v := range o.output.Variants {
		overridden := sync.OnceValue(func() bool { return overridesReplicas(v.Origin) })
		for _, cluster := range c.fleet.own(v.Clusters) {
			count, changes := counts[cluster]
			if !changes {
				continue
			}
			first := motion{cause: "the count is the source's"}
			if b := c.binding(o, cluster); overridden() {
				first.cause = "an override sets the count"
			} else if b != nil && b.Divided {
				first = motion{cause: c.schedulingCause(b), scheduled: true}
			}
			m := byCause.at(first.cause, first)
			m.counts = append(m.counts, spread{count, model.ClusterSet{cluster}})
		}
	}
}

// countsAreScheduled reports whether a reviewer wants to see the counts of the
// copies that come and go, to check that the sum holds.
func (c *comparison) countsAreScheduled(o *object) bool {
	hasShares := func(b *model.Binding) bool { return b.Shares != nil }
	return len(o.counts)+len(o.leaves) > 0 && slices.ContainsFunc(c.bindingsOf(o), hasShares)
}

// arrivalCounts returns the counts to tell of the copies that arrive.
func (c *comparison) arrivalCounts(o *object) map[*model.Cluster]string {
	counts := map[*model.Cluster]string{}
	scheduled := c.countsAreScheduled(o)
	for _, a := range o.arrivals {
		if !scheduled && !a.recounted {
			continue
		}
		root, _ := parse(a.after) // it is in memory
		if count := replicas(root); count != "" || a.recounted {
			for _, cluster := range a.on {
				counts[cluster] = count
			}
		}
	}
	return counts
}

func (c *comparison) replicaChanges(counts []spread) (changes []model.ReplicaChange) {
	for _, s := range c.fleet.gather(counts) {
		changes = append(changes, model.ReplicaChange{On: c.fleet.reach(s.on), Before: s.before, After: s.after})
	}
	slices.SortStableFunc(changes, func(a, b model.ReplicaChange) int {
		return cmp.Or(len(b.On.Clusters)-len(a.On.Clusters), a.On.Clusters[0].Index-b.On.Clusters[0].Index)
	})
	return changes
}

func (c *comparison) bindingsOf(o *object) []*model.Binding {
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
	return c.bindings[o.ID]
}

// binding returns the one that sends the object to a cluster, or nil.
func (c *comparison) binding(o *object, cluster *model.Cluster) *model.Binding {
	for _, b := range c.bindingsOf(o) {
		if b.Targets.Named(cluster.Name) != nil {
			return b
		}
	}
	return nil
}

func (c *comparison) schedulingCause(b *model.Binding) string {
	base := c.from.ClusterFolders()
	rendered := c.plan.Previous.ClusterFolders()
	switch {
	case b != nil && b.Cause != "":
		return b.Cause
	case base != nil && rendered != nil && base.Hash != rendered.Hash:
		return "the base, which is not rendered yet, decides otherwise"
	case b != nil && b.Build != nil:
		return "the app now gives it there"
	default:
		return "an earlier decision is now delivered"
	}
}

func overridesReplicas(origin model.Origin) bool {
	overrides := origin.Overrides()
	if len(overrides) == 0 {
		return false
	}
	path := "/spec/" + replicaKey(origin.Root())
	return slices.ContainsFunc(origin.Edits(), func(e model.Edit) bool {
		return e.Path == path && slices.Contains(overrides, e.Policy)
	})
}
