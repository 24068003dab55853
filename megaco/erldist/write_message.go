package erldist

import (
	"encoding/binary"
	"fmt"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// appendMessage appends the version byte and the term of m. at is rewritten for megaco_compressed, and
// copied for plain terms.
func appendMessage(b []byte, at slot, m *megaco.Message) []byte {
	kit.CheckMessage(m)
	if m.Version > versions {
		abortNoRecord(fmt.Sprint("version ", m.Version))
	}

	w := writer{b: append(b, tagVersion), version: m.Version - 1}
	f := w.envelope(at, m.Auth)
	if f.field[0] != constant {
		w.integer(uint32(m.Version))
	}
	w.address(f.field[1], &m.From, false)
	if m.Error != nil {
		w.error(f.field[2], altMessageError, m.Error)
		return w.b
	}

	list := w.record(f.field[2], altTransactions, single(0, len(m.Transactions))).field[0]
	w.list(list, len(m.Transactions))
	for _, t := range m.Transactions {
		w.transaction(list.items(), t)
	}
	w.endList(list)
	return w.b
}

// envelope writes a MegacoMessage up to the first field of the Message inside it, and returns the form
// of that Message.
func (w *writer) envelope(at slot, auth *megaco.Auth) *form {
	if auth == nil {
		if f := w.combinedRecords(at, recMegacoMessage, recMessage, 0); f != nil {
			return f
		}
	}
	f := w.record(at, recMegacoMessage, 0)
	if w.present(f.field[0], auth != nil) {
		w.record(f.field[0], recAuthenticationHeader, 0)
		w.string(string(binary.BigEndian.AppendUint32(nil, auth.SPI)))
		w.string(string(binary.BigEndian.AppendUint32(nil, auth.Sequence)))
		w.string(string(auth.Data))
	}
	return w.record(f.field[1], recMessage, 0)
}

// address writes an optional MID or, if portAlone is set, an optional ServiceChangeAddress.
func (w *writer) address(at slot, a *megaco.Address, portAlone bool) {
	if !w.present(at, a != nil) {
		return
	}
	kit.CheckAddress(a, portAlone)
	facts := missing(1, !a.Port.OK)
	var port slot // of the optional port, which is written last
	switch {
	case a.IP.Is4():
		octets := a.IP.As4()
		port = w.recordIn(at, altIP4Address, recIP4Address, facts).field[1]
		// This is w.string for four bytes, without converting them to a string.
		w.b = append(w.b, tagString, 0, byte(len(octets)), octets[0], octets[1], octets[2], octets[3])
	case a.IP.Is6():
		port = w.recordIn(at, altIP6Address, recIP6Address, facts).field[1]
		w.string(string(a.IP.AsSlice()))
	case a.Domain != "":
		port = w.recordIn(at, altDomainName, recDomainName, facts).field[1]
		w.word(a.Domain)
	case a.Device != "":
		w.choice(at, altDeviceName)
		w.word(a.Device)
		return
	case a.MTP != nil:
		w.choice(at, altMTPAddress)
		w.string(fmt.Sprintf("%X", []byte(a.MTP)))
		return
	default:
		port = w.choice(at, altPortNumber)
	}
	writeOptional(w, port, a.Port)
}

// error writes an optional ErrorDescriptor. It goes inside the alternative alt, unless that is nil.
func (w *writer) error(at slot, alt *symbol, e *megaco.Error) {
	if !w.present(at, e != nil) {
		return
	}
	f := w.recordIn(at, alt, recErrorDescriptor, missing(1, e.Text == ""))
	w.integer(uint32(e.Code))
	if w.present(f.field[1], e.Text != "") {
		w.string(e.Text)
	}
}

func (w *writer) transaction(at slot, t megaco.Transaction) {
	kit.CheckTransaction(t)
	switch t := t.(type) {
	case *megaco.Request:
		f := w.recordIn(at, altTransactionRequest, recTransactionRequest, 0)
		w.integer(t.ID)
		w.actions(f.field[1], t.Actions, false)
	case *megaco.Reply:
		w.reply(at, t)
	case *megaco.Pending:
		w.recordIn(at, altTransactionPending, recTransactionPending, 0)
		w.integer(t.ID)
	case *megaco.Ack:
		w.ackRanges(w.choice(at, altTransactionResponseAck), t.Ranges)
	case *megaco.SegmentReply:
		w.requireVersion(3, true, "segments")
		f := w.recordIn(at, altSegmentReply, recSegmentReply, 0)
		w.integer(t.ID)
		w.integer(uint32(t.Segment))
		w.null(f.field[2], t.LastSegment)
	}
}

// ackRanges writes a TransactionResponseAck, which is just a list of TransactionAck.
func (w *writer) ackRanges(at slot, list []megaco.AckRange) {
	w.list(at, len(list))
	for _, r := range list {
		f := w.record(at.items(), recTransactionAck, missing(1, !r.Last.OK))
		w.integer(r.First)
		writeOptional(w, f.field[1], r.Last)
	}
	w.endList(at)
}

func (w *writer) reply(at slot, t *megaco.Reply) {
	f := w.recordIn(at, altTransactionReply, recTransactionReply, missing(1, !t.AckRequired))
	w.integer(t.ID)
	w.null(f.field[1], t.AckRequired)
	if t.Error != nil {
		w.error(f.field[2], altTransactionError, t.Error)
	} else {
		list := w.record(f.field[2], altActionReplies, single(0, len(t.Actions))).field[0]
		w.actions(list, t.Actions, true)
	}
	w.requireVersion(3, t.Segment.OK, "segments")
	writeOptional(w, f.field[3], t.Segment)
	w.null(f.field[4], t.LastSegment)
}

// actions writes a list of ActionReply if reply is set, and otherwise a list of ActionRequest.
func (w *writer) actions(at slot, list []megaco.Action, reply bool) {
	w.list(at, len(list))
	for i := range list {
		kit.CheckAction(&list[i], reply)
		if reply {
			w.actionReply(at.items(), &list[i])
		} else {
			w.actionRequest(at.items(), &list[i])
		}
	}
	w.endList(at)
}

func (w *writer) actionRequest(at slot, a *megaco.Action) {
	f := w.record(at, recActionRequest, single(3, len(a.Commands)))
	w.integer(uint32(a.Context))
	if w.present(f.field[1], a.Properties != nil) {
		w.contextProperties(f.field[1], a.Properties)
	}
	if w.present(f.field[2], a.Audit != nil) {
		w.contextAudit(f.field[2], a.Audit)
	}
	w.list(f.field[3], len(a.Commands))
	for i := range a.Commands {
		w.command(f.field[3].items(), &a.Commands[i])
	}
	w.endList(f.field[3])
}

func (w *writer) actionReply(at slot, a *megaco.Action) {
	facts := missing(1, a.Error == nil) | missing(2, a.Properties == nil) | single(3, len(a.Commands))
	f := w.record(at, recActionReply, facts)
	w.integer(uint32(a.Context))
	w.error(f.field[1], nil, a.Error)
	if w.present(f.field[2], a.Properties != nil) {
		w.contextProperties(f.field[2], a.Properties)
	}
	w.list(f.field[3], len(a.Commands))
	for i := range a.Commands {
		w.commandReply(f.field[3].items(), &a.Commands[i])
	}
	w.endList(f.field[3])
}

// contextProperties writes a ContextRequest, which holds the properties of a context in requests and in replies.
func (w *writer) contextProperties(at slot, c *megaco.ContextProperties) {
	facts := missing(3, !c.IEPS.OK) | missing(4, len(c.Attributes) == 0) | missing(5, len(c.Contexts) == 0)
	f := w.record(at, recContextRequest, facts)
	writeOptional(w, f.field[0], c.Priority)
	w.optionalBool(f.field[1], c.Emergency)
	if w.present(f.field[2], len(c.Topology) > 0) {
		w.list(f.field[2], len(c.Topology))
		for i := range c.Topology {
			w.topology(f.field[2].items(), &c.Topology[i])
		}
		w.endList(f.field[2])
	}
	w.requireVersion(3, c.IEPS.OK || len(c.Attributes)+len(c.Contexts) > 0, "IEPSCall or ContextAttr")
	w.optionalBool(f.field[3], c.IEPS)
	if w.present(f.field[4], len(c.Attributes) > 0) {
		w.parameters(f.field[4], recPropertyParm, c.Attributes)
	}
	if w.present(f.field[5], len(c.Contexts) > 0) {
		w.contexts(c.Contexts)
	}
}

// topology writes a TopologyRequest, which is one triple. A flow of version 3 goes in an extra field at the end.
func (w *writer) topology(at slot, t *megaco.Topology) {
	flow := kit.Index(kit.Flows, t.Flow)
	extended := flow >= kit.ExtendedFlows
	f := w.record(at, recTopologyRequest, missing(4, !extended))
	w.termination(f.field[0], t.From)
	w.termination(f.field[1], t.To)
	w.atom(f.field[2], flowAtoms[min(flow, kit.ExtendedFlows-1)]) // oneway, for a flow of version 3
	w.requireVersion(2, t.Stream.OK, "a stream in a topology")
	writeOptional(w, f.field[3], t.Stream)
	w.requireVersion(3, extended, string(t.Flow))
	if w.present(f.field[4], extended) {
		w.atom(f.field[4], flowAtoms[flow])
	}
}
