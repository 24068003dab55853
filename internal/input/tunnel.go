package input

import "math/bits"

// The EtherTypes. GRE and Geneve use them too.
const (
	etherIPv4      = 0x0800
	etherERSPAN3   = 0x22EB
	etherBridged   = 0x6558 // an Ethernet frame
	etherVLAN      = 0x8100
	etherIPv6      = 0x86DD
	etherMPLS      = 0x8847
	etherQinQ      = 0x88A8
	etherERSPAN    = 0x88BE // types I and II
	etherOlderQinQ = 0x9100
)

// An Ethernet header has two MAC addresses, and then the EtherType.
const (
	etherTypeAt        = 12
	ethernetHeaderSize = 14
)

// ethernet reads an Ethernet frame.
func (c *capture) ethernet(b []byte) {
	if c.enterLayer() {
		c.etherType(uint16At(b, etherTypeAt), from(b, ethernetHeaderSize))
	}
}

// etherType skips any VLAN tags, and reads the protocol that an EtherType names.
func (c *capture) etherType(kind uint16, b []byte) {
	for kind == etherVLAN || kind == etherQinQ || kind == etherOlderQinQ {
		kind, b = uint16At(b, 2), from(b, 4)
	}
	switch kind {
	case etherIPv4, etherIPv6:
		c.ip(b)
	case etherMPLS:
		c.mpls(b)
	case etherBridged:
		c.ethernet(b)
	default:
		c.skipAs(notIP)
	}
}

// mpls skips a stack of labels. They do not say what follows, so the first four bits after them decide.
func (c *capture) mpls(b []byte) {
	const entrySize, bottomOfStack = 4, 0x100
	for len(b) > 0 && uint32At(b, 0)&bottomOfStack == 0 {
		b = from(b, entrySize)
	}
	b = from(b, entrySize)
	if byteAt(b, 0)>>4 == 0 { // the control word of a pseudowire (RFC 4448 4.6)
		c.ethernet(from(b, 4))
		return
	}
	c.ip(b)
}

// gre reads a header of RFC 2784 and RFC 2890.
func (c *capture) gre(b []byte) {
	const hasChecksum, hasKey, hasSequence = 0x80, 0x20, 0x10
	flags, kind := byteAt(b, 0), uint16At(b, 2)
	optionalWords := bits.OnesCount8(flags & (hasChecksum | hasKey | hasSequence))
	payload := from(b, 4+4*optionalWords)
	switch {
	case kind == etherERSPAN && flags&hasSequence == 0: // type I has no header of its own
		c.ethernet(payload)
	case kind == etherERSPAN, kind == etherERSPAN3:
		c.erspan(payload)
	default:
		c.etherType(kind, payload)
	}
}

// erspan reads a header of type II or III (draft-foschiano-erspan-03).
func (c *capture) erspan(b []byte) {
	const (
		versionII, sizeII   = 1, 8
		versionIII, sizeIII = 2, 12
		hasSubheader        = 1
		subheaderSize       = 8
		frameTypeIP         = 2
	)
	switch byteAt(b, 0) >> 4 {
	case versionII:
		c.ethernet(from(b, sizeII))
	case versionIII:
		flags, payload := uint16At(b, 10), from(b, sizeIII)
		if flags&hasSubheader != 0 {
			payload = from(payload, subheaderSize)
		}
		frameType := flags >> 10 & 0x1F
		if frameType == frameTypeIP {
			c.ip(payload)
		} else {
			c.ethernet(payload)
		}
	default:
		c.skipAs(damagedHeader)
	}
}

const vxlanHeaderSize = 8

// vxlanGPE reads VXLAN with the generic protocol extension, which names its payload.
func (c *capture) vxlanGPE(b []byte) {
	const hasNextProtocol = 0x04
	const nextIPv4, nextIPv6, nextEthernet = 1, 2, 3
	payload := from(b, vxlanHeaderSize)
	switch next := byteAt(b, 3); {
	case byteAt(b, 0)&hasNextProtocol == 0, next == nextEthernet:
		c.ethernet(payload)
	case next == nextIPv4, next == nextIPv6:
		c.ip(payload)
	default:
		c.skipAs(notIP)
	}
}

const geneveHeaderSize = 8

// isGeneve reports whether b starts with a Geneve header of version 0.
func isGeneve(b []byte) bool { return len(b) >= geneveHeaderSize && b[0]>>6 == 0 }

// geneve reads a header of RFC 8926 3.4.
func (c *capture) geneve(b []byte) {
	optionsSize := 4 * int(b[0]&0x3F)
	c.etherType(uint16At(b, 2), from(b, geneveHeaderSize+optionsSize))
}

const gtpHeaderSize = 8

// isGTPU reports whether b starts with version 1 of GTP, and not of GTP'.
func isGTPU(b []byte) bool { return len(b) >= gtpHeaderSize && b[0]>>4 == 3 }

// gtpu reads a header of TS 29.281 5.1, and its extension headers.
func (c *capture) gtpu(b []byte) {
	const (
		hasExtension, hasSequence, hasNPDU = 4, 2, 1
		optionalSize                       = 4
		typeGPDU                           = 255
	)
	flags, messageType, size := b[0], b[1], int(uint16At(b, 2))
	b = upTo(b[gtpHeaderSize:], size)

	// If any of the flags is set, all three optional fields are there. But each is valid only with its own flag.
	var next byte // the type of the next extension header, or 0
	if flags&hasExtension != 0 {
		next = byteAt(b, optionalSize-1)
	}
	if flags&(hasExtension|hasSequence|hasNPDU) != 0 {
		b = from(b, optionalSize)
	}
	for next != 0 {
		extensionSize := 4 * int(byteAt(b, 0))
		if extensionSize == 0 || extensionSize > len(b) {
			c.skipAs(damagedHeader)
			return
		}
		next, b = b[extensionSize-1], b[extensionSize:]
	}

	switch {
	case messageType != typeGPDU, len(b) == 0:
		c.skipAs(gtpControl)
	case isEthernetSession(b):
		c.ethernet(b)
	case b[0]>>4 == 4, b[0]>>4 == 6:
		c.ip(b)
	default:
		c.skipAs(notIP)
	}
}

// isEthernetSession reports whether GTP-U's payload b is an Ethernet frame, and not an IP packet.
// GTP-U does not say which it carries, and a MAC address may start as an IP header does.
// So an IP packet must also have the right length.
func isEthernetSession(b []byte) bool {
	isIPv4 := b[0]>>4 == 4 && int(uint16At(b, 2)) == len(b)
	isIPv6 := b[0]>>4 == 6 && int(uint16At(b, 4))+ipv6HeaderSize == len(b)
	if isIPv4 || isIPv6 {
		return false
	}
	kind := uint16At(b, etherTypeAt)
	return kind == etherIPv4 || kind == etherIPv6 || kind == etherVLAN || kind == etherQinQ
}
