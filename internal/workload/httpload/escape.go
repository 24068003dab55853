package httpload

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// A value is what a placeholder stands for.
type value struct {
	set       bool
	text      string
	literal   bool   // the text is JSON for something other than a string, such as a number
	reference string // the path and query that the text points to, if a URL starts with it
}

func number(n int64) value { return value{set: true, text: strconv.FormatInt(n, 10), literal: true} }

// A place is where a value lands, which decides how it is escaped.
type place int

const (
	inText place = iota // not escaped
	inURL               // in one segment of a path, or one value of a query or a form
	asURL               // at the start of a request's URL
	inHeader
	inCookie
	inJSONString // between the quotes of a string
	asJSON       // as a whole JSON value
	inXML
)

var xmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;")

// append appends a value, escaped for this place.
func (p place) append(b []byte, v *value) []byte {
	switch p {
	case inURL:
		if v.text == "." || v.text == ".." { // which would move up the path
			return appendPercent(b, v.text, func(byte) bool { return true })
		}
		return appendPercent(b, v.text, func(c byte) bool { return !isUnreserved(c) })
	case asURL:
		return appendPercent(b, v.reference, breaksURL)
	case inHeader:
		return appendPercent(b, v.text, breaksHeader)
	case inCookie:
		return appendPercent(b, v.text, func(c byte) bool { return breaksHeader(c) || c == ';' })
	case inJSONString:
		return appendJSONText(b, v.text)
	case asJSON:
		if !v.literal {
			b = append(b, '"')
			b = appendJSONText(b, v.text)
			return append(b, '"')
		}
		return append(b, spellJSON(v.text)...)
	case inXML:
		return append(b, xmlEscaper.Replace(v.text)...)
	}
	return append(b, v.text...)
}

// spellJSON returns a literal in JSON's spelling. A CSV file may have TRUE for true, and an empty cell for null.
func spellJSON(text string) string {
	switch {
	case text == "":
		return "null"
	case text[0] == 't', text[0] == 'T':
		return "true"
	case text[0] == 'f', text[0] == 'F':
		return "false"
	}
	return text
}

func isAlphanumeric(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }

// isUnreserved reports whether c never needs escaping in a URL (RFC 3986 2.3).
func isUnreserved(c byte) bool {
	return isAlphanumeric(c) || c == '-' || c == '.' || c == '_' || c == '~'
}

// breaksURL reports whether c may not appear anywhere in a request's target.
func breaksURL(c byte) bool {
	return c <= ' ' || c >= 0x7f || strings.IndexByte("\"#<>\\^`{|}", c) >= 0
}

// breaksHeader reports whether c may not appear in a header's value (RFC 9110 5.5). Headers have no escapes of
// their own, so such a byte is percent-encoded.
func breaksHeader(c byte) bool { return c < ' ' && c != '\t' || c == 0x7f }

// isToken reports whether text may be a method or a header's name: RFC 9110 5.6.2.
func isToken[T string | []byte](text T) bool {
	for i := range len(text) {
		if c := text[i]; !isUnreserved(c) && strings.IndexByte("!#$%&'*+^`|", c) < 0 {
			return false
		}
	}
	return len(text) > 0
}

const hexDigits = "0123456789ABCDEF"

// appendPercent appends text, and percent-encodes the bytes that escaped selects.
func appendPercent(b []byte, text string, escaped func(byte) bool) []byte {
	for i := range len(text) {
		if c := text[i]; escaped(c) {
			b = append(b, '%', hexDigits[c>>4], hexDigits[c&15])
		} else {
			b = append(b, c)
		}
	}
	return b
}

// appendJSONText appends what goes between the quotes of a JSON string.
func appendJSONText(b []byte, text string) []byte {
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r < ' ':
			b = append(b, '\\', 'u', '0', '0', hexDigits[r>>4], hexDigits[r&15])
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return b
}
