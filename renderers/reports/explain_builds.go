package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// An explainedBuildEdit is what one part of a kustomization does to one field.
type explainedBuildEdit struct {
	Path      string            `json:"path"`
	By        string            `json:"by"`
	Source    string            `json:"source,omitempty"`
	Component string            `json:"component,omitempty"`
	Values    []*explainedValue `json:"values"`

	after int // how many steps change the field before this one, at most
}

// An explainedFallback is why kustomize's library built for some clusters.
type explainedFallback struct {
	Reason   string   `json:"reason"`
	Source   string   `json:"source,omitempty"`
	Clusters []string `json:"clusters"`
}

// addBuilds adds how kustomizations made the delivered objects. Without edits it adds
// only where they fell back, and whether they change anything.
func (e *explainer) addBuilds(b *model.Binding, deliveries []*model.Delivery, edits bool) {
	var histories []model.History
	clusters := map[model.History][]string{}
	for _, d := range deliveries {
		historyOn := historiesOf(b, d)
		for _, v := range d.Variants {
			for _, c := range v.Clusters.Intersect(e.scope) {
				h := historyOn(c)
				if h == nil || v.Held {
					continue
				}
				if clusters[h] == nil {
					histories = append(histories, h)
				}
				clusters[h] = append(clusters[h], c.Name)
			}
		}
	}
	for _, h := range histories {
		if at, reason := h.Fallback(); reason != "" {
			e.addFallback(reason, fileLine(at), clusters[h])
		} else if edits {
			e.addBuildEdits(h.Edits(), secret.Redactor{Known: b.Secrets}, clusters[h])
		} else if !e.buildsEdit {
			e.buildsEdit = len(h.Edits()) > 0
		}
	}
}

// historiesOf returns a function that finds the history of a delivered object on a
// cluster, or nil. An app may build it anew for each.
func historiesOf(b *model.Binding, d *model.Delivery) func(*model.Cluster) model.History {
	if d.Source == nil {
		return func(*model.Cluster) model.History { return nil }
	}
	isSource := func(doc model.Document) bool {
		if doc.Root.Get("metadata", "name").AsString() != d.Source.Name {
			return false
		}
		id := model.NewObject(doc.Root).ID
		inNamespace := id.Namespace == d.Source.Namespace || id.Namespace == "" || d.Source.Namespace == ""
		return id.Is(d.Source.Group, d.Source.Kind) && inNamespace
	}
	found := map[*model.AppBuild]model.History{}
	return func(c *model.Cluster) model.History {
		if b.Build == nil {
			return d.Source.History
		}
		build := b.Build(c)
		if _, known := found[build]; !known && build != nil {
			found[build] = nil
			if i := slices.IndexFunc(build.Documents, isSource); i >= 0 {
				found[build] = build.Documents[i].History
			}
		}
		return found[build]
	}
}

func (e *explainer) addFallback(reason, source string, clusters []string) {
	i := slices.IndexFunc(e.Fallbacks, func(f *explainedFallback) bool { return f.Reason == reason && f.Source == source })
	if i < 0 {
		i = len(e.Fallbacks)
		e.Fallbacks = append(e.Fallbacks, &explainedFallback{Reason: reason, Source: source})
	}
	e.Fallbacks[i].Clusters = sortedNames(e.Fallbacks[i].Clusters, clusters)
}

func sortedNames(some, more []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(some, more))))
}

type buildEditKey struct{ path, by, source, component string }

func (e *explainer) addBuildEdits(edits []model.BuildEdit, redactor secret.Redactor, clusters []string) {
	earlier := map[string]int{}
	for _, edit := range edits {
		key := buildEditKey{edit.Path, edit.By, fileLine(edit.Pos), edit.Component.Path()}
		group := e.buildEdits[key]
		if group == nil {
			group = &explainedBuildEdit{Path: key.path, By: key.by, Source: key.source, Component: key.component}
			e.buildEdits[key] = group
			e.BuildEdits = append(e.BuildEdits, group)
		}
		group.after = max(group.after, earlier[edit.Path])
		earlier[edit.Path]++

		value := &explainedValue{Old: redactor.Value(edit.Old), New: redactor.Value(edit.New)}
		i := slices.IndexFunc(group.Values, func(v *explainedValue) bool { return v.Old.Equal(value.Old) && v.New.Equal(value.New) })
		if i < 0 {
			i = len(group.Values)
			group.Values = append(group.Values, value)
		}
		group.Values[i].Clusters = sortedNames(group.Values[i].Clusters, clusters)
	}
}

func (e *explainer) sortBuildEdits() {
	slices.SortStableFunc(e.BuildEdits, func(a, b *explainedBuildEdit) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.after-b.after)
	})
}

// builds shows only a few of the steps that change one field, as each cluster's own overlay may.
func (t *explainText) builds() {
	if len(t.facts.BuildEdits)+len(t.facts.Fallbacks) > 0 {
		t.heading("Changed by kustomizations", "")
	}
	perPath := map[string]int{}
	var rest int
	for _, edit := range t.facts.BuildEdits {
		perPath[edit.Path]++
		if t.facts.Cluster == "" && perPath[edit.Path] > shownGroups {
			rest++
			continue
		}
		by := withSource(edit.By, edit.Source)
		if edit.Component != "" {
			by += " in the component " + edit.Component
		}
		t.line(cyan, "  %s, by %s", edit.Path, by)
		t.values(edit.Values)
	}
	if rest > 0 {
		t.line(faint, "  and %d more", rest)
		t.cut = true
	}
	for _, f := range t.facts.Fallbacks {
		t.line(yellow, "  The build for %s fell back to kustomize's library, which does not say what it changes.", t.names(f.Clusters))
		t.line("", "    Why: %s.", withSource(f.Reason, f.Source))
	}
}
