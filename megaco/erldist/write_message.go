package erldist

import (
	"encoding/binary"
	"fmt"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func appendMessage(b []byte, at slot, m *megaco.Message) []byte {
	kit.CheckMessage(m)
	if m.Version > versions {
		noTerm(fmt.Sprint("version ", m.Version))
	}
	w := writer{b: append(b, tagVersion), version: m.Version - 1}
	f := w.envelope(at, m.Auth)
	if f.at[0] != constant {
		w.integer(uint32(m.Version))
	}
	w.address(f.at[1], &m.From, false)
	if m.Error != nil {
		w.error(f.at[2], altMessageError, m.Error)
		return w.b
	}
	list := w.record(f.at[2], altTransactions, single(0, len(m.Transactions))).at[0]
	w.list(list, len(m.Transactions))
	for _, t := range m.Transactions {
		w.transaction(list.items(), t)
	}
	w.end(list)
	return w.b
}

// envelope writes all that comes before the fields of the record Message.
func (w *writer) envelope(at slot, auth *megaco.Auth) *form {
	if auth == nil {
		if f := w.both(at, recMegacoMessage, recMessage, 0); f != nil {
			return f
		}
	}
	f := w.record(at, recMegacoMessage, 0)
	if w.present(f.at[0], auth != nil) {
		w.record(f.at[0], recAuthenticationHeader, 0)
		w.string(string(binary.BigEndian.AppendUint32(nil, auth.SPI)))
		w.string(string(binary.BigEndian.AppendUint32(nil, auth.Sequence)))
		w.string(string(auth.Data))
	}
	return w.record(f.at[1], recMessage, 0)
}

func (w *writer) address(at slot, a *megaco.Address, portAlone bool) {
	if !w.present(at, a != nil) {
		return
	}
	kit.CheckAddress(a, portAlone)
	is := missing(1, !a.Port.OK)
	var port slot
	switch {
	case a.IP.Is4():
		octets := a.IP.As4()
		port = w.recordIn(at, altIP4Address, recIP4Address, is).at[1]
		w.b = append(w.b, tagString, 0, byte(len(octets)), octets[0], octets[1], octets[2], octets[3])
	case a.IP.Is6():
		port = w.recordIn(at, altIP6Address, recIP6Address, is).at[1]
		w.string(string(a.IP.AsSlice()))
	case a.Domain != "":
		port = w.recordIn(at, altDomainName, recDomainName, is).at[1]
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
	optional(w, port, a.Port)
}

// error writes e within the alternative alt, unless that is nil.
func (w *writer) error(at slot, alt *symbol, e *megaco.Error) {
	if !w.present(at, e != nil) {
		return
	}
	f := w.recordIn(at, alt, recErrorDescriptor, missing(1, e.Text == ""))
	w.integer(uint32(e.Code))
	if w.present(f.at[1], e.Text != "") {
		w.string(e.Text)
	}
}

func (w *writer) transaction(at slot, t megaco.Transaction) {
	kit.CheckTransaction(t)
	switch t := t.(type) {
	case *megaco.Request:
		f := w.recordIn(at, altTransactionRequest, recTransactionRequest, 0)
		w.integer(t.ID)
		w.actions(f.at[1], t.Actions, false)
	case *megaco.Reply:
		w.reply(at, t)
	case *megaco.Pending:
		w.recordIn(at, altTransactionPending, recTransactionPending, 0)
		w.integer(t.ID)
	case *megaco.Ack:
		w.ackRanges(w.choice(at, altTransactionResponseAck), t.Ranges)
	case *megaco.SegmentReply:
		w.since(3, true, "segments")
		f := w.recordIn(at, altSegmentReply, recSegmentReply, 0)
		w.integer(t.ID)
		w.integer(uint32(t.Segment))
		w.null(f.at[2], t.LastSegment)
	}
}

func (w *writer) ackRanges(at slot, list []megaco.AckRange) {
	w.list(at, len(list))
	for _, r := range list {
		f := w.record(at.items(), recTransactionAck, missing(1, !r.Last.OK))
		w.integer(r.First)
		optional(w, f.at[1], r.Last)
	}
	w.end(at)
}

func (w *writer) reply(at slot, t *megaco.Reply) {
	f := w.recordIn(at, altTransactionReply, recTransactionReply, missing(1, !t.AckRequired))
	w.integer(t.ID)
	w.null(f.at[1], t.AckRequired)
	if t.Error != nil {
		w.error(f.at[2], altTransactionError, t.Error)
	} else {
		list := w.record(f.at[2], altActionReplies, single(0, len(t.Actions))).at[0]
		w.actions(list, t.Actions, true)
	}
	w.since(3, t.Segment.OK, "segments")
	optional(w, f.at[3], t.Segment)
	w.null(f.at[4], t.LastSegment)
}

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
	w.end(at)
}

func (w *writer) actionRequest(at slot, a *megaco.Action) {
	f := w.record(at, recActionRequest, single(3, len(a.Commands)))
	w.integer(uint32(a.Context))
	if w.present(f.at[1], a.Properties != nil) {
		w.contextProperties(f.at[1], a.Properties)
	}
	if w.present(f.at[2], a.Audit != nil) {
		w.contextAudit(f.at[2], a.Audit)
	}
	w.list(f.at[3], len(a.Commands))
	for i := range a.Commands {
		w.command(f.at[3].items(), &a.Commands[i])
	}
	w.end(f.at[3])
}

func (w *writer) actionReply(at slot, a *megaco.Action) {
	f := w.record(at, recActionReply, missing(1, a.Error == nil)|missing(2, a.Properties == nil)|single(3, len(a.Commands)))
	w.integer(uint32(a.Context))
	w.error(f.at[1], nil, a.Error)
	if w.present(f.at[2], a.Properties != nil) {
		w.contextProperties(f.at[2], a.Properties)
	}
	w.list(f.at[3], len(a.Commands))
	for i := range a.Commands {
		w.commandReply(f.at[3].items(), &a.Commands[i])
	}
	w.end(f.at[3])
}

func (w *writer) contextProperties(at slot, c *megaco.ContextProperties) {
	f := w.record(at, recContextRequest, missing(3, !c.IEPS.OK)|missing(4, len(c.Attributes) == 0)|missing(5, len(c.Contexts) == 0))
	optional(w, f.at[0], c.Priority)
	w.boolean(f.at[1], c.Emergency)
	if w.present(f.at[2], len(c.Topology) > 0) {
		w.list(f.at[2], len(c.Topology))
		for i := range c.Topology {
			w.topology(f.at[2].items(), &c.Topology[i])
		}
		w.end(f.at[2])
	}
	w.since(3, c.IEPS.OK || len(c.Attributes)+len(c.Contexts) > 0, "IEPSCall or ContextAttr")
	w.boolean(f.at[3], c.IEPS)
	if w.present(f.at[4], len(c.Attributes) > 0) {
		w.parameters(f.at[4], recPropertyParm, c.Attributes)
	}
	if w.present(f.at[5], len(c.Contexts) > 0) {
		w.contexts(c.Contexts)
	}
}

func (w *writer) topology(at slot, t *megaco.Topology) {
	flow := kit.Index(kit.Flows, t.Flow)
	extended := flow >= kit.ExtendedFlows
	f := w.record(at, recTopologyRequest, missing(4, !extended))
	w.termination(f.at[0], t.From)
	w.termination(f.at[1], t.To)
	w.atom(f.at[2], flowAtoms[min(flow, kit.ExtendedFlows-1)])
	w.since(2, t.Stream.OK, "a stream in a topology")
	optional(w, f.at[3], t.Stream)
	w.since(3, extended, string(t.Flow))
	if w.present(f.at[4], extended) {
		w.atom(f.at[4], flowAtoms[flow])
	}
}
