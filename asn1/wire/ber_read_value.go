package wire

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
)

// primitive returns the contents of a primitive value, as a part of the input.
func (d *BERReader) primitive(p int, tag Tag) ([]byte, int) {
	if start, end := d.shortHeader(p, tag, 0); end >= 0 {
		return d.buf[start:end], end
	}
	constructed, length, next := d.expect(p, tag)
	switch {
	case next < 0:
		return nil, next
	case constructed:
		return nil, d.invalid(p, &mismatch{"a primitive value", "a constructed one"})
	}
	return d.buf[next : next+length], next + length
}

// Bool reads a BOOLEAN (X.690 8.2, 11.1).
func (d *BERReader) Bool(p int, tag Tag) (bool, int) {
	data, next := d.primitive(p, tag)
	if len(data) != 1 || d.Strict() && data[0] != 0 && data[0] != 0xff {
		found := fmt.Sprintf("%s, %.8x", plural(len(data), "octet"), data)
		return false, d.failIfBad(p, next, &mismatch{"the one octet 00 or ff", found})
	}
	return data[0] != 0, next
}

// Null reads a NULL (X.690 8.8).
func (d *BERReader) Null(p int, tag Tag) int {
	data, next := d.primitive(p, tag)
	if len(data) != 0 {
		return d.invalid(p, &mismatch{"no contents", plural(len(data), "octet")})
	}
	return next
}

// smallInteger is the fast path for an INTEGER of at most eight octets, in its shortest form. For
// any other it returns a negative end.
func (d *BERReader) smallInteger(p int, tag Tag) (n int64, end int) {
	start, end := d.shortHeader(p, tag, 0)
	if uint(end-start-1) >= 8 {
		return 0, -1
	}
	n = int64(int8(d.at(start)))
	for i := start + 1; i < end; i++ {
		n = n<<8 | int64(d.at(i))
	}
	if end-start > 1 && signedBits(n) <= 8*(end-start-1) {
		return 0, -1
	}
	return n, end
}

// Integer reads any INTEGER (X.690 8.3). The standard forbids a redundant first octet, but senders
// do write one. So only DER refuses it.
func (d *BERReader) Integer(p int, tag Tag, r *Range) (x asn1.Int, _ int) {
	if n, end := d.smallInteger(p, tag); end >= 0 && (!r.HasMin && !r.HasMax || r.Holds(asn1.NewInt(n))) {
		return asn1.NewInt(n), end
	}

	data, next := d.primitive(p, tag)
	switch {
	case next < 0:
		return x, next
	case len(data) == 0:
		return x, d.invalid(p, &mismatch{"a number", "no octets"})
	case d.Strict() && isPadded(data):
		return x, d.invalid(p, &mismatch{"a number in its shortest form, as DER requires", "a longer one"})
	case len(data) > 8:
		data, next = d.ownedCopy(next-len(data), next) // A large asn1.Int keeps its octets.
	}
	x = asn1.IntFromOctets(asString(data))
	if !r.Holds(x) {
		return x, d.violation(p, next, r.mismatch(x))
	}
	return x, next
}

// Int64 reads an INTEGER from least to most.
func (d *BERReader) Int64(p int, tag Tag, least, most int64) (int64, int) {
	if n, end := d.smallInteger(p, tag); end >= 0 && n >= least && n <= most {
		return n, end
	}
	x, next := d.Integer(p, tag, &anyInteger)
	n, fits := x.Int64()
	if !fits || n < least || n > most {
		return n, d.violation(p, next, rangeOf(least, uint64(most-least)).mismatch(x))
	}
	return n, next
}

// Uint64 is like Integer, for a range that fits a uint64.
func (d *BERReader) Uint64(p int, tag Tag, r *Range) (uint64, int) {
	x, p := d.Integer(p, tag, r)
	n, _ := x.Uint64()
	return n, p
}

// Enum reads an ENUMERATED (X.690 8.4), and returns the item's number.
func (d *BERReader) Enum(p int, tag Tag, e *Enumeration) (int64, int) {
	if n, end := d.smallInteger(p, tag); end >= 0 && e.allows(n) {
		return n, end
	}
	x, next := d.Integer(p, tag, &anyInteger)
	n, fits := x.Int64()
	switch {
	case !fits || !fitsEnum(n) && !e.Knows(n):
		return 0, d.failIfBad(p, next, e.mismatch(briefNumber(x)))
	case !e.allows(n):
		return n, d.violation(p, next, e.mismatch(briefNumber(x)))
	}
	return n, next
}

// Real reads a REAL (X.690 8.5).
func (d *BERReader) Real(p int, tag Tag) (float64, int) {
	data, next := d.primitive(p, tag)
	f, bad := parseReal(&d.Memory, data, d.Strict())
	return f, d.failIfBad(p, next, bad)
}

// OID reads an OBJECT IDENTIFIER or a RELATIVE-OID (X.690 8.19, 8.20).
func (d *BERReader) OID(p int, tag Tag, relative bool) (asn1.OID, int) {
	data, next := d.primitive(p, tag)
	oid, bad := parseOID(&d.Memory, data, relative)
	return oid, d.failIfBad(p, next, bad)
}
