package trace

import "slices"

// This file lists the NAS procedures. The numbers are message types, whose names are in
// package nas, in layout_5gs.go and layout_eps.go.

// A nasProcedure is a procedure of TS 24.501 or TS 24.301, described by the types of its messages.
type nasProcedure struct {
	name     string
	requests []uint8
	accepts  []uint8
	rejects  []uint8
	endedBy  []uint8 // the rejections of other procedures, which make this one fail too
	subject  subject

	isAnswerOptional bool // the request is counted only if it is answered
	isCheckedLater   bool // the network may still reject the answer, with a message in endedBy
	startsCiphering  bool // any ciphered message in reply is an accept
	acceptedByBearer bool // an Initial Context Setup Request accepts it
}

// A subject is what tells apart the requests that one UE may have under way in the same procedure.
type subject uint8

const (
	noSubject     subject = iota
	bySession             // the PDU session's id, or the EPS bearer's
	byTransaction         // the procedure transaction identity
)

// These message types have a meaning outside their own procedure.
const (
	registrationReject      = 0x44 // and Attach reject
	authenticationReject5GS = 0x58
	authenticationRejectEPS = 0x54
	dlNASTransport          = 0x68

	// EPS's Service request has a header of its own, and no type.
	serviceRequestEPS = 0
)

type types = []uint8

var procedures5GS = []*nasProcedure{
	{
		name: "Registration", requests: types{0x41}, accepts: types{0x42}, rejects: types{0x44},
		endedBy: types{authenticationReject5GS},
	},
	{name: "Deregistration", requests: types{0x45}, accepts: types{0x46}},
	{name: "Deregistration by the network", requests: types{0x47}, accepts: types{0x48}},
	{
		name: "Service request", requests: types{0x4C, 0x4F}, accepts: types{0x4E}, rejects: types{0x4D},
		endedBy: types{authenticationReject5GS},
	},
	{name: "Configuration update", requests: types{0x54}, accepts: types{0x55}, isAnswerOptional: true},
	{
		name: "Authentication", requests: types{0x56}, accepts: types{0x57}, rejects: types{0x59},
		endedBy: types{authenticationReject5GS}, isCheckedLater: true,
	},
	{name: "Identification", requests: types{0x5B}, accepts: types{0x5C}},
	{name: "Security mode", requests: types{0x5D}, accepts: types{0x5E}, rejects: types{0x5F}, startsCiphering: true},

	{name: "PDU session establishment", requests: types{0xC1}, accepts: types{0xC2}, rejects: types{0xC3}, subject: bySession},
	{name: "PDU session authentication", requests: types{0xC5}, accepts: types{0xC6}, subject: bySession},
	{name: "PDU session modification request", requests: types{0xC9}, accepts: types{0xCB}, rejects: types{0xCA}, subject: bySession},
	{name: "PDU session modification", requests: types{0xCB}, accepts: types{0xCC}, rejects: types{0xCD}, subject: bySession},
	{name: "PDU session release request", requests: types{0xD1}, accepts: types{0xD3}, rejects: types{0xD2}, subject: bySession},
	{name: "PDU session release", requests: types{0xD3}, accepts: types{0xD4}, subject: bySession},
}

var proceduresEPS = []*nasProcedure{
	{
		name: "Attach", requests: types{0x41}, accepts: types{0x42}, rejects: types{0x44},
		endedBy: types{authenticationRejectEPS},
	},
	{name: "Detach", requests: types{0x45}, accepts: types{0x46}},
	{
		name: "Tracking area update", requests: types{0x48}, accepts: types{0x49}, rejects: types{0x4B},
		endedBy: types{authenticationRejectEPS},
	},
	{
		name: "Service request", requests: types{serviceRequestEPS, 0x4C, 0x4D}, accepts: types{0x4F}, rejects: types{0x4E},
		endedBy: types{authenticationRejectEPS}, acceptedByBearer: true,
	},
	{name: "GUTI reallocation", requests: types{0x50}, accepts: types{0x51}},
	{
		name: "Authentication", requests: types{0x52}, accepts: types{0x53}, rejects: types{0x5C},
		endedBy: types{authenticationRejectEPS}, isCheckedLater: true,
	},
	{name: "Identification", requests: types{0x55}, accepts: types{0x56}},
	{name: "Security mode", requests: types{0x5D}, accepts: types{0x5E}, rejects: types{0x5F}, startsCiphering: true},

	{name: "Default bearer activation", requests: types{0xC1}, accepts: types{0xC2}, rejects: types{0xC3}, subject: bySession},
	{name: "Dedicated bearer activation", requests: types{0xC5}, accepts: types{0xC6}, rejects: types{0xC7}, subject: bySession},
	{name: "Bearer modification", requests: types{0xC9}, accepts: types{0xCA}, rejects: types{0xCB}, subject: bySession},
	{name: "Bearer deactivation", requests: types{0xCD}, accepts: types{0xCE}, subject: bySession},
	{
		name: "PDN connectivity", requests: types{0xD0}, accepts: types{0xC1}, rejects: types{0xD1},
		endedBy: types{registrationReject, authenticationRejectEPS}, subject: byTransaction,
	},
	{name: "PDN disconnect", requests: types{0xD2}, accepts: types{0xCD}, rejects: types{0xD3}, subject: byTransaction},
	{
		name: "Bearer resource allocation", requests: types{0xD4}, accepts: types{0xC5, 0xC9},
		rejects: types{0xD5}, subject: byTransaction,
	},
	{
		name: "Bearer resource modification", requests: types{0xD6}, accepts: types{0xC5, 0xC9, 0xCD}, rejects: types{0xD7},
		subject: byTransaction,
	},
	{name: "ESM information", requests: types{0xD9}, accepts: types{0xDA}, subject: byTransaction},
}

// A nasEffect says what the messages of one type do. One type may do both: a PDU session release
// command answers the UE's request, and starts the release.
type nasEffect struct {
	starts  *nasProcedure // or nil
	answers *nasProcedure // or nil
}

var types5GS, typesEPS = indexByType(procedures5GS), indexByType(proceduresEPS)

func indexByType(procedures []*nasProcedure) *[256]nasEffect {
	var index [256]nasEffect
	for _, p := range procedures {
		for _, request := range p.requests {
			index[request].starts = p
		}
		for _, answer := range slices.Concat(p.accepts, p.rejects) {
			index[answer].answers = p
		}
	}
	return &index
}
