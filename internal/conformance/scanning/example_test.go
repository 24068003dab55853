package scanning

import (
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/busyhour/busyhour/asn1"
)

// A load balancer picks a worker by a UE's id. Only that worker decodes the whole message, into an arena from a pool.
func Example_loadBalancer() {
	message := []byte("\x00\x2e\x40\x16\x00\x00\x03" + // procedure 46, with three IEs
		"\x00\x0a\x00\x02\x00\x09" + "\x00\x55\x00\x02\x00\x07" + "\x00\x26\x00\x03\x02hi")

	var s PDU_Scanner_
	if err := s.ScanAPER(message); err != nil {
		fmt.Println(err)
		return
	}
	const workers = 4
	worker := rand.N(workers) // for a message that is about no UE
	if s.RadioID.OK {
		worker = int(s.RadioID.V % workers)
	}
	fmt.Println("procedure", s.ProcedureCode, "goes to worker", worker)
	if err := work(message); err != nil {
		fmt.Println(err)
	}
	// Output:
	// procedure 46 goes to worker 3
	// UE 7 sent hi
}

var arenas = sync.Pool{New: func() any { return new(asn1.Arena) }}

func work(message []byte) error {
	arena := arenas.Get().(*asn1.Arena)
	defer arenas.Put(arena)
	defer arena.Reset() // nothing of pdu may be kept

	var pdu PDU
	if err := pdu.UnmarshalAPER(message, asn1.In(arena)); err != nil {
		return err
	}
	if transfer, ok := pdu.GetRequest().GetValue().(*Transfer); ok {
		fmt.Printf("UE %d sent %s\n", transfer.RadioID.V, transfer.Payload)
	}
	return nil
}
