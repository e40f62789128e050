package build

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Inputs returns Sources.Paths and Sources.Reads, once all has been read.
// The globs are those of the paths that apps may be read from.
func (s Sources) Inputs(globs []string) (paths []string, reads func(string, bool) bool) {
	w := s.walker
	r := w.repo
	opened := r.Opened()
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
		if err != nil {
			return false
		}
		if isDir && slices.ContainsFunc(opened, func(file string) bool { return strings.HasPrefix(file, p+"/") }) {
			return true
		}
		forApp := slices.ContainsFunc(globs, func(glob string) bool { return onTheWay(glob, p, isDir) })
		return (forApp && !w.filter.Hides(r, p)) || w.wouldVisit(p, isDir)
	}
}

// onTheWay reports whether p is a match of glob, a manifest below one, or a folder above one.
func onTheWay(glob, p string, isDir bool) bool {
	patterns := strings.Split(glob, "/")
	names := strings.Split(p, "/")
	if glob == "." {
		patterns = nil
	}
	for i := range min(len(patterns), len(names)) {
		if matched, _ := path.Match(patterns[i], names[i]); !matched {
			return false
		}
	}
	return isDir || (len(names) >= len(patterns) && IsManifest(path.Base(p)))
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
	if !isDir && !IsManifest(path.Base(p)) {
		return false
	}
	for ; !w.roots[p]; p = path.Dir(p) {
		isDotFolder := isDir && path.Base(p)[0] == '.'
		if p == "." || isDotFolder || w.filter.Skip[p] || w.filter.excludes(w.repo, p) {
			return false
		}
		isDir = true
	}
	return true
}
