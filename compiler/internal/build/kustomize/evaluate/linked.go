package evaluate

import (
	"slices"

	"github.com/fleetc/fleetc/model"
)

// One application of labels or annotations adds the same node to every map of an
// object. So whatever later overwrites it in one map does so in all, selectors too.

// An overwriting is that of a scalar which stands in several places.
type overwriting struct{ old, now *model.Value }

func (o *object) noteOverwritten(old, now *model.Value) {
	if slices.Contains(o.linked, old) {
		o.overwritten = append(o.overwritten, overwriting{old, now})
	}
}

// spread carries what was overwritten to its other places. The last value wins.
func (o *object) spread() {
	if len(o.overwritten) == 0 {
		return
	}
	last := map[*model.Value]*model.Value{}
	for _, w := range o.overwritten {
		last[w.old] = w.now
	}
	for _, w := range o.overwritten {
		last[w.now] = last[w.old]
	}
	latest := func(v *model.Value) *model.Value {
		if now := last[v]; now != nil {
			return now
		}
		return v
	}
	o.root = mapScalars(o.root, latest)
	o.linked = slices.Clone(o.linked)
	for i, v := range o.linked {
		o.linked[i] = latest(v)
	}
	o.overwritten = nil
}
