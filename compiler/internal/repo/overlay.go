package repo

import (
	"cmp"
	"io/fs"
	"slices"
	"testing/fstest"
)

// With returns a view of r that has data at a real path, whatever is there. Its folder must exist.
func (r *Repo) With(file string, data []byte) *Repo {
	view := *r
	view.fsys = overlay{r.fsys, fstest.MapFS{file: {Data: data}}}
	view.seen = &seen{read: r.seen.read}
	return &view
}

// An overlay is a tree of files, with some more in folders that it has.
type overlay struct {
	below fs.FS
	files fstest.MapFS
}

func (o overlay) layer(name string) fs.FS {
	if o.files[name] != nil {
		return o.files
	}
	return o.below
}

func (o overlay) Open(name string) (fs.File, error)      { return o.layer(name).Open(name) }
func (o overlay) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(o.layer(name), name) }
func (o overlay) ReadLink(name string) (string, error)   { return fs.ReadLink(o.layer(name), name) }

func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(o.below, name)
	added, _ := o.files.ReadDir(name) // most folders have none
	entries = slices.Concat(entries, added)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), err
}
