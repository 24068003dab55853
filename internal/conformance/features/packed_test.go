package features

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/busyhour/busyhour/asn1"
)

// longSetup returns a message in which several IEs in a row need a length of two octets.
func longSetup(areas int) *PDU {
	setup := setupRequest()
	setup.NodeName.V = NodeName(strings.Repeat("n", 150))
	for i := range areas {
		setup.Areas = append(setup.Areas, Area{PLMN: PLMNIdentity{1, 2, byte(i)}})
	}
	return request(setup)
}

func TestLongIEsInBuffersOfEverySize(t *testing.T) {
	pdu := longSetup(30)
	want := must(pdu.AppendAPER(nil))
	var decoded PDU
	if err := decoded.UnmarshalAPER(want); err != nil {
		t.Fatal(err)
	}
	if got, want := must(decoded.AppendUPER(nil)), must(pdu.AppendUPER(nil)); !bytes.Equal(got, want) {
		t.Fatalf("in UPER it has become %x, from %x", got, want)
	}

	guard := bytes.Repeat([]byte{0xa5}, 16)
	for capacity := range len(want) + 32 {
		buffer := append(bytes.Repeat([]byte{0xff}, capacity), guard...)
		if got := must(pdu.AppendAPER(buffer[:0:capacity])); !bytes.Equal(got, want) {
			t.Fatalf("with a capacity of %d octets it is written as %x, want %x", capacity, got, want)
		}
		if !bytes.Equal(buffer[capacity:], guard) {
			t.Fatalf("with a capacity of %d octets it wrote past them", capacity)
		}
	}
}

func TestErrorAfterALongIEHasItsPath(t *testing.T) {
	_, err := longSetup(300).AppendAPER(nil)
	if want := "PDU.request.value.elements.Areas: "; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want an error at %s", err, want)
	}
}

// An arena keeps its reader from one message to the next, whatever became of the last.
func TestAnArenaForgetsTheLastMessage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var arena asn1.Arena
	var kept []*PDU
	var wanted [][]byte
	for range 3000 {
		source := []*PDU{request(&Ping{}), request(setupRequest()), longSetup(random.IntN(40))}[random.IntN(3)]
		encode, decode := (*PDU).AppendAPER, (*PDU).UnmarshalAPER
		switch random.IntN(4) {
		case 0:
			encode, decode = (*PDU).AppendUPER, (*PDU).UnmarshalUPER
		case 1:
			encode, decode = (*PDU).AppendBER, (*PDU).UnmarshalBER
		}
		in := must(encode(source, nil))
		isSound := random.IntN(4) > 0
		if !isSound {
			in[random.IntN(len(in))] ^= 1 << random.IntN(8)
		}

		var onHeap, inArena PDU
		want, got := decode(&onHeap, in), decode(&inArena, in, asn1.In(&arena))
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%x: got %v, and on the heap %v", in, got, want)
		}
		if isSound {
			kept = append(kept, &inArena)
			wanted = append(wanted, must(source.AppendAPER(nil)))
		}
		if random.IntN(5) > 0 {
			continue
		}
		for i, pdu := range kept {
			if got := must(pdu.AppendAPER(nil)); !bytes.Equal(got, wanted[i]) {
				t.Fatalf("message %d since the reset has become %x, from %x", i, got, wanted[i])
			}
		}
		kept, wanted = nil, nil
		arena.Reset()
	}
}

func TestAnArenaDoesNotKeepTheInputAlive(t *testing.T) {
	for _, missing := range []int{0, 1} {
		var arena asn1.Arena
		in := must(longSetup(1).AppendAPER(nil))
		input := weak.Make(&in[0])
		err := new(PDU).UnmarshalAPER(in[:len(in)-missing], asn1.In(&arena))
		if (err != nil) != (missing > 0) {
			t.Fatalf("with %d octets missing: %v", missing, err)
		}
		runtime.GC()
		if input.Value() != nil {
			t.Errorf("with %d octets missing, the input is still alive", missing)
		}
		runtime.KeepAlive(&arena)
	}
}
