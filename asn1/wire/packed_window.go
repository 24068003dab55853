package wire

import (
	"encoding/binary"
	"unsafe"
)

// A window is the buffer that a packed reader reads, or a packed writer writes.
//
// Peek and Put move eight octets at once. So they touch memory only at positions before the
// tail, which is the buffer's last eight octets, or all of a shorter buffer. Positions are compared
// with tailStart as unsigned numbers. A failed position thus counts as past it, and touches no memory.
type window struct {
	base      unsafe.Pointer
	tailStart uint   // in bits
	tail      uint64 // a reader's copy of the tail, with its first octet at the top
}

// wordBits is how many bits one Peek or Put can move. A word has 64, but a position may be up to 7
// bits into its first octet.
const wordBits = 56

// windowOn returns a window for reading b, which must have at least eight octets.
func windowOn(b []byte) window {
	base := unsafe.Pointer(unsafe.SliceData(b))
	last := min(len(b)-8, maxInput)
	return window{base: base, tailStart: uint(8 * last), tail: loadWord(unsafe.Add(base, last))}
}

// shortWindowOn returns a window for reading fewer than eight octets. All of them are the tail.
func shortWindowOn(b []byte) window {
	return window{base: unsafe.Pointer(unsafe.SliceData(b)), tail: loadOctets(b)}
}

// loadOctets returns up to eight octets at the top of a word. From four octets on it uses two loads
// that may overlap, which saves a loop.
func loadOctets(b []byte) uint64 {
	n := len(b)
	if n >= 4 {
		return uint64(binary.BigEndian.Uint32(b))<<32 | uint64(binary.BigEndian.Uint32(b[n-4:]))<<(-8*n&63)
	}
	var w uint64
	for _, octet := range b {
		w = w<<8 | uint64(octet)
	}
	return w << (-8 * n & 63)
}

// octetAt returns the address of the octet that has bit p, which the caller knows to be there.
func (w *window) octetAt(p int) unsafe.Pointer {
	return unsafe.Add(w.base, uint(p)>>3)
}

// peek64 is like Peek, but all 64 bits of its result come from the input.
func (w *window) peek64(p int) uint64 {
	return w.Peek(p)&^0xff | w.Peek(p+56)>>56
}

// copyTo copies the n bits at p, and pads them with zeros. It stores whole words, so the target
// must extend to a multiple of eight octets. The count n must not be zero.
func (w *window) copyTo(to unsafe.Pointer, p, n int) {
	whole := (n - 1) >> 6 << 3 // the octets before the last word
	storeWord(unsafe.Add(to, whole), w.peek64(p+8*whole)&(^uint64(0)<<(-n&63)))
	switch {
	case whole == 0:
	case p&7 == 0:
		copy(octetsAt(to, whole), octetsAt(w.octetAt(p), whole))
	default:
		copyShifted(to, w.octetAt(p), whole, uint(p)&7)
	}
}

// copyShifted copies n octets that begin shift bits into the first octet of from. It thus reads one
// octet more than it writes. The count n must be at least eight.
func copyShifted(to, from unsafe.Pointer, n int, shift uint) {
	// A shifted word has only seven complete octets. So each step advances by seven, and the next
	// store overwrites the eighth. On amd64 a multiplication costs less than a shift by a variable.
	factor := uint64(1) << (shift & 7)
	i, last := 0, n-8
	for ; i < last-21; i += 28 {
		to, from := unsafe.Add(to, i), unsafe.Add(from, i)
		storeWord(to, loadWord(from)*factor)
		storeWord(unsafe.Add(to, 7), loadWord(unsafe.Add(from, 7))*factor)
		storeWord(unsafe.Add(to, 14), loadWord(unsafe.Add(from, 14))*factor)
		storeWord(unsafe.Add(to, 21), loadWord(unsafe.Add(from, 21))*factor)
	}
	for ; i < last; i += 7 {
		storeWord(unsafe.Add(to, i), loadWord(unsafe.Add(from, i))*factor)
	}

	// The last word has no store after it, so it takes its low bits from one more octet.
	ninth := uint64(*(*byte)(unsafe.Add(from, n)))
	storeWord(unsafe.Add(to, last), loadWord(unsafe.Add(from, last))*factor|ninth*factor>>8)
}
