package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/check/rules"
	"github.com/fleetc/fleetc/compiler/internal/kube/apiserver"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/pace"
	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// An endState is what the clusters have once every rollout has ended. It is what
// is checked, so that a fault is found when it is written, and not when a rollout
// gets to it.
type endState struct {
	*read.Inputs
	copies []objectCopy // in the order of their IDs
	placed map[model.ID]model.ClusterSet
	frozen map[model.ID]bool // --only holds them back on some clusters

	opts   Options
	judges []*judge
	hooks  map[model.ID]bool // those that are Helm hooks in the sources

	definitions   map[groupKind][]definition
	clusterValues []*model.Value  // for the rules' conditions, by Cluster.Index
	demands       []kinds.Request // of each copy
}

// An objectCopy is one variant of an object. No two of one object share a cluster.
type objectCopy struct {
	model.ID
	model.Variant
	index   int // in endState.copies
	binding *pace.Step
	source  *model.Object
}

// An inspected is a copy while it is being checked. Its content is worked out at
// first use, since that replays its patches.
type inspected struct {
	objectCopy
	content *model.Value
}

// root returns what the clusters are sent.
func (c *inspected) root() *model.Value {
	if c.content == nil {
		c.content = apiserver.Written(c.Origin.Root())
	}
	return c.content
}

// pos returns where the object starts. An app may have several forms of one
// object, and an envelope several objects, so the source's start is second best.
func (c *inspected) pos() model.Pos { return cmp.Or(c.root().Pos, c.source.Pos()) }

func (c *inspected) object() *model.Object { return model.NewObject(c.root()) }

func newEndState(in *read.Inputs, steps []*pace.Step) *endState {
	e := &endState{Inputs: in, placed: map[model.ID]model.ClusterSet{}, frozen: map[model.ID]bool{}}
	byID := map[model.ID][]objectCopy{}
	for _, step := range steps {
		for _, d := range step.Wanted {
			taken := e.placed[d.ID]
			e.placed[d.ID] = taken.Union(d.Clusters)
			for _, v := range d.Variants {
				v.Clusters = v.Clusters.Minus(taken)
				if v.Held || d.Source == nil {
					e.frozen[d.ID] = true // it has no source to be mended in
				} else if len(v.Clusters) > 0 {
					byID[d.ID] = append(byID[d.ID], objectCopy{ID: d.ID, Variant: v, binding: step, source: d.Source})
				}
			}
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(byID), model.ID.Compare) {
		e.copies = append(e.copies, byID[id]...)
	}
	for i := range e.copies {
		e.copies[i].index = i
	}
	return e
}

// check leaves out what an earlier error may have caused, such as a missing object.
func (e *endState) check(steps []*pace.Step, diags *model.Diagnostics) {
	found := e.checkCopies()
	for _, j := range e.judges {
		j.reportCost(&found)
		if j.Spread != nil && e.opts.Sound {
			e.checkSpread(j, steps, &found)
		}
		if e.opts.complete() {
			j.warnIfIdle(diags)
		}
	}
	if e.opts.Clusters {
		e.checkAutoscalers(&found)
	}
	if e.opts.Clusters && e.opts.Sound {
		e.checkLoadBalancing(&found)
		e.checkSize(diags)
		e.checkCapacity(e.demands, diags)
	}
	found.report(diags)
}

// checkCopies does all that can be done for each copy by itself.
func (e *endState) checkCopies() findings {
	if e.opts.Clusters {
		e.definitions = e.findDefinitions()
		e.demands = make([]kinds.Request, len(e.copies))
	}
	if slices.ContainsFunc(e.judges, func(j *judge) bool { return j.Require != nil }) {
		e.clusterValues = make([]*model.Value, len(e.Clusters))
		for _, c := range e.Clusters {
			e.clusterValues[c.Index] = rules.ClusterValue(c)
		}
	}
	// Neighbouring copies are alike, and within a run the rules reuse their verdicts.
	const leastRuns, longestRun = 32, 1024
	runs := slices.Collect(slices.Chunk(e.copies, min(len(e.copies)/leastRuns+1, longestRun)))
	found := make([]findings, len(runs))
	parallel.Each(len(runs), func(i int) { found[i] = e.checkRun(runs[i]) })
	return slices.Concat(found...)
}

func (e *endState) checkRun(run []objectCopy) (found findings) {
	sittings := make([]*sitting, len(e.judges))
	for i, j := range e.judges {
		sittings[i] = j.sit()
	}
	for i, next := range run {
		c := &inspected{objectCopy: next}
		for _, s := range sittings {
			if i == 0 || run[i-1].ID != c.ID {
				s.turnTo(c.ID, e.placed[c.ID])
			}
			s.hear(c, e.clusterValues, &found)
		}
		e.checkCopy(c, &found)
	}
	return found
}

func (e *endState) checkCopy(c *inspected, found *findings) {
	if e.opts.Clusters || e.hooks[c.ID] {
		checkHook(c, e.Sources.Config.Agent, found)
	}
	if !e.opts.Clusters {
		return
	}
	e.checkRefusals(c, found)
	e.checkPatchedContainers(c, found)
	if e.opts.Sound {
		e.checkDefinition(c, found)
		e.checkReferences(c, found)
		e.demands[c.index] = kinds.Footprint(c.object())
	}
}

func (e *endState) copiesOf(id model.ID) []objectCopy {
	start, _ := slices.BinarySearchFunc(e.copies, id, objectCopy.Compare)
	end := start
	for end < len(e.copies) && e.copies[end].ID == id {
		end++
	}
	return e.copies[start:end]
}

// replaced returns the files of the previous output that differ from the copy, on its clusters.
func (e *endState) replaced(c objectCopy) []model.Variant {
	before := e.Previous.Variants(c.ID, c.Clusters.Intersect(e.Previous.Delivered()[c.ID]))
	return slices.DeleteFunc(before, func(v model.Variant) bool { return v.Blob.Hash == c.Blob.Hash })
}

// lacking returns those of the clusters that will not have the object, as far as
// can be told: they do not get it, and no dump shows one that is there to stay.
func (e *endState) lacking(id model.ID, clusters model.ClusterSet) model.ClusterSet {
	return clusters.Minus(e.placed[id]).Filter(func(c *model.Cluster) bool {
		if e.Previous.Delivered()[id].Has(c) {
			return !e.Previous.Lock.Object(id).Kept.Has(c)
		}
		live, _ := e.Observed.Live(id, c)
		return live == nil
	})
}
