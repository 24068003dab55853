package input

import "time"

// The link types, from tcpdump.org's registry.
const (
	linkNull        = 0
	linkEthernet    = 1
	linkRawBSD      = 12
	linkRawOpenBSD  = 14
	linkRaw         = 101
	linkLoop        = 108
	linkSLL         = 113
	linkMTP2        = 140
	linkMTP3        = 141
	linkSCCP        = 142
	linkFirstUser   = 147
	linkLastUser    = 162
	linkIPv4        = 228
	linkIPv6        = 229
	linkSCTP        = 248
	linkExportedPDU = 252
	linkSLL2        = 276
)

// frame reads one frame of the given link type.
func (c *capture) frame(link uint16, when time.Time, b []byte) {
	c.frames++
	c.packet = Packet{Frame: c.frames, Time: when.UTC()}
	c.depth = 0
	switch link {
	case linkEthernet:
		c.ethernet(b)
	case linkSLL: // Linux cooked capture: 16 bytes that end with an EtherType
		c.etherType(uint16At(b, 14), from(b, 16))
	case linkSLL2: // its second version: 20 bytes that begin with one
		c.etherType(uint16At(b, 0), from(b, 20))
	case linkNull, linkLoop: // 4 bytes of address family
		c.ip(from(b, 4))
	case linkRaw, linkRawBSD, linkRawOpenBSD, linkIPv4, linkIPv6:
		c.ip(b)
	case linkSCTP:
		c.sctpPacket(b)
	case linkMTP2:
		c.mtp2(b)
	case linkMTP3:
		c.mtp3(b)
	case linkSCCP:
		c.sccp(0, b)
	case linkExportedPDU:
		c.exportedPDU(b)
	default:
		c.otherLink(link, b)
	}
	c.waiting.shrinkTo(c.waiting.limit)
}

// otherLink reads a frame of a user link type, or skips one of a type that is not supported.
func (c *capture) otherLink(link uint16, b []byte) {
	const linkSrsRANGTPU = 156
	switch {
	case link == linkSrsRANGTPU && isGTPU(b):
		c.gtpu(b)
	case linkFirstUser <= link && link <= linkLastUser:
		// These are for private use, so any meaning is only a guess.
		protocol := byUserLink[link]
		c.offer(protocol, protocol != nil, b)
	case c.Skipped != nil:
		c.skipAsNumbered(otherLinkType, int(link))
	case !c.unknownLinks[link]:
		c.unknownLinks[link] = true
		c.fail(c.packet.place(), "link type %d is not supported, so its frames are skipped; %s", link, otherLinkType.remedy)
	}
}
