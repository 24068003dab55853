package input

import "net/netip"

// The IP protocol numbers.
const (
	protoHopByHop    = 0
	protoIPv4        = 4
	protoTCP         = 6
	protoUDP         = 17
	protoIPv6        = 41
	protoRouting     = 43
	protoFragment    = 44
	protoGRE         = 47
	protoESP         = 50
	protoAuth        = 51
	protoDestination = 60
	protoSCTP        = 132
	protoMPLS        = 137
	protoEthernet    = 143
)

const (
	ipv4HeaderSize = 20 // without options
	ipv6HeaderSize = 40
)

// ip reads a packet of either version.
func (c *capture) ip(b []byte) {
	if !c.enterLayer() {
		return
	}
	switch version := byteAt(b, 0) >> 4; {
	case version == 4 && len(b) >= ipv4HeaderSize && b[0]&0x0F >= ipv4HeaderSize/4:
		c.ipv4(b)
	case version == 6 && len(b) >= ipv6HeaderSize:
		c.ipv6(b)
	case version == 4, version == 6:
		c.skipAs(damagedHeader)
	default:
		c.skipAs(notIP)
	}
}

// ipv4 reads a header of RFC 791, which must be whole up to its options.
func (c *capture) ipv4(b []byte) {
	const moreFragments, offsetMask = 0x2000, 0x1FFF
	c.packet.setAddresses(b[12:16], b[16:20])
	headerSize := 4 * int(b[0]&0x0F)
	size := int(uint16At(b, 2))
	if size == 0 { // with segmentation offload, the network card fills it in later
		size = len(b)
	}
	payload := from(upTo(b, size), headerSize)

	id, flags, proto := uint16At(b, 4), uint16At(b, 6), b[9]
	if flags&(moreFragments|offsetMask) == 0 {
		c.ipPayload(proto, payload, false)
		return
	}
	c.fragment(proto, uint32(id), fragment{
		offset:    int(flags&offsetMask) * fragmentBlock,
		data:      payload,
		isLast:    flags&moreFragments == 0,
		isSnapped: size > len(b),
	})
}

// ipv6 reads a header of RFC 8200, which must be whole.
func (c *capture) ipv6(b []byte) {
	c.packet.setAddresses(b[8:24], b[24:40])
	payload := b[ipv6HeaderSize:]
	size := int(uint16At(b, 4))
	if size == 0 {
		size = len(payload)
	}
	c.ipPayload(b[6], upTo(payload, size), size > len(payload))
}

// setAddresses sets the IP addresses, and forgets the ports and the transport of any tunnel around the packet.
func (p *Packet) setAddresses(src, dst []byte) {
	srcAddr, _ := netip.AddrFromSlice(src)
	dstAddr, _ := netip.AddrFromSlice(dst)
	p.Src, p.Dst = netip.AddrPortFrom(srcAddr, 0), netip.AddrPortFrom(dstAddr, 0)
	p.Transport = ""
}

// ipPayload skips any extension headers, and reads the protocol after them.
// The argument isSnapped says that the capture cut off the end of b.
func (c *capture) ipPayload(proto byte, b []byte, isSnapped bool) {
	const smallestHeader = 8
	for len(b) >= smallestHeader {
		switch proto {
		case protoHopByHop, protoRouting, protoDestination:
			proto, b = b[0], from(b, (int(b[1])+1)*8)
			continue
		case protoAuth:
			proto, b = b[0], from(b, (int(b[1])+2)*4)
			continue
		case protoFragment:
			c.fragment(b[0], uint32At(b, 4), fragment{
				offset:    int(uint16At(b, 2)>>3) * fragmentBlock,
				data:      b[8:],
				isLast:    b[3]&1 == 0,
				isSnapped: isSnapped,
			})
		case protoSCTP:
			c.sctpPacket(b)
		case protoUDP:
			c.udp(b)
		case protoTCP:
			c.tcp(b)
		case protoIPv4, protoIPv6:
			c.ip(b)
		case protoEthernet:
			c.ethernet(b)
		case protoGRE:
			c.gre(b)
		case protoMPLS:
			c.mpls(b)
		case protoESP:
			c.skipAs(encrypted)
		default:
			c.skipAsNumbered(otherIPProtocol, int(proto))
		}
		return
	}
	c.skipAs(damagedHeader)
}
