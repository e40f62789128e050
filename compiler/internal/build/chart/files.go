package chart

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
)

// A fileReader gathers a chart's files as Helm's loader would, but from a
// repository: at any revision, and following no link out of it.
type fileReader struct {
	repo  *repo.Repo
	diags *model.Diagnostics

	rules *ignore.Rules
	files []archive.BufferedFile
	size  int64
}

var errTooLarge = fmt.Errorf("the chart is larger than Helm's limit of %d MiB", archive.MaxDecompressedChartSize>>20)

// read takes the folder or archive at a real path, and reports whether it could.
func (r *fileReader) read(root string) bool {
	_, mode, err := r.repo.Resolve(root)
	failed := root
	switch {
	case err != nil:
	case mode.IsDir():
		failed = path.Join(root, ignore.HelmIgnore)
		err = r.readRules(failed)
		if err == nil {
			failed, err = r.folder("", []string{root})
		}
	case mode.IsRegular():
		err = r.archive(root)
	default:
		err = repo.ErrNotFile
	}
	if err != nil {
		r.repo.Report(model.Pos{}, failed, err, r.diags)
	}
	return err == nil
}

func (r *fileReader) archive(file string) error {
	data, err := r.repo.Read(file)
	if err != nil {
		return err
	}
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("it is neither a chart's folder nor a packed chart (%w)", err)
	}
	for _, f := range files {
		r.files = append(r.files, archive.BufferedFile{Name: f.Name, Data: f.Data})
	}
	return nil
}

func (r *fileReader) readRules(file string) error {
	var data []byte
	target, _, err := r.repo.Resolve(file)
	if err == nil {
		data, err = r.repo.Read(target)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	r.rules, err = ignore.Parse(bytes.NewReader(data))
	r.rules.AddDefaults()
	return err
}

// folder reads the last of the real folders in above, which the chart knows as
// route. With an error it returns the path that is at fault.
func (r *fileReader) folder(route string, above []string) (string, error) {
	dir := above[len(above)-1]
	entries, err := r.repo.ReadDir(dir)
	if err != nil {
		return dir, err
	}
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		name := path.Join(route, entry.Name())
		p := path.Join(dir, entry.Name())
		target, mode, err := r.repo.Resolve(p)
		switch {
		case r.rules.Ignore(name, typeInfo{isDir: mode.IsDir()}):
			continue
		case err != nil:
		case slices.Contains(above, target):
			err = repo.ErrLinkLoop
		case mode.IsDir():
			p, err = r.folder(name, append(above, target))
		case mode.IsRegular():
			err = r.file(name, target)
		default:
			err = repo.ErrNotFile
		}
		if err != nil {
			return p, err
		}
	}
	return "", nil
}

func (r *fileReader) file(name, target string) error {
	data, err := r.repo.Read(target)
	if err != nil {
		return err
	}
	r.size += int64(len(data))
	if r.size > archive.MaxDecompressedChartSize {
		return errTooLarge
	}
	r.files = append(r.files, archive.BufferedFile{Name: name, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
	return nil
}

// typeInfo answers the one question that the rules of .helmignore ask of a file.
type typeInfo struct {
	fs.FileInfo
	isDir bool
}

func (i typeInfo) IsDir() bool { return i.isDir }
