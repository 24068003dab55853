package input

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// An array is bytes in brackets, as in C, Go, Java, Python, Rust or Erlang. A number
// without a prefix may be hex or decimal, and which it is shows only when all the
// elements have been seen. So the array is read both ways.
type array struct {
	line   int    // where it begins
	closer string // the bracket that ends it
	failed bool   // its error has been reported

	asHex     []byte // the elements as plain hex
	asLiteral []byte // the elements as a compiler would read them

	// This is the evidence for choosing between the two.
	notHex   bool // some element is not whole bytes of hex
	notCode  bool // some element is not a literal of one byte, or has a leading 0
	isCode   bool // the array is part of a declaration, or has elements with 0x
	hasComma bool
}

var (
	// arrayStart matches up to the bracket that opens the bytes.
	arrayStart = regexp.MustCompile(`^(.*\{|(?:.*[=(:]\s*)?(?:&|vec!)?\[|.*<<)`)
	// declaration is a line of code around an array that holds none of its bytes.
	declaration = regexp.MustCompile(`^((static|const|unsigned|uint8_t|char|byte|u8)\b.*=|.*_len\s*=\s*\d+;)$`)
	// elementCast blanks the casts before elements.
	elementCast = strings.NewReplacer("(byte)", "      ", "(char)", "      ", "(uint8_t)", "         ")
)

// arrayClosers has the closing bracket for the last byte of each opening one.
var arrayClosers = map[byte]string{'{': "}", '[': "]", '<': ">>"}

// startArray reports whether a line opens or declares an array, and if so reads it.
// The text is the line l without its comments.
func (h *hexReader) startArray(l line, text string) bool {
	const maxDeclaration = 300
	if !strings.ContainsAny(text, "{[<=") {
		return false
	}
	if len(text) < maxDeclaration && declaration.MatchString(text) {
		return true
	}

	head := text[:min(len(text), maxDeclaration)]
	if i := strings.IndexByte(head, '{'); i >= 0 {
		head = head[:i+1]
	}
	start := arrayStart.FindString(head)
	if start == "" {
		return false
	}
	closer := arrayClosers[start[len(start)-1]]
	rest := text[len(start):]
	if !bracketsHoldBytes(start, rest, closer) {
		return false
	}

	h.endMessage()
	h.begin(true)
	isCode := closer == ">>" || closer == "}" && len(start) > 1
	h.array = &array{line: l.number, closer: closer, isCode: isCode}
	h.arrayLine(l, rest)
	return true
}

// bracketsHoldBytes tells an array from the brackets in a log's label or in a title.
// The line is split into start, which ends with the opening bracket, and rest.
func bracketsHoldBytes(start, rest, closer string) bool {
	body, after, _ := strings.Cut(rest, closer)
	body = strings.TrimSpace(elementCast.Replace(body))
	switch {
	case strings.Trim(after, " ;,)") != "": // more follows the brackets
		return false
	case body != "" && !isHexDigit(body[0]) && body[0] != '-':
		return false
	case hexRun.MatchString(timestamp.ReplaceAllString(start, "")): // the data comes before the brackets
		return false
	}
	return !isTitle(body)
}

// arrayLine reads the elements in text, a part of the line l. At the closing bracket it emits the array.
func (h *hexReader) arrayLine(l line, text string) {
	a := h.array
	body, after, isClosed := strings.Cut(text, a.closer)
	a.hasComma = a.hasComma || strings.Contains(body, ",")
	isGap := func(c rune) bool { return c == ',' || c == ' ' || c == '\t' || c == '\\' }
	for element := range strings.FieldsFuncSeq(elementCast.Replace(body), isGap) {
		if a.failed {
			break
		}
		a.add(element)
		if a.notCode && a.notHex {
			a.failed = true
			h.fail(l.place(), "expected a byte, found %s", excerpt(element))
		} else if max(len(a.asHex), len(a.asLiteral)) > h.MaxSize {
			a.failed = true
			h.fail(Place{Line: a.line}, "%w", h.tooLarge())
		}
	}
	if !isClosed {
		return
	}

	h.array = nil
	at := Place{Line: a.line}
	switch {
	case a.failed:
	case strings.Trim(after, " ;,).") != "":
		h.fail(l.place(), "expected the line to end after the array, found %s", excerpt(after))
	case !a.notCode && (a.isCode || a.notHex || len(a.asHex) == 0):
		h.emit(Message{Bytes: a.asLiteral, Place: at})
	case a.notCode || !a.hasComma:
		h.emit(Message{Bytes: a.asHex, Place: at})
	default:
		h.fail(at, "these numbers may be hex or decimal; write 0x before each, or drop the brackets if they are hex")
	}
}

// add reads an element both ways, and records which ways fail.
func (a *array) add(element string) {
	digits, isPrefixed := cutHexPrefix(element)
	a.isCode = a.isCode || isPrefixed
	if !a.notHex {
		var err *syntaxError
		a.asHex, err = appendHex(a.asHex, element)
		a.notHex = err != nil || !isHexDigit(element[0])
	}

	base := 10
	if isPrefixed {
		base = 16
		digits = strings.TrimRight(digits, "uU") // C's suffix for unsigned
	}
	n, err := strconv.ParseInt(digits, base, 16)
	isPadded := !isPrefixed && len(digits) > 1 && digits[0] == '0'
	isByte := err == nil && math.MinInt8 <= n && n <= math.MaxUint8 // Java's bytes are signed
	a.notCode = a.notCode || !isByte || isPadded
	a.asLiteral = append(a.asLiteral, byte(n))
}
