package wire

import (
	"math"
	"sync"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// A PackedWriter writes UPER, APER or OER. Its methods take a [Cursor], and return the cursor
// after what they wrote. It is used like this:
//
//	e.Start(rule, buf)
//	for e.Again(encode(&e, v, Cursor{})) {
//	}
//	return e.Finish("Name")
//
// Put never fails, and never grows the buffer. It drops the bits that do not fit, while the cursor
// goes on counting. Again then switches to a buffer of the right size, and asks for a second pass.
type PackedWriter struct {
	// Lenient allows a value that violates its constraint, if the rule has bits to express it.
	Lenient bool

	window
	firstError
	rule    asn1.Rule
	depth   int         // the levels of recursive types that have been entered
	dst     []byte      // the caller's buffer, which the message is appended to
	size    int         // of the whole message, in octets; set by Again
	scratch *[]byte     // the buffer in use if dst was too small, or nil
	bitmaps []bitmapEnd // a stack of the values being written that have broken additions

	// cameEmpty is set if the current open type was received with no octets. It is written
	// that way too, since an octet of padding could decode as a value that was never sent.
	cameEmpty bool
}

// A Cursor is a position in a [PackedWriter]'s output. It is passed by value, so that it stays in
// two registers. The zero value is the start of the message.
type Cursor struct {
	recent uint64 // the bits written last; its low Pos%8 bits are those of the incomplete octet
	Pos    int    // in bits; negative after an error
}

var failedCursor = Cursor{Pos: failed}

// Aligned returns the cursor at the next octet boundary. The padding is already zero, because Put
// stores zeros after what it writes.
func (c Cursor) Aligned() Cursor { return Cursor{Pos: (c.Pos + 7) &^ 7} }

// scratchPool holds the temporary buffers of all writers.
var scratchPool = sync.Pool{New: func() any { return new([]byte) }}

// getScratch returns a buffer of at least n octets, which are not zeroed. The caller puts it back
// in scratchPool.
func getScratch(n int) *[]byte {
	b := scratchPool.Get().(*[]byte)
	if len(*b) < n {
		*b = make([]byte, n+n/4+1024)
	}
	return b
}

// minBufferSize is the smallest buffer that is worth writing into, in octets. Eight of them are its tail.
const minBufferSize = 16

// Start begins a message that will be appended to dst. It may use all of dst's spare capacity.
func (e *PackedWriter) Start(rule asn1.Rule, dst []byte) {
	isInPlace := e.StartInPlace(rule, dst)
	if !isInPlace {
		e.useScratch(minBufferSize)
	}
}

// StartInPlace is the fast path of Start, for a dst that has spare capacity.
// If it reports false, the caller must call Start.
func (e *PackedWriter) StartInPlace(rule asn1.Rule, dst []byte) bool {
	e.rule, e.dst = rule, dst
	free := cap(dst) - len(dst)
	if free < minBufferSize {
		return false
	}
	e.base = unsafe.Add(unsafe.Pointer(unsafe.SliceData(dst)), len(dst))
	e.tailStart = tailStartOf(free)
	return true
}

// tailStartOf returns the position at which the tail of a buffer of n octets begins.
func tailStartOf(n int) uint {
	return 8 * uint(min(n-8, maxBufferSize))
}

// maxBufferSize is the most of a buffer that a writer uses, in octets. It keeps tailStart below
// every failed position, when that is taken as an unsigned number.
const maxBufferSize = math.MaxInt >> 3

// useScratch makes the writer write into a pooled buffer of at least n octets.
func (e *PackedWriter) useScratch(n int) {
	e.scratch = getScratch(n)
	e.base = unsafe.Pointer(unsafe.SliceData(*e.scratch))
	e.tailStart = tailStartOf(len(*e.scratch))
}

// IsInPlace reports whether the message that ends at c is valid, and lies complete in dst's spare
// capacity. If so, the caller need not call Again and Finish.
func (e *PackedWriter) IsInPlace(c Cursor) bool {
	return c.Pos > 0 && e.fits(c.Pos) && e.scratch == nil && e.err == nil
}

// Again takes the cursor at the end of the message. It reports whether the message did not fit, and
// must be encoded again from a zero Cursor.
func (e *PackedWriter) Again(c Cursor) bool {
	if c.Pos == 0 && e.rule != asn1.OER {
		c = e.Put(c, 0, 8) // A PER message has at least one octet (X.691 11.1.3).
	}
	e.size = (c.Pos + 7) >> 3
	if e.err != nil || e.fits(c.Pos) {
		return false
	}
	e.release()
	e.useScratch(e.size + minBufferSize)
	return true
}

// release returns the scratch buffer to the pool, if there is one.
func (e *PackedWriter) release() {
	if e.scratch != nil {
		scratchPool.Put(e.scratch)
	}
}

// Finish returns dst with the message appended. After an error it returns dst unchanged, and starts
// the error's path with name, which is that of the message's type.
func (e *PackedWriter) Finish(name string) ([]byte, error) {
	switch {
	case e.err != nil:
		e.release()
		e.prefix(name)
		return e.dst, e.err
	case e.scratch != nil:
		e.dst = append(e.dst, (*e.scratch)[:e.size]...)
		e.release()
		return e.dst, nil
	}
	return e.dst[:len(e.dst)+e.size], nil
}

// fits reports whether p lies before the tail, so that everything before p has really been stored.
// It is false for a failed position.
func (e *PackedWriter) fits(p int) bool {
	return uint(p) < e.tailStart
}

// buffer returns the whole of the buffer that is being written, including its tail.
func (e *PackedWriter) buffer() []byte {
	return octetsAt(e.base, int(e.tailStart>>3)+8)
}

// PutByCall is Put, but is never inlined. A very large generated package uses it to keep its build short.
//
//go:noinline
func (e *PackedWriter) PutByCall(c Cursor, x uint64, n int) Cursor {
	return e.Put(c, x, n)
}

// Field is like Put, for up to 64 bits.
func (e *PackedWriter) Field(c Cursor, x uint64, n int) Cursor {
	if n > wordBits {
		c = e.Put(c, x>>32, n-32)
		x &= math.MaxUint32
		n = 32
	}
	return e.Put(c, x, n)
}

// align pads to an octet boundary, except in UPER.
func (e *PackedWriter) align(c Cursor) Cursor {
	if e.rule == asn1.UPER {
		return c
	}
	return c.Aligned()
}

// putOctets writes data at any bit position, with no length and no padding.
func (e *PackedWriter) putOctets(c Cursor, data []byte) Cursor {
	n := len(data)
	if n <= wordBits/8 {
		return e.Put(c, loadOctets(data)>>(-8*n&63), 8*n)
	}
	if n > maxInput-c.Pos>>3 {
		return e.tooLong()
	}
	end := c.Pos + 8*n
	if c.Pos < 0 || !e.fits(end) {
		return Cursor{Pos: end}
	}

	from := unsafe.Pointer(unsafe.SliceData(data))
	to := unsafe.Add(e.base, c.Pos>>3)
	shift := uint(c.Pos) & 7
	if shift == 0 {
		copy(octetsAt(to, n), data)
		return Cursor{Pos: end}
	}

	// The first store joins the data to the bits before it. The final Put has no bits of its own:
	// it stores the part of the last octet that the shift has pushed out.
	storeWord(to, c.recent<<(-shift&63)|loadWord(from)>>shift)
	if n > 8 {
		copyShifted(unsafe.Add(to, 1), from, n-1, 8-shift)
	}
	return e.Put(Cursor{uint64(data[n-1]), end}, 0, 0)
}

func (e *PackedWriter) tooLong() Cursor {
	return e.invalid(&mismatch{"a message of at most " + plural(maxInput, "octet"), "more"})
}

// putBits writes the bits of s from index from up to index to. Bits past the end of s are zero. The
// index from must be a multiple of 8.
func (e *PackedWriter) putBits(c Cursor, s asn1.BitString, from, to int) Cursor {
	if from == 0 && to <= min(s.Len, wordBits) {
		return e.Put(c, toWord(s.Bytes[:(to+7)>>3], to), to)
	}
	if have := min(to, s.Len); from < have {
		c = e.putOctets(c, s.Bytes[from/8:have/8])
		if have%8 != 0 {
			c = e.Put(c, uint64(s.Bytes[have/8]>>(8-have%8)), have%8)
		}
		from = have
	}
	return e.zeros(c, to-from)
}

// zeros writes n zero bits.
func (e *PackedWriter) zeros(c Cursor, n int) Cursor {
	for ; n > 0; n -= wordBits {
		c = e.Put(c, 0, min(n, wordBits))
	}
	return c
}

// Enter counts one more level of a recursive type. It fails if the value is so deep that it must be cyclic.
func (e *PackedWriter) Enter(c Cursor) Cursor {
	e.depth++
	if e.depth > maxRecursion {
		return e.invalid(cyclicValue)
	}
	return c
}

// Leave undoes Enter.
func (e *PackedWriter) Leave() {
	e.depth--
}

// invalid records a value that cannot be encoded, and returns the failed cursor.
func (e *PackedWriter) invalid(what *mismatch) Cursor {
	e.record(asn1.ErrInvalid, noOffset, what)
	return failedCursor
}

// In adds a member's name to the path of the error, and returns c, the failed cursor.
//
//go:noinline
func (e *PackedWriter) In(name string, c Cursor) Cursor {
	e.prefix(name)
	return c
}

// At adds a list's index to the path of the error, and returns c, the failed cursor.
//
//go:noinline
func (e *PackedWriter) At(i int, c Cursor) Cursor {
	e.prefix(indexStep(i))
	return c
}

// InAt calls At and then In. One call in place of two makes generated code quicker to compile.
//
//go:noinline
func (e *PackedWriter) InAt(name string, i int, c Cursor) Cursor {
	return e.In(name, e.At(i, c))
}

// OutOfRange records that the named field holds x, which is not in the range from least to most.
// Like the methods below, it returns the failed cursor.
//
//go:noinline
func (e *PackedWriter) OutOfRange(name string, x, least, most int64) Cursor {
	return e.In(name, e.invalid(rangeOf(least, uint64(most-least)).mismatch(asn1.NewInt(x))))
}

// WrongSize records that a list or a string has the size n, which its constraint does not allow.
//
//go:noinline
func (e *PackedWriter) WrongSize(n int, size Size) Cursor {
	return e.invalid(size.mismatch(n))
}

// Refuse records that a value cannot be written, for any other reason.
//
//go:noinline
func (e *PackedWriter) Refuse(expected, found string) Cursor {
	return e.invalid(&mismatch{expected, found})
}

// Breach records that a value violates a constraint.
//
//go:noinline
func (e *PackedWriter) Breach(constraint string) Cursor {
	return e.invalid(constraintViolation(constraint))
}

// MissingIE records that a mandatory information element is absent.
//
//go:noinline
func (e *PackedWriter) MissingIE(name string) Cursor {
	return e.invalid(missingIE(name))
}
