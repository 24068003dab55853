package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfInput   tokenKind = iota
	upperName              // a type, class, set or module reference, or a reserved word
	lowerName              // an identifier, or a value or object reference
	fieldName              // &name
	number                 // 42
	realNumber             // 4.2e1
	charString             // "text"
	binaryString           // '0101'B
	hexString              // '0F'H
	punctuation
)

type token struct {
	kind       tokenKind
	start, end int32  // offsets in the file
	text       string // for strings, what is between the quotes
}

// is reports whether t is the given keyword or punctuation, and not a string that holds it.
func (t token) is(text string) bool {
	return t.text == text && (t.kind == punctuation || t.kind == upperName)
}

// reserved holds the words of X.680 12.38 that cannot be a reference. Those
// that later editions added, such as DATE, are left out: older modules define them.
var reserved = wordSet(`ABSENT ALL APPLICATION AUTOMATIC BEGIN BIT BOOLEAN BY CHARACTER CHOICE CLASS COMPONENT
	COMPONENTS CONSTRAINED CONTAINING DEFAULT DEFINITIONS EMBEDDED ENCODED END ENUMERATED EXCEPT EXPLICIT EXPORTS
	EXTENSIBILITY FALSE FROM IDENTIFIER IMPLICIT IMPLIED IMPORTS INCLUDES INSTANCE INTEGER INTERSECTION MAX MIN
	MINUS-INFINITY NOT-A-NUMBER NULL OBJECT OCTET OF OPTIONAL PATTERN PDV PLUS-INFINITY PRESENT PRIVATE REAL
	SEQUENCE SET SIZE STRING SYNTAX TAGS TRUE UNION UNIQUE UNIVERSAL WITH`)

// valueWords holds the reserved words that are values.
var valueWords = wordSet("TRUE FALSE NULL PLUS-INFINITY MINUS-INFINITY NOT-A-NUMBER")

func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// A lexer splits a file into tokens. After an error it goes on with the next character.
// Most of its methods are given the unread text, and advance l.at by what they read.
type lexer struct {
	file   *File
	text   string
	at     int // the offset of the next byte
	tokens []token
	errs   *Errors

	// inEncodingControl is set from ENCODING-CONTROL to END. Other encoding rules have a
	// notation of their own there, so an unknown character is not an error.
	inEncodingControl bool
}

// lex splits a file into tokens (X.680 12).
func lex(file *File, errs *Errors) []token {
	const bytesPerToken, maxGuess = 8, 1 << 20
	l := lexer{file: file, text: file.Text, errs: errs}
	l.tokens = make([]token, 0, min(len(file.Text)/bytesPerToken, maxGuess))
	for l.at < len(l.text) {
		l.next()
	}
	return l.tokens
}

// next reads one token, one comment or one character of white space.
func (l *lexer) next() {
	rest := l.text[l.at:]
	c := rest[0]
	switch {
	case c == ' ' || c >= '\t' && c <= '\r':
		l.at++
	case isLetter(c):
		kind := lowerName
		if c <= 'Z' {
			kind = upperName
		}
		l.name(kind, rest[:nameLength(rest)])
	case c == '&' && len(rest) > 1 && isLetter(rest[1]):
		l.name(fieldName, rest[:1+nameLength(rest[1:])])
	case isDigit(c):
		l.number(rest)
	case strings.HasPrefix(rest, "--"):
		l.lineComment(rest)
	case strings.HasPrefix(rest, "/*"):
		l.blockComment(rest)
	case strings.HasPrefix(rest, "::="), strings.HasPrefix(rest, "..."):
		l.emit(punctuation, 3)
	case strings.HasPrefix(rest, ".."):
		l.emit(punctuation, 2)
	case strings.IndexByte("{}()[]<>,.:;@|!^-=*", c) >= 0:
		l.emit(punctuation, 1)
	default:
		l.quoteOrUnicode(rest)
	}
}

// quoteOrUnicode handles quotes, and what word processors put in place of plain characters.
func (l *lexer) quoteOrUnicode(rest string) {
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case unicode.IsSpace(r), r == '\ufeff', r == '\u200b': // the last two are spaces of zero width
		l.at += size
	case r == '"':
		l.charString(rest, size, `"`)
	case r == '“', r == '”':
		l.charString(rest, size, `"“”`)
	case r == '\'', r == '‘', r == '’':
		l.digitString(rest, size)
	case r == '…':
		l.emitText(punctuation, size, "...")
	case r == '−':
		l.emitText(punctuation, size, "-")
	case l.inEncodingControl:
		l.at += size
	default:
		l.errorf("unexpected character %q", r)
		l.at += size
	}
}

func (l *lexer) name(kind tokenKind, text string) {
	underscore := strings.IndexByte(text, '_')
	switch {
	case text == "ENCODING-CONTROL":
		l.inEncodingControl = true
	case text == "END":
		l.inEncodingControl = false
	case underscore >= 0 && !l.inEncodingControl:
		l.errs.Toleratef(Pos{l.file, l.at + underscore}, "ASN.1 names cannot hold _; use a hyphen")
	}
	l.emit(kind, len(text))
}

// emit adds the next length bytes as a token.
func (l *lexer) emit(kind tokenKind, length int) {
	l.emitText(kind, length, l.text[l.at:l.at+length])
}

// emitText is like emit, for a token whose text is not what the file has.
func (l *lexer) emitText(kind tokenKind, length int, text string) {
	l.tokens = append(l.tokens, token{kind, int32(l.at), int32(l.at + length), text})
	l.at += length
}

func (l *lexer) errorf(format string, args ...any) {
	l.errs.Addf(Pos{l.file, l.at}, format, args...)
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

// nameLength returns the length of the name at the start of s. A hyphen belongs to it only
// if the name goes on after that. Underscores are allowed, since published modules have them.
func nameLength(s string) int {
	n := 0
	for n < len(s) {
		c := s[n]
		if c == '-' && n+1 < len(s) {
			c = s[n+1]
		}
		if !isLetter(c) && !isDigit(c) && c != '_' {
			break
		}
		n++
	}
	return n
}

// number reads an integer or a real number, without its sign.
func (l *lexer) number(s string) {
	endOfDigits := func(n int) int {
		for n < len(s) && isDigit(s[n]) {
			n++
		}
		return n
	}

	whole := endOfDigits(0)
	n := whole
	// X.680 12.9: a point needs no digits after it. But two points, as in 1..5, make a range.
	if strings.HasPrefix(s[n:], ".") && !strings.HasPrefix(s[n:], "..") {
		n = endOfDigits(n + 1)
	}
	if n+1 < len(s) && s[n]|0x20 == 'e' {
		exponent := n + 1
		if s[exponent] == '-' || s[exponent] == '+' {
			exponent++
		}
		if endOfDigits(exponent) > exponent {
			n = endOfDigits(exponent)
		}
	}

	if n == whole {
		l.emit(number, n)
	} else {
		l.emit(realNumber, n)
	}
}

// lineComment skips to the next pair of hyphens or the end of the line.
func (l *lexer) lineComment(s string) {
	n := 2
	for n < len(s) && s[n] != '\n' && s[n] != '\r' {
		if strings.HasPrefix(s[n:], "--") {
			n += 2
			// A row of an odd number of hyphens would leave a minus sign behind.
			if strings.HasPrefix(s[n:], "-") && (n+1 == len(s) || s[n+1] <= ' ') {
				n++
			}
			break
		}
		n++
	}
	l.at += n
}

// blockComment skips /* ... */. Such comments nest.
func (l *lexer) blockComment(s string) {
	depth := 0
	for n := 0; n+1 < len(s); n++ {
		switch s[n : n+2] {
		case "/*":
			depth++
			n++
		case "*/":
			depth--
			n++
		}
		if depth == 0 {
			l.at += n + 1
			return
		}
	}
	l.errorf("this comment is never closed with */")
	l.at += len(s)
}

// charString reads a string whose body begins at offset n of s, and ends at one of quotes.
// Two quotes in a row stand for one.
func (l *lexer) charString(s string, n int, quotes string) {
	var text strings.Builder
	for {
		i := strings.IndexAny(s[n:], quotes)
		if i < 0 {
			l.errorf("this string is never closed")
			l.at += len(s)
			return
		}
		text.WriteString(s[n : n+i])
		_, size := utf8.DecodeRuneInString(s[n+i:])
		n += i + size
		if !strings.HasPrefix(s[n:], `"`) {
			break
		}
		text.WriteByte('"')
		n++
	}
	l.emitText(charString, n, joinLines(text.String()))
}

// joinLines removes each line break and the spacing around it, which are not part of a
// string (X.680 12.14.1).
func joinLines(text string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		lines[i-1] = strings.TrimRight(lines[i-1], " \t\r")
		lines[i] = strings.TrimLeft(lines[i], " \t")
	}
	return strings.Join(lines, "")
}

// digitString reads '0101'B or '0F'H, which may hold white space. The opening quote
// takes the first open bytes of s.
func (l *lexer) digitString(s string, open int) {
	end := len(s) - len(strings.TrimLeft(s[open:], "0123456789abcdefABCDEF \t\r\n\u00a0"))
	digits := strings.Join(strings.Fields(s[open:end]), "")
	quote, size := utf8.DecodeRuneInString(s[end:])
	suffix := s[end+size:]
	closed := strings.ContainsRune("'‘’", quote)

	switch {
	case closed && strings.HasPrefix(suffix, "H"):
		l.emitText(hexString, end+size+1, digits)
	case closed && strings.HasPrefix(suffix, "B") && strings.Trim(digits, "01") == "":
		l.emitText(binaryString, end+size+1, digits)
	case l.inEncodingControl:
		l.at += open
	default:
		l.errorf("expected a string like '0101'B or '0F'H")
		l.emitText(hexString, end, "") // so that the parser does not report it again
	}
}
