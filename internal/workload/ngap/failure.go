package ngap

import (
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// A failure is why a procedure failed. Failures are counted by their cause, and the rest is kept of the first.
type failure struct {
	cause     string
	detail    string
	hint      string // what to check
	isTimeout bool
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

	// The UE has accepted the core's challenge by then, so their keys agree. But the answer depends on the network's name too.
	authenticationRejected = failure{cause: "Authentication reject", hint: "check --plmn, and then --key, --opc and --sqn"}
)

// unanswered is the failure of a UE whose last timer has expired.
func (u *ue) unanswered() failure {
	if u.lastStatus == 0 {
		return timedOut
	}
	return failure{cause: mobilityCause(u.lastStatus), detail: "a 5GMM status, and then no answer", hint: "see the core's log", isTimeout: true}
}

func wrongMAC(err error) failure {
	return failure{cause: "a NAS message failed its integrity check", detail: err.Error()}
}

func refusedChallenge(cause nas.MMCause, hint string) failure {
	return failure{cause: mobilityCause(cause), detail: "the UE refused the core's AUTN", hint: hint}
}

func mobilityCause(cause nas.MMCause) string {
	return fmt.Sprintf("5GMM cause #%d %v", uint8(cause), cause)
}

const algorithmHint = "the core may insist on an algorithm other than NIA2 with NEA2 or NEA0, which are all that the UEs have"

// refused is the failure of a UE that has had a 5GMM cause in a message.
func (u *ue) refused(t nas.Type, cause nas.MMCause) failure {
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
		// A core that has challenged the UE knows it, and chooses the algorithms next.
		if u.challenge.isAnswered && !u.security.Valid() {
			f.hint = algorithmHint
		} else if u.procedure == register {
			f.hint = u.run.unknownSubscriberHint()
		}
	}
	return f
}

// unknownSubscriberHint is for the causes by which cores say that they do not know who is registering.
func (l *Load) unknownSubscriberHint() string {
	hint := "the core may not have the subscriber, so check --imsi and --ues"
	if l.Concealment.Scheme != nas.NullScheme {
		hint += ", and --home-key and --home-key-id"
	}
	return hint
}

func sessionRefused(t nas.Type, cause nas.SMCause) failure {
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

// ngapFailure is the failure that an NGAP message with a cause brings.
func ngapFailure(message string, cause *pdu.Cause) failure {
	return failure{cause: "NGAP cause " + cause.Name(), detail: message}
}

func setupRefused(cause *pdu.Cause) failure {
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
