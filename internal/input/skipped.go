package input

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Skipped counts everything in a capture that did not give a message. A nil *Skipped counts nothing.
type Skipped struct {
	// Remedy tells the user how to get messages like p, which the caller did not select.
	// It is called once for each kind.
	Remedy func(p *Packet) string

	// IsCapture is set once the input turns out to be a capture.
	IsCapture bool

	kinds map[skipKind]*skipCount
}

// A reason is why something is skipped.
type reason struct {
	noun   string // in the singular
	detail string // follows the noun; it may have one verb of fmt, for a number or a name
	remedy string

	// isRoutine marks what never holds a message, and is in every healthy capture.
	isRoutine bool
}

const (
	exportRemedy   = "if Wireshark shows messages in them, use its File > Export PDUs"
	decryptRemedy  = "decrypt them in Wireshark, and use its File > Export PDUs"
	snapshotRemedy = "capture again with no snapshot length: -s 0"
	filterRemedy   = "capture without a filter on ports, which drops fragments"
)

var tooDeepDetail = fmt.Sprintf("with over %d IP and Ethernet headers", maxDepth)

// These are all the reasons. The summary line shows each as its count, noun, detail and remedy.
var (
	otherLinkType   = &reason{noun: "frame", detail: "of link type %d", remedy: exportRemedy}
	notIP           = &reason{noun: "frame", detail: "without IP", remedy: exportRemedy}
	otherIPProtocol = &reason{noun: "packet", detail: "of IP protocol %d", remedy: exportRemedy}
	encrypted       = &reason{noun: "packet", detail: "of IPsec ESP", remedy: decryptRemedy}
	nestedTooDeeply = &reason{noun: "frame", detail: tooDeepDetail, remedy: exportRemedy}
	damagedHeader   = &reason{noun: "frame", detail: "with a damaged or cut header", remedy: snapshotRemedy}
	incompleteIP    = &reason{noun: "IP packet", detail: "with fragments missing", remedy: filterRemedy}
	otherGSMTAP     = &reason{noun: "GSMTAP message", detail: "of type %d", remedy: "only RRC's channels are read"}
	otherMTP3User   = &reason{noun: "MTP3 message", detail: "of service %d", remedy: "only SCCP and H.248 are read"}
	sccpConnection  = &reason{noun: "connection-oriented SCCP message", remedy: "give their data as hex"}
	damagedSS7      = &reason{noun: "SS7 message", detail: "with a damaged header", remedy: "Wireshark shows the fault"}
	returnedSegment = &reason{noun: "returned SCCP segment", remedy: "the rest of a message is never returned"}
	repeatedSegment = &reason{noun: "SCCP message", detail: "with repeated segments", remedy: "each was read once"}
	retransmitted   = &reason{noun: "retransmitted SCTP chunk", remedy: "each was read once"}
	notTPKT         = &reason{noun: "TCP segment", detail: "outside TPKT framing", remedy: "give their messages as hex"}
	tooManyKinds    = &reason{noun: "item", detail: "of further kinds", remedy: "filter the capture to see which"}

	noData        = &reason{noun: "packet", detail: "without data", isRoutine: true}
	gtpControl    = &reason{noun: "GTP-U control message", isRoutine: true}
	ss7Management = &reason{noun: "SS7 management message", isRoutine: true}

	// These are for packets that the caller did not select. Skipped.Remedy gives their remedy.
	ofProtocol        = &reason{noun: "message", detail: "of %s"}
	ofGuessedProtocol = &reason{noun: "message", detail: "guessed to be %s"}
	exportedAs        = &reason{noun: "PDU", detail: "exported as %s"}
	otherSCTP         = &reason{noun: "SCTP message", detail: "of payload protocol %d"}
	otherUDP          = &reason{noun: "UDP datagram", detail: "of no known protocol"}
	otherTCP          = &reason{noun: "TCP segment", detail: "of no known protocol"}
	otherSCCP         = &reason{noun: "SCCP message", detail: "without TCAP"}
	otherBare         = &reason{noun: "bare PDU", detail: "of no known protocol"}
)

// A skipKind is a reason, with the number or name that its detail quotes.
type skipKind struct {
	reason *reason
	number uint32
	name   string
}

// A skipCount is the count for one kind.
type skipCount struct {
	count    int
	remedy   string
	protocol *Protocol // if it is known for certain
}

// Add counts a message that came in p, and that the caller did not select.
func (s *Skipped) Add(p *Packet) {
	if s == nil {
		return
	}
	c := s.count(kindOf(p))
	if c.count > 1 || c.remedy != "" {
		return
	}
	if s.Remedy != nil {
		c.remedy = s.Remedy(p)
	}
	if !p.IsGuess {
		c.protocol = p.Protocol
	}
}

// kindOf returns the kind under which a packet that was not selected is counted.
func kindOf(p *Packet) skipKind {
	switch {
	case p.Protocol != nil && p.IsGuess:
		return skipKind{reason: ofGuessedProtocol, name: p.Protocol.Name}
	case p.Protocol != nil:
		return skipKind{reason: ofProtocol, name: p.Protocol.Name}
	case p.Label != "":
		return skipKind{reason: exportedAs, name: p.Label}
	case p.Transport == SCTP:
		return skipKind{reason: otherSCTP, number: p.PPID}
	case p.Transport == UDP:
		return skipKind{reason: otherUDP}
	case p.Transport == TCP:
		return skipKind{reason: otherTCP}
	case p.Transport == SCCP:
		return skipKind{reason: otherSCCP}
	}
	return skipKind{reason: otherBare}
}

// maxKinds bounds the memory of the counts, and the length of their summary.
const maxKinds = 32

// count adds one to the count of a kind, and returns its entry.
func (s *Skipped) count(kind skipKind) *skipCount {
	if s == nil {
		return nil
	}
	c := s.kinds[kind]
	if c == nil && len(s.kinds) >= maxKinds {
		kind = skipKind{reason: tooManyKinds}
		c = s.kinds[kind]
	}
	if c == nil {
		if s.kinds == nil {
			s.kinds = map[skipKind]*skipCount{}
		}
		c = &skipCount{remedy: kind.reason.remedy}
		s.kinds[kind] = c
	}
	c.count++
	return c
}

// IsRoutine reports whether everything that was skipped is normal traffic without
// messages, such as acknowledgements and heartbeats.
func (s *Skipped) IsRoutine() bool {
	for kind := range s.kinds {
		if !kind.reason.isRoutine {
			return false
		}
	}
	return true
}

// Protocols returns the protocols whose messages were not selected, sorted by name. It leaves out guesses.
func (s *Skipped) Protocols() []*Protocol {
	var all []*Protocol
	for _, c := range s.kinds {
		if c.protocol != nil {
			all = append(all, c.protocol)
		}
	}
	slices.SortFunc(all, func(a, b *Protocol) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// String returns one line with each kind's count and remedy, or "" if there is
// none. The most frequent kind comes first, and routine ones last.
func (s *Skipped) String() string {
	if len(s.kinds) == 0 {
		return ""
	}
	rank := func(kind skipKind) int {
		if kind.reason.isRoutine {
			return 0
		}
		return s.kinds[kind].count
	}
	kinds := slices.SortedFunc(maps.Keys(s.kinds), func(a, b skipKind) int {
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(s.describe(a), s.describe(b)))
	})
	var parts []string
	for _, kind := range kinds {
		parts = append(parts, s.describe(kind))
	}
	return "passed over " + strings.Join(parts, "; ")
}

// describe returns the part of the summary for one kind.
func (s *Skipped) describe(kind skipKind) string {
	c := s.kinds[kind]
	text := fmt.Sprintf("%d %s", c.count, kind.reason.noun)
	if c.count > 1 {
		text += "s"
	}
	switch detail := kind.reason.detail; {
	case strings.Contains(detail, "%d"):
		text += " " + fmt.Sprintf(detail, kind.number)
	case strings.Contains(detail, "%s"):
		text += " " + fmt.Sprintf(detail, kind.name)
	case detail != "":
		text += " " + detail
	}
	if c.remedy != "" {
		text += " (" + c.remedy + ")"
	}
	return text
}
