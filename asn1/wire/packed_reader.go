package wire

import (
	"strconv"

	"github.com/busyhour/busyhour/asn1"
)

// A PackedReader reads UPER, APER or OER. Positions are in bits.
//
// Peek cannot read outside the input, whatever it is asked for. So a caller
// takes a run of fields first and compares its position with End afterwards, once.
type PackedReader struct {
	End int // of the input, or of the open type being read
	window
	decoding
	opened  int     // how many open types it is in that are all there
	claimed int     // the bits that long lists have promised
	outer   *joined // the window to return to, within a fragmented open type
}

// joined is what a reader sets aside while it reads a copy of a fragmented open type.
type joined struct {
	window
	end, start, resume int
	outer              *joined
}

// Start begins a message, at position 0.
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

// ArenaReader returns a reader that has been started, if the only option is an
// arena. Otherwise it returns nil. The reader is the arena's own, and is valid
// until the arena's next message.
//
// After a sound message, that reader is nearly ready for the next. Setting up
// a new one would take a short message as long as decoding it does.
func ArenaReader(rule asn1.Rule, input []byte, options []asn1.Option, slabs *Slabs) *PackedReader {
	if !isJustArena(options) {
		return nil
	}
	a := arenaOf(options[0].Arena)
	if !a.serves(slabs) || !a.memory.isReaderReady || len(input) > asn1.DefaultMaxSize {
		return a.newReader(rule, input, options, slabs)
	}
	a.memory.isReaderReady = false
	d := &a.memory.reader
	d.rule = rule
	d.End = 8 * len(input)
	d.claimed = 0
	d.empty = 0
	d.setInputSize(len(input))
	if len(input) >= 8 {
		d.window = windowOn(input)
	} else {
		d.window = shortWindowOn(input)
	}
	if d.resets == a.resets {
		d.budget += d.used // earlier messages took that
		return d
	}
	d.resets = a.resets
	d.used = 0
	a.memory.chunk.clearOctets(a.resets)
	return d
}

// newReader is ArenaReader when nothing can be assumed of the arena's reader.
func (a *arena) newReader(rule asn1.Rule, input []byte, options []asn1.Option, slabs *Slabs) *PackedReader {
	a.selectPackage(slabs)
	d := &a.memory.reader
	*d = PackedReader{}
	d.Start(rule, input, options, slabs)
	return d
}

// FinishUsual ends at p a message that is sound, and has only its padding
// after it. For any other it reports false, and the caller must call Finish.
func (d *PackedReader) FinishUsual(p int) bool {
	padding := uint(d.End - p)
	if padding >= 8 || p <= 0 || d.err != nil || d.rest != nil || d.review != nil || d.missingFrom != nil || d.Exhausted() {
		return false
	}
	// The padding is in the tail. Two shifts, since it may begin at the tail's very end.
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

// Finish ends at p the message of the named type that was started on input. If u is not
// nil, bits after the message are kept there in PER, unless they only pad it with zeros.
func (d *PackedReader) Finish(input []byte, p int, name string, u **Unknown) error {
	if d.FinishUsual(p) {
		return nil
	}
	err := d.finishSlowly(input, p, name, u)
	d.window, d.outer = window{}, nil // as in FinishUsual
	return err
}

func (d *PackedReader) finishSlowly(input []byte, p int, name string, u **Unknown) error {
	if d.err == nil && d.End == 0 && d.rule != asn1.OER {
		d.short(0, 8)
	}
	if d.err != nil {
		return d.finish(name, input, 0)
	}
	used := (p + 7) >> 3
	if d.rule != asn1.OER {
		used = max(used, 1) // X.691 11.1.3
	}
	end := d.End
	if d.rest != nil {
		end = 8 * used
	}
	hasMoreOctets := end > 8*used
	hasMoreBits := hasMoreOctets || p < end && d.Peek(p)>>(64-(end-p)) != 0
	switch {
	case hasMoreBits && u != nil && d.rule != asn1.OER:
		kept := d.unknown(u)
		kept.rule = d.rule
		kept.trailing = d.trailingBits(p, end)
	case hasMoreOctets && d.tolerate(8*used, octetsAfter(end/8-used)):
		d.review.trailing = d.trailingBits(p, end)
	}
	return d.finish(name, input, end/8)
}

func (d *PackedReader) trailingBits(p, end int) asn1.BitString {
	if d.reserve(p, (end-p)>>3) < 0 {
		return asn1.BitString{}
	}
	return asn1.BitString{Bytes: d.copyBits(p, end-p), Len: end - p}
}

// PeekByCall is Peek for a package so large that inlining it everywhere would strain the compiler.
//
//go:noinline
func (d *PackedReader) PeekByCall(p int) uint64 {
	return d.Peek(p)
}

// Offset turns a position into one in the input, as near as fragments allow.
func (d *PackedReader) Offset(p int) int {
	for j := d.outer; j != nil; j = j.outer {
		p += j.start
	}
	return p
}

func (d *PackedReader) invalid(p int, what *mismatch) int {
	d.record(asn1.ErrInvalid, d.Offset(p), what)
	return failed
}

// outside deals with the value from p to next, which is outside its constraint. It
// returns next if the value is tolerable and the decoding lenient, and otherwise fails.
func (d *PackedReader) outside(p, next int, what *mismatch, isTolerable bool) int {
	switch {
	case next < 0:
		return next
	case isTolerable && d.tolerate(d.Offset(p), what):
		return next
	}
	return d.invalid(p, what)
}

// OutOfMemory reports that the value at p would take the message past its limit.
//
//go:noinline
func (d *PackedReader) OutOfMemory(p int) int {
	return d.outOfMemory(d.Offset(p))
}

// reserve returns p if the message can afford n more bytes, and otherwise fails.
func (d *PackedReader) reserve(p, n int) int {
	if p >= 0 && !d.Affords(n, 1) {
		return d.OutOfMemory(p)
	}
	return p
}

// Breach reports that the value at p does not meet a constraint.
func (d *PackedReader) Breach(p int, constraint string) int {
	return d.invalid(p, constraintViolation(constraint))
}

// ToleratesBreach is Breach for a caller that can go on, and reports whether it may.
//
//go:noinline
func (d *PackedReader) ToleratesBreach(p int, constraint string) bool {
	return d.tolerate(d.Offset(p), constraintViolation(constraint))
}

func constraintViolation(constraint string) *mismatch {
	return &mismatch{"a value within " + constraint, "one outside it"}
}

// short reports that there are not n bits at p.
func (d *PackedReader) short(p, n int) int {
	if p < 0 {
		return failed
	}
	what := &mismatch{count(n, "bit"), "only " + strconv.Itoa(max(d.End-p, 0))}
	if d.opened > 0 {
		what.found += " before the end of the open type"
		return d.invalid(p, what)
	}
	d.record(asn1.ErrTruncated, p, what)
	return failed
}

// Field reads a number of n bits, at most 64.
func (d *PackedReader) Field(p, n int) (uint64, int) {
	switch {
	case p < 0 || p+n > d.End:
		return 0, d.short(p, n)
	case n > 56:
		return d.Peek(p)>>32<<(n-32) | d.Peek(p+32)>>(96-n), p + n
	}
	return d.Peek(p) >> 1 >> ((63 - n) & 63), p + n
}

// Skip passes over n bits.
func (d *PackedReader) Skip(p, n int) int {
	if p < 0 || n > d.End-p {
		return d.short(p, n)
	}
	return p + n
}

// align moves to the next octet, unless in UPER.
func (d *PackedReader) align(p int) int {
	if d.rule == asn1.UPER {
		return p
	}
	return (p + 7) &^ 7
}

// copyBits returns the n bits at p, which the caller knows to be there, padded with zeros.
func (d *PackedReader) copyBits(p, n int) []byte {
	if n == 0 {
		return []byte{}
	}
	size := uintptr(n+7) >> 3
	to := d.Cut(size)
	if to == nil {
		to = d.Plain(size)
	}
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

// Enter counts one more level of a recursive type.
func (d *PackedReader) Enter(p int) int {
	d.depth++
	if d.depth > d.maxDepth {
		d.record(asn1.ErrLimit, d.Offset(p), tooDeep(d.maxDepth))
		return failed
	}
	return d.reserve(p, 0)
}

// Leave undoes Enter.
func (d *PackedReader) Leave() {
	d.depth--
}
