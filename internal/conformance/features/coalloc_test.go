package features

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/busyhour/busyhour/asn1"
)

// Values that share one allocation must behave as if each had its own.

func TestRepeatedIEHasMemoryOfItsOwn(t *testing.T) {
	// Node is mandatory, so it is allocated with its message. Here it comes three times.
	in := []byte("\x00\x15\x00\x20\x00\x00\x04" + "\x00\x1b\x00\x04\x00\x11\x11\x10" + "\x00\x1b\x00\x04\x00\x22\x22\x20" +
		"\x00\x15\x40\x01\x40" + "\x00\x1b\x00\x04\x00\x33\x33\x30")
	for _, options := range [][]asn1.Option{nil, {asn1.In(new(asn1.Arena))}} {
		var pdu PDU
		if err := pdu.UnmarshalAPER(in, options...); err != nil {
			t.Fatal(err)
		}
		if got := *pdu.GetRequest().Value.(*SetupRequest).Node.GetMacro(); got != 0x11111 {
			t.Errorf("the first Node is %#x", got)
		}
		if out := must(pdu.AppendAPER(nil)); !bytes.Equal(out, in) {
			t.Errorf("it is written again as %x", out)
		}
	}
}

func TestDecodedValuesCanBeEdited(t *testing.T) {
	edit := func(pdu *PDU) []byte {
		setup := pdu.GetRequest().Value.(*SetupRequest)
		setup.Areas = append(setup.Areas, Area{PLMN: PLMNIdentity{9, 9, 9}})
		setup.Node.Alt = &Node_Flexible{Bytes: bytes.Repeat([]byte{0xab}, 3), Len: 24}
		for range 3 {
			runtime.GC()
			for range 1000 {
				must(request(&SetupRequest{Node: &Node{Alt: new(Node_Macro(1))}, Paging: asn1.Some(Paging_V32)}).AppendAPER(nil))
			}
		}
		return must(pdu.AppendAPER(nil))
	}
	var decoded PDU
	if err := decoded.UnmarshalAPER(must(request(setupRequest()).AppendAPER(nil))); err != nil {
		t.Fatal(err)
	}
	if got, want := edit(&decoded), edit(request(setupRequest())); !bytes.Equal(got, want) {
		t.Errorf("\n got %x\nwant %x", got, want)
	}
}

func TestFewAllocationsOnTheHeap(t *testing.T) {
	in := must(request(&SetupRequest{
		Node:     &Node{Alt: new(Node_Macro(1))},
		NodeName: asn1.Some[NodeName]("gnb-1"),
		Paging:   asn1.Some(Paging_V32),
	}).AppendAPER(nil))
	allocations := testing.AllocsPerRun(100, func() {
		var pdu PDU
		if err := pdu.UnmarshalAPER(in); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 2 {
		t.Errorf("%v allocations, where the PDU and the message should be all", allocations)
	}
}

func TestAnArenaKeepsNothingInPadding(t *testing.T) {
	var arena asn1.Arena
	for _, in := range []string{"\x20\x30\x00", "\x00\x20\x00"} { // wide with its flag, and then without
		arena.Reset()
		var v Padded
		if err := v.UnmarshalUPER([]byte(in), asn1.In(&arena)); err != nil {
			t.Fatal(err)
		}
		if out := must(v.AppendUPER(nil)); string(out) != in {
			t.Errorf("%x is written again as %x", in, out)
		}
	}
}

func TestARepeatedIELeavesTheMemoryOfLaterMembers(t *testing.T) {
	const node = "\x00\x1b\x00\x04\x00\x11\x11\x10"
	in := []byte("\x00\x02" + node + node + "\x00" + "\x00\x01\x02\x03\x04\x05")
	var v Update
	if err := v.UnmarshalAPER(in); err != nil {
		t.Fatal(err)
	}
	if out := must(v.AppendAPER(nil)); !bytes.Equal(out, in) {
		t.Errorf("it is written again as %x", out)
	}
}

func TestAnUnlikelyAlternativeHasMemory(t *testing.T) {
	const text = `{"c1":{"counters":{"a":1,"b":2,"c":3,"d":4,"e":5,"f":6}}}`
	var sent Indication
	if err := sent.UnmarshalJSON([]byte(text)); err != nil {
		t.Fatal(err)
	}
	for _, options := range [][]asn1.Option{nil, {asn1.In(new(asn1.Arena))}} {
		var decoded [3]Indication
		for i := range decoded {
			if err := decoded[i].UnmarshalUPER(must(sent.AppendUPER(nil)), options...); err != nil {
				t.Fatal(err)
			}
		}
		for _, v := range decoded {
			if got := must(v.MarshalJSON()); string(got) != text {
				t.Errorf("got %s", got)
			}
		}
	}
}
