package erldist

import (
	"fmt"
	"math"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A reader walks the terms of a message, of which each may be plain or numbered.
// It copies the strings that it keeps out of src. A method takes the slot of its
// term if some form can leave that term out.
type reader struct {
	src   string
	pos   int
	stage string // how src differs from the input, for errors

	inner *form // of the next record, if the last number stood for its name too
	saved int64 // how many bytes shorter the numbered forms have been than plain ones

	embedded, maxDepth int
	memory             kit.Memory
}

func (r *reader) expected(at int, what string) {
	kit.Abortf("byte %d%s: expected %s, found %s", at, r.stage, what, r.describe(at))
}

func (r *reader) describe(at int) string {
	if at >= len(r.src) {
		return "the end of the message"
	}
	if name, _ := r.atomAt(at); name != "" {
		return fmt.Sprintf("the atom %.40q", name)
	}
	if name, _ := r.atomAt(at + 2); name != "" && r.src[at] == tagTuple {
		return fmt.Sprintf("the tuple %.40q of %d fields", name, int(r.src[at+1])-1)
	}
	r.pos = at
	if f := r.numbered(); f != nil {
		return fmt.Sprintf("a numbered form of %q", f.symbol.name)
	}
	return fmt.Sprintf("a term with the tag %d", r.src[at])
}

func truncated() { kit.Abortf("the message ends within a term") }

// tag returns the tag of the next term, or 0 at the end.
func (r *reader) tag() byte {
	if uint(r.pos) < uint(len(r.src)) {
		return r.src[r.pos]
	}
	return 0
}

// atRecord reports whether a record is next. A tuple of a number alone is an atom.
func (r *reader) atRecord() bool {
	return r.pos+1 < len(r.src) && r.src[r.pos] == tagTuple && r.src[r.pos+1] > 1
}

// take passes n bytes.
func (r *reader) take(n int) string {
	if n > len(r.src)-r.pos {
		truncated()
	}
	r.pos += n
	return r.src[r.pos-n : r.pos]
}

// atomAt returns the plain atom at i and its end, or "" if there is none.
func (r *reader) atomAt(i int) (name string, end int) {
	src := r.src
	if i+3 > len(src) {
		return "", i
	}
	switch src[i] {
	case tagAtom, tagAtomUTF8:
		i, end = i+3, i+3+int(src[i+1])<<8+int(src[i+2])
	case tagSmallAtom, tagSmallAtomUTF8:
		i, end = i+2, i+2+int(src[i+1])
	default:
		return "", i
	}
	if end > len(src) {
		return "", i
	}
	return src[i:end], end
}

// numbered passes the start of a numbered form. If none is next, it returns nil.
func (r *reader) numbered() *form {
	rest := r.src[r.pos:]
	if len(rest) < 4 || rest[0] != tagTuple {
		return nil
	}
	number, length := uint32(rest[3]), 4
	if rest[2] != tagSmallInteger {
		if rest[2] != tagInteger || len(rest) < 7 {
			return nil
		}
		number, length = bigEndian(rest[3:7]), 7
	}
	if number < uint32(len(byNumber)) {
		for f := byNumber[number]; f != nil; f = f.next {
			if f.size == rest[1] {
				r.pos += length
				r.saved += f.saved
				r.inner = f.inner
				return f
			}
		}
	}
	r.unknownForm(number, int(rest[1])-1)
	return nil
}

func (r *reader) unknownForm(number uint32, fields int) {
	kit.Abortf("byte %d%s: megaco_compressed has no known form %d with %d fields; have the sender leave that option out",
		r.pos, r.stage, number, fields)
}

// present reports whether a field is there, and passes it if not.
func (r *reader) present(at slot) bool {
	return at != omitted && r.notNoValue(at)
}

func (r *reader) notNoValue(at slot) bool {
	if at&implied != 0 {
		return true
	}
	rest := r.src[r.pos:]
	switch {
	case len(rest) < len(numberedNoValue):
		return true
	case rest[:len(numberedNoValue)] == numberedNoValue:
		r.pos += len(numberedNoValue)
		r.saved += int64(len(plainNoValue) - len(numberedNoValue))
		return false
	case strings.HasPrefix(rest, plainNoValue):
		r.pos += len(plainNoValue)
		return false
	case rest[0] >= tagSmallAtom || rest[:3] == "h\x01b":
		return !r.passAtom(noValue) // in another of its encodings
	}
	return true
}

// atom passes an atom, and returns its name. If none is next, that is "".
func (r *reader) atom() string {
	if name, end := r.atomAt(r.pos); name != "" {
		r.pos = end
		return name
	}
	if f := r.numbered(); f != nil && f.fields == 0 {
		return f.symbol.name
	}
	return ""
}

// passAtom passes the atom of that name, if it is next.
func (r *reader) passAtom(name string) bool {
	pos, saved := r.pos, r.saved
	if r.atom() == name {
		return true
	}
	r.pos, r.saved, r.inner = pos, saved, nil
	return false
}

// record passes the start of a record with the fields of any version, and returns its form.
func (r *reader) record(s *symbol) *form {
	at := r.pos
	f := r.inner
	switch rest := r.src[at:]; {
	case f != nil:
		r.inner = nil
	case len(rest) < 3 || rest[0] != tagTuple:
	case rest[2] < tagAtom:
		f = r.numbered()
	case strings.HasPrefix(rest[2:], s.atom):
		r.pos += 2 + len(s.atom)
		f = s.plainOfSize(r.src[at+1])
	case r.passTupleName(s.name):
		f = s.plainOfSize(r.src[at+1])
	}
	if f == nil || f.symbol != s {
		r.expected(at, "the record "+s.name)
	}
	return f
}

// passTupleName passes the start of a tuple, and reports whether it has that name.
func (r *reader) passTupleName(name string) bool {
	found, end := r.atomAt(r.pos + 2)
	r.pos = end
	return found == name
}

// An alternative is the start of a CHOICE.
type alternative struct {
	at      int
	name    string // or "", if the term is no alternative
	content slot
}

// choice passes the start of an alternative.
func (r *reader) choice() alternative {
	at := r.pos
	f := r.inner
	r.inner = nil
	if f == nil {
		rest := r.src[at:]
		if len(rest) > 2 && rest[2] >= tagAtom && rest[0] == tagTuple && rest[1] == 2 {
			name, end := r.atomAt(at + 2)
			r.pos = end
			return alternative{at, name, copied}
		}
		f = r.numbered()
	}
	if f == nil || f.fields != 1 {
		return alternative{at: at}
	}
	return alternative{at, f.symbol.name, f.at[0]}
}

// list passes the start of a list and returns its length. After the items, end passes the rest.
func (r *reader) list(at slot) int {
	if at&implied != 0 {
		if at.isSole() {
			return 1
		}
		return 0
	}
	rest := r.src[r.pos:]
	if len(rest) > 0 && rest[0] == tagNil {
		return 0
	}
	if len(rest) == 0 || rest[0] != tagList {
		r.expected(r.pos, "a list")
	}
	// Each item takes a byte or more, so a length cannot claim memory without input.
	const header = 5
	if len(rest) < header || uint64(bigEndian(rest[1:header])) >= uint64(len(rest)-header) {
		truncated()
		return 0
	}
	r.pos += header
	return int(bigEndian(rest[1:header]))
}

func (r *reader) end(at slot) {
	if at&implied == 0 {
		r.passNil()
	}
}

func (r *reader) passNil() {
	if r.tag() != tagNil {
		r.expected(r.pos, "the end of a list")
		return
	}
	r.pos++
}

// room is the capacity for a list that claims n items, of which each may be large in memory.
func room(n int) int { return min(n, 16) }

func bigEndian(s string) uint32 {
	return uint32(s[3]) | uint32(s[2])<<8 | uint32(s[1])<<16 | uint32(s[0])<<24
}

func (r *reader) integer(limit uint32) uint32 {
	rest := r.src[r.pos:]
	switch {
	case len(rest) >= 2 && rest[0] == tagSmallInteger && uint32(rest[1]) <= limit:
		r.pos += 2
		return uint32(rest[1])
	case len(rest) >= 5 && rest[0] == tagInteger && bigEndian(rest[1:5]) <= min(limit, math.MaxInt32):
		r.pos += 5
		return bigEndian(rest[1:5])
	}
	return r.bigInteger(limit)
}

// bigInteger passes an integer of the encoding for those past 31 bits, or says what is wrong.
func (r *reader) bigInteger(limit uint32) uint32 {
	at, n := r.pos, int64(-1)
	switch r.tag() {
	case tagSmallInteger:
		r.take(2)
	case tagInteger:
		r.take(5)
	case tagBig:
		head := r.take(3)
		if length, sign := int(head[1]), head[2]; length <= 4 && sign == 0 {
			n = 0
			for i, digit := range []byte(r.take(length)) {
				n |= int64(digit) << (8 * i)
			}
		}
	}
	if n < 0 || n > int64(limit) {
		r.expected(at, fmt.Sprint("an integer from 0 to ", limit))
	}
	return uint32(n)
}

func (r *reader) uint16() uint16 { return uint16(r.integer(math.MaxUint16)) }
func (r *reader) uint32() uint32 { return r.integer(math.MaxUint32) }

func number[N ~uint8 | ~uint16 | ~uint32](r *reader, at slot, n *megaco.Opt[N]) {
	if r.present(at) {
		*n = megaco.Some(N(r.integer(uint32(^N(0)))))
	}
}

// string passes a string, and returns a copy.
func (r *reader) string() string {
	return r.memory.KeepString(r.borrow())
}

// borrow passes a string, which may be a slice of src.
func (r *reader) borrow() string {
	if rest := r.src[r.pos:]; len(rest) >= 3 && rest[0] == tagString {
		if end := 3 + (int(rest[1])<<8 | int(rest[2])); end <= len(rest) {
			r.pos += end
			return rest[3:end]
		}
	}
	return r.listAsString()
}

// listAsString passes a list of bytes, as an empty or very long string is, or says what is wrong.
func (r *reader) listAsString() string {
	switch r.tag() {
	case tagList, tagNil:
	case tagString:
		truncated()
	default:
		r.expected(r.pos, "a string")
	}
	characters := kit.Make[byte](&r.memory, r.list(copied))
	for i := range characters {
		characters[i] = byte(r.integer(math.MaxUint8))
	}
	r.end(copied)
	r.memory.Charge(len(characters))
	return string(characters)
}

func (r *reader) name() string { return r.memory.Lower(r.string()) }

// octets borrows a string of least to most bytes.
func (r *reader) octets(least, most int) string {
	at := r.pos
	s := r.borrow()
	if len(s) < least || len(s) > most {
		r.expected(at, fmt.Sprintf("a string of %d to %d bytes", least, most))
	}
	return s
}

// among passes one of atoms, and returns its index.
func (r *reader) among(atoms []*symbol) int {
	at := r.pos
	return r.indexOf(at, atoms, r.atom())
}

func (r *reader) indexOf(at int, among []*symbol, name string) int {
	for i, s := range among {
		if s.name == name {
			return i
		}
	}
	r.expectedOneOf(at, among)
	return 0
}

func (r *reader) expectedOneOf(at int, among []*symbol) {
	names := make([]string, len(among))
	for i, s := range among {
		names[i] = s.name
	}
	r.expected(at, "one of "+strings.Join(names, ", "))
}

func (r *reader) null(at slot) bool {
	return at != omitted && r.nullOrNoValue(at)
}

func (r *reader) nullOrNoValue(at slot) bool {
	return at == isNull || r.notNoValue(at) && r.among(nullAtoms) == 0
}

func (r *reader) truth() bool {
	if strings.HasPrefix(r.src[r.pos:], plainFalse) {
		r.pos += len(plainFalse)
		return false
	}
	return r.among(booleanAtoms) == 1
}

func (r *reader) boolean(at slot) megaco.Opt[bool] {
	if !r.present(at) {
		return megaco.Opt[bool]{}
	}
	return megaco.Some(r.truth())
}

func item[T ~string](r *reader, at slot, atoms []*symbol, all []T) T {
	if !r.present(at) {
		return ""
	}
	return all[r.among(atoms)]
}

func itemOrExtension[T ~string](r *reader, atoms []*symbol, all []T) T {
	if !r.atRecord() {
		return all[r.among(atoms)]
	}
	r.record(altExtension)
	return T(r.string())
}

func items[T ~string](r *reader, at slot, atoms []*symbol, all []T) (set []T) {
	if !r.present(at) {
		return nil
	}
	n := r.list(at)
	for range n {
		*kit.Next(&r.memory, &set, room(n)) = all[r.among(atoms)]
	}
	r.end(at)
	return set
}

// absent passes a field that OTP never fills.
func (r *reader) absent(at slot) {
	if r.present(at) {
		r.expected(r.pos, noValue)
	}
}
