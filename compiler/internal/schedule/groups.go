package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// A Candidate is a cluster that passed the filters.
type Candidate struct {
	Cluster *model.Cluster
	Tier    int   // 0, or the position of the overflow group that it is in
	Current bool  // it has the object now
	Held    int64 // with so many replicas
	Room    int64 // and could take so many more
}

func (c Candidate) available() int64 { return c.Room + c.Held }

func (c Candidate) score() int64 {
	if c.Current {
		return 100
	}
	return 0
}

func totalAvailable(candidates []Candidate) (sum int64) {
	for _, c := range candidates {
		sum += c.available()
	}
	return sum
}

func compareCandidates(a, b Candidate) int {
	switch {
	case a.Tier != b.Tier:
		return cmp.Compare(a.Tier, b.Tier)
	case a.Current != b.Current:
		return cmp.Compare(b.score(), a.score())
	case a.available() != b.available():
		return cmp.Compare(b.available(), a.available())
	default:
		return cmp.Compare(a.Cluster.Index, b.Cluster.Index)
	}
}

// Rank returns the candidates in order: by tier, those in use first, then the
// roomiest, then by name.
func Rank(candidates []Candidate) []Candidate {
	ranked := slices.Clone(candidates)
	slices.SortFunc(ranked, compareCandidates)
	return ranked
}

// Bounds say how many groups to spread over. A Max of 0 allows none.
type Bounds struct{ Min, Max int }

// Demand is what the taken clusters must hold.
type Demand struct {
	Replicas int64
	Divided  bool // between them, rather than each
}

// TakeClusters returns the first of the ranked candidates, as many as the bounds
// allow. If they cannot hold divided replicas, the last are swapped for roomier ones.
func TakeClusters(ranked []Candidate, bounds Bounds, demand Demand) ([]Candidate, error) {
	if len(ranked) < bounds.Min {
		return nil, fmt.Errorf("minGroups asks for %s, and only %d can be used",
			words.Count(bounds.Min, "cluster"), len(ranked))
	}
	if bounds.Max == 0 {
		return nil, errors.New("a cluster constraint without maxGroups selects no cluster")
	}
	ranked = slices.Clone(ranked)
	n := min(len(ranked), bounds.Max)
	taken := ranked[:n]
	rest := ranked[n:]
	if !demand.Divided {
		return taken, nil
	}
	total := totalAvailable(taken)
	for i := n - 1; i >= 0 && len(rest) > 0 && total < demand.Replicas; i-- {
		roomiest := 0
		for j := range rest {
			if rest[j].available() > rest[roomiest].available() {
				roomiest = j
			}
		}
		if gain := rest[roomiest].available() - taken[i].available(); gain > 0 {
			taken[i], rest[roomiest] = rest[roomiest], taken[i]
			total += gain
		}
	}
	if total < demand.Replicas {
		return nil, fmt.Errorf("the best %s can hold %d of the %d replicas",
			words.Count(n, "cluster"), total, demand.Replicas)
	}
	return taken, nil
}
