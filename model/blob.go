package model

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"strconv"
)

// A Hash is the name that git gives to a file or a folder.
type Hash [sha1.Size]byte

// String returns the hash in hexadecimal.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

func hashObject(kind string, content []byte) (h Hash) {
	var buf [32]byte
	header := strconv.AppendInt(append(append(buf[:0], kind...), ' '), int64(len(content)), 10)
	digest := sha1.New()
	digest.Write(append(header, 0))
	digest.Write(content)
	digest.Sum(h[:0])
	return h
}

// A Blob is the content of a file.
type Blob struct {
	Hash Hash

	// The content is base.data[:head] + data + the last tail bytes of base.data.
	head, tail int32
	base       *Blob
	data       []byte
	load       func(buf []byte) ([]byte, error) // appends
}

// NewBlob returns a blob that holds data, which must not change afterwards.
func NewBlob(data []byte) *Blob { return &Blob{Hash: hashObject("blob", data), data: data} }

// NewBlobLike returns a blob with a copy of data. It shares memory with like
// where the two begin and end the same, which is what keeps a fleet with a
// variant for each cluster small. like may be nil.
func NewBlobLike(like *Blob, data []byte) *Blob {
	if like == nil || like.base != nil || like.load != nil {
		return NewBlob(bytes.Clone(data))
	}
	const step = 16 // coarse steps compare much faster than single bytes
	old := like.data
	head := 0
	tail := 0
	limit := min(len(old), len(data))
	for head+step <= limit && [step]byte(old[head:]) == [step]byte(data[head:]) {
		head += step
	}
	for head+tail+step <= limit && [step]byte(old[len(old)-tail-step:]) == [step]byte(data[len(data)-tail-step:]) {
		tail += step
	}
	return &Blob{
		Hash: hashObject("blob", data),
		head: int32(head), tail: int32(tail), base: like,
		data: bytes.Clone(data[head : len(data)-tail]),
	}
}

// LazyBlob returns a blob whose content is loaded each time it is asked for.
// load must be safe for concurrent use.
func LazyBlob(hash Hash, load func() ([]byte, error)) *Blob {
	return &Blob{Hash: hash, load: func(buf []byte) ([]byte, error) {
		data, err := load()
		return append(buf, data...), err
	}}
}

// RemadeBlob returns a blob whose content write appends, now and each time it is asked
// for. That spares a large fleet the memory for the files of which each cluster has its own.
func RemadeBlob(write func(buf []byte) []byte) *Blob {
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	*buf = write((*buf)[:0])
	return &Blob{Hash: hashObject("blob", *buf), load: func(buf []byte) ([]byte, error) { return write(buf), nil }}
}

// Append appends the content to buf. Only a lazy blob can fail.
func (b *Blob) Append(buf []byte) ([]byte, error) {
	switch {
	case b.load != nil:
		return b.load(buf)
	case b.base != nil:
		old := b.base.data
		return append(append(append(buf, old[:b.head]...), b.data...), old[len(old)-int(b.tail):]...), nil
	default:
		return append(buf, b.data...), nil
	}
}

// Bytes returns a copy of the content.
func (b *Blob) Bytes() ([]byte, error) { return b.Append(nil) }
