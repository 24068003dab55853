package features

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/rules"
)

func Example_values() {
	pdu := NewPDU_(&SetupRequest{
		Node:     &Node{Alt: new(Node_Macro(0x12345))},
		NodeName: asn1.Some[NodeName]("gnb-1"),
		Paging:   asn1.Some(Paging_V64),
	})
	fmt.Println(pdu)

	var decoded PDU
	err := decoded.UnmarshalAPER(must(pdu.AppendAPER(nil)), asn1.RequireIEs())
	fmt.Println(err, asn1.Equal(pdu, decoded), IdNode)
	if m, ok := decoded.Message_().(*SetupRequest); ok {
		fmt.Printf("%+v %s\n", m.Node, must(json.Marshal(m.Node)))
	}
	// Output:
	// PDU{request: {code: 21, criticality: reject, value: SetupRequest{Node: {macro: '12345'H}, NodeName: "gnb-1", Paging: v64}}}
	// <nil> true 27
	// Node{macro: '12345'H} {"macro":"123450"}
}

// These are requests in APER, and their IEs.
const (
	nodeIE       = "\x00\x1b\x00\x04\x00\x12\x34\x50"
	pagingIE     = "\x00\x15\x40\x01\x40"
	nameIE       = "\x00\x52\x40\x03\x00\x00a"
	brokenNodeIE = "\x00\x1b\x00\x01\x00"
	unknownIE    = "\x03\xe7\x40\x02\xab\xcd"
)

func requestWith(ies ...string) []byte {
	all := strings.Join(ies, "")
	return append([]byte{0, 21, 0, byte(3 + len(all)), 0, 0, byte(len(ies))}, all...)
}

func decodeRequest(ies ...string) *PDU {
	pdu := new(PDU)
	return must(pdu, pdu.UnmarshalAPER(requestWith(ies...), asn1.Lenient(nil)))
}

func TestFormat(t *testing.T) {
	loop := &Tree{Branches: make([]Tree, 2)}
	loop.Branches[0] = *loop
	for want, v := range map[string]any{
		`SetupRequest{Paging: v128, IE 999 (ignore): raw 'abcd'H, Node: raw '00'H, Paging (reject): v32}`: decodeRequest(
			pagingIE, unknownIE, brokenNodeIE, "\x00\x15\x00\x01\x00").Message_(),
		`PDU{request: {value: absent}}`:                  PDU{Alt: &PDU_Request{}},
		`Node{}`:                                         Node{Alt: (*Node_Macro)(nil)},
		`Node{Satellite: '0000001'H}`:                    Node{Alt: new(Node_Satellite(1))},
		`Node{flexible: 9 bits in '01'H}`:                Node{Alt: &Node_Flexible{Bytes: []byte{1}, Len: 9}},
		`SetupRequest{NodeName: "\x1b[2J\n"}`:            SetupRequest{NodeName: asn1.Some[NodeName]("\x1b[2J\n")},
		`RRCSetup_Cell{pci: 7, barred: true}`:            &RRCSetup_Cell{Pci: 7, Barred: true},
		`RRCSetup_Ext2_{wait-r10: 0}`:                    RRCSetup_Ext2_{},
		`[{plmn: '00f110'H, code: '0000'H}]`:             []Area{{PLMN: PLMNIdentity{0, 0xf1, 0x10}}},
		`Tree{a value that seems to hold itself}`:        loop,
		`[RRCSetup_Cell{pci: 7, barred: false}, absent]`: []*RRCSetup_Cell{{Pci: 7}, nil},
		`raw 'ab'H`: &Raw_{Rule: asn1.APER, Bytes: []byte{0xab}},
		`v64`:       asn1.Some(Paging_V64),
		`'101'B`:    asn1.Bits(5, 3),
		`absent`:    (*Node)(nil),
		`{N:1}`:     struct{ N int }{1},
	} {
		if got := asn1.Format(v); got != want {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
	if !asn1.Equal(loop, asn1.Clone(loop)) {
		t.Error("a value that holds itself differs from its clone")
	}
}

func TestLogsShowMessages(t *testing.T) {
	var out bytes.Buffer
	for _, handler := range []slog.Handler{slog.NewTextHandler(&out, nil), slog.NewJSONHandler(&out, nil)} {
		slog.New(handler).Info("", "pointer", setupRequest(), "value", *setupRequest())
	}
	if name := string(setupRequest().NodeName.V); strings.Count(out.String(), name) != 4 {
		t.Errorf("%s is not there four times in %s", name, &out)
	}
}

func TestJERComesBack(t *testing.T) {
	for want, v := range map[string]any{
		`{"pci":7,"barred":true}`:           RRCSetup_Cell{Pci: 7, Barred: true},
		`{"wait-r10":9}`:                    &RRCSetup_Ext2_{WaitR10: 9},
		`"v64"`:                             asn1.Some(Paging_V64),
		`null`:                              asn1.Opt[Paging]{},
		`"00f110"`:                          PLMNIdentity{0, 0xf1, 0x10},
		`[{"plmn":"000000","code":"0001"}]`: []Area{{Code: [2]byte{0, 1}}},
		`{"value":"a0","length":3}`:         asn1.Bits(5, 3),
		`{"_aper":"ab"}`:                    &Raw_{Rule: asn1.APER, Bytes: []byte{0xab}},
		`-5`:                                int8(-5),
	} {
		text, err := asn1.MarshalJER(v)
		back := reflect.New(reflect.TypeOf(v))
		err = errors.Join(err, asn1.UnmarshalJER(text, back.Interface()))
		if err != nil || string(text) != want || !asn1.Equal(v, back.Interface()) {
			t.Errorf("got %s, and then %s (%v), want %s", text, asn1.Format(back.Interface()), err, want)
		}
	}
	if _, err := asn1.MarshalJER(time.Second); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a type that is not generated gave %v", err)
	}
	if err := asn1.UnmarshalJER([]byte("{}"), Node{}); err == nil {
		t.Error("a value was read into a copy")
	}
}

func TestAPartWithoutItsKeyIsOnlyWritten(t *testing.T) {
	part := Keyed_Body{Value: new(Percent(7))}
	text := must(json.Marshal(part))
	if err := json.Unmarshal(text, &part); string(text) != `{"value":7}` || !errors.Is(err, asn1.ErrInvalid) {
		t.Errorf("it was written as %s, and read with %v", text, err)
	}
}

func TestPackageJSONLosesNothing(t *testing.T) {
	var future RRCSetup
	if err := asn1.UnmarshalJER([]byte(`{"transaction":1,"cell":{"pci":1,"barred":false},
		"_unknown":{"rule":"uper","additions":[{"index":3,"value":"ab"}]}}`), &future); err != nil {
		t.Fatal(err)
	}
	type plain RRCSetup // as any SEQUENCE that has no methods
	type context struct {
		Unset, Node Node
		Request     *SetupRequest
		Plain       plain
		Big         asn1.Opt[asn1.Int]
	}
	future.Timer = &Toggle_Timer{Alt: new(Toggle_Timer_Setup(5))}
	before := context{
		Node:    Node{Alt: new(Node_Satellite(1))},
		Request: decodeRequest(pagingIE, unknownIE).Message_().(*SetupRequest),
		Plain:   plain(future),
		Big:     asn1.Some(asn1.NewUint(math.MaxUint64)),
	}
	text := must(json.Marshal(before))
	var after context
	if err := json.Unmarshal(text, &after); err != nil || !asn1.Equal(before, after) {
		t.Errorf("%s came back as %+v, %v", text, after, err)
	}
	after.Plain.Unknown_ = nil
	if asn1.Equal(before, after) {
		t.Error("unknown content makes no difference")
	}
}

func TestJSONThatV1WroteStillOpens(t *testing.T) {
	type stored struct {
		Request SetupRequest
		Node    Node
		Big     asn1.Opt[asn1.Int]
	}
	const text = `{"Request": {"Node": null, "NodeName": {"V": "a", "OK": true},
		"Areas": [{"PLMN": [0, 241, 16], "Code": [0, 1], "Rate": {"V": 0, "OK": false}, "Unknown_": null}],
		"Paging": {"V": 1, "OK": true}, "Unknown_": null},
		"Node": {"Alt": null, "Unknown_": null}, "Big": {"V": {}, "OK": false}}`
	want := stored{Request: SetupRequest{
		NodeName: asn1.Some[NodeName]("a"),
		Areas:    Areas{{PLMN: PLMNIdentity{0, 0xf1, 0x10}, Code: [2]byte{0, 1}}},
		Paging:   asn1.Some(Paging_V64),
	}}
	var got stored
	if err := json.Unmarshal([]byte(text), &got); err != nil || !asn1.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, bad := range []string{`{"plmn": [0, 241, 16]}`, `{"PLMN": [0, 241, 16], "Other": 1}`, `{}`, `"A"`} {
		if err := json.Unmarshal([]byte(bad), new(Area)); !errors.Is(err, asn1.ErrInvalid) {
			t.Errorf("%s gave %v", bad, err)
		}
	}
}

func TestCloneFollowsUnexportedFields(t *testing.T) {
	type label struct{ text string }
	type session struct{ node *Node }
	type context struct {
		sessions map[int]*session
		label
		message any
		numbers []uint16
		since   time.Time
		arena   asn1.Arena
	}
	c := &context{numbers: []uint16{1}, since: time.Now()}
	var pdu PDU
	for range 2 { // the second time, the arena is warm
		c.arena.Reset()
		must(0, pdu.UnmarshalAPER(requestWith(nodeIE, nameIE), asn1.In(&c.arena)))
	}
	m := pdu.Message_().(*SetupRequest)
	c.sessions = map[int]*session{1: {m.Node}}
	c.text = string(m.NodeName.V)
	c.message = m
	kept := asn1.Clone(c)

	c.arena.Reset()
	must(0, pdu.UnmarshalAPER(requestWith("\x00\x1b\x00\x04\x00\x77\x77\x70", "\x00\x52\x40\x03\x00\x00b"), asn1.In(&c.arena)))
	c.numbers[0] = 2
	got := fmt.Sprintln(kept.sessions[1].node, kept.text, kept.message, kept.numbers)
	if want := `Node{macro: '12345'H} a SetupRequest{Node: {macro: '12345'H}, NodeName: "a"} [1]` + "\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if kept.since.Location() != c.since.Location() || kept.arena != (asn1.Arena{}) {
		t.Error("the workings of a time or of an arena were copied")
	}
}

func TestCloneOutlivesTheArena(t *testing.T) {
	type context struct {
		PDU     *PDU
		request *SetupRequest
		peer    netip.Addr
		self    *context
		Self    *context
	}
	many := []string{nodeIE, unknownIE, pagingIE}
	for range 6 { // the first repeats are kept one way, and the rest another
		many = append(many, nameIE, nodeIE)
	}
	for _, in := range [][]byte{requestWith(nodeIE, nameIE, pagingIE), requestWith(many...), requestWith(brokenNodeIE, nameIE)} {
		var arena asn1.Arena
		var pdu PDU
		decode := func(in []byte) {
			arena.Reset()
			must(0, pdu.UnmarshalAPER(in, asn1.In(&arena), asn1.Lenient(nil)))
		}
		decode(in)
		decode(in) // the arena is now warm
		c := &context{PDU: &pdu, request: pdu.Message_().(*SetupRequest), peer: netip.MustParseAddr("192.0.2.1")}
		c.Self, c.self = c, c
		kept := asn1.Clone(c)
		if !asn1.Equal(kept, c) {
			t.Errorf("%v differs from its clone %v", &pdu, kept.PDU)
		}

		decode([]byte(strings.NewReplacer("a", "b", "\x34", "\x77", "\xab", "\x11").Replace(string(in))))
		if out := must(kept.PDU.AppendAPER(nil)); !bytes.Equal(out, in) {
			t.Errorf("the clone of %x is now %x", in, out)
		}
		if kept.request != kept.PDU.Message_() || kept.Self != kept || !kept.peer.Is4() {
			t.Errorf("the clone has lost its shape: %+v", kept)
		}
	}
}

func TestEqual(t *testing.T) {
	numbers := func(list ...int64) (ints []asn1.Int) {
		for _, n := range list {
			ints = append(ints, asn1.NewInt(n))
		}
		return ints
	}
	bits := func(octet byte, n int) asn1.BitString { return asn1.BitString{Bytes: []byte{octet}, Len: n} }
	edited := decodeRequest(nodeIE)
	edited.Message_().(*SetupRequest).Paging = asn1.Some(Paging_V128)
	for name, c := range map[string]struct {
		a, b any
		want bool
	}{
		"default":          {Defaults{}, Defaults{N: asn1.Some(asn1.NewInt(5)), Point: &Point{X: 1}}, true},
		"not the default":  {Defaults{}, Defaults{N: asn1.Some(asn1.Int{})}, false},
		"open default":     {KeyedDefault{Kind: asn1.Some[asn1.OID](Arc + ".1")}, KeyedDefault{Value: new(Percent(0))}, true},
		"empty group":      {RRCSetup{}, RRCSetup{Ext1_: &RRCSetup_Ext1_{}}, true},
		"mandatory list":   {Tree{}, Tree{Branches: []Tree{}}, true},
		"optional list":    {RRCSetup{}, RRCSetup{Nas: [][]byte{}}, false},
		"stale Opt":        {RRCSetup{}, RRCSetup{Power: asn1.Opt[int8]{V: 3}}, true},
		"stale bare Opt":   {asn1.Opt[int8]{}, asn1.Opt[int8]{V: 3}, true},
		"unused bits":      {Strings{Bits: bits(0xa0, 3)}, Strings{Bits: bits(0xbf, 3)}, true},
		"bare unused bits": {bits(0xa0, 3), bits(0xbf, 3), true},
		"length of bits":   {Strings{Bits: bits(0xa0, 3)}, Strings{Bits: bits(0xa0, 4)}, false},
		"named bits":       {Defaults{Bits: asn1.Some(bits(0x80, 1))}, Defaults{Bits: asn1.Some(bits(0x80, 8))}, true},
		"NaN":              {Defaults{Real: asn1.Some(math.NaN())}, Defaults{Real: asn1.Some(-math.NaN())}, true},
		"SET OF":           {Bag{X: numbers(1, 2, 2)}, Bag{X: numbers(2, 1, 2)}, true},
		"counts in SET OF": {Bag{X: numbers(1, 2, 2)}, Bag{X: numbers(1, 1, 2)}, false},
		"SEQUENCE OF":      {Defaults{List: []Percent{3, 4}}, Defaults{List: []Percent{4, 3}}, false},
		"alternative":      {Node{Alt: new(Node_Macro(1))}, Node{Alt: new(Node_Satellite(1))}, false},
		"completed IEs":    {edited, decodeRequest(nodeIE, pagingIE), true},
		"order of IEs":     {decodeRequest(pagingIE, nodeIE), decodeRequest(nodeIE, pagingIE), false},
		"unknown IE":       {decodeRequest(nodeIE, unknownIE), decodeRequest(nodeIE), false},
		"pointer to it":    {Tree{Label: 1}, &Tree{Label: 1}, true},
		"nil":              {(*Tree)(nil), &Tree{}, false},
		"two types":        {Percent(1), Timer(1), false},
	} {
		if asn1.Equal(c.a, c.b) != c.want || asn1.Equal(c.b, c.a) != c.want {
			t.Errorf("%s: Equal is not %t for %s and %s", name, c.want, asn1.Format(c.a), asn1.Format(c.b))
		}
	}
}

func TestMessageGoesInAndOut(t *testing.T) {
	answer, setup := &SetupAnswer{}, &RRCSetup{}
	if pdu := NewPDU_(answer); pdu.GetAnswer() == nil || pdu.Message_() != answer {
		t.Errorf("an answer became %v", pdu)
	}
	if m := NewMessage_(setup); m.Message_() != setup {
		t.Errorf("a setup became %v", m)
	}
	for _, pdu := range []*PDU{nil, {}, {Alt: &PDU_Request{}}} {
		if m := pdu.Message_(); m != nil {
			t.Errorf("%v holds %#v", pdu, m)
		}
	}
}

func TestContainedValues(t *testing.T) {
	tree := &Tree{Label: 9}
	var parcel Parcel
	must(0, parcel.SetNeededUPER_(tree))
	must(0, parcel.SetBitsUPER_(tree))
	must(0, parcel.SetLateUPER_(tree))
	must(0, parcel.Either.SetWrappedUPER_(tree))
	var decoded Parcel
	must(0, decoded.UnmarshalUPER(must(parcel.AppendUPER(nil))))
	getters := []func(...asn1.Option) (*Tree, error){
		decoded.GetNeededUPER_, decoded.GetBitsUPER_, decoded.GetLateUPER_, decoded.Either.GetWrappedUPER_,
	}
	for i, get := range getters {
		if got, err := get(); err != nil || !asn1.Equal(got, tree) {
			t.Errorf("getter %d gave %v, %v", i, got, err)
		}
	}
	must(0, errors.Join(decoded.SetBitsUPER_(nil), decoded.SetLateUPER_(nil), decoded.Either.SetWrappedUPER_(nil)))
	for i, get := range getters[1:] {
		if got, err := get(); err != nil || got != nil {
			t.Errorf("getter %d of what is absent gave %v, %v", i+1, got, err)
		}
	}
}

func TestOnlyASenderMayLeaveContainedOctetsEmpty(t *testing.T) {
	for _, rule := range rules.All() {
		for _, octets := range [][]byte{nil, {}} {
			_, err := asn1.Append(rule, nil, &Parcel{Needed: octets, Either: Parcel_Either{Alt: &Parcel_Either_None{}}})
			if want := "Parcel.needed: invalid: expected the encoding of Tree, found an empty string"; err == nil || err.Error() != want {
				t.Errorf("%v: got %v, want %s", rule, err, want)
			}
		}
		var sent, received Parcel
		must(0, json.Unmarshal([]byte(`{"needed":"","either":{"wrapped":""}}`), &sent))
		in := must(asn1.Append(rule, nil, &sent))
		must(0, asn1.Unmarshal(rule, in, &received))
		if out, err := asn1.Append(rule, nil, asn1.Clone(&received)); !bytes.Equal(out, in) {
			t.Errorf("%v: %x is written again as %x, %v", rule, in, out, err)
		}
	}
}

func TestRequireIEs(t *testing.T) {
	const want = "PDU: invalid: expected the mandatory IE Node of SetupRequest, found it absent"
	var arena asn1.Arena
	var pdu PDU
	for _, rule := range rules.All() {
		whole := must(asn1.Append(rule, nil, decodeRequest(nodeIE, pagingIE)))
		lacking := must(asn1.Append(rule, nil, decodeRequest(nameIE)))
		for _, options := range [][]asn1.Option{
			{asn1.RequireIEs()},
			{{Arena: &arena, RequireIEs: true}},
			{asn1.RequireIEs(), asn1.Lenient(nil)},
		} {
			err := asn1.Unmarshal(rule, lacking, &pdu, options...)
			if err == nil || err.Error() != want || len(pdu.IEProblems_()) != 2 {
				t.Errorf("%v: got %v and %v, want %s", rule, err, pdu.IEProblems_(), want)
			}
			wholeErr := asn1.Unmarshal(rule, whole, &pdu, options...)
			notRequiredErr := asn1.Unmarshal(rule, lacking, &pdu, asn1.In(&arena))
			if err := errors.Join(wholeErr, notRequiredErr); err != nil {
				t.Errorf("%v: %v", rule, err)
			}
		}
	}
	err := pdu.UnmarshalAPER(requestWith(brokenNodeIE, pagingIE), asn1.RequireIEs(), asn1.Lenient(nil))
	if err == nil || err.Error() != want {
		t.Errorf("a broken IE gave %v", err)
	}
}

func BenchmarkValues(b *testing.B) {
	pdu := NewPDU_(setupRequest())
	other := asn1.Clone(pdu)
	for name, run := range map[string]func(){
		"Clone":  func() { asn1.Clone(pdu) },
		"Equal":  func() { asn1.Equal(pdu, other) },
		"Format": func() { asn1.Format(pdu) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
