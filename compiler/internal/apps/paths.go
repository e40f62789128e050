package apps

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/build/substitute"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/support/parallel"
	"github.com/fleetc/fleetc/model"
)

// wildcard takes the place of each * in a written path, so that one which comes
// from a variable is an ordinary character.
const wildcard = "\x01"

// anyName matches as a wildcard does, but has no part in the name of an app.
const anyName = "\x02"

var variableForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}`) })

// forAnyCluster returns a path from the folder dir, in which any name may stand for a variable.
func forAnyCluster(dir string, written *substitute.Expression) string {
	return path.Join(dir, variableForm().ReplaceAllString(written.Text, anyName))
}

// markWildcards replaces each * that is not within ${...}.
func markWildcards(written string) string {
	marked := []byte(written)
	depth := 0
	for i, c := range marked {
		switch {
		case strings.HasPrefix(written[i:], "${"):
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == '*' && depth == 0:
			marked[i] = wildcard[0]
		}
	}
	return string(marked)
}

// Globs returns patterns for all the paths that apps may be read from, given the
// folder of fleetc.yaml. A variable may stand for any name in them.
func (c Config) Globs(dir string) (globs []string) {
	quote := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, wildcard, "*", anyName, "*")
	for _, e := range c.entries {
		written := slices.Clone(e.paths)
		for _, v := range e.values {
			written = append(written, v.file)
		}
		for _, p := range written {
			if p != nil && e.ref == nil {
				globs = append(globs, quote.Replace(forAnyCluster(dir, p)))
			}
		}
	}
	return globs
}

// A tree is the repository as it is now, or at a ref.
type tree struct {
	*repo.Repo
	hidden   func(path string) bool // to wildcards
	listings parallel.Memo[string, listing]
	globs    parallel.Memo[string, found]
	values   parallel.Memo[string, valuesFile]
	charts   parallel.Memo[string, opened]
}

// A listing is the content of a folder. Asking it, rather than the disk, keeps a
// path that is tried for each of many clusters cheap.
type listing struct {
	entries []fs.DirEntry // sorted by name; none if there is no such folder
	err     error
}

// A match is a file or folder that a path names.
type match struct {
	path string
	name string // what the wildcards stand for, with dashes between
}

type found struct {
	matches []match
	err     error
	errPath string
}

// fill returns the path in the repository that e names.
func (t *tree) fill(e *substitute.Expression, s scope, diags *model.Diagnostics) (string, bool) {
	text, ok := e.Fill(s.lookup, diags)
	if !ok {
		return "", false
	}
	for _, name := range e.Names {
		if value, _ := s.lookup(name); strings.ContainsAny(value, wildcard+anyName) {
			diags.Errorf(e.Pos, "invalid-variable", "the variable %s has a control character, which no path may have", name)
			return "", false
		}
	}
	// With env empty, apps/${env} would name the overlays of all environments at once.
	if len(e.Names) > 0 && emptyNames(text) > emptyNames(e.Text) {
		diags.Errorf(e.Pos, "invalid-variable", "an empty variable leaves %q, which lacks the name of a folder", shown(text)).
			Hintf("give it a default, as in ${%s:=base}", e.Names[0])
		return "", false
	}
	return repo.Join(t.Dir, &model.Value{Text: text, Pos: e.Pos}, diags)
}

func emptyNames(p string) int {
	count := 0
	for name := range strings.SplitSeq(p, "/") {
		if name == "" {
			count++
		}
	}
	return count
}

func shown(pattern string) string { return strings.ReplaceAll(pattern, wildcard, "*") }

// find returns what a path names, and false after an error.
func (t *tree) find(pattern string, at model.Pos, diags *model.Diagnostics) ([]match, bool) {
	f := t.globs.Get(pattern, func() found { return t.glob(pattern) })
	if f.err != nil {
		t.Report(at, f.errPath, f.err, diags)
	}
	return f.matches, f.err == nil
}

func (t *tree) glob(pattern string) found {
	if err := t.Confine(shown(pattern)); err != nil {
		return found{err: err, errPath: shown(pattern)}
	}
	matches := []match{{path: "."}}
	for segment := range strings.SplitSeq(pattern, "/") {
		within := namesWithin(segment)
		var next []match
		for _, parent := range matches {
			l := t.list(parent.path)
			if l.err != nil {
				return found{err: l.err, errPath: parent.path}
			}
			next = append(next, within(t, parent, l.entries)...)
		}
		matches = next
	}
	return found{matches: matches}
}

// namesWithin returns the function that finds, in a folder, what one segment of a path names.
func namesWithin(segment string) func(*tree, match, []fs.DirEntry) []match {
	if !strings.ContainsAny(segment, wildcard+anyName) {
		return func(_ *tree, parent match, entries []fs.DirEntry) []match {
			_, exists := slices.BinarySearchFunc(entries, segment, func(e fs.DirEntry, name string) int {
				return strings.Compare(e.Name(), name)
			})
			if !exists && segment != "." {
				return nil
			}
			return []match{{path.Join(parent.path, segment), parent.name}}
		}
	}
	literal := regexp.QuoteMeta(strings.ToValidUTF8(segment, ""))
	compiled := regexp.MustCompile("^" + strings.NewReplacer(wildcard, "(.+)", anyName, ".+").Replace(literal) + "$")
	foldersOnly := strings.HasSuffix(segment, wildcard) // apps/* does not mean apps/README.md
	return func(t *tree, parent match, entries []fs.DirEntry) (matches []match) {
		for _, e := range entries {
			parts := compiled.FindStringSubmatch(e.Name())
			p := path.Join(parent.path, e.Name())
			if parts == nil || e.Name()[0] == '.' || t.hidden(p) || foldersOnly && t.isFile(p, e) {
				continue
			}
			parts[0] = parent.name
			if parent.name == "" {
				parts = parts[1:]
			}
			matches = append(matches, match{p, strings.Join(parts, "-")})
		}
		return matches
	}
}

func (t *tree) isFile(p string, e fs.DirEntry) bool {
	if e.Type()&fs.ModeSymlink == 0 {
		return !e.IsDir()
	}
	_, mode, err := t.Resolve(p)
	return err == nil && !mode.IsDir()
}

// list returns the content of a folder whose name its parent lists.
func (t *tree) list(dir string) listing {
	return t.listings.Get(dir, func() listing {
		target, mode, err := t.Resolve(dir)
		if errors.Is(err, fs.ErrNotExist) {
			err = errDanglingLink
		}
		if err != nil || !mode.IsDir() {
			return listing{err: err}
		}
		entries, err := t.ReadDir(target)
		return listing{entries, err}
	})
}

var errDanglingLink = errors.New("it is a symbolic link to nothing")
