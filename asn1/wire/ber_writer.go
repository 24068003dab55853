package wire

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// A BERWriter writes DER, or BER with definite lengths and primitive strings. It appends to a
// slice, front to back. Its methods report false after an error.
//
// A length is not known until the contents have been written. So the writer reserves one octet
// for it, and moves the contents if they turn out to need a longer one.
type BERWriter struct {
	// Lenient allows a value that violates its constraint.
	Lenient bool

	buf []byte
	firstError
	dst     []byte  // the caller's buffer, which the message is appended to
	scratch *[]byte // the buffer in use if dst was full, or nil
	rule    asn1.Rule
	depth   int // the levels of recursive types that have been entered
}

// Start begins a message that will be appended to dst.
func (e *BERWriter) Start(rule asn1.Rule, dst []byte) {
	e.rule = rule
	e.buf = dst
	e.dst = dst
	if len(dst) == cap(dst) {
		// Write into a pooled buffer, so that dst grows only once, at the end.
		e.scratch = getScratch(minBufferSize)
		e.buf = (*e.scratch)[:0]
	}
}

// Finish returns dst with the message appended. After an error it returns dst unchanged, and starts
// the error's path with name, which is that of the message's type.
func (e *BERWriter) Finish(name string) ([]byte, error) {
	if e.scratch != nil {
		written := e.buf
		if e.err == nil {
			e.buf = append(e.dst, written...) //nolint:gocritic // buf is the result from here on
		}
		*e.scratch = written[:cap(written)]
		scratchPool.Put(e.scratch)
	}
	if e.err != nil {
		e.prefix(name)
		return e.dst, e.err
	}
	return e.buf, nil
}

// Strict reports whether the rule is DER.
func (e *BERWriter) Strict() bool {
	return e.rule == asn1.DER
}

// invalid records a value that cannot be encoded, and returns false.
func (e *BERWriter) invalid(what *mismatch) bool {
	e.record(asn1.ErrInvalid, noOffset, what)
	return false
}

// In adds a member's name to the path of the error, and returns ok, which is false.
//
//go:noinline
func (e *BERWriter) In(name string, ok bool) bool {
	e.prefix(name)
	return ok
}

// InAt calls At and then In. One call in place of two makes generated code quicker to compile.
//
//go:noinline
func (e *BERWriter) InAt(name string, i int, ok bool) bool {
	return e.In(name, e.At(i, ok))
}

// At adds a list's index to the path of the error, and returns ok, which is false.
//
//go:noinline
func (e *BERWriter) At(i int, ok bool) bool {
	e.prefix(indexStep(i))
	return ok
}

// WrongSize records that a list or a string has the size n, which its constraint does not allow.
// Like the next three methods, it returns false.
func (e *BERWriter) WrongSize(n int, size Size) bool { return e.invalid(size.mismatch(n)) }

// Refuse records that a value cannot be written, for any other reason.
func (e *BERWriter) Refuse(expected, found string) bool { return e.invalid(&mismatch{expected, found}) }

// Breach records that a value violates a constraint.
func (e *BERWriter) Breach(constraint string) bool { return e.invalid(constraintViolation(constraint)) }

// MissingIE records that a mandatory information element is absent.
func (e *BERWriter) MissingIE(name string) bool { return e.invalid(missingIE(name)) }

// Enter counts one more level of a recursive type. It fails if the value is so deep that it must be cyclic.
func (e *BERWriter) Enter() bool {
	e.depth++
	return e.depth <= maxRecursion || e.invalid(cyclicValue)
}

// Leave undoes Enter.
func (e *BERWriter) Leave() { e.depth-- }

// header writes the identifier, and reserves one octet for the length. It returns the start of the contents.
func (e *BERWriter) header(tag Tag, isConstructed bool) int {
	start := e.TryOpen(tag.Identifier(isConstructed))
	if start > 0 {
		return start
	}
	first := tag.classBits() | constructedBit*byte(Bit(isConstructed))
	if tag.number() < longTag {
		e.buf = append(e.buf, first|byte(tag))
	} else {
		e.buf = append(e.buf, first|longTag)
		e.buf = appendBase128(e.buf, uint64(tag.number()))
	}
	e.buf = append(e.buf, 0)
	return len(e.buf)
}

// begin begins a primitive value whose length is not yet known. It returns the start of the
// contents, for Close.
func (e *BERWriter) begin(tag Tag) int {
	return e.header(tag, false)
}

// Open begins a constructed value. It returns the start of the contents, for Close.
func (e *BERWriter) Open(tag Tag) int {
	return e.header(tag, true)
}

// Close ends the value whose contents begin at start.
func (e *BERWriter) Close(start int) {
	isClosed := e.TryClose(start)
	if !isClosed {
		e.closeLong(start)
	}
}

// closeLong moves the contents to make space for a length in the long form, and writes that length.
func (e *BERWriter) closeLong(start int) {
	n := len(e.buf) - start
	octets := octetsOf(uint64(n))
	e.buf = append(e.buf, make([]byte, octets)...)
	copy(e.buf[start+octets:], e.buf[start:])
	e.buf[start-1] = 0x80 | byte(octets)
	for i := range octets {
		e.buf[start+i] = byte(n >> (8 * (octets - 1 - i)))
	}
}

// primitive writes a primitive value that has the given contents. It always reports true.
func (e *BERWriter) primitive(tag Tag, data []byte) bool {
	id := tag.Identifier(false)
	isWritten := id != 0 && e.TryOctets(id, data)
	if isWritten {
		return true
	}
	start := e.begin(tag)
	e.buf = append(e.buf, data...)
	e.Close(start)
	return true
}

// Sort puts the values written since start in the order that DER requires: the members of a SET by
// tag (X.690 10.3), and the elements of a SET OF by encoding (X.690 11.6). In BER it does nothing.
func (e *BERWriter) Sort(start int, byTag bool) {
	n := len(e.buf) - start
	if !e.Strict() || n < 2 {
		return
	}
	isOneValue := e.buf[start]&longTag != longTag && int(int8(e.buf[start+1])) == n-2
	if isOneValue {
		return
	}

	scratch := getScratch(n)
	defer scratchPool.Put(scratch)
	contents := (*scratch)[:n]
	copy(contents, e.buf[start:])

	type element struct {
		tag        Tag
		start, end int
	}
	elements := make([]element, 0, 32)
	d := berReaderOf(contents)
	for p := 0; p < len(contents); {
		end := d.skip(p)
		elements = append(elements, element{tag: d.Peek(p), start: p, end: end})
		p = end
	}

	slices.SortStableFunc(elements, func(a, b element) int {
		if byTag {
			return cmp.Compare(a.tag, b.tag)
		}
		return bytes.Compare(contents[a.start:a.end], contents[b.start:b.end])
	})
	e.buf = e.buf[:start]
	for _, el := range elements {
		e.buf = append(e.buf, contents[el.start:el.end]...)
	}
}

// berReaderOf returns a reader that can find the bounds of the values in data. It cannot allocate.
func berReaderOf(data []byte) BERReader {
	d := BERReader{decoding: decoding{rule: asn1.BER, maxDepth: maxRecursion}}
	d.setInput(data)
	return d
}

// Any writes data as it is. It fails unless data is exactly one value, including its header.
func (e *BERWriter) Any(data []byte) bool {
	if !e.isOneValue(data) {
		expected := "one whole value in " + e.rule.String() + ", with its tag and length"
		return e.Refuse(expected, plural(len(data), "octet")+" of something else")
	}
	e.buf = append(e.buf, data...)
	return true
}

// isOneValue reports whether data is exactly one value. A header of two octets needs no reader.
func (e *BERWriter) isOneValue(data []byte) bool {
	if n := len(data); n >= 2 && data[0]&longTag != longTag && data[0]&^constructedBit != 0 && int(int8(data[1])) == n-2 {
		return true
	}
	d := berReaderOf(data)
	d.rule = e.rule
	return d.skip(0) == len(data)
}

// Raw writes an undecoded value. It fails if that was received in a packed rule.
func (e *BERWriter) Raw(raw asn1.Raw) bool {
	// BER is accepted in DER too. Any refuses what DER forbids, as far as it can tell without the type.
	if bad := checkKeptRule(raw.Rule, asn1.BER); bad != nil {
		return e.invalid(bad)
	}
	return e.Any(raw.Bytes)
}

// UnknownAdditions writes the unknown members of a SEQUENCE or SET.
func (e *BERWriter) UnknownAdditions(u *Unknown) bool {
	return u == nil || e.unknown(u)
}

// unknown is the part of UnknownAdditions that is not inlined.
func (e *BERWriter) unknown(u *Unknown) bool {
	if u.trailing.Len > 0 {
		return e.invalid(checkKeptRule(u.rule, e.rule))
	}
	for _, a := range u.additions {
		isWritten := e.Raw(asn1.Raw{Rule: u.rule, Bytes: a.data})
		if !isWritten {
			return false
		}
	}
	return true
}

// OtherAlternative writes the unknown alternative in u, for a CHOICE in which no known one is set.
// It fails if u has none.
func (e *BERWriter) OtherAlternative(u *Unknown) bool {
	if !u.HasAdditions() {
		return e.invalid(noAlternative)
	}
	return e.Raw(asn1.Raw{Rule: u.rule, Bytes: u.additions[0].data})
}
