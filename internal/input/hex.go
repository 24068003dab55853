package input

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A syntaxError is an error in hex. It is at the start of rest, which is the unread end of the text.
type syntaxError struct {
	rest  string
	cause string
}

func (e *syntaxError) Error() string { return e.cause }

// unexpected returns the error for the character that rest begins with.
func unexpected(rest string) *syntaxError {
	c, _ := utf8.DecodeRuneInString(rest)
	return &syntaxError{rest, fmt.Sprintf("expected a hex digit, found %q", c)}
}

// appendHex appends the bytes that text spells in groups of hex digits. A group must have
// whole bytes, except that one digit is enough after "0x". Groups may have the prefixes
// and suffixes of common languages.
func appendHex(data []byte, text string) ([]byte, *syntaxError) {
	for text != "" {
		digits, isPrefixed := cutHexPrefix(text)
		n := countHexDigits(digits)
		if isPrefixed && n > 1 && digits[n-1] == '0' && strings.HasPrefix(digits[n:], "x") {
			n-- // as in 0x010x02
		}
		rest := digits[n:]
		switch {
		case n == 0 && !isPrefixed && isSeparator(text[0]):
			rest = text[1:]
		case n == 0 && !isPrefixed && (text == "H" || text == "h"):
			rest = ""
		case n == 0:
			return data, unexpected(text)
		case n == 1 && isPrefixed:
			data, _ = hex.AppendDecode(data, []byte{'0', digits[0]})
		case n%2 == 1 && rest != "" && !isSeparator(rest[0]):
			return data, unexpected(rest)
		case n%2 == 1:
			return data, &syntaxError{text, fmt.Sprintf("an odd number of hex digits (%d); one is missing or extra", n)}
		default:
			data, _ = hex.AppendDecode(data, []byte(digits[:n]))
			if len(rest) > 1 && (rest[0] == 'h' || rest[0] == 'H') && isSeparator(rest[1]) {
				rest = rest[1:]
			}
		}
		text = rest
		if strings.HasPrefix(text, "'H") || strings.HasPrefix(text, "'h") || strings.HasPrefix(text, "'O") {
			text = text[2:] // ASN.1's hstring, or TTCN-3's octetstring
		}
	}
	return data, nil
}

// cutHexPrefix removes a leading 0x, \x or Erlang's 16#.
func cutHexPrefix(text string) (digits string, found bool) {
	if len(text) > 2 && (text[0] == '0' || text[0] == '\\') && (text[1] == 'x' || text[1] == 'X') {
		return text[2:], true
	}
	return strings.CutPrefix(text, "16#")
}

func countHexDigits(text string) int {
	n := 0
	for n < len(text) && isHexDigit(text[n]) {
		n++
	}
	return n
}

func isDigit(b byte) bool     { return '0' <= b && b <= '9' }
func isHexDigit(b byte) bool  { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'f' }
func isSeparator(b byte) bool { return strings.IndexByte(" \t:,;-._|'\"`", b) >= 0 }
