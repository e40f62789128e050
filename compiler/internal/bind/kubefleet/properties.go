package kubefleet

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

const resourcePrefix = "resources.kubernetes-fleet.io/"

// property returns a cluster's property. An error stops the whole placement, as
// it does on the hub.
func property(c *model.Cluster, name string) (q resource.Quantity, has bool, err error) {
	if rest, isResource := strings.CutPrefix(name, resourcePrefix); isResource {
		which, resourceName, _ := strings.Cut(rest, "-")
		var resources model.Resources
		switch {
		case resourceName == "" || strings.Contains(resourceName, "-"):
			return q, false, fmt.Errorf("the hub cannot read %s: a resource's name must have no dash", name)
		case which == "total":
			resources = c.Capacity
		case which == "allocatable":
			resources = c.Allocatable
		case which == "available":
			resources = c.Available
		default:
			return q, false, fmt.Errorf("the hub cannot read %s: %q is not total, allocatable or available", name,
				which)
		}
		q, has = resources[resourceName]
		return q.DeepCopy(), has, nil
	}
	text, has := c.Properties[name]
	if !has {
		return q, false, nil
	}
	q, has = decode.ParseQuantity(text)
	if !has {
		err = fmt.Errorf("the property %s of cluster %s is %q, which is not a quantity", name, c.Name, text)
	}
	return q, has, err
}

func (p *placement) warnOfUnreported(at *model.Value, name string) {
	reported := map[string]bool{}
	for _, c := range p.in.Fleet.All {
		if _, has, err := property(c, name); has || err != nil {
			return
		}
		for other := range c.Properties {
			reported[other] = true
		}
	}
	diag := p.d.Warnf(at, "no-match", "no cluster has the property %s", name)
	diag.Hint = words.Suggest(name, slices.Collect(maps.Keys(reported)))
}

// operators has, for each, whether it holds for less, equal and greater.
var operators = map[string][3]bool{
	"Lt": {true, false, false}, "Le": {true, true, false}, "Eq": {false, true, false},
	"Ne": {true, false, true}, "Ge": {false, true, true}, "Gt": {false, false, true},
}

// passes applies the test. A cluster without the property fails every operator.
func (t propertyTest) passes(c *model.Cluster) (bool, error) {
	have, has, err := property(c, t.Name)
	if !has {
		return false, err
	}
	holds, known := operators[t.Operator]
	if !known {
		choices := words.Choices(t.Operator, slices.Sorted(maps.Keys(operators)))
		return false, fmt.Errorf("unknown operator %q; %s", t.Operator, choices)
	}
	want, ok := decode.ParseQuantity(strings.Join(t.Values, ","))
	if !ok {
		return false, fmt.Errorf("the test of %s needs exactly one quantity", t.Name)
	}
	return holds[have.Cmp(want)+1], nil
}

func (t propertyTest) mismatch(c *model.Cluster) string {
	if have, has, _ := property(c, t.Name); has {
		return fmt.Sprintf("its property %s is %s, which is not %s %s", t.Name, &have, t.Operator, t.Values[0])
	}
	return "it has no property " + t.Name
}

// scorer returns the sum of the preferences for a cluster.
func (p *placement) scorer() (func(*model.Cluster) int, error) {
	preferences := p.spec.Policy.Affinity.Cluster.Preferred
	shares := make([]map[*model.Cluster]float64, len(preferences))
	for i, preference := range preferences {
		if sorter := preference.Term.PropertySorter; sorter != nil {
			var err error
			shares[i], err = sorter.shares(p.in.Fleet.All)
			if err != nil {
				return nil, err
			}
		}
	}
	return func(c *model.Cluster) (score int) {
		for i, preference := range preferences {
			switch {
			case !preference.Term.labels.Matches(c.Labels):
			case shares[i] == nil:
				score += int(preference.Weight)
			default:
				score += int(math.Round(shares[i][c] * float64(preference.Weight)))
			}
		}
		return score
	}, nil
}

// shares returns the part of the weight that each cluster earns. The range spans
// the whole inventory, clusters that are filtered out included.
func (s *propertySorter) shares(all model.ClusterSet) (map[*model.Cluster]float64, error) {
	shares := make(map[*model.Cluster]float64, len(all))
	least := math.Inf(1)
	most := math.Inf(-1)
	for _, c := range all {
		q, has, err := property(c, s.Name)
		if err != nil {
			return nil, err
		}
		if has {
			shares[c] = q.AsApproximateFloat64()
			least = min(least, shares[c])
			most = max(most, shares[c])
		}
	}
	if least == most {
		clear(shares)
	}
	for c, value := range shares {
		shares[c] = (value - least) / (most - least)
		if s.Order == "Ascending" {
			shares[c] = 1 - shares[c]
		}
	}
	return shares, nil
}
