package lock

import "github.com/fleetc/fleetc/model"

// Layout is how the objects are spread over folders.
type Layout struct {
	Units Units `lock:"units"`
	// Former has the tree hash of each folder that is kept under a cluster's
	// former name. Those names are no clusters, so their going removes nothing.
	Former map[string]model.Hash `lock:"formerly"`
}

// Units is the zero value in an output that has one folder for each cluster.
type Units struct {
	// Enabled keeps the key in the file even if there is no unit, since that key
	// is what tells a units/ of fleetc's from someone else's.
	Enabled bool             `lock:"enabled"`
	Named   map[string]*Unit `lock:"named"`
}

// A Unit is what is remembered of one unit.
type Unit struct {
	// Placement is the last one whose new objects went here. It may be gone.
	Placement model.ID                      `lock:"placement"`
	Clusters  model.ClusterSet              `lock:"clusters"` // those that have its folder
	Objects   map[model.ID]model.ClusterSet `lock:"objects"`
}
