package chart

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// chart returns the files of the chart at a real path, with all that it depends on,
// and what its Chart.yaml says. After an error that is nil.
func (r *reader) chart(root string) ([]file, *helmchart.Metadata) {
	files, packed := r.files(root)
	if r.diags.Has(model.Error) {
		return nil, nil
	}
	if !slices.ContainsFunc(files, named("Chart.yaml")) {
		r.diags.Errorf(r.repo.Start(root), "helm", "%s is not a chart: it has no Chart.yaml", r.repo.Show(root)).
			Hintf("name a kustomization or plain files under path in place of chart")
		return nil, nil
	}
	// Faults in these files are for Helm to report, when it loads them.
	var described helmchart.Metadata
	var lock helmchart.Lock
	unmarshal(files, &described, "Chart.yaml", "requirements.yaml")
	unmarshal(files, &lock, "Chart.lock", "requirements.lock")

	r.folders = append(r.folders, root)
	r.reading = append(r.reading, root)
	b := &bundle{reader: r, root: root, packed: packed, files: files, locked: lock.Dependencies, asked: described.Dependencies}
	b.complete()
	r.reading = r.reading[:len(r.reading)-1]
	if r.diags.Has(model.Error) {
		return nil, nil
	}
	return b.files, &described
}

func named(name string) func(file) bool { return func(f file) bool { return f.name == name } }

func unmarshal[T any](files []file, into *T, names ...string) {
	for _, name := range names {
		if i := slices.IndexFunc(files, named(name)); i >= 0 {
			_ = sigsyaml.Unmarshal(files[i].data, into)
		}
	}
}

// A bundle is a chart that is being given its dependencies, as by `helm dependency build`.
type bundle struct {
	reader *reader
	root   string
	packed bool // so its author has done that, and the user cannot mend it
	files  []file

	asked, locked []*helmchart.Dependency
	present       []subchart
}

// A subchart is a chart in the folder charts.
type subchart struct {
	name, version string
	folder        string // as in "charts/db/"
	path          string // of its Chart.yaml
}

func (b *bundle) complete() {
	for _, f := range b.files {
		folder, name := path.Split(f.name)
		if name == "Chart.yaml" && path.Dir(path.Dir(f.name)) == "charts" && !strings.ContainsAny(path.Base(folder)[:1], "._") {
			var described helmchart.Metadata
			unmarshal([]file{f}, &described, f.name)
			b.present = append(b.present, subchart{described.Name, described.Version, folder, f.path})
		}
	}
	b.asked = slices.DeleteFunc(slices.Clone(b.asked), func(d *helmchart.Dependency) bool { return d == nil })
	for i, d := range b.asked {
		isTwin := func(e *helmchart.Dependency) bool {
			return e.Name == d.Name && e.Version == d.Version && e.Repository == d.Repository
		}
		if !slices.ContainsFunc(b.asked[:i], isTwin) { // under another alias
			b.provide(d, i)
		}
	}
}

func accepts(d *helmchart.Dependency, s subchart) bool {
	return s.name == d.Name && (d.Version == "" || chartutil.IsCompatibleRange(d.Version, s.version))
}

// provide sees to it that the folder charts has the dependency, which is the i-th.
func (b *bundle) provide(d *helmchart.Dependency, i int) {
	r := b.reader
	namesakes := slices.DeleteFunc(slices.Clone(b.present), func(s subchart) bool { return s.name != d.Name })
	if b.packed && len(namesakes) > 0 {
		return
	}
	if written, isLocal := strings.CutPrefix(d.Repository, "file://"); isLocal && !b.packed {
		if b.buildIn(d, i, written, namesakes) {
			return
		}
	}
	for _, s := range namesakes {
		if !slices.ContainsFunc(b.asked, func(d *helmchart.Dependency) bool { return accepts(d, s) }) {
			r.diags.Errorf(b.pos(i), "helm-dependency", "the chart asks for %s %s, and its folder charts has %s", d.Name, d.Version, s.version).
				See(r.repo.Start(s.path), "that is here").
				Hintf("remove it and run `fleetc vendor`, or run `helm dependency update` and commit what that fetches")
			return
		}
	}
	remote := vendored.Remote{URL: d.Repository, Chart: d.Name, Version: b.lockedVersion(d)}
	switch {
	case slices.ContainsFunc(namesakes, func(s subchart) bool { return accepts(d, s) }):
	case remote.IsHTTP() || strings.HasPrefix(d.Repository, "oci://"):
		if copied, ok := r.copies.Find(r.repo, remote, b.pos(i), r.diags); ok {
			b.add(d, i, copied)
		}
	default:
		r.diags.Errorf(b.pos(i), "helm-dependency", "the chart depends on %s, which is not in its folder charts", d.Name).
			Hintf("put it there, or give its repository as file://../%s, or as a URL for `fleetc vendor`", d.Name)
	}
}

// buildIn takes a dependency from its own folder, in place of any copy that Helm once
// made of that. It reports false if the copies are all that there is.
func (b *bundle) buildIn(d *helmchart.Dependency, i int, written string, copies []subchart) bool {
	r := b.reader
	var faults model.Diagnostics
	p, ok := repo.Join(b.root, &model.Value{Text: written, Pos: b.pos(i)}, &faults)
	if ok {
		target, _, err := r.repo.Resolve(p)
		if err == nil {
			b.drop(copies)
			b.add(d, i, target)
			return true
		}
		r.repo.Report(b.pos(i), p, err, &faults)
	}
	if len(copies) == 0 {
		*r.diags = append(*r.diags, faults...)
	}
	return len(copies) == 0
}

func (b *bundle) drop(subcharts []subchart) {
	for _, s := range subcharts {
		b.files = slices.DeleteFunc(b.files, func(f file) bool { return strings.HasPrefix(f.name, s.folder) })
	}
}

// add puts the chart at a real path into the folder charts, as the i-th dependency.
func (b *bundle) add(d *helmchart.Dependency, i int, root string) {
	r := b.reader
	if slices.Contains(r.reading, root) {
		r.diags.Errorf(b.pos(i), "helm-dependency", "%s depends on itself", r.repo.Show(root))
		return
	}
	files, described := r.chart(root)
	if described == nil {
		return
	}
	if !accepts(d, subchart{name: described.Name, version: described.Version}) {
		r.diags.Errorf(b.pos(i), "helm-dependency", "the chart asks for %s %s, and %s has %s %s",
			d.Name, d.Version, r.repo.Show(root), described.Name, described.Version)
		return
	}
	for _, f := range files {
		f.name = "charts/dependency." + strconv.Itoa(i) + "/" + f.name
		b.files = append(b.files, f)
	}
}

// lockedVersion returns the version in Chart.lock, if Chart.yaml still allows that.
func (b *bundle) lockedVersion(d *helmchart.Dependency) string {
	for _, locked := range b.locked {
		if locked != nil && locked.Repository == d.Repository && accepts(d, subchart{name: locked.Name, version: locked.Version}) {
			return locked.Version
		}
	}
	return d.Version
}

// pos returns where the i-th dependency is written.
func (b *bundle) pos(i int) model.Pos {
	f := b.files[slices.IndexFunc(b.files, named("Chart.yaml"))]
	if old := slices.IndexFunc(b.files, named("requirements.yaml")); old >= 0 {
		f = b.files[old]
	}
	var ignored model.Diagnostics
	var at model.Pos
	if text := yaml.NewFile(b.reader.repo.Show(f.path), f.data, &ignored); text != nil {
		for _, doc := range yaml.Parse(text, &ignored) {
			if items := doc.Root.Get("dependencies").AsList(); i < len(items) {
				at = items[i].Pos
			}
		}
	}
	return cmp.Or(at, b.reader.repo.Start(f.path))
}
