package ngap

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// onMessage acts on a message from the AMF.
func (g *gnb) onMessage(b []byte) {
	r := g.run
	r.tally.events[messageReceived]++
	decoded, err := r.codec.Decode(b)
	if err != nil {
		g.onMalformed(err)
		return
	}
	if decoded.Problem != nil {
		r.tally.warnOnce("flaw", "The AMF sent a message that breaks NGAP's rules, and was read as far as it could be: %v.", decoded.Problem)
	}
	switch m := decoded.Message.(type) {
	case *pdu.DownlinkNASTransport:
		if u := g.find(m.AMFID, m.RANID); u != nil {
			u.onNAS(m.NAS)
		}
	case *pdu.ContextSetupRequest:
		g.onContextSetup(m)
	case *pdu.SessionSetupRequest:
		g.onSessionSetup(m)
	case *pdu.SessionModifyRequest:
		g.onSessionModify(m)
	case *pdu.SessionReleaseCommand:
		g.onSessionRelease(m)
	case *pdu.ContextModificationRequest:
		g.onContextModification(m)
	case *pdu.ContextReleaseCommand:
		g.onContextRelease(m)
	default:
		g.onNodeMessage(m)
	}
}

// onNodeMessage acts on a message that belongs to no one connection.
func (g *gnb) onNodeMessage(message any) {
	r := g.run
	switch m := message.(type) {
	case *pdu.SetupResponse:
		g.onSetupResponse()
	case *pdu.SetupFailure:
		if !g.isUp {
			g.refusal = setupRefused(m.Cause)
		}
	case *pdu.Paging:
		g.onPaging(m)
	case *pdu.Reset:
		g.onReset(m)
	case *pdu.ResetAcknowledge:
		g.onResetAcknowledge(m)
	case *pdu.ErrorIndication:
		g.onErrorIndication(m)
	case *pdu.AMFConfigurationUpdate:
		g.send(link.NodeStream, &pdu.PDU_Success{Value: &pdu.AMFConfigurationUpdateAcknowledge{}})
	case *pdu.OverloadStart:
		r.tally.warnOnce("overload", "The AMF said that it was overloaded. A real gNB would then turn UEs away, and these did not.")
	case pdu.Unknown:
		r.tally.events[ignoredMessage]++
		if m.NeedsError {
			g.indicateError(&pdu.ErrorIndication{Cause: pdu.ProtocolCause_AbstractSyntaxErrorReject.Cause()})
		}
	default:
		r.tally.events[ignoredMessage]++
		g.indicateError(&pdu.ErrorIndication{Cause: pdu.ProtocolCause_MessageNotCompatibleWithReceiverState.Cause()})
	}
}

func (g *gnb) onMalformed(err error) {
	f := failure{cause: "an NGAP message was malformed", detail: err.Error()}
	if !g.isUp {
		f.hint = "check that this is an AMF's address"
		g.refusal = f
		return
	}
	g.run.tally.addFailure(setup, g.run.phase, f, 0)
	g.indicateError(&pdu.ErrorIndication{Cause: pdu.ProtocolCause_TransferSyntaxError.Cause()})
}

func (g *gnb) indicateError(m *pdu.ErrorIndication) {
	if m.RANID.OK {
		g.sendAbout(m.RANID.V, &pdu.PDU_Request{Value: m})
	} else {
		g.send(link.NodeStream, &pdu.PDU_Request{Value: m})
	}
}

func (g *gnb) onSetupResponse() {
	r := g.run
	if g.isUp || g.refusal != nil {
		return
	}
	g.isUp = true
	r.gnbsUp++
	r.tally.addSuccess(setup, measuring, r.now-g.setupBegan)
}

// find returns the UE that a message is about. If there is none, it tells the AMF.
func (g *gnb) find(amfID asn1.Opt[pdu.AMFID], ranID asn1.Opt[pdu.RANID]) *ue {
	if !amfID.OK || !ranID.OK {
		g.onMalformed(errNoIDs)
		return nil
	}
	u := g.byRANID[ranID.V]
	if u == nil {
		// It may be late for a connection that we have given up.
		g.run.tally.events[ignoredMessage]++
		g.indicateError(&pdu.ErrorIndication{AMFID: amfID, RANID: ranID, Cause: pdu.RadioCause_UnknownLocalUENGAPID.Cause()})
		return nil
	}
	u.setAMFID(amfID.V)
	return u
}

var errNoIDs = errors.New("it lacks an id of its UE")

// deliver passes on NAS that came with the resources of sessions: first any of the message's own.
func (u *ue) deliver(own pdu.NAS, sessions pdu.SessionSetups) {
	connection := u.ranID
	if own != nil {
		u.onNAS(own)
	}
	for i := range sessions {
		if sessions[i].NAS != nil && u.ranID == connection {
			u.onNAS(sessions[i].NAS)
		}
	}
}

func (g *gnb) onContextSetup(m *pdu.ContextSetupRequest) {
	u := g.find(m.AMFID, m.RANID)
	if u == nil {
		return
	}
	if results, ok := u.setUpResources(m.SessionsToSetUpInContext); ok {
		u.sendNGAP(&pdu.PDU_Success{Value: &pdu.ContextSetupResponse{AMFID: m.AMFID, RANID: m.RANID, SessionsSetUpInContext: results}})
		u.deliver(m.NAS, m.SessionsToSetUpInContext)
	}
}

func (g *gnb) onSessionSetup(m *pdu.SessionSetupRequest) {
	u := g.find(m.AMFID, m.RANID)
	if u == nil {
		return
	}
	if results, ok := u.setUpResources(m.SessionsToSetUp); ok {
		u.sendNGAP(&pdu.PDU_Success{Value: &pdu.SessionSetupResponse{AMFID: m.AMFID, RANID: m.RANID, SessionsSetUp: results}})
		u.deliver(m.NAS, m.SessionsToSetUp)
	}
}

// setUpResources accepts every QoS flow of some sessions, and gives each session a tunnel. If it cannot, the UE has failed.
func (u *ue) setUpResources(sessions pdu.SessionSetups) (results pdu.SessionTransfers, ok bool) {
	r := u.run
	r.transfers = r.transfers[:0]
	for i := range sessions {
		start := len(r.transfers)
		if err := u.appendSetupResponse(&sessions[i]); err != nil {
			u.fail(malformedTransfer(err))
			return nil, false
		}
		u.active |= 1 << sessions[i].Id
		results = append(results, pdu.SessionTransfer{Id: sessions[i].Id, Transfer: r.transfers[start:]})
	}
	return results, true
}

func (u *ue) appendSetupResponse(s *pdu.SessionSetup) error {
	r := u.run
	request, err := r.codec.DecodeSetupTransfer(s.Transfer)
	if err != nil {
		return err
	}
	tunnel := pdu.Endpoint_Gtp{Address: u.gnb.n3}
	binary.BigEndian.PutUint32(tunnel.Teid[:], uint32(u.ranID)<<4|uint32(s.Id)%16)
	response := pdu.SetupResponseTransfer{Downlink: pdu.FlowTunnel{Endpoint: pdu.Endpoint{Alt: &tunnel}}}
	for i := range request.Flows {
		response.Downlink.Flows = append(response.Downlink.Flows, pdu.Flow{Id: request.Flows[i].Id})
	}
	b, err := response.AppendAPER(r.transfers)
	if err != nil {
		return fmt.Errorf("its QoS flows: %w", err)
	}
	r.transfers = b
	return nil
}

func (g *gnb) onSessionModify(m *pdu.SessionModifyRequest) {
	u := g.find(m.AMFID, m.RANID)
	if u == nil {
		return
	}
	response := pdu.SessionModifyResponse{AMFID: m.AMFID, RANID: m.RANID}
	var withNAS pdu.SessionSetups
	for _, s := range m.SessionsToModify {
		transfer, err := g.acceptChanges(s.Transfer)
		if err != nil {
			u.fail(malformedTransfer(err))
			return
		}
		response.SessionsModified = append(response.SessionsModified, pdu.SessionTransfer{Id: s.Id, Transfer: transfer})
		withNAS = append(withNAS, pdu.SessionSetup{NAS: s.NAS})
	}
	u.sendNGAP(&pdu.PDU_Success{Value: &response})
	u.deliver(nil, withNAS)
}

// acceptChanges returns the transfer that accepts every QoS flow that a request's transfer adds or modifies.
func (g *gnb) acceptChanges(transfer []byte) ([]byte, error) {
	request, err := g.run.codec.DecodeModifyTransfer(transfer)
	if err != nil {
		return nil, err
	}
	var response pdu.ModifyResponseTransfer
	for i := range request.FlowChanges {
		response.Flows = append(response.Flows, pdu.FlowIDItem{Id: request.FlowChanges[i].Id})
	}
	return response.AppendAPER(nil)
}

func malformedTransfer(err error) failure {
	return failure{cause: "the PDU session's transfer was malformed", detail: err.Error()}
}

func (g *gnb) onSessionRelease(m *pdu.SessionReleaseCommand) {
	u := g.find(m.AMFID, m.RANID)
	if u == nil {
		return
	}
	response := pdu.SessionReleaseResponse{AMFID: m.AMFID, RANID: m.RANID}
	for _, s := range m.SessionsToRelease {
		u.active &^= 1 << s.Id
		response.SessionsReleased = append(response.SessionsReleased, pdu.SessionTransfer{Id: s.Id, Transfer: pdu.EmptyTransfer})
	}
	u.sendNGAP(&pdu.PDU_Success{Value: &response})
	u.deliver(m.NAS, nil)
}

func (g *gnb) onContextModification(m *pdu.ContextModificationRequest) {
	u := g.find(m.AMFID, m.RANID)
	if u == nil {
		return
	}
	if m.NewAMFID.OK {
		u.setAMFID(m.NewAMFID.V)
	}
	u.sendNGAP(&pdu.PDU_Success{Value: &pdu.ContextModificationResponse{AMFID: asn1.Some(u.amfID), RANID: m.RANID}})
}

func (g *gnb) onContextRelease(m *pdu.ContextReleaseCommand) {
	var ids pdu.IDPair
	if pair := m.IDs.GetPair(); pair != nil {
		ids = *pair
	} else if id := m.IDs.GetAMF(); id != nil && g.byAMFID[*id] != nil {
		ids = pdu.IDPair{AMF: *id, RAN: g.byAMFID[*id].ranID}
	} else {
		g.run.tally.events[ignoredMessage]++
		return
	}

	// A connection that we have given up is confirmed too, so that the AMF need not wait.
	complete := pdu.ContextReleaseComplete{AMFID: asn1.Some(ids.AMF), RANID: asn1.Some(ids.RAN)}
	u := g.byRANID[ids.RAN]
	if u != nil {
		complete.ActiveSessionsAtRelease = u.activeSessions()
	}
	g.sendAbout(ids.RAN, &pdu.PDU_Success{Value: &complete})
	switch {
	case u == nil:
	case u.procedure == idle || u.procedure == closing:
		u.onConnectionLost(failure{}, true)
	default:
		g.run.tally.events[networkRelease]++
		u.onConnectionLost(ngapFailure("UE Context Release Command", m.Cause), isEveryday(m.Cause))
	}
}

// isEveryday reports whether a cause for a release says only that the connection seemed to have no more use.
func isEveryday(cause *pdu.Cause) bool {
	ofNAS, ofRadio := cause.GetNAS(), cause.GetRadioNetwork()
	return ofNAS != nil && *ofNAS == pdu.NASCause_NormalRelease || ofRadio != nil && *ofRadio == pdu.RadioCause_UserInactivity
}

// onPaging is called for each gNB of the tracking area. After the first, the UE is no longer idle.
func (g *gnb) onPaging(m *pdu.Paging) {
	identity := m.Identity.GetSTMSI()
	if identity == nil {
		return
	}
	if u := g.run.idleUEs[network.NASIdentity(identity).Bits()]; u != nil {
		u.onPaged()
	}
}

// lookUp returns the UE that has either id, or nil.
func (g *gnb) lookUp(amfID asn1.Opt[pdu.AMFID], ranID asn1.Opt[pdu.RANID]) *ue {
	switch {
	case ranID.OK:
		return g.byRANID[ranID.V]
	case amfID.OK:
		return g.byAMFID[amfID.V]
	}
	return nil
}

func (g *gnb) onReset(m *pdu.Reset) {
	g.run.tally.events[resetByAMF]++
	var acknowledge pdu.ResetAcknowledge
	if part := m.Scope.GetPart(); part != nil {
		acknowledge.Connections = part
	}
	g.send(link.NodeStream, &pdu.PDU_Success{Value: &acknowledge})

	f := ngapFailure("NG Reset", m.Cause)
	if acknowledge.Connections == nil {
		g.loseAllConnections(f)
	}
	for _, c := range acknowledge.Connections {
		if u := g.lookUp(c.AMF, c.RAN); u != nil {
			u.onConnectionLost(f, false)
		}
	}
}

func (g *gnb) onResetAcknowledge(m *pdu.ResetAcknowledge) {
	var ues []*ue
	for _, c := range m.Connections {
		ues = append(ues, g.lookUp(c.AMF, c.RAN))
	}
	if m.Connections == nil { // the AMF should have listed them
		ues = g.run.guards.Owners()
	}
	for _, u := range ues {
		if u != nil && u.gnb == g && u.procedure == reset {
			u.disconnect()
			u.succeed()
		}
	}
}

func (g *gnb) onErrorIndication(m *pdu.ErrorIndication) {
	r := g.run
	r.tally.events[errorIndication]++
	f := ngapFailure("Error Indication", m.Cause)
	u := g.lookUp(m.AMFID, m.RANID)
	if u == nil && !g.isUp {
		g.refusal = f
		return
	}
	if u == nil || u.procedure == noProcedure {
		r.tally.warnOnce("error indication", "The AMF sent an Error Indication that failed no procedure. The first had the cause %s.", m.Cause.Name())
	}
	cause := m.Cause.GetRadioNetwork()
	switch {
	case u == nil:
	case cause != nil && (*cause == pdu.RadioCause_UnknownLocalUENGAPID || *cause == pdu.RadioCause_InconsistentRemoteUENGAPID):
		u.onConnectionLost(f, false) // both ends drop it (TS 38.413 clause 10.6)
	case u.procedure != noProcedure && u.procedure != closing:
		u.fail(f)
	}
}
