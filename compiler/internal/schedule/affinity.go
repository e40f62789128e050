package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// An Affinity selects clusters by name, labels and place, as Karmada's kinds write
// it. All its parts must hold, and a nil one matches every cluster.
type Affinity struct {
	decode.Node
	ClusterNames    []string       `field:"clusterNames"`
	Exclude         []string       `field:"exclude"`
	ExcludeClusters []string       `field:"excludeClusters"` // ACK One's spelling
	LabelSelector   *LabelSelector `field:"labelSelector"`
	FieldSelector   struct {
		Expressions []fieldRequirement `field:"matchExpressions"`
	} `field:"fieldSelector"`
}

type fieldRequirement struct {
	decode.Node
	Key      string   `field:"key,required" oneof:"provider region zone"`
	Operator string   `field:"operator,required" oneof:"In NotIn"`
	Values   []string `field:"values"`
}

// Select returns the clusters that match a, and warns of each part that matches none.
func (f *Fleet) Select(d *decode.Decoder, a *Affinity) model.ClusterSet {
	if a == nil {
		return f.All
	}
	selector := f.ParseLeniently(d, a.LabelSelector)
	if selector != nil && selector.Malformed == "" {
		f.WarnUnmatched(d, a.LabelSelector.At(), selector)
	}
	matching := f.Matching(selector)
	if len(a.ClusterNames) > 0 {
		matching = matching.Intersect(f.Listed(d, a.Value.Get("clusterNames")))
	}
	matching = matching.Minus(f.Listed(d, a.Value.Get("exclude")))
	matching = matching.Minus(f.Listed(d, a.Value.Get("excludeClusters")))
	for _, requirement := range a.FieldSelector.Expressions {
		if requirement.Value == nil {
			continue
		}
		if !slices.ContainsFunc(f.All, requirement.matches) && !d.Failed() {
			d.Warnf(requirement.At(), "no-match", "no cluster has %s", requirement)
		}
		matching = matching.Filter(requirement.matches)
	}
	return matching
}

// Listed is Named for a list in which YAML may have joined several names into one.
func (f *Fleet) Listed(d *decode.Decoder, names *model.Value) model.ClusterSet {
	for _, name := range names.AsList() {
		if strings.Contains(name.Text, " ") {
			d.Errorf(name, "invalid-value", "%q is not a cluster's name", name.Text).
				Hintf("start each name with its own dash: without one, lines are joined")
			return nil
		}
	}
	return f.Named(d, names)
}

// ParseLeniently is Parse with a warning for a malformed selector, which a Karmada
// hub accepts.
func (f *Fleet) ParseLeniently(d *decode.Decoder, written *LabelSelector) *Selector {
	s := f.Parse(written)
	if s != nil && s.Malformed != "" && !d.Failed() {
		d.Warnf(written.At(), "no-match", "the label selector matches nothing, since it is not valid: %s",
			s.Malformed).Hint = s.Hint
	}
	return s
}

// HasIdlePart reports whether the names, the labels or a field of a match no
// cluster, each taken alone.
func (f *Fleet) HasIdlePart(a *Affinity) bool {
	if a == nil {
		return false
	}
	known := func(name string) bool { return f.byName[name] != nil }
	idle := func(r fieldRequirement) bool { return !slices.ContainsFunc(f.All, r.matches) }
	noneLabelled := len(f.Matching(f.Parse(a.LabelSelector))) == 0
	noneNamed := len(a.ClusterNames) > 0 && !slices.ContainsFunc(a.ClusterNames, known)
	return noneLabelled || noneNamed || slices.ContainsFunc(a.FieldSelector.Expressions, idle)
}

// Mismatch says why c does not match a; nil means that it does.
func (f *Fleet) Mismatch(a *Affinity, c *model.Cluster) *Rejection {
	switch {
	case a == nil:
		return nil
	case slices.Contains(a.Exclude, c.Name) || slices.Contains(a.ExcludeClusters, c.Name):
		return Reject(a.At().Pos, "it is excluded")
	case len(a.ClusterNames) > 0 && !slices.Contains(a.ClusterNames, c.Name):
		return Reject(a.At("clusterNames").Pos, "it is not among the clusterNames")
	}
	if reason := f.Parse(a.LabelSelector).Mismatch(c.Labels); reason != "" {
		return &Rejection{Pos: a.At("labelSelector").Pos, Reason: reason}
	}
	for _, requirement := range a.FieldSelector.Expressions {
		if !requirement.matches(c) {
			return Reject(requirement.At().Pos, "it does not match %s", requirement)
		}
	}
	return nil
}

// Field returns c's provider, region or zones.
func Field(c *model.Cluster, name string) []string {
	switch {
	case name == "zone":
		return c.Zones
	case name == "region" && c.Region != "":
		return []string{c.Region}
	case name == "provider" && c.Provider != "":
		return []string{c.Provider}
	default:
		return nil
	}
}

func (r fieldRequirement) matches(c *model.Cluster) bool {
	shared := slices.ContainsFunc(Field(c, r.Key), func(v string) bool { return slices.Contains(r.Values, v) })
	return shared == (r.Operator == "In")
}

func (r fieldRequirement) String() string {
	return fmt.Sprintf("%s %s (%s)", r.Key, strings.ToLower(r.Operator), strings.Join(r.Values, ","))
}
