package directory

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/internal/layout"
)

const (
	journalName = "journal"
	stagingName = "staging"
	journalPath = model.StateDir + "/" + journalName
	stagingPath = model.StateDir + "/" + stagingName

	journalHeader = "fleetc journal 1\n"
	journalFooter = "end\n"
)

// A step is one rename. Step n puts staging/n at path, or removes path by moving
// it to staging/n. So whether staging/n exists tells whether the step was taken.
type step struct {
	remove bool
	path   string // slash-separated, from the output folder
}

// A journal lists the steps that turn the old tree into the new one.
type journal []step

func stagedPath(n int) string { return stagingPath + "/" + strconv.Itoa(n) }

func reserved(nameInStateDir string) bool {
	return nameInStateDir == journalName || nameInStateDir == stagingName
}

func (j journal) encode() []byte {
	text := []byte(journalHeader)
	for _, s := range j {
		verb := "put"
		if s.remove {
			verb = "remove"
		}
		text = fmt.Appendf(text, "%s %q\n", verb, s.path)
	}
	return append(text, journalFooter...)
}

// readJournal returns the journal that an unfinished write left, or nil.
func readJournal(folder string) (journal, error) {
	file := filepath.Join(folder, journalPath)
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	steps, ok := parseJournal(string(text))
	if !ok {
		return nil, fmt.Errorf("%s is damaged, or comes from a newer fleetc; "+
			"finish the render with that version, or delete the file and render with --overwrite", file)
	}
	return steps, nil
}

func parseJournal(text string) (steps journal, ok bool) {
	text, begins := strings.CutPrefix(text, journalHeader)
	text, ends := strings.CutSuffix(text, journalFooter)
	for line := range strings.Lines(text) {
		verb, quoted, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		path, err := strconv.Unquote(quoted)
		isStep := verb == "put" || verb == "remove"
		if err != nil || !isStep || !owned(path) {
			return nil, false
		}
		steps = append(steps, step{remove: verb == "remove", path: path})
	}
	return steps, begins && ends && len(steps) > 0
}

// owned reports whether a step may name path. A journal can arrive with a
// checkout, so it gets no more trust than any other input.
func owned(path string) bool {
	parts := strings.Split(path, "/")
	if len(parts) == 1 {
		return path == model.LockFile
	}
	leaves := func(part string) bool {
		return part == "" || part == "." || part == ".." || strings.ContainsRune(part, filepath.Separator)
	}
	if slices.ContainsFunc(parts, leaves) {
		return false
	}
	switch parts[0] {
	case model.ClustersDir, model.UnitsDir:
		return layout.IsCluster(parts[1], true)
	case model.StateDir:
		return !reserved(parts[1])
	default:
		return false
	}
}

// touches reports whether any step lies in the top folder of that name.
func (j journal) touches(top string) bool {
	return slices.ContainsFunc(j, func(s step) bool { return strings.HasPrefix(s.path, top+"/") })
}

// pending reports whether step n has yet to be taken.
func (j journal) pending(n int, lstat func(path string) (fs.FileInfo, error)) (bool, error) {
	_, err := lstat(stagedPath(n))
	if errors.Is(err, fs.ErrNotExist) {
		return j[n].remove, nil
	}
	return !j[n].remove, err
}
