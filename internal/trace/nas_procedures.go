package trace

import "slices"

// A nasProcedure is one of TS 24.501 or TS 24.301, by the types of its messages.
type nasProcedure struct {
	name     string
	requests []uint8
	accepts  []uint8
	rejects  []uint8
	endedBy  []uint8 // the rejections of other procedures, which make this one fail too
	subject  subject

	isAnswerOptional bool // so it is counted only when it is answered
	isCheckedLater   bool // the network may reject the answer, by one of endedBy
	startsCiphering  bool // so any ciphered answer accepts it
	acceptedByBearer bool // an Initial Context Setup Request accepts it
}

// A subject is what tells apart the requests of one procedure that a UE has at once.
type subject uint8

const (
	noSubject     subject = iota
	bySession             // the PDU session's id, or the EPS bearer's
	byTransaction         // the procedure transaction identity
)

// The messages that end other procedures than their own.
const (
	registrationReject      = 0x44 // and Attach reject
	authenticationReject5GS = 0x58
	authenticationRejectEPS = 0x54
	dlNASTransport          = 0x68

	// EPS's Service request has a header of its own, and no type.
	serviceRequestEPS = 0
)

type types = []uint8

var procedures5GS = []*nasProcedure{
	{name: "Registration", requests: types{0x41}, accepts: types{0x42}, rejects: types{0x44}, endedBy: types{authenticationReject5GS}},
	{name: "Deregistration", requests: types{0x45}, accepts: types{0x46}},
	{name: "Deregistration by the network", requests: types{0x47}, accepts: types{0x48}},
	{name: "Service request", requests: types{0x4C, 0x4F}, accepts: types{0x4E}, rejects: types{0x4D}, endedBy: types{authenticationReject5GS}},
	{name: "Configuration update", requests: types{0x54}, accepts: types{0x55}, isAnswerOptional: true},
	{name: "Authentication", requests: types{0x56}, accepts: types{0x57}, rejects: types{0x59}, endedBy: types{authenticationReject5GS}, isCheckedLater: true},
	{name: "Identification", requests: types{0x5B}, accepts: types{0x5C}},
	{name: "Security mode", requests: types{0x5D}, accepts: types{0x5E}, rejects: types{0x5F}, startsCiphering: true},

	{name: "PDU session establishment", requests: types{0xC1}, accepts: types{0xC2}, rejects: types{0xC3}, subject: bySession},
	{name: "PDU session authentication", requests: types{0xC5}, accepts: types{0xC6}, subject: bySession},
	{name: "PDU session modification request", requests: types{0xC9}, accepts: types{0xCB}, rejects: types{0xCA}, subject: bySession},
	{name: "PDU session modification", requests: types{0xCB}, accepts: types{0xCC}, rejects: types{0xCD}, subject: bySession},
	{name: "PDU session release request", requests: types{0xD1}, accepts: types{0xD3}, rejects: types{0xD2}, subject: bySession},
	{name: "PDU session release", requests: types{0xD3}, accepts: types{0xD4}, subject: bySession},
}

var proceduresEPS = []*nasProcedure{
	{name: "Attach", requests: types{0x41}, accepts: types{0x42}, rejects: types{0x44}, endedBy: types{authenticationRejectEPS}},
	{name: "Detach", requests: types{0x45}, accepts: types{0x46}},
	{name: "Tracking area update", requests: types{0x48}, accepts: types{0x49}, rejects: types{0x4B}, endedBy: types{authenticationRejectEPS}},
	{
		name: "Service request", requests: types{serviceRequestEPS, 0x4C, 0x4D}, accepts: types{0x4F}, rejects: types{0x4E},
		endedBy: types{authenticationRejectEPS}, acceptedByBearer: true,
	},
	{name: "GUTI reallocation", requests: types{0x50}, accepts: types{0x51}},
	{name: "Authentication", requests: types{0x52}, accepts: types{0x53}, rejects: types{0x5C}, endedBy: types{authenticationRejectEPS}, isCheckedLater: true},
	{name: "Identification", requests: types{0x55}, accepts: types{0x56}},
	{name: "Security mode", requests: types{0x5D}, accepts: types{0x5E}, rejects: types{0x5F}, startsCiphering: true},

	{name: "Default bearer activation", requests: types{0xC1}, accepts: types{0xC2}, rejects: types{0xC3}, subject: bySession},
	{name: "Dedicated bearer activation", requests: types{0xC5}, accepts: types{0xC6}, rejects: types{0xC7}, subject: bySession},
	{name: "Bearer modification", requests: types{0xC9}, accepts: types{0xCA}, rejects: types{0xCB}, subject: bySession},
	{name: "Bearer deactivation", requests: types{0xCD}, accepts: types{0xCE}, subject: bySession},
	{
		name: "PDN connectivity", requests: types{0xD0}, accepts: types{0xC1}, rejects: types{0xD1},
		endedBy: types{registrationReject, authenticationRejectEPS}, subject: byTransaction,
	},
	{name: "PDN disconnect", requests: types{0xD2}, accepts: types{0xCD}, rejects: types{0xD3}, subject: byTransaction},
	{name: "Bearer resource allocation", requests: types{0xD4}, accepts: types{0xC5, 0xC9}, rejects: types{0xD5}, subject: byTransaction},
	{name: "Bearer resource modification", requests: types{0xD6}, accepts: types{0xC5, 0xC9, 0xCD}, rejects: types{0xD7}, subject: byTransaction},
	{name: "ESM information", requests: types{0xD9}, accepts: types{0xDA}, subject: byTransaction},
}

// A nasType is what the messages of one type do.
type nasType struct {
	starts  *nasProcedure // or nil
	answers *nasProcedure // or nil
}

var types5GS, typesEPS = indexByType(procedures5GS), indexByType(proceduresEPS)

func indexByType(procedures []*nasProcedure) *[256]nasType {
	var index [256]nasType
	for _, p := range procedures {
		for _, request := range p.requests {
			index[request].starts = p
		}
		for _, answer := range slices.Concat(p.accepts, p.rejects) {
			index[answer].answers = p
		}
	}
	return &index
}

func (n *NAS) does() nasType {
	if n.isEPS() {
		return typesEPS[n.Type]
	}
	return types5GS[n.Type]
}

func (n *NAS) subjectIn(p *nasProcedure) id {
	switch p.subject {
	case bySession:
		return idOf(int64(n.SessionID))
	case byTransaction:
		return idOf(int64(n.PTI))
	}
	return 0
}

// failure words a rejection as a cause to count.
func (n *NAS) failure() string {
	if n.Cause.Present {
		return string(n.appendCause(nil))
	}
	return n.Name
}

// The directions of NAS.
const (
	uplink uint8 = iota
	downlink
)

// addNAS deals with the NAS of a message that has a connection.
func (p *Procedures) addNAS(m *Message) {
	if len(m.NAS) == 0 && !m.hidesRRC && !m.kind.has(setsUpBearers) {
		return
	}
	from := downlink
	if m.route.isFromRAN(m.kind) {
		from = uplink
	}
	if m.hidesRRC {
		p.addCiphered(m, from, false)
	}
	for i := range m.NAS {
		switch n := &m.NAS[i]; {
		case n.isRepeat:
		case n.IsCiphered:
			p.addCiphered(m, from, true)
		case i > 0 && n.isReturnedIn(&m.NAS[i-1]):
			p.addReturned(m, n, m.NAS[i-1].failure())
		case n.IsReadable:
			p.addPlain(m, n, from)
		}
	}
	if m.kind.has(setsUpBearers) {
		c := m.connection
		if i := slices.IndexFunc(c.waiting, func(r request) bool { return r.nas != nil && r.nas.acceptedByBearer }); i >= 0 {
			p.succeed(c, i, m.now()-c.waiting[i].sent)
		}
	}
}

// addCiphered notes that the requests from the other side may have been answered.
func (p *Procedures) addCiphered(m *Message, from uint8, isNAS bool) {
	c := m.connection
	for i, r := range slices.Backward(c.waiting) {
		switch {
		case r.nas == nil || r.from == from:
		case r.nas.startsCiphering && isNAS:
			p.succeed(c, i, m.now()-r.sent)
		default:
			c.waiting[i].mayBeAnswered = true
		}
	}
}

// isReturnedIn reports whether n is the UE's own message, which the AMF could not forward.
func (n *NAS) isReturnedIn(outer *NAS) bool {
	return !n.isEPS() && outer.Type == dlNASTransport && outer.Cause.Present && n.does().starts != nil && n.does().answers == nil
}

func (p *Procedures) addReturned(m *Message, n *NAS, cause string) {
	procedure := n.does().starts
	t := p.tallyOf(m.route.link, procedure.name, procedure)
	p.fail(t, m, m.connection, m.connection.find(t, uplink, n.subjectIn(procedure)), cause)
}

func (p *Procedures) addPlain(m *Message, n *NAS, from uint8) {
	c := m.connection
	isAnswer := false
	for i, r := range slices.Backward(c.waiting) {
		if r.nas == nil {
			continue
		}
		isItsOwn := r.from != from && r.subject == n.subjectIn(r.nas) && !r.isAnswered
		switch {
		case slices.Contains(r.nas.endedBy, n.Type), isItsOwn && slices.Contains(r.nas.rejects, n.Type):
			p.fail(r.tally, m, c, i, n.failure())
			isAnswer = true
		case isItsOwn && slices.Contains(r.nas.accepts, n.Type):
			p.accept(c, i, m.now()-r.sent)
			isAnswer = true
		case r.isAnswered && r.from == from: // the network goes on, so the answer was right
			p.succeed(c, i, r.latency)
		}
	}

	switch does := n.does(); {
	case does.starts != nil && !n.isSwitchOff:
		t := p.tallyOf(m.route.link, does.starts.name, does.starts)
		subject := n.subjectIn(does.starts)
		if earlier := c.find(t, from, subject); earlier >= 0 {
			p.giveUp(c, earlier)
		}
		p.wait(c, request{tally: t, sent: m.now(), frame: m.Place.Frame, subject: subject, from: from})
	case does.starts == nil && does.answers != nil && !isAnswer:
		t := p.tallyOf(m.route.link, does.answers.name, does.answers)
		if slices.Contains(does.answers.rejects, n.Type) {
			p.fail(t, m, c, -1, n.failure())
		} else {
			t.unrequested++
		}
	}
}

func (p *Procedures) accept(c *connection, i int, latency int64) {
	r := &c.waiting[i]
	if r.nas.isCheckedLater {
		r.isAnswered, r.latency = true, latency
	} else {
		p.succeed(c, i, latency)
	}
}
