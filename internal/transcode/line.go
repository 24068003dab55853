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

// The line of a message is its JSON. That of a captured message is an object:
//
//	{"frame", "time", "src", "dst", "protocol", "type", "hex", "value"}
//
// It has "type" only if the protocol does not tell that.

// A lineWriter is the format of JSON. The zero value is ready to use.
type lineWriter struct {
	// Neighbouring frames mostly have the same second, and working out a date takes long.
	second     int64
	secondText []byte

	// Most packets take a route that one shortly before took.
	routes [256]knownRoute

	octets wire.JERWriter // faster than package hex
}

// A route is all of a packet's line between "time" and "hex".
type route struct {
	src, dst netip.AddrPort
	protocol *input.Protocol
	typeName string
}

type knownRoute struct {
	route
	text []byte
}

// textOf returns what r.appendTo appends.
func (w *lineWriter) textOf(r *route) []byte {
	known := &w.routes[(3*hashOf(r.src)+hashOf(r.dst))%len(w.routes)]
	if known.route != *r || known.text == nil {
		known.route = *r
		known.text = r.appendTo(known.text[:0])
	}
	return known.text
}

// hashOf takes the parts of an address that neighbouring hosts differ in.
func hashOf(end netip.AddrPort) int {
	return int(end.Addr().As16()[15]) + int(end.Port())
}

// appendTime appends t in UTC, as its own AppendText does.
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
		point := len(b)
		b = strconv.AppendInt(b, int64(time.Second)+int64(nanoseconds), 10)
		b[point] = '.' // in place of the 1, which kept the leading zeros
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
	return append(b, w.textOf(&route{p.Src, p.Dst, p.Protocol, typeName})...), nil
}

// appendTo goes from the end of the time up to the value of "hex". The name
// of the type stands for the protocol, if the packet has none.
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
