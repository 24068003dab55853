package binary

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"

	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A decoder maps the generated types to the model. They live in an arena, so
// it copies every string and octet that it keeps.
type decoder struct {
	dictionary *Dictionary
	otp        bool
	memory     kit.Memory
}

func unknownAlternative(what string) {
	kit.Abortf("the message has %s of a kind that no version of H.248 up to 3 has", what)
}

func (d *decoder) message(in *h248.Envelope, m *megaco.Message) {
	if a := in.Auth; a != nil {
		m.Auth = kit.Put(&d.memory, megaco.Auth{
			SPI: binary.BigEndian.Uint32(a.Spi[:]), Sequence: binary.BigEndian.Uint32(a.Sequence[:]), Data: d.memory.Octets(a.Data),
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

func (d *decoder) error(in *h248.Error) *megaco.Error {
	if in == nil {
		return nil
	}
	return kit.Put(&d.memory, megaco.Error{Code: uint16(in.Code), Text: d.memory.KeepString(in.Text.V)})
}

func (d *decoder) mid(in h248.MID_Alt_, a *megaco.Address) *megaco.Address {
	switch in := in.(type) {
	case *h248.MID_IP4:
		a.IP, a.Port = netip.AddrFrom4(in.Address), widen[uint16](in.Port)
	case *h248.MID_IP6:
		a.IP, a.Port = netip.AddrFrom16(in.Address), widen[uint16](in.Port)
	case *h248.MID_Domain:
		a.Domain, a.Port = d.memory.KeepString(in.Name), widen[uint16](in.Port)
	case *h248.MID_Device:
		a.Device = d.memory.KeepString(string(*in))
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
		unknownAlternative("an address")
	}
	return a
}

// transaction adds a request or reply to list before it fills it, so that a fault leaves the ID there.
func (d *decoder) transaction(in h248.Transaction_Alt_, list *megaco.Transactions) {
	switch in := in.(type) {
	case *h248.Transaction_Request:
		d.request(in, list)
	case *h248.Transaction_Reply:
		d.reply(in, list)
	case *h248.Transaction_Pending:
		d.memory.Add(list, kit.Put(&d.memory, megaco.Pending{ID: uint32(in.Id)}))
	case *h248.Transaction_Ack:
		t, ranges := kit.With[megaco.Ack, megaco.AckRange](&d.memory, len(*in))
		t.Ranges = ranges
		for i, r := range *in {
			t.Ranges[i] = megaco.AckRange{First: uint32(r.First), Last: widen[uint32](r.Last)}
		}
		d.memory.Add(list, t)
	case *h248.Transaction_Segment:
		d.memory.Add(list, kit.Put(&d.memory, megaco.SegmentReply{ID: uint32(in.Id), Segment: uint16(in.Segment), LastSegment: in.Last.OK}))
	default:
		unknownAlternative("a transaction")
	}
}

func (d *decoder) request(in *h248.Transaction_Request, list *megaco.Transactions) {
	t := kit.Begin[megaco.Request](&d.memory)
	t.ID = uint32(in.Id)
	d.memory.Add(list, t)
	t.Actions = d.memory.Actions(len(in.Actions))
	for i := range in.Actions {
		d.actionRequest(&in.Actions[i], &t.Actions[i])
	}
}

func (d *decoder) reply(in *h248.Transaction_Reply, list *megaco.Transactions) {
	actions := in.Result.GetActions()
	t := kit.Begin[megaco.Reply](&d.memory)
	t.ID = uint32(in.Id)
	d.memory.Add(list, t)
	t.AckRequired = in.AckRequired.OK
	t.Segment = widen[uint16](in.Segment)
	t.LastSegment = in.Last.OK
	t.Error = d.error(in.Result.GetError())
	t.Actions = d.memory.Actions(len(actions))
	for i := range actions {
		d.actionReply(&actions[i], &t.Actions[i])
	}
}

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

func (d *decoder) contextProperties(in *h248.ContextProperties) *megaco.ContextProperties {
	c, topology := kit.With[megaco.ContextProperties, megaco.Topology](&d.memory, len(in.Topology))
	c.Priority = widen[uint16](in.Priority)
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

func (d *decoder) topology(in *h248.Topology, t *megaco.Topology) {
	t.From = d.termination(&in.From)
	t.To = d.termination(&in.To)
	t.Stream = widen[uint16](in.Stream)
	t.Flow = itemOf(kit.Flows, in.Flow)
	if in.Extension.OK {
		t.Flow = itemOf(kit.Flows[kit.ExtendedFlows:], in.Extension.V)
	}
}

func (d *decoder) terminationList(in h248.Terminations) []megaco.TerminationID {
	list := d.memory.Terminations(len(in))
	for i := range in {
		list[i] = d.termination(&in[i])
	}
	return list
}

func (d *decoder) command(in h248.Command_Alt_, c *megaco.Command) {
	switch in := in.(type) {
	case *h248.Command_Add:
		d.change(megaco.Add, (*h248.Change)(in), c)
	case *h248.Command_Move:
		d.change(megaco.Move, (*h248.Change)(in), c)
	case *h248.Command_Modify:
		d.change(megaco.Modify, (*h248.Change)(in), c)
	case *h248.Command_Subtract:
		c.Verb, c.Terminations = megaco.Subtract, d.terminationList(in.Terminations)
		if in.Audit != nil {
			c.Descriptors = d.memory.One(d.audit(in.Audit))
		}
	case *h248.Command_AuditCapability:
		d.auditRequest(megaco.AuditCapability, (*h248.AuditRequest)(in), c)
	case *h248.Command_AuditValue:
		d.auditRequest(megaco.AuditValue, (*h248.AuditRequest)(in), c)
	case *h248.Command_Notify:
		c.Verb, c.Terminations = megaco.Notify, d.terminationList(in.Terminations)
		c.Descriptors = d.memory.One(d.observedEvents(&in.Observed))
		if in.Error != nil {
			kit.Push(&d.memory, &c.Descriptors, 2, megaco.Descriptor(d.error(in.Error)))
		}
	case *h248.Command_ServiceChange:
		c.Verb, c.Terminations = megaco.ServiceChange, d.terminationList(in.Terminations)
		c.Descriptors = d.memory.One(d.services(&in.Services))
	default:
		unknownAlternative("a command")
	}
}

func (d *decoder) change(verb megaco.Verb, in *h248.Change, c *megaco.Command) {
	c.Verb, c.Terminations, c.Descriptors = verb, d.terminationList(in.Terminations), d.memory.Descriptors(len(in.Descriptors))
	for i := range in.Descriptors {
		c.Descriptors[i] = d.sent(in.Descriptors[i].Alt)
	}
}

func (d *decoder) auditRequest(verb megaco.Verb, in *h248.AuditRequest, c *megaco.Command) {
	c.Verb, c.Descriptors = verb, d.memory.One(d.audit(&in.Audit))
	c.Terminations = d.terminationList(in.Terminations)
	if c.Terminations == nil {
		c.Terminations = d.terminationList(h248.Terminations{in.Termination})
	}
}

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
			c.Descriptors = d.memory.One(d.error(in.Error))
		}
	case *h248.CommandReply_ServiceChange:
		d.results(megaco.ServiceChange, in.Terminations, nil, c)
		switch result := in.Result.Alt.(type) {
		case *h248.ServiceResult_Error:
			c.Descriptors = d.memory.One(d.error((*h248.Error)(result)))
		case *h248.ServiceResult_Services:
			if s := d.servicesReply((*h248.ServicesReply)(result)); kit.Answers(s) {
				c.Descriptors = d.memory.One(s)
			}
		}
	default:
		unknownAlternative("a command")
	}
}

func (d *decoder) results(verb megaco.Verb, ids h248.Terminations, list h248.Returns, c *megaco.Command) {
	c.Verb, c.Terminations, c.Descriptors = verb, d.terminationList(ids), d.memory.Descriptors(len(list))
	for i := range list {
		c.Descriptors[i] = d.returned(list[i].Alt)
	}
}

func (d *decoder) auditReply(verb megaco.Verb, in h248.AuditReply_Alt_, c *megaco.Command) {
	switch in := in.(type) {
	case *h248.AuditReply_Context:
		c.Verb, c.WholeContext, c.Terminations = verb, true, d.terminationList(h248.Terminations(*in))
	case *h248.AuditReply_Error:
		c.Verb, c.WholeContext, c.Descriptors = verb, true, d.memory.One(d.error((*h248.Error)(in)))
	case *h248.AuditReply_One:
		d.results(verb, h248.Terminations{in.Termination}, in.Descriptors, c)
	case *h248.AuditReply_Many:
		d.results(verb, in.Terminations, in.Descriptors, c)
	default:
		unknownAlternative("an audit reply")
	}
}
