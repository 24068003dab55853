package trace

import (
	"hash/maphash"
	"net/netip"
	"time"

	"github.com/busyhour/busyhour/internal/input"
)

// A message is remembered for at least duplicateWindow, unless maxRemembered others come sooner.
// The window allows for the difference between the clocks of two machines.
const (
	duplicateWindow = 10 * time.Second
	maxRemembered   = 1 << 16
)

// A duplicateFinder finds the SCTP messages that are in several files, as when both ends of an
// association were captured. Each further copy of a request would otherwise count as unanswered.
type duplicateFinder struct {
	// These map the hash of a message to the file that had it first. When current is full or
	// old, it replaces previous. So old entries are forgotten all at once, at no cost.
	current, previous map[uint64]int
	since             time.Time // when current was begun

	seed  maphash.Seed
	count int // the duplicates that were found
}

// A chunkID is what the copies of a message have in common.
type chunkID struct {
	src, dst netip.AddrPort
	tag, tsn uint32
	data     uint64 // a hash; tools that synthesise captures give every chunk the same TSN
}

func newDuplicateFinder() *duplicateFinder {
	return &duplicateFinder{current: map[uint64]int{}, seed: maphash.MakeSeed()}
}

// check remembers a message, and reports whether another file has had it.
func (f *duplicateFinder) check(in *captured) (isDuplicate bool) {
	p := in.Packet
	if p.Transport != input.SCTP || !p.Src.IsValid() {
		return false
	}
	f.rotate(p.Time)

	key := maphash.Comparable(f.seed, chunkID{p.Src, p.Dst, p.Tag, p.TSN, maphash.Bytes(f.seed, in.Bytes)})
	file, ok := f.current[key]
	if !ok {
		file, ok = f.previous[key]
	}
	if ok && file != in.file {
		f.count++
		return true
	}
	f.current[key] = in.file
	return false
}

// rotate begins a new map if the current one is full or old.
func (f *duplicateFinder) rotate(now time.Time) {
	elapsed := now.Sub(f.since)
	if elapsed < duplicateWindow && len(f.current) < maxRemembered {
		return
	}
	f.previous = f.current
	f.current = map[uint64]int{}
	f.since = now
	if elapsed >= 2*duplicateWindow {
		f.previous = nil
	}
}
