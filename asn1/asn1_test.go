package asn1_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/busyhour/busyhour/asn1"
)

func TestIntAgreesWithBig(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var numbers []*big.Int
	for shift := range uint(140) {
		for _, delta := range []int64{-1, 0, 1, rng.Int64()} {
			n := new(big.Int).Lsh(big.NewInt(1), shift)
			n.Add(n, big.NewInt(delta))
			numbers = append(numbers, n, new(big.Int).Neg(n))
		}
	}
	for _, n := range numbers {
		x := asn1.IntFromBig(n)
		small, isSmall := x.Int64()
		unsigned, isUnsigned := x.Uint64()
		if x.String() != n.String() || x.Big().Cmp(n) != 0 || x.Sign() != n.Sign() ||
			isSmall != n.IsInt64() || isSmall && (small != n.Int64() || x != asn1.NewInt(small)) ||
			isUnsigned != n.IsUint64() || isUnsigned && (unsigned != n.Uint64() || x != asn1.NewUint(unsigned)) {
			t.Fatalf("%v is held as %#v", n, x)
		}
		if octets := x.AppendOctets(nil); asn1.IntFromOctets(string(octets)) != x {
			t.Fatalf("%v has the octets %x", n, octets)
		}
		other := numbers[rng.IntN(len(numbers))]
		if got := x.Cmp(asn1.IntFromBig(other)); got != n.Cmp(other) {
			t.Fatalf("%v Cmp %v = %d", n, other, got)
		}
	}
}

func TestIntOctets(t *testing.T) {
	for n, want := range map[int64]string{0: "00", 127: "7f", 128: "0080", -128: "80", -129: "ff7f", math.MinInt64: "8000000000000000"} {
		if got := fmt.Sprintf("%x", asn1.NewInt(n).AppendOctets(nil)); got != want {
			t.Errorf("%d has the octets %s, want %s", n, got, want)
		}
	}
}

func ExampleBitString() {
	s := asn1.Bits(0b101, 3)
	s.Set(9, true)
	fmt.Println(s, s.Len, s.At(2), s.Uint64())
	// Output: 1010000001 10 true 641
}

func TestSetClearsWhatLayPastTheEnd(t *testing.T) {
	s := asn1.BitString{Bytes: []byte{0xff}, Len: 2}
	s.Set(4, true)
	if s.String() != "11001" {
		t.Errorf("got %v", s)
	}
}

func ExampleError() {
	var err error = &asn1.Error{Err: asn1.ErrTruncated, Path: "PDU.items[2].name", Offset: 75, Expected: "16 bits", Found: "only 5"}
	fmt.Println(err)
	fmt.Println(errors.Is(err, asn1.ErrTruncated))
	// Output:
	// PDU.items[2].name: truncated input at bit 75 (octet 9): expected 16 bits, found only 5
	// true
}
