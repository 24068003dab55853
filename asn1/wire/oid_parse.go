package wire

import (
	"math/big"
	"strconv"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// textPerOctet is the most that one octet of an identifier adds to its text: three digits and a dot.
const textPerOctet = 4

// parseOID returns the dotted form of the contents octets in data. It is the inverse of appendOID.
//
// It allocates for the longest possible text, writes each arc followed by a dot, and gives back
// what it did not use.
func parseOID(m *Memory, data []byte, relative bool) (asn1.OID, *mismatch) {
	if len(data) == 0 || data[len(data)-1] >= 0x80 {
		return "", &mismatch{"whole arcs of an identifier", "one that is empty or cut short"}
	}
	capacity := textPerOctet*len(data) + len("2.")
	if !m.Affords(capacity, 1) {
		return "", memoryExceeded
	}
	text := m.Cut(uintptr(capacity))
	if text == nil {
		text = m.Plain(uintptr(capacity))
	}

	size := 0 // of the text so far
	at := 0   // in data
	if first := data[0]; !relative && first < 0x80 {
		// The first octet has two arcs (X.690 8.19.4).
		top := min(first/40, 2)
		*(*[2]byte)(text) = [2]byte{'0' + top, '.'}
		size = putSmallArc(text, 2, uint64(first-40*top))
		at = 1
	}

	// Most arcs take one octet. This loop makes no call, so its variables stay in registers.
	for ; at < len(data) && data[at] < 0x80; at++ {
		size = putSmallArc(text, size, uint64(data[at]))
	}
	if at < len(data) {
		var bad *mismatch
		size, bad = putArcs(m, octetsAt(text, capacity), size, data[at:], at == 0 && !relative)
		if bad != nil {
			return "", bad
		}
	}

	dotted := m.shrink(octetsAt(text, capacity), size)
	return asn1.OID(asString(dotted[:size-1])), nil // without the last dot
}

// putArcs writes the arcs in data after the first size octets of buf, and returns the new size.
// They may have any length.
//
// If isFirst is set, data starts with the number that holds the first two arcs, and that takes
// several octets. So it is at least 128, and the first arc is 2.
func putArcs(m *Memory, buf []byte, size int, data []byte, isFirst bool) (int, *mismatch) {
	offset := uint64(0)
	if isFirst {
		offset = 80
		size = copy(buf, "2.")
	}
	for ; len(data) > 0; offset = 0 {
		if data[0] < 0x80 {
			size = putSmallArc(unsafe.Pointer(&buf[0]), size, uint64(data[0]))
			data = data[1:]
			continue
		}

		octets := 1
		arc := uint64(data[0] & 0x7f)
		for ; data[octets-1] >= 0x80; octets++ {
			arc = arc<<7 | uint64(data[octets]&0x7f)
		}
		const mostInAWord = 9 // octets of seven bits that fit a uint64
		switch {
		case data[0] == 0x80 || octets > maxArc:
			return 0, &mismatch{"an arc in its shortest form, of at most " + plural(maxArc, "octet"), "a longer one"}
		case octets <= mostInAWord && arc-offset < smallArcCount:
			size = putSmallArc(unsafe.Pointer(&buf[0]), size, arc-offset)
		case octets <= mostInAWord:
			size = putWordArc(buf, size, arc-offset)
		default:
			isAffordable := m.chargeArithmetic(octets)
			if !isAffordable {
				return 0, memoryExceeded
			}
			size += copy(buf[size:], largeArc(data[:octets], offset)+".")
		}
		data = data[octets:]
	}
	return size, nil
}

// smallArcCount is the number of arcs whose digits and dot fit four octets.
const smallArcCount = 1000

// smallArcs has the digits and the dot of each such arc, padded with zeros. Their lengths are in
// smallArcSizes. The zeros matter, because the memory that parseOID gives back must be zero.
var smallArcs, smallArcSizes = func() (arcs [smallArcCount][textPerOctet]byte, sizes [smallArcCount]uint8) {
	for i := range arcs {
		sizes[i] = uint8(copy(arcs[i][:], strconv.Itoa(i)+"."))
	}
	return arcs, sizes
}()

// putSmallArc writes an arc and its dot after the first size octets of text, and returns the new
// size. It always stores four octets.
func putSmallArc(text unsafe.Pointer, size int, arc uint64) int {
	*(*[textPerOctet]byte)(unsafe.Add(text, size)) = smallArcs[arc]
	return size + int(smallArcSizes[arc])
}

// putWordArc is like putSmallArc, for a larger arc that fits a uint64. It takes a third of the time
// that strconv does.
func putWordArc(buf []byte, size int, arc uint64) int {
	high, low := arc/smallArcCount, arc%smallArcCount
	if high < smallArcCount {
		size = putSmallArc(unsafe.Pointer(&buf[0]), size, high)
	} else {
		size = putWordArc(buf, size, high)
	}
	// The last three digits go over the dot.
	*(*[4]byte)(buf[size-1:]) = [4]byte{'0' + byte(low/100), '0' + byte(low/10%10), '0' + byte(low%10), '.'}
	return size + 3
}

// largeArc returns in decimal the arc whose octets are data, minus offset.
func largeArc(data []byte, offset uint64) string {
	// The seven bits of each octet are packed from the last on.
	packed := make([]byte, len(data))
	for i := range data {
		bit := 7 * i
		at := len(packed) - 1 - bit/8
		group := uint16(data[len(data)-1-i]&0x7f) << (bit % 8)
		packed[at] |= byte(group)
		if group > 0xff {
			packed[at-1] |= byte(group >> 8)
		}
	}
	arc := new(big.Int).SetBytes(packed)
	return arc.Sub(arc, new(big.Int).SetUint64(offset)).String()
}
