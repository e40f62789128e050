package build

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/build/cache"
	"github.com/fleetc/fleetc/compiler/internal/build/chart"
	"github.com/fleetc/fleetc/compiler/internal/build/substitute"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// releaseSum is the same for two releases of a chart if their objects and faults are.
func (b *Builder) releaseSum(r *chart.Release) cache.Sum {
	key := cache.NewKey("release").String(r.Pos.String(), r.Name, r.Namespace, r.Capabilities.Key())
	for _, layer := range r.Values {
		key.Add(b.sum(layer))
	}
	return key.Sum()
}

// An openedChart is a chart, or nil and the reasons.
type openedChart struct {
	chart *chart.Chart
	diags model.Diagnostics
}

// render fills out from the chart at a real path.
func (b *Builder) render(ctx context.Context, at place, release chart.Release, out *built) {
	// A chart is read once for many entries, so its faults are placed in the chart itself.
	opened := b.charts.Get(at, func() (opened openedChart) {
		opened.chart = chart.Open(at.repo, at.path, &opened.diags)
		return opened
	})
	for _, d := range opened.diags {
		own := *d
		own.Related = slices.Clone(d.Related)
		out.diags = append(out.diags, own.See(release.Pos, "the chart is named here"))
	}
	if c := opened.chart; c != nil {
		out.chart = c.Name
		out.chartVersion = c.Version
		out.documents = c.Render(ctx, release, b.kustomize.Cache, b.kustomize.Helm.Check, &out.diags)
	}
}

// Values is what a file of a chart's values holds. It is shared, and may not be modified.
type Values struct {
	Layers       []*model.Value // a map for each document
	Blank        bool           // it has no text at all, as after a failed export
	Placeholders []substitute.Placeholder
	Diagnostics  model.Diagnostics
}

// Values reads a file for the release of a request with the given bounds.
func (b *Builder) Values(r *repo.Repo, allow *model.Allowance, file string) *Values {
	r = b.Owners.View(r, allow)
	return b.values.Get(place{r, file}, func() *Values { return readValues(r, file) })
}

func readValues(r *repo.Repo, file string) *Values {
	v := &Values{}
	target, mode, err := r.Resolve(file)
	if err != nil || !mode.IsRegular() {
		r.Report(model.Pos{}, file, cmp.Or(err, repo.ErrNotFile), &v.Diagnostics)
		return v
	}
	parsed := r.Parse(target)
	v.Diagnostics = slices.Clone(parsed.Diagnostics)
	v.Blank = parsed.Blank()
	for _, doc := range parsed.Documents {
		switch {
		case !doc.Root.Is(model.Map):
			v.Diagnostics.Errorf(doc.Root.Pos, "wrong-type", "a chart's values must be a map, not %s", doc.Root.Type)
		case secret.Encrypted(doc.Root):
			v.Diagnostics.Errorf(doc.Root.KeyPos("sops"), "sops-input",
				"values cannot be encrypted: the chart would get the ciphertext").
				Hintf("deliver an encrypted Secret with another app, and give the chart its name")
		default:
			v.Layers = append(v.Layers, doc.Root)
			v.Placeholders = append(v.Placeholders, substitute.InValues(doc.Root)...)
		}
	}
	return v
}
