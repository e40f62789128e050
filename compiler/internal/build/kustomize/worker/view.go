package worker

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// A view is the file system of one build: the files of its job, below root.
type view struct {
	// FileSystem is an empty one in memory. It answers the methods that a build
	// has no use for, so that none of them can reach the disk.
	filesys.FileSystem
	job  *Job
	root string
}

var (
	errNotScanned = errors.New("fleetc did not find this path among the kustomization's fields")
	errNotFile    = errors.New("it is not a regular file")
)

func (v *view) abs(p string) string { return filepath.Join(v.root, filepath.FromSlash(p)) }

// resolve returns the job's path for an absolute one, or "".
func (v *view) resolve(abs string) string {
	rel, err := filepath.Rel(v.root, abs)
	if err != nil {
		return ""
	}
	p := filepath.ToSlash(rel)
	if target, ok := v.job.Links[p]; ok {
		return target
	}
	return p
}

// CleanedAbs splits a path, less its links, into a folder and a file's name.
func (v *view) CleanedAbs(abs string) (filesys.ConfirmedDir, string, error) {
	p := v.resolve(abs)
	if _, ok := v.job.Kustomizations[p]; ok {
		return filesys.ConfirmedDir(v.abs(p)), "", nil
	}
	if _, ok := v.job.Files[p]; ok {
		return filesys.ConfirmedDir(v.abs(path.Dir(p))), path.Base(p), nil
	}
	return "", "", errNotScanned
}

// ReadFile serves each kustomization as kustomization.yaml, whatever its name.
func (v *view) ReadFile(abs string) ([]byte, error) {
	if data, ok := v.job.Kustomizations[v.resolve(filepath.Dir(abs))]; ok {
		switch filepath.Base(abs) {
		case "kustomization.yaml":
			return data, nil
		case "kustomization.yml", "Kustomization":
			return nil, fs.ErrNotExist
		}
	}
	p := v.resolve(abs)
	if data, ok := v.job.Files[p]; ok {
		return data, nil
	}
	if _, ok := v.job.Kustomizations[p]; ok {
		return nil, errNotFile
	}
	return nil, errNotScanned
}
