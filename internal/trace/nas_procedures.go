package trace

import "slices"

func (n *NAS) effect() nasEffect {
	if n.isEPS() {
		return typesEPS[n.Type]
	}
	return types5GS[n.Type]
}

// subjectIn returns n's subject as a message of procedure p, or 0 if p has none.
func (n *NAS) subjectIn(p *nasProcedure) id {
	switch p.subject {
	case bySession:
		return idOf(int64(n.SessionID))
	case byTransaction:
		return idOf(int64(n.PTI))
	}
	return 0
}

// failure returns the cause under which a rejection is counted.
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

// addNAS counts the NAS of a message that has a connection.
func (p *Procedures) addNAS(m *Message) {
	if len(m.NAS) == 0 && !m.hasCipheredRRC && !m.kind.has(setsUpBearers) {
		return
	}
	from := downlink
	if m.route.isFromRAN(m.kind) {
		from = uplink
	}
	if m.hasCipheredRRC {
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
		i := slices.IndexFunc(c.waiting, func(r request) bool { return r.nas != nil && r.nas.acceptedByBearer })
		if i >= 0 {
			p.succeed(c, i, m.now()-c.waiting[i].sent)
		}
	}
}

// addCiphered handles a ciphered message, which may be the answer to any NAS request from the other
// side. isNAS is false if it is the RRC around any NAS that is ciphered.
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
	return !n.isEPS() && outer.Type == dlNASTransport && outer.Cause.Present && n.effect().starts != nil && n.effect().answers == nil
}

// addReturned fails the request that the AMF has returned to the UE.
func (p *Procedures) addReturned(m *Message, n *NAS, cause string) {
	procedure := n.effect().starts
	t := p.tallyOf(m.route.link, procedure.name, procedure)
	i := m.connection.findRequest(t, uplink, n.subjectIn(procedure))
	p.fail(t, m, m.connection, i, cause)
}

// addPlain counts a NAS message that can be read. It may end some requests, and start another.
func (p *Procedures) addPlain(m *Message, n *NAS, from uint8) {
	c := m.connection
	isAnswer := p.answerRequests(m, n, from)

	switch effect := n.effect(); {
	case effect.starts != nil && !n.isSwitchOff:
		t := p.tallyOf(m.route.link, effect.starts.name, effect.starts)
		subject := n.subjectIn(effect.starts)
		if earlier := c.findRequest(t, from, subject); earlier >= 0 {
			p.giveUp(c, earlier) // this is a retry of it
		}
		p.addRequest(c, request{tally: t, sent: m.now(), frame: m.Place.Frame, subject: subject, from: from})

	case effect.starts == nil && effect.answers != nil && !isAnswer:
		// It answers a request that is not in the capture.
		t := p.tallyOf(m.route.link, effect.answers.name, effect.answers)
		if slices.Contains(effect.answers.rejects, n.Type) {
			p.fail(t, m, c, noRequest, n.failure())
		} else {
			t.unrequested++
		}
	}
}

// answerRequests ends the waiting NAS requests that n decides, and reports whether it answered any.
func (p *Procedures) answerRequests(m *Message, n *NAS, from uint8) (isAnswer bool) {
	c := m.connection
	// Go backwards, because ending a request removes it from the slice.
	for i, r := range slices.Backward(c.waiting) {
		if r.nas == nil {
			continue
		}
		mayAnswer := r.from != from && r.subject == n.subjectIn(r.nas) && !r.isAnswered
		switch {
		case slices.Contains(r.nas.endedBy, n.Type), mayAnswer && slices.Contains(r.nas.rejects, n.Type):
			p.fail(r.tally, m, c, i, n.failure())
			isAnswer = true
		case mayAnswer && slices.Contains(r.nas.accepts, n.Type):
			p.accept(c, i, m.now()-r.sent)
			isAnswer = true
		case r.isAnswered && r.from == from:
			// The network has gone on to something else, so it has accepted the answer.
			p.succeed(c, i, r.latency)
		}
	}
	return isAnswer
}

// accept handles the positive answer to request i. If the network may still reject that answer, the
// request goes on waiting.
func (p *Procedures) accept(c *connection, i int, latency int64) {
	r := &c.waiting[i]
	if r.nas.isCheckedLater {
		r.isAnswered = true
		r.latency = latency
	} else {
		p.succeed(c, i, latency)
	}
}
