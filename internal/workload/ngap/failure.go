package ngap

import (
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// A failure says why a procedure failed. Failures are counted by their cause, so that must not vary
// from UE to UE. The result shows the detail and the hint of the first.
type failure struct {
	cause     string // such as "5GMM cause #22 Congestion"
	detail    string // such as the message that had the cause
	hint      string // what the user should check
	isTimeout bool   // the core did not answer, so the wait counts as latency
}

func (f failure) Error() string {
	text := f.cause
	if f.detail != "" {
		text += " (" + f.detail + ")"
	}
	if f.hint != "" {
		text += "; " + f.hint
	}
	return text
}

var (
	timedOut        = failure{cause: "no answer", hint: "see the core's log, or lower --rate or --in-flight", isTimeout: true}
	associationLost = failure{cause: "the association was lost"}
	unfinished      = failure{cause: "unfinished when the load was stopped", isTimeout: true}
	notPaged        = failure{cause: "not paged", hint: "a core pages a UE only when it has something for it; paging:1m waits longer"}

	// The UE has accepted the core's challenge by now, so their keys agree. But its response
	// also depends on the serving network's name, so the PLMN is the first suspect.
	authenticationRejected = failure{cause: "Authentication reject", hint: "check --plmn, and then --key, --opc and --sqn"}
)

// timeoutFailure returns the failure of a UE that has used up its retries. A 5GMM status that came
// meanwhile is the best clue to the cause.
func (u *ue) timeoutFailure() failure {
	if u.lastStatus == 0 {
		return timedOut
	}
	return failure{
		cause: mobilityCause(u.lastStatus), detail: "a 5GMM status, and then no answer", hint: "see the core's log", isTimeout: true,
	}
}

func integrityFailure(err error) failure {
	return failure{cause: "a NAS message failed its integrity check", detail: err.Error()}
}

// challengeFailure returns the failure of a UE that has refused the core's authentication challenge.
func challengeFailure(cause nas.MMCause, hint string) failure {
	return failure{cause: mobilityCause(cause), detail: "the UE refused the core's AUTN", hint: hint}
}

func mobilityCause(cause nas.MMCause) string {
	return fmt.Sprintf("5GMM cause #%d %v", uint8(cause), cause)
}

const algorithmHint = "the core may insist on an algorithm other than NIA2 with NEA2 or NEA0, which are all that the UEs have"

// mobilityFailure returns the failure for a 5GMM cause in a message of type t. The cause is 0 if the
// message had none.
func (u *ue) mobilityFailure(t nas.Type, cause nas.MMCause) failure {
	if cause == 0 {
		return failure{cause: t.String()}
	}
	f := failure{cause: mobilityCause(cause), detail: t.String()}
	switch cause {
	case nas.MMPLMNNotAllowed, nas.MMServingNetworkNotAuthorized:
		f.hint = "check --plmn and --imsi"
	case nas.MMTrackingAreaNotAllowed, nas.MMRoamingNotAllowed, nas.MMNoSuitableCells:
		f.hint = "check --tac"
	case nas.MMNoSlicesAvailable:
		f.hint = "check --slice"
	case nas.MMDNNNotSupported, nas.MMPayloadNotForwarded:
		f.hint = "check --dnn and --slice"
	case nas.MMCapabilitiesMismatch:
		f.hint = algorithmHint
	case nas.MMCongestion:
		f.hint = "the core is full, so lower --rate or --ues"
	case nas.MMIllegalUE, nas.MMServicesNotAllowed, nas.MMIdentityCannotBeDerived, nas.MMProtocolError:
		// Cores give these causes for many things. One that has sent a challenge knows the
		// subscriber, and its next step is to choose the algorithms.
		if u.challenge.isAnswered && !u.security.Valid() {
			f.hint = algorithmHint
		} else if u.procedure == register {
			f.hint = u.run.unknownSubscriberHint()
		}
	}
	return f
}

// unknownSubscriberHint returns the hint for the causes with which cores reject a subscriber that they
// do not know.
func (l *Load) unknownSubscriberHint() string {
	hint := "the core may not have the subscriber, so check --imsi and --ues"
	if l.Concealment.Scheme != nas.NullScheme {
		hint += ", and --home-key and --home-key-id"
	}
	return hint
}

// sessionFailure returns the failure for a 5GSM cause in a message of type t.
func sessionFailure(t nas.Type, cause nas.SMCause) failure {
	f := failure{cause: fmt.Sprintf("5GSM cause #%d %v", uint8(cause), cause), detail: t.String()}
	switch cause {
	case nas.SMUnknownDNN:
		f.hint = "check --dnn"
	case nas.SMUnknownDNNInSlice, nas.SMNotSubscribed, nas.SMRequestRejected:
		f.hint = "check --dnn and --slice"
	case nas.SMInsufficientResources:
		f.hint = "the core may have run out of addresses for UEs"
	}
	return f
}

func sliceNotAllowed(allowed nas.NSSAI) failure {
	var names []string
	for slice := range allowed.All() {
		names = append(names, slice.String())
	}
	return failure{cause: "the slice is not allowed", detail: "the core allows " + strings.Join(names, ", "), hint: "check --slice"}
}

// ngapFailure returns the failure for an NGAP cause in the named message.
func ngapFailure(message string, cause *pdu.Cause) failure {
	return failure{cause: "NGAP cause " + cause.Name(), detail: message}
}

// setupFailure returns the failure for an NG Setup Failure.
func setupFailure(cause *pdu.Cause) failure {
	f := ngapFailure("NG Setup Failure", cause)
	misc, radio := cause.GetMisc(), cause.GetRadioNetwork()
	switch {
	case misc != nil && *misc == pdu.MiscCause_UnknownPLMNOrSNPN:
		f.hint = "check --plmn, and then --tac"
	case radio != nil && *radio == pdu.RadioCause_SliceNotSupported:
		f.hint = "check --slice"
	case misc != nil && *misc == pdu.MiscCause_ControlProcessingOverload:
		f.hint = "lower --gnbs"
	default:
		f.hint = "check --tac, and then --plmn and --slice"
	}
	return f
}
