package erldist

import (
	"encoding/binary"
	"fmt"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func appendMessage(b []byte, m *megaco.Message) []byte {
	if kit.CheckMessage(m); m.Version > 3 {
		noTerm(fmt.Sprint("version ", m.Version))
	}
	w := writer{b: append(b, tagVersion), version: m.Version}
	w.record("MegacoMessage", 2)
	if a := m.Auth; w.present(a != nil) {
		w.record("AuthenticationHeader", 3)
		w.string(string(binary.BigEndian.AppendUint32(nil, a.SPI)))
		w.string(string(binary.BigEndian.AppendUint32(nil, a.Sequence)))
		w.string(string(a.Data))
	}
	w.record("Message", 3)
	w.integer(uint32(m.Version))
	w.address(&m.From, false)
	if m.Error != nil {
		w.choice("messageError")
		w.error(m.Error)
		return w.b
	}
	w.choice("transactions")
	w.list(len(m.Transactions))
	for _, t := range m.Transactions {
		w.transaction(t)
	}
	w.end()
	return w.b
}

func (w *writer) address(a *megaco.Address, portAlone bool) {
	if !w.present(a != nil) {
		return
	}
	kit.CheckAddress(a, portAlone)
	switch {
	case a.IP.Is4():
		octets := a.IP.As4()
		w.choice("ip4Address")
		w.record("IP4Address", 2)
		w.string(string(octets[:]))
	case a.IP.Is6():
		w.choice("ip6Address")
		w.record("IP6Address", 2)
		w.string(string(a.IP.AsSlice()))
	case a.Domain != "":
		w.choice("domainName")
		w.record("DomainName", 2)
		w.word(a.Domain)
	case a.Device != "":
		w.choice("deviceName")
		w.word(a.Device)
		return
	case a.MTP != nil:
		w.choice("mtpAddress")
		w.string(fmt.Sprintf("%X", []byte(a.MTP)))
		return
	default:
		w.choice("portNumber")
	}
	optional(w, a.Port)
}

func (w *writer) error(e *megaco.Error) {
	if w.present(e != nil) {
		w.record("ErrorDescriptor", 2)
		w.integer(uint32(e.Code))
		if w.present(e.Text != "") {
			w.string(e.Text)
		}
	}
}

func (w *writer) transaction(t megaco.Transaction) {
	kit.CheckTransaction(t)
	switch t := t.(type) {
	case *megaco.Request:
		w.choice("transactionRequest")
		w.record("TransactionRequest", 2)
		w.integer(t.ID)
		w.actions(t.Actions, false)
	case *megaco.Reply:
		w.reply(t)
	case *megaco.Pending:
		w.choice("transactionPending")
		w.record("TransactionPending", 1)
		w.integer(t.ID)
	case *megaco.Ack:
		w.choice("transactionResponseAck")
		w.list(len(t.Ranges))
		for _, r := range t.Ranges {
			w.record("TransactionAck", 2)
			w.integer(r.First)
			optional(w, r.Last)
		}
		w.end()
	case *megaco.SegmentReply:
		w.since(3, true, "segments")
		w.choice("segmentReply")
		w.record("SegmentReply", 3)
		w.integer(t.ID)
		w.integer(uint32(t.Segment))
		w.null(t.LastSegment)
	}
}

func (w *writer) reply(t *megaco.Reply) {
	w.choice("transactionReply")
	w.grown("TransactionReply", 3, 3, 5)
	w.integer(t.ID)
	w.null(t.AckRequired)
	if t.Error != nil {
		w.choice("transactionError")
		w.error(t.Error)
	} else {
		w.choice("actionReplies")
		w.actions(t.Actions, true)
	}
	if w.since(3, t.Segment.OK, "segments") {
		optional(w, t.Segment)
		w.null(t.LastSegment)
	}
}

func (w *writer) actions(list []megaco.Action, reply bool) {
	w.list(len(list))
	for i := range list {
		a := &list[i]
		kit.CheckAction(a, reply)
		if reply {
			w.record("ActionReply", 4)
			w.integer(uint32(a.Context))
			w.error(a.Error)
			w.contextProperties(a.Properties)
		} else {
			w.record("ActionRequest", 4)
			w.integer(uint32(a.Context))
			w.contextProperties(a.Properties)
			w.contextAudit(a.Audit)
		}
		w.list(len(a.Commands))
		for j := range a.Commands {
			if reply {
				w.commandReply(&a.Commands[j])
			} else {
				w.command(&a.Commands[j])
			}
		}
		w.end()
	}
	w.end()
}

func (w *writer) contextProperties(c *megaco.ContextProperties) {
	if !w.present(c != nil) {
		return
	}
	w.grown("ContextRequest", 3, 3, 6)
	optional(w, c.Priority)
	w.boolean(c.Emergency)
	if w.present(len(c.Topology) > 0) {
		w.list(len(c.Topology))
		for i := range c.Topology {
			w.topology(&c.Topology[i])
		}
		w.end()
	}
	if w.since(3, c.IEPS.OK || len(c.Attributes)+len(c.Contexts) > 0, "IEPSCall or ContextAttr") {
		w.boolean(c.IEPS)
		if w.present(len(c.Attributes) > 0) {
			w.parameters("PropertyParm", c.Attributes)
		}
		if w.present(len(c.Contexts) > 0) {
			w.contexts(c.Contexts)
		}
	}
}

func (w *writer) topology(t *megaco.Topology) {
	w.grown("TopologyRequest", 3, 4, 5)
	w.termination(t.From)
	w.termination(t.To)
	flow := kit.Index(kit.Flows, t.Flow)
	w.atom(flowAtoms[min(flow, kit.ExtendedFlows-1)])
	if w.since(2, t.Stream.OK, "a stream in a topology") {
		optional(w, t.Stream)
	}
	if extended := flow >= kit.ExtendedFlows; w.since(3, extended, string(t.Flow)) && w.present(extended) {
		w.atom(flowAtoms[flow])
	}
}

func (w *writer) command(c *megaco.Command) {
	w.record("CommandRequest", 3)
	w.choice(requestAtoms[kit.Index(kit.Verbs, c.Verb)])
	switch c.Verb {
	case megaco.Subtract:
		w.record("SubtractRequest", 2)
		w.terminations(c.Terminations)
		w.audit(megaco.Find[*megaco.Audit](c.Descriptors))
	case megaco.AuditValue, megaco.AuditCapability:
		w.grown("AuditRequest", 2, 2, 3)
		w.termination(c.Terminations[0])
		if len(c.Descriptors) == 0 {
			w.audit(&megaco.Audit{})
		} else {
			w.audit(c.Descriptors[0].(*megaco.Audit))
		}
		if several := len(c.Terminations) > 1; w.since(3, several, "an audit of several terminations") && w.present(several) {
			w.terminations(c.Terminations)
		}
	case megaco.Notify:
		w.record("NotifyRequest", 3)
		w.terminations(c.Terminations)
		w.observedEvents(c.Descriptors[0].(*megaco.ObservedEvents))
		w.error(megaco.Find[*megaco.Error](c.Descriptors))
	case megaco.ServiceChange:
		w.record("ServiceChangeRequest", 2)
		w.terminations(c.Terminations)
		w.services(c.Descriptors[0].(*megaco.Services))
	default:
		w.record("AmmRequest", 2)
		w.terminations(c.Terminations)
		w.descriptors(c.Descriptors, "auditDescriptor")
	}
	w.null(c.Optional)
	w.null(c.WildcardReply)
}

func (w *writer) commandReply(c *megaco.Command) {
	w.choice(replyAtoms[kit.Index(kit.Verbs, c.Verb)])
	switch c.Verb {
	case megaco.AuditValue, megaco.AuditCapability:
		w.auditReply(c)
	case megaco.Notify:
		w.record("NotifyReply", 2)
		w.terminations(c.Terminations)
		w.error(megaco.Find[*megaco.Error](c.Descriptors))
	case megaco.ServiceChange:
		w.record("ServiceChangeReply", 2)
		w.terminations(c.Terminations)
		if e := megaco.Find[*megaco.Error](c.Descriptors); e != nil {
			w.descriptor(e, "")
		} else {
			w.servicesReply(megaco.Find[*megaco.Services](c.Descriptors))
		}
	default:
		w.record("AmmsReply", 2)
		w.terminations(c.Terminations)
		if w.present(len(c.Descriptors) > 0) {
			w.descriptors(c.Descriptors, "emptyDescriptors")
		}
	}
}

func (w *writer) auditReply(c *megaco.Command) {
	switch {
	case c.WholeContext && len(c.Terminations) == 0:
		w.choice("error")
		w.error(c.Descriptors[0].(*megaco.Error))
		return
	case c.WholeContext:
		w.choice("contextAuditResult")
		w.terminations(c.Terminations)
		return
	case len(c.Terminations) == 1:
		w.choice("auditResult")
		w.record("AuditResult", 2)
		w.termination(c.Terminations[0])
	default:
		w.since(3, true, "an audit of several terminations")
		w.choice("auditResultTermList")
		w.record("TermListAuditResult", 2)
		w.terminations(c.Terminations)
	}
	w.descriptors(c.Descriptors, "emptyDescriptors")
}
