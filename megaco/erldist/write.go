package erldist

import (
	"math"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A writer appends terms. Its methods take the slot that the term goes into,
// which tells whether it is to be plain, numbered or left out.
type writer struct {
	b        []byte
	version  int // less 1, as an index
	embedded int // how many events enclose this place
}

// record begins a record, an alternative or an atom, in the first form that fits its shape.
func (w *writer) record(at slot, s *symbol, is shape) *form {
	f := s.plain[w.version]
	if at == rewritten {
		for _, numbered := range s.numbered[w.version] {
			if numbered.fits(is) {
				f = numbered
				break
			}
		}
	}
	w.b = append(w.b, f.head...)
	return f
}

// choice begins an alternative, and returns the slot of its content.
func (w *writer) choice(at slot, alt *symbol) slot { return w.record(at, alt, 0).at[0] }

func (w *writer) atom(at slot, s *symbol) { w.record(at, s, 0) }

// both begins outer and the record in its last field with one number, and
// returns the form of that record. If no form fits, it returns nil.
func (w *writer) both(at slot, outer, inner *symbol, is shape) *form {
	if at != rewritten {
		return nil
	}
	for _, f := range outer.outer[w.version] {
		if f.inner.fits(is) && f.inner.symbol == inner {
			w.b = append(w.b, f.head...)
			return f.inner
		}
	}
	return nil
}

// recordIn begins a record as the content of an alternative, or alone if alt is nil.
func (w *writer) recordIn(at slot, alt, s *symbol, is shape) *form {
	if alt != nil {
		if f := w.both(at, alt, s, is); f != nil {
			return f
		}
		at = w.choice(at, alt)
	}
	return w.record(at, s, is)
}

// named begins a record whose first two fields have this text, which its form may imply.
func (w *writer) named(at slot, s *symbol, is shape, name, value string) *form {
	if at != rewritten || s.named == nil || name == "" {
		return w.record(at, s, is)
	}
	for _, f := range s.named[initialOf(name)] {
		if f.fits(is) && f.name() == name && (f.at[1] != constant || f.constants[1] == value) {
			w.b = append(w.b, f.head...)
			return f
		}
	}
	return w.record(at, s, is)
}

// since aborts if the message uses what came with a later version than its own.
func (w *writer) since(version int, used bool, what string) {
	if used {
		w.checkVersion(version, what)
	}
}

func (w *writer) checkVersion(least int, what string) {
	if version := w.version + 1; version < least {
		kit.Abortf("a message of version %d cannot have %s; raise its version to %d", version, what, least)
	}
}

// present writes that a field is absent, unless it is there.
func (w *writer) present(at slot, there bool) bool {
	switch {
	case there, at == omitted:
	case at == rewritten:
		w.b = append(w.b, numberedNoValue...)
	default:
		w.b = append(w.b, plainNoValue...)
	}
	return there
}

func (w *writer) integer(n uint32) {
	switch {
	case n <= math.MaxUint8:
		w.b = append(w.b, tagSmallInteger, byte(n))
	case n <= math.MaxInt32:
		w.b = append(w.b, tagInteger, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
	default:
		w.b = append(w.b, tagBig, 4, 0, byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
	}
}

func (w *writer) string(s string) {
	if len(s) == 0 || len(s) > math.MaxUint16 {
		w.stringAsList(s)
		return
	}
	w.b = append(w.b, tagString, byte(len(s)>>8), byte(len(s)))
	w.b = append(w.b, s...)
}

func (w *writer) stringAsList(s string) {
	w.list(copied, len(s))
	for i := range len(s) {
		w.b = append(w.b, tagSmallInteger, s[i])
	}
	w.end(copied)
}

// word writes an identifier, which OTP has in lower case.
func (w *writer) word(s string) { w.string(kit.Lower(s)) }

// list begins one of n items, which end ends.
func (w *writer) list(at slot, n int) {
	if at&implied == 0 && n > 0 {
		w.b = append(w.b, tagList, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
	}
}

func (w *writer) end(at slot) {
	if at&implied == 0 {
		w.b = append(w.b, tagNil)
	}
}

func (w *writer) null(at slot, there bool) {
	if w.present(at, there) && at != isNull {
		w.atom(at, atomNull)
	}
}

func (w *writer) truth(b bool) {
	if b {
		w.b = append(w.b, plainTrue...)
	} else {
		w.b = append(w.b, plainFalse...)
	}
}

func (w *writer) boolean(at slot, b megaco.Opt[bool]) {
	if w.present(at, b.OK) {
		w.truth(b.V)
	}
}

func (w *writer) onlyTrue(at slot, b bool) { w.boolean(at, megaco.Opt[bool]{V: b, OK: b}) }

func optional[N ~uint8 | ~uint16 | ~uint32](w *writer, at slot, n megaco.Opt[N]) {
	if w.present(at, n.OK) {
		w.integer(uint32(n.V))
	}
}

func enum[T ~string](w *writer, at slot, atoms []*symbol, all []T, v T) {
	if w.present(at, v != "") {
		w.atom(at, atoms[kit.Index(all, v)])
	}
}

func enumOrExtension[T ~string](w *writer, at slot, atoms []*symbol, all []T, v T) {
	if kit.IsExtension(string(v)) {
		w.choice(at, altExtension)
		w.word(string(v))
	} else {
		w.atom(at, atoms[kit.Index(all, v)])
	}
}

// bits writes a BIT STRING, which is the list of its names.
func bits[T ~string](w *writer, at slot, atoms []*symbol, all, set []T) {
	if !w.present(at, len(set) > 0) {
		return
	}
	w.list(at, len(set))
	for _, v := range set {
		w.atom(at.items(), atoms[kit.Index(all, v)])
	}
	w.end(at)
}

func noTerm(what string) {
	kit.Abortf("%s has no place in the records of Erlang/OTP; use another encoding", what)
}

func (w *writer) nonStandard(at slot, n *megaco.NonStandard) {
	if w.present(at, n != nil) {
		noTerm("non-standard data")
	}
}
