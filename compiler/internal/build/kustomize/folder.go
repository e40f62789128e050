package kustomize

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/build/kustomize/evaluate"
	"github.com/fleetc/fleetc/model"
)

// A folder is a kustomization as the evaluator sees it. Like a worker, it gets the
// files that scanning has read, and no others.
type folder struct{ k *kustomization }

func (f folder) Dir() string { return f.k.dir }

func (f folder) Kustomization() *model.Value { return f.k.local() }

func (f folder) Folder(written string) evaluate.Folder {
	dir := f.resolve(written)
	i := slices.IndexFunc(f.k.children, func(child *kustomization) bool { return child.dir == dir })
	if i < 0 {
		return nil
	}
	return folder{f.k.children[i]}
}

func (f folder) File(written string) (evaluate.File, bool) {
	in, ok := f.k.files[f.resolve(written)]
	return evaluate.File{Data: in.data, Documents: in.documents, Rewritten: in.rewritten}, ok
}

func (f folder) resolve(written string) string {
	if written == "" {
		return ""
	}
	p := path.Join(f.k.dir, filepath.ToSlash(written))
	if target, ok := f.k.links[p]; ok {
		return target
	}
	return p
}
