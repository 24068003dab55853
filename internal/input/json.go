package input

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"strings"

	"github.com/busyhour/busyhour/internal/charset"
)

// JSONValues is like [Messages], for a text of JSON values. A value may take one line or many.
// JSONValues finds only where each begins and ends. It yields a damaged value as it is,
// so that one bad line does not lose the rest.
//
// If arrayErr is not nil, a value that is an array gives that error at its first bracket.
// It is then skipped without being kept in memory.
func JSONValues(r io.Reader, name string, opts Options, arrayErr error) iter.Seq2[Message, error] {
	return readWith(func(r *reader) {
		r.push(charset.NewReader(r.in))
		s := jsonScanner{reader: r, arrayErr: arrayErr, line: 1}
		for !r.stopped && s.skipSpace() {
			s.value()
		}
	}, r, name, opts)
}

// A jsonScanner splits a text into JSON values.
type jsonScanner struct {
	*reader
	arrayErr error
	line     int
	inRows   bool // whether the last value took one line, as in JSON Lines

	// These describe the current value.
	place    Place
	text     blockBuffer
	rejected bool // its error has been yielded, and no more of it is kept
}

// ahead returns the next octet, or 0 at the end.
func (s *jsonScanner) ahead() byte {
	if b := s.peek(1); len(b) > 0 {
		return b[0]
	}
	return 0
}

// passOctet consumes the next octet, and counts it if it is a line end.
func (s *jsonScanner) passOctet() {
	if s.ahead() == '\n' {
		s.line++
	}
	s.skip(1)
}

// skipSpace consumes white space, and reports whether any input is left.
func (s *jsonScanner) skipSpace() bool {
	for strings.IndexByte(" \t\n", s.ahead()) >= 0 {
		s.passOctet()
	}
	return len(s.peek(1)) > 0
}

// keep adds a part to the current value, unless that would make it too large.
func (s *jsonScanner) keep(part []byte) {
	switch {
	case s.rejected:
	case s.text.size+len(part) > s.MaxSize:
		s.reject(s.tooLarge())
	default:
		s.text.write(part)
	}
}

// reject reports an error for the current value, and drops its text.
func (s *jsonScanner) reject(err error) {
	s.rejected = true
	s.text.reset()
	s.fail(s.place, "%w", err)
}

// takeUntil keeps octets up to one of stops, or the end.
func (s *jsonScanner) takeUntil(stops string) {
	for !s.stopped {
		part := s.buffered()
		if n := bytes.IndexAny(part, stops); n >= 0 {
			part = part[:n]
		}
		if len(part) == 0 {
			return
		}
		s.keep(part)
		s.skip(int64(len(part)))
	}
}

// value reads and emits one value.
func (s *jsonScanner) value() {
	s.place = Place{Line: s.line}
	s.rejected = false
	s.text.reset()
	if strings.IndexByte(`{["`, s.ahead()) < 0 {
		s.bare()
		return
	}
	if s.ahead() == '[' && s.arrayErr != nil {
		s.reject(s.arrayErr)
	}
	s.bracketed()
	if !s.rejected {
		s.emit(Message{Bytes: s.text.take(), Place: s.place})
	}
}

// bare reads a number or a literal, or else the rest of a line that is not JSON.
func (s *jsonScanner) bare() {
	s.takeUntil(" \t\n")
	text := s.text.take()
	if !json.Valid(text) {
		s.keep(text)
		s.takeUntil("\n")
		text = s.text.take()
	}
	switch {
	case s.rejected, len(text) == 0:
	case text[0] == '#' || bytes.HasPrefix(text, []byte("//")): // a comment
	case !s.yielded && text[0] >= 'A' && !bytes.ContainsAny(text, `{}[]"`) && bytes.ContainsRune(text, ' '):
		s.warn(s.place, "this line is not JSON, and is taken for a title")
	default:
		s.emit(Message{Bytes: text, Place: s.place})
	}
}

// bracketed reads an object, an array or a string. If it is not closed, it ends where the next value seems to begin.
func (s *jsonScanner) bracketed() {
	var open brackets
	for !s.stopped {
		part := s.buffered()
		if len(part) == 0 {
			return
		}
		n := open.scan(part)
		if n > 0 {
			s.keep(part[:n])
			s.skip(int64(n))
			if open.closed() {
				s.inRows = s.line == s.place.Line
				return
			}
			continue
		}
		s.keep(part[:1]) // a line end
		s.passOctet()
		if open.quoted || s.startsNextValue(&open) {
			return
		}
	}
}

// startsNextValue reports whether the next line begins another value, although the current one is still open.
func (s *jsonScanner) startsNextValue(open *brackets) bool {
	if s.ahead() != '{' {
		return false
	}
	// An object at the left margin is the next value, unless the current one expects a value here.
	if strings.IndexByte("[,:", open.last) < 0 {
		return true
	}
	// Even then, the current value may be one line that was cut short. Assume so if earlier values
	// took one line each, or if it was rejected and has more brackets open than a plain list would.
	return s.line == s.place.Line+1 && (s.inRows || s.rejected && open.depth > 1)
}

// brackets tracks the brackets and quotes that are open in a value.
type brackets struct {
	depth           int
	quoted, escaped bool
	last            byte // the last octet outside strings that is not a space
}

func (b *brackets) closed() bool { return b.depth == 0 && !b.quoted }

// scan returns how much of text comes before the end of the line or of the value.
func (b *brackets) scan(text []byte) int {
	for i, c := range text {
		switch {
		case c == '\n':
			return i
		case b.escaped:
			b.escaped = false
			continue
		case c == '"':
			b.quoted = !b.quoted
		case b.quoted:
			b.escaped = c == '\\'
			continue
		case c == ' ', c == '\t':
			continue
		case c == '{', c == '[':
			b.depth++
		case c == '}', c == ']':
			b.depth--
		}
		b.last = c
		if b.closed() {
			return i + 1
		}
	}
	return len(text)
}
