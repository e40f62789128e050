// Package pack writes git objects into a pack and its index, on all cores and in
// one pass, and searches pack indexes. The formats are those of gitformat-pack(5).
//
// It does not hunt for similar objects as git does: the caller knows which belong
// together, and hands them over in families.
package pack

import (
	"bufio"
	"context"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// An Object is a git object whose content is made when it is written.
type Object interface {
	Hash() model.Hash
	Kind() plumbing.ObjectType
	// Append appends the content to buf.
	Append(buf []byte) ([]byte, error)
}

// runLength is how many objects of a family make one piece of work, and so share
// a base at most.
const runLength = 256

// Write stores the objects, which must all differ, as one pack in the folder
// dir. The pack appears complete and synced, or not at all. progress may be nil.
func Write(ctx context.Context, dir string, families [][]Object, progress func(done, total int)) error {
	var runs [][]Object
	total := 0
	for _, family := range families {
		runs = slices.AppendSeq(runs, slices.Chunk(family, runLength))
		total += len(family)
	}
	if total == 0 {
		return nil
	}
	// Git's own prefixes, so that git gc clears up after a process that is killed.
	packFile, err := createTemp(dir, "tmp_pack_")
	if err != nil {
		return err
	}
	defer discard(packFile)
	indexFile, err := createTemp(dir, "tmp_idx_")
	if err != nil {
		return err
	}
	defer discard(indexFile)

	records, sum, err := writeEntries(ctx, packFile, runs, total, progress)
	if err != nil {
		return err
	}
	var both errgroup.Group
	both.Go(func() error { return seal(packFile) })
	both.Go(func() error { return errors.Join(writeIndex(indexFile, records, sum), seal(indexFile)) })
	if err := both.Wait(); err != nil {
		return err
	}
	// Readers find a pack by its index, so that goes last.
	name := filepath.Join(dir, fmt.Sprintf("pack-%x", sum))
	if err := os.Rename(packFile.Name(), name+".pack"); err != nil {
		return err
	}
	return os.Rename(indexFile.Name(), name+".idx")
}

func writeEntries(
	ctx context.Context, to io.Writer, runs [][]Object, total int, progress func(done, total int),
) (records []record, sum []byte, err error) {
	header := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(total))
	w := newSummedWriter(to)
	w.put(header)

	var mu sync.Mutex
	offset := int64(len(header))
	records = make([]record, 0, total)
	count := parallel.Counter(total, progress)
	err = parallel.Try(ctx, len(runs), func(e *encoder, i int) error {
		if err := e.encode(runs[i]); err != nil {
			return err
		}
		count(len(runs[i]))
		mu.Lock()
		defer mu.Unlock()
		for _, r := range e.records {
			r.offset += offset
			records = append(records, r)
		}
		offset += int64(e.out.Len())
		_, err := w.buffer.Write(e.out.Bytes())
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	sum, err = w.finish()
	return records, sum, err
}

// A summedWriter writes a file that ends in the SHA-1 of all that came before.
type summedWriter struct {
	buffer *bufio.Writer
	file   io.Writer
	digest hash.Hash
}

func newSummedWriter(file io.Writer) summedWriter {
	digest := sha1.New()
	return summedWriter{bufio.NewWriterSize(io.MultiWriter(file, digest), 128<<10), file, digest}
}

// put leaves any error for finish to report.
func (w summedWriter) put(data []byte) { _, _ = w.buffer.Write(data) }

func (w summedWriter) finish() (sum []byte, err error) {
	if err := w.buffer.Flush(); err != nil {
		return nil, err
	}
	sum = w.digest.Sum(nil)
	_, err = w.file.Write(sum)
	return sum, err
}

func createTemp(dir, prefix string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, prefix)
}

// seal syncs the file, as git does: after a power cut, a branch must not point
// into a pack that never reached the disk.
func seal(file *os.File) error { return errors.Join(file.Chmod(0o444), file.Sync(), file.Close()) }

// discard does nothing to a file that was sealed and renamed.
func discard(file *os.File) {
	file.Close()
	os.Remove(file.Name())
}
