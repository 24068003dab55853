package wire

import (
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"
	"weak"

	"github.com/busyhour/busyhour/asn1"
)

func TestArenaHasTheLayoutOfThePublicOne(t *testing.T) {
	ours, public := reflect.TypeFor[arena](), reflect.TypeFor[asn1.Arena]()
	if ours.Size() != public.Size() || ours.Align() != public.Align() || ours.NumField() != public.NumField() {
		t.Fatalf("%v and %v differ in size, alignment or the number of fields", ours, public)
	}
	for i := range ours.NumField() {
		got, want := ours.Field(i), public.Field(i)
		areBothPointers := got.Type.Kind() == reflect.Pointer && want.Type.Kind() == reflect.UnsafePointer
		if got.Name != want.Name || got.Offset != want.Offset || got.Type != want.Type && !areBothPointers {
			t.Errorf("field %d is %s %v at %d, and in asn1.Arena %s %v at %d",
				i, got.Name, got.Type, got.Offset, want.Name, want.Type, want.Offset)
		}
	}
}

// fillArena does what decoding a message of so many pieces would. The same seed gives the same message.
func fillArena(arena *asn1.Arena, seed uint64, pieces int) {
	var random rand.PCG
	random.Seed(seed, seed)
	var d decoding
	d.start(asn1.APER, 1<<20)
	d.attach(arena, &memoryTestSlabs)
	for range pieces {
		n := 1 + int(random.Uint64()%(1<<(random.Uint64()%10)))
		d.bytes(n)
		take[linkedValue](&d.Memory, 0, n)
	}
	d.detach()
}

func heldBy(public *asn1.Arena) int {
	return arenaOf(public).held
}

func TestArenaStopsAllocating(t *testing.T) {
	for _, pieces := range []int{1, 10, 100, 10_000} {
		var arena asn1.Arena
		round := func() {
			for seed := range uint64(3) {
				fillArena(&arena, seed, pieces)
				arena.Reset()
			}
		}
		for range 5 {
			round()
		}
		if n := testing.AllocsPerRun(20, round); n != 0 {
			t.Errorf("messages of %d pieces still take %v allocations", pieces, n)
		}
	}
}

func TestArenaKnowsWhatItHolds(t *testing.T) {
	var arena asn1.Arena
	allocated := bytesAllocatedBy(func() { fillArena(&arena, 1, 10_000) })
	if held := heldBy(&arena); held > allocated || held < allocated*98/100 {
		t.Errorf("it allocated %d bytes, and counts %d", allocated, held)
	}
}

func TestArenaGivesBackWhatOneLargeMessageTook(t *testing.T) {
	var arena asn1.Arena
	fillArena(&arena, 1, 10)
	m := startMemory(&arena, 1<<20, 0)
	octets := weak.Make(&m.bytes(4 << 20)[0])
	values := weak.Make(&take[linkedValue](m, 0, 1<<18)[0])
	m.detach()
	arena.Reset()

	for round := range 16 {
		runtime.GC()
		if octets.Value() == nil || values.Value() == nil {
			t.Fatalf("it waited only %d rounds for another large message", round)
		}
		fillArena(&arena, 1, 10)
		arena.Reset()
	}
	runtime.GC()
	if octets.Value() != nil || values.Value() != nil {
		t.Error("it still keeps the large message's memory alive")
	}
	fillArena(&arena, 1, 10)
	if held := heldBy(&arena); held > 64<<10 {
		t.Errorf("it holds %d bytes for a small message", held)
	}
}

func TestEachMessageInAnArenaHasItsOwnLimit(t *testing.T) {
	var arena asn1.Arena
	for i := range 2000 {
		m := startMemory(&arena, 10, 1000)
		m.bytes(200)
		take[linkedValue](m, 0, 10)
		if m.Exhausted() {
			t.Fatalf("message %d since the reset is %d bytes past its limit", i, -m.Remaining())
		}
		m.detach()
	}
}

func TestPackagesDoNotShareSlabs(t *testing.T) {
	var arena asn1.Arena
	otherPackage := Slabs{Count: 1}
	var kept []*linkedValue
	for i := range 100 {
		m := startMemory(&arena, 10, 0)
		value := &take[linkedValue](m, 0, 1)[0]
		value.number = i
		kept = append(kept, value)
		m.detach()

		var other decoding
		other.start(asn1.APER, 10)
		other.attach(&arena, &otherPackage)
		take[string](&other.Memory, 0, 1)[0] = "the same slab number, and another layout"
		other.detach()
	}
	for i, value := range kept {
		if value.number != i || value.link != nil {
			t.Fatalf("value %d has become %+v", i, *value)
		}
	}
}
