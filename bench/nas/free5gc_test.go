// Package nas_test checks internal/nas against free5GC's NAS library. It is in
// this module so that the library is no dependency of busyhour's.
package nas_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"math/rand/v2"
	"slices"
	"testing"

	free5gc "github.com/free5gc/nas"
	theirsecurity "github.com/free5gc/nas/security"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/nastest"
	"github.com/busyhour/busyhour/internal/nas/security"
)

// The library writes the IEs that it understood, in its own order. So equal octets
// show that it found each of ours, and that the two orders agree.
func TestFree5GCWritesBackWhatWeWrite(t *testing.T) {
	for _, message := range nastest.Samples() {
		ours := message.Append(nil)
		input := bytes.Clone(ours)
		var decoded free5gc.Message
		if err := decoded.PlainNasDecode(&input); err != nil {
			t.Errorf("%T: %v", message, err)
			continue
		}
		if theirs, err := decoded.PlainNasEncode(); !bytes.Equal(theirs, ours) {
			t.Errorf("%T: %v\n  ours %x\ntheirs %x", message, err, ours, theirs)
		}
	}
}

// algorithmKey follows TS 33.501 annex A.8, for algorithm 2.
func algorithmKey(kamf security.Key256, distinguisher byte) [16]byte {
	mac := hmac.New(sha256.New, kamf[:])
	mac.Write([]byte{0x69, distinguisher, 0, 1, 2, 0, 1})
	return [16]byte(mac.Sum(nil)[16:])
}

// Every length is tried, and the count passes its first overflow.
func TestFree5GCProtectsAsWeDo(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, direction := range []security.Direction{security.Uplink, security.Downlink} {
		var kamf security.Key256
		_, _ = random.Read(kamf[:])
		context, err := security.NewContext(kamf, nas.NEA2, nas.NIA2, direction)
		if err != nil {
			t.Fatal(err)
		}
		for count := range uint32(300) {
			message := make([]byte, 1+count)
			_, _ = random.Read(message)
			ours := context.Protect(nil, nas.Ciphered, message)

			err := theirsecurity.NASEncrypt(theirsecurity.AlgCiphering128NEA2, algorithmKey(kamf, 1), count, theirsecurity.Bearer3GPP, uint8(direction), message)
			if err != nil {
				t.Fatal(err)
			}
			covered := append([]byte{byte(count)}, message...)
			mac, err := theirsecurity.NASMacCalculate(theirsecurity.AlgIntegrity128NIA2, algorithmKey(kamf, 2), count, theirsecurity.Bearer3GPP, uint8(direction), covered)
			if theirs := slices.Concat(mac, covered); !bytes.Equal(ours[2:], theirs) {
				t.Fatalf("count %d: %v\n  ours %x\ntheirs %x", count, err, ours[2:], theirs)
			}
		}
	}
}
