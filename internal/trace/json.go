package trace

import (
	"strconv"
	"time"

	"github.com/busyhour/busyhour/internal/transcode"
)

// AppendJSON appends m as a JSON object, without a newline. The members up to "nas" are always there.
// It is written by hand, because encoding/json would allocate for every message.
func (m *Message) AppendJSON(b []byte) []byte {
	b = append(b, `{"frame":`...)
	b = strconv.AppendInt(b, int64(m.Place.Frame), 10)
	b = append(b, `,"time":"`...)
	b = m.Time.AppendFormat(b, time.RFC3339Nano)
	b = append(b, m.route.jsonText()...)
	b = transcode.AppendString(b, m.kind.name)

	switch u := m.ue(); {
	case u == nil:
		b = append(b, `,"ue":null`...)
	case u.name == "":
		b = append(b, `,"ue":"`...)
		b = u.appendName(b)
		b = append(b, '"')
	default:
		b = appendMember(b, `,"ue":`, u.name) // this escapes it, since a NAI is untrusted text
	}
	b = append(b, `,"nas":[`...)
	for i := range m.NAS {
		b = appendComma(b, i)
		b = m.NAS[i].appendJSON(b)
	}
	b = append(b, ']')

	b = appendMember(b, `,"cause":`, m.Cause)
	b = appendMember(b, `,"node":`, m.NodeName)
	b = appendList(b, `,"carries":`, m.Carries, func(name string) string { return name })
	if m.hasCipheredRRC {
		b = append(b, `,"ciphered":true`...)
	}
	if m.previousNumber != 0 {
		b = appendMember(b, `,"was":`, numberPrefix+strconv.Itoa(m.previousNumber))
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

// jsonText returns the part of a line that depends only on the route, and caches it. It runs from the
// quote that ends the time to the colon after "message".
func (r *route) jsonText() []byte {
	if r.json == nil {
		b := r.src.AppendTo([]byte(`","src":"`))
		b = append(b, `","dst":"`...)
		b = r.dst.AppendTo(b)
		b = append(b, `","protocol":`...)
		b = transcode.AppendString(b, r.link.protocolName)
		b = append(b, `,"message":`...)
		r.json = b
	}
	return r.json
}

func (n *NAS) appendJSON(b []byte) []byte {
	b = append(b, `{"type":`...)
	b = appendNumber(b, n.Type, n.hasType())
	b = append(b, `,"name":`...)
	b = transcode.AppendString(b, n.Name)
	b = append(b, `,"cause":`...)
	b = appendNumber(b, n.Cause.Value, n.Cause.Present)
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
	b = append(b, key...)
	return transcode.AppendString(b, text)
}

// appendList appends a key and its items, unless there are none.
func appendList[T any](b []byte, key string, items []T, text func(T) string) []byte {
	if len(items) == 0 {
		return b
	}
	b = append(b, key...)
	b = append(b, '[')
	for i, item := range items {
		b = appendComma(b, i)
		b = transcode.AppendString(b, text(item))
	}
	return append(b, ']')
}

// appendComma appends the comma that comes before every item of a list but the first.
func appendComma(b []byte, index int) []byte {
	if index == 0 {
		return b
	}
	return append(b, ',')
}
