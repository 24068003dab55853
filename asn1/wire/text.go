package wire

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/busyhour/busyhour/asn1"
)

// A Charset is a character string type, or a time type, by its universal tag.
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

// IsOctets reports whether the type switches among code pages by escapes, so
// that a value is its octets and not UTF-8.
func (c Charset) IsOctets() bool {
	return c == TeletexString || c == VideotexString || c == GraphicString || c == GeneralString || c == ObjectDescriptor
}

// width returns the octets of one character, or 0 if that varies (X.691 3.7.16, "known-multiplier").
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

// Alphabet returns the first and last of each run of characters (X.680 41).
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

// A Text is a character string type with its constraints.
type Text struct {
	charset  Charset
	size     Size
	alphabet []rune
	ascii    [256]bool     // which octets are characters by themselves
	coding   [2]charCoding // for UPER and APER
}

// A charCoding is how PER sends a character (X.691 30.5.2 to 30.5.4).
type charCoding struct {
	bits    int
	indexed bool // as its place in the alphabet, and not as its code
}

// NewText describes a string type. Its alphabet is as for [Charset.Alphabet]; none means the whole set.
func NewText(charset Charset, size Size, alphabet ...rune) *Text {
	t := &Text{charset: charset, size: size, alphabet: alphabet}
	if len(alphabet) == 0 {
		t.alphabet = charset.Alphabet()
	}
	for r := range utf8.RuneSelf {
		t.ascii[r] = t.has(rune(r))
	}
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

func (t *Text) has(r rune) bool {
	i, found := slices.BinarySearch(t.alphabet, r)
	return found || i%2 == 1
}

// index returns the place in the alphabet of a character that is in it.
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

// check returns the size of s, or what is wrong with it.
func (t *Text) check(s string, rule asn1.Rule) (int, *mismatch) {
	return t.checkWithSize(s, rule, t.size)
}

// checkWithSize is check with another constraint on the size.
func (t *Text) checkWithSize(s string, rule asn1.Rule, size Size) (n int, _ *mismatch) {
	if t.charset.IsOctets() && t.alphabet[1] == unicode.MaxRune {
		n = len(s)
	}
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

func (t *Text) badCharacter(found string) *mismatch {
	const mostRuns = 10
	expected := []byte("characters among")
	for run := range slices.Chunk(t.alphabet[:min(len(t.alphabet), 2*mostRuns)], 2) {
		expected = strconv.AppendQuoteRune(append(expected, ' '), run[0])
		if run[1] != run[0] {
			expected = strconv.AppendQuoteRune(append(expected, ".."...), run[1])
		}
	}
	return &mismatch{string(expected), found}
}

// fromOctets returns the string whose contents in BER and OER are data, which it may keep.
// It does not check the string's constraints.
func (t *Text) fromOctets(m *Memory, data []byte) (string, *mismatch) {
	if layout := t.charset.calendarLayout(); layout != "" {
		return calendarFromDigits(m, layout, data)
	}
	width := t.charset.width()
	if width <= 1 {
		return asString(data), nil
	}
	if len(data)%width != 0 {
		return "", &mismatch{fmt.Sprintf("%d octets for each character", width), count(len(data), "octet")}
	}
	return t.unpack(m, data, len(data)/width, charCoding{bits: 8 * width})
}

// unpack returns the string of the n characters that are packed in data.
// It does not check the string's constraints.
func (t *Text) unpack(m *Memory, data []byte, n int, coding charCoding) (string, *mismatch) {
	octetsEach := min(utf8.UTFMax, 2*t.charset.width()-1)
	if !m.Affords(n, uintptr(octetsEach)) {
		return "", unaffordable
	}
	text := m.bytes(n * octetsEach)[:0]
	var acc uint64
	for held := 0; n > 0; n-- {
		for ; held < coding.bits; held += 8 {
			acc, data = acc<<8|uint64(data[0]), data[1:]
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
