package emit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/read/previous"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// findHandEdits reports each folder that is not as the last render left it.
func findHandEdits(before *previous.Output, next *model.Tree, opts Options, diags *model.Diagnostics) {
	edits := editedFolders(before)
	edits = slices.DeleteFunc(edits, func(e edit) bool { return opts.Forgotten.Named(e.name) != nil })
	for i, e := range edits {
		path := e.top + "/" + e.name
		diag := diags.Errorf(before.Pos(path), "hand-edit",
			"the folder of cluster %s was changed since the last render", e.name).
			Hintf("move the change into the sources if it is wanted, then render with --overwrite")
		if opts.Preview {
			diag.Foretell()
		}
		if i == 0 {
			folders := words.Count(len(edits), "cluster folder")
			diag.Caveat = fmt.Sprintf("render will stop, since %s changed by hand", folders)
		}
		rendered, _ := next.Clusters.Find(e.name) // it is in memory
		before.Fail(listDifferences(diag, path, e.found, rendered.Dir))
	}
}

// An edit is a cluster's folder that the lock has otherwise, or not at all.
type edit struct {
	top, name string
	found     *model.Dir // nil if the folder is missing
}

func editedFolders(before *previous.Output) []edit {
	recorded := map[string]model.Hash{}
	maps.Copy(recorded, before.Lock.Former)
	for c, hash := range before.Lock.Folders {
		recorded[before.FolderName(c)] = hash
	}
	if before.Tree.Units == nil {
		return compareFolders(before, model.ClustersDir, before.Tree.Clusters, recorded)
	}
	return slices.Concat(
		compareFolders(before, model.ClustersDir, before.Tree.Clusters, nil),
		compareFolders(before, model.UnitsDir, before.Tree.Units, recorded),
	)
}

// compareFolders returns the edits in one top folder. It empties recorded as it goes.
func compareFolders(before *previous.Output, top string, dir *model.Dir, recorded map[string]model.Hash) []edit {
	var edits []edit
	found, err := dir.Entries()
	before.Fail(err)
	for _, e := range found {
		if e.Hash() != recorded[e.Name] {
			edits = append(edits, edit{top, e.Name, e.Dir})
		}
		delete(recorded, e.Name)
	}
	for name := range recorded {
		edits = append(edits, edit{top, name, nil})
	}
	slices.SortFunc(edits, func(a, b edit) int { return strings.Compare(a.name, b.name) })
	return edits
}

func listDifferences(diag *model.Diagnostic, path string, edited, rendered *model.Dir) error {
	if edited == nil {
		diag.See(model.Pos{}, "the whole folder is missing")
		return nil
	}
	var files []string
	err := edited.Changes(rendered, func(file string, _, _ *model.Blob) error {
		files = append(files, file)
		return nil
	})
	const shown = 20
	for _, file := range files[:min(shown, len(files))] {
		diag.See(model.Pos{}, "%s/%s differs from this render", path, file)
	}
	if len(files) > shown {
		diag.See(model.Pos{}, "and %s", words.Count(len(files)-shown, "more file"))
	}
	return err
}
