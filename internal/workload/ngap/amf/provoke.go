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

// A provocation is something that a real core does only now and then, and that a gNB or a UE must cope
// with. The user turns each on with --provoke.
type provocation uint8

const (
	noProvocation provocation = iota

	// These change the answer to a request.
	identity        // ask for the SUCI, although the UE has sent it
	resync          // send a challenge with an old SQN
	newGUTI         // give the UE another GUTI after its registration
	errorIndication // answer a registration with an Error Indication
	otherAlgorithm  // choose NEA1, whether the UE has it or not
	badMAC          // send the Security mode command with a wrong MAC
	drop            // ignore a request

	// These come a while after a registration, a session or a release.
	paging             // page an idle UE
	release            // release the UE's connection
	sessionRelease     // release a PDU session
	deregistration     // deregister the UE
	reregistration     // deregister the UE, and tell it to register again
	registrationUpdate // ask for a mobility registration
	reset              // reset the UE's connection
	resetAll           // reset all the connections of its gNB
	hangup             // end the association of its gNB

	provocationCount
)

var provocationNames = [provocationCount]string{
	identity:           "identity",
	resync:             "resync",
	newGUTI:            "guti",
	errorIndication:    "error",
	otherAlgorithm:     "algorithm",
	badMAC:             "bad-mac",
	drop:               "drop",
	paging:             "paging",
	release:            "release",
	sessionRelease:     "session-release",
	deregistration:     "deregister",
	reregistration:     "reregister",
	registrationUpdate: "update",
	reset:              "reset",
	resetAll:           "reset-all",
	hangup:             "hangup",
}

// ProvocationNames returns the names that [ParseProvocations] accepts.
func ProvocationNames() []string { return slices.Clone(provocationNames[identity:]) }

// Provocations says how often each provocation happens: N means on every Nth occasion, and 0 never.
type Provocations [provocationCount]int64

// ParseProvocations parses words of the form NAME or NAME:N.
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

// provokes counts one occasion for a provocation, and reports whether it is to happen this time. Since
// it counts, it must be called only once per occasion.
func (a *AMF) provokes(p provocation) bool {
	if a.Provocations[p] == 0 {
		return false
	}
	a.occasions[p]++
	return a.occasions[p]%a.Provocations[p] == 0
}

// planFirstDue counts an occasion for each candidate in turn, until one is due. It schedules that one
// to happen after [Config.ProvokeAfter].
func (u *ue) planFirstDue(candidates ...provocation) {
	a := u.amf
	for _, p := range candidates {
		if a.provokes(p) {
			u.plan = p
			a.planned.Start(&u.planTimer, u, a.now+a.ProvokeAfter)
			return
		}
	}
}

// provoke carries out the planned provocation, if the UE's state still allows it.
func (u *ue) provoke() {
	plan := u.plan
	isAtRest := u.isRegistered && u.awaits == nothing && !u.isReleasing
	isIdle := u.gnb == nil
	needsIdle := plan == paging // all the others need a connection
	if isAtRest && isIdle == needsIdle {
		u.carryOutPlan(plan)
	}

	// Keep the plan if it is a new one, or if sendRequest needs it to repeat a deregistration.
	if u.awaits != deregistrationAccept && !u.planTimer.IsRunning() {
		u.plan = noProvocation
	}
}

func (u *ue) carryOutPlan(plan provocation) {
	g := u.gnb
	sendReset := func(scope pdu.ResetScope_Alt_) {
		m := pdu.Reset{Cause: pdu.MiscCause_OmIntervention.Cause(), Scope: &pdu.ResetScope{Alt: scope}}
		g.send(link.NodeStream, &pdu.PDU_Request{Value: &m})
	}
	switch plan {
	case paging:
		u.request(answerToPaging)
	case release:
		u.release(pdu.RadioCause_UserInactivity.Cause())
	case sessionRelease:
		if u.sessions != 0 {
			lowest := bits.TrailingZeros16(uint16(u.sessions))
			u.releaseSession(nas.SessionHeader{SessionID: uint8(lowest)})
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
