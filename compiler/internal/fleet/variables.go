package fleet

import (
	"github.com/fleetc/fleetc/compiler/internal/config"
	"github.com/fleetc/fleetc/model"
)

// Variables are some that one place sets, over those of weaker places. They are never
// modified, and nil has none.
type Variables struct {
	values map[string]*model.Value // strings
	origin string
	weaker *Variables
}

// A Variable is a value, and where it comes from.
type Variable struct {
	Value  string
	Pos    model.Pos // nowhere for a cluster's name or label
	Origin string    // as explain words it
	Layers int       // how many places set it; 0 if it is not set
}

// variablesOf sets the variables of c, the weakest first.
func variablesOf(c *model.Cluster, entries []config.Vars) *Variables {
	labels := make(map[string]*model.Value, len(c.Labels))
	for key, value := range c.Labels {
		labels[key] = model.NewString(value)
	}
	delete(labels, "cluster")
	v := &Variables{values: labels, origin: "the cluster's label"}
	v = v.With(map[string]*model.Value{"cluster": model.NewString(c.Name)}, "the cluster's name")
	for _, e := range entries {
		if e.Clusters.Selects(c) {
			v = v.With(e.Set, "vars")
		}
	}
	return v.With(c.Vars, "the inventory")
}

// With returns v and more variables, which win over its own.
func (v *Variables) With(values map[string]*model.Value, origin string) *Variables {
	if len(values) == 0 {
		return v
	}
	return &Variables{values: values, origin: origin, weaker: v}
}

// Find returns the variable of a name.
func (v *Variables) Find(name string) (found Variable) {
	for ; v != nil; v = v.weaker {
		value := v.values[name]
		if value == nil {
			continue
		}
		if found.Layers == 0 {
			found = Variable{Value: value.Text, Pos: value.Pos, Origin: v.origin}
		}
		found.Layers++
	}
	return found
}

// Lookup returns the value of a variable, and whether it is set.
func (v *Variables) Lookup(name string) (string, bool) {
	found := v.Find(name)
	return found.Value, found.Layers > 0
}
