package input

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A syntaxError is a fault at the start of rest, which is the end of some text.
type syntaxError struct {
	rest  string
	cause string
}

func (e *syntaxError) Error() string { return e.cause }

func unexpected(rest string) *syntaxError {
	c, _ := utf8.DecodeRuneInString(rest)
	return &syntaxError{rest, fmt.Sprintf("expected a hex digit, found %q", c)}
}

// appendHex appends the bytes that text spells in groups of hex digits. A group
// has whole bytes, except that one digit will do after "0x".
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

// cutLabel splits a line of a log, such as "12:00:01 [S1AP] rx: 00 11", before
// its hex. It reports false if the start might be damaged hex instead.
func cutLabel(text string) (rest string, found bool) {
	const maxLabel = 300
	head, end := text[:min(len(text), maxLabel)], 0
	for _, mark := range []string{": ", ":\t", "=", "] ", "> "} {
		if i := strings.LastIndex(head, mark); i >= 0 {
			end = max(end, i+len(mark))
		}
	}
	label := timestamp.ReplaceAllString(text[:end], "")
	if !hasWord(label, 2) || hexRun.MatchString(label) {
		return "", false
	}
	return strings.TrimSpace(text[end:]), true
}

// A hexReader reads lines of hex, among which may be dumps and arrays.
type hexReader struct {
	*reader
	isWrapped bool
	titles    titles
	// titlesAllowed holds at the top, and around dumps and arrays, whose own
	// shape shows where a message is.
	titlesAllowed bool
	found         bool
	inComment     bool // between /* and */
	commentLine   int

	dump  *dump
	array *array
	open  openMessage
}

// An openMessage is hex that may go on in the next line.
type openMessage struct {
	line    int // the first, or 0 if none is open
	data    []byte
	failed  bool
	inQuote bool
	hint    string
}

func (r *reader) readHex(isWrapped bool) {
	h := hexReader{reader: r, isWrapped: isWrapped, titles: titles{reader: r}, titlesAllowed: true}
	for l := range r.lines() {
		h.line(l)
	}
	h.endDump()
	h.endMessage()
	if h.array != nil {
		r.fail(Place{Line: h.array.line}, "this array is not closed")
	}
	if h.inComment {
		r.fail(Place{Line: h.commentLine}, "this comment is not closed")
	}
	if h.found {
		h.titles.confirm()
	}
	h.titles.refuse("hex")
}

func (h *hexReader) line(l line) {
	// A dump comes first, since its column of characters may hold anything.
	if h.array == nil && !h.inComment && h.dumpLine(l) {
		return
	}
	l.text = h.withoutBlockComments(l)
	text := withoutComment(l.text)
	switch {
	case h.array != nil:
		h.arrayLine(l, text)
		return
	case text == "":
		if strings.TrimSpace(l.text) == "" && !h.open.inQuote {
			h.endMessage()
		}
		return
	}
	h.endDump()
	if h.startArray(l, text) {
		return
	}

	text, isContinued := strings.CutSuffix(text, `\`)
	text = strings.TrimSpace(text)
	if h.open.line == 0 && h.titlesAllowed && len(text) < 40 && timestamp.MatchString(text) && isTitle(text) && !hasWord(text, 2) {
		h.titles.add(l)
		return
	}
	data, err := appendHex(h.open.data, withoutBytesPrefix(text))
	if err != nil && h.open.line == 0 {
		rest, isLabelled := cutLabel(text)
		if labelled, labelErr := appendHex(h.open.data, withoutBytesPrefix(rest)); isLabelled && labelErr == nil && len(labelled) > 1 {
			data, err, text = labelled, nil, rest
		} else if h.titlesAllowed && isTitle(text) {
			h.titles.add(l)
			return
		} else if isLabelled && labelErr != nil {
			err = labelErr
		}
	}
	if err == nil && len(data) == 0 && h.open.line == 0 && !strings.ContainsAny(text, `'"`) {
		return // a rule, or a spreadsheet's empty row
	}
	h.extend(l, text, data, err)

	if (err == nil || h.open.inQuote) && strings.Count(text, "'")%2 == 1 {
		h.open.inQuote = !h.open.inQuote
	}
	// A separator at the end joins lines only if it also parts the bytes within them.
	for _, separator := range []string{",", ":"} {
		body, atEnd := strings.CutSuffix(text, separator)
		isContinued = isContinued || atEnd && strings.Contains(strings.TrimRight(body, separator), separator)
	}
	if !isContinued && !h.isWrapped && !h.open.inQuote {
		h.endMessage()
	}
}

// withoutBytesPrefix drops the b of Python's b"\x01", and the X of SQL's X'01'.
func withoutBytesPrefix(text string) string {
	for _, start := range []string{`b'\x`, `b"\x`, "X'", "x'"} {
		if strings.HasPrefix(text, start) {
			return text[1:]
		}
	}
	return text
}

// extend records the result of adding text, a part of l, to the open message.
func (h *hexReader) extend(l line, text string, data []byte, err *syntaxError) {
	m := &h.open
	if m.line == 0 {
		h.begin(false)
		m.line = l.number
		// The widths of xxd -p and of od -An -tx1.
		if !h.isWrapped && (len(data) == 30 && len(text) == 60 || len(data) == 16 && len(text) >= 47) {
			m.hint = "each line is read as one message; if this one goes on in the next, use --from wrapped-hex"
		}
	} else {
		m.hint = ""
	}
	m.data = data
	switch {
	case m.failed:
		m.data = data[:0]
	case err != nil:
		m.failed = true
		h.failAt(l, text, err)
	case len(data) > h.MaxSize:
		m.failed = true
		h.fail(Place{Line: m.line}, "%w", h.tooLarge())
	}
}

// begin notes that a message starts.
func (h *hexReader) begin(titlesAllowed bool) {
	h.titles.confirm()
	h.found, h.titlesAllowed = true, titlesAllowed
}

// failAt reports err, which is about text, a part of l.
func (h *hexReader) failAt(l line, text string, err *syntaxError) {
	at := l.place()
	if start := strings.Index(l.text, text); start >= 0 {
		at.Column = utf8.RuneCountInString(l.text[:start+len(text)-len(err.rest)]) + 1
	}
	h.fail(at, "%w", err)
}

func (h *hexReader) endMessage() {
	switch m := h.open; {
	case m.line == 0 || m.failed:
	case m.inQuote:
		h.fail(Place{Line: m.line}, "this quote is not closed")
	default:
		h.emit(Message{Bytes: m.data, Place: Place{Line: m.line}, Hint: m.hint})
	}
	h.open = openMessage{data: h.open.data[:0]}
}

// withoutBlockComments blanks C's comments, which may span lines. A line that
// is nothing else becomes a line comment, so that it ends no message.
func (h *hexReader) withoutBlockComments(l line) string {
	if !h.inComment && !strings.Contains(withoutComment(l.text), "/*") && !strings.HasPrefix(strings.TrimSpace(l.text), "/*") {
		return l.text
	}
	var out strings.Builder
	for text := l.text; text != ""; {
		if h.inComment {
			comment, rest, closed := strings.Cut(text, "*/")
			out.WriteString(strings.Repeat(" ", utf8.RuneCountInString(comment)+len("/**/")))
			text, h.inComment = rest, !closed
			continue
		}
		code, rest, opened := strings.Cut(text, "/*")
		out.WriteString(code)
		text, h.inComment, h.commentLine = rest, opened, l.number
	}
	if strings.TrimSpace(out.String()) == "" {
		return "#"
	}
	return out.String()
}
