package schedule

import (
	"cmp"
	"slices"

	"github.com/fleetc/fleetc/model"
)

// A Pick is a chosen cluster, with the scores it had when it was chosen.
type Pick struct {
	Cluster          *model.Cluster
	Spread, Affinity int
	Incumbent        bool // it was chosen under an earlier policy
}

// comparePicks orders the best first. On equal scores the later name wins:
// KubeFleet reverses its whole ordering, names included, and A to Z would pick
// other clusters than a live hub does.
func comparePicks(a, b Pick) int {
	if c := cmp.Or(cmp.Compare(b.Spread, a.Spread), cmp.Compare(b.Affinity, a.Affinity)); c != 0 {
		return c
	}
	if a.Incumbent != b.Incumbent {
		if a.Incumbent {
			return -1
		}
		return 1
	}
	return cmp.Compare(b.Cluster.Index, a.Cluster.Index)
}

// Best returns the n best of the picks, or all if there are no more.
func Best(picks []Pick, n int) []Pick {
	return slices.SortedFunc(slices.Values(picks), comparePicks)[:min(n, len(picks))]
}

// PickN takes up to n of the candidates. With spread constraints it takes one at
// a time and counts each in spread, and only the first pick favours incumbents.
func PickN(candidates []Pick, n int, spread *Spread) []Pick {
	if len(spread.constraints) == 0 {
		return Best(candidates, n)
	}
	if n == 0 {
		return nil
	}
	first := -1
	left := slices.Clone(candidates)
	for i := range left {
		if spread.rate(&left[i]) && (first < 0 || comparePicks(left[i], left[first]) < 0) {
			first = i
		}
	}
	if first < 0 {
		return nil
	}
	picked := []Pick{left[first]}
	spread.Add(left[first].Cluster)
	others := newRace(slices.Delete(left, first, first+1), spread)
	for len(picked) < n {
		next, found := others.next()
		if !found {
			break
		}
		picked = append(picked, next)
		spread.Add(next.Cluster)
	}
	return picked
}

// rate sets the pick's spread score, and reports whether it may be taken next.
func (s *Spread) rate(pick *Pick) bool {
	score, violated := s.Score(pick.Cluster)
	pick.Spread = score
	return violated == nil
}
