package httpload

import (
	"bytes"
	"errors"
	"net/http"
	"strconv"
)

// maxHead bounds all that comes before a reply's body, and each line or trailer within it.
const maxHead = 256 << 10

// What can be wrong with a reply. None quotes it.
var (
	errStatusLine    = errors.New("a bad status line")
	errNoFinalStatus = errors.New("a change of protocol")
	errHeaderLine    = errors.New("a bad header line")
	errLength        = errors.New("a bad Content-Length")
	errCoding        = errors.New("a Transfer-Encoding other than chunked")
	errChunk         = errors.New("a bad chunk")
	errLongHead      = errors.New("over 256 KiB of headers")
)

// A response is a parser of one HTTP/1 reply (RFC 9112), which it takes in pieces of any size. It is a state
// machine that reads either one line or a run of body bytes at a time.
//
// It copies as little as it can: the header values that frame the body, a line that is split between two pieces,
// and whatever the step keeps.
type response struct {
	state     responseState
	bodiless  bool        // the request was HEAD
	keepsBody int         // how many bytes of the body to keep
	header    http.Header // nil unless headers are to be kept
	body      []byte

	status    int
	http10    bool // the reply is HTTP/1.0
	closes    bool // the connection cannot be used again
	keepAlive bool
	chunked   bool
	hasLength bool
	left      int64 // bytes still to come of the body or the chunk

	partial  []byte // the start of a line whose end has not arrived
	overhead int    // bytes outside the body since the start or the last chunk; maxHead bounds it

	// The header field that is being read. Its value is whole only when the next
	// line turns out not to continue it.
	field fieldKind
	name  string // if headers are kept
	value []byte // unless the field is ignored
}

// A fieldKind says what to do with a header field. Those after ignoredField need its value.
type fieldKind uint8

const (
	noField fieldKind = iota
	ignoredField
	keptField
	lengthField
	codingField
	connectionField
)

// A responseState says which part of a reply comes next.
type responseState uint8

const (
	inStatusLine responseState = iota
	inHeaders
	inBody
	untilClosed // in a body that ends when the connection does
	inChunkSize
	inChunk
	afterChunk // before the line end that follows a chunk's data
	inTrailers
	complete
)

// expect resets r for the reply to a step. What is kept of the reply's body is appended to body.
func (r *response) expect(s *step, body []byte) {
	*r = response{
		bodiless:  s.method == http.MethodHead,
		keepsBody: s.keepsBody,
		body:      body,
		partial:   r.partial[:0],
		value:     r.value[:0],
	}
	if s.keepsHeader {
		r.header = http.Header{}
	}
}

// begun reports whether any of the reply has come.
func (r *response) begun() bool { return r.state != inStatusLine || r.overhead > 0 }

// read takes the next piece, and returns what is left of it once the reply is whole.
func (r *response) read(b []byte) (rest []byte, err error) {
	for len(b) > 0 && r.state != complete {
		if r.state == inBody || r.state == inChunk || r.state == untilClosed {
			b = r.readContent(b)
			continue
		}

		end := bytes.IndexByte(b, '\n') + 1
		line := b
		if end > 0 {
			line = b[:end]
		}
		r.overhead += len(line)
		if r.overhead > maxHead {
			return nil, errLongHead
		}
		if end == 0 {
			r.partial = append(r.partial, b...)
			return nil, r.checkStart()
		}

		b = b[end:]
		if len(r.partial) > 0 {
			line = append(r.partial, line...)
			r.partial = line[:0]
		}
		if err := r.readLine(bytes.TrimSuffix(line[:len(line)-1], []byte("\r"))); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// checkStart refuses a partial status line that cannot be HTTP. In another protocol, the line might never end.
func (r *response) checkStart() error {
	const start = "HTTP/"
	if n := min(len(r.partial), len(start)); r.state == inStatusLine && string(r.partial[:n]) != start[:n] {
		return errStatusLine
	}
	return nil
}

// readContent consumes bytes of the body or of a chunk, and returns the rest of b.
func (r *response) readContent(b []byte) []byte {
	n := len(b)
	if r.state != untilClosed {
		n = int(min(int64(n), r.left))
		r.left -= int64(n)
	}
	if r.keepsBody > 0 {
		r.body = append(r.body, b[:min(n, r.keepsBody-len(r.body))]...)
	}
	if r.left == 0 && r.state == inBody {
		r.state = complete
	} else if r.left == 0 && r.state == inChunk {
		r.state = afterChunk
		r.overhead = 0
	}
	return b[n:]
}

// readLine consumes one line, which comes without its line end.
func (r *response) readLine(line []byte) error {
	switch {
	case r.state == inStatusLine:
		return r.readStatusLine(line)
	case r.state == inHeaders && len(line) > 0:
		return r.readHeader(line)
	case r.state == inHeaders:
		return r.endHeaders()
	case r.state == inChunkSize:
		digits, _, _ := bytes.Cut(line, []byte(";")) // extensions mean nothing to us
		size, err := strconv.ParseUint(string(trimBlanks(digits)), 16, 63)
		if err != nil {
			return errChunk
		}
		r.state = inChunk
		r.left = int64(size)
		if size == 0 {
			r.state = inTrailers
		}
	case r.state == afterChunk && len(line) > 0:
		return errChunk
	case r.state == afterChunk:
		r.state = inChunkSize
	case len(line) == 0: // the end of the trailers, which are ignored
		r.state = complete
	}
	return nil
}

// readStatusLine begins a reply. It may follow an interim (1xx) reply, so it resets what the headers set.
func (r *response) readStatusLine(line []byte) error {
	const form = "HTTP/1.1 200"
	if len(line) < len(form) {
		return errStatusLine
	}
	isVersion := string(line[:7]) == form[:7] && isDigit(line[7]) && line[8] == ' '
	isStatus := isDigit(line[9]) && isDigit(line[10]) && isDigit(line[11]) && line[9] != '0'
	if !isVersion || !isStatus || len(line) > len(form) && line[len(form)] != ' ' {
		return errStatusLine
	}

	r.status = int(line[9]-'0')*100 + int(line[10]-'0')*10 + int(line[11]-'0')
	r.http10 = line[7] == '0'
	r.state = inHeaders
	r.field = noField
	r.closes, r.keepAlive, r.chunked, r.hasLength = false, false, false, false
	r.left = 0
	if len(r.header) > 0 {
		// They were those of a 1xx. Clearing a large map for each would take quadratic time.
		r.header = http.Header{}
	}
	return nil
}

// readHeader consumes a line of the headers, which must not be empty.
func (r *response) readHeader(line []byte) error {
	if isBlank(line[0]) {
		return r.continueField(line)
	}
	if err := r.endField(); err != nil {
		return err
	}

	colon := bytes.IndexByte(line, ':')
	if colon <= 0 {
		return errHeaderLine
	}
	name := line[:colon]
	switch {
	case isWord(name, "content-length"):
		r.field = lengthField
	case isWord(name, "transfer-encoding") && !r.http10:
		r.field = codingField
	case isWord(name, "connection"):
		r.field = connectionField
	case r.header != nil:
		r.field = keptField
	default:
		r.field = ignoredField
		return nil
	}

	if r.header != nil {
		r.name = http.CanonicalHeaderKey(string(name))
	}
	r.value = append(r.value[:0], trimBlanks(line[colon+1:])...)
	return nil
}

// continueField reads a folded line: RFC 9112 5.2.
func (r *response) continueField(line []byte) error {
	if r.field == noField {
		return errHeaderLine
	}
	if r.field != ignoredField {
		r.value = append(r.value, ' ')
		r.value = append(r.value, trimBlanks(line)...)
	}
	return nil
}

// endField acts on the field that was being read, now that its value is whole.
func (r *response) endField() error {
	if r.field <= ignoredField {
		return nil // this much is inlined, and is all that most fields need
	}
	return r.useField()
}

// useField stores a complete header field, and notes what it says about the framing.
func (r *response) useField() error {
	value := trimBlanks(r.value)
	if r.header != nil {
		r.header[r.name] = append(r.header[r.name], string(value))
	}
	switch r.field {
	case lengthField:
		n, err := strconv.ParseUint(string(value), 10, 63)
		if err != nil || r.hasLength && int64(n) != r.left {
			return errLength
		}
		r.hasLength = true
		r.left = int64(n)
	case codingField:
		if r.chunked || !isWord(value, "chunked") {
			return errCoding
		}
		r.chunked = true
	case connectionField:
		if isWord(value, "keep-alive") { // the usual value, which needs no splitting
			r.keepAlive = true
			break
		}
		for option := range bytes.SplitSeq(value, []byte(",")) {
			r.closes = r.closes || isWord(trimBlanks(option), "close")
			r.keepAlive = r.keepAlive || isWord(trimBlanks(option), "keep-alive")
		}
	}
	return nil
}

// endHeaders finds how the body is framed: RFC 9112 6.3.
func (r *response) endHeaders() error {
	if err := r.endField(); err != nil {
		return err
	}
	r.closes = r.closes || r.http10 && !r.keepAlive
	switch {
	case r.status == http.StatusSwitchingProtocols:
		return errNoFinalStatus
	case r.status < http.StatusOK:
		r.state = inStatusLine
	case r.bodiless, r.status == http.StatusNoContent, r.status == http.StatusNotModified:
		r.state = complete
	case r.chunked:
		r.state = inChunkSize
	case !r.hasLength:
		r.state = untilClosed
		r.closes = true
	case r.left > 0:
		r.state = inBody
	default:
		r.state = complete
	}
	return nil
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func trimBlanks(b []byte) []byte {
	for len(b) > 0 && isBlank(b[0]) {
		b = b[1:]
	}
	for len(b) > 0 && isBlank(b[len(b)-1]) {
		b = b[:len(b)-1]
	}
	return b
}

// isWord reports whether b equals word, ignoring ASCII case. The word must be in lower case.
func isWord(b []byte, word string) bool {
	if len(b) != len(word) {
		return false
	}
	for i, c := range b {
		if c >= 'A' && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != word[i] {
			return false
		}
	}
	return true
}
