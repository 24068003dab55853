package erldist

import (
	"encoding/hex"
	"net/netip"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// message reads a MegacoMessage, which must be the whole input.
func (r *reader) message(m *megaco.Message) {
	f := r.record(recMegacoMessage)
	if r.present(f.field[0]) {
		m.Auth = r.auth()
	}

	f = r.record(recMessage)
	if f.field[0] == constant {
		m.Version = f.number(0)
	} else {
		m.Version = int(r.integer(kit.MaxTwoDigits))
	}
	r.address(&m.From)

	alt := r.choice()
	switch alt.name {
	case "messageError":
		m.Error = r.error()
	case "transactions":
		n := r.list(alt.content)
		for range n {
			r.memory.AddTransaction(&m.Transactions, r.transaction())
		}
		r.endList(alt.content)
	default:
		r.expected(alt.offset, "transactions or messageError")
	}

	if r.pos < len(r.src) {
		r.expected(r.pos, "the end of the message")
	}
}

// auth reads an AuthenticationHeader. Its two numbers are strings of four bytes.
func (r *reader) auth() *megaco.Auth {
	r.record(recAuthenticationHeader)
	a := kit.New[megaco.Auth](&r.memory)
	a.SPI = bigEndian(r.octets(4, 4))
	a.Sequence = bigEndian(r.octets(4, 4))
	a.Data = []byte(r.octets(kit.MinAuthData, kit.MaxAuthData))
	return a
}

// address reads a MID or a ServiceChangeAddress into a, and returns a.
func (r *reader) address(a *megaco.Address) *megaco.Address {
	alt := r.choice()
	var port slot // of the optional port, which is read last
	switch alt.name {
	case "ip4Address":
		port = r.record(recIP4Address).field[1]
		a.IP = netip.AddrFrom4([4]byte([]byte(r.octets(4, 4))))
	case "ip6Address":
		port = r.record(recIP6Address).field[1]
		a.IP = netip.AddrFrom16([16]byte([]byte(r.octets(16, 16))))
	case "domainName":
		port = r.record(recDomainName).field[1]
		a.Domain = r.string()
	case "portNumber":
		port = alt.content
	case "deviceName":
		a.Device = r.string()
		return a
	case "mtpAddress":
		digits := r.octets(2*kit.MinMTP, 2*kit.MaxMTP)
		if len(digits)%2 == 1 {
			digits = "0" + digits
		}
		var err error
		a.MTP, err = hex.DecodeString(digits)
		if err != nil {
			r.expected(alt.offset, "an MTP address in hex digits")
		}
		return a
	default:
		r.expected(alt.offset, "an address")
	}
	readOptional(r, port, &a.Port)
	return a
}

// optionalAddress is like address, for a field that may be absent.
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
	if r.present(f.field[1]) {
		e.Text = r.string()
	}
	return e
}

func (r *reader) transaction() megaco.Transaction {
	alt := r.choice()
	switch alt.name {
	case "transactionRequest":
		f := r.record(recTransactionRequest)
		t := kit.NewTransaction[megaco.Request](&r.memory)
		t.ID = r.uint32()
		t.Actions = r.actions(f.field[1], false)
		return t
	case "transactionReply":
		return r.reply()
	case "transactionPending":
		r.record(recTransactionPending)
		return kit.NewCopy(&r.memory, megaco.Pending{ID: r.uint32()})
	case "transactionResponseAck":
		return r.ack(alt.content)
	case "segmentReply":
		f := r.record(recSegmentReply)
		t := kit.New[megaco.SegmentReply](&r.memory)
		t.ID = r.uint32()
		t.Segment = r.uint16()
		t.LastSegment = r.null(f.field[2])
		return t
	}
	r.expected(alt.offset, "a transaction")
	return nil
}

// ack reads a TransactionResponseAck, which is just a list of TransactionAck.
func (r *reader) ack(at slot) *megaco.Ack {
	t := kit.New[megaco.Ack](&r.memory)
	n := r.list(at)
	for range n {
		ack := kit.Extend(&r.memory, &t.Ranges, initialCapacity(n))
		f := r.record(recTransactionAck)
		ack.First = r.uint32()
		readOptional(r, f.field[1], &ack.Last)
	}
	r.endList(at)
	return t
}

func (r *reader) reply() *megaco.Reply {
	f := r.record(recTransactionReply)
	t := kit.NewTransaction[megaco.Reply](&r.memory)
	t.ID = r.uint32()
	t.AckRequired = r.null(f.field[1])
	alt := r.choice()
	switch alt.name {
	case "actionReplies":
		t.Actions = r.actions(alt.content, true)
	case "transactionError":
		t.Error = r.error()
	default:
		r.expected(alt.offset, "actionReplies or transactionError")
	}
	readOptional(r, f.field[3], &t.Segment)
	t.LastSegment = r.null(f.field[4])
	return t
}

// actions reads a list of ActionReply if reply is set, and otherwise a list of ActionRequest.
func (r *reader) actions(at slot, reply bool) []megaco.Action {
	n := r.list(at)
	list := r.memory.Actions(initialCapacity(n))[:0]
	for range n {
		a := kit.Extend(&r.memory, &list, initialCapacity(n))
		if reply {
			r.actionReply(a)
		} else {
			r.actionRequest(a)
		}
	}
	r.endList(at)
	return list
}

func (r *reader) actionRequest(a *megaco.Action) {
	f := r.record(recActionRequest)
	a.Context = megaco.ContextID(r.uint32())
	if r.present(f.field[1]) {
		a.Properties = r.contextProperties()
	}
	if r.present(f.field[2]) {
		a.Audit = r.contextAudit()
	}
	a.Commands = r.commands(f.field[3], false)
}

func (r *reader) actionReply(a *megaco.Action) {
	f := r.record(recActionReply)
	a.Context = megaco.ContextID(r.uint32())
	if r.present(f.field[1]) {
		a.Error = r.error()
	}
	if r.present(f.field[2]) {
		a.Properties = r.contextProperties()
	}
	a.Commands = r.commands(f.field[3], true)
}

// contextProperties reads a ContextRequest, which holds the properties of a context in requests and in replies.
func (r *reader) contextProperties() *megaco.ContextProperties {
	f := r.record(recContextRequest)
	var priority megaco.Opt[uint16]
	readOptional(r, f.field[0], &priority)
	emergency := r.optionalBool(f.field[1])

	// The result is allocated together with its triples, so their number must be read first.
	triples, end := r.optionalList(f.field[2])
	c, list := kit.NewWithList[megaco.ContextProperties, megaco.Topology](&r.memory, initialCapacity(triples))
	c.Priority = priority
	c.Emergency = emergency
	c.Topology = list[:0]
	for range triples {
		r.topology(kit.Extend(&r.memory, &c.Topology, 1))
	}
	r.endList(end)

	c.IEPS = r.optionalBool(f.field[3])
	if r.present(f.field[4]) {
		c.Attributes = r.parameters(recPropertyParm)
	}
	if r.present(f.field[5]) {
		c.Contexts = r.contexts()
	}
	return c
}

// contexts reads a list of context IDs. Erlang encodes such a list as a string if every number is below 256.
func (r *reader) contexts() (list []megaco.ContextID) {
	if r.tag() == tagString {
		for _, id := range []byte(r.borrowString()) {
			kit.Append(&r.memory, &list, 2, megaco.ContextID(id))
		}
		return list
	}
	n := r.list(copied)
	for range n {
		kit.Append(&r.memory, &list, 2, megaco.ContextID(r.uint32()))
	}
	r.endList(copied)
	return list
}

// topology reads a TopologyRequest, which is one triple.
func (r *reader) topology(t *megaco.Topology) {
	f := r.record(recTopologyRequest)
	t.From = r.termination()
	t.To = r.termination()

	// Field 2 is the flow. A flow of version 3 is in field 4 instead. When OTP has read such a
	// flow from text, it leaves field 2 undefined.
	undefined := false
	if f.field[4] != omitted {
		undefined = r.acceptAtom("undefined")
	}
	if !undefined {
		t.Flow = kit.Flows[r.oneOfAtoms(flowAtoms)]
	}
	readOptional(r, f.field[3], &t.Stream)
	if undefined || r.present(f.field[4]) {
		t.Flow = kit.Flows[r.oneOfAtoms(flowAtoms)]
	}
}
