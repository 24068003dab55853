package trace

import (
	"errors"
	"time"

	"github.com/busyhour/busyhour/internal/input"
)

// A Message is what a trace says of one. It is valid only during the call that it is given to.
type Message struct {
	Place input.Place
	Time  time.Time

	description
	NAS []NAS // each is before those that it carries

	route     *route
	showsFile bool // whether the trace has several

	connection  *connection // of its UE, or nil
	paged       *ue         // for a message that names a UE and has no connection
	transaction *connection // for a procedure that is about no UE
	formerly    int         // the number under which its UE was shown until now, or 0

	reset   []*connection // that it ends without being theirs
	dropped []*connection // that no later message can be for

	next *Message // in the queue of those that are held, or of those that are free
}

// A description is what a message says by itself.
type description struct {
	Carries  []string // the names of the messages within it, such as RRC's
	Cause    string   // as in "radioNetwork: user-inactivity"
	NodeName string   // that a node gives itself; it is text from the wire
	Problems []error  // the sender's faults that were read past
	Err      error    // the fault that could not be

	kind          *kind
	hidesRRC      bool // it carries RRC that PDCP has ciphered
	listsFailures bool // its Cause is that of a session or a bearer that failed
	session       id   // the least that it names
}

// clear empties m, and keeps the room for its NAS.
func (m *Message) clear() {
	*m = Message{NAS: m.NAS[:0]}
}

// now returns its time in nanoseconds since 1970.
func (m *Message) now() int64 { return m.Time.UnixNano() }

// ue returns its UE, as far as that is known by now, or nil.
func (m *Message) ue() *ue {
	if m.connection != nil {
		return m.connection.ue.actual()
	}
	return m.paged.actual()
}

var errMoreProblems = errors.New("more is amiss in this message, and is not listed")

// addProblem keeps only the first few, as many messages may be held at once.
func (m *description) addProblem(err error) {
	const most = 4
	switch {
	case len(m.Problems) < most:
		m.Problems = append(m.Problems, detached(err))
	case len(m.Problems) == most:
		m.Problems = append(m.Problems, errMoreProblems)
	}
}

// detached returns just the text of an error, which may be nil, so that it refers to no memory of its message.
func detached(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(err.Error())
}
