package wire

import (
	"strconv"

	"github.com/busyhour/busyhour/asn1"
)

// A PackedReader reads UPER, APER or OER. Its methods take a position in bits, and return the
// position after what they read, or a negative one after an error.
//
// Peek cannot read outside the input, whatever position it is given. So a caller may read a run
// of fields first, and compare its position with End only once afterwards.
type PackedReader struct {
	End int // the end of the input, or of the open type that is being read
	window
	decoding
	openDepth int          // how many open types enclose the position, not counting truncated ones
	claimed   int          // the octets that long lists and fragmented open types have claimed; see Claim
	outer     *outerWindow // nil, unless the reader is in a fragmented open type
}

// An outerWindow is the state that a reader saves while it reads a fragmented open type from a copy.
type outerWindow struct {
	window
	end    int // the End to restore
	start  int // where the open type's value begins, for the offsets of errors
	resume int // the position after the open type
	outer  *outerWindow
}

// Start prepares a zero reader for a message, which begins at position 0. The slabs identify the
// generated package, in case the options name an arena.
func (d *PackedReader) Start(rule asn1.Rule, input []byte, options []asn1.Option, slabs *Slabs) {
	d.start(rule, len(input))
	d.End = 8 * len(input)
	if len(input) >= 8 {
		d.window = windowOn(input)
	} else {
		d.window = shortWindowOn(input)
	}
	if len(options) > 0 {
		d.apply(options, slabs)
	}
	if d.inputSize > d.maxSize {
		d.End = max(8*d.readable(), -1)
	}
}

// ArenaReader returns a started reader if the only option is an arena, and otherwise nil. The
// reader belongs to the arena, and is valid until the arena's next message.
//
// After a valid message, only a few of that reader's fields need to be set again. Setting up a new
// reader would take as long as decoding a short message.
func ArenaReader(rule asn1.Rule, input []byte, options []asn1.Option, slabs *Slabs) *PackedReader {
	if !isJustArena(options) {
		return nil
	}
	a := arenaOf(options[0].Arena)
	if !a.lastServed(slabs) || !a.memory.isReaderReady || len(input) > asn1.DefaultMaxSize {
		return a.newReader(rule, input, options, slabs)
	}

	a.memory.isReaderReady = false
	d := &a.memory.reader
	d.rule = rule
	d.End = 8 * len(input)
	d.claimed = 0
	d.emptyElements = 0
	d.setInputSize(len(input))
	if len(input) >= 8 {
		d.window = windowOn(input)
	} else {
		d.window = shortWindowOn(input)
	}

	if d.resets == a.resets {
		d.budget += d.used // Earlier messages took those bytes, so they do not count against this one.
		return d
	}
	d.resets = a.resets
	d.used = 0
	a.memory.chunk.clearOctets(a.resets)
	return d
}

// newReader is the slow path of ArenaReader. It sets up the arena's reader from nothing.
func (a *arena) newReader(rule asn1.Rule, input []byte, options []asn1.Option, slabs *Slabs) *PackedReader {
	a.selectPackage(slabs)
	d := &a.memory.reader
	*d = PackedReader{}
	d.Start(rule, input, options, slabs)
	return d
}

// FinishUsual is the fast path of Finish. It ends a valid message at p, if only zero padding
// follows. Otherwise it reports false, and the caller must call Finish.
func (d *PackedReader) FinishUsual(p int) bool {
	padding := uint(d.End - p)
	if padding >= 8 || p <= 0 || d.err != nil || d.rest != nil || d.recovery != nil || d.missingFrom != nil || d.Exhausted() {
		return false
	}

	// The padding lies in the tail. If there is none, the tail must be shifted by all of its
	// 64 bits, which one masked shift cannot do.
	if d.tail<<((uint(p)-d.tailStart-1)&63)<<1 != 0 {
		return false
	}

	if a := d.arena; a != nil {
		d.detach()
		a.memory.isReaderReady = d == &a.memory.reader
		d.base = nil // the arena must not keep the input alive
	}
	return true
}

// Finish ends the message at p, and returns its error. The input is the one that Start was given,
// and name is that of the message's type.
//
// In PER, if u is not nil, any bits that follow the message are kept in *u, unless they are only zero padding.
func (d *PackedReader) Finish(input []byte, p int, name string, u **Unknown) error {
	if d.FinishUsual(p) {
		return nil
	}
	err := d.finishSlow(input, p, name, u)

	// An arena's reader must not keep the input alive.
	d.window = window{}
	d.outer = nil
	return err
}

// finishSlow is the general form of Finish. It deals with errors, and with bits after the message.
func (d *PackedReader) finishSlow(input []byte, p int, name string, u **Unknown) error {
	if d.err == nil && d.End == 0 && d.rule != asn1.OER {
		d.tooShort(0, 8)
	}
	if d.err != nil {
		return d.finish(name, input, 0)
	}

	used := (p + 7) >> 3
	if d.rule != asn1.OER {
		used = max(used, 1) // A PER message has at least one octet (X.691 11.1.3).
	}
	end := d.End
	if d.rest != nil {
		end = 8 * used
	}

	hasMoreOctets := end > 8*used
	hasMoreBits := hasMoreOctets || p < end && d.Peek(p)>>(64-(end-p)) != 0
	switch {
	case hasMoreBits && u != nil && d.rule != asn1.OER:
		kept := d.ensureUnknown(u)
		kept.rule = d.rule
		kept.trailing = d.trailingBits(p, end)
	case hasMoreOctets:
		isTolerated := d.tolerate(8*used, octetsAfter(end/8-used))
		if isTolerated {
			d.recovery.trailing = d.trailingBits(p, end)
		}
	}
	return d.finish(name, input, end/8)
}

// trailingBits returns a copy of the bits from p to end.
func (d *PackedReader) trailingBits(p, end int) asn1.BitString {
	if d.checkMemory(p, (end-p)>>3) < 0 {
		return asn1.BitString{}
	}
	return asn1.BitString{Bytes: d.copyBits(p, end-p), Len: end - p}
}

// PeekByCall is Peek, but is never inlined. A very large generated package uses it to keep its build short.
//
//go:noinline
func (d *PackedReader) PeekByCall(p int) uint64 {
	return d.Peek(p)
}

// Offset converts a position to a bit offset in the input. The two differ only in a fragmented open
// type. There the result leaves out the lengths between the fragments.
func (d *PackedReader) Offset(p int) int {
	for j := d.outer; j != nil; j = j.outer {
		p += j.start
	}
	return p
}

// invalid records an invalid encoding at p, and returns the failed position.
func (d *PackedReader) invalid(p int, what *mismatch) int {
	d.record(asn1.ErrInvalid, d.Offset(p), what)
	return failed
}

// violation handles the value from p to next, which violates its constraint. It returns next if the
// value is tolerable and decoding is lenient. Otherwise it fails.
func (d *PackedReader) violation(p, next int, what *mismatch, isTolerable bool) int {
	switch {
	case next < 0:
		return next
	case isTolerable && d.tolerate(d.Offset(p), what):
		return next
	}
	return d.invalid(p, what)
}

// OutOfMemory records that the value at p would take the message past its memory limit, and returns
// the failed position.
//
//go:noinline
func (d *PackedReader) OutOfMemory(p int) int {
	return d.outOfMemory(d.Offset(p))
}

// checkMemory returns p if the message can afford n more bytes, and otherwise fails. It counts nothing.
func (d *PackedReader) checkMemory(p, n int) int {
	if p >= 0 && !d.Affords(n, 1) {
		return d.OutOfMemory(p)
	}
	return p
}

// Breach records that the value at p violates a constraint, and returns the failed position.
func (d *PackedReader) Breach(p int, constraint string) int {
	return d.invalid(p, constraintViolation(constraint))
}

// ToleratesBreach is like Breach, for a caller that can go on. It reports whether decoding is
// lenient and may do so.
//
//go:noinline
func (d *PackedReader) ToleratesBreach(p int, constraint string) bool {
	return d.tolerate(d.Offset(p), constraintViolation(constraint))
}

func constraintViolation(constraint string) *mismatch {
	return &mismatch{"a value within " + constraint, "one outside it"}
}

// tooShort records that there are fewer than n bits at p. Inside an open type that is an invalid
// encoding, since more input would not help. Elsewhere the input is truncated.
func (d *PackedReader) tooShort(p, n int) int {
	if p < 0 {
		return failed
	}
	what := &mismatch{plural(n, "bit"), "only " + strconv.Itoa(max(d.End-p, 0))}
	if d.openDepth > 0 {
		what.found += " before the end of the open type"
		return d.invalid(p, what)
	}
	d.record(asn1.ErrTruncated, p, what)
	return failed
}

// Field reads an unsigned number of n bits, at most 64.
func (d *PackedReader) Field(p, n int) (uint64, int) {
	switch {
	case p < 0 || p+n > d.End:
		return 0, d.tooShort(p, n)
	case n > wordBits:
		return d.Peek(p)>>32<<(n-32) | d.Peek(p+32)>>(96-n), p + n
	}
	// Two shifts give 0 for n == 0. The mask spares the compiler its test for a shift of 64 or more.
	return d.Peek(p) >> 1 >> ((63 - n) & 63), p + n
}

// Skip returns the position n bits after p, or fails if that is past End.
func (d *PackedReader) Skip(p, n int) int {
	if p < 0 || n > d.End-p {
		return d.tooShort(p, n)
	}
	return p + n
}

// align rounds p up to an octet boundary, except in UPER.
func (d *PackedReader) align(p int) int {
	if d.rule == asn1.UPER {
		return p
	}
	return (p + 7) &^ 7
}

// copyBits returns a copy of the n bits at p, padded with zeros. The caller must have checked that
// they lie before End.
func (d *PackedReader) copyBits(p, n int) []byte {
	if n == 0 {
		return []byte{}
	}

	size := uintptr(n+7) >> 3
	to := d.Cut(size)
	if to == nil {
		to = d.Plain(size)
	}

	// The chunk pads each allocation to a multiple of eight octets, so whole words may be stored.
	copied := octetsAt(to, int(size))
	switch {
	case n <= wordBits:
		storeWord(to, d.Peek(p)&^(^uint64(0)>>(n&63)))
	case (p|n)&7 == 0:
		copy(copied, octetsAt(d.octetAt(p), len(copied)))
	case n&7 == 0:
		copyShifted(to, d.octetAt(p), len(copied), uint(p)&7)
	default:
		d.copyTo(to, p, n)
	}
	return copied
}

// Enter counts one more level of a recursive type. It returns p, or fails at the limit on depth or on memory.
func (d *PackedReader) Enter(p int) int {
	d.depth++
	if d.depth > d.maxDepth {
		d.record(asn1.ErrLimit, d.Offset(p), depthLimitMismatch(d.maxDepth))
		return failed
	}
	return d.checkMemory(p, 0)
}

// Leave undoes Enter.
func (d *PackedReader) Leave() {
	d.depth--
}

// failIfBad returns next if bad is nil. Otherwise it records bad as the error of the value at p, and fails.
func (d *PackedReader) failIfBad(p, next int, bad *mismatch) int {
	switch {
	case next < 0 || bad == nil:
		return next
	case bad == memoryExceeded:
		return d.OutOfMemory(p)
	}
	return d.invalid(p, bad)
}
