package nas

// IEs that several EPS messages have.
var (
	identityEPS      = lv.as(roleIdentity)
	assignedGUTI     = ie(0x50).as(roleIdentity)
	esmContainer     = lve.as(roleContainer)
	optionalEMMCause = tv(0x53, 1).as(roleCause)
	optionalESMCause = tv(0x58, 1).as(roleCause)
	locationArea     = tv(0x13, 5)
	llcSAPI          = tv(0x32, 1)
)

const typeDetachRequest = 0x45

// layoutsEMM follows TS 24.301 clause 8.2.
var layoutsEMM = [256]*layout{
	0x41: message("Attach request", octet, identityEPS, lv, esmContainer).with(
		tv(0x19, 3), tv(0x52, 5), tv(0x5C, 2), locationArea, tv(0x17, 1)),
	0x42: message("Attach accept", octet, octet, lv, esmContainer).with(
		assignedGUTI, locationArea, optionalEMMCause, tv(0x17, 1), tv(0x59, 1)),
	0x43: message("Attach complete", esmContainer),
	0x44: message("Attach reject", cause).with(ie(0x78).as(roleContainer)),
	0x45: message("Detach request", octet.as(roleDetachType), identityEPS),
	0x46: message("Detach accept"),
	0x48: message("Tracking area update request", octet, identityEPS).with(
		tv(0x19, 3), tv(0x55, 4), tv(0x52, 5), tv(0x5C, 2), locationArea, tv(0x17, 1)),
	0x49: message("Tracking area update accept", octet).with(
		tv(0x5A, 1), assignedGUTI, locationArea, optionalEMMCause, tv(0x17, 1), tv(0x59, 1)),
	0x4A: message("Tracking area update complete"),
	0x4B: message("Tracking area update reject", cause),
	0x4C: message("Extended service request", octet, identityEPS),
	0x4D: message("Control plane service request", octet).with(ie(0x78).as(roleContainer)),
	0x4E: message("Service reject", cause).with(tv(0x5B, 1)),
	0x4F: message("Service accept"),
	0x50: message("GUTI reallocation command", identityEPS),
	0x51: message("GUTI reallocation complete"),
	0x52: message("Authentication request", octet, element{size: 16}, lv),
	0x53: message("Authentication response", lv),
	0x54: message("Authentication reject"),
	0x55: message("Identity request", octet),
	0x56: message("Identity response", identityEPS),
	0x5C: message("Authentication failure", cause),
	0x5D: message("Security mode command", octet.as(roleAlgorithms), octet, lv).with(tv(0x55, 4), tv(0x56, 4)),
	0x5E: message("Security mode complete").with(ie(0x23).as(roleIdentity), ie(0x79).as(roleContainer)),
	0x5F: message("Security mode reject", cause),
	0x60: message("EMM status", cause),
	0x61: message("EMM information").with(tv(0x46, 1), tv(0x47, 7)),
	0x62: message("Downlink NAS transport", lv),
	0x63: message("Uplink NAS transport", lv),
	0x64: message("CS service notification", octet).with(tv(0x61, 1), tv(0x62, 1)),
	0x68: message("Downlink generic NAS transport", octet, lve),
	0x69: message("Uplink generic NAS transport", octet, lve),
}

// networkDetachRequest shares its type with the UE's request, but not its IEs.
var networkDetachRequest = message("Detach request", octet).with(optionalEMMCause)

// layoutsESM follows TS 24.301 clause 8.3.
var layoutsESM = [256]*layout{
	0xC1: message("Activate default EPS bearer context request", lv, lv, lv).with(llcSAPI, optionalESMCause),
	0xC2: message("Activate default EPS bearer context accept"),
	0xC3: message("Activate default EPS bearer context reject", cause),
	0xC5: message("Activate dedicated EPS bearer context request", octet, lv, lv).with(llcSAPI),
	0xC6: message("Activate dedicated EPS bearer context accept"),
	0xC7: message("Activate dedicated EPS bearer context reject", cause),
	0xC9: message("Modify EPS bearer context request").with(llcSAPI),
	0xCA: message("Modify EPS bearer context accept"),
	0xCB: message("Modify EPS bearer context reject", cause),
	0xCD: message("Deactivate EPS bearer context request", cause),
	0xCE: message("Deactivate EPS bearer context accept"),
	0xD0: message("PDN connectivity request", octet),
	0xD1: message("PDN connectivity reject", cause),
	0xD2: message("PDN disconnect request", octet),
	0xD3: message("PDN disconnect reject", cause),
	0xD4: message("Bearer resource allocation request", octet, lv, lv),
	0xD5: message("Bearer resource allocation reject", cause),
	0xD6: message("Bearer resource modification request", octet, lv).with(optionalESMCause),
	0xD7: message("Bearer resource modification reject", cause),
	0xD9: message("ESM information request"),
	0xDA: message("ESM information response"),
	0xDB: message("Notification", lv),
	0xDC: message("ESM dummy message"),
	0xE8: message("ESM status", cause),
	0xE9: message("Remote UE report"),
	0xEA: message("Remote UE report response"),
	0xEB: message("ESM data transport", lve),
}
