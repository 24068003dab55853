package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	upperName            // a type, class, set or module reference, or a reserved word
	lowerName            // an identifier, or a value or object reference
	fieldName            // &name
	number
	realNumber
	charString
	binaryString
	hexString
	punctuation
)

type token struct {
	kind       tokenKind
	start, end int32
	text       string // for strings, what is between the quotes
}

type lexer struct {
	file   *File
	text   string
	at     int
	tokens []token
	errs   *Errors

	inControl bool // from ENCODING-CONTROL to END, where other rules have a notation of their own
}

// lex splits a file into tokens (X.680 12).
func lex(file *File, errs *Errors) []token {
	l := lexer{file: file, text: file.Text, errs: errs, tokens: make([]token, 0, min(len(file.Text)/8, 1<<20))}
	for l.at < len(l.text) {
		l.next()
	}
	return l.tokens
}

func (l *lexer) next() {
	rest := l.text[l.at:]
	switch c := rest[0]; {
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
		l.other(rest)
	}
}

// other handles quotes, and what word processors put in place of plain characters.
func (l *lexer) other(rest string) {
	switch r, size := utf8.DecodeRuneInString(rest); {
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
	case l.inControl:
		l.at += size
	default:
		l.fail("unexpected character %q", r)
		l.at += size
	}
}

func (l *lexer) name(kind tokenKind, text string) {
	switch underscore := strings.IndexByte(text, '_'); {
	case text == "ENCODING-CONTROL":
		l.inControl = true
	case text == "END":
		l.inControl = false
	case underscore >= 0 && !l.inControl:
		l.errs.Toleratef(Pos{l.file, l.at + underscore}, "ASN.1 names cannot hold _; use a hyphen")
	}
	l.emit(kind, len(text))
}

func (l *lexer) emit(kind tokenKind, length int) {
	l.emitText(kind, length, l.text[l.at:l.at+length])
}

func (l *lexer) emitText(kind tokenKind, length int, text string) {
	l.tokens = append(l.tokens, token{kind, int32(l.at), int32(l.at + length), text})
	l.at += length
}

func (l *lexer) fail(format string, args ...any) {
	l.errs.Addf(Pos{l.file, l.at}, format, args...)
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

// nameLength measures a name, in which a hyphen must be followed by a letter or digit.
// It takes in underscores, which published modules have.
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

func (l *lexer) number(s string) {
	digits := func(n int) int {
		for n < len(s) && isDigit(s[n]) {
			n++
		}
		return n
	}
	whole := digits(0)
	n := whole
	// X.680 12.9: a point needs no digits after it. Two are a range.
	if strings.HasPrefix(s[n:], ".") && !strings.HasPrefix(s[n:], "..") {
		n = digits(n + 1)
	}
	if n+1 < len(s) && s[n]|0x20 == 'e' {
		exponent := n + 1
		if s[exponent] == '-' || s[exponent] == '+' {
			exponent++
		}
		if digits(exponent) > exponent {
			n = digits(exponent)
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
			// A rule of an odd number of hyphens would leave a minus behind.
			if strings.HasPrefix(s[n:], "-") && (n+1 == len(s) || s[n+1] <= ' ') {
				n++
			}
			break
		}
		n++
	}
	l.at += n
}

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
	l.fail("this comment is never closed with */")
	l.at += len(s)
}

func (l *lexer) charString(s string, n int, quotes string) {
	var text strings.Builder
	for {
		i := strings.IndexAny(s[n:], quotes)
		if i < 0 {
			l.fail("this string is never closed")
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
	// X.680 12.14.1: a line break and the spacing around it are no part of the string.
	lines := strings.Split(text.String(), "\n")
	for i := 1; i < len(lines); i++ {
		lines[i-1], lines[i] = strings.TrimRight(lines[i-1], " \t\r"), strings.TrimLeft(lines[i], " \t")
	}
	l.emitText(charString, n, strings.Join(lines, ""))
}

// digitString reads '0101'B or '0F'H.
func (l *lexer) digitString(s string, open int) {
	body := len(s) - len(strings.TrimLeft(s[open:], "0123456789abcdefABCDEF \t\r\n\u00a0"))
	digits := strings.Join(strings.Fields(s[open:body]), "")
	quote, size := utf8.DecodeRuneInString(s[body:])
	suffix := s[body+size:]
	switch closed := strings.ContainsRune("'‘’", quote); {
	case closed && strings.HasPrefix(suffix, "H"):
		l.emitText(hexString, body+size+1, digits)
	case closed && strings.HasPrefix(suffix, "B") && strings.Trim(digits, "01") == "":
		l.emitText(binaryString, body+size+1, digits)
	case l.inControl:
		l.at += open
	default:
		l.fail("expected a string like '0101'B or '0F'H")
		l.emitText(hexString, body, "")
	}
}
