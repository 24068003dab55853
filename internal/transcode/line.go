package transcode

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/netip"
	"strconv"
	"time"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/traffic"
)

// The line for a message is its JSON. The line for a message from a capture is an object:
//
//	{"frame", "time", "src", "dst", "protocol", "type", "hex", "value"}
//
// It has "type" only if the protocol has several types of message.

// A lineWriter is the format of JSON. The zero value is ready to use.
type lineWriter struct {
	// These cache the text of the last second. Formatting a date is slow, and most frames share their second.
	second     int64
	secondText []byte

	// routes caches the text of recent routes, by a hash of their addresses.
	routes [256]cachedRoute

	octets wire.JERWriter // faster than package hex
}

// A route is the part of a packet's line between "time" and "hex".
type route struct {
	src, dst netip.AddrPort
	protocol *input.Protocol
	typeName string
}

// A cachedRoute is an entry in the cache of routes.
type cachedRoute struct {
	route
	text []byte
}

// textOf returns the text that r.appendTo appends, from the cache if possible.
func (w *lineWriter) textOf(r *route) []byte {
	known := &w.routes[(3*hashOf(r.src)+hashOf(r.dst))%len(w.routes)]
	if known.route != *r || known.text == nil {
		known.route = *r
		known.text = r.appendTo(known.text[:0])
	}
	return known.text
}

// hashOf hashes an address by its last octet and its port, since neighbouring hosts differ in those.
func hashOf(end netip.AddrPort) int {
	return int(end.Addr().As16()[15]) + int(end.Port())
}

// appendTime appends the same text as t.UTC().AppendText.
func (w *lineWriter) appendTime(b []byte, t time.Time) ([]byte, error) {
	if t.Unix() != w.second || w.secondText == nil {
		text, err := time.Unix(t.Unix(), 0).UTC().AppendText(w.secondText[:0])
		if err != nil {
			w.secondText = nil
			return nil, err
		}
		w.second = t.Unix()
		w.secondText = bytes.TrimSuffix(text, []byte("Z"))
	}
	b = append(b, w.secondText...)
	if nanoseconds := t.Nanosecond(); nanoseconds > 0 {
		// Adding a whole second keeps the leading zeros. The point then replaces its digit 1.
		point := len(b)
		b = strconv.AppendInt(b, int64(time.Second)+int64(nanoseconds), 10)
		b[point] = '.'
		b = bytes.TrimRight(b, "0")
	}
	return append(b, 'Z'), nil
}

// appendPacket appends a captured message's line, up to the value of "hex".
func (w *lineWriter) appendPacket(b []byte, p *input.Packet, typeName string) ([]byte, error) {
	b = append(b, `{"frame":`...)
	b = strconv.AppendInt(b, int64(p.Frame), 10)
	b = append(b, `,"time":"`...)
	b, err := w.appendTime(b, p.Time)
	if err != nil {
		return nil, fmt.Errorf("the frame's time cannot be written: %w", err)
	}
	r := route{src: p.Src, dst: p.Dst, protocol: p.Protocol, typeName: typeName}
	return append(b, w.textOf(&r)...), nil
}

// appendTo appends the text from the end of the time up to the value of "hex".
// If the packet has no protocol, the name of the type takes its place.
func (r *route) appendTo(b []byte) []byte {
	b = append(b, `","src":"`...)
	b = r.src.AppendTo(b)
	b = append(b, `","dst":"`...)
	b = r.dst.AppendTo(b)
	b = append(b, `","protocol":`...)
	if r.protocol == nil {
		b = AppendString(b, r.typeName)
	} else {
		b = AppendString(b, r.protocol.Name)
	}
	if r.protocol != nil && r.protocol.IsFamily {
		b = append(b, `,"type":`...)
		b = AppendString(b, r.typeName)
	}
	return append(b, `,"hex":`...)
}

// valueKey comes between the value of "hex" and the message's JSON.
const valueKey = `,"value":`

// appendHead appends a captured message's line, up to its JSON.
func (w *lineWriter) appendHead(b []byte, m *input.Message, typeName string) ([]byte, error) {
	b, err := w.appendPacket(b, m.Packet, typeName)
	if err != nil {
		return nil, err
	}
	w.octets.Reset(b)
	w.octets.Octets(m.Bytes)
	b, err = w.octets.Finish("")
	return append(b, valueKey...), err
}

// AppendString appends a JSON string.
func AppendString(b []byte, name string) []byte {
	for i := range len(name) {
		if c := name[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(name) // a string cannot fail
			return append(b, quoted...)
		}
	}
	b = append(b, '"')
	b = append(b, name...)
	return append(b, '"')
}

// lineEnd returns what follows the JSON of m.
func lineEnd(m *traffic.Message) string {
	if m.Packet == nil {
		return "\n"
	}
	return "}\n"
}

func (w *lineWriter) appendSmall(b []byte, m *traffic.Message, v *schema.Value, _ func(error)) ([]byte, error) {
	line := b
	var err error
	if m.Packet != nil {
		line, err = w.appendHead(line, &m.Message, m.Type.Name)
		if err != nil {
			return b, err
		}
	}
	line, err = interpret.AppendJSON(line, v)
	if err != nil {
		return b, err
	}
	return append(line, lineEnd(m)...), nil
}

func (w *lineWriter) writeLarge(out io.Writer, m *traffic.Message, streamed *interpret.Streamed, _ func(error)) error {
	if m.Packet != nil {
		packet, err := w.appendPacket(nil, m.Packet, m.Type.Name)
		if err != nil {
			return err
		}
		// A writer that has failed fails again, so these errors are found below.
		_, _ = out.Write(append(packet, '"'))
		_, _ = hex.NewEncoder(out).Write(m.Bytes)
		_, _ = io.WriteString(out, `"`+valueKey)
	}
	if err := streamed.WriteJSON(out); err != nil {
		return err
	}
	_, err := io.WriteString(out, lineEnd(m))
	return err
}

// WarningAt returns err as a warning about the message at a place.
func WarningAt(place input.Place, err error) error {
	return fmt.Errorf("%v: warning: %w", place, err)
}

// WithPacket returns the line of a captured message whose JSON is value, without a line end.
func WithPacket(m input.Message, typeName string, value []byte) ([]byte, error) {
	line, err := new(lineWriter).appendHead(nil, &m, typeName)
	if err != nil {
		return nil, err
	}
	line = append(line, value...)
	return append(line, '}'), nil
}
