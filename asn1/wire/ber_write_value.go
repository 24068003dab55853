package wire

import (
	"encoding/binary"
	"math/bits"

	"github.com/busyhour/busyhour/asn1"
)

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

// smallInteger writes an INTEGER without checking it, by the fast path if it can.
func (e *BERWriter) smallInteger(tag Tag, x int64) bool {
	id := tag.Identifier(false)
	return id != 0 && e.TryInt(id, x) || e.bigInteger(tag, asn1.NewInt(x))
}

// bigInteger writes an INTEGER of any size without checking it.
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

// Enum writes the ENUMERATED item that has the given number.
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
	unusedBits := byte(-s.Len & 7)
	e.buf = append(e.buf, unusedBits)
	e.buf = append(e.buf, s.Bytes[:s.Len/8]...)
	if s.Len%8 != 0 {
		e.buf = append(e.buf, lastOctet(s))
	}
	e.Close(start)
	return true
}

// Word writes a BIT STRING of the fixed size n, at most 64, from the number x.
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
		s, _, hasOctets = t.undoRepair(s, e.rule)
		if !e.Lenient || !hasOctets {
			return e.invalid(bad)
		}
	}

	start := e.begin(tag)
	layout := t.charset.calendarLayout()
	width := t.charset.width()
	switch {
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
