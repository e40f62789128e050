package kustomize

import "bytes"

// EmptyFiles returns the real paths of the files without text that a target names, or
// anything that it includes. kustomize takes those for no resources, patches or data.
func (b *Builder) EmptyFiles(t Target) []string {
	_, k := b.scanned(t)
	return k.emptyFiles()
}

// EmptyFiles is [Builder.EmptyFiles] for the kustomization in dir, which was added.
func (g *Graph) EmptyFiles(dir string) []string { return g.byDir[dir].emptyFiles() }

func (k *kustomization) emptyFiles() (files []string) {
	for _, inner := range k.closure() {
		for file, in := range inner.files {
			if len(bytes.TrimSpace(in.data)) == 0 {
				files = append(files, file)
			}
		}
	}
	return files
}
