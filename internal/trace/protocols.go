package trace

import "strings"

// This file is all that the package knows of ASN.1 protocols by name. It goes by the
// names of types and IEs, which stay the same from one release to the next.

// A role is what a value means to a trace.
type role uint8

const (
	noRole role = iota
	ignored

	ranID     // of the UE, at the gNB, the eNB or the DU
	coreID    // at the AMF, the MME or the CU
	newCoreID // which replaces coreID from now on
	oldRANID  // which the UE had before it was re-established
	resetItem // the ids of one UE that a reset ends
	retainsUEs

	temporaryID // an S-TMSI
	imsi
	handoverContainer // which the core relays from the source to the target as it is

	carrier // a string that package payload may have opened
	nasPDU
	cause
	sessionID
	transactionID // which an outcome repeats from its request
	nodeName
	operationCode // of TCAP
	errorCode
)

// A behaviour is the set of things that are known about one type of message.
type behaviour uint16

const (
	fromRAN behaviour = 1 << iota
	fromCore
	opensAtRAN  // its RAN id is new, whatever had that id before
	opensAtCore // likewise its core id
	movesUE     // its core id may be that of the UE at another RAN node
	preparesHandover
	releases     // it is about a connection that is ending
	closes       // the connection's ids are free after it
	closesSource // the RAN node that its UE came from has let go, and will not say so
	setsUpLink
	resetsLink
	reportsError  // so its ids may be wrong
	returnsNAS    // its NAS message was not delivered
	setsUpBearers // which is how EPS accepts a service request
	transfersRRC  // so it says little without RRC's specification
)

// A protocol is what is known of one.
type protocol struct {
	ran, core string // what its two ends are called, if it has UEs to follow
	isEPS     bool

	// seldomCarries says that few of its messages have payloads, so it pays to decode those twice.
	seldomCarries bool

	types    map[string]role      // by the name of a value's type
	ies      map[string]role      // by the name of an IE, where its type would mislead
	messages map[string]behaviour // by the name of a message's type
}

var protocols = map[string]*protocol{
	"ngap": {
		ran: "gNB", core: "AMF", seldomCarries: true,
		types: map[string]role{
			"RAN-UE-NGAP-ID":                        ranID,
			"AMF-UE-NGAP-ID":                        coreID,
			"UE-associatedLogicalNG-connectionItem": resetItem,
			"UERetentionInformation":                retainsUEs,
			"FiveG-S-TMSI":                          temporaryID,
			"SourceToTarget-TransparentContainer":   handoverContainer,
			"NAS-PDU":                               nasPDU,
			"PDUSessionID":                          sessionID,
			"RANNodeName":                           nodeName,
			"AMFName":                               nodeName,
		},
		ies: map[string]role{
			"id-NewAMF-UE-NGAP-ID": newCoreID,
			"id-NASC":              ignored, // security parameters, and no message
			"id-OldAMF":            ignored,
		},
		messages: withCoreMessages(map[string]behaviour{
			"NGSetupRequest":                  fromRAN | setsUpLink,
			"NGSetupResponse":                 fromCore,
			"NGReset":                         resetsLink,
			"PDUSessionResourceSetupRequest":  fromCore,
			"PDUSessionResourceSetupResponse": fromRAN,
		}),
	},
	"s1ap": {
		ran: "eNB", core: "MME", isEPS: true, seldomCarries: true,
		types: map[string]role{
			"ENB-UE-S1AP-ID":                        ranID,
			"MME-UE-S1AP-ID":                        coreID,
			"UE-associatedLogicalS1-ConnectionItem": resetItem,
			"UE-RetentionInformation":               retainsUEs,
			"S-TMSI":                                temporaryID,
			"IMSI":                                  imsi,
			"Source-ToTarget-TransparentContainer":  handoverContainer,
			"NAS-PDU":                               nasPDU,
			"E-RAB-ID":                              sessionID,
			"ENBname":                               nodeName,
			"MMEname":                               nodeName,
		},
		ies: map[string]role{"id-MME-UE-S1AP-ID-2": ignored},
		messages: withCoreMessages(map[string]behaviour{
			"S1SetupRequest":     fromRAN | setsUpLink,
			"S1SetupResponse":    fromCore,
			"Reset":              resetsLink,
			"E-RABSetupRequest":  fromCore,
			"E-RABSetupResponse": fromRAN,
		}),
	},
	"f1ap": {
		ran: "DU", core: "CU",
		types: map[string]role{
			"GNB-DU-UE-F1AP-ID":                     ranID,
			"GNB-CU-UE-F1AP-ID":                     coreID,
			"UE-associatedLogicalF1-ConnectionItem": resetItem,
			"CNUEPagingIdentity":                    temporaryID,
			"GNB-DU-Name":                           nodeName,
			"GNB-CU-Name":                           nodeName,
		},
		ies: map[string]role{
			"id-new-gNB-CU-UE-F1AP-ID": newCoreID,
			"id-oldgNB-DU-UE-F1AP-ID":  oldRANID,
			"id-new-gNB-DU-UE-F1AP-ID": ignored,
			"id-ConfirmedUEID":         ignored,
			"id-gNB-CU-MBS-F1AP-ID":    ignored, // some releases give these the types of a UE's ids
			"id-gNB-DU-MBS-F1AP-ID":    ignored,
		},
		messages: map[string]behaviour{
			"F1SetupRequest":                fromRAN | setsUpLink,
			"F1SetupResponse":               fromCore,
			"Reset":                         resetsLink,
			"ErrorIndication":               reportsError,
			"InitialULRRCMessageTransfer":   fromRAN | transfersRRC | opensAtRAN,
			"ULRRCMessageTransfer":          fromRAN | transfersRRC,
			"DLRRCMessageTransfer":          fromCore | transfersRRC,
			"UEContextSetupRequest":         fromCore | movesUE,
			"UEContextModificationRequest":  fromCore,
			"UEContextModificationResponse": fromRAN,
			"UEContextReleaseRequest":       fromRAN,
			"UEContextReleaseCommand":       fromCore | releases,
			"UEContextReleaseComplete":      fromRAN | releases | closes,
			"Paging":                        fromCore,
		},
	},
}

// withCoreMessages adds the messages that NGAP and S1AP have in common.
func withCoreMessages(messages map[string]behaviour) map[string]behaviour {
	messages["InitialUEMessage"] = fromRAN | opensAtRAN
	messages["UplinkNASTransport"] = fromRAN
	messages["DownlinkNASTransport"] = fromCore
	messages["NASNonDeliveryIndication"] = fromRAN | returnsNAS
	messages["InitialContextSetupRequest"] = fromCore | setsUpBearers
	messages["InitialContextSetupResponse"] = fromRAN
	messages["UEContextReleaseRequest"] = fromRAN
	messages["UEContextReleaseCommand"] = fromCore | releases
	messages["UEContextReleaseComplete"] = fromRAN | releases | closes
	messages["HandoverRequired"] = fromRAN | preparesHandover
	messages["HandoverRequest"] = fromCore | opensAtCore | movesUE
	messages["HandoverNotify"] = fromRAN
	messages["PathSwitchRequest"] = fromRAN | opensAtRAN | movesUE
	messages["PathSwitchRequestAcknowledge"] = fromCore | closesSource
	messages["Paging"] = fromCore
	messages["ErrorIndication"] = reportsError
	return messages
}

// otherProtocol serves for all that have no UEs to follow.
var otherProtocol = &protocol{}

// commonTypes are the roles that hold in every protocol.
var commonTypes = map[string]role{
	"Cause":                cause,
	"DedicatedNAS-Message": nasPDU, // NR RRC
	"DedicatedInfoNAS":     nasPDU, // LTE RRC

	"TransactionID":        transactionID,
	"RICrequestID":         transactionID,
	"UE-X2AP-ID":           transactionID,
	"NG-RANnodeUEXnAPID":   transactionID,
	"GNB-CU-CP-UE-E1AP-ID": transactionID,
}

// columns are the roles of the fields of X.880's classes.
var columns = map[string]role{"&operationCode": operationCode, "&errorCode": errorCode}

// An outcome is which of a PDU's alternatives holds a message.
type outcome uint8

const (
	noOutcome outcome = iota // the PDU has no such alternatives
	initiating
	successful
	unsuccessful
)

var outcomes = map[string]outcome{
	"initiatingMessage":   initiating,
	"successfulOutcome":   successful,
	"unsuccessfulOutcome": unsuccessful,
	"outcome":             successful, // RANAP and RNSAP
	"succesfulOutcome":    successful, // NBAP's spelling
	"unsuccesfulOutcome":  unsuccessful,
}

// listsFailures reports whether an IE of that name lists sessions or bearers that
// could not be had. Some procedures have no other way to fail.
func listsFailures(ie string) bool { return strings.Contains(ie, "Failed") }

// isEnvelope reports whether a record whose only member has that name is just a wrapper, as in RRC.
func isEnvelope(member string) bool { return member == "message" }
