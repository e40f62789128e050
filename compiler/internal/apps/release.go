package apps

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/chart"
	"github.com/fleetc/fleetc/compiler/internal/build/substitute"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// A release is what a chart is rendered with for one cluster.
type release struct {
	chart.Release
	key       string // the same for two releases if their objects are
	inputs    []model.Input
	variables []string // the names of those that its values were found with
}

func newRelease(j *job, s scope, diags *model.Diagnostics) *release {
	r := &release{Release: chart.Release{
		Pos:          j.written.Pos,
		Name:         j.share.app,
		Namespace:    cmp.Or(j.namespace, "default"),
		Capabilities: s.cluster.capabilities,
	}}
	key := []string{r.Pos.String(), r.Name, r.Namespace, r.Capabilities.Key()}
	for _, v := range s.entry.values {
		if v.inline != nil {
			filled := v.inline.Fill(s.lookup, diags)
			input := model.Input{Kind: model.InputInline, Pos: filled.Pos, Text: "values in the entry"}
			r.add([]*model.Value{filled}, input, v.inline.Names)
			key = append(key, substitute.Key(v.inline.Names, s.lookup))
			continue
		}
		file := j.tree.findValues(v.file, s, diags)
		if file != "" {
			read := j.tree.values.Get(file, func() valuesFile { return j.tree.readValues(file) })
			*diags = append(*diags, read.diags...)
			input := model.Input{Kind: model.InputValues, Name: j.tree.Rel(file), Pos: v.file.Pos, Text: "values " + read.shown}
			r.add(read.layers, input, v.file.Names)
		}
		key = append(key, file)
	}
	r.key = strings.Join(key, "\x00")
	return r
}

func (r *release) add(layers []*model.Value, input model.Input, variables []string) {
	r.Values = append(r.Values, layers...)
	r.inputs = append(r.inputs, input)
	r.variables = append(r.variables, variables...)
}

// findValues returns the path of a file of values, or "" if there is none. Only one
// that a variable names may be absent.
func (t *tree) findValues(written *substitute.Expression, s scope, diags *model.Diagnostics) string {
	file, ok := t.fill(written, s, diags)
	if !ok {
		return ""
	}
	matches, ok := t.find(file, written.Pos, diags)
	if len(matches) > 0 {
		return file
	}
	if ok && len(written.Names) == 0 {
		t.Report(written.Pos, file, fs.ErrNotExist, diags)
	}
	return ""
}

type valuesFile struct {
	shown  string
	layers []*model.Value
	diags  model.Diagnostics
}

func (t *tree) readValues(file string) valuesFile {
	v := valuesFile{shown: t.Show(file)}
	target, mode, err := t.Resolve(file)
	if err != nil || !mode.IsRegular() {
		t.Report(model.Pos{}, file, cmp.Or(err, repo.ErrNotFile), &v.diags)
		return v
	}
	parsed := t.Parse(target)
	v.diags = slices.Clone(parsed.Diagnostics)
	for _, doc := range parsed.Documents {
		switch {
		case !doc.Root.Is(model.Map):
			v.diags.Errorf(doc.Root.Pos, "wrong-type", "a chart's values must be a map, not %s", doc.Root.Type)
		case secret.Encrypted(doc.Root):
			v.diags.Errorf(doc.Root.KeyPos("sops"), "sops-input",
				"values cannot be encrypted: the chart would get the ciphertext").
				Hintf("deliver an encrypted Secret with another app, and give the chart its name")
		default:
			v.layers = append(v.layers, doc.Root)
		}
	}
	return v
}

// opened is a chart, or nil and the reasons.
type opened struct {
	*chart.Chart
	diags model.Diagnostics
}

// render fills b from the chart at a real path.
func (l *loader) render(ctx context.Context, j *job, path string, b *built) {
	// A chart is read once for many entries, so its faults are placed in the chart itself.
	c := j.tree.charts.Get(path, func() (c opened) {
		c.Chart = chart.Open(j.tree.Repo, path, &c.diags)
		return c
	})
	for _, d := range c.diags {
		own := *d
		own.Related = slices.Clone(d.Related)
		b.diags = append(b.diags, own.See(j.written.Pos, "the chart is named here"))
	}
	if c.Chart != nil {
		b.chart = c.Name
		b.chartVersion = c.Version
		b.documents = c.Render(ctx, j.release.Release, l.Cache, l.CheckCharts, &b.diags)
	}
}
