package erldist

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// termination writes a megaco_term_id. That record has a flag for wildcards, and a list of the levels of the name.
func (w *writer) termination(at slot, id megaco.TerminationID) {
	rest := kit.Lower(string(id))
	wild := id.HasWildcard()
	var f *form
	if wild && len(rest) == 1 { // "*" and "$" have numbered forms of their own
		f = w.namedRecord(at, recTermID, single(1, 1), rest, rest)
	} else {
		f = w.record(at, recTermID, missing(0, !wild))
	}
	if f.field[0] != constant {
		w.bool(wild)
	}
	if f.field[1] == constant {
		return
	}

	// The length of the list is filled in afterwards, which saves a pass to count the levels.
	countAt := len(w.b) + 1
	w.list(copied, 1)
	levels := uint32(1)
	for {
		slash := strings.IndexByte(rest, '/')
		if slash < 0 {
			break
		}
		w.string(rest[:slash])
		rest = rest[slash+1:]
		levels++
	}
	w.string(rest)
	w.endList(copied)
	binary.BigEndian.PutUint32(w.b[countAt:], levels)
}

func (w *writer) terminations(at slot, list []megaco.TerminationID) {
	w.list(at, len(list))
	for _, id := range list {
		w.termination(at.items(), id)
	}
	w.endList(at)
}

// contexts writes a list of context IDs. As Erlang does, it writes a string if every number is below 256.
func (w *writer) contexts(list []megaco.ContextID) {
	small := make([]byte, 0, 16)
	for _, id := range list {
		if id <= math.MaxUint8 {
			small = append(small, byte(id))
		}
	}
	if len(small) == len(list) {
		w.string(string(small))
		return
	}
	w.list(copied, len(list))
	for _, id := range list {
		w.integer(uint32(id))
	}
	w.endList(copied)
}

// valueText returns v as OTP holds it: without quotes, and in lower case if it is an unquoted word.
func valueText(v megaco.Value) string {
	if s := string(v); !v.Quoted() && kit.NeedsQuotes(s) && kit.IsWord(s) {
		return kit.Lower(s)
	}
	return v.Text()
}

// values writes a list of values, each as a string.
func (w *writer) values(at slot, list []megaco.Value) {
	w.list(at, len(list))
	for _, v := range list {
		w.string(valueText(v))
	}
	w.endList(at)
}

// parameter writes the record s, which is a PropertyParm, an EventParameter or a SigParameter.
func (w *writer) parameter(at slot, s *symbol, p *megaco.Parameter) {
	name := kit.Lower(p.Name)
	facts := missing(2, p.Relation == megaco.Equal)
	if len(p.Values) == 1 {
		f := w.nameAndValue(at, s, facts, name, valueText(p.Values[0]))
		w.relation(f.field[2], p.Relation)
		return
	}
	f := w.namedRecord(at, s, facts, name, "")
	if f.field[0] != constant {
		w.string(name)
	}
	w.values(f.field[1], p.Values)
	w.relation(f.field[2], p.Relation)
}

// nameAndValue writes a parameter that has one value, except for its last field, the relation. It
// returns the form.
func (w *writer) nameAndValue(at slot, s *symbol, facts shape, name, value string) *form {
	f := w.namedRecord(at, s, facts|single(1, 1), name, value)
	if f.field[0] != constant {
		w.string(name)
	}
	if f.field[1] != constant {
		w.list(f.field[1], 1)
		w.string(value)
		w.endList(f.field[1])
	}
	return f
}

// relation writes the extraInfo of a parameter, which is absent for Equal.
func (w *writer) relation(at slot, r megaco.Relation) {
	switch r {
	case megaco.Equal:
		w.present(at, false)
	case megaco.Range:
		w.choice(at, altRange)
		w.bool(true)
	case megaco.AllOf, megaco.OneOf:
		w.choice(at, altSublist)
		w.bool(r == megaco.AllOf)
	default:
		writeEnum(w, w.choice(at, altRelation), comparisonAtoms, kit.Comparisons, r)
	}
}

// parameters writes a list of the record s.
func (w *writer) parameters(at slot, s *symbol, list []megaco.Parameter) {
	w.list(at, len(list))
	for i := range list {
		w.parameter(at.items(), s, &list[i])
	}
	w.endList(at)
}

// line writes a line of SDP, which is a PropertyParm with one value and no relation.
func (w *writer) line(at slot, line megaco.Line) {
	f := w.nameAndValue(at, recPropertyParm, missing(2, true), line.Type, line.Value)
	w.present(f.field[2], false)
}

// timestamp writes an optional TimeNotation.
func (w *writer) timestamp(at slot, t megaco.Timestamp) {
	if w.present(at, t != "") {
		date, time := kit.SplitTimestamp(t)
		w.record(at, recTimeNotation, 0)
		w.string(date)
		w.string(time)
	}
}
