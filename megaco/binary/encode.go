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

// An encoder maps the model to the generated types. What it builds is dead once
// the bytes are written, so it takes all that is common from slabs that it keeps.
type encoder struct {
	dictionary *Dictionary
	otp        bool
	rule       Rule
	embedded   int // how many events enclose this place

	round  uint // counts messages
	octets []byte
	slabs
}

func (e *encoder) begin(o Option, rule Rule) {
	e.dictionary, e.otp, e.rule = o.Dictionary, o.Dialect == OTP, rule
	e.embedded, e.round, e.octets = 0, e.round+1, e.octets[:0]
}

// word returns an identifier as the dialect spells it.
func (e *encoder) word(s string) string {
	if e.otp {
		return kit.Lower(s)
	}
	return s
}

func (e *encoder) message(m *megaco.Message, out *h248.Envelope) {
	kit.CheckMessage(m)
	if m.Auth != nil {
		out.Auth = &h248.Auth{Data: m.Auth.Data}
		binary.BigEndian.PutUint32(out.Auth.Spi[:], m.Auth.SPI)
		binary.BigEndian.PutUint32(out.Auth.Sequence[:], m.Auth.Sequence)
	}
	out.Message.Version, out.Message.From = h248.Uint99(m.Version), e.mid(&m.From)
	if m.Error != nil {
		out.Message.Body.Alt = (*h248.Body_Error)(e.error(m.Error))
		return
	}
	e.body = e.transactions.take(e.round, len(m.Transactions))
	for i, t := range m.Transactions {
		e.body[i].Alt = e.transaction(t)
	}
	out.Message.Body.Alt = &e.body
}

func (e *encoder) error(in *megaco.Error) *h248.Error {
	if in == nil {
		return nil
	}
	return e.errors.put(e.round, h248.Error{Code: h248.Uint16(in.Code), Text: asn1.Opt[string]{V: in.Text, OK: in.Text != ""}})
}

func (e *encoder) mid(a *megaco.Address) h248.MID {
	kit.CheckAddress(a, false)
	port := narrow[h248.Uint16](a.Port)
	switch {
	case a.IP.Is4():
		ip := e.ip4s.one(e.round)
		ip.Address, ip.Port = a.IP.As4(), port
		return h248.MID{Alt: ip}
	case a.IP.Is6():
		return h248.MID{Alt: &h248.MID_IP6{Address: a.IP.As16(), Port: port}}
	case a.Domain != "":
		return h248.MID{Alt: e.domains.put(e.round, h248.MID_Domain{Name: e.word(a.Domain), Port: port})}
	case a.Device != "":
		return h248.MID{Alt: e.devices.put(e.round, h248.MID_Device(e.word(a.Device)))}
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
		out := e.requests.one(e.round)
		out.Id, out.Actions = h248.Uint32(t.ID), e.actionRequests.take(e.round, len(t.Actions))
		for i := range t.Actions {
			e.actionRequest(&t.Actions[i], &out.Actions[i])
		}
		return out
	case *megaco.Reply:
		return e.reply(t)
	case *megaco.Pending:
		return e.pendings.put(e.round, h248.Transaction_Pending{Id: h248.Uint32(t.ID)})
	case *megaco.Ack:
		out := e.ackRanges.take(e.round, len(t.Ranges))
		for i, r := range t.Ranges {
			out[i] = h248.AckRange{First: h248.Uint32(r.First), Last: narrow[h248.Uint32](r.Last)}
		}
		return e.acks.put(e.round, out)
	case *megaco.SegmentReply:
		return e.segments.put(e.round, h248.Transaction_Segment{Id: h248.Uint32(t.ID), Segment: h248.Uint16(t.Segment), Last: null(t.LastSegment)})
	}
	return nil
}

func (e *encoder) reply(t *megaco.Reply) *h248.Transaction_Reply {
	out := e.replies.one(e.round)
	out.Id, out.AckRequired = h248.Uint32(t.ID), null(t.AckRequired)
	out.Segment, out.Last = narrow[h248.Uint16](t.Segment), null(t.LastSegment)
	if t.Error != nil {
		out.Result.Alt = (*h248.Result_Error)(e.error(t.Error))
		return out
	}
	actions := e.results.one(e.round)
	*actions = e.actionReplies.take(e.round, len(t.Actions))
	for i := range t.Actions {
		e.actionReply(&t.Actions[i], &(*actions)[i])
	}
	out.Result.Alt = actions
	return out
}

func (e *encoder) actionRequest(a *megaco.Action, out *h248.ActionRequest) {
	kit.CheckAction(a, false)
	out.Context = h248.Uint32(a.Context)
	if a.Properties != nil {
		out.Properties = e.contextProperties(a.Properties)
	}
	if a.Audit != nil {
		out.Audit = e.contextAudit(a.Audit)
	}
	out.Commands = e.commandRequests.take(e.round, len(a.Commands))
	for i := range a.Commands {
		c, request := &a.Commands[i], &out.Commands[i]
		request.Optional = null(c.Optional)
		request.WildcardReply = null(c.WildcardReply)
		request.Command.Alt = e.command(c)
	}
}

func (e *encoder) actionReply(a *megaco.Action, out *h248.ActionReply) {
	kit.CheckAction(a, true)
	out.Context = h248.Uint32(a.Context)
	if a.Properties != nil {
		out.Properties = e.contextProperties(a.Properties)
	}
	out.Error = e.error(a.Error)
	out.Commands = e.commandReplies.take(e.round, len(a.Commands))
	for i := range a.Commands {
		out.Commands[i].Alt = e.commandReply(&a.Commands[i])
	}
}

func (e *encoder) contextProperties(c *megaco.ContextProperties) *h248.ContextProperties {
	out := e.contexts.one(e.round)
	out.Priority, out.Emergency, out.Ieps = narrow[h248.Uint4](c.Priority), asn1.Opt[bool](c.Emergency), asn1.Opt[bool](c.IEPS)
	out.Attributes, out.Topology = e.properties(c.Attributes), e.topologies.take(e.round, len(c.Topology))
	for i := range c.Topology {
		t, triple := &c.Topology[i], &out.Topology[i]
		e.termination(t.From, &triple.From)
		e.termination(t.To, &triple.To)
		triple.Stream = narrow[h248.Uint16](t.Stream)
		if flow := kit.Index(kit.Flows, t.Flow); flow < kit.ExtendedFlows {
			triple.Flow = h248.Flow(flow)
		} else {
			triple.Flow, triple.Extension = h248.Flow_Oneway, asn1.Some(h248.FlowExtension(flow-kit.ExtendedFlows))
		}
	}
	for _, id := range c.Contexts {
		out.Contexts = append(out.Contexts, h248.Uint32(id))
	}
	return out
}

func (e *encoder) terminations(names []megaco.TerminationID) h248.Terminations {
	out := e.terminationLists.take(e.round, len(names))
	for i, name := range names {
		e.termination(name, &out[i])
	}
	return out
}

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
		return e.subtracts.put(e.round, h248.Command_Subtract{Terminations: ids, Audit: e.audit(megaco.Find[*megaco.Audit](c.Descriptors))})
	case megaco.AuditCapability:
		return (*h248.Command_AuditCapability)(e.auditRequest(ids, c.Descriptors))
	case megaco.AuditValue:
		return (*h248.Command_AuditValue)(e.auditRequest(ids, c.Descriptors))
	case megaco.Notify:
		out := e.notifies.one(e.round)
		out.Terminations = ids
		e.observedEvents(c.Descriptors[0].(*megaco.ObservedEvents), &out.Observed)
		out.Error = e.error(megaco.Find[*megaco.Error](c.Descriptors[1:]))
		return out
	case megaco.ServiceChange:
		services := e.services(c.Descriptors[0].(*megaco.Services))
		return e.serviceChanges.put(e.round, h248.Command_ServiceChange{Terminations: ids, Services: services})
	}
	kit.AbortUnknown(kit.Verbs, c.Verb)
	return nil
}

func (e *encoder) change(ids h248.Terminations, list megaco.Descriptors) *h248.Change {
	sent := e.sents.take(e.round, len(list))
	for i, d := range list {
		sent[i].Alt = e.sent(d)
	}
	return e.changes.put(e.round, h248.Change{Terminations: ids, Descriptors: sent})
}

func (e *encoder) auditRequest(ids h248.Terminations, list megaco.Descriptors) *h248.AuditRequest {
	out := e.auditRequests.one(e.round)
	out.Termination = ids[0]
	if len(ids) > 1 {
		out.Terminations = ids
	}
	if audit := e.audit(megaco.Find[*megaco.Audit](list)); audit != nil {
		out.Audit = *audit
	}
	return out
}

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
		return (*h248.CommandReply_AuditCapability)(e.auditReplies.put(e.round, h248.AuditReply{Alt: e.auditReply(c, ids)}))
	case megaco.AuditValue:
		return (*h248.CommandReply_AuditValue)(e.auditReplies.put(e.round, h248.AuditReply{Alt: e.auditReply(c, ids)}))
	case megaco.Notify:
		fault := e.error(megaco.Find[*megaco.Error](c.Descriptors))
		return e.notifyReplies.put(e.round, h248.CommandReply_Notify{Terminations: ids, Error: fault})
	case megaco.ServiceChange:
		result := h248.ServiceResult{Alt: e.serviceResult(c.Descriptors)}
		return e.serviceChangeReplies.put(e.round, h248.CommandReply_ServiceChange{Terminations: ids, Result: result})
	}
	kit.AbortUnknown(kit.Verbs, c.Verb)
	return nil
}

func (e *encoder) changeReply(ids h248.Terminations, list megaco.Descriptors) *h248.ChangeReply {
	return e.changeReplies.put(e.round, h248.ChangeReply{Terminations: ids, Descriptors: e.returns(list)})
}

func (e *encoder) auditReply(c *megaco.Command, ids h248.Terminations) h248.AuditReply_Alt_ {
	switch {
	case c.WholeContext && len(ids) == 0:
		return (*h248.AuditReply_Error)(e.error(c.Descriptors[0].(*megaco.Error)))
	case c.WholeContext:
		return new(h248.AuditReply_Context(ids))
	case len(ids) == 1:
		return e.auditResults.put(e.round, h248.AuditReply_One{Termination: ids[0], Descriptors: e.returns(c.Descriptors)})
	}
	return &h248.AuditReply_Many{Terminations: ids, Descriptors: e.returns(c.Descriptors)}
}
