package binary

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/bits"
	"strconv"
	"unicode/utf8"

	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// The ASN.1 of H.248 gives every value of a parameter as an OCTET STRING. What is in those octets
// depends on the dialect. In the standard one they are a complete BER encoding, of the type that
// the package defines, even if the message is in PER. That is called double wrapping:
//
//	Type          Text            Octets
//	Integer       40              02 01 28
//	Enumeration   state           0a 01 01
//	Boolean       on              01 01 ff
//	String        "Hi"            16 02 48 69
//	OctetString   00ff            04 02 00 ff
//	FixedPoint    1.5             02 05 01 80 00 00 00
//	SignalName    cg/dt           04 04 00 07 00 30
//
// In the dialect OTP the octets are the characters of the text, so no type is needed.

// The universal tags that a value is wrapped in (H.248.1 A.2).
const (
	tagBoolean     = 1
	tagInteger     = 2
	tagOctetString = 4
	tagEnumerated  = 10
	tagUTF8String  = 12
	tagIA5String   = 22
)

// More of BER, for the header of a wrapped value.
const (
	tagSequence      = 0x30
	firstConstructed = 0x20 // the first octets below this are the tags of primitive universal types
	longLength       = 0x80 // in the first length octet: the other bits count the length octets that follow
	maxLengthOctets  = 3    // the most that unwrap accepts
)

// A FixedPoint is a signed 64-bit integer, whose lower 32 bits are the fraction.
const (
	fixedOne   = 1 << 32 // 1.0
	fixedLimit = 1 << 31 // the magnitude of a value must be below this
)

// uint64Size is the length of an INTEGER from 1<<63 up, which needs a leading zero octet to be positive.
const uint64Size = 1 + 8

// rawValue returns octets as a raw value, in the form '020128'h.
func (d *decoder) rawValue(octets []byte) megaco.Value {
	return megaco.Value(d.memory.Hex("'", octets, "'h"))
}

// appendRaw appends the octets of v and reports true, if v is a raw value such as '020128'h. Otherwise
// it returns b unchanged.
func appendRaw(b []byte, v megaco.Value) ([]byte, bool) {
	if n := len(v); n < 3 || v[0] != '\'' || v[n-2] != '\'' || v[n-1]|kit.CaseBit != 'h' {
		return b, false
	}
	longer, err := hex.AppendDecode(b, []byte(v[1:len(v)-2]))
	if err != nil {
		return b, false
	}
	return longer, true
}

// appendValue appends the encoding of v, a value of the item that def defines. A raw value is its own
// encoding, in either dialect.
func (e *encoder) appendValue(b []byte, def *entry, v megaco.Value) []byte {
	b, raw := appendRaw(b, v)
	switch {
	case raw:
		return b
	case e.otp:
		return kit.AppendValue(b, v)
	}

	// A case that does not return has found that v is not of the item's type.
	s := v.Text()
	n, named := def.numbers[kit.Lower(s)]
	switch def.typ {
	case String:
		return appendString(b, s)
	case OctetString:
		if octets, err := hex.DecodeString(s); err == nil && !v.Quoted() {
			s = string(octets)
		}
		b = appendHeader(b, tagOctetString, len(s))
		return append(b, s...)
	case SignalName:
		id, _ := e.dictionary.itemID(signal, s)
		b = appendHeader(b, tagOctetString, len(id))
		return append(b, id[:]...)
	case Boolean:
		truth, ok := v.Bool()
		if truth || named && n != 0 {
			return append(b, tagBoolean, 1, 0xff)
		}
		if ok || named {
			return append(b, tagBoolean, 1, 0)
		}
	case FixedPoint:
		if f, err := strconv.ParseFloat(s, 64); err == nil && math.Abs(f) < fixedLimit {
			return appendInteger(b, tagInteger, int64(math.Round(f*fixedOne)))
		}
	case Integer, Enumeration:
		if named {
			return appendInteger(b, def.integerTag(), n)
		}
		if n, err := v.Int(); err == nil {
			return appendInteger(b, def.integerTag(), n)
		}
		if n, err := strconv.ParseUint(s, 10, 64); err == nil { // a large counter, such as nt/os
			b = append(b, def.integerTag(), uint64Size, 0)
			return binary.BigEndian.AppendUint64(b, n)
		}
	default:
		abortUndefined("value", def.name+"="+string(v), "define its type in a dictionary, or give its octets as in '020128'h")
	}
	abortUndefined("value", def.name+"="+string(v),
		"its type is "+string(def.typ)+"; correct it, define it anew in a dictionary, or give its octets as in '020128'h")
	return nil
}

// integerTag returns the tag that wraps a number of this item's type.
func (e *entry) integerTag() byte {
	if e.typ == Enumeration {
		return tagEnumerated
	}
	return tagInteger
}

// appendHeader appends a tag and a length in BER.
func appendHeader(b []byte, tag byte, length int) []byte {
	if length < longLength {
		return append(b, tag, byte(length))
	}
	size := (bits.Len(uint(length)) + 7) / 8
	b = append(b, tag, longLength|byte(size))
	return appendLow(b, int64(length), size)
}

// appendLow appends the lowest size octets of n, the most significant first.
func appendLow(b []byte, n int64, size int) []byte {
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		b = append(b, byte(n>>shift))
	}
	return b
}

// integerSize returns how many octets n takes in two's complement.
func integerSize(n int64) int { return bits.Len64(uint64(n^n>>63))/8 + 1 }

// appendInteger appends n in BER, with the given tag.
func appendInteger(b []byte, tag byte, n int64) []byte {
	size := integerSize(n)
	b = append(b, tag, byte(size))
	return appendLow(b, n, size)
}

// appendString appends s in BER: as an IA5String if it is all ASCII, and otherwise as a UTF8String.
func appendString(b []byte, s string) []byte {
	tag := byte(tagIA5String)
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			tag = tagUTF8String
			break
		}
	}
	b = appendHeader(b, tag, len(s))
	return append(b, s...)
}

// unwrap returns the tag and the content of a double-wrapped value. It aborts unless octets are
// exactly one BER encoding. name is for the error.
func unwrap(octets []byte, name string) (tag byte, content []byte) {
	if len(octets) >= 2 {
		tag, content = octets[0], octets[2:]
		length := int(octets[1])
		if size := length &^ longLength; length > longLength && size <= min(maxLengthOctets, len(content)) {
			length = 0
			for _, c := range content[:size] {
				length = length<<8 | int(c)
			}
			content = content[size:]
		}

		// A value in the dialect OTP begins with a printable character, so this test refuses it.
		// The exception is "0", which is also the tag of a SEQUENCE. There the length must decide.
		if length == len(content) && (tag < firstConstructed || tag == tagSequence) {
			return tag, content
		}
	}
	kit.Abortf("the value of %s, %.40q, is %w as H.248.1 A.2 requires; it may be of the dialect otp", name, octets, ErrNotWrapped)
	return 0, nil
}

// value decodes one value of the item that def defines. It is the reverse of encoder.appendValue. If
// the item's type is unknown, or the octets are not of that type, it returns a raw value, so that
// nothing is lost.
func (d *decoder) value(def *entry, octets []byte) megaco.Value {
	switch {
	case d.otp:
		return d.stringValue(octets, octets)
	case def.typ == "": // the item is not in the dictionary
		return d.rawValue(octets)
	}

	tag, content := unwrap(octets, def.name)
	switch {
	case def.typ == String && (tag == tagIA5String || tag == tagUTF8String):
		return d.stringValue(content, octets)
	case def.typ == OctetString && tag == tagOctetString && isPrintable(content):
		// The quotes tell the encoder that these are characters, and not hex digits.
		return d.memory.Quote(content)
	case def.typ == OctetString && tag == tagOctetString:
		return megaco.Value(d.memory.Hex("", content, ""))
	case def.typ == SignalName && tag == tagOctetString && len(content) == len(h248.ItemName{}):
		return megaco.Value(d.item(signal, h248.ItemName(content)).name)
	case def.typ == Boolean && tag == tagBoolean && len(content) == 1:
		truth := min(content[0], 1)
		if word, ok := def.words[int64(truth)]; ok {
			return word
		}
		return [...]megaco.Value{"off", "on"}[truth]
	case (def.typ == Integer || def.typ == Enumeration || def.typ == FixedPoint) && tag == def.integerTag():
		if v := d.numberValue(def, content); v != "" {
			return v
		}
	}
	return d.rawValue(octets)
}

// numberValue returns the content of an INTEGER or an ENUMERATED as a value of the item def.
// It returns "" if the number has no text that would be encoded as the same number again.
func (d *decoder) numberValue(def *entry, content []byte) megaco.Value {
	var buf [24]byte
	// A number from 1<<63 up does not fit in an int64.
	if len(content) == uint64Size && content[0] == 0 && content[1] >= 0x80 && def.typ != FixedPoint {
		n := binary.BigEndian.Uint64(content[1:])
		return megaco.Value(d.memory.CopyBytes(strconv.AppendUint(buf[:0], n, 10)))
	}
	if len(content) == 0 || len(content) > 8 {
		return ""
	}

	n := int64(int8(content[0])) // the first octet has the sign
	for _, c := range content[1:] {
		n = n<<8 | int64(c)
	}
	if def.typ == FixedPoint {
		return d.fixedPointValue(n)
	}
	if word, ok := def.words[n]; ok {
		return word
	}
	return megaco.Value(d.memory.CopyBytes(strconv.AppendInt(buf[:0], n, 10)))
}

// fixedPointValue returns the shortest decimal that is encoded as n, or "" if there is none.
func (d *decoder) fixedPointValue(n int64) megaco.Value {
	const maxDecimals = 10 // enough to tell all fractions of 32 bits apart
	var buf [24]byte
	for decimals := range maxDecimals + 1 {
		digits := strconv.AppendFloat(buf[:0], float64(n)/fixedOne, 'f', decimals, 64)
		f, _ := strconv.ParseFloat(string(digits), 64)
		if math.Abs(f) < fixedLimit && int64(math.Round(f*fixedOne)) == n {
			return megaco.Value(d.memory.CopyBytes(digits))
		}
	}
	return ""
}

// stringValue returns characters as a value, in quotes if it needs them. If text cannot hold the
// characters, it returns whole, which is their encoding, as a raw value.
func (d *decoder) stringValue(characters, whole []byte) megaco.Value {
	if !isPrintable(characters) {
		return d.rawValue(whole)
	}
	// Without quotes, these two would be taken for raw octets and for CHOOSE.
	if bytes.HasPrefix(characters, []byte("'")) || string(characters) == "$" && !d.otp {
		return d.memory.Quote(characters)
	}
	return d.memory.ValueOf(characters)
}

// isPrintable reports whether the text encoding can hold b in a quoted string.
func isPrintable(b []byte) bool {
	for i, c := range b {
		if c < ' ' && c != '\t' || c == '"' || c == '\x7f' {
			return false
		}
		if c >= utf8.RuneSelf { // the rest is not plain ASCII, so check it as UTF-8
			return utf8.Valid(b[i:]) && !bytes.ContainsFunc(b[i:], func(r rune) bool { return r < ' ' || r == '"' })
		}
	}
	return true
}

// characters decodes a line of SDP or the reason of a ServiceChange, and reports whether it is a
// character string. name is for the error.
func (d *decoder) characters(octets []byte, name string) (string, bool) {
	if d.otp {
		return d.memory.CopyBytes(octets), true
	}
	tag, content := unwrap(octets, name)
	return d.memory.CopyBytes(content), tag == tagIA5String || tag == tagUTF8String
}

// characters encodes a line of SDP or the reason of a ServiceChange, as a list of one string.
func (e *encoder) characters(s string) h248.Values {
	start := len(e.octets)
	if e.otp {
		e.octets = append(e.octets, s...)
	} else {
		e.octets = appendString(e.octets, s)
	}
	values := e.valueLists.take(e.epoch, 1)
	values[0] = e.octets[start:]
	return values
}
