//go:build ngap

// Relay moves every UE that a gNB reports into another tracking area. It keeps
// the rest of each message, IEs of a later release too, and allocates nothing.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/examples/internal/hexpipe"
	"github.com/busyhour/busyhour/examples/ngap"
)

func main() {
	tac := flag.Uint("tac", 1, "the tracking area code to report")
	flag.Parse()
	if *tac >= 1<<24 {
		log.Fatal("-tac has only 24 bits")
	}
	r := relay{tac: ngap.TAC{byte(*tac >> 16), byte(*tac >> 8), byte(*tac)}}
	if err := hexpipe.Serve(os.Stdin, os.Stdout, r.forward); err != nil {
		log.Fatal(err)
	}
}

// A relay serves one association, and uses the same memory for every message.
type relay struct {
	tac   ngap.TAC
	pdu   ngap.NGAPPDU
	arena asn1.Arena
	out   []byte
}

// located is any message that has the location IE. Its getter has the same name in all of them.
type located interface {
	GetUserLocationInformation() *ngap.UserLocationInformation
}

// forward returns the message to send on, which is valid until the next call.
func (r *relay) forward(message []byte) (_ []byte, err error) {
	r.arena.Reset()
	if err := r.pdu.UnmarshalAPER(message, asn1.In(&r.arena)); err != nil {
		log.Print(err)
		return message, nil // it is for the AMF to complain
	}
	m, ok := r.pdu.Message_().(located)
	if !ok {
		return message, nil
	}
	location := m.GetUserLocationInformation().GetUserLocationInformationNR()
	if location == nil {
		return message, nil
	}
	location.TAI.TAC = r.tac
	r.out, err = r.pdu.AppendAPER(r.out[:0])
	return r.out, err
}
