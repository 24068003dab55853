package wire

import (
	"math"
	"strconv"
	"sync"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// A PackedWriter writes UPER, APER or OER, like this:
//
//	for e.Start(rule, buf); e.Again(encode(&e, v, Cursor{})); {
//	}
//	return e.Finish("Name")
//
// Put never fails. What does not fit is dropped while the cursor goes on
// counting, and then the value is written again into a buffer of the right size.
type PackedWriter struct {
	// Lenient lets it write a value outside its constraint, if the rule has bits for that.
	Lenient bool

	window
	faults
	rule    asn1.Rule
	depth   int
	dst     []byte
	size    int
	scratch *[]byte // if dst had no room
	bitmaps []bitmapEnd

	// Whether the open type at hand came with no octets. It goes out so too,
	// since an octet of padding could make a value of it that was never sent.
	cameEmpty bool
}

// A Cursor is a writer's position. It is a value so that it stays in registers.
type Cursor struct {
	recent uint64 // ends with the bits of the octet that is not yet full
	Pos    int    // in bits; negative after a fault
}

var failedCursor = Cursor{Pos: failed}

// Aligned returns the cursor at the next octet.
func (c Cursor) Aligned() Cursor { return Cursor{Pos: (c.Pos + 7) &^ 7} }

var scratchPool = sync.Pool{New: func() any { return new([]byte) }}

// borrow returns a buffer of at least n octets, to be given back to scratchPool.
func borrow(n int) *[]byte {
	b := scratchPool.Get().(*[]byte)
	if len(*b) < n {
		*b = make([]byte, n+n/4+1024)
	}
	return b
}

// leastRoom is the smallest buffer that is worth trying, in octets.
const leastRoom = 16

// Start begins a message that will be appended to dst.
func (e *PackedWriter) Start(rule asn1.Rule, dst []byte) {
	if !e.StartInPlace(rule, dst) {
		e.useScratch(leastRoom)
	}
}

// StartInPlace is Start for a dst that has room, and is small enough to be
// inlined. If it reports false, the caller must call Start.
func (e *PackedWriter) StartInPlace(rule asn1.Rule, dst []byte) bool {
	e.rule, e.dst = rule, dst
	room := cap(dst) - len(dst)
	if room < leastRoom {
		return false
	}
	e.base = unsafe.Add(unsafe.Pointer(unsafe.SliceData(dst)), len(dst))
	e.tailStart = tailStartOf(room)
	return true
}

// tailStartOf returns where the tail of a buffer of n octets begins, or as far as a position can go.
func tailStartOf(n int) uint {
	return 8 * uint(min(n-8, maxRoom))
}

// maxRoom keeps failed positions, as unsigned numbers, past the start of any tail.
const maxRoom = math.MaxInt >> 3

func (e *PackedWriter) useScratch(n int) {
	e.scratch = borrow(n)
	e.base = unsafe.Pointer(unsafe.SliceData(*e.scratch))
	e.tailStart = tailStartOf(len(*e.scratch))
}

// IsInPlace reports whether the message that ends at c is sound, and is where it
// belongs in dst's spare capacity. If so, Again and Finish need not be called.
func (e *PackedWriter) IsInPlace(c Cursor) bool {
	return c.Pos > 0 && e.fits(c.Pos) && e.scratch == nil && e.err == nil
}

// Again takes the cursor at the end of the message, and reports whether it must be written again.
func (e *PackedWriter) Again(c Cursor) bool {
	if c.Pos == 0 && e.rule != asn1.OER { // X.691 11.1.3
		c = e.Put(c, 0, 8)
	}
	e.size = (c.Pos + 7) >> 3
	if e.err != nil || e.fits(c.Pos) {
		return false
	}
	e.release()
	e.useScratch(e.size + leastRoom)
	return true
}

func (e *PackedWriter) release() {
	if e.scratch != nil {
		scratchPool.Put(e.scratch)
	}
}

// Finish returns dst with the message of the named type after it, or as it was after a fault.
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

// fits reports whether all before p has really been written.
func (e *PackedWriter) fits(p int) bool {
	return uint(p) < e.tailStart
}

func (e *PackedWriter) buffer() []byte {
	return octetsAt(e.base, int(e.tailStart>>3)+8)
}

// PutByCall is to Put as [PackedReader.PeekByCall] is to Peek.
//
//go:noinline
func (e *PackedWriter) PutByCall(c Cursor, x uint64, n int) Cursor {
	return e.Put(c, x, n)
}

// Field is Put for up to 64 bits.
func (e *PackedWriter) Field(c Cursor, x uint64, n int) Cursor {
	if n > 56 {
		c, x, n = e.Put(c, x>>32, n-32), x&(1<<32-1), 32
	}
	return e.Put(c, x, n)
}

func (e *PackedWriter) align(c Cursor) Cursor {
	if e.rule == asn1.UPER {
		return c
	}
	return c.Aligned()
}

// putOctets writes data as it is.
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
	from, to := unsafe.Pointer(unsafe.SliceData(data)), unsafe.Add(e.base, c.Pos>>3)
	shift := uint(c.Pos) & 7
	if shift == 0 {
		copy(octetsAt(to, n), data)
		return Cursor{Pos: end}
	}
	// The first store joins the data to the bits before it. The last writes what is left of its last octet.
	storeWord(to, c.recent<<(-shift&63)|loadWord(from)>>shift)
	if n > 8 {
		copyShifted(unsafe.Add(to, 1), from, n-1, 8-shift)
	}
	return e.Put(Cursor{uint64(data[n-1]), end}, 0, 0)
}

func (e *PackedWriter) tooLong() Cursor {
	return e.invalid(&mismatch{"a message of at most " + count(maxInput, "octet"), "more"})
}

// putBits writes the bits from..to of s, which are zero past its end. From is a multiple of 8.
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

func (e *PackedWriter) zeros(c Cursor, n int) Cursor {
	for ; n > 0; n -= 56 {
		c = e.Put(c, 0, min(n, 56))
	}
	return c
}

// Enter counts one more level of a recursive type.
func (e *PackedWriter) Enter(c Cursor) Cursor {
	e.depth++
	if e.depth > maxRecursion {
		return e.invalid(holdsItself)
	}
	return c
}

// Leave undoes Enter.
func (e *PackedWriter) Leave() {
	e.depth--
}

func (e *PackedWriter) invalid(what *mismatch) Cursor {
	e.record(asn1.ErrInvalid, -1, what)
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

// InAt is At and then In, in one call, which is less for the compiler to build.
//
//go:noinline
func (e *PackedWriter) InAt(name string, i int, c Cursor) Cursor {
	return e.In(name, e.At(i, c))
}

// OutOfRange reports that the named field holds x, which is not from least to most.
//
//go:noinline
func (e *PackedWriter) OutOfRange(name string, x, least, most int64) Cursor {
	return e.In(name, e.invalid(rangeOf(least, uint64(most-least)).mismatch(asn1.NewInt(x))))
}

// WrongSize reports a list of n elements.
//
//go:noinline
func (e *PackedWriter) WrongSize(n int, size Size) Cursor {
	return e.invalid(size.mismatch(n))
}

// Refuse reports a value that cannot be written.
//
//go:noinline
func (e *PackedWriter) Refuse(expected, found string) Cursor {
	return e.invalid(&mismatch{expected, found})
}

// Breach reports a value that does not meet a constraint.
//
//go:noinline
func (e *PackedWriter) Breach(constraint string) Cursor {
	return e.invalid(constraintViolation(constraint))
}

// MissingIE reports that a mandatory information element is absent.
//
//go:noinline
func (e *PackedWriter) MissingIE(name string) Cursor {
	return e.invalid(missingIE(name))
}

func itoa(n int64) string { return strconv.FormatInt(n, 10) }
