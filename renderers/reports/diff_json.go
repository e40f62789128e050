package reports

import (
	"encoding/json"
	"io"

	"github.com/fleetc/fleetc/model"
)

// DiffJSON writes a diff with nothing cut short. docs/json.md describes the format.
func DiffJSON(w io.Writer, d *model.Diff) error {
	return writeJSON(w, jsonDiff{
		APIVersion: apiVersion, Kind: "Diff", Against: d.Against,
		Compared: !d.Diagnostics.Has(model.Error), Changed: d.Changed(), Blocked: len(d.Approvals) > 0,
		Clusters: jsonFleetChange{d.Added.Clusters.Names(), d.Dropped.Clusters.Names(), d.Forgotten.Clusters.Names()},
		Removals: mapped(d.Removals, func(r model.DiffRemoval) jsonRemoval {
			return jsonRemoval{filesOf(r.Objects, r.From), r.State, r.Cause, r.Guard}
		}),
		AllowRemovals: append([]string{}, d.Approvals...),
		Moves: mapped(d.Moves, func(m model.Move) jsonMove {
			replicas := mapped(m.Replicas, func(r model.ReplicaChange) jsonReplicas {
				return jsonReplicas{r.On.Clusters.Names(), json.Number(r.Before), json.Number(r.After)}
			})
			return jsonMove{jsonIDs(m.Objects), m.From.Clusters.Names(), m.To.Clusters.Names(), replicas, m.Cause}
		}),
		Changes: mapped(d.Changes, func(c model.Change) jsonChange {
			return jsonChange{
				mapped(c.Fields, func(f model.FieldChange) jsonField { return jsonField(f) }),
				mapped(c.Groups, func(g model.ChangeGroup) jsonFiles { return filesOf(g.Objects, g.On) }),
			}
		}),
		Additions: mapped(d.Additions, func(a model.Addition) jsonFiles { return filesOf(a.Objects, a.To) }),
		Holds: mapped(d.Holds, func(h model.DiffHold) jsonHold {
			return jsonHold{jsonIDs(h.Placements), h.On.Clusters.Names(), h.Reason, h.WaitsFor}
		}),
		Counts: jsonCounts(d.Counts), Diagnostics: jsonDiagnostics(d.Diagnostics),
	})
}

type jsonDiff struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Against    string `json:"against"`
	Compared   bool   `json:"compared"`
	Changed    bool   `json:"changed"`
	Blocked    bool   `json:"blocked"`

	Clusters      jsonFleetChange  `json:"clusters"`
	Removals      []jsonRemoval    `json:"removals"`
	AllowRemovals []string         `json:"allowRemovals"`
	Moves         []jsonMove       `json:"moves"`
	Changes       []jsonChange     `json:"changes"`
	Additions     []jsonFiles      `json:"additions"`
	Holds         []jsonHold       `json:"holds"`
	Counts        jsonCounts       `json:"counts"`
	Diagnostics   []jsonDiagnostic `json:"diagnostics"`
}

type jsonFleetChange struct {
	Added     []string `json:"added"`
	Dropped   []string `json:"dropped"`
	Forgotten []string `json:"forgotten"`
}

// jsonFiles stands for each of the objects on each of the clusters.
type jsonFiles struct {
	Objects  []jsonID `json:"objects"`
	Clusters []string `json:"clusters"`
	Selector string   `json:"selector,omitempty"`
}

func filesOf(objects []model.ID, on model.Reach) jsonFiles {
	return jsonFiles{jsonIDs(objects), on.Clusters.Names(), on.Selector}
}

func jsonIDs(ids []model.ID) []jsonID {
	return mapped(ids, func(id model.ID) jsonID { return jsonID(id) })
}

type jsonRemoval struct {
	jsonFiles
	State model.RemovalState `json:"state"`
	Cause string             `json:"cause"`
	Guard string             `json:"guard,omitempty"`
}

type jsonMove struct {
	Objects  []jsonID       `json:"objects"`
	From     []string       `json:"from"`
	To       []string       `json:"to"`
	Replicas []jsonReplicas `json:"replicas"`
	Cause    string         `json:"cause"`
}

type jsonReplicas struct {
	Clusters []string    `json:"clusters"`
	Before   json.Number `json:"before,omitempty"`
	After    json.Number `json:"after,omitempty"`
}

type jsonChange struct {
	Fields []jsonField `json:"fields"`
	Groups []jsonFiles `json:"groups"`
}

type jsonField struct {
	Field  string         `json:"field,omitempty"`
	Op     model.ChangeOp `json:"op"`
	Before string         `json:"before,omitempty"`
	After  string         `json:"after,omitempty"`
	Within string         `json:"within,omitempty"`
	Lines  []string       `json:"lines,omitempty"`
	Secret bool           `json:"secret,omitempty"`
}

type jsonHold struct {
	Placements []jsonID         `json:"placements"`
	Clusters   []string         `json:"clusters"`
	Reason     model.HoldReason `json:"reason"`
	WaitsFor   string           `json:"waitsFor"`
}

type jsonCounts struct {
	Added    int `json:"added"`
	Changed  int `json:"changed"`
	Moved    int `json:"moved"`
	Removed  int `json:"removed"`
	Files    int `json:"files"`
	Clusters int `json:"clusters"`
	Fleet    int `json:"fleet"`
}
