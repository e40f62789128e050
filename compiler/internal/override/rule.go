// Package override turns an object and the rules that select it into variants:
// the different files that its clusters get.
//
// Clusters that match the same rules, and give their variables the same values,
// share one variant, which is patched, written and hashed once. Patches see the
// API server's defaults, but what they do not touch stays as its author wrote it.
package override

import (
	"slices"
	"sync/atomic"

	"github.com/fleetc/fleetc/model"
)

// A Policy is an override policy, or the scheduler's replica counts.
type Policy struct {
	model.ID
	Rules     []*Rule
	Scheduler bool // it sets replica counts, on behalf of the placement with that ID

	selected atomic.Bool // some object that is placed has matched it
	reached  atomic.Bool // one of its rules has been applied, on some cluster
}

// A Rule changes an object on some clusters.
type Rule struct {
	Policy   *Policy
	Pos      model.Pos
	Clusters model.ClusterSet
	Withhold bool // the clusters do not get the object at all
	Steps    []*Step
}

// Add appends a rule to the policy.
func (p *Policy) Add(r *Rule) {
	r.Policy = p
	p.Rules = append(p.Rules, r)
}

// A Step is one patch, or one entry of an overrider.
type Step struct {
	Pos model.Pos
	// apply returns root itself if there was nothing to change.
	apply func(root *model.Value, env *env) (*model.Value, error)
	reads variables
	// numbered is set if it finds its place by a path, which counts the items of lists.
	numbered bool

	// idle says why a step may never change anything. It is empty for one that
	// either does or fails.
	idle        string
	ran, worked atomic.Bool
}

// SetField returns a step that writes a value at the keys.
func SetField(pos model.Pos, value *model.Value, keys ...string) *Step {
	apply := func(root *model.Value, _ *env) (*model.Value, error) { return root.With(value, keys...), nil }
	return &Step{Pos: pos, apply: apply}
}

// WarnIdle warns of each step that was run and never changed any object.
func (p *Policy) WarnIdle(diags *model.Diagnostics) {
	for _, r := range p.Rules {
		for _, s := range r.Steps {
			if s.ran.Load() && !s.worked.Load() {
				diags.Warnf(s.Pos, "no-effect", "this override changes nothing: %s", s.idle).About(p.ID)
			}
		}
	}
}

// WarnUnreached warns of a policy that no object has met on any cluster. One rule
// that does is enough: a table by region often has rows to spare. Call it once all
// items have been expanded. pos is where the policy starts.
func (p *Policy) WarnUnreached(pos model.Pos, diags *model.Diagnostics) {
	if len(p.Rules) == 0 || p.reached.Load() {
		return
	}
	diag := diags.Warnf(pos, "no-effect", "%s reaches no object", p.ID).About(p.ID)
	if p.selected.Load() {
		diag.Hintf("none of the objects that it selects goes to the clusters of its rules")
	} else {
		diag.Hintf("check its selectors; it applies only to what an app, or a policy of its own dialect, sends to a cluster")
	}
}

// raise sets a flag that many goroutines share. To read it first keeps its cache line shared.
func raise(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
	}
}

// env is what a step knows besides the object's content.
type env struct {
	object  *model.Object
	cluster *model.Cluster // one of the variant's; they agree on all that the step reads
	diags   *model.Diagnostics
	images  map[string]image // parsed before
	later   []check
}

// A check looks at a finished variant, for a warning that a later step may have
// made needless.
type check func(final *model.Value)

// check adds one, without touching the list that sibling variants share.
func (e *env) check(c check) { e.later = append(slices.Clip(e.later), c) }

// A failure is why a step could not be applied.
type failure struct{ message, hint string }

func (f *failure) Error() string { return f.message }
