package binary

import (
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// An encoder maps the model to the generated types. What it builds is not needed once the bytes are
// written. So it takes the common types from slabs that it reuses, and usually allocates nothing.
//
// Each method is named after the type that it maps. The kit.Check functions run first, which makes the
// type assertions and the indexes after them safe.
type encoder struct {
	dictionary *Dictionary
	otp        bool // the dialect is OTP
	rule       Rule
	embedded   int // how many events enclose this place

	epoch  uint   // counts messages; a slab starts again from its beginning when this changes
	octets []byte // the octets of the message's values and termination IDs, one after another
	slabs
}

// begin prepares e for a new message. Everything that it built before becomes invalid.
func (e *encoder) begin(o Option, rule Rule) {
	e.dictionary = o.Dictionary
	e.otp = o.Dialect == OTP
	e.rule = rule
	e.embedded = 0
	e.epoch++
	e.octets = e.octets[:0]
}

// word returns an identifier as the dialect spells it: in lower case for OTP, and otherwise unchanged.
func (e *encoder) word(s string) string {
	if e.otp {
		return kit.Lower(s)
	}
	return s
}

// message maps a whole message into out, which must be empty.
func (e *encoder) message(m *megaco.Message, out *h248.Envelope) {
	kit.CheckMessage(m)
	if m.Auth != nil {
		out.Auth = &h248.Auth{Data: m.Auth.Data}
		binary.BigEndian.PutUint32(out.Auth.Spi[:], m.Auth.SPI)
		binary.BigEndian.PutUint32(out.Auth.Sequence[:], m.Auth.Sequence)
	}
	out.Message.Version = h248.Uint99(m.Version)
	out.Message.From = e.mid(&m.From)
	if m.Error != nil {
		out.Message.Body.Alt = (*h248.Body_Error)(e.error(m.Error))
		return
	}
	e.body = e.transactions.take(e.epoch, len(m.Transactions))
	for i, t := range m.Transactions {
		e.body[i].Alt = e.transaction(t)
	}
	out.Message.Body.Alt = &e.body
}

// error maps an Error descriptor. It returns nil for nil.
func (e *encoder) error(in *megaco.Error) *h248.Error {
	if in == nil {
		return nil
	}
	return e.errors.put(e.epoch, h248.Error{Code: h248.Uint16(in.Code), Text: asn1.Opt[string]{V: in.Text, OK: in.Text != ""}})
}

// mid maps an address to a message identifier.
func (e *encoder) mid(a *megaco.Address) h248.MID {
	kit.CheckAddress(a, false)
	port := toASN1[h248.Uint16](a.Port)
	switch {
	case a.IP.Is4():
		ip := e.ip4s.zero(e.epoch)
		ip.Address = a.IP.As4()
		ip.Port = port
		return h248.MID{Alt: ip}
	case a.IP.Is6():
		return h248.MID{Alt: &h248.MID_IP6{Address: a.IP.As16(), Port: port}}
	case a.Domain != "":
		return h248.MID{Alt: e.domains.put(e.epoch, h248.MID_Domain{Name: e.word(a.Domain), Port: port})}
	case a.Device != "":
		return h248.MID{Alt: e.devices.put(e.epoch, h248.MID_Device(e.word(a.Device)))}
	case e.otp && len(a.MTP) > 2:
		kit.Abortf("the dialect otp holds an MTP address of 2 octets, not %d; use the standard one", len(a.MTP))
	case e.otp:
		return h248.MID{Alt: new(h248.MID_MTP(strings.ToUpper(hex.EncodeToString(a.MTP))))}
	}
	return h248.MID{Alt: new(h248.MID_MTP(a.MTP))}
}

func (e *encoder) transaction(t megaco.Transaction) h248.Transaction_Alt_ {
	kit.CheckTransaction(t)
	switch t := t.(type) {
	case *megaco.Request:
		out := e.requests.zero(e.epoch)
		out.Id = h248.Uint32(t.ID)
		out.Actions = e.actionRequests.take(e.epoch, len(t.Actions))
		for i := range t.Actions {
			e.actionRequest(&t.Actions[i], &out.Actions[i])
		}
		return out
	case *megaco.Reply:
		return e.reply(t)
	case *megaco.Pending:
		return e.pendings.put(e.epoch, h248.Transaction_Pending{Id: h248.Uint32(t.ID)})
	case *megaco.Ack:
		out := e.ackRanges.take(e.epoch, len(t.Ranges))
		for i, r := range t.Ranges {
			out[i] = h248.AckRange{First: h248.Uint32(r.First), Last: toASN1[h248.Uint32](r.Last)}
		}
		return e.acks.put(e.epoch, out)
	case *megaco.SegmentReply:
		return e.segments.put(e.epoch, h248.Transaction_Segment{
			Id:      h248.Uint32(t.ID),
			Segment: h248.Uint16(t.Segment),
			Last:    nullIf(t.LastSegment),
		})
	}
	return nil // not reached: there is no other kind of transaction
}

// reply maps a TransactionReply. Its result is either actions or an error.
func (e *encoder) reply(t *megaco.Reply) *h248.Transaction_Reply {
	out := e.replies.zero(e.epoch)
	out.Id = h248.Uint32(t.ID)
	out.AckRequired = nullIf(t.AckRequired)
	out.Segment = toASN1[h248.Uint16](t.Segment)
	out.Last = nullIf(t.LastSegment)
	if t.Error != nil {
		out.Result.Alt = (*h248.Result_Error)(e.error(t.Error))
		return out
	}
	actions := e.results.zero(e.epoch)
	*actions = e.actionReplies.take(e.epoch, len(t.Actions))
	for i := range t.Actions {
		e.actionReply(&t.Actions[i], &(*actions)[i])
	}
	out.Result.Alt = actions
	return out
}

// actionRequest maps what a request asks of one context. It first checks the action and all its commands.
func (e *encoder) actionRequest(a *megaco.Action, out *h248.ActionRequest) {
	kit.CheckAction(a, false)
	out.Context = h248.Uint32(a.Context)
	if a.Properties != nil {
		out.Properties = e.contextProperties(a.Properties)
	}
	if a.Audit != nil {
		out.Audit = e.contextAudit(a.Audit)
	}
	out.Commands = e.commandRequests.take(e.epoch, len(a.Commands))
	for i := range a.Commands {
		c, request := &a.Commands[i], &out.Commands[i]
		request.Optional = nullIf(c.Optional)
		request.WildcardReply = nullIf(c.WildcardReply)
		request.Command.Alt = e.command(c)
	}
}

// actionReply maps what a reply says about one context. It first checks the action and all its commands.
func (e *encoder) actionReply(a *megaco.Action, out *h248.ActionReply) {
	kit.CheckAction(a, true)
	out.Context = h248.Uint32(a.Context)
	if a.Properties != nil {
		out.Properties = e.contextProperties(a.Properties)
	}
	out.Error = e.error(a.Error)
	out.Commands = e.commandReplies.take(e.epoch, len(a.Commands))
	for i := range a.Commands {
		out.Commands[i].Alt = e.commandReply(&a.Commands[i])
	}
}

// contextProperties maps the properties of a context, in a request or in a reply.
func (e *encoder) contextProperties(c *megaco.ContextProperties) *h248.ContextProperties {
	out := e.contexts.zero(e.epoch)
	out.Priority = toASN1[h248.Uint4](c.Priority)
	out.Emergency = asn1.Opt[bool](c.Emergency)
	out.Ieps = asn1.Opt[bool](c.IEPS)
	out.Attributes = e.properties(c.Attributes)
	out.Topology = e.topologies.take(e.epoch, len(c.Topology))
	for i := range c.Topology {
		e.topology(&c.Topology[i], &out.Topology[i])
	}
	for _, id := range c.Contexts {
		out.Contexts = append(out.Contexts, h248.Uint32(id))
	}
	return out
}

// topology fills in one triple. A flow of version 3 goes in the field Extension, with Oneway as the flow.
func (e *encoder) topology(t *megaco.Topology, out *h248.Topology) {
	e.termination(t.From, &out.From)
	e.termination(t.To, &out.To)
	out.Stream = toASN1[h248.Uint16](t.Stream)

	flow := kit.Index(kit.Flows, t.Flow)
	if flow < kit.ExtendedFlows {
		out.Flow = h248.Flow(flow)
	} else {
		out.Flow = h248.Flow_Oneway
		out.Extension = asn1.Some(h248.FlowExtension(flow - kit.ExtendedFlows))
	}
}

// terminations returns the IDs for the names, or nil if there are none.
func (e *encoder) terminations(names []megaco.TerminationID) h248.Terminations {
	out := e.terminationLists.take(e.epoch, len(names))
	for i, name := range names {
		e.termination(name, &out[i])
	}
	return out
}

// command maps a command of a request.
func (e *encoder) command(c *megaco.Command) h248.Command_Alt_ {
	ids := e.terminations(c.Terminations)
	switch c.Verb {
	case megaco.Add:
		return (*h248.Command_Add)(e.change(ids, c.Descriptors))
	case megaco.Move:
		return (*h248.Command_Move)(e.change(ids, c.Descriptors))
	case megaco.Modify:
		return (*h248.Command_Modify)(e.change(ids, c.Descriptors))
	case megaco.Subtract:
		audit := e.audit(megaco.Find[*megaco.Audit](c.Descriptors))
		return e.subtracts.put(e.epoch, h248.Command_Subtract{Terminations: ids, Audit: audit})
	case megaco.AuditCapability:
		return (*h248.Command_AuditCapability)(e.auditRequest(ids, c.Descriptors))
	case megaco.AuditValue:
		return (*h248.Command_AuditValue)(e.auditRequest(ids, c.Descriptors))
	case megaco.Notify:
		out := e.notifies.zero(e.epoch)
		out.Terminations = ids
		e.observedEvents(c.Descriptors[0].(*megaco.ObservedEvents), &out.Observed)
		out.Error = e.error(megaco.Find[*megaco.Error](c.Descriptors[1:]))
		return out
	case megaco.ServiceChange:
		services := e.services(c.Descriptors[0].(*megaco.Services))
		return e.serviceChanges.put(e.epoch, h248.Command_ServiceChange{Terminations: ids, Services: services})
	}
	kit.AbortUnknown(kit.Verbs, c.Verb)
	return nil
}

// change maps an Add, Move or Modify request.
func (e *encoder) change(ids h248.Terminations, list megaco.Descriptors) *h248.Change {
	sent := e.sentLists.take(e.epoch, len(list))
	for i, d := range list {
		sent[i].Alt = e.sent(d)
	}
	return e.changes.put(e.epoch, h248.Change{Terminations: ids, Descriptors: sent})
}

// auditRequest maps an AuditValue or AuditCapability request. The ASN.1 always has the first
// termination in a field of its own. If there are several, a list that version 3 added has them all.
func (e *encoder) auditRequest(ids h248.Terminations, list megaco.Descriptors) *h248.AuditRequest {
	out := e.auditRequests.zero(e.epoch)
	out.Termination = ids[0]
	if len(ids) > 1 {
		out.Terminations = ids
	}
	if audit := e.audit(megaco.Find[*megaco.Audit](list)); audit != nil {
		out.Audit = *audit
	}
	return out
}

// commandReply maps a command of a reply.
func (e *encoder) commandReply(c *megaco.Command) h248.CommandReply_Alt_ {
	ids := e.terminations(c.Terminations)
	switch c.Verb {
	case megaco.Add:
		return (*h248.CommandReply_Add)(e.changeReply(ids, c.Descriptors))
	case megaco.Move:
		return (*h248.CommandReply_Move)(e.changeReply(ids, c.Descriptors))
	case megaco.Modify:
		return (*h248.CommandReply_Modify)(e.changeReply(ids, c.Descriptors))
	case megaco.Subtract:
		return (*h248.CommandReply_Subtract)(e.changeReply(ids, c.Descriptors))
	case megaco.AuditCapability:
		return (*h248.CommandReply_AuditCapability)(e.auditReplies.put(e.epoch, h248.AuditReply{Alt: e.auditReply(c, ids)}))
	case megaco.AuditValue:
		return (*h248.CommandReply_AuditValue)(e.auditReplies.put(e.epoch, h248.AuditReply{Alt: e.auditReply(c, ids)}))
	case megaco.Notify:
		failure := e.error(megaco.Find[*megaco.Error](c.Descriptors))
		return e.notifyReplies.put(e.epoch, h248.CommandReply_Notify{Terminations: ids, Error: failure})
	case megaco.ServiceChange:
		result := h248.ServiceResult{Alt: e.serviceResult(c.Descriptors)}
		return e.serviceChangeReplies.put(e.epoch, h248.CommandReply_ServiceChange{Terminations: ids, Result: result})
	}
	kit.AbortUnknown(kit.Verbs, c.Verb)
	return nil
}

// changeReply maps the reply to an Add, Move, Modify or Subtract.
func (e *encoder) changeReply(ids h248.Terminations, list megaco.Descriptors) *h248.ChangeReply {
	return e.changeReplies.put(e.epoch, h248.ChangeReply{Terminations: ids, Descriptors: e.returns(list)})
}

// auditReply maps the reply to an audit. It is about the whole context, one termination or several.
func (e *encoder) auditReply(c *megaco.Command, ids h248.Terminations) h248.AuditReply_Alt_ {
	switch {
	case c.WholeContext && len(ids) == 0:
		return (*h248.AuditReply_Error)(e.error(c.Descriptors[0].(*megaco.Error)))
	case c.WholeContext:
		return new(h248.AuditReply_Context(ids))
	case len(ids) == 1:
		return e.auditResults.put(e.epoch, h248.AuditReply_One{Termination: ids[0], Descriptors: e.returns(c.Descriptors)})
	}
	return &h248.AuditReply_Many{Terminations: ids, Descriptors: e.returns(c.Descriptors)}
}
