package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/transcode"
)

// A UE often gives its identity only when it is asked, a few messages after its first. So that
// those messages show its name too, they are held back until its identity is final. These
// constants bound that wait.
const (
	maxHeld             = 1 << 15                 // messages
	maxHold             = int64(10 * time.Second) // by the capture's timestamps
	defaultQuietTimeout = 2 * time.Second         // of silence on a live input
)

// maxWarnings bounds the warnings about problems in messages. A careless sender may have one in every message.
const maxWarnings = 100

// A queue holds the messages that have been read and not yet shown. It is a linked list, and reuses its nodes.
type queue struct {
	first, last *Message
	length      int
	free        *Message
}

// push adds an empty message at the end, and returns it.
func (q *queue) push() *Message {
	m := q.free
	if m == nil {
		m = new(Message)
	}
	q.free = m.next
	m.next = nil

	if q.length == 0 {
		q.first = m
	} else {
		q.last.next = m
	}
	q.last = m
	q.length++
	return m
}

// pop removes the first message, and keeps it for push to reuse.
func (q *queue) pop() {
	m := q.first
	q.first = m.next
	q.length--
	m.clear()
	m.next = q.free
	q.free = m
}

// mustWait reports whether the first message must be held, because its UE may still be named.
func (q *queue) mustWait() bool {
	c := q.first.connection
	return c != nil && !c.isIdentityFinal && q.length < maxHeld && q.last.now()-c.since < maxHold
}

// showReady shows the messages at the front of the queue that need wait no longer. If all is true, it
// shows every message.
func (t *tracer) showReady(all bool) {
	for t.queue.length > 0 && t.err == nil && (all || !t.queue.mustWait()) {
		m := t.queue.first
		if m.connection != nil {
			m.connection.isIdentityFinal = true // do not hold its later messages either
		}
		t.show(m)
		t.queue.pop()
	}
}

// show passes a message to the output and to the procedures, unless --ue excludes it.
func (t *tracer) show(m *Message) {
	u := m.ue()
	// Number a UE only now, so that those which were named in time leave no gaps.
	if u != nil && u.name == "" && u.number == 0 {
		t.numbered++
		u.number = t.numbered
		u.isSelected = t.UE != "" && u.String() == t.ues.wanted
	}
	if t.Procedures != nil {
		t.Procedures.abandon(m.dropped)
	}
	if t.UE != "" && !t.isOfSelectedUE(m, u) {
		if m.Err != nil {
			t.badMessage(m) // it may have been this UE's
		}
		return
	}

	t.shown++
	if t.Procedures != nil {
		t.Procedures.add(m)
	}
	t.err = t.out.Message(m)
	for _, problem := range m.Problems {
		t.problems++
		if t.problems <= maxWarnings {
			t.out.Warning(transcode.WarningAt(m.Place, problem))
		}
	}
	if m.Err != nil {
		t.badMessage(m)
	}
}

// isOfSelectedUE reports whether a message concerns the UE of --ue. u is the message's UE, or nil. It
// also notes a few other UEs for [tracer.noSuchUE].
func (t *tracer) isOfSelectedUE(m *Message, u *ue) bool {
	if u == nil {
		// A reset has no UE of its own, but concerns each UE whose connection it ends.
		return slices.ContainsFunc(m.reset, func(c *connection) bool { return c.ue.resolve().isSelected })
	}
	const maxOthers = 3
	if !u.isSelected && len(t.others) < maxOthers && !slices.Contains(t.others, u.String()) {
		t.others = append(t.others, u.String())
	}

	previous := m.previousNumber
	if u.isSelected && previous != 0 && numberPrefix+strconv.Itoa(previous) != t.ues.wanted {
		const advice = "this UE is named only now; to see its earlier messages too, give --ue %s%d"
		t.out.Warning(transcode.WarningAt(m.Place, fmt.Errorf(advice, numberPrefix, previous)))
	}
	return u.isSelected
}

// noSuchUE returns the error for a --ue that selected nothing.
func (t *tracer) noSuchUE() error {
	if len(t.others) == 0 {
		return fmt.Errorf("--ue: no message is of %q, or of any UE", t.UE)
	}
	return fmt.Errorf("--ue: no message is of %q; the first UEs are %s, and a trace without --ue shows all",
		t.UE, strings.Join(t.others, ", "))
}

// canonicalName turns the value of --ue into the name that a trace shows for that UE.
func canonicalName(given string) string {
	name := strings.TrimSpace(given)
	if strings.HasPrefix(name, "nai-") {
		return name
	}
	name = strings.ToLower(name)

	// A SUCI is suci-0-MCC-MNC-routing-scheme-key-output (TS 29.503). With scheme 0, the output is the MSIN.
	if parts := strings.Split(name, "-"); len(parts) == 8 && parts[0] == "suci" && parts[1] == "0" && parts[5] == "0" {
		return imsiPrefix + parts[2] + parts[3] + parts[7]
	}

	// Digits alone are an IMSI, which has 14 or 15 in practice, or else the number of a UE.
	const minIMSIDigits = 10
	switch {
	case name == "" || strings.Trim(name, "0123456789") != "":
		return name
	case len(name) < minIMSIDigits && name[0] != '0':
		return numberPrefix + name
	}
	return imsiPrefix + name
}
