package wire

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// A BERWriter writes DER, or BER with definite lengths and primitive strings.
// Its methods report false after a fault.
type BERWriter struct {
	// Lenient lets it write a value outside its constraint.
	Lenient bool

	buf []byte
	faults
	dst     []byte
	scratch *[]byte // if dst had no room
	rule    asn1.Rule
	depth   int
}

// Start begins a message that will be appended to dst.
func (e *BERWriter) Start(rule asn1.Rule, dst []byte) {
	e.rule, e.buf, e.dst = rule, dst, dst
	if len(dst) == cap(dst) { // so that dst grows once, and not at every doubling
		e.scratch = borrow(16)
		e.buf = (*e.scratch)[:0]
	}
}

// Finish returns dst with the message of the named type after it, or as it was after a fault.
func (e *BERWriter) Finish(name string) ([]byte, error) {
	if written := e.buf; e.scratch != nil {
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

func (e *BERWriter) invalid(what *mismatch) bool {
	e.record(asn1.ErrInvalid, -1, what)
	return false
}

// In adds a member's name to the path of the error, and returns ok, which is false.
//
//go:noinline
func (e *BERWriter) In(name string, ok bool) bool {
	e.prefix(name)
	return ok
}

// InAt is as [PackedWriter.InAt].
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

// WrongSize reports a list of n elements.
func (e *BERWriter) WrongSize(n int, size Size) bool { return e.invalid(size.mismatch(n)) }

// Refuse reports a value that cannot be written.
func (e *BERWriter) Refuse(expected, found string) bool { return e.invalid(&mismatch{expected, found}) }

// Breach reports a value that does not meet a constraint.
func (e *BERWriter) Breach(constraint string) bool { return e.invalid(constraintViolation(constraint)) }

// MissingIE reports that a mandatory information element is absent.
func (e *BERWriter) MissingIE(name string) bool { return e.invalid(missingIE(name)) }

// Enter counts one more level of a recursive type.
func (e *BERWriter) Enter() bool {
	e.depth++
	return e.depth <= maxRecursion || e.invalid(holdsItself)
}

// Leave undoes Enter.
func (e *BERWriter) Leave() { e.depth-- }

// header writes the identifier and room for a short length, and returns where the contents begin.
func (e *BERWriter) header(tag Tag, isConstructed bool) int {
	start := e.TryOpen(tag.Identifier(isConstructed))
	if start > 0 {
		return start
	}
	first := tag.classBits() | constructedBit*byte(Bit(isConstructed))
	if tag.number() < 0x1f {
		e.buf = append(e.buf, first|byte(tag))
	} else {
		e.buf = append(e.buf, first|0x1f)
		e.buf = appendBase128(e.buf, uint64(tag.number()))
	}
	e.buf = append(e.buf, 0)
	return len(e.buf)
}

// begin begins a primitive value whose length is not yet known, and returns what Close needs.
func (e *BERWriter) begin(tag Tag) int {
	return e.header(tag, false)
}

// Open begins a constructed value, and returns what Close needs.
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

// Sort puts the values written since start in DER's order: a SET's by tag, and a SET OF's by encoding.
func (e *BERWriter) Sort(start int, byTag bool) {
	if n := len(e.buf) - start; !e.Strict() || n < 2 || e.buf[start]&0x1f != 0x1f && int(int8(e.buf[start+1])) == n-2 { // one value
		return
	}
	scratch := borrow(len(e.buf) - start)
	defer scratchPool.Put(scratch)
	contents := (*scratch)[:copy(*scratch, e.buf[start:])]
	type element struct {
		tag        Tag
		start, end int
	}
	elements := make([]element, 0, 32)
	d := readerOf(contents)
	for p := 0; p < len(contents); p = elements[len(elements)-1].end {
		elements = append(elements, element{d.Peek(p), p, d.skip(p)})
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

func readerOf(data []byte) BERReader {
	d := BERReader{decoding: decoding{rule: asn1.BER, maxDepth: maxRecursion}}
	d.setInput(data)
	return d
}

// Bool writes a BOOLEAN.
func (e *BERWriter) Bool(tag Tag, b bool) bool {
	return e.primitive(tag, []byte{0xff * byte(Bit(b))})
}

// Null writes a NULL.
func (e *BERWriter) Null(tag Tag) bool {
	return e.primitive(tag, nil)
}

// Integer writes any INTEGER.
func (e *BERWriter) Integer(tag Tag, x asn1.Int, r *Range) bool {
	if (r.HasMin || r.HasMax) && !r.Holds(x) && !e.Lenient {
		return e.invalid(r.mismatch(x))
	}
	if n, fits := x.Int64(); fits {
		return e.smallInteger(tag, n)
	}
	return e.bigInteger(tag, x)
}

func (e *BERWriter) smallInteger(tag Tag, x int64) bool {
	id := tag.Identifier(false)
	return id != 0 && e.TryInt(id, x) || e.bigInteger(tag, asn1.NewInt(x))
}

func (e *BERWriter) bigInteger(tag Tag, x asn1.Int) bool {
	start := e.begin(tag)
	e.buf = x.AppendOctets(e.buf)
	e.Close(start)
	return true
}

// Int64 writes an INTEGER from least to most.
func (e *BERWriter) Int64(tag Tag, x, least, most int64) bool {
	if (x < least || x > most) && !e.Lenient {
		return e.invalid(rangeOf(least, uint64(most-least)).mismatch(asn1.NewInt(x)))
	}
	return e.smallInteger(tag, x)
}

// Enum writes the ENUMERATED item of that number.
func (e *BERWriter) Enum(tag Tag, number int64, enum *Enumeration) bool {
	if !enum.allows(number) && !e.Lenient {
		return e.invalid(enum.mismatch(itoa(number)))
	}
	return e.smallInteger(tag, number)
}

// Real writes a REAL.
func (e *BERWriter) Real(tag Tag, f float64) bool {
	return e.primitive(tag, appendReal(make([]byte, 0, 16), f))
}

// OID writes an OBJECT IDENTIFIER or a RELATIVE-OID.
func (e *BERWriter) OID(tag Tag, oid asn1.OID, relative bool) bool {
	start := e.begin(tag)
	var bad *mismatch
	e.buf, bad = appendOID(e.buf, oid, relative)
	if bad != nil {
		return e.invalid(bad)
	}
	e.Close(start)
	return true
}

// Octets writes an OCTET STRING.
func (e *BERWriter) Octets(tag Tag, data []byte, size Size) bool {
	if !size.Holds(len(data)) && !e.Lenient {
		return e.WrongSize(len(data), size)
	}
	return e.primitive(tag, data)
}

// Bits writes a BIT STRING. If its bits have names, DER drops trailing zeros.
func (e *BERWriter) Bits(tag Tag, s asn1.BitString, size Size, named bool) bool {
	if bad := checkBits(s); bad != nil {
		return e.invalid(bad)
	}
	if named && (e.Strict() || s.Len > size.Max) {
		s = trimBits(s)
	}
	if (s.Len > size.Max || s.Len < size.Min && !named) && !e.Lenient {
		return e.WrongSize(s.Len, size)
	}
	start := e.begin(tag)
	e.buf = append(append(e.buf, byte(-s.Len&7)), s.Bytes[:s.Len/8]...)
	if s.Len%8 != 0 {
		e.buf = append(e.buf, lastOctet(s))
	}
	e.Close(start)
	return true
}

// Word writes a BIT STRING of n bits, at most 64.
func (e *BERWriter) Word(tag Tag, x uint64, n int, named bool) bool {
	if bits.Len64(x) > n {
		return e.invalid(wordTooWide(x, n))
	}
	var data [8]byte
	binary.BigEndian.PutUint64(data[:], x<<(64-n))
	return e.Bits(tag, asn1.BitString{Bytes: data[:], Len: n}, anySize, named)
}

// Text writes a character string or a time.
func (e *BERWriter) Text(tag Tag, s string, t *Text) bool {
	if _, bad := t.check(s, e.rule); bad != nil {
		var hasOctets bool
		s, _, hasOctets = t.unmended(s, e.rule)
		if !e.Lenient || !hasOctets {
			return e.invalid(bad)
		}
	}
	start := e.begin(tag)
	switch layout, width := t.charset.calendarLayout(), t.charset.width(); {
	case layout != "":
		e.buf = appendCalendarDigits(e.buf, layout, s)
	case width > 1:
		e.buf = appendWide(e.buf, s, width)
	default:
		e.buf = append(e.buf, s...)
	}
	e.Close(start)
	return true
}

// Any writes data, which must be one whole value.
func (e *BERWriter) Any(data []byte) bool {
	if !e.isOneValue(data) {
		return e.Refuse("one whole value in "+e.rule.String()+", with its tag and length", count(len(data), "octet")+" of something else")
	}
	e.buf = append(e.buf, data...)
	return true
}

func (e *BERWriter) isOneValue(data []byte) bool {
	if n := len(data); n >= 2 && data[0]&0x1f != 0x1f && data[0]&^constructedBit != 0 && int(int8(data[1])) == n-2 {
		return true
	}
	d := readerOf(data)
	d.rule = e.rule
	return d.skip(0) == len(data)
}

// Raw writes a value that was kept with its rule.
func (e *BERWriter) Raw(raw asn1.Raw) bool {
	// Any refuses what DER cannot have, as far as that can be seen without the type.
	if bad := foreign(raw.Rule, asn1.BER); bad != nil {
		return e.invalid(bad)
	}
	return e.Any(raw.Bytes)
}

// UnknownAdditions writes the unknown members of a SEQUENCE or SET.
func (e *BERWriter) UnknownAdditions(u *Unknown) bool {
	return u == nil || e.unknown(u)
}

func (e *BERWriter) unknown(u *Unknown) bool {
	if u.trailing.Len > 0 {
		return e.invalid(foreign(u.rule, e.rule))
	}
	for _, a := range u.additions {
		if !e.Raw(asn1.Raw{Rule: u.rule, Bytes: a.data}) {
			return false
		}
	}
	return true
}

// OtherAlternative writes the unknown alternative of a CHOICE that has no
// known one set, or fails if there is none.
func (e *BERWriter) OtherAlternative(u *Unknown) bool {
	if !u.HasAdditions() {
		return e.invalid(noAlternative)
	}
	return e.Raw(asn1.Raw{Rule: u.rule, Bytes: u.additions[0].data})
}
