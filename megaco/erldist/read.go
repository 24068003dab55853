package erldist

import (
	"encoding/binary"
	"errors"
	"fmt"
	mathbits "math/bits"
	"strings"
	"unsafe"

	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A reader walks the terms of a message, of which each may be plain or numbered.
// It copies the strings that it keeps out of src. A method takes the slot of its
// term if some form can leave that term out.
type reader struct {
	src   string
	pos   int
	stage string // how src differs from the input, for errors

	wholeWords uint // the offsets below this have eight bytes of src from them on
	lastWordAt int  // where the last eight bytes of src begin
	lastWord   uint64

	inner *form // of the next record, if the last number stood for its name too
	saved int64 // how many bytes shorter the numbered forms have been than plain ones

	maxSize            int
	embedded, maxDepth int
	memory             kit.Memory
}

// start puts r at the term of a message, after its version byte.
func (r *reader) start(message string) {
	r.src = message
	r.pos = 1
	r.lastWordAt = len(message) - 8
	if r.lastWordAt >= 0 {
		r.wholeWords = uint(r.lastWordAt)
		r.lastWord = kit.Word(message[r.lastWordAt:])
	} else {
		r.lastWord = kit.Word(strings.Repeat(" ", -r.lastWordAt) + message)
	}
}

// wordAt returns the eight bytes at i, with the first in the lowest place, and
// zeros for those past the end. That gives the start of any term for one bounds
// check: below wholeWords, the eight bytes are within src, so the load is safe.
func (r *reader) wordAt(i int) uint64 {
	if uint(i) < r.wholeWords {
		return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(r.src)), i))[:])
	}
	return r.lastWord >> (8 * uint(i-r.lastWordAt))
}

// advance passes n bytes.
func (r *reader) advance(n int) {
	r.pos += n
	if r.pos > len(r.src) {
		panic(kit.AbortValue(errTruncated))
	}
}

// uint32At returns the big-endian number that begins so many bytes into word.
func uint32At(word uint64, offset int) uint32 {
	return mathbits.ReverseBytes32(uint32(word >> (8 * offset)))
}

// lengthAfterTag returns the big-endian length in the second and third bytes of word.
func lengthAfterTag(word uint64) int { return int(mathbits.ReverseBytes16(uint16(word >> 8))) }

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
	if f := r.numbered(r.wordAt(r.pos)); f != nil {
		return fmt.Sprintf("a numbered form of %q", f.symbol.name)
	}
	return fmt.Sprintf("a term with the tag %d", r.src[at])
}

var errTruncated = errors.New("the message ends within a term")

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
	r.advance(n)
	return r.src[r.pos-n : r.pos]
}

// atomAt returns the plain atom at i and its end, or "" if there is none.
func (r *reader) atomAt(i int) (name string, end int) {
	word := r.wordAt(i)
	start := i + 3
	switch byte(word) {
	case tagAtom, tagAtomUTF8:
		end = start + lengthAfterTag(word)
	case tagSmallAtom, tagSmallAtomUTF8:
		start = i + 2
		end = start + int(byte(word>>8))
	default:
		return "", i
	}
	if end > len(r.src) {
		return "", i
	}
	return r.src[start:end], end
}

// numbered passes the start of a numbered form, which is in word. If none is next, it returns nil.
func (r *reader) numbered(word uint64) *form {
	const tags = 0xff00ff // of the tuple, and of its first element
	var number uint32
	var length int
	switch word & tags {
	case tagTuple | tagSmallInteger<<16:
		number, length = uint32(byte(word>>24)), 4
	case tagTuple | tagInteger<<16:
		number, length = uint32At(word, 3), 7
	default:
		return nil
	}
	r.checkSize()
	r.advance(length)
	size := byte(word >> 8)
	if number < uint32(len(byNumber)) {
		for f := byNumber[number]; f != nil; f = f.next {
			if f.size == size {
				r.saved += f.saved
				if f.inner != nil {
					r.inner = f.inner
				}
				return f
			}
		}
	}
	r.unknownForm(r.pos-length, number, int(size)-1)
	return nil
}

// checkSize refuses the message if what has been read is too large as a plain term.
func (r *reader) checkSize() {
	if int64(r.pos)+r.saved > int64(r.maxSize) {
		r.tooLarge()
	}
}

//go:noinline
func (r *reader) tooLarge() { kit.Abort(kit.TooLarge(r.maxSize)) }

func (r *reader) unknownForm(at int, number uint32, fields int) {
	kit.Abortf("byte %d%s: megaco_compressed has no known form %d with %d fields; have the sender leave that option out",
		at, r.stage, number, fields)
}

// present reports whether a field is there, and passes it if not.
func (r *reader) present(at slot) bool {
	return at != omitted && r.hasValue(at)
}

// hasValue is the rest of present, which can then be inlined.
func (r *reader) hasValue(at slot) bool {
	if at&implied != 0 {
		return true
	}
	word := r.wordAt(r.pos)
	switch {
	case uint32(word) == numberedNoValueWord:
		r.pos += len(numberedNoValue)
		r.saved += int64(len(plainNoValue) - len(numberedNoValue))
		return false
	case word == kit.Word(plainNoValue) && r.wordAt(r.pos+7) == kit.Word(plainNoValue[7:]):
		r.pos += len(plainNoValue)
		return false
	case byte(word) >= tagSmallAtom || word&0xffffff == tagTuple|1<<8|tagInteger<<16:
		return !r.passAtom(noValue) // it may be in another of its encodings
	}
	return true
}

// atom passes an atom, and returns its name. If none is next, that is "".
func (r *reader) atom() string {
	if name, end := r.atomAt(r.pos); name != "" {
		r.pos = end
		return name
	}
	if f := r.numbered(r.wordAt(r.pos)); f != nil && f.fields == 0 {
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
	word := r.wordAt(at)
	f := r.inner
	switch {
	case f != nil:
		r.inner = nil
	case byte(word>>16) < tagAtom: // the tag of a number is less than that of any atom
		f = r.numbered(word)
	case word&^tupleSize == s.headWords[0] && r.wordAt(at+s.middleAt) == s.headWords[1] && r.wordAt(at+s.headLength-8) == s.headWords[2]:
		r.pos += s.headLength
		f = s.plainOfSize(byte(word >> 8))
	case byte(word) == tagTuple && r.passName(s.name):
		f = s.plainOfSize(byte(word >> 8))
	}
	if f == nil || f.symbol != s {
		r.expectedRecord(at, s)
	}
	return f
}

// tupleSize masks the size in the word that begins a tuple.
const tupleSize = 0xff << 8

//go:noinline
func (r *reader) expectedRecord(at int, s *symbol) { r.expected(at, "the record "+s.name) }

// passName passes the start of a tuple, and reports whether it has that name, in any encoding.
func (r *reader) passName(name string) bool {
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
	word := r.wordAt(at)
	switch {
	case f != nil:
		r.inner = nil
	case byte(word>>16) < tagAtom:
		f = r.numbered(word)
	case uint16(word) == tagTuple|2<<8:
		name, end := r.atomAt(at + 2)
		r.pos = end
		return alternative{at, name, copied}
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
	word := r.wordAt(r.pos)
	if byte(word) == tagNil {
		return 0
	}
	if byte(word) != tagList {
		r.expected(r.pos, "a list")
		return 0
	}
	// Each item takes a byte or more, so a length cannot claim memory without input.
	r.pos += 5
	n := uint32At(word, 1)
	if int64(n) >= int64(len(r.src)-r.pos) {
		panic(kit.AbortValue(errTruncated))
	}
	return int(n)
}

// optionalList is list for a field that may be absent. It also returns the slot to give to end.
func (r *reader) optionalList(at slot) (n int, end slot) {
	if !r.present(at) {
		return 0, omitted
	}
	return r.list(at), at
}

func (r *reader) end(at slot) {
	if at&implied == 0 {
		r.passNil()
	}
}

// passNil is the rest of end, which can then be inlined.
func (r *reader) passNil() {
	if r.tag() != tagNil {
		r.expected(r.pos, "the end of a list")
		return
	}
	r.pos++
}

// initialCapacity is that for a list that claims n items, of which each may be large in memory.
func initialCapacity(n int) int { return min(n, 16) }
