package kit

import (
	"strings"
	"unicode/utf8"

	"github.com/busyhour/busyhour/megaco"
)

// ByteOrderMark may precede a text message. It is no part of the message, and columns do not count it.
//
// The codecs do not use internal/charset as the readers of files do. The bytes of a
// message must stay exact, and a public package should not link golang.org/x/text.
const ByteOrderMark = "\uFEFF"

// CaseBit is the bit by which the two cases of an ASCII letter differ. It is set in lower case.
const CaseBit = 0x20

// SafeChars marks the characters that a word may hold: SafeChar of H.248.1 B.2, and all bytes outside ASCII.
var SafeChars = func() (safe [256]bool) {
	for c := range safe {
		isPunctuation := strings.IndexByte("+-&!_/'?@^`~*$\\()%|.", byte(c)) >= 0
		safe[c] = c >= utf8.RuneSelf || IsDigit(byte(c)) || IsLetter(byte(c)) || isPunctuation
	}
	return safe
}()

// plainChars marks the characters that need no quotes: every version can read them, and lower-casing does
// not change them.
var plainChars = func() (plain [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		plain[c] = SafeChars[c] && !IsUpper(c)
	}
	return plain
}()

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return c|CaseBit-'a' < 26 }

// IsUpper reports whether c is an upper-case ASCII letter.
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
		if !SafeChars[s[i]] {
			return false
		}
	}
	return s != ""
}

// NeedsQuotes reports whether s, written without quotes, would be unreadable or could lose its letter case.
func NeedsQuotes[S string | []byte](s S) bool {
	for i := range len(s) {
		if !plainChars[s[i]] {
			return true
		}
	}
	return len(s) == 0
}

// AppendValue appends v as Erlang/OTP holds it: without quotes, and in lower case if it is an unquoted
// word. It is the reverse of [Memory.ValueOf].
func AppendValue(b []byte, v megaco.Value) []byte {
	if v.Quoted() || !IsWord(string(v)) {
		return append(b, v.Text()...)
	}
	return AppendLower(b, string(v))
}

// AppendLower appends s with its ASCII letters in lower case.
func AppendLower(b []byte, s string) []byte {
	b = append(b, s...)
	if !hasUpper(s) {
		return b
	}
	added := b[len(b)-len(s):]
	for i, c := range added {
		if IsUpper(c) {
			added[i] = c | CaseBit
		}
	}
	return b
}

// Lower returns s with its ASCII letters in lower case. It allocates only if s has an upper-case letter.
func Lower(s string) string {
	if hasUpper(s) {
		return string(AppendLower(make([]byte, 0, 64), s))
	}
	return s
}

// everyByte has 1 in every byte. Multiplying a byte by it repeats that byte eight times.
const everyByte = 0x0101010101010101

// Load64 returns the first eight bytes of s as a little-endian number. The compiler makes this one load.
func Load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// upperCaseBits returns a word with the top bit set in each byte where word has an upper-case letter.
//
// It adds two constants to the low seven bits of each byte. The first sum reaches the top bit if the
// byte is 'A' or above, and the second if it is above 'Z'. Bytes outside ASCII are then masked out.
func upperCaseBits(word uint64) uint64 {
	low := word & (0x7f * everyByte)
	return (low + (0x80-'A')*everyByte) &^ (low + (0x7f-'Z')*everyByte) &^ word & (0x80 * everyByte)
}

// hasUpper reports whether s has an upper-case ASCII letter.
func hasUpper(s string) bool {
	if len(s) < 8 {
		for i := range len(s) {
			if IsUpper(s[i]) {
				return true
			}
		}
		return false
	}

	// Test eight bytes at a time. The last eight may overlap the ones before them.
	found := upperCaseBits(Load64(s[len(s)-8:]))
	for ; len(s) > 8; s = s[8:] {
		found |= upperCaseBits(Load64(s))
	}
	return found != 0
}

const timestampLength = len("yyyymmddThhmmssss")

// IsTimestamp reports whether s is eight digits, "T" and eight digits.
func IsTimestamp(s string) bool {
	return len(s) == timestampLength && s[8]|CaseBit == 't' && allDigits(Load64(s[:8])) && allDigits(Load64(s[9:]))
}

// allDigits reports whether all eight bytes of word are digits. A digit is from 0x30 to 0x3f, and is
// still in that range after adding 6.
func allDigits(word uint64) bool {
	const high = 0xf0 * everyByte
	return word&high == '0'*everyByte && (word+6*everyByte)&high == '0'*everyByte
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
	return len(s) > 2 && s[0]|CaseBit == 'x' && (s[1] == '-' || s[1] == '+')
}
