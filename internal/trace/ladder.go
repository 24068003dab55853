package trace

import (
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

const (
	mostLadders = 6

	// A ladder has at most so many messages up to its failure, and so many after it.
	mostRungsBefore = 30
	mostRungsAfter  = 10

	// A failure is drawn from this many of the latest messages. To keep some
	// for each UE instead would take many times the memory.
	recentRungs = 1 << 17

	// Each search of those takes a millisecond, and a capture may have a million failures.
	mostSearches = 200
)

// A rung is a message of a UE, as a ladder shows it.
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
	marks      []mark // of this failure, and of others among its messages

	rungs   []rung
	after   int // how many of them follow the failure
	omitted int // before them
}

// A mark tells a message among those of a ladder.
type mark struct {
	frame int
	time  int64
}

// ladders keeps the messages of the first few UEs that fail.
type ladders struct {
	recent   []rung // a ring
	next     int    // where in it the next goes
	drawn    []*ladder
	searches int
	text     []byte
}

func (ls *ladders) add(m *Message) {
	ls.addFor(m.connection, m)
	for _, c := range m.reset {
		ls.addFor(c, m)
	}
}

func (ls *ladders) addFor(c *connection, m *Message) {
	if c == nil {
		return
	}
	ls.text = m.appendContents(ls.text[:0])
	const longestText = 300
	r := rung{c, m.route, m.kind, m.Place.Frame, m.now(), string(ls.text[:min(len(ls.text), longestText)])}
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

// start makes a ladder for a failure on a connection, if it is among the first few that differ.
func (ls *ladders) start(c *connection, procedure *tally, cause string, frame int, when int64) {
	u := c.ue.actual()
	if u == nil {
		return
	}
	for _, l := range ls.drawn {
		if l.connection == c && len(l.marks) <= mostRungsAfter {
			l.marks = append(l.marks, mark{frame, when})
		}
		if l.connection == c || l.connection.ue.actual() == u && l.procedure.name == procedure.name && l.cause == cause {
			return
		}
	}
	isTooOld := len(ls.recent) == recentRungs && when < ls.recent[ls.next].time
	if len(ls.drawn) == mostLadders || ls.searches == mostSearches || isTooOld {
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

// fill takes the messages of the ladder's connection, and those that its UE had
// meanwhile on others, as on F1 beside NG, or at the target of a handover.
func (l *ladder) fill(parts ...[]rung) {
	u := l.connection.ue.actual()
	for _, part := range parts {
		for _, r := range part {
			isBeside := len(l.rungs) > 0 && r.time <= l.time && r.connection.link != l.connection.link && r.connection.ue.actual() == u
			if r.connection == l.connection || isBeside {
				l.add(r)
			}
		}
	}
}

func (l *ladder) add(r rung) {
	if r.time > l.time {
		l.after++
	}
	switch {
	case l.after > mostRungsAfter:
		return
	case l.after == 0 && len(l.rungs) >= mostRungsBefore:
		l.rungs = slices.Delete(l.rungs, 0, 1)
		l.omitted++
	}
	l.rungs = append(l.rungs, r)
}

// stored returns the ladder as a result holds it.
func (l *ladder) stored() measure.Ladder {
	stored := measure.Ladder{UE: l.connection.ue.actual().String(), Cause: l.cause, Before: l.omitted, After: max(l.after-mostRungsAfter, 0)}
	column := func(node string) int {
		if !slices.Contains(stored.Nodes, node) {
			stored.Nodes = append(stored.Nodes, node)
		}
		return slices.Index(stored.Nodes, node)
	}
	for _, r := range l.rungs {
		from, to := r.route.onFirstPath().nodes(r.kind)
		if !r.route.isFromRAN(r.kind) {
			column(to) // the RAN stands to the left
		}
		stored.Steps = append(stored.Steps, measure.LadderStep{
			Frame: r.frame, Time: time.Unix(0, r.time).UTC(), From: column(from), To: column(to), Text: r.text,
			Failed: slices.Contains(l.marks, mark{r.frame, r.time}),
		})
	}
	return stored
}

// onFirstPath returns the route as if it were on its link's first path, so that a node with several addresses is one.
func (r *route) onFirstPath() *route {
	return &route{src: r.link.ends[r.from], dst: r.link.ends[1-r.from], link: r.link, from: r.from}
}
