package conformance

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/conformance/features"
)

// Values of the type Headers, in each form of length.
var headerSamples = map[string]string{
	"short": "3039 9e02aabb 9f1f03010203 9f7f02ff7f 9f810003011170 9fff7f0107 bf818000060101ff040155" +
		"7f280506032a8648 ff814807 bf876803020100",
	"indefinite": "3080 9f1f03010203 bf81800080 010100 3080 0500 0000 0000 7f2880 06012a 0000" +
		"ff814880 810155 9f6400 bf876880 020101 020102 0000 0000 0000",
	"long": "30820099 9e8180" + strings.Repeat("ee", 0x80) + "9f1f03010203 ff8148810b bf87688106 020102 020101",
}

// Generated code reads common headers by its fast path, and the interpreter reads all by the general methods.
func TestEnginesAgreeOnEveryDamagedHeader(t *testing.T) {
	spec := Own(t)[0]
	m, reference := own(t, spec, "Headers"), Interpreted(t, spec, "Headers")
	compare := func(input []byte) {
		t.Helper()
		for _, rule := range []asn1.Rule{asn1.BER, asn1.DER} {
			if err := CheckSameResult(m, reference, rule, input); err != nil {
				t.Fatal(err)
			}
			got, want := fmt.Sprint(m.Decode(rule, input)), fmt.Sprint(reference.Decode(rule, input))
			if got != want {
				t.Fatalf("%v %x\n got %s\nwant %s", rule, input, got, want)
			}
		}
	}
	for name, text := range headerSamples {
		sample, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
		if err != nil {
			t.Fatal(err)
		}
		if err := m.Decode(asn1.BER, sample); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for i, octet := range sample {
			compare(slices.Clip(sample[:i]))
			for _, other := range []byte{0, 0x1f, 0x7f, 0x80, 0x81, 0x82, 0xff, octet ^ 0x20, octet + 1, octet - 1} {
				compare(slices.Concat(sample[:i], []byte{other}, sample[i+1:]))
			}
		}
	}
}

// The reader copies a long input in pieces. It does the same if other messages may follow.
func TestStringsOfALongInputAreCopied(t *testing.T) {
	var elements []string
	for size := range 700 {
		elements = append(elements, fmt.Sprintf(`{"one":"%X"}`, bytes.Repeat([]byte{byte(size)}, size%150*(1+size%7/6*5))))
	}
	text := `{"array":"010203","list":[` + strings.Join(elements, ",") + `]}`
	var v features.Headers
	if err := v.UnmarshalJSON([]byte(text)); err != nil {
		t.Fatal(err)
	}
	want, err := v.AppendBER(nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, option := range map[string]asn1.Option{"heap": {}, "arena": asn1.In(new(asn1.Arena)), "rest": {Rest: new([]byte)}} {
		input := slices.Clone(want)
		if err := v.UnmarshalBER(input, option); err != nil {
			t.Fatal(err)
		}
		clear(input)
		got, err := v.AppendBER(nil)
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: the value is not what was decoded; the error is %v", name, err)
		}
	}
}

func TestShortAlternativesAreWithinTheDefaultLimit(t *testing.T) {
	const count = 700_000
	input := slices.Concat([]byte{0x30, 0x80}, bytes.Repeat([]byte{0x05, 0}, count), []byte{0, 0})
	var v features.Events
	if err := v.UnmarshalBER(input); err != nil || len(v) != count {
		t.Errorf("got %d elements and %v", len(v), err)
	}
}
