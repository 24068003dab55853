package trace

import (
	"hash/maphash"
	"net/netip"
	"time"

	"github.com/busyhour/busyhour/internal/input"
)

// A message is remembered for at least copyWindow, unless maxRemembered others come sooner.
// The window allows for the difference between the clocks of two machines.
const (
	copyWindow    = 10 * time.Second
	maxRemembered = 1 << 16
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
func (c *duplicateFinder) check(in *captured) (isCopy bool) {
	p := in.Packet
	if p.Transport != input.SCTP || !p.Src.IsValid() {
		return false
	}
	c.rotate(p.Time)

	key := maphash.Comparable(c.seed, chunkID{p.Src, p.Dst, p.Tag, p.TSN, maphash.Bytes(c.seed, in.Bytes)})
	file, ok := c.current[key]
	if !ok {
		file, ok = c.previous[key]
	}
	if ok && file != in.file {
		c.count++
		return true
	}
	c.current[key] = in.file
	return false
}

// rotate begins a new map if the current one is full or old.
func (c *duplicateFinder) rotate(now time.Time) {
	elapsed := now.Sub(c.since)
	if elapsed < copyWindow && len(c.current) < maxRemembered {
		return
	}
	c.previous = c.current
	c.current = map[uint64]int{}
	c.since = now
	if elapsed >= 2*copyWindow {
		c.previous = nil
	}
}
