package input

import (
	"bytes"
	"net/netip"
	"time"
)

// A fragment is a part of an IP datagram.
type fragment struct {
	offset    int // in bytes
	data      []byte
	isLast    bool
	isSnapped bool // the capture cut off its end, so it cannot be used
}

// A datagramKey is what the fragments of one datagram share.
type datagramKey struct {
	src, dst netip.Addr
	id       uint32
	proto    byte
}

const (
	maxDatagram = 1 << 16
	// fragmentBlock is the unit of a fragment's offset, in bytes.
	fragmentBlock = 8
	// fragmentTimeout keeps apart two datagrams that use one identifier (RFC 8200 4.5).
	fragmentTimeout = time.Minute
)

// A datagram collects IP fragments, in whatever order they come. They may overlap.
type datagram struct {
	waiter
	first     Packet // of the fragment that came first
	fragments []fragment
	held      int                                      // the memory that they take, in bytes
	covered   [maxDatagram / fragmentBlock / 64]uint64 // one bit for each block that has come
	prefix    int                                      // how many blocks from the start have all come
	length    int                                      // in bytes; 0 until the last fragment comes
	isWanted  bool                                     // whether to warn if it stays incomplete
}

// fragment adds f to its datagram, and reads the datagram if it is then whole.
func (c *capture) fragment(proto byte, id uint32, f fragment) {
	if !c.enterLayer() {
		return
	}
	if f.offset+len(f.data) > maxDatagram {
		c.skipAs(damagedHeader)
		return
	}
	p := &c.packet
	key := datagramKey{p.Src.Addr(), p.Dst.Addr(), id, proto}
	d := c.datagrams[key]
	if d != nil && p.Time.Sub(d.first.Time).Abs() > fragmentTimeout {
		c.waiting.abandon(&d.waiter)
		d = nil
	}
	if d == nil {
		d = &datagram{first: *p, isWanted: proto == protoSCTP}
		d.onAbandon = func() { c.abandonDatagram(key, d) }
		c.datagrams[key] = d
	}
	if f.offset == 0 && proto == protoUDP {
		d.first.setPorts(UDP, f.data)
		d.isWanted = c.wants(&d.first)
	}
	if !f.isSnapped {
		d.add(f)
	}

	if d.length == 0 || d.prefix*fragmentBlock < d.length {
		c.waiting.touch(&d.waiter, d.held+len(d.covered)*8)
		return
	}
	c.waiting.remove(&d.waiter)
	delete(c.datagrams, key)
	whole := make([]byte, d.length)
	for _, f := range d.fragments {
		copy(from(whole, f.offset), f.data)
	}
	c.ipPayload(proto, whole, false)
}

func (c *capture) abandonDatagram(key datagramKey, d *datagram) {
	delete(c.datagrams, key)
	c.skipAs(incompleteIP)
	if d.isWanted { // only a warning, because a fragment that was captured twice also ends up here
		c.warn(d.first.place(), "the other fragments of this IP packet are not in the capture")
	}
}

// add keeps a copy of f, unless earlier fragments cover all of it.
func (d *datagram) add(f fragment) {
	end := f.offset + len(f.data)
	if f.isLast {
		d.length = end
		end += fragmentBlock - 1 // only the last fragment may end within a block
	}
	isNew := false
	for block := f.offset / fragmentBlock; block < end/fragmentBlock; block++ {
		isNew = isNew || !d.has(block)
		d.covered[block/64] |= 1 << (block % 64)
	}
	if isNew {
		const overhead = 48 // of a fragment beside its data
		f.data = bytes.Clone(f.data)
		d.fragments = append(d.fragments, f)
		d.held += len(f.data) + overhead
	}
	for d.prefix < maxDatagram/fragmentBlock && d.has(d.prefix) {
		d.prefix++
	}
}

func (d *datagram) has(block int) bool { return d.covered[block/64]>>(block%64)&1 != 0 }
