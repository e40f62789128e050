package model

import "k8s.io/apimachinery/pkg/labels"

// A Selector chooses clusters by their labels. A nil one chooses all.
type Selector struct {
	Pos    Pos
	Text   string // as for kubectl
	Labels labels.Selector
}

// Selects reports whether c is among the clusters that s chooses.
func (s *Selector) Selects(c *Cluster) bool {
	return s == nil || s.Labels.Matches(labels.Set(c.Labels))
}

// A Rule is an item of rules in fleetc.yaml. It says what must be true of some objects on some clusters.
type Rule struct {
	Pos      Pos
	Name     string
	Objects  ObjectGlobs
	Clusters *Selector // where it applies

	// At least one of these is set.
	OnlyOn  *Selector
	Spread  *Spread
	Require *Value // the text of a CEL condition
}

// ObjectGlobs choose objects. Each is a string, or nil to match anything.
type ObjectGlobs struct{ Kind, Namespace, Name, Placement *Value }

// A Spread asks for clusters that have at least so many values of a label.
type Spread struct {
	Label   string
	AtLeast int
}
