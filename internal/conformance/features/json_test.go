package features

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/busyhour/busyhour/asn1"
)

func TestAppendJSON(t *testing.T) {
	const want = `before {"request":{"code":21,"criticality":"reject","value":{"elements":[` +
		`{"id":27,"criticality":"reject","value":{"other":{"id":240,"criticality":"reject","value":"00000050"}}},` +
		`{"id":82,"criticality":"ignore","value":"gnb-1"},` +
		`{"id":102,"criticality":"reject","value":[{"plmn":"00f110","code":"0000",` +
		`"extensions":[{"id":300,"criticality":"ignore","value":1000000000}]}]},` +
		`{"id":21,"criticality":"ignore","value":"v128"}]}}}`
	pdu := request(setupRequest())
	if got := must(pdu.AppendJSON([]byte("before "))); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if pdu.GetRequest().Code.OK {
		t.Error("writing set the procedure code in the caller's value")
	}
}

func TestMarshalJSONReturnsTextOfItsOwn(t *testing.T) {
	for _, size := range []int{1, 1 << 20} {
		first := must(Blob{Data: bytes.Repeat([]byte{0xaa}, size)}.MarshalJSON())
		must(Blob{Data: bytes.Repeat([]byte{0xbb}, size)}.MarshalJSON())
		if want := `{"lead":false,"data":"` + strings.Repeat("aa", size) + `"}`; string(first) != want {
			t.Errorf("the text of %d octets became %.40s", size, first)
		}
	}
}

func TestAppendJSONRefuses(t *testing.T) {
	loop := Tree{Branches: make([]Tree, 1)}
	loop.Branches[0] = loop
	withNode := func(alternative Node_Alt_) *PDU {
		setup := setupRequest()
		setup.Node.Alt = alternative
		return request(setup)
	}
	const node = "PDU.request.value.elements[0].value"
	for _, c := range []struct {
		message        interface{ AppendJSON([]byte) ([]byte, error) }
		path, expected string
	}{
		{(*PDU)(nil), "PDU", "a value"},
		{&PDU{}, "PDU", "an alternative"},
		{&PDU{Alt: (*PDU_Request)(nil)}, "PDU", "an alternative"},
		{request(nil), "PDU.request.code", "it to be set"},
		{
			&PDU{Alt: &PDU_Request{Code: asn1.Some[uint8](9), Value: setupRequest()}},
			"PDU.request.value", "a value of the type that the key selects",
		},
		{request(&SetupRequest{}), "PDU.request.value.elements", "the mandatory IE Node"},
		{withNode(new(Node_Macro(1 << 20))), node + ".macro", "20 bits"},
		{withNode(&Node_Flexible{Len: 30}), node + ".flexible.value", "a BitString whose Bytes hold its Len"},
		{withNode(new(Node_Satellite(1 << 28))), node + ".other.value", "28 bits"},
		{&loop, "Tree.branches[0].branches[0]...", "a value of finite depth"},
	} {
		b, err := c.message.AppendJSON([]byte("kept"))
		failure, _ := errors.AsType[*asn1.Error](err)
		if string(b) != "kept" || !errors.Is(err, asn1.ErrInvalid) {
			t.Fatalf("%s: got %q and %v", c.path, b, err)
		}
		start, isLong := strings.CutSuffix(c.path, "...")
		hasPath := failure.Path == c.path || isLong && strings.HasPrefix(failure.Path, start)
		if !hasPath || !strings.HasPrefix(failure.Expected, c.expected) {
			t.Errorf("got %v, want %s: expected %s", err, c.path, c.expected)
		}
		// An error must leave nothing behind for the next call.
		if _, err := request(setupRequest()).AppendJSON(nil); err != nil {
			t.Errorf("after an error at %s: %v", c.path, err)
		}
	}
}

// The race detector checks that types can be prepared while others are being written.
func TestAppendJSONFromManyGoroutines(t *testing.T) {
	pdu := &PDU{Alt: &PDU_Answer{Value: &SetupAnswer{Transfer: []byte{1}}}}
	const want = `{"answer":{"code":21,"criticality":"reject","value":{"elements":[{"id":7,"criticality":"reject","value":"01"}]}}}`
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			if got, err := pdu.AppendJSON(nil); string(got) != want {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
	writers.Wait()
}

func BenchmarkAppendJSON(b *testing.B) {
	var pdu PDU
	if err := pdu.UnmarshalAPER(must(request(setupRequest()).AppendAPER(nil))); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	var text []byte
	for b.Loop() {
		text = must(pdu.AppendJSON(text[:0]))
	}
}
