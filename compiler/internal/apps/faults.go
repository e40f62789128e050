package apps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/fleet"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// Faults gathers the diagnostics of many clusters, so that each is told once.
type Faults struct {
	order    model.Diagnostics
	clusters map[string]fleet.Fleet // by a diagnostic's first line
}

// Add takes what was said of one cluster.
func (f *Faults) Add(m *fleet.Member, diags model.Diagnostics) {
	for _, d := range diags {
		if f.clusters == nil {
			f.clusters = map[string]fleet.Fleet{}
		}
		key := d.String()
		seen := f.clusters[key]
		if seen == nil {
			f.order = append(f.order, d)
		}
		if seen == nil || seen[len(seen)-1] != m {
			f.clusters[key] = append(seen, m)
		}
	}
}

// List returns the diagnostics. Those about a variable name the clusters that have the fault.
func (f *Faults) List() model.Diagnostics {
	list := slices.Clone(f.order)
	for i, d := range list {
		if strings.HasSuffix(d.Code, "-variable") {
			named := *d
			named.Message = fmt.Sprintf("%s (on %s)", d.Message, words.Some(f.clusters[d.String()].Names()))
			list[i] = &named
		}
	}
	return list
}
