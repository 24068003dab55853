package scanning

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/conformance"
)

var scanners = map[string]conformance.Scanner{
	"PDU":          {Scanner: new(PDU_Scanner_), PDU: new(PDU)},
	"Numbered-PDU": {Scanner: new(NumberedPDU_Scanner_), PDU: new(NumberedPDU)},
}

func TestAgreesWithDecoder(t *testing.T) {
	for name, scanner := range scanners {
		t.Run(name, func(t *testing.T) { scanner.Run(t, conformance.Scanning(), name, 1000) })
	}
}

func FuzzScan(f *testing.F) {
	for name := range scanners {
		for _, input := range conformance.RandomAPER(f, conformance.Scanning(), name, 20) {
			f.Add(input)
		}
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for name, scanner := range scanners {
			if _, err := scanner.Check(input); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
	})
}

// transfer returns a message with both ids, and a location behind a payload of the given size.
func transfer(tb testing.TB, payload int) []byte {
	pdu := PDU{Alt: &PDU_Request{Value: &Transfer{
		CoreID:   asn1.Some[CoreID](1 << 33),
		RadioID:  asn1.Some[RadioID](7),
		Payload:  bytes.Repeat([]byte{0xab}, payload),
		Location: &Location{Alt: &Location_Cell{Identity: 5}},
	}}}
	encoded, err := pdu.AppendAPER(nil)
	if err != nil {
		tb.Fatal(err)
	}
	return encoded
}

// TestEveryLength crosses each size at which the length of the IE, or of the message, takes another form.
func TestEveryLength(t *testing.T) {
	for _, edge := range []int{128, 1 << 14, 1 << 15, 1 << 16, 5 << 14} {
		for payload := edge - 48; payload <= edge+1; payload++ {
			compared, err := scanners["PDU"].Check(transfer(t, payload))
			if err != nil || compared != 4 {
				t.Fatalf("with a payload of %d octets, %d IEs were compared: %.200v", payload, compared, err)
			}
		}
	}
}

func TestAllocatesNothing(t *testing.T) {
	for _, size := range []int{10, 1000} {
		message := transfer(t, size)
		var arena asn1.Arena
		allocations := testing.AllocsPerRun(100, func() {
			arena.Reset()
			var s PDU_Scanner_
			if err := s.ScanAPER(message); err != nil || s.CoreID.V != 1<<33 || s.RadioID.V != 7 {
				t.Fatal(s.CoreID, s.RadioID, err)
			}
			if payload, _, err := s.ReadPayload(asn1.In(&arena)); len(payload) != size {
				t.Fatal(len(payload), err)
			}
			if location, _, err := s.ReadLocation(asn1.In(&arena)); location.GetCell().GetIdentity() != 5 {
				t.Fatal(err)
			}
			for _, err := range s.IEs() {
				if err != nil {
					t.Fatal(err)
				}
			}
		})
		if allocations > 0 {
			t.Errorf("%v allocations with a payload of %d octets", allocations, size)
		}
	}
}

func fromHex(t *testing.T, text string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		input string
		kind  error
		want  string
	}{
		{"", asn1.ErrTruncated, "expected a header of 3 octets, found only 0"},
		{"00 2e 40", asn1.ErrTruncated, "expected a length"},
		{"00 2e 40 80", asn1.ErrTruncated, "expected a length"},
		{"00 2e 40 04 000000", asn1.ErrTruncated, "expected a value of 4 octets, found only 3"},
		{"00 2e 40 03 000000 00", asn1.ErrInvalid, "found 1 more octet"},
		{"00 2e 40 c5 000000", asn1.ErrInvalid, "found the octet c5"},
		{"00 2e c0 03 000000", asn1.ErrInvalid, "expected a criticality"},
		{"c0 2e 40 03 000000", asn1.ErrInvalid, "expected an alternative that holds a procedure"},
		{"00 2e 40 02 0000", asn1.ErrInvalid, "expected a count of IEs"},
		{"00 2e 40 09 000002 0055 00 02 0007", asn1.ErrInvalid, "PDU.IEs[1]: invalid: expected the header of an IE"},
		{"00 2e 40 09 000001 0055 00 02 00", asn1.ErrTruncated, "expected a value of 9 octets, found only 8"},
		{"00 2e 40 09 000001 0055 00 03 0007", asn1.ErrInvalid, "PDU.IEs[0]: invalid: expected a value of 3 octets"},
		{"00 2e 40 09 000001 0055 00 02 4007", asn1.ErrInvalid, "RadioID"},
		{"00 2e 40 0a 000001 0055 00 03 000701", asn1.ErrInvalid, "expected the end of the open type"},
	} {
		err := new(PDU_Scanner_).ScanAPER(fromHex(t, c.input))
		if !errors.Is(err, c.kind) || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %v with %q", c.input, err, c.kind, c.want)
		}
	}
}

// scan returns a scanner that has accepted a message.
func scan(t *testing.T, message string) *PDU_Scanner_ {
	t.Helper()
	s := new(PDU_Scanner_)
	if err := s.ScanAPER(fromHex(t, message)); err != nil {
		t.Fatalf("%s: %v", message, err)
	}
	return s
}

// TestEveryTruncation cuts the IEs short at each octet, within a message whose own length is right.
func TestEveryTruncation(t *testing.T) {
	whole := transfer(t, 3)
	for size := 4; size < len(whole); size++ {
		message := bytes.Clone(whole[:size])
		message[3] = byte(size - 4)
		if _, err := scanners["PDU"].Check(message); err != nil {
			t.Errorf("%x: %v", message, err)
		}
		var s PDU_Scanner_
		_ = s.ScanAPER(message) // it fails only if the ids are cut
		if _, ok, err := s.ReadLocation(); ok || !errors.Is(err, asn1.ErrInvalid) {
			t.Errorf("%x: the last IE gave %t and %v", message, ok, err)
		}
	}
}

func TestNumbersThatComeUnusually(t *testing.T) {
	for name, input := range map[string]string{
		"in another order":    "00 2e 40 0f 000002 0055 00 02 0007 000a 00 02 0009",
		"behind another IE":   "00 2e 40 15 000003 0026 00 02 01ab 000a 00 02 0009 0055 00 02 0007",
		"padded":              "00 2e 40 10 000002 000a 00 03 000900 0055 00 02 0007",
		"with a long length":  "00 2e 40 10 000002 000a 00 8002 0009 0055 00 02 0007",
		"with a leading zero": "00 2e 40 10 000002 000a 00 03 200009 0055 00 02 0007",
	} {
		if s := scan(t, input); s.CoreID.V != 9 || s.RadioID.V != 7 {
			t.Errorf("%s: got %v and %v", name, s.CoreID, s.RadioID)
		}
	}
}

func TestWhatIsAbsent(t *testing.T) {
	for name, input := range map[string]string{
		"an IE that did not come":       "00 2e 40 09 000001 000a 00 02 0007",
		"an IE beyond the count":        "00 2e 40 0f 000001 000a 00 02 0009 0055 00 02 0007",
		"an IE that is not of the set":  "80 01 00 09 000001 0055 00 02 0007",
		"an IE of an unknown procedure": "00 63 40 09 000001 0055 00 02 0007",
		"an IE of a private message":    "00 c8 40 09 000001 0055 00 02 0007",
	} {
		s := scan(t, input)
		if _, ok, err := s.ReadRadioID(); ok || err != nil || s.RadioID.OK {
			t.Errorf("%s: got %t, %v and %v", name, ok, err, s.RadioID)
		}
	}
}

func TestAnIDWithTwoTypes(t *testing.T) {
	s := scan(t, "80 01 00 08 000001 012c 40 01 80")
	if wait, ok, err := s.ReadWait_Refused(); wait.String() != "long" || !ok || err != nil {
		t.Errorf("the message's own reader gave %v, %t and %v", wait, ok, err)
	}
	if _, ok, err := s.ReadWait(); ok || err != nil {
		t.Errorf("the other reader gave %t and %v", ok, err)
	}
}

func TestReadersTakeOptions(t *testing.T) {
	var s PDU_Scanner_
	if err := s.ScanAPER(transfer(t, 5000)); err != nil {
		t.Fatal(err)
	}
	if _, ok, err := s.ReadPayload(asn1.Option{MaxMemory: 1000}); ok || !errors.Is(err, asn1.ErrLimit) {
		t.Errorf("past a limit: got %t and %v", ok, err)
	}

	// The wait is 131072 seconds, and may be at most 100000.
	if err := s.ScanAPER(fromHex(t, "00 01 00 0b 000001 012c 40 04 80020000")); !errors.Is(err, asn1.ErrInvalid) || s.Wait.OK {
		t.Errorf("a number outside its range: got %v and %v", s.Wait, err)
	}
	var problems []error
	if wait, ok, err := s.ReadWait(asn1.Lenient(&problems)); wait != 131072 || !ok || len(problems) != 1 {
		t.Errorf("leniently: got %d, %t, %v and %v", wait, ok, err, problems)
	}
	if _, _, err := s.ReadLocation(asn1.Lenient(&problems)); err != nil || problems != nil {
		t.Errorf("an absent IE gave %v and %v", err, problems)
	}
}

func TestIEsEndWithTheirError(t *testing.T) {
	for input, want := range map[string]string{
		"00 63 40 0f 000002 0055 00 02 0007 000a c0 02 0009": "PDU.IEs[1]: invalid: expected a criticality",
		"00 63 40 01 00": "expected a count of IEs",
	} {
		var errs []error
		for _, err := range scan(t, input).IEs() {
			if err != nil {
				errs = append(errs, err)
			}
		}
		if len(errs) != 1 || !strings.Contains(errs[0].Error(), want) {
			t.Errorf("%s: got %v, want %q", input, errs, want)
		}
	}
}

// TestWhatIsNotChecked has a case for each thing that docs/scanning.md says a scanner lets pass.
func TestWhatIsNotChecked(t *testing.T) {
	for name, input := range map[string]string{
		"mandatory IEs are absent":        "00 2e 40 09 000001 0055 00 02 0007",
		"an IE that is not read is bad":   "00 2e 40 0e 000002 0079 40 01 ff 0055 00 02 0007",
		"an IE is repeated":               "00 2e 40 0f 000002 0055 00 02 0007 0055 00 02 0001",
		"a criticality is not the set's":  "00 2e 80 09 000001 0055 80 02 0007",
		"a later IE is cut short":         "00 2e 40 12 000003 000a 00 02 0009 0055 00 02 0007 002600",
		"there are octets behind the IEs": "00 2e 40 0b 000001 0055 00 02 0007 ffff",
	} {
		if s := scan(t, input); s.RadioID.V != 7 {
			t.Errorf("%s: got %v", name, s.RadioID)
		}
	}
}
