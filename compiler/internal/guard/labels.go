package guard

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// maxClassValues is the most that a label may have, to count as one that sorts clusters into
// classes. Among the many values of one such as site, some are close by chance.
const maxClassValues = 12

// mistypedLabels finds the new clusters with a label that is one key away from one of
// the fleet's. Such a cluster has no input to lose: it starts without its pin or its values.
func (g *judge) mistypedLabels() (hazards []hazard) {
	added := g.in.Fleet.All.Filter(func(c *model.Cluster) bool {
		_, published := g.in.Previous.Lock.Folders[c]
		return !published && c.Formerly == ""
	})
	if len(added) == 0 {
		return nil
	}
	known := labelsOf(g.in.Fleet.All.Minus(added))
	index := map[string]int{}
	for _, c := range added {
		for _, key := range slices.Sorted(maps.Keys(c.Labels)) {
			typo, meant := known.slipOn(c, key)
			if meant == "" || g.appsName(typo, c) {
				continue
			}
			written := key + "=" + c.Labels[key]
			if _, seen := index[written]; !seen {
				index[written] = len(hazards)
				hazards = append(hazards, hazard{
					scope: scope{id: model.ID{Kind: "Label", Name: key}},
					pos:   c.Pos,
					what:  fmt.Sprintf("the label %s joins the fleet", written),
					then:  fmt.Sprintf("other clusters have %s; if this is a typo, what goes by that label is missed", meant),
				})
			}
			h := &hazards[index[written]]
			h.clusters = append(h.clusters, c)
		}
	}
	return hazards
}

// labels has the values of each key on some clusters.
type labels map[string]map[string]bool

func labelsOf(clusters model.ClusterSet) labels {
	all := labels{}
	for _, c := range clusters {
		for key, value := range c.Labels {
			if all[key] == nil {
				all[key] = map[string]bool{}
			}
			all[key][value] = true
		}
	}
	return all
}

// slipOn returns the key or the value of one of c's labels, and the label that it is a slip of, if any.
func (known labels) slipOn(c *model.Cluster, key string) (typo, meant string) {
	value := c.Labels[key]
	values := known[key]
	if values == nil {
		near := words.Slip(key, slices.Collect(maps.Keys(known)))
		if _, hasBoth := c.Labels[near]; near == "" || hasBoth {
			return "", ""
		}
		return key, near
	}
	if values[value] || value == c.Name || len(values) > maxClassValues {
		return "", ""
	}
	if near := words.Slip(value, slices.Collect(maps.Keys(values))); near != "" {
		return value, key + "=" + near
	}
	return "", ""
}

// appsName reports whether an app's selector has the word, or one of c's inputs. It is then meant.
func (g *judge) appsName(word string, c *model.Cluster) bool {
	has := regexp.MustCompile(`\b` + regexp.QuoteMeta(word) + `\b`).MatchString
	selects := func(e model.AppEntry) bool { return e.Settings.Selector != nil && has(e.Settings.Selector.Text) }
	for _, app := range g.in.Sources.Apps {
		if slices.ContainsFunc(app.Entries, selects) {
			return true
		}
	}
	for _, s := range g.paced.Steps {
		if slices.ContainsFunc(s.Inputs, func(input lock.Input) bool { return input.Clusters.Has(c) && has(input.Name) }) {
			return true
		}
	}
	return false
}
