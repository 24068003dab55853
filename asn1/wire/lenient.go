package wire

import (
	"fmt"
	"sync"

	"github.com/busyhour/busyhour/asn1"
)

// Lenient decoding runs the same code as strict decoding until it finds an error. Then it recovers
// in one of two ways:
//
//   - A value that violates its constraint is tolerated, and stays in the result. This needs an
//     encoder to be able to write it again in the same bits.
//   - After any other error, the nearest open type around it is salvaged. Its octets are kept
//     undecoded, and decoding goes on after it.
//
// An error that decoding has recovered from is called a problem.
//
// A decoder does not know where in the message it is. It learns the path of an error only while the
// failed calls return, and after a problem they do not return. So the paths are found afterwards.
// For each problem the message is decoded again, and this replay is told to fail at that problem.

// maxProblems is how many problems are listed. It also bounds the number of replays.
const maxProblems = 32

// A recovery is the state of a lenient decoding that has met an error.
type recovery struct {
	problems []problem // up to maxProblems, and one that stands for the rest
	met      int       // how many errors there have been, listed or not
	garbage  int       // the bytes that were allocated to describe them

	name     string         // the name of the message's type
	trailing asn1.BitString // the bits that followed a PER or OER message

	// These are used only in a replay.
	failAt    int // the number of the error to fail at
	hasFailed bool
}

// A problem is an error that decoding has recovered from.
type problem struct {
	*asn1.Error
	number int // its place among all the errors met, counted from 1
}

// isLenient reports whether the caller asked for [asn1.Lenient].
func (d *decoding) isLenient() bool {
	return d.problems != nil
}

// HasProblems reports whether a lenient decoding has recovered from an error. If so, the caller
// should call Locate, and also Mark if the value has an Unknown.
func (d *decoding) HasProblems() bool {
	return d.recovery != nil
}

// tolerate records an error at a bit offset, and reports whether decoding may go on in spite of it.
func (d *decoding) tolerate(offset int, what *mismatch) bool {
	if d.err != nil {
		return false
	}
	d.record(asn1.ErrInvalid, offset, what)
	return d.recoverFromError()
}

// recoverFromError turns the recorded error into a problem, and reports whether it did. In a strict
// decoding it only marks the error as tolerable, so that the message can suggest [asn1.Lenient].
func (d *decoding) recoverFromError() bool {
	if !d.isInvalid() {
		return false
	}
	if !d.isLenient() {
		d.err.Tolerable = true
		return false
	}

	if d.recovery == nil {
		d.recovery = new(recovery)
	}
	r := d.recovery
	r.met++
	if r.hasFailed || r.met == r.failAt {
		r.hasFailed = true
		return false
	}

	failure := d.err
	d.err = nil

	// Describing an error allocates, and a message can have an error in every octet.
	garbage := garbageOf(failure)
	r.garbage += garbage
	d.budget -= garbage
	if d.Exhausted() {
		d.outOfMemory(failure.Offset)
		return false
	}
	if len(r.problems) <= maxProblems {
		r.problems = append(r.problems, problem{failure, r.met})
	}
	return true
}

// isInvalid reports whether the error is an invalid encoding. Decoding never recovers from a limit,
// or from truncated input.
func (d *decoding) isInvalid() bool {
	return d.err != nil && d.err.Err == asn1.ErrInvalid //nolint:errorlint // set by record
}

// garbageOf estimates the most bytes that were allocated to describe an error. Its texts were built
// a piece at a time, and each piece copied those before it.
func garbageOf(failure *asn1.Error) int {
	const fixed, copies = 256, 8
	const shortestStep = 4
	path := len(failure.Path)
	return fixed + copies*(len(failure.Expected)+len(failure.Found)) + path*path/shortestStep
}

// recoverInOpenType is like recoverFromError, for an error inside the open type that begins at a
// bit offset. It drops the earlier problems in that open type, since none of it will stay decoded.
func (d *decoding) recoverInOpenType(offset, octets int) bool {
	if d.isLenient() && d.isInvalid() {
		d.dropProblemsFrom(offset)
		d.err.Found += "; its open type stays as " + plural(octets, "octet")
	}
	return d.recoverFromError()
}

// dropProblemsFrom forgets the problems at a bit offset or after it.
func (d *decoding) dropProblemsFrom(offset int) {
	r := d.recovery
	for r != nil && len(r.problems) > 0 && r.problems[len(r.problems)-1].Offset >= offset {
		r.problems = r.problems[:len(r.problems)-1]
	}
}

// reportProblems stores the problems in the caller's list. Their path is only the name of the
// message until Locate completes it.
func (d *decoding) reportProblems(name string) {
	r := d.recovery
	r.name = name
	if len(r.problems) > maxProblems {
		unlisted := r.problems[maxProblems]
		unlisted.Expected = fmt.Sprintf("at most %d problems", maxProblems)
		unlisted.Found = "more, from here on, which are not listed"
	}
	list := make([]error, len(r.problems))
	for i, problem := range r.problems {
		problem.Path = name
		list[i] = problem.Error
	}
	*d.problems = list
}

// Mark notes in a message's Unknown that it has problems, so that an encoder will be as lenient as
// the decoder was. It also stores there any bits that followed the message.
func (d *decoding) Mark(u **Unknown) {
	kept := (*u).WithLenient()
	*u = kept
	if d.recovery.trailing.Len > 0 {
		kept.rule = d.rule
		kept.trailing = d.recovery.trailing
	}
}

// WithLenient marks u as lenient and returns it. If u is nil, it returns a new Unknown.
func (u *Unknown) WithLenient() *Unknown {
	if u == nil {
		u = new(Unknown)
	}
	u.isLenient = true
	return u
}

// IsLenient reports whether u belongs to a message that was decoded in spite of problems.
func (u *Unknown) IsLenient() bool {
	return u != nil && u.isLenient
}

// Locate finds the path of each problem, by decoding the input again. The function decode must read
// the message with the given reader, into a value that it then discards.
func (d *PackedReader) Locate(input []byte, slabs *Slabs, decode func(*PackedReader)) {
	replay := new(PackedReader)
	d.locate(func(options []asn1.Option, r *recovery) *asn1.Error {
		*replay = PackedReader{}
		replay.Start(d.rule, input, options, slabs)
		replay.recovery = r
		decode(replay)
		replay.detach()
		return replay.err
	})
}

// Locate finds the path of each problem. See [PackedReader.Locate].
func (d *BERReader) Locate(input []byte, slabs *Slabs, decode func(*BERReader)) {
	replay := new(BERReader)
	d.locate(func(options []asn1.Option, r *recovery) *asn1.Error {
		*replay = BERReader{}
		replay.Start(d.rule, input, options, slabs)
		replay.recovery = r
		decode(replay)
		replay.detach()
		return replay.err
	})
}

// replayArenas holds the arenas that replays decode into.
var replayArenas = sync.Pool{New: func() any { return new(asn1.Arena) }}

// locate calls replay for each problem. The replays share one arena, and together get the memory
// limit a second time. If they use that up, the remaining problems keep the message's name as their
// path.
func (d *decoding) locate(replay func([]asn1.Option, *recovery) *asn1.Error) {
	arena := replayArenas.Get().(*asn1.Arena)
	defer replayArenas.Put(arena)
	options := []asn1.Option{{
		Arena:            arena,
		Problems:         new([]error),
		MaxSize:          d.maxSize,
		MaxDepth:         d.maxDepth,
		MaxEmptyElements: d.maxEmptyElements,
		MaxMemory:        d.limit,
	}}
	if d.rest != nil {
		options[0].Rest = new([]byte)
	}

	for _, problem := range d.recovery.problems {
		if options[0].MaxMemory <= 0 {
			return
		}
		r := &recovery{failAt: problem.number}
		failure := replay(options, r)
		arena.Reset()
		if !r.hasFailed {
			return // The replay ran out of memory, or the problem lies after the end of the message.
		}
		located := firstError{failure}
		located.prefix(d.recovery.name)
		problem.Path = failure.Path
		options[0].MaxMemory -= r.garbage + garbageOf(failure)
	}
}
