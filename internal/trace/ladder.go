package trace

import (
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A ladder diagram shows the messages of one UE around a failure. Each message is a rung.

const (
	maxLadders = 6

	// These bound the rungs of a ladder up to its failure, and after it.
	maxRungsBefore = 30
	maxRungsAfter  = 10

	// recentRungs is how many of the latest messages are kept. To keep a few
	// for each UE instead would take many times the memory.
	recentRungs = 1 << 17

	// maxSearches bounds the searches of those. Each takes a millisecond, and a capture may have a million failures.
	maxSearches = 200
)

// A rung is one message of a UE, with all that a ladder shows of it.
type rung struct {
	connection *connection
	route      *route
	kind       *kind
	frame      int
	time       int64
	text       string
}

// A ladder is the messages around one failure.
type ladder struct {
	connection *connection
	procedure  *tally
	cause      string
	time       int64
	marks      []mark // this failure, and any others among its rungs

	rungs   []rung
	after   int // the messages after the failure, including those that were left out
	omitted int // the messages that were left out at the start
}

// A mark identifies the rung at which a failure was found.
type mark struct {
	frame int
	time  int64
}

// A ladderRecorder keeps the most recent messages of all UEs, and makes ladders from them for the
// first few failures.
type ladderRecorder struct {
	recent   []rung // a ring buffer
	next     int    // the index of its oldest entry, once it is full
	drawn    []*ladder
	searches int
	text     []byte // a buffer
}

// add records a message for its own connection, and for each that it resets.
func (ls *ladderRecorder) add(m *Message) {
	ls.addFor(m.connection, m)
	for _, c := range m.reset {
		ls.addFor(c, m)
	}
}

// addFor records a message as a rung of connection c, which may be nil.
func (ls *ladderRecorder) addFor(c *connection, m *Message) {
	if c == nil {
		return
	}
	ls.text = m.appendContents(ls.text[:0])
	const maxText = 300
	text := string(ls.text[:min(len(ls.text), maxText)])
	r := rung{connection: c, route: m.route, kind: m.kind, frame: m.Place.Frame, time: m.now(), text: text}

	if len(ls.recent) < recentRungs {
		ls.recent = append(ls.recent, r)
	} else {
		ls.recent[ls.next] = r
		ls.next = (ls.next + 1) % recentRungs
	}
	for _, l := range ls.drawn {
		if l.connection == c {
			l.add(r)
		}
	}
}

// start makes a ladder for a failure on a connection, if it is among the first few that differ. If the
// connection has a ladder already, the failure is marked there.
func (ls *ladderRecorder) start(c *connection, procedure *tally, cause string, frame int, when int64) {
	u := c.ue.resolve()
	if u == nil {
		return
	}
	for _, l := range ls.drawn {
		if l.connection == c && len(l.marks) <= maxRungsAfter {
			l.marks = append(l.marks, mark{frame, when})
		}
		isSameFailure := l.connection.ue.resolve() == u && l.procedure.name == procedure.name && l.cause == cause
		if l.connection == c || isSameFailure {
			return
		}
	}

	isTooOld := len(ls.recent) == recentRungs && when < ls.recent[ls.next].time
	if len(ls.drawn) == maxLadders || ls.searches == maxSearches || isTooOld {
		return
	}
	ls.searches++

	l := &ladder{connection: c, procedure: procedure, cause: cause, time: when, marks: []mark{{frame, when}}}
	l.fill(ls.recent[ls.next:], ls.recent[:ls.next])
	if len(l.rungs) > 0 {
		ls.drawn = append(ls.drawn, l)
		procedure.ladders = append(procedure.ladders, l)
	}
}

// fill takes the rungs of the ladder's connection from the recent messages, the oldest first. It also
// takes those that its UE had meanwhile on other links, as on F1 beside NG, or at the target of a
// handover.
func (l *ladder) fill(parts ...[]rung) {
	u := l.connection.ue.resolve()
	for _, part := range parts {
		for _, r := range part {
			isMeanwhile := len(l.rungs) > 0 && r.time <= l.time
			isOnOtherLink := isMeanwhile && r.connection.link != l.connection.link && r.connection.ue.resolve() == u
			if r.connection == l.connection || isOnOtherLink {
				l.add(r)
			}
		}
	}
}

// add appends a rung, and keeps the ladder within its limits before and after the failure.
func (l *ladder) add(r rung) {
	if r.time > l.time {
		l.after++
	}
	switch {
	case l.after > maxRungsAfter:
		return
	case l.after == 0 && len(l.rungs) >= maxRungsBefore:
		l.rungs = slices.Delete(l.rungs, 0, 1)
		l.omitted++
	}
	l.rungs = append(l.rungs, r)
}

// stored converts the ladder to the form in which a result stores it.
func (l *ladder) stored() measure.Ladder {
	stored := measure.Ladder{
		UE:     l.connection.ue.resolve().String(),
		Cause:  l.cause,
		Before: l.omitted,
		After:  max(l.after-maxRungsAfter, 0),
	}

	// column returns the index of a node, and adds the node if it is new.
	column := func(node string) int {
		if !slices.Contains(stored.Nodes, node) {
			stored.Nodes = append(stored.Nodes, node)
		}
		return slices.Index(stored.Nodes, node)
	}
	for _, r := range l.rungs {
		from, to := r.route.onFirstPath().nodes(r.kind)
		if !r.route.isFromRAN(r.kind) {
			column(to) // add the RAN first, so that it is on the left
		}
		stored.Steps = append(stored.Steps, measure.LadderStep{
			Frame: r.frame, Time: time.Unix(0, r.time).UTC(), From: column(from), To: column(to), Text: r.text,
			Failed: slices.Contains(l.marks, mark{r.frame, r.time}),
		})
	}
	return stored
}

// onFirstPath returns the same direction on the link's first path. So a node with several addresses
// gets only one column.
func (r *route) onFirstPath() *route {
	return &route{src: r.link.ends[r.from], dst: r.link.ends[1-r.from], link: r.link, from: r.from}
}
