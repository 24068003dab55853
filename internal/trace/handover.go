package trace

import (
	"slices"
	"time"
)

// This file follows a UE that moves to a new connection, by a handover or a path switch.

// These bound how many prepared handovers are kept, and how long one waits for its target.
const (
	maxHandovers  = 1024
	handoverGrace = int64(5 * time.Second)
)

// A handover is one that has been prepared at the source, and whose target has not yet been seen.
type handover struct {
	source    *connection
	container uint64 // a hash of its transparent container
	began     int64
}

func (cs *connectionTable) noteHandover(h handover) {
	if len(cs.handovers) == maxHandovers {
		cs.handovers = cs.handovers[1:]
	}
	cs.handovers = append(cs.handovers, h)
}

// takeSource returns the connection that a moving UE had before message m, or nil. If it finds that by
// a prepared handover, it removes the handover from the list.
func (cs *connectionTable) takeSource(m *Message, f *facts) *connection {
	l := m.route.link
	if !m.kind.has(movesUE) {
		return nil
	}
	sameID := cs.atCore[coreKey{l.coreNode, f.ids[atCore]}]
	if !sameID.isOpen() {
		sameID = nil
	}
	if !m.kind.has(opensAtCore) {
		return sameID
	}

	// This is a Handover Request. The core may give the target a new id, but it relays the source's
	// container unchanged. Simulated UEs may all send the same container, and then the oldest is taken.
	isRecent := func(h handover) bool { return m.now()-h.began < handoverGrace }
	hasSameID := func(h handover) bool { return isRecent(h) && h.source == sameID }
	hasSameContainer := func(h handover) bool { return isRecent(h) && h.container == f.container }
	hasBoth := func(h handover) bool { return hasSameID(h) && hasSameContainer(h) }
	for _, matches := range []func(handover) bool{hasBoth, hasSameContainer, hasSameID} {
		if i := slices.IndexFunc(cs.handovers, matches); i >= 0 {
			source := cs.handovers[i].source
			cs.handovers = slices.Delete(cs.handovers, i, i+1)
			return source
		}
	}
	return nil
}

// returnToSource is called when c ends. If c is the target of a handover whose source is still open,
// the handover was cancelled and the UE has stayed. So the core's id belongs to the source again.
func (cs *connectionTable) returnToSource(c *connection) {
	source := c.source
	c.source = nil
	if !source.isOpen() {
		return
	}
	l, coreID := source.link, source.ids[atCore]
	if l.connections[atCore][coreID] == c {
		l.connections[atCore][coreID] = source
	}
	key := coreKey{l.coreNode, coreID}
	if cs.atCore[key] == c {
		cs.atCore[key] = source
	}
}
