// Package nastest supports tests that check package nas against other programs. It has a sample
// of every NAS message (nastest.go), and a way to have tshark dissect a capture (tshark.go).
package nastest

import (
	"bytes"
	"time"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/nas"
)

// These are the values in the samples. The MNC has three digits, so that a wrong order of digits shows.
var (
	PLMN  = telecom.MustParsePLMN("310-410")
	GUTI  = nas.GUTI{PLMN: PLMN, AMFRegion: 202, STMSI: nas.STMSI{AMFSet: 1016, AMFPointer: 5, TMSI: 0xC0000001}}
	Slice = nas.SNSSAI{SST: 1, SD: [3]byte{0x10, 0x20, 0x30}, HasSD: true}
	SUCI  = nas.SUCI{Home: PLMN, RoutingIndicator: nas.DefaultRoutingIndicator, Output: []byte{0x21, 0x43, 0x65, 0x87, 0xF9}}
	DNN   = nas.DNN("\x08internet")
)

// Samples returns every message, with every IE that it can hold.
func Samples() []nas.Message {
	return append(mobilityManagement(), sessionManagement()...)
}

func mobilityManagement() []nas.Message {
	var (
		suci      = nas.Identity{Type: nas.IdentitySUCI, SUCI: SUCI}
		guti      = nas.Identity{Type: nas.IdentityGUTI, GUTI: GUTI}
		concealed = nas.SUCI{
			Home: PLMN, RoutingIndicator: nas.RoutingIndicator{0x21, 0x43}, Scheme: nas.ProfileA,
			KeyID: 7, Output: bytes.Repeat([]byte{0xAB}, 45),
		}
		capability = nas.NewSecurityCapability([]nas.Ciphering{nas.NEA0, nas.NEA2}, []nas.Integrity{nas.NIA2})
		slices     = nas.NewNSSAI(Slice, nas.SNSSAI{SST: 2})
		areas      = nas.NewTAIList(PLMN, [3]byte{0, 1, 2})
		sessions   = nas.Some(nas.SessionSet(1<<1 | 1<<10))
		minute     = nas.Some(nas.NewGPRSTimer2(time.Minute))
		hour       = nas.Some(nas.NewGPRSTimer3(time.Hour))
		sixteen    = []byte("0123456789abcdef")
		abba       = []byte{0, 0}
		eapSuccess = []byte{3, 1, 0, 4}

		initial = &nas.RegistrationRequest{
			Type: nas.InitialRegistration, FollowOn: true, KeySetID: nas.NoKey, Identity: suci, SecurityCapability: capability,
		}
		service = &nas.ServiceRequest{KeySetID: 2, Type: nas.ServiceMobileTerminated, STMSI: GUTI.STMSI}
		request = sessionManagement()[0].Append(nil)
	)
	return []nas.Message{
		initial,
		&nas.RegistrationRequest{
			Type: nas.PeriodicRegistration, KeySetID: 1, Identity: guti, MMCapability: []byte{1}, SecurityCapability: capability,
			RequestedNSSAI: slices, UplinkDataStatus: sessions, SessionStatus: sessions, Container: initial.Append(nil),
		},
		&nas.RegistrationAccept{
			Access: nas.Access3GPP, SMSAllowed: true, GUTI: nas.Some(GUTI), TAIList: areas,
			AllowedNSSAI: slices, FeatureSupport: []byte{1, 0},
			SessionStatus: sessions, ReactivationResult: sessions, T3512: hour, T3502: minute,
		},
		&nas.RegistrationComplete{},
		&nas.RegistrationReject{Cause: nas.MMCongestion, T3346: minute, T3502: minute},
		&nas.DeregistrationRequest{SwitchOff: true, Access: nas.Access3GPP, KeySetID: 3, Identity: guti},
		&nas.DeregistrationAccept{},
		&nas.NetworkDeregistrationRequest{RegisterAgain: true, Access: nas.Access3GPP, Cause: nas.MMIllegalUE, T3346: minute},
		&nas.NetworkDeregistrationAccept{},
		service,
		&nas.ServiceRequest{
			Type: nas.ServiceData, STMSI: GUTI.STMSI, UplinkDataStatus: sessions,
			SessionStatus: sessions, Container: service.Append(nil),
		},
		&nas.ServiceAccept{SessionStatus: sessions, ReactivationResult: sessions},
		&nas.ServiceReject{Cause: nas.MMIdentityCannotBeDerived, SessionStatus: sessions, T3346: minute},
		&nas.ConfigurationUpdateCommand{Acknowledge: true, GUTI: nas.Some(GUTI), TAIList: areas, AllowedNSSAI: slices},
		&nas.ConfigurationUpdateComplete{},
		&nas.AuthenticationRequest{KeySetID: 4, ABBA: abba, RAND: sixteen, AUTN: bytes.ToUpper(sixteen)},
		&nas.AuthenticationResponse{RESStar: sixteen},
		&nas.AuthenticationResult{KeySetID: 4, EAP: eapSuccess, ABBA: abba},
		&nas.AuthenticationFailure{Cause: nas.MMSynchFailure, AUTS: sixteen[:14]},
		&nas.AuthenticationReject{},
		&nas.IdentityRequest{Type: nas.IdentityIMEI},
		&nas.IdentityResponse{Identity: suci},
		&nas.IdentityResponse{Identity: nas.Identity{Type: nas.IdentitySUCI, SUCI: concealed}},
		&nas.IdentityResponse{Identity: nas.Identity{Type: nas.IdentityIMEI, Equipment: 490154203237518}},
		&nas.SecurityModeCommand{
			Ciphering: nas.NEA0, Integrity: nas.NIA2, KeySetID: 4, ReplayedCapability: capability,
			RequestIMEISV: true, RetransmitInitial: true, EAP: eapSuccess, ABBA: abba,
		},
		&nas.SecurityModeComplete{IMEISV: nas.Some[uint64](4901542032375101), Container: initial.Append(nil)},
		&nas.SecurityModeReject{Cause: nas.MMCapabilitiesMismatch},
		&nas.MMStatus{Cause: nas.MMMessageTypeUnknown},
		&nas.ULNASTransport{
			PayloadType: nas.PayloadSM, Payload: request, SessionID: 5,
			RequestType: nas.InitialRequest, Slice: nas.Some(Slice), DNN: DNN,
		},
		&nas.DLNASTransport{PayloadType: nas.PayloadSM, Payload: request, SessionID: 5, Cause: nas.MMDNNNotSupported, BackOff: hour},
	}
}

func sessionManagement() []nas.Message {
	var (
		header  = nas.SessionHeader{SessionID: 5, PTI: 9}
		hour    = nas.Some(nas.NewGPRSTimer3(time.Hour))
		ambr    = nas.AMBR{Downlink: nas.Mbps(200), Uplink: nas.Mbps(100)}
		ipv4    = [4]byte{10, 45, 0, 2}
		options = []byte{0x80, 0x00, 0x0A, 0x00} // allocate the address through NAS
	)
	return []nas.Message{
		&nas.SessionEstablishmentRequest{SessionHeader: header, Type: nas.IPv4, SSCMode: 1, Options: options},
		&nas.SessionEstablishmentAccept{
			SessionHeader: header, Type: nas.IPv4, SSCMode: 2, QoSRules: nas.DefaultQoSRules(3), AMBR: ambr, Cause: nas.SMIPv4Only,
			Address: nas.Address{Type: nas.IPv4, IPv4: ipv4}, Slice: nas.Some(Slice),
			QoSFlows: nas.DefaultQoSFlows(3, 9), Options: options[:1], DNN: DNN,
		},
		&nas.SessionEstablishmentAccept{
			SessionHeader: header, Type: nas.IPv4v6, SSCMode: 1, QoSRules: nas.DefaultQoSRules(1), AMBR: ambr,
			Address: nas.Address{Type: nas.IPv4v6, IPv4: ipv4, InterfaceID: [8]byte{7: 1}},
		},
		&nas.SessionEstablishmentReject{SessionHeader: header, Cause: nas.SMUnknownDNN, BackOff: hour},
		&nas.SessionModificationCommand{SessionHeader: header, Cause: nas.SMInsufficientResources},
		&nas.SessionModificationComplete{SessionHeader: header},
		&nas.SessionReleaseRequest{SessionHeader: header, Cause: nas.SMRegularDeactivation},
		&nas.SessionReleaseReject{SessionHeader: header, Cause: nas.SMInvalidSessionID},
		&nas.SessionReleaseCommand{SessionHeader: header, Cause: nas.SMRegularDeactivation, BackOff: hour},
		&nas.SessionReleaseComplete{SessionHeader: header, Cause: nas.SMRegularDeactivation},
		&nas.SMStatus{SessionHeader: header, Cause: nas.SMPTIMismatch},
	}
}
