package worker

import (
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/fleetc/fleetc/model"
)

// Path returns the absolute path by which kustomize's errors name a path of a job.
// It is the same wherever the repository lies.
func Path(p string) string {
	return filepath.Join(filepath.VolumeName(os.TempDir()), "/repository", filepath.FromSlash(p))
}

func build(job *Job) ([]*model.Value, error) {
	files := &view{FileSystem: filesys.MakeEmptyDirInMemory(), job: job, root: Path(".")}
	// A custom schema would outlive its build. The built-in one is slow to load,
	// so it is dropped only for those.
	if job.CustomSchema {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // as in Flux: the view confines
	built, err := krusty.MakeKustomizer(options).Run(files, files.abs(job.Top))
	if err != nil {
		return nil, err
	}
	return collect(built)
}

func collect(built resmap.ResMap) ([]*model.Value, error) {
	objects := make([]*model.Value, built.Size())
	for i, r := range built.Resources() {
		root, err := valueOf(r)
		if err != nil {
			return nil, err
		}
		objects[i] = root
	}
	return objects, nil
}
