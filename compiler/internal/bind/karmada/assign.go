package karmada

import (
	"cmp"
	"errors"
	"hash/fnv"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/model"
)

// A failure is why a stage could not place the object.
type failure struct{ reason, message string }

// try filters, selects and divides within one stage.
func (s *scheduling) try(st *stage) ([]lock.Group, *failure) {
	selected := s.feasible(st, s.current)
	if len(selected) == 0 {
		return nil, &failure{noClusterFit, "no cluster qualifies"}
	}
	byRoom := s.object.divides() && s.object.policy.mode != staticWeights
	var candidates []schedule.Candidate
	if byRoom || s.object.policy.spreads() {
		var err error
		candidates, err = s.spreadOver(s.candidates(st, selected))
		if err != nil {
			return nil, &failure{schedulerError, err.Error()}
		}
		if len(candidates) < len(selected) {
			selected = clustersOf(candidates)
		}
	}
	switch {
	case s.object.demand.Workload && s.object.demand.Replicas == 0:
		return nil, nil
	case !s.object.divides():
		return []lock.Group{{Clusters: selected, Replicas: s.object.demand.Replicas}}, nil
	case !byRoom:
		seats := s.staticSeats(selected)
		schedule.Apportion(s.object.demand.Replicas, seats, s.object.backwards())
		return groupSeats(seats), nil
	}
	division := schedule.Division{
		Aggregated: s.object.policy.mode == aggregated,
		Backwards:  s.object.backwards(),
		Afresh:     s.rebalancer != "",
		Steady:     s.object.spills(),
		FromCopies: s.previous.Policy != st.hash && !s.previous.Divided,
	}
	seats, err := division.Divide(s.object.demand.Replicas, candidates)
	if err != nil {
		return nil, &failure{unschedulable, err.Error()}
	}
	return groupSeats(seats), nil
}

// room returns how many more replicas fit on a cluster.
func (o *object) room() func(*model.Cluster) int64 {
	if o.demand.Replicas == 0 {
		return func(*model.Cluster) int64 { return schedule.Unlimited }
	}
	return o.hub.in.Fleet.Room(o.demand.Request, o.demand.Choosy)
}

func (s *scheduling) candidates(st *stage, feasible model.ClusterSet) []schedule.Candidate {
	room := s.object.room()
	candidates := make([]schedule.Candidate, len(feasible))
	for i, c := range feasible {
		candidates[i] = schedule.Candidate{Cluster: c, Room: room(c)}
		if len(st.tiers) > 1 {
			candidates[i].Tier = slices.IndexFunc(st.tiers, func(tier model.ClusterSet) bool { return tier.Has(c) })
		}
	}
	for _, g := range s.previous.Chosen {
		for _, c := range g.Clusters {
			if i, found := feasible.Search(c); found {
				candidates[i].Current = true
				candidates[i].Held = g.Replicas
			}
		}
	}
	if s.object.spills() {
		// An inventory's figures may be older than what a cluster holds. A group that
		// never seemed full would never spill over.
		for i, c := range candidates {
			candidates[i].Room = max(0, min(c.Room, schedule.Ceiling(c.Cluster, s.object.demand.Request)-c.Held))
		}
	}
	return candidates
}

// spreadOver returns the candidates that the spread constraints select.
func (s *scheduling) spreadOver(candidates []schedule.Candidate) ([]schedule.Candidate, error) {
	p := s.object.policy
	if !p.spreads() && p.mode == dynamicWeight {
		return candidates, nil // their order plays no part
	}
	ranked := schedule.Rank(candidates)
	demand := schedule.Demand{Replicas: s.object.demand.Replicas, Divided: p.mode != duplicated}
	regions, byRegion := p.spread["region"]
	clusters, byCluster := p.spread["cluster"]
	switch {
	case !p.spreads():
		return ranked, nil
	case byRegion:
		return schedule.TakeRegions(ranked, regions, clusters, demand)
	case byCluster:
		return schedule.TakeClusters(ranked, clusters, demand)
	default:
		return nil, errors.New("the scheduler cannot spread by a label")
	}
}

func clustersOf(candidates []schedule.Candidate) model.ClusterSet {
	clusters := make([]*model.Cluster, len(candidates))
	for i, c := range candidates {
		clusters[i] = c.Cluster
	}
	return model.NewClusterSet(clusters...)
}

// weightOf returns the largest static weight that matches c.
func (p *policy) weightOf(c *model.Cluster) (largest int64) {
	for _, w := range p.weights {
		if w.weight > largest && w.clusters.Has(c) {
			largest = w.weight
		}
	}
	return largest
}

// staticSeats weighs the clusters. If none has a weight, all weigh the same.
func (s *scheduling) staticSeats(selected model.ClusterSet) []schedule.Seat {
	seats := make([]schedule.Seat, len(selected))
	weighed := false
	for _, w := range s.object.policy.weights {
		for _, c := range w.clusters.Intersect(selected) {
			i, _ := selected.Search(c)
			seats[i].Weight = max(seats[i].Weight, w.weight)
			weighed = true
		}
	}
	for i, c := range selected {
		seats[i].Cluster = c
		if !weighed {
			seats[i].Weight = 1
		}
	}
	return seats
}

// backwards says which end of the alphabet wins ties. The hub tosses that coin by
// the object's UID, so that spare replicas do not all land on one cluster. There
// is no UID offline, so it goes by the identity, unless the lock has the hub's toss.
func (o *object) backwards() bool {
	if ties := o.decision.Previous.Ties; ties != "" {
		return ties == "last"
	}
	hash := fnv.New32a()
	hash.Write([]byte(o.source.Group + "/" + o.source.Kind + "/" + o.source.Namespace + "/" + o.source.Name))
	return hash.Sum32()%2 == 1
}

// groupSeats groups the clusters that got any replicas, those with most first.
func groupSeats(seats []schedule.Seat) (groups []lock.Group) {
	seats = slices.DeleteFunc(seats, func(s schedule.Seat) bool { return s.Replicas == 0 })
	slices.SortFunc(seats, func(a, b schedule.Seat) int {
		return cmp.Or(cmp.Compare(b.Replicas, a.Replicas), cmp.Compare(a.Cluster.Index, b.Cluster.Index))
	})
	for _, seat := range seats {
		if len(groups) == 0 || groups[len(groups)-1].Replicas != seat.Replicas {
			groups = append(groups, lock.Group{Replicas: seat.Replicas})
		}
		last := &groups[len(groups)-1]
		last.Clusters = append(last.Clusters, seat.Cluster)
	}
	return groups
}
