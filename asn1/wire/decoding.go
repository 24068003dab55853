package wire

import (
	"fmt"
	"math"

	"github.com/busyhour/busyhour/asn1"
)

// decoding is the state that [PackedReader] and [BERReader] have in common: memory, limits and the first error.
type decoding struct {
	Memory
	firstError
	rule asn1.Rule

	maxSize                         int // in octets
	depth, maxDepth                 int
	emptyElements, maxEmptyElements int // list elements that take no bits

	rest *[]byte // where to store the input after the message; nil if there may be none

	problems *[]error  // the caller's list; nil unless decoding is lenient
	recovery *recovery // nil until a lenient decoding has recovered from an error
}

// maxInput is the size of the largest message, in octets. It leaves an int enough range to count
// the message's bits, and to add two such counts.
const maxInput = math.MaxInt >> 4

// maxRecursion is the greatest depth that any option can allow, so that the stack stays bounded. An
// encoder takes a deeper value to be cyclic.
const maxRecursion = 100_000

// start sets the default limits for an input of size octets.
func (d *decoding) start(rule asn1.Rule, size int) {
	d.rule = rule
	d.maxSize = asn1.DefaultMaxSize
	d.maxDepth = asn1.DefaultMaxDepth
	d.maxEmptyElements = asn1.DefaultMaxEmptyElements
	d.setInputSize(size)
}

// setInputSize records the size of the input, and sets the default memory limit that follows from it.
func (m *Memory) setInputSize(size int) {
	m.inputSize = size
	m.limit = asn1.DefaultMaxMemory(size)
	m.budget = m.limit
}

// apply applies a list of options that is not empty. The common list holds only an arena, and needs no loop.
func (d *decoding) apply(options []asn1.Option, slabs *Slabs) {
	if isJustArena(options) {
		d.attach(options[0].Arena, slabs)
		return
	}
	d.applyEach(options, slabs)
}

// isJustArena reports whether the options select an arena and change nothing else.
func isJustArena(options []asn1.Option) bool {
	if len(options) != 1 {
		return false
	}
	o := &options[0]
	return o.Arena != nil && o.Rest == nil && o.Problems == nil && !hasLimits(o) && !o.RequireIEs
}

func hasLimits(o *asn1.Option) bool {
	return o.MaxSize|o.MaxDepth|o.MaxEmptyElements|o.MaxMemory != 0
}

// applyEach applies any list of options. It attaches the arena last, because that adjusts the
// budget which MaxMemory sets.
func (d *decoding) applyEach(options []asn1.Option, slabs *Slabs) {
	var arena *asn1.Arena
	for i := range options {
		o := &options[i]
		if o.Arena != nil {
			arena = o.Arena
		}
		if o.Rest != nil {
			d.rest = o.Rest
		}
		if o.Problems != nil {
			d.problems = o.Problems
			*d.problems = nil
		}
		if o.RequireIEs {
			d.requiresIEs = true
		}
		if hasLimits(o) {
			d.applyLimits(o)
		}
	}
	if arena != nil {
		d.attach(arena, slabs)
	}
}

func (d *decoding) applyLimits(o *asn1.Option) {
	if o.MaxSize > 0 {
		d.maxSize = min(o.MaxSize, maxInput)
	}
	if o.MaxDepth > 0 {
		d.maxDepth = min(o.MaxDepth, maxRecursion)
	}
	if o.MaxEmptyElements > 0 {
		d.maxEmptyElements = o.MaxEmptyElements
	}
	if o.MaxMemory > 0 {
		d.limit = min(o.MaxMemory, math.MaxInt/2) // so that the budget cannot overflow
		d.budget = d.limit
	}
}

// readable returns how many octets of the input the message may take. If the input is too large, it
// records the error and returns -1. With [asn1.Rest] the input may hold many messages, so the limit
// applies only to the first.
func (d *decoding) readable() int {
	if d.inputSize > d.maxSize && d.rest == nil {
		d.tooLarge(0)
		return -1
	}
	return min(d.inputSize, d.maxSize)
}

// tooLarge records that the message exceeds MaxSize, at an offset in bits.
func (d *decoding) tooLarge(offset int) int {
	expected := fmt.Sprintf("a message of at most %d octets (raise MaxSize, or --max-size)", d.maxSize)
	d.record(asn1.ErrLimit, offset, &mismatch{expected, "more"})
	return failed
}

// outOfMemory records that the message exceeds MaxMemory, at an offset in bits.
func (d *decoding) outOfMemory(offset int) int {
	d.record(asn1.ErrLimit, offset, memoryLimitMismatch(d.limit))
	return failed
}

func memoryLimitMismatch(limit int) *mismatch {
	expected := fmt.Sprintf("a message that takes at most %d bytes of memory (raise MaxMemory, or --max-memory)", limit)
	return &mismatch{expected, "one that takes more"}
}

func depthLimitMismatch(limit int) *mismatch {
	return &mismatch{fmt.Sprintf("at most %d levels of nesting (raise MaxDepth, or --max-depth)", limit), "more"}
}

// finish ends a message that took the first used octets of input, and returns its error. It makes
// the checks that have to wait for the end, and puts the name of the message's type at the start of
// the path.
func (d *decoding) finish(name string, input []byte, used int) error {
	switch {
	case d.err != nil:
	case d.Exhausted():
		d.outOfMemory(8 * used)
	case d.rest != nil:
		*d.rest = input[used:]
	case used < len(input):
		d.tolerate(8*used, octetsAfter(len(input)-used))
	}
	if d.missingFrom != nil {
		d.record(asn1.ErrInvalid, noOffset, missingIE(d.missingFrom.qualifiedName(d.missingSlot)))
	}

	d.detach()
	if d.HasProblems() {
		d.reportProblems(name)
	}
	if d.err == nil {
		return nil
	}

	if d.err.Err == asn1.ErrTruncated && len(input) > d.maxSize { //nolint:errorlint // set by record
		// The reader saw only the first MaxSize octets. So the cause is the limit, and not the input.
		offset := d.err.Offset
		d.err = nil
		d.tooLarge(offset)
	}
	d.prefix(name)
	return d.err
}

// octetsAfter describes n octets that follow a message where nothing should.
func octetsAfter(n int) *mismatch {
	return &mismatch{"the end of the input", plural(n, "more octet")}
}

// In adds a member's name to the path of the error, and returns p, the failed position.
//
//go:noinline
func (d *decoding) In(name string, p int) int {
	d.prefix(name)
	return p
}

// At adds a list's index to the path of the error, and returns p, the failed position.
//
//go:noinline
func (d *decoding) At(i, p int) int {
	d.prefix(indexStep(i))
	return p
}

// InAt calls At and then In. One call in place of two makes generated code quicker to compile.
//
//go:noinline
func (d *decoding) InAt(name string, i, p int) int {
	return d.In(name, d.At(i, p))
}
