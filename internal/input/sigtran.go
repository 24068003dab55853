package input

import (
	"encoding/binary"
	"math/bits"
)

// This file reads the layers of SS7 below SCCP: MTP2 and MTP3, and the SIGTRAN adaptation
// layers M2UA, M2PA, M3UA and SUA, which carry SS7 over SCTP.

// isSigtranPPID reports whether ppid is that of M2UA, M3UA, SUA or M2PA, in either byte order.
func isSigtranPPID(ppid uint32) bool {
	const first, last = 2, 5
	ppid = min(ppid, bits.ReverseBytes32(ppid))
	return first <= ppid && ppid <= last
}

// All adaptation layers share one header: version 1, a spare octet, a message
// class, a message type, and the length of the whole.
const sigtranHeaderSize = 8

// isSigtran reports whether the SCTP message b, which came in p, belongs to an adaptation
// layer. Without a payload protocol it goes by the content, since operators use any port.
func isSigtran(p *Packet, b []byte) bool {
	if isAssignedPPID(p.PPID) {
		return isSigtranPPID(p.PPID)
	}
	// Some senders leave the last padding out of the length.
	size := int64(uint32At(b, 4))
	padding := int64(len(b)) - size
	const version1 = 0x0100 // with the spare octet
	return uint16At(b, 0) == version1 && size >= sigtranHeaderSize && 0 <= padding && padding < 4
}

// sigtran reads a message of any adaptation layer. It need not know which layer that is,
// because each has its own message class for data.
func (c *capture) sigtran(b []byte) {
	const ( // a class and a type
		m3uaData = 0x0101 // RFC 4666 3.3.1
		m2uaData = 0x0601 // RFC 3331 3.3.1.1
		suaCLDT  = 0x0701 // RFC 3868 3.2.1
		suaCLDR  = 0x0702
		m2paData = 0x0B01 // RFC 4165 2.3.1

		classSUAConnection = 8
	)
	size := int64(uint32At(b, 4))
	if byteAt(b, 0) != 1 || size < sigtranHeaderSize || size > int64(len(b))+3 {
		c.skipAs(damagedSS7)
		return
	}
	body := upTo(b, int(size))[sigtranHeaderSize:]
	switch kind := uint16At(b, 2); {
	case kind == m3uaData:
		c.m3ua(body)
	case kind == m2uaData:
		c.m2ua(body)
	case kind == m2paData:
		c.m2pa(body)
	case kind == suaCLDT, kind == suaCLDR:
		c.sua(body, kind == suaCLDR)
	case kind>>8 == classSUAConnection:
		c.skipAs(sccpConnection)
	default:
		c.skipAs(ss7Management)
	}
}

// parameter returns the value of the parameter with that tag, or nil if b has none that is whole.
func parameter(b []byte, tag uint16) []byte {
	const headerSize = 4
	for len(b) >= headerSize {
		size := int(uint16At(b, 2))
		if size < headerSize || size > len(b) {
			return nil
		}
		if uint16At(b, 0) == tag {
			return b[headerSize:size]
		}
		b = from(b, padded(size))
	}
	return nil
}

// m3ua reads the parameters of an M3UA DATA message.
func (c *capture) m3ua(parameters []byte) {
	const tagProtocolData, labelSize = 0x0210, 12
	data := parameter(parameters, tagProtocolData)
	if len(data) < labelSize {
		c.skipAs(damagedSS7)
		return
	}
	// Point codes of every standard take four octets here.
	pointCodes := route(binary.BigEndian.Uint64(data))
	service := data[8]
	c.mtp3User(service, pointCodes, data[labelSize:])
}

// m2ua reads the parameters of an M2UA DATA message, which carries MTP3.
func (c *capture) m2ua(parameters []byte) {
	const tagProtocolData, tagWithPriority = 0x0300, 0x0301
	data := parameter(parameters, tagProtocolData)
	if data == nil {
		data = from(parameter(parameters, tagWithPriority), 1)
	}
	c.mtp3(data)
}

// m2pa reads the body of an M2PA User Data message, which carries MTP3.
func (c *capture) m2pa(b []byte) {
	const sequenceNumbersSize, prioritySize = 8, 1
	if len(b) == sequenceNumbersSize { // only an acknowledgement
		c.skipAs(ss7Management)
		return
	}
	c.mtp3(from(b, sequenceNumbersSize+prioritySize))
}

// sua reads a connectionless message of SUA, which stands in for SCCP.
func (c *capture) sua(parameters []byte, isReturned bool) {
	const (
		tagSource, tagDestination = 0x0102, 0x0103
		tagData, tagSegmentation  = 0x010B, 0x0117
		tagSubsystem              = 0x8003
		indicatorsSize            = 4 // before the parameters of an address
	)
	u := unitdata{calling: parameter(parameters, tagSource), data: parameter(parameters, tagData), isReturned: isReturned}
	if len(u.data) == 0 {
		c.skipAs(damagedSS7)
		return
	}
	destination := from(parameter(parameters, tagDestination), indicatorsSize)
	u.subsystem = byteAt(parameter(destination, tagSubsystem), 3)
	u.setSegmentation(parameter(parameters, tagSegmentation), suaRemainingMask)
	c.unitdata(0, &u)
}

// mtp2 reads a signal unit (Q.703 2.2).
func (c *capture) mtp2(b []byte) {
	const (
		headerSize      = 3
		shortestMessage = 3
		orLonger        = 63 // the length indicator of every message from this size up
	)
	switch length := int(byteAt(b, 2) & 0x3F); {
	case length < shortestMessage: // fill-in or link status
		c.skipAs(ss7Management)
	case length < orLonger:
		c.mtp3(upTo(b[headerSize:], length))
	default:
		c.mtp3(b[headerSize:])
	}
}

// A route is the originating and destination point codes of a message.
type route uint64

// A routingLabel is a layout of MTP3's label: two point codes, and then the link selector.
type routingLabel struct{ size, pointCodeBits int }

var routingLabels = []routingLabel{
	{4, 14}, // ITU
	{7, 24}, // ANSI and China
	{5, 16}, // Japan
}

// The service indicators (Q.704 14.2.1).
const (
	serviceLastManagement = 2
	serviceSCCP           = 3
	serviceH248           = 14
)

// mtp3 reads a message that begins with its service information octet. Nothing in it says
// which standard's routing label it has. So it takes the first layout after which the
// user's message is well formed, and ITU's if there is none.
func (c *capture) mtp3(b []byte) {
	label := routingLabels[0]
	if len(b) <= 1+label.size {
		c.skipAs(damagedSS7)
		return
	}
	service := b[0] & 0x0F
	b = b[1:]
	for _, other := range routingLabels {
		if startsUser(service, from(b, other.size)) {
			label = other
			break
		}
	}
	var octets [8]byte
	copy(octets[:], b[:label.size])
	pointCodes := binary.LittleEndian.Uint64(octets[:]) & (1<<(2*label.pointCodeBits) - 1)
	c.mtp3User(service, route(pointCodes), b[label.size:])
}

// startsUser reports whether b looks like the start of a message of the given service.
func startsUser(service byte, b []byte) bool {
	if service == serviceH248 {
		return isWholeBER(b)
	}
	u, ok := parseUnitdata(b)
	return ok && u.isCompact
}

// mtp3User reads the message of the user part that a service indicator names.
func (c *capture) mtp3User(service byte, r route, b []byte) {
	switch {
	case service == serviceSCCP:
		c.sccp(r, b)
	case service == serviceH248:
		c.offer(h248, false, b)
	case service <= serviceLastManagement:
		c.skipAs(ss7Management)
	default:
		c.skipAsNumbered(otherMTP3User, int(service))
	}
}
