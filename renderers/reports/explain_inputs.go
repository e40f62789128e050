package reports

import (
	"maps"
	"slices"

	"github.com/fleetc/fleetc/model"
)

// An explainedInput is a path, chart, revision, values file or variable from which
// an app's objects are made for some clusters.
type explainedInput struct {
	Input    string   `json:"input"`
	Source   string   `json:"source,omitempty"`
	Clusters []string `json:"clusters"`
}

type explainedUnit struct {
	Name     string   `json:"name"`
	After    []string `json:"after,omitempty"`
	Clusters []string `json:"clusters"`
}

func (e *explainer) addInputs(view bindingView) {
	if view.binding.Build == nil {
		return
	}
	for _, c := range view.delivered.Intersect(e.scope) {
		build := view.binding.Build(c)
		if build == nil {
			continue // only a hold keeps the objects there
		}
		for _, input := range build.Inputs {
			group := e.inputs[input]
			if group == nil {
				group = &explainedInput{Input: input.Text, Source: fileLine(input.Pos)}
				e.inputs[input] = group
				e.Inputs = append(e.Inputs, group)
			}
			group.Clusters = append(group.Clusters, c.Name)
		}
	}
}

func (e *explainer) addUnits(units model.Units) {
	for _, u := range units {
		clusters := u.Clusters.Intersect(e.scope)
		if len(clusters) == 0 {
			continue
		}
		after := slices.DeleteFunc(slices.Sorted(maps.Keys(u.After)), func(name string) bool {
			return len(u.After[name].Intersect(clusters)) == 0
		})
		e.Units = append(e.Units, explainedUnit{u.Name, after, clusters.Names()})
	}
}

// pointAtOwnForm corrects the subject's source when one cluster is asked about,
// since an app may give it another form of the object than the others get.
func (e *explainer) pointAtOwnForm(deliveries []*model.Delivery) {
	for _, d := range deliveries {
		if e.Cluster == "" || d.ID != e.id || e.Envelope != nil {
			continue
		}
		if v := d.On(e.scope[0]); v != nil && !v.Held && v.Origin.Root().Pos.File != nil {
			e.Subject.Source = fileLine(v.Origin.Root().Pos)
		}
	}
}
