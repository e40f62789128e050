// Package rules reads the fleet's own rules from fleetc.yaml, and evaluates their
// CEL conditions. Package check holds the end state to them.
package rules

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// A Rule says what must be true of some objects on some clusters.
type Rule struct {
	Name     string
	Pos      model.Pos
	Clusters *Selector // where it applies; nil means everywhere

	// At least one of these is set.
	OnlyOn  *Selector
	Spread  *Spread
	Require *Condition

	objects objects
}

// A Selector is a label selector, and the clusters that it matches.
type Selector struct {
	Text     string
	Clusters model.ClusterSet
}

// A Spread asks for clusters that differ in a label.
type Spread struct {
	Label   string `field:"label,required"`
	AtLeast int    `field:"atLeast,required" min:"1"`
}

// ValueOn returns the label's value on a cluster, or "". A cluster may state its
// region or provider in a field instead.
func (s *Spread) ValueOn(c *model.Cluster) string {
	switch value := c.Labels[s.Label]; {
	case value == "" && s.Label == "region":
		return c.Region
	case value == "" && s.Label == "provider":
		return c.Provider
	default:
		return value
	}
}

// entry is an item of rules, as it is written.
type entry struct {
	decode.Node
	Name     string  `field:"name,required"`
	Objects  objects `field:"objects"`
	Clusters *string `field:"clusters"`
	OnlyOn   *string `field:"onlyOn"`
	Spread   *Spread `field:"spread"`
	Require  *string `field:"require"`
}

// objects holds globs. An empty one matches anything.
type objects struct {
	decode.Node
	Kind      string `field:"kind"`
	Namespace string `field:"namespace"`
	Name      string `field:"name"`
	Placement string `field:"placement"`
}

// Read returns the rules of a configuration, less those that have an error.
func Read(config model.Config, fleet model.ClusterSet, diags *model.Diagnostics) (rules []*Rule) {
	var written []*model.Value
	decode.Into(decode.New(config.Root, model.ID{}, diags), config.Root.Get("rules"), &written)
	first := map[string]model.Pos{}
	for _, item := range written {
		d := decode.New(config.Root, model.ID{}, diags)
		rule := read(d, item, fleet)
		if d.Failed() {
			continue
		}
		if pos, taken := first[rule.Name]; taken {
			d.Errorf(item.Get("name"), "invalid-value", "two rules are named %s", rule.Name).See(pos, "the first is here")
			continue
		}
		first[rule.Name] = rule.Pos
		rules = append(rules, rule)
	}
	return rules
}

func read(d *decode.Decoder, item *model.Value, fleet model.ClusterSet) *Rule {
	if !item.Is(model.Map) {
		d.Errorf(item, "wrong-type", "a rule must be a map, not %s", item.Type)
		return nil
	}
	var e entry
	decode.Into(d, item, &e)
	if d.Failed() {
		return nil
	}
	if e.OnlyOn == nil && e.Spread == nil && e.Require == nil {
		d.Errorf(item, "missing-field", "the rule %s asks for nothing", e.Name).Hintf("add onlyOn, spread or require")
	}
	for _, f := range e.Objects.Value.AsMap() {
		if !doublestar.ValidatePattern(f.Value.Text) {
			d.Errorf(f.Value, "invalid-value", "%s is not a glob", f.Key).Hintf("close each [ and {")
		}
	}
	rule := &Rule{
		Name:     e.Name,
		Pos:      item.Pos,
		Clusters: readSelector(d, item.Get("clusters"), fleet),
		OnlyOn:   readSelector(d, item.Get("onlyOn"), fleet),
		Spread:   e.Spread,
		objects:  e.Objects,
	}
	if e.Require != nil {
		rule.Require = compile(d, item.Get("require"))
	}
	return rule
}

func readSelector(d *decode.Decoder, written *model.Value, fleet model.ClusterSet) *Selector {
	if written.Absent() {
		return nil
	}
	selector, err := labels.Parse(written.Text)
	if err != nil || selector.Empty() {
		d.Errorf(written, "invalid-value", "%q is not a label selector", written.Text).
			Hintf("write it as for kubectl, such as geo=eu or env in (prod, staging)")
		return nil
	}
	return &Selector{
		Text:     written.Text,
		Clusters: fleet.Filter(func(c *model.Cluster) bool { return selector.Matches(labels.Set(c.Labels)) }),
	}
}

// Selects reports whether the rule is about an object that a placement delivers.
func (r *Rule) Selects(object, placement model.ID) bool {
	o := r.objects
	return matches(o.Namespace, object.Namespace) && matches(o.Name, object.Name) &&
		(matches(o.Kind, object.Kind) || strings.Contains(o.Kind, ".") && matches(o.Kind, object.Kind+"."+object.Group)) &&
		(matches(o.Placement, placement.Name) || matches(o.Placement, placement.Namespace+"/"+placement.Name))
}

func matches(glob, text string) bool { return glob == "" || doublestar.MatchUnvalidated(glob, text) }
