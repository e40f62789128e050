package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetc/fleetc/compiler/internal/support/words"
	"github.com/fleetc/fleetc/model"
)

// A Slip is a word of a rule that matches nothing, and is nearly one that would.
type Slip struct {
	Pos            model.Pos
	Written, Meant string
}

// NearMiss looks for the slip that keeps the rule from selecting anything.
func (r *Rule) NearMiss(objects, placements []model.ID, fleet model.ClusterSet) (slip Slip, found bool) {
	choices := map[string][]string{}
	for _, id := range objects {
		choices["kind"] = append(choices["kind"], id.Kind, id.Kind+"."+id.Group)
		choices["namespace"] = append(choices["namespace"], id.Namespace)
		choices["name"] = append(choices["name"], id.Name)
	}
	for _, id := range placements {
		choices["placement"] = append(choices["placement"], id.Name, id.Namespace+"/"+id.Name)
	}
	for _, glob := range r.objects.Value.AsMap() {
		if meant := nearGlob(glob.Value.AsString(), choices[glob.Key]); meant != "" {
			return Slip{glob.Value.Pos, glob.Value.Text, meant}, true
		}
	}
	if r.Clusters != nil && len(r.Clusters.Clusters) == 0 {
		return r.Clusters.nearMiss(fleet)
	}
	return Slip{}, false
}

// nearGlob returns what a glob that matches no choice is surely a mistyping of, or
// "". It knows a plain name, and one that ends in a star.
func nearGlob(glob string, choices []string) string {
	if slices.ContainsFunc(choices, func(choice string) bool { return matches(glob, choice) }) {
		return ""
	}
	stem, starred := strings.CutSuffix(glob, "*")
	if !starred {
		return words.Slip(glob, choices)
	}
	// Only whole words count as stems, or "prod*" would be a slip of "prom*".
	var stems []string
	for _, choice := range choices {
		stems = append(stems, choice)
		for i, r := range choice {
			if r == '-' || r == '.' {
				stems = append(stems, choice[:i])
			}
		}
	}
	word := strings.TrimRight(stem, "-.")
	if meant := words.Slip(word, stems); meant != "" {
		return meant + glob[len(word):]
	}
	return ""
}

// nearMiss looks for a key or value of the selector that no cluster has, and one nearly does.
func (s *Selector) nearMiss(fleet model.ClusterSet) (slip Slip, found bool) {
	requirements, _ := labels.ParseToRequirements(s.Text) // it has been parsed before
	for _, requirement := range requirements {
		var keys, values []string
		for _, c := range fleet {
			for key, value := range c.Labels {
				keys = append(keys, key)
				if key == requirement.Key() {
					values = append(values, value)
				}
			}
		}
		written := requirement.ValuesUnsorted()
		choices := values
		if values == nil {
			written = []string{requirement.Key()}
			choices = keys
		}
		for _, word := range written {
			if meant := words.Slip(word, choices); meant != "" && !slices.Contains(choices, word) {
				return Slip{s.Pos, word, meant}, true
			}
		}
	}
	return Slip{}, false
}
