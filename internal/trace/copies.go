package trace

import (
	"hash/maphash"
	"net/netip"
	"time"

	"github.com/busyhour/busyhour/internal/input"
)

// A message is remembered for at least so long, unless so many others come sooner.
// The time allows for the clocks of two machines.
const (
	copyWindow     = 10 * time.Second
	mostRemembered = 1 << 16
)

// copies finds the SCTP messages that are in several files, as when both ends of an association
// were captured. Each copy of a request would otherwise count as one that was never answered.
type copies struct {
	young, old map[uint64]int // by the hash of a message, the file that had it first
	since      time.Time      // when young was begun
	seed       maphash.Seed
	count      int
}

// A chunkID is what the copies of a message have in common.
type chunkID struct {
	src, dst netip.AddrPort
	tag, tsn uint32
	data     uint64 // a hash; tools that make up captures give all chunks one number
}

func newCopies() *copies {
	return &copies{young: map[uint64]int{}, seed: maphash.MakeSeed()}
}

// note remembers a message, and reports whether another file has had it.
func (c *copies) note(in *captured) (isCopy bool) {
	p := in.Packet
	if p.Transport != input.SCTP || !p.Src.IsValid() {
		return false
	}
	c.age(p.Time)
	key := maphash.Comparable(c.seed, chunkID{p.Src, p.Dst, p.Tag, p.TSN, maphash.Bytes(c.seed, in.Bytes)})
	file, ok := c.young[key]
	if !ok {
		file, ok = c.old[key]
	}
	if ok && file != in.file {
		c.count++
		return true
	}
	c.young[key] = in.file
	return false
}

// age forgets the messages that are too old by now.
func (c *copies) age(now time.Time) {
	elapsed := now.Sub(c.since)
	if elapsed < copyWindow && len(c.young) < mostRemembered {
		return
	}
	c.young, c.old, c.since = map[uint64]int{}, c.young, now
	if elapsed >= 2*copyWindow {
		c.old = nil
	}
}
