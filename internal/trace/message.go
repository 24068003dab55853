package trace

import (
	"errors"
	"time"

	"github.com/busyhour/busyhour/internal/input"
)

// A Message is one message of a trace. It is valid only during the call that receives it.
type Message struct {
	Place input.Place
	Time  time.Time

	description
	NAS []NAS // each message comes before those that it carries

	route     *route
	showsFile bool // the trace has several files

	connection     *connection // the connection of its UE, or nil
	paged          *ue         // the UE of a message that has no connection, such as Paging
	transaction    *connection // for a procedure that is about no UE
	previousNumber int         // the number under which its UE was shown until now, or 0

	reset   []*connection // the connections that it resets
	dropped []*connection // the connections that no later message can belong to

	next *Message // in the queue, or in its list of free messages
}

// A description is what a message says by itself, without its context.
type description struct {
	Carries  []string // the names of the messages inside it, such as those of RRC
	Cause    string   // such as "radioNetwork: user-inactivity"
	NodeName string   // the name that a node gives itself; it is untrusted text
	Problems []error  // the sender's mistakes that the decoder tolerated
	Err      error    // the error that stopped the decoder

	kind           *kind
	hasCipheredRRC bool // it carries RRC that PDCP has ciphered
	listsFailures  bool // its Cause is that of a session or a bearer that failed
	session        id   // the lowest session or bearer id in it
}

// clear empties m, but keeps the memory of its NAS slice.
func (m *Message) clear() {
	*m = Message{NAS: m.NAS[:0]}
}

// now returns the message's time in nanoseconds since 1970.
func (m *Message) now() int64 { return m.Time.UnixNano() }

// ue returns the message's UE, as far as that is known by now, or nil.
func (m *Message) ue() *ue {
	if m.connection != nil {
		return m.connection.ue.resolve()
	}
	return m.paged.resolve()
}

var errMoreProblems = errors.New("more is amiss in this message, and is not listed")

// addProblem notes a problem. It keeps only the first few, because many messages may be held at once.
func (m *description) addProblem(err error) {
	const maxProblems = 4
	switch {
	case len(m.Problems) < maxProblems:
		m.Problems = append(m.Problems, copyError(err))
	case len(m.Problems) == maxProblems:
		m.Problems = append(m.Problems, errMoreProblems)
	}
}

// copyError returns an error that has only the text of err, and so does not refer to the decoder's
// memory. It returns nil for nil.
func copyError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(err.Error())
}
