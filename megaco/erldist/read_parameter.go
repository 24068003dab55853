package erldist

import (
	"encoding/binary"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// termination reads a megaco_term_id. That record has a flag for wildcards, and a list of the levels
// of the name. The result has the levels joined by slashes.
func (r *reader) termination() megaco.TerminationID {
	f := r.record(recTermID)
	if f.field[0] != constant {
		r.bool() // the flag for a wildcard, which is not needed because the text shows it
	}
	if f.field[1] == constant {
		return megaco.TerminationID(f.constants[1])
	}

	text := r.memory.BeginText(1)
	levels := r.list(copied)
	for range levels {
		word := r.wordAt(r.pos)
		n := lengthAfterTag(word)
		if byte(word) == tagString && n <= wordSize && cap(text)-len(text) > wordSize {
			// Copy a whole word and keep n bytes of it, which avoids a call of memmove.
			text = binary.LittleEndian.AppendUint64(text, r.wordAt(r.pos+textOverhead))[:len(text)+n]
			r.advance(textOverhead + n)
		} else {
			text = r.appendLevel(text)
		}
		text = append(text, '/')
	}
	r.endList(copied)

	text = text[:max(len(text)-1, 0)] // drop the last slash
	return megaco.TerminationID(r.memory.EndText(text))
}

// appendLevel reads a string and appends it to text, which is from BeginText. It leaves capacity for a slash.
func (r *reader) appendLevel(text []byte) []byte {
	level := r.borrowString()
	if cap(text)-len(text) <= len(level) {
		text = r.memory.MoveText(text, len(level)+1)
	}
	return append(text, level...)
}

// terminationList reads a list of termination IDs. It takes no slot, because no form leaves such a list out.
func (r *reader) terminationList() []megaco.TerminationID {
	n := r.list(copied)
	list := r.memory.Terminations(initialCapacity(n))[:0]
	for range n {
		*kit.Extend(&r.memory, &list, 2) = r.termination()
	}
	r.endList(copied)
	return list
}

// valueList reads a list of strings as values.
func (r *reader) valueList(at slot) []megaco.Value {
	n := r.list(at)
	list := r.memory.Values(initialCapacity(n))[:0]
	for range n {
		*kit.Extend(&r.memory, &list, 2) = r.value(r.borrowString())
	}
	r.endList(at)
	return list
}

// value returns a copy of s as a value. OTP keeps no quotes, so it adds them if s needs them.
func (r *reader) value(s string) megaco.Value {
	if kit.NeedsQuotes(s) {
		return megaco.Value(r.memory.Join(`"`, s, `"`))
	}
	return megaco.Value(r.memory.CopyString(s))
}

// firstField reads the string that is the first field of a record, or takes it from the form f.
func (r *reader) firstField(f *form) string {
	if f.field[0] == constant {
		return f.constants[0]
	}
	return r.string()
}

// parameter reads the record s, which is a PropertyParm, an EventParameter or a SigParameter.
func (r *reader) parameter(s *symbol, p *megaco.Parameter) {
	f := r.record(s)
	p.Name = r.memory.Lower(r.firstField(f))
	if f.field[1] == constant {
		p.Values = r.memory.Values(1)
		p.Values[0] = r.value(f.constants[1])
	} else {
		p.Values = r.valueList(f.field[1])
	}
	if r.present(f.field[2]) {
		p.Relation = r.relation()
	}
}

// relation reads the extraInfo of a parameter, which says how the parameter relates to its values.
func (r *reader) relation() megaco.Relation {
	alt := r.choice()
	switch alt.name {
	case "relation":
		return kit.Comparisons[r.oneOfAtoms(comparisonAtoms)]
	case "range":
		if r.bool() {
			return megaco.Range
		}
		return megaco.Equal
	case "sublist":
		if r.bool() {
			return megaco.AllOf
		}
		return megaco.OneOf
	}
	r.expected(alt.offset, "relation, range or sublist")
	return ""
}

// parameters reads a list of the record s. It takes no slot, because no form leaves such a list out.
func (r *reader) parameters(s *symbol) (list []megaco.Parameter) {
	n := r.list(copied)
	if n > 0 {
		list = r.memory.Parameters(initialCapacity(n))[:0]
	}
	for range n {
		r.parameter(s, kit.Extend(&r.memory, &list, 1))
	}
	r.endList(copied)
	return list
}

// line reads a line of SDP, which is a PropertyParm with one value.
func (r *reader) line(line *megaco.Line) {
	f := r.record(recPropertyParm)
	line.Type = r.firstField(f)
	if f.field[1] == constant {
		line.Value = f.constants[1]
	} else {
		offset := r.pos
		n := r.list(f.field[1])
		if n != 1 {
			r.expected(offset, "a list of one string, the line of SDP")
		}
		line.Value = r.string()
		r.endList(f.field[1])
	}
	r.expectAbsent(f.field[2]) // the relation
}

// timestamp reads an optional TimeNotation.
func (r *reader) timestamp(at slot) megaco.Timestamp {
	if !r.present(at) {
		return ""
	}
	r.record(recTimeNotation)
	date := r.octets(8, 8)
	time := r.octets(8, 8)
	return r.memory.Timestamp(date, time)
}
