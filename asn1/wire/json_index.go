package wire

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A jsonIndex navigates a text whose syntax has been checked, without building a tree. A value is
// identified by the offset of its first octet, and a member by the offset of its name.
type jsonIndex struct {
	text  []byte
	spans []jsonSpan // sorted by start

	// isTooDeep is set if the text nests too deeply. The text has then been cut off
	// after the bracket that went too far. What comes before it can still be read.
	isTooDeep bool
}

// A jsonSpan records where an object or an array ends, so that it can be skipped without being read.
type jsonSpan struct{ start, end int }

// minSpan decides which objects and arrays get a span: those with at least this many octets outside
// the spans nested in them. So the text has at most one span for every minSpan octets. And skipping
// any value reads fewer octets than this, however deeply it nests.
const minSpan = 256

// octet returns the octet at an offset, or 0 outside the text.
func (x *jsonIndex) octet(at int) byte {
	if uint(at) < uint(len(x.text)) {
		return x.text[at]
	}
	return 0
}

// skipSpace returns the offset of the first octet from at on that is not white space.
func (x *jsonIndex) skipSpace(at int) int {
	for {
		switch x.octet(at) {
		case ' ', '\t', '\r', '\n':
			at++
		default:
			return at
		}
	}
}

// valueEnd returns the offset after a value.
func (x *jsonIndex) valueEnd(at int) int {
	switch x.text[at] {
	case '"':
		return x.stringEnd(at)
	case '{', '[':
		return x.containerEnd(at)
	}
	for ; at < len(x.text); at++ {
		if c := x.text[at]; c <= ' ' || c == ',' || c == ']' || c == '}' {
			break
		}
	}
	return at
}

// stringEnd returns the offset after the string whose opening quote is at the given offset.
func (x *jsonIndex) stringEnd(at int) int {
	text := x.text
	for at++; text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at + 1
}

// containerEnd returns the offset after an object or an array. It jumps over every span that it meets.
func (x *jsonIndex) containerEnd(at int) int {
	span := x.spanFrom(at)
	depth := 0
	for at < len(x.text) {
		switch c := x.text[at]; {
		case at == span.start && depth == 0:
			return span.end
		case at == span.start:
			at = span.end
			span = x.spanFrom(at)
			continue
		case c == '"':
			at = x.stringEnd(at)
			continue
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			depth--
		}
		at++
		if depth == 0 {
			break
		}
	}
	return at
}

// spanFrom returns the first span that starts at an offset or after it.
func (x *jsonIndex) spanFrom(at int) jsonSpan {
	i, _ := slices.BinarySearchFunc(x.spans, at, func(s jsonSpan, at int) int { return cmp.Compare(s.start, at) })
	if i == len(x.spans) {
		return jsonSpan{noOffset, noOffset}
	}
	return x.spans[i]
}

// firstItem returns the first member of an object or element of an array, or noOffset.
func (x *jsonIndex) firstItem(container int) int {
	at := x.skipSpace(container + 1)
	if c := x.octet(at); c == '}' || c == ']' || c == 0 {
		return noOffset
	}
	return at
}

// itemAfter returns the member or element that follows a value, or noOffset.
func (x *jsonIndex) itemAfter(value int) int {
	at := x.skipSpace(x.valueEnd(value))
	if x.octet(at) != ',' {
		return noOffset
	}
	return x.skipSpace(at + 1)
}

// memberValue returns the value of a member.
func (x *jsonIndex) memberValue(member int) int {
	colon := x.skipSpace(x.stringEnd(member))
	return x.skipSpace(colon + 1)
}

// unquote returns the characters of the string at an offset. If it has no escapes, they are a part
// of the text.
func (x *jsonIndex) unquote(at int) []byte {
	quoted := x.text[at+1 : x.stringEnd(at)-1]
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted
	}
	plain := make([]byte, 0, len(quoted))
	for len(quoted) > 0 {
		character, size := firstCharacter(quoted)
		plain = utf8.AppendRune(plain, character)
		quoted = quoted[size:]
	}
	return plain
}

// stringIs reports whether the string at an offset equals s. It stops at the first difference, and
// allocates nothing.
func (x *jsonIndex) stringIs(at int, s string) bool {
	rest := x.text[at+1:]
	for _, wanted := range s {
		character, size := rune(rest[0]), 1
		if character == '\\' || character >= utf8.RuneSelf {
			character, size = firstCharacter(rest)
		}
		if character != wanted || rest[0] == '"' {
			return false
		}
		rest = rest[size:]
	}
	return rest[0] == '"'
}

// These are the letters that may follow a backslash, and the characters that they stand for.
const (
	escapeLetters  = `"\/bfnrt`
	escapeMeanings = "\"\\/\b\f\n\r\t"
)

// firstCharacter decodes the first character or escape in quoted, which is a part of a string. Half
// a surrogate pair becomes U+FFFD, as in encoding/json.
func firstCharacter(quoted []byte) (character rune, size int) {
	const unitSize = len(`\u0000`)
	if quoted[0] != '\\' {
		return utf8.DecodeRune(quoted)
	}
	if quoted[1] != 'u' {
		return rune(escapeMeanings[strings.IndexByte(escapeLetters, quoted[1])]), 2
	}
	character = escapedUnit(quoted)
	if !utf16.IsSurrogate(character) {
		return character, unitSize
	}
	if next := quoted[unitSize:]; bytes.HasPrefix(next, []byte(`\u`)) {
		if pair := utf16.DecodeRune(character, escapedUnit(next)); pair != utf8.RuneError {
			return pair, 2 * unitSize
		}
	}
	return utf8.RuneError, unitSize
}

// escapedUnit decodes the \uXXXX with which quoted begins.
func escapedUnit(quoted []byte) rune {
	var unit [2]byte
	_, _ = hex.Decode(unit[:], quoted[2:6]) // the digits have been checked
	return rune(binary.BigEndian.Uint16(unit[:]))
}
