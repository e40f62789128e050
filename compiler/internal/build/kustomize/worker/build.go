package worker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// HelmProgram is the program that renders a kustomization's charts.
const HelmProgram = "helm"

// Path returns the absolute path by which kustomize's errors name a path of a job.
// It is the same wherever the repository lies.
func Path(p string) string {
	return filepath.Join(filepath.VolumeName(os.TempDir()), "/repository", filepath.FromSlash(p))
}

func build(job *Job, scratch string) ([]Object, error) {
	files := &view{FileSystem: filesys.MakeEmptyDirInMemory(), job: job, root: Path(".")}
	if scratch != "" {
		files.root = filepath.Join(scratch, "repository")
		if err := prepareCharts(files, scratch); err != nil {
			return nil, fmt.Errorf("cannot copy the chart for helm: %w", err)
		}
	}
	// A custom schema would outlive its build. The built-in one is slow to load,
	// so it is dropped only for those.
	if job.CustomSchema {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // as in Flux: the view confines
	options.PluginConfig.HelmConfig = types.HelmConfig{Enabled: scratch != "", Command: HelmProgram}
	built, err := krusty.MakeKustomizer(options).Run(files, files.abs(job.Top))
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), files.root, Path(".")))
	}
	return collect(built, job.Traced)
}

// prepareCharts writes the charts to the disk, where helm reads them. It follows
// any link, so it is never given the repository itself.
func prepareCharts(files *view, scratch string) error {
	for p, data := range files.job.Charts {
		name := files.abs(p)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(name, data, 0o600); err != nil {
			return err
		}
	}
	// kustomize writes the values to a temporary file. In scratch, that is removed
	// even if the worker is killed.
	return os.Setenv("TMPDIR", scratch)
}

func collect(built resmap.ResMap, traced bool) ([]Object, error) {
	objects := make([]Object, built.Size())
	for i, r := range built.Resources() {
		origin, _ := r.GetOrigin() // without one, only positions are coarser
		if origin != nil {
			objects[i].Origin = Origin{
				Path:         filepath.ToSlash(origin.Path),
				ConfiguredIn: filepath.ToSlash(origin.ConfiguredIn),
				Kind:         origin.ConfiguredBy.Kind,
				Name:         origin.ConfiguredBy.Name,
			}
		}
		if traced {
			if err := r.SetOrigin(nil); err != nil {
				return nil, err
			}
		}
		root, err := valueOf(r)
		if err != nil {
			return nil, err
		}
		objects[i].Root = root
	}
	return objects, nil
}
