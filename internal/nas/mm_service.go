package nas

// A ServiceType says why a UE asks for service (clause 9.11.3.50).
type ServiceType uint8

// The commonest service types.
const (
	ServiceSignalling       ServiceType = iota
	ServiceData                         // with UplinkDataStatus
	ServiceMobileTerminated             // an answer to paging
)

// ServiceRequest is sent by an idle UE (clause 8.2.16). The two sets of sessions
// may not be sent in clear: the UE sends the whole message, ciphered, in Container.
type ServiceRequest struct {
	KeySetID KeySetID
	Type     ServiceType
	STMSI    STMSI

	UplinkDataStatus Optional[SessionSet] // the sessions that have data to send
	SessionStatus    Optional[SessionSet] // the sessions that the UE has
	Container        []byte
}

// Append implements [Message].
func (m *ServiceRequest) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeServiceRequest)
	dst = append(dst, halves(uint8(m.KeySetID), uint8(m.Type)))
	identity := Identity{Type: IdentitySTMSI, GUTI: GUTI{STMSI: m.STMSI}}
	dst = identity.appendLVE(dst)
	dst = appendSessionSet(dst, ieiUplinkDataStatus, m.UplinkDataStatus)
	dst = appendSessionSet(dst, ieiSessionStatus, m.SessionStatus)
	return appendTLVE(dst, ieiContainer, m.Container)
}

// Decode implements [Message].
func (m *ServiceRequest) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeServiceRequest)
	first := r.octet("the service type")
	*m = ServiceRequest{KeySetID: KeySetID(first & 0x0F), Type: ServiceType(first >> 4)}

	// Ignore the identity's type. Some simulators leave it unset, and cores accept that.
	identity := r.mandatory("the 5G-S-TMSI", sizeLVE, 1+stmsiSize)
	if identity != nil {
		m.STMSI = parseSTMSI(identity[1:])
	}

	for r.next() {
		switch r.iei {
		case ieiUplinkDataStatus:
			m.UplinkDataStatus = parseSessionSet(r.value)
		case ieiSessionStatus:
			m.SessionStatus = parseSessionSet(r.value)
		case ieiContainer:
			m.Container = r.value
		}
	}
	return r.err
}

// ServiceAccept is sent by the network (clause 8.2.17).
type ServiceAccept struct {
	SessionStatus      Optional[SessionSet]
	ReactivationResult Optional[SessionSet] // the sessions that could not be reactivated
}

// Append implements [Message].
func (m *ServiceAccept) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeServiceAccept)
	dst = appendSessionSet(dst, ieiSessionStatus, m.SessionStatus)
	return appendSessionSet(dst, ieiReactivationResult, m.ReactivationResult)
}

// Decode implements [Message].
func (m *ServiceAccept) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeServiceAccept)
	*m = ServiceAccept{}

	for r.next() {
		switch r.iei {
		case ieiSessionStatus:
			m.SessionStatus = parseSessionSet(r.value)
		case ieiReactivationResult:
			m.ReactivationResult = parseSessionSet(r.value)
		}
	}
	return r.err
}

// ServiceReject is sent by the network (clause 8.2.18).
type ServiceReject struct {
	Cause         MMCause
	SessionStatus Optional[SessionSet]
	T3346         Optional[GPRSTimer2] // how long to wait, under congestion
}

// Append implements [Message].
func (m *ServiceReject) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeServiceReject)
	dst = append(dst, byte(m.Cause))
	dst = appendSessionSet(dst, ieiSessionStatus, m.SessionStatus)
	return appendTimer(dst, ieiT3346, m.T3346)
}

// Decode implements [Message].
func (m *ServiceReject) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeServiceReject)
	*m = ServiceReject{Cause: MMCause(r.octet("the cause"))}

	for r.next() {
		switch r.iei {
		case ieiSessionStatus:
			m.SessionStatus = parseSessionSet(r.value)
		case ieiT3346:
			m.T3346 = Some(GPRSTimer2(r.value[0]))
		}
	}
	return r.err
}

// A PayloadType says what a NAS transport message carries (clause 9.11.3.40).
type PayloadType uint8

// PayloadSM is the type of a payload that is a 5GSM message.
const PayloadSM PayloadType = 1

// A RequestType says what a 5GSM message asks of the AMF (clause 9.11.3.47).
type RequestType uint8

// InitialRequest goes with a [SessionEstablishmentRequest] for a new session.
const InitialRequest RequestType = 1

// ULNASTransport carries a payload from the UE (clause 8.2.10).
type ULNASTransport struct {
	PayloadType PayloadType
	Payload     []byte

	SessionID   uint8       // zero if absent
	RequestType RequestType // zero if absent
	Slice       Optional[SNSSAI]
	DNN         DNN
}

// Append implements [Message].
func (m *ULNASTransport) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeULNASTransport)
	dst = append(dst, byte(m.PayloadType))
	dst = appendLVE(dst, m.Payload)
	dst = appendTV(dst, ieiSessionID, m.SessionID)
	dst = appendHalf(dst, ieiRequestType, uint8(m.RequestType))
	dst = appendSNSSAI(dst, m.Slice)
	return appendTLV(dst, ieiDNN, m.DNN)
}

// Decode implements [Message].
func (m *ULNASTransport) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeULNASTransport)
	*m = ULNASTransport{
		PayloadType: PayloadType(r.octet("the payload type") & 0x0F),
		Payload:     r.mandatory("the payload", sizeLVE, 1),
	}

	for r.next() {
		switch r.iei {
		case ieiSessionID:
			m.SessionID = r.value[0]
		case ieiRequestType:
			m.RequestType = RequestType(r.value[0] & 0x07)
		case ieiSNSSAI:
			m.Slice = parseSNSSAI(r.value)
		case ieiDNN:
			m.DNN = r.value
		}
	}
	return r.err
}

// DLNASTransport carries a payload from the network (clause 8.2.11). With a
// Cause, the payload is the UE's own, which the AMF could not forward.
type DLNASTransport struct {
	PayloadType PayloadType
	Payload     []byte

	SessionID uint8   // zero if absent
	Cause     MMCause // zero if absent
	BackOff   Optional[GPRSTimer3]
}

// Append implements [Message].
func (m *DLNASTransport) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeDLNASTransport)
	dst = append(dst, byte(m.PayloadType))
	dst = appendLVE(dst, m.Payload)
	dst = appendTV(dst, ieiSessionID, m.SessionID)
	dst = appendTV(dst, ieiMMCause, uint8(m.Cause))
	return appendTimer(dst, ieiBackOff, m.BackOff)
}

// Decode implements [Message].
func (m *DLNASTransport) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeDLNASTransport)
	*m = DLNASTransport{
		PayloadType: PayloadType(r.octet("the payload type") & 0x0F),
		Payload:     r.mandatory("the payload", sizeLVE, 1),
	}

	for r.next() {
		switch r.iei {
		case ieiSessionID:
			m.SessionID = r.value[0]
		case ieiMMCause:
			m.Cause = MMCause(r.value[0])
		case ieiBackOff:
			m.BackOff = Some(GPRSTimer3(r.value[0]))
		}
	}
	return r.err
}

// MMStatus reports a protocol error, in either direction (clause 8.2.29).
type MMStatus struct {
	Cause MMCause
}

// Append implements [Message].
func (m *MMStatus) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeMMStatus)
	return append(dst, byte(m.Cause))
}

// Decode implements [Message].
func (m *MMStatus) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeMMStatus)
	m.Cause = MMCause(r.octet("the cause"))
	return r.finish()
}
