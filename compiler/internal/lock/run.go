package lock

import (
	"slices"
	"time"

	"github.com/fleetc/fleetc/model"
)

// A Run is a staged update run, frozen when it was first seen. That of a release has
// its placement's key, and is forgotten when it ends.
type Run struct {
	Placement model.ID `lock:"placement"`
	Strategy  string   `lock:"strategy"`
	Outcome   string   `lock:"outcome"` // "", "succeeded", or why it failed
	Begun     bool     `lock:"begun"`
	// Content is a hash of what it began with, to which its approvals are bound.
	Content string `lock:"content"`
	// Premise is the hash of the scheduling policy and the apply strategy.
	Premise string           `lock:"premise"`
	Stages  []Stage          `lock:"stages"`
	Leaving model.ClusterSet `lock:"leaving"`
	// Ill holds the clusters that were ill with the run's content when a dump last showed them.
	Ill model.ClusterSet `lock:"ill"`
	// Pending names the content to deliver, which is kept under .fleetc/objects.
	Pending map[model.ID][]File `lock:"pending"`
	// Sources is a hash of the objects and overrides that Pending was made from. It
	// is empty without overrides.
	Sources string `lock:"sources"`
	// Released names, like Pending, what the last finished release gave each cluster.
	// Only a release has it.
	Released map[model.ID][]File `lock:"released"`
}

// EarlierContent stands for the content of a run that began on a hub, or in an earlier format.
// No run that begins now has it.
const EarlierContent = "earlier"

// Files returns all the content that the run names, in no order.
func (r *Run) Files() (all []File) {
	for _, byObject := range []map[model.ID][]File{r.Pending, r.Released} {
		for _, files := range byObject {
			all = append(all, files...)
		}
	}
	return all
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

// Clusters returns those of the stage as a set, and leaves their order alone.
func (s Stage) Clusters() model.ClusterSet { return model.NewClusterSet(slices.Clone(s.Order)...) }

// A File is one variant of a pending object.
type File struct {
	Clusters model.ClusterSet `lock:"clusters"`
	Blob     model.Hash       `lock:"blob"`
	Kept     bool             `lock:"kept"`
}
