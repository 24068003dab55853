package input

import "net/netip"

// A capture takes frames apart, and holds the fragments that wait for later frames.
//
// Each protocol layer is a method. It reads its header, records in packet what it learns,
// and calls the method for the next layer. Every path must end in one of these:
//
//   - offer or deliver, for a message;
//   - fail, for a message that the caller wants and that cannot be read;
//   - skipAs or Skipped.Add, for anything else;
//   - an entry in the wait list, for a fragment.
type capture struct {
	*reader
	frames  int    // how many have been read
	buf     []byte // for a frame that is not all in the reader's buffer
	stopErr *Error // why the file cannot be read to its end; reported after all messages

	packet Packet // of the current frame; reused, so that a frame allocates nothing
	depth  int    // how many IP and Ethernet headers the current frame has had

	unknownLinks map[uint16]bool  // the unsupported link types that have been reported
	labels       map[string]label // a cache for labelOf

	// These hold the state of reassembly.
	waiting   waitList
	datagrams map[datagramKey]*datagram
	sctp      sctpState
	streams   map[streamKey]*stream
	segmented map[segmentedKey]*segmentedMessage
}

func newCapture(r *reader) *capture {
	// Reassembly may hold one message of the largest size, and this much of others.
	const otherFragments = 16 << 20
	return &capture{
		reader:       r,
		unknownLinks: map[uint16]bool{},
		labels:       map[string]label{},
		waiting:      waitList{limit: r.MaxSize + otherFragments},
		datagrams:    map[datagramKey]*datagram{},
		sctp:         newSCTPState(),
		streams:      map[streamKey]*stream{},
		segmented:    map[segmentedKey]*segmentedMessage{},
	}
}

// finish abandons every message that is still incomplete, and so reports it.
func (c *capture) finish() { c.waiting.shrinkTo(0) }

// wants sets p's protocol from its ports or payload protocol, and reports whether the caller selects it.
func (c *capture) wants(p *Packet) bool {
	p.Protocol, p.IsGuess = identify(p)
	return c.Select(p)
}

// offer delivers data as a message of the current packet, if the caller selects it.
func (c *capture) offer(protocol *Protocol, isGuess bool, data []byte) {
	p := &c.packet
	p.Protocol, p.IsGuess = protocol, isGuess
	if c.Select(p) {
		c.deliver(p, data)
	} else {
		c.Skipped.Add(p)
	}
}

// deliver emits a message that the caller has selected.
func (c *capture) deliver(p *Packet, data []byte) {
	c.emit(Message{Bytes: data, Place: p.place(), Packet: p})
}

// skipAs counts something that is skipped, for the given reason.
func (c *capture) skipAs(why *reason) { c.Skipped.count(skipKind{reason: why}) }

// skipAsNumbered is skipAs for a reason that quotes a number.
func (c *capture) skipAsNumbered(why *reason, number int) {
	c.Skipped.count(skipKind{reason: why, number: uint32(number)})
}

func (p *Packet) place() Place { return Place{Frame: p.Frame} }

// failSnapped reports a message that was cut off by the capture's snapshot length.
func (c *capture) failSnapped(p *Packet, have, want int) {
	const text = "only %d of the message's %d bytes were captured; capture again with no snapshot length (-s 0)"
	c.fail(p.place(), text, have, want)
}

// maxDepth bounds the nesting of tunnels, in IP and Ethernet headers.
const maxDepth = 32

// enterLayer counts a header that could lead to another of its kind, and reports whether to
// read it. Every loop among the layers must pass through it, so that recursion is bounded.
func (c *capture) enterLayer() bool {
	c.depth++
	if c.depth > maxDepth {
		c.skipAs(nestedTooDeeply)
		return false
	}
	return true
}

// setPorts reads the two ports with which SCTP, TCP and UDP all start.
func (p *Packet) setPorts(transport Transport, b []byte) {
	p.Transport = transport
	p.Label = "" // any label described the tunnel around this packet
	p.Src = netip.AddrPortFrom(p.Src.Addr(), uint16At(b, 0))
	p.Dst = netip.AddrPortFrom(p.Dst.Addr(), uint16At(b, 2))
}

func (p *Packet) hasPort(port uint16) bool { return p.Dst.Port() == port || p.Src.Port() == port }
