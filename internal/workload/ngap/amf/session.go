package amf

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// Every session has one best-effort QoS flow, at 100 Mbit/s.
const (
	flowID     = 1
	bestEffort = 9 // a 5QI

	lastSessionID = 15
)

var (
	qosRules = nas.DefaultQoSRules(flowID)
	qosFlows = nas.DefaultQoSFlows(flowID, bestEffort)

	// The protocol configuration options give an IPv4 MTU of 1400 (TS 24.008 clause 10.5.6.3).
	sessionOptions = []byte{0x80, 0x00, 0x10, 2, 0x05, 0x78}

	flowSetups = pdu.FlowSetups{{Id: flowID, Quality: pdu.Quality{
		Class: pdu.Quality_Class{Alt: &pdu.Quality_Class_Standard{FiveQI: bestEffort}}, Retention: pdu.Retention{Priority: 1},
	}}}

	// There is no UPF, so a gNB that sends user traffic sends it to itself.
	upf = pdu.Address{Bytes: []byte{127, 0, 0, 1}, Len: 32}
)

// onTransport handles the 5GSM message in a UL NAS transport, as an SMF would.
func (u *ue) onTransport(plain []byte) error {
	var m nas.ULNASTransport
	if err := m.Decode(plain); err != nil {
		return err
	}
	if m.PayloadType != nas.PayloadSM {
		return nil
	}

	t, err := nas.TypeOf(m.Payload)
	switch {
	case err != nil:
		return err
	case t == nas.TypeSessionEstablishmentRequest:
		return u.onSessionRequest(&m)
	case t == nas.TypeSessionReleaseRequest:
		return u.onSessionReleaseRequest(m.Payload)
	case t != nas.TypeSessionReleaseComplete:
		u.amf.protocolError("%v: the stand-in does not serve %v", u, t)
		u.sendNAS(nas.Ciphered, u.wrapInTransport(m.SessionID, m.Payload, nas.MMPayloadNotForwarded))
	}
	return nil
}

// wrapInTransport returns a plain DL NAS transport that carries a 5GSM message. A cause other than 0
// says that the payload is the UE's own, and was not forwarded.
func (u *ue) wrapInTransport(sessionID uint8, payload []byte, cause nas.MMCause) []byte {
	m := nas.DLNASTransport{PayloadType: nas.PayloadSM, Payload: payload, SessionID: sessionID, Cause: cause}
	return m.Append(u.amf.plain[:0])
}

// onSessionRequest accepts or rejects a PDU session establishment request.
func (u *ue) onSessionRequest(transport *nas.ULNASTransport) error {
	a := u.amf
	var m nas.SessionEstablishmentRequest
	if err := m.Decode(transport.Payload); err != nil {
		return err
	}
	if cause := a.checkSession(transport, &m); cause != 0 {
		a.refusal("%v: session refused with %v; the AMF has slice %v and DNN %v", u, cause, a.Network.Slice, a.Network.DNN)
		a.inner = (&nas.SessionEstablishmentReject{SessionHeader: m.SessionHeader, Cause: cause}).Append(a.inner[:0])
		u.sendNAS(nas.Ciphered, u.wrapInTransport(m.SessionID, a.inner, 0))
		return nil
	}

	a.counts.Sessions++
	u.sessions |= 1 << m.SessionID

	accept := a.sessionAccept(&m)
	a.inner = accept.Append(a.inner[:0])
	resources := u.resourcesOf(1 << m.SessionID)
	resources[0].NAS = u.protect(nas.Ciphered, u.wrapInTransport(m.SessionID, a.inner, 0))
	u.send(&pdu.SessionSetupRequest{
		AMFID: asn1.Some(u.amfID), RANID: asn1.Some(u.ranID), SessionsToSetUp: resources, UEBitRates: &ueBitRates,
	})
	if u.plan == noProvocation {
		u.planFirstDue(sessionRelease)
	}
	return nil
}

// sessionAccept returns the answer to a request for a session, with the next address in 10.45.0.0/16.
func (a *AMF) sessionAccept(m *nas.SessionEstablishmentRequest) nas.SessionEstablishmentAccept {
	// No packet is ever sent to the address, so it does not matter that addresses repeat.
	const firstHost, hosts = 2, 1<<16 - 3
	host := firstHost + a.counts.Sessions%hosts
	accept := nas.SessionEstablishmentAccept{
		SessionHeader: m.SessionHeader, Type: nas.IPv4, SSCMode: 1, QoSRules: qosRules, QoSFlows: qosFlows,
		AMBR:    nas.AMBR{Downlink: nas.Mbps(100), Uplink: nas.Mbps(100)},
		Address: nas.Address{Type: nas.IPv4, IPv4: [4]byte{10, 45, byte(host >> 8), byte(host)}},
		Slice:   nas.Some(a.Network.Slice), DNN: a.Network.DNN, Options: sessionOptions,
	}
	if m.Type == nas.IPv4v6 {
		accept.Cause = nas.SMIPv4Only
	}
	return accept
}

// checkSession returns the cause with which to reject a session, or 0 to accept it.
func (a *AMF) checkSession(transport *nas.ULNASTransport, m *nas.SessionEstablishmentRequest) nas.SMCause {
	// The comparison of the octets is a fast path, which does not allocate.
	dnn := transport.DNN
	isOurDNN := len(dnn) == 0 || bytes.Equal(dnn, a.Network.DNN) || strings.EqualFold(dnn.String(), a.Network.DNN.String())
	switch {
	case m.SessionID < 1 || m.SessionID > lastSessionID:
		return nas.SMInvalidSessionID
	case transport.Slice.Present && transport.Slice.Value != a.Network.Slice:
		return nas.SMUnknownDNNInSlice
	case !isOurDNN:
		return nas.SMUnknownDNN
	case m.Type != 0 && m.Type != nas.IPv4 && m.Type != nas.IPv4v6:
		return nas.SMIPv4Only
	}
	return 0
}

// resourcesOf returns what the gNB must set up for the given sessions. The result points into AMF.transfers.
func (u *ue) resourcesOf(sessions nas.SessionSet) (resources pdu.SessionSetups) {
	a := u.amf
	a.transfers = a.transfers[:0]
	for id := range uint8(lastSessionID + 1) {
		if !sessions.Has(id) {
			continue
		}

		// The tunnel's id is made of the UE's and the session's, so it needs no allocator.
		const sessionIDBits = 4
		tunnel := pdu.Endpoint_Gtp{Address: upf}
		binary.BigEndian.PutUint32(tunnel.Teid[:], uint32(u.amfID)<<sessionIDBits|uint32(id))
		transfer := pdu.SetupRequestTransfer{
			SessionBitRates: &ueBitRates, Uplink: &pdu.Endpoint{Alt: &tunnel},
			SessionType: asn1.Some(pdu.SessionType_Ipv4), Flows: flowSetups,
		}
		start := len(a.transfers)
		a.transfers, _ = transfer.AppendAPER(a.transfers) // all its values are ours, and in range
		resources = append(resources, pdu.SessionSetup{
			Id: pdu.SessionID(id), Slice: a.sliceItems[0].Slice, Transfer: a.transfers[start:],
		})
	}
	return resources
}

func (u *ue) onSessionReleaseRequest(payload []byte) error {
	a := u.amf
	var m nas.SessionReleaseRequest
	if err := m.Decode(payload); err != nil {
		return err
	}
	if u.sessions.Has(m.SessionID) {
		u.releaseSession(m.SessionHeader)
		return nil
	}
	a.refusal("%v: it has no session %d to release", u, m.SessionID)
	a.inner = (&nas.SessionReleaseReject{SessionHeader: m.SessionHeader, Cause: nas.SMInvalidSessionID}).Append(a.inner[:0])
	u.sendNAS(nas.Ciphered, u.wrapInTransport(m.SessionID, a.inner, 0))
	return nil
}

// releaseSession tells the gNB and the UE to release a session. The header's PTI is 0 unless the UE
// asked for that.
func (u *ue) releaseSession(header nas.SessionHeader) {
	a := u.amf
	u.sessions &^= 1 << header.SessionID
	a.inner = (&nas.SessionReleaseCommand{SessionHeader: header, Cause: nas.SMRegularDeactivation}).Append(a.inner[:0])
	transfer := pdu.ReleaseCommandTransfer{Cause: *pdu.NASCause_NormalRelease.Cause()}
	a.transfers, _ = transfer.AppendAPER(a.transfers[:0]) // its one value is in range
	u.send(&pdu.SessionReleaseCommand{
		AMFID: asn1.Some(u.amfID), RANID: asn1.Some(u.ranID),
		NAS:               u.protect(nas.Ciphered, u.wrapInTransport(header.SessionID, a.inner, 0)),
		SessionsToRelease: pdu.SessionTransfers{{Id: pdu.SessionID(header.SessionID), Transfer: a.transfers}},
	})
}
