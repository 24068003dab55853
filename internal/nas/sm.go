package nas

// A SessionHeader starts every 5GSM message.
type SessionHeader struct {
	SessionID uint8 // 1 to 15

	// PTI, the procedure transaction identity, pairs a UE's request with its answer.
	// It is from 1 to 254, or zero in a procedure that the network started.
	PTI uint8
}

func (h SessionHeader) appendHeader(dst []byte, messageType Type) []byte {
	return append(dst, discriminator5GSM, h.SessionID, h.PTI, byte(messageType))
}

// SessionEstablishmentRequest is sent by the UE (clause 8.3.1). Append says that
// the UE can protect the integrity of user data at its full rate.
type SessionEstablishmentRequest struct {
	SessionHeader
	Type    SessionType // zero if absent
	SSCMode uint8       // 1 to 3, or zero if absent
	Options []byte      // extended protocol configuration options
}

// Append implements [Message].
func (m *SessionEstablishmentRequest) Append(dst []byte) []byte {
	const fullDataRate = 0xFF
	dst = m.appendHeader(dst, TypeSessionEstablishmentRequest)
	dst = append(dst, fullDataRate, fullDataRate)
	dst = appendHalf(dst, ieiSessionType, uint8(m.Type))
	dst = appendHalf(dst, ieiSSCMode, m.SSCMode)
	return appendTLVE(dst, ieiOptions, m.Options)
}

// Decode implements [Message].
func (m *SessionEstablishmentRequest) Decode(pdu []byte) error {
	var r reader
	*m = SessionEstablishmentRequest{SessionHeader: r.openSession(pdu, TypeSessionEstablishmentRequest)}
	r.mandatory("the integrity protection maximum data rate", 2, 2)

	for r.next() {
		switch r.iei {
		case ieiSessionType:
			m.Type = SessionType(r.value[0] & 0x07)
		case ieiSSCMode:
			m.SSCMode = r.value[0] & 0x07
		case ieiOptions:
			m.Options = r.value
		}
	}
	return r.err
}

// SessionEstablishmentAccept is sent by the network (clause 8.3.2).
type SessionEstablishmentAccept struct {
	SessionHeader
	Type     SessionType
	SSCMode  uint8
	QoSRules QoSRules
	AMBR     AMBR

	Cause    SMCause // why Type is not what the UE asked for; zero if absent
	Address  Address
	Slice    Optional[SNSSAI]
	QoSFlows QoSFlows
	Options  []byte // extended protocol configuration options
	DNN      DNN
}

// Append implements [Message].
func (m *SessionEstablishmentAccept) Append(dst []byte) []byte {
	dst = m.appendHeader(dst, TypeSessionEstablishmentAccept)
	dst = append(dst, halves(uint8(m.Type), m.SSCMode))
	dst = appendLVE(dst, m.QoSRules)
	dst = m.AMBR.appendLV(dst)
	dst = appendTV(dst, ieiSMCause, uint8(m.Cause))
	dst = appendAddress(dst, m.Address)
	dst = appendSNSSAI(dst, m.Slice)
	dst = appendTLVE(dst, ieiQoSFlows, m.QoSFlows)
	dst = appendTLVE(dst, ieiOptions, m.Options)
	return appendTLV(dst, ieiDNN, m.DNN)
}

// Decode implements [Message].
func (m *SessionEstablishmentAccept) Decode(pdu []byte) error {
	var r reader
	header := r.openSession(pdu, TypeSessionEstablishmentAccept)
	selected := r.octet("the session type")
	*m = SessionEstablishmentAccept{
		SessionHeader: header,
		Type:          SessionType(selected & 0x07),
		SSCMode:       selected >> 4 & 0x07,
		QoSRules:      r.mandatory("the list of QoS rules", sizeLVE, 4),
		AMBR:          parseAMBR(r.mandatory("the session AMBR", sizeLV, ambrSize)),
	}

	for r.next() {
		switch r.iei {
		case ieiSMCause:
			m.Cause = SMCause(r.value[0])
		case ieiAddress:
			m.Address = parseAddress(r.value)
		case ieiSNSSAI:
			m.Slice = parseSNSSAI(r.value)
		case ieiQoSFlows:
			m.QoSFlows = r.value
		case ieiOptions:
			m.Options = r.value
		case ieiDNN:
			m.DNN = r.value
		}
	}
	return r.err
}

// SessionEstablishmentReject is sent by the network (clause 8.3.3).
type SessionEstablishmentReject struct {
	SessionHeader
	Cause   SMCause
	BackOff Optional[GPRSTimer3]
}

// Append implements [Message].
func (m *SessionEstablishmentReject) Append(dst []byte) []byte {
	dst = m.appendHeader(dst, TypeSessionEstablishmentReject)
	dst = append(dst, byte(m.Cause))
	return appendTimer(dst, ieiBackOff, m.BackOff)
}

// Decode implements [Message].
func (m *SessionEstablishmentReject) Decode(pdu []byte) error {
	var r reader
	m.SessionHeader = r.openSession(pdu, TypeSessionEstablishmentReject)
	m.Cause = SMCause(r.octet("the cause"))
	m.BackOff = r.backOff()
	return r.err
}

// SessionModificationCommand is sent by the network (clause 8.3.9). The changes that it asks for are not kept.
type SessionModificationCommand struct {
	SessionHeader
	Cause SMCause // zero if absent
}

// Append implements [Message].
func (m *SessionModificationCommand) Append(dst []byte) []byte {
	dst = m.appendHeader(dst, TypeSessionModificationCommand)
	return appendTV(dst, ieiSMCause, uint8(m.Cause))
}

// Decode implements [Message].
func (m *SessionModificationCommand) Decode(pdu []byte) error {
	var r reader
	m.SessionHeader = r.openSession(pdu, TypeSessionModificationCommand)
	m.Cause = r.optionalCause()
	return r.err
}

// SessionModificationComplete is sent by the UE (clause 8.3.10).
type SessionModificationComplete struct {
	SessionHeader
	Cause SMCause // zero if absent
}

// Append implements [Message].
func (m *SessionModificationComplete) Append(dst []byte) []byte {
	dst = m.appendHeader(dst, TypeSessionModificationComplete)
	return appendTV(dst, ieiSMCause, uint8(m.Cause))
}

// Decode implements [Message].
func (m *SessionModificationComplete) Decode(pdu []byte) error {
	var r reader
	m.SessionHeader = r.openSession(pdu, TypeSessionModificationComplete)
	m.Cause = r.optionalCause()
	return r.err
}

// SessionReleaseRequest is sent by the UE (clause 8.3.12).
type SessionReleaseRequest struct {
	SessionHeader
	Cause SMCause // zero if absent
}

// Append implements [Message].
func (m *SessionReleaseRequest) Append(dst []byte) []byte {
	dst = m.appendHeader(dst, TypeSessionReleaseRequest)
	return appendTV(dst, ieiSMCause, uint8(m.Cause))
}

// Decode implements [Message].
func (m *SessionReleaseRequest) Decode(pdu []byte) error {
	var r reader
	m.SessionHeader = r.openSession(pdu, TypeSessionReleaseRequest)
	m.Cause = r.optionalCause()
	return r.err
}

// SessionReleaseReject is sent by the network (clause 8.3.13).
type SessionReleaseReject struct {
	SessionHeader
	Cause SMCause
}

// Append implements [Message].
func (m *SessionReleaseReject) Append(dst []byte) []byte {
	dst = m.appendHeader(dst, TypeSessionReleaseReject)
	return append(dst, byte(m.Cause))
}

// Decode implements [Message].
func (m *SessionReleaseReject) Decode(pdu []byte) error {
	var r reader
	m.SessionHeader = r.openSession(pdu, TypeSessionReleaseReject)
	m.Cause = SMCause(r.octet("the cause"))
	return r.finish()
}

// SessionReleaseCommand is sent by the network (clause 8.3.14).
type SessionReleaseCommand struct {
	SessionHeader
	Cause   SMCause
	BackOff Optional[GPRSTimer3]
}

// Append implements [Message].
func (m *SessionReleaseCommand) Append(dst []byte) []byte {
	dst = m.appendHeader(dst, TypeSessionReleaseCommand)
	dst = append(dst, byte(m.Cause))
	return appendTimer(dst, ieiBackOff, m.BackOff)
}

// Decode implements [Message].
func (m *SessionReleaseCommand) Decode(pdu []byte) error {
	var r reader
	m.SessionHeader = r.openSession(pdu, TypeSessionReleaseCommand)
	m.Cause = SMCause(r.octet("the cause"))
	m.BackOff = r.backOff()
	return r.err
}

// SessionReleaseComplete is sent by the UE (clause 8.3.15).
type SessionReleaseComplete struct {
	SessionHeader
	Cause SMCause // zero if absent
}

// Append implements [Message].
func (m *SessionReleaseComplete) Append(dst []byte) []byte {
	dst = m.appendHeader(dst, TypeSessionReleaseComplete)
	return appendTV(dst, ieiSMCause, uint8(m.Cause))
}

// Decode implements [Message].
func (m *SessionReleaseComplete) Decode(pdu []byte) error {
	var r reader
	m.SessionHeader = r.openSession(pdu, TypeSessionReleaseComplete)
	m.Cause = r.optionalCause()
	return r.err
}

// SMStatus reports a protocol error, in either direction (clause 8.3.16).
type SMStatus struct {
	SessionHeader
	Cause SMCause
}

// Append implements [Message].
func (m *SMStatus) Append(dst []byte) []byte {
	dst = m.appendHeader(dst, TypeSMStatus)
	return append(dst, byte(m.Cause))
}

// Decode implements [Message].
func (m *SMStatus) Decode(pdu []byte) error {
	var r reader
	m.SessionHeader = r.openSession(pdu, TypeSMStatus)
	m.Cause = SMCause(r.octet("the cause"))
	return r.finish()
}

// optionalCause reads the rest of a 5GSM message, and returns its optional cause, or zero.
func (r *reader) optionalCause() (cause SMCause) {
	for r.next() {
		if r.iei == ieiSMCause {
			cause = SMCause(r.value[0])
		}
	}
	return cause
}

// backOff reads the rest of a 5GSM message, and returns its back-off timer.
func (r *reader) backOff() (timer Optional[GPRSTimer3]) {
	for r.next() {
		if r.iei == ieiBackOff {
			timer = Some(GPRSTimer3(r.value[0]))
		}
	}
	return timer
}
