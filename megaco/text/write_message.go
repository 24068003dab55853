package text

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// message writes a megacoMessage.
func (w *writer) message(m *megaco.Message) {
	kit.CheckMessage(m)
	if a := m.Auth; a != nil {
		w.keyword(kwAuthentication)
		w.equals()
		w.b = fmt.Appendf(w.b, "0x%08X:0x%08X:0x%X\n", a.SPI, a.Sequence, []byte(a.Data))
	}
	w.styled("MEGACO/", "!/")
	w.number(uint32(m.Version))
	w.char(' ')
	w.address(&m.From, false)
	w.char('\n')

	w.first = true
	switch {
	case m.Error != nil:
		w.error(m.Error)
	case len(m.Transactions) == 0:
		abortNoTextForm("a message without transactions")
	}
	for _, t := range m.Transactions {
		w.first = true // no comma comes between transactions
		w.transaction(t)
	}
}

// address writes an mId. If portAlone is set, the address may also be just a port, as in a
// serviceChangeAddress.
func (w *writer) address(a *megaco.Address, portAlone bool) {
	kit.CheckAddress(a, portAlone)
	switch {
	case a.IP.Is4():
		for i, octet := range a.IP.As4() {
			w.char("[..."[i]) // a bracket before the first octet, and a dot before each other one
			w.smallNumber(uint32(octet))
		}
		w.char(']')
	case a.IP.Is6():
		w.char('[')
		w.b = append(w.b, formatIPv6(a.IP)...)
		w.char(']')
	case a.Domain != "":
		w.char('<')
		w.word(a.Domain, "domain name")
		w.char('>')
	case portAlone && kit.IsDigits(a.Device):
		abortNoTextForm("a device name that would be read as a port")
	case a.Device != "":
		w.word(a.Device, "device name")
	case a.MTP != nil:
		w.styled("MTP { ", "MTP{")
		w.b = fmt.Appendf(w.b, "%X", []byte(a.MTP))
		w.styled(" } ", "}")
	default:
		w.number(uint32(a.Port.V))
		return
	}
	if a.Port.OK {
		w.char(':')
		w.number(uint32(a.Port.V))
	}
}

// formatIPv6 formats an IPv6 address in upper case. It writes an IPv4-mapped address in hex too, not with dots.
func formatIPv6(ip netip.Addr) string {
	if ip.Is4In6() {
		o := ip.As4()
		return fmt.Sprintf("::FFFF:%X:%X", int(o[0])<<8|int(o[1]), int(o[2])<<8|int(o[3]))
	}
	return strings.ToUpper(ip.String())
}

// transaction writes one item of a transactionList.
func (w *writer) transaction(t megaco.Transaction) {
	kit.CheckTransaction(t)
	switch t := t.(type) {
	case *megaco.Request:
		if len(t.Actions) == 0 {
			abortNoTextForm("a request without actions")
		}
		w.assign(kwTransaction)
		w.number(t.ID)
		w.open()
		w.actions(t.Actions, false)
		w.close()
	case *megaco.Reply:
		if len(t.Actions) == 0 && t.Error == nil {
			abortNoTextForm("a reply without actions or an error")
		}
		w.assign(kwReply)
		w.number(t.ID)
		if t.Segment.OK {
			w.segment(t.Segment.V, t.LastSegment)
		}
		w.open()
		w.flag(kwImmAckRequired, t.AckRequired)
		if t.Error != nil {
			w.error(t.Error)
		}
		w.actions(t.Actions, true)
		w.close()
	case *megaco.Pending:
		w.assign(kwPending)
		w.number(t.ID)
		w.open()
		w.close()
	case *megaco.Ack:
		w.ack(t)
	case *megaco.SegmentReply:
		w.assign(kwSegment)
		w.number(t.ID)
		w.segment(t.Segment, t.LastSegment)
	}
}

// ack writes a transactionResponseAck.
func (w *writer) ack(t *megaco.Ack) {
	if len(t.Ranges) == 0 {
		abortNoTextForm("an acknowledgement of nothing")
	}
	w.item(kwAck)
	w.open()
	if w.otp && w.version > 1 {
		w.depth = 0 // OTP indents only the first range
	}
	for _, r := range t.Ranges {
		w.next()
		w.number(r.First)
		if r.Last.OK {
			w.char('-')
			w.number(r.Last.V)
		}
	}
	w.depth = 1
	w.close()
}

// segment writes the number of a segment, and the mark of the last one.
func (w *writer) segment(number uint16, last bool) {
	w.char('/')
	w.number(uint32(number))
	if last {
		w.char('/')
		w.keyword(kwEnd)
	}
}

// error writes an errorDescriptor, which stays on one line in the pretty style.
func (w *writer) error(e *megaco.Error) {
	w.assign(kwError)
	w.number(uint32(e.Code))
	w.styled(" { ", "{")
	if e.Text != "" {
		w.quoted(e.Text)
	}
	w.styled(" } ", "}")
}

// actions writes each action as an actionRequest or an actionReply.
func (w *writer) actions(list []megaco.Action, reply bool) {
	for i := range list {
		a := &list[i]
		kit.CheckAction(a, reply)
		w.assign(kwContext)
		w.contextID(a.Context)
		if reply && a.Properties == nil && len(a.Commands) == 0 && a.Error == nil {
			continue
		}
		w.open()
		auditFirst := w.otp && w.version == 2 // OTP's order, which the grammar forbids
		if a.Audit != nil && auditFirst {
			w.contextAudit(a.Audit)
		}
		if a.Properties != nil {
			w.contextProperties(a.Properties)
		}
		if a.Audit != nil && !auditFirst {
			w.contextAudit(a.Audit)
		}
		for i := range a.Commands {
			w.command(&a.Commands[i], reply)
		}
		if a.Error != nil {
			w.error(a.Error)
		}
		w.close()
	}
}

// contextID writes a ContextID, which is a number or one of "-", "$" and "*".
func (w *writer) contextID(id megaco.ContextID) {
	switch id {
	case megaco.NullContext:
		w.char('-')
	case megaco.ChooseContext:
		w.char('$')
	case megaco.AllContexts:
		w.char('*')
	default:
		w.number(uint32(id))
	}
}

// contextProperties writes each contextProperty that c has.
func (w *writer) contextProperties(c *megaco.ContextProperties) {
	w.uint16(kwPriority, c.Priority)
	if c.Emergency.OK {
		off := keywordIf(w.otp && w.version == 2, kwEmergencyOffInOTP, kwEmergencyOff)
		w.item(keywordIf(c.Emergency.V, kwEmergency, off))
	}
	if len(c.Topology) > 0 {
		w.item(kwTopology)
		w.open()
		for i := range c.Topology {
			w.topology(&c.Topology[i])
		}
		w.close()
	}
	w.onOff(kwIEPS, c.IEPS)
	if len(c.Attributes) > 0 {
		w.contextAttributes(c.Attributes)
	}
	w.contextList(c.Contexts)
}

// contextList writes a contextAttrDescriptor that holds a ContextList, unless ids is empty.
func (w *writer) contextList(ids []megaco.ContextID) {
	if len(ids) == 0 {
		return
	}
	w.item(kwContextAttr)
	w.open()
	w.assign(kwContextList)
	w.open()
	for _, id := range ids {
		w.next()
		w.contextID(id)
	}
	w.close()
	w.close()
}

// contextAttributes writes a contextAttrDescriptor that holds properties.
func (w *writer) contextAttributes(list []megaco.Parameter) {
	w.item(kwContextAttr)
	w.open()
	w.depth--
	w.properties(list)
	w.depth++
	w.close()
}

// hangingIndent returns the extra indentation that OTP gives to the later lines of some items, before version 3.
func (w *writer) hangingIndent() int {
	if w.version < 3 {
		return 1
	}
	return 0
}

// topology writes a topologyTriple.
func (w *writer) topology(t *megaco.Topology) {
	w.next()
	w.termination(t.From)
	w.depth += w.hangingIndent()
	w.next()
	w.termination(t.To)

	// OTP writes the two flows of version 3 after "Oneway", not instead of it.
	extendsOneway := w.otp && kit.Index(kit.Flows, t.Flow) >= kit.ExtendedFlows
	w.next()
	if extendsOneway {
		w.keyword(kwOneway)
		w.next()
	}
	enum(w, kit.Flows, t.Flow)
	w.uint16(kwStream, t.Stream)
	w.depth -= w.hangingIndent()
}

func (w *writer) termination(id megaco.TerminationID) { w.word(string(id), "termination ID") }

// terminations writes each ID as the next item of the current list.
func (w *writer) terminations(list []megaco.TerminationID) {
	for _, id := range list {
		w.next()
		w.termination(id)
	}
}

// terminationsInBraces writes a terminationIDList.
func (w *writer) terminationsInBraces(list []megaco.TerminationID) {
	w.open()
	w.depth--
	w.terminations(list)
	w.depth++
	w.close()
}

// command writes a commandRequest or a commandReplys.
func (w *writer) command(c *megaco.Command, reply bool) {
	w.next()
	if c.Optional {
		w.b = append(w.b, "O-"...)
	}
	if c.WildcardReply {
		w.b = append(w.b, "W-"...)
	}
	enum(w, kit.Verbs, c.Verb)
	w.equals()
	switch {
	case c.WholeContext:
		w.keyword(kwContext)
		if len(c.Terminations) > 0 {
			w.terminationsInBraces(c.Terminations)
		}
	case len(c.Terminations) == 1:
		w.termination(c.Terminations[0])
	default:
		w.openWith('[')
		w.terminations(c.Terminations)
		w.closeWith(']')
	}

	descriptors := c.Descriptors
	if len(descriptors) == 0 && !reply && isAudit(c.Verb) && !w.otp {
		descriptors = megaco.Descriptors{&megaco.Audit{}} // which the grammar requires
	}

	// The braces are left out if no descriptor writes anything. An empty Audit in a reply does not.
	opened := false
	for _, d := range descriptors {
		if a, ok := d.(*megaco.Audit); ok && reply && len(a.Whole)+len(a.Parts) == 0 {
			continue
		}
		if !opened {
			w.open()
			opened = true
		}
		w.descriptor(d, reply)
	}
	if opened {
		w.close()
	}
}
