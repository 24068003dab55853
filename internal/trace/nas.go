package trace

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/nas"
)

// A NAS is one NAS message, or a placeholder for one that cannot be read.
type NAS struct {
	nas.Part
	IsReadable bool // if not, the Part has only a name
	IsCiphered bool

	isSwitchOff bool // a deregistration or a detach that gets no answer
	isRepeat    bool // it is the full copy of an initial message, inside a container
}

func (n *NAS) isEPS() bool { return n.Protocol == nas.ProtocolEMM || n.Protocol == nas.ProtocolESM }

func (n *NAS) isSessionManagement() bool {
	return n.Protocol == nas.Protocol5GSM || n.Protocol == nas.ProtocolESM
}

// hasType reports whether n has a message type. The Service request of EPS has none.
func (n *NAS) hasType() bool {
	return n.IsReadable && (n.Protocol != nas.ProtocolEMM || n.Type != serviceRequestEPS)
}

const (
	maxNAS        = 64  // in one message: twice the most bearers that RRC can set up
	maxNameLength = 256 // of a UE; a SUCI of the standard's schemes has about 130 characters
)

var errManyNAS = fmt.Errorf("it has over %d NAS messages, and the rest are not shown", maxNAS)

// A nasReader reads NAS PDUs, and reuses its buffers from one to the next.
type nasReader struct {
	summary nas.Summary
	name    []byte
}

// read adds the messages of one NAS PDU to m, and returns who m's UE is now known to be.
// u is who it seemed to be before, or nil.
func (r *nasReader) read(m *Message, pdu []byte, u *ue, us *ueTable) *ue {
	if len(m.NAS) >= maxNAS {
		m.addProblem(errManyNAS)
		return u
	}
	ciphering := nas.CipherUnknown
	if u != nil {
		ciphering = u.ciphering
	}
	s := &r.summary
	s.Read(pdu, ciphering)

	first := len(m.NAS)
	m.addNAS(s)
	if len(s.Parts) == 0 {
		// Once NAS is ciphered, no identity will be seen. But after an initial message the
		// network may still ask for one in clear.
		if s.Ciphered && !m.kind.has(opensAtRAN) {
			m.setIdentityFinal()
		}
		return u
	}

	outer := &m.NAS[first]
	name := r.nameIn(s)
	if name != nil {
		u = us.withName(u, name)
	}
	if name != nil || outer.endsIdentification() {
		m.setIdentityFinal()
	}

	switch {
	case s.STMSI.Present:
		t := tmsiOf(outer.isEPS(), s.STMSI.Value)
		isFromNetwork := u != nil && m.connection != nil && !m.route.isFromRAN(m.kind)
		if isFromNetwork {
			us.assign(u, t)
		} else {
			u = us.withTMSI(u, t)
		}
	case u == nil && m.connection != nil:
		u = new(ue)
	}

	if s.Ciphering.Present && u != nil {
		u.ciphering = s.Ciphering.Value.State()
	}
	return u
}

// addNAS adds the parts of a summary to m, and a placeholder for what could not be read.
func (m *Message) addNAS(s *nas.Summary) {
	for i, part := range s.Parts {
		n := NAS{Part: part, IsReadable: true, isSwitchOff: s.SwitchOff}
		n.isRepeat = i > 0 && !n.isSessionManagement()
		m.NAS = append(m.NAS, n)
	}
	switch {
	case s.Ciphered:
		// If a Part could be read, only its container is ciphered.
		m.NAS = append(m.NAS, NAS{Part: nas.Part{Name: "ciphered"}, IsCiphered: true, isRepeat: len(s.Parts) > 0})
	case len(s.Parts) == 0:
		m.NAS = append(m.NAS, NAS{Part: nas.Part{Name: "malformed"}})
	}
	if s.Err != nil {
		m.addProblem(s.Err)
	}
}

// nameIn returns the UE's name if the summary has an IMSI or a SUCI, and otherwise nil. The name is
// valid until the next call.
func (r *nasReader) nameIn(s *nas.Summary) []byte {
	switch {
	case s.IMSI != 0:
		r.name = s.IMSI.AppendDigits(append(r.name[:0], imsiPrefix...))
	case s.SUCI.Present:
		r.name = append(r.name[:0], s.SUCI.Value.String()...)
	default:
		return nil
	}
	return r.name[:min(len(r.name), maxNameLength)]
}

// endsIdentification reports whether n is an answer after which the network has no more need to ask who the UE is.
func (n *NAS) endsIdentification() bool {
	answered := n.effect().answers
	return answered != nil && !answered.isCheckedLater
}

// setIdentityFinal notes that nothing more is likely to be learnt about who m's UE is,
// so its messages need not be held back.
func (m *Message) setIdentityFinal() {
	if m.connection != nil {
		m.connection.isIdentityFinal = true
	}
}
