package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// maxSize bounds the cache. Each bucket is held to its share, so that a run
	// need list only those that it added to.
	maxSize = 512 << 20
	buckets = 16
	// blockSize is about what a file takes on disk beyond its content.
	blockSize = 4 << 10

	// An entry's modification time is when it was last used, give or take touchEvery.
	touchEvery = time.Hour
	keepUnused = 14 * 24 * time.Hour

	// A partial file is being written, or was left by a run that was killed.
	partialPrefix = "partial-"
	keepPartial   = time.Hour
)

// Close brings the cache back within its bounds, by dropping the entries that
// were used longest ago.
func (s *Store) Close() {
	if s == nil {
		return
	}
	for bucket := range s.written.Range {
		trim(bucket.(string), s.bucketLimit)
	}
}

func trim(bucket string, limit int64) {
	entries, _ := os.ReadDir(bucket) // what cannot be listed could not be written either
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, file := range files {
		keep := keepUnused
		if strings.HasPrefix(file.Name(), partialPrefix) {
			keep = keepPartial
		}
		if size+file.Size() > limit || time.Since(file.ModTime()) > keep {
			_ = os.Remove(filepath.Join(bucket, file.Name())) // another run may have been first
			continue
		}
		size += file.Size() + blockSize
	}
}
