package repo

import (
	"bytes"
	"errors"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// Git leaves something that looks harmless in place of what a checkout lacks. Read
// as it stands, it would prune the lost objects from the clusters.
var (
	errLFSPointer = errors.New("it is a Git LFS pointer, not the file itself; run `git lfs pull`, or take it out of LFS")
	errSubmodule  = errors.New("it is a git submodule that is not checked out; run `git submodule update --init --recursive`")
)

// isLFSPointer goes by Git LFS's specification: a small file that starts with its version.
func isLFSPointer(data []byte) bool {
	const maxSize = 1024
	return len(data) < maxSize && bytes.HasPrefix(data, []byte("version https://")) &&
		bytes.Contains(data, []byte("\noid sha256:"))
}

// isSubmodule reports whether a .gitmodules above the real folder dir lists it.
func (r *Repo) isSubmodule(dir string) bool {
	for above := dir; above != "."; {
		above = path.Dir(above)
		for _, listed := range r.submodulesOf(above) {
			if path.Join(above, listed) == dir {
				return true
			}
		}
	}
	return false
}

// submodulesOf returns the paths in the .gitmodules of a folder, if it has one.
func (r *Repo) submodulesOf(dir string) (paths []string) {
	file, mode, err := r.Resolve(path.Join(dir, ".gitmodules"))
	if err != nil || !mode.IsRegular() {
		return nil
	}
	data, _ := r.Read(file)
	var modules config.Config
	// Of a damaged file, what comes before the damage still counts.
	_ = config.NewDecoder(strings.NewReader(strings.TrimPrefix(string(data), "\uFEFF"))).Decode(&modules)
	for _, module := range modules.Section("submodule").Subsections {
		paths = append(paths, module.Option("path"))
	}
	return paths
}
