package asn1

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// An Int is an INTEGER of any size. It is immutable, and can be compared with ==. It allocates no
// memory as long as it fits an int64. The zero value is 0.
type Int struct {
	// Each number has exactly one representation, which is what makes == work.
	small int64  // the number, if it fits; otherwise 0
	large string // its shortest big-endian two's complement, if it does not
}

// NewInt returns v as an Int.
func NewInt(v int64) Int {
	return Int{small: v}
}

// NewUint returns v as an Int.
func NewUint(v uint64) Int {
	if v <= math.MaxInt64 {
		return Int{small: int64(v)}
	}
	var octets [9]byte
	binary.BigEndian.PutUint64(octets[1:], v)
	return Int{large: string(octets[:])}
}

// IntFromBig returns v as an Int.
func IntFromBig(v *big.Int) Int {
	if v.IsInt64() {
		return Int{small: v.Int64()}
	}
	octets := make([]byte, v.BitLen()/8+1)
	if v.Sign() < 0 {
		v = new(big.Int).Add(v, powerOf256(len(octets)))
	}
	return IntFromOctets(string(v.FillBytes(octets)))
}

// IntFromOctets returns the Int whose big-endian two's complement is octets. The empty string gives 0.
func IntFromOctets(octets string) Int {
	// Drop leading octets that only repeat the sign.
	for len(octets) > 8 && (octets[0] == 0 && octets[1] < 0x80 || octets[0] == 0xff && octets[1] >= 0x80) {
		octets = octets[1:]
	}
	if len(octets) > 8 {
		return Int{large: octets}
	}
	if octets == "" {
		return Int{}
	}
	v := int64(int8(octets[0]))
	for i := 1; i < len(octets); i++ {
		v = v<<8 | int64(octets[i])
	}
	return Int{small: v}
}

// powerOf256 returns 256 to the power n.
func powerOf256(n int) *big.Int {
	return new(big.Int).Lsh(big.NewInt(1), uint(8*n))
}

// Int64 returns x, and reports whether it fits an int64. If it does not, the result is 0.
func (x Int) Int64() (int64, bool) {
	return x.small, x.large == ""
}

// Uint64 returns x, and reports whether it fits a uint64. If it does not, the result is 0.
func (x Int) Uint64() (uint64, bool) {
	switch {
	case x.large == "" && x.small >= 0:
		return uint64(x.small), true
	case len(x.large) == 9 && x.large[0] == 0:
		return binary.BigEndian.Uint64([]byte(x.large[1:])), true
	}
	return 0, false
}

// Big returns x as a new big.Int.
func (x Int) Big() *big.Int {
	if x.large == "" {
		return big.NewInt(x.small)
	}
	v := new(big.Int).SetBytes([]byte(x.large))
	if x.Sign() < 0 {
		v.Sub(v, powerOf256(len(x.large)))
	}
	return v
}

// AppendOctets appends the shortest big-endian two's complement of x.
func (x Int) AppendOctets(b []byte) []byte {
	if x.large != "" {
		return append(b, x.large...)
	}
	significantBits := bits.Len64(uint64(x.small ^ x.small>>63)) // without the sign
	for i := significantBits / 8; i >= 0; i-- {
		b = append(b, byte(x.small>>(8*i)))
	}
	return b
}

// Sign returns -1 if x is negative, 0 if it is zero, and +1 if it is positive.
func (x Int) Sign() int {
	switch {
	case x.large == "":
		return cmp.Compare(x.small, 0)
	case x.large[0] >= 0x80:
		return -1
	}
	return 1
}

// Cmp returns -1, 0 or +1 as x is less than, equal to or greater than y.
func (x Int) Cmp(y Int) int {
	if x.large == "" && y.large == "" {
		return cmp.Compare(x.small, y.small)
	}
	// With equal signs, the longer number is further from zero. With equal lengths too, the octets decide.
	return cmp.Or(
		cmp.Compare(x.Sign(), y.Sign()),
		x.Sign()*cmp.Compare(len(x.large), len(y.large)),
		strings.Compare(x.large, y.large),
	)
}

// String returns x in decimal.
func (x Int) String() string {
	if x.large == "" {
		return strconv.FormatInt(x.small, 10)
	}
	return x.Big().String()
}

// MarshalJSON returns x as a JSON number.
func (x Int) MarshalJSON() ([]byte, error) {
	return []byte(x.String()), nil
}

// maxJSONDigits bounds the time that reading a number takes, which grows faster than its length.
const maxJSONDigits = 100_000

// UnmarshalJSON reads a JSON number that is whole, and has at most 100,000 digits. As usual in
// package json, null leaves x unchanged. So does {}, which v1.0.0 wrote for every Int.
func (x *Int) UnmarshalJSON(text []byte) error {
	if string(text) == "null" || string(text) == "{}" {
		return nil
	}
	if len(text) > maxJSONDigits {
		expected := fmt.Sprintf("a number of at most %d digits", maxJSONDigits)
		return &Error{Err: ErrLimit, Offset: -1, Expected: expected, Found: "more"}
	}
	n, ok := new(big.Int).SetString(string(text), 10)
	if !ok {
		return &Error{Err: ErrInvalid, Offset: -1, Expected: "a whole number", Found: fmt.Sprintf("%.40q", text)}
	}
	*x = IntFromBig(n)
	return nil
}
