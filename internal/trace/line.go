package trace

import (
	"cmp"
	"net/netip"
	"strconv"
	"time"

	"github.com/busyhour/busyhour/internal/transcode"
)

// The widths to which a line's columns are padded. A longer text moves the rest along.
const (
	frameWidth = 6
	routeWidth = 45
	ueWidth    = 20
)

// AppendText appends m's line for people, without its end:
//
//	48 09:14:02.228861 AMF 127.0.0.5:38412 > gNB 127.0.0.2:57911  imsi-001010000000001  ngap DownlinkNASTransport, Authentication reject
func (m *Message) AppendText(b []byte) []byte {
	var digits [20]byte
	frame := strconv.AppendInt(digits[:0], int64(m.Place.Frame), 10)
	if m.showsFile {
		b = append(appendPrintable(b, m.Place.Name), ':')
	}
	b = appendSpaces(b, frameWidth-len(frame))
	b = append(append(b, frame...), ' ')
	b = append(appendTimeOfDay(b, m.Time), ' ')
	b = append(b, m.route.textFor(m.kind)...)

	start := len(b)
	if u := m.ue(); u != nil {
		b = u.appendName(b)
	} else {
		b = append(b, '-')
	}
	b = appendSpaces(b, max(start+ueWidth-len(b), 0)+2)
	b = append(append(b, m.route.link.protocolName...), ' ')
	return m.appendContents(b)
}

// appendContents appends the message's name, what it carries, and any cause.
func (m *Message) appendContents(b []byte) []byte {
	b = append(b, m.kind.name...)
	if m.NodeName != "" {
		b = strconv.AppendQuote(append(b, ' '), m.NodeName)
	}
	b = appendCause(b, m.Cause)
	for _, name := range m.Carries {
		b = append(append(b, ", "...), name...)
	}
	if m.hidesRRC {
		b = append(b, ", ciphered RRC"...)
	}
	for i := range m.NAS {
		n := &m.NAS[i]
		if n.isRepeat && n.Name == m.NAS[i-1].Name {
			continue // one message, in part and then in full
		}
		b = append(append(b, ", "...), n.Name...)
		if !n.IsReadable {
			b = append(b, " NAS"...)
		}
		if n.Cause.Present {
			b = append(n.appendCause(append(b, " ("...)), ')')
		}
	}
	if m.formerly != 0 {
		b = append(strconv.AppendInt(append(b, " [was "+numberPrefix...), int64(m.formerly), 10), ']')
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
	return append(append(append(b, " ("...), cause...), ')')
}

// appendCause appends the form "#7 5GS services not allowed".
func (n *NAS) appendCause(b []byte) []byte {
	b = strconv.AppendInt(append(b, '#'), int64(n.Cause.Value), 10)
	if n.CauseName() == "" {
		return b
	}
	return append(append(b, ' '), n.CauseName()...)
}

func appendSpaces(b []byte, n int) []byte {
	for range n {
		b = append(b, ' ')
	}
	return b
}

// appendPrintable quotes a name that could drive a terminal or break a line.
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
	b = append(appendTwoDigits(b, hour), ':')
	b = append(appendTwoDigits(b, minute), ':')
	b = append(appendTwoDigits(b, second), '.')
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

// textFor returns the route's column in the line of a message of kind k.
func (r *route) textFor(k *kind) []byte {
	// The text depends only on what is known of the direction.
	text := &r.text[0]
	if r.link.knowsCore && (r.hasAddresses() || k.has(fromRAN|fromCore)) {
		text = &r.text[1]
		if r.isFromRAN(k) {
			text = &r.text[2]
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

// AppendJSON appends m's line for programs, without its end. The members up to "nas" are always there.
func (m *Message) AppendJSON(b []byte) []byte {
	b = strconv.AppendInt(append(b, `{"frame":`...), int64(m.Place.Frame), 10)
	b = m.Time.AppendFormat(append(b, `,"time":"`...), time.RFC3339Nano)
	b = append(b, m.route.jsonText()...)
	b = transcode.AppendString(b, m.kind.name)
	switch u := m.ue(); {
	case u == nil:
		b = append(b, `,"ue":null`...)
	case u.name == "":
		b = append(u.appendName(append(b, `,"ue":"`...)), '"')
	default:
		b = appendMember(b, `,"ue":`, u.name) // a NAI is text from the wire
	}
	b = append(b, `,"nas":[`...)
	for i := range m.NAS {
		b = m.NAS[i].appendJSON(appendComma(b, i))
	}
	b = append(b, ']')

	b = appendMember(b, `,"cause":`, m.Cause)
	b = appendMember(b, `,"node":`, m.NodeName)
	b = appendList(b, `,"carries":`, m.Carries, func(name string) string { return name })
	if m.hidesRRC {
		b = append(b, `,"ciphered":true`...)
	}
	if m.formerly != 0 {
		b = appendMember(b, `,"was":`, numberPrefix+strconv.Itoa(m.formerly))
	}
	if m.showsFile {
		b = appendMember(b, `,"file":`, m.Place.Name)
	}
	b = appendList(b, `,"problems":`, m.Problems, error.Error)
	if m.Err != nil {
		b = appendMember(b, `,"error":`, m.Err.Error())
	}
	return append(b, '}')
}

// jsonText goes from the end of the time up to the value of "message".
func (r *route) jsonText() []byte {
	if r.json == nil {
		b := r.src.AppendTo([]byte(`","src":"`))
		b = r.dst.AppendTo(append(b, `","dst":"`...))
		b = transcode.AppendString(append(b, `","protocol":`...), r.link.protocolName)
		b = append(b, `,"message":`...)
		r.json = b
	}
	return r.json
}

func (n *NAS) appendJSON(b []byte) []byte {
	b = appendNumber(append(b, `{"type":`...), n.Type, n.hasType())
	b = transcode.AppendString(append(b, `,"name":`...), n.Name)
	b = appendNumber(append(b, `,"cause":`...), n.Cause.Value, n.Cause.Present)
	b = appendMember(b, `,"cause_name":`, n.CauseName())
	if n.IsCiphered {
		b = append(b, `,"ciphered":true`...)
	}
	return append(b, '}')
}

func appendNumber(b []byte, n uint8, isPresent bool) []byte {
	if !isPresent {
		return append(b, "null"...)
	}
	return strconv.AppendInt(b, int64(n), 10)
}

// appendMember appends a key and its text, unless that is empty.
func appendMember(b []byte, key, text string) []byte {
	if text == "" {
		return b
	}
	return transcode.AppendString(append(b, key...), text)
}

// appendList appends a key and its items, unless there are none.
func appendList[T any](b []byte, key string, items []T, text func(T) string) []byte {
	if len(items) == 0 {
		return b
	}
	b = append(append(b, key...), '[')
	for i, item := range items {
		b = transcode.AppendString(appendComma(b, i), text(item))
	}
	return append(b, ']')
}

func appendComma(b []byte, index int) []byte {
	if index == 0 {
		return b
	}
	return append(b, ',')
}
