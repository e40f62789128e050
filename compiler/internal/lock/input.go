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

// The kinds of input that only the lock has.
const (
	// EntryInput stands for an entry of apps. Its layers are the later entries of the
	// app that select the cluster too.
	EntryInput model.InputKind = "entry"
	// KustomizationInput names one of model.AppFiles.Built, and EmptyInput one of its Empty.
	KustomizationInput model.InputKind = "kustomization"
	EmptyInput         model.InputKind = "empty"
)

// Equal reports whether both are the same input on the same clusters.
func (in Input) Equal(other Input) bool {
	sameInput := in.Kind == other.Kind && in.Name == other.Name && in.Layers == other.Layers
	return sameInput && in.Clusters.Equal(other.Clusters)
}
