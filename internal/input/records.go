package input

import (
	"errors"
	"math"
)

// A header is the identifier and length octets of a BER value (X.690 8.1).
type header struct {
	size          int
	length        int64 // of the contents, or indefinite
	isConstructed bool
	isEnd         bool // end-of-contents
}

const (
	indefinite    = -1
	maxTagSize    = 6
	maxHeaderSize = maxTagSize + 127
)

var errShort = errors.New("cut short")

func parseHeader(b []byte) (header, error) {
	if len(b) < 2 {
		return header{}, errShort
	}
	h := header{size: 1, isConstructed: b[0]&0x20 != 0, isEnd: b[0] == 0 && b[1] == 0}
	for more := b[0]&0x1F == 0x1F; more; h.size++ {
		if h.size == maxTagSize {
			return h, errors.New("its tag is too long")
		}
		if h.size+1 == len(b) {
			return h, errShort
		}
		more = b[h.size]&0x80 != 0
	}
	first := b[h.size]
	h.size++
	switch {
	case first < 0x80:
		h.length = int64(first)
	case first == 0x80 && h.isConstructed:
		h.length = indefinite
	case first == 0x80:
		return h, errors.New("a primitive value has an indefinite length")
	case first == 0xFF:
		return h, errors.New("its length starts with the reserved octet FF")
	default:
		for range first & 0x7F {
			if h.size == len(b) {
				return h, errShort
			}
			if h.length > math.MaxInt64>>9 {
				return h, errors.New("its length is absurd")
			}
			h.length = h.length<<8 | int64(b[h.size])
			h.size++
		}
	}
	return h, nil
}

// peekHeader waits for no more input than the header takes.
func (r *reader) peekHeader() (header, error) {
	for n := 2; ; n++ {
		b := r.peek(max(n, min(r.in.Buffered(), maxHeaderSize)))
		if h, err := parseHeader(b); !errors.Is(err, errShort) || len(b) < n {
			return h, err
		}
		n = len(b)
	}
}

func isFiller(b byte) bool { return b == 0x00 || b == 0xFF }

// A recordReader reads BER values one after another.
type recordReader struct {
	*reader
	count  int
	buf    []byte
	starts [256]bool // the first octets of the sound records so far
	isSure bool      // whether there was one
	depth  int64     // of indefinite lengths, in the value being read
	ended  bool      // at damage with no way past it
}

func (r *reader) readRecords() {
	rr := recordReader{reader: r}
	for !r.stopped && rr.cdrFile() {
	}
	// FF also starts a private tag from 31 up. No file opens with one octet of
	// filler, so that tells which it is.
	if b := r.peek(2); r.offset == 0 && len(b) == 2 && b[0] == 0xFF && !isFiller(b[1]) {
		rr.starts[0xFF] = true
	}
	for !r.stopped && !rr.ended && rr.skipFiller() {
		rr.record()
	}
}

func (r *recordReader) nextPlace() Place {
	r.count++
	return Place{Record: r.count, Offset: r.offset}
}

// skipFiller reports whether a record follows.
func (r *recordReader) skipFiller() bool {
	for {
		b := r.arrived()
		n := 0
		for n < len(b) && (b[n] == 0 || b[n] == 0xFF && !r.starts[0xFF]) {
			n++
		}
		if n == 0 && len(b) > 0 && b[0] == 0xFF {
			b = r.peek(2)
			if len(b) < 2 || isFiller(b[1]) {
				n = 1
			}
		}
		if n == 0 {
			return len(b) > 0
		}
		r.skip(int64(n))
	}
}

func (r *recordReader) record() {
	at := r.nextPlace()
	first := r.peek(1)[0]
	h, err := r.peekHeader()
	isSound := err == nil && r.isSound(h)
	// A record that is damaged within goes to the decoder, which can say more,
	// provided that its length leads to another.
	if err == nil && !isSound && r.isSure && !r.leadsToRecord(h) {
		err = errors.New("its length does not fit its contents")
	}
	if err == nil && h.length > int64(r.MaxSize-h.size) {
		r.fail(at, "%w", r.tooLarge())
		if !r.stopped {
			r.skip(int64(h.size) + h.length)
		}
		return
	}
	if err == nil {
		err = r.takeValue()
	}

	switch {
	case err == nil:
		if isSound && h.isConstructed {
			r.starts[first], r.isSure = true, true
		}
		r.emit(Message{Bytes: r.buf, Place: at})
	case errors.Is(err, errShort):
		r.skip(maxHeaderSize)
		r.failCut(at, h.length, h.size)
	case errors.Is(err, errTooLarge):
		r.fail(at, "%w", r.tooLarge())
		r.skipValue()
	case r.resync():
		r.fail(at, "not a BER record: %w; going on at byte %d", err, r.offset)
	default:
		r.fail(at, "not a BER record: %w; none was found after it", err)
	}
}

// failCut reports that the input has ended within the record at at.
func (r *recordReader) failCut(at Place, length int64, headerSize int) {
	if missing := at.Offset + int64(headerSize) + length - r.offset; length > 0 && missing > 0 {
		r.fail(at, "the file is cut short: it ends at byte %d, %d bytes before this record does", r.offset, missing)
		return
	}
	r.fail(at, "the file is cut short: it ends at byte %d, within this record", r.offset)
}

var errTooLarge = errors.New("too large")

// takeValue reads one value into buf. Only indefinite lengths are followed
// inward, by counting, so nesting costs nothing.
func (r *recordReader) takeValue() error {
	r.buf, r.depth = r.buf[:0], 0
	for {
		h, err := r.peekHeader()
		if err != nil {
			return err
		}
		size := int64(h.size) + max(h.length, 0)
		if size > int64(r.MaxSize-len(r.buf)) {
			return errTooLarge
		}
		var whole bool
		r.buf, whole = r.take(r.buf, int(size))
		if !whole {
			return errShort
		}
		r.depth += h.nesting()
		if r.depth <= 0 {
			return nil
		}
	}
}

// skipValue passes what takeValue left of a value.
func (r *recordReader) skipValue() {
	for !r.stopped {
		h, err := r.peekHeader()
		if err != nil {
			r.resync()
			return
		}
		r.skip(int64(h.size) + max(h.length, 0))
		r.depth += h.nesting()
		if r.depth <= 0 {
			return
		}
	}
}

func (h header) nesting() int64 {
	switch {
	case h.length == indefinite:
		return 1
	case h.isEnd:
		return -1
	}
	return 0
}

// isSound reports whether the first members of the value ahead, which has the
// header h, fit within it.
func (r *recordReader) isSound(h header) bool {
	const enoughMembers, enoughBytes = 32, 16 << 10
	if !h.isConstructed {
		return !r.isSure // a file of structures has no primitive records
	}
	if h.length == indefinite {
		return true
	}
	end := int64(h.size) + h.length
	window := r.peek(int(min(end, enoughBytes)))
	next := int64(h.size)
	for range enoughMembers {
		if next >= int64(len(window)) {
			break
		}
		member, err := parseHeader(window[next:])
		if errors.Is(err, errShort) {
			return int64(len(window)) < end
		}
		if err != nil || member.isEnd {
			return false
		}
		if member.length == indefinite {
			break
		}
		next += int64(member.size) + member.length
	}
	return next <= end
}

// leadsToRecord reports whether the value ahead is followed by the end of the
// input, filler, or the likely start of a record.
func (r *recordReader) leadsToRecord(h header) bool {
	end := int64(h.size) + h.length
	if end >= windowSize/2 {
		return false
	}
	b := r.peek(int(end) + 1)
	return int64(len(b)) == end || int64(len(b)) > end && (isFiller(b[end]) || r.starts[b[end]])
}

// resync moves on to the next sound record that starts as an earlier one did,
// and reports whether there is one.
func (r *recordReader) resync() bool {
	for r.isSure && r.skip(1) {
		if b := r.peek(1); len(b) == 1 && r.starts[b[0]] {
			if h, err := r.peekHeader(); err == nil && h.length != 0 && r.isSound(h) &&
				(h.length == indefinite || r.leadsToRecord(h)) {
				return true
			}
		}
	}
	r.ended = true
	return false
}
