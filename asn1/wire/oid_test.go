package wire

import (
	"bytes"
	"crypto/x509"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/busyhour/busyhour/asn1"
)

// FuzzOID holds both directions to the standard library's.
func FuzzOID(f *testing.F) {
	for _, text := range []string{"0.39", "1.40", "1.4", "2.47", "2.48", "2.919", "2.920.999.1000", "3.1", "1", "1.2.", "1..2", "1.2x"} {
		f.Add(text)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		text := "2"
		for range 1 + random.IntN(5) {
			text += "." + strconv.FormatUint(random.Uint64()>>random.IntN(64), 10)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		reference, err := x509.ParseOID(text)
		isSound := err == nil && reference.String() == text // that takes leading zeros, and we do not
		got, bad := appendOID(nil, asn1.OID(text), false)
		if isSound != (bad == nil) && len(text) < maxArc {
			t.Fatalf("%q: we say %v, and package x509 %v", text, bad, err)
		}
		if bad != nil {
			return
		}
		want, _ := reference.MarshalBinary()
		if !bytes.Equal(got, want) {
			t.Fatalf("%q is %x, want %x", text, got, want)
		}
		var d BERReader
		d.Start(asn1.BER, got, nil, nil)
		if back := d.ParseOID(got, false); string(back) != text {
			t.Fatalf("%x is %q, want %q", got, back, text)
		}
	})
}

func TestAnOIDIsHeldToTheLimitThoughTheChunkHasRoom(t *testing.T) {
	m := Memory{budget: 100}
	m.setChunk(make([]byte, 1000))
	if _, bad := parseOID(&m, bytes.Repeat([]byte{1}, 100), false); bad != memoryExceeded {
		t.Errorf("got %v", bad)
	}
}
