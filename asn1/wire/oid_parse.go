package wire

import (
	"math/big"
	"strconv"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// textPerOctet is the most that one octet of an identifier adds to its text: three digits and a dot.
const textPerOctet = 4

// parseOID is the inverse of appendOID.
func parseOID(m *Memory, data []byte, relative bool) (asn1.OID, *mismatch) {
	if len(data) == 0 || data[len(data)-1] >= 0x80 {
		return "", &mismatch{"whole arcs of an identifier", "one that is empty or cut short"}
	}
	room := textPerOctet*len(data) + len("2.")
	if !m.Affords(room, 1) {
		return "", unaffordable
	}
	text := m.Cut(uintptr(room))
	if text == nil {
		text = m.Plain(uintptr(room))
	}
	size, at := 0, 0
	if first := data[0]; !relative && first < 0x80 {
		// The first octet has two arcs (X.690 8.19.4).
		top := min(first/40, 2)
		*(*[2]byte)(text) = [2]byte{'0' + top, '.'}
		size = putSmallArc(text, 2, uint64(first-40*top))
		at = 1
	}
	// Most identifiers have only arcs of one octet, and a loop without a call keeps all in registers.
	for ; at < len(data) && data[at] < 0x80; at++ {
		size = putSmallArc(text, size, uint64(data[at]))
	}
	if at < len(data) {
		var bad *mismatch
		size, bad = putArcs(m, octetsAt(text, room), size, data[at:], at == 0 && !relative)
		if bad != nil {
			return "", bad
		}
	}
	return asn1.OID(asString(m.shrink(octetsAt(text, room), size)[:size-1])), nil
}

// putArcs writes whole arcs of any length after the first size octets of room, and returns the new size.
// An identifier's first stands for two, and if it takes several octets the first of those is 2.
func putArcs(m *Memory, room []byte, size int, data []byte, isFirst bool) (int, *mismatch) {
	offset := uint64(0)
	if isFirst {
		offset = 80
		size = copy(room, "2.")
	}
	for ; len(data) > 0; offset = 0 {
		if data[0] < 0x80 {
			size = putSmallArc(unsafe.Pointer(&room[0]), size, uint64(data[0]))
			data = data[1:]
			continue
		}
		octets, arc := 1, uint64(data[0]&0x7f)
		for ; data[octets-1] >= 0x80; octets++ {
			arc = arc<<7 | uint64(data[octets]&0x7f)
		}
		const mostInAWord = 9
		switch {
		case data[0] == 0x80 || octets > maxArc:
			return 0, &mismatch{"an arc in its shortest form, of at most " + count(maxArc, "octet"), "a longer one"}
		case octets <= mostInAWord && arc-offset < smallArcCount:
			size = putSmallArc(unsafe.Pointer(&room[0]), size, arc-offset)
		case octets <= mostInAWord:
			size = putWordArc(room, size, arc-offset)
		case m.chargeArithmetic(octets):
			size += copy(room[size:], largeArc(data[:octets], offset)+".")
		default:
			return 0, unaffordable
		}
		data = data[octets:]
	}
	return size, nil
}

const smallArcCount = 1000

// smallArcs has the digits and the dot of each arc that fits four octets so, padded with zeros.
var smallArcs, smallArcSizes = func() (arcs [smallArcCount][textPerOctet]byte, sizes [smallArcCount]uint8) {
	for i := range arcs {
		sizes[i] = uint8(copy(arcs[i][:], strconv.Itoa(i)+"."))
	}
	return arcs, sizes
}()

// putSmallArc writes an arc and its dot after the first size octets of text, and returns the new size.
// There must be room for four more.
func putSmallArc(text unsafe.Pointer, size int, arc uint64) int {
	*(*[textPerOctet]byte)(unsafe.Add(text, size)) = smallArcs[arc]
	return size + int(smallArcSizes[arc])
}

// putWordArc is putSmallArc for an arc that is not small. It takes a third of the time that strconv does.
func putWordArc(room []byte, size int, arc uint64) int {
	high, low := arc/smallArcCount, arc%smallArcCount
	if high < smallArcCount {
		size = putSmallArc(unsafe.Pointer(&room[0]), size, high)
	} else {
		size = putWordArc(room, size, high)
	}
	// The last three digits go over the dot.
	*(*[4]byte)(room[size-1:]) = [4]byte{'0' + byte(low/100), '0' + byte(low/10%10), '0' + byte(low%10), '.'}
	return size + 3
}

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
