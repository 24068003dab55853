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
	// Alternatives replaces Type where the standard gives only a template, as for TCAP.
	// The type is then any CHOICE that has alternatives with these names.
	Alternatives []string
	// IsFamily says that several types share this Name.
	IsFamily bool

	ppids []uint32
	ports []uint16
}

// protocols lists the known protocols, with the payload protocol identifiers and ports that IANA assigns.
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
	tcap, ansiTCAP, ranap, rnsap,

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
	rrc("lte-rrc.sbcch.sl.bch", modulePC5, "SBCCH-SL-BCH-Message"),
	rrc("lte-rrc.sbcch.sl.bch.v2x", modulePC5, "SBCCH-SL-BCH-Message-V2X-r14"),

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
	rrc("nr-rrc.sbcch.sl.bch", modulePC5, "SBCCH-SL-BCH-Message"),
	rrc("nr-rrc.scch", modulePC5, "SCCH-Message"),
}

// h248 is the only protocol that also runs over UDP and TCP. Its messages may be text instead of BER.
var h248 = &Protocol{Name: "h248", Type: "MegacoMessage", Rule: "ber", ppids: []uint32{7}, ports: []uint16{2944, 2945}}

// The users of SCCP.
var (
	tcap     = &Protocol{Name: "tcap", Rule: "ber", Alternatives: []string{"begin", "end", "continue"}, IsFamily: true}
	ansiTCAP = &Protocol{Name: "ansi-tcap", Type: "PackageType", Rule: "ber"}
	ranap    = &Protocol{Name: "ranap", Type: "RANAP-PDU", Rule: "aper"}
	rnsap    = &Protocol{Name: "rnsap", Type: "RNSAP-PDU", Rule: "aper"}
)

// gsmtapChannels has, for each of GSMTAP's payload types, the protocols by subtype.
var gsmtapChannels = map[byte][]*Protocol{
	12: family("rrc", moduleUMTS,
		"DL-DCCH-Message", "UL-DCCH-Message", "DL-CCCH-Message", "UL-CCCH-Message", "PCCH-Message", "DL-SHCCH-Message",
		"UL-SHCCH-Message", "BCCH-FACH-Message", "BCCH-BCH-Message", "MCCH-Message", "MSCH-Message"),
	13: slices.Concat(
		family("lte-rrc", moduleLTE,
			"DL-CCCH-Message", "DL-DCCH-Message", "UL-CCCH-Message", "UL-DCCH-Message", "BCCH-BCH-Message",
			"BCCH-DL-SCH-Message", "PCCH-Message", "MCCH-Message", "BCCH-BCH-Message-MBMS", "BCCH-DL-SCH-Message-BR",
			"BCCH-DL-SCH-Message-MBMS", "SC-MCCH-Message-r13"),
		family("lte-rrc", modulePC5, "SBCCH-SL-BCH-Message", "SBCCH-SL-BCH-Message-V2X-r14"),
		family("lte-rrc", moduleNBIoT,
			"DL-CCCH-Message-NB", "DL-DCCH-Message-NB", "UL-CCCH-Message-NB", "UL-DCCH-Message-NB", "BCCH-BCH-Message-NB",
			"BCCH-BCH-Message-TDD-NB", "BCCH-DL-SCH-Message-NB", "PCCH-Message-NB", "SC-MCCH-Message-NB")),
}

// The modules of RRC, whose types have the same names from one generation to the next.
const (
	moduleUMTS  = "Class-definitions"
	moduleLTE   = "EUTRA-RRC-Definitions"
	moduleNBIoT = "NBIOT-RRC-Definitions"
	moduleNR    = "NR-RRC-Definitions"
	modulePC5   = "PC5-RRC-Definitions"
)

// IsRRCModule reports whether 3GPP defines the messages of some RRC in a module of that name.
func IsRRCModule(name string) bool {
	return slices.Contains([]string{moduleUMTS, moduleLTE, moduleNBIoT, moduleNR, modulePC5}, name)
}

// family returns one protocol for each type of a module, all with the same name.
func family(name, module string, types ...string) []*Protocol {
	var members []*Protocol
	for _, typ := range types {
		p := rrc(name, module, typ)
		p.IsFamily = true
		members = append(members, p)
	}
	return members
}

// overSCTP returns a protocol that uses APER over SCTP.
func overSCTP(name, typ string, ppid uint32, ports ...uint16) *Protocol {
	return &Protocol{Name: name, Type: typ, Rule: "aper", ppids: []uint32{ppid}, ports: ports}
}

func rrc(name, module, typ string) *Protocol {
	return &Protocol{Name: name, Type: typ, Rule: "uper", Module: module}
}

func lte(channel, typ string) *Protocol   { return rrc("lte-rrc."+channel, moduleLTE, typ) }
func nbiot(channel, typ string) *Protocol { return rrc("lte-rrc."+channel, moduleNBIoT, typ) }
func nr(channel, typ string) *Protocol    { return rrc("nr-rrc."+channel, moduleNR, typ) }

// These index the table of protocols.
var (
	byPPID      = map[uint32]*Protocol{}
	byPort      = map[uint16]*Protocol{}
	byDissector = map[string]*Protocol{"megaco": h248}
	byUserLink  = map[uint16]*Protocol{}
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
	// These are the link types that srsRAN writes.
	for link, name := range map[uint16]string{150: "s1ap", 152: "ngap", 153: "e1ap", 154: "f1ap", 155: "e2ap"} {
		byUserLink[link] = byDissector[name]
	}
}

var punctuation = strings.NewReplacer("-", "", "_", "", ".", "")

// dissectorKey returns the same key for each of Wireshark's spellings of a name, such as lte-rrc.ul.ccch and lte_rrc.ul_ccch.
func dissectorKey(name string) string { return punctuation.Replace(strings.ToLower(name)) }

// identify returns the protocol of a packet, or nil. It goes by SCTP's payload protocol
// if there is one, and otherwise guesses from the ports.
func identify(p *Packet) (protocol *Protocol, isGuess bool) {
	switch {
	case p.Transport != SCTP:
		if slices.ContainsFunc(h248.ports, p.hasPort) {
			return h248, true
		}
		return nil, false
	case isAssignedPPID(p.PPID):
		return byPPID[p.PPID], false
	}
	protocol = cmp.Or(byPort[p.Dst.Port()], byPort[p.Src.Port()])
	return protocol, protocol != nil
}

// isAssignedPPID reports whether ppid is in the range that IANA has assigned, in either byte order.
func isAssignedPPID(ppid uint32) bool {
	const limit = 128
	return ppid != 0 && min(ppid, bits.ReverseBytes32(ppid)) < limit
}

// IsUnlabelled reports whether p holds one message, but the capture does not state its
// protocol. That is so for SCTP with no payload protocol, and for a bare PDU.
// Such a packet may still have a Protocol that is a guess.
func (p *Packet) IsUnlabelled() bool {
	if p.Label != "" || p.Protocol != nil && !p.IsGuess {
		return false
	}
	return p.Transport == "" || p.Transport == SCTP && !isAssignedPPID(p.PPID)
}

// identifySCCPUser returns the protocol of SCCP's data, or nil. It recognizes TCAP by its
// first tag, because TCAP's users may have any subsystem number.
func identifySCCPUser(subsystem byte, data []byte) (protocol *Protocol, isGuess bool) {
	const subsystemRANAP, subsystemRNSAP = 142, 143 // TS 23.003 8.2
	switch byteAt(data, 0) {
	case 0x61, 0x62, 0x64, 0x65, 0x67: // Q.773
		return tcap, false
	case 0xE1, 0xE2, 0xE3, 0xE4, 0xE5, 0xE6, 0xF6: // T1.114
		return ansiTCAP, false
	}
	switch subsystem {
	case subsystemRANAP:
		return ranap, true
	case subsystemRNSAP:
		return rnsap, true
	}
	return nil, false
}

// Protocols returns the protocols that a payload protocol, a port or a name can stand for.
func Protocols() []*Protocol { return slices.Clone(protocols) }
