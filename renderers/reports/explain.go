package reports

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
)

// ExplainOptions say what to explain.
type ExplainOptions struct {
	Subject model.ID       // one of the plan's [Subjects]
	Cluster *model.Cluster // the one to speak of; nil for all
	Colour  bool           // in the text format
}

// Subjects returns all that can be explained, in order: the workloads, what is
// inside envelopes, what is only in the output, the placements and the overrides.
func Subjects(plan *model.Plan) (ids []model.ID) {
	for _, o := range plan.Objects {
		ids = append(ids, o.ID)
		for _, inner := range enveloped(o) {
			ids = append(ids, inner.ID)
		}
	}
	for _, o := range plan.Outputs {
		ids = append(ids, o.ID)
	}
	for _, r := range plan.Removals {
		ids = append(ids, r.Object)
	}
	for _, p := range plan.Placements {
		ids = append(ids, p.ID)
	}
	for _, o := range plan.Policies {
		if isOverride(o.ID) {
			ids = append(ids, o.ID)
		}
	}
	slices.SortFunc(ids, model.ID.Compare)
	return slices.Compact(ids)
}

func isOverride(policy model.ID) bool { return strings.Contains(policy.Kind, "Override") }

// ExplainJSON writes what [Explain] does, with nothing cut short. docs/json.md
// describes the format.
func ExplainJSON(w io.Writer, plan *model.Plan, opts ExplainOptions) error {
	return writeJSON(w, newExplanation(plan, opts))
}

// An explanation is the JSON format, and what the text is made from.
type explanation struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Warnings   []string `json:"warnings,omitempty"`

	Subject  explainedRef  `json:"subject"`
	Role     subjectRole   `json:"role"`
	Cluster  string        `json:"cluster,omitempty"`
	Envelope *explainedRef `json:"envelope,omitempty"`
	// Clusters are those that get the object, or any of the placement's, or on
	// which the override has a rule for something.
	Clusters []string `json:"clusters"`
	Nowhere  string   `json:"nowhere,omitempty"`

	Decisions []*explainedDecision `json:"decisions,omitempty"`
	Lost      []explainedLoss      `json:"lost,omitempty"`
	Edits     []*explainedEdit     `json:"edits,omitempty"`
	Withheld  []explainedAbsence   `json:"withheld,omitempty"`
	Removals  []explainedAbsence   `json:"removals,omitempty"`
}

type subjectRole string

const (
	roleObject    subjectRole = "object"
	rolePlacement subjectRole = "placement"
	roleOverride  subjectRole = "override"
)

// An explainedRef names an object or a policy.
type explainedRef struct {
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	namespacedName
	Source string `json:"source,omitempty"`
}

func refTo(id model.ID, pos model.Pos) explainedRef {
	return explainedRef{id.Group, id.Kind, namespacedName{id.Name, id.Namespace}, fileLine(pos)}
}

func (r explainedRef) String() string {
	return model.ID{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}.String()
}

// An explainedLoss is a policy that selects an object, and does not get it.
type explainedLoss struct {
	Object explainedRef `json:"object"`
	Policy explainedRef `json:"policy"`
	Winner explainedRef `json:"winner"`
	Reason string       `json:"reason"`
}

// An explainedAbsence is an object that is kept from some clusters, or leaves them.
type explainedAbsence struct {
	Object   explainedRef `json:"object"`
	Policy   explainedRef `json:"policy"`
	Reason   string       `json:"reason,omitempty"`
	Clusters []string     `json:"clusters"`
}

// An explainer gathers an explanation.
type explainer struct {
	explanation
	plan    *model.Plan
	id      model.ID
	scope   model.ClusterSet
	reached model.ClusterSet
	edits   map[editKey]*explainedEdit
}

func newExplanation(plan *model.Plan, opts ExplainOptions) *explanation {
	e := &explainer{plan: plan, id: opts.Subject, scope: plan.Clusters, edits: map[editKey]*explainedEdit{}}
	e.explanation = explanation{APIVersion: apiVersion, Kind: "Explanation", Warnings: historyCaveats(plan.Diagnostics)}
	if opts.Cluster != nil {
		e.scope, e.Cluster = model.ClusterSet{opts.Cluster}, opts.Cluster.Name
	}
	if i := slices.IndexFunc(plan.Placements, func(p *model.Placement) bool { return p.ID == e.id }); i >= 0 {
		e.placement(plan.Placements[i])
	} else if i := slices.IndexFunc(plan.Policies, func(o *model.Object) bool { return o.ID == e.id }); i >= 0 {
		e.override(plan.Policies[i])
	} else {
		e.object()
	}
	e.Clusters = e.reached.Intersect(e.scope).Names()
	e.sortEdits()
	return &e.explanation
}

func (e *explainer) bindings(visit func(*model.Binding)) {
	for _, p := range e.plan.Placements {
		for _, b := range p.Bindings {
			visit(b)
		}
	}
}

func (e *explainer) object() {
	e.Role, e.Subject = roleObject, refTo(e.id, model.Pos{})
	selected, parts := e.findSource()
	e.bindings(func(b *model.Binding) {
		deliveries := slices.DeleteFunc(slices.Clone(b.Deliveries), func(d *model.Delivery) bool {
			return !slices.Contains(parts, d.ID) && (d.Source == nil || d.Source.ID != e.id)
		})
		if len(deliveries) == 0 && !slices.Contains(b.Objects, selected) {
			return
		}
		view := newBindingView(b, deliveries, func(id model.ID) bool { return slices.Contains(parts, id) || selected != nil && id == selected.ID })
		e.addDecision(view, nil)
		e.addLosses(b, func(model.Rival) bool { return true })
		e.addDeliveries(deliveries, model.ID{})
	})
	e.addRemovals(func(r model.Removal) bool { return slices.Contains(parts, r.Object) })
	switch {
	case len(e.Decisions) > 0:
	case selected == nil:
		e.Nowhere = "it is no longer in the sources"
	default:
		e.Nowhere = cmp.Or(e.plan.Skipped[selected.ID], "no placement selects it")
	}
}

// findSource returns the object that a placement would select for the subject, which
// may be an envelope, and the identities that are delivered for the subject.
func (e *explainer) findSource() (selected *model.Object, parts []model.ID) {
	parts = []model.ID{e.id}
	if i := slices.IndexFunc(e.plan.Objects, func(o *model.Object) bool { return o.ID == e.id }); i >= 0 {
		selected = e.plan.Objects[i]
		for _, inner := range enveloped(selected) {
			parts = append(parts, inner.ID)
		}
		e.Subject.Source = fileLine(selected.Pos())
		return selected, parts
	}
	for _, o := range e.plan.Objects {
		for _, inner := range enveloped(o) {
			if inner.ID == e.id {
				e.Subject.Source, e.Envelope = fileLine(inner.Pos()), new(refTo(o.ID, o.Pos()))
				return o, parts
			}
		}
	}
	return nil, parts
}

func (e *explainer) placement(p *model.Placement) {
	e.Role, e.Subject = rolePlacement, refTo(p.ID, p.Pos)
	for _, b := range p.Bindings {
		e.addDecision(newBindingView(b, b.Deliveries, func(model.ID) bool { return true }), b.Objects)
		e.addDeliveries(b.Deliveries, model.ID{})
		e.addWithheld(b, model.ID{})
	}
	e.bindings(func(b *model.Binding) {
		e.addLosses(b, func(r model.Rival) bool { return b.Placement == p || r.ID == p.ID })
	})
	e.addRemovals(func(r model.Removal) bool { return r.Placement == p.ID })
	if len(p.Bindings) == 0 && len(e.Lost) > 0 {
		e.Nowhere = "other policies win all that it selects"
	} else if len(p.Bindings) == 0 {
		e.Nowhere = "it selects no object"
	}
}

func (e *explainer) override(o *model.Object) {
	e.Role, e.Subject = roleOverride, refTo(o.ID, o.Pos())
	e.bindings(func(b *model.Binding) {
		e.addDeliveries(b.Deliveries, o.ID)
		e.reached = e.reached.Union(e.addWithheld(b, o.ID))
	})
	if len(e.reached) == 0 {
		e.Nowhere = "none of its rules matches an object on a cluster that this render gives it to"
	}
}

func (e *explainer) addLosses(b *model.Binding, wanted func(model.Rival) bool) {
	for _, r := range b.Rivals {
		if o := b.Objects[0]; wanted(r) {
			e.Lost = append(e.Lost, explainedLoss{refTo(o.ID, o.Pos()), refTo(r.ID, r.Pos), refTo(b.Placement.ID, b.Placement.Pos), r.Reason})
		}
	}
}

// addWithheld adds what one override withholds, or with a zero ID what any does,
// and returns where.
func (e *explainer) addWithheld(b *model.Binding, by model.ID) (all model.ClusterSet) {
	var rules []model.Withholding
	for _, w := range b.Withheld {
		// Clusters that met other rules first come apart.
		if i := slices.IndexFunc(rules, func(r model.Withholding) bool { return r.Object == w.Object && r.Pos == w.Pos }); i >= 0 {
			rules[i].Clusters = rules[i].Clusters.Union(w.Clusters)
		} else if by == (model.ID{}) || by == w.Policy {
			rules = append(rules, w)
		}
	}
	for _, w := range rules {
		if all = all.Union(w.Clusters); len(w.Clusters.Intersect(e.scope)) > 0 {
			e.Withheld = append(e.Withheld, explainedAbsence{Object: refTo(w.Object, model.Pos{}), Policy: refTo(w.Policy, w.Pos), Clusters: w.Clusters.Intersect(e.scope).Names()})
		}
	}
	return all
}

func (e *explainer) addRemovals(wanted func(model.Removal) bool) {
	for _, r := range e.plan.Removals {
		clusters, reason := r.Clusters.Intersect(e.scope), r.Cause
		if r.LeftRunning {
			reason += "; it has the keep marks, and is left running"
		} else if r.Guard != "" && !r.Approved {
			reason += "; render stops until that is approved"
		}
		if wanted(r) && len(clusters) > 0 {
			e.Removals = append(e.Removals, explainedAbsence{refTo(r.Object, model.Pos{}), refTo(r.Placement, model.Pos{}), reason, clusters.Names()})
		}
	}
}
