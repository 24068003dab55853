package kit

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/busyhour/busyhour/megaco"
)

// The model allows more than the protocol does, because it has one type where the grammar has
// several. For example, one Command serves for every verb, in requests and in replies. These checks
// refuse the combinations that an encoder would otherwise drop without notice.

// Bounds that H.248.1 sets in both text and binary.
const (
	MaxTwoDigits = 99 // the largest version, and the largest timer of a digit map

	// The length of authentication data, in octets.
	MinAuthData = 12
	MaxAuthData = 32

	// The length of an MTP address, in octets.
	MinMTP = 2
	MaxMTP = 4
)

// CheckMessage aborts unless the outermost fields of m fit together.
func CheckMessage(m *megaco.Message) {
	switch {
	case m.Version < 1 || m.Version > MaxTwoDigits:
		Abortf("the message has version %d; set Version to 1, 2 or 3", m.Version)
	case m.Error != nil && len(m.Transactions) > 0:
		Abortf("a message has transactions or an error, not both")
	case m.Auth != nil && (len(m.Auth.Data) < MinAuthData || len(m.Auth.Data) > MaxAuthData):
		Abortf("authentication data has 12 to 32 octets, not %d", len(m.Auth.Data))
	}
}

// CheckAddress aborts unless a has exactly one form of address. If portAlone is set, a port without an
// address is allowed too.
func CheckAddress(a *megaco.Address, portAlone bool) {
	if a.IP.Is4() && a.Domain == "" && a.Device == "" && a.MTP == nil {
		return // the usual case
	}
	forms := CountTrue(a.IP.IsValid(), a.Domain != "", a.Device != "", a.MTP != nil)
	switch {
	case forms > 1, forms == 0 && (!portAlone || !a.Port.OK):
		Abortf("an address needs one of IP, Domain, Device and MTP, and has %d", forms)
	case a.Port.OK && (a.Device != "" || a.MTP != nil):
		Abortf("a device name or MTP address cannot have a port")
	case a.MTP != nil && (len(a.MTP) < MinMTP || len(a.MTP) > MaxMTP):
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
		if problem := CommandProblem(&a.Commands[i], reply); problem != "" {
			Abortf("%s", problem)
		}
	}
}

// CommandProblem returns what is wrong with the structure of c, or "" if nothing is. The rules are those
// in the table at [megaco.Command]. It does not abort for them, so that the text parser can add a line and a column.
func CommandProblem(c *megaco.Command, reply bool) string {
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

	// These commands take a list of descriptors in any order. The others have a fixed place for each.
	takesList := c.Verb == megaco.Add || c.Verb == megaco.Move || c.Verb == megaco.Modify ||
		reply && (audit || c.Verb == megaco.Subtract)
	for i, d := range c.Descriptors {
		var fits bool
		switch d := d.(type) {
		case *megaco.Services:
			fits = d != nil && c.Verb == megaco.ServiceChange && i == 0
		case *megaco.Error:
			fits = d != nil && (reply && (takesList || i == 0) || !reply && c.Verb == megaco.Notify && i == 1)
		case *megaco.ObservedEvents:
			fits = d != nil && (reply && takesList || !reply && c.Verb == megaco.Notify && i == 0)
		case *megaco.Audit:
			fits = d != nil && (takesList || !reply && i == 0 && (audit || c.Verb == megaco.Subtract))
		case *megaco.Packages:
			fits = d != nil && reply && takesList
		case *megaco.Media:
			fits = d != nil && takesList
		default:
			fits = takesList && !isNil(d)
		}
		if !fits {
			return describeMisplaced(c, i, reply)
		}
	}

	switch {
	case !reply && len(c.Descriptors) == 0 && c.Verb == megaco.Notify:
		return "a Notify request needs ObservedEvents"
	case !reply && len(c.Descriptors) == 0 && c.Verb == megaco.ServiceChange:
		return "a ServiceChange request needs Services"
	case reply && c.Verb == megaco.ServiceChange:
		if s := megaco.Find[*megaco.Services](c.Descriptors); s != nil && hasRequestParameters(s) {
			return "the Services of a reply can only have an address, a version, a profile, a controller and a time"
		}
	}
	return ""
}

// hasRequestParameters reports whether s has a parameter that only a request may have.
func hasRequestParameters(s *megaco.Services) bool {
	return s.Method != "" || s.Reason != "" || s.Delay.OK || s.Info != nil || s.Incomplete ||
		len(s.Extensions) > 0 || s.NonStandard != nil
}

// isNil reports whether an interface value is nil, or holds a nil pointer.
func isNil(pointer any) bool { return pointer == nil || reflect.ValueOf(pointer).IsNil() }

// describeMisplaced returns the message for a command whose descriptor i is not allowed there.
func describeMisplaced(c *megaco.Command, i int, reply bool) string {
	Index(Verbs, c.Verb) // aborts for a misspelt verb, which is then the real mistake
	side := "request"
	kind := strings.TrimPrefix(fmt.Sprintf("%T", c.Descriptors[i]), "*megaco.")
	if reply {
		side = "reply"
	}
	if isNil(c.Descriptors[i]) {
		kind = "nil"
	}
	return fmt.Sprintf("the %s %s cannot have %s as its descriptor %d", c.Verb, side, kind, i+1)
}

// CheckEvent aborts unless the fields of e fit together. depth is the number of events that e is embedded in.
func CheckEvent(e *megaco.Event, depth int) {
	// This is far deeper than a decoder allows by default, so it is taken as a cycle of pointers.
	const cycleDepth = megaco.DefaultMaxDepth << 8
	switch {
	case depth > cycleDepth:
		Abortf("the event %s embeds itself", e.Name)
	case depth > 0 && e.Embed != nil && e.Embed.Events != nil:
		Abortf("the embedded event %s can embed signals, but not events", e.Name)
	case e.Regulated != nil && e.Notify != megaco.NotifyRegulated:
		Abortf("the event %s has Regulated, so its Notify must be NotifyRegulated", e.Name)
	case e.DigitMap != nil && e.DigitMap.Name != "" && e.DigitMap.Body != "":
		Abortf("the event %s can name a digit map or give one, not both", e.Name)
	}
}

// HasReaction reports whether e asks the gateway to do more than report the event. These are the
// RequestedActions of the ASN.1.
func HasReaction(e *megaco.Event) bool {
	return e.KeepActive || e.DigitMap != nil || e.Embed != nil || e.Notify != "" || e.ResetEvents
}

// CheckOccurrence aborts if o has a time where none is allowed. timed is true for an observed event,
// and false for one in an EventBuffer.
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

// CheckSignal aborts if s is a signal list that also has a name, or that is inside another list.
func CheckSignal(s *megaco.Signal, inList bool) {
	if s.List != nil && (inList || s.Name != "") {
		Abortf("the signal list %d cannot have a name, or be in a list", s.List.ID)
	}
}

// CheckPart aborts unless exactly one field of p is set, and that field is valid.
func CheckPart(p *megaco.AuditPart) {
	n := CountTrue(p.Media != nil, p.Events != nil, p.EventBuffer != nil, p.Signal != nil,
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

// RequireStreamID returns the ID of one stream among several, and aborts if it has none.
func RequireStreamID(id megaco.Opt[uint16]) uint16 {
	if !id.OK {
		Abortf("each of several streams needs an ID")
	}
	return id.V
}

// CountTrue returns how many of the conditions hold.
func CountTrue(conditions ...bool) (n int) {
	for _, c := range conditions {
		if c {
			n++
		}
	}
	return n
}

// HasReplyParameters reports whether s has any of the parameters of a reply. Binary and Erlang terms use an empty
// Services where the model has no descriptor.
func HasReplyParameters(s *megaco.Services) bool {
	return s.Address != nil || s.Version.OK || s.Profile != "" || s.Controller != nil || s.Time != ""
}

// CheckNoContextList aborts if a selects by a ContextList. The text grammar of version 3 allows that,
// but its ASN.1 has no field for it.
func CheckNoContextList(a *megaco.ContextAudit) {
	if len(a.SelectContexts) > 0 {
		Abortf("only text can hold a ContextAudit that selects by a ContextList")
	}
}
