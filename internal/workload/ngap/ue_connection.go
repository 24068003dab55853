package ngap

import "github.com/busyhour/busyhour/internal/workload/ngap/pdu"

// This file keeps the maps in which a UE is found: its gNB's two while it is connected,
// and run.idleUEs while it is registered and idle.

func (u *ue) isConnected() bool { return u.ranID != 0 }

// connect gives the UE a new connection. It stays with its gNB if that is up, and otherwise takes the
// next one that is. The caller must make sure that some gNB is up.
func (u *ue) connect() {
	r := u.run
	u.disconnect()
	u.leaveIdleMode()

	for u.gnb == nil || !u.gnb.isUp {
		u.gnb = r.gnbs[r.nextGNB]
		r.nextGNB = (r.nextGNB + 1) % len(r.gnbs)
	}

	// In a long load the ids wrap round, so skip 0 and those that are still in use.
	for u.ranID == 0 || u.gnb.byRANID[u.ranID] != nil {
		r.lastRANID++
		u.ranID = r.lastRANID
	}
	u.gnb.byRANID[u.ranID] = u
}

// abortConnection drops the connection. It asks the AMF to release it too, but does not wait for the answer.
func (u *ue) abortConnection() {
	if u.isConnected() && u.hasAMFID {
		u.requestRelease()
	}
	u.disconnect()
}

// disconnect forgets the connection, if there is one. A registered UE enters idle mode: it can be
// paged, and T3512 starts.
func (u *ue) disconnect() {
	if !u.isConnected() {
		return
	}
	r := u.run
	delete(u.gnb.byRANID, u.ranID)
	u.forgetAMFID()
	u.ranID = 0
	u.active = 0
	u.isSecure = false
	if !u.isRegistered {
		return
	}

	r.idleUEs[u.guti.Bits()] = u
	if u.updateEvery > 0 {
		r.updates.Start(&u.update, u, r.now+u.updateEvery)
	}
}

// leaveIdleMode undoes what [ue.disconnect] does for a registered UE.
func (u *ue) leaveIdleMode() {
	r := u.run
	if u.isRegistered && r.idleUEs[u.guti.Bits()] == u {
		delete(r.idleUEs, u.guti.Bits())
	}
	r.updates.Stop(&u.update)
}

// setAMFID notes the AMF's id for the connection, in place of any earlier one.
func (u *ue) setAMFID(id pdu.AMFID) {
	if u.hasAMFID && u.amfID == id {
		return
	}
	u.forgetAMFID()
	u.amfID = id
	u.hasAMFID = true
	u.gnb.byAMFID[id] = u
}

func (u *ue) forgetAMFID() {
	// The AMF may have given the id to another UE by now.
	if u.hasAMFID && u.gnb.byAMFID[u.amfID] == u {
		delete(u.gnb.byAMFID, u.amfID)
	}
	u.hasAMFID = false
}

func (u *ue) setRegistered() {
	r := u.run
	if !u.isRegistered {
		u.isRegistered = true
		r.registered++
		r.tally.peakRegistered = max(r.tally.peakRegistered, r.registered)
	}
}

// forgetRegistration makes the UE deregistered on our side, without a message to the core.
func (u *ue) forgetRegistration() {
	u.leaveIdleMode()
	if u.isRegistered {
		u.run.registered--
	}
	u.isRegistered = false
	u.mustUpdate = false
	u.sessions = 0
}
