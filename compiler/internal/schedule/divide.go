package schedule

import (
	"cmp"
	"fmt"
	"slices"
)

// A Division splits replicas by the room on each cluster, and moves as few of
// those that run already as it can.
type Division struct {
	Aggregated bool // use as few clusters as possible
	Backwards  bool // see Apportion
	// Afresh counts what a cluster holds as room, and divides all replicas anew.
	Afresh bool
	// Steady moves no replica from one tier to another: new ones go to the first
	// tier with room, and the last tier shrinks first.
	Steady bool
	// FromCopies is set if each cluster has held all of the replicas so far.
	FromCopies bool
}

// Divide returns the seats of n replicas among the candidates, filling each tier
// before the next. There is no partial result: if they do not all fit, none does.
func (d Division) Divide(n int64, candidates []Candidate) ([]Seat, error) {
	if room := totalAvailable(candidates); room < n {
		return nil, fmt.Errorf("there is room for %d of the %d replicas", room, n)
	}
	var tiers [][]Candidate
	for _, c := range candidates {
		for len(tiers) <= c.Tier {
			tiers = append(tiers, nil)
		}
		if d.Afresh {
			c.Room = c.available()
			c.Held = 0
		}
		tiers[c.Tier] = append(tiers[c.Tier], c)
	}
	parts := make([]int64, len(tiers))
	if d.Steady {
		for i, tier := range tiers {
			parts[i] = min(n, totalHeld(tier))
			n -= parts[i]
		}
	}
	var seats []Seat
	for i, tier := range tiers {
		more := min(n, totalAvailable(tier)-parts[i])
		n -= more
		seats = append(seats, d.divideTier(parts[i]+more, tier)...)
	}
	return seats, nil
}

func totalHeld(candidates []Candidate) (sum int64) {
	for _, c := range candidates {
		sum += c.Held
	}
	return sum
}

// divideTier splits only the difference when growing, by free room. When
// shrinking it splits all, in proportion to what each cluster holds.
func (d Division) divideTier(n int64, tier []Candidate) []Seat {
	need := n - totalHeld(tier)
	growing := need >= 0
	weight := func(c Candidate) int64 { return c.Room }
	if !growing {
		need = n
		weight = func(c Candidate) int64 { return c.Held }
	}
	// A hub breaks ties by the order of its stored result. It stores a division by name,
	// and copies as they were ranked, which is the order that the candidates come in.
	if !growing && !d.FromCopies {
		slices.SortFunc(tier, func(a, b Candidate) int { return cmp.Compare(a.Cluster.Index, b.Cluster.Index) })
	}
	if d.Aggregated {
		slices.SortStableFunc(tier, func(a, b Candidate) int {
			return cmp.Or(cmp.Compare(min(b.Held, 1), min(a.Held, 1)), cmp.Compare(weight(b), weight(a)))
		})
	}
	seats := make([]Seat, len(tier))
	var reached int64
	for i, c := range tier {
		seats[i].Cluster = c.Cluster
		if !d.Aggregated || reached < need {
			seats[i].Weight = weight(c)
			reached += weight(c)
		}
	}
	Apportion(need, seats, d.Backwards)
	if growing {
		for i, c := range tier {
			seats[i].Replicas += c.Held
		}
	}
	return seats
}
