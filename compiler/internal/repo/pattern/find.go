package pattern

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// A Finder looks for paths in one repository. It is safe for concurrent use.
type Finder struct {
	Repo *repo.Repo
	// Hidden reports whether a wildcard is to pass over a path.
	Hidden func(path string) bool

	listings parallel.Memo[string, listing]
	globs    parallel.Memo[string, found]
}

// A listing is the content of a folder. Asking it, rather than the disk, keeps a
// path that is tried for each of many clusters cheap.
type listing struct {
	entries []fs.DirEntry // sorted by name; none if there is no such folder
	err     error
}

// A Match is a file or folder that a pattern names.
type Match struct {
	Path string
	Name string // what the wildcards stand for, with dashes between
	Home string // the part of Path that ends with the last of them
}

type found struct {
	matches []Match
	err     error
	errPath string
}

// Find returns what a filled pattern names, and false after an error.
func (f *Finder) Find(filled string, at model.Pos, diags *model.Diagnostics) ([]Match, bool) {
	result := f.globs.Get(filled, func() found { return f.glob(filled) })
	if result.err != nil {
		f.Repo.Report(at, result.errPath, result.err, diags)
	}
	return result.matches, result.err == nil
}

// FindAny returns what a pattern would name for some values of its variables.
func (f *Finder) FindAny(p *Pattern) []Match {
	matches, _ := f.Find(p.loose(f.Repo), p.Pos, new(model.Diagnostics))
	return matches
}

func (f *Finder) glob(pattern string) found {
	if err := f.Repo.Confine(shown(pattern)); err != nil {
		return found{err: err, errPath: shown(pattern)}
	}
	matches := []Match{{Path: "."}}
	for segment := range strings.SplitSeq(pattern, "/") {
		within := namesWithin(segment)
		var next []Match
		for _, parent := range matches {
			l := f.list(parent.Path)
			if l.err != nil {
				return found{err: l.err, errPath: parent.Path}
			}
			next = append(next, within(f, parent, l.entries)...)
		}
		matches = next
	}
	return found{matches: matches}
}

// namesWithin returns the function that finds, in a folder, what one segment of a path names.
func namesWithin(segment string) func(*Finder, Match, []fs.DirEntry) []Match {
	if !strings.ContainsAny(segment, wildcard+anyName) {
		return func(_ *Finder, parent Match, entries []fs.DirEntry) []Match {
			if !lists(entries, segment) && segment != "." {
				return nil
			}
			return []Match{{path.Join(parent.Path, segment), parent.Name, parent.Home}}
		}
	}
	literal := regexp.QuoteMeta(strings.ToValidUTF8(segment, ""))
	compiled := regexp.MustCompile("^" + strings.NewReplacer(wildcard, "(.+)", anyName, ".+").Replace(literal) + "$")
	foldersOnly := strings.HasSuffix(segment, wildcard) // apps/* does not mean apps/README.md
	return func(f *Finder, parent Match, entries []fs.DirEntry) (matches []Match) {
		for _, e := range entries {
			parts := compiled.FindStringSubmatch(e.Name())
			p := path.Join(parent.Path, e.Name())
			if parts == nil || f.passesOver(p) || (foldersOnly && f.isFile(p, e)) {
				continue
			}
			home := parent.Home
			if len(parts) > 1 {
				home = p
			}
			parts[0] = parent.Name
			if parent.Name == "" {
				parts = parts[1:]
			}
			matches = append(matches, Match{p, strings.Join(parts, "-"), home})
		}
		return matches
	}
}

func lists(sorted []fs.DirEntry, name string) bool {
	_, exists := slices.BinarySearchFunc(sorted, name, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return exists
}

func (f *Finder) passesOver(p string) bool { return path.Base(p)[0] == '.' || f.Hidden(p) }

func (f *Finder) isFile(p string, e fs.DirEntry) bool {
	if e.Type()&fs.ModeSymlink == 0 {
		return !e.IsDir()
	}
	_, mode, err := f.Repo.Resolve(p)
	return err == nil && !mode.IsDir()
}

// list returns the content of a folder whose name its parent lists.
func (f *Finder) list(dir string) listing {
	return f.listings.Get(dir, func() listing {
		target, mode, err := f.Repo.Resolve(dir)
		if errors.Is(err, fs.ErrNotExist) {
			err = errDanglingLink
		}
		if err != nil || !mode.IsDir() {
			return listing{err: err}
		}
		entries, err := f.Repo.ReadDir(target)
		return listing{entries, err}
	})
}

var errDanglingLink = errors.New("it is a symbolic link to nothing")
