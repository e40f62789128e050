package directory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
	"github.com/fleetc/fleetc/renderers/internal/layout"
)

// contents is what a scan finds in an output folder.
type contents struct {
	tree       *model.Tree // as it will be once the unfinished steps are taken
	unfinished journal
	strays     []string // the entries of clusters/ that are not cluster folders
}

// A node is an entry of the output. Its path differs from its place while it
// waits in staging.
type node struct {
	place string // where it belongs
	path  string // where it is; empty if a pending step removes it
	kind  fs.FileMode
}

func (n node) name() string { return path.Base(n.place) }

type scanner struct {
	folder  string
	pending map[string]map[string]node // by parent, then by place

	mu    sync.Mutex
	blobs map[model.Hash]*model.Blob
	likes map[string]*model.Blob // the first file of each name
	dirs  map[model.Hash]*model.Dir
}

func scan(ctx context.Context, folder string) (found contents, err error) {
	s := &scanner{
		folder:  folder,
		pending: map[string]map[string]node{},
		blobs:   map[model.Hash]*model.Blob{},
		likes:   map[string]*model.Blob{},
		dirs:    map[model.Hash]*model.Dir{},
	}
	if err := s.checkOwnedPaths(); err != nil {
		return contents{}, err
	}
	found.unfinished, err = readJournal(folder)
	if err != nil {
		return contents{}, err
	}
	if err := s.foresee(found.unfinished); err != nil {
		return contents{}, err
	}
	tree := &model.Tree{Location: location(folder)}
	lock, err := s.top(ctx, ".", func(n node) bool { return n.place == model.LockFile })
	if err != nil {
		return contents{}, err
	}
	entry, _ := lock.Find(model.LockFile) // only a lazy folder can fail
	tree.Lock = entry.Blob
	tree.State, err = s.top(ctx, model.StateDir, func(n node) bool { return !reserved(n.name()) })
	if err != nil {
		return contents{}, err
	}
	found.tree = tree
	tree.Clusters, found.strays, err = s.clusters(ctx, model.ClustersDir)
	if err != nil {
		return contents{}, err
	}
	tree.Units, err = s.units(ctx, tree.Lock)
	if err != nil {
		return contents{}, err
	}
	return found, nil
}

// clusters reads the cluster folders in a top folder, and names its other entries.
func (s *scanner) clusters(ctx context.Context, top string) (folders *model.Dir, strays []string, err error) {
	folders, err = s.top(ctx, top, func(n node) bool {
		isCluster := layout.IsCluster(n.name(), n.kind.IsDir())
		if !isCluster {
			strays = append(strays, n.name())
		}
		return isCluster
	})
	return folders, strays, err
}

// units reads units/ if the lock says that it is fleetc's.
func (s *scanner) units(ctx context.Context, lock *model.Blob) (*model.Dir, error) {
	owns, _ := model.OwnsUnits(lock) // only a lazy blob can fail
	if !owns {
		if s.pending[model.UnitsDir] != nil && !s.ownedUnits() {
			return nil, fmt.Errorf(
				"%s would change a %s/ that fleetc did not write; delete the file and render with --overwrite",
				filepath.Join(s.folder, journalPath), model.UnitsDir)
		}
		return nil, nil
	}
	if err := s.expect(model.UnitsDir, fs.ModeDir); err != nil {
		return nil, err
	}
	folders, _, err := s.clusters(ctx, model.UnitsDir)
	return folders, err
}

// ownedUnits reports whether the lock that an unfinished write is about to replace
// has units.
func (s *scanner) ownedUnits() bool {
	text, err := os.ReadFile(filepath.Join(s.folder, model.LockFile))
	owned, _ := model.OwnsUnits(model.NewBlob(text)) // only a lazy blob can fail
	return err == nil && owned
}

func (s *scanner) lstat(path string) (fs.FileInfo, error) {
	return os.Lstat(filepath.Join(s.folder, path))
}

// checkOwnedPaths refuses, above all, links: they would lead writes elsewhere.
func (s *scanner) checkOwnedPaths() error {
	for _, owned := range []node{
		{path: model.LockFile}, {path: model.ClustersDir, kind: fs.ModeDir}, {path: model.StateDir, kind: fs.ModeDir},
		{path: journalPath}, {path: stagingPath, kind: fs.ModeDir},
	} {
		if err := s.expect(owned.path, owned.kind); err != nil {
			return err
		}
	}
	return nil
}

// expect fails if path exists and is of another kind.
func (s *scanner) expect(path string, kind fs.FileMode) error {
	info, err := s.lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && info.Mode().Type() != kind {
		return fmt.Errorf("%s is %s, where fleetc keeps %s; move it away, or choose another output folder",
			filepath.Join(s.folder, path), describe(info.Mode().Type()), describe(kind))
	}
	return err
}

func describe(kind fs.FileMode) string {
	switch kind {
	case 0:
		return "a file"
	case fs.ModeDir:
		return "a folder"
	case fs.ModeSymlink:
		return "a symbolic link"
	default:
		return "a special file"
	}
}

// foresee makes the scan see the folder as it will be after the steps.
func (s *scanner) foresee(steps journal) error {
	for i, step := range steps {
		pending, err := steps.pending(i, s.lstat)
		if err != nil {
			return err
		}
		if !pending {
			continue
		}
		parent := path.Dir(step.path)
		for above := parent; above != "." && s.pending[above] == nil; above = path.Dir(above) {
			if err := s.expect(above, fs.ModeDir); err != nil {
				return err
			}
			s.pending[above] = map[string]node{}
		}
		n := node{place: step.path}
		if !step.remove {
			info, err := s.lstat(stagedPath(i))
			if err != nil {
				return err
			}
			n.path = stagedPath(i)
			n.kind = info.Mode().Type()
		}
		if s.pending[parent] == nil {
			s.pending[parent] = map[string]node{}
		}
		s.pending[parent][n.place] = n
	}
	return nil
}

func (s *scanner) list(dir node) ([]node, error) {
	entries, err := os.ReadDir(filepath.Join(s.folder, dir.path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	pending := s.pending[dir.place]
	nodes := make([]node, 0, len(entries))
	for _, e := range entries {
		n := node{place: path.Join(dir.place, e.Name()), path: dir.path + "/" + e.Name(), kind: e.Type()}
		if _, replaced := pending[n.place]; !replaced {
			nodes = append(nodes, n)
		}
	}
	for _, n := range pending {
		if n.path != "" {
			nodes = append(nodes, n)
		}
	}
	return nodes, nil
}

// top reads the wanted entries of a top folder, on all cores.
func (s *scanner) top(ctx context.Context, name string, wanted func(node) bool) (*model.Dir, error) {
	nodes, err := s.list(node{place: name, path: name})
	if err != nil {
		return nil, err
	}
	nodes = slices.DeleteFunc(nodes, func(n node) bool { return !wanted(n) })
	entries := make([]model.Entry, len(nodes))
	err = parallel.Try(ctx, len(nodes), func(buf *bytes.Buffer, i int) (err error) {
		entries[i], err = s.entry(nodes[i], buf)
		return err
	})
	return s.dir(entries), err
}

func (s *scanner) entry(n node, buf *bytes.Buffer) (model.Entry, error) {
	e := model.Entry{Name: n.name()}
	if !n.kind.IsDir() {
		err := s.read(n, buf)
		e.Blob = s.blob(e.Name, withLineFeeds(buf.Bytes()))
		return e, err
	}
	nodes, err := s.list(n)
	entries := make([]model.Entry, len(nodes))
	for i := 0; i < len(nodes) && err == nil; i++ {
		entries[i], err = s.entry(nodes[i], buf)
	}
	e.Dir = s.dir(entries)
	return e, err
}

func (s *scanner) read(n node, buf *bytes.Buffer) error {
	buf.Reset()
	name := filepath.Join(s.folder, n.path)
	switch n.kind {
	case fs.ModeSymlink:
		target, err := os.Readlink(name)
		buf.WriteString(target)
		return err
	case 0, fs.ModeIrregular: // Windows calls files irregular that a cloud drive manages
		file, err := os.OpenFile(name, os.O_RDONLY|noPolling, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = buf.ReadFrom(file)
		return err
	default:
		buf.WriteString(describe(n.kind)) // opening a pipe could block for ever
		return nil
	}
}

// withLineFeeds undoes core.autocrlf. fleetc never writes a carriage return.
func withLineFeeds(data []byte) []byte {
	if bytes.IndexByte(data, '\r') < 0 {
		return data // and spares the copy
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

// noPolling means nothing for a regular file, but saves package os four system
// calls in which it would set and clear the flag.
const noPolling = syscall.O_NONBLOCK

// blob returns the one blob with this content.
func (s *scanner) blob(name string, data []byte) *model.Blob {
	hash := model.NewBlob(data).Hash
	s.mu.Lock()
	defer s.mu.Unlock()
	blob := s.blobs[hash]
	if blob == nil {
		blob = model.NewBlobLike(s.likes[name], data)
		s.blobs[hash] = blob
		if s.likes[name] == nil {
			s.likes[name] = blob
		}
	}
	return blob
}

// dir returns the one folder with these entries. As in git, a folder without
// files does not exist.
func (s *scanner) dir(entries []model.Entry) *model.Dir {
	entries = slices.DeleteFunc(entries, func(e model.Entry) bool { return e.Blob == nil && e.Dir == nil })
	if len(entries) == 0 {
		return nil
	}
	dir := model.NewDir(entries)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dirs[dir.Hash] == nil {
		s.dirs[dir.Hash] = dir
	}
	return s.dirs[dir.Hash]
}
