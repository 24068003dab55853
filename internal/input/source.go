package input

import (
	"bufio"
	"errors"
	"io"
	"slices"
)

// windowSize is how far a reader can look ahead.
const windowSize = 256 << 10

// push makes src the input. A decompressor or a character decoder is pushed in this way, and reads from the previous input.
func (r *reader) push(src io.Reader) {
	r.in = bufio.NewReaderSize(&stickyReader{src: src, err: &r.readErr}, windowSize)
}

// A stickyReader turns the first error into a permanent end of file, and stores it.
// So the code for each format needs no handling of read errors.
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

// peek returns the next n bytes without consuming them. It returns fewer at the end of the
// input, and never more than windowSize. They are valid until the next read or peek.
func (r *reader) peek(n int) []byte {
	b, _ := r.in.Peek(min(n, windowSize))
	return b
}

// buffered returns all the buffered bytes, without consuming them. It waits only if there are none.
func (r *reader) buffered() []byte {
	r.peek(1)
	return r.peek(r.in.Buffered())
}

// take consumes n bytes, appends them to buf, and reports whether there were that many.
// The buffer grows only as the bytes arrive, so a false length cannot allocate much.
func (r *reader) take(buf []byte, n int) ([]byte, bool) {
	for n > 0 {
		chunk := r.buffered()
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

// skip consumes n bytes, and reports whether there were that many.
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
