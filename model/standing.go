package model

// A Standing is one placement on one cluster, as it is after the render, with all
// its bindings merged.
type Standing struct {
	Cluster *Cluster
	Target  bool // if not, the placement is still leaving the cluster
	State   StandingState
	// Reason says why the state is StandingUnknown. Applied is set if the dump
	// shows the delivered content all the same.
	Reason  string
	Applied bool
	// Live is set if nothing is left to deliver, and nothing is known or waited for that is amiss.
	Live bool

	Workloads []Workload
	Overrides []ID      // those that have a rule for it
	Holds     []Hold    // each different wait once, and never that of ReportDiff
	Findings  []Finding // what is in the way, and what is not available
	Leftovers []Leftover
}

// A StandingState is the one word for a standing.
type StandingState string

// The states of a standing, the most pressing first.
const (
	StandingFailed      StandingState = "failed"      // an object reports a failure, is not taken over, or has drifted
	StandingSyncing     StandingState = "syncing"     // the agent has yet to apply what was delivered
	StandingUnavailable StandingState = "unavailable" // it is applied, and not ready yet
	StandingDiffers     StandingState = "differs"     // under ReportDiff
	StandingHeld        StandingState = "held"
	StandingAvailable   StandingState = "available"
	StandingMatches     StandingState = "matches" // under ReportDiff
	StandingUnknown     StandingState = "unknown"
)

// A Workload is an object with the replica count that a cluster's file has. That is
// not always the scheduler's: an override may change it, and a hold keeps the old one.
type Workload struct {
	Object   ID
	Replicas int64
}

// A Leftover is fields of a live object that its source lacks. No sync agent removes
// them, since the field manager that set them before a takeover still owns them.
type Leftover struct {
	Object  ID
	Version string
	Manager string
	Fields  []LeftoverField
}

// A LeftoverField is one field of a leftover.
type LeftoverField struct {
	Field string // for people, as in spec.containers[web].env[DEBUG]
	Path  string // a JSON pointer into the live object
}
