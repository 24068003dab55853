package features

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
)

func Example_lenient() {
	// Paging comes before Node, and then a NodeName that is cut short.
	in := []byte("\x00\x15\x00\x16\x00\x00\x03" + "\x00\x15\x40\x01\x40" +
		"\x00\x1b\x00\x04\x00\x12\x34\x50" + "\x00\x52\x40\x02\x03\x00")

	var pdu PDU
	var problems []error
	if err := pdu.UnmarshalAPER(in, asn1.Lenient(&problems)); err != nil {
		panic(err)
	}
	fmt.Println(len(problems), pdu.IEProblems_())
	fmt.Println(bytes.Equal(must(pdu.AppendAPER(nil)), in))
	// Output:
	// 1 [out-of-order IE 27, Node (reject) broken IE 82, NodeName (ignore)]
	// true
}

func TestAnItemThatNoSenderSentHasNoJSON(t *testing.T) {
	pdu := PDU{Alt: &PDU_Request{Criticality: asn1.Some[Criticality](3), Value: &SetupRequest{}}}
	if text, err := pdu.MarshalJSON(); err == nil || !strings.Contains(err.Error(), "found 3") {
		t.Errorf("got %s and %v, want an error about the criticality", text, err)
	}
}

func TestABrokenIEInAChoiceIsKept(t *testing.T) {
	// Node is its alternative "other", with a Satellite that is cut short.
	in := []byte("\x00\x15\x00\x12\x00\x00\x02" + "\x00\x1b\x00\x06\x80\x00\xf0\x00\x01\xff" + "\x00\x15\x40\x01\x40")
	var pdu PDU
	var problems []error
	if err := pdu.UnmarshalAPER(in, asn1.Lenient(&problems)); err != nil || len(problems) != 1 {
		t.Fatal(err, problems)
	}
	if out := must(pdu.AppendAPER(nil)); !bytes.Equal(out, in) {
		t.Errorf("it is written again as %x", out)
	}
}
