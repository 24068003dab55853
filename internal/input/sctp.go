package input

import (
	"bytes"
	"hash/maphash"
	"net/netip"
	"slices"
)

// The chunk types and flags of RFC 9260 and RFC 8260.
const (
	chunkData    = 0
	chunkInit    = 1
	chunkInitAck = 2
	chunkIData   = 64

	flagEnd       = 1
	flagBegin     = 2
	flagUnordered = 4

	dataHeaderSize  = 16
	iDataHeaderSize = 20
)

// sctpState is what a capture remembers about SCTP.
type sctpState struct {
	flows recentMap[flowKey, *flow]
	count uint64 // of flows so far; it gives each its id

	// These find retransmitted chunks: see noteChunk.
	seen   recentMap[chunkKey, uint64] // a hash of each chunk's data
	latest []seenChunk                 // the chunks that are not in seen yet
	seed   maphash.Seed

	// These index the incomplete messages, by the first and the last fragment of each run.
	starts map[fragmentKey]*fragmentRun
	ends   map[fragmentKey]*fragmentRun
}

func newSCTPState() sctpState {
	return sctpState{seed: maphash.MakeSeed(), starts: map[fragmentKey]*fragmentRun{}, ends: map[fragmentKey]*fragmentRun{}}
}

// A flowKey identifies one direction of an association. It has no addresses, because
// a multi-homed peer may send a chunk again over another path.
type flowKey struct {
	src, dst  uint16
	tag       uint32
	isReverse bool // for peers that use the same port and the same tag
}

// A flow is one direction of an association.
type flow struct {
	id       uint64
	src, dst netip.Addr // of its first packet
	nextTSN  uint64     // one more than the highest TSN so far
}

// A chunkKey identifies a chunk. The TSN is 64 bits wide so that the struct has no padding, and a map hashes it in one step.
type chunkKey struct{ flow, tsn uint64 }

type seenChunk struct {
	key  chunkKey
	hash uint64
}

// flowOf returns the flow of a packet, and creates it on first sight.
func (s *sctpState) flowOf(p *Packet) *flow {
	key := flowKey{src: p.Src.Port(), dst: p.Dst.Port(), tag: p.Tag}
	src, dst := p.Src.Addr(), p.Dst.Addr()
	f, ok := s.flows.renew(key)
	if ok && src != dst && (src == f.dst || dst == f.src) {
		key.isReverse = true
		f, ok = s.flows.renew(key)
	}
	if !ok {
		s.count++
		f = &flow{id: s.count, src: src, dst: dst}
		s.flows.put(key, f)
	}
	return f
}

// sctpPacket reads an SCTP packet, which may bundle several chunks.
func (c *capture) sctpPacket(b []byte) {
	const commonHeaderSize, chunkHeaderSize = 12, 4
	if len(b) < commonHeaderSize+chunkHeaderSize {
		c.skipAs(damagedHeader)
		return
	}
	p := &c.packet
	p.setPorts(SCTP, b)
	p.Tag = uint32At(b, 4)
	hasData := false
	b = b[commonHeaderSize:]
	for len(b) >= chunkHeaderSize && !c.stopped {
		p.Transport, p.PPID = SCTP, 0 // the chunk before may have changed them
		size := int(uint16At(b, 2))
		if uint32At(b, 0) == 0 { // a link's padding
			break
		}
		if size < chunkHeaderSize {
			c.badChunk(size)
			return
		}
		switch b[0] {
		case chunkData, chunkIData:
			hasData = true
			c.dataChunk(upTo(b, size), size)
		case chunkInit, chunkInitAck:
			// The chunk announces the tag that the peer will use. Forget any old flow with that tag.
			c.sctp.flows.remove(flowKey{src: p.Dst.Port(), dst: p.Src.Port(), tag: uint32At(b, 4)})
		}
		b = from(b, padded(size))
	}
	if !hasData {
		c.skipAs(noData)
	}
}

// badChunk deals with a chunk whose length is too small for its own header.
func (c *capture) badChunk(size int) {
	p := &c.packet
	p.Protocol, p.IsGuess = identify(p)
	if p.Protocol != nil && c.Select(p) {
		c.fail(p.place(), "an SCTP chunk has the impossible length %d", size)
	} else {
		c.skipAs(damagedHeader)
	}
}

// dataChunk reads a DATA or I-DATA chunk. It had size bytes on the wire. If b is shorter, the capture cut it off.
func (c *capture) dataChunk(b []byte, size int) {
	p := &c.packet
	flags, tsn := b[1], uint32At(b, 4)
	begins, ends := flags&flagBegin != 0, flags&flagEnd != 0
	p.TSN = tsn
	p.PPID = uint32At(b, 12)
	headerSize := dataHeaderSize
	key := fragmentKey{sequence: tsn}
	if b[0] == chunkIData {
		headerSize = iDataHeaderSize
		key, p.PPID = parseIData(b)
	}

	data := from(b, headerSize)
	switch {
	case size <= headerSize:
		c.badChunk(size)
		return
	case len(b) < size:
		isWanted := c.wantsErrorsFor(p)
		if isWanted {
			c.failSnapped(p, len(data), size-headerSize)
		} else {
			c.skipAs(damagedHeader)
		}
		return
	}

	f := c.sctp.flowOf(p)
	key.flow = f.id
	isRepeat := c.sctp.noteChunk(f, tsn, data)
	if isRepeat {
		c.skipAs(retransmitted)
		return
	}
	if begins && ends {
		c.sctpMessage(data)
		return
	}

	piece := &sctpFragment{data: bytes.Clone(data)}
	c.reassemble(&fragmentRun{
		first: key, last: key,
		head: piece, tail: piece,
		length: len(data), pieces: 1,
		begins: begins, ends: ends,
		packet: *p,
	})
}

// parseIData returns the position of an I-DATA chunk within its message, and its payload
// protocol. One field has the protocol in the first fragment, and the fragment's number in the others.
func parseIData(b []byte) (key fragmentKey, ppid uint32) {
	flags := b[1]
	key = fragmentKey{
		isInterleaved: true,
		isUnordered:   flags&flagUnordered != 0,
		stream:        uint16At(b, 8),
		message:       uint32At(b, 12),
	}
	if flags&flagBegin != 0 {
		return key, uint32At(b, 16)
	}
	key.sequence = uint32At(b, 16)
	return key, 0
}

// noteChunk remembers a chunk, and reports whether it has come before. Some tools that
// generate captures give every chunk the same TSN, so the data must be the same too.
func (s *sctpState) noteChunk(f *flow, tsn uint32, data []byte) (isRepeat bool) {
	key := chunkKey{f.id, uint64(tsn)}
	hash := maphash.Bytes(s.seed, data)
	if key.tsn >= f.nextTSN {
		// This is the usual case: the TSN is new. Adding to a list is much faster than adding
		// to a large map. The list is moved to the map only when an old TSN comes.
		f.nextTSN = key.tsn + 1
		if len(s.latest) == 2*recentSize {
			s.latest = slices.Delete(s.latest, 0, recentSize)
		}
		s.latest = append(s.latest, seenChunk{key, hash})
		return false
	}
	for _, chunk := range s.latest {
		s.seen.put(chunk.key, chunk.hash)
	}
	s.latest = s.latest[:0]
	if seen, ok := s.seen.get(key); ok && seen == hash {
		return true
	}
	s.seen.put(key, hash)
	return false
}

// sctpMessage reads a whole user message.
func (c *capture) sctpMessage(data []byte) {
	if isSigtran(&c.packet, data) {
		c.sigtran(data)
		return
	}
	protocol, isGuess := identify(&c.packet)
	c.offer(protocol, isGuess, data)
}

// wantsErrorsFor reports whether the caller would want an error about an unreadable message
// in p. It sets p's protocol. An SS7 message is assumed to be TCAP.
func (c *capture) wantsErrorsFor(p *Packet) bool {
	if isSigtranPPID(p.PPID) {
		p.Protocol, p.IsGuess = tcap, false
		return c.Select(p)
	}
	return c.wants(p)
}
