package schedule

import (
	"cmp"
	"container/heap"

	"github.com/fleetc/fleetc/model"
)

// A Seat is a cluster's weight in a division, and the replicas that it gets.
type Seat struct {
	Cluster          *model.Cluster
	Weight, Replicas int64
}

func (s *Seat) quotient(held int64) float64 { return float64(s.Weight) / float64(2*held+1) }

// Apportion fills in the seats' replicas, n in all, by the Sainte-Laguë method:
// each replica in turn goes to the highest weight/(2*held+1). On a tie the seat
// that holds fewer wins, and then the first name, or the last if backwards.
func Apportion(n int64, seats []Seat, backwards bool) {
	queue := &seatQueue{seats: make([]*Seat, 0, len(seats)), backwards: backwards}
	var total float64
	for i := range seats {
		seats[i].Replicas = 0
		if seats[i].Weight > 0 {
			queue.seats = append(queue.seats, &seats[i])
			total += float64(seats[i].Weight)
		}
	}
	if len(queue.seats) == 0 {
		return
	}
	// Every quotient above some bar is served before any other, so those can be
	// handed out in one go. This bar leaves about one replica for each seat.
	if slack := 2*n - int64(len(queue.seats)) - 2; slack > 0 {
		bar := total / float64(slack)
		for _, s := range queue.seats {
			s.Replicas = max(0, int64((float64(s.Weight)/bar-1)/2)-1)
			for s.quotient(s.Replicas) > bar {
				s.Replicas++
			}
			n -= s.Replicas
		}
	}
	heap.Init(queue)
	for range n {
		queue.seats[0].Replicas++
		heap.Fix(queue, 0)
	}
}

// seatQueue is a heap that never grows or shrinks, with the next to be served on top.
type seatQueue struct {
	heap.Interface
	seats     []*Seat
	backwards bool
}

func (q *seatQueue) Len() int      { return len(q.seats) }
func (q *seatQueue) Swap(i, j int) { q.seats[i], q.seats[j] = q.seats[j], q.seats[i] }

func (q *seatQueue) Less(i, j int) bool {
	a := q.seats[i]
	b := q.seats[j]
	if order := cmp.Compare(a.quotient(a.Replicas), b.quotient(b.Replicas)); order != 0 {
		return order > 0
	}
	if a.Replicas != b.Replicas {
		return a.Replicas < b.Replicas
	}
	return a.Cluster.Index < b.Cluster.Index != q.backwards
}
