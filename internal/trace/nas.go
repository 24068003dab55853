package trace

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/nas"
)

// A NAS is one NAS message, or what stands for one that cannot be read.
type NAS struct {
	nas.Part
	IsReadable bool // if not, the Part has only a name
	IsCiphered bool

	isSwitchOff bool // a deregistration or a detach that gets no answer
	isRepeat    bool // of an initial message, in full, within a container
}

func (n *NAS) isEPS() bool { return n.Protocol == nas.ProtocolEMM || n.Protocol == nas.ProtocolESM }

func (n *NAS) isSessionManagement() bool {
	return n.Protocol == nas.Protocol5GSM || n.Protocol == nas.ProtocolESM
}

// hasType is false also for the Service request of EPS, which has none.
func (n *NAS) hasType() bool {
	return n.IsReadable && (n.Protocol != nas.ProtocolEMM || n.Type != serviceRequestEPS)
}

const (
	mostNAS     = 64  // in one message: twice the most bearers that RRC can set up
	longestName = 256 // of a UE; a SUCI of the standard's schemes has about 130 characters
)

var errManyNAS = fmt.Errorf("it has over %d NAS messages, and the rest are not shown", mostNAS)

// A nasReader keeps what reading one PDU after another can use again.
type nasReader struct {
	summary nas.Summary
	name    []byte
}

// read adds a PDU's messages to m, and returns who its UE is by now. U is who that was before, or nil.
func (r *nasReader) read(m *Message, pdu []byte, u *ue, us *ues) *ue {
	if len(m.NAS) >= mostNAS {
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
		m.settle(s.Ciphered && !m.kind.has(opensAtRAN))
		return u
	}

	outer := &m.NAS[first]
	if name := r.nameIn(s); name != nil {
		u = us.withName(u, name)
		m.settle(true)
	}
	if u == nil && m.connection != nil && !s.STMSI.Present {
		u = new(ue)
	}
	// The network assigns a TMSI, and the UE presents it.
	isAssigned := u != nil && m.connection != nil && !m.route.isFromRAN(m.kind)
	switch t := tmsiOf(outer.isEPS(), s.STMSI.Value); {
	case !s.STMSI.Present:
	case isAssigned:
		us.assign(u, t)
	default:
		u = us.withTMSI(u, t)
	}
	if s.Ciphering.Present && u != nil {
		u.ciphering = s.Ciphering.Value.State()
	}
	m.settle(outer.endsIdentification())
	return u
}

func (m *Message) addNAS(s *nas.Summary) {
	for i, part := range s.Parts {
		n := NAS{Part: part, IsReadable: true, isSwitchOff: s.SwitchOff}
		n.isRepeat = i > 0 && !n.isSessionManagement()
		m.NAS = append(m.NAS, n)
	}
	switch {
	case s.Ciphered:
		// After a Part, it is only that one's container.
		m.NAS = append(m.NAS, NAS{Part: nas.Part{Name: "ciphered"}, IsCiphered: true, isRepeat: len(s.Parts) > 0})
	case len(s.Parts) == 0:
		m.NAS = append(m.NAS, NAS{Part: nas.Part{Name: "malformed"}})
	}
	if s.Err != nil {
		m.addProblem(s.Err)
	}
}

// nameIn returns the name of the UE that a PDU gives, or nil.
func (r *nasReader) nameIn(s *nas.Summary) []byte {
	switch {
	case s.IMSI != 0:
		r.name = s.IMSI.AppendDigits(append(r.name[:0], imsiPrefix...))
	case s.SUCI.Present:
		r.name = append(r.name[:0], s.SUCI.Value.String()...)
	default:
		return nil
	}
	return r.name[:min(len(r.name), longestName)]
}

// endsIdentification reports whether the network has no more need to ask who the UE is, once n has been sent.
func (n *NAS) endsIdentification() bool {
	answered := n.does().answers
	return answered != nil && !answered.isCheckedLater
}

// settle notes, if it is so, that nothing more is likely to be learnt about who the UE of m is.
func (m *Message) settle(isSo bool) {
	if isSo && m.connection != nil {
		m.connection.isSettled = true
	}
}
