package megaco_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
	"github.com/busyhour/busyhour/megaco/internal/megacotest"
)

var withJSON = append([]*codec.Encoding{codec.JSON}, codec.Encodings...)

// How many random messages the tests use. The build tag slow raises these.
var (
	roundTripSeeds uint64 = 250
	otpSeeds       uint64 = 100
	memorySeeds    uint64 = 16
)

func TestRandomMessagesSurvive(t *testing.T) {
	t.Parallel()
	for seed := range roundTripSeeds {
		m, otpSafe := megacotest.Random(seed, false), megacotest.Random(seed, true)
		for _, e := range withJSON {
			what := fmt.Sprint(e.Name, ", seed ", seed)
			same(t, what, decode(t, e, encode(t, e, m, standard), standard), m)
			same(t, what+", dialect otp", decode(t, e, encode(t, e, otpSafe, otp), otp), otpSafe)
		}
	}
}

// In PER, versions 96 and 97 would begin with the octet by which BER is recognized.
func TestEveryVersionSurvivesOrIsRefused(t *testing.T) {
	m := parse(t, `!/1 [192.0.2.1] T=1{C=-{MF=*}}`)
	for version := range 99 {
		m.Version = version + 1
		for _, e := range []*codec.Encoding{codec.Compact, codec.BER, codec.PER} {
			what := fmt.Sprint(e.Name, ", version ", m.Version)
			written, err := e.Append(nil, m, standard)
			wantsRefusal := e == codec.PER && (m.Version == 96 || m.Version == 97)
			if (err != nil) != wantsRefusal {
				t.Errorf("%s: got the error %v", what, err)
			}
			if err == nil {
				same(t, what, decode(t, e, written, standard), m)
			}
		}
	}
}

func TestDecodersCopyWhatTheyKeep(t *testing.T) {
	for seed := range uint64(100) {
		m := megacotest.Random(seed, false)
		for _, e := range codec.Encodings {
			b := encode(t, e, m, standard)
			got := decode(t, e, b, standard)
			clear(b)
			decode(t, e, encode(t, e, megacotest.Random(seed+1000, false), standard), standard)
			same(t, e.Name, got, m)
		}
	}
}

func TestEveryPrefixIsRefused(t *testing.T) {
	m := parse(t, `!/1 [192.0.2.1] T=1{C=-{MF=*{E=1{al/on{strict=state}},M{L{v=0}}}}}`)
	for _, e := range codec.Encodings {
		b := encode(t, e, m, standard)
		for n := range len(b) {
			if e.Unmarshal(b[:n], new(megaco.Message), standard) == nil {
				t.Errorf("%s: %d of %d bytes pass for a message", e.Name, n, len(b))
			}
		}
		if e.Unmarshal(append(b, 1), new(megaco.Message), standard) == nil {
			t.Errorf("%s: a byte after the message goes unnoticed", e.Name)
		}
	}
}

func callFlow(tb testing.TB) (messages []*megaco.Message) {
	fail := func(err error) { tb.Fatal(err) }
	keep := func(m *megaco.Message, _ input.Message) { messages = append(messages, m) }
	source := codec.Source{OnError: fail, Warn: fail, Found: keep}
	source.Read(strings.NewReader(codec.CallFlow), "the call flow")
	return messages
}

// fuzz checks a family of encodings. For any message that they can read, every encoding must either
// refuse it, or write something that it can read back and that is stable from then on.
func fuzz(f *testing.F, family ...*codec.Encoding) {
	for seed := range uint64(20) {
		for _, e := range family {
			f.Add(encode(f, e, megacotest.Random(seed, false), standard), false)
			f.Add(encode(f, e, megacotest.Random(seed, true), otp), true)
		}
	}
	f.Fuzz(func(t *testing.T, b []byte, inOTP bool) {
		var o binary.Option
		if inOTP {
			o = otp
		}
		var m megaco.Message
		if family[0].Unmarshal(b, &m, o) != nil {
			return
		}
		for _, e := range []*codec.Encoding{codec.Pretty, codec.Compact, codec.BER, codec.PER, codec.ErlDist, codec.Find("erl_dist_mc")} {
			if written, err := e.Append(nil, &m, o); err == nil {
				first := encode(t, e, decode(t, e, written, o), o)
				if second := encode(t, e, decode(t, e, first, o), o); !bytes.Equal(first, second) {
					t.Fatalf("%s changes on a second round trip:\n%q\n%q", e.Name, first, second)
				}
			}
		}
	})
}

func FuzzText(f *testing.F)    { fuzz(f, codec.Compact, codec.Pretty) }
func FuzzBinary(f *testing.F)  { fuzz(f, codec.BER, codec.PER) }
func FuzzErlDist(f *testing.F) { fuzz(f, codec.Encodings[4:]...) }
func FuzzJSON(f *testing.F)    { fuzz(f, codec.JSON) }

func TestPackagesOfVersion3(t *testing.T) {
	m := parse(t, "!/3 [192.0.2.1] T=1{C=-{MF=ROOT{M{TS{seg/mgmaxpdusize=1400,nb/notreg=50}}}}}")
	b := encode(t, codec.BER, m, standard)
	for _, id := range []string{"\x00\xa3\x00\x0b", "\x00\x9a\x00\x01"} {
		if !bytes.Contains(b, []byte(id)) {
			t.Errorf("%x lacks %x", b, id)
		}
	}
	same(t, "BER", decode(t, codec.BER, b, standard), m)
}
