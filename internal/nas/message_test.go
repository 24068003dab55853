package nas_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/nastest"
)

// blank returns an empty message of the same type as like.
func blank(like nas.Message) nas.Message {
	return reflect.New(reflect.TypeOf(like).Elem()).Interface().(nas.Message)
}

func diff(want, got any) string {
	return cmp.Diff(want, got, cmpopts.EquateComparable(telecom.PLMN{}))
}

func TestMessagesComeBackAsTheyWent(t *testing.T) {
	for _, want := range nastest.Samples() {
		got := blank(want)
		if err := got.Decode(want.Append([]byte("before"))[len("before"):]); err != nil {
			t.Errorf("%T: %v", want, err)
		} else if d := diff(want, got); d != "" {
			t.Errorf("%T: %s", want, d)
		}
	}
}

func TestMessagesAllocateNothing(t *testing.T) {
	buffer := make([]byte, 0, 256)
	var summary nas.Summary
	for _, message := range nastest.Samples() {
		into := blank(message)
		allocations := testing.AllocsPerRun(10, func() {
			pdu := message.Append(buffer)
			summary.Read(pdu, nas.CipherUnknown)
			if err := into.Decode(pdu); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 0 {
			t.Errorf("%T: %v allocations", message, allocations)
		}
	}
}

func TestOptionalIEsAreHandledAsClause7Says(t *testing.T) {
	const start = "7e0044 16 " // a Registration reject for congestion
	t3346, t3502 := nas.Some(nas.GPRSTimer2(0x21)), nas.Some(nas.GPRSTimer2(0x22))
	for _, test := range []struct {
		name, ies string
		want      nas.RegistrationReject
	}{
		{"in order", "5f0121 160122", nas.RegistrationReject{T3346: t3346, T3502: t3502}},
		{"unknown TLV, with what looks like an IE in it", "33035f0101 5f0121", nas.RegistrationReject{T3346: t3346}},
		{"unknown TLV-E", "7300035f0101 5f0121", nas.RegistrationReject{T3346: t3346}},
		{"unknown IEs of one octet", "a1 f0 5f0121 80", nas.RegistrationReject{T3346: t3346}},
		{"repeated", "5f0121 5f0101", nas.RegistrationReject{T3346: t3346}},
		{"out of sequence", "160122 5f0121", nas.RegistrationReject{T3502: t3502}},
		{"longer than we know", "5f0221ff 160122", nas.RegistrationReject{T3346: t3346, T3502: t3502}},
		{"empty", "5f00 160122", nas.RegistrationReject{T3502: t3502}},
		{"cut short", "5f0121 1605", nas.RegistrationReject{T3346: t3346}},
		{"no length", "5f0121 78", nas.RegistrationReject{T3346: t3346}},
	} {
		var got nas.RegistrationReject
		test.want.Cause = nas.MMCongestion
		if err := got.Decode(nastest.Hex(t, start+test.ies)); err != nil || got != test.want {
			t.Errorf("%s: got %+v, %v", test.name, got, err)
		}
	}
}

func TestFixedLengthIEsAreSkipped(t *testing.T) {
	// A time zone and a time have no length, and their first octets would overrun if taken for one.
	var command nas.ConfigurationUpdateCommand
	if err := command.Decode(nastest.Hex(t, "7e0054 d1 4640 4772100122000040 490100")); err != nil || !command.Acknowledge {
		t.Errorf("got %+v, %v", command, err)
	}
	var request nas.RegistrationRequest
	err := request.Decode(nastest.Hex(t, "7e004171 000100 5299f907000001 50022000"))
	if err != nil || !request.SessionStatus.Value.Has(5) {
		t.Errorf("after the last visited TAI: got %+v, %v", request, err)
	}
}

func TestErrorsNameThePlaceAndTheProblem(t *testing.T) {
	for _, test := range []struct {
		into      nas.Message
		pdu, want string
	}{
		{new(nas.MMStatus), "", "NAS message, octet 1: it is empty"},
		{new(nas.MMStatus), "0760", "octet 1: protocol discriminator 0x07 is not that of 5GMM or 5GSM"},
		{new(nas.SMStatus), "2e0101", "octet 4: the header is cut short"},
		{new(nas.MMStatus), "7e02 00000000 00 7e00646f", "octet 2: it has a security header"},
		{new(nas.MMStatus), "7e00d6", "octet 3: message type 0xd6 is not one of 5GMM"},
		{new(nas.MMStatus), "7e0043", "octet 3: it is a Registration complete, not a 5GMM status"},
		{new(nas.MMStatus), "7e0064", "5GMM status, octet 4: the cause is missing or cut short"},
		{new(nas.MMStatus), "7e00646f 0500", "octet 5: IE 0x05 is unknown, and marked comprehension required"},
		{new(nas.MMStatus), "7e00646f 7f0000", "octet 5: IE 0x7f is unknown"},
		{new(nas.AuthenticationRequest), "7e005600 0100", "octet 5: the ABBA is too short"},
		{new(nas.IdentityResponse), "7e005c 000b f2", "octet 4: the mobile identity is missing or cut short"},
		{new(nas.IdentityResponse), "7e005c 0002 f200", "octet 4: the mobile identity is malformed"},
	} {
		err := test.into.Decode(nastest.Hex(t, test.pdu))
		if _, ok := errors.AsType[*nas.Error](err); !ok || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %s", test.pdu, err, test.want)
		}
	}
}

func TestParseHeader(t *testing.T) {
	header, body, err := nas.ParseHeader(nastest.Hex(t, "7e04 01020304 09 7e005e"))
	want := (nas.Header{Type: nas.CipheredNewContext, MAC: 0x01020304, Sequence: 9})
	if header != want || len(body) != 3 || err != nil {
		t.Errorf("got %+v, %x, %v", header, body, err)
	}
	for _, bad := range []string{"", "7e00", "2e0101c1", "7e05 01020304 09 7e005e", "7e02 01020304 09 7e00"} {
		if _, _, err := nas.ParseHeader(nastest.Hex(t, bad)); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

// FuzzDecode holds that whatever decodes can be sent again, and then means the same.
func FuzzDecode(f *testing.F) {
	byType := map[nas.Type]nas.Message{}
	for _, message := range nastest.Samples() {
		pdu := message.Append(nil)
		messageType, _ := nas.TypeOf(pdu)
		byType[messageType] = message
		f.Add(pdu)
	}
	f.Fuzz(func(t *testing.T, pdu []byte) {
		messageType, _ := nas.TypeOf(pdu)
		like, known := byType[messageType]
		if !known {
			like = new(nas.RegistrationRequest)
		}
		first, second := blank(like), blank(like)
		if first.Decode(pdu) != nil {
			return
		}
		if err := second.Decode(first.Append(nil)); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%v\n%s", err, diff(first, second))
		}
	})
}
