package wire

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// The members under which JSON carries what the specification does not know.
// No ASN.1 identifier can begin with an underscore.
const (
	unknownMember = "_unknown"
	rawMember     = "_raw" // or, if the rule is known, _ and its name
)

// maxDigits bounds a number in JSON, since converting one takes more than linear time.
const maxDigits = 100_000

var realNames = [len(specialReals)]string{"INF", "-INF", "NaN", "-0"}

// Bool reads a BOOLEAN.
func (j *JSON) Bool() bool {
	b, ok := j.token.(bool)
	if !ok {
		j.unexpected("true or false")
	}
	return b
}

// Null reads a NULL.
func (j *JSON) Null() {
	if j.token != nil {
		j.unexpected("null")
	}
}

// Integer reads any INTEGER.
func (j *JSON) Integer() asn1.Int {
	number, _ := j.token.(json.Number)
	number = json.Number(strings.TrimSuffix(string(number), ".0")) // as a script that holds numbers as floats writes it
	if n, err := strconv.ParseInt(string(number), 10, 64); err == nil {
		return asn1.NewInt(n)
	}
	if len(number) > maxDigits {
		j.failAs(asn1.ErrLimit, &flaw{"a number of at most " + count(maxDigits, "digit"), "more"})
		return asn1.Int{}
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
	name, _ := j.token.(string)
	if number, ok := e.Lookup(name); ok {
		return number
	}
	if unknown := j.Get(unknownMember); unknown != nil && e.Extensible {
		return unknown.int64(math.MinInt32, math.MaxInt32)
	}
	j.unexpected(e.flaw("").expected)
	return 0
}

// Real reads a REAL (X.697 23).
func (j *JSON) Real() float64 {
	for i, name := range realNames {
		if j.token == name {
			return specialReals[i]
		}
	}
	number, _ := j.token.(json.Number)
	f, err := number.Float64()
	if err != nil {
		j.unexpected(`a number, "INF", "-INF", "NaN" or "-0"`)
	}
	return f
}

// Text reads a character string, a time or an object identifier.
func (j *JSON) Text() string {
	s, ok := j.token.(string)
	if !ok {
		j.unexpected("a string")
	}
	return s
}

// Octets reads an OCTET STRING.
func (j *JSON) Octets() []byte {
	s, ok := j.token.(string)
	data, err := hex.DecodeString(s)
	if !ok || err != nil {
		j.unexpected("a string of pairs of hex digits")
	}
	return data
}

// fixedBits reads a BIT STRING whose type has the one size n.
func (j *JSON) fixedBits(n int) asn1.BitString {
	s := asn1.BitString{Bytes: j.Octets(), Len: n}
	if len(s.Bytes) != (n+7)/8 || n%8 != 0 && lastOctet(s) != s.Bytes[n/8] {
		j.unexpected(count(n, "bit") + " in hex, padded with zeros to " + count((n+7)/8, "octet"))
		return asn1.BitString{}
	}
	return s
}

// Bits reads a BIT STRING whose type has the one size n, or with -1 a size that varies.
func (j *JSON) Bits(n int) asn1.BitString {
	if n >= 0 {
		return j.fixedBits(n)
	}
	if j.token != json.Delim('{') {
		j.unexpected(`{"value": hex, "length": bits}`)
	}
	return j.Need("value").fixedBits(int(j.Need("length").int64(0, maxInput&Unbounded)))
}

// Raw reads the value of an open type that is given as its encoding, if it is.
func (j *JSON) Raw() (raw asn1.Raw, ok bool) {
	if len(j.items) != 1 || !strings.HasPrefix(j.items[0].name, "_") {
		return raw, false
	}
	name := j.items[0].name
	raw.Rule, _ = asn1.ParseRule(name[1:])
	if raw.Rule == 0 && name != rawMember {
		return raw, false
	}
	raw.Bytes = j.Get(name).Octets()
	return raw, true
}

// NeedRaw is Raw for an open type whose key selects no type.
func (j *JSON) NeedRaw() asn1.Raw {
	raw, ok := j.Raw()
	if !ok {
		j.unexpected(`{"` + rawMember + `": hex}, since the object set gives this key no type`)
	}
	return raw
}

// Unknown reads into *u the unknown content of an object, if it has any.
func (j *JSON) Unknown(u **Unknown) {
	if j = j.Get(unknownMember); j == nil {
		return
	}
	j.Object()
	kept := j.unknown(u)
	rule := j.Need("rule")
	var err error
	if kept.rule, err = asn1.ParseRule(rule.Text()); err != nil {
		rule.unexpected("the name of a rule")
	}
	if bitmap := j.Get("bitmap"); bitmap != nil {
		kept.bitmap = int(bitmap.int64(0, maxIndex))
	}
	if additions := j.Get("additions"); additions != nil {
		for _, item := range additions.Items() {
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
