package chart

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/fleetc/fleetc/model"
)

// execute takes the steps of `helm template`. Helm's own action for that would
// bring its clients for clusters and registries into the program.
func (c *Chart) execute(ctx context.Context, release Release) ([]output, error) {
	loaded, err := c.load()
	if err != nil {
		return nil, err
	}
	values, err := renderValues(loaded, release)
	if err != nil {
		return nil, err
	}
	sources := c.sources(loaded)
	rendered, err := engine.Engine{}.RenderWithContext(ctx, loaded, values)
	if err != nil {
		return nil, &templateError{err, sources}
	}
	var outputs []output
	for _, crd := range loaded.CRDObjects() {
		o := sources[filepath.ToSlash(crd.Filename)]
		o.text = o.template
		outputs = append(outputs, o)
	}
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		o := sources[name]
		o.text = separated(rendered[name])
		if o.text != "" && !strings.HasSuffix(name, "NOTES.txt") {
			outputs = append(outputs, o)
		}
	}
	return outputs, nil
}

// load returns a chart of its own to each release, since Helm changes it.
func (c *Chart) load() (*helm.Chart, error) {
	files := make([]*archive.BufferedFile, len(c.files))
	for i, f := range c.files {
		files[i] = &f
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return nil, err
	}
	if loaded.Metadata.Type == "library" {
		return nil, errors.New("it is a library, which has no objects of its own")
	}
	for _, needed := range loaded.Metadata.Dependencies {
		if !slices.ContainsFunc(loaded.Dependencies(), func(sub *helm.Chart) bool { return sub.Name() == needed.Name }) {
			return nil, &hintedError{
				fmt.Sprintf("it depends on %s, which is not in its folder charts", needed.Name),
				"run `helm dependency build`, and commit what that fetches",
			}
		}
	}
	return loaded, nil
}

// renderValues drops the subcharts that are turned off, and returns what templates see as ".".
func renderValues(loaded *helm.Chart, release Release) (common.Values, error) {
	if err := chartutil.ValidateReleaseName(release.Name); err != nil {
		return nil, fmt.Errorf("the app's name is that of the release: %w", err)
	}
	values, err := merged(release.Values)
	if err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependencies(loaded, values); err != nil {
		return nil, err
	}
	capabilities, err := release.Capabilities.forHelm()
	if err != nil {
		return nil, err
	}
	version := capabilities.KubeVersion.String()
	if needed := loaded.Metadata.KubeVersion; needed != "" && !chartutil.IsCompatibleRange(needed, version) {
		return nil, &hintedError{
			fmt.Sprintf("it needs Kubernetes %s, not %s", needed, version),
			"check the clusters' kubernetesVersion in the inventory",
		}
	}
	options := common.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: true}
	return commonutil.ToRenderValues(loaded, values, options, capabilities)
}

// merged passes values through JSON, as Helm does: each number becomes a float64.
func merged(layers []*model.Value) (map[string]any, error) {
	all := map[string]any{}
	for _, layer := range layers {
		var values map[string]any
		if err := json.Unmarshal(layer.AppendJSON(nil), &values); err != nil {
			return nil, err
		}
		all = loader.MergeMaps(all, values)
	}
	return all, nil
}

// sources returns the files of a chart and of its subcharts, by Helm's names for them.
func (c *Chart) sources(top *helm.Chart) map[string]output {
	// Helm names a subchart by its alias, not its folder, but it keeps the bytes that it was given.
	paths := map[*byte]string{}
	for _, f := range c.files {
		if len(f.Data) > 0 {
			paths[&f.Data[0]] = f.Name
		}
	}
	sources := map[string]output{}
	add := func(name string, data []byte) {
		source := strings.TrimPrefix(name, top.Name()+"/")
		if len(data) > 0 && paths[&data[0]] != "" {
			source = paths[&data[0]]
		}
		sources[name] = output{source: source, template: string(data)}
	}
	for _, crd := range top.CRDObjects() {
		add(filepath.ToSlash(crd.Filename), crd.File.Data)
	}
	for queue := []*helm.Chart{top}; len(queue) > 0; queue = queue[1:] {
		for _, f := range queue[0].Templates {
			add(path.Join(queue[0].ChartFullPath(), f.Name), f.Data)
		}
		queue = append(queue, queue[0].Dependencies()...)
	}
	return sources
}

// separated returns a template's output as Helm prints it. Charts rely on Helm's
// lax way of finding where a document starts.
func separated(rendered string) string {
	documents := releaseutil.SplitManifests(rendered)
	order := releaseutil.BySplitManifestsOrder(slices.Collect(maps.Keys(documents)))
	sort.Sort(order)
	var text strings.Builder
	for _, key := range order {
		text.WriteString("---\n" + documents[key] + "\n")
	}
	return text.String()
}
