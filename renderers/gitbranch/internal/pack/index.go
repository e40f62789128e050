package pack

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sort"

	"github.com/fleetc/fleetc/model"
)

// Version 2 of the index: a header, 256 running counts by first byte, and then
// the hashes, the CRCs, the offsets and the large offsets, as a table each.
const (
	indexHeader = "\xfftOc\x00\x00\x00\x02"
	tablesStart = len(indexHeader) + 256*4
	largeOffset = 1 << 31 // marks a position in the table of large offsets
)

// A record is what the index says about an object.
type record struct {
	hash   model.Hash
	crc    uint32
	offset int64
}

func writeIndex(to io.Writer, records []record, packSum []byte) error {
	slices.SortFunc(records, func(a, b record) int {
		if c := cmp.Compare(binary.BigEndian.Uint64(a.hash[:]), binary.BigEndian.Uint64(b.hash[:])); c != 0 {
			return c
		}
		return bytes.Compare(a.hash[:], b.hash[:])
	})
	w := newSummedWriter(to)
	put := func(n uint32) { w.put(binary.BigEndian.AppendUint32(w.buffer.AvailableBuffer(), n)) }
	w.put([]byte(indexHeader))
	for first := range 256 {
		put(uint32(sort.Search(len(records), func(i int) bool { return int(records[i].hash[0]) > first })))
	}
	for i := range records {
		w.put(records[i].hash[:])
	}
	for _, r := range records {
		put(r.crc)
	}
	var large []byte
	for _, r := range records {
		if r.offset < largeOffset {
			put(uint32(r.offset))
			continue
		}
		put(largeOffset | uint32(len(large)/8))
		large = binary.BigEndian.AppendUint64(large, uint64(r.offset))
	}
	w.put(large)
	w.put(packSum)
	_, err := w.finish()
	return err
}

// An Index finds objects in a pack. It searches the file's bytes as they are,
// where go-git's would first hash and copy them all, and takes no lock.
type Index struct {
	counts, hashes, offsets, large []byte
}

// ParseIndex returns the index in data, which it keeps.
func ParseIndex(data []byte) (*Index, error) {
	damaged := errors.New("not a complete pack index of version 2")
	if len(data) < tablesStart || string(data[:len(indexHeader)]) != indexHeader {
		return nil, damaged
	}
	x := &Index{counts: data[len(indexHeader):tablesStart]}
	for first := range 256 {
		if x.count(first) < x.count(first-1) {
			return nil, damaged
		}
	}
	n := x.count(255)
	tables := data[tablesStart:]
	if n > (len(tables)-2*sha1.Size)/(sha1.Size+8) || len(tables) < 2*sha1.Size {
		return nil, damaged
	}
	x.hashes = tables[:n*sha1.Size]
	x.offsets = tables[n*(sha1.Size+4) : n*(sha1.Size+8)]
	x.large = tables[n*(sha1.Size+8) : len(tables)-2*sha1.Size]
	return x, nil
}

// count returns how many hashes begin with a byte up to first.
func (x *Index) count(first int) int {
	if first < 0 {
		return 0
	}
	return int(binary.BigEndian.Uint32(x.counts[4*first:]))
}

// Find returns the offset of an object in the pack.
func (x *Index) Find(hash model.Hash) (offset int64, ok bool) {
	low := x.count(int(hash[0]) - 1)
	high := x.count(int(hash[0]))
	i, ok := sort.Find(high-low, func(i int) int {
		return bytes.Compare(hash[:], x.hashes[(low+i)*sha1.Size:][:sha1.Size])
	})
	if !ok {
		return 0, false
	}
	offset = int64(binary.BigEndian.Uint32(x.offsets[4*(low+i):]))
	if offset < largeOffset {
		return offset, true
	}
	if at := 8 * (offset - largeOffset); at+8 <= int64(len(x.large)) {
		return int64(binary.BigEndian.Uint64(x.large[at:])), true
	}
	return 0, false
}
