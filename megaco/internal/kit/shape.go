package kit

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/busyhour/busyhour/megaco"
)

// The model is looser than the protocol, so that it has one type where the
// grammar has several. These checks refuse what an encoder would otherwise drop.

// CheckMessage aborts unless the outermost fields of m fit together.
func CheckMessage(m *megaco.Message) {
	switch {
	case m.Version < 1 || m.Version > 99:
		Abortf("the message has version %d; set Version to 1, 2 or 3", m.Version)
	case m.Error != nil && len(m.Transactions) > 0:
		Abortf("a message has transactions or an error, not both")
	case m.Auth != nil && (len(m.Auth.Data) < 12 || len(m.Auth.Data) > 32):
		Abortf("authentication data has 12 to 32 octets, not %d", len(m.Auth.Data))
	}
}

// CheckAddress aborts unless a is of one form, which may be a port alone if portAlone.
func CheckAddress(a *megaco.Address, portAlone bool) {
	if a.IP.Is4() && a.Domain == "" && a.Device == "" && a.MTP == nil {
		return
	}
	forms := Count(a.IP.IsValid(), a.Domain != "", a.Device != "", a.MTP != nil)
	switch {
	case forms > 1, forms == 0 && (!portAlone || !a.Port.OK):
		Abortf("an address needs one of IP, Domain, Device and MTP, and has %d", forms)
	case a.Port.OK && (a.Device != "" || a.MTP != nil):
		Abortf("a device name or MTP address cannot have a port")
	case a.MTP != nil && (len(a.MTP) < 2 || len(a.MTP) > 4):
		Abortf("an MTP address has 2 to 4 octets, not %d", len(a.MTP))
	case a.IP.Zone() != "":
		Abortf("the address %s cannot have a zone", a.IP)
	}
}

// CheckTransaction aborts if t is nil, or a reply whose fields do not fit together.
func CheckTransaction(t megaco.Transaction) {
	if request, ok := t.(*megaco.Request); ok && request != nil {
		return
	}
	r, _ := t.(*megaco.Reply)
	switch {
	case r == nil && isNil(t):
		Abortf("a transaction is nil")
	case r == nil:
	case r.Error != nil && len(r.Actions) > 0:
		Abortf("reply %d has actions and an error; put the error in an action", r.ID)
	case r.LastSegment && !r.Segment.OK:
		Abortf("reply %d is the last segment, but has no segment number", r.ID)
	}
}

// CheckAction aborts unless a, and each of its commands, suits a request or a reply.
func CheckAction(a *megaco.Action, reply bool) {
	switch {
	case reply && a.Audit != nil:
		Abortf("a reply cannot audit a context")
	case !reply && a.Error != nil:
		Abortf("an action of a request cannot have an error")
	}
	for i := range a.Commands {
		if fault := CommandFault(&a.Commands[i], reply); fault != "" {
			Abortf("%s", fault)
		}
	}
}

// CommandFault says what is wrong with the shape of c, or returns "".
func CommandFault(c *megaco.Command, reply bool) string {
	audit := c.Verb == megaco.AuditValue || c.Verb == megaco.AuditCapability
	switch {
	case reply && (c.Optional || c.WildcardReply):
		return "only a request can be optional or ask for a wildcard reply"
	case c.WholeContext && (!reply || !audit):
		return "only the reply to an audit can be about a whole context"
	case c.WholeContext && len(c.Descriptors) > 0:
		if len(c.Descriptors) > 1 || len(c.Terminations) > 0 || megaco.Find[*megaco.Error](c.Descriptors) == nil {
			return "the audit of a whole context gives terminations, or else one error"
		}
		return ""
	case len(c.Terminations) == 0:
		return fmt.Sprintf("%s needs a termination", c.Verb)
	}

	several := c.Verb == megaco.Add || c.Verb == megaco.Move || c.Verb == megaco.Modify ||
		reply && (audit || c.Verb == megaco.Subtract)
	for i, d := range c.Descriptors {
		var fits bool
		switch d := d.(type) {
		case *megaco.Services:
			fits = d != nil && c.Verb == megaco.ServiceChange && i == 0
		case *megaco.Error:
			fits = d != nil && (reply && (several || i == 0) || !reply && c.Verb == megaco.Notify && i == 1)
		case *megaco.ObservedEvents:
			fits = d != nil && (reply && several || !reply && c.Verb == megaco.Notify && i == 0)
		case *megaco.Audit:
			fits = d != nil && (several || !reply && i == 0 && (audit || c.Verb == megaco.Subtract))
		case *megaco.Packages:
			fits = d != nil && reply && several
		case *megaco.Media:
			fits = d != nil && several
		default:
			fits = several && !isNil(d)
		}
		if !fits {
			return misplaced(c, i, reply)
		}
	}
	switch {
	case !reply && len(c.Descriptors) == 0 && c.Verb == megaco.Notify:
		return "a Notify request needs ObservedEvents"
	case !reply && len(c.Descriptors) == 0 && c.Verb == megaco.ServiceChange:
		return "a ServiceChange request needs Services"
	case reply && c.Verb == megaco.ServiceChange:
		if s := megaco.Find[*megaco.Services](c.Descriptors); s != nil && Count(s.Method != "", s.Reason != "",
			s.Delay.OK, s.Info != nil, s.Incomplete, len(s.Extensions) > 0, s.NonStandard != nil) > 0 {
			return "the Services of a reply can only have an address, a version, a profile, a controller and a time"
		}
	}
	return ""
}

func isNil(pointer any) bool { return pointer == nil || reflect.ValueOf(pointer).IsNil() }

func misplaced(c *megaco.Command, i int, reply bool) string {
	Index(Verbs, c.Verb) // a misspelt one is the likelier fault
	side, kind := "request", strings.TrimPrefix(fmt.Sprintf("%T", c.Descriptors[i]), "*megaco.")
	if reply {
		side = "reply"
	}
	if isNil(c.Descriptors[i]) {
		kind = "nil"
	}
	return fmt.Sprintf("the %s %s cannot have %s as its descriptor %d", c.Verb, side, kind, i+1)
}

// CheckEvent aborts unless the fields of e fit together. Depth counts the events that embed it.
func CheckEvent(e *megaco.Event, depth int) {
	switch {
	case depth > megaco.DefaultMaxDepth<<8: // far past any decoder's limit, so a cycle
		Abortf("the event %s embeds itself", e.Name)
	case depth > 0 && e.Embed != nil && e.Embed.Events != nil:
		Abortf("the embedded event %s can embed signals, but not events", e.Name)
	case e.Regulated != nil && e.Notify != megaco.NotifyRegulated:
		Abortf("the event %s has Regulated, so its Notify must be NotifyRegulated", e.Name)
	case e.DigitMap != nil && e.DigitMap.Name != "" && e.DigitMap.Body != "":
		Abortf("the event %s can name a digit map or give one, not both", e.Name)
	}
}

// Reacts reports whether e asks for more than a report.
func Reacts(e *megaco.Event) bool {
	return e.KeepActive || e.DigitMap != nil || e.Embed != nil || e.Notify != "" || e.ResetEvents
}

// CheckOccurrence aborts if o has a time, and is not in a place that is timed.
func CheckOccurrence(o *megaco.Occurrence, timed bool) {
	if o.Time != "" && !timed {
		Abortf("the event %s is to be buffered, so it cannot have a time", o.Name)
	}
}

// CheckDigitMap aborts if d has timers without a body.
func CheckDigitMap(d *megaco.DigitMap) {
	if d.Body == "" && (d.Start.OK || d.Short.OK || d.Long.OK || d.Duration.OK) {
		Abortf("the digit map %q has timers but no body", d.Name)
	}
}

// CheckSignal aborts unless s is a signal, or else a list and not inList.
func CheckSignal(s *megaco.Signal, inList bool) {
	if s.List != nil && (inList || s.Name != "") {
		Abortf("the signal list %d cannot have a name, or be in a list", s.List.ID)
	}
}

// CheckPart aborts unless p asks for one thing.
func CheckPart(p *megaco.AuditPart) {
	n := Count(p.Media != nil, p.Events != nil, p.EventBuffer != nil, p.Signal != nil,
		p.DigitMap != "", p.Statistic != "", p.Package != nil)
	switch {
	case n != 1:
		Abortf("a part of an audit asks for one thing, not %d", n)
	case p.Events != nil && p.Events.Parameter != "":
		Abortf("only the audit of an event buffer can name a parameter")
	case p.EventBuffer != nil && (p.EventBuffer.RequestID.OK || p.EventBuffer.Stream.OK && p.EventBuffer.Parameter != ""):
		Abortf("the audit of an event buffer has a stream or a parameter, and no request ID")
	}
}

// Numbered returns the ID of one stream among several, and aborts if it has none.
func Numbered(id megaco.Opt[uint16]) uint16 {
	if !id.OK {
		Abortf("each of several streams needs an ID")
	}
	return id.V
}

// Count returns how many of the conditions hold.
func Count(conditions ...bool) (n int) {
	for _, c := range conditions {
		if c {
			n++
		}
	}
	return n
}

// Answers reports whether the Services of a reply say anything. Binary and
// Erlang's terms have empty ones where the model has none.
func Answers(s *megaco.Services) bool {
	return s.Address != nil || s.Version.OK || s.Profile != "" || s.Controller != nil || s.Time != ""
}

// CheckOutsideText aborts if an audit has what the grammar of version 3 allows, and its ASN.1 has no place for.
func CheckOutsideText(a *megaco.ContextAudit) {
	if len(a.SelectContexts) > 0 {
		Abortf("only text can hold a ContextAudit that selects by a ContextList")
	}
}
