package input

import (
	"bytes"
	"time"
)

// A segmentedKey is what the segments of one message share (Q.714 4.1.1.2.3).
// IP addresses are no part of it, since segments may take different links.
type segmentedKey struct {
	route      route
	calling    string
	reference  uint32
	isReturned bool
}

// A segmentedMessage collects the segments of one message, in whatever order they come.
type segmentedMessage struct {
	waiter
	key       segmentedKey
	packet    Packet        // of the segment that came first
	segments  []sccpSegment // indexed by how many segments follow, so the last is at 0
	count     int           // how many segments the message has; 0 until the first one comes
	subsystem byte
	held      int  // the bytes in segments
	wasWhole  bool // whether the message has been offered
}

// An sccpSegment is one segment, which may have been captured more than once.
type sccpSegment struct {
	data []byte
	// copies counts those that are not yet used. A capture at a transfer point shows a
	// segment on its way in, and again on its way out. Each full set gives a message,
	// just as a message without segments would appear twice.
	copies int
}

// reassemblyTimeout is the longest T(reassembly) of Q.714. After it a reference may be used again.
const reassemblyTimeout = 20 * time.Second

// segment adds u to its message, and offers the message if it is then whole.
func (c *capture) segment(r route, u *unitdata) {
	key := segmentedKey{r, string(u.calling), u.reference, u.isReturned}
	m := c.segmented[key]
	if m != nil && (c.packet.Time.Sub(m.packet.Time).Abs() > reassemblyTimeout || !m.accepts(u)) {
		c.waiting.abandon(&m.waiter)
		m = nil
	}
	if m == nil {
		m = c.newSegmented(key)
	}
	m.add(u)
	data := m.takeWhole()
	if m.isEmpty() {
		c.waiting.remove(&m.waiter)
		delete(c.segmented, key)
	} else {
		const segmentOverhead = 32
		c.waiting.touch(&m.waiter, m.held+len(key.calling)+cap(m.segments)*segmentOverhead)
	}
	if data != nil {
		c.sccpUser(m.subsystem, data)
	}
}

func (c *capture) newSegmented(key segmentedKey) *segmentedMessage {
	m := &segmentedMessage{key: key, packet: c.packet}
	m.onAbandon = func() { c.abandonSegmented(m) }
	c.segmented[key] = m
	return m
}

// accepts reports whether u can be a part of m, rather than of a later message with the same reference.
func (m *segmentedMessage) accepts(u *unitdata) bool {
	index := int(u.remaining)
	switch {
	case index < len(m.segments) && m.segments[index].data != nil:
		return bytes.Equal(m.segments[index].data, u.data)
	case !u.isFirst:
		return index < m.count || m.count == 0
	case m.count > 0, index < len(m.segments):
		return false
	}

	// Here u is a first segment. The segments so far may belong to it, or be the end of a message
	// whose start was not captured. If u would complete them, TCAP's own length tells which.
	for _, s := range m.segments {
		if s.data == nil {
			return true
		}
	}
	h, err := parseHeader(u.data)
	hasLength := err == nil && h.isConstructed && h.length != indefinite
	return index > len(m.segments) || !hasLength || h.total() == int64(len(u.data)+m.held)
}

// add keeps a copy of a segment's data, or counts it if it has come before.
func (m *segmentedMessage) add(u *unitdata) {
	index := int(u.remaining)
	for len(m.segments) <= index {
		m.segments = append(m.segments, sccpSegment{})
	}
	if u.isFirst {
		m.count = index + 1
		m.subsystem = u.subsystem
	}
	s := &m.segments[index]
	if s.data == nil {
		s.data = bytes.Clone(u.data)
		m.held += len(u.data)
	}
	s.copies++
}

// takeWhole uses up one copy of each segment and returns the message, or nil if one is missing.
func (m *segmentedMessage) takeWhole() []byte {
	if m.count == 0 {
		return nil
	}
	segments := m.segments[:m.count]
	for _, s := range segments {
		if s.copies == 0 {
			return nil
		}
	}
	data := make([]byte, 0, m.held)
	for i := len(segments) - 1; i >= 0; i-- {
		data = append(data, segments[i].data...)
		segments[i].copies--
	}
	m.wasWhole = true
	return data
}

// isEmpty reports whether every copy of every segment has been used.
func (m *segmentedMessage) isEmpty() bool {
	for _, s := range m.segments {
		if s.copies > 0 {
			return false
		}
	}
	return true
}

// abandonSegmented drops segments that will not make a message, and reports or counts them.
func (c *capture) abandonSegmented(m *segmentedMessage) {
	delete(c.segmented, m.key)
	p := &m.packet
	p.Transport, p.PPID = SCCP, 0
	p.Protocol, p.IsGuess = tcap, false // by far the likeliest, if the start is missing
	if m.count > 0 {
		p.Protocol, p.IsGuess = identifySCCPUser(m.subsystem, m.segments[m.count-1].data)
	}
	switch {
	case m.wasWhole:
		c.skipAs(repeatedSegment)
	case m.key.isReturned: // only the first segment is ever returned
		c.skipAs(returnedSegment)
	case !c.Select(p):
		c.Skipped.Add(p)
	default:
		c.fail(p.place(), "this SCCP segment's message is incomplete: the capture has only %d bytes of it here", m.held)
	}
}
