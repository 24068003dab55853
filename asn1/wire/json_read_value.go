package wire

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
)

// These are the names of the members that carry undecoded content. They cannot clash with a
// specification's names, since no ASN.1 identifier begins with an underscore.
const (
	unknownMember = "_unknown"
	rawMember     = "_raw" // If the rule is known, its name is used instead, as in "_aper".
)

// maxDigits is the most digits of a number in JSON. Converting one takes more than linear time.
const maxDigits = 100_000

// realNames has the JER strings for specialReals.
var realNames = [len(specialReals)]string{"INF", "-INF", "NaN", "-0"}

// base10Member is the member that holds a REAL of base 10, when its type also allows base 2 (X.697 23).
const base10Member = "base10Value"

// number returns the text of a number, and nil for any other value.
func (j *JSON) number() []byte {
	if first := j.firstOctet(); first != '-' && (first < '0' || first > '9') {
		return nil
	}
	return j.text[j.start:j.valueEnd(j.start)]
}

// characters returns the characters of a string, and nil for any other value. They may be a part of the text.
func (j *JSON) characters() []byte {
	if !j.isString() {
		return nil
	}
	return j.unquote(j.start)
}

// Bool reads a BOOLEAN.
func (j *JSON) Bool() bool {
	first := j.firstOctet()
	if first != 't' && first != 'f' {
		j.unexpected("true or false")
	}
	return first == 't'
}

// Null reads a NULL.
func (j *JSON) Null() {
	if j.firstOctet() != 'n' {
		j.unexpected("null")
	}
}

// Integer reads any INTEGER.
func (j *JSON) Integer() asn1.Int {
	// A script that holds numbers as floats may write 5 as 5.0.
	number := bytes.TrimSuffix(j.number(), []byte(".0"))
	if len(number) > maxDigits {
		j.failAs(asn1.ErrLimit, &mismatch{"a number of at most " + plural(maxDigits, "digit"), "more"})
		return asn1.Int{}
	}

	if n, err := strconv.ParseInt(string(number), 10, 64); err == nil {
		return asn1.NewInt(n)
	}
	n, ok := new(big.Int).SetString(string(number), 10)
	if !ok {
		j.unexpected("a whole number")
		return asn1.Int{}
	}
	return asn1.IntFromBig(n)
}

// int64 reads an INTEGER from least to most.
func (j *JSON) int64(least, most int64) int64 {
	n, fits := j.Integer().Int64()
	if !fits || n < least || n > most {
		j.unexpected(rangeOf(least, uint64(most-least)).String())
	}
	return n
}

// Enum reads an ENUMERATED, and returns the item's number.
func (j *JSON) Enum(e *Enumeration) int64 {
	return j.EnumOrUnknown(e, e.Extensible)
}

// EnumOrUnknown is like Enum, but the caller decides whether the item may be an unknown one.
func (j *JSON) EnumOrUnknown(e *Enumeration, mayBeUnknown bool) int64 {
	if number, ok := e.Lookup(string(j.characters())); ok {
		return number
	}
	if unknown := j.Get(unknownMember); unknown != nil && mayBeUnknown {
		return unknown.int64(math.MinInt32, math.MaxInt32)
	}
	j.unexpected(e.mismatch("").expected)
	return 0
}

// Real reads a REAL (X.697 23).
func (j *JSON) Real() float64 {
	if decimal := j.Get(base10Member); decimal != nil {
		return decimal.base10Value()
	}
	for i, name := range realNames {
		if j.isString() && j.stringIs(j.start, name) {
			return specialReals[i]
		}
	}
	return j.float(j.number(), `a number, {"`+base10Member+`": number}, "INF", "-INF", "NaN" or "-0"`)
}

// base10Value reads the value of base10Member. The standard has a number there. The Python library
// pycrate writes that number in quotes, which is accepted too.
func (j *JSON) base10Value() float64 {
	number := j.number()
	if quoted := j.characters(); j.isString() && isJSONNumber(quoted) {
		number = quoted
	}
	return j.float(number, "a number")
}

// float converts the text of a number to the nearest float64. If the text is nil, it records what
// was expected instead.
func (j *JSON) float(number []byte, expected string) float64 {
	if number == nil {
		j.unexpected(expected)
		return 0
	}
	f, err := strconv.ParseFloat(string(number), 64)
	if err != nil {
		j.unexpected("a number within the range of a float64")
	}
	return f
}

// Text reads a character string, a time or an object identifier.
func (j *JSON) Text() string {
	if !j.isString() {
		j.unexpected("a string")
	}
	return string(j.characters())
}

// Octets reads an OCTET STRING.
func (j *JSON) Octets() []byte {
	digits := j.characters()
	data := make([]byte, len(digits)/2)
	_, err := hex.Decode(data, digits)
	if err != nil || !j.isString() {
		j.unexpected("a string of pairs of hex digits")
	}
	return data
}

// fixedBits reads a BIT STRING of the fixed size n, which JER writes as hex digits.
func (j *JSON) fixedBits(n int) asn1.BitString {
	s := asn1.BitString{Bytes: j.Octets(), Len: n}
	if len(s.Bytes) != (n+7)/8 || n%8 != 0 && lastOctet(s) != s.Bytes[n/8] {
		j.unexpected(plural(n, "bit") + " in hex, padded with zeros to " + plural((n+7)/8, "octet"))
		return asn1.BitString{}
	}
	return s
}

// Bits reads a BIT STRING of the fixed size n. If n is -1, the size varies, and JER writes an
// object with a value and a length.
func (j *JSON) Bits(n int) asn1.BitString {
	if n >= 0 {
		return j.fixedBits(n)
	}
	if !j.isObject() {
		j.unexpected(`{"value": hex, "length": bits}`)
	}
	value := j.Need("value")
	length := j.Need("length").int64(0, min(maxInput, Unbounded))
	return value.fixedBits(int(length))
}

// Raw reads the value of an open type that is given as its encoding, such as {"_aper": "00ff"}. It
// reports false if the value has any other form.
func (j *JSON) Raw() (raw asn1.Raw, ok bool) {
	members := j.listMembers()
	if len(members) != 1 {
		return raw, false
	}
	name := j.unquote(members[0])
	ruleName, isOurs := bytes.CutPrefix(name, []byte("_"))
	if !isOurs {
		return raw, false
	}
	raw.Rule, _ = asn1.ParseRule(string(ruleName))
	if raw.Rule == 0 && string(name) != rawMember {
		return raw, false
	}
	raw.Bytes = j.readMember(members[0]).Octets()
	return raw, true
}

// NeedRaw is like Raw, but records an error for any other form. It is for an open type whose key
// selects no type.
func (j *JSON) NeedRaw() asn1.Raw {
	raw, ok := j.Raw()
	if !ok {
		j.unexpected(`{"` + rawMember + `": hex}, since the object set gives this key no type`)
	}
	return raw
}

// Unknown reads the unknown content of an object into *u, if it has any. [JERWriter.Unknown] shows the form.
func (j *JSON) Unknown(u **Unknown) {
	j = j.Get(unknownMember)
	if j == nil {
		return
	}
	j.Object()
	kept := j.ensureUnknown(u)
	rule := j.Need("rule")
	var err error
	kept.rule, err = asn1.ParseRule(rule.Text())
	if err != nil {
		rule.unexpected("the name of a rule")
	}

	if bitmap := j.Get("bitmap"); bitmap != nil {
		kept.bitmap = int(bitmap.int64(0, maxIndex))
	}
	if additions := j.Get("additions"); additions != nil {
		for _, item := range additions.Elements() {
			a := addition{data: item.Need("value").Octets()}
			if index := item.Get("index"); index != nil {
				a.index = int(index.int64(math.MinInt32, math.MaxInt32))
			}
			kept.additions = append(kept.additions, a)
		}
	}
	if trailing := j.Get("trailing"); trailing != nil {
		kept.trailing = trailing.Bits(-1)
	}
}

// Trailing is like Unknown, for a CHOICE whose alternative is known. Such a value may have trailing
// bits, but no unknown alternative.
func (j *JSON) Trailing(u **Unknown) {
	j.Unknown(u)
	if (*u).HasAdditions() {
		j.unexpected("an object with one member, the alternative")
	}
}
