// Package starter writes the small repository that fleetc init gives.
package starter

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/cmd/fleetc/internal/newfiles"
)

//go:embed all:files
var embedded embed.FS

// optional are the files that the starter works without.
var optional = []string{"README.md", ".gitignore"}

// Options say what to write.
type Options struct {
	Action        Action
	OnlyWorkflows bool
}

// A Result lists files by their slash-separated paths in the folder.
type Result struct {
	Written []string
	Kept    []string // optional ones that were there already
}

// Write creates the starter in dir, or else nothing: half a starter, mixed into a
// fleet that is already there, could deliver the example to real clusters.
func Write(dir string, opts Options) (Result, error) {
	var result Result
	var files []newfiles.File
	err := fs.WalkDir(embedded, "files", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := strings.TrimPrefix(path, "files/")
		if opts.OnlyWorkflows && !strings.HasPrefix(name, ".github/") {
			return nil
		}
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil && slices.Contains(optional, name) {
			result.Kept = append(result.Kept, name)
			return nil
		}
		template, err := embedded.ReadFile(path)
		files = append(files, newfiles.File{Path: name, Data: opts.fill(template)})
		result.Written = append(result.Written, name)
		return err
	})
	if err != nil {
		return Result{}, err
	}
	return result, newfiles.Create(dir, files)
}

func (opts Options) fill(template []byte) []byte {
	return []byte(strings.ReplaceAll(string(template), placeholder, opts.Action.uses()))
}
