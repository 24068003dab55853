package erldist

import (
	"encoding/binary"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (r *reader) termination() megaco.TerminationID {
	f := r.record(recTermID)
	if f.at[0] != constant {
		r.truth() // whether it has a wildcard, which its text shows
	}
	if f.at[1] == constant {
		return megaco.TerminationID(f.constants[1])
	}
	text := r.memory.BeginText(1)
	for range r.list(copied) {
		// A short level is copied as one word, which needs no call.
		word := r.wordAt(r.pos)
		if n := lengthAfterTag(word); byte(word) == tagString && n <= 8 && cap(text)-len(text) > 8 {
			text = binary.LittleEndian.AppendUint64(text, r.wordAt(r.pos+textOverhead))[:len(text)+n]
			r.advance(textOverhead + n)
		} else {
			text = r.appendLevel(text)
		}
		text = append(text, '/')
	}
	r.end(copied)
	return megaco.TerminationID(r.memory.EndText(text[:max(len(text)-1, 0)]))
}

// appendLevel passes a string, and appends it to text with room for a slash after it.
func (r *reader) appendLevel(text []byte) []byte {
	level := r.borrow()
	if cap(text)-len(text) <= len(level) {
		text = r.memory.MoveText(text, len(level)+1)
	}
	return append(text, level...)
}

func (r *reader) terminationList() []megaco.TerminationID {
	n := r.list(copied)
	list := r.memory.Terminations(initialCapacity(n))[:0]
	for range n {
		*kit.Next(&r.memory, &list, 2) = r.termination()
	}
	r.end(copied)
	return list
}

func (r *reader) valueList(at slot) []megaco.Value {
	n := r.list(at)
	list := r.memory.Values(initialCapacity(n))[:0]
	for range n {
		*kit.Next(&r.memory, &list, 2) = r.value(r.borrow())
	}
	r.end(at)
	return list
}

// value returns a copy of s as a value. OTP keeps no quotes.
func (r *reader) value(s string) megaco.Value {
	if kit.NeedsQuotes(s) {
		return megaco.Value(r.memory.Join(`"`, s, `"`))
	}
	return megaco.Value(r.memory.KeepString(s))
}

// firstField returns the string that a record of the form f begins with.
func (r *reader) firstField(f *form) string {
	if f.at[0] == constant {
		return f.constants[0]
	}
	return r.string()
}

// parameter reads a PropertyParm, an EventParameter or a SigParameter.
func (r *reader) parameter(s *symbol, p *megaco.Parameter) {
	f := r.record(s)
	p.Name = r.memory.Lower(r.firstField(f))
	if f.at[1] == constant {
		p.Values = r.memory.Values(1)
		p.Values[0] = r.value(f.constants[1])
	} else {
		p.Values = r.valueList(f.at[1])
	}
	if r.present(f.at[2]) {
		p.Relation = r.relation()
	}
}

func (r *reader) relation() megaco.Relation {
	alt := r.choice()
	switch alt.name {
	case "relation":
		return kit.Comparisons[r.among(comparisonAtoms)]
	case "range":
		if r.truth() {
			return megaco.Range
		}
		return megaco.Equal
	case "sublist":
		if r.truth() {
			return megaco.AllOf
		}
		return megaco.OneOf
	}
	r.expected(alt.at, "relation, range or sublist")
	return ""
}

// parameters passes a list, which no form leaves out.
func (r *reader) parameters(s *symbol) (list []megaco.Parameter) {
	n := r.list(copied)
	if n > 0 {
		list = r.memory.Parameters(initialCapacity(n))[:0]
	}
	for range n {
		r.parameter(s, kit.Next(&r.memory, &list, 1))
	}
	r.end(copied)
	return list
}

func (r *reader) line(line *megaco.Line) {
	f := r.record(recPropertyParm)
	line.Type = r.firstField(f)
	if f.at[1] == constant {
		line.Value = f.constants[1]
	} else {
		at := r.pos
		if r.list(f.at[1]) != 1 {
			r.expected(at, "a list of one string, the line of SDP")
		}
		line.Value = r.string()
		r.end(f.at[1])
	}
	r.absent(f.at[2])
}

func (r *reader) timestamp(at slot) megaco.Timestamp {
	if !r.present(at) {
		return ""
	}
	r.record(recTimeNotation)
	date := r.octets(8, 8)
	time := r.octets(8, 8)
	return r.memory.Timestamp(date, time)
}
