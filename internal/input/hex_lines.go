package input

import (
	"strings"
	"unicode/utf8"
)

// A hexReader reads lines of hex. Dumps and arrays may be mixed with them.
type hexReader struct {
	*reader
	isWrapped bool // whether a message goes on until a blank line
	titles    titles
	found     bool // whether any message has begun

	// titlesAllowed is true at the top of the text, and after a dump or an array, whose shape
	// shows where a message is. Among plain lines of hex, a line of words is an error.
	titlesAllowed bool

	inComment   bool // between /* and */
	commentLine int  // where that comment began

	// These are the three kinds of message that may be in progress.
	dump  *dump
	array *array
	open  openMessage
}

// An openMessage is a message in plain hex, which may go on in the next line.
type openMessage struct {
	line    int // its first line, or 0 if no message is open
	data    []byte
	failed  bool // its error has been reported, and the rest of it is dropped
	inQuote bool // within '...'H
	hint    string
}

// readHex reads the whole input as hex.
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
	h.titles.reject("hex")
}

// line reads one line, as part of a dump, of an array, or of plain hex.
func (h *hexReader) line(l line) {
	// Try a dump before removing comments, since its column of characters may hold anything.
	if h.array == nil && !h.inComment {
		isDump := h.dumpLine(l)
		if isDump {
			return
		}
	}

	l.text = h.withoutBlockComments(l)
	text := withoutComment(l.text)
	switch {
	case h.array != nil:
		h.arrayLine(l, text)
		return
	case text == "":
		isBlank := strings.TrimSpace(l.text) == "" // and not just a comment
		if isBlank && !h.open.inQuote {
			h.endMessage()
		}
		return
	}

	h.endDump()
	isArray := h.startArray(l, text)
	if !isArray {
		h.plainLine(l, text)
	}
}

// plainLine reads text, which is the line l without its comments, as plain hex.
func (h *hexReader) plainLine(l line, text string) {
	text, hasBackslash := strings.CutSuffix(text, `\`)
	text = strings.TrimSpace(text)
	isFirst := h.open.line == 0
	if isFirst && h.titlesAllowed && isLoneTimestamp(text) { // which would also parse as hex
		h.titles.add(l)
		return
	}

	data, err := appendHex(h.open.data, withoutBytesPrefix(text))
	if err != nil && isFirst {
		// The line may be hex after a label, or a title.
		rest, hasLabel := cutLabel(text)
		afterLabel, labelErr := appendHex(h.open.data, withoutBytesPrefix(rest))
		switch {
		case hasLabel && labelErr == nil && len(afterLabel) > 1:
			text = rest
			data, err = afterLabel, nil
		case h.titlesAllowed && isTitle(text):
			h.titles.add(l)
			return
		case hasLabel && labelErr != nil:
			err = labelErr
		}
	}
	if err == nil && len(data) == 0 && isFirst && !strings.ContainsAny(text, `'"`) {
		return // only separators: a horizontal line, or a spreadsheet's empty row
	}
	h.extend(l, text, data, err)

	if (err == nil || h.open.inQuote) && strings.Count(text, "'")%2 == 1 {
		h.open.inQuote = !h.open.inQuote
	}
	goesOn := hasBackslash || endsInSeparator(text) || h.isWrapped || h.open.inQuote
	if !goesOn {
		h.endMessage()
	}
}

// isLoneTimestamp reports whether text is a date or a time, with no words beside it.
func isLoneTimestamp(text string) bool {
	const maxLength = 39
	return len(text) <= maxLength && timestamp.MatchString(text) && isTitle(text) && !hasWord(text, 2)
}

// endsInSeparator reports whether text ends in a comma or a colon that joins it to the
// next line. It does so only if the same sign also separates the bytes within the line.
func endsInSeparator(text string) bool {
	for _, separator := range []string{",", ":"} {
		body, atEnd := strings.CutSuffix(text, separator)
		if atEnd && strings.Contains(strings.TrimRight(body, separator), separator) {
			return true
		}
	}
	return false
}

// cutLabel returns the hex at the end of a line from a log, such as "12:00:01 [S1AP] rx: 00 11".
// It reports false if the start of the line might be damaged hex instead of a label.
func cutLabel(text string) (rest string, found bool) {
	const maxLabel = 300
	head := text[:min(len(text), maxLabel)]
	end := 0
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

// withoutBytesPrefix drops the b of Python's b"\x01", and the X of SQL's X'01'.
func withoutBytesPrefix(text string) string {
	for _, start := range []string{`b'\x`, `b"\x`, "X'", "x'"} {
		if strings.HasPrefix(text, start) {
			return text[1:]
		}
	}
	return text
}

// extend records that text, a part of l, was added to the open message. The result of that was data and err.
func (h *hexReader) extend(l line, text string, data []byte, err *syntaxError) {
	m := &h.open
	if m.line == 0 {
		h.begin(false)
		m.line = l.number
		isFullXXDLine := len(data) == 30 && len(text) == 60 // from xxd -p
		isFullODLine := len(data) == 16 && len(text) >= 47  // from od -An -tx1
		if !h.isWrapped && (isFullXXDLine || isFullODLine) {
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
	h.found = true
	h.titlesAllowed = titlesAllowed
}

// failAt reports err with its column. The error is about text, which is a part of l.
func (h *hexReader) failAt(l line, text string, err *syntaxError) {
	at := l.place()
	if start := strings.Index(l.text, text); start >= 0 {
		at.Column = utf8.RuneCountInString(l.text[:start+len(text)-len(err.rest)]) + 1
	}
	h.fail(at, "%w", err)
}

// endMessage emits the open message, if there is one.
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

// withoutBlockComments replaces C's comments, which may span lines, with spaces. A line that has
// nothing else becomes a line comment, because a blank line would end the message.
func (h *hexReader) withoutBlockComments(l line) string {
	if !h.inComment && !strings.Contains(withoutComment(l.text), "/*") && !strings.HasPrefix(strings.TrimSpace(l.text), "/*") {
		return l.text
	}
	var out strings.Builder
	text := l.text
	for text != "" {
		if h.inComment {
			comment, rest, closed := strings.Cut(text, "*/")
			out.WriteString(strings.Repeat(" ", utf8.RuneCountInString(comment)+len("/**/")))
			text = rest
			h.inComment = !closed
			continue
		}
		code, rest, opened := strings.Cut(text, "/*")
		out.WriteString(code)
		text = rest
		h.inComment = opened
		h.commentLine = l.number
	}
	if strings.TrimSpace(out.String()) == "" {
		return "#"
	}
	return out.String()
}
