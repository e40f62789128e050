package apps

import (
	"cmp"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetc/fleetc/compiler/internal/build/chart"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// A variable is a value, and where it comes from.
type variable struct {
	value  string
	pos    model.Pos // nowhere for a cluster's name or label
	origin string
	layers int // how many places set it, this one and the weaker ones
}

// A member is a cluster with the variables that all apps see there.
type member struct {
	*model.Cluster
	variables    map[string]variable
	capabilities chart.Capabilities
}

// newMember sets the variables of c, the weakest first.
func newMember(c *model.Cluster, entries []varsEntry) *member {
	m := &member{Cluster: c, variables: map[string]variable{}, capabilities: chart.CapabilitiesOf(c)}
	for key, value := range c.Labels {
		m.variables[key] = variable{value: value, origin: "the cluster's label", layers: 1}
	}
	m.variables["cluster"] = variable{value: c.Name, origin: "the cluster's name", layers: 1}
	for _, e := range entries {
		if m.in(e.clusters) {
			m.set(e.set, "vars")
		}
	}
	m.set(c.Vars, "the inventory")
	return m
}

func (m *member) in(selector labels.Selector) bool { return selector.Matches(labels.Set(m.Labels)) }

func (m *member) set(values map[string]*model.Value, origin string) {
	for name, v := range values {
		m.variables[name] = variable{v.Text, v.Pos, origin, m.variables[name].layers + 1}
	}
}

// A scope is the variables of one entry on one cluster.
type scope struct {
	entry   *entry
	cluster *member
}

func (s scope) find(name string) (variable, bool) {
	v, set := s.cluster.variables[name]
	if own := s.entry.vars[name]; own != nil {
		return variable{own.Text, own.Pos, "the app's vars", v.layers + 1}, true
	}
	return v, set
}

func (s scope) lookup(name string) (string, bool) {
	v, set := s.find(name)
	return v.value, set
}

// origins says where the named variables come from. It leaves out their values,
// which may be secret.
func (s scope) origins(names []string) []model.Input {
	var origins []model.Input
	for _, name := range names {
		v, _ := s.find(name)
		origins = append(origins, model.Input{
			Kind:   model.InputVariable,
			Name:   name,
			Layers: v.layers,
			Pos:    v.pos,
			Text:   "variable " + name + ", from " + cmp.Or(v.origin, "its default"),
		})
	}
	return origins
}

// secrets returns the credentials among the named variables.
func (s scope) secrets(names []string) []string {
	var fields []model.Field
	for _, name := range names {
		if value, set := s.lookup(name); set {
			fields = append(fields, model.Field{Key: name, Value: model.NewString(value)})
		}
	}
	return secret.In(model.NewMap(fields...))
}
