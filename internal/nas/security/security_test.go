package security

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unsafe"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/nastest"
)

var (
	home       = telecom.MustParsePLMN("001-01")
	network    = NewServingNetwork(home)
	imsi       = must(nas.ParseIMSI("001010000000001"))
	subscriber = Milenage{K: Key{1}, OPc: Key{2}}
	complete   = new(nas.RegistrationComplete).Append(nil)
)

func TestAuthentication(t *testing.T) {
	rand, stranger := [16]byte{3}, Milenage{K: Key{9}, OPc: subscriber.OPc}
	const sqn = 0xFEDCBA987654
	vector := subscriber.NewVector(rand, sqn, SeparationBit, network)

	response, err := subscriber.Authenticate(rand, vector.AUTN, network)
	if want := (Response{SQN: sqn, RESStar: vector.XRESStar, KAUSF: vector.KAUSF}); response != want {
		t.Errorf("got %v, %v", response, err)
	}
	if abroad, _ := subscriber.Authenticate(rand, vector.AUTN, NewServingNetwork(nastest.PLMN)); abroad.RESStar == vector.XRESStar {
		t.Error("RES* holds in another network")
	}
	if _, err := stranger.Authenticate(rand, vector.AUTN, network); !errors.Is(err, ErrAUTN) {
		t.Errorf("with another key: %v", err)
	}
	if _, err := subscriber.Authenticate(rand, subscriber.NewVector(rand, sqn, 0, network).AUTN, network); !errors.Is(err, ErrNot5G) {
		t.Errorf("without the separation bit: %v", err)
	}

	auts := subscriber.AUTS(rand, sqn)
	if got, err := subscriber.Resynchronise(rand, auts); got != sqn {
		t.Errorf("AUTS gives %x, %v", got, err)
	}
	if _, err := stranger.Resynchronise(rand, auts); !errors.Is(err, ErrAUTS) {
		t.Errorf("AUTS with another key: %v", err)
	}
}

func contexts(ciphering nas.Ciphering) (ue, amf Context) {
	return must(NewContext(Key256{4}, ciphering, nas.NIA2, Uplink)), must(NewContext(Key256{4}, ciphering, nas.NIA2, Downlink))
}

func TestCountsSurviveLossAndOverflow(t *testing.T) {
	for _, start := range []uint32{0, countMask - 1000} {
		ue, amf := contexts(nas.NEA2)
		ue.nextSent, amf.nextReceived = start, start
		for _, lost := range []int{0, 1, 200, 255, 0, 255, 100, 255, 0} {
			for range lost {
				ue.Protect(nil, nas.Ciphered, complete)
			}
			pdu := ue.Protect(nil, nas.Ciphered, complete)
			if plain, err := amf.Unprotect(nil, pdu); !bytes.Equal(plain, complete) || amf.UplinkCount() != ue.UplinkCount() {
				t.Fatalf("count %d: got %x, %v", ue.UplinkCount(), plain, err)
			}
			if _, err := amf.Unprotect(nil, pdu); !errors.Is(err, ErrReplay) {
				t.Fatalf("count %d again: %v", ue.UplinkCount(), err)
			}
		}
	}
}

func TestUnprotectRefuses(t *testing.T) {
	ue, amf := contexts(nas.NEA2)
	pdu := ue.Protect(nil, nas.Ciphered, complete)
	for i := 2; i < len(pdu); i++ {
		damaged := bytes.Clone(pdu)
		damaged[i] ^= 1
		if _, err := amf.Unprotect(nil, damaged); !errors.Is(err, ErrMAC) {
			t.Errorf("with octet %d changed: %v", i, err)
		}
	}
	if _, err := ue.Unprotect(nil, pdu); !errors.Is(err, ErrMAC) {
		t.Errorf("its own message: %v", err)
	}
	if _, err := amf.Unprotect(nil, complete); !errors.Is(err, ErrNotProtected) {
		t.Errorf("a plain message: %v", err)
	}
	if _, err := new(Context).Unprotect(nil, pdu); !errors.Is(err, ErrNoContext) {
		t.Errorf("without keys: %v", err)
	}
	if plain, err := amf.Unprotect(pdu[:0], pdu); !bytes.Equal(plain, complete) {
		t.Errorf("after those, and in place: got %x, %v", plain, err)
	}
}

func TestContainerOfAnInitialMessage(t *testing.T) {
	ue, amf := contexts(nas.NEA2)
	ue.Protect(nil, nas.Ciphered, complete)
	request := nas.ServiceRequest{Container: bytes.Clone(complete)}
	ue.CipherContainer(request.Container)
	pdu := ue.Protect(nil, nas.Protected, request.Append(nil))
	if err := request.Decode(must(amf.Unprotect(nil, pdu))); err != nil || bytes.Equal(request.Container, complete) {
		t.Fatalf("the container is %x, %v", request.Container, err)
	}
	amf.DecipherContainer(request.Container)
	if !bytes.Equal(request.Container, complete) {
		t.Errorf("deciphered, it is %x", request.Container)
	}
}

func TestOtherAlgorithmsAreNamed(t *testing.T) {
	if _, err := NewContext(Key256{}, nas.NEA1, nas.NIA2, Uplink); !strings.Contains(fmt.Sprint(err), "NEA1") {
		t.Errorf("got %v", err)
	}
	if _, err := NewContext(Key256{}, nas.NEA0, nas.NIA0, Uplink); !strings.Contains(fmt.Sprint(err), "NIA0") {
		t.Errorf("got %v", err)
	}
}

func TestKeysDoNotPrint(t *testing.T) {
	octets := bytes.Repeat([]byte{0xAB}, 32)
	all := struct {
		Milenage Milenage
		Vector   Vector
		Context  Context
		Revealer *Revealer
	}{
		Milenage{Key(octets), Key(octets)}, Vector{KAUSF: Key256(octets)},
		Context{integrityKey: Key(octets)}, must(NewRevealer(nas.ProfileA, octets)),
	}
	text := string(must(json.Marshal(all)))
	for _, verb := range []string{"%v", "%+v", "%#v", "%x", "%s", "%q", "%d"} {
		text += fmt.Sprintf(verb+verb+verb, all, &all.Vector, &all.Context)
	}
	for _, bad := range []string{"abab", strings.Repeat("ab", 15) + "ag"} {
		_, err := ParseKey(bad)
		text += err.Error()
	}
	for _, spelling := range []string{"abab", "0xab,", "171 171", "171,171", "\xab\xab", `\xab`} {
		if strings.Contains(text, spelling) {
			t.Errorf("%q is in %s", spelling, text)
		}
	}
}

func TestSUCIsAreFreshAndReveal(t *testing.T) {
	for _, vector := range suciVectors {
		revealer := must(NewRevealer(vector.scheme, nastest.Hex(t, vector.homePrivate)))
		concealer := must(NewConcealer(home, nas.DefaultRoutingIndicator, vector.scheme, 3, revealer.PublicKey()))
		first, second := must(concealer.Conceal(nil, imsi)), must(concealer.Conceal(make([]byte, 64), imsi))
		if got, err := revealer.Reveal(second); got != imsi || second.KeyID != 3 || bytes.Equal(first.Output, second.Output) {
			t.Errorf("%v and %v: got %v, %v", first, second, got, err)
		}
		stranger := must(NewRevealer(vector.scheme, nastest.Hex(t, vector.ephemeralPrivate)))
		if _, err := stranger.Reveal(first); !errors.Is(err, ErrSUCI) {
			t.Errorf("with another key: %v", err)
		}
		if _, err := NewConcealer(home, nas.DefaultRoutingIndicator, vector.scheme, 3, revealer.PublicKey()[1:]); err == nil {
			t.Error("a short public key is accepted")
		}
	}
	null := must(NewConcealer(home, nas.DefaultRoutingIndicator, nas.NullScheme, 3, nil))
	if suci, err := null.Conceal(nil, imsi); suci.String() != "suci-0-001-01-0-0-0-0000000001" {
		t.Errorf("got %v, %v", suci, err)
	}
	if _, err := null.Conceal(nil, must(nas.ParseIMSI("999700000000001"))); err == nil {
		t.Error("an IMSI of another network is accepted")
	}
}

// registerOnce does one side's share of a registration's cryptography.
func registerOnce(rand [16]byte, buffer []byte) {
	vector := subscriber.NewVector(rand, 1, SeparationBit, network)
	kamf := KAMF(KSEAF(vector.KAUSF, network), imsi, []byte{0, 0})
	context, _ := NewContext(kamf, nas.NEA2, nas.NIA2, Downlink)
	var message [40]byte
	for range 4 {
		context.Protect(buffer, nas.Ciphered, message[:])
	}
}

func TestARegistrationIsSmall(t *testing.T) {
	if size := unsafe.Sizeof(Context{}); size != 44 {
		t.Errorf("a context has %d octets", size)
	}
	if testing.Short() {
		t.Skip("the race detector, which runs the short tests, empties pools at random")
	}
	buffer := make([]byte, 0, 64)
	if allocations := testing.AllocsPerRun(100, func() { registerOnce([16]byte{}, buffer) }); allocations > 0 {
		t.Errorf("%v allocations, with keys that are in the cache", allocations)
	}
}

func BenchmarkRegistration(b *testing.B) {
	buffer := make([]byte, 0, 64)
	var rand [16]byte
	for n := uint64(0); b.Loop(); n++ {
		binary.BigEndian.PutUint64(rand[:], n)
		registerOnce(rand, buffer)
	}
}

func FuzzUnprotect(f *testing.F) {
	f.Add(complete)
	f.Add(nastest.Hex(f, "7e02 00000000 00 7e0043"))
	f.Fuzz(func(t *testing.T, octets []byte) {
		ue, amf := contexts(nas.NEA2)
		before := amf
		if _, err := amf.Unprotect(nil, octets); err == nil {
			return // it is a genuine message
		}
		if amf != before {
			t.Error("a refused message changes the context")
		}
		message := append(bytes.Clone(complete), octets...)
		if plain, err := amf.Unprotect(nil, ue.Protect(nil, nas.Ciphered, message)); !bytes.Equal(plain, message) {
			t.Errorf("got %x, %v", plain, err)
		}
	})
}

func FuzzReveal(f *testing.F) {
	var revealers []*Revealer
	for _, vector := range suciVectors {
		revealers = append(revealers, must(NewRevealer(vector.scheme, nastest.Hex(f, vector.homePrivate))))
		f.Add(nastest.Hex(f, vector.output))
	}
	f.Fuzz(func(t *testing.T, output []byte) {
		for _, revealer := range revealers {
			imsi, err := revealer.Reveal(nas.SUCI{Home: home, Scheme: revealer.scheme, Output: output})
			if err == nil && imsi.String() != "00101001002086" {
				t.Errorf("a forgery reveals %v", imsi)
			}
		}
	})
}
