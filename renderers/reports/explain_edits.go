package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// An explainedEdit is what one rule does to one field, on all clusters.
type explainedEdit struct {
	Object explainedRef      `json:"object"`
	Path   string            `json:"path"`
	Policy explainedRef      `json:"policy"` // whose source is the rule's
	Values []*explainedValue `json:"values"`

	key     editKey
	after   int // how many rules change the field before this one, at most
	byValue map[string]*explainedValue
}

type editKey struct {
	object, policy model.ID
	path           string
	pos            model.Pos
}

type explainedValue struct {
	Old       *model.Value `json:"old,omitempty"`
	Defaulted bool         `json:"oldIsDefault,omitempty"`
	New       *model.Value `json:"new,omitempty"`
	Clusters  []string     `json:"clusters"`
}

// addDeliveries adds the edits that one override makes, or with a zero ID all edits.
func (e *explainer) addDeliveries(b *model.Binding, deliveries []*model.Delivery, by model.ID) {
	var reached []*model.Cluster
	for _, d := range deliveries {
		for _, v := range d.Variants {
			if by != (model.ID{}) && !slices.Contains(v.Origin.Overrides(), by) {
				continue
			}
			reached = append(reached, v.Clusters...)
			if clusters := v.Clusters.Intersect(e.scope); len(clusters) > 0 {
				e.addEdits(d.ID, withoutSecrets(v.Origin.Edits(), b.Secrets), by, clusters.Names())
			}
		}
	}
	e.reached = e.reached.Union(model.NewClusterSet(reached...))
}

// withoutSecrets hides an app's credentials, of which overrides know nothing.
func withoutSecrets(edits []model.Edit, secrets []string) []model.Edit {
	if len(secrets) == 0 {
		return edits
	}
	redactor := secret.Redactor{Known: secrets}
	return mapped(edits, func(edit model.Edit) model.Edit {
		edit.Old = redactor.Value(edit.Old)
		edit.New = redactor.Value(edit.New)
		return edit
	})
}

func (e *explainer) addEdits(object model.ID, edits []model.Edit, by model.ID, clusters []string) {
	earlier := map[string]int{}
	for _, edit := range edits {
		if by != (model.ID{}) && by != edit.Policy {
			continue
		}
		key := editKey{object, edit.Policy, edit.Path, edit.Pos}
		group := e.edits[key]
		if group == nil {
			group = &explainedEdit{
				Object:  refTo(object, model.Pos{}),
				Path:    edit.Path,
				Policy:  refTo(edit.Policy, edit.Pos),
				key:     key,
				byValue: map[string]*explainedValue{},
			}
			e.edits[key] = group
			e.Edits = append(e.Edits, group)
		}
		group.after = max(group.after, earlier[edit.Path])
		earlier[edit.Path]++

		value := &explainedValue{Old: edit.Old, Defaulted: edit.Old != nil && edit.Old.Implied, New: edit.New}
		spelled := value.spell(func(text string) string { return text })
		if group.byValue[spelled] == nil {
			group.byValue[spelled] = value
			group.Values = append(group.Values, value)
		}
		group.byValue[spelled].Clusters = append(group.byValue[spelled].Clusters, clusters...)
	}
}

// spell returns "old -> new", with each value passed through fit.
func (v *explainedValue) spell(fit func(string) string) string {
	before := "(absent)"
	after := "(removed)"
	if v.Old != nil {
		before = fit(v.Old.String())
	}
	if v.Defaulted {
		before += " (default)"
	}
	if v.New != nil {
		after = fit(v.New.String())
	}
	return before + " -> " + after
}

// sortEdits goes by object and field, and puts the most common values first.
func (e *explainer) sortEdits() {
	slices.SortStableFunc(e.Edits, func(a, b *explainedEdit) int {
		return cmp.Or(
			a.key.object.Compare(b.key.object),
			strings.Compare(a.Path, b.Path),
			a.after-b.after,
			a.key.pos.Compare(b.key.pos),
		)
	})
	for _, edit := range e.Edits {
		for _, v := range edit.Values {
			slices.Sort(v.Clusters)
			v.Clusters = slices.Compact(v.Clusters) // two placements may deliver the same copy
		}
		slices.SortStableFunc(edit.Values, func(a, b *explainedValue) int {
			return cmp.Or(len(b.Clusters)-len(a.Clusters), strings.Compare(a.Clusters[0], b.Clusters[0]))
		})
	}
}
