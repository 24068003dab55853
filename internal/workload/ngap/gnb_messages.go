package ngap

import (
	"errors"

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
		r.tally.warnOnce("faulty message", "The AMF sent a message that breaks NGAP's rules, "+
			"and was read as far as it could be: %v.", decoded.Problem)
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

// onNodeMessage handles the messages that do not belong to the connection of one UE.
func (g *gnb) onNodeMessage(message any) {
	r := g.run
	switch m := message.(type) {
	case *pdu.SetupResponse:
		g.onSetupResponse()
	case *pdu.SetupFailure:
		if !g.isUp {
			g.setupErr = setupFailure(m.Cause)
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
		r.tally.warnOnce("overload", "The AMF said that it was overloaded. "+
			"A real gNB would then turn UEs away, and these did not.")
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

// onMalformed handles an NGAP message that cannot be used. Before the gNB is up, that fails NG Setup.
func (g *gnb) onMalformed(err error) {
	f := failure{cause: "an NGAP message was malformed", detail: err.Error()}
	if !g.isUp {
		f.hint = "check that this is an AMF's address"
		g.setupErr = f
		return
	}
	g.run.tally.addFailure(setup, g.run.phase, f, 0)
	g.indicateError(&pdu.ErrorIndication{Cause: pdu.ProtocolCause_TransferSyntaxError.Cause()})
}

func (g *gnb) indicateError(m *pdu.ErrorIndication) {
	if m.RANID.OK {
		g.sendForUE(m.RANID.V, &pdu.PDU_Request{Value: m})
	} else {
		g.send(link.NodeStream, &pdu.PDU_Request{Value: m})
	}
}

func (g *gnb) onSetupResponse() {
	r := g.run
	if g.isUp || g.setupErr != nil {
		return
	}
	g.isUp = true
	r.gnbsUp++
	r.tally.addSuccess(setup, measuring, r.now-g.setupBegan)
}

// find returns the UE that a message is about, and notes the AMF's id for it. If there is no such UE,
// it sends an Error Indication and returns nil.
func (g *gnb) find(amfID asn1.Opt[pdu.AMFID], ranID asn1.Opt[pdu.RANID]) *ue {
	if !amfID.OK || !ranID.OK {
		g.onMalformed(errNoIDs)
		return nil
	}
	u := g.byRANID[ranID.V]
	if u == nil {
		// This is no error: the message may be a late one for a connection that we have dropped.
		g.run.tally.events[ignoredMessage]++
		g.indicateError(&pdu.ErrorIndication{AMFID: amfID, RANID: ranID, Cause: pdu.RadioCause_UnknownLocalUENGAPID.Cause()})
		return nil
	}
	u.setAMFID(amfID.V)
	return u
}

var errNoIDs = errors.New("it lacks an id of its UE")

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

// onContextRelease handles a UE Context Release Command, which names the UE by both ids or by the AMF's alone.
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

	// Confirm the release even if we have dropped the connection, so that the AMF need not wait.
	complete := pdu.ContextReleaseComplete{AMFID: asn1.Some(ids.AMF), RANID: asn1.Some(ids.RAN)}
	u := g.byRANID[ids.RAN]
	if u != nil {
		complete.ActiveSessionsAtRelease = u.activeSessions()
	}
	g.sendForUE(ids.RAN, &pdu.PDU_Success{Value: &complete})
	switch {
	case u == nil:
	case u.procedure == idle || u.procedure == closing:
		u.onConnectionLost(failure{}, true)
	default:
		g.run.tally.events[networkRelease]++
		u.onConnectionLost(ngapFailure("UE Context Release Command", m.Cause), isRoutineRelease(m.Cause))
	}
}

// isRoutineRelease reports whether a release's cause is no error, and says only that the connection
// seemed to be unused.
func isRoutineRelease(cause *pdu.Cause) bool {
	if nasCause := cause.GetNAS(); nasCause != nil {
		return *nasCause == pdu.NASCause_NormalRelease
	}
	radioCause := cause.GetRadioNetwork()
	return radioCause != nil && *radioCause == pdu.RadioCause_UserInactivity
}

// onPaging passes a Paging message to its UE. Every gNB of the tracking area gets one, but the UE is
// no longer idle after the first.
func (g *gnb) onPaging(m *pdu.Paging) {
	identity := m.Identity.GetSTMSI()
	if identity == nil {
		return
	}
	if u := g.run.idleUEs[network.NASIdentity(identity).Bits()]; u != nil {
		u.onPaged()
	}
}

// lookUp returns the UE that has the RAN id, or the AMF id if no RAN id is given. It returns nil if there is none.
func (g *gnb) lookUp(amfID asn1.Opt[pdu.AMFID], ranID asn1.Opt[pdu.RANID]) *ue {
	switch {
	case ranID.OK:
		return g.byRANID[ranID.V]
	case amfID.OK:
		return g.byAMFID[amfID.V]
	}
	return nil
}

// onReset handles an NG Reset from the AMF. It resets the connections that are listed, or all if there is no list.
func (g *gnb) onReset(m *pdu.Reset) {
	g.run.tally.events[resetByAMF]++
	acknowledge := pdu.ResetAcknowledge{Connections: m.Scope.GetPart()}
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

// onResetAcknowledge ends the reset procedure of each UE that the AMF confirms.
func (g *gnb) onResetAcknowledge(m *pdu.ResetAcknowledge) {
	var ues []*ue
	for _, c := range m.Connections {
		ues = append(ues, g.lookUp(c.AMF, c.RAN))
	}
	if m.Connections == nil {
		// The AMF should have listed them. Take it to mean every reset that awaits an answer.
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
		g.setupErr = f
		return
	}
	if u == nil || u.procedure == noProcedure {
		r.tally.warnOnce("error indication", "The AMF sent an Error Indication that failed no procedure. "+
			"The first had the cause %s.", m.Cause.Name())
	}

	switch {
	case u == nil:
	case isWrongUEID(m.Cause):
		u.onConnectionLost(f, false) // both ends drop the connection (TS 38.413 clause 10.6)
	case u.procedure != noProcedure && u.procedure != closing:
		u.fail(f)
	}
}

// isWrongUEID reports whether a cause says that the two ends disagree about a UE's ids.
func isWrongUEID(cause *pdu.Cause) bool {
	radio := cause.GetRadioNetwork()
	return radio != nil && (*radio == pdu.RadioCause_UnknownLocalUENGAPID || *radio == pdu.RadioCause_InconsistentRemoteUENGAPID)
}
