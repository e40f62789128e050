package model

// An Outage is the verdict on losing some clusters, once every failover has ended.
type Outage struct {
	Clusters ClusterSet // those that are lost

	// Each workload that ran on any of them is in one of these, in the order of their IDs.
	Lost    []Impact // it runs nowhere else
	Short   []Impact // it has fewer replicas or clusters than its placement asks for
	Thinned []Impact // it runs wherever it may, and that is now in fewer places
	Moved   []Impact // other clusters make up for the lost ones

	// OverCapacity has a sentence for each resource of which the clusters are asked too much.
	OverCapacity []string
}

// Survived reports whether nothing is lost, short of replicas or over capacity.
func (o *Outage) Survived() bool { return len(o.Lost)+len(o.Short)+len(o.OverCapacity) == 0 }

// An Impact is what an outage does to one workload.
type Impact struct {
	Object, Placement ID
	Before, After     Presence
	Reason            string // why it is lost or short
}

// A Presence is how much of a workload runs. A copy that has no count is one replica.
type Presence struct {
	Clusters int
	Replicas int64
}
