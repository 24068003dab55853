package wire

import (
	"math/big"
	"slices"
	"strconv"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// maxArc bounds an arc, in octets, since writing one in decimal takes more than linear time.
const maxArc = 1024

// appendOID appends the contents octets of an OBJECT IDENTIFIER or a RELATIVE-OID (X.690 8.19, 8.20).
func appendOID(b []byte, oid asn1.OID, relative bool) ([]byte, *mismatch) {
	rest := string(oid)
	offset := uint64(0) // what the first arc adds to the second (X.690 8.19.4)
	if !relative {
		if !hasSoundRoot(rest) {
			return b, notAnOID(oid)
		}
		offset = 40 * uint64(rest[0]-'0')
		rest = rest[2:]
	}
	for ; ; offset = 0 {
		if len(rest) > 1 && rest[1] == '.' && isDigit(rest[0]) {
			b = append(b, byte(offset)+rest[0]-'0')
			rest = rest[2:]
			continue
		}
		digits, arc := 0, uint64(0)
		for ; digits < len(rest) && isDigit(rest[digits]); digits++ {
			arc = 10*arc + uint64(rest[digits]-'0')
		}
		const mostInAWord = 18
		switch {
		case digits == 0 || digits > 2*maxArc || digits > 1 && rest[0] == '0':
			return b, notAnOID(oid)
		case digits > mostInAWord:
			b = appendLargeArc(b, rest[:digits], offset)
		case arc+offset < 0x80:
			b = append(b, byte(arc+offset))
		default:
			b = appendBase128(b, arc+offset)
		}
		if digits == len(rest) {
			return b, nil
		}
		if rest[digits] != '.' {
			return b, notAnOID(oid)
		}
		rest = rest[digits+1:]
	}
}

func isDigit(c byte) bool {
	return c-'0' <= 9
}

// hasSoundRoot reports whether the first arc is 0, 1 or 2, and under 0 and 1 the second is less than 40.
// It takes the second to be digits.
func hasSoundRoot(oid string) bool {
	if len(oid) < 3 || oid[1] != '.' || oid[0]-'0' > 2 {
		return false
	}
	hasOneDigit := len(oid) == 3 || oid[3] == '.'
	return oid[0] == '2' || hasOneDigit || oid[2] < '4' && (len(oid) == 4 || oid[4] == '.')
}

func notAnOID(oid asn1.OID) *mismatch {
	return &mismatch{"an identifier like 2.5.4.3", quote(string(oid))}
}

func appendLargeArc(b []byte, digits string, offset uint64) []byte {
	arc, _ := new(big.Int).SetString(digits, 10)
	arc.Add(arc, new(big.Int).SetUint64(offset))
	start := len(b)
	for more := byte(0); arc.Sign() > 0; more = 0x80 {
		b = append(b, more|byte(arc.Bits()[0])&0x7f)
		arc.Rsh(arc, 7)
	}
	slices.Reverse(b[start:])
	return b
}

// parseOID is the inverse of appendOID.
func parseOID(m *Memory, data []byte, relative bool) (asn1.OID, *mismatch) {
	if len(data) == 0 || data[len(data)-1] >= 0x80 {
		return "", &mismatch{"whole arcs of an identifier", "one that is empty or cut short"}
	}
	const textPerOctet = 4 // at most three digits and a dot
	if !m.Affords(len(data), textPerOctet) {
		return "", unaffordable
	}
	room := m.bytes(textPerOctet*len(data) + 2)
	text := unsafe.Pointer(unsafe.SliceData(room))
	size, at := 0, 0
	if first := data[0]; !relative && first < 0x80 {
		// The first octet has two arcs (X.690 8.19.4).
		top := min(first/40, 2)
		*(*[2]byte)(text) = [2]byte{'0' + top, '.'}
		size = putSmallArc(text, 2, uint(first-40*top))
		at = 1
	}
	// Most identifiers have only arcs of one octet, and a loop without a call keeps all in registers.
	for ; at < len(data) && data[at] < 0x80; at++ {
		size = putSmallArc(text, size, uint(data[at]))
	}
	if at < len(data) {
		var bad *mismatch
		size, bad = putArcs(m, room, size, data[at:], at == 0 && !relative)
		if bad != nil {
			return "", bad
		}
	}
	m.shrink(room, size)
	return asn1.OID(unsafe.String((*byte)(text), size-1)), nil
}

// putArcs writes whole arcs of any length after the first size octets of room, and returns the new size.
func putArcs(m *Memory, room []byte, size int, data []byte, isFirst bool) (int, *mismatch) {
	text := unsafe.Pointer(unsafe.SliceData(room))
	for ; len(data) > 0; isFirst = false {
		switch {
		case data[0] < 0x80:
			size = putSmallArc(text, size, uint(data[0]))
			data = data[1:]
		case !isFirst && data[0] > 0x80 && data[1] < 0x80 && twoOctetArc(data) < smallArcCount:
			size = putSmallArc(text, size, twoOctetArc(data))
			data = data[2:]
		default:
			longer, octets, bad := appendLongArc(m, room[:size], data, isFirst)
			if bad != nil {
				return 0, bad
			}
			size = len(longer)
			data = data[octets:]
		}
	}
	return size, nil
}

func twoOctetArc(data []byte) uint {
	return uint(data[0]&0x7f)<<7 | uint(data[1])
}

const smallArcCount = 1000

// smallArcs has the digits and the dot of each arc that fits four octets so, padded with zeros.
var smallArcs, smallArcSizes = func() (arcs [smallArcCount][4]byte, sizes [smallArcCount]uint8) {
	for i := range arcs {
		sizes[i] = uint8(copy(arcs[i][:], strconv.Itoa(i)+"."))
	}
	return arcs, sizes
}()

// putSmallArc writes an arc and its dot after the first size octets of text, and returns the new size.
// There must be room for four more.
func putSmallArc(text unsafe.Pointer, size int, arc uint) int {
	*(*[4]byte)(unsafe.Add(text, size)) = smallArcs[arc]
	return size + int(smallArcSizes[arc])
}

// appendLongArc appends the arc of several octets with which data begins, and its dot.
// If it is an identifier's first, it stands for two, of which the first is 2.
func appendLongArc(m *Memory, text, data []byte, isFirst bool) (_ []byte, octets int, _ *mismatch) {
	octets, arc := 1, uint64(data[0]&0x7f)
	for ; data[octets-1] >= 0x80; octets++ {
		arc = arc<<7 | uint64(data[octets]&0x7f)
	}
	if data[0] == 0x80 || octets > maxArc {
		return nil, 0, &mismatch{"an arc in its shortest form, of at most " + count(maxArc, "octet"), "a longer one"}
	}
	offset := uint64(0)
	if isFirst {
		offset = 80
		text = append(text, "2."...)
	}
	const mostInAWord = 9
	switch {
	case octets <= mostInAWord:
		text = strconv.AppendUint(text, arc-offset, 10)
	case m.chargeArithmetic(octets):
		text = append(text, largeArc(data[:octets], offset)...)
	default:
		return nil, 0, unaffordable
	}
	return append(text, '.'), octets, nil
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
