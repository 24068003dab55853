package erldist

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (w *writer) termination(at slot, id megaco.TerminationID) {
	rest := kit.Lower(string(id))
	wild := id.HasWildcard()
	var f *form
	if wild && len(rest) == 1 {
		f = w.named(at, recTermID, single(1, 1), rest, rest)
	} else {
		f = w.record(at, recTermID, missing(0, !wild))
	}
	if f.at[0] != constant {
		w.truth(wild)
	}
	if f.at[1] == constant {
		return
	}
	countAt := len(w.b) + 1
	w.list(copied, 1)
	levels := uint32(1)
	for ; ; levels++ {
		slash := strings.IndexByte(rest, '/')
		if slash < 0 {
			break
		}
		w.string(rest[:slash])
		rest = rest[slash+1:]
	}
	w.string(rest)
	w.end(copied)
	binary.BigEndian.PutUint32(w.b[countAt:], levels)
}

func (w *writer) terminations(at slot, list []megaco.TerminationID) {
	w.list(at, len(list))
	for _, id := range list {
		w.termination(at.items(), id)
	}
	w.end(at)
}

// contexts writes small numbers as a string, which is how Erlang encodes such a list.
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
	w.end(copied)
}

// valueText returns v as OTP holds it: without quotes, and in lower case if it had none.
func valueText(v megaco.Value) string {
	if s := string(v); !v.Quoted() && kit.NeedsQuotes(s) && kit.IsWord(s) {
		return kit.Lower(s)
	}
	return v.Text()
}

func (w *writer) values(at slot, list []megaco.Value) {
	w.list(at, len(list))
	for _, v := range list {
		w.string(valueText(v))
	}
	w.end(at)
}

// parameter writes a PropertyParm, an EventParameter or a SigParameter.
func (w *writer) parameter(at slot, s *symbol, p *megaco.Parameter) {
	name := kit.Lower(p.Name)
	is := missing(2, p.Relation == megaco.Equal)
	if len(p.Values) == 1 {
		f := w.nameAndValue(at, s, is, name, valueText(p.Values[0]))
		w.relation(f.at[2], p.Relation)
		return
	}
	f := w.named(at, s, is, name, "")
	if f.at[0] != constant {
		w.string(name)
	}
	w.values(f.at[1], p.Values)
	w.relation(f.at[2], p.Relation)
}

// nameAndValue writes a parameter of one value, up to its relation.
func (w *writer) nameAndValue(at slot, s *symbol, is shape, name, value string) *form {
	f := w.named(at, s, is|single(1, 1), name, value)
	if f.at[0] != constant {
		w.string(name)
	}
	if f.at[1] != constant {
		w.list(f.at[1], 1)
		w.string(value)
		w.end(f.at[1])
	}
	return f
}

func (w *writer) relation(at slot, r megaco.Relation) {
	switch r {
	case megaco.Equal:
		w.present(at, false)
	case megaco.Range:
		w.choice(at, altRange)
		w.truth(true)
	case megaco.AllOf, megaco.OneOf:
		w.choice(at, altSublist)
		w.truth(r == megaco.AllOf)
	default:
		enum(w, w.choice(at, altRelation), comparisonAtoms, kit.Comparisons, r)
	}
}

func (w *writer) parameters(at slot, s *symbol, list []megaco.Parameter) {
	w.list(at, len(list))
	for i := range list {
		w.parameter(at.items(), s, &list[i])
	}
	w.end(at)
}

func (w *writer) line(at slot, line megaco.Line) {
	f := w.nameAndValue(at, recPropertyParm, missing(2, true), line.Type, line.Value)
	w.present(f.at[2], false)
}

func (w *writer) timestamp(at slot, t megaco.Timestamp) {
	if w.present(at, t != "") {
		date, time := kit.SplitTimestamp(t)
		w.record(at, recTimeNotation, 0)
		w.string(date)
		w.string(time)
	}
}
