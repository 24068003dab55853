package cli

import "bufio"

// A jsonIndenter indents compact JSON as json.Indent does, but takes it in parts
// of any size. So a message need not be held whole in order to be shown.
type jsonIndenter struct {
	out           *bufio.Writer
	depth         int
	quoted        bool // inside a string
	escaped       bool // inside a string, after a backslash
	hasJustOpened bool // an empty object or array stays on one line
}

func (w *jsonIndenter) Write(text []byte) (int, error) {
	for _, c := range text {
		w.add(c)
	}
	_, err := w.out.Write(nil) // the error is sticky
	return len(text), err
}

func (w *jsonIndenter) add(c byte) {
	if w.quoted {
		w.quoted = w.escaped || c != '"'
		w.escaped = !w.escaped && c == '\\'
		_ = w.out.WriteByte(c)
		return
	}
	closes := c == '}' || c == ']'
	if closes {
		w.depth--
	}
	// A line ends after an opening bracket and before a closing one, unless the two are neighbours.
	if closes != w.hasJustOpened {
		w.newLine()
	}
	_ = w.out.WriteByte(c)
	w.hasJustOpened = c == '{' || c == '['
	switch c {
	case '{', '[':
		w.depth++
	case ',':
		w.newLine()
	case ':':
		_ = w.out.WriteByte(' ')
	case '"':
		w.quoted = true
	}
}

func (w *jsonIndenter) newLine() {
	_ = w.out.WriteByte('\n')
	for range w.depth {
		_, _ = w.out.WriteString("  ")
	}
}
