package input

import (
	"bytes"
	"net/netip"
	"strings"
)

// The tags of an exported PDU, from Wireshark's exported_pdu_tlvs.h.
const (
	tagEnd                 = 0
	tagDissector           = 12
	tagHeuristicDissector  = 13
	tagTable               = 14
	tagSrc4, tagDst4       = 20, 21
	tagSrc6, tagDst6       = 22, 23
	tagTransport           = 24
	tagSrcPort, tagDstPort = 25, 26
	tagTableValue          = 32
)

// exportedTransports maps the values of tagTransport.
var exportedTransports = map[uint32]Transport{1: SCTP, 2: TCP, 3: UDP}

// exportedPDU reads Wireshark's own link type. It has tags that say what a message is, and
// then the message. The tags name either a dissector, or a table of dissectors and a value
// to look up in that table.
func (c *capture) exportedPDU(b []byte) {
	p := &c.packet
	var dissector, table label
	var tableValue uint32
	for {
		const headerSize = 4
		tag, size := uint16At(b, 0), int(uint16At(b, 2))
		if len(b) < headerSize+size {
			c.fail(p.place(), "the exported PDU ends within its tags")
			return
		}
		value := b[headerSize : headerSize+size]
		b = b[headerSize+size:]
		if tag == tagEnd {
			break
		}
		switch tag {
		case tagDissector, tagHeuristicDissector:
			dissector = c.labelOf(value)
		case tagTable:
			table = c.labelOf(value)
		case tagTableValue:
			tableValue = uint32At(value, 0)
		default:
			p.setExported(tag, value)
		}
	}
	if dissector.name == "" && table.name != "" {
		c.exportedByTable(table, tableValue, b)
	} else {
		c.exportedByDissector(dissector, b)
	}
}

// setExported notes the value of a tag, if it is about addresses.
func (p *Packet) setExported(tag uint16, value []byte) {
	switch tag {
	case tagSrc4, tagSrc6:
		addr, _ := netip.AddrFromSlice(value)
		p.Src = netip.AddrPortFrom(addr, p.Src.Port())
	case tagDst4, tagDst6:
		addr, _ := netip.AddrFromSlice(value)
		p.Dst = netip.AddrPortFrom(addr, p.Dst.Port())
	case tagSrcPort:
		p.Src = netip.AddrPortFrom(p.Src.Addr(), uint16(uint32At(value, 0)))
	case tagDstPort:
		p.Dst = netip.AddrPortFrom(p.Dst.Addr(), uint16(uint32At(value, 0)))
	case tagTransport:
		p.Transport = exportedTransports[uint32At(value, 0)]
	}
}

// exportedByDissector passes b to the layer that a dissector's name stands for, or offers it as a message.
func (c *capture) exportedByDissector(dissector label, b []byte) {
	switch name := dissector.name; {
	case name == "eth", name == "eth_withoutfcs", name == "eth_withfcs", name == "eth_maybefcs":
		c.ethernet(b)
	case name == "ip", name == "ipv6":
		c.ip(b)
	case name == "sctp":
		c.sctpPacket(b)
	case name == "udp":
		c.udp(b)
	case name == "gtp" && isGTPU(b):
		c.gtpu(b)
	case name == "gsmtap" && isGSMTAP(b):
		c.gsmtap(b, len(b))
	case name == "m3ua", name == "m2pa", name == "m2ua", name == "sua":
		c.sigtran(b)
	case name == "mtp2":
		c.mtp2(b)
	case name == "mtp3":
		c.mtp3(b)
	case name == "sccp":
		c.sccp(0, b)
	case name == "tcap":
		c.sccpUser(0, b)
	case dissector.protocol == h248 && c.packet.Transport == TCP && uint16At(b, 0) == tpktVersion:
		c.packet.Protocol = h248
		c.exportedTCP(b)
	case dissector.protocol != nil:
		c.offer(dissector.protocol, false, b)
	default:
		c.packet.Label = name
		c.offer(nil, false, b)
	}
}

// exportedByTable passes b to the layer that would have looked up value in the table.
func (c *capture) exportedByTable(table label, value uint32, b []byte) {
	p := &c.packet
	if strings.HasSuffix(table.name, ".port") && !p.hasPort(uint16(value)) && p.Dst.Port() == 0 {
		// The tags gave no port, and the layers below identify a protocol by it.
		p.Dst = netip.AddrPortFrom(p.Dst.Addr(), uint16(value))
	}
	switch table.name {
	case "udp.port":
		p.Transport = UDP
		p.Label = table.name
		c.udpPayload(b, len(b))
	case "tcp.port":
		p.Transport = TCP
		p.Protocol, p.IsGuess = identify(p)
		c.exportedTCP(b)
	case "sctp.port":
		p.Transport = SCTP
		c.sctpMessage(b)
	case "sctp.ppi":
		p.Transport, p.PPID = SCTP, value
		c.sctpMessage(b)
	case "sccp.ssn":
		c.sccpUser(byte(value), b)
	case "ip.proto":
		c.ipPayload(byte(value), b, false)
	case "ethertype":
		c.etherType(uint16(value), b)
	default:
		p.Label = table.name
		c.offer(nil, false, b)
	}
}

// A label is the name of a dissector or of a table, and the protocol of that name.
type label struct {
	name     string
	protocol *Protocol // nil if there is none
}

// labelOf returns the label in the value of a tag. A file has few different labels, so they are cached.
func (c *capture) labelOf(value []byte) label {
	const maxLabels, maxLength = 256, 64
	value = upTo(bytes.TrimRight(value, "\x00"), maxLength)
	if known, ok := c.labels[string(value)]; ok {
		return known
	}
	// The name may be printed, so it must not hold control characters.
	name := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, string(value))
	l := label{name, byDissector[dissectorKey(name)]}
	if len(c.labels) < maxLabels {
		c.labels[string(value)] = l
	}
	return l
}
