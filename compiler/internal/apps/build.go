package apps

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/build/substitute"
	"github.com/fleetc/fleetc/model"
)

// A job is one build, for the clusters of a share that have the same inputs.
type job struct {
	share    *share
	clusters []*member
	*place
	namespace string
	release   *release // nil but for a chart
	faults    faults
	failed    bool
}

// A buildKey is all that the objects of a job depend on, before variables are filled in.
type buildKey struct {
	tree    *tree
	path    string
	release string
}

// built is what a folder or a chart gives.
type built struct {
	documents           []model.Document
	diags               model.Diagnostics
	chart, chartVersion string
	// These two are worked out if an entry has, or lacks, substitute.
	template func() *substitute.Objects
	unfilled func() model.Diagnostics
}

// jobs groups the clusters of a share by their inputs.
func (l *loader) jobs(s *share, _ *model.Diagnostics) []*job {
	type jobKey struct {
		buildKey
		written          *substitute.Expression
		namespace, fault string
	}
	var jobs []*job
	byKey := map[jobKey]*job{}
	for _, m := range s.selected {
		p := s.places[m.Name]
		if p == nil {
			continue
		}
		diags := slices.Clone(p.diags)
		j := l.newJob(s, p, scope{s.entry, m}, &diags)
		key := jobKey{buildKey: j.key(), written: p.written, namespace: j.namespace}
		for _, d := range diags {
			key.fault += d.String()
		}
		if byKey[key] == nil {
			byKey[key] = j
			jobs = append(jobs, j)
		}
		j = byKey[key]
		j.clusters = append(j.clusters, m)
		j.faults.add(m, diags)
	}
	return jobs
}

func (l *loader) newJob(s *share, p *place, vars scope, diags *model.Diagnostics) *job {
	j := &job{share: s, place: p}
	if p.tree != nil {
		j.namespace = namespaceOf(vars, diags)
		if s.entry.isChart {
			j.release = newRelease(j, vars, diags)
		}
	}
	j.failed = diags.Has(model.Error)
	return j
}

func namespaceOf(s scope, diags *model.Diagnostics) string {
	written := s.entry.namespace
	if written == nil {
		return ""
	}
	namespace, ok := written.Fill(s.lookup, diags)
	if ok {
		CheckNamespace(namespace, written.Pos, diags)
	}
	return namespace
}

// CheckNamespace reports an error unless a namespace can have the name.
func CheckNamespace(name string, pos model.Pos, diags *model.Diagnostics) {
	if len(validation.IsDNS1123Label(name)) > 0 {
		diags.Errorf(pos, "invalid-value", "%q is not a namespace name", name).
			Hintf("use at most 63 lower-case letters, digits and dashes")
	}
}

func (j *job) key() buildKey {
	key := buildKey{tree: j.tree, path: j.path}
	if j.release != nil {
		key.release = j.release.key
	}
	return key
}

// run builds a job, and returns a build for each set of its clusters that agree on the variables.
func (l *loader) run(ctx context.Context, j *job) []model.AppBuild {
	if j.failed || ctx.Err() != nil {
		return []model.AppBuild{{Clusters: names(j.clusters), Diagnostics: j.faults.list()}}
	}
	e := j.share.entry
	b := l.built.Get(j.key(), func() *built { return l.build(ctx, j) })
	shared := slices.Concat(j.faults.list(), b.diags)
	var filled []string
	if e.substitute {
		filled = b.template().Names
	} else {
		shared = append(shared, b.unfilled()...)
	}
	inputs, variables := j.describe()
	variables = slices.Compact(slices.Sorted(slices.Values(append(variables, filled...))))

	var secrets []string
	if j.release != nil {
		secrets = j.release.Secrets()
	}

	var builds []model.AppBuild
	for _, same := range grouped(j.clusters, func(m *member) string { return scope{e, m}.key(variables, filled) }) {
		s := scope{e, same[0]}
		documents := b.documents
		var own faults
		if e.substitute {
			var diags model.Diagnostics
			documents = b.template().Fill(s.lookup, &diags)
			for _, m := range same {
				own.add(m, diags)
			}
		}
		builds = append(builds, model.AppBuild{
			Clusters:     names(same),
			Inputs:       slices.Concat(inputs, s.origins(variables)),
			Ref:          j.ref,
			Chart:        b.chart,
			ChartVersion: b.chartVersion,
			Secrets:      slices.Concat(secrets, s.secrets(variables)),
			Documents:    Under(documents, j.namespace, e.allow),
			Diagnostics:  slices.Concat(shared, own.list()),
		})
	}
	return builds
}

// key is the same for two scopes if the used variables have the same origins, and
// those that are filled into objects the same values.
func (s scope) key(used, filled []string) string {
	var key strings.Builder
	for _, name := range used {
		v, _ := s.find(name)
		fmt.Fprintln(&key, v.origin, v.pos, v.layers)
	}
	return key.String() + substitute.Key(filled, s.lookup)
}

// describe returns the job's inputs, and the names of the variables that chose them.
func (j *job) describe() (inputs []model.Input, variables []string) {
	e := j.share.entry
	add := func(written *substitute.Expression, input model.Input) {
		input.Pos = written.Pos
		inputs = append(inputs, input)
		variables = append(variables, written.Names...)
	}
	kind := model.InputPath
	if e.isChart {
		kind = model.InputChart
	}
	add(j.written, model.Input{
		Kind:   kind,
		Name:   cmp.Or(j.remote, j.tree.Rel(j.path)),
		Layers: len(e.paths) - 1 - slices.Index(e.paths, j.written),
		Text:   string(kind) + " " + j.tree.Show(j.path),
	})
	if j.ref != "" {
		add(e.ref, model.Input{Kind: model.InputPin, Name: j.ref, Text: "ref " + j.ref})
	}
	if j.namespace != "" {
		add(e.namespace, model.Input{Kind: model.InputNamespace, Name: j.namespace, Text: "namespace " + j.namespace})
	}
	if j.release != nil {
		inputs = append(inputs, j.release.inputs...)
		variables = append(variables, j.release.variables...)
	}
	return inputs, variables
}

func (l *loader) build(ctx context.Context, j *job) *built {
	b := &built{}
	b.template = sync.OnceValue(func() *substitute.Objects { return substitute.NewObjects(b.documents) })
	b.unfilled = sync.OnceValue(func() model.Diagnostics { return unfilledImages(b.documents) })
	target, _, err := j.tree.Resolve(j.path)
	switch {
	case err != nil:
		j.tree.Report(j.written.Pos, j.path, err, &b.diags)
	case j.release != nil:
		l.render(ctx, j, target, b)
	default:
		b.documents = l.Read(j.tree.Repo, target, &b.diags)
		if len(b.documents) == 0 && !b.diags.Has(model.Error) {
			b.diags.Warnf(j.tree.Start(j.path), "empty-source", "%s yields no object", j.tree.Show(j.path)).
				Hintf("if its files were lost, restore them; if it is meant to be empty, ignore empty-source for it")
		}
	}
	return b
}

// Under returns the documents of an entry of sources or apps: within its bounds, and
// with its namespace unless they have that of a release.
func Under(documents []model.Document, namespace string, allow *model.Allowance) []model.Document {
	if namespace == "" && allow == nil {
		return documents
	}
	documents = slices.Clone(documents)
	for i := range documents {
		documents[i].Namespace = cmp.Or(documents[i].Namespace, namespace)
		documents[i].Allow = allow
	}
	return documents
}

// grouped returns the items that have the same key together, in the order of their first.
func grouped[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, seen := index[k]
		if !seen {
			i = len(groups)
			index[k] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
