package erldist

import (
	"fmt"
	"math"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func bigEndian(s string) uint32 {
	return uint32(s[3]) | uint32(s[2])<<8 | uint32(s[1])<<16 | uint32(s[0])<<24
}

func (r *reader) integer(limit uint32) uint32 {
	word := r.wordAt(r.pos)
	if n := uint32(byte(word >> 8)); byte(word) == tagSmallInteger && n <= limit {
		r.advance(2)
		return n
	}
	if n := uint32At(word, 1); byte(word) == tagInteger && n <= min(limit, math.MaxInt32) {
		r.advance(5)
		return n
	}
	return r.bigInteger(limit)
}

// bigInteger passes an integer of the encoding for those past 31 bits, or says what is wrong.
func (r *reader) bigInteger(limit uint32) uint32 {
	at, n := r.pos, int64(-1)
	switch r.tag() {
	case tagSmallInteger: // this and the next are cut short, which take reports, or too large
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
	word := r.wordAt(r.pos)
	if byte(word) != tagString {
		return r.listAsString()
	}
	start := r.pos + 3
	r.advance(3 + lengthAfterTag(word))
	return r.src[start:r.pos]
}

// listAsString passes a list of bytes, as an empty or very long string is, or says what is wrong.
func (r *reader) listAsString() string {
	if tag := r.tag(); tag != tagList && tag != tagNil {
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
	return at == isNull || r.hasValue(at) && r.among(nullAtoms) == 0
}

func (r *reader) truth() bool {
	if r.wordAt(r.pos) == kit.Word(plainFalse) {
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
		*kit.Next(&r.memory, &set, initialCapacity(n)) = all[r.among(atoms)]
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
