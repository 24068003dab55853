package input

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"strings"
)

// JSONValues is [Messages] for a text of JSON values, one a line or each over
// many. It finds only where they begin and end, and yields a damaged one as it
// is, so that one bad line does not cost the rest.
func JSONValues(r io.Reader, name string, opts Options) iter.Seq2[Message, error] {
	return readWith(func(r *reader) {
		r.decodeText(r.head())
		s := jsonScanner{reader: r, line: 1}
		for !r.stopped && s.skipSpace() {
			s.value()
		}
	}, r, name, opts)
}

type jsonScanner struct {
	*reader
	line   int
	text   []byte
	inRows bool // whether the last value took one line
}

// ahead returns the next octet, or 0 at the end.
func (s *jsonScanner) ahead() byte {
	if b := s.peek(1); len(b) > 0 {
		return b[0]
	}
	return 0
}

func (s *jsonScanner) next() (c byte, ok bool) {
	c, err := s.in.ReadByte()
	if c == '\n' || c == '\r' && s.ahead() != '\n' {
		s.line++
	}
	if len(s.text) <= s.MaxSize && err == nil {
		s.text = append(s.text, c)
	}
	return c, err == nil
}

func (s *jsonScanner) skipSpace() bool {
	for strings.IndexByte(" \t\r\n"+endOfFileMark, s.ahead()) >= 0 {
		s.text = s.text[:0]
		s.next()
	}
	return len(s.peek(1)) > 0
}

// until takes octets up to one of stops, or the end.
func (s *jsonScanner) until(stops string) {
	for len(s.peek(1)) > 0 && strings.IndexByte(stops, s.ahead()) < 0 {
		s.next()
	}
}

func (s *jsonScanner) value() {
	at := Place{Line: s.line}
	s.text = s.text[:0]
	if strings.IndexByte(`{["`, s.ahead()) >= 0 {
		s.bracketed(at.Line)
	} else if s.until(" \t\r\n"); !json.Valid(s.text) {
		s.until("\r\n")
		switch {
		case s.text[0] == '#' || bytes.HasPrefix(s.text, []byte("//")):
			return
		case !s.yielded && s.text[0] >= 'A' && !bytes.ContainsAny(s.text, `{}[]"`) && bytes.ContainsRune(s.text, ' '):
			s.warn(at, "this line is not JSON, and is taken for a title")
			return
		}
	}
	s.emit(Message{Bytes: s.text, Place: at})
}

// bracketed takes an object, an array or a string that begins on the first line.
func (s *jsonScanner) bracketed(first int) {
	depth, quoted, last := 0, false, byte(0)
	for {
		c, ok := s.next()
		switch lineEnd := c == '\n' || c == '\r'; {
		case !ok, lineEnd && quoted:
			return
		case lineEnd:
			// An object at the margin is the next value, unless this one has just asked for a part.
			if s.ahead() == '{' && (s.inRows && s.line == first+1 || strings.IndexByte("[,:", last) < 0) {
				return
			}
			continue
		case quoted && c == '\\':
			s.next()
		case c == '"':
			quoted = !quoted
		case quoted, c == ' ', c == '\t':
			continue
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			depth--
		}
		if last = c; depth == 0 && !quoted {
			s.inRows = s.line == first
			return
		}
	}
}
