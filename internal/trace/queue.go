package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/transcode"
)

// A UE often says who it is only when asked, a few messages after its first. So that those
// have its name too, a message is held while its connection is not settled, within these bounds.
const (
	mostHeld     = 1 << 15
	longestHold  = int64(10 * time.Second) // in the capture's time
	longestQuiet = 2 * time.Second         // of a live input
)

// mostWarnings bounds those about problems in messages. A careless sender has them in every one.
const mostWarnings = 100

// A queue has the messages that have been read and not yet shown.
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
	q.free, m.next = m.next, nil
	if q.length == 0 {
		q.first = m
	} else {
		q.last.next = m
	}
	q.last = m
	q.length++
	return m
}

// pop takes out the first message, for push to use again.
func (q *queue) pop() {
	m := q.first
	q.first = m.next
	q.length--
	m.clear()
	m.next, q.free = q.free, m
}

// mustWait reports whether the first message may yet learn its UE's name.
func (q *queue) mustWait() bool {
	c := q.first.connection
	return c != nil && !c.isSettled && q.length < mostHeld && q.last.now()-c.since < longestHold
}

// release shows the messages that need wait no longer, or else all.
func (t *tracer) release(all bool) {
	for t.queue.length > 0 && t.err == nil && (all || !t.queue.mustWait()) {
		m := t.queue.first
		if m.connection != nil {
			m.connection.isSettled = true // it has had its time
		}
		t.show(m)
		t.queue.pop()
	}
}

func (t *tracer) show(m *Message) {
	u := m.ue()
	if u != nil && u.name == "" && u.number == 0 {
		t.numbered++
		u.number = t.numbered
		u.isSelected = t.UE != "" && u.String() == t.ues.wanted
	}
	if t.Procedures != nil {
		t.Procedures.abandon(m.dropped)
	}
	if t.UE != "" && !t.selects(m, u) {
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
		if t.problems <= mostWarnings {
			t.out.Warning(transcode.WarningAt(m.Place, problem))
		}
	}
	if m.Err != nil {
		t.badMessage(m)
	}
}

// selects reports whether m, whose UE is u, concerns the UE that the user chose.
func (t *tracer) selects(m *Message, u *ue) bool {
	if u == nil {
		return slices.ContainsFunc(m.reset, func(c *connection) bool { return c.ue.actual().isSelected })
	}
	const mostOthers = 3
	if !u.isSelected && len(t.others) < mostOthers && !slices.Contains(t.others, u.String()) {
		t.others = append(t.others, u.String())
	}
	if formerly := m.formerly; u.isSelected && formerly != 0 && numberPrefix+strconv.Itoa(formerly) != t.ues.wanted {
		const advice = "this UE is named only now; to see its earlier messages too, give --ue %s%d"
		t.out.Warning(transcode.WarningAt(m.Place, fmt.Errorf(advice, numberPrefix, formerly)))
	}
	return u.isSelected
}

func (t *tracer) noSuchUE() error {
	if len(t.others) == 0 {
		return fmt.Errorf("--ue: no message is of %q, or of any UE", t.UE)
	}
	return fmt.Errorf("--ue: no message is of %q; the first UEs are %s, and a trace without --ue shows all", t.UE, strings.Join(t.others, ", "))
}

// nameOf returns the name that a trace shows for a UE that the user names.
func nameOf(given string) string {
	name := strings.TrimSpace(given)
	if strings.HasPrefix(name, "nai-") {
		return name
	}
	name = strings.ToLower(name)
	// TS 29.503 has suci-0-MCC-MNC-routing-scheme-key-output, and scheme 0 conceals nothing.
	if parts := strings.Split(name, "-"); len(parts) == 8 && parts[0] == "suci" && parts[1] == "0" && parts[5] == "0" {
		return imsiPrefix + parts[2] + parts[3] + parts[7]
	}
	const shortestIMSI = 10 // in use; they have 14 or 15 digits
	switch {
	case name == "" || strings.Trim(name, "0123456789") != "":
		return name
	case len(name) < shortestIMSI && name[0] != '0':
		return numberPrefix + name
	}
	return imsiPrefix + name
}
