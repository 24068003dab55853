package input

import (
	"bufio"
	"errors"
	"io"
	"slices"
)

// windowSize is how far a reader can look ahead.
const windowSize = 256 << 10

// push makes src the input. It may itself read from the input so far.
func (r *reader) push(src io.Reader) {
	r.in = bufio.NewReaderSize(&stickyReader{src: src, err: &r.readErr}, windowSize)
}

// A stickyReader ends for good at the first error, and stores that error, so
// that those who read see only bytes and an end.
type stickyReader struct {
	src   io.Reader
	err   *error
	ended bool
}

func (s *stickyReader) Read(p []byte) (int, error) {
	if s.ended {
		return 0, io.EOF
	}
	n, err := s.src.Read(p)
	if err == nil {
		return n, nil
	}
	s.ended = true
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the compressed data is cut short")
	}
	if !errors.Is(err, io.EOF) && *s.err == nil {
		*s.err = err
	}
	return n, io.EOF
}

// peek returns the next n bytes, or fewer at the end of the input or the window.
// They are valid until the input is next touched.
func (r *reader) peek(n int) []byte {
	b, _ := r.in.Peek(min(n, windowSize))
	return b
}

// arrived returns the bytes that can be had without waiting, if there are any.
func (r *reader) arrived() []byte {
	r.peek(1)
	return r.peek(r.in.Buffered())
}

// take appends n bytes to buf, which grows only as they arrive. It reports
// whether there were that many.
func (r *reader) take(buf []byte, n int) ([]byte, bool) {
	for n > 0 {
		chunk := r.arrived()
		if len(chunk) == 0 {
			return buf, false
		}
		chunk = chunk[:min(n, len(chunk))]
		if cap(buf)-len(buf) < len(chunk) { // doubling leaves less garbage than append does
			buf = slices.Grow(buf, max(len(chunk), min(n, len(buf))))
		}
		buf = append(buf, chunk...)
		r.skip(int64(len(chunk)))
		n -= len(chunk)
	}
	return buf, true
}

// skip passes n bytes, and reports whether there were that many.
func (r *reader) skip(n int64) bool {
	for n > 0 {
		skipped, err := r.in.Discard(int(min(n, windowSize)))
		r.offset += int64(skipped)
		n -= int64(skipped)
		if err != nil {
			return false
		}
	}
	return true
}
