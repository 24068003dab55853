package trace

import (
	"cmp"
	"container/list"
	"maps"
	"slices"
	"time"
)

// An idKind is one of the ways in which the messages on a link name a connection.
type idKind int

const (
	atRAN         idKind = iota // the UE's id at the RAN node
	atCore                      // the UE's id at the core node
	ofTransaction               // for a procedure that is about no UE
	idKinds
)

// An id is a number from a message, plus one. So the zero value means that the message has none.
type id uint64

func idOf(n int64) id { return id(n) + 1 }

// A connection is one stay of a UE on one link, from its first message to its release.
//
// A transaction that is about no UE, such as an NG Setup, also gets a connection. That gives
// its requests a place to wait for their outcomes.
type connection struct {
	link     *link
	ids      [idKinds]id
	ue       *ue
	source   *connection   // the one that its UE came from, by a handover or a path switch
	serial   uint64        // orders connections by their start
	lruEntry *list.Element // in the table's open or closed list

	// since is when it began or, once it is closed, when it ended, in nanoseconds since 1970.
	since int64

	isClosed        bool
	isIdentityFinal bool // nothing more is likely to be learnt about who its UE is

	waiting []request // used only by Procedures
}

// A coreKey identifies a UE at a core node, across all the links of that node.
type coreKey struct {
	node uint64
	id   id
}

// A closed connection is kept for the messages that were already on their way. These
// constants bound how many are kept, and for how long one is matched.
const (
	maxClosed   = 4096
	closedGrace = int64(10 * time.Second)
)

// A connectionTable finds the connection of each message. The maps from ids to connections
// are in each link, since an id has a meaning only there.
//
// A connection is open, then closed, and at last dropped. Once it is dropped, no message can find it.
type connectionTable struct {
	open, closed list.List               // of *connection, the most recently used first
	atCore       map[coreKey]*connection // finds a UE that has moved to another link
	handovers    []handover              // the oldest first
	serial       uint64                  // of the last connection

	limit   int           // on open connections
	evicted int           // the open connections of UEs that were dropped to stay within a limit
	dropped []*connection // those that were dropped since the last message
}

// assign finds or begins the connection of a message, and then applies the message to it:
// it may give the connection new ids, or end it.
func (cs *connectionTable) assign(m *Message, f *facts) {
	// A reset without a list resets everything. But a broken one may only have lost its list.
	resetsAll := m.kind.has(resetsLink) && len(f.resetItems) == 0 && m.Err == nil
	switch {
	case resetsAll, m.kind.has(setsUpLink) && !f.retainsUEs:
		cs.resetAll(m)
	case m.kind.has(resetsLink):
		cs.resetSome(m, f.resetItems)
	}
	if f.ids[atRAN] == 0 && f.ids[atCore] == 0 {
		return // it is about no UE
	}

	c := cs.find(m, f.ids)
	if c == nil {
		c = cs.beginForUE(m, f)
	} else if !c.isClosed {
		cs.open.MoveToFront(c.lruEntry)
	}
	m.connection = c

	// An Error Indication may be about a wrong id, which must not replace the right one.
	mayHaveWrongIDs := m.kind.has(reportsError) && c.ue != nil
	if !c.isClosed && !mayHaveWrongIDs {
		cs.bind(c, atRAN, f.ids[atRAN], m)
		cs.bind(c, atCore, cmp.Or(f.newCoreID, f.ids[atCore]), m)
	}
	if m.kind.has(preparesHandover) {
		cs.noteHandover(handover{source: c, container: f.container, began: m.now()})
	}
	if m.kind.has(closesSource) && c.source != nil {
		cs.close(c.source, m.now())
	}
	if m.kind.has(closes) {
		cs.close(c, m.now())
	}
}

// beginForUE begins the connection of a message that belongs to no known one. If the UE has
// moved here from another connection, the new one takes over its identity.
func (cs *connectionTable) beginForUE(m *Message, f *facts) *connection {
	c := cs.begin(m.route.link, m.now())

	// If the capture began in mid-call, the UE will not be asked who it is.
	c.isIdentityFinal = !m.kind.has(opensAtRAN)

	source := cs.takeSource(m, f)
	if source != nil {
		c.ue = source.ue
		c.source = source
		c.isIdentityFinal = true
		source.source = nil // otherwise a UE that keeps moving would keep all its connections alive
	}
	return c
}

// find returns the connection that a message's ids name, or nil if the message begins a new one.
//
// Either id may be missing, new or reused, so the cases go from the surest match to the weakest.
func (cs *connectionTable) find(m *Message, ids [idKinds]id) *connection {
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
		return byCore // the target of a handover gives its own id for the first time
	case byCore != nil && byCore.has(ids) && m.kind.has(releases):
		return byCore // the RAN has reused its id before the core has released this UE
	case byRAN.isOpen():
		return byRAN // the core gives its id for the first time, or changes it
	case byCore.isOpen() && (isAnswer || m.kind.has(reportsError)):
		return byCore
	case m.kind.has(movesUE):
		return nil
	}

	// The message may be a late one for a connection that has just been closed.
	for _, late := range []*connection{byRAN, byCore} {
		if late != nil && late.has(ids) && m.now()-late.since < closedGrace {
			return late
		}
	}
	return nil
}

// connectionAt returns the link's connection that has the given id, or nil.
func (l *link) connectionAt(kind idKind, given id) *connection {
	if given == 0 {
		return nil
	}
	return l.connections[kind][given]
}

// isOpen may be called on a nil connection.
func (c *connection) isOpen() bool { return c != nil && !c.isClosed }

// has reports whether c has each of the UE's ids that are present in ids.
func (c *connection) has(ids [idKinds]id) bool {
	return (ids[atRAN] == 0 || ids[atRAN] == c.ids[atRAN]) && (ids[atCore] == 0 || ids[atCore] == c.ids[atCore])
}

// begin adds an open connection. If the table is full, it evicts the one that has been quiet for longest.
func (cs *connectionTable) begin(l *link, now int64) *connection {
	if cs.open.Len() >= cs.limit {
		cs.evict(cs.open.Back().Value.(*connection))
	}
	cs.serial++
	c := &connection{link: l, serial: cs.serial, since: now}
	c.lruEntry = cs.open.PushFront(c)
	return c
}

// transaction finds or begins the connection for a procedure that is about no UE.
func (cs *connectionTable) transaction(m *Message, number id) *connection {
	number = cmp.Or(number, ^id(0)) // some protocols have no number, and run one such procedure at a time
	l := m.route.link
	c := l.connectionAt(ofTransaction, number)
	if c == nil {
		c = cs.begin(l, m.now())
		cs.bind(c, ofTransaction, number, m)
	}
	cs.open.MoveToFront(c.lruEntry)
	return c
}

// bind gives c an id from message m, in place of its old one of that kind. It does nothing if the id is absent.
func (cs *connectionTable) bind(c *connection, kind idKind, given id, m *Message) {
	if given == 0 || given == c.ids[kind] {
		return
	}
	cs.unbind(c, kind)
	l := c.link
	if l.connections[kind] == nil {
		l.connections[kind] = map[id]*connection{}
	}

	// If the RAN reuses an id, its old connection has ended. That is not so for the core,
	// which may use one id for both sides of a handover within a RAN node.
	if former := l.connections[kind][given]; former != nil && kind == atRAN {
		cs.close(former, m.now())
	}
	c.ids[kind] = given
	l.connections[kind][given] = c
	if kind == atCore && l.knowsCore {
		cs.atCore[coreKey{l.coreNode, given}] = c
	}
}

// unbind removes c's id of one kind from the maps, unless another connection has that id by now.
func (cs *connectionTable) unbind(c *connection, kind idKind) {
	old := c.ids[kind]
	if old == 0 {
		return
	}
	if c.link.connections[kind][old] == c {
		delete(c.link.connections[kind], old)
	}
	key := coreKey{c.link.coreNode, old}
	if kind == atCore && cs.atCore[key] == c {
		delete(cs.atCore, key)
	}
}

// close ends a connection. Its ids stay bound, so that late messages still find it.
func (cs *connectionTable) close(c *connection, now int64) {
	if c.isClosed {
		return
	}
	cs.open.Remove(c.lruEntry)
	c.lruEntry = cs.closed.PushFront(c)
	c.isClosed = true
	c.isIdentityFinal = true
	c.since = now

	cs.returnToSource(c)
	if cs.closed.Len() > maxClosed {
		cs.drop(cs.closed.Back().Value.(*connection))
	}
}

// evict drops a connection that may still be in use, and counts it for the warning at the end.
func (cs *connectionTable) evict(c *connection) {
	if !c.isClosed && c.ids[ofTransaction] == 0 {
		cs.evicted++
	}
	cs.drop(c)
}

// drop removes a connection from the table.
func (cs *connectionTable) drop(c *connection) {
	for kind := range idKinds {
		cs.unbind(c, kind)
	}
	if c.isClosed {
		cs.closed.Remove(c.lruEntry)
	} else {
		cs.open.Remove(c.lruEntry)
	}
	c.isClosed = true
	c.isIdentityFinal = true
	c.lruEntry = nil
	cs.dropped = append(cs.dropped, c)
}

// dropAll drops every connection, the oldest first.
func (cs *connectionTable) dropAll() {
	for _, all := range []*list.List{&cs.closed, &cs.open} {
		for all.Len() > 0 {
			cs.drop(all.Back().Value.(*connection))
		}
	}
}

// connectionsWith returns the link's connections that have an id of the given kinds, the oldest first.
// The order makes the output repeatable.
func (l *link) connectionsWith(kinds ...idKind) []*connection {
	var all []*connection
	for _, kind := range kinds {
		all = slices.AppendSeq(all, maps.Values(l.connections[kind]))
	}
	slices.SortFunc(all, func(a, b *connection) int { return cmp.Compare(a.serial, b.serial) })
	return slices.Compact(all)
}

// evictLink evicts all the connections of a link that is being dropped.
func (cs *connectionTable) evictLink(l *link) {
	for _, c := range l.connectionsWith(atRAN, atCore, ofTransaction) {
		cs.evict(c)
	}
}

// resetAll closes the connections of all the UEs on a message's link.
func (cs *connectionTable) resetAll(m *Message) {
	l := m.route.link
	for _, c := range l.connectionsWith(atRAN, atCore) {
		cs.reset(c, m)
	}
	// Both nodes have forgotten these ids. Empty the maps, so that the next reset need not go through them.
	l.connections[atRAN], l.connections[atCore] = nil, nil
}

// resetSome closes the connections that a reset lists.
func (cs *connectionTable) resetSome(m *Message, items [][idKinds]id) {
	l := m.route.link
	for _, ids := range items {
		c := cmp.Or(l.connectionAt(atRAN, ids[atRAN]), l.connectionAt(atCore, ids[atCore]))
		cs.reset(c, m)
	}
}

func (cs *connectionTable) reset(c *connection, m *Message) {
	if c.isOpen() {
		m.reset = append(m.reset, c)
		cs.close(c, m.now())
	}
}
