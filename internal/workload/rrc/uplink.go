package rrc

import (
	"math/rand/v2"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/workload/rrc/pdu"
)

// A phone holds what differs from one UE to the next. Its methods build the UE's messages.
type phone struct {
	identity
	subscriber
	bands    []pdu.Band
	features uint64 // bits from which its other capabilities are taken
	isHog    bool
}

// hogCause is the establishment cause by which a cell knows a hog.
const hogCause = pdu.RequestIEs_Cause_MoData

// newPhone returns a phone with pseudo-random properties. The same id always gives the same phone.
func newPhone(id uint32) phone {
	var source rand.PCG
	source.Seed(uint64(id), 0)
	bits, choices := source.Uint64(), source.Uint64()
	p := phone{
		identity: identity(bits >> 24), // 40 bits
		subscriber: subscriber{
			imsi:      packIMSI(id),
			ciphers:   [...]byte{0xe0, 0xf0, 0xc0, 0x90}[choices&3],
			integrity: [...]byte{0x60, 0x70, 0x40, 0x10}[choices>>2&3],
			pti:       1 + byte(bits%254),
		},
		bands:    make([]pdu.Band, 0, 12),
		features: source.Uint64(),
	}
	// Every phone has band 3, and most have some that the network lacks.
	for i, number := range [...]uint8{1, 2, 3, 4, 5, 7, 8, 12, 20, 28, 38, 40} {
		if number == 3 || choices>>(4+i)&1 == 1 {
			p.bands = append(p.bands, pdu.Band{Number: number})
		}
	}
	return p
}

// acknowledged is the body of a message that only confirms a procedure.
var acknowledged = pdu.Critical1_AcknowledgementIEs{Alt: &pdu.Critical1_AcknowledgementIEs_R8{}}

func (p *phone) request(c *codec) message {
	random := pdu.RequestIEs_Identity_RandomValue(p.identity)
	cause := pdu.RequestIEs_Cause_MoSignalling
	if p.isHog {
		cause = hogCause
	}
	return c.upCommon(&pdu.ULCCCH_ConnectionRequest{Form: pdu.Critical1_RequestIEs{Alt: &pdu.Critical1_RequestIEs_R8{
		Identity: pdu.RequestIEs_Identity{Alt: &random},
		Cause:    cause,
	}}})
}

func (p *phone) setupComplete(c *codec) message {
	return c.upDedicated(&pdu.ULDCCH_SetupComplete{
		Transaction: p.transaction(setupStep),
		Form: pdu.Critical3_SetupCompleteIEs{
			Alt: &pdu.Critical3_SetupCompleteIEs_R8{SelectedPLMN: 1, NAS: p.attachRequest()},
		},
	})
}

func (p *phone) securityModeComplete(c *codec) message {
	return c.upDedicated(&pdu.ULDCCH_SecurityModeComplete{Transaction: p.transaction(securityStep), Form: acknowledged})
}

// capabilityInformation builds the UECapabilityInformation. It holds an encoded capability, with a square table
// that says which pairs of bands need measurement gaps.
func (p *phone) capabilityInformation(c *codec) message {
	n := len(p.bands)
	gaps := make([]pdu.BandGaps, n)
	needed := make([]bool, n*n)
	for i := range needed {
		needed[i] = i/n != i%n && p.features>>(i%64)&1 == 1 // never for the band in use
	}
	for i := range gaps {
		gaps[i].Needed = needed[i*n:][:n]
	}

	capability := pdu.EUTRACapability{
		Release:       pdu.EUTRACapability_Release_Rel8,
		Category:      uint8(1 + p.features%5),
		PDCP:          pdu.PDCPCapability{RohcProfiles: 0b110000000},
		Bands:         p.bands,
		Gaps:          gaps,
		FeatureGroups: asn1.Some(uint32(p.features>>32) & 0xffff_ff00),
	}
	container := must(capability.AppendUPER(make([]byte, 0, 64)))
	return c.upDedicated(&pdu.ULDCCH_CapabilityInformation{
		Transaction: p.transaction(capabilityStep),
		Form: pdu.Critical4_CapabilityIEs{Alt: &pdu.Critical4_CapabilityIEs_R8{
			Containers: []pdu.CapabilityContainer{{Technology: pdu.Technology_Eutra, Capability: container}},
		}},
	})
}

func (p *phone) reconfigurationComplete(c *codec) message {
	return c.upDedicated(&pdu.ULDCCH_ReconfigurationComplete{Transaction: p.transaction(reconfigurationStep), Form: acknowledged})
}

func (p *phone) detach(c *codec) message {
	nas := pdu.TransferIEs_Information_NAS(p.detachRequest())
	return c.upDedicated(&pdu.ULDCCH_InformationTransfer{
		Form: pdu.Critical3_TransferIEs{Alt: &pdu.Critical3_TransferIEs_R8{Information: pdu.TransferIEs_Information{Alt: &nas}}},
	})
}
