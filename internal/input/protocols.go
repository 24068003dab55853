package input

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// A Protocol tells how to decode the messages of some traffic.
type Protocol struct {
	Name string // such as "ngap", or Wireshark's name for an RRC channel
	Type string // the top-level ASN.1 type
	Rule string // "aper", "uper" or "ber"
	// Module is the module that defines Type, where two protocols have a type
	// of that name, as LTE and NR do.
	Module string

	ppids []uint32
	ports []uint16
}

// protocols has the payload protocol identifiers and ports that IANA assigns.
var protocols = []*Protocol{
	overSCTP("s1ap", "S1AP-PDU", 18, 36412),
	overSCTP("x2ap", "X2AP-PDU", 27, 36422),
	overSCTP("ngap", "NGAP-PDU", 60, 38412),
	overSCTP("xnap", "XnAP-PDU", 61, 38422),
	overSCTP("f1ap", "F1AP-PDU", 62, 38472),
	overSCTP("e1ap", "E1AP-PDU", 64, 38462),
	overSCTP("w1ap", "W1AP-PDU", 73, 37472),
	overSCTP("xwap", "XwAP-PDU", 58, 36462),
	overSCTP("m2ap", "M2AP-PDU", 43, 36443),
	overSCTP("m3ap", "M3AP-PDU", 44, 36444),
	overSCTP("sbc-ap", "SBC-AP-PDU", 24, 29168),
	overSCTP("lcs-ap", "LCS-AP-PDU", 29, 9082),
	overSCTP("hnbap", "HNBAP-PDU", 20, 29169),
	overSCTP("rua", "RUA-PDU", 19), // shares HNBAP's port
	overSCTP("rna", "RNA-PDU", 42, 25471),
	overSCTP("nbap", "NBAP-PDU", 25),
	overSCTP("sabp", "SABP-PDU", 31),
	{Name: "e2ap", Type: "E2AP-PDU", Rule: "aper", ppids: []uint32{70, 71, 72}, ports: []uint16{36421, 37464}},
	h248,

	lte("bcch.bch", "BCCH-BCH-Message"),
	lte("bcch.bch.mbms", "BCCH-BCH-Message-MBMS"),
	lte("bcch.dl.sch", "BCCH-DL-SCH-Message"),
	lte("bcch.dl.sch.br", "BCCH-DL-SCH-Message-BR"),
	lte("bcch.dl.sch.mbms", "BCCH-DL-SCH-Message-MBMS"),
	lte("mcch", "MCCH-Message"),
	lte("sc.mcch", "SC-MCCH-Message-r13"),
	lte("pcch", "PCCH-Message"),
	lte("dl.ccch", "DL-CCCH-Message"),
	lte("dl.dcch", "DL-DCCH-Message"),
	lte("ul.ccch", "UL-CCCH-Message"),
	lte("ul.dcch", "UL-DCCH-Message"),
	rrc("lte-rrc.sbcch.sl.bch", "PC5-RRC-Definitions", "SBCCH-SL-BCH-Message"),
	rrc("lte-rrc.sbcch.sl.bch.v2x", "PC5-RRC-Definitions", "SBCCH-SL-BCH-Message-V2X-r14"),

	nbiot("bcch.bch.nb", "BCCH-BCH-Message-NB"),
	nbiot("bcch.bch.nb.tdd", "BCCH-BCH-Message-TDD-NB"),
	nbiot("bcch.dl.sch.nb", "BCCH-DL-SCH-Message-NB"),
	nbiot("sc.mcch.nb", "SC-MCCH-Message-NB"),
	nbiot("pcch.nb", "PCCH-Message-NB"),
	nbiot("dl.ccch.nb", "DL-CCCH-Message-NB"),
	nbiot("dl.dcch.nb", "DL-DCCH-Message-NB"),
	nbiot("ul.ccch.nb", "UL-CCCH-Message-NB"),
	nbiot("ul.dcch.nb", "UL-DCCH-Message-NB"),

	nr("bcch.bch", "BCCH-BCH-Message"),
	nr("bcch.dl.sch", "BCCH-DL-SCH-Message"),
	nr("mcch", "MCCH-Message-r17"),
	nr("pcch", "PCCH-Message"),
	nr("dl.ccch", "DL-CCCH-Message"),
	nr("dl.dcch", "DL-DCCH-Message"),
	nr("ul.ccch", "UL-CCCH-Message"),
	nr("ul.ccch1", "UL-CCCH1-Message"),
	nr("ul.dcch", "UL-DCCH-Message"),
	rrc("nr-rrc.sbcch.sl.bch", "PC5-RRC-Definitions", "SBCCH-SL-BCH-Message"),
	rrc("nr-rrc.scch", "PC5-RRC-Definitions", "SCCH-Message"),
}

// h248 alone also runs over UDP and TCP. Its messages may be text instead.
var h248 = &Protocol{Name: "h248", Type: "MegacoMessage", Rule: "ber", ppids: []uint32{7}, ports: []uint16{2944, 2945}}

func overSCTP(name, typ string, ppid uint32, ports ...uint16) *Protocol {
	return &Protocol{Name: name, Type: typ, Rule: "aper", ppids: []uint32{ppid}, ports: ports}
}

func rrc(name, module, typ string) *Protocol {
	return &Protocol{Name: name, Type: typ, Rule: "uper", Module: module}
}

func lte(channel, typ string) *Protocol { return rrc("lte-rrc."+channel, "EUTRA-RRC-Definitions", typ) }
func nbiot(channel, typ string) *Protocol {
	return rrc("lte-rrc."+channel, "NBIOT-RRC-Definitions", typ)
}
func nr(channel, typ string) *Protocol { return rrc("nr-rrc."+channel, "NR-RRC-Definitions", typ) }

var (
	byPPID      = map[uint32]*Protocol{}
	byPort      = map[uint16]*Protocol{}
	byDissector = map[string]*Protocol{"megaco": h248}
)

func init() {
	for _, p := range protocols {
		byDissector[dissectorKey(p.Name)] = p
		for _, ppid := range p.ppids {
			byPPID[ppid] = p
			byPPID[bits.ReverseBytes32(ppid)] = p // the socket API leaves the byte order to the sender
		}
		for _, port := range p.ports {
			byPort[port] = p
		}
	}
}

var punctuation = strings.NewReplacer("-", "", "_", "", ".", "")

// dissectorKey makes one of Wireshark's spellings, lte-rrc.ul.ccch and lte_rrc.ul_ccch.
func dissectorKey(name string) string { return punctuation.Replace(strings.ToLower(name)) }

// identify goes by the payload protocol, or by port if that says nothing.
func identify(p *Packet) *Protocol {
	const assignedPPIDs = 128
	if p.Transport != SCTP {
		if slices.Contains(h248.ports, p.Dst.Port()) || slices.Contains(h248.ports, p.Src.Port()) {
			return h248
		}
		return nil
	}
	if protocol := byPPID[p.PPID]; protocol != nil || 0 < p.PPID && p.PPID < assignedPPIDs {
		return protocol
	}
	return cmp.Or(byPort[p.Dst.Port()], byPort[p.Src.Port()])
}

// IsStandardType reports whether a protocol that captures tell apart has messages of that type.
func IsStandardType(name string) bool {
	return slices.ContainsFunc(protocols, func(p *Protocol) bool { return p.Type == name })
}
