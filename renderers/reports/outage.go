package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// Outage writes the verdict on losing some clusters.
func Outage(w io.Writer, outage *model.Outage, colour bool) error {
	s := &textSheet{palette: palette(colour)}
	s.outage(outage)
	_, err := io.WriteString(w, s.String())
	return err
}

func (s *textSheet) outage(outage *model.Outage) {
	s.heading(plainText.verdict(outage), "")
	for _, e := range plainText.impacts(outage) {
		s.diffEntry(e)
	}
}

// markdownOutage is short, since it follows a diff that may have used up its budget.
func (o outliner) markdownOutage(outage *model.Outage) string {
	const budget = 4000
	text := "\n#### " + o.verdict(outage) + "\n\n"
	entries := o.impacts(outage)
	for i, e := range entries {
		if len(text)+len(markdownEntry(e)) > budget {
			return text + fmt.Sprintf("- and %d more\n", len(entries)-i)
		}
		text += markdownEntry(e)
	}
	return text
}

// verdict returns one sentence.
func (o outliner) verdict(outage *model.Outage) string {
	var found []string
	add := func(impacts []model.Impact, what string) {
		if len(impacts) > 0 {
			found = append(found, words.Count(len(impacts), "workload")+" "+what)
		}
	}
	if outage.Survived() {
		found = append(found, "nothing is lost, short of replicas or over capacity")
	}
	add(outage.Lost, "lost")
	add(outage.Short, "short of replicas")
	if len(outage.OverCapacity) > 0 {
		found = append(found, "over capacity")
	}
	add(outage.Moved, "moved")
	add(outage.Thinned, "on fewer clusters")
	lost := words.First(mapped(outage.Clusters.Names(), o.code), namedClusters)
	return fmt.Sprintf("Verdict without %s: %s.", lost, strings.Join(found, "; "))
}

// impacts lists what does not survive.
func (o outliner) impacts(outage *model.Outage) []diffEntry {
	entry := func(badge, style string) func(model.Impact) diffEntry {
		return func(i model.Impact) diffEntry {
			title := fmt.Sprintf("%s runs %d of %s", o.code(i.Object.String()), i.After.Replicas,
				words.Count(int(i.Before.Replicas), "replica"))
			e := diffEntry{badge: badge, style: style, title: title}
			if i.Reason != "" {
				e.details = []diffDetail{{text: "because " + o.prose(i.Reason)}}
			}
			return e
		}
	}
	crowded := func(sentence string) diffEntry {
		return diffEntry{badge: "over capacity", style: yellow, title: o.prose(sentence)}
	}
	return slices.Concat(
		mapped(outage.Lost, entry("LOST", red)),
		mapped(outage.Short, entry("short", yellow)),
		mapped(outage.OverCapacity, crowded),
	)
}

type jsonOutage struct {
	Clusters     []string     `json:"clusters"`
	Survived     bool         `json:"survived"`
	Lost         []jsonImpact `json:"lost"`
	Short        []jsonImpact `json:"short"`
	Thinned      []jsonImpact `json:"thinned"`
	Moved        []jsonImpact `json:"moved"`
	OverCapacity []string     `json:"overCapacity"`
}

type jsonImpact struct {
	Object    jsonID       `json:"object"`
	Placement jsonID       `json:"placement"`
	Before    jsonPresence `json:"before"`
	After     jsonPresence `json:"after"`
	Reason    string       `json:"reason,omitempty"`
}

type jsonPresence struct {
	Clusters int   `json:"clusters"`
	Replicas int64 `json:"replicas"`
}

func newJSONOutage(outage *model.Outage) *jsonOutage {
	if outage == nil {
		return nil
	}
	impact := func(i model.Impact) jsonImpact {
		return jsonImpact{jsonID(i.Object), jsonID(i.Placement), jsonPresence(i.Before), jsonPresence(i.After), i.Reason}
	}
	return &jsonOutage{
		Clusters:     outage.Clusters.Names(),
		Survived:     outage.Survived(),
		Lost:         mapped(outage.Lost, impact),
		Short:        mapped(outage.Short, impact),
		Thinned:      mapped(outage.Thinned, impact),
		Moved:        mapped(outage.Moved, impact),
		OverCapacity: append([]string{}, outage.OverCapacity...),
	}
}
