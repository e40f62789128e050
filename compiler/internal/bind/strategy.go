package bind

import (
	"path"
	"time"

	"github.com/fleetc/fleetc/model"
)

// TakeOver says what to do about an object that exists and was not delivered.
type TakeOver uint8

// The ways to take over.
const (
	Overwrite TakeOver = iota // without looking
	Always                    // unless it has an owner
	IfNoDiff
	Never
	Abort // like Never, but only where a dump shows the object
)

// Strategy is how a binding's content reaches its clusters.
type Strategy struct {
	TakeOver       TakeOver
	CoOwn          bool // an owner does not stand in the way
	FullComparison bool
	IfNotDrifted   bool
	Rolling        *Rolling // nil if it cannot be paced
	External       bool     // only a staged run moves it
	Runs           []*Run
	// Release is the run that each change of content starts, or nil without stages.
	Release *Run
	// Premise is a hash of the settings that a run must not see change.
	Premise string
}

// Rolling is the budget of a rolling update.
type Rolling struct {
	Pos                      model.Pos // of the budget; nowhere if none is written
	MaxUnavailable, MaxSurge Amount
	Period                   time.Duration // after which what cannot be tracked is ready
	Target                   int           // how many clusters the placement asks for
}

// DefaultRolling returns KubeFleet's default budget, for a placement that asks for so many clusters.
func DefaultRolling(target int) *Rolling {
	quarter := Amount{N: 25, Percent: true}
	return &Rolling{MaxUnavailable: quarter, MaxSurge: quarter, Period: time.Minute, Target: target}
}

// An Amount is a number of clusters, or a percentage of them.
type Amount struct {
	N       int
	Percent bool
}

// Ceil returns the amount out of total, rounded up.
func (a Amount) Ceil(total int) int {
	if !a.Percent {
		return a.N
	}
	return (a.N*total + 99) / 100
}

// Floor returns the amount out of total, rounded down.
func (a Amount) Floor(total int) int {
	if !a.Percent {
		return a.N
	}
	return a.N * total / 100
}

// StagesAnnotation names the strategy by which each change to a placement is released.
const StagesAnnotation = "fleetc.dev/stages"

// A Run is a staged update run as the sources have it.
type Run struct {
	model.ID
	Pos      model.Pos
	State    string // Initialize, Run or Stop
	Snapshot *int64 // the resourceSnapshotIndex that it names
	// Fields are the run's spec, for positions. A release has none.
	Fields   *model.Value
	Strategy string
	Stages   []Stage // nil if the strategy is missing

	Approvals []Approval
	// Request returns the name and the text of the document that would give an approval.
	Request func(model.StageApproval) (name, document string)
}

// Gate returns an approval of the run for some content, which lacks only its stage.
func (r *Run) Gate(content string) model.StageApproval {
	return model.StageApproval{Run: path.Join(r.Namespace, r.Name), Content: content}
}

// An Approval is an entry of approvedStages, or an ApprovalRequest.
type Approval struct {
	// StageApproval lacks the content if it is a request as a hub would write it.
	model.StageApproval
	Document model.ID // zero for an entry
}

// A Stage is one stage of a strategy.
type Stage struct {
	Pos                         model.Pos
	Name, SortingLabel          string
	Selector                    *model.Value // nil matches no cluster
	MaxConcurrency              Amount
	ApproveBefore, ApproveAfter bool
	Wait                        time.Duration
}
