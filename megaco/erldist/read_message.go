package erldist

import (
	"encoding/hex"
	"net/netip"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (r *reader) message(m *megaco.Message) {
	f := r.record(recMegacoMessage)
	if r.present(f.at[0]) {
		m.Auth = r.auth()
	}
	f = r.record(recMessage)
	if f.at[0] == constant {
		m.Version = f.number(0)
	} else {
		m.Version = int(r.integer(99))
	}
	r.address(&m.From)
	alt := r.choice()
	switch alt.name {
	case "messageError":
		m.Error = r.error()
	case "transactions":
		for range r.list(alt.content) {
			r.memory.Add(&m.Transactions, r.transaction())
		}
		r.end(alt.content)
	default:
		r.expected(alt.at, "transactions or messageError")
	}
	if r.pos < len(r.src) {
		r.expected(r.pos, "the end of the message")
	}
}

func (r *reader) auth() *megaco.Auth {
	r.record(recAuthenticationHeader)
	a := kit.New[megaco.Auth](&r.memory)
	a.SPI = bigEndian(r.octets(4, 4))
	a.Sequence = bigEndian(r.octets(4, 4))
	a.Data = []byte(r.octets(12, 32))
	return a
}

func (r *reader) address(a *megaco.Address) *megaco.Address {
	alt := r.choice()
	var port slot
	switch alt.name {
	case "ip4Address":
		port = r.record(recIP4Address).at[1]
		a.IP = netip.AddrFrom4([4]byte([]byte(r.octets(4, 4))))
	case "ip6Address":
		port = r.record(recIP6Address).at[1]
		a.IP = netip.AddrFrom16([16]byte([]byte(r.octets(16, 16))))
	case "domainName":
		port = r.record(recDomainName).at[1]
		a.Domain = r.string()
	case "portNumber":
		port = alt.content
	case "deviceName":
		a.Device = r.string()
		return a
	case "mtpAddress":
		digits := r.octets(4, 8)
		var err error
		a.MTP, err = hex.DecodeString("0"[:len(digits)%2] + digits)
		if err != nil {
			r.expected(alt.at, "an MTP address in hex digits")
		}
		return a
	default:
		r.expected(alt.at, "an address")
	}
	number(r, port, &a.Port)
	return a
}

func (r *reader) optionalAddress(at slot) *megaco.Address {
	if !r.present(at) {
		return nil
	}
	return r.address(kit.New[megaco.Address](&r.memory))
}

func (r *reader) error() *megaco.Error {
	f := r.record(recErrorDescriptor)
	e := kit.New[megaco.Error](&r.memory)
	e.Code = r.uint16()
	if r.present(f.at[1]) {
		e.Text = r.string()
	}
	return e
}

func (r *reader) transaction() megaco.Transaction {
	alt := r.choice()
	switch alt.name {
	case "transactionRequest":
		f := r.record(recTransactionRequest)
		t := kit.Begin[megaco.Request](&r.memory)
		t.ID = r.uint32()
		t.Actions = r.actions(f.at[1], false)
		return t
	case "transactionReply":
		return r.reply()
	case "transactionPending":
		r.record(recTransactionPending)
		return kit.Put(&r.memory, megaco.Pending{ID: r.uint32()})
	case "transactionResponseAck":
		return r.ack(alt.content)
	case "segmentReply":
		f := r.record(recSegmentReply)
		return kit.Put(&r.memory, megaco.SegmentReply{ID: r.uint32(), Segment: r.uint16(), LastSegment: r.null(f.at[2])})
	}
	r.expected(alt.at, "a transaction")
	return nil
}

func (r *reader) ack(at slot) *megaco.Ack {
	t := kit.New[megaco.Ack](&r.memory)
	n := r.list(at)
	for range n {
		ack := kit.Next(&r.memory, &t.Ranges, initialCapacity(n))
		f := r.record(recTransactionAck)
		ack.First = r.uint32()
		number(r, f.at[1], &ack.Last)
	}
	r.end(at)
	return t
}

func (r *reader) reply() *megaco.Reply {
	f := r.record(recTransactionReply)
	t := kit.Begin[megaco.Reply](&r.memory)
	t.ID = r.uint32()
	t.AckRequired = r.null(f.at[1])
	alt := r.choice()
	switch alt.name {
	case "actionReplies":
		t.Actions = r.actions(alt.content, true)
	case "transactionError":
		t.Error = r.error()
	default:
		r.expected(alt.at, "actionReplies or transactionError")
	}
	number(r, f.at[3], &t.Segment)
	t.LastSegment = r.null(f.at[4])
	return t
}

func (r *reader) actions(at slot, reply bool) []megaco.Action {
	n := r.list(at)
	list := r.memory.Actions(initialCapacity(n))[:0]
	for range n {
		a := kit.Next(&r.memory, &list, initialCapacity(n))
		if reply {
			r.actionReply(a)
		} else {
			r.actionRequest(a)
		}
	}
	r.end(at)
	return list
}

func (r *reader) actionRequest(a *megaco.Action) {
	f := r.record(recActionRequest)
	a.Context = megaco.ContextID(r.uint32())
	if r.present(f.at[1]) {
		a.Properties = r.contextProperties()
	}
	if r.present(f.at[2]) {
		a.Audit = r.contextAudit()
	}
	a.Commands = r.commands(f.at[3], false)
}

func (r *reader) actionReply(a *megaco.Action) {
	f := r.record(recActionReply)
	a.Context = megaco.ContextID(r.uint32())
	if r.present(f.at[1]) {
		a.Error = r.error()
	}
	if r.present(f.at[2]) {
		a.Properties = r.contextProperties()
	}
	a.Commands = r.commands(f.at[3], true)
}

func (r *reader) contextProperties() *megaco.ContextProperties {
	f := r.record(recContextRequest)
	var priority megaco.Opt[uint16]
	number(r, f.at[0], &priority)
	emergency := r.boolean(f.at[1])
	triples, end := r.optionalList(f.at[2])
	c, list := kit.With[megaco.ContextProperties, megaco.Topology](&r.memory, initialCapacity(triples))
	c.Priority = priority
	c.Emergency = emergency
	c.Topology = list[:0]
	for range triples {
		r.topology(kit.Next(&r.memory, &c.Topology, 1))
	}
	r.end(end)
	c.IEPS = r.boolean(f.at[3])
	if r.present(f.at[4]) {
		c.Attributes = r.parameters(recPropertyParm)
	}
	if r.present(f.at[5]) {
		c.Contexts = r.contexts()
	}
	return c
}

// contexts passes a list of numbers, which Erlang encodes as a string if all are small.
func (r *reader) contexts() (list []megaco.ContextID) {
	if r.tag() == tagString {
		for _, id := range []byte(r.borrow()) {
			kit.Push(&r.memory, &list, 2, megaco.ContextID(id))
		}
		return list
	}
	for range r.list(copied) {
		kit.Push(&r.memory, &list, 2, megaco.ContextID(r.uint32()))
	}
	r.end(copied)
	return list
}

func (r *reader) topology(t *megaco.Topology) {
	f := r.record(recTopologyRequest)
	t.From = r.termination()
	t.To = r.termination()
	// OTP leaves the flow undefined when it reads one of version 3 from text.
	undefined := f.at[4] != omitted && r.passAtom("undefined")
	if !undefined {
		t.Flow = kit.Flows[r.among(flowAtoms)]
	}
	number(r, f.at[3], &t.Stream)
	if undefined || r.present(f.at[4]) {
		t.Flow = kit.Flows[r.among(flowAtoms)]
	}
}
