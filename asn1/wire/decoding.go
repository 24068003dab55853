package wire

import (
	"fmt"
	"math"

	"github.com/busyhour/busyhour/asn1"
)

// decoding is what the binary readers have in common: memory, limits and the first error.
type decoding struct {
	Memory
	faults
	rule            asn1.Rule
	maxSize         int
	depth, maxDepth int
	empty, maxEmpty int
	rest            *[]byte

	problems *[]error // if it is lenient
	review   *review  // once it has gone past a fault
}

// maxInput keeps positions in bits within an int.
const maxInput = math.MaxInt >> 4

// maxRecursion is the depth past which a value is taken to hold itself, and the stack to be at risk.
const maxRecursion = 100_000

// start sets the default limits for an input of size octets.
func (d *decoding) start(rule asn1.Rule, size int) {
	d.rule = rule
	d.maxSize = asn1.DefaultMaxSize
	d.maxDepth = asn1.DefaultMaxDepth
	d.maxEmpty = asn1.DefaultMaxEmptyElements
	d.setInputSize(size)
}

// setInputSize sets the default limit on memory, which depends on it.
func (m *Memory) setInputSize(size int) {
	m.inputSize = size
	m.limit = asn1.DefaultMaxMemory(size)
	m.budget = m.limit
}

// apply takes one option or more. The usual list, of just an arena, needs no loop.
func (d *decoding) apply(options []asn1.Option, slabs *Slabs) {
	if isJustArena(options) {
		d.attach(options[0].Arena, slabs)
		return
	}
	d.applyEach(options, slabs)
}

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
		d.maxEmpty = o.MaxEmptyElements
	}
	if o.MaxMemory > 0 {
		d.limit = min(o.MaxMemory, math.MaxInt/2) // leaves the budget room to count in
		d.budget = d.limit
	}
}

// readable returns how many octets the message may take, or -1 if the input is refused for its size.
func (d *decoding) readable() int {
	if d.inputSize > d.maxSize && d.rest == nil {
		d.tooLarge(0)
		return -1
	}
	return min(d.inputSize, d.maxSize)
}

func (d *decoding) tooLarge(offset int) int {
	expected := fmt.Sprintf("a message of at most %d octets (raise MaxSize, or --max-size)", d.maxSize)
	d.record(asn1.ErrLimit, offset, &mismatch{expected, "more"})
	return failed
}

func (d *decoding) outOfMemory(offset int) int {
	d.record(asn1.ErrLimit, offset, tooMuchMemory(d.limit))
	return failed
}

func tooMuchMemory(limit int) *mismatch {
	expected := fmt.Sprintf("a message that takes at most %d bytes of memory (raise MaxMemory, or --max-memory)", limit)
	return &mismatch{expected, "one that takes more"}
}

func tooDeep(limit int) *mismatch {
	return &mismatch{fmt.Sprintf("at most %d levels of nesting (raise MaxDepth, or --max-depth)", limit), "more"}
}

// finish ends a message that took the first used octets of input.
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
		d.record(asn1.ErrInvalid, -1, missingIE(d.missingFrom.qualifiedName(d.missingSlot)))
	}
	d.detach()
	if d.HasProblems() {
		d.publish(name)
	}
	if d.err == nil {
		return nil
	}
	if d.err.Err == asn1.ErrTruncated && len(input) > d.maxSize { //nolint:errorlint // set by record
		// It was the limit that cut the input short.
		offset := d.err.Offset
		d.err = nil
		d.tooLarge(offset)
	}
	d.prefix(name)
	return d.err
}

func octetsAfter(n int) *mismatch {
	return &mismatch{"the end of the input", count(n, "more octet")}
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

// InAt is At and then In, in one call, which is less for the compiler to build.
//
//go:noinline
func (d *decoding) InAt(name string, i, p int) int {
	return d.In(name, d.At(i, p))
}
