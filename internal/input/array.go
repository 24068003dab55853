package input

import (
	"regexp"
	"strconv"
	"strings"
)

// An array is bytes in brackets, as in C, Go, Java, Python, Rust or Erlang.
// Whether its bare numbers are hex or decimal shows only once all are seen, so
// it is read both ways.
type array struct {
	line      int
	closer    string
	asHex     []byte
	asLiteral []byte // each element as a program would read it
	notCode   bool   // some element is no literal of one byte, or is padded with 0
	notHex    bool   // some element is not whole bytes of hex
	isCode    bool   // it is declared, or has elements with 0x
	hasComma  bool
	failed    bool
}

var (
	// arrayStart matches up to the bracket that opens the bytes.
	arrayStart = regexp.MustCompile(`^(.*\{|(?:.*[=(:]\s*)?(?:&|vec!)?\[|.*<<)`)
	// declaration is a line of code around an array that holds none of its bytes.
	declaration = regexp.MustCompile(`^((static|const|unsigned|uint8_t|char|byte|u8)\b.*=|.*_len\s*=\s*\d+;)$`)
	elementCast = strings.NewReplacer("(byte)", "      ", "(char)", "      ", "(uint8_t)", "         ")
)

// startArray reads text, the code of l, if it opens or declares an array.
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
	closer := map[byte]string{'{': "}", '[': "]", '<': ">>"}[start[len(start)-1]]
	body, after, _ := strings.Cut(text[len(start):], closer)
	body = strings.TrimSpace(elementCast.Replace(body))
	// Brackets in a log's label or a title hold no bytes.
	if strings.Trim(after, " ;,)") != "" || body != "" && !isHexDigit(body[0]) && body[0] != '-' ||
		hexRun.MatchString(timestamp.ReplaceAllString(start, "")) || isTitle(body) {
		return false
	}
	h.endMessage()
	h.begin(true)
	h.array = &array{line: l.number, closer: closer, isCode: closer == ">>" || closer == "}" && len(start) > 1}
	h.arrayLine(l, text[len(start):])
	return true
}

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
		base, digits = 16, strings.TrimRight(digits, "uU")
	}
	n, err := strconv.ParseInt(digits, base, 16)
	isPadded := !isPrefixed && len(digits) > 1 && digits[0] == '0'
	a.notCode = a.notCode || err != nil || n < -128 || n > 255 || isPadded // Java's bytes are signed
	a.asLiteral = append(a.asLiteral, byte(n))
}
