package cache

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"
)

func key(i int) Sum { return NewKey("test").String(strconv.Itoa(i)).Sum() }

func TestEntryCannotPassForAnother(t *testing.T) {
	s := Open(t.TempDir())
	s.Put(key(1), []byte("one"))
	s.Put(key(2), []byte("two"))
	if data, _ := s.Get(key(1)); string(data) != "one" {
		t.Fatalf("got %q", data)
	}
	if err := os.Rename(s.path(key(1)), s.path(key(2))); err != nil {
		t.Fatal(err)
	}
	if data, ok := s.Get(key(2)); ok {
		t.Errorf("got %q", data)
	}
}

func TestCacheIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there are no modes")
	}
	s := Open(t.TempDir())
	if err := os.Mkdir(s.dir, 0o755); err != nil {
		t.Fatal(err)
	}
	s.Put(key(1), []byte("secret"))
	for _, name := range []string{s.dir, s.path(key(1))} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("others can read %s (%v)", name, err)
		}
	}
}

func TestCloseKeepsWhatWasUsedLast(t *testing.T) {
	s := Open(t.TempDir())
	s.bucketLimit = 2 * blockSize
	const entries = 100
	for i := range entries {
		s.Put(key(i), make([]byte, blockSize/2))
		if err := os.Chtimes(s.path(key(i)), time.Time{}, time.Now().Add(-2*touchEvery)); err != nil {
			t.Fatal(err)
		}
	}
	s.Get(key(7))
	s.Close()
	if left, _ := filepath.Glob(filepath.Join(s.dir, "*", "*")); len(left) > buckets {
		t.Errorf("%d of %d entries are left, where %d fit", len(left), entries, buckets)
	}
	if _, ok := s.Get(key(7)); !ok {
		t.Error("the entry that was used last is gone")
	}
}
