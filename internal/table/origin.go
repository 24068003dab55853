package table

import (
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/traffic"
	"github.com/busyhour/busyhour/internal/valuepath"
)

// An originField is a column that says where a message came from. The fields of a
// capture have the same names and values as in its JSON.
type originField struct {
	append       func(text []byte, m *traffic.Message) []byte
	end          func(*traffic.Message) netip.AddrPort // set instead of append, for an address
	needsCapture bool
	isNumber     bool
}

var originFields = map[string]*originField{
	"frame": {needsCapture: true, isNumber: true, append: func(text []byte, m *traffic.Message) []byte {
		return strconv.AppendInt(text, int64(m.Packet.Frame), 10)
	}},
	"time": {needsCapture: true, append: func(text []byte, m *traffic.Message) []byte {
		return m.Packet.Time.UTC().AppendFormat(text, time.RFC3339Nano)
	}},
	"src": {needsCapture: true, end: func(m *traffic.Message) netip.AddrPort { return m.Packet.Src }},
	"dst": {needsCapture: true, end: func(m *traffic.Message) netip.AddrPort { return m.Packet.Dst }},
	"protocol": {needsCapture: true, append: func(text []byte, m *traffic.Message) []byte {
		if m.Packet.Protocol == nil {
			return append(text, m.Type.Name...)
		}
		return append(text, m.Packet.Protocol.Name...)
	}},
	"type": {append: func(text []byte, m *traffic.Message) []byte { return append(text, m.Type.Name...) }},
	"hex":  {append: func(text []byte, m *traffic.Message) []byte { return hex.AppendEncode(text, m.Bytes) }},
	"file": {append: func(text []byte, m *traffic.Message) []byte { return append(text, m.Place.Name...) }},
	"record": {isNumber: true, append: func(text []byte, m *traffic.Message) []byte {
		number := max(m.Place.Record, m.Place.Line, m.Place.Frame, 1) // those that do not apply are 0
		return strconv.AppendInt(text, int64(number), 10)
	}},
}

func originNames() []string {
	return slices.Sorted(maps.Keys(originFields))
}

// setOrigin makes c the origin field with the given name.
func (c *column) setOrigin(name string) error {
	c.origin = originFields[name]
	switch {
	case c.origin == nil:
		return fmt.Errorf("after @ comes one of %s", strings.Join(originNames(), ", "))
	case c.format == nil, c.format.name == "ip" && c.origin.end != nil:
		return nil
	}
	return fmt.Errorf("the format %s is not for %s", c.format.name, name)
}

// withOriginAdvice adds to the error about a path the origin field that may have been meant.
func withOriginAdvice(err error, path string) error {
	if noPlace, ok := errors.AsType[*valuepath.NoPlaceError](err); ok && !noPlace.HasAdvice() {
		return fmt.Errorf("%w%s", err, spelling.Suggest(path, originNames()))
	}
	return err
}

// appendOrigin appends the text of an origin field.
func (c *column) appendOrigin(text []byte, m *traffic.Message) []byte {
	if c.origin.end == nil {
		return c.origin.append(text, m)
	}
	end := c.origin.end(m)
	if c.format != nil {
		return end.Addr().AppendTo(text) // the format ip leaves out the port
	}
	return end.AppendTo(text)
}
