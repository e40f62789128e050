package lock

import (
	"time"

	"github.com/fleetc/fleetc/model"
)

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
	// Sources is a hash of the objects and overrides that Pending was made from. It
	// is empty without overrides.
	Sources string `lock:"sources"`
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
