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

// In binary, a line of SDP is a property of package 0 (H.248.1 C.11). The properties are numbered
// from firstLineID, in the order of lineTypes.
//
// A Local or Remote descriptor may hold other properties, such as those that Annex C has for
// bearers. The model makes each of those a line too. The type of that line is the numeric name of
// the property. Its value is the relation, if there is one, and the raw values, separated by spaces:
//
//	0x0000/0x1001=range '020101'h '020102'h
const (
	lineTypes   = "vosiuepcbzkatrm"
	firstLineID = 0xb001
)

// lineType returns the letter of the SDP line that has this ID, and true. For any other property it
// returns the numeric form, and false.
func (d *decoder) lineType(id h248.ItemName) (string, bool) {
	if i := binary.BigEndian.Uint32(id[:]) - firstLineID; i < uint32(len(lineTypes)) {
		return lineTypes[i : i+1], true
	}
	return d.numericLineType(id), false
}

// numericLineType returns an ID in the form 0x0000/0x1001, whether or not the dictionary has a name for it.
func (d *decoder) numericLineType(id h248.ItemName) string {
	return d.memory.Join(d.numericName(h248.ShortName(id[:2])), "/", d.numericName(h248.ShortName(id[2:])))
}

// lineID returns the ID of the property that carries a line of this type. The type is a letter or a numeric form.
func (e *encoder) lineID(lineType string) h248.ItemName {
	if len(lineType) == 1 {
		if i := strings.IndexByte(lineTypes, lineType[0]|kit.CaseBit); i >= 0 && kit.IsLetter(lineType[0]) {
			return h248.ItemName{0, 0, firstLineID >> 8, firstLineID&0xff + byte(i)}
		}
	}
	if !isNumericLineType(lineType) {
		abortUndefined("SDP line type", fmt.Sprintf("%q", lineType), "H.248.1 C.11 numbers only the letters "+lineTypes)
	}
	id, _ := e.dictionary.itemID(property, lineType)
	return id
}

// isNumericLineType reports whether the type of a line is the numeric name of a property, and not a letter.
func isNumericLineType(s string) bool { return strings.HasPrefix(s, "0x") }

// sdp maps a Local or Remote descriptor. It returns nil for nil.
func (e *encoder) sdp(sdp *megaco.SDP) *h248.SDP {
	if sdp == nil {
		return nil
	}
	out := e.sdps.zero(e.epoch)
	out.Sessions = e.sessions.take(e.epoch, len(sdp.Sessions))
	for i, session := range sdp.Sessions {
		out.Sessions[i] = e.propertyLists.take(e.epoch, len(session))
		for j, line := range session {
			e.line(line, &out.Sessions[i][j])
		}
	}
	return out
}

// line maps one line of a Local or Remote descriptor to a property.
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
	out.Values = e.values(&entry{name: line.Type}, p.Values)
	out.Relation = relation(p.Relation)
}

// sdp maps a Local or Remote descriptor. It returns nil for nil.
func (d *decoder) sdp(in *h248.SDP) *megaco.SDP {
	if in == nil {
		return nil
	}
	sdp, list := kit.NewWithList[megaco.SDP, megaco.Session](&d.memory, len(in.Sessions))
	sdp.Sessions = list
	for i, properties := range in.Sessions {
		sdp.Sessions[i] = kit.Make[megaco.Line](&d.memory, len(properties))
		for j := range properties {
			sdp.Sessions[i][j] = d.line(&properties[j])
		}
	}
	return sdp
}

// line maps one property of a Local or Remote descriptor to a line.
func (d *decoder) line(in *h248.Property) megaco.Line {
	if name, ok := d.lineType(in.Name); ok && len(in.Values) == 1 && in.Relation == nil {
		if s, ok := d.characters(in.Values[0], "an SDP line"); ok {
			return megaco.Line{Type: name, Value: s}
		}
	}

	// It is not an ordinary line, so use the numeric form.
	words := kit.Make[string](&d.memory, 1+2*len(in.Values))
	words[0] = string(relationOf(in.Relation))
	for i, octets := range in.Values {
		words[1+2*i] = " "
		words[2+2*i] = string(d.rawValue(octets))
	}
	return megaco.Line{Type: d.numericLineType(in.Name), Value: strings.TrimSpace(d.memory.Join(words...))}
}

// sdpAudit maps the audit of a Local or Remote descriptor. It returns nil for nil.
func (e *encoder) sdpAudit(a *megaco.SDPAudit) *h248.SDPAudit {
	if a == nil {
		return nil
	}
	out := &h248.SDPAudit{Session: toASN1[h248.Uint16](a.Session), Lines: make(h248.PropertyAudits, len(a.Lines))}
	for i, line := range a.Lines {
		out.Lines[i].Name = e.lineID(line.Type)
		if line.Value != "" {
			out.Lines[i].Select = new(h248.Property)
			e.line(line, out.Lines[i].Select)
		}
	}
	return out
}

// sdpAudit maps the audit of a Local or Remote descriptor. It returns nil for nil.
func (d *decoder) sdpAudit(in *h248.SDPAudit) *megaco.SDPAudit {
	if in == nil {
		return nil
	}
	a := kit.New[megaco.SDPAudit](&d.memory)
	a.Session = toModel[uint16](in.Session)
	a.Lines = kit.Make[megaco.Line](&d.memory, len(in.Lines))
	for i, line := range in.Lines {
		a.Lines[i].Type, _ = d.lineType(line.Name)
		if line.Select != nil {
			a.Lines[i] = d.line(line.Select)
		}
	}
	return a
}
