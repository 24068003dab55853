package interpret

import (
	"encoding/hex"
	"path/filepath"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/corpus"
)

func load(tb testing.TB, dir, name string) *schema.Type {
	s, err := compiler.Load(dir)
	if err != nil {
		tb.Fatal(err)
	}
	t, err := s.Lookup(name)
	if err != nil {
		tb.Fatal(err)
	}
	return t
}

var features = filepath.Join("..", "conformance", "testdata", "features")

func TestRandomCoversEveryMessage(t *testing.T) {
	pdu := load(t, corpus.Path(t, "asn1", "specs", "ngap"), "NGAP-PDU")
	missing := map[string]bool{}
	for _, outcome := range pdu.Fields {
		for part := range outcome.Type.Field("value").Type.Parts() {
			missing[part.Name] = part.Name != "PrivateMessage" // which needs an IE, and has none to choose from
		}
	}
	random := NewRandom(pdu, 1)
	for range 300 {
		v, err := random.Next()
		if err != nil {
			t.Fatal(err)
		}
		delete(missing, v.Items()[0].Items()[2].Items()[0].Type.Name)
	}
	for name, required := range missing {
		if required {
			t.Errorf("no %s", name)
		}
	}
}

func TestPackedDigits(t *testing.T) {
	for _, test := range []struct{ name, octets, want string }{
		{"PLMNIdentity", "134001", "MCC 310 MNC 410"}, // as tshark reads it in NGAP
		{"PLMN-Identity", "134001", "MCC 310 MNC 410"},
		{"PLMN-Id", "130014", "MCC 310 MNC 410"},
		{"imsi", "00011021436587f9", "001001123456789"},
		{"ISDN-AddressString", "919471b2", "+49172#"},
		{"BCDString", "26201f", "26201"},
		{"plmn", "abcdef", ""},
		{"key", "2143", ""},
	} {
		data, _ := hex.DecodeString(test.octets)
		v := new(schema.DataValue(&schema.Type{Name: test.name, Body: &schema.Body{Kind: schema.OctetString}}, string(data), 0))
		if got := packedDigits("field", v); got != test.want {
			t.Errorf("%s %s reads %q, want %q", test.name, test.octets, got, test.want)
		}
	}

	// A field's name says that it is a PLMN, but only a type's says that it is the RAN's.
	unnamed := new(schema.DataValue(&schema.Type{Body: &schema.Body{Kind: schema.OctetString}}, "\x13\x00\x14", 0))
	if got := packedDigits("plmnIdentity", unnamed); got != "MCC 310 MNC 410" {
		t.Errorf("got %q", got)
	}
}

// The contained message sends a member that equals its default, as encoding it afresh would not.
func TestNestedKeepsTheSendersOctets(t *testing.T) {
	pdu := load(t, features, "PDU")
	encode := func(text string) string {
		v, err := ParseJSON(pdu, []byte(text), nil)
		if err != nil {
			t.Fatal(err)
		}
		encoded, err := Append(pdu, asn1.UPER, nil, v)
		if err != nil {
			t.Fatal(err)
		}
		return string(encoded)
	}
	sent := encode(`{"answer": {"code": 21, "criticality": "reject", "value": {"elements": [{"id": 7, "criticality": "reject", "value": "041000"}]}}}`)
	v, err := DecodeSmall(pdu, asn1.UPER, []byte(sent), Settings{Nested: true}, nil, func(err error) { t.Error(err) })
	if err != nil {
		t.Fatal(err)
	}
	text, _ := MarshalJSON(v)
	if !strings.Contains(string(text), `"offset":"dB0"`) || encode(string(text)) != sent {
		t.Errorf("%s does not give back %x", text, sent)
	}
	if edited := strings.Replace(string(text), "dB0", "dB3", 1); encode(edited) == sent {
		t.Errorf("%s gives the octets from before the edit", edited)
	}
}

// FuzzExplain checks that the lines of a sound message follow each other without a gap.
func FuzzExplain(f *testing.F) {
	pdu := load(f, features, "PDU")
	random := NewRandom(pdu, 1)
	for i := range 30 {
		v, _ := random.Next()
		encoded, _ := Append(pdu, asn1.Rule(1+i%5), nil, v)
		f.Add(uint8(i), encoded)
	}
	f.Fuzz(func(t *testing.T, rule uint8, input []byte) {
		_, _ = Explain(pdu, asn1.Rule(1+rule%5), input, Settings{Nested: true, Lenient: true}, func(Line) {})
		var lines []Line
		_, err := Explain(pdu, asn1.Rule(1+rule%5), input, Settings{}, func(l Line) { lines = append(lines, l) })
		at := 0
		for i := 0; i < len(lines) && err == nil && len(input) < 16<<10; i++ {
			if lines[i].Offset != at {
				t.Fatalf("line %d, %+v, should begin at %d", i, lines[i], at)
			}
			at += lines[i].Length
		}
	})
}
