package wire

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
)

// A Range is the bounds of an INTEGER. The zero value allows every number.
type Range struct {
	Min, Max       asn1.Int
	HasMin, HasMax bool
	Extensible     bool
}

// Holds reports whether x is within the bounds. It ignores Extensible.
func (r *Range) Holds(x asn1.Int) bool {
	return (!r.HasMin || x.Cmp(r.Min) >= 0) && (!r.HasMax || x.Cmp(r.Max) <= 0)
}

// Span returns Max minus Min. It reports false if a bound is missing, or the result does not fit.
func (r *Range) Span() (uint64, bool) {
	if !r.HasMin || !r.HasMax {
		return 0, false
	}
	return subtract(r.Max, r.Min).Uint64()
}

// int64Bounds returns the lower bound and the span. It reports false unless both bounds exist and
// fit an int64.
func (r *Range) int64Bounds() (least int64, span uint64, ok bool) {
	least, leastFits := r.Min.Int64()
	most, mostFits := r.Max.Int64()
	return least, uint64(most - least), r.HasMin && r.HasMax && leastFits && mostFits
}

// FixedOctets returns how many octets OER gives the integer: 1, 2, 4 or 8. It returns 0 if OER
// sends a length instead (X.696 10.3, 10.4).
func (r *Range) FixedOctets() int {
	if !r.HasMin || !r.HasMax {
		return 0
	}
	most, fits := r.Max.Uint64()
	width := bits.Len64(most)
	if !r.unsigned() {
		least, leastFits := r.Min.Int64()
		most, mostFits := r.Max.Int64()
		width = max(signedBits(least), signedBits(most))
		fits = leastFits && mostFits
	}
	if !fits {
		return 0
	}
	return 1 << bits.Len(uint(max(width-1, 0)/8)) // rounded up to a power of two
}

// fitsOER reports whether the field that OER uses for the range can hold x, even if x is outside the bounds.
func (r *Range) fitsOER(x asn1.Int) bool {
	width := 8 * r.FixedOctets()
	if r.unsigned() {
		n, fits := x.Uint64()
		return x.Sign() >= 0 && (width == 0 || fits && bits.Len64(n) <= width)
	}
	n, fits := x.Int64()
	return width == 0 || fits && signedBits(n) <= width
}

// unsigned reports whether the range has no negative numbers.
func (r *Range) unsigned() bool {
	return r.HasMin && r.Min.Sign() >= 0
}

// String returns the bounds in ASN.1 notation, such as "0..MAX".
func (r Range) String() string {
	least, most := "MIN", "MAX"
	if r.HasMin {
		least = r.Min.String()
	}
	if r.HasMax {
		most = r.Max.String()
	}
	if least == most {
		return least
	}
	return least + ".." + most
}

func (r *Range) mismatch(x asn1.Int) *mismatch {
	return &mismatch{r.String(), briefNumber(x)}
}

// briefNumber returns x in decimal for an error message, or only its size if it is very long.
func briefNumber(x asn1.Int) string {
	if n := len(x.AppendOctets(nil)); n > 32 {
		return fmt.Sprintf("a number of %d octets", n)
	}
	return x.String()
}

// signedBits returns the number of bits in the shortest two's complement of x.
func signedBits(x int64) int {
	return bits.Len64(uint64(x^x>>63)) + 1
}

// add returns x+y. It uses package math/big only if a number does not fit an int64.
func add(x, y asn1.Int) asn1.Int {
	a, aFits := x.Int64()
	b, bFits := y.Int64()
	if sum := a + b; aFits && bFits && (sum > a) == (b > 0) {
		return asn1.NewInt(sum)
	}
	if b == 0 && bFits {
		return x
	}
	return asn1.IntFromBig(new(big.Int).Add(x.Big(), y.Big()))
}

// subtract returns x-y.
func subtract(x, y asn1.Int) asn1.Int {
	if b, fits := y.Int64(); fits && b != math.MinInt64 {
		return add(x, asn1.NewInt(-b))
	}
	return asn1.IntFromBig(new(big.Int).Sub(x.Big(), y.Big()))
}

// Unbounded is the Max of a [Size] that has no upper bound.
const Unbounded = math.MaxInt32

// A Size is the bounds of a string's or a list's length.
type Size struct {
	Min, Max   int
	Extensible bool
}

var anySize = Size{Max: Unbounded}

// Holds reports whether n is within the bounds. It ignores Extensible.
func (s Size) Holds(n int) bool {
	return n >= s.Min && n <= s.Max
}

// allows reports whether n is a valid size: it is within the bounds, or they are extensible.
func (s Size) allows(n int) bool {
	return s.Extensible || s.Holds(n)
}

// IsCounted reports whether PER sends a length within the bounds as a
// constrained whole number, rather than in fragments (X.691 11.9.3.3).
func (s Size) IsCounted() bool {
	return s.Max < 64<<10
}

// String returns the bounds in ASN.1 notation, such as "SIZE (1..8)".
func (s Size) String() string {
	switch s.Max {
	case s.Min:
		return fmt.Sprintf("SIZE (%d)", s.Min)
	case Unbounded:
		return fmt.Sprintf("SIZE (%d..MAX)", s.Min)
	}
	return fmt.Sprintf("SIZE (%d..%d)", s.Min, s.Max)
}

func (s Size) mismatch(n int) *mismatch {
	return &mismatch{s.String(), "a size of " + strconv.Itoa(n)}
}

// WholeField describes the field in which PER sends a whole number from 0 to span (X.691 11.5): its
// width in bits, and whether it is aligned. If fixed is false, the number has a length instead. See
// [WideField].
func WholeField(rule asn1.Rule, span uint64) (width int, aligned, fixed bool) {
	switch {
	case rule != asn1.APER || span < 255:
		return bits.Len64(span), false, true
	case span == 255:
		return 8, true, true
	}
	return 16, true, span < 64<<10
}

// IsWide reports whether APER sends a number from 0 to span as a length and then at most five
// octets (X.691 11.5.7.4). The UE identifiers and bit rates of most protocols are such numbers.
func IsWide(span uint64) bool {
	return span >= 64<<10 && span < 1<<40
}

// WideField describes a number from 0 to span that has a length in APER. It returns the width of
// that length in bits, and the most octets that the number takes.
func WideField(span uint64) (lengthBits, mostOctets int) {
	mostOctets = octetsOf(span)
	return bits.Len(uint(mostOctets - 1)), mostOctets
}

// shortLength returns the width of a string's length together with its extension
// bit, if PER sends those as one field that is not aligned. Otherwise it returns -1.
func (s Size) shortLength() int {
	span := uint(s.Max - s.Min)
	if span >= 255 || !s.IsCounted() {
		return -1
	}
	return bits.Len(span) + int(Bit(s.Extensible))
}

// A Listing is the state of a list that is read or written in batches. In PER a batch is a fragment.
// In the other rules it is as many elements as are safe to allocate before any has been decoded.
type Listing struct {
	// The caller sets these.
	Size    Size
	MinBits int  // the fewest bits that an element can take, in the packed rules
	SetOf   bool // whether it is a SET OF, which DER sorts

	// Items sets these.
	From, To int  // the current batch has the elements from index From up to To
	Done     bool // whether it is the last

	started bool
	left    int // in OER, how many elements follow this batch
	last    int // in DER, the position of the last element before this batch
}

// advance moves to the next batch, which has n elements.
func (l *Listing) advance(n int, isLast bool) {
	l.From = l.To
	l.To += n
	l.Done = isLast
}

// Capacity returns how many elements to allocate when the current batch does not fit. If more
// batches may follow, it at least doubles the list, so that growing takes linear time.
func (l *Listing) Capacity() int {
	if l.Done {
		return l.To
	}
	return max(l.To, 2*l.From)
}

// maxBatch is the most elements that are allocated at once, before any of them has been decoded.
const maxBatch = 16 << 10

// rangeOf returns the range from least to least+span.
func rangeOf(least int64, span uint64) *Range {
	return &Range{Min: asn1.NewInt(least), Max: add(asn1.NewInt(least), asn1.NewUint(span)), HasMin: true, HasMax: true}
}

var (
	anyInteger = Range{}
	anyInt64   = *rangeOf(math.MinInt64, math.MaxUint64)
)

// octetsOf returns how many octets an unsigned number takes, at least one.
func octetsOf(x uint64) int {
	return (bits.Len64(x|1) + 7) / 8
}

// isPadded reports whether a two's complement number has a redundant first octet (X.690 8.3.2).
func isPadded(data []byte) bool {
	return len(data) > 1 && (data[0] == 0 && data[1] < 0x80 || data[0] == 0xff && data[1] >= 0x80)
}
