package asn1_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/conformance/features" // generated, from a small protocol in the manner of NGAP
)

func Example() {
	sent := features.PDU{Alt: &features.PDU_Request{Value: &features.SetupRequest{
		Node:   &features.Node{Alt: new(features.Node_Macro(0x12345))},
		Paging: asn1.Some(features.Paging_V128),
	}}}
	b, err := sent.AppendAPER(nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%x\n", b)

	var got features.PDU
	if err := got.UnmarshalAPER(b); err != nil {
		log.Fatal(err)
	}
	if setup, ok := got.GetRequest().GetValue().(*features.SetupRequest); ok {
		fmt.Println(setup.GetPaging(), setup.NodeName.OK)
	}
	// Output:
	// 00150010000002001b0004001234500015400140
	// v128 false
}

func ExampleArena() {
	var arena asn1.Arena
	var point features.Point
	for _, b := range [][]byte{{0x28}, {0x9b, 0x80}} {
		arena.Reset() // the last message is no longer needed
		if err := point.UnmarshalUPER(b, asn1.In(&arena)); err != nil {
			log.Fatal(err)
		}
		fmt.Println(point.X, point.Y)
	}
	// Output:
	// 5 {0 false}
	// 3 {7 true}
}

func ExampleRest() {
	var point features.Point
	for b := []byte{0x28, 0x9b, 0x80}; len(b) > 0; {
		if err := point.UnmarshalUPER(b, asn1.Rest(&b)); err != nil {
			log.Fatal(err)
		}
		fmt.Println(point.X)
	}
	// Output:
	// 5
	// 3
}

func ExampleScanRecords() {
	file := strings.NewReader("\x30\x03\x80\x01\x05" + "\xff\xff" + "\x30\x03\x80\x01\x63" + "\x30\x03\x80\x01\x07")
	records := bufio.NewScanner(file)
	records.Buffer(nil, asn1.DefaultMaxSize)
	records.Split(asn1.ScanRecords)
	for records.Scan() {
		var point features.Point
		if err := point.UnmarshalBER(records.Bytes()); err != nil {
			fmt.Println("a bad record:", errors.Is(err, asn1.ErrInvalid))
			continue
		}
		fmt.Println(point.X)
	}
	if err := records.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 5
	// a bad record: true
	// 7
}

func ExampleUnmarshal() {
	m := features.New("Point")
	if err := asn1.Unmarshal(asn1.UPER, []byte{0x9b, 0x80}, m); err != nil {
		log.Fatal(err)
	}
	text, _ := json.Marshal(m)
	der, _ := asn1.Append(asn1.DER, nil, m)
	fmt.Printf("%s %x\n", text, der)
	// Output: {"x":3,"y":7} 3006800103810107
}

func ExampleIEProblem() {
	// A request with the IE 999, and without the IE 21.
	var pdu features.PDU
	request := []byte("\x00\x15\x00\x10\x00\x00\x02\x00\x1b\x00\x04\x00\x12\x34\x50\x03\xe7\x00\x01\x40")
	if err := pdu.UnmarshalAPER(request); err != nil {
		log.Fatal(err)
	}
	for _, p := range pdu.IEProblems_() {
		fmt.Println(p, p.Criticality == asn1.Reject)
	}
	// Output:
	// unknown IE 999 (reject) true
	// missing IE 21, Paging (ignore) false
}

func ExampleInt() {
	n := asn1.NewUint(1 << 63)
	_, fits := n.Int64()
	fmt.Println(n, fits, n.Cmp(asn1.NewInt(0)))
	// Output: 9223372036854775808 false 1
}
