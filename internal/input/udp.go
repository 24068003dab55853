package input

// The UDP ports of tunnels and other encapsulations.
const (
	portGTPU       = 2152
	portGSMTAP     = 4729
	portGRE        = 4754 // RFC 8086
	portVXLAN      = 4789
	portVXLANGPE   = 4790
	portGeneve     = 6081
	portMPLS       = 6635 // RFC 7510
	portLinuxVXLAN = 8472
	portSCTP       = 9899 // RFC 6951
)

// udp reads a UDP datagram.
func (c *capture) udp(b []byte) {
	const headerSize = 8
	size := int(uint16At(b, 4)) - headerSize
	switch {
	case len(b) < headerSize, size < 0:
		c.skipAs(damagedHeader)
	case size == 0:
		c.skipAs(noData)
	default:
		c.packet.setPorts(UDP, b)
		c.udpPayload(upTo(b[headerSize:], size), size)
	}
}

// udpPayload reads a payload, which the ports identify as a tunnel or a message. The payload had
// size bytes on the wire. If b is shorter, the capture cut it off.
func (c *capture) udpPayload(b []byte, size int) {
	p := &c.packet
	// In the first five cases the source port is a hash of the inner flow, and could be any number.
	// So only the destination counts for them, and they come before the cases that accept either port.
	switch port := p.Dst.Port(); {
	case port == portVXLAN, port == portLinuxVXLAN:
		c.ethernet(from(b, vxlanHeaderSize))
	case port == portVXLANGPE:
		c.vxlanGPE(b)
	case port == portGeneve && isGeneve(b):
		c.geneve(b)
	case port == portGRE:
		c.gre(b)
	case port == portMPLS:
		c.mpls(b)
	case p.hasPort(portGTPU) && isGTPU(b):
		c.gtpu(b)
	case p.hasPort(portGSMTAP) && isGSMTAP(b):
		c.gsmtap(b, size)
	case p.hasPort(portSCTP):
		c.sctpPacket(b)
	default:
		c.udpMessage(b, size)
	}
}

// udpMessage delivers a payload as a message, if the caller wants it. The size is as for udpPayload.
func (c *capture) udpMessage(b []byte, size int) {
	p := &c.packet
	isWanted := c.wants(p)
	switch {
	case !isWanted:
		c.Skipped.Add(p)
	case len(b) < size:
		c.failSnapped(p, len(b), size)
	default:
		c.deliver(p, b)
	}
}

const gsmtapHeaderSize = 16

// isGSMTAP reports whether b starts with a GSMTAP header. Versions 1 and 2 are read in the same way.
func isGSMTAP(b []byte) bool {
	return len(b) >= gsmtapHeaderSize && (b[0] == 1 || b[0] == 2) && 4*int(b[1]) >= gsmtapHeaderSize
}

// gsmtap reads Osmocom's header for radio messages. The size is as for udpPayload.
func (c *capture) gsmtap(b []byte, size int) {
	headerSize, payloadType, channel := 4*int(b[1]), b[2], int(b[12])
	channels := gsmtapChannels[payloadType]
	switch {
	case headerSize > size:
		c.skipAs(damagedHeader)
		return
	case channel >= len(channels):
		c.skipAsNumbered(otherGSMTAP, int(payloadType))
		return
	}

	p := &c.packet
	payload := from(b, headerSize)
	p.Protocol, p.IsGuess = channels[channel], false
	if len(b) < size && c.Select(p) {
		c.failSnapped(p, len(payload), size-headerSize)
		return
	}
	c.offer(p.Protocol, false, payload)
}
