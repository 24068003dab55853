package erldist

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A writer appends terms. A record mirrors a SEQUENCE of the ASN.1 of its
// message's version: a tuple of its name and every field, absent ones too.
type writer struct {
	b        []byte
	version  int
	embedded int // how many events enclose this place
}

func (w *writer) record(name string, fields int) {
	w.b = append(append(w.b, tagTuple, byte(fields+1), tagAtom, 0, byte(len(name))), name...)
}

// grown begins a record that has gained fields over the versions.
func (w *writer) grown(name string, v1, v2, v3 int) {
	w.record(name, [...]int{v1, v2, v3}[w.version-1])
}

// choice begins an alternative of a CHOICE.
func (w *writer) choice(name string) { w.record(name, 1) }

// since reports whether the records of this version have the fields that came
// with a version. If not, the message may not use them.
func (w *writer) since(version int, used bool, what string) bool {
	if w.version < version && used {
		kit.Abortf("a message of version %d cannot have %s; raise its version to %d", w.version, what, version)
	}
	return w.version >= version
}

// present writes that a field is absent, unless it is there.
func (w *writer) present(there bool) bool {
	if !there {
		w.b = append(w.b, encodedNoValue...)
	}
	return there
}

func (w *writer) atom(name string) { w.b = appendAtom(w.b, name) }
func (w *writer) integer(n uint32) { w.b = appendInteger(w.b, n) }
func (w *writer) string(s string)  { w.b = appendString(w.b, s) }

// list begins one of n items, which end ends.
func (w *writer) list(n int) { w.b = appendListHeader(w.b, n) }
func (w *writer) end()       { w.b = append(w.b, tagNil) }

// word writes an identifier, which OTP has in lower case.
func (w *writer) word(s string) { w.string(kit.Lower(s)) }

func (w *writer) null(there bool) {
	if w.present(there) {
		w.atom(null)
	}
}

func (w *writer) boolean(b megaco.Opt[bool]) {
	switch {
	case !w.present(b.OK):
	case b.V:
		w.atom("true")
	default:
		w.atom("false")
	}
}

func (w *writer) onlyTrue(b bool) { w.boolean(megaco.Opt[bool]{V: b, OK: b}) }

func optional[N ~uint8 | ~uint16 | ~uint32](w *writer, n megaco.Opt[N]) {
	if w.present(n.OK) {
		w.integer(uint32(n.V))
	}
}

func enum[T ~string](w *writer, atoms []string, all []T, v T) {
	if w.present(v != "") {
		w.atom(atoms[kit.Index(all, v)])
	}
}

func enumOrExtension[T ~string](w *writer, atoms []string, all []T, v T) {
	if kit.IsExtension(string(v)) {
		w.choice("extension_parameter")
		w.word(string(v))
	} else {
		w.atom(atoms[kit.Index(all, v)])
	}
}

// bits writes a BIT STRING, which is the list of its names.
func bits[T ~string](w *writer, atoms []string, all, set []T) {
	if w.present(len(set) > 0) {
		w.list(len(set))
		for _, v := range set {
			w.atom(atoms[kit.Index(all, v)])
		}
		w.end()
	}
}

func (w *writer) termination(id megaco.TerminationID) {
	w.record("megaco_term_id", 2)
	w.boolean(megaco.Some(id.HasWildcard()))
	rest := kit.Lower(string(id))
	count := len(w.b) + 1
	w.list(1)
	for levels := uint32(1); ; levels++ {
		slash := strings.IndexByte(rest, '/')
		if slash < 0 {
			w.string(rest)
			binary.BigEndian.PutUint32(w.b[count:], levels)
			break
		}
		w.string(rest[:slash])
		rest = rest[slash+1:]
	}
	w.end()
}

func (w *writer) terminations(list []megaco.TerminationID) {
	w.list(len(list))
	for _, id := range list {
		w.termination(id)
	}
	w.end()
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
	w.list(len(list))
	for _, id := range list {
		w.integer(uint32(id))
	}
	w.end()
}

func (w *writer) values(list []megaco.Value) {
	w.list(len(list))
	for _, v := range list {
		if s := string(v); v.Quoted() || !kit.NeedsQuotes(s) || !kit.IsWord(s) {
			w.string(v.Text())
		} else {
			w.word(s)
		}
	}
	w.end()
}

// parameter writes a PropertyParm, an EventParameter or a SigParameter.
func (w *writer) parameter(record string, p *megaco.Parameter) {
	w.record(record, 3)
	w.word(p.Name)
	w.values(p.Values)
	switch p.Relation {
	case megaco.Equal:
		w.present(false)
	case megaco.Range:
		w.choice("range")
		w.onlyTrue(true)
	case megaco.AllOf, megaco.OneOf:
		w.choice("sublist")
		w.boolean(megaco.Some(p.Relation == megaco.AllOf))
	default:
		w.choice("relation")
		enum(w, comparisonAtoms, kit.Comparisons, p.Relation)
	}
}

func (w *writer) parameters(record string, list []megaco.Parameter) {
	w.list(len(list))
	for i := range list {
		w.parameter(record, &list[i])
	}
	w.end()
}

func (w *writer) timestamp(t megaco.Timestamp) {
	if w.present(t != "") {
		date, time := kit.SplitTimestamp(t)
		w.record("TimeNotation", 2)
		w.string(date)
		w.string(time)
	}
}

func noTerm(what string) {
	kit.Abortf("%s has no place in the records of Erlang/OTP; use another encoding", what)
}

func (w *writer) nonStandard(n *megaco.NonStandard) {
	if w.present(n != nil) {
		noTerm("non-standard data")
	}
}
