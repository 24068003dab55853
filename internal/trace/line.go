package trace

import (
	"cmp"
	"net/netip"
	"strconv"
	"time"
)

// A line's columns are padded to these widths. A longer text pushes the rest to the right.
const (
	frameWidth = 6
	routeWidth = 45
	ueWidth    = 20
)

// AppendText appends m's line for people to read, without a newline:
//
//	48 09:14:02.228861 AMF 127.0.0.5:38412 > gNB 127.0.0.2:57911  imsi-001010000000001  ngap DownlinkNASTransport, Authentication reject
func (m *Message) AppendText(b []byte) []byte {
	var digits [20]byte
	frame := strconv.AppendInt(digits[:0], int64(m.Place.Frame), 10)
	if m.showsFile {
		b = appendPrintable(b, m.Place.Name)
		b = append(b, ':')
	}
	b = appendSpaces(b, frameWidth-len(frame))
	b = append(b, frame...)
	b = append(b, ' ')
	b = appendTimeOfDay(b, m.Time)
	b = append(b, ' ')
	b = append(b, m.route.textFor(m.kind)...)

	start := len(b)
	if u := m.ue(); u != nil {
		b = u.appendName(b)
	} else {
		b = append(b, '-')
	}
	b = appendSpaces(b, max(start+ueWidth-len(b), 0)+2)
	b = append(b, m.route.link.protocolName...)
	b = append(b, ' ')
	return m.appendContents(b)
}

// appendContents appends the message's name, what it carries, and any cause.
func (m *Message) appendContents(b []byte) []byte {
	b = append(b, m.kind.name...)
	if m.NodeName != "" {
		b = append(b, ' ')
		b = strconv.AppendQuote(b, m.NodeName)
	}
	b = appendCause(b, m.Cause)
	for _, name := range m.Carries {
		b = append(b, ", "...)
		b = append(b, name...)
	}
	if m.hasCipheredRRC {
		b = append(b, ", ciphered RRC"...)
	}

	for i := range m.NAS {
		n := &m.NAS[i]
		if n.isRepeat && n.Name == m.NAS[i-1].Name {
			continue // it is the same message again, in full
		}
		b = append(b, ", "...)
		b = append(b, n.Name...)
		if !n.IsReadable {
			b = append(b, " NAS"...)
		}
		if n.Cause.Present {
			b = append(b, " ("...)
			b = n.appendCause(b)
			b = append(b, ')')
		}
	}

	if m.previousNumber != 0 {
		b = append(b, " [was "+numberPrefix...)
		b = strconv.AppendInt(b, int64(m.previousNumber), 10)
		b = append(b, ']')
	}
	switch {
	case m.Err != nil:
		b = append(b, " [broken]"...)
	case m.Problems != nil:
		b = append(b, " [faulty]"...)
	}
	return b
}

func appendCause(b []byte, cause string) []byte {
	if cause == "" {
		return b
	}
	b = append(b, " ("...)
	b = append(b, cause...)
	return append(b, ')')
}

// appendCause appends the form "#7 5GS services not allowed".
func (n *NAS) appendCause(b []byte) []byte {
	b = append(b, '#')
	b = strconv.AppendInt(b, int64(n.Cause.Value), 10)
	if n.CauseName() == "" {
		return b
	}
	b = append(b, ' ')
	return append(b, n.CauseName()...)
}

func appendSpaces(b []byte, n int) []byte {
	for range n {
		b = append(b, ' ')
	}
	return b
}

// appendPrintable appends a name, in quotes if it could control a terminal or break the line.
func appendPrintable(b []byte, name string) []byte {
	for _, r := range name {
		if !strconv.IsPrint(r) {
			return strconv.AppendQuote(b, name)
		}
	}
	return append(b, name...)
}

// appendTimeOfDay appends the form 09:14:02.228861. It takes a tenth of the time of AppendFormat.
func appendTimeOfDay(b []byte, t time.Time) []byte {
	hour, minute, second := t.Clock()
	micro := t.Nanosecond() / 1000
	b = appendTwoDigits(b, hour)
	b = append(b, ':')
	b = appendTwoDigits(b, minute)
	b = append(b, ':')
	b = appendTwoDigits(b, second)
	b = append(b, '.')
	b = appendTwoDigits(b, micro/10000)
	b = appendTwoDigits(b, micro/100%100)
	return appendTwoDigits(b, micro%100)
}

func appendTwoDigits(b []byte, n int) []byte { return append(b, byte('0'+n/10), byte('0'+n%10)) }

// nodes returns the names of the sender and the receiver of a message of kind k.
func (r *route) nodes(k *kind) (from, to string) {
	l := r.link
	switch {
	case !l.knowsCore, !r.hasAddresses() && !k.has(fromRAN|fromCore):
		return nodeText("", r.src), nodeText("", r.dst)
	case r.isFromRAN(k):
		return nodeText(l.ran, r.src), nodeText(l.core, r.dst)
	}
	return nodeText(l.core, r.src), nodeText(l.ran, r.dst)
}

func nodeText(role string, address netip.AddrPort) string {
	switch {
	case !address.Addr().IsValid():
		return cmp.Or(role, "?")
	case role == "":
		return address.String()
	}
	return role + " " + address.String()
}

// textFor returns the column that shows the sender and the receiver of a message of kind k. A route
// has at most three such texts, which it caches.
func (r *route) textFor(k *kind) []byte {
	const unknownSender, coreSends, ranSends = 0, 1, 2
	text := &r.text[unknownSender]
	if r.link.knowsCore && (r.hasAddresses() || k.has(fromRAN|fromCore)) {
		text = &r.text[coreSends]
		if r.isFromRAN(k) {
			text = &r.text[ranSends]
		}
	}

	if *text == nil {
		from, to := r.nodes(k)
		*text = []byte(from + " > " + to)
		if r.hasAddresses() {
			*text = appendSpaces(*text, routeWidth-len(*text))
		}
		*text = appendSpaces(*text, 2)
	}
	return *text
}
