package gitbranch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// Inputs say which files of the work tree a render depends on.
type Inputs struct {
	// Paths are files and folders, absolute or from the working directory. Those
	// outside the work tree are skipped. None means the folder given to Open.
	Paths []string
	// Reads reports whether the render would read a file or folder under Paths, if
	// it were there; path is absolute, below Root. It is asked about what is
	// untracked, ignored or not checked out. Nil means all but ignored files.
	// A change to a tracked file always counts.
	Reads func(path string, isDir bool) bool
}

// A Source is the commit that is checked out, and how the inputs differ from it.
type Source struct {
	commit  string // empty before the first commit
	Branch  string // empty if HEAD is detached
	subject string
	author  string // name <email>

	// These are sorted, slash-separated paths from Root.
	uncommitted []string // changed, deleted, or unknown to git
	// absent is what a sparse checkout left out, and submodules that are not
	// checked out. A render would prune what they hold from the clusters.
	absent []string
}

// Source describes what is checked out. It changes nothing, not even the index.
func (r *Repository) Source(ctx context.Context, inputs Inputs) (*Source, error) {
	if r.root == "" {
		return nil, errors.New("a bare repository has no source checked out")
	}
	pathspecs := r.pathspecs(inputs.Paths)
	status := []string{
		"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=none",
	}
	if inputs.Reads != nil {
		status = append(status, "--ignored")
	}
	var changes, index string
	var both errgroup.Group
	both.Go(func() (err error) {
		changes, err = r.git(ctx, append(status, pathspecs...)...)
		return err
	})
	both.Go(func() (err error) {
		index, err = r.git(ctx, append([]string{"ls-files", "-z", "-v", "--stage", "--full-name"}, pathspecs...)...)
		return err
	})
	if err := both.Wait(); err != nil {
		return nil, err
	}
	reads := func(path string, isDir bool) bool {
		return inputs.Reads == nil || inputs.Reads(filepath.Join(r.root, path), isDir)
	}
	s := &Source{}
	s.readStatus(changes, reads)
	s.readIndex(index, r.root, reads)
	slices.Sort(s.uncommitted)
	s.uncommitted = slices.Compact(s.uncommitted)
	if s.commit == "" {
		return s, nil
	}
	commit, err := r.objects.Commit(s.commit)
	if err != nil {
		return nil, err
	}
	s.subject = commit.Subject
	s.author = commit.Author
	return s, nil
}

func (r *Repository) pathspecs(paths []string) []string {
	specs := []string{"--"}
	for _, path := range paths {
		// Both a link and what it leads to are inputs.
		absolute, _ := filepath.Abs(path)
		parent, _ := resolve(filepath.Dir(absolute))
		target, _ := resolve(path)
		for _, place := range []string{filepath.Join(parent, filepath.Base(absolute)), target, absolute} {
			if inside, err := filepath.Rel(r.root, place); err == nil && filepath.IsLocal(inside) {
				if inside == "." {
					inside = ""
				}
				specs = append(specs, ":(top,literal)"+filepath.ToSlash(inside))
			}
		}
	}
	if len(specs) == 1 {
		return append(specs, ".")
	}
	return slices.Compact(specs)
}

// readStatus reads the output of git status --porcelain=v2.
func (s *Source) readStatus(status string, reads func(path string, isDir bool) bool) {
	fieldsBeforePath := map[string]int{"1": 7, "u": 9}
	for line := range strings.SplitSeq(status, "\x00") {
		switch kind, rest, _ := strings.Cut(line, " "); kind {
		case "#":
			if id, ok := strings.CutPrefix(rest, "branch.oid "); ok && id != "(initial)" {
				s.commit = id
			} else if name, ok := strings.CutPrefix(rest, "branch.head "); ok && name != "(detached)" {
				s.Branch = name
			}
		case "?", "!":
			if path, isDir := strings.CutSuffix(rest, "/"); reads(path, isDir) {
				s.uncommitted = append(s.uncommitted, path)
			}
		case "1", "u":
			fields := strings.SplitN(rest, " ", fieldsBeforePath[kind]+1)
			s.uncommitted = append(s.uncommitted, fields[len(fields)-1])
		}
	}
}

// readIndex reads the output of git ls-files -v --stage, for what git status
// keeps quiet about: entries marked skip-worktree (S) or assume-unchanged (lower
// case), and submodules.
func (s *Source) readIndex(index, root string, reads func(path string, isDir bool) bool) {
	for line := range strings.SplitSeq(index, "\x00") {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		if len(fields) < 3 {
			continue
		}
		tag := fields[0]
		mode := fields[1]
		hash := fields[2]
		switch {
		case mode == "160000":
			if _, err := os.Lstat(filepath.Join(root, path, ".git")); err != nil && reads(path, true) {
				s.absent = append(s.absent, path)
			}
		case tag == "S" || tag == strings.ToLower(tag):
			if data, err := readAsGit(filepath.Join(root, path)); err != nil && reads(path, false) {
				s.absent = append(s.absent, path)
			} else if err == nil && model.NewBlob(data).Hash.String() != hash {
				s.uncommitted = append(s.uncommitted, path)
			}
		}
	}
}

func readAsGit(path string) ([]byte, error) {
	if target, err := os.Readlink(path); err == nil {
		return []byte(target), nil
	}
	return os.ReadFile(path)
}

// Incomplete returns an error that names what is not checked out, or nil if all is.
func (s *Source) Incomplete() error {
	if len(s.absent) == 0 {
		return nil
	}
	return fmt.Errorf("part of the source is not checked out, and would be removed from the clusters: %s; "+
		"widen the checkout with git sparse-checkout add, or run git submodule update --init", quoted(s.absent))
}

// quoted lists the first few paths.
func quoted(paths []string) string {
	items := make([]string, len(paths))
	for i, path := range paths {
		items[i] = strconv.Quote(path)
	}
	return words.First(items, 5)
}

const stepTitle = "Next step of the rollout of "

// AsStep returns the summary of a render that only carries on the rollouts of some
// placements. Its message then does not credit the source commit, which may be unrelated.
func AsStep(placements, summary string) string { return stepTitle + placements + "\n\n" + summary }

// Message returns the message for a commit rendered from this source: a title
// that names it, the summary, and trailers with its id and author. branch is
// the one that the output is published from, or "".
func (s *Source) Message(summary, branch string) string {
	title := "Render uncommitted source"
	trailers := ""
	if s.commit != "" {
		title = "Render " + short(s.commit)
		trailers = "Source-Commit: " + s.commit + "\n"
		if branch != "" {
			trailers += sourceBranchTrailer + ": " + branch + "\n"
		}
		if len(s.uncommitted) > 0 {
			title += " with uncommitted changes"
			trailers += "Source-Dirty: true\n"
		}
		if step, rest, _ := strings.Cut(summary, "\n"); strings.HasPrefix(step, stepTitle) {
			title += ": " + step
			summary = strings.Trim(rest, "\n") + "\n\nAn earlier render began it. The sources are now at: " + s.subject
		} else {
			title = strings.TrimSuffix(title+": "+s.subject, ": ")
			if s.author != "" {
				trailers += "Co-authored-by: " + s.author
			}
		}
	}
	paragraphs := []string{title, strings.Trim(summary, "\n"), strings.TrimSpace(trailers)}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n") + "\n"
}

func short(commit string) string { return commit[:min(len(commit), 7)] }
