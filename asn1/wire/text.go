package wire

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/busyhour/busyhour/asn1"
)

// A Charset is a character string type or a time type. Its value is the number of the type's universal tag.
type Charset uint8

// The character sets.
const (
	ObjectDescriptor Charset = 7
	UTF8String       Charset = 12
	NumericString    Charset = 18
	PrintableString  Charset = 19
	TeletexString    Charset = 20
	VideotexString   Charset = 21
	IA5String        Charset = 22
	UTCTime          Charset = 23
	GeneralizedTime  Charset = 24
	GraphicString    Charset = 25
	VisibleString    Charset = 26
	GeneralString    Charset = 27
	UniversalString  Charset = 28
	BMPString        Charset = 30
	Date             Charset = 31
	TimeOfDay        Charset = 32
	DateTime         Charset = 33
	OIDIRI           Charset = 35
	RelativeOIDIRI   Charset = 36
)

// IsOctets reports whether a value of the type is raw octets, and not UTF-8. These types switch
// among code pages with escape sequences, which this package does not interpret.
func (c Charset) IsOctets() bool {
	return c == TeletexString || c == VideotexString || c == GraphicString || c == GeneralString || c == ObjectDescriptor
}

// width returns the number of octets in one character, or 0 if that varies. X.691 calls the types
// with a fixed width "known-multiplier" (3.7.16).
func (c Charset) width() int {
	switch c {
	case NumericString, PrintableString, IA5String, VisibleString, UTCTime, GeneralizedTime:
		return 1
	case BMPString:
		return 2
	case UniversalString:
		return 4
	}
	return 0
}

// Alphabet returns the characters of the type (X.680 41) as sorted pairs. Each pair is the first
// and the last character of a run.
func (c Charset) Alphabet() []rune {
	switch c {
	case NumericString:
		return []rune("  09")
	case PrintableString:
		return []rune("  ')+:==??AZaz")
	case VisibleString, UTCTime, GeneralizedTime:
		return []rune(" ~")
	case IA5String:
		return []rune{0, 0x7f}
	case BMPString:
		return []rune{0, 0xffff}
	}
	return []rune{0, unicode.MaxRune}
}

// A Text describes a character string type with its constraints. Create one with [NewText].
type Text struct {
	charset  Charset
	size     Size
	alphabet []rune        // pairs, as from Charset.Alphabet
	ascii    [256]bool     // whether an octet is an ASCII character of the alphabet
	coding   [2]charCoding // for UPER, and for APER
}

// A charCoding is how PER sends a character (X.691 30.5.2 to 30.5.4).
type charCoding struct {
	bits    int
	indexed bool // whether it is sent as its index in the alphabet, instead of its code
}

// NewText returns the description of a string type. The alphabet is a list of pairs, as
// [Charset.Alphabet] returns. If it is empty, all the characters of the type are allowed.
func NewText(charset Charset, size Size, alphabet ...rune) *Text {
	t := &Text{charset: charset, size: size, alphabet: alphabet}
	if len(alphabet) == 0 {
		t.alphabet = charset.Alphabet()
	}
	for r := range utf8.RuneSelf {
		t.ascii[r] = t.has(rune(r))
	}

	// UPER uses the fewest bits that can number the alphabet, and APER rounds that up to a power of
	// two. A character is sent as its own code if all the codes fit in that many bits.
	last := t.alphabet[len(t.alphabet)-1]
	width := bits.Len32(t.index(last))
	if charset == UniversalString && slices.Equal(t.alphabet, charset.Alphabet()) {
		width = 32
	}
	for i, n := range []int{width, 1 << bits.Len(uint(max(width-1, 0)))} {
		t.coding[i] = charCoding{bits: n, indexed: bits.Len32(uint32(last)) > n}
	}
	return t
}

func (t *Text) codingIn(rule asn1.Rule) charCoding {
	if rule == asn1.APER {
		return t.coding[1]
	}
	return t.coding[0]
}

// has reports whether r is in the alphabet. It is if it equals a bound, or sorts between the two
// bounds of a pair.
func (t *Text) has(r rune) bool {
	i, found := slices.BinarySearch(t.alphabet, r)
	return found || i%2 == 1
}

// index returns the index of r in the alphabet, which must have it.
func (t *Text) index(r rune) (i uint32) {
	a := t.alphabet
	for ; r > a[1]; a = a[2:] {
		i += uint32(a[1] - a[0] + 1)
	}
	return i + uint32(r-a[0])
}

// character is the inverse of index. It returns -1 past the alphabet's end.
func (t *Text) character(i uint32) rune {
	for a := t.alphabet; len(a) > 0; a = a[2:] {
		if i <= uint32(a[1]-a[0]) {
			return a[0] + rune(i)
		}
		i -= uint32(a[1] - a[0] + 1)
	}
	return -1
}

// check checks s against the constraints. It returns the size of s in characters, or what is wrong with it.
func (t *Text) check(s string, rule asn1.Rule) (int, *mismatch) {
	return t.checkWithSize(s, rule, t.size)
}

// checkWithSize is like check, with the given size constraint in place of the type's.
func (t *Text) checkWithSize(s string, rule asn1.Rule, size Size) (n int, _ *mismatch) {
	if t.charset.IsOctets() && t.alphabet[1] == unicode.MaxRune {
		n = len(s) // Any octet is allowed.
	}

	// Check the characters: first the ASCII ones at the start, by table, and then the rest.
	for uint(n) < uint(len(s)) && t.ascii[s[n]] {
		n++
	}
	for rest := s[n:]; rest != ""; n++ {
		r, octets := utf8.DecodeRuneInString(rest)
		switch {
		case t.charset.IsOctets():
			r, octets = rune(rest[0]), 1
		case r == utf8.RuneError && octets == 1 && t.charset.width() == 1:
			return 0, t.badCharacter(fmt.Sprintf("the octet %02x as character %d", rest[0], n+1))
		case r == utf8.RuneError && octets == 1:
			return 0, &mismatch{"UTF-8", fmt.Sprintf("the octet %02x as character %d", rest[0], n+1)}
		}
		if !t.has(r) {
			return 0, t.badCharacter(fmt.Sprintf("%q as character %d", r, n+1))
		}
		rest = rest[octets:]
	}

	if !size.allows(n) {
		return 0, size.mismatch(n)
	}
	if t.charset == UTCTime || t.charset == GeneralizedTime {
		return n, checkTime(t.charset, s, rule == asn1.DER)
	}
	if layout := t.charset.calendarLayout(); layout != "" {
		return n, checkCalendar(layout, s)
	}
	return n, nil
}

// badCharacter describes a character that is not in the alphabet, and lists the first runs of the alphabet.
func (t *Text) badCharacter(found string) *mismatch {
	const mostRuns = 10
	expected := []byte("characters among")
	for run := range slices.Chunk(t.alphabet[:min(len(t.alphabet), 2*mostRuns)], 2) {
		expected = fmt.Appendf(expected, " %q", run[0])
		if run[1] != run[0] {
			expected = fmt.Appendf(expected, "..%q", run[1])
		}
	}
	return &mismatch{string(expected), found}
}

// fromOctets converts the contents that BER and OER send to a string, which may share data. It does
// not check the constraints.
func (t *Text) fromOctets(m *Memory, data []byte) (string, *mismatch) {
	if layout := t.charset.calendarLayout(); layout != "" {
		return calendarFromDigits(m, layout, data)
	}
	width := t.charset.width()
	if width <= 1 {
		return asString(data), nil
	}
	if len(data)%width != 0 {
		return "", &mismatch{fmt.Sprintf("%d octets for each character", width), plural(len(data), "octet")}
	}
	return t.unpack(m, data, len(data)/width, charCoding{bits: 8 * width})
}

// unpack returns the string of the n characters that are packed in data.
// It does not check the string's constraints.
func (t *Text) unpack(m *Memory, data []byte, n int, coding charCoding) (string, *mismatch) {
	octetsEach := min(utf8.UTFMax, 2*t.charset.width()-1)
	if !m.Affords(n, uintptr(octetsEach)) {
		return "", memoryExceeded
	}
	text := m.bytes(n * octetsEach)[:0]

	var acc uint64 // the octets read so far
	held := 0      // how many of its low bits have not been used
	for range n {
		for ; held < coding.bits; held += 8 {
			acc = acc<<8 | uint64(data[0])
			data = data[1:]
		}
		held -= coding.bits
		code := uint32(acc >> held & (1<<coding.bits - 1))

		r := rune(code)
		if coding.indexed {
			r = t.character(code)
		}
		if !utf8.ValidRune(r) || r >= utf8.RuneSelf && t.charset.width() == 1 {
			return "", t.badCharacter(fmt.Sprintf("the code %d", code))
		}
		text = utf8.AppendRune(text, r)
	}
	return asString(text), nil
}

// appendWide appends s with width octets for each character: 2 for a BMPString, and 4 for a UniversalString.
func appendWide(b []byte, s string, width int) []byte {
	for _, r := range s {
		if width == 2 {
			b = binary.BigEndian.AppendUint16(b, uint16(r))
		} else {
			b = binary.BigEndian.AppendUint32(b, uint32(r))
		}
	}
	return b
}
