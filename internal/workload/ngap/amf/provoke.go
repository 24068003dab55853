package amf

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// A provocation is something that a real core does only now and then, and that a gNB or a UE must cope with.
type provocation uint8

const (
	noProvocation provocation = iota

	// These are part of an answer.
	identity
	resync
	newGUTI
	errorIndication
	otherAlgorithm
	badMAC
	drop

	// These come a while after a registration, a session or a release.
	paging
	release
	sessionRelease
	deregistration
	reregistration
	registrationUpdate
	reset
	resetAll
	hangup

	provocations
)

var provocationNames = [provocations]string{
	identity: "identity", resync: "resync", newGUTI: "guti", errorIndication: "error", otherAlgorithm: "algorithm", badMAC: "bad-mac", drop: "drop",
	paging: "paging", release: "release", sessionRelease: "session-release", deregistration: "deregister", reregistration: "reregister",
	registrationUpdate: "update", reset: "reset", resetAll: "reset-all", hangup: "hangup",
}

// ProvocationNames returns what an AMF can provoke.
func ProvocationNames() []string { return slices.Clone(provocationNames[identity:]) }

// Provocations say for each on which occasions it happens: on every Nth, or with 0 on none.
type Provocations [provocations]int64

// ParseProvocations reads names, each of which may have :N after it.
func ParseProvocations(words []string) (Provocations, error) {
	var all Provocations
	for _, word := range words {
		name, count, hasCount := strings.Cut(strings.ToLower(strings.TrimSpace(word)), ":")
		i := slices.Index(provocationNames[:], name)
		if i < int(identity) {
			return all, fmt.Errorf("%q is not one of %s", name, strings.Join(ProvocationNames(), ", "))
		}
		if !hasCount {
			count = "1"
		}
		every, err := strconv.ParseInt(count, 10, 64)
		if err != nil || every < 1 {
			return all, fmt.Errorf("%q should have a number from 1 after the colon", word)
		}
		all[i] = every
	}
	return all, nil
}

// provokes counts an occasion for a provocation, and reports whether it is to happen on this one.
func (a *AMF) provokes(p provocation) bool {
	if a.Provocations[p] == 0 {
		return false
	}
	a.occasion[p]++
	return a.occasion[p]%a.Provocations[p] == 0
}

// planAny has the first of some provocations whose occasion this is happen to the UE in a while.
func (u *ue) planAny(candidates ...provocation) {
	a := u.amf
	if i := slices.IndexFunc(candidates, a.provokes); i >= 0 {
		u.plan = candidates[i]
		a.planned.Start(&u.planTimer, u, a.now+a.ProvokeAfter)
	}
}

// provoke carries out the plan, if the UE is still in a state for it.
func (u *ue) provoke() {
	plan := u.plan
	isAtRest := u.isRegistered && u.awaits == nothing && !u.isReleasing
	if isAtRest && (u.gnb == nil) == (plan == paging) {
		u.carryOut(plan)
	}
	if u.awaits != deregistrationAccept && !u.planTimer.IsRunning() { // else the plan says what to repeat
		u.plan = noProvocation
	}
}

func (u *ue) carryOut(plan provocation) {
	g := u.gnb
	sendReset := func(scope pdu.ResetScope_Alt_) {
		g.send(link.NodeStream, &pdu.PDU_Request{Value: &pdu.Reset{Cause: pdu.MiscCause_OmIntervention.Cause(), Scope: &pdu.ResetScope{Alt: scope}}})
	}
	switch plan {
	case paging:
		u.request(answerToPaging)
	case release:
		u.release(pdu.RadioCause_UserInactivity.Cause())
	case sessionRelease:
		if u.sessions != 0 {
			u.releaseSession(nas.SessionHeader{SessionID: uint8(bits.TrailingZeros16(uint16(u.sessions)))})
		}
	case deregistration, reregistration:
		u.request(deregistrationAccept)
	case registrationUpdate:
		u.mustUpdate = true
		u.sendNAS(nas.Ciphered, (&nas.ConfigurationUpdateCommand{Acknowledge: true, RegisterAgain: true}).Append(u.amf.plain[:0]))
	case reset:
		sendReset(&pdu.ResetScope_Part{{AMF: asn1.Some(u.amfID), RAN: asn1.Some(u.ranID)}})
		u.onConnectionGone()
	case resetAll:
		sendReset(new(pdu.ResetScope_Whole_All))
		g.dropConnections()
	case hangup:
		g.link.Hangup()
	}
}
