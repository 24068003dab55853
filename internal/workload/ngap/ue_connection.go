package ngap

import "github.com/busyhour/busyhour/internal/workload/ngap/pdu"

func (u *ue) isConnected() bool { return u.ranID != 0 }

// connect gives the UE a new connection, through its own gNB if that is up. Some gNB must be.
func (u *ue) connect() {
	r := u.run
	u.disconnect()
	u.endIdling()
	for u.gnb == nil || !u.gnb.isUp {
		u.gnb = r.gnbs[r.nextGNB]
		r.nextGNB = (r.nextGNB + 1) % len(r.gnbs)
	}
	for u.ranID == 0 || u.gnb.byRANID[u.ranID] != nil { // the ids wrap round in a long load
		r.lastRANID++
		u.ranID = r.lastRANID
	}
	u.gnb.byRANID[u.ranID] = u
}

// abortConnection drops the connection, and tells the AMF without waiting for it.
func (u *ue) abortConnection() {
	if u.isConnected() && u.hasAMFID {
		u.requestRelease()
	}
	u.disconnect()
}

// disconnect forgets the connection, if there is one.
func (u *ue) disconnect() {
	if !u.isConnected() {
		return
	}
	r := u.run
	delete(u.gnb.byRANID, u.ranID)
	u.forgetAMFID()
	u.ranID, u.active = 0, 0
	u.isSecure = false
	if !u.isRegistered {
		return
	}
	r.idleUEs[u.guti.Bits()] = u
	if u.updateEvery > 0 {
		r.updates.Start(&u.update, u, r.now+u.updateEvery)
	}
}

func (u *ue) endIdling() {
	r := u.run
	if u.isRegistered && r.idleUEs[u.guti.Bits()] == u {
		delete(r.idleUEs, u.guti.Bits())
	}
	r.updates.Stop(&u.update)
}

func (u *ue) setAMFID(id pdu.AMFID) {
	if u.hasAMFID && u.amfID == id {
		return
	}
	u.forgetAMFID()
	u.amfID, u.hasAMFID = id, true
	u.gnb.byAMFID[id] = u
}

func (u *ue) forgetAMFID() {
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

func (u *ue) forgetRegistration() {
	u.endIdling()
	if u.isRegistered {
		u.run.registered--
	}
	u.isRegistered, u.mustUpdate = false, false
	u.sessions = 0
}
