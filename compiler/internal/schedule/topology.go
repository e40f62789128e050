package schedule

import (
	"slices"

	"github.com/fleetc/fleetc/model"
)

// A SpreadConstraint keeps the chosen clusters even over the values of a label.
type SpreadConstraint struct {
	Pos     model.Pos
	Label   string
	MaxSkew int
	Soft    bool // a violation costs points instead of the cluster
}

// softPenalty is what KubeFleet takes off for violating a soft constraint.
const softPenalty = 1000

// domains numbers the values of one label.
type domains struct {
	of    []int // by Cluster.Index; -1 without the label
	count int
}

// A Spread counts the clusters chosen so far in each domain of its constraints.
// Every cluster of the inventory makes a domain, also one that is filtered out.
type Spread struct{ constraints []tally }

type tally struct {
	SpreadConstraint
	domains
	chosen      []int // by domain
	levels      []int // by a number of chosen clusters: how many domains have it
	least, most int
}

// NewSpread returns a spread in which nothing is chosen yet.
func (f *Fleet) NewSpread(constraints []SpreadConstraint) *Spread {
	s := &Spread{}
	for _, constraint := range constraints {
		d := f.domains.Get(constraint.Label, func() domains { return f.numberDomains(constraint.Label) })
		t := tally{SpreadConstraint: constraint, domains: d, chosen: make([]int, d.count), levels: []int{d.count}}
		s.constraints = append(s.constraints, t)
	}
	return s
}

func (f *Fleet) numberDomains(label string) domains {
	of := slices.Repeat([]int{-1}, f.size)
	numbers := map[string]int{}
	for _, c := range f.All {
		if value, has := c.Labels[label]; has {
			if _, seen := numbers[value]; !seen {
				numbers[value] = len(numbers)
			}
			of[c.Index] = numbers[value]
		}
	}
	return domains{of, len(numbers)}
}

// Add counts c as chosen.
func (s *Spread) Add(c *model.Cluster) {
	for i := range s.constraints {
		t := &s.constraints[i]
		domain := t.of[c.Index]
		if domain < 0 {
			continue
		}
		level := t.chosen[domain]
		t.chosen[domain]++
		if level == t.most {
			t.most++
			t.levels = append(t.levels, 0)
		}
		t.levels[level]--
		t.levels[level+1]++
		if t.levels[t.least] == 0 {
			t.least++
		}
	}
}

// Score returns what choosing c next does for evenness, or else the hard
// constraint that it would violate. A cluster without the label scores 0.
func (s *Spread) Score(c *model.Cluster) (score int, violated *SpreadConstraint) {
	for i := range s.constraints {
		t := &s.constraints[i]
		domain := t.of[c.Index]
		if domain < 0 {
			continue
		}
		change := 0
		if chosen := t.chosen[domain]; chosen == t.most {
			change = 1
		} else if chosen == t.least && t.levels[t.least] == 1 {
			change = -1
		}
		switch {
		case t.most-t.least+change <= t.MaxSkew:
			score -= change
		case t.Soft:
			score -= softPenalty
		default:
			return 0, &t.SpreadConstraint
		}
	}
	return score, nil
}
