package source

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// inputs returns Sources.Paths and Sources.Reads, once all has been read.
func (w *walker) inputs() (paths []string, reads func(string, bool) bool) {
	r, opened := w.repo, w.repo.Opened()
	onDisk := func(p string) string { return filepath.Join(r.Root, filepath.FromSlash(p)) }
	covered := map[string]bool{r.Dir: true}
	for root := range w.roots {
		covered[root] = true
	}
	for _, file := range opened {
		if !under(file, covered) {
			covered[file] = true
		}
	}
	for p := range covered {
		paths = append(paths, onDisk(p))
	}
	slices.Sort(paths)

	return paths, func(abs string, isDir bool) bool {
		rel, err := filepath.Rel(r.Root, abs)
		p := filepath.ToSlash(rel)
		if _, statErr := os.Lstat(abs); err == nil && statErr == nil && !isDir {
			_, wasRead := slices.BinarySearch(opened, p)
			return wasRead
		}
		holdsRead := isDir && slices.ContainsFunc(opened, func(file string) bool { return strings.HasPrefix(file, p+"/") })
		return holdsRead || err == nil && w.wouldVisit(p, isDir)
	}
}

func under(p string, folders map[string]bool) bool {
	for ; !folders[p]; p = path.Dir(p) {
		if p == "." {
			return false
		}
	}
	return true
}

// wouldVisit reports whether the walk would come to p, if that were there.
func (w *walker) wouldVisit(p string, isDir bool) bool {
	if !isDir && !isManifest(path.Base(p)) {
		return false
	}
	for ; !w.roots[p]; p, isDir = path.Dir(p), true {
		if p == "." || w.skip[p] || w.excluded(p) || isDir && path.Base(p)[0] == '.' {
			return false
		}
	}
	return true
}
