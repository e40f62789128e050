package pace

import "github.com/fleetc/fleetc/model"

func isDown(c *model.Cluster) bool { return c.Readiness != model.Ready }

// downClusters returns those that are down, and have the placement or have lost it by that.
func (s *step) downClusters(holding model.ClusterSet) model.ClusterSet {
	return holding.Union(s.Displaced).Filter(isDown)
}

// findAbsent returns the clusters that went down before the rolling update reached them.
// One that goes down afterwards may be its victim.
func (s *step) findAbsent(changing, holding model.ClusterSet) model.ClusterSet {
	down := s.downClusters(holding)
	if !s.Previous.Paced {
		return down
	}
	return down.Intersect(changing.Union(s.Previous.Absent))
}

// moveInOutage returns the one cluster that moves when absent ones have used up the default
// budget, provided that all others are ready. Otherwise no fix could be rolled out during an
// outage. A written budget says how many may be down, whatever took them down.
func (s *step) moveInOutage(changing, holding, absent model.ClusterSet, now census) model.ClusterSet {
	troubled := holding.Minus(now.ready).Union(s.downClusters(holding)).Minus(absent)
	isWritten := s.Strategy.Rolling.Pos.File != nil
	if len(absent) == 0 || len(troubled) > 0 || isWritten {
		return nil
	}
	next := changing.Intersect(s.Targets).Intersect(holding).Minus(absent)
	if observed := next.Filter(isObserved); len(observed) > 0 {
		next = observed
	}
	return first(next, 1)
}
