package binary

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A line of SDP is a property of package 0 (H.248.1 C.11), numbered in this order.
//
// Any other property of a Local or Remote descriptor, such as Annex C has for
// bearers, is a line too. Its type is its numeric name, and its value is its
// relation, if any, and its raw values, with spaces between.
const (
	lineTypes   = "vosiuepcbzkatrm"
	firstLineID = 0xb001
)

func (d *decoder) lineType(id h248.ItemName) (string, bool) {
	if i := binary.BigEndian.Uint32(id[:]) - firstLineID; i < uint32(len(lineTypes)) {
		return lineTypes[i : i+1], true
	}
	return d.numericLineType(id), false
}

func (d *decoder) numericLineType(id h248.ItemName) string {
	return d.memory.Join(d.numberName(h248.ShortName(id[:2])), "/", d.numberName(h248.ShortName(id[2:])))
}

func (e *encoder) lineID(lineType string) h248.ItemName {
	if len(lineType) == 1 {
		if i := strings.IndexByte(lineTypes, lineType[0]|0x20); i >= 0 && kit.IsLetter(lineType[0]) {
			return h248.ItemName{0, 0, firstLineID >> 8, firstLineID&0xff + byte(i)}
		}
	}
	if !isNumericLineType(lineType) {
		undefined("SDP line type", fmt.Sprintf("%q", lineType), "H.248.1 C.11 numbers only the letters "+lineTypes)
	}
	id, _ := e.dictionary.itemID(property, lineType)
	return id
}

func isNumericLineType(s string) bool { return strings.HasPrefix(s, "0x") }

func (e *encoder) sdp(sdp *megaco.SDP) *h248.SDP {
	if sdp == nil {
		return nil
	}
	out := e.sdps.one(e.round)
	out.Sessions = e.sessions.take(e.round, len(sdp.Sessions))
	for i, session := range sdp.Sessions {
		out.Sessions[i] = e.propertyLists.take(e.round, len(session))
		for j, line := range session {
			e.line(line, &out.Sessions[i][j])
		}
	}
	return out
}

func (e *encoder) line(line megaco.Line, out *h248.Property) {
	out.Name = e.lineID(line.Type)
	if !isNumericLineType(line.Type) {
		out.Values = e.characters(line.Value)
		return
	}
	var p megaco.Parameter
	for i, word := range strings.Fields(line.Value) {
		if i == 0 && slices.Contains(relations, megaco.Relation(word)) {
			p.Relation = megaco.Relation(word)
		} else {
			p.Values = append(p.Values, megaco.Value(word))
		}
	}
	out.Values, out.Relation = e.values(&entry{name: line.Type}, p.Values), relation(p.Relation)
}

func (d *decoder) sdp(in *h248.SDP) *megaco.SDP {
	if in == nil {
		return nil
	}
	sdp, list := kit.With[megaco.SDP, megaco.Session](&d.memory, len(in.Sessions))
	sdp.Sessions = list
	for i, properties := range in.Sessions {
		sdp.Sessions[i] = kit.Make[megaco.Line](&d.memory, len(properties))
		for j := range properties {
			sdp.Sessions[i][j] = d.line(&properties[j])
		}
	}
	return sdp
}

func (d *decoder) line(in *h248.Property) megaco.Line {
	if name, ok := d.lineType(in.Name); ok && len(in.Values) == 1 && in.Relation == nil {
		if s, ok := d.characters(in.Values[0], "an SDP line"); ok {
			return megaco.Line{Type: name, Value: s}
		}
	}
	words := kit.Make[string](&d.memory, 1+2*len(in.Values))
	words[0] = string(relationOf(in.Relation))
	for i, octets := range in.Values {
		words[1+2*i] = " "
		words[2+2*i] = string(d.rawValue(octets))
	}
	return megaco.Line{Type: d.numericLineType(in.Name), Value: strings.TrimSpace(d.memory.Join(words...))}
}

func (e *encoder) sdpAudit(a *megaco.SDPAudit) *h248.SDPAudit {
	if a == nil {
		return nil
	}
	out := &h248.SDPAudit{Session: narrow[h248.Uint16](a.Session), Lines: make(h248.PropertyAudits, len(a.Lines))}
	for i, line := range a.Lines {
		out.Lines[i].Name = e.lineID(line.Type)
		if line.Value != "" {
			out.Lines[i].Select = new(h248.Property)
			e.line(line, out.Lines[i].Select)
		}
	}
	return out
}

func (d *decoder) sdpAudit(in *h248.SDPAudit) *megaco.SDPAudit {
	if in == nil {
		return nil
	}
	a := kit.New[megaco.SDPAudit](&d.memory)
	a.Session = widen[uint16](in.Session)
	a.Lines = kit.Make[megaco.Line](&d.memory, len(in.Lines))
	for i, line := range in.Lines {
		a.Lines[i].Type, _ = d.lineType(line.Name)
		if line.Select != nil {
			a.Lines[i] = d.line(line.Select)
		}
	}
	return a
}
