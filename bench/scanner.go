package main

import (
	"cmp"
	"fmt"

	"github.com/busyhour/busyhour/asn1/dynamic"
	"github.com/busyhour/busyhour/bench/internal/peer"
)

// scanning measures the scanner at reading the procedure and the UE's ids of NGAP messages, against decoding them whole.
type scanning struct {
	protocol
	scanner, decoder *codec
	messages         []message
	routes           []message // the same, each with what the scanner must find in it
}

// scanRepeats is how many times both sides do their work in each timed call.
// A scan is so short that the harness's own calls would otherwise add a quarter to it.
const scanRepeats = 10

func buildScanning() (*scanning, error) {
	p := protocolNamed("ngap")
	messages, _, err := p.build()
	if err != nil {
		return nil, err
	}
	routes, err := p.expecting(messages, routeOf)
	if err != nil {
		return nil, err
	}
	path, err := goBuild("ueids", nil, "./peers/ueids/main.go")
	way := func(name string) *codec {
		return &codec{name: name, ours: true, command: command{args: []string{path, name, fmt.Sprint(scanRepeats)}}}
	}
	return &scanning{protocol: p, scanner: way("scan"), decoder: way("decode"), messages: messages, routes: routes}, err
}

// routeOf returns the procedure and the UE's ids of a message, as peers/ueids gives them.
func routeOf(pdu *dynamic.Value) ([]byte, error) {
	const amfID, ranID, bothIDs = 10, 85, 114 // the ids of the IEs
	ie := func(id int) *dynamic.Value { return pdu.Get(fmt.Sprintf("*.value.protocolIEs[id=%d].value", id)) }
	both := ie(bothIDs)
	amf := cmp.Or(ie(amfID), both.Get("aMF-UE-NGAP-ID"), both.Get("*.aMF-UE-NGAP-ID"))
	ran := cmp.Or(ie(ranID), both.Get("*.rAN-UE-NGAP-ID"))
	return fmt.Append(nil, pdu.Get("*.procedureCode").Int(), amf != nil, amf.Int(), ran != nil, ran.Int()), nil
}

func (s *scanning) measure(r *report) error {
	var scans, decodes, all []*series
	for i := range s.messages {
		scan := &series{codec: s.scanner, op: peer.Decode, messages: s.routes[i : i+1]}
		decode := &series{codec: s.decoder, op: peer.Decode, messages: s.messages[i : i+1]}
		scans = append(scans, scan)
		decodes = append(decodes, decode)
		all = append(all, scan, decode)
	}
	pool := processPool{}
	defer pool.stop()
	if err := pool.takeTurns(all, roundsFor(len(s.messages)), *length); err != nil {
		return err
	}
	var allocations float64
	for _, scan := range scans {
		allocations += scan.median().allocations / float64(len(scans))
	}
	scan := meanTime(scans) / scanRepeats
	decode := meanTime(decodes) / scanRepeats
	r.tables = append(r.tables, &table{
		title:  "Scanning",
		lead:   "The scanner reads the procedure, and whichever of the UE's two ids the message has. It does not check the other IEs.",
		header: []string{"Messages", "Count", "Decode into an arena", "Scan", "Its allocations"},
		rows:   [][]string{{s.title, fmt.Sprint(len(scans)), duration(decode), speedUp(scan, decode), fmt.Sprint(allocations / scanRepeats)}},
	})
	return nil
}
