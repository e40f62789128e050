// Package odb reads a repository's objects, loose or packed, its own or borrowed
// through alternates. go-git decodes them; this package finds them, because
// go-git's storage misses some packs and is not safe for concurrent use.
//
// It never uses the network, and a missing object is always an error.
package odb

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"

	"github.com/fleetc/fleetc/model"
)

// A Store is safe for concurrent use.
type Store struct {
	dirs  []string // the repository's own object folder, then those it borrows from
	packs atomic.Pointer[[]*packFile]
	mu    sync.Mutex // held to replace packs
}

// Open returns the store in the object folder dir.
func Open(dir string) (*Store, error) {
	s := &Store{}
	s.packs.Store(new([]*packFile))
	if err := s.addDir(dir); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Store) addDir(dir string) error {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	if slices.Contains(s.dirs, dir) {
		return nil
	}
	s.dirs = append(s.dirs, dir)
	list, err := os.ReadFile(filepath.Join(dir, "info", "alternates"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(string(list)) {
		other := strings.TrimRight(line, "\r\n")
		if other == "" || other[0] == '#' {
			continue
		}
		if unquoted, err := strconv.Unquote(other); err == nil {
			other = unquoted
		}
		if !filepath.IsAbs(other) {
			other = filepath.Join(dir, other)
		}
		if err := s.addDir(other); err != nil {
			return err
		}
	}
	return nil
}

// PackDir returns the folder where new packs belong.
func (s *Store) PackDir() string { return filepath.Join(s.dirs[0], "pack") }

// Refresh opens the packs that have appeared since it last ran.
func (s *Store) Refresh() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	packs := slices.Clone(*s.packs.Load())
	defer s.packs.Store(&packs)
	for _, dir := range s.dirs {
		files, err := os.ReadDir(filepath.Join(dir, "pack"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, file := range files {
			stem, isIndex := strings.CutSuffix(filepath.Join(dir, "pack", file.Name()), ".idx")
			if !isIndex || slices.ContainsFunc(packs, func(p *packFile) bool { return p.stem == stem }) {
				continue
			}
			if p, err := openPack(stem); err == nil {
				packs = append(packs, p)
			} else if !errors.Is(err, fs.ErrNotExist) { // else git is repacking
				return err
			}
		}
	}
	return nil
}

// Close closes the open packs.
func (s *Store) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range *s.packs.Swap(new([]*packFile)) {
		err = errors.Join(err, p.file.Close())
	}
	return err
}

// Packed reports whether an object is in a pack that Refresh has seen.
func (s *Store) Packed(hash model.Hash) bool {
	p, _ := s.find(hash)
	return p != nil
}

func (s *Store) find(hash model.Hash) (*packFile, int64) {
	for _, p := range *s.packs.Load() {
		if offset, ok := p.index.Find(hash); ok {
			return p, offset
		}
	}
	return nil, 0
}

type object struct {
	kind plumbing.ObjectType
	data []byte
}

// ErrMissing is the error for an object that the repository lacks.
var ErrMissing = errors.New("it is not in this clone, which is partial or damaged; " +
	"pass --fetch, or run git fetch --refetch --no-filter")

// Read returns the content of an object, which must be of the given kind. The
// error never matches fs.ErrNotExist, which callers would take for an absent file.
func (s *Store) Read(hash model.Hash, kind plumbing.ObjectType) ([]byte, error) {
	o, err := s.read(hash)
	if errors.Is(err, ErrMissing) {
		err = s.Refresh()
		if err == nil {
			o, err = s.read(hash)
		}
	}
	if errors.Is(err, ErrMissing) {
		return nil, fmt.Errorf("cannot read git %s %s: %w", kind, hash, ErrMissing)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read git %s %s: %s", kind, hash, err.Error())
	}
	if o.kind != kind {
		return nil, fmt.Errorf("git object %s is a %s, not a %s", hash, o.kind, kind)
	}
	return o.data, nil
}

func (s *Store) read(hash model.Hash) (object, error) {
	if p, offset := s.find(hash); p != nil {
		return p.read(offset, 0)
	}
	name := hash.String()
	for _, dir := range s.dirs {
		if o, err := readLoose(filepath.Join(dir, name[:2], name[2:])); !errors.Is(err, fs.ErrNotExist) {
			return o, err
		}
	}
	return object{}, ErrMissing
}

func readLoose(path string) (o object, err error) {
	file, err := os.Open(path)
	if err != nil {
		return o, err
	}
	defer file.Close()
	r, err := objfile.NewReader(file)
	if err != nil {
		return o, err
	}
	defer r.Close()
	o.kind, _, err = r.Header()
	if err == nil {
		o.data, err = io.ReadAll(r)
	}
	return o, err
}
