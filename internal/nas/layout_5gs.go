package nas

// The IEIs of the optional IEs that we read. An IEI means something only within
// a message, so some numbers have two names.
const (
	ieiMMCapability        = 0x10
	ieiSessionID           = 0x12
	ieiAllowedNSSAI        = 0x15
	ieiT3502               = 0x16
	ieiAUTN                = 0x20
	ieiRAND                = 0x21
	ieiFeatureSupport      = 0x21
	ieiSNSSAI              = 0x22
	ieiDNN                 = 0x25
	ieiReactivationResult  = 0x26
	ieiAddress             = 0x29
	ieiRES                 = 0x2D
	ieiSecurityCapability  = 0x2E
	ieiRequestedNSSAI      = 0x2F
	ieiAUTS                = 0x30
	ieiSecurityInformation = 0x36
	ieiBackOff             = 0x37
	ieiABBA                = 0x38
	ieiUplinkDataStatus    = 0x40
	ieiSessionStatus       = 0x50
	ieiTAIList             = 0x54
	ieiMMCause             = 0x58
	ieiSMCause             = 0x59
	ieiT3512               = 0x5E
	ieiT3346               = 0x5F
	ieiContainer           = 0x71
	ieiIdentity            = 0x77
	ieiEAP                 = 0x78
	ieiQoSFlows            = 0x79
	ieiOptions             = 0x7B
	ieiRequestType         = 0x80
	ieiSessionType         = 0x90
	ieiSSCMode             = 0xA0
	ieiUpdateIndication    = 0xD0
	ieiIMEISVRequest       = 0xE0
)

// IEs that several messages have.
var (
	identity5GS         = lve.as(roleIdentity)
	optionalIdentity5GS = ie(ieiIdentity).as(roleIdentity)
	container5GS        = ie(ieiContainer).as(roleContainer)
	optionalMMCause     = tv(ieiMMCause, 1).as(roleCause)
	optionalSMCause     = tv(ieiSMCause, 1).as(roleCause)
)

// layouts5GMM follows TS 24.501 clause 8.2.
var layouts5GMM = [256]*layout{
	0x41: message("Registration request", octet, identity5GS).with(
		ie(ieiMMCapability), ie(ieiSecurityCapability), ie(ieiRequestedNSSAI), tv(0x52, 6),
		ie(ieiUplinkDataStatus), ie(ieiSessionStatus), ie(0x70).as(roleEPSContainer), container5GS),
	0x42: message("Registration accept", lv).with(
		optionalIdentity5GS, ie(ieiTAIList), ie(ieiAllowedNSSAI), ie(ieiFeatureSupport),
		ie(ieiSessionStatus), ie(ieiReactivationResult), ie(ieiT3512), ie(ieiT3502)),
	0x43: message("Registration complete"),
	0x44: message("Registration reject", cause).with(ie(ieiT3346), ie(ieiT3502)),
	0x45: message("Deregistration request (UE originating)", octet.as(roleDetachType), identity5GS).with(container5GS),
	0x46: message("Deregistration accept (UE originating)"),
	0x47: message("Deregistration request (UE terminated)", octet).with(optionalMMCause, ie(ieiT3346)),
	0x48: message("Deregistration accept (UE terminated)"),
	0x4C: message("Service request", octet, identity5GS).with(ie(ieiUplinkDataStatus), ie(ieiSessionStatus), container5GS),
	0x4D: message("Service reject", cause).with(ie(ieiSessionStatus), ie(ieiT3346)),
	0x4E: message("Service accept").with(ie(ieiSessionStatus), ie(ieiReactivationResult)),
	0x4F: message("Control plane service request", octet).with(
		ie(0x80).as(rolePayloadType), ie(0x7B).as(rolePayload), tv(ieiSessionID, 1), container5GS),
	0x50: message("Network slice-specific authentication command", lv, lve),
	0x51: message("Network slice-specific authentication complete", lv, lve),
	0x52: message("Network slice-specific authentication result", lv, lve),
	0x54: message("Configuration update command").with(
		ie(ieiUpdateIndication), optionalIdentity5GS, ie(ieiTAIList), ie(ieiAllowedNSSAI), tv(0x46, 1), tv(0x47, 7)),
	0x55: message("Configuration update complete"),
	0x56: message("Authentication request", octet, lv).with(tv(ieiRAND, 16), ie(ieiAUTN), ie(ieiEAP)),
	0x57: message("Authentication response").with(ie(ieiRES), ie(ieiEAP)),
	0x58: message("Authentication reject").with(ie(ieiEAP)),
	0x59: message("Authentication failure", cause).with(ie(ieiAUTS)),
	0x5A: message("Authentication result", octet, lve).with(ie(ieiABBA)),
	0x5B: message("Identity request", octet),
	0x5C: message("Identity response", identity5GS),
	0x5D: message("Security mode command", octet.as(roleAlgorithms), octet, lv).with(
		ie(ieiIMEISVRequest), tv(0x57, 1), ie(ieiSecurityInformation), ie(ieiEAP), ie(ieiABBA)),
	0x5E: message("Security mode complete").with(optionalIdentity5GS, container5GS),
	0x5F: message("Security mode reject", cause),
	0x64: message("5GMM status", cause),
	0x65: message("Notification", octet),
	0x66: message("Notification response"),
	0x67: message("UL NAS transport", octet.as(rolePayloadType), lve.as(rolePayload)).with(
		tv(ieiSessionID, 1), tv(0x59, 1), ie(ieiRequestType), ie(ieiSNSSAI), ie(ieiDNN)),
	0x68: message("DL NAS transport", octet.as(rolePayloadType), lve.as(rolePayload)).with(
		tv(ieiSessionID, 1), optionalMMCause, ie(ieiBackOff)),
	0x69: message("Relay key request", octet, lve),
	0x6A: message("Relay key accept", octet, lve),
	0x6B: message("Relay key reject", octet),
	0x6C: message("Relay authentication request", octet, lve),
	0x6D: message("Relay authentication response", octet, lve),
}

// layouts5GSM follows TS 24.501 clause 8.3.
var layouts5GSM = [256]*layout{
	0xC1: message("PDU session establishment request", octet, octet).with(
		ie(ieiSessionType), ie(ieiSSCMode), tv(0x55, 2), ie(ieiOptions)),
	0xC2: message("PDU session establishment accept", octet, lve, lv).with(
		optionalSMCause, ie(ieiAddress), tv(0x56, 1), ie(ieiSNSSAI), ie(ieiQoSFlows), ie(ieiOptions), ie(ieiDNN)),
	0xC3: message("PDU session establishment reject", cause).with(ie(ieiBackOff)),
	0xC5: message("PDU session authentication command", lve),
	0xC6: message("PDU session authentication complete", lve),
	0xC7: message("PDU session authentication result"),
	0xC9: message("PDU session modification request").with(optionalSMCause, tv(0x55, 2), tv(0x13, 2)),
	0xCA: message("PDU session modification reject", cause),
	0xCB: message("PDU session modification command").with(optionalSMCause, tv(0x56, 1)),
	0xCC: message("PDU session modification complete").with(optionalSMCause),
	0xCD: message("PDU session modification command reject", cause),
	0xD1: message("PDU session release request").with(optionalSMCause),
	0xD2: message("PDU session release reject", cause),
	0xD3: message("PDU session release command", cause).with(ie(ieiBackOff)),
	0xD4: message("PDU session release complete").with(optionalSMCause),
	0xD6: message("5GSM status", cause),
	0xD8: message("Service-level authentication command", lve),
	0xD9: message("Service-level authentication complete", lve),
	0xDA: message("Remote UE report"),
	0xDB: message("Remote UE report response"),
}
