package kit

import (
	"strings"

	"github.com/busyhour/busyhour/megaco"
)

// ByteOrderMark may precede a text message. It is no part of the message, and columns do not count it.
//
// The codecs do not use internal/charset as the readers of files do. The bytes of a
// message must stay exact, and a public package should not link golang.org/x/text.
const ByteOrderMark = "\uFEFF"

// Safe tells the characters of a word: SafeChar of H.248.1 B.2, and those past ASCII.
var Safe = func() (safe [256]bool) {
	for c := range safe {
		safe[c] = c >= 0x80 || IsDigit(byte(c)) || IsLetter(byte(c)) || strings.IndexByte("+-&!_/'?@^`~*$\\()%|.", byte(c)) >= 0
	}
	return safe
}()

// plain tells the characters that every version reads, unchanged, outside quotes.
var plain = func() (plain [256]bool) {
	for c := range byte(0x80) {
		plain[c] = Safe[c] && !IsUpper(c)
	}
	return plain
}()

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsLetter reports whether c is a letter of ASCII.
func IsLetter(c byte) bool { return c|0x20-'a' < 26 }

// IsUpper reports whether c is a capital of ASCII.
func IsUpper(c byte) bool { return c-'A' < 26 }

// IsDigits reports whether s is one or more decimal digits.
func IsDigits(s string) bool {
	for i := range len(s) {
		if !IsDigit(s[i]) {
			return false
		}
	}
	return s != ""
}

// IsWord reports whether s can stand in text without quotes.
func IsWord(s string) bool {
	for i := range len(s) {
		if !Safe[s[i]] {
			return false
		}
	}
	return s != ""
}

// NeedsQuotes reports whether s would be unreadable, or lose its case, without them.
func NeedsQuotes[S string | []byte](s S) bool {
	for i := range len(s) {
		if !plain[s[i]] {
			return true
		}
	}
	return len(s) == 0
}

// AppendValue is the reverse of [Memory.ValueOf].
func AppendValue(b []byte, v megaco.Value) []byte {
	if v.Quoted() || !IsWord(string(v)) {
		return append(b, v.Text()...)
	}
	return AppendLower(b, string(v))
}

// AppendLower appends s with the capitals of ASCII made small.
func AppendLower(b []byte, s string) []byte {
	b = append(b, s...)
	if !hasUpper(s) {
		return b
	}
	added := b[len(b)-len(s):]
	for i, c := range added {
		if IsUpper(c) {
			added[i] = c | 0x20
		}
	}
	return b
}

// Lower returns s with the capitals of ASCII made small.
func Lower(s string) string {
	if hasUpper(s) {
		return string(AppendLower(make([]byte, 0, 64), s))
	}
	return s
}

// each times a character is eight of it, as a word.
const each = 0x0101010101010101

// Word returns the first eight characters of s as one number, with the first in its lowest byte.
func Word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// capitals has the top bit set in each byte of word that is a capital. Adding to
// a character sets that bit from 'A' on in one sum, and from past 'Z' on in the other.
func capitals(word uint64) uint64 {
	low := word & (0x7f * each)
	return (low + (0x80-'A')*each) &^ (low + (0x7f-'Z')*each) &^ word & (0x80 * each)
}

func hasUpper(s string) bool {
	if len(s) < 8 {
		for i := range len(s) {
			if IsUpper(s[i]) {
				return true
			}
		}
		return false
	}
	found := capitals(Word(s[len(s)-8:]))
	for ; len(s) > 8; s = s[8:] {
		found |= capitals(Word(s))
	}
	return found != 0
}

const timestampLength = len("yyyymmddThhmmssss")

// IsTimestamp reports whether s is eight digits, "T" and eight digits.
func IsTimestamp(s string) bool {
	return len(s) == timestampLength && s[8]|0x20 == 't' && allDigits(Word(s[:8])) && allDigits(Word(s[9:]))
}

// allDigits checks that eight characters are 0x30 to 0x3f, and stay so when 6 is added.
func allDigits(word uint64) bool {
	const high = 0xf0 * each
	return word&high == '0'*each && (word+6*each)&high == '0'*each
}

// SplitTimestamp returns the date and the time of t, and aborts if it is malformed.
func SplitTimestamp(t megaco.Timestamp) (date, time string) {
	if !IsTimestamp(string(t)) {
		Abortf("the time stamp %q is not of the form yyyymmddThhmmssss", t)
	}
	return string(t[:8]), string(t[9:])
}

// IsExtension reports whether s begins with "X-" or "X+", as a vendor's own word does.
func IsExtension(s string) bool {
	return len(s) > 2 && s[0]|0x20 == 'x' && (s[1] == '-' || s[1] == '+')
}
