package input

// A fragmentKey gives the position of a fragment. For DATA, sequence is the TSN. For I-DATA,
// it is the fragment's number within its message, which the other fields identify.
type fragmentKey struct {
	flow                       uint64
	sequence, message          uint32
	stream                     uint16
	isInterleaved, isUnordered bool
}

// An sctpFragment is the data of one fragment, in a linked list.
type sctpFragment struct {
	data []byte
	next *sctpFragment
}

// A fragmentRun is consecutive fragments of one message. A new fragment is a run of one, which is
// joined to the runs before and after it. So each takes constant time, in any order of arrival.
type fragmentRun struct {
	waiter
	first, last  fragmentKey
	head, tail   *sctpFragment
	length       int    // in bytes
	pieces       int    // how many fragments it has
	begins, ends bool   // whether it has the first fragment of the message, and the last
	packet       Packet // of its first fragment
}

// reassemble adds r, which came in the current packet, and reads the message if it is whole.
func (c *capture) reassemble(r *fragmentRun) {
	s := &c.sctp
	// A run at the same position has other data, since r is not a retransmission. It cannot be completed.
	for _, clash := range []*fragmentRun{s.starts[r.first], s.ends[r.last]} {
		if clash != nil && clash.element != nil {
			c.waiting.abandon(&clash.waiter)
		}
	}

	before, after := r.first, r.last
	before.sequence--
	after.sequence++
	if left := s.ends[before]; left != nil && !left.ends && !r.begins {
		c.removeRun(left)
		left.extend(r)
		r = left
	}
	if right := s.starts[after]; right != nil && !right.begins && !r.ends {
		c.removeRun(right)
		r.extend(right)
	}

	if !r.begins || !r.ends {
		const overhead = 48 // of a fragment beside its data
		s.starts[r.first], s.ends[r.last] = r, r
		r.onAbandon = func() { c.abandonRun(r) }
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

// extend appends the run that follows r.
func (r *fragmentRun) extend(next *fragmentRun) {
	r.tail.next = next.head
	r.tail = next.tail
	r.last = next.last
	r.ends = next.ends
	r.length += next.length
	r.pieces += next.pieces
}

// removeRun removes a run from the indexes and from the wait list.
func (c *capture) removeRun(r *fragmentRun) {
	delete(c.sctp.starts, r.first)
	delete(c.sctp.ends, r.last)
	c.waiting.remove(&r.waiter)
}

// abandonRun drops a run that will not be completed, and reports or counts it.
func (c *capture) abandonRun(r *fragmentRun) {
	c.removeRun(r)
	isWanted := c.wantsErrorsFor(&r.packet)
	switch {
	case !isWanted:
		c.Skipped.Add(&r.packet)
	case r.length > c.MaxSize:
		c.fail(r.packet.place(), "%w", c.tooLarge())
	default:
		c.fail(r.packet.place(), "this SCTP fragment's message is incomplete: the capture has only %d bytes of it here", r.length)
	}
}
