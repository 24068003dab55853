package binary

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"

	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A decoder maps the generated types to the model. The generated values live in an arena that the next
// message reuses, so the decoder copies every string and octet that it keeps.
//
// Each method is named after the type that it maps, and calls its input "in". Where the model stores a
// value in a slice, the method fills it in through a pointer, which saves a copy.
type decoder struct {
	dictionary *Dictionary
	otp        bool // the dialect is OTP
	memory     kit.Memory
}

// abortUnknownAlternative aborts because a CHOICE holds an extension that no known version defines. The
// generated decoder accepts those, but the model cannot hold them.
func abortUnknownAlternative(what string) {
	kit.Abortf("the message has %s of a kind that no version of H.248 up to 3 has", what)
}

// message maps a whole message.
func (d *decoder) message(in *h248.Envelope, m *megaco.Message) {
	if a := in.Auth; a != nil {
		m.Auth = kit.NewCopy(&d.memory, megaco.Auth{
			SPI:      binary.BigEndian.Uint32(a.Spi[:]),
			Sequence: binary.BigEndian.Uint32(a.Sequence[:]),
			Data:     d.memory.Octets(a.Data),
		})
	}
	m.Version = int(in.Message.Version)
	d.mid(in.Message.From.Alt, &m.From)

	switch body := in.Message.Body.Alt.(type) {
	case *h248.Body_Error:
		m.Error = d.error((*h248.Error)(body))
	case *h248.Body_Transactions:
		for i := range *body {
			d.transaction((*body)[i].Alt, &m.Transactions)
		}
	}
}

// error maps an Error descriptor. It returns nil for nil.
func (d *decoder) error(in *h248.Error) *megaco.Error {
	if in == nil {
		return nil
	}
	return kit.NewCopy(&d.memory, megaco.Error{Code: uint16(in.Code), Text: d.memory.CopyString(in.Text.V)})
}

// mid fills in a from a message identifier, and returns a.
func (d *decoder) mid(in h248.MID_Alt_, a *megaco.Address) *megaco.Address {
	switch in := in.(type) {
	case *h248.MID_IP4:
		a.IP = netip.AddrFrom4(in.Address)
		a.Port = toModel[uint16](in.Port)
	case *h248.MID_IP6:
		a.IP = netip.AddrFrom16(in.Address)
		a.Port = toModel[uint16](in.Port)
	case *h248.MID_Domain:
		a.Domain = d.memory.CopyString(in.Name)
		a.Port = toModel[uint16](in.Port)
	case *h248.MID_Device:
		a.Device = d.memory.CopyString(string(*in))
	case *h248.MID_MTP:
		a.MTP = d.memory.Octets(*in)
		if d.otp && len(*in) == 4 { // OTP sends the four hex digits of two octets
			var octets [2]byte
			_, err := hex.Decode(octets[:], *in)
			if err == nil {
				a.MTP = d.memory.Octets(octets[:])
			}
		}
	default:
		abortUnknownAlternative("an address")
	}
	return a
}

// transaction appends a transaction to list. A request or a reply is appended before it is filled in,
// so that after an error the caller of Unmarshal still has its ID.
func (d *decoder) transaction(in h248.Transaction_Alt_, list *megaco.Transactions) {
	switch in := in.(type) {
	case *h248.Transaction_Request:
		d.request(in, list)
	case *h248.Transaction_Reply:
		d.reply(in, list)
	case *h248.Transaction_Pending:
		d.memory.AddTransaction(list, kit.NewCopy(&d.memory, megaco.Pending{ID: uint32(in.Id)}))
	case *h248.Transaction_Ack:
		t, ranges := kit.NewWithList[megaco.Ack, megaco.AckRange](&d.memory, len(*in))
		t.Ranges = ranges
		for i, r := range *in {
			t.Ranges[i] = megaco.AckRange{First: uint32(r.First), Last: toModel[uint32](r.Last)}
		}
		d.memory.AddTransaction(list, t)
	case *h248.Transaction_Segment:
		t := megaco.SegmentReply{ID: uint32(in.Id), Segment: uint16(in.Segment), LastSegment: in.Last.OK}
		d.memory.AddTransaction(list, kit.NewCopy(&d.memory, t))
	default:
		abortUnknownAlternative("a transaction")
	}
}

// request appends a TransactionRequest to list, and then fills it in.
func (d *decoder) request(in *h248.Transaction_Request, list *megaco.Transactions) {
	t := kit.NewTransaction[megaco.Request](&d.memory)
	t.ID = uint32(in.Id)
	d.memory.AddTransaction(list, t)
	t.Actions = d.memory.Actions(len(in.Actions))
	for i := range in.Actions {
		d.actionRequest(&in.Actions[i], &t.Actions[i])
	}
}

// reply appends a TransactionReply to list, and then fills it in. Its result is either actions or an error.
func (d *decoder) reply(in *h248.Transaction_Reply, list *megaco.Transactions) {
	actions := in.Result.GetActions()
	t := kit.NewTransaction[megaco.Reply](&d.memory)
	t.ID = uint32(in.Id)
	d.memory.AddTransaction(list, t)
	t.AckRequired = in.AckRequired.OK
	t.Segment = toModel[uint16](in.Segment)
	t.LastSegment = in.Last.OK
	t.Error = d.error(in.Result.GetError())
	t.Actions = d.memory.Actions(len(actions))
	for i := range actions {
		d.actionReply(&actions[i], &t.Actions[i])
	}
}

// actionRequest maps what a request asks of one context.
func (d *decoder) actionRequest(in *h248.ActionRequest, a *megaco.Action) {
	a.Context = megaco.ContextID(in.Context)
	if in.Properties != nil {
		a.Properties = d.contextProperties(in.Properties)
	}
	if in.Audit != nil {
		a.Audit = d.contextAudit(in.Audit)
	}
	a.Commands = d.memory.Commands(len(in.Commands))
	for i := range in.Commands {
		request, c := &in.Commands[i], &a.Commands[i]
		c.Optional = request.Optional.OK
		c.WildcardReply = request.WildcardReply.OK
		d.command(request.Command.Alt, c)
	}
}

// actionReply maps what a reply says about one context.
func (d *decoder) actionReply(in *h248.ActionReply, a *megaco.Action) {
	a.Context = megaco.ContextID(in.Context)
	if in.Properties != nil {
		a.Properties = d.contextProperties(in.Properties)
	}
	a.Error = d.error(in.Error)
	a.Commands = d.memory.Commands(len(in.Commands))
	for i := range in.Commands {
		d.commandReply(in.Commands[i].Alt, &a.Commands[i])
	}
}

// contextProperties maps the properties of a context, in a request or in a reply.
func (d *decoder) contextProperties(in *h248.ContextProperties) *megaco.ContextProperties {
	c, topology := kit.NewWithList[megaco.ContextProperties, megaco.Topology](&d.memory, len(in.Topology))
	c.Priority = toModel[uint16](in.Priority)
	c.Emergency = megaco.Opt[bool](in.Emergency)
	c.IEPS = megaco.Opt[bool](in.Ieps)
	c.Attributes = d.properties(in.Attributes)
	c.Topology = topology
	for i := range in.Topology {
		d.topology(&in.Topology[i], &topology[i])
	}
	c.Contexts = kit.Make[megaco.ContextID](&d.memory, len(in.Contexts))
	for i, id := range in.Contexts {
		c.Contexts[i] = megaco.ContextID(id)
	}
	return c
}

// topology maps one triple. A flow of version 3 is in the field Extension, which overrides the field Flow.
func (d *decoder) topology(in *h248.Topology, t *megaco.Topology) {
	t.From = d.termination(&in.From)
	t.To = d.termination(&in.To)
	t.Stream = toModel[uint16](in.Stream)
	t.Flow = enumValue(kit.Flows, in.Flow)
	if in.Extension.OK {
		t.Flow = enumValue(kit.Flows[kit.ExtendedFlows:], in.Extension.V)
	}
}

// terminationList returns the names of the termination IDs, or nil if there are none.
func (d *decoder) terminationList(in h248.Terminations) []megaco.TerminationID {
	list := d.memory.Terminations(len(in))
	for i := range in {
		list[i] = d.termination(&in[i])
	}
	return list
}

// command maps a command of a request.
func (d *decoder) command(in h248.Command_Alt_, c *megaco.Command) {
	switch in := in.(type) {
	case *h248.Command_Add:
		d.change(megaco.Add, (*h248.Change)(in), c)
	case *h248.Command_Move:
		d.change(megaco.Move, (*h248.Change)(in), c)
	case *h248.Command_Modify:
		d.change(megaco.Modify, (*h248.Change)(in), c)
	case *h248.Command_Subtract:
		c.Verb = megaco.Subtract
		c.Terminations = d.terminationList(in.Terminations)
		if in.Audit != nil {
			c.Descriptors = d.memory.OneDescriptor(d.audit(in.Audit))
		}
	case *h248.Command_AuditCapability:
		d.auditRequest(megaco.AuditCapability, (*h248.AuditRequest)(in), c)
	case *h248.Command_AuditValue:
		d.auditRequest(megaco.AuditValue, (*h248.AuditRequest)(in), c)
	case *h248.Command_Notify:
		c.Verb = megaco.Notify
		c.Terminations = d.terminationList(in.Terminations)
		c.Descriptors = d.memory.OneDescriptor(d.observedEvents(&in.Observed))
		if in.Error != nil {
			kit.Append(&d.memory, &c.Descriptors, 2, megaco.Descriptor(d.error(in.Error)))
		}
	case *h248.Command_ServiceChange:
		c.Verb = megaco.ServiceChange
		c.Terminations = d.terminationList(in.Terminations)
		c.Descriptors = d.memory.OneDescriptor(d.services(&in.Services))
	default:
		abortUnknownAlternative("a command")
	}
}

// change maps an Add, Move or Modify request.
func (d *decoder) change(verb megaco.Verb, in *h248.Change, c *megaco.Command) {
	c.Verb = verb
	c.Terminations = d.terminationList(in.Terminations)
	c.Descriptors = d.memory.Descriptors(len(in.Descriptors))
	for i := range in.Descriptors {
		c.Descriptors[i] = d.sent(in.Descriptors[i].Alt)
	}
}

// auditRequest maps an AuditValue or AuditCapability request.
func (d *decoder) auditRequest(verb megaco.Verb, in *h248.AuditRequest, c *megaco.Command) {
	c.Verb = verb
	c.Descriptors = d.memory.OneDescriptor(d.audit(&in.Audit))
	c.Terminations = d.terminationList(in.Terminations)
	if c.Terminations == nil { // the list came with version 3, and is there only for several terminations
		c.Terminations = d.terminationList(h248.Terminations{in.Termination})
	}
}

// commandReply maps a command of a reply.
func (d *decoder) commandReply(in h248.CommandReply_Alt_, c *megaco.Command) {
	switch in := in.(type) {
	case *h248.CommandReply_Add:
		d.results(megaco.Add, in.Terminations, in.Descriptors, c)
	case *h248.CommandReply_Move:
		d.results(megaco.Move, in.Terminations, in.Descriptors, c)
	case *h248.CommandReply_Modify:
		d.results(megaco.Modify, in.Terminations, in.Descriptors, c)
	case *h248.CommandReply_Subtract:
		d.results(megaco.Subtract, in.Terminations, in.Descriptors, c)
	case *h248.CommandReply_AuditCapability:
		d.auditReply(megaco.AuditCapability, in.Alt, c)
	case *h248.CommandReply_AuditValue:
		d.auditReply(megaco.AuditValue, in.Alt, c)
	case *h248.CommandReply_Notify:
		d.results(megaco.Notify, in.Terminations, nil, c)
		if in.Error != nil {
			c.Descriptors = d.memory.OneDescriptor(d.error(in.Error))
		}
	case *h248.CommandReply_ServiceChange:
		d.results(megaco.ServiceChange, in.Terminations, nil, c)
		switch result := in.Result.Alt.(type) {
		case *h248.ServiceResult_Error:
			c.Descriptors = d.memory.OneDescriptor(d.error((*h248.Error)(result)))
		case *h248.ServiceResult_Services:
			s := d.servicesReply((*h248.ServicesReply)(result))
			if kit.HasReplyParameters(s) {
				c.Descriptors = d.memory.OneDescriptor(s)
			}
		}
	default:
		abortUnknownAlternative("a command")
	}
}

// results fills in the reply to a command, from its terminations and the descriptors that it returns.
func (d *decoder) results(verb megaco.Verb, ids h248.Terminations, list h248.Returns, c *megaco.Command) {
	c.Verb = verb
	c.Terminations = d.terminationList(ids)
	c.Descriptors = d.memory.Descriptors(len(list))
	for i := range list {
		c.Descriptors[i] = d.returned(list[i].Alt)
	}
}

// auditReply maps the reply to an audit. It is about the whole context, one termination or several.
func (d *decoder) auditReply(verb megaco.Verb, in h248.AuditReply_Alt_, c *megaco.Command) {
	switch in := in.(type) {
	case *h248.AuditReply_Context:
		c.Verb = verb
		c.WholeContext = true
		c.Terminations = d.terminationList(h248.Terminations(*in))
	case *h248.AuditReply_Error:
		c.Verb = verb
		c.WholeContext = true
		c.Descriptors = d.memory.OneDescriptor(d.error((*h248.Error)(in)))
	case *h248.AuditReply_One:
		d.results(verb, h248.Terminations{in.Termination}, in.Descriptors, c)
	case *h248.AuditReply_Many:
		d.results(verb, in.Terminations, in.Descriptors, c)
	default:
		abortUnknownAlternative("an audit reply")
	}
}
