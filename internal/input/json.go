package input

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"strings"

	"github.com/busyhour/busyhour/internal/charset"
)

// JSONValues is [Messages] for a text of JSON values, one a line or each over
// many. It finds only where they begin and end, and yields a damaged one as it
// is, so that one bad line does not cost the rest.
//
// If arrayErr is not nil, no array is wanted. One is then refused with that error
// at its first bracket, and passed over without being held.
func JSONValues(r io.Reader, name string, opts Options, arrayErr error) iter.Seq2[Message, error] {
	return readWith(func(r *reader) {
		r.push(charset.NewReader(r.in))
		s := jsonScanner{reader: r, arrayErr: arrayErr, line: 1}
		for !r.stopped && s.skipSpace() {
			s.value()
		}
	}, r, name, opts)
}

type jsonScanner struct {
	*reader
	arrayErr error
	line     int
	inRows   bool // whether the last value took one line

	// The value at hand.
	place   Place
	text    blockBuffer
	refused bool // its error has been yielded, and no more of it is kept
}

// ahead returns the next octet, or 0 at the end.
func (s *jsonScanner) ahead() byte {
	if b := s.peek(1); len(b) > 0 {
		return b[0]
	}
	return 0
}

// passOctet passes the next octet, and counts the line that it may end.
func (s *jsonScanner) passOctet() {
	if s.ahead() == '\n' {
		s.line++
	}
	s.skip(1)
}

func (s *jsonScanner) skipSpace() bool {
	for strings.IndexByte(" \t\n", s.ahead()) >= 0 {
		s.passOctet()
	}
	return len(s.peek(1)) > 0
}

// keep adds a part to the value at hand.
func (s *jsonScanner) keep(part []byte) {
	switch {
	case s.refused:
	case s.text.size+len(part) > s.MaxSize:
		s.refuse(s.tooLarge())
	default:
		s.text.write(part)
	}
}

func (s *jsonScanner) refuse(err error) {
	s.refused = true
	s.text.reset()
	s.fail(s.place, "%w", err)
}

// takeUntil keeps octets up to one of stops, or the end.
func (s *jsonScanner) takeUntil(stops string) {
	for !s.stopped {
		part := s.arrived()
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

func (s *jsonScanner) value() {
	s.place, s.refused = Place{Line: s.line}, false
	s.text.reset()
	if strings.IndexByte(`{["`, s.ahead()) < 0 {
		s.bare()
		return
	}
	if s.ahead() == '[' && s.arrayErr != nil {
		s.refuse(s.arrayErr)
	}
	s.bracketed()
	if !s.refused {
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
	case s.refused, len(text) == 0:
	case text[0] == '#' || bytes.HasPrefix(text, []byte("//")):
	case !s.yielded && text[0] >= 'A' && !bytes.ContainsAny(text, `{}[]"`) && bytes.ContainsRune(text, ' '):
		s.warn(s.place, "this line is not JSON, and is taken for a title")
	default:
		s.emit(Message{Bytes: text, Place: s.place})
	}
}

// bracketed takes an object, an array or a string.
func (s *jsonScanner) bracketed() {
	var open brackets
	for !s.stopped {
		part := s.arrived()
		if len(part) == 0 {
			return
		}
		if n := open.scan(part); n > 0 {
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

// startsNextValue reports whether the line ahead begins another value, although the one at hand is open.
func (s *jsonScanner) startsNextValue(open *brackets) bool {
	if s.ahead() != '{' {
		return false
	}
	// An object at the margin is the next value, unless this one has just asked for a part.
	if strings.IndexByte("[,:", open.last) < 0 {
		return true
	}
	// Even then, a first line is taken for a damaged row among rows, or if it
	// is refused and leaves more open than a list of values would.
	return s.line == s.place.Line+1 && (s.inRows || s.refused && open.depth > 1)
}

// brackets follows what is open in a value.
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
