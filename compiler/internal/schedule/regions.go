package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

type region struct {
	name    string
	members []*Candidate // in rank order
	weight  int64
}

// TakeRegions chooses regions as Karmada does, and returns the best of the
// ranked candidates from each, followed by the next best up to clusters.Max.
func TakeRegions(ranked []Candidate, regions, clusters Bounds, demand Demand) ([]Candidate, error) {
	all := groupByRegion(ranked)
	if len(all) < regions.Min {
		return nil, fmt.Errorf("minGroups asks for %s, and only %d can be used",
			words.Count(regions.Min, "region"), len(all))
	}
	if regions.Max == 0 {
		return nil, errors.New("a region constraint without maxGroups selects no region")
	}
	for _, r := range all {
		r.weight = weigh(r.members, regions.Min, clusters.Min, demand)
	}
	chosen := chooseRegions(all, regions, clusters.Min)
	if chosen == nil {
		return nil, fmt.Errorf("no %s hold the %s that minGroups asks for",
			words.Count(regions.Max, "region"), words.Count(clusters.Min, "cluster"))
	}
	var taken []Candidate
	leaders := map[string]*model.Cluster{}
	for _, r := range chosen {
		taken = append(taken, *r.members[0])
		leaders[r.name] = r.members[0].Cluster
	}
	for i := 0; i < len(ranked) && len(taken) < clusters.Max; i++ {
		if leader := leaders[ranked[i].Cluster.Region]; leader != nil && leader != ranked[i].Cluster {
			taken = append(taken, ranked[i])
		}
	}
	return taken, nil
}

func groupByRegion(ranked []Candidate) (all []*region) {
	byName := map[string]*region{}
	for i, c := range ranked {
		r := byName[c.Cluster.Region]
		if r == nil {
			r = &region{name: c.Cluster.Region}
			byName[r.name] = r
			all = append(all, r)
		}
		r.members = append(r.members, &ranked[i])
	}
	return all
}

// weigh scores a region by how much of the demand it can hold, and then by how
// many of the clusters that do so are in use already.
func weigh(members []*Candidate, minRegions, minClusters int, demand Demand) int64 {
	var count, scores, room int64
	share := (demand.Replicas + int64(minRegions) - 1) / int64(minRegions)
	for _, c := range members {
		if demand.Divided || c.available() >= demand.Replicas {
			count++
			scores += c.score()
			room += c.available()
		}
		if demand.Divided && count >= int64(max(minRegions, minClusters)) && room >= share {
			break
		}
	}
	switch {
	case count == 0:
		return 0
	case demand.Divided:
		return 1000*min(share, room) + scores/count
	default:
		return 1000*count + scores/count
	}
}

func heaviestFirst(a, b *region) int {
	return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.name, b.name))
}

func smallestFirst(a, b *region) int {
	return cmp.Or(cmp.Compare(len(a.members), len(b.members)), heaviestFirst(a, b))
}

// chooseRegions returns the regions to use, heaviest first, or nil.
//
// Karmada lists every subset that, built up smallest region first, meets both
// minimums with its last region and no sooner. It takes the heaviest, and then
// the shortest run of that one's heaviest regions that is such a subset too.
// Listing them takes for ever at 30 regions, so the heaviest is found by
// dynamic programming instead.
func chooseRegions(all []*region, bounds Bounds, minClusters int) []*region {
	slices.SortFunc(all, smallestFirst)
	search := regionSearch{all, bounds, minClusters, map[[3]int]*subset{}}
	var chosen []*region
	for s := search.best(0, 0, 0); s != nil && s.first != nil; s = s.rest {
		chosen = append(chosen, s.first)
	}
	slices.SortFunc(chosen, heaviestFirst)
	var clusters, largest int
	for i, r := range chosen {
		clusters += len(r.members)
		largest = max(largest, len(r.members))
		if search.enough(i+1, clusters) && !search.enough(i, clusters-largest) {
			return chosen[:i+1]
		}
	}
	return nil
}

type subset struct {
	first    *region
	rest     *subset
	weight   int64
	clusters int
}

type regionSearch struct {
	all         []*region
	bounds      Bounds
	minClusters int
	known       map[[3]int]*subset
}

func (s regionSearch) enough(regions, clusters int) bool {
	return regions >= s.bounds.Min && clusters >= s.minClusters
}

// best returns the best way to go on with all[from:], when so many regions and
// clusters are taken already, or nil if there is none.
func (s regionSearch) best(from, regions, clusters int) *subset {
	if s.enough(regions, clusters) {
		return &subset{}
	}
	if from == len(s.all) || regions == s.bounds.Max {
		return nil
	}
	state := [3]int{from, regions, min(clusters, s.minClusters)}
	if best, known := s.known[state]; known {
		return best
	}
	r := s.all[from]
	best := s.best(from+1, regions, clusters)
	if rest := s.best(from+1, regions+1, clusters+len(r.members)); rest != nil {
		with := &subset{r, rest, rest.weight + r.weight, rest.clusters + len(r.members)}
		// On a tie, the subset with the earlier region is the one listed first.
		if best == nil ||
			cmp.Or(cmp.Compare(with.weight, best.weight), cmp.Compare(with.clusters, best.clusters)) >= 0 {
			best = with
		}
	}
	s.known[state] = best
	return best
}
