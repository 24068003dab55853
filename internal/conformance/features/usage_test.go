package features

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
)

func setupRequest() *SetupRequest {
	return &SetupRequest{
		Node:     &Node{Alt: new(Node_Satellite(5))},
		NodeName: asn1.Some[NodeName]("gnb-1"),
		Areas:    Areas{{PLMN: PLMNIdentity{0, 0xf1, 0x10}, Rate: asn1.Some[int64](1e9)}},
		Paging:   asn1.Some(Paging_V128),
	}
}

func request(value Request_Value) *PDU {
	return &PDU{Alt: &PDU_Request{Value: value}}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func Example_build() {
	pdu := request(&SetupRequest{Node: &Node{Alt: new(Node_Macro(0x12345))}, Paging: asn1.Some(Paging_V128)})
	fmt.Printf("%x\n", must(pdu.AppendAPER(nil)))
	fmt.Printf("%s\n", must(json.Marshal(*request(&Ping{}))))

	_, err := request(&SetupRequest{Paging: asn1.Some(Paging_V32)}).AppendAPER(nil)
	fmt.Println(err)
	// Output:
	// 00150010000002001b0004001234500015400140
	// {"request":{"code":9,"criticality":"ignore","value":{"elements":[]}}}
	// PDU.request.value.elements: invalid: expected the mandatory IE Node, found it absent
}

func Example_getters() {
	var m Message
	fmt.Println(m.Body.GetRRCSetup().GetOffset(), m.Body.GetRRCSetup().GetHopsR10(), m.Body.GetRRCSetup().GetTimer().GetSetup())

	m.Body.Alt = &Message_Body_C1{Alt: &Message_Body_C1_RRCSetup{Ext2_: &RRCSetup_Ext2_{WaitR10: 30}}}
	fmt.Println(m.Body.GetRRCSetup().GetWaitR10())
	// Output:
	// dB0 2 <nil>
	// 30
}

func Example_relay() {
	// Paging, an unknown IE, Paging again, and no Node.
	in := []byte("\x00\x15\x00\x13\x00\x00\x03\x00\x15\x40\x01\x40\x03\xe7\x80\x02\xab\xcd\x00\x15\x40\x01\x00")
	var pdu PDU
	if err := pdu.UnmarshalAPER(in); err != nil {
		panic(err)
	}
	fmt.Println(pdu.IEProblems_())

	setup := pdu.GetRequest().Value.(*SetupRequest)
	setup.Paging.V, setup.NodeName = Paging_V64, asn1.Some[NodeName]("A")
	fmt.Printf("%x\n", must(pdu.AppendAPER(nil)))
	// Output:
	// [unknown IE 999 (notify) repeated IE 21, Paging (ignore) missing IE 27, Node (reject)]
	// 0015001a00000400524003000041001540012003e78002abcd0015400100
}

func TestOrdinaryMessageHasNothingUnknown(t *testing.T) {
	var pdu PDU
	if err := pdu.UnmarshalAPER(must(request(setupRequest()).AppendAPER(nil))); err != nil {
		t.Fatal(err)
	}
	setup := pdu.GetRequest().Value.(*SetupRequest)
	if setup.Unknown_ != nil || setup.Node.Unknown_ != nil || setup.Areas[0].Unknown_ != nil || pdu.IEProblems_() != nil {
		t.Errorf("got %s", must(json.Marshal(pdu)))
	}
	if *setup.Node.GetSatellite() != 5 || setup.Areas[0].GetRate() != 1e9 || pdu.GetRequest().GetCode() != 21 {
		t.Errorf("got %s", must(json.Marshal(pdu)))
	}
}

func TestEncoderRefuses(t *testing.T) {
	loop := Tree{Branches: make([]Tree, 1)}
	loop.Branches[0] = loop
	for want, m := range map[string]interface {
		AppendAPER([]byte) ([]byte, error)
		AppendBER([]byte) ([]byte, error)
	}{
		"PDU: invalid: expected an alternative":      &PDU{},
		"expected an alternative":                    &PDU{Alt: (*PDU_Request)(nil)},
		"PDU.request: invalid: expected code and":    request(nil),
		"PDU.request.value: invalid: expected *Ping": &PDU{Alt: &PDU_Request{Code: asn1.Some[uint8](9), Value: setupRequest()}},
		"Point.y: invalid: expected 0..15, found 16": &Point{Y: asn1.Some[uint8](16)},
		"one that seems to hold itself":              &loop,
	} {
		for _, encode := range []func([]byte) ([]byte, error){m.AppendAPER, m.AppendBER} {
			b, err := encode([]byte("kept"))
			if !errors.Is(err, asn1.ErrInvalid) || !strings.Contains(err.Error(), want) || string(b) != "kept" {
				t.Errorf("got %q and %.200v, want %s", b, err, want)
			}
		}
	}
}

func TestWhatCameBeforeTheErrorStays(t *testing.T) {
	whole := request(setupRequest())
	for _, encode := range []struct {
		encode func(*PDU, []byte) ([]byte, error)
		decode func(*PDU, []byte, ...asn1.Option) error
	}{{(*PDU).AppendAPER, (*PDU).UnmarshalAPER}, {(*PDU).AppendDER, (*PDU).UnmarshalDER}, {(*PDU).AppendOER, (*PDU).UnmarshalOER}} {
		b := must(encode.encode(whole, nil))
		var pdu PDU
		for n := range b {
			if err := encode.decode(&pdu, b[:n]); !errors.Is(err, asn1.ErrTruncated) {
				t.Fatalf("%x cut to %d octets: %v", b, n, err)
			}
		}
		if name := pdu.GetRequest().Value.(*SetupRequest).GetNodeName(); name != "gnb-1" {
			t.Errorf("%x less one octet has the name %q", b, name)
		}
	}
}

func TestRestAndLimits(t *testing.T) {
	var point Point
	var rest []byte
	err := point.UnmarshalUPER([]byte{0x08, 0xaa}, asn1.Rest(&rest))
	if err != nil || point.X != 1 || point.Unknown_ != nil || string(rest) != "\xaa" {
		t.Errorf("got %+v, the rest %x, %v", point, rest, err)
	}
	if err := point.UnmarshalDER([]byte{0x30, 3, 0x80, 1, 1}, asn1.Option{MaxSize: 4}); !errors.Is(err, asn1.ErrLimit) {
		t.Errorf("past MaxSize: %v", err)
	}
	var tree Tree
	deep := append(bytes.Repeat([]byte{0, 1}, 200), 0, 0)
	past := tree.UnmarshalAPER(deep)
	raised := tree.UnmarshalAPER(deep, asn1.Option{MaxDepth: 500})
	if !errors.Is(past, asn1.ErrLimit) || raised != nil {
		t.Errorf("past MaxDepth: %v; with it raised: %v", past, raised)
	}
}

// The lengths are those at which X.691 11.9 changes form, for the string and for the open type around it.
func TestFragments(t *testing.T) {
	for _, n := range []int{0, 125, 126, 127, 128, 16380, 16381, 16382, 16383, 16384, 65535, 65536, 65537, 200_000} {
		blob := Blob{Data: bytes.Repeat([]byte{0x5a, 0xc3, 0x17}, n)[:n]}
		want := append([]byte{0x80, 0x40}, withLength(withLength(blob.Data))...)
		if got := must(blob.AppendAPER(nil)); !bytes.Equal(got, want) {
			t.Errorf("%d octets in APER begin %.8x, want %.8x", n, got, want)
		}
		// UPER has the same octets, six bits earlier.
		for i := 1; i < len(want)-1; i++ {
			want[i] = want[i]&0xc0 | want[i+1]>>2
			want[i+1] <<= 6
		}
		if got := must(blob.AppendUPER(make([]byte, 0, 20_000))); !bytes.Equal(got, want) {
			t.Errorf("%d octets in UPER begin %.8x, want %.8x", n, got, want)
		}
		var back Blob
		if err := back.UnmarshalUPER(want); err != nil || !bytes.Equal(back.Data, blob.Data) {
			t.Errorf("%d octets come back as %d: %v", n, len(back.Data), err)
		}
	}
}

func withLength(data []byte) (b []byte) {
	for len(data) >= 16384 {
		units := min(len(data)/16384, 4)
		b, data = append(append(b, 0xc0|byte(units)), data[:units*16384]...), data[units*16384:]
	}
	if len(data) >= 128 {
		b = append(b, 0x80|byte(len(data)>>8))
	}
	return append(append(b, byte(len(data))), data...)
}

func TestNoAllocation(t *testing.T) {
	odd := []byte("\x00\x15\x00\x13\x00\x00\x03\x00\x15\x40\x01\x40\x03\xe7\x80\x02\xab\xcd\x00\x15\x40\x01\x00")
	whole := request(setupRequest())
	aper, der := must(whole.AppendAPER(nil)), must(whole.AppendDER(nil))
	buf := make([]byte, 0, 256)
	var arena asn1.Arena
	allocations := testing.AllocsPerRun(100, func() {
		var pdu PDU
		arena.Reset()
		for _, in := range [][]byte{aper, odd} {
			if err := pdu.UnmarshalAPER(in, asn1.In(&arena)); err != nil {
				t.Fatal(err)
			}
			must(pdu.AppendAPER(buf))
		}
		if err := pdu.UnmarshalDER(der, asn1.In(&arena)); err != nil {
			t.Fatal(err)
		}
		must(whole.AppendDER(buf))
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestCollectorSeesIntoAnArena(t *testing.T) {
	var arena asn1.Arena
	var pdu PDU
	if err := pdu.UnmarshalAPER(must(request(setupRequest()).AppendAPER(nil)), asn1.In(&arena)); err != nil {
		t.Fatal(err)
	}
	name := NodeName(strings.Repeat("x", 100))
	pdu.GetRequest().Value = &SetupRequest{NodeName: asn1.Some(NodeName(strings.Clone(string(name))))}
	for range 3 {
		runtime.GC()
		for range 1000 {
			garbage := request(&SetupRequest{NodeName: asn1.Some(NodeName(strings.Repeat("y", 100)))})
			_, _ = garbage.MarshalJSON()
		}
	}
	if got := pdu.GetRequest().Value.(*SetupRequest).GetNodeName(); got != name {
		t.Errorf("what was stored in the arena has become %q", got)
	}
}
