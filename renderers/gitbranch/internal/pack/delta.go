package pack

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

const (
	window    = 16      // how many bytes a place in the base is looked up by
	minCopy   = 8       // a shorter match is cheaper to insert
	maxCopy   = 0xffff  // the longest copy that every reader takes
	maxInsert = 0x7f    // the longest insertion that the format has
	maxPlaces = 1 << 16 // a longer base is indexed at intervals
)

// A differ encodes objects as git deltas of one base. It indexes the base once,
// so that each of its many siblings costs little more than a comparison.
type differ struct {
	base   []byte
	places []uint32 // where in base a window with this hash begins; empty until needed
	shift  int
}

func (d *differ) reset(base []byte) {
	d.base = append(d.base[:0], base...)
	d.places = d.places[:0]
}

func (d *differ) index() {
	size := bits.Len(uint(min(len(d.base), maxPlaces)))
	d.shift = 64 - size
	d.places = append(d.places, make([]uint32, 1<<size)...)
	// Backwards, so that the first of equal windows wins: it can match the most.
	stride := 1 + len(d.base)/maxPlaces
	for at := len(d.base) - window; at >= 0; at -= stride {
		d.places[d.hash(d.base[at:])] = uint32(at)
	}
}

func (d *differ) hash(data []byte) uint64 {
	const odd1, odd2 = 0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f
	return (binary.LittleEndian.Uint64(data)*odd1 + binary.LittleEndian.Uint64(data[8:])*odd2) >> d.shift
}

// appendDelta appends to out the instructions that make target from the base.
func (d *differ) appendDelta(out, target []byte) []byte {
	if len(d.places) == 0 {
		d.index()
	}
	out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(len(d.base))), uint64(len(target)))
	done := 0  // target[:done] is encoded
	drift := 0 // the last copy came from this many bytes further on in the base
	for at := 0; at+minCopy <= len(target); {
		inStep := at + drift
		if at == done && done > 0 {
			at, inStep = d.pastValue(target, at, inStep)
		}
		from, length := d.match(target[at:], inStep)
		if length < minCopy {
			at++
			continue
		}
		for at > done && from > 0 && target[at-1] == d.base[from-1] {
			at--
			from--
			length++
		}
		out = appendCopy(appendInsert(out, target[done:at]), from, length)
		drift = from - at
		at += length
		done = at
	}
	return appendInsert(out, target[done:])
}

// match finds the start of rest in the base. Siblings mostly differ by values of
// equal length, so it looks first at the place that is in step with the last copy.
func (d *differ) match(rest []byte, inStep int) (from, length int) {
	if inStep < len(d.base) {
		from = inStep
		length = commonPrefix(d.base[inStep:], rest)
	}
	if length < 2*window && len(rest) >= window {
		place := int(d.places[d.hash(rest)])
		if n := commonPrefix(d.base[place:], rest); n > length {
			return place, n
		}
	}
	return from, length
}

// pastValue takes the places where the target and the base begin to differ, and returns
// those a little further on where they agree again, or else the same two. What differs is
// mostly one short value, and this spares each of its bytes a search.
func (d *differ) pastValue(target []byte, at, inBase int) (int, int) {
	const skipped = 24
	if at+skipped+window > len(target) || inBase >= len(d.base) {
		return at, inBase
	}
	near := d.base[inBase:min(len(d.base), inBase+2*skipped+window)]
	if i := bytes.Index(near, target[at+skipped:][:window]); i >= 0 {
		return at + skipped, inBase + i
	}
	return at, inBase
}

func commonPrefix(a, b []byte) int {
	n := 0
	limit := min(len(a), len(b))
	for ; n+8 <= limit; n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func appendInsert(out, data []byte) []byte {
	for len(data) > 0 {
		n := min(len(data), maxInsert)
		out = append(out, byte(n))
		out = append(out, data[:n]...)
		data = data[n:]
	}
	return out
}

// appendCopy writes four bytes of offset and two of length, leaving out those
// that are zero. The opcode has a bit for each one that is there.
func appendCopy(out []byte, from, length int) []byte {
	for length > 0 {
		n := min(length, maxCopy)
		opcode := len(out)
		out = append(out, 0x80)
		operands := uint64(from) | uint64(n)<<32
		for bit := range 6 {
			if b := byte(operands >> (8 * bit)); b != 0 {
				out[opcode] |= 1 << bit
				out = append(out, b)
			}
		}
		from += n
		length -= n
	}
	return out
}
