package sample

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func lines(name string) []string {
	return strings.Split(strings.TrimSpace(string(must(os.ReadFile("../"+name)))), "\n")
}

func TestStoredMessages(t *testing.T) {
	var arena asn1.Arena
	values := lines("values.jsonl")
	for rule := asn1.UPER; rule <= asn1.OER; rule++ {
		for i, line := range lines(rule.String() + ".hex") {
			b := must(hex.DecodeString(line))
			for _, option := range []asn1.Option{{}, asn1.In(&arena)} {
				var decoded, parsed PDU
				arena.Reset()
				if asn1.Unmarshal(rule, b[:len(b)-1], &decoded, option) == nil {
					t.Errorf("%v %d decodes without its last octet", rule, i)
				}
				if err := asn1.Unmarshal(rule, b, &decoded, option); err != nil || string(must(decoded.MarshalJSON())) != values[i] {
					t.Fatalf("%v %d decodes to %s and %v, want %s", rule, i, must(decoded.MarshalJSON()), err, values[i])
				}
				if err := json.Unmarshal([]byte(values[i]), &parsed); err != nil {
					t.Fatal(err)
				}
				for _, pdu := range []*PDU{&decoded, &parsed} {
					if got, err := asn1.Append(rule, nil, pdu); string(got) != string(b) {
						t.Errorf("%v %d encodes to %x and %v, want %x", rule, i, got, err, b)
					}
				}
			}
		}
	}
}

func Example_build() {
	cell := &Cell{Pci: 7, Node: Cell_Node{Alt: new(Cell_Node_Macro(0x12345))}, Power: asn1.Some[int8](-3)}
	pdu := PDU{Value: &Report{Cell: cell}}
	fmt.Printf("%x %v\n", must(pdu.AppendAPER(nil)), cell.GetBarred())
	cell.Pci = 504
	_, err := pdu.AppendAPER(nil)
	fmt.Println(err.(*asn1.Error).Err)
	// Output:
	// 0100110000010001000a8000070012345030016c false
	// invalid
}

// What a later release of the protocol sends is kept, in stored JSON too.
func Example_unknown() {
	const stored = `{"code":1,"criticality":"reject","value":{"elements":[{"id":99,"criticality":"notify","value":{"_aper":"c0ffee"}}],` +
		`"_unknown":{"rule":"aper","bitmap":1,"additions":[{"index":0,"value":"2a"}]}}}`
	var sent, got PDU
	if err := json.Unmarshal([]byte(stored), &sent); err != nil {
		panic(err)
	}
	b := must(sent.AppendAPER(nil))
	fmt.Printf("%x %v\n", b, got.UnmarshalAPER(b))
	fmt.Println(got.IEProblems_(), string(must(got.AppendAPER(nil))) == string(b))
	// Output:
	// 01000d80000100638003c0ffee01012a <nil>
	// [unknown IE 99 (notify) missing IE 1, Cell (reject)] true
}
