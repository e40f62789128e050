package kustomize

import (
	"cmp"
	"errors"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/kustomize/worker"
	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
)

// Helm says what to do with a kustomization's charts.
type Helm struct {
	Enabled bool
	Check   bool // build twice, and warn of what differs
}

const helmGenerator = "HelmChartInflationGenerator"

// A chart is an entry of helmCharts, or a built-in generator of a chart.
type chart struct {
	pos       model.Pos
	entry     *model.Value
	owner     *kustomization
	generator string // its name, or "" for an entry of helmCharts
	// files are all that helm will read, by the path that it will look for.
	files map[string][]byte
}

func (s *scanner) scanHelm() {
	for _, v := range each(s.k.root, "helmChartInflationGenerator") {
		s.diags.Errorf(v.Pos, "unsupported", "helmChartInflationGenerator is retired").
			Hintf("write it as helmCharts")
	}
	globals := each(s.k.root, "helmGlobals")
	if len(globals) > 1 {
		s.diags.Errorf(globals[1].Pos, "invalid-value", "helmGlobals is given twice")
	}
	for _, entry := range each(s.k.root, "helmCharts") {
		s.chart(entry, model.NewList(globals...))
	}
}

// chart takes an entry of helmCharts. kustomize would pull a chart that is not
// there, so its vendored copy is put in its place.
func (s *scanner) chart(entry, globals *model.Value) {
	name := text(entry, "name")
	// Vendoring needs no helm.
	if !s.helmUsable(entry, globals) && s.builder.Copies.Fetcher == nil {
		return
	}
	if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) {
		s.diags.Errorf(entry.Pos, "invalid-value", "a chart's name must be that of its folder, not %q", name).
			Hintf("helmGlobals.chartHome says where the folder is")
		return
	}
	home := cmp.Or(text(globals, "chartHome"), "charts")
	if version := text(entry, "version"); version != "" && text(entry, "repo") != "" {
		home += "/" + name + "-" + version
	}
	p, dir, ok := s.locateChart(entry, home+"/"+name)
	if !ok {
		return
	}
	c := &chart{
		pos: entry.Pos, entry: entry, owner: s.k, generator: text(entry, "metadata.name"),
		files: map[string][]byte{},
	}
	s.chartFolder(c, p, []string{dir})
	if len(c.files) == 0 {
		s.diags.Errorf(entry.Pos, "helm", "the chart folder %s is empty", s.repo.Show(p))
	}
	s.chartValues(c, p, dir)
	s.k.charts = append(s.k.charts, c)
}

// locateChart returns the path at which kustomize looks for a chart, and the real
// folder that has its files.
func (s *scanner) locateChart(entry *model.Value, written string) (p, dir string, ok bool) {
	v := stringAt(written, entry.Pos)
	p, ok = repo.Join(s.k.dir, v, s.diags)
	if !ok || !s.staysInCopy(v) {
		return "", "", false
	}
	dir, mode, err := s.repo.Resolve(p)
	remote := vendored.Remote{URL: text(entry, "repo"), Chart: text(entry, "name"), Version: text(entry, "version")}
	switch {
	case errors.Is(err, fs.ErrNotExist) && remote.URL != "":
		dir, ok = s.builder.Copies.Find(s.repo, remote, entry.Pos, s.diags)
		return p, dir, ok
	case errors.Is(err, fs.ErrNotExist):
		s.diags.Errorf(entry.Pos, "helm", "the chart %s is not in %s", remote.Chart, s.repo.Show(p)).
			Hintf("commit it there, or give its repo and run `fleetc vendor`")
	case err != nil || !mode.IsDir():
		s.repo.Report(entry.Pos, p, cmp.Or(err, repo.ErrNotFolder), s.diags)
	default:
		return p, dir, true
	}
	return "", "", false
}

func (s *scanner) helmUsable(entry, globals *model.Value) bool {
	if !s.builder.Helm.Enabled {
		s.unscannedCharts = true
		s.diags.Errorf(entry.Pos, "helm", "this kustomization builds a Helm chart, and Helm is not enabled").
			Hintf("pass --enable-helm, or set `enableHelm: true` in fleetc.yaml")
		return false
	}
	if _, err := exec.LookPath(worker.HelmProgram); err != nil {
		s.diags.Errorf(entry.Pos, "helm", "this kustomization builds a Helm chart, and there is no helm program on PATH").
			Hintf("install Helm 3 or 4")
	}
	for _, v := range texts(globals, "configHome") {
		s.diags.Errorf(v.Pos, "unsupported", "configHome cannot be set: it would let helm load plugins").
			Hintf("remove it")
	}
	// Of two spellings of a key, kustomize might take the one that was not checked.
	for _, m := range append(each(globals, ""), entry) {
		for _, f := range m.Fields {
			isTwin := func(g model.Field) bool { return g.Key < f.Key && strings.EqualFold(g.Key, f.Key) }
			if slices.ContainsFunc(m.Fields, isTwin) {
				s.diags.Errorf(m.KeyPos(f.Key), "invalid-value", "%s is given twice", f.Key)
			}
		}
	}
	inPath := slices.Concat(each(entry, "name"), each(entry, "version"), each(entry, "repo"), each(globals, "chartHome"))
	for _, v := range inPath {
		if !v.Is(model.String) {
			s.diags.Errorf(v.Pos, "wrong-type", "this must be a string, not %s", v.Type).
				Hintf("put the value in quotes")
		}
	}
	return true
}

func (s *scanner) chartValues(c *chart, route, dir string) {
	entry := c.entry
	s.k.read = append(s.k.read, each(entry, "valuesInline")...)
	files := texts(entry, "valuesFile")
	if len(files) == 0 {
		// kustomize reads the chart's own, and fails without one.
		if file, ok := s.resolveFile(path.Join(dir, "values.yaml"), entry.Pos); ok {
			s.k.link(path.Join(route, "values.yaml"), file)
			s.parse(file)
		}
	}
	for _, v := range append(files, texts(entry, "additionalValuesFiles")...) {
		file, ok := s.file(v, "")
		if !ok {
			continue
		}
		for _, doc := range s.parse(file) {
			s.refuseEncrypted(doc.Root, "values file", "have the chart refer to a Secret that is encrypted by itself")
		}
		c.files[s.k.localPath(v)] = s.k.files[file].forLibrary()
	}
}

// chartFolder reads the last of the real folders in above, which helm will see
// as route.
func (s *scanner) chartFolder(c *chart, route string, above []string) {
	dir := above[len(above)-1]
	s.used[dir] = true
	entries, err := s.repo.ReadDir(dir)
	if err != nil {
		s.repo.Report(c.pos, dir, err, s.diags)
	}
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		p := path.Join(dir, entry.Name())
		target, mode, err := s.repo.Resolve(p)
		switch {
		case err != nil:
		case slices.Contains(above, target):
			err = repo.ErrLinkLoop
		case mode.IsDir():
			s.chartFolder(c, path.Join(route, entry.Name()), append(above, target))
		case !mode.IsRegular():
			err = repo.ErrNotFile
		default:
			err = s.chartFile(c, path.Join(route, entry.Name()), target)
		}
		if err != nil {
			s.repo.Report(c.pos, p, err, s.diags)
		}
	}
}

func (s *scanner) chartFile(c *chart, route, file string) error {
	data, err := s.repo.Read(file)
	s.used[file] = true
	c.files[route] = data
	if ref := OutsideSchema(route, data); ref != "" {
		s.diags.Errorf(s.repo.Start(file), "helm", "the chart's schema refers to %s, which helm would fetch", ref).
			Hintf("copy that schema into values.schema.json, or remove the file")
	}
	return err
}
