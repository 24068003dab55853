package nas

// An MMCause is a 5GMM cause (clause 9.11.3.2). Zero is not a cause, and stands for none.
type MMCause uint8

// The 5GMM causes that a UE or the stand-in AMF sends or acts on.
const (
	MMIllegalUE                   MMCause = 3
	MMIllegalME                   MMCause = 6
	MMServicesNotAllowed          MMCause = 7
	MMIdentityCannotBeDerived     MMCause = 9
	MMImplicitlyDeregistered      MMCause = 10
	MMPLMNNotAllowed              MMCause = 11
	MMTrackingAreaNotAllowed      MMCause = 12
	MMRoamingNotAllowed           MMCause = 13
	MMNoSuitableCells             MMCause = 15
	MMMACFailure                  MMCause = 20
	MMSynchFailure                MMCause = 21
	MMCongestion                  MMCause = 22
	MMCapabilitiesMismatch        MMCause = 23
	MMSecurityModeRejected        MMCause = 24
	MMNon5GAuthentication         MMCause = 26
	MMN1ModeNotAllowed            MMCause = 27
	MMNoSlicesAvailable           MMCause = 62
	MMTooManySessions             MMCause = 65
	MMKeySetIDInUse               MMCause = 71
	MMServingNetworkNotAuthorized MMCause = 73
	MMPayloadNotForwarded         MMCause = 90
	MMDNNNotSupported             MMCause = 91
	MMSemanticallyIncorrect       MMCause = 95
	MMInvalidMandatoryInformation MMCause = 96
	MMMessageTypeUnknown          MMCause = 97
	MMMessageTypeWrongState       MMCause = 98
	MMProtocolError               MMCause = 111
)

// String returns the cause's name.
func (c MMCause) String() string { return Protocol5GMM.CauseName(uint8(c)) }

// An SMCause is a 5GSM cause (clause 9.11.4.2). Zero is not a cause, and stands for none.
type SMCause uint8

// The 5GSM causes that a UE or the stand-in AMF sends or acts on.
const (
	SMInsufficientResources       SMCause = 26
	SMUnknownDNN                  SMCause = 27
	SMUnknownSessionType          SMCause = 28
	SMRequestRejected             SMCause = 31
	SMNotSubscribed               SMCause = 33
	SMRegularDeactivation         SMCause = 36
	SMInvalidSessionID            SMCause = 43
	SMPTIMismatch                 SMCause = 47
	SMIPv4Only                    SMCause = 50
	SMSessionDoesNotExist         SMCause = 54
	SMUnknownDNNInSlice           SMCause = 70
	SMInvalidMandatoryInformation SMCause = 96
	SMMessageTypeUnknown          SMCause = 97
	SMMessageTypeWrongState       SMCause = 98
	SMProtocolError               SMCause = 111
)

// String returns the cause's name.
func (c SMCause) String() string { return Protocol5GSM.CauseName(uint8(c)) }

// causes5GMM follows TS 24.501 clause 9.11.3.2.
var causes5GMM = map[uint8]string{
	3:   "Illegal UE",
	5:   "PEI not accepted",
	6:   "Illegal ME",
	7:   "5GS services not allowed",
	9:   "UE identity cannot be derived by the network",
	10:  "Implicitly deregistered",
	11:  "PLMN not allowed",
	12:  "Tracking area not allowed",
	13:  "Roaming not allowed in this tracking area",
	15:  "No suitable cells in tracking area",
	20:  "MAC failure",
	21:  "Synch failure",
	22:  "Congestion",
	23:  "UE security capabilities mismatch",
	24:  "Security mode rejected, unspecified",
	26:  "Non-5G authentication unacceptable",
	27:  "N1 mode not allowed",
	28:  "Restricted service area",
	31:  "Redirection to EPC required",
	36:  "IAB-node operation not authorized",
	43:  "LADN not available",
	62:  "No network slices available",
	65:  "Maximum number of PDU sessions reached",
	67:  "Insufficient resources for specific slice and DNN",
	69:  "Insufficient resources for specific slice",
	71:  "ngKSI already in use",
	72:  "Non-3GPP access to 5GCN not allowed",
	73:  "Serving network not authorized",
	74:  "Temporarily not authorized for this SNPN",
	75:  "Permanently not authorized for this SNPN",
	76:  "Not authorized for this CAG or authorized for CAG cells only",
	77:  "Wireline access area not allowed",
	78:  "PLMN not allowed to operate at the present UE location",
	79:  "UAS services not allowed",
	80:  "Disaster roaming for the determined PLMN with disaster condition not allowed",
	81:  "Selected N3IWF is not compatible with the allowed NSSAI",
	82:  "Selected TNGF is not compatible with the allowed NSSAI",
	90:  "Payload was not forwarded",
	91:  "DNN not supported or not subscribed in the slice",
	92:  "Insufficient user-plane resources for the PDU session",
	93:  "Onboarding services terminated",
	94:  "User plane positioning not authorized",
	95:  "Semantically incorrect message",
	96:  "Invalid mandatory information",
	97:  "Message type non-existent or not implemented",
	98:  "Message type not compatible with the protocol state",
	99:  "Information element non-existent or not implemented",
	100: "Conditional IE error",
	101: "Message not compatible with the protocol state",
	111: "Protocol error, unspecified",
}

// causes5GSM follows TS 24.501 clause 9.11.4.2.
var causes5GSM = map[uint8]string{
	8:   "Operator determined barring",
	26:  "Insufficient resources",
	27:  "Missing or unknown DNN",
	28:  "Unknown PDU session type",
	29:  "User authentication or authorization failed",
	31:  "Request rejected, unspecified",
	32:  "Service option not supported",
	33:  "Requested service option not subscribed",
	34:  "Service option temporarily out of order",
	35:  "PTI already in use",
	36:  "Regular deactivation",
	37:  "5GS QoS not accepted",
	38:  "Network failure",
	39:  "Reactivation requested",
	41:  "Semantic error in the TFT operation",
	42:  "Syntactical error in the TFT operation",
	43:  "Invalid PDU session identity",
	44:  "Semantic errors in packet filter(s)",
	45:  "Syntactical error in packet filter(s)",
	46:  "Out of LADN service area",
	47:  "PTI mismatch",
	50:  "PDU session type IPv4 only allowed",
	51:  "PDU session type IPv6 only allowed",
	54:  "PDU session does not exist",
	57:  "PDU session type IPv4v6 only allowed",
	58:  "PDU session type Unstructured only allowed",
	59:  "Unsupported 5QI value",
	61:  "PDU session type Ethernet only allowed",
	67:  "Insufficient resources for specific slice and DNN",
	68:  "Not supported SSC mode",
	69:  "Insufficient resources for specific slice",
	70:  "Missing or unknown DNN in a slice",
	81:  "Invalid PTI value",
	82:  "Maximum data rate per UE for user-plane integrity protection is too low",
	83:  "Semantic error in the QoS operation",
	84:  "Syntactical error in the QoS operation",
	85:  "Invalid mapped EPS bearer identity",
	86:  "UAS services not allowed",
	95:  "Semantically incorrect message",
	96:  "Invalid mandatory information",
	97:  "Message type non-existent or not implemented",
	98:  "Message type not compatible with the protocol state",
	99:  "Information element non-existent or not implemented",
	100: "Conditional IE error",
	101: "Message not compatible with the protocol state",
	111: "Protocol error, unspecified",
}

// causesEMM follows TS 24.301 clause 9.9.3.9.
var causesEMM = map[uint8]string{
	2:   "IMSI unknown in HSS",
	3:   "Illegal UE",
	5:   "IMEI not accepted",
	6:   "Illegal ME",
	7:   "EPS services not allowed",
	8:   "EPS services and non-EPS services not allowed",
	9:   "UE identity cannot be derived by the network",
	10:  "Implicitly detached",
	11:  "PLMN not allowed",
	12:  "Tracking Area not allowed",
	13:  "Roaming not allowed in this tracking area",
	14:  "EPS services not allowed in this PLMN",
	15:  "No Suitable Cells In tracking area",
	16:  "MSC temporarily not reachable",
	17:  "Network failure",
	18:  "CS domain not available",
	19:  "ESM failure",
	20:  "MAC failure",
	21:  "Synch failure",
	22:  "Congestion",
	23:  "UE security capabilities mismatch",
	24:  "Security mode rejected, unspecified",
	25:  "Not authorized for this CSG",
	26:  "Non-EPS authentication unacceptable",
	31:  "Redirection to 5GCN required",
	35:  "Requested service option not authorized in this PLMN",
	36:  "IAB-node operation not authorized",
	39:  "CS service temporarily not available",
	40:  "No EPS bearer context activated",
	42:  "Severe network failure",
	78:  "PLMN not allowed to operate at the present UE location",
	95:  "Semantically incorrect message",
	96:  "Invalid mandatory information",
	97:  "Message type non-existent or not implemented",
	98:  "Message type not compatible with the protocol state",
	99:  "Information element non-existent or not implemented",
	100: "Conditional IE error",
	101: "Message not compatible with the protocol state",
	111: "Protocol error, unspecified",
}

// causesESM follows TS 24.301 clause 9.9.4.4.
var causesESM = map[uint8]string{
	8:   "Operator Determined Barring",
	26:  "Insufficient resources",
	27:  "Missing or unknown APN",
	28:  "Unknown PDN type",
	29:  "User authentication failed",
	30:  "Request rejected by Serving GW or PDN GW",
	31:  "Request rejected, unspecified",
	32:  "Service option not supported",
	33:  "Requested service option not subscribed",
	34:  "Service option temporarily out of order",
	35:  "PTI already in use",
	36:  "Regular deactivation",
	37:  "EPS QoS not accepted",
	38:  "Network failure",
	39:  "Reactivation requested",
	41:  "Semantic error in the TFT operation",
	42:  "Syntactical error in the TFT operation",
	43:  "Invalid EPS bearer identity",
	44:  "Semantic errors in packet filter(s)",
	45:  "Syntactical errors in packet filter(s)",
	47:  "PTI mismatch",
	49:  "Last PDN disconnection not allowed",
	50:  "PDN type IPv4 only allowed",
	51:  "PDN type IPv6 only allowed",
	52:  "Single address bearers only allowed",
	53:  "ESM information not received",
	54:  "PDN connection does not exist",
	55:  "Multiple PDN connections for a given APN not allowed",
	56:  "Collision with network initiated request",
	57:  "PDN type IPv4v6 only allowed",
	58:  "PDN type non IP only allowed",
	59:  "Unsupported QCI value",
	60:  "Bearer handling not supported",
	61:  "PDN type Ethernet only allowed",
	65:  "Maximum number of EPS bearers reached",
	66:  "Requested APN not supported in current RAT and PLMN combination",
	81:  "Invalid PTI value",
	95:  "Semantically incorrect message",
	96:  "Invalid mandatory information",
	97:  "Message type non-existent or not implemented",
	98:  "Message type not compatible with the protocol state",
	99:  "Information element non-existent or not implemented",
	100: "Conditional IE error",
	101: "Message not compatible with the protocol state",
	111: "Protocol error, unspecified",
	112: "APN restriction value incompatible with active EPS bearer context",
	113: "Multiple accesses to a PDN connection not allowed",
}
