package wire

import (
	"encoding/binary"
	"unsafe"
)

// A window is the octets that a reader reads, or a writer writes.
//
// Peek and Put move eight octets at once, so they touch memory only at positions
// before the tail, which is the last eight octets, or all if there are fewer.
type window struct {
	base      unsafe.Pointer
	tailStart uint   // in bits
	tail      uint64 // a reader's copy of the tail, at the top of the word
}

// wordBits is how many bits one Peek or Put can move, at any position in an octet.
const wordBits = 56

// windowOn returns a window for reading at least eight octets.
func windowOn(b []byte) window {
	base := unsafe.Pointer(unsafe.SliceData(b))
	last := min(len(b)-8, maxInput)
	return window{base: base, tailStart: uint(8 * last), tail: loadWord(unsafe.Add(base, last))}
}

// shortWindowOn is windowOn for fewer than eight.
func shortWindowOn(b []byte) window {
	return window{base: unsafe.Pointer(unsafe.SliceData(b)), tail: loadOctets(b)}
}

// loadOctets returns up to eight octets at the top of a word. Its loads may overlap, which saves a loop.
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

// peek64 is Peek for 64 bits.
func (w *window) peek64(p int) uint64 {
	return w.Peek(p)&^0xff | w.Peek(p+56)>>56
}

// copyTo stores the n bits at p as whole words, for which there must be room. N must not be zero.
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

// copyShifted copies n octets, at least eight, that begin shift bits into the
// first octet of from. So it reads one octet more than it writes.
func copyShifted(to, from unsafe.Pointer, n int, shift uint) {
	// A shifted word has seven sound octets, and the next store replaces the eighth.
	// On amd64 a multiplication costs less than a shift by a variable.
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
	ninth := uint64(*(*byte)(unsafe.Add(from, n)))
	storeWord(unsafe.Add(to, last), loadWord(unsafe.Add(from, last))*factor|ninth*factor>>8)
}
