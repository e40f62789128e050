package lock

import (
	"time"

	"github.com/fleetc/fleetc/model"
)

// A Binding is what is remembered of one scheduling decision.
type Binding struct {
	Placement model.ID `lock:"placement"`
	Decision
	// Delivered is where the binding's objects are in the output, which during a
	// hold is not where they are meant to be.
	Delivered map[model.ID]model.ClusterSet `lock:"delivered"`

	// Inputs are what an app was built from, so that the guard can tell when one is lost.
	Inputs []Input `lock:"inputs"`

	// Checked is a fingerprint of what it delivers, if that has passed validation. Without
	// one, as after --no-check, the next render validates all of it.
	Checked model.Hash `lock:"checked"`

	// Withdrawn is what a paced change took away, until a dump shows it gone.
	Withdrawn []Withdrawn `lock:"withdrawn"`

	// Stranded holds the clusters that it is failing over from, while no other takes the copy over.
	Stranded model.ClusterSet `lock:"stranded"`
	// Waiting holds the clusters that it has failed over from, where something stays
	// because its removal is not approved.
	Waiting model.ClusterSet `lock:"waiting"`
	// Displaced holds the clusters that an outage drove it off or kept it from, until it is back.
	Displaced model.ClusterSet `lock:"displaced"`

	// Ties is "first" or "last": the name that won ties on the hub that it was imported from.
	Ties string `lock:"ties"`
	// HandedOver is where a hub has delivered the present content before the first
	// render. It is never stored.
	HandedOver model.ClusterSet
	// Donors are the bindings whose objects pass to this one in this render. They are never stored.
	Donors []model.ID

	// Paced is set while a rollout is under way, and Towards is a hash of the content that it brings.
	Paced     bool       `lock:"paced"`
	Towards   string     `lock:"towards"`
	Timers    Timers     `lock:"timers"`
	Evictions []Eviction `lock:"evictions"`
	// Absent holds the clusters that went down before the rolling update reached them.
	Absent model.ClusterSet `lock:"absent"`
	// Barred holds the clusters whose NoExecute taint outlasted its toleration.
	Barred model.ClusterSet `lock:"barred"`
	// Revision is the hash of the source objects under an External strategy, and
	// Snapshot the least index that a hub could have given them.
	Revision string `lock:"revision"`
	Snapshot int64  `lock:"snapshot"`
}

// Clusters returns where any of the binding's objects is in the output, other than to wait for an approval.
func (b *Binding) Clusters() (all model.ClusterSet) {
	for _, clusters := range b.Delivered {
		all = all.Union(clusters)
	}
	return all.Minus(b.Waiting)
}

// Withdrawn is an object that has left the output of some clusters.
type Withdrawn struct {
	Object   model.ID         `lock:"object"`
	Version  string           `lock:"version"`
	Clusters model.ClusterSet `lock:"clusters"`
}

// Unhealthy is the cause of an eviction that a dump has brought about.
const Unhealthy = "unhealthy"

// An Eviction is a workload on its way off a cluster.
type Eviction struct {
	Cluster *model.Cluster `lock:"cluster"`
	Cause   string         `lock:"cause"`
	Phase   string         `lock:"phase"`
	Since   time.Time      `lock:"since"`  // when the phase began, if that matters
	Before  Decision       `lock:"before"` // what to go back to if it is called off
}
