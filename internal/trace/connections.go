package trace

import (
	"cmp"
	"container/list"
	"maps"
	"slices"
	"time"
)

// An idKind is one of the ways in which a link's messages name a connection.
type idKind int

const (
	atRAN idKind = iota
	atCore
	ofTransaction // for a procedure that is about no UE
	idKinds
)

// An id is one that a message may have. The zero value is none.
type id uint64

func idOf(n int64) id { return id(n) + 1 }

// A connection is one stay of a UE on one link, from its first message to its release.
// A transaction that is about no UE is one too, so that its requests have a place to wait.
type connection struct {
	link   *link
	ids    [idKinds]id
	ue     *ue
	source *connection // that its UE came from, by a handover or a path switch
	serial uint64      // which orders connections by their start
	place  *list.Element

	// Since is when it began or, once it is closed, when it ended. It is in nanoseconds since 1970.
	since int64

	isClosed  bool
	isSettled bool // nothing more is likely to be learnt about who its UE is

	waiting []request // only for Procedures
}

// A coreKey names a UE at a core node, on whichever of that node's links.
type coreKey struct {
	node uint64
	id   id
}

// A handover is one that has been prepared at the source, and not yet been asked of a target.
type handover struct {
	source    *connection
	container uint64 // a hash
	began     int64
}

const (
	// A closed connection is kept for messages that were on their way.
	mostClosed  = 4096
	closedGrace = int64(10 * time.Second)

	mostHandovers = 1024
	handoverGrace = int64(5 * time.Second)
)

// connections finds the connection of each message.
type connections struct {
	open, closed list.List // of *connection, the latest at the front
	atCore       map[coreKey]*connection
	handovers    []handover // the oldest first
	serial       uint64

	limit     int
	forgotten int           // open connections of UEs that were dropped for the limit
	dropped   []*connection // since the last message
}

// follow gives m its connection, and applies what m does to connections.
func (cs *connections) follow(m *Message, f *facts) {
	l := m.route.link
	switch {
	case m.kind.has(setsUpLink) && !f.retainsUEs, m.kind.has(resetsLink) && len(f.resetItems) == 0 && m.Err == nil:
		cs.resetAll(m)
	case m.kind.has(resetsLink):
		cs.resetSome(m, f.resetItems)
	}
	if f.ids[atRAN] == 0 && f.ids[atCore] == 0 {
		return
	}

	c := cs.find(m, f.ids)
	if c == nil {
		c = cs.begin(l, m.now())
		c.isSettled = !m.kind.has(opensAtRAN)
		if source := cs.sourceOf(m, f); source != nil {
			c.ue, c.source, c.isSettled = source.ue, source, true
			source.source = nil // or a UE that keeps moving would keep all its connections
		}
	} else if !c.isClosed {
		cs.open.MoveToFront(c.place)
	}
	m.connection = c

	mayHaveWrongIDs := m.kind.has(reportsError) && c.ue != nil
	if !c.isClosed && !mayHaveWrongIDs {
		cs.bind(c, atRAN, f.ids[atRAN], m)
		cs.bind(c, atCore, cmp.Or(f.newCoreID, f.ids[atCore]), m)
	}
	if m.kind.has(preparesHandover) {
		cs.noteHandover(handover{c, f.container, m.now()})
	}
	if m.kind.has(closesSource) && c.source != nil {
		cs.close(c.source, m.now())
	}
	if m.kind.has(closes) {
		cs.close(c, m.now())
	}
}

// find returns the connection that a message's ids name, or nil if it begins one.
func (cs *connections) find(m *Message, ids [idKinds]id) *connection {
	if m.kind.has(opensAtRAN | opensAtCore) {
		return nil
	}
	l := m.route.link
	byRAN := l.connectionAt(atRAN, ids[atRAN])
	if byRAN.isOpen() && byRAN.has(ids) {
		return byRAN // the usual case
	}
	byCore := l.connectionAt(atCore, ids[atCore])
	isAnswer := m.kind.outcome != initiating
	switch {
	case byCore.isOpen() && byCore.has(ids):
		return byCore
	case byCore.isOpen() && byCore.ids[atRAN] == 0 && (isAnswer || !byRAN.isOpen()):
		return byCore // the target of a handover gives its own id
	case byCore != nil && byCore.has(ids) && m.kind.has(releases):
		return byCore // the RAN has given the id to another UE, before the core has let go of this one
	case byRAN.isOpen():
		return byRAN // the core gives its id, or another
	case byCore.isOpen() && (isAnswer || m.kind.has(reportsError)):
		return byCore
	case m.kind.has(movesUE):
		return nil
	}
	for _, late := range []*connection{byRAN, byCore} {
		if late != nil && late.has(ids) && m.now()-late.since < closedGrace {
			return late
		}
	}
	return nil
}

// connectionAt returns the one that has an id, or nil.
func (l *link) connectionAt(kind idKind, given id) *connection {
	if given == 0 {
		return nil
	}
	return l.connections[kind][given]
}

func (c *connection) isOpen() bool { return c != nil && !c.isClosed }

// has reports whether c has each of the ids that are given.
func (c *connection) has(ids [idKinds]id) bool {
	return (ids[atRAN] == 0 || ids[atRAN] == c.ids[atRAN]) && (ids[atCore] == 0 || ids[atCore] == c.ids[atCore])
}

func (cs *connections) begin(l *link, now int64) *connection {
	if cs.open.Len() >= cs.limit {
		cs.forget(cs.open.Back().Value.(*connection))
	}
	cs.serial++
	c := &connection{link: l, serial: cs.serial, since: now}
	c.place = cs.open.PushFront(c)
	return c
}

// transaction returns the connection for a procedure that is about no UE.
func (cs *connections) transaction(m *Message, number id) *connection {
	number = cmp.Or(number, ^id(0)) // for the protocols that have one such procedure at a time
	l := m.route.link
	c := l.connectionAt(ofTransaction, number)
	if c == nil {
		c = cs.begin(l, m.now())
		cs.bind(c, ofTransaction, number, m)
	}
	cs.open.MoveToFront(c.place)
	return c
}

// bind gives c an id that m has for it, unless that is none.
func (cs *connections) bind(c *connection, kind idKind, given id, m *Message) {
	if given == 0 || given == c.ids[kind] {
		return
	}
	cs.unbind(c, kind)
	l := c.link
	if l.connections[kind] == nil {
		l.connections[kind] = map[id]*connection{}
	}
	// The core may use one id for both sides of a handover within a RAN node. The RAN never does.
	if former := l.connections[kind][given]; former != nil && kind == atRAN {
		cs.close(former, m.now())
	}
	c.ids[kind] = given
	l.connections[kind][given] = c
	if kind == atCore && l.knowsCore {
		cs.atCore[coreKey{l.coreNode, given}] = c
	}
}

func (cs *connections) unbind(c *connection, kind idKind) {
	old := c.ids[kind]
	if old == 0 {
		return
	}
	if c.link.connections[kind][old] == c {
		delete(c.link.connections[kind], old)
	}
	if key := (coreKey{c.link.coreNode, old}); kind == atCore && cs.atCore[key] == c {
		delete(cs.atCore, key)
	}
}

func (cs *connections) close(c *connection, now int64) {
	if c.isClosed {
		return
	}
	cs.open.Remove(c.place)
	c.place = cs.closed.PushFront(c)
	c.isClosed, c.isSettled, c.since = true, true, now
	cs.returnToSource(c)
	if cs.closed.Len() > mostClosed {
		cs.drop(cs.closed.Back().Value.(*connection))
	}
}

// returnToSource gives the core's id back to the source of a handover, if the
// target c has ended first. The handover was then cancelled, and the UE has stayed.
func (cs *connections) returnToSource(c *connection) {
	source := c.source
	c.source = nil
	if !source.isOpen() {
		return
	}
	l, coreID := source.link, source.ids[atCore]
	if l.connections[atCore][coreID] == c {
		l.connections[atCore][coreID] = source
	}
	if key := (coreKey{l.coreNode, coreID}); cs.atCore[key] == c {
		cs.atCore[key] = source
	}
}

// forget drops a connection that may still be in use.
func (cs *connections) forget(c *connection) {
	if !c.isClosed && c.ids[ofTransaction] == 0 {
		cs.forgotten++
	}
	cs.drop(c)
}

func (cs *connections) drop(c *connection) {
	for kind := range idKinds {
		cs.unbind(c, kind)
	}
	if c.isClosed {
		cs.closed.Remove(c.place)
	} else {
		cs.open.Remove(c.place)
	}
	c.isClosed, c.isSettled, c.place = true, true, nil
	cs.dropped = append(cs.dropped, c)
}

// dropAll drops every connection, the oldest first.
func (cs *connections) dropAll() {
	for _, all := range []*list.List{&cs.closed, &cs.open} {
		for all.Len() > 0 {
			cs.drop(all.Back().Value.(*connection))
		}
	}
}

// connectionsWith returns a link's connections that have those kinds of id, in the order in which they began.
func (l *link) connectionsWith(kinds ...idKind) []*connection {
	var all []*connection
	for _, kind := range kinds {
		all = slices.AppendSeq(all, maps.Values(l.connections[kind]))
	}
	slices.SortFunc(all, func(a, b *connection) int { return cmp.Compare(a.serial, b.serial) })
	return slices.Compact(all)
}

func (cs *connections) forgetLink(l *link) {
	for _, c := range l.connectionsWith(atRAN, atCore, ofTransaction) {
		cs.forget(c)
	}
}

func (cs *connections) resetAll(m *Message) {
	l := m.route.link
	for _, c := range l.connectionsWith(atRAN, atCore) {
		cs.reset(c, m)
	}
	// Both nodes have forgotten these ids, and the next reset must not go through them again.
	l.connections[atRAN], l.connections[atCore] = nil, nil
}

func (cs *connections) resetSome(m *Message, items [][idKinds]id) {
	l := m.route.link
	for _, ids := range items {
		cs.reset(cmp.Or(l.connectionAt(atRAN, ids[atRAN]), l.connectionAt(atCore, ids[atCore])), m)
	}
}

func (cs *connections) reset(c *connection, m *Message) {
	if c.isOpen() {
		m.reset = append(m.reset, c)
		cs.close(c, m.now())
	}
}

func (cs *connections) noteHandover(h handover) {
	if len(cs.handovers) == mostHandovers {
		cs.handovers = cs.handovers[1:]
	}
	cs.handovers = append(cs.handovers, h)
}

// sourceOf returns the connection that the UE of a new one had before it moved, or nil.
func (cs *connections) sourceOf(m *Message, f *facts) *connection {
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

	// The core may give the target a new id, but relays the source's container as it is.
	// Simulated UEs all send the same one, and then the oldest is taken to be next.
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
