package rrc

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/workload/rrc/pdu"
)

// This file builds the eNodeB's messages. The cell sends them. A UE builds them too, to check the replies of any
// eNodeB.

// An identity is the 40 bits by which a UE asks for a connection.
type identity uint64

// The procedures of an attach, in order.
const (
	setupStep = iota
	securityStep
	capabilityStep
	reconfigurationStep
	releaseStep
)

// transaction returns the RRC transaction id of a procedure. It depends on the identity, so that it varies among
// UEs.
func (id identity) transaction(step int) pdu.Transaction {
	return pdu.Transaction((uint64(id) + uint64(step)) % 4)
}

// The parts of the messages that are the same for every UE. They are shared, and never changed.
var (
	acknowledgedMode = &pdu.RLCConfig_Acknowledged{
		PollRetransmit: 8, PollPDUs: 7, PollBytes: 14, Reordering: 7,
		Retransmissions: pdu.AcknowledgedMode_Retransmissions_T4,
	}
	defaultChannel = &pdu.SignallingBearer_Channel{Alt: &pdu.SignallingBearer_Channel_Default{}}

	firstBearer = []pdu.SignallingBearer{{
		Id:      1,
		Rlc:     &pdu.SignallingBearer_Rlc{Alt: &pdu.SignallingBearer_Rlc_Given{Alt: acknowledgedMode}},
		Channel: defaultChannel,
	}}
	macConfig = &pdu.RadioConfig_Mac{Alt: &pdu.RadioConfig_Mac_Given{
		SharedChannel:  &pdu.SharedChannel{Transmissions: asn1.Some[uint8](3), PeriodicBSR: asn1.Some[uint8](3)},
		AlignmentTimer: 7,
	}}
	puschOffsets = &pdu.PUSCHOffsets{Ack: 9, Rank: 6, Cqi: 6}

	furtherBearers = &pdu.RadioConfig{
		SignallingBearers: []pdu.SignallingBearer{{
			Id:      2,
			Rlc:     &pdu.SignallingBearer_Rlc{Alt: &pdu.SignallingBearer_Rlc_Default{}},
			Channel: defaultChannel,
		}},
		DataBearers: []pdu.DataBearer{{
			EpsBearer: asn1.Some[uint8](5),
			Id:        1,
			PDCP: &pdu.PDCPConfig{
				DiscardTimer: asn1.Some[uint8](7),
				StatusReport: asn1.Some(true),
				Compression:  pdu.PDCPConfig_Compression{Alt: &pdu.PDCPConfig_Compression_None{}},
			},
			RLC:       &pdu.RLCConfig{Alt: acknowledgedMode},
			ChannelId: asn1.Some[uint8](3),
			Channel: &pdu.ChannelConfig{
				Uplink: &pdu.UplinkChannel{Priority: 11, BitRate: 1, Bucket: 1, Group: asn1.Some[uint8](3)},
			},
		}},
	}

	askForEUTRA = &pdu.Critical3_EnquiryIEs_R8{Technologies: []pdu.Technology{pdu.Technology_Eutra}}
)

// rejection builds an RRCConnectionReject, which tells the UE to wait one second.
func rejection(c *codec) message {
	return c.downCommon(&pdu.DLCCCH_ConnectionReject{
		Form: pdu.Critical3_RejectIEs{Alt: &pdu.Critical3_RejectIEs_R8{WaitTime: 1}},
	})
}

// setup builds the RRCConnectionSetup.
func (id identity) setup(c *codec) message {
	// The UE's place on the PUCCH follows from its identity, within the ranges of the two fields.
	const resources, timings = 2048, 158
	return c.downCommon(&pdu.DLCCCH_ConnectionSetup{
		Transaction: id.transaction(setupStep),
		Form: pdu.Critical4_SetupIEs{Alt: &pdu.Critical4_SetupIEs_R8{Radio: pdu.RadioConfig{
			SignallingBearers: firstBearer,
			Mac:               macConfig,
			Physical: &pdu.PhysicalConfig{
				PdschPower: asn1.Some[uint8](4),
				PUSCH:      puschOffsets,
				SchedulingRequest: &pdu.PhysicalConfig_SchedulingRequest{
					Alt: &pdu.PhysicalConfig_SchedulingRequest_Setup{
						Resource: uint16(id % resources),
						Timing:   uint8(id % timings),
						Attempts: 4,
					},
				},
			},
		}}},
	})
}

// bestAlgorithm picks the preferred algorithm from a UE's capability bits, in which algorithm 0 is the top bit.
func bestAlgorithm(bits byte) pdu.Algorithm {
	for _, a := range [...]pdu.Algorithm{pdu.Algorithm_Aes, pdu.Algorithm_Snow3G, pdu.Algorithm_Zuc} {
		if bits&(0x80>>a) != 0 {
			return a
		}
	}
	return pdu.Algorithm_None
}

// securityMode builds the SecurityModeCommand.
func (id identity) securityMode(c *codec, s subscriber) message {
	return c.downDedicated(&pdu.DLDCCH_SecurityModeCommand{
		Transaction: id.transaction(securityStep),
		Form: pdu.Critical3_SecurityModeIEs{Alt: &pdu.Critical3_SecurityModeIEs_R8{
			Algorithms: pdu.Algorithms{Ciphering: bestAlgorithm(s.ciphers), Integrity: bestAlgorithm(s.integrity)},
		}},
	})
}

// enquiry builds the UECapabilityEnquiry.
func (id identity) enquiry(c *codec) message {
	return c.downDedicated(&pdu.DLDCCH_CapabilityEnquiry{
		Transaction: id.transaction(capabilityStep),
		Form:        pdu.Critical3_EnquiryIEs{Alt: askForEUTRA},
	})
}

// network maps each band to the network's carrier (EARFCN) in it, or to 0 if there is none.
var network = [65]pdu.Carrier{1: 300, 3: 1575, 7: 3100, 8: 3625, 20: 6300, 28: 9435, 38: 38000, 40: 39150}

const (
	// Band 3 has this many carriers, from this one on.
	band3First, band3Carriers = 1200, 750

	physicalCellIDs = 504
)

// measurements tells a UE to watch four neighbour cells in each of its first three bands that the network has.
func (id identity) measurements(bands []pdu.Band) []pdu.MeasurementObject {
	const maxObjects, neighbours = 3, 4
	objects := make([]pdu.MeasurementObject, 0, maxObjects)
	for _, band := range bands {
		if carrier := network[band.Number]; carrier != 0 && len(objects) < maxObjects {
			objects = append(objects, id.measurement(len(objects)+1, carrier, neighbours))
		}
	}
	return objects
}

// measurement builds one measurement object. Its cells are arbitrary, but follow from the identity and the carrier.
func (id identity) measurement(nth int, carrier pdu.Carrier, cells int) pdu.MeasurementObject {
	neighbours := make([]pdu.Neighbour, cells)
	for i := range neighbours {
		n := uint64(i + 1)
		neighbours[i] = pdu.Neighbour{
			Index:  uint8(n),
			Cell:   uint16((uint64(id) + uint64(carrier) + 7*n) % physicalCellIDs),
			Offset: uint8(12 + n%7),
		}
	}
	return pdu.MeasurementObject{Id: uint8(nth), Target: pdu.MeasurementObject_Target{Alt: &pdu.MeasurementObject_Target_Eutra{
		Carrier:         carrier,
		Bandwidth:       pdu.Frequency_Bandwidth_Rb100,
		AntennaPort1:    true,
		NeighbourConfig: 1,
		Cells:           neighbours,
	}}}
}

// reconfiguration builds the RRCConnectionReconfiguration, which carries the NAS attach accept.
func (id identity) reconfiguration(c *codec, objects []pdu.MeasurementObject, s subscriber, done proof) message {
	return c.downDedicated(&pdu.DLDCCH_Reconfiguration{
		Transaction: id.transaction(reconfigurationStep),
		Form: pdu.Critical4_ReconfigurationIEs{Alt: &pdu.Critical4_ReconfigurationIEs_R8{
			Measurement: &pdu.MeasurementConfig{Objects: objects},
			Nas:         []pdu.NAS{s.attachAccept(id, done)},
			Radio:       furtherBearers,
		}},
	})
}

// release ends an attach. It sends the UE to a carrier of band 3, chosen by the
// checksum of the synthetic work.
func (id identity) release(c *codec, checksum uint32) message {
	carrier := pdu.ReleaseIEs_Redirect_Eutra(band3First + checksum%band3Carriers)
	return id.releaseAt(c, releaseStep, &pdu.ReleaseIEs_Redirect{Alt: &carrier})
}

// releaseAt builds an RRCConnectionRelease at any step. Without a redirection, it means that the eNodeB gave up.
func (id identity) releaseAt(c *codec, step int, to *pdu.ReleaseIEs_Redirect) message {
	return c.downDedicated(&pdu.DLDCCH_ConnectionRelease{
		Transaction: id.transaction(step),
		Form:        pdu.Critical3_ReleaseIEs{Alt: &pdu.Critical3_ReleaseIEs_R8{Cause: pdu.ReleaseIEs_Cause_Other, Redirect: to}},
	})
}

// NeighbourList returns a reconfiguration that lists from 1 to 1,024 neighbour
// cells, 32 to a carrier: a real message, of a size that can be chosen.
func NeighbourList(cells int) *pdu.DLDCCHMessage {
	const cellsPerCarrier = 32
	var objects []pdu.MeasurementObject
	for first := 0; first < cells; first += cellsPerCarrier {
		carrier := pdu.Carrier(band3First + len(objects))
		count := min(cellsPerCarrier, cells-first)
		objects = append(objects, identity(0).measurement(len(objects)+1, carrier, count))
	}
	return dedicated(&pdu.DLDCCH_Reconfiguration{
		Form: pdu.Critical4_ReconfigurationIEs{Alt: &pdu.Critical4_ReconfigurationIEs_R8{
			Measurement: &pdu.MeasurementConfig{Objects: objects},
		}},
	})
}
