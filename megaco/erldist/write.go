package erldist

import (
	"math"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A writer encodes one message. Its methods take the slot that their term goes into. The slot says
// whether the term must be plain, may be numbered, or is left out.
type writer struct {
	b        []byte
	version  int // the message's version minus 1, to index the arrays of a symbol
	embedded int // how many events enclose this place
}

// record writes the head of a record, an alternative or an atom, and returns the form that it chose.
// That is the first numbered form that fits the shape, if the slot allows one, and otherwise the plain
// form. The caller then writes each field into its slot of the form.
func (w *writer) record(at slot, s *symbol, facts shape) *form {
	f := s.plain[w.version]
	if at == rewritten {
		for _, numbered := range s.numbered[w.version] {
			if numbered.fits(facts) {
				f = numbered
				break
			}
		}
	}
	w.b = append(w.b, f.head...)
	return f
}

// choice writes the head of an alternative, and returns the slot of its content.
func (w *writer) choice(at slot, alt *symbol) slot { return w.record(at, alt, 0).field[0] }

// atom writes an atom. Common atoms have numbered forms.
func (w *writer) atom(at slot, s *symbol) { w.record(at, s, 0) }

// combinedRecords tries to write one number for the heads of both outer and inner, the record in its last field.
// It returns the form of inner. If no rule fits, it writes nothing and returns nil.
func (w *writer) combinedRecords(at slot, outer, inner *symbol, facts shape) *form {
	if at != rewritten {
		return nil
	}
	for _, f := range outer.outer[w.version] {
		if f.inner.fits(facts) && f.inner.symbol == inner {
			w.b = append(w.b, f.head...)
			return f.inner
		}
	}
	return nil
}

// recordIn writes the head of the alternative alt, and of the record s inside it. It returns the form
// of s. If alt is nil, it is the same as record.
func (w *writer) recordIn(at slot, alt, s *symbol, facts shape) *form {
	if alt != nil {
		if f := w.combinedRecords(at, alt, s, facts); f != nil {
			return f
		}
		at = w.choice(at, alt)
	}
	return w.record(at, s, facts)
}

// namedRecord is like record, for a record that has forms that imply its first two fields. name and value
// are the text of those fields. The caller writes them only if their slots are not constant.
func (w *writer) namedRecord(at slot, s *symbol, facts shape, name, value string) *form {
	if at != rewritten || s.named == nil || name == "" {
		return w.record(at, s, facts)
	}
	for _, f := range s.named[initialOf(name)] {
		if f.fits(facts) && f.name() == name && (f.field[1] != constant || f.constants[1] == value) {
			w.b = append(w.b, f.head...)
			return f
		}
	}
	return w.record(at, s, facts)
}

// requireVersion aborts if used is true and the message is older than version. OTP's records for the older
// version have no field for the feature, which what names.
func (w *writer) requireVersion(version int, used bool, what string) {
	if actual := w.version + 1; used && actual < version {
		kit.Abortf("a message of version %d cannot have %s; raise its version to %d", actual, what, version)
	}
}

// present begins an optional field, and returns isPresent. If that is false, it writes asn1_NOVALUE,
// unless the slot implies that. Otherwise the caller writes the value.
func (w *writer) present(at slot, isPresent bool) bool {
	switch {
	case isPresent, at == omitted:
		// There is nothing to write here.
	case at == rewritten:
		w.b = append(w.b, numberedNoValue...)
	default:
		w.b = append(w.b, plainNoValue...)
	}
	return isPresent
}

// integer writes n in the shortest encoding, as Erlang does.
func (w *writer) integer(n uint32) {
	switch {
	case n <= math.MaxUint8:
		w.b = append(w.b, tagSmallInteger, byte(n))
	case n <= math.MaxInt32:
		w.b = append(w.b, tagInteger, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
	default:
		// Four digits in base 256, a plus sign, and the digits from the least significant.
		w.b = append(w.b, tagBig, 4, 0, byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
	}
}

// string writes s as Erlang encodes a list of bytes.
func (w *writer) string(s string) {
	if len(s) == 0 || len(s) > math.MaxUint16 {
		w.stringAsList(s)
		return
	}
	w.b = append(w.b, tagString, byte(len(s)>>8), byte(len(s)))
	w.b = append(w.b, s...)
}

// stringAsList writes s as a list of integers, as Erlang does for a string that is empty or too long for tagString.
func (w *writer) stringAsList(s string) {
	w.list(copied, len(s))
	for i := range len(s) {
		w.b = append(w.b, tagSmallInteger, s[i])
	}
	w.endList(copied)
}

// word writes an identifier in lower case, as OTP holds it.
func (w *writer) word(s string) { w.string(kit.Lower(s)) }

// list writes the head of a list of n items. The caller writes the items, and then calls endList with the
// same slot. An empty list has no head.
func (w *writer) list(at slot, n int) {
	if at&implied == 0 && n > 0 {
		w.b = append(w.b, tagList, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
	}
}

// endList writes the end of a list, unless the slot implies the list.
func (w *writer) endList(at slot) {
	if at&implied == 0 {
		w.b = append(w.b, tagNil)
	}
}

// null writes an optional NULL, which is how the ASN.1 spells a flag.
func (w *writer) null(at slot, isPresent bool) {
	if w.present(at, isPresent) && at != isNull {
		w.atom(at, atomNull)
	}
}

// bool writes a boolean.
func (w *writer) bool(b bool) {
	if b {
		w.b = append(w.b, plainTrue...)
	} else {
		w.b = append(w.b, plainFalse...)
	}
}

// optionalBool writes an optional boolean.
func (w *writer) optionalBool(at slot, b megaco.Opt[bool]) {
	if w.present(at, b.OK) {
		w.bool(b.V)
	}
}

// trueOrAbsent writes an optional boolean that is true, or absent in place of false.
func (w *writer) trueOrAbsent(at slot, b bool) { w.optionalBool(at, megaco.Opt[bool]{V: b, OK: b}) }

// writeOptional writes an optional integer.
func writeOptional[N ~uint8 | ~uint16 | ~uint32](w *writer, at slot, n megaco.Opt[N]) {
	if w.present(at, n.OK) {
		w.integer(uint32(n.V))
	}
}

// writeEnum writes the atom for v, which has the same index in atoms as v has in all. If v is empty, the
// field is absent.
func writeEnum[T ~string](w *writer, at slot, atoms []*symbol, all []T, v T) {
	if w.present(at, v != "") {
		w.atom(at, atoms[kit.Index(all, v)])
	}
}

// writeEnumOrExtension writes a value of the enumeration all, or an extension such as X-Foo.
func writeEnumOrExtension[T ~string](w *writer, at slot, atoms []*symbol, all []T, v T) {
	if kit.IsExtension(string(v)) {
		w.choice(at, altExtension)
		w.word(string(v))
	} else {
		w.atom(at, atoms[kit.Index(all, v)])
	}
}

// writeBits writes an optional BIT STRING, which is a list of the names of the bits that are set.
func writeBits[T ~string](w *writer, at slot, atoms []*symbol, all, set []T) {
	if !w.present(at, len(set) > 0) {
		return
	}
	w.list(at, len(set))
	for _, v := range set {
		w.atom(at.items(), atoms[kit.Index(all, v)])
	}
	w.endList(at)
}

// abortNoRecord aborts because the message has something that OTP's records have no field for.
func abortNoRecord(what string) {
	kit.Abortf("%s has no place in the records of Erlang/OTP; use another encoding", what)
}

// nonStandard writes the field for non-standard data, which must be absent.
func (w *writer) nonStandard(at slot, n *megaco.NonStandard) {
	if w.present(at, n != nil) {
		abortNoRecord("non-standard data")
	}
}
