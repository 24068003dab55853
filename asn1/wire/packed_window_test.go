package wire

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/busyhour/busyhour/asn1"
)

// afterOnes returns the first n bits of data behind so many set bits, and padded with zeros.
func afterOnes(ones int, data []byte, n int) []byte {
	x := new(big.Int).Lsh(big.NewInt(1<<ones-1), uint(8*len(data)))
	x.Or(x, new(big.Int).SetBytes(data))
	x.Rsh(x, uint(8*len(data)-n))
	x.Lsh(x, uint(-(ones+n)&7))
	return x.FillBytes(make([]byte, (ones+n+7)/8))
}

func TestBitsAreCopiedAtEveryOffsetAndLength(t *testing.T) {
	const longest = 80 // octets, which is a few turns of the longest loop
	data := make([]byte, longest)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for offset := range 8 {
		for n := 1; n <= 8*longest; n++ {
			message := afterOnes(offset, data, n)

			var d PackedReader
			d.Start(asn1.UPER, message, nil, nil)
			if got, want := d.copyBits(offset, n), afterOnes(0, data, n); !bytes.Equal(got, want) {
				t.Fatalf("%d bits at %d are read as %x, want %x", n, offset, got, want)
			}

			var e PackedWriter
			e.Start(asn1.UPER, bytes.Repeat([]byte{0xff}, 2*longest)[:0])
			c := e.Put(Cursor{}, 1<<offset-1, offset)
			e.Again(e.putBits(c, asn1.BitString{Bytes: data, Len: n}, 0, n))
			if got, err := e.Finish("T"); err != nil || !bytes.Equal(got, message) {
				t.Fatalf("%d bits at %d are written as %x, %v, want %x", n, offset, got, err, message)
			}
		}
	}
}
