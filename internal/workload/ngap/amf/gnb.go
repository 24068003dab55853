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

// A gnb is the other end of an association.
type gnb struct {
	amf       *AMF
	link      *link.Link
	isSetUp   bool
	hasQueued bool
	byRANID   map[pdu.RANID]*ue
}

func (a *AMF) serveLink(ctx context.Context, l *link.Link) {
	defer l.Close()
	defer context.AfterFunc(ctx, l.Hangup)()
	g := &gnb{amf: a, link: l, byRANID: map[pdu.RANID]*ue{}}
	var hasRoom bool
	a.handle(func() { hasRoom = g.admit() })
	if !hasRoom {
		return
	}
	defer a.handle(func() {
		delete(a.gnbs, g)
		g.dropConnections()
	})

	// A peer that never sets up must not keep its place for ever.
	const setupTimeout = time.Minute
	deadline := time.AfterFunc(setupTimeout, func() {
		a.handle(func() {
			if !g.isSetUp {
				l.Hangup()
			}
		})
	})
	defer deadline.Stop()

	for {
		messages, err := l.Receive()
		if err != nil {
			return
		}
		const mostAtOnce = 256 // so that neither the lock nor the queue grows with what one peer sends
		for some := range slices.Chunk(messages, mostAtOnce) {
			a.handle(func() {
				for _, message := range some {
					g.onMessage(message)
				}
			})
			l.WaitForDrain()
		}
	}
}

func (g *gnb) admit() bool {
	a := g.amf
	if len(a.gnbs) == MaxGNBs {
		a.noteRefusal("%v: there are %d gNBs already", g, MaxGNBs)
		return false
	}
	a.gnbs[g] = struct{}{}
	return true
}

func (g *gnb) String() string { return "gNB at " + g.link.RemoteAddr().String() }

func (g *gnb) dropConnections() {
	for _, u := range g.byRANID {
		u.onConnectionGone()
	}
	g.byRANID = map[pdu.RANID]*ue{} // a map never shrinks
}

func (g *gnb) send(stream uint16, message pdu.PDU_Alt_) {
	a := g.amf
	b, err := a.codec.Encode(message)
	if err != nil {
		// Only a value that we repeat from the gNB can be out of its range.
		a.fault("%v: cannot answer: %w", g, err)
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

// protocolError answers a message that cannot be acted on.
func (g *gnb) protocolError(cause pdu.ProtocolCause, problem any) {
	g.amf.fault("%v: %v", g, problem)
	g.indicateError(asn1.Opt[pdu.AMFID]{}, asn1.Opt[pdu.RANID]{}, cause.Cause())
}

func (g *gnb) onMessage(b []byte) {
	decoded, err := g.amf.codec.Decode(b)
	if err != nil {
		g.protocolError(pdu.ProtocolCause_TransferSyntaxError, err)
		return
	}
	switch m := decoded.Message.(type) {
	case *pdu.SetupRequest:
		g.onSetup(m)
	case *pdu.ErrorIndication:
		g.onErrorIndication(m)
	case pdu.Unknown:
		if m.NeedsError {
			g.protocolError(pdu.ProtocolCause_AbstractSyntaxErrorReject, "a procedure that the stand-in does not have")
		}
	default:
		if g.isSetUp {
			g.onMessageAfterSetup(m)
		} else {
			g.protocolError(pdu.ProtocolCause_MessageNotCompatibleWithReceiverState, "a message before NG Setup")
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
		// There is no user plane to tell.
	default:
		g.protocolError(pdu.ProtocolCause_MessageNotCompatibleWithReceiverState, "a message that only an AMF sends, or an answer to no request")
	}
}

// lookUp returns the UE whose connection has the ids that are given, or nil.
func (g *gnb) lookUp(amfID asn1.Opt[pdu.AMFID], ranID asn1.Opt[pdu.RANID]) *ue {
	var u *ue
	if amfID.OK {
		u = g.amf.byAMFID[amfID.V]
	} else if ranID.OK {
		u = g.byRANID[ranID.V]
	}
	if u == nil || u.gnb != g || ranID.OK && u.ranID != ranID.V {
		return nil
	}
	return u
}

// find is lookUp that tells the gNB if there is no such UE. That is no fault, since messages cross.
func (g *gnb) find(amfID asn1.Opt[pdu.AMFID], ranID asn1.Opt[pdu.RANID]) *ue {
	u := g.lookUp(amfID, ranID)
	if u == nil {
		g.indicateError(amfID, ranID, pdu.RadioCause_UnknownLocalUENGAPID.Cause())
	}
	return u
}

func (g *gnb) onSetup(m *pdu.SetupRequest) {
	a := g.amf
	g.dropConnections()
	cause, problem := a.checkAreas(m.TrackingAreas)
	g.isSetUp = cause == nil
	if cause != nil {
		a.noteRefusal("%v: NG Setup refused, since it does not have %s", g, problem)
		g.send(link.NodeStream, &pdu.PDU_Failure{Value: &pdu.SetupFailure{Cause: cause}})
		return
	}
	g.send(link.NodeStream, &pdu.PDU_Success{Value: &pdu.SetupResponse{
		AMFName: asn1.Some[pdu.NodeName]("amf"), GUAMIs: pdu.ServedGUAMIs{{GUAMI: a.guami}},
		Capacity: asn1.Some[pdu.Capacity](255), PLMNs: a.Network.ServedPLMNs(),
	}})
}

// coversSlice reports whether a slice of a gNB's will do for ours. One without an SD does if
// its SST is the same: some gNBs, such as that of Ella's core-tester, list no SD in NG Setup.
func (a *AMF) coversSlice(item pdu.SliceItem) bool {
	offered, ours := network.SliceOf(item.Slice), a.Network.Slice
	return offered == ours || !offered.HasSD && offered.SST == ours.SST
}

// checkAreas returns why a gNB cannot be served and what it lacks, or nil.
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
			if slices.ContainsFunc(served.Slices, a.coversSlice) {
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
		g.amf.fault("%v: Error Indication with the cause %s", g, m.Cause.Name())
	} else if u := g.lookUp(m.AMFID, m.RANID); u != nil {
		u.onConnectionGone()
	}
}
