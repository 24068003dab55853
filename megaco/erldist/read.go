package erldist

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A reader decodes one message, in which each term may be plain or numbered. It copies the strings
// that it keeps out of src.
//
// Each method consumes one term, unless its comment says otherwise. It takes the slot of that term
// if some form can leave the term out.
type reader struct {
	src        string
	pos        int
	offsetNote string // added to the offset in an error, if src is not the caller's input

	// These let wordAt read near the end of src.
	wholeWords uint   // at any offset below this, src has at least eight more bytes
	lastWordAt int    // where the last eight bytes of src begin; negative if src is shorter
	lastWord   uint64 // those bytes

	// One number can stand for an alternative or a record together with the record inside it.
	// inner is then the form of that inner record, until record or choice takes it.
	inner *form
	saved int64 // how many bytes longer the terms read so far would be as plain terms

	maxSize  int
	embedded int // how many events enclose this place
	maxDepth int
	memory   kit.Memory
}

// wordSize is the number of bytes that wordAt returns.
const wordSize = 8

// start sets the input, and positions r after its version byte.
func (r *reader) start(message string) {
	r.src = message
	r.pos = 1
	r.lastWordAt = len(message) - wordSize
	if r.lastWordAt >= 0 {
		r.wholeWords = uint(r.lastWordAt)
		r.lastWord = kit.Load64(message[r.lastWordAt:])
	} else {
		// Pad at the front. wordAt shifts the padding out.
		r.lastWord = kit.Load64(strings.Repeat(" ", -r.lastWordAt) + message)
	}
}

// wordAt returns the eight bytes at offset i as a little-endian number, with zeros for bytes past the
// end. One word holds the tag and the length or the number of any term, so one bounds check is enough
// to decode a header.
//
// The unsafe load is sound because, below wholeWords, all eight bytes are within src.
func (r *reader) wordAt(i int) uint64 {
	if uint(i) < r.wholeWords {
		return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(r.src)), i))[:])
	}
	return r.lastWord >> (8 * uint(i-r.lastWordAt))
}

// advance consumes n bytes, and aborts if src has fewer.
func (r *reader) advance(n int) {
	r.pos += n
	if r.pos > len(r.src) {
		panic(kit.AbortValue(errTruncated))
	}
}

// uint32At returns the big-endian number that begins offset bytes into word.
func uint32At(word uint64, offset int) uint32 {
	return bits.ReverseBytes32(uint32(word >> (8 * offset)))
}

// lengthAfterTag returns the big-endian length in the second and third bytes of word.
func lengthAfterTag(word uint64) int { return int(bits.ReverseBytes16(uint16(word >> 8))) }

// expected aborts with an error that says what should be at the offset, and what is there instead.
func (r *reader) expected(offset int, what string) {
	kit.Abortf("byte %d%s: expected %s, found %s", offset, r.offsetNote, what, r.describe(offset))
}

// describe says what term is at the offset, for an error. It may move r.pos.
func (r *reader) describe(offset int) string {
	if offset >= len(r.src) {
		return "the end of the message"
	}
	if name, _ := r.atomAt(offset); name != "" {
		return fmt.Sprintf("the atom %.40q", name)
	}
	if name, _ := r.atomAt(offset + tupleOverhead); name != "" && r.src[offset] == tagTuple {
		return fmt.Sprintf("the tuple %.40q of %d fields", name, int(r.src[offset+1])-1)
	}
	r.pos = offset
	if f := r.numbered(r.wordAt(r.pos)); f != nil {
		return fmt.Sprintf("a numbered form of %q", f.symbol.name)
	}
	return fmt.Sprintf("a term with the tag %d", r.src[offset])
}

// errTruncated is made once, so that the hot functions that check for the end stay small.
var errTruncated = errors.New("the message ends within a term")

// tag returns the tag of the next term, or 0 at the end. It consumes nothing.
func (r *reader) tag() byte {
	if uint(r.pos) < uint(len(r.src)) {
		return r.src[r.pos]
	}
	return 0
}

// atRecord reports whether a record or an alternative is next. It consumes nothing. A tuple of one
// element does not count, because that is the numbered form of an atom.
func (r *reader) atRecord() bool {
	return r.pos+1 < len(r.src) && r.src[r.pos] == tagTuple && r.src[r.pos+1] > 1
}

// take consumes n bytes, and returns them.
func (r *reader) take(n int) string {
	r.advance(n)
	return r.src[r.pos-n : r.pos]
}

// atomAt returns the name of the plain atom at offset i, and the offset after it. If there is no atom,
// it returns "" and i. It consumes nothing.
func (r *reader) atomAt(i int) (name string, end int) {
	word := r.wordAt(i)
	start := i + textOverhead
	switch byte(word) {
	case tagAtom, tagAtomUTF8:
		end = start + lengthAfterTag(word)
	case tagSmallAtom, tagSmallAtomUTF8:
		start = i + 2 // the length has only one byte
		end = start + int(byte(word>>8))
	default:
		return "", i
	}
	if end > len(r.src) {
		return "", i
	}
	return r.src[start:end], end
}

// numbered consumes the head of a numbered form, and returns the form. word is the word at r.pos. If
// the next term is not a numbered form, it consumes nothing and returns nil.
func (r *reader) numbered(word uint64) *form {
	const tags = 0xff00ff // masks the tag of the tuple, and the tag of its first element
	var number uint32
	var length int
	switch word & tags {
	case tagTuple | tagSmallInteger<<16:
		number = uint32(byte(word >> 24))
		length = tupleOverhead + smallIntegerSize
	case tagTuple | tagInteger<<16:
		number = uint32At(word, tupleOverhead+1)
		length = tupleOverhead + integerSize
	default:
		return nil
	}
	r.checkSize()
	r.advance(length)

	// One number may have forms of several sizes.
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
	r.abortUnknownForm(r.pos-length, number, int(size)-1)
	return nil
}

// checkSize aborts if the terms read so far would be larger than the limit as plain terms. So the
// limit means the same for every Form.
func (r *reader) checkSize() {
	if int64(r.pos)+r.saved > int64(r.maxSize) {
		r.abortTooLarge()
	}
}

// abortTooLarge is the rare branch of checkSize. It is not inlined, so that checkSize can be.
//
//go:noinline
func (r *reader) abortTooLarge() { kit.Abort(kit.TooLarge(r.maxSize)) }

// abortUnknownForm aborts because a numbered form is not in mc_rules.txt. Its fields cannot be
// interpreted without the rule.
func (r *reader) abortUnknownForm(offset int, number uint32, fields int) {
	kit.Abortf("byte %d%s: megaco_compressed has no known form %d with %d fields; have the sender leave that option out",
		offset, r.offsetNote, number, fields)
}

// present reports whether an optional field has a value, which is then next. If the field is absent,
// it consumes the asn1_NOVALUE, unless the slot implies that.
func (r *reader) present(at slot) bool {
	return at != omitted && r.hasValue(at)
}

// hasValue is the slow part of present. It is separate so that present can be inlined.
func (r *reader) hasValue(at slot) bool {
	if at&implied != 0 {
		return true
	}

	const (
		lastWordAt = len(plainNoValue) - wordSize     // two words that overlap cover the atom
		longNumber = tagTuple | 1<<8 | tagInteger<<16 // begins a tuple of only a four-byte number
	)
	word := r.wordAt(r.pos)
	switch {
	case uint32(word) == numberedNoValueWord:
		r.pos += len(numberedNoValue)
		r.saved += int64(len(plainNoValue) - len(numberedNoValue))
		return false
	case word == kit.Load64(plainNoValue) && r.wordAt(r.pos+lastWordAt) == kit.Load64(plainNoValue[lastWordAt:]):
		r.pos += len(plainNoValue)
		return false
	case byte(word) >= tagSmallAtom || word&0xffffff == longNumber:
		// This may be the same atom in a rarer encoding. The other tags of atoms are the highest tags.
		return !r.acceptAtom(noValue)
	}
	return true
}

// atom consumes an atom, plain or numbered, and returns its name. It returns "" for any other term.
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

// acceptAtom consumes the atom with this name if it is next, and reports whether it did.
func (r *reader) acceptAtom(name string) bool {
	pos, saved := r.pos, r.saved
	if r.atom() == name {
		return true
	}
	r.pos = pos
	r.saved = saved
	r.inner = nil
	return false
}

// record consumes the head of the record s, and returns its form. The record may have the fields
// of any version. Its fields are next.
func (r *reader) record(s *symbol) *form {
	offset := r.pos
	word := r.wordAt(offset)
	f := r.inner
	switch {
	case f != nil:
		// The last number stood for the head of this record too.
		r.inner = nil
	case byte(word>>16) < tagAtom:
		// The first element is a number, since the tags of numbers are below those of atoms.
		f = r.numbered(word)
	case word&^tupleSize == s.headWords[0] &&
		r.wordAt(offset+s.middleAt) == s.headWords[1] &&
		r.wordAt(offset+s.headLength-wordSize) == s.headWords[2]:
		// The fast path: the name is encoded as OTP 25 does it.
		r.pos += s.headLength
		f = s.plainOfSize(byte(word >> 8))
	case byte(word) == tagTuple:
		// The name is in another encoding, or is too long for the fast path.
		name, end := r.atomAt(offset + tupleOverhead)
		r.pos = end
		if name == s.name {
			f = s.plainOfSize(byte(word >> 8))
		}
	}
	if f == nil || f.symbol != s {
		r.expectedRecord(offset, s)
	}
	return f
}

// tupleSize masks the size in the word that begins a tuple.
const tupleSize = 0xff << 8

// expectedRecord is the rare branch of record. It is not inlined, which keeps record short.
//
//go:noinline
func (r *reader) expectedRecord(offset int, s *symbol) { r.expected(offset, "the record "+s.name) }

// An alternative is the head of a CHOICE value, as the reader found it.
type alternative struct {
	offset  int    // its offset, for errors
	name    string // empty if the term is not an alternative
	content slot   // the slot of the term inside it
}

// choice consumes the head of an alternative. The content is next. The caller switches on the name,
// and reports an error for one that it does not know.
func (r *reader) choice() alternative {
	offset := r.pos
	f := r.inner
	word := r.wordAt(offset)
	switch {
	case f != nil:
		// The last number stood for the head of this alternative too.
		r.inner = nil
	case byte(word>>16) < tagAtom:
		// The first element is a number, as in record.
		f = r.numbered(word)
	case uint16(word) == tagTuple|2<<8:
		// A plain pair of a name and the content.
		name, end := r.atomAt(offset + tupleOverhead)
		r.pos = end
		return alternative{offset, name, copied}
	}
	if f == nil || f.fields != 1 {
		return alternative{offset: offset}
	}
	return alternative{offset, f.symbol.name, f.field[0]}
}

// list consumes the head of a list, and returns its length. The caller reads the items, and then calls
// endList with the same slot.
func (r *reader) list(at slot) int {
	if at&implied != 0 {
		if at.isSingleton() {
			return 1
		}
		return 0
	}

	word := r.wordAt(r.pos)
	if byte(word) == tagNil {
		return 0 // endList consumes the tag
	}
	if byte(word) != tagList {
		r.expected(r.pos, "a list")
		return 0
	}

	// Each item takes at least a byte. Checking that keeps a false length from reserving memory.
	r.pos += listHeaderSize
	n := uint32At(word, 1)
	if int64(n) >= int64(len(r.src)-r.pos) {
		panic(kit.AbortValue(errTruncated))
	}
	return int(n)
}

// optionalList is like list, for a field that may be absent. It also returns the slot to give to endList.
func (r *reader) optionalList(at slot) (n int, end slot) {
	if !r.present(at) {
		return 0, omitted
	}
	return r.list(at), at
}

// endList consumes the end of a list, unless the slot implies the list.
func (r *reader) endList(at slot) {
	if at&implied == 0 {
		r.expectNil()
	}
}

// expectNil is the slow part of endList. It is separate so that endList can be inlined.
func (r *reader) expectNil() {
	if r.tag() != tagNil {
		r.expected(r.pos, "the end of a list")
		return
	}
	r.pos++
}

// initialCapacity returns the capacity to allocate for a list that claims n items. It is bounded,
// because an item of one byte in the message may be large in memory.
func initialCapacity(n int) int { return min(n, 16) }
