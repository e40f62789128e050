package chart

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/model"
)

// A file is one file of a chart.
type file struct {
	name string // as Helm knows it, from the top of the chart
	path string // in the repository; for one out of an archive, below that of the archive
	data []byte
}

var (
	packedSubchart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(charts/[^/]+/)*charts/[^/._][^/]*\.tgz$`) })
	definitions    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(charts/[^/]+/)*crds/.*\.(?i:ya?ml|json)$`) })
)

// mayDefine reports whether Helm installs the file as it stands, before all else.
func (f file) mayDefine() bool { return definitions().MatchString(f.name) }

// A reader gathers a chart's files as Helm's loader would, but from a repository: at
// any revision, and following no link out of it.
type reader struct {
	repo   *repo.Repo
	copies *vendored.Copies
	diags  *model.Diagnostics

	size    int64
	folders []string // the real paths of the charts that were read
	reading []string // the real paths of the charts that are being read, each a dependency of the one before
}

// maxNesting bounds the subcharts within subcharts.
const maxNesting = 32

var (
	errTooLarge = fmt.Errorf("the chart is larger than Helm's limit of %d MiB", archive.MaxDecompressedChartSize>>20)
	errTooDeep  = fmt.Errorf("its subcharts are nested more than %d deep", maxNesting)
)

// files returns those of the folder or archive at a real path, and whether its author
// has packed them. After an error it returns none.
func (r *reader) files(root string) (files []file, packed bool) {
	_, mode, err := r.repo.Resolve(root)
	w := &walk{reader: r, failed: root}
	switch {
	case err != nil:
	case mode.IsDir() && vendored.CopyOf(r.repo, root) == root:
		packed = true
		err = w.folder("", []string{root})
	case mode.IsDir():
		err = w.readRules(path.Join(root, ignore.HelmIgnore))
		if err == nil {
			err = w.folder("", []string{root})
		}
	case mode.IsRegular():
		packed = true
		var data []byte
		data, err = r.repo.Read(root)
		if err == nil {
			err = w.unpack(file{path: root, data: data})
		}
	default:
		err = repo.ErrNotFile
	}
	if err != nil {
		r.repo.Report(model.Pos{}, w.failed, err, r.diags)
		return nil, false
	}
	return w.found, packed
}

// A walk reads one folder or archive.
type walk struct {
	reader *reader
	// rules are nil in a vendored copy. Helm heeds .helmignore when it packs a chart,
	// and not in what was packed.
	rules  *ignore.Rules
	found  []file
	failed string // after an error, the path that is at fault
}

func (w *walk) readRules(p string) error {
	w.failed = p
	var data []byte
	target, _, err := w.reader.repo.Resolve(p)
	if err == nil {
		data, err = w.reader.repo.Read(target)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	w.rules, err = ignore.Parse(bytes.NewReader(data))
	w.rules.AddDefaults()
	return err
}

// folder reads the last of the real folders in above, which the chart knows as route.
func (w *walk) folder(route string, above []string) error {
	r := w.reader.repo
	dir := above[len(above)-1]
	w.failed = dir
	entries, err := r.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(route, entry.Name())
		w.failed = path.Join(dir, entry.Name())
		target, mode, err := r.Resolve(w.failed)
		switch {
		case w.ignores(name, mode):
			continue
		case err != nil:
		case slices.Contains(above, target):
			err = repo.ErrLinkLoop
		case mode.IsDir():
			err = w.folder(name, append(above, target))
		case mode.IsRegular():
			err = w.file(name, target)
		default:
			err = repo.ErrNotFile
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) ignores(name string, mode fs.FileMode) bool {
	if w.rules == nil {
		return path.Base(name) == vendored.FinderFile
	}
	return path.Base(name) == ".git" || w.rules.Ignore(name, typeInfo{isDir: mode.IsDir()})
}

func (w *walk) file(name, target string) error {
	data, err := w.reader.repo.Read(target)
	if err != nil {
		return err
	}
	if w.rules == nil {
		name = vendored.PackedName(name)
	}
	return w.add(file{name: name, path: target, data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
}

// add takes a file. A packed subchart becomes a folder, so that its files can be pointed at.
func (w *walk) add(f file) error {
	w.reader.size += int64(len(f.data))
	switch {
	case w.reader.size > archive.MaxDecompressedChartSize:
		return errTooLarge
	case strings.Count(f.name, "charts/") > maxNesting:
		return errTooDeep
	case packedSubchart().MatchString(f.name):
		f.name += ".unpacked" // or Helm would take the folder for an archive
		return w.unpack(f)
	}
	w.found = append(w.found, f)
	return nil
}

func (w *walk) unpack(packed file) error {
	files, err := archive.LoadArchiveFiles(bytes.NewReader(packed.data))
	if err != nil {
		return fmt.Errorf("it is neither a chart's folder nor a packed chart (%w)", err)
	}
	for _, f := range files {
		if err := w.add(file{name: path.Join(packed.name, f.Name), path: path.Join(packed.path, f.Name), data: f.Data}); err != nil {
			return err
		}
	}
	return nil
}

// typeInfo answers the one question that the rules of .helmignore ask of a file.
type typeInfo struct {
	fs.FileInfo
	isDir bool
}

func (i typeInfo) IsDir() bool { return i.isDir }
