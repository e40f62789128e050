package model

// Pacing is the setting rollout, of fleetc.yaml or of the command line.
type Pacing uint8

// The ways to pace a change.
const (
	// WithinBudgets is the default. A change is written at once, and stops if that
	// would exceed a written budget. A rollout that has begun goes on step by step.
	WithinBudgets Pacing = iota
	// Stepwise is rollout: true. Each render makes one step of each rolling update.
	Stepwise
	// AtOnce is rollout: false. No rolling update or graceful purge is waited for.
	AtOnce
)

// PacingOf returns what rollout: true or rollout: false means.
func PacingOf(rollout bool) Pacing {
	if rollout {
		return Stepwise
	}
	return AtOnce
}
