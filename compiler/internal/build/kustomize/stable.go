package kustomize

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/support/words"
	"github.com/fleetc/fleetc/model"
)

// checkStable builds again, and warns of each object that comes out otherwise.
func (b *build) checkStable(ctx context.Context, first []output, diags *model.Diagnostics) {
	rebuilt := b.produce(ctx)
	if rebuilt.err != nil {
		if ctx.Err() == nil {
			b.reportFailure(rebuilt.err, diags)
		}
		return
	}
	second := rebuilt.outputs
	again := map[model.ID]*model.Value{}
	for _, o := range second {
		again[model.NewObject(o.root).ID] = o.root
	}
	for i, o := range first {
		id := model.NewObject(o.root).ID
		other := again[id]
		if other == nil && len(first) == len(second) {
			other = second[i].root
			id.Name = "(its name varies)"
		}
		if fields := differences(o.root, other, ""); len(fields) > 0 {
			diag := diags.Warnf(o.root.Pos, "unstable-chart",
				"%s differs between two runs of helm, in %s", id, words.Some(fields))
			diag.Hintf("each render would change it: " +
				"set what the chart makes up (a password, certificate or time) in its values")
			diag.About(id).Field = fields[0]
		}
	}
}

// differences returns the fields below at in which v and w differ.
func differences(v, w *model.Value, at string) (fields []string) {
	switch {
	case v.Equal(w):
	case v.Is(model.Map) && w.Is(model.Map):
		var keys []string
		for _, f := range slices.Concat(v.Fields, w.Fields) {
			keys = append(keys, f.Key)
		}
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			fields = append(fields, differences(v.Get(key), w.Get(key), at+"."+key)...)
		}
	case v.Is(model.List) && w.Is(model.List) && len(v.Items) == len(w.Items):
		for i := range v.Items {
			fields = append(fields, differences(v.Items[i], w.Items[i], fmt.Sprintf("%s[%d]", at, i))...)
		}
	case at == "":
		return []string{"whether it exists"}
	default:
		return []string{strings.TrimPrefix(at, ".")}
	}
	return fields
}
