package trace

import "strings"

// This file has all that the package knows about particular ASN.1 protocols. It uses the
// names of types and IEs, which stay the same from one release to the next.

// A role is what a value means to a trace.
type role uint8

const (
	noRole  role = iota
	ignored      // an IE whose type would otherwise give it a role

	ranID      // the UE's id at the gNB, the eNB or the DU
	coreID     // the UE's id at the AMF, the MME or the CU
	newCoreID  // the id that replaces coreID from now on
	oldRANID   // the id that the UE had before a re-establishment
	resetItem  // the ids of one UE that a reset lists
	retainsUEs // says that a setup keeps the UEs' contexts

	temporaryID       // an S-TMSI
	imsi              // in TBCD
	handoverContainer // what the core relays unchanged from the source to the target

	carrier       // a string that package payload may have opened
	nasPDU        // a NAS PDU
	cause         // why something failed or ended
	sessionID     // the id of a PDU session or a bearer
	transactionID // a number that an outcome repeats from its request
	nodeName      // the name that a node gives itself
	operationCode // of TCAP
	errorCode     // of TCAP
)

// messageFlags are the facts that are known about one type of message.
type messageFlags uint16

const (
	fromRAN          messageFlags = 1 << iota // only the RAN sends it
	fromCore                                  // only the core sends it
	opensAtRAN                                // its RAN id is new, even if a connection had it before
	opensAtCore                               // its core id is new, likewise
	movesUE                                   // its UE may have come from another RAN node
	preparesHandover                          // its connection is the source of a handover
	releases                                  // it is about a connection that is ending
	closes                                    // the connection's ids are free after it
	closesSource                              // the UE's previous connection has ended, with no message of its own
	setsUpLink                                // it ends all the link's connections, unless it retains them
	resetsLink                                // it ends the connections that it lists, or all
	reportsError                              // its ids may be wrong
	returnsNAS                                // its NAS message was not delivered, and is not counted again
	setsUpBearers                             // in EPS, it accepts a service request
	transfersRRC                              // it says little without the specification of RRC
)

// A protocol is what this package knows about one ASN.1 protocol.
type protocol struct {
	ran, core string // the names of its two ends, if UEs are followed in it
	isEPS     bool

	// payloadsAreRare says that few of its messages have payloads. It is then faster to decode
	// each without them, and those few a second time.
	payloadsAreRare bool

	types    map[string]role         // by the name of a value's type
	ies      map[string]role         // by the name of an IE, where its type would mislead
	messages map[string]messageFlags // by the name of a message's type
}

var protocols = map[string]*protocol{
	"ngap": {
		ran: "gNB", core: "AMF", payloadsAreRare: true,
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
		messages: withCoreMessages(map[string]messageFlags{
			"NGSetupRequest":                  fromRAN | setsUpLink,
			"NGSetupResponse":                 fromCore,
			"NGReset":                         resetsLink,
			"PDUSessionResourceSetupRequest":  fromCore,
			"PDUSessionResourceSetupResponse": fromRAN,
		}),
	},
	"s1ap": {
		ran: "eNB", core: "MME", isEPS: true, payloadsAreRare: true,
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
		messages: withCoreMessages(map[string]messageFlags{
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
		messages: map[string]messageFlags{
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
func withCoreMessages(messages map[string]messageFlags) map[string]messageFlags {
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

// otherProtocol stands for every protocol in which UEs are not followed.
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

// columns are the roles of the fields of the information object classes of X.880, which TCAP uses.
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

// listsFailures reports whether the named IE lists sessions or bearers that failed. Some procedures
// have no unsuccessful outcome, and can fail only in this way.
func listsFailures(ie string) bool { return strings.Contains(ie, "Failed") }

// isEnvelope reports whether a record whose only member has the given name is just a wrapper, as in RRC.
func isEnvelope(member string) bool { return member == "message" }
