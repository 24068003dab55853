package nas_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/nastest"
)

func describe(s *nas.Summary) string {
	var words []string
	add := func(wanted bool, format string, args ...any) {
		if wanted {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	for _, part := range s.Parts {
		add(true, "%s", part.Name)
		add(part.SessionID != 0 || part.PTI != 0, "%d/%d", part.SessionID, part.PTI)
		add(part.Cause.Present, "#%d %s", part.Cause.Value, part.CauseName())
	}
	add(s.IMSI != 0, "imsi %v", s.IMSI)
	add(s.STMSI.Present, "stmsi %x", s.STMSI.Value)
	add(s.Ciphering.Present, "%v", s.Ciphering.Value)
	add(s.SwitchOff, "switch off")
	add(s.Ciphered, "ciphered")
	add(s.Err != nil, "%v", s.Err)
	return strings.Join(words, "; ")
}

const (
	ciphered5GS  = "7e02 00000000 01 "
	initial5GS   = "7e01 00000000 01 "
	cipheredEPS  = "27 00000000 01 "
	registration = "7e004179 000d0100f110f0ff00000000000010"
	service      = "7e004c10 0007f4fe05c0000001"
	gutiEPS      = "0bf600f110800102c0000003"
)

var summaries = []struct {
	pdu   string
	state nas.CipherState
	want  string
}{
	{"7e004407", nas.CipherOn, "Registration reject; #7 5GS services not allowed"},
	{"7e0044fa", nas.CipherUnknown, "Registration reject; #250 Unknown 5GMM cause 250"},
	{"7e0040", nas.CipherUnknown, "Unknown 5GMM message 0x40"},
	{registration, nas.CipherUnknown, "Registration request; imsi 001010000000001"},
	{"7e03 00000000 00 7e005d220002a020", nas.CipherOn, "Security mode command; NEA2"},
	{
		"7e04 00000000 00 7e005e 710013" + registration, nas.CipherNull,
		"Security mode complete; Registration request; imsi 001010000000001",
	},
	{
		"7e004509 000bf200f110cafe05c0000001", nas.CipherUnknown,
		"Deregistration request (UE originating); stmsi fe05c0000001; switch off",
	},
	{"7e006801 00052e0509c31b 1205 585b", nas.CipherUnknown,
		"DL NAS transport; #91 DNN not supported or not subscribed in the slice; PDU session establishment reject; 5/9; #27 Missing or unknown DNN"},
	{"7e006802 00020904", nas.CipherUnknown, "DL NAS transport"}, // which carries an SMS

	{ciphered5GS + "7e0043", nas.CipherUnknown, "Registration complete"},
	{ciphered5GS + "7e0243", nas.CipherUnknown, "Registration complete"},
	{ciphered5GS + "7e0043", nas.CipherOn, "ciphered"},
	{ciphered5GS + "7e0043 1209", nas.CipherUnknown, "ciphered"},
	{
		ciphered5GS + "7e0043 1209", nas.CipherNull,
		"Registration complete; Registration complete, octet 4: an optional IE is cut short",
	},
	{initial5GS + service + "71000d" + service, nas.CipherUnknown, "Service request; Service request; stmsi fe05c0000001"},
	{initial5GS + service + "710003a1b2c3", nas.CipherNull, "Service request; stmsi fe05c0000001; ciphered"},

	{
		"074171 080910100000000010 02e0e0 00040201d011 5c0a00", nas.CipherUnknown,
		"Attach request; PDN connectivity request; 0/1; imsi 001010000000001",
	},
	{
		"074413 7800040201d11b", nas.CipherUnknown,
		"Attach reject; #19 ESM failure; PDN connectivity reject; 0/1; #27 Missing or unknown APN",
	},
	{
		cipheredEPS + "074900 5a49 50" + gutiEPS + "1300f1100001 5312", nas.CipherUnknown,
		"Tracking area update accept; #18 CS domain not available; stmsi 2c0000003",
	},
	{"37 00000000 00 075d020002e0e0", nas.CipherUnknown, "Security mode command; NEA0"},
	{"074509" + gutiEPS, nas.CipherUnknown, "Detach request; stmsi 2c0000003; switch off"},
	{"074502 5302", nas.CipherUnknown, "Detach request; #2 IMSI unknown in HSS"},
	{"c7050102", nas.CipherOn, "Service request"},
	{cipheredEPS + "6200cd24", nas.CipherUnknown, "Deactivate EPS bearer context request; 6/0; #36 Regular deactivation"},
	{cipheredEPS + "1200cd24", nas.CipherUnknown, "ciphered"}, // for its bearer is reserved
	{"57 00000000 01 074d00 780003a1b2c3", nas.CipherUnknown, "Control plane service request; ciphered"},

	{"", nas.CipherUnknown, "NAS message, octet 1: it does not start with the header of a plain message"},
	{"7e02 0000", nas.CipherUnknown, "NAS message, octet 5: the protected message is cut short"},
	{"7e09 00000000 01 7e0043", nas.CipherUnknown, "NAS message, octet 1: security header type 9 is reserved"},
	{"7e0044", nas.CipherUnknown, "Registration reject; Registration reject, octet 4: a mandatory IE is missing or cut short"},
}

func TestSummary(t *testing.T) {
	var s nas.Summary
	for _, test := range summaries {
		s.Read(nastest.Hex(t, test.pdu), test.state)
		if got := describe(&s); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.pdu, got, test.want)
		}
	}
}

func TestSummaryStopsAtDeepNesting(t *testing.T) {
	var pdu []byte
	for range 1000 {
		pdu = (&nas.SecurityModeComplete{Container: pdu}).Append(nil)
	}
	var s nas.Summary
	s.Read(pdu, nas.CipherUnknown)
	if len(s.Parts) > 10 || s.Err == nil {
		t.Errorf("%d parts, and error %v", len(s.Parts), s.Err)
	}
}

func TestCiphertextSeldomPassesForAMessage(t *testing.T) {
	const trials = 100_000
	random := rand.NewChaCha8([32]byte{})
	for _, test := range []struct {
		header      string
		size, limit int
	}{
		{ciphered5GS, 3, 0}, {ciphered5GS, 20, 0},
		{cipheredEPS, 2, trials / 2000}, {cipheredEPS, 3, trials / 500}, {cipheredEPS, 20, trials / 5000},
	} {
		pdu := append(nastest.Hex(t, test.header), make([]byte, test.size)...)
		var s nas.Summary
		passed := 0
		for range trials {
			_, _ = random.Read(pdu[len(pdu)-test.size:])
			s.Read(pdu, nas.CipherUnknown)
			if !s.Ciphered {
				passed++
			}
		}
		if passed > test.limit {
			t.Errorf("%s and %d octets: %d of %d pass", test.header, test.size, passed, trials)
		}
	}
}

func FuzzSummary(f *testing.F) {
	for _, test := range summaries {
		f.Add(nastest.Hex(f, test.pdu), uint8(test.state))
	}
	f.Fuzz(func(t *testing.T, pdu []byte, state uint8) {
		var s nas.Summary
		s.Read(pdu, nas.CipherState(state%3))
		if describe(&s) == "" {
			t.Error("the summary says nothing")
		}
		if text := s.SUCI.Value.String(); strings.ContainsAny(text, "\x1b\n") {
			t.Errorf("the SUCI is %q", text)
		}
	})
}

func BenchmarkSummary(b *testing.B) {
	pdu := nastest.Hex(b, "7e04 00000000 00 7e005e 710013"+registration)
	var s nas.Summary
	for b.Loop() {
		s.Read(pdu, nas.CipherUnknown)
	}
}
