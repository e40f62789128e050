// Package lock reads and writes fleetc.lock: the decisions that a hub would
// remember from one render to the next.
//
// The `lock` tags in this file are the stored format, which docs/output.md
// describes. Every later release must read what an earlier one wrote, so a tag
// is never renamed or reused, and a change that an older release could misread
// needs a new format number.
package lock

import (
	"bytes"
	"slices"
	"time"

	"github.com/fleetc/fleetc/model"
)

// A Lock is the content of the file.
type Lock struct {
	// Folders has the tree hash of each cluster's folder, to notice hand edits.
	Folders map[*model.Cluster]model.Hash `lock:"clusters"`
	// Retired holds the clusters whose leaving the inventory has been approved.
	Retired model.ClusterSet `lock:"retired"`
	// Bindings are keyed by placement under KubeFleet, and by object under Karmada.
	Bindings map[model.ID]*Binding `lock:"bindings"`
	Objects  map[model.ID]*Object  `lock:"objects"`
	Runs     map[model.ID]*Run     `lock:"runs"`
	// Evictions has the verdict on each eviction object, which is judged once.
	Evictions map[model.ID]string `lock:"evictions"`
	// Spent lists the allowRemovals entries that have been used.
	Spent []string `lock:"spentApprovals"`
}

// New returns the lock of an output that does not exist yet.
func New() *Lock {
	return &Lock{
		Folders: map[*model.Cluster]model.Hash{}, Bindings: map[model.ID]*Binding{},
		Objects: map[model.ID]*Object{}, Runs: map[model.ID]*Run{}, Evictions: map[model.ID]string{},
	}
}

// Binding returns the record of a binding, or an empty one.
func (l *Lock) Binding(key model.ID) *Binding {
	if b := l.Bindings[key]; b != nil {
		return b
	}
	return &Binding{}
}

// Object returns the record of an object, or an empty one.
func (l *Lock) Object(id model.ID) Object {
	if o := l.Objects[id]; o != nil {
		return *o
	}
	return Object{}
}

// A Binding is what is remembered of one scheduling decision.
type Binding struct {
	Placement model.ID `lock:"placement"`
	Decision
	// Delivered is where the binding's objects are in the output, which during a
	// hold is not where they are meant to be.
	Delivered map[model.ID]model.ClusterSet `lock:"delivered"`

	// Withdrawn is what a paced change took away, until a dump shows it gone.
	Withdrawn []Withdrawn `lock:"withdrawn"`

	Paced     bool       `lock:"paced"` // a rolling update is under way
	Timers    Timers     `lock:"timers"`
	Evictions []Eviction `lock:"evictions"`
	// Barred holds the clusters whose NoExecute taint outlasted its toleration.
	Barred model.ClusterSet `lock:"barred"`
	// Revision is the hash of the source objects under an External strategy, and
	// Snapshot the least index that a hub could have given them.
	Revision string `lock:"revision"`
	Snapshot int64  `lock:"snapshot"`
}

// Clusters returns where any of the binding's objects is in the output.
func (b *Binding) Clusters() (all model.ClusterSet) {
	for _, clusters := range b.Delivered {
		all = all.Union(clusters)
	}
	return all
}

// Withdrawn is an object that has left the output of some clusters.
type Withdrawn struct {
	Object   model.ID         `lock:"object"`
	Version  string           `lock:"version"`
	Clusters model.ClusterSet `lock:"clusters"`
}

// A Decision is the scheduler's result, with hashes of what it was made from.
type Decision struct {
	Policy string  `lock:"policy"`
	Object string  `lock:"object"`
	Fleet  string  `lock:"fleet"` // the clusters that a spread was chosen from
	Term   string  `lock:"term"`  // the entry of clusterAffinities in use
	Deps   bool    `lock:"propagateDeps"`
	Chosen []Group `lock:"chosen"`
}

// Targets returns all chosen clusters.
func (d Decision) Targets() model.ClusterSet {
	if len(d.Chosen) == 1 {
		return d.Chosen[0].Clusters
	}
	var all []*model.Cluster
	for _, g := range d.Chosen {
		all = append(all, g.Clusters...)
	}
	return model.NewClusterSet(all...)
}

// Replicas returns the sum over all chosen clusters.
func (d Decision) Replicas() (sum int64) {
	for _, g := range d.Chosen {
		sum += g.Replicas * int64(len(g.Clusters))
	}
	return sum
}

// Within returns the decision less the clusters that are not in keep.
func (d Decision) Within(keep model.ClusterSet) Decision {
	groups := d.Chosen
	d.Chosen = nil
	for _, g := range groups {
		if g.Clusters = g.Clusters.Intersect(keep); len(g.Clusters) > 0 {
			d.Chosen = append(d.Chosen, g)
		}
	}
	return d
}

// SameChoice reports whether both chose the same clusters and replica counts.
func (d Decision) SameChoice(other Decision) bool {
	return slices.EqualFunc(d.Chosen, other.Chosen, func(a, b Group) bool {
		return a.Replicas == b.Replicas && a.Clusters.Equal(b.Clusters)
	})
}

// A Group is chosen clusters that have the same replica count and scores.
type Group struct {
	Clusters model.ClusterSet `lock:"clusters"`
	Replicas int64            `lock:"replicas"`
	Spread   int              `lock:"spreadScore"`
	Affinity int              `lock:"affinityScore"`
}

// An Eviction is a workload on its way off a cluster.
type Eviction struct {
	Cluster *model.Cluster `lock:"cluster"`
	Cause   string         `lock:"cause"`
	Phase   string         `lock:"phase"`
	Since   time.Time      `lock:"since"`
	Before  Decision       `lock:"before"` // what to go back to if it is called off
}

// An Object is what is remembered of one object, whichever binding delivers it.
type Object struct {
	Kept    model.ClusterSet `lock:"kept"`      // where it has the keep marks
	Drifted model.ClusterSet `lock:"drifted"`   // where it has the drift mark
	Adopted model.ClusterSet `lock:"takenOver"` // where it ran before it was delivered
	Unseen  []Unseen         `lock:"unseen"`
}

// Unseen is a change that no dump of some clusters has shown yet.
type Unseen struct {
	Clusters model.ClusterSet `lock:"clusters"`
	// Before names the older content, which is kept under .fleetc/objects, if the
	// change only took fields away. A dump of that could pass for the newer.
	Before model.Hash `lock:"before"`
}

// AddUnseen merges u into a list that has one entry for each Before, in order.
func AddUnseen(list []Unseen, u Unseen) []Unseen {
	i, found := slices.BinarySearchFunc(list, u, func(a, b Unseen) int { return bytes.Compare(a.Before[:], b.Before[:]) })
	if !found {
		return slices.Insert(list, i, u)
	}
	list[i].Clusters = list[i].Clusters.Union(u.Clusters)
	return list
}

// A Run is a staged update run, frozen when it was first seen.
type Run struct {
	Placement model.ID `lock:"placement"`
	Strategy  string   `lock:"strategy"`
	Outcome   string   `lock:"outcome"` // "", "succeeded", or why it failed
	Begun     bool     `lock:"begun"`
	// Premise is the hash of the scheduling policy and the apply strategy.
	Premise string           `lock:"premise"`
	Stages  []Stage          `lock:"stages"`
	Leaving model.ClusterSet `lock:"leaving"`
	// Pending names the content to deliver, which is kept under .fleetc/objects.
	Pending map[model.ID][]File `lock:"pending"`
}

// A Stage is one stage of a run, and how far it is.
type Stage struct {
	Name           string           `lock:"name"`
	Selector       string           `lock:"selector"` // as JSON
	SortingLabel   string           `lock:"sortingLabel"`
	Order          []*model.Cluster `lock:"order"`
	MaxConcurrency int              `lock:"maxConcurrency"`

	// The tasks still to pass. Each is cleared when it has.
	ApproveBefore bool      `lock:"approveBefore"`
	ApproveAfter  bool      `lock:"approveAfter"`
	WaitSeconds   int64     `lock:"waitSeconds"`
	WaitingSince  time.Time `lock:"waitingSince"`

	Started  model.ClusterSet `lock:"started"`
	Finished model.ClusterSet `lock:"finished"`
}

// A File is one variant of a pending object.
type File struct {
	Clusters model.ClusterSet `lock:"clusters"`
	Blob     model.Hash       `lock:"blob"`
	Kept     bool             `lock:"kept"`
}
