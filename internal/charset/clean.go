package charset

import (
	"bytes"
	"strings"

	"golang.org/x/text/transform"
)

// A cleaner is a [transform.Transformer] that makes every line end "\n", and drops
// end marks and the byte order marks at the start of a line.
//
// It writes "\n" as soon as it sees "\r", and drops a "\n" that follows. So it
// never holds a complete line back to see what comes next.
type cleaner struct {
	afterCR bool // the last byte read was "\r"
	midLine bool // something has been written since the last line end
}

// Reset implements [transform.Transformer].
func (c *cleaner) Reset() { *c = cleaner{} }

// Transform implements [transform.Transformer].
func (c *cleaner) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	for nSrc < len(src) {
		if nDst == len(dst) {
			return nDst, nSrc, transform.ErrShortDst
		}
		rest := src[nSrc:]
		head := string(rest[:min(len(rest), len(ByteOrderMark))])

		switch {
		case rest[0] == '\r':
			dst[nDst] = '\n'
			nDst++
			nSrc++
			c.midLine = false
		case rest[0] == '\n' && c.afterCR, rest[0] == EndMark[0]:
			nSrc++
		case !c.midLine && head == ByteOrderMark:
			nSrc += len(ByteOrderMark)
		case !c.midLine && !atEOF && strings.HasPrefix(ByteOrderMark, head):
			// This may be the start of a mark. On ErrShortSrc a transform.Reader waits for
			// input before it delivers its output, so have it deliver that first.
			if nDst > 0 {
				return nDst, nSrc, transform.ErrShortDst
			}
			return nDst, nSrc, transform.ErrShortSrc
		default:
			n := copy(dst[nDst:], plainRun(rest))
			nDst += n
			nSrc += n
			c.midLine = dst[nDst-1] != '\n'
		}
		c.afterCR = rest[0] == '\r'
	}
	return nDst, nSrc, nil
}

// maxRun bounds how far plainRun searches. Without it, a text with many of one
// special byte would be searched to its end, again and again, for another.
const maxRun = 1024

// plainRun returns the first byte of text, and what follows it up to the next byte
// that may need a change.
func plainRun(text []byte) []byte {
	run := text[:min(len(text), maxRun)]
	for _, special := range [...]byte{'\r', EndMark[0], ByteOrderMark[0]} {
		if i := bytes.IndexByte(run[1:], special); i >= 0 {
			run = run[:1+i]
		}
	}
	return run
}
