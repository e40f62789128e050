package lock

import "github.com/fleetc/fleetc/model"

// An Input is one thing that an app was built from, on some clusters. Its fields are
// those of model.Input.
type Input struct {
	Kind     string           `lock:"kind"`
	Name     string           `lock:"name"`
	Layers   int              `lock:"layers"`
	Clusters model.ClusterSet `lock:"clusters"`
}

// EntryInput is the kind of the input that stands for an entry of apps. Its layers
// are the later entries of the app that select the cluster too.
const EntryInput model.InputKind = "entry"

// Equal reports whether both are the same input on the same clusters.
func (in Input) Equal(other Input) bool {
	sameInput := in.Kind == other.Kind && in.Name == other.Name && in.Layers == other.Layers
	return sameInput && in.Clusters.Equal(other.Clusters)
}
