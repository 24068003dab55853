package nas

import "encoding/binary"

// A SessionType says what a PDU session carries (clause 9.11.4.11).
type SessionType uint8

// The PDU session types.
const (
	IPv4 SessionType = iota + 1
	IPv6
	IPv4v6
	Unstructured
	Ethernet
)

// An Address is a UE's address in a PDU session (clause 9.11.4.10).
type Address struct {
	Type        SessionType // IPv4, IPv6 or IPv4v6; zero if there is no address
	IPv4        [4]byte
	InterfaceID [8]byte // of the IPv6 link-local address
}

// parseAddress reads a value that is not empty. A malformed one gives the zero Address.
func parseAddress(value []byte) Address {
	sessionType := SessionType(value[0] & 0x07)
	address := value[1:]
	switch {
	case sessionType == IPv4 && len(address) >= 4:
		return Address{Type: IPv4, IPv4: [4]byte(address)}
	case sessionType == IPv6 && len(address) >= 8:
		return Address{Type: IPv6, InterfaceID: [8]byte(address)}
	case sessionType == IPv4v6 && len(address) >= 12:
		return Address{Type: IPv4v6, InterfaceID: [8]byte(address), IPv4: [4]byte(address[8:])}
	}
	return Address{}
}

func appendAddress(dst []byte, address Address) []byte {
	if address.Type == 0 {
		return dst
	}
	value := make([]byte, 0, 1+len(address.InterfaceID)+len(address.IPv4))
	value = append(value, byte(address.Type))
	if address.Type != IPv4 {
		value = append(value, address.InterfaceID[:]...)
	}
	if address.Type != IPv6 {
		value = append(value, address.IPv4[:]...)
	}
	return appendTLV(dst, ieiAddress, value)
}

// A BitRate is a count of a unit. Units 1 to 5 are 1, 4, 16, 64 and 256 kbit/s,
// and each further five are a thousand times the five before.
type BitRate struct {
	Unit  uint8
	Count uint16
}

// Mbps returns a rate in Mbit/s.
func Mbps(count uint16) BitRate {
	const unitMbps = 6
	return BitRate{Unit: unitMbps, Count: count}
}

// An AMBR is a session's aggregate maximum bit rate (clause 9.11.4.14).
type AMBR struct {
	Downlink, Uplink BitRate
}

const ambrSize = 6

func parseAMBR(value []byte) AMBR {
	if len(value) < ambrSize {
		return AMBR{}
	}
	return AMBR{
		Downlink: BitRate{Unit: value[0], Count: binary.BigEndian.Uint16(value[1:])},
		Uplink:   BitRate{Unit: value[3], Count: binary.BigEndian.Uint16(value[4:])},
	}
}

func (a AMBR) appendLV(dst []byte) []byte {
	dst = append(dst, ambrSize)
	dst = append(dst, a.Downlink.Unit)
	dst = binary.BigEndian.AppendUint16(dst, a.Downlink.Count)
	dst = append(dst, a.Uplink.Unit)
	return binary.BigEndian.AppendUint16(dst, a.Uplink.Count)
}

// QoSRules are encoded rules that assign packets to QoS flows (clause 9.11.4.13).
type QoSRules []byte

// DefaultQoSRules returns the one rule that assigns every packet to a flow.
func DefaultQoSRules(qfi uint8) QoSRules {
	return QoSRules{
		1, 0, 6, // rule 1, and its length
		0x31,       // create the default rule, with one packet filter
		0x31, 1, 1, // filter 1, in both directions, of one octet: match all
		255, // the lowest precedence
		qfi & 0x3F,
	}
}

// QoSFlows are encoded descriptions of QoS flows (clause 9.11.4.12).
type QoSFlows []byte

// DefaultQoSFlows returns the description of one flow, which gives only its 5QI.
func DefaultQoSFlows(qfi, fiveQI uint8) QoSFlows {
	return QoSFlows{
		qfi & 0x3F,
		0x20,         // create
		0x41,         // with one parameter
		1, 1, fiveQI, // which is the 5QI, of one octet
	}
}
