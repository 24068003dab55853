package wire

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"unicode/utf8"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// A JERWriter writes JSON according to X.697. The zero value is ready to use.
//
// It does not check constraints, so that any value can be logged. It refuses only what has no JSON
// form. After an error its methods may still be called, and Finish reports the first.
type JERWriter struct {
	firstError
	buf  []byte
	path []jsonStep
}

// A jsonStep is an open object or array.
type jsonStep struct {
	name  string // in an object, the name of the current member
	count int    // how many members or elements have been begun
}

// Finish returns the text. After an error, it starts the error's path with name, which is that of
// the value's type.
func (w *JERWriter) Finish(name string) ([]byte, error) {
	if w.err != nil {
		w.prefix(name)
		return nil, w.err
	}
	return w.buf, nil
}

// Refuse records that the current value cannot be written.
func (w *JERWriter) Refuse(expected, found string) {
	w.invalid(&mismatch{expected, found})
}

// invalid records an error with the current path, unless there is one already.
func (w *JERWriter) invalid(what *mismatch) {
	if w.err != nil {
		return
	}
	w.record(asn1.ErrInvalid, noOffset, what)
	for _, step := range slices.Backward(w.path[:min(len(w.path), asn1.DefaultMaxDepth)]) {
		switch {
		case step.name != "":
			w.prefix(step.name)
		case step.count > 0:
			w.prefix(indexStep(step.count - 1))
		}
	}
}

// Open begins an object or an array with its bracket.
func (w *JERWriter) Open(bracket byte) {
	w.buf = append(w.buf, bracket)
	w.path = append(w.path, jsonStep{})
}

// Close ends an object or an array with its bracket.
func (w *JERWriter) Close(bracket byte) {
	w.buf = append(w.buf, bracket)
	w.path = w.path[:len(w.path)-1]
}

// Item begins an element, and returns w.
func (w *JERWriter) Item() *JERWriter {
	step := &w.path[len(w.path)-1]
	step.count++
	if step.count > 1 {
		w.buf = append(w.buf, ',')
	}
	return w
}

// Key begins a member, whose name must need no escapes, and returns w.
func (w *JERWriter) Key(name string) *JERWriter {
	w.Item()
	w.path[len(w.path)-1].name = name
	w.buf = appendKey(w.buf, name)
	return w
}

// Bool writes a BOOLEAN.
func (w *JERWriter) Bool(b bool) { w.buf = strconv.AppendBool(w.buf, b) }

// Null writes a NULL.
func (w *JERWriter) Null() { w.buf = append(w.buf, "null"...) }

// Integer writes any INTEGER.
func (w *JERWriter) Integer(x asn1.Int) {
	if n, fits := x.Int64(); fits {
		w.buf = appendDecimal(w.buf, n)
		return
	}
	const maxBits = 3 * maxDigits // A digit holds more than three bits, so a reader accepts the result.
	n := x.Big()
	if n.BitLen() > maxBits {
		w.Refuse("a number of at most "+plural(maxBits, "bit")+", for JSON", briefNumber(x))
		return
	}
	w.buf = n.Append(w.buf, 10)
}

// Enum writes the ENUMERATED item that has the given number. An item that the type lacks is written
// as {"_unknown": number}.
func (w *JERWriter) Enum(number int64, e *Enumeration) {
	if e.Knows(number) {
		w.buf = appendQuotedName(w.buf, e.Name(number))
		return
	}
	w.Open('{')
	w.Key(unknownMember).Integer(asn1.NewInt(number))
	w.Close('}')
}

// Real writes a REAL.
func (w *JERWriter) Real(f float64) {
	for i, special := range specialReals {
		if SameReal(f, special) {
			w.Text(realNames[i])
			return
		}
	}
	w.buf = strconv.AppendFloat(w.buf, f, 'g', -1, 64)
}

// Text writes a character string, a time or an object identifier.
func (w *JERWriter) Text(s string) {
	if isPlainASCII(s) {
		w.buf = appendQuotedName(w.buf, s)
		return
	}
	if !utf8.ValidString(s) {
		w.Refuse("UTF-8", quote(s))
	}
	w.buf = append(w.buf, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			w.buf = append(w.buf, '\\', byte(r))
		case r < ' ' || r >= 0x7f && r < 0xa0: // JSON allows the upper control codes, but a terminal may obey them.
			w.buf = append(w.buf, `\u00`...)
			w.buf = appendHex(w.buf, []byte{byte(r)})
		default:
			w.buf = utf8.AppendRune(w.buf, r)
		}
	}
	w.buf = append(w.buf, '"')
}

// Octets writes an OCTET STRING.
func (w *JERWriter) Octets(data []byte) {
	w.buf = appendQuotedHex(w.buf, data)
}

// fixedBits writes a BIT STRING of the fixed size n, as hex digits.
func (w *JERWriter) fixedBits(s asn1.BitString, n int) {
	if bad := checkBits(s); bad != nil {
		w.invalid(bad)
		return
	}
	if s.Len != n {
		w.invalid(Size{Min: n, Max: n}.mismatch(s.Len))
	}
	w.buf = append(w.buf, '"')
	w.buf = appendHex(w.buf, s.Bytes[:s.Len/8])
	if s.Len%8 != 0 {
		w.buf = appendHex(w.buf, []byte{lastOctet(s)})
	}
	w.buf = append(w.buf, '"')
}

// word is like fixedBits, for at most 64 bits that are given as a number.
func (w *JERWriter) word(x uint64, n int) {
	if bits.Len64(x) > n {
		w.invalid(wordTooWide(x, n))
	}
	var octets [8]byte
	binary.BigEndian.PutUint64(octets[:], x<<(64-n))
	w.Octets(octets[:(n+7)/8])
}

// Bits writes a BIT STRING of the fixed size n. If n is -1, the size varies, and it writes an
// object with a value and a length.
func (w *JERWriter) Bits(s asn1.BitString, n int) {
	if n >= 0 {
		w.fixedBits(s, n)
		return
	}
	w.Open('{')
	w.Key("value").fixedBits(s, s.Len)
	w.Key("length").Integer(asn1.NewInt(int64(s.Len)))
	w.Close('}')
}

// Raw writes an undecoded open type as its encoding, such as {"_aper": "00ff"}.
func (w *JERWriter) Raw(raw asn1.Raw) {
	name := rawMember
	if raw.Rule != 0 {
		name = "_" + raw.Rule.String()
	}
	w.Open('{')
	w.Key(name).Octets(raw.Bytes)
	w.Close('}')
}

// Unknown writes the member that holds an object's unknown content, if it has any. This is not a
// part of X.697. Every member but the rule is optional:
//
//	"_unknown": {"rule": "aper", "bitmap": 3, "additions": [{"index": 2, "value": "80"}],
//	             "trailing": {"value": "c0", "length": 2}}
func (w *JERWriter) Unknown(u *Unknown) {
	if u == nil || u.rule == 0 {
		return
	}
	w.Key(unknownMember).unknownContent(u)
}

func (w *JERWriter) unknownContent(u *Unknown) {
	w.Open('{')
	w.Key("rule").Text(u.rule.String())
	if u.bitmap > 0 {
		w.Key("bitmap").Integer(asn1.NewInt(int64(u.bitmap)))
	}
	if len(u.additions) > 0 {
		w.Key("additions").Open('[')
		for _, a := range u.additions {
			w.Item().Open('{')
			if u.rule != asn1.BER && u.rule != asn1.DER {
				w.Key("index").Integer(asn1.NewInt(int64(a.index)))
			}
			w.Key("value").Octets(a.data)
			w.Close('}')
		}
		w.Close(']')
	}
	if u.trailing.Len > 0 {
		w.Key("trailing").Bits(u.trailing, -1)
	}
	w.Close('}')
}

// appendKey appends the name of a member, which must need no escapes, and its colon.
func appendKey(b []byte, name string) []byte {
	return append(appendQuotedName(b, name), ':')
}

// appendQuotedName appends a string that needs no escapes.
func appendQuotedName(b []byte, name string) []byte {
	b = append(b, '"')
	b = append(b, name...)
	return append(b, '"')
}

// isPlainASCII reports whether s is printable ASCII that needs no escapes.
func isPlainASCII(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

func appendDecimal(b []byte, n int64) []byte {
	if n >= 0 && n <= 9 { // most numbers in a message
		return append(b, '0'+byte(n))
	}
	return strconv.AppendInt(b, n, 10)
}

func appendQuotedHex(b, data []byte) []byte {
	b = append(b, '"')
	b = appendHex(b, data)
	return append(b, '"')
}

// hexPairs has the two hex digits of each octet.
var hexPairs = func() (pairs [256][2]byte) {
	const digits = "0123456789abcdef"
	for octet := range pairs {
		pairs[octet] = [2]byte{digits[octet>>4], digits[octet&15]}
	}
	return pairs
}()

// appendHex does what hex.AppendEncode does, with one load and one store for each octet.
func appendHex(b, data []byte) []byte {
	if len(data) == 0 {
		return b
	}
	start := len(b)
	b = slices.Grow(b, 2*len(data))[:start+2*len(data)]

	// Seen as pairs, the digits have the same indexes as the octets, so the loop needs no bounds checks.
	pairs := unsafe.Slice((*[2]byte)(unsafe.Pointer(&b[start])), len(data))
	for i, octet := range data {
		pairs[i] = hexPairs[octet]
	}
	return b
}

// Reset discards w's state, and makes it append to b.
func (w *JERWriter) Reset(b []byte) {
	w.err = nil
	w.buf = b
	w.path = w.path[:0]
}
