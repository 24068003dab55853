package ngap

import (
	"encoding/binary"
	"fmt"

	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// This file answers the NGAP requests that set up, modify and release the resources of PDU sessions.
// The gNB accepts all that it is asked for, since it carries no user traffic.

func (g *gnb) onContextSetup(m *pdu.ContextSetupRequest) {
	u := g.find(m.AMFID, m.RANID)
	if u == nil {
		return
	}
	results, ok := u.setUpResources(m.SessionsToSetUpInContext)
	if !ok {
		return
	}
	response := pdu.ContextSetupResponse{AMFID: m.AMFID, RANID: m.RANID, SessionsSetUpInContext: results}
	u.sendNGAP(&pdu.PDU_Success{Value: &response})
	u.deliverNAS(m.NAS, m.SessionsToSetUpInContext)
}

func (g *gnb) onSessionSetup(m *pdu.SessionSetupRequest) {
	u := g.find(m.AMFID, m.RANID)
	if u == nil {
		return
	}
	results, ok := u.setUpResources(m.SessionsToSetUp)
	if !ok {
		return
	}
	response := pdu.SessionSetupResponse{AMFID: m.AMFID, RANID: m.RANID, SessionsSetUp: results}
	u.sendNGAP(&pdu.PDU_Success{Value: &response})
	u.deliverNAS(m.NAS, m.SessionsToSetUp)
}

// setUpResources accepts every QoS flow of the sessions, and gives each session a tunnel. If it
// returns false, it has failed the UE.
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

// appendSetupResponse appends the response transfer of one session to run.transfers.
func (u *ue) appendSetupResponse(s *pdu.SessionSetup) error {
	r := u.run
	request, err := r.codec.DecodeSetupTransfer(s.Transfer)
	if err != nil {
		return err
	}

	// The tunnel's id is made of the UE's and the session's, so it needs no allocator.
	const sessionIDBits = 4
	tunnel := pdu.Endpoint_Gtp{Address: u.gnb.n3}
	binary.BigEndian.PutUint32(tunnel.Teid[:], uint32(u.ranID)<<sessionIDBits|uint32(s.Id)%(1<<sessionIDBits))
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
	u.deliverNAS(nil, withNAS)
}

// acceptChanges answers the transfer of a modify request. It accepts every QoS flow that is added or modified.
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
	u.deliverNAS(m.NAS, nil)
}

// deliverNAS passes to the UE the NAS that came in an NGAP message: first the message's own PDU, if it
// has one, and then that of each session. It stops if one of them makes the UE leave the connection.
func (u *ue) deliverNAS(own pdu.NAS, sessions pdu.SessionSetups) {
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
