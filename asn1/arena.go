package asn1

import "unsafe"

// An Arena is memory that decoded messages share, and that is used again after [Arena.Reset].
// Once it has grown to fit the workload, decoding into it allocates nothing.
//
//	var arena asn1.Arena
//	for b := range messages {
//		arena.Reset()
//		err := pdu.UnmarshalAPER(b, asn1.In(&arena))
//		...
//	}
//
// A decoded value is valid only until the next Reset. Use [Clone] to keep any part of it longer.
//
// The zero value is ready to use. One arena can serve any number of generated packages, but only
// one goroutine at a time. It must not be copied after its first use.
type Arena struct {
	// Package wire allocates from an arena. It reaches these fields through a struct of the same layout.
	resets    uint64         // how many times Reset has been called
	memory    unsafe.Pointer // package wire's state; nil until the first message
	held      int            // the bytes that the arena holds
	taken     int            // the bytes that messages have taken since the last Reset
	oversized int            // how many resets in a row have found most of it unused
}

const (
	// arenaAlwaysKept is the size up to which an arena keeps its memory, used or not.
	arenaAlwaysKept = 1 << 20
	// arenaOversizedRounds is how many resets a larger arena waits for large messages to come again.
	arenaOversizedRounds = 16
)

// Reset makes the arena's memory available to the messages that are decoded next. Nothing that was
// decoded before may be used again, not even its strings.
//
// An arena normally keeps its memory. If it holds more than 1 MiB, and has used less than a quarter
// of that for 16 resets in a row, it releases all of it to the garbage collector and grows again
// from nothing.
func (a *Arena) Reset() {
	a.resets++
	if a.held > arenaAlwaysKept {
		a.releaseIfOversized()
	}
	a.taken = 0
}

// Used returns how many bytes messages have taken since the last Reset, as [Option.MaxMemory] counts them.
func (a *Arena) Used() int {
	return a.taken
}

// releaseIfOversized counts one more reset of a large arena, and drops its memory if that has long
// been mostly unused.
func (a *Arena) releaseIfOversized() {
	if a.taken >= a.held/4 {
		a.oversized = 0
		return
	}
	a.oversized++
	if a.oversized >= arenaOversizedRounds {
		// Drop all of it. Stale pointers in any part that we kept could keep the rest alive.
		*a = Arena{resets: a.resets}
	}
}
