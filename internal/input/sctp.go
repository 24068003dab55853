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
)

type sctpState struct {
	flows  recent[flowKey, *flow]
	count  uint64                   // of flows
	seen   recent[chunkKey, uint64] // a hash of each chunk's data
	latest []seenChunk              // that are not in seen yet
	seed   maphash.Seed
	starts map[pieceKey]*run
	ends   map[pieceKey]*run
}

func newSCTPState() sctpState {
	return sctpState{seed: maphash.MakeSeed(), starts: map[pieceKey]*run{}, ends: map[pieceKey]*run{}}
}

// A flowKey names one direction of an association. Addresses are no part of
// it, since a chunk may be sent again over another path.
type flowKey struct {
	src, dst  uint16
	tag       uint32
	isReverse bool // for peers that use the same port and the same tag
}

type flow struct {
	id       uint64
	src, dst netip.Addr
	nextTSN  uint64 // above that of every chunk so far
}

// A chunkKey has no padding, so that a map hashes it in one step.
type chunkKey struct{ flow, tsn uint64 }

type seenChunk struct {
	key  chunkKey
	hash uint64
}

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

func (c *capture) sctpPacket(b []byte) {
	const commonHeaderSize, chunkHeaderSize = 12, 4
	if len(b) < commonHeaderSize+chunkHeaderSize {
		c.passOver(damagedHeader)
		return
	}
	p := &c.packet
	p.setPorts(SCTP, b)
	p.Tag = uint32At(b, 4)
	hasData := false
	for b = b[commonHeaderSize:]; len(b) >= chunkHeaderSize && !c.stopped; {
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
		case chunkInit, chunkInitAck: // the peer starts afresh under the tag that this announces
			c.sctp.flows.remove(flowKey{src: p.Dst.Port(), dst: p.Src.Port(), tag: uint32At(b, 4)})
		}
		b = from(b, padded(size))
	}
	if !hasData {
		c.passOver(noData)
	}
}

// badChunk deals with a chunk whose length is too small for its own header.
func (c *capture) badChunk(size int) {
	p := &c.packet
	p.Protocol, p.IsGuess = identify(p)
	if p.Protocol != nil && c.Select(p) {
		c.fail(p.place(), "an SCTP chunk has the impossible length %d", size)
	} else {
		c.passOver(damagedHeader)
	}
}

// dataChunk reads a DATA or I-DATA chunk of size bytes, of which b was captured.
func (c *capture) dataChunk(b []byte, size int) {
	p := &c.packet
	flags, tsn := b[1], uint32At(b, 4)
	begins, ends := flags&flagBegin != 0, flags&flagEnd != 0
	headerSize, key := 16, pieceKey{sequence: tsn}
	p.TSN, p.PPID = tsn, uint32At(b, 12)
	if b[0] == chunkIData {
		// The fragments of a message are numbered among themselves, and only
		// the first has the payload protocol.
		headerSize = 20
		key = pieceKey{isInterleaved: true, stream: uint16At(b, 8), message: uint32At(b, 12), isUnordered: flags&flagUnordered != 0}
		if begins {
			p.PPID = uint32At(b, 16)
		} else {
			p.PPID, key.sequence = 0, uint32At(b, 16)
		}
	}
	data := from(b, headerSize)
	switch {
	case size <= headerSize:
		c.badChunk(size)
		return
	case len(b) < size && c.wantsFaultsOf(p):
		c.failSnapped(p, len(data), size-headerSize)
		return
	case len(b) < size:
		c.passOver(damagedHeader)
		return
	}

	f := c.sctp.flowOf(p)
	key.flow = f.id
	if c.sctp.noteChunk(f, tsn, data) {
		c.passOver(retransmitted)
		return
	}
	if begins && ends {
		c.sctpMessage(data)
		return
	}
	piece := &piece{data: bytes.Clone(data)}
	c.reassemble(&run{
		first: key, last: key, head: piece, tail: piece, length: len(data), pieces: 1,
		begins: begins, ends: ends, packet: *p,
	})
}

// noteChunk remembers a chunk, and reports whether it has come before. Tools that
// make up captures give all chunks one number, so the data must be the same too.
func (s *sctpState) noteChunk(f *flow, tsn uint32, data []byte) (isRepeat bool) {
	key := chunkKey{f.id, uint64(tsn)}
	hash := maphash.Bytes(s.seed, data)
	if key.tsn >= f.nextTSN {
		// The usual case. A list is far cheaper to add to than a large map, and most captures never search it.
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

// wantsFaultsOf reports whether the caller is likely to miss a message that came in p, and cannot be read.
func (c *capture) wantsFaultsOf(p *Packet) bool {
	if isSigtranPPID(p.PPID) {
		p.Protocol, p.IsGuess = tcap, false
		return c.Select(p)
	}
	return c.wants(p)
}

// A pieceKey places a fragment: by TSN for DATA, and within its message for I-DATA.
type pieceKey struct {
	flow                       uint64
	sequence, message          uint32
	stream                     uint16
	isInterleaved, isUnordered bool
}

type piece struct {
	data []byte
	next *piece
}

// A run is consecutive fragments of one message. Runs join at their ends, so
// the order of arrival costs nothing.
type run struct {
	waiter
	first, last    pieceKey
	head, tail     *piece
	length, pieces int
	begins, ends   bool
	packet         Packet // of the first fragment
}

// reassemble adds r, which came in the current packet, and reads the message if it is whole.
func (c *capture) reassemble(r *run) {
	s := &c.sctp
	for _, clash := range []*run{s.starts[r.first], s.ends[r.last]} {
		if clash != nil && clash.element != nil {
			c.waiting.abandon(&clash.waiter)
		}
	}
	before, after := r.first, r.last
	before.sequence--
	after.sequence++
	if left := s.ends[before]; left != nil && !left.ends && !r.begins {
		c.forget(left)
		left.extend(r)
		r = left
	}
	if right := s.starts[after]; right != nil && !right.begins && !r.ends {
		c.forget(right)
		r.extend(right)
	}

	if !r.begins || !r.ends {
		const overhead = 48
		s.starts[r.first], s.ends[r.last] = r, r
		r.giveUp = func() { c.abandon(r) }
		c.waiting.touch(&r.waiter, r.length+r.pieces*overhead)
		return
	}
	data := make([]byte, 0, r.length)
	for piece := r.head; piece != nil; piece = piece.next {
		data = append(data, piece.data...)
	}
	c.packet.PPID = r.packet.PPID
	c.sctpMessage(data)
}

func (r *run) extend(next *run) {
	r.tail.next = next.head
	r.tail, r.last, r.ends = next.tail, next.last, next.ends
	r.length += next.length
	r.pieces += next.pieces
}

func (c *capture) forget(r *run) {
	delete(c.sctp.starts, r.first)
	delete(c.sctp.ends, r.last)
	c.waiting.remove(&r.waiter)
}

func (c *capture) abandon(r *run) {
	c.forget(r)
	switch {
	case !c.wantsFaultsOf(&r.packet):
		c.Skipped.Add(&r.packet)
	case r.length > c.MaxSize:
		c.fail(r.packet.place(), "%w", c.tooLarge())
	default:
		c.fail(r.packet.place(), "this SCTP fragment's message is incomplete: the capture has only %d bytes of it here", r.length)
	}
}

// recent is a map that forgets what was not put lately.
type recent[K comparable, V any] struct{ young, old map[K]V }

// recentSize is how many entries a recent is sure to remember.
const recentSize = 1 << 17

func (r *recent[K, V]) get(key K) (V, bool) {
	if v, ok := r.young[key]; ok {
		return v, true
	}
	v, ok := r.old[key]
	return v, ok
}

// renew is get for an entry that is then to count as put lately.
func (r *recent[K, V]) renew(key K) (V, bool) {
	if v, ok := r.young[key]; ok {
		return v, true
	}
	v, ok := r.old[key]
	if ok {
		r.put(key, v)
	}
	return v, ok
}

func (r *recent[K, V]) put(key K, v V) {
	if len(r.young) == recentSize {
		r.young, r.old = r.old, r.young
		clear(r.young)
	}
	if r.young == nil {
		r.young = map[K]V{}
	}
	r.young[key] = v
}

func (r *recent[K, V]) remove(key K) {
	delete(r.young, key)
	delete(r.old, key)
}
