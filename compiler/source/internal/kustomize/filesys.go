package kustomize

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/fleetc/fleetc/compiler/source/internal/repo"
)

// A view is the file system of one build: the files that scanning approved,
// below a root that need not be the repository's own.
type view struct {
	// FileSystem is an empty one in memory. It answers the methods that a build
	// has no use for, so that none of them can reach the disk.
	filesys.FileSystem
	repo           *repo.Repo
	root           string
	kustomizations map[string][]byte // by folder
	files          map[string]input
}

var errNotScanned = errors.New("fleetc did not find this path among the kustomization's fields")

func (v *view) abs(p string) string { return filepath.Join(v.root, filepath.FromSlash(p)) }

func (v *view) resolve(abs string) (string, fs.FileMode, error) {
	rel, err := filepath.Rel(v.root, abs)
	if err != nil {
		return "", 0, err
	}
	return v.repo.Resolve(filepath.ToSlash(rel))
}

// CleanedAbs splits a path, less its links, into a folder and a file's name.
func (v *view) CleanedAbs(abs string) (filesys.ConfirmedDir, string, error) {
	target, mode, err := v.resolve(abs)
	if err != nil || mode.IsDir() {
		return filesys.ConfirmedDir(v.abs(target)), "", err
	}
	return filesys.ConfirmedDir(v.abs(path.Dir(target))), path.Base(target), nil
}

// ReadFile serves each kustomization as kustomization.yaml, whatever its name.
func (v *view) ReadFile(abs string) ([]byte, error) {
	if name := filepath.Base(abs); hasName(name) {
		dir, _, _ := v.resolve(filepath.Dir(abs))
		if data, ok := v.kustomizations[dir]; ok && name == "kustomization.yaml" {
			return data, nil
		} else if ok {
			return nil, fs.ErrNotExist
		}
	}
	file, mode, err := v.resolve(abs)
	if err != nil {
		return nil, err
	}
	if in, ok := v.files[file]; ok {
		return in.data, nil
	}
	if mode.IsDir() {
		return nil, repo.ErrNotFile
	}
	return nil, errNotScanned
}
