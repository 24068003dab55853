package dynamic_test

import (
	"bytes"
	"testing"

	"github.com/busyhour/busyhour/asn1"
)

// A request in APER whose IEs are a Node, one that is unknown, and Paging.
const request = "\x00\x15\x00\x16\x00\x00\x03" + "\x00\x1b\x00\x04\x00\x12\x34\x50" + "\x03\xe7\x40\x02\xab\xcd" + "\x00\x15\x40\x01\x40"

func TestCloneOutlivesTheArena(t *testing.T) {
	pdu := must(features().Type("PDU"))
	var arena asn1.Arena
	must(pdu.Decode(asn1.APER, []byte(request), asn1.In(&arena)))
	arena.Reset()
	v := must(pdu.Decode(asn1.APER, []byte(request), asn1.In(&arena)))
	kept := asn1.Clone(v)
	if asn1.Clone(pdu) != pdu {
		t.Error("a type was copied, and its specification with it")
	}
	if !asn1.Equal(kept, v) {
		t.Errorf("%v differs from its clone %v", v, kept)
	}

	arena.Reset()
	next := must(pdu.Decode(asn1.APER, bytes.ReplaceAll([]byte(request), []byte{0xab}, []byte{0}), asn1.In(&arena)))
	if out := must(pdu.Append(asn1.APER, nil, kept)); string(out) != request || asn1.Equal(kept, next) {
		t.Errorf("the clone is now %x", out)
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		typeName, a, b string
		want           bool
	}{
		{"Defaults", `{}`, `{"n":5,"point":{"x":1},"bits":{"value":"10","length":8}}`, true},
		{"Defaults", `{}`, `{"n":0}`, false},
		{"Defaults", `{"list":[3,4]}`, `{"list":[4,3]}`, false},
		{"Bag", `{"z":1,"x":[1,2,2]}`, `{"z":1,"x":[2,1,2]}`, true},
		{"Bag", `{"z":1,"x":[1,2,2]}`, `{"z":1,"x":[1,1,2]}`, false},
		{"Bag", `{"z":1,"x":[]}`, `{"z":1,"x":[],"_unknown":{"rule":"uper","additions":[{"index":1,"value":"ab"}]}}`, false},
	} {
		typ := must(features().Type(c.typeName))
		if got := asn1.Equal(must(typ.ParseJSON([]byte(c.a))), must(typ.ParseJSON([]byte(c.b)))); got != c.want {
			t.Errorf("Equal is %t for %s and %s", got, c.a, c.b)
		}
	}
}

func TestRequireIEs(t *testing.T) {
	pdu := must(features().Type("PDU"))
	must(pdu.Decode(asn1.APER, []byte(request), asn1.RequireIEs()))
	for name, in := range map[string]string{
		"missing": "\x00\x15\x00\x08\x00\x00\x01" + "\x00\x15\x40\x01\x40",
		"broken":  "\x00\x15\x00\x0d\x00\x00\x02" + "\x00\x1b\x00\x01\x00" + "\x00\x15\x40\x01\x40",
	} {
		const want = "PDU: invalid: expected the mandatory IE Node of SetupRequest, found it absent"
		must(pdu.Decode(asn1.APER, []byte(in), asn1.Lenient(nil)))
		v, err := pdu.Decode(asn1.APER, []byte(in), asn1.Lenient(nil), asn1.RequireIEs())
		if err == nil || err.Error() != want || v.Get("request.value.elements[id=21]") == nil {
			t.Errorf("%s: got %v and %v, want %s", name, v, err, want)
		}
	}
}
