package schedule

import (
	"math"

	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/model"
)

// Unlimited is the room where nothing limits it.
const Unlimited = math.MaxInt32

// podsPerNode is the most pods that Karmada expects one node to hold.
const podsPerNode = 110

// Free returns how much of a resource each cluster has left, by Cluster.Index.
func (f *Fleet) Free(name string) []int64 {
	return f.free.Get(name, func() []int64 {
		free := make([]int64, f.size)
		for _, c := range f.All {
			if q, reported := c.Available[name]; reported {
				free[c.Index] = max(0, kinds.Amount(name, q))
			} else if name == "pods" && c.Available != nil {
				free[c.Index] = Unlimited
			}
		}
		return free
	})
}

// Room returns a function that says how many such pods fit on a cluster. Where a
// cluster grades its nodes, and the pod asks for anything or is choosy about
// nodes, each node counts as the smallest of its grade.
func (f *Fleet) Room(request kinds.Request, choosy bool) func(*model.Cluster) int64 {
	type limit struct {
		free []int64
		each int64
	}
	var limits []limit
	for name, each := range request {
		limits = append(limits, limit{f.Free(name), each})
	}
	pods := f.Free("pods")
	return func(c *model.Cluster) int64 {
		room := min(Unlimited, pods[c.Index])
		if len(c.Grades) > 0 && (len(request) > 0 || choosy) {
			return min(room, gradedRoom(c.Grades, request))
		}
		for _, l := range limits {
			room = min(room, l.free[c.Index]/l.each)
		}
		return room
	}
}

// Ceiling returns how many such pods a cluster could hold if it ran nothing else.
func Ceiling(c *model.Cluster, request kinds.Request) int64 {
	ceiling := int64(Unlimited)
	if pods, limited := c.Allocatable["pods"]; limited {
		ceiling = pods.Value()
	}
	for name, each := range request {
		if q, reported := c.Allocatable[name]; reported {
			ceiling = min(ceiling, kinds.Amount(name, q)/each)
		}
	}
	return ceiling
}

func gradedRoom(grades []model.Grade, request kinds.Request) (room int64) {
	for _, grade := range grades {
		perNode := int64(podsPerNode)
		for name, each := range request {
			perNode = min(perNode, kinds.Amount(name, grade.Min[name])/each)
		}
		room += grade.Nodes * perNode
	}
	return room
}
