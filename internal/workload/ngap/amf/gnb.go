package amf

import (
	"context"
	"slices"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// A gnb is the AMF's state for one association.
type gnb struct {
	amf       *AMF
	link      *link.Link
	isSetUp   bool // NG Setup has succeeded
	hasQueued bool // the gNB is in AMF.unflushed
	byRANID   map[pdu.RANID]*ue
}

// serveLink serves one association, until it or ctx ends.
func (a *AMF) serveLink(ctx context.Context, l *link.Link) {
	defer l.Close()
	stopHangup := context.AfterFunc(ctx, l.Hangup)
	defer stopHangup()

	g := &gnb{amf: a, link: l, byRANID: map[pdu.RANID]*ue{}}
	var isAdmitted bool
	a.handle(func() { isAdmitted = g.admit() })
	if !isAdmitted {
		return
	}
	defer a.handle(func() {
		delete(a.gnbs, g)
		g.dropConnections()
	})

	// A peer that never makes an NG Setup must not keep its place for ever.
	const setupTimeout = time.Minute
	deadline := time.AfterFunc(setupTimeout, func() {
		a.handle(func() {
			if !g.isSetUp {
				l.Hangup()
			}
		})
	})
	defer deadline.Stop()

	g.receiveAll()
}

// receiveAll handles the gNB's messages until its link ends.
func (g *gnb) receiveAll() {
	// Small batches bound how long one peer holds the lock, and how many answers it can queue.
	const maxAtOnce = 256
	for {
		messages, err := g.link.Receive()
		if err != nil {
			return
		}
		for batch := range slices.Chunk(messages, maxAtOnce) {
			g.amf.handle(func() {
				for _, message := range batch {
					g.onMessage(message)
				}
			})
			g.link.WaitForDrain()
		}
	}
}

// admit adds the gNB to the AMF, or returns false if there are too many.
func (g *gnb) admit() bool {
	a := g.amf
	if len(a.gnbs) == MaxGNBs {
		a.refusal("%v: there are %d gNBs already", g, MaxGNBs)
		return false
	}
	a.gnbs[g] = struct{}{}
	return true
}

func (g *gnb) String() string { return "gNB at " + g.link.RemoteAddr().String() }

// dropConnections ends the connections of all the gNB's UEs, without a message.
func (g *gnb) dropConnections() {
	for _, u := range g.byRANID {
		u.onConnectionGone()
	}
	g.byRANID = map[pdu.RANID]*ue{} // an emptied map would keep its memory
}

// send queues a message. It is written when the current event has been handled.
func (g *gnb) send(stream uint16, message pdu.PDU_Alt_) {
	a := g.amf
	b, err := a.codec.Encode(message)
	if err != nil {
		// Our own values are in range, so this one was copied from a message of the gNB.
		a.protocolError("%v: cannot answer: %w", g, err)
		return
	}
	g.link.Send(stream, b)
	if !g.hasQueued {
		g.hasQueued = true
		a.unflushed = append(a.unflushed, g)
	}
}

func (g *gnb) indicateError(amfID asn1.Opt[pdu.AMFID], ranID asn1.Opt[pdu.RANID], cause *pdu.Cause) {
	var stream uint16 = link.NodeStream
	if ranID.OK {
		stream = g.link.StreamOf(uint32(ranID.V))
	}
	g.send(stream, &pdu.PDU_Request{Value: &pdu.ErrorIndication{AMFID: amfID, RANID: ranID, Cause: cause}})
}

// rejectMessage answers an unusable message with an Error Indication. problem is an error or a string,
// for the report.
func (g *gnb) rejectMessage(cause pdu.ProtocolCause, problem any) {
	g.amf.protocolError("%v: %v", g, problem)
	g.indicateError(asn1.Opt[pdu.AMFID]{}, asn1.Opt[pdu.RANID]{}, cause.Cause())
}

func (g *gnb) onMessage(b []byte) {
	decoded, err := g.amf.codec.Decode(b)
	if err != nil {
		g.rejectMessage(pdu.ProtocolCause_TransferSyntaxError, err)
		return
	}
	switch m := decoded.Message.(type) {
	case *pdu.SetupRequest:
		g.onSetup(m)
	case *pdu.ErrorIndication:
		g.onErrorIndication(m)
	case pdu.Unknown:
		if m.NeedsError {
			g.rejectMessage(pdu.ProtocolCause_AbstractSyntaxErrorReject, "a procedure that the stand-in does not have")
		}
	default:
		if g.isSetUp {
			g.onMessageAfterSetup(m)
		} else {
			g.rejectMessage(pdu.ProtocolCause_MessageNotCompatibleWithReceiverState, "a message before NG Setup")
		}
	}
}

func (g *gnb) onMessageAfterSetup(message any) {
	a := g.amf
	switch m := message.(type) {
	case *pdu.InitialUEMessage:
		if !a.provokes(drop) {
			g.onInitialMessage(m)
		}
	case *pdu.UplinkNASTransport:
		if u := g.find(m.AMFID, m.RANID); u != nil {
			u.onNAS(m.NAS)
		}
	case *pdu.ContextReleaseRequest:
		if u := g.find(m.AMFID, m.RANID); u != nil && !u.isReleasing {
			u.release(m.Cause)
		}
	case *pdu.ContextReleaseComplete:
		if u := g.lookUp(m.AMFID, m.RANID); u != nil {
			u.onConnectionGone()
		}
	case *pdu.ContextSetupFailure:
		if u := g.find(m.AMFID, m.RANID); u != nil {
			u.release(m.Cause)
		}
	case *pdu.Reset:
		g.onReset(m)
	case *pdu.RANConfigurationUpdate:
		g.send(link.NodeStream, &pdu.PDU_Success{Value: &pdu.RANConfigurationUpdateAcknowledge{}})
	case *pdu.ContextSetupResponse, *pdu.SessionSetupResponse, *pdu.SessionReleaseResponse, *pdu.ResetAcknowledge:
		// A real core would pass these on to the user plane, and we have none.
	default:
		g.rejectMessage(pdu.ProtocolCause_MessageNotCompatibleWithReceiverState,
			"a message that only an AMF sends, or an answer to no request")
	}
}

// lookUp returns the UE whose connection on this gNB has all the ids that are present, or nil.
func (g *gnb) lookUp(amfID asn1.Opt[pdu.AMFID], ranID asn1.Opt[pdu.RANID]) *ue {
	var u *ue
	if amfID.OK {
		u = g.amf.byAMFID[amfID.V]
	} else if ranID.OK {
		u = g.byRANID[ranID.V]
	}
	if u == nil || u.gnb != g || (ranID.OK && u.ranID != ranID.V) {
		return nil
	}
	return u
}

// find is like lookUp, but sends an Error Indication if there is no such UE. That does not count as a
// protocol error, because the message may have crossed a release.
func (g *gnb) find(amfID asn1.Opt[pdu.AMFID], ranID asn1.Opt[pdu.RANID]) *ue {
	u := g.lookUp(amfID, ranID)
	if u == nil {
		g.indicateError(amfID, ranID, pdu.RadioCause_UnknownLocalUENGAPID.Cause())
	}
	return u
}

// onSetup answers an NG Setup Request. A new setup ends all the connections that the gNB had.
func (g *gnb) onSetup(m *pdu.SetupRequest) {
	a := g.amf
	g.dropConnections()
	cause, problem := a.checkAreas(m.TrackingAreas)
	g.isSetUp = cause == nil
	if cause != nil {
		a.refusal("%v: NG Setup refused, since it does not have %s", g, problem)
		g.send(link.NodeStream, &pdu.PDU_Failure{Value: &pdu.SetupFailure{Cause: cause}})
		return
	}
	g.send(link.NodeStream, &pdu.PDU_Success{Value: &pdu.SetupResponse{
		AMFName: asn1.Some[pdu.NodeName]("amf"), GUAMIs: pdu.ServedGUAMIs{{GUAMI: a.guami}},
		Capacity: asn1.Some[pdu.Capacity](255), PLMNs: a.Network.ServedPLMNs(),
	}})
}

// acceptsSlice reports whether a slice that a gNB lists matches ours. A slice without an SD matches by
// its SST alone, because some gNBs list no SD in NG Setup. Ella's core-tester is one.
func (a *AMF) acceptsSlice(item pdu.SliceItem) bool {
	offered, ours := network.SliceOf(item.Slice), a.Network.Slice
	return offered == ours || !offered.HasSD && offered.SST == ours.SST
}

// checkAreas looks for our PLMN, TAC and slice in a gNB's tracking areas. If one is missing, it
// returns the cause to refuse the gNB with, and names what is missing.
func (a *AMF) checkAreas(areas pdu.TrackingAreas) (cause *pdu.Cause, lacks string) {
	n := &a.Network
	var hasPLMN, hasTAC bool
	for _, area := range areas {
		for _, served := range area.Plmns {
			if served.PLMN != n.PLMN.RAN() {
				continue
			}
			hasPLMN = true
			if network.TAC(area.TAC) != n.TAC {
				continue
			}
			hasTAC = true
			if slices.ContainsFunc(served.Slices, a.acceptsSlice) {
				return nil, ""
			}
		}
	}
	switch {
	case !hasPLMN:
		return pdu.MiscCause_UnknownPLMNOrSNPN.Cause(), "PLMN " + n.PLMN.String()
	case !hasTAC:
		return pdu.MiscCause_Unspecified.Cause(), "TAC " + n.TAC.String()
	}
	return pdu.RadioCause_SliceNotSupported.Cause(), "slice " + n.Slice.String()
}

// onReset ends the connections that an NG Reset lists, or all if it has no list.
func (g *gnb) onReset(m *pdu.Reset) {
	part := m.Scope.GetPart()
	if part == nil {
		g.dropConnections()
	}
	for _, c := range part {
		if u := g.lookUp(c.AMF, c.RAN); u != nil {
			u.onConnectionGone()
		}
	}
	g.send(link.NodeStream, &pdu.PDU_Success{Value: &pdu.ResetAcknowledge{Connections: part}})
}

func (g *gnb) onErrorIndication(m *pdu.ErrorIndication) {
	cause := m.Cause.GetRadioNetwork()
	if cause == nil || *cause != pdu.RadioCause_UnknownLocalUENGAPID {
		g.amf.protocolError("%v: Error Indication with the cause %s", g, m.Cause.Name())
		return
	}

	// The gNB has dropped the connection, so drop our side too.
	if u := g.lookUp(m.AMFID, m.RANID); u != nil {
		u.onConnectionGone()
	}
}
