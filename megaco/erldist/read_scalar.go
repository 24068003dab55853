package erldist

import (
	"fmt"
	"math"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// bigEndian returns the first four bytes of s as a number.
func bigEndian(s string) uint32 {
	return uint32(s[3]) | uint32(s[2])<<8 | uint32(s[1])<<16 | uint32(s[0])<<24
}

// integer reads an integer from 0 to limit.
func (r *reader) integer(limit uint32) uint32 {
	word := r.wordAt(r.pos)
	if n := uint32(byte(word >> 8)); byte(word) == tagSmallInteger && n <= limit {
		r.advance(smallIntegerSize)
		return n
	}
	if n := uint32At(word, 1); byte(word) == tagInteger && n <= min(limit, math.MaxInt32) {
		r.advance(integerSize)
		return n
	}
	return r.bigInteger(limit)
}

// bigInteger is the slow part of integer. It reads the encoding that Erlang uses from 1<<31 up, and
// reports all errors.
func (r *reader) bigInteger(limit uint32) uint32 {
	offset := r.pos
	n := int64(-1) // stays negative unless a valid number is read
	switch r.tag() {
	// In these two cases the number is out of range, unless take finds that it is truncated.
	case tagSmallInteger:
		r.take(smallIntegerSize)
	case tagInteger:
		r.take(integerSize)
	case tagBig:
		head := r.take(bigOverhead)
		if length, sign := int(head[1]), head[2]; length <= 4 && sign == 0 {
			n = 0
			digits := r.take(length) // in base 256, the least significant first
			for i, digit := range []byte(digits) {
				n |= int64(digit) << (8 * i)
			}
		}
	}
	if n < 0 || n > int64(limit) {
		r.expected(offset, fmt.Sprint("an integer from 0 to ", limit))
	}
	return uint32(n)
}

func (r *reader) uint16() uint16 { return uint16(r.integer(math.MaxUint16)) }
func (r *reader) uint32() uint32 { return r.integer(math.MaxUint32) }

// readOptional reads an optional integer into n. The type of n sets the limit.
func readOptional[N ~uint8 | ~uint16 | ~uint32](r *reader, at slot, n *megaco.Opt[N]) {
	if r.present(at) {
		*n = megaco.Some(N(r.integer(uint32(^N(0)))))
	}
}

// string reads a string, and returns a copy of it.
func (r *reader) string() string {
	return r.memory.CopyString(r.borrowString())
}

// borrowString reads a string without copying it. The result may be a slice of src, so it must not be kept.
func (r *reader) borrowString() string {
	word := r.wordAt(r.pos)
	if byte(word) != tagString {
		return r.listAsString()
	}
	start := r.pos + textOverhead
	r.advance(textOverhead + lengthAfterTag(word))
	return r.src[start:r.pos]
}

// listAsString reads a string that is encoded as a list of integers. Erlang does that for an empty
// string, and for one longer than 65,535 bytes.
func (r *reader) listAsString() string {
	if tag := r.tag(); tag != tagList && tag != tagNil {
		r.expected(r.pos, "a string")
	}
	n := r.list(copied)
	characters := kit.Make[byte](&r.memory, n)
	for i := range characters {
		characters[i] = byte(r.integer(math.MaxUint8))
	}
	r.endList(copied)
	r.memory.Charge(len(characters))
	return string(characters)
}

// name reads a string, and returns a copy in lower case.
func (r *reader) name() string { return r.memory.Lower(r.string()) }

// octets is like borrowString, for a string that must have least to most bytes.
func (r *reader) octets(least, most int) string {
	offset := r.pos
	s := r.borrowString()
	if len(s) < least || len(s) > most {
		r.expected(offset, fmt.Sprintf("a string of %d to %d bytes", least, most))
	}
	return s
}

// oneOfAtoms reads an atom that must be one of atoms, and returns its index.
func (r *reader) oneOfAtoms(atoms []*symbol) int {
	offset := r.pos
	return r.indexOf(offset, atoms, r.atom())
}

// indexOf returns the index of name in choices. If it is not there, it aborts with an error about the offset.
func (r *reader) indexOf(offset int, choices []*symbol, name string) int {
	for i, s := range choices {
		if s.name == name {
			return i
		}
	}
	r.expectedOneOf(offset, choices)
	return 0
}

// expectedOneOf aborts with an error that lists the names of the choices.
func (r *reader) expectedOneOf(offset int, choices []*symbol) {
	names := make([]string, len(choices))
	for i, s := range choices {
		names[i] = s.name
	}
	r.expected(offset, "one of "+strings.Join(names, ", "))
}

// null reads an optional NULL, and reports whether it is present.
func (r *reader) null(at slot) bool {
	return at != omitted && r.nullOrNoValue(at)
}

// nullOrNoValue is the slow part of null. It is separate so that null can be inlined.
func (r *reader) nullOrNoValue(at slot) bool {
	if at == isNull {
		return true
	}
	if !r.hasValue(at) {
		return false
	}
	r.oneOfAtoms(nullAtoms) // aborts unless the term is NULL
	return true
}

// bool reads a boolean.
func (r *reader) bool() bool {
	if r.wordAt(r.pos) == kit.Load64(plainFalse) {
		r.pos += len(plainFalse)
		return false
	}
	return r.oneOfAtoms(booleanAtoms) == 1
}

// optionalBool reads an optional boolean.
func (r *reader) optionalBool(at slot) megaco.Opt[bool] {
	if !r.present(at) {
		return megaco.Opt[bool]{}
	}
	return megaco.Some(r.bool())
}

// readEnum reads an optional atom, and returns the value of the enumeration all that has the same index in
// atoms. It returns "" if the field is absent.
func readEnum[T ~string](r *reader, at slot, atoms []*symbol, all []T) T {
	if !r.present(at) {
		return ""
	}
	return all[r.oneOfAtoms(atoms)]
}

// readEnumOrExtension reads a value of the enumeration all, or an extension such as X-Foo.
func readEnumOrExtension[T ~string](r *reader, atoms []*symbol, all []T) T {
	if !r.atRecord() {
		return all[r.oneOfAtoms(atoms)]
	}
	r.record(altExtension)
	return T(r.string())
}

// readBits reads an optional BIT STRING, which is a list of the names of the bits that are set.
func readBits[T ~string](r *reader, at slot, atoms []*symbol, all []T) (set []T) {
	if !r.present(at) {
		return nil
	}
	n := r.list(at)
	for range n {
		*kit.Extend(&r.memory, &set, initialCapacity(n)) = all[r.oneOfAtoms(atoms)]
	}
	r.endList(at)
	return set
}

// expectAbsent consumes a field that must be absent, because OTP never fills it in.
func (r *reader) expectAbsent(at slot) {
	if r.present(at) {
		r.expected(r.pos, noValue)
	}
}
