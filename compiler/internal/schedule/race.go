package schedule

import (
	"cmp"
	"container/heap"
	"encoding/binary"
	"slices"
)

// A race finds the best pick under spread constraints again and again, without
// scoring every cluster each time.
//
// Clusters in the same domains always have the same spread score, so they wait in
// one queue, the best first. So do the domains of one constraint that hold equally
// many chosen clusters. Queues are therefore gathered in heats, by that number in
// the constraint with the most domains, and by their domains in the others. Only
// the head of each heat needs a score.
type race struct {
	spread *Spread
	finest *tally // the constraint with the most domains
	heats  map[heatKey]*heat
}

type heatKey struct {
	others string // the domains in the other constraints
	level  int    // how many are chosen in the finest one's domain; -1 without its label
}

// A heat is a heap of queues, none of them empty.
type heat [][]Pick

func (h heat) Len() int           { return len(h) }
func (h heat) Less(i, j int) bool { return comparePicks(h[i][0], h[j][0]) < 0 }
func (h heat) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *heat) Push(queue any)    { *h = append(*h, queue.([]Pick)) }

func (h *heat) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// newRace takes over the picks. None of them counts as an incumbent.
func newRace(picks []Pick, spread *Spread) *race {
	r := &race{spread: spread, finest: &spread.constraints[0], heats: map[heatKey]*heat{}}
	for i := range spread.constraints {
		if spread.constraints[i].count > r.finest.count {
			r.finest = &spread.constraints[i]
		}
	}
	for i := range picks {
		picks[i].Spread = 0
		picks[i].Incumbent = false
	}
	slices.SortFunc(picks, comparePicks)

	type queueKey struct {
		others string
		finest int
	}
	queues := map[queueKey][]Pick{}
	for _, pick := range picks {
		var others []byte
		for i := range spread.constraints {
			if t := &spread.constraints[i]; t != r.finest {
				others = binary.AppendVarint(others, int64(t.of[pick.Cluster.Index]))
			}
		}
		key := queueKey{string(others), r.finest.of[pick.Cluster.Index]}
		queues[key] = append(queues[key], pick)
	}
	for key, queue := range queues {
		r.enter(key.others, queue)
	}
	return r
}

func (r *race) level(queue []Pick) int {
	if domain := r.finest.of[queue[0].Cluster.Index]; domain >= 0 {
		return r.finest.chosen[domain]
	}
	return -1
}

func (r *race) enter(others string, queue []Pick) {
	key := heatKey{others, r.level(queue)}
	r.heats[key] = cmp.Or(r.heats[key], &heat{})
	heap.Push(r.heats[key], queue)
}

// next removes and returns the best pick that violates no constraint.
func (r *race) next() (best Pick, found bool) {
	// A queue whose domain has filled up moves on when it comes to the top. Further
	// down it can stay, since a fuller domain never scores better than the top's.
	for key, h := range r.heats {
		for h.Len() > 0 && r.level((*h)[0]) != key.level {
			r.enter(key.others, heap.Pop(h).([]Pick))
		}
		if h.Len() == 0 {
			delete(r.heats, key)
		}
	}
	var winner heatKey
	for key, h := range r.heats {
		head := (*h)[0][0]
		if r.spread.rate(&head) && (!found || comparePicks(head, best) < 0) {
			best = head
			winner = key
			found = true
		}
	}
	if found {
		if rest := heap.Pop(r.heats[winner]).([]Pick)[1:]; len(rest) > 0 {
			heap.Push(r.heats[winner], rest)
		}
	}
	return best, found
}
